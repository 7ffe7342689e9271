"""What both a report and the answer to a question say of a figure."""

from datetime import date
from decimal import Decimal

from config.calendars import DAY
from config.measures import PERCENT, Measure
from config.reports import MAIN
from config.text import Text
from engine.i18n import _, ngettext
from engine.i18n.formats import show_duration
from engine.i18n.punctuation import COMMA
from jobs.reports.data.dataset import Combination
from jobs.reports.data.totals import Change, Total
from jobs.reports.formats import clip, format_days
from jobs.reports.period import WEEK, Interval, Window
from jobs.reports.phrasing import Phrasing

EVERY, BY_GROUP = _("{value} every {length}"), _("{value} by {group}")
TRENDS = {"day": _("{value} by day"), "week": _("{value} by week"), "month": _("{value} by month")}


def no_figure(measure: Measure, total: Total) -> Text:
    """Why a measure has no amount."""
    if measure.kind in ("given", "last") and total.rows > total.blank_rows:
        return _("differs from row to row, and is not added up")
    return _("no data")


def baseline_in_words(period: Interval, baseline: Interval, days_off: set[date]) -> Text:
    if isinstance(period, Window) or isinstance(baseline, Window):
        if baseline.end == period.start:
            return _("the {length} before").format(length=show_duration(period.length))
        return _("the same time a week before")
    shift = period.start - baseline.start
    if period.months == 1:
        return _("the month before")
    if period.months:
        return _("the previous {count} months").format(count=baseline.months)
    if baseline not in period.baselines:
        return ngettext("the working day before", "the previous {count} working days", len({*baseline.days} - days_off))
    if shift == DAY:
        return _("the day before")
    return _("the week before") if shift == WEEK else _("the previous {count} days").format(count=shift.days)


def change_in_words(phrasing: Phrasing, measure: Measure, change: Change) -> str:
    if not change.amount:
        return phrasing.say(_("no change"))
    moved, was = phrasing.signed(measure, change.amount), phrasing.brief(measure, change.base.amount or Decimal())
    if change.fraction is None or measure.is_in(PERCENT):
        words = phrasing.say(_("{moved} (from {was})"), moved=moved, was=was)
    else:
        percent = ("+" if change.amount > 0 else "") + phrasing.numbers.percent(change.fraction)
        words = phrasing.say(_("{percent} ({moved})"), percent=percent, moved=moved)
    return phrasing.judged(measure, change.amount, words)


def untested_in_words(label: str, count: int) -> Text:
    return ngettext(
        "{measure}: {count:,} row lacks the number that its filter compares, and does not match.",
        "{measure}: {count:,} rows lack the number that its filter compares, and do not match.",
        count,
        measure=label,
    )


def behind_in_words(phrasing: Phrasing, name: str, day: date, groups: list[Combination]) -> Text:
    columns = phrasing.report.dimensions_of(phrasing.measure(name).source or MAIN)
    names = clip(phrasing.say(COMMA).join(phrasing.names(columns, group) for group in groups[:10]), 120)
    words = _(
        "{measure}: some groups have no row on {day} ({count:,}), and count with their last figure of the period, "
        "or not at all: {names}."
    )
    return words.format(measure=phrasing.label(name), day=format_days([day]), count=len(groups), names=names)
