"""What a reader must know before the figures: what is missing, how old the data is, and what this replaces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import Report
from config.text import Text
from engine.contracts.edition import Order, ReportEdition
from engine.i18n import _, ngettext
from engine.i18n.formats import show_duration
from engine.i18n.punctuation import COMMA
from jobs.reports.formats import clip, format_days, format_moment, format_period, one_line
from jobs.reports.period import Window, interval_of
from jobs.reports.source_notes import SourceNotes

if TYPE_CHECKING:
    from jobs.reports.data.totals import Total
    from jobs.reports.figures import Figures

LATE_AFTER = timedelta(minutes=10)
Trouble = Literal["failed", "unreadable", "not_ready"]

_NOT_ZERO = _("{cause}, so there are no figures. This does not mean zero.")
_CAUSES: dict[Trouble, Text] = {
    "failed": _("The data source failed"),
    "unreadable": _("The data source's rows could not be read"),
    "not_ready": _("The data is not fully loaded yet"),
}
_TARGETS_FAILED = _("The targets source failed, so nothing was checked against its target.")
_NO_TARGETS = _("The targets source has no target above zero, so nothing was checked against one.")
_SOURCE_FAILED = _("The source “{source}” failed, so these are missing, which does not mean zero: {measures}.")
_MISSING_FOR = _("{measures}: no data for {days}. That is missing data, not zero.")
_MISSING_DAYS = _("No data for {days}. That is missing data, not zero.")
_ABSENT = _("Not checked against the limit, for lack of rows on some day ({count:,}): {names}.")
_LATE = _("This report was sent late.")
_STALE = _("The data is from {when} ({age} old), before the period ended.")
_OPEN = _("The day is not over: these are the figures up to {time}.")
_DAYS_OFF = _("This period has no working day, so nothing is compared.")
_TODAY_LEFT_OUT = _("Today is not over, so it is left out.")
_COMPLETES = _("Data that the report of {when} lacked has arrived.")
_CORRECTS = _("This replaces the report of {when}.")
_WAS_WITHHELD = _("The report of {when} was not posted, since it showed no exceptions.")
_IT_GAVE = _("That one gave {total}.")
_REASON = _("Reason: {reason}")


@dataclass(frozen=True)
class Facts:
    """The figures, and the circumstances in which they were worked out. Times are in the report's zone."""

    now: datetime
    figures: Figures | None
    trouble: Trouble | None = None
    # What is wrong with the rows, for the owner alone.
    fault: str = ""
    as_of: datetime | None = None
    # True while the period's last day is not over.
    is_open: bool = False
    replaced: ReportEdition | None = None
    sources: Sequence[SourceNotes] = ()
    # The tasks of the sources that gave no usable rows, when others did.
    failed: Sequence[str] = ()
    # What may be wrong in the report's file, for the owner alone.
    doubts: Sequence[Text] = ()

    @property
    def has_figures(self) -> bool:
        return bool(self.figures and self.figures.total.days_with_data)

    @property
    def has_exceptions(self) -> bool:
        return bool(self.figures and ((self.figures.shortfalls and not self.is_open) or self.figures.breaches))

    def is_stale(self, order: Order) -> bool:
        _start, end = interval_of(order).bounds(ZoneInfo(order.zone))
        return bool(self.as_of and self.as_of < min(end, self.now))

    def awaits_data(self, report: Report) -> bool:
        """Whether asking again may fill something in."""
        figures = self.figures
        if not figures or self.failed or (report.targets and figures.target_check is None):
            return True
        return any(total.missing_days for total in (figures.total, *(own for own, _ in figures.measures.values())))


def has_news(report: Report, order: Order, facts: Facts) -> bool:
    """Whether a report that posts only its exceptions has any."""
    return bool(facts.has_exceptions or gaps_in(report, facts) or facts.is_stale(order))


def format_missing(total: Total) -> Text:
    return format_period(total.period) if isinstance(total.period, Window) else format_days(total.missing_days)


