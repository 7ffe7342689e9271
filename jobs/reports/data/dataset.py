"""A report's rows, loaded once, and any of its measures over any interval. What is unknown never becomes a zero."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal
from typing import Any, NamedTuple

from config.measures import ROWS, Measure
from config.reports import MAIN, TARGETS, Report
from engine.contracts.rows import Rows
from jobs.reports.data.faults import BadRows
from jobs.reports.data.loading import Loaded, Loader
from jobs.reports.data.statements import ALL_ROWS, Filters, Statement
from jobs.reports.data.wanted import Wanted
from jobs.reports.period import Interval, Period

# The values of the dimensions by which a measure is split.
Combination = tuple[str, ...]
# The default 28 digits would round a large sum of long fractions.
EXACT = Context(prec=100)


class Cell(NamedTuple):
    """A measure of one group in one interval."""

    value: Decimal | None
    # All of the group's rows, those left out for a blank, and those whose first number is blank beside another.
    rows: int = 0
    blanks: int = 0
    beside: int = 0
    # Those that lack the number which a filter compares, and so do not match it.
    untested: int = 0
    # What a ratio or a mean divides.
    part: Decimal | None = None
    whole: Decimal | None = None


Cells = dict[Combination, Cell]


class Target(NamedTuple):
    combination: Combination
    amount: Decimal | None
    # None if it holds for every day.
    day: date | None


@dataclass(frozen=True)
class Listing:
    """One source's first rows. Each has its day or time as a spreadsheet counts it, and its numbers in digits."""

    task_id: str
    names: list[str]
    numbers: list[str]
    rows: list[tuple[Any, ...]]
    count: int
    has_times: bool


def _decimal(number: int | Decimal | None) -> Decimal | None:
    return None if number is None else Decimal(number)


def _divided(cell: Cell, part: Decimal | None, whole: Decimal | None) -> Cell:
    value = EXACT.divide(part, whole) if part is not None and whole else None
    return cell._replace(value=value, part=part, whole=whole)


