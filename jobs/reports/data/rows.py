"""Reads what the sources gave into typed rows, one at a time, or says what is wrong with it."""

import contextlib
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from config.calendars import DAY
from config.reports import Report
from engine.contracts.rows import LINE, Note, Rows
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.numbers import amount_in
from engine.executor.kinds.table.scales import has_own_scale
from engine.executor.kinds.table.totals import Entry, Label, judge_totals, label_of, wrong_total
from engine.executor.kinds.table.undated import YEAR
from engine.executor.kinds.table.unlabelled import unlabelled_totals
from jobs.reports.data.blanks import Blanks
from jobs.reports.data.money import Conversions, Converter, NoRate
from jobs.reports.formats import clip, one_line
from jobs.reports.period import Period

if TYPE_CHECKING:
    from jobs.reports.data.loading import Wanted

# Powers of ten. A larger number has more digits than a spreadsheet keeps, and is likely an id or a placeholder.
_MAGNITUDES = range(-30, 15)
_A_NUMBER = "a plain number, such as 1234.50, or null"


class BadRows(Exception):
    """A source gave rows that the report cannot use. The text names the column, the cause and the fix."""


class Row(NamedTuple):
    moment: datetime
    names: tuple[str, ...]
    numbers: tuple[Decimal | None, ...]
    # The places of the numbers that are blank because the row is on a ledger's other side.
    other_side: tuple[int, ...] = ()
    # Whether its value is blank beside some other figure.
    has_other_figure: bool = False


class _BadCell(Exception):
    """What is wrong with it, and what is wanted."""


