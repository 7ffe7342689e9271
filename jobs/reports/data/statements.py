"""The statements that work measures out. They are put together from fixed words, and every value is bound."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from config.measures import Condition, Measure
from config.tools.prometheus import WINDOW
from engine.executor.kinds.prometheus.tool import window_text
from jobs.reports.data.loading import Loaded
from jobs.reports.period import Interval, Period

# The values that each dimension may have.
Filters = Mapping[str, Collection[str]]
ALL_ROWS: Filters = {}

# SQLite has no booleans, and spreadsheets spell them out.
_ALSO = {"true": "1", "false": "0"}
_AGGREGATES = {
    "distinct": "count(DISTINCT {column}) FILTER ({used} AND {column} <> '')",
    "min": "min({column}) FILTER ({used})",
    "max": "max({column}) FILTER ({used})",
    "given": "CASE WHEN min({column}) FILTER ({used}) = max({column}) FILTER ({used}) "
    "THEN min({column}) FILTER ({used}) END",
    # A sum of no rows is zero, and one of nothing but blanks is unknown.
    "sum": "coalesce(sum({column}) FILTER ({used}), "
    "CASE WHEN count(*) FILTER ({used}) > 0 OR count(*) FILTER ({blank}) = 0 THEN 0 END)",
}


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


class Statement:
    """On one source's rows in some intervals. A row that is in several of them is there once for each."""

    def __init__(self, loaded: Loaded, zone: ZoneInfo, intervals: Sequence[Interval] | None, filters: Filters) -> None:
        """With None for the intervals, it is on all rows."""
        self._loaded = loaded
        self.values: dict[str, object] = {}
        tests = [self._among(self.text(column), values) for column, values in filters.items()]
        join = self._joined(intervals, zone) if intervals is not None else ""
        self.rows = f"FROM {loaded.table} {join} WHERE {' AND '.join(['true', *tests])}"

    def _joined(self, intervals: Sequence[Interval], zone: ZoneInfo) -> str:
        days = [(at, day) for at, interval in enumerate(intervals) for day in interval.days]
        is_instant = WINDOW in self._loaded.columns.texts
        if not is_instant and all(isinstance(interval, Period) for interval in intervals):
            places, wanted = self._list([at for at, _ in days]), self._list([day for _, day in days])
            join = f"(SELECT {places} AS place, {wanted} AS day) USING (day)"
        else:
            bounds = [interval.bounds(zone) for interval in intervals]
            places, since = self._list(list(range(len(bounds)))), self._list([_utc(start) for start, _ in bounds])
            if is_instant:
                # Such a row is the figure of one interval, and no part of a longer one's.
                extent = self._list([window_text((end - start).total_seconds()) for start, end in bounds])
                test = f"moment = since AND {self.text(WINDOW)}::VARCHAR = extent"
            else:
                extent, test = self._list([_utc(end) for _, end in bounds]), "moment >= since AND moment < extent"
            join = f"(SELECT {places} AS place, {since} AS since, {extent} AS extent) ON {test}"
        return f"JOIN {join}"

    def leave_out(self, days: Collection[date]) -> None:
        if days:
            self.rows += f" AND day NOT IN (SELECT {self._list(list(days))})"

    def bound(self, value: object) -> str:
        self.values[name := f"v{len(self.values)}"] = value
        return f"${name}"

    def _list(self, values: Sequence[object]) -> str:
        return f"unnest({self.bound(values)})"

    def _among(self, expression: str, values: Collection[str]) -> str:
        return f"{expression} IN (SELECT unnest({self.bound(list(values))}::VARCHAR[]))"

    def text(self, column: str) -> str:
        return f"t{self._loaded.columns.texts.index(column)}"

    def number(self, column: str) -> str:
        return f"n{self._loaded.columns.numbers.index(column)}"

    def _other_side(self, column: str) -> str:
        return f"o{self._loaded.columns.numbers.index(column)}"

    def _test(self, condition: Condition) -> str:
        if condition.is_on_numbers:
            return (
                f"coalesce({self.number(condition.column)} {condition.sign} {self.bound(condition.values[0])}, false)"
            )
        texts = [unicodedata.normalize("NFC", str(value)).lower() for value in condition.values]
        values = [*texts, *(_ALSO[text] for text in texts if text in _ALSO)]
        cell = f"lower({self.text(condition.column)}::VARCHAR)"
        test = f"list_contains({self.bound(values)}, {cell})"
        if whole := [text for text in texts if re.fullmatch("-?[0-9]+", text)]:
            # A column of floats or decimals writes 500 as 500.0 or 500.00.
            test = rf"({test} OR list_contains({self.bound(whole)}, regexp_replace({cell}, '\.0+$', '')))"
        return test if condition.sign == "=" else f"NOT {test}"

    def matches(self, measure: Measure) -> str:
        return f"({' AND '.join(['true', *map(self._test, measure.conditions)])})"

    def _is_blank(self, measure: Measure) -> str:
        if not (measure.reads_numbers and measure.column):
            return "false"
        column = measure.column
        return f"({self.matches(measure)} AND {self.number(column)} IS NULL AND NOT {self._other_side(column)})"

    def _is_untested(self, parts: Sequence[Measure]) -> str:
        """Whether a row lacks the number that a filter compares."""
        columns = {one.column for part in parts for one in part.conditions if one.is_on_numbers}
        lacks = (f"{self.number(column)} IS NULL AND NOT {self._other_side(column)}" for column in sorted(columns))
        return " OR ".join(["false", *lacks])

    def _aggregate(self, measure: Measure, blank: str) -> str:
        used, column = f"({self.matches(measure)} AND NOT {blank})", measure.column
        if column is None:
            return f"count(*) FILTER ({used})"
        if measure.kind == "count":
            return f"count(*) FILTER ({used} AND {self.text(column)} <> '')"
        if measure.percentile:
            # The nearest rank, which is always a value that some row has.
            return f"quantile_disc({self.number(column)}, {self.bound(measure.percentile / 100)}) FILTER ({used})"
        name = self.number(column) if measure.reads_numbers else self.text(column)
        return _AGGREGATES["sum" if measure.mean else measure.kind].format(column=name, used=used, blank=blank)

    def grouped(self, parts: Sequence[Measure], by: Sequence[str]) -> str:
        """Gives the interval's place, the names, the counts of a `Cell`, and two amounts.

        A row that lacks one side of a ratio is left out of both.
        """
        first, names = parts[0], "".join(f", {self.text(column)}" for column in by)
        blank = f"({' OR '.join(map(self._is_blank, parts))})"
        amounts = [self._aggregate(part, blank) for part in parts]
        if first.mean:
            amounts.append(f"count({self.number(first.mean)}) FILTER ({self.matches(first)})")
        # A name that is only ever on a ledger's other side is no group of this side.
        is_its_side = f"NOT bool_and({self._other_side(first.sum)})" if by and first.sum and not parts[1:] else "true"
        counts = f"count(*), count(*) FILTER ({blank}), count(*) FILTER (beside), "
        counts += f"count(*) FILTER ({self._is_untested(parts)})"
        return (
            f"SELECT place{names}, {counts}, {', '.join([*amounts, 'NULL'][:2])} {self.rows} "
            f"GROUP BY place{names} HAVING {is_its_side}"
        )

    def latest(self, measure: Measure, by: Sequence[str], dimensions: Sequence[str], *, is_in_order: bool) -> str:
        """As `grouped`. Each combination of all dimensions has its own last value, and those then make one.

        Of its rows at one moment, the later counts if they are in order. Otherwise they may be of different things,
        such as the products of a warehouse, and no one of them is the figure.
        """
        names, series = ("".join(f", {self.text(column)}" for column in some) for some in (by, dimensions))
        value = self.number(measure.last or "")
        used = f"({self.matches(measure)} AND {value} IS NOT NULL)"
        each = (
            f"SELECT place{series}, count(*) AS counted, count(*) FILTER ({self._is_blank(measure)}) AS blanks, "
            f"arg_max({value}, (moment, line)) FILTER ({used}) AS amount, max(moment) FILTER ({used}) AS latest, "
            f"(max(moment, 2) FILTER ({used}))[2] AS before "
            f"{self.rows} GROUP BY place{series}"
        )
        highest, lowest = (f"arg_max(amount, (latest, {sign}amount))" for sign in "+-")
        whole = f"{measure.across}(amount)" if measure.across else f"CASE WHEN {highest} = {lowest} THEN {highest} END"
        if not is_in_order:
            whole = f"CASE WHEN count(*) FILTER (latest = before) = 0 THEN {whole} END"
        return (
            f"SELECT place{names}, sum(counted), sum(blanks), 0, 0, {whole}, NULL FROM ({each}) GROUP BY place{names}"
        )
