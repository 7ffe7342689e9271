"""The figures that a question asks for: plain, by group, over time, or one period against another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from config.calendars import DAY
from config.measures import Measure
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from jobs.reports.chart import Bar, Chart, Column, fewer_bars, legend_of
from jobs.reports.data.dataset import EXACT, Cell, Combination
from jobs.reports.data.totals import Change, Total, change_of
from jobs.reports.formats import clip, format_step
from jobs.reports.own_rows import same_name
from jobs.reports.period import Interval, Period, Window
from jobs.reports.phrasing import Phrasing
from jobs.reports.questions.question import Direction, Question
from jobs.reports.questions.resolving import Timing, compares_times
from jobs.reports.questions.scope import Reply, Scope
from jobs.reports.wording import BY_GROUP, TRENDS, change_in_words

# About one screen of a phone, and as many steps as a month has days.
_MOST_LINES, _MOST_STEPS = 20, 31
_HEADINGS = {**TRENDS, "hour": _("{value} by hour")}
AGAINST = _("Against {baseline}")
_MORE = _("And {count:,} more.")
Key = TypeVar("Key", int, Combination)
_NONE = Cell(None)


def goes_up(measure: Measure, direction: Direction | str) -> bool:
    """For "better" and "best", going by which way is good."""
    if direction in ("up", "down", "highest", "lowest"):
        return direction in ("up", "highest")
    return (direction in ("better", "best")) == (measure.good != "down")


@dataclass(frozen=True)
class Answering:
    scope: Scope
    question: Question
    names: tuple[str, ...]
    timing: Timing

    @property
    def phrasing(self) -> Phrasing:
        return self.scope.phrasing

    @property
    def first(self) -> Measure:
        """The one that is ranked and drawn."""
        return self.phrasing.measure(self.names[0])

    @cached_property
    def by(self) -> tuple[str, ...]:
        """Several values of one dimension are told apart, and a ranking of nothing is of the report's usual groups."""
        question, report = self.question, self.phrasing.report
        several = [column for column, values in question.values.items() if values[1:]]
        by = tuple(dict.fromkeys([*question.by, *([] if question.by and not question.compares else several)]))
        if by or question.grain or not question.order:
            return by
        usual = [report.top.by if report.top else None, report.chart_by, *report.all_dimensions]
        free = (column for column in usual if column and column not in question.values)
        return tuple(column for column in free if report.can_split(self.first, column))[:1]

    def reply(self) -> Reply:
        if self.timing.grain:
            return self._over_time()
        if compares_times(self.question):
            return self._changes_by_group() if self.by else self._changes()
        return self._by_group() if self.by else self._plain()

    def _label(self, *, by: bool = False) -> str:
        phrasing = self.phrasing
        label = phrasing.say(COMMA).join(map(phrasing.label, self.names))
        if self.question.wants_average:
            label = phrasing.say_spaced(_("{value}, daily average"), value=label)
        groups = " / ".join(map(phrasing.label, self.by))
        return phrasing.say_spaced(BY_GROUP, value=label, group=groups) if by else label

    def _totals(self, measure: Measure, intervals: list[Interval]) -> list[Total]:
        return [
            replace(total, amount=self._daily(total.amount, total)) for total in self.scope.totals(measure, intervals)
        ]

    def _daily(self, amount: Decimal | None, total: Total) -> Decimal | None:
        if not self.question.wants_average or amount is None:
            return amount
        days = len(total.period.units) - len(total.missing_days) - total.closed_days
        return round(EXACT.divide(amount, days), 2) if days else None

    def _change(self, measure: Measure, total: Total, base: Total) -> Change:
        """A day's sum is not measured against a week's."""
        lengths = sorted(one.period.length for one in (total, base))
        is_a_sum = measure.kind in ("sum", "count", "distinct") and not self.question.wants_average
        is_uneven = is_a_sum and lengths[1] > lengths[0] * 1.2 and base.period != self._usual_baseline
        return change_of(total, base) if self.timing.is_comparable and not is_uneven else Change(base, None, None)

    @property
    def _usual_baseline(self) -> Interval | None:
        """It may be longer by its days off, or shorter by what has not passed yet."""
        return self.timing.like_for_like or (None if self.question.periods[1:] else self.timing.baseline)

    def _amounts(self, measure: Measure, interval: Interval) -> dict[Combination, Decimal | None]:
        """Each value that was named is there, even without rows. So is every other, where no rows mean zero."""
        (cells,), (total,) = self.scope.cells(measure, [interval], self.by), self.scope.totals(measure, [interval])
        amounts = {key: self._daily(cell.value, total) for key, cell in cells.items()}
        if len(self.by) == 1:
            dataset, (column,) = self.scope.dataset, self.by
            none = dataset.without_rows(measure) if total.days_with_data else None
            others = dataset.values_of(column, self.scope.filters) if none is not None else []
            shown = {same_name(value) for (value,) in amounts}
            for value in (*others, *self.question.values.get(column, ())):
                if same_name(value) not in shown:
                    shown.add(same_name(value))
                    amounts[value,] = none
        return amounts

    def _exact(self, measure: Measure, amount: Decimal | None) -> str:
        return self.phrasing.say(_("no data")) if amount is None else self.phrasing.exact(measure, amount)

    def _side_by_side(self, figures: list[str]) -> str:
        if not figures[1:]:
            return figures[0]
        return " · ".join(
            f"{self.phrasing.label(name)} {figure}" for name, figure in zip(self.names, figures, strict=True)
        )

    def _plain(self) -> Reply:
        scope, phrasing, period, fields = self.scope, self.phrasing, self.timing.period, []
        for name in self.names:
            measure = phrasing.measure(name)
            total, base = self._totals(measure, [period, self.timing.baseline])
            fields.append((phrasing.label(name) if self.names[1:] else self._label(), scope.figure(measure, total)))
            if self.names[1:]:
                continue
            if self.question.wants_share and (scope.values or scope.excluded):
                (whole,) = replace(scope, values=self._around(), excluded={}).totals(measure, [period])
                if total.amount is not None and whole.amount and whole.amount > 0:
                    share = phrasing.numbers.percent(total.amount / whole.amount)
                    fields.append((phrasing.say(_("Share of {whole}"), whole=scope.figure(measure, whole)), share))
            if (change := self._change(measure, total, base)).amount is not None:
                label = phrasing.say(AGAINST, baseline=scope.dates(base.period))
                fields.append((label, change_in_words(phrasing, measure, change)))
        has_days = isinstance(period, Period) and 3 <= period.length.days <= 100 and not self.names[1:]
        chart = self._trend_chart(period.units, "day") if has_days else None
        return Reply(scope.title(self._label(), period), fields=fields, chart=chart)

    def _around(self) -> dict[str, tuple[str, ...]]:
        """With two filters, the share is that of the last within the others. The reply gives the whole."""
        return dict(list(self.scope.values.items())[:-1])

    def _by_group(self) -> Reply:
        scope, phrasing, question, period = self.scope, self.phrasing, self.question, self.timing.period
        measures = [phrasing.measure(name) for name in self.names]
        columns = [self._amounts(measure, period) for measure in measures]
        totals = [self._totals(measure, [period])[0] for measure in measures]
        first, whole = columns[0], totals[0].amount
        keys = self._ranked(first, is_up=goes_up(self.first, question.order or "highest"))
        shown = keys[: self._count([first[key] for key in keys])]
        fields = []
        for place, key in enumerate(shown, 1):
            figures = [self._exact(one, column.get(key)) for one, column in zip(measures, columns, strict=True)]
            if question.wants_share and (amount := first[key]) is not None and whole and whole > 0:
                figures[0] += f" ({phrasing.numbers.percent(amount / whole)})"
            rank = f"{place}. " if question.order and shown[1:] else ""
            fields.append((rank + phrasing.names(self.by, key), self._side_by_side(figures)))
        is_of_named = all(column in question.values for column in self.by)
        if keys[1:] or not keys:
            together = [scope.figure(one, total) for one, total in zip(measures, totals, strict=True)]
            label = _("Together") if is_of_named else _("Overall")
            fields.append((phrasing.say(label), self._side_by_side(together)))
        bars = [
            Bar(phrasing.names(self.by, key), amount, phrasing.bare(self.first, amount), amount < 0)
            for key in (shown if len(shown) > 2 and question.count else keys)
            if (amount := first[key]) is not None
        ]
        more = 0 if question.count and question.count <= _MOST_LINES else len(keys) - len(shown)
        return Reply(
            scope.title(self._heading(len(shown)), period),
            body=self._gap(keys, first) if len(keys) == 2 and is_of_named else "",
            fields=fields,
            notes=[*([phrasing.say(_MORE, count=more)] if more else []), *self._unranked(first)],
            chart=self._bar_chart(bars) if bars[1:] else None,
        )

    def _unranked(self, amounts: dict[Combination, Decimal | None]) -> list[str]:
        """A group without rows may be the very one that is sought among the lowest."""
        if self.by[1:] or not self.question.order or goes_up(self.first, self.question.order):
            return []
        known = self.scope.dataset.values_of(self.by[0], self.scope.filters)
        absent = [self.phrasing.names(self.by, (value,)) for value in known if amounts.get((value,)) is None]
        names = clip(self.phrasing.say(COMMA).join(absent[:20]), 120)
        return [self.phrasing.say(_("Not ranked, for lack of rows: {names}."), names=names)] if absent else []

    def _ranked(self, amounts: Mapping[Key, Decimal | None], *, is_up: bool) -> list[Key]:
        sign = -1 if is_up else 1
        return sorted(amounts, key=lambda key: (amounts[key] is None, sign * (amounts[key] or 0), key))

    def _count(self, amounts: list[Decimal | None]) -> int:
        """Whatever ties with the last one wanted is shown with it."""
        count = min(self.question.count or _MOST_LINES, _MOST_LINES)
        while self.question.count and count < min(len(amounts), _MOST_LINES) and amounts[count] == amounts[count - 1]:
            count += 1
        return count

    def _heading(self, count: int) -> str:
        order, label = self.question.order, self._label(by=bool(self.by))
        if not (order and self.question.count):
            return label
        is_up = goes_up(self.first, order)
        if count == 1:
            return self.phrasing.say(_("{label}, the highest") if is_up else _("{label}, the lowest"), label=label)
        words = _("{label}, the highest {count}") if is_up else _("{label}, the lowest {count}")
        return self.phrasing.say(words, label=label, count=count)

    def _gap(self, keys: list[Combination], amounts: dict[Combination, Decimal | None]) -> str:
        phrasing = self.phrasing
        higher, lower = sorted(keys, key=lambda key: -(amounts[key] or 0))
        high, low = amounts[higher], amounts[lower]
        if high is None or low is None or self.names[1:]:
            return ""
        names = {"higher": phrasing.names(self.by, higher), "lower": phrasing.names(self.by, lower)}
        if high == low:
            return phrasing.say_spaced(_("{higher} and {lower} are level."), **names)
        gap = phrasing.size(self.first, high - low)
        if low > 0 and not self.first.is_in("percent"):
            gap = phrasing.say(_("{percent} ({moved})"), percent=phrasing.numbers.percent(high / low - 1), moved=gap)
        return phrasing.say_spaced(_("{higher} is {gap} above {lower}."), gap=gap, **names)

    def _bar_chart(self, bars: list[Bar], heading: str = "") -> Chart:
        phrasing, name = self.phrasing, self.names[0]
        groups = " / ".join(map(phrasing.label, self.by))
        return Chart(
            title=phrasing.label(name) if self.names[1:] else self._label(),
            subtitle=self.scope.subtitle(self.first, self.timing.period),
            bars_heading=heading or phrasing.say_spaced(_("By {group}"), group=groups),
            bars=fewer_bars(phrasing, name, bars),
        )

    def _trend_chart(self, steps: list[Interval], grain: str) -> Chart:
        phrasing, measure, label = self.phrasing, self.first, self.phrasing.label(self.names[0])
        columns = [
            Column(
                format_step(total.period, grain, phrasing.language),
                amount,
                "" if amount is None else phrasing.bare(measure, amount),
                is_whole=not total.missing_days and not self._is_cut(total.period, grain),
                is_bad=(amount or 0) < 0,
            )
            for total in self.scope.totals(measure, steps)
            for amount in [total.amount if total.days_with_data else None]
        ]
        return Chart(
            title=label,
            subtitle=self.scope.subtitle(measure, self.timing.period),
            trend_heading=phrasing.say_spaced(_HEADINGS[grain], value=label),
            trend=columns,
            legend=legend_of(phrasing, columns),
        )

    def _is_cut(self, step: Interval, grain: str) -> bool:
        """Whether it is only a part of its hour, day, week or month."""
        zone, period = self.scope.dataset.zone, self.timing.period
        if self.timing.is_open and step == (self.timing.steps or period.units)[-1]:
            return True
        if isinstance(step, Window):
            return step.bounds(zone)[1].minute != step.bounds(zone)[0].minute
        return {"week": step.length < 7 * DAY, "month": not step.months}.get(grain, False)

    def _over_time(self) -> Reply:
        scope, phrasing, question, steps = self.scope, self.phrasing, self.question, self.timing.steps
        grain, measures = self.timing.grain or "day", [phrasing.measure(name) for name in self.names]
        columns = [scope.totals(measure, steps) for measure in measures]
        places = list(range(len(steps)))
        if question.order:
            amounts = {at: total.amount if total.days_with_data else None for at, total in enumerate(columns[0])}
            places = self._ranked(amounts, is_up=goes_up(self.first, question.order))
            places = places[: self._count([amounts[at] for at in places])]
        shown, split = places[-_MOST_STEPS:], scope.cells(self.first, steps, self.by) if self.by else []
        keys = self._ranked(self._amounts(self.first, self.timing.period), is_up=True)[:5] if self.by else []
        fields = []
        for at in shown:
            figure = self._side_by_side(
                [scope.figure(one, column[at]) for one, column in zip(measures, columns, strict=True)]
            )
            each = [
                f"{phrasing.names(self.by, key)} {self._exact(self.first, split[at].get(key, _NONE).value)}"
                for key in keys
            ]
            label = (
                format_step(steps[at], grain, phrasing.language) if steps[at].length <= DAY else scope.dates(steps[at])
            )
            label = scope.dates(steps[at]) if question.order else label
            fields.append((label, " · ".join(each) or figure))
        wholes = [scope.figure(one, scope.totals(one, [self.timing.period])[0]) for one in measures]
        fields.append((phrasing.say(_("Whole period")), self._side_by_side(wholes)))
        heading = phrasing.say_spaced(
            _HEADINGS[grain], value=self._heading(len(shown)) if not question.order else self._label()
        )
        notes = (
            [phrasing.say(_("The chart has all {count:,} steps."), count=len(places))] if places[_MOST_STEPS:] else []
        )
        if self.by and (more := len(self._amounts(self.first, self.timing.period)) - len(keys)):
            notes.append(phrasing.say(_MORE, count=more))
        if question.order and question.count:
            is_up = goes_up(self.first, question.order)
            heading = phrasing.say(_("{label}, the highest") if is_up else _("{label}, the lowest"), label=heading)
        return Reply(scope.title(heading, self.timing.period), "", fields, notes, self._trend_chart(steps, grain))

    def _changes(self) -> Reply:
        scope, phrasing, timing = self.scope, self.phrasing, self.timing
        intervals = [timing.period, timing.baseline, *filter(None, [timing.like_for_like])]
        measures = [phrasing.measure(name) for name in self.names]
        columns = [self._totals(measure, intervals) for measure in measures]
        fields = [
            (
                scope.dates(interval),
                self._side_by_side(
                    [scope.figure(one, totals[at]) for one, totals in zip(measures, columns, strict=True)]
                ),
            )
            for at, interval in enumerate(intervals)
        ]
        changes = [
            phrasing.say(_("not compared")) if change.amount is None else change_in_words(phrasing, measure, change)
            for measure, totals in zip(measures, columns, strict=True)
            for change in [self._change(measure, totals[0], totals[-1])]
        ]
        label = phrasing.say(AGAINST, baseline=scope.dates(intervals[-1]))
        fields.append((label, self._side_by_side(changes)))
        bars = [
            Bar(scope.dates(total.period), total.amount, phrasing.bare(self.first, total.amount), total.amount < 0)
            for total in columns[0]
            if total.amount is not None and total.days_with_data
        ]
        chart = self._bar_chart(bars, phrasing.say(_("By period"))) if bars[1:] else None
        return Reply(scope.title(self._label(), timing.period), fields=fields, chart=chart)

    def _changes_by_group(self) -> Reply:
        scope, phrasing, question, measure = self.scope, self.phrasing, self.question, self.first
        period, baseline = self.timing.period, self.timing.like_for_like or self.timing.baseline
        after, before = (self._amounts(measure, interval) for interval in (period, baseline))
        total, base = self._totals(measure, [period, baseline])
        changes = {
            key: self._change(measure, replace(total, amount=after.get(key)), replace(base, amount=before.get(key)))
            for key in after | before
        }
        moves = {key: change.amount for key, change in changes.items()}
        if question.direction or (question.order and question.compares):
            is_up = goes_up(measure, question.direction or "up") == (question.order != "lowest")
            ranked_by = moves if question.direction else {key: move and abs(move) for key, move in moves.items()}
        else:
            is_up, ranked_by = goes_up(measure, question.order or "highest"), {key: after.get(key) for key in changes}
        keys = self._ranked(ranked_by, is_up=is_up)
        shown = keys[: _MOST_LINES if question.direction else self._count([ranked_by[key] for key in keys])]

        def line(now: str, was: str, key: Combination | None) -> str:
            change = self._change(measure, total, base) if key is None else changes[key]
            words = phrasing.say(_("{figure} (was {was})"), figure=now, was=was)
            return words if change.amount is None else f"{words} · {change_in_words(phrasing, measure, change)}"

        fields = [
            (
                phrasing.names(self.by, key),
                line(self._exact(measure, after.get(key)), self._exact(measure, before.get(key)), key),
            )
            for key in shown
        ]
        fields.append(
            (phrasing.say(_("Overall")), line(scope.figure(measure, total), scope.figure(measure, base), None))
        )
        bars = [
            Bar(phrasing.names(self.by, key), move, phrasing.bare_change(measure, move), is_bad(measure, move))
            for key in keys
            if (move := moves[key]) is not None
        ]
        heading = phrasing.say(AGAINST, baseline=scope.dates(baseline))
        label = phrasing.say_spaced(
            BY_GROUP, value=phrasing.label(self.names[0]), group=" / ".join(map(phrasing.label, self.by))
        )
        return Reply(
            scope.title(label, period),
            body=phrasing.say(_("Compared with {baseline}."), baseline=scope.dates(baseline)),
            fields=fields,
            notes=[phrasing.say(_MORE, count=len(keys) - len(shown))] if keys[_MOST_LINES:] else [],
            chart=self._bar_chart(bars, heading) if bars[1:] else None,
        )


def is_bad(measure: Measure, change: Decimal) -> bool:
    """A fall is drawn as the warning, unless the measure says that down is good."""
    return change > 0 if measure.good == "down" else change < 0