class Names:
    """Gives one spelling for each name, in all of a report's sources."""

    def __init__(self, report: Report) -> None:
        # In a file, north and North are one. In a database they may well be two.
        self._folds = any(source.file for source in report.reads.values())
        self._spellings: dict[str, str] = {}
        self._of_text = lru_cache(maxsize=4096)(self._spelt)

    def of(self, cell: object) -> str:
        # As text, so that 7 from a database matches "7" from an API.
        return self._of_text("" if cell is None else str(cell))

    def _spelt(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        # `folded` takes an underscore for a space, which is right only for a heading.
        return self._spellings.setdefault(folded(text.replace("_", "\0")), text) if self._folds else text


class RowReader:
    """For one source. A fault in a row costs only its day."""

    def __init__(self, report: Report, wanted: "Wanted", task_id: str, rows: Rows, names: Names) -> None:
        self._report, self._source, self._rows, self._names = report, report.reads[task_id], rows, names
        self._called = self._source.file or f"`{report.tool_for(task_id)}`"
        self._zone, self._rates, self._period = wanted.zone, wanted.rates, wanted.period
        self._columns = report.columns(task_id)
        self._wanted = self._period if self._columns.may_be_undated else wanted.days
        self.has_days = not self._columns.may_be_undated or folded(self._columns.date) in map(folded, rows.columns)
        self._moment = lru_cache(maxsize=4096)(self._read_moment)
        # These are filled as the rows are read.
        self.last_loaded: datetime | None = None
        self.notes: list[Note] = []
        self.conversions = Conversions()
        self.faults: dict[date, str] = {}

    def rows(self) -> Iterator[Row]:
        columns = self._columns
        if not self.has_days:
            return self._read(None, [], columns.texts, columns.numbers)
        day, *loaded = self._places(list(filter(None, [columns.date, columns.loaded_at])))
        return self._read(day, loaded, columns.texts, columns.numbers)

    def _read(
        self, day_at: int | None, loaded: list[int], name_columns: list[str], number_columns: list[str]
    ) -> Iterator[Row]:
        rows, report, chosen = self._rows, self._report, self._source.currency_column
        names, numbers = self._places(name_columns), self._places(number_columns)
        self._places([chosen] if chosen else [])
        for note in rows.notes:
            self._take(note)
        if rows.count:
            dates = loaded if day_at is None else [day_at, *loaded]
            # A file's totals were judged while all its rows were at hand.
            left_out = (
                set()
                if self._source.file or not self._columns.is_summed
                else self._totals(day_at, dates, names, numbers)
            )
            converters = [Converter(report, self._source, rows, column, self._rates) for column in number_columns]
            # The first is noted with the rows that it is applied to.
            self.conversions.scales = {converter.scale for converter in converters[1:] if converter.scale}
            blanks = [Blanks(rows, place, [*dates, *names]) for place in numbers]
            amounts = list(zip(numbers, converters, strict=True))
            has_lines = self._source.file and rows.columns[-1] == LINE
            for index, cells in enumerate(rows):
                if index in left_out:
                    continue
                line = cells[-1] if has_lines else index + 1
                moment = self._first_moment if day_at is None else self._day_at(cells, day_at, line)
                day = moment.date()
                try:
                    self._note_loading(cells, loaded, line)
                    if day not in self._wanted:
                        continue
                    values = self._amounts(cells, amounts, line, day)
                except BadRows as error:
                    self._fault(day, str(error))
                    continue
                row = Row(moment, tuple([self._names.of(cells[place]) for place in names]), values)
                yield _with_blanks(row, cells, blanks) if any(value is None for value in values) else row

    @property
    def _first_moment(self) -> datetime:
        return self._moment(self._period.start.isoformat())

    def _note_loading(self, cells: Sequence[Any], loaded: list[int], line: int) -> None:
        if loaded and cells[loaded[0]] is not None:
            moment = self._moment_at(cells, loaded[0], line)
            self.last_loaded = max(self.last_loaded or moment, moment)

    def _amounts(
        self, cells: Sequence[Any], amounts: list[tuple[int, Converter]], line: int, day: date
    ) -> tuple[Decimal | None, ...]:
        values: list[Decimal | None] = []
        for place, converter in amounts:
            try:
                number, unit = _amount(cells[place], is_metric=bool(self._source.promql))
                if converter.scale and has_own_scale(cells[place]):
                    raise _BadCell("repeats the scale of its heading", _A_NUMBER)
                if number and (unit or converter.is_needed):
                    log = self.conversions if not values and day in self._period else None
                    number = converter.convert(number, unit, cells, log)
            except _BadCell as bad:
                raise self._unusable(cells, place, line, bad) from None
            except NoRate as cause:
                raise BadRows(f"Row {line} of {self._called} {cause}") from None
            values.append(number)
        return tuple(values)

    def _totals(self, day_at: int | None, dates: list[int], names: list[int], numbers: list[int]) -> set[int]:
        """Notes the rows that look like totals, and gives the places of those that are left out."""
        rows, used = self._rows, [place for place in names if place not in dates]
        texts = [*used, *sorted({*range(len(rows.columns))} - {*dates, *used, *numbers})]

        def day_of(cells: Sequence[Any]) -> str | None:
            try:
                return "" if day_at is None else self._moment(str(cells[day_at])).date().isoformat()
            except _BadCell:
                return None

        def entry(cells: Sequence[Any]) -> Entry:
            amount = None
            with contextlib.suppress(_BadCell):
                amount, _ = _amount(cells[numbers[0]])
            return Entry(day_of(cells), float(amount or 0), [cells[place] for place in texts])

        labels: dict[int, Label] = {}
        days: dict[int, str | None] = {}
        for index, cells in enumerate(rows):
            if day_at is not None and not str(cells[day_at])[:4].isdigit():
                labels[index], days[index] = label_of(cells, 0) or Label("blank"), None
            elif texts and (label := label_of([cells[place] for place in texts], len(used))):
                labels[index], days[index] = label, day_of(cells)

        def is_wanted(day: str) -> bool:
            return not day or date.fromisoformat(day) in self._wanted

        is_a_name = self._source.total_is_a_name
        verdicts = judge_totals(labels, map(entry, rows), is_wanted, total_is_a_name=is_a_name)
        if texts and not is_a_name:
            for index, (name, own_day) in unlabelled_totals(map(entry, rows), verdicts, is_wanted).items():
                labels[index], days[index], verdicts[index] = Label("partial", name), own_day, "doubtful"
        for index, verdict in verdicts.items():
            label, day = labels[index], days[index]
            if verdict != "wrong":
                self._take(Note(verdict, index + 1, label.text, day, day))
            elif day is None:
                self._take(Note("undated", index + 1, label.text))
            else:
                self._take(Note("unreadable", index + 1, wrong_total(f"row {index + 1}", label), day, day))
        return {index for index, verdict in verdicts.items() if verdict in ("total", "wrong")}

    def _take(self, note: Note) -> None:
        first = max(self._day_of(note.first, date.min), self._wanted.start)
        last = min(self._day_of(note.last, date.max), self._wanted.last_day)
        if first > last:
            return
        if note.kind == "unreadable":
            for day in Period(first, last + DAY).days:
                self._fault(day, f"{self._called}: {note.text}")
        elif last in self._period:
            self.notes.append(note)

    def _day_of(self, moment: str | None, otherwise: date) -> date:
        try:
            return self._moment(moment).date() if moment else otherwise
        except _BadCell:
            return date.fromisoformat(str(moment)[:10])

    def _fault(self, day: date, cause: str) -> None:
        if day in self._wanted:
            self.faults.setdefault(day, cause)

    def _day_at(self, cells: Sequence[Any], place: int, line: int) -> datetime:
        try:
            return self._moment_at(cells, place, line)
        except BadRows:
            # Whichever day it means, one of a year gone by is not wanted.
            year = YEAR.search(str(cells[place]))
            if year and int(year[0]) < self._wanted.start.year:
                return datetime(int(year[0]), 1, 1, tzinfo=self._zone)
            raise

    def _moment_at(self, cells: Sequence[Any], place: int, line: int) -> datetime:
        try:
            return self._moment(str(cells[place]))
        except _BadCell as bad:
            raise self._unusable(cells, place, line, bad) from None

    def _read_moment(self, text: str) -> datetime:
        """A moment counts on the report's own day."""
        try:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(self._zone) if moment.tzinfo else moment.replace(tzinfo=self._zone)
        except (ValueError, OverflowError):
            raise _BadCell("is not a date", "an ISO date, such as 2026-03-31") from None

    def _places(self, columns: Sequence[str]) -> list[int]:
        """Databases change the case of a name as they please."""
        rows = self._rows
        known = {folded(name): place for place, name in enumerate(rows.columns)}
        known |= {name: place for place, name in reversed(list(enumerate(rows.columns)))}
        lacking = [column for column in columns if column not in known and folded(column) not in known]
        if lacking and (rows.count or rows.columns):
            present = clip(one_line(", ".join(rows.columns)), 200) or "none"
            raise BadRows(
                f"{self._called} has no column `{lacking[0]}`. Its columns are: {present}. "
                f"Make the source return it, or correct the name in the report `{self._report.name}`."
            )
        return [known.get(column, known.get(folded(column), 0)) for column in columns]

    def _unusable(self, cells: Sequence[Any], place: int, line: int, bad: _BadCell) -> BadRows:
        cause, wanted = bad.args
        shown = "null" if cells[place] is None else clip(one_line(str(cells[place])), 40)
        return BadRows(
            f"Row {line} of {self._called} has `{shown}` in the column `{self._rows.columns[place]}`, "
            f"which {cause}. Make the source return {wanted}."
        )


def _with_blanks(row: Row, cells: Sequence[Any], blanks: Sequence[Blanks]) -> Row:
    empty = [place for place, number in enumerate(row.numbers) if number is None]
    other_side = tuple(place for place in empty if blanks[place].is_on_the_other_side(cells))
    return row._replace(other_side=other_side, has_other_figure=0 in empty and blanks[0].is_beside_a_figure(cells))


def _amount(cell: object, *, is_metric: bool = False) -> tuple[Decimal | None, str | None]:
    """With the currency's sign, if it has one."""
    unit = None
    if isinstance(cell, list) and len(cell) == 2 and isinstance(cell[1], str):
        cell, unit = cell
    # 15 digits of a float survive the trip through binary.
    written = f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
    if cell is None or not written:
        return None, None
    try:
        number = Decimal(written)
    except InvalidOperation:
        if not ((priced := amount_in(written)) and priced.unit):
            raise _BadCell("is not a number", _A_NUMBER) from None
        number, unit = Decimal(str(priced.number)), priced.unit
    if not number.is_finite() or (number and number.adjusted() not in _MAGNITUDES and not is_metric):
        raise _BadCell("is out of range", _A_NUMBER)
    return number, unit