def _labels(report: Report, names: Sequence[str]) -> Text:
    return COMMA.join(report.all_measures[name].label or report.labels.get(name) or Text.same(name) for name in names)


def _gaps_in_other_sources(report: Report, facts: Facts, figures: Figures) -> Iterator[Text]:
    for task_id in facts.failed:
        lost = [name for name, measure in report.all_measures.items() if task_id in measure.tasks]
        yield _SOURCE_FAILED.format(source=report.source_name(task_id), measures=_labels(report, lost))
    lacking: dict[Text, list[str]] = {}
    for name, (total, _change) in figures.measures.items():
        if {*total.missing_days} - {*figures.total.missing_days}:
            lacking.setdefault(format_missing(total), []).append(name)
    yield from (_MISSING_FOR.format(measures=_labels(report, names), days=days) for days, names in lacking.items())


def gaps_in(report: Report, facts: Facts) -> list[Text]:
    """What is missing from the period itself or from its targets."""
    if facts.figures is None:
        return [_NOT_ZERO.format(cause=_CAUSES[facts.trouble or "failed"])]
    total, check, gaps = facts.figures.total, facts.figures.target_check, []
    if total.missing_days:
        gaps.append(_MISSING_DAYS.format(days=format_missing(total)))
    gaps += _gaps_in_other_sources(report, facts, facts.figures)
    if blanks := total.blank_rows:
        gaps.append(
            ngettext(
                "Left out for having no value: {count:,} row.", "Left out for having no value: {count:,} rows.", blanks
            )
        )
    if absent := facts.figures.limit_check and facts.figures.limit_check.absent:
        names = clip(one_line(", ".join(" / ".join(parts) for parts in absent[:20])), 150)
        gaps.append(_ABSENT.format(count=len(absent), names=names))
    # Where its measure's source failed, that has been said.
    targeted = report.targets and report.all_measures[report.targets.measure or report.lead]
    if targeted and check is None and targeted.tasks.isdisjoint(facts.failed):
        gaps.append(_TARGETS_FAILED)
    if check and not check.checked and not check.unchecked:
        gaps.append(_NO_TARGETS)
    return gaps


def notices_of(order: Order, facts: Facts, amount: Callable[[Decimal], str]) -> Iterator[Text]:
    now, earlier = facts.now, facts.replaced
    if earlier and order.kind in ("follow_up", "correction"):
        when = format_moment(earlier.at.astimezone(now.tzinfo))
        corrects = _WAS_WITHHELD if earlier.state == "withheld" else _CORRECTS
        yield (_COMPLETES if order.kind == "follow_up" else corrects).format(when=when)
        if order.kind == "correction" and earlier.total is not None and earlier.state != "withheld":
            yield _IT_GAVE.format(total=amount(earlier.total))
        if order.reason:
            yield _REASON.format(reason=clip(one_line(order.reason), 120))
    if order.kind == "scheduled" and order.due and now - order.due > LATE_AFTER:
        yield _LATE
    if order.is_all_days_off:
        yield _DAYS_OFF
    if order.left_today_out:
        yield _TODAY_LEFT_OUT
    if facts.is_open and facts.figures:
        yield _OPEN.format(time=f"{now:%H:%M}")
    if facts.as_of and facts.is_stale(order):
        yield _age_of(facts.as_of, now)


def alerts_on(order: Order, facts: Facts) -> list[Text]:
    """For the owner, besides the gaps. An export made late on the last day is too usual to be one."""
    is_old = facts.as_of and facts.as_of.date() < order.end - DAY
    alerts = [Text.same(facts.fault), *facts.doubts, *(alert for source in facts.sources for alert in source.alerts)]
    return [*alerts, _age_of(facts.as_of, facts.now)] if facts.as_of and is_old else alerts


def _age_of(as_of: datetime, now: datetime) -> Text:
    age = now - as_of
    unit = timedelta(hours=1) if age >= timedelta(hours=1) else timedelta(minutes=1)
    return _STALE.format(when=format_moment(as_of), age=show_duration(age // unit * unit))
