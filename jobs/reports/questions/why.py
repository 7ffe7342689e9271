"""Why a measure changed, in words: the groups that account for it, and for a ratio, its mix and its rates."""

from decimal import Decimal

from config.calendars import DAY
from config.measures import PERCENT, Measure
from config.text import Text
from engine.i18n import _
from jobs.reports.chart import Bar, Chart, fewer_bars
from jobs.reports.data.contributions import Breakdown, Contribution, breakdown, can_be_divided, explain
from jobs.reports.data.dataset import Cells
from jobs.reports.data.totals import Change, change_of
from jobs.reports.period import HOUR, Interval, hours_of
from jobs.reports.phrasing import Phrasing
from jobs.reports.questions.answering import AGAINST, goes_up, is_bad
from jobs.reports.questions.question import Direction
from jobs.reports.questions.scope import Reply, Scope
from jobs.reports.sentences import change_in_words

_MOST_DIMENSIONS = 4
# One cause is named as the main one if it makes up this much of the change.
_MOSTLY = Decimal("0.75")
_MOST_SHARE = 2
_ROSE, _FELL = _("{value} rose {size} against {baseline}."), _("{value} fell {size} against {baseline}.")
_DID_NOT_FALL = _("{value} did not fall: the figure rose {size} against {baseline}.")
_DID_NOT_RISE = _("{value} did not rise: the figure fell {size} against {baseline}.")
_SAME = _("{value} did not change against {baseline}, so there is nothing to explain.")
_NOT_COMPARED = _("I cannot say why, since one of the two periods has no whole figure.")
_NO_GROUPS = _("There are no groups to split the change by.")
_NOT_DIVIDED = _("This measure is no sum of its groups. These are the groups whose own figure moved most.")
_OF_THE_CHANGE = _("{move}, {share} of the change")
_OF_A_RATIO = _("{move} of the change; itself from {before} to {after}")
_MOVED = _("{move}, from {before} to {after}")
_A_LINE = _("• {name}: {what}")
_FROM_TO = _("from {before} to {after}")
_HAS_GONE, _IS_NEW = _("{move}; it has no figure now"), _("{move}; it had no figure before")
_OTHER_WAY = _("Against that, {name}: {move}.")
_BY_RATE = _("By {group}, it is mostly a change of rate: the groups' own figures give {rate}, and their mix {mix}.")
_BY_MIX = _("By {group}, it is mostly a change of mix: the groups' weights give {mix}, and their own figures {rate}.")
_BY_BOTH = _("By {group}, both rate and mix changed: the groups' own figures give {rate}, and their mix {mix}.")


def why(
    scope: Scope, name: str, period: Interval, baselines: list[Interval], direction: Direction | None = None
) -> Reply:
    """It explains the change on the first baseline, and gives that on any other. `direction` is what was claimed."""
    phrasing = scope.phrasing
    measure, title = phrasing.measure(name), scope.title(phrasing.label(name), period)
    total, *bases = scope.totals(measure, [period, *baselines])
    change, *others = (change_of(total, base) for base in bases)
    fields = [(scope.dates(one.period), scope.figure(measure, one)) for one in (total, bases[0])]
    for other in (other for other in others if other.amount is not None):
        # A period that is not over is not measured against a whole one.
        if other.base.period.first_day == baselines[0].first_day:
            fields.append((scope.dates(other.base.period), scope.figure(measure, other.base)))
            continue
        label = phrasing.say(AGAINST, baseline=scope.dates(other.base.period))
        fields.append((label, change_in_words(phrasing, measure, other)))
    if change.amount is None:
        return Reply(title, phrasing.say(_NOT_COMPARED), fields)
    verdict = _verdict(scope, name, change, direction)
    if not change.amount:
        return Reply(title, verdict, fields)
    found = explain(scope.dataset, measure, (baselines[0], period), change.amount, scope.filters)
    if not found and (hours := _by_hour(scope, measure, (baselines[0], period), change.amount)):
        lines = [(group.combination[0], _what_it_did(phrasing, measure, group, change.amount)) for group in hours]
        notes = [phrasing.say(_A_LINE, name=name, what=what) for name, what in lines]
        return Reply(title, verdict, fields, [phrasing.say(_("By time of day")), *notes])
    if not found:
        return Reply(title, verdict, fields, [phrasing.say(_NO_GROUPS)])
    notes = [] if can_be_divided(measure) else [phrasing.say(_NOT_DIVIDED)]
    single = [one for one in found if len(one.by) == 1][:_MOST_DIMENSIONS]
    if measure.kind in ("ratio", "mean") and can_be_divided(measure):
        # A mix shows only along the dimension in which it changed.
        notes.append(_mix_or_rate(phrasing, measure, max(single, key=lambda one: abs(one.mix)), change.amount))
    for one in (*single, *(one for one in found if one.by[1:])):
        notes += _lines(phrasing, measure, one, change.amount)
    return Reply(title, verdict, fields, notes, _chart(scope, name, period, change, found[0]))


