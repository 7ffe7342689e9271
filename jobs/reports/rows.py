"""Reads what the sources gave into typed rows, one at a time, or says what is wrong with it."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from config.reports import Report
from engine.contracts.rows import Rows
from jobs.reports.formats import clip, one_line

# Powers of ten. A larger number has more digits than a spreadsheet keeps, and is likely an id or a placeholder.
_MAGNITUDES = range(-30, 15)


class BadRows(Exception):
    """A source gave rows that the report cannot use. The text names the column, the cause and the fix."""


class Row(NamedTuple):
    day: date
    # In the order of the report's `name_columns` and `number_columns`.
    names: tuple[str, ...]
    numbers: tuple[Decimal | None, ...]


class Target(NamedTuple):
    combination: tuple[str, ...]
    daily: Decimal | None
    # None if it holds for every day.
    day: date | None


class _BadCell(Exception):
    """The cell, what is wrong with it, and what is wanted."""


class RowReader:
    def __init__(self, report: Report, zone: ZoneInfo) -> None:
        self._report, self._zone = report, zone
        # In a file, north and North are one. In a database they may well be two.
        self._folds = any(source.file for source in report.sources.values())
        self._spellings: dict[str, str] = {}
        self._moment = lru_cache(maxsize=4096)(self._read_moment)
        self.last_loaded: datetime | None = None

    def rows(self, rows: Rows) -> Iterator[Row]:
        report = self._report
        day, *loaded = self._places(rows, "query", list(filter(None, [report.date, report.loaded_at])))
        names, numbers = (self._places(rows, "query", one) for one in (report.name_columns, report.number_columns))
        for position, cells in enumerate(rows, 1):
            try:
                if loaded and cells[loaded[0]] is not None:
                    moment = self._moment(str(cells[loaded[0]]))
                    self.last_loaded = max(self.last_loaded or moment, moment)
                yield Row(
                    self._moment(str(cells[day])).date(),
                    tuple([self._name(cells[at]) for at in names]),
                    tuple([_number(cells[at]) for at in numbers]),
                )
            except _BadCell as bad:
                raise self._unusable("query", rows, position, cells, [*numbers, day, *loaded], bad) from None

    def targets(self, rows: Rows) -> Iterator[Target]:
        assert self._report.targets
        value, *names = self._places(rows, "query_targets", [self._report.value, *self._report.targets.match])
        dated = [at for at, name in enumerate(rows.columns) if name.lower() == self._report.date.lower()]
        for position, cells in enumerate(rows, 1):
            try:
                day = self._moment(str(cells[dated[0]])).date() if dated else None
                yield Target(tuple(self._name(cells[at]) for at in names), _number(cells[value]), day)
            except _BadCell as bad:
                raise self._unusable("query_targets", rows, position, cells, [value, *dated], bad) from None

    def _name(self, cell: object) -> str:
        # As text, so that 7 from a database matches "7" from an API.
        text = "" if cell is None else str(cell)
        return self._spellings.setdefault(" ".join(text.casefold().split()), text) if self._folds else text

    def _read_moment(self, text: str) -> datetime:
        """A moment counts on the report's own day."""
        try:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(self._zone) if moment.tzinfo else moment.replace(tzinfo=self._zone)
        except (ValueError, OverflowError):
            raise _BadCell(text, "is not a date", "an ISO date, such as 2026-03-31") from None

    def _places(self, rows: Rows, task_id: str, columns: Sequence[str]) -> list[int]:
        """Databases change the case of a name as they please."""
        known = {name.lower(): at for at, name in enumerate(rows.columns)}
        known |= {name: at for at, name in enumerate(rows.columns)}
        lacking = [column for column in columns if column not in known and column.lower() not in known]
        if lacking and (rows.count or rows.columns):
            present = clip(one_line(", ".join(rows.columns)), 200) or "none"
            raise BadRows(
                f"`{self._report.tool_for(task_id)}` has no column `{lacking[0]}`. Its columns are: {present}. "
                f"Make the source return it, or correct the name in the report `{self._report.name}`."
            )
        return [known.get(column, known.get(column.lower(), 0)) for column in columns]

    def _unusable(
        self, task_id: str, rows: Rows, position: int, cells: list[object], places: list[int], bad: _BadCell
    ) -> BadRows:
        text, cause, wanted = bad.args
        at = next(at for at in (places[::-1] if "date" in cause else places) if str(cells[at]) == text)
        shown = "null" if cells[at] is None else clip(one_line(text), 40)
        return BadRows(
            f"Row {position} of `{self._report.tool_for(task_id)}` has `{shown}` in the column `{rows.columns[at]}`, "
            f"which {cause}. Make the source return {wanted}."
        )


def _number(cell: object) -> Decimal | None:
    # 15 digits of a float survive the trip through binary.
    written = f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
    if cell is None or not written:
        return None
    try:
        number = Decimal(written)
    except InvalidOperation:
        raise _BadCell(str(cell), "is not a number", "a plain number, such as 1234.50, or null") from None
    if not number.is_finite() or (number and number.adjusted() not in _MAGNITUDES):
        raise _BadCell(str(cell), "is out of range", "a plain number, such as 1234.50, or null")
    return number
