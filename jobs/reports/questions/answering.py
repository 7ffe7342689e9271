"""What every kind of answer needs: its figures, their order, its headings and its chart."""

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
from jobs.reports.data.dataset import EXACT, Combination
from jobs.reports.data.totals import Change, Total, change_of
from jobs.reports.formats import format_step
from jobs.reports.own_rows import same_name
from jobs.reports.period import Interval, Window
from jobs.reports.phrasing import Phrasing
from jobs.reports.questions.question import Direction, Question
from jobs.reports.questions.resolving import Timing
from jobs.reports.questions.scope import Scope
from jobs.reports.sentences import BY_GROUP, TRENDS

# About one screen of a phone.
MOST_LINES = 20
HEADINGS = {**TRENDS, "hour": _("{value} by hour")}
AGAINST = _("Against {baseline}")
MORE = _("And {count:,} more.")
Key = TypeVar("Key", int, Combination)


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

    def label(self, *, by: bool = False) -> str:
        phrasing = self.phrasing
        label = phrasing.say(COMMA).join(map(phrasing.label, self.names))
        if self.question.wants_average:
            label = phrasing.say_spaced(_("{value}, daily average"), value=label)
        return phrasing.say_spaced(BY_GROUP, value=label, group=phrasing.labels(self.by)) if by else label

    def totals(self, measure: Measure, intervals: list[Interval]) -> list[Total]:
        return [
            replace(total, amount=self._daily(total.amount, total)) for total in self.scope.totals(measure, intervals)
        ]

    def _daily(self, amount: Decimal | None, total: Total) -> Decimal | None:
        if not self.question.wants_average or amount is None:
            return amount
        days = len(total.period.units) - len(total.missing_days) - total.closed_days
        return round(EXACT.divide(amount, days), 2) if days else None

    def change(self, measure: Measure, total: Total, base: Total) -> Change:
        """A day's sum is not measured against a week's."""
        lengths = sorted(one.period.length for one in (total, base))
        is_a_sum = measure.is_a_tally and not self.question.wants_average
        is_uneven = is_a_sum and lengths[1] > lengths[0] * 1.2 and base.period != self._usual_baseline
        return change_of(total, base) if self.timing.is_comparable and not is_uneven else Change(base, None, None)

    @property
    def _usual_baseline(self) -> Interval | None:
        """It may be longer by its days off, or shorter by what has not passed yet."""
        return self.timing.like_for_like or (None if self.question.periods[1:] else self.timing.baseline)

    def amounts(self, measure: Measure, interval: Interval) -> dict[Combination, Decimal | None]:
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

    def exact(self, measure: Measure, amount: Decimal | None) -> str:
        return self.phrasing.say(_("no data")) if amount is None else self.phrasing.exact(measure, amount)

    def side_by_side(self, figures: list[str]) -> str:
        if not figures[1:]:
            return figures[0]
        return " · ".join(
            f"{self.phrasing.label(name)} {figure}" for name, figure in zip(self.names, figures, strict=True)
        )

    def ranked(self, amounts: Mapping[Key, Decimal | None], *, is_up: bool) -> list[Key]:
        sign = -1 if is_up else 1
        return sorted(amounts, key=lambda key: (amounts[key] is None, sign * (amounts[key] or 0), key))

    def count(self, amounts: list[Decimal | None]) -> int:
        """Whatever ties with the last one wanted is shown with it."""
        count = min(self.question.count or MOST_LINES, MOST_LINES)
        while self.question.count and count < min(len(amounts), MOST_LINES) and amounts[count] == amounts[count - 1]:
            count += 1
        return count

    def heading(self, count: int) -> str:
        order, label = self.question.order, self.label(by=bool(self.by))
        if not (order and self.question.count):
            return label
        is_up = goes_up(self.first, order)
        if count == 1:
            return self.phrasing.say(_("{label}, the highest") if is_up else _("{label}, the lowest"), label=label)
        words = _("{label}, the highest {count}") if is_up else _("{label}, the lowest {count}")
        return self.phrasing.say(words, label=label, count=count)

    def bar_chart(self, bars: list[Bar], heading: str = "") -> Chart:
        phrasing, name = self.phrasing, self.names[0]
        return Chart(
            title=phrasing.label(name) if self.names[1:] else self.label(),
            subtitle=self.scope.subtitle(self.first, self.timing.period),
            bars_heading=heading or phrasing.say_spaced(_("By {group}"), group=phrasing.labels(self.by)),
            bars=fewer_bars(phrasing, name, bars),
        )

    def trend_chart(self, steps: list[Interval], grain: str) -> Chart:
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
            trend_heading=phrasing.say_spaced(HEADINGS[grain], value=label),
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


def is_bad(measure: Measure, change: Decimal) -> bool:
    """A fall is drawn as the warning, unless the measure says that down is good."""
    return change > 0 if measure.good == "down" else change < 0