def _by_hour(
    scope: Scope, measure: Measure, intervals: tuple[Interval, Interval], change: Decimal
) -> list[Contribution]:
    """For one group on one day, where all that is left to say is when."""
    zone, sides = scope.dataset.zone, list[Cells]()
    has_times = all(scope.dataset.loaded[task_id].has_times for task_id in measure.tasks)
    if not has_times or measure.kind == "last" or any(not HOUR < one.length <= DAY for one in intervals):
        return []
    for interval in intervals:
        hours = hours_of(interval, zone)
        # Where the clocks go back, an hour comes twice.
        names = [f"{hour.start.astimezone(zone):%H:%M}" + "′" * hour.start.astimezone(zone).fold for hour in hours]
        found = zip(names, scope.cells(measure, list(hours)), strict=True)
        sides.append({(name,): cells[()] for name, cells in found if cells})
    before, after = sides
    return breakdown(measure, (), before, after, change).named


def _verdict(scope: Scope, name: str, change: Change, direction: Direction | None) -> str:
    phrasing, moved = scope.phrasing, change.amount or Decimal()
    measure, words = phrasing.measure(name), _SAME
    if moved:
        is_wrong = direction and goes_up(measure, direction) != (moved > 0)
        words = ((_DID_NOT_RISE, _DID_NOT_FALL) if is_wrong else (_FELL, _ROSE))[moved > 0]
    size = phrasing.size(measure, abs(moved))
    if change.fraction is not None and not measure.is_in(PERCENT):
        size = phrasing.say(
            _("{percent} ({moved})"), percent=phrasing.numbers.percent(abs(change.fraction)), moved=size
        )
    return phrasing.say_spaced(words, value=phrasing.label(name), size=size, baseline=scope.dates(change.base.period))


def _mix_or_rate(phrasing: Phrasing, measure: Measure, found: Breakdown, change: Decimal) -> str:
    mix = found.mix
    words = _BY_MIX if mix / change >= _MOSTLY else _BY_RATE if mix / change <= 1 - _MOSTLY else _BY_BOTH
    # The division leaves dust where there is nothing.
    mix, rate = (round(amount, 12) + 0 for amount in (mix, change - mix))
    sizes = {"mix": phrasing.signed(measure, mix), "rate": phrasing.signed(measure, rate)}
    return phrasing.say_spaced(words, group=phrasing.label(found.by[0]), **sizes)


def _lines(phrasing: Phrasing, measure: Measure, found: Breakdown, change: Decimal) -> list[str]:
    heading = phrasing.say_spaced(_("By {group}"), group=phrasing.labels(found.by))
    lines = [
        phrasing.say(_A_LINE, name=phrasing.names(found.by, group.combination), what=what)
        for group in found.named
        for what in [_what_it_did(phrasing, measure, group, change)]
    ]
    # Without it, shares of more than the whole would look like a mistake.
    if (found.share or 0) > 1 and (against := found.groups[-1]).effect / change < Decimal("-0.05") and not found.by[1:]:
        name, move = phrasing.names(found.by, against.combination), phrasing.signed(measure, against.effect)
        lines.append(phrasing.say_spaced(_OTHER_WAY, name=name, move=move))
    return [heading, *lines]


def _what_it_did(phrasing: Phrasing, measure: Measure, group: Contribution, change: Decimal) -> Text:
    move = phrasing.signed(measure, group.effect)
    if group.before is None or group.after is None:
        return (_HAS_GONE if group.after is None else _IS_NEW).format(move=move)
    ends = {"before": phrasing.brief(measure, group.before), "after": phrasing.brief(measure, group.after)}
    if not can_be_divided(measure):
        return _FROM_TO.format(**ends)
    if measure.kind in ("ratio", "mean"):
        return _OF_A_RATIO.format(move=move, **ends)
    # Where large moves nearly cancel, a share of what is left says nothing.
    if group.effect / change > _MOST_SHARE:
        return _MOVED.format(move=move, **ends)
    return _OF_THE_CHANGE.format(move=move, share=f"{phrasing.numbers.fixed(group.effect / change * 100, 0)}%")


def _chart(scope: Scope, name: str, period: Interval, change: Change, found: Breakdown) -> Chart:
    phrasing = scope.phrasing
    measure = phrasing.measure(name)
    bars = [
        Bar(
            phrasing.names(found.by, group.combination),
            effect,
            phrasing.bare_change(measure, effect),
            is_bad(measure, effect),
        )
        for group in found.groups
        for effect in [round(group.effect, 12) + 0]
    ]
    words = _("What each {group} adds to the change") if can_be_divided(measure) else _("The change of each {group}")
    return Chart(
        title=phrasing.label(name),
        subtitle=scope.subtitle(measure, period),
        warning=phrasing.say(_("Compared with {baseline}."), baseline=scope.dates(change.base.period)),
        bars_heading=phrasing.say_spaced(words, group=phrasing.label(found.by[0])),
        bars=fewer_bars(phrasing, name, bars),
    )
