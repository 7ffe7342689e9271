"""One pass over the rows, which keeps only their sums."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from config.reports import Report
from engine.contracts.edition import Order
from jobs.reports.period import Period, baselines_of
from jobs.reports.rows import Row

Combination = tuple[str, ...]
MOST_ROWS_KEPT = 100_000


class Tally:
    """A key whose values are all blank has no sum."""

    def __init__(self, report: Report, order: Order, rows: Iterable[Row]) -> None:
        self._period, self._before, self.days_off = Period.of(order), baselines_of(order)[0], set(order.days_off)
        names, columns = report.name_columns, report.number_columns

        def places(wanted: Iterable[str | None]) -> list[int]:
            return [names.index(column) for column in wanted if column]

        self._group, self._top = places([report.chart_by]), places([report.top.by if report.top else None])
        self._match = places(report.targets.match if report.targets else [])
        self._limited = places(report.limits.by) if report.limits else None
        # By column, and then by day.
        self.sums: dict[str, dict[date, Decimal]] = {column: defaultdict(Decimal) for column in columns}
        ranked = {measure.of for measure in report.figures.values() if measure.percentile}
        self.values: dict[str, dict[date, list[Decimal]]] = {column: defaultdict(list) for column in ranked}
        # Both sums of each ratio, by day, over the rows that have both.
        self.ratios: dict[tuple[str, str], dict[date, tuple[Decimal, Decimal]]] = {
            (measure.of, measure.per): {} for measure in report.figures.values() if measure.per
        }
        self._pairs = [(columns.index(of), columns.index(per), days) for (of, per), days in self.ratios.items()]
        self.blanks: Counter[date] = Counter()
        # Days with a blank value beside some other figure, and earlier days with a row that cannot be read.
        self.with_other_figures: set[date] = set()
        self.unreadable: set[date] = set()
        # Every combination of `limits.by`, with the last day on which it has a row.
        self.limited_known: dict[Combination, date] = {(): date.min} if self._limited == [] else {}
        # Of the period alone.
        self.count = self.negatives = 0
        self.negative_sum = Decimal()
        self.blanks_in: Counter[str] = Counter()
        self.rows: list[Row] = []
        self.groups: dict[str, Decimal] = defaultdict(Decimal)
        self.groups_before: dict[str, Decimal] = defaultdict(Decimal)
        self.top: dict[str, Decimal] = defaultdict(Decimal)
        self.matched: dict[Combination, dict[date, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
        self.limited: dict[tuple[date, Combination], Decimal] = defaultdict(Decimal)
        # Those with a blank value, which could be the very amount that they lack.
        self.matched_blank: set[Combination] = set()
        self.limited_blank: set[tuple[date, Combination]] = set()
        for row in rows:
            if row.numbers:
                self._add(row)
            else:
                self.unreadable.add(row.day)

    def _add(self, row: Row) -> None:
        day, value = row.day, row.numbers[0]
        for place, (column, sums) in enumerate(self.sums.items()):
            if (number := row.numbers[place]) is not None:
                sums[day] += number
                if column in self.values:
                    self.values[column][day].append(number)
            elif place in row.other_side:
                sums.setdefault(day, Decimal())
            elif day in self._period:
                self.blanks_in[column] += 1
        for of, per, days in self._pairs:
            part, whole = (Decimal() if place in row.other_side else row.numbers[place] for place in (of, per))
            if part is not None and whole is not None:
                parts, wholes = days.get(day, (0, 0))
                days[day] = parts + part, wholes + whole
        if 0 in row.other_side:
            return
        if self._limited:
            limited = tuple([row.names[at] for at in self._limited])
            self.limited_known[limited] = max(day, self.limited_known.get(limited, day))
        if value is None:
            self.blanks[day] += 1
            if row.has_other_figure:
                self.with_other_figures.add(day)
        if day in self._period:
            self._add_own(row, value)
        elif self._group and value is not None and day in self._before:
            self.groups_before[row.names[self._group[0]]] += value

    def _add_own(self, row: Row, value: Decimal | None) -> None:
        self.count += 1
        if self.count <= MOST_ROWS_KEPT:
            self.rows.append(row)
        names = row.names
        matched, limited = tuple([names[at] for at in self._match]), tuple([names[at] for at in self._limited or ()])
        if value is None:
            self.matched_blank.add(matched)
            self.limited_blank.add((row.day, limited))
            return
        if value < 0:
            self.negatives, self.negative_sum = self.negatives + 1, self.negative_sum + value
        for at in self._group:
            self.groups[names[at]] += value
        for at in self._top:
            self.top[names[at]] += value
        self.matched[matched][row.day] += value
        if self._limited is not None:
            self.limited[row.day, limited] += value