class Dataset:
    """Call it from a thread. Once it is built, several may use it at a time."""

    def __init__(self, report: Report, wanted: Wanted, rows: Mapping[str, Rows | None]) -> None:
        """`rows` are by task, and None for a source that failed."""
        self.report, self.zone, self.days = report, wanted.zone, wanted.days
        self.loaded: dict[str, Loaded] = {}
        # What is wrong with a source as a whole, for the report's owner alone.
        self.faults: dict[str, str] = {}
        self._values: dict[tuple[object, ...], list[str]] = {}
        loader = Loader(report, wanted)
        self._connection = loader.connection
        for task_id, given in rows.items():
            try:
                if given is not None:
                    self.loaded[task_id] = self._usable(task_id, loader.load(task_id, given))
            except BadRows as error:
                self.faults[task_id] = str(error)

    def _usable(self, task_id: str, loaded: Loaded) -> Loaded:
        """Rows without times would all fall in the window that begins at midnight."""
        needs_times = self.report.window and task_id != TARGETS and not self.report.reads[task_id].promql
        if needs_times and not loaded.has_times and self._fetch(f"SELECT 1 FROM {loaded.table} LIMIT 1"):
            raise BadRows(
                f"The column `{loaded.columns.date}` has days without times, and the report `{self.report.name}` "
                "covers minutes. Make the source return times, or change `covers`."
            )
        return loaded

    def fault_in(self, task_id: str, interval: Interval) -> str | None:
        by_day = self.loaded[task_id].faults if task_id in self.loaded else {}
        days = {*interval.days}
        return self.faults.get(task_id) or next((cause for day, cause in by_day.items() if day in days), None)

    def lacks(self, measure: Measure, interval: Interval) -> list[str]:
        """The tasks of its sources that failed, or that gave a row of the interval which cannot be read."""
        return [task_id for task_id in measure.tasks if task_id not in self.loaded or self.fault_in(task_id, interval)]

    def cells(
        self, measure: Measure, intervals: Sequence[Interval], by: Sequence[str] = (), filters: Filters = ALL_ROWS
    ) -> list[Cells]:
        """For each interval, the groups that have rows in it. Without `by` there is one, which is `()`."""
        parts = measure.parts
        if len(measure.tasks) == 1:
            return self._cells(measure, intervals, by, filters)
        left_out = self.one_sided_days(measure, intervals, filters)
        above, below = (self._cells(part, intervals, by, filters, left_out) for part in parts)
        lacking = [Cell(Decimal() if self.report.means_zero(part.source or MAIN) else None) for part in parts]
        # An instant query's figure cannot be had without one of its days.
        is_whole = any(self.report.reads[task_id].is_instant for task_id in measure.tasks)
        return [
            {
                key: _divided(Cell(None, one.rows + other.rows, one.blanks + other.blanks), one.value, other.value)
                for key in tops | bottoms
                for one, other in [(tops.get(key, lacking[0]), bottoms.get(key, lacking[1]))]
                if not (is_whole and left_out & {*interval.days})
            }
            for interval, tops, bottoms in zip(intervals, above, below, strict=True)
        ]

    def one_sided_days(self, measure: Measure, intervals: Sequence[Interval], filters: Filters) -> set[date]:
        """Those that only one of a ratio's two sources has. They are left out of both of its sides."""
        if len(measure.tasks) == 1:
            return set()
        days = list({unit for one in intervals if isinstance(one, Period) for unit in one.units})
        known = []
        for task_id in measure.tasks:
            found = self._cells(Measure(count=ROWS, source=task_id), days, (), filters)
            means_zero = self.report.means_zero(task_id)
            has = {day.first_day for day, cells in zip(days, found, strict=True) if cells or means_zero}
            known.append(has - self.loaded[task_id].faults.keys())
        return known[0] ^ known[1]

    def _cells(
        self,
        measure: Measure,
        intervals: Sequence[Interval],
        by: Sequence[str],
        filters: Filters,
        left_out: Collection[date] = (),
    ) -> list[Cells]:
        found: list[Cells] = [{} for _ in intervals]
        if not intervals:
            return found
        task_id = measure.parts[0].source or MAIN
        statement = Statement(self.loaded[task_id], self.zone, intervals, filters)
        statement.leave_out(left_out)
        if measure.kind == "last":
            is_in_order = not (measure.across or self.report.reads[task_id].promql)
            sql = statement.latest(measure, by, self.report.dimensions_of(task_id), is_in_order=is_in_order)
        else:
            sql = statement.grouped(measure.parts, by)
        for place, *names, rows, blanks, beside, untested, first, second in self._fetch(sql, statement.values):
            # If no row can be tested, that none matches says nothing.
            cell = Cell(_decimal(first) if untested < rows else None, rows, blanks, beside, untested)
            is_divided = measure.kind in ("ratio", "mean")
            found[place][tuple(names)] = _divided(cell, cell.value, _decimal(second)) if is_divided else cell
        return found

    def without_rows(self, measure: Measure) -> Decimal | None:
        """What a group has that has no rows, on a day for which its source is not missing."""
        return Decimal() if self.report.is_zero_without_rows(measure) else None

    def values_of(self, column: str, filters: Filters = ALL_ROWS) -> list[str]:
        """Of a column of texts, in all the days that are loaded."""
        key = (column, *((name, *values) for name, values in filters.items()))
        if key not in self._values:
            found = set[str]()
            for task_id, loaded in self.loaded.items():
                if task_id != TARGETS and all(name in loaded.columns.texts for name in (column, *filters)):
                    statement = Statement(loaded, self.zone, None, filters)
                    sql = f"SELECT DISTINCT {statement.text(column)}::VARCHAR {statement.rows}"
                    found.update(value for (value,) in self._fetch(sql, statement.values))
            self._values[key] = sorted(found)
        return self._values[key]

    def negatives(self, measure: Measure, interval: Interval, filters: Filters) -> tuple[int, Decimal]:
        """How many rows of a sum are, and what they come to."""
        statement = Statement(self.loaded[measure.source or MAIN], self.zone, [interval], filters)
        column = statement.number(measure.sum or "")
        sql = f"SELECT count(*), sum({column}) {statement.rows} AND {column} < 0 AND {statement.matches(measure)}"
        ((count, total),) = self._fetch(sql, statement.values)
        return count, total or Decimal()

    def targets(self, interval: Interval, filters: Filters) -> list[Target]:
        loaded = self.loaded[TARGETS]
        names = loaded.columns.texts
        texts, days = ", ".join(f"t{at}" for at in range(len(names))), {*interval.days}
        return [
            Target(tuple(combination), amount, day if loaded.has_days else None)
            for day, amount, *combination in self._fetch(f"SELECT day, n0, {texts} FROM {loaded.table} ORDER BY line")
            if (day in days or not loaded.has_days)
            and all(combination[names.index(column)] in values for column, values in filters.items())
        ]

    def listing(self, task_id: str, interval: Interval, filters: Filters, most: int) -> Listing:
        """Only dimensions, numbers and what filters test. Other columns were never meant for readers."""
        loaded = self.loaded[task_id]
        columns, statement = loaded.columns, Statement(loaded, self.zone, [interval], filters)
        parts = (part for one in self.report.all_measures.values() for part in one.parts if part.source == task_id)
        tested = (condition.column for part in parts for condition in part.conditions if not condition.is_on_numbers)
        named = dict.fromkeys([*self.report.dimensions_of(task_id), *tested])
        names = [column for column in named if column != columns.date]
        is_its_side = "NOT o0" if columns.is_summed and not columns.numbers[1:] else "true"
        rows = f"{statement.rows} AND {is_its_side}"
        ((count,),) = self._fetch(f"SELECT count(*) {rows}", statement.values)
        when, has_times = (
            "day - DATE '1899-12-30'",
            loaded.has_times and bool(self.report.measures or self.report.window),
        )
        if has_times:
            local = f"timezone({statement.bound(self.zone.key)}, timezone('UTC', moment))"
            when = f"epoch({local} - TIMESTAMP '1899-12-30') / 86400"
        cells = [when, *(f"{statement.text(column)}::VARCHAR" for column in names)]
        order = ", ".join(str(at + 1) for at in range(len(cells)))
        cells += [f"{statement.number(column)}::VARCHAR" for column in columns.numbers]
        sql = f"SELECT {', '.join(cells)} {rows} ORDER BY {order}, line LIMIT {most}"
        return Listing(task_id, names, columns.numbers, self._fetch(sql, statement.values), count, has_times)

    def _fetch(self, sql: str, values: Mapping[str, object] = {}) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            return cursor.execute(sql, dict(values)).fetchall()
