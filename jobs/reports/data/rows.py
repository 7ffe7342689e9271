"""Reads what a source gave into typed columns, batch by batch, or says what is wrong with it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from config.calendars import DAY
from config.reports import Report
from config.tools.table_file import is_parquet
from engine.contracts.cells import Batch, Cells, Integers, Mask
from engine.contracts.rows import Note, Rows
from engine.executor.kinds.table.dates import EVERY_DAY, NO_DAY, day_written
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.ledger import are_wanted
from engine.executor.kinds.table.totals import Totals, wrong_total
from engine.executor.kinds.table.undated import YEAR
from jobs.reports.data.amounts import MAGNITUDES, METRIC_MAGNITUDES, Amounts, plain_amounts
from jobs.reports.data.blanks import Blanks
from jobs.reports.data.faults import BadRows, Unusable
from jobs.reports.data.moments import NOT_A_DATE, MomentReader, Moments, local_moment
from jobs.reports.data.money import Conversions, Converter, NoRate
from jobs.reports.data.wanted import Wanted
from jobs.reports.formats import clip, one_line
from jobs.reports.period import Period

# Says what is wrong with a row, given its place in its batch.
_Cause = Callable[[int], str]


class Part(NamedTuple):
    """The rows of one batch that are of the days wanted."""

    lines: Integers
    moments: Integers
    days: Integers
    has_time: Mask
    # Whether the first number is blank beside some other figure.
    beside: Mask
    names: list[pa.Array]
    # In plain digits, and whether each is blank because its row is on a ledger's other side.
    numbers: list[Cells]
    other_sides: list[Mask]


class RowReader:
    """For one source. A fault in a row costs only its day."""

    def __init__(self, report: Report, wanted: Wanted, task_id: str, rows: Rows) -> None:
        self._report, self._source, self._rows = report, report.reads[task_id], rows
        self.called = self._source.file or f"`{report.tool_for(task_id)}`"
        self._zone, self._rates, self._period = wanted.zone, wanted.rates, wanted.period
        self._columns = columns = report.columns(task_id)
        self._wanted = self._period if columns.may_be_undated else wanted.days
        self.has_days = not columns.may_be_undated or folded(columns.date) in map(folded, rows.columns)
        self._written_in = ZoneInfo(self._source.timezone) if self._source.timezone else wanted.zone
        self._moments = MomentReader(wanted.zone, self._written_in)
        # A CSV or XLSX file has been through a reader of its own.
        self._is_read = bool(self._source.file) and not is_parquet(self._source.file or "")
        self._dates = self._places(list(filter(None, [columns.date, columns.loaded_at])) if self.has_days else [])
        self._names, self._numbers = self._places(columns.texts), self._places(columns.numbers)
        self._places(list(filter(None, [self._source.currency_column or None])))
        for at, column in enumerate(columns.texts):
            # That reader gives such a column twice: as numbers, and then as it is written.
            if self._is_read and rows.columns.count(column) > 1:
                self._names[at] = rows.columns.index(column, self._names[at] + 1)
        # These are filled as the rows are read.
        self.last_loaded: datetime | None = None
        self.notes: list[Note] = []
        self.conversions = Conversions()
        self.faults: dict[date, str] = {}

    def names(self) -> list[list[Cells]]:
        """The values of each column of texts, batch by batch."""
        found: list[list[Cells]] = [[] for _ in self._names]
        for batch in self._rows.batches() if found else ():
            for batches, place in zip(found, self._names, strict=True):
                batches.append(batch.columns[place].distinct())
        return found

    def parts(self, spellings: Sequence[Sequence[pa.Array]]) -> Iterator[Part]:
        """`spellings` stand for the values of `names`."""
        rows, start = self._rows, 0
        for note in rows.notes:
            self._take(note)
        if not rows.count:
            return
        is_data = np.ones(rows.count, bool)
        # A file's totals were judged while all its rows were at hand.
        is_data[[] if self._is_read else self._totals()] = False
        converters = [Converter(self._report, self._source, rows, one, self._rates) for one in self._columns.numbers]
        # The first is noted with the rows that it is applied to.
        self.conversions.scales = {converter.scale for converter in converters[1:] if converter.scale}
        blanks = [Blanks(rows, place, [*self._dates, *self._names]) for place in self._numbers]
        for batch, *spelt in zip(rows.batches(), *spellings, strict=True):
            codes = (batch.columns[place].codes for place in self._names)
            names = list(map(pa.DictionaryArray.from_arrays, codes, spelt))
            kept, start = np.flatnonzero(is_data[start : start + len(batch)]), start + len(batch)
            yield self._part(batch.take(kept), [column.take(kept) for column in names], converters, blanks)

    def _part(
        self, batch: Batch, names: list[pa.Array], converters: Sequence[Converter], blanks: Sequence[Blanks]
    ) -> Part:
        moments = self._moments_in(batch)
        is_unloaded = self._note_loading(batch)
        wanted = np.flatnonzero(are_wanted(moments.days, self._wanted.ordinals))
        batch, days = batch.take(wanted), moments.days[wanted]
        is_sound = ~is_unloaded[wanted]
        faults: list[tuple[Mask, _Cause]] = []
        if not is_sound.all():
            faults.append((~is_sound, partial(self._unusable, batch, self._dates[1], NOT_A_DATE)))
        numbers, other_sides, beside = [], [], np.zeros(len(batch), bool)
        for at, place in enumerate(self._numbers):
            amounts = Amounts(batch, place, converters[at], METRIC_MAGNITUDES if self._source.promql else MAGNITUDES)
            is_logged = are_wanted(days, self._period.ordinals) & (at == 0)
            amounts.convert(is_sound, is_logged, self.conversions)
            faults.append((is_sound & amounts.is_bad, partial(self._bad_amount, batch, place, amounts)))
            is_sound = is_sound & ~amounts.is_bad
            numbers.append(amounts.digits)
            other_sides.append(blanks[at].are_on_the_other_side(batch, amounts.is_blank))
            if at == 0:
                beside = blanks[at].are_beside_a_figure(batch, amounts.is_blank)
        self._note_faults(days, faults)
        names = [column.take(wanted) for column in names]
        return Part(
            batch.lines, moments.utc[wanted], days, moments.has_time[wanted], beside, names, numbers, other_sides
        )

    def _moments_in(self, batch: Batch) -> Moments:
        """Raises BadRows if a row's day, which may be among those wanted, cannot be read."""
        if not self.has_days:
            return self._moments.read(Cells.of([self._period.start] * len(batch)))
        moments = self._moments.read(cells := batch.columns[self._dates[0]])

        def is_long_past(cell: object) -> bool:
            # Whichever day it means, one of a year gone by is not wanted.
            year = YEAR.search(str(cell))
            return bool(year and int(year[0]) < self._wanted.start.year)

        undated = np.flatnonzero(moments.days == NO_DAY)
        if len(bad := undated[~cells.take(undated).map(is_long_past)]):
            raise BadRows(self._unusable(batch, self._dates[0], NOT_A_DATE, bad[0]))
        return moments

    def _note_loading(self, batch: Batch) -> Mask:
        """Gives the rows whose time of loading cannot be read."""
        if not self._dates[1:]:
            return np.zeros(len(batch), bool)
        utc, days, _ = self._moments.read(cells := batch.columns[self._dates[1]])
        if len(read := np.flatnonzero(days != NO_DAY)):
            latest = local_moment(str(cells[read[utc[read].argmax()]]), self._zone, self._written_in)
            self.last_loaded = max(self.last_loaded or latest, latest, key=datetime.timestamp)
        return np.asarray((days == NO_DAY) & cells.texts.is_valid().to_numpy(zero_copy_only=False)[cells.codes])

    def _note_faults(self, days: Integers, faults: Sequence[tuple[Mask, _Cause]]) -> None:
        firsts: dict[int, _Cause] = {}
        for is_bad, cause in faults:
            rows = np.flatnonzero(is_bad)
            firsts |= dict.fromkeys(rows[np.unique(days[rows], return_index=True)[1]].tolist(), cause)
        for row in sorted(firsts):
            self._fault(date.fromordinal(days[row]), firsts[row](row))

    def _totals(self) -> list[int]:
        """Notes the rows that look like totals, and gives the places of those that are left out."""
        rows, used = self._rows, [place for place in self._names if place not in self._dates]
        texts = [*used, *sorted({*range(len(rows.columns))} - {*self._dates, *used, *self._numbers})]
        totals = Totals(texts, len(used), self._wanted.ordinals, self._columns.is_summed, self._source.total_is_a_name)
        lines = []
        for batch in rows.batches():
            days: Integers = np.full(len(batch), EVERY_DAY, np.int32)
            is_undated = np.zeros(len(batch), bool)
            if self.has_days:
                days = self._moments.read(cells := batch.columns[self._dates[0]]).days
                undated = np.flatnonzero(days == NO_DAY)
                is_undated[undated] = cells.take(undated).map(lambda cell: not str(cell)[:4].isdigit())
            totals.see(batch, days, is_undated)
            lines.append(batch.lines)
        verdicts = totals.judge(rows, lambda batch: plain_amounts(batch.columns[self._numbers[0]]))
        for line, (verdict, label, ordinal) in zip(
            np.concatenate(lines)[[*verdicts]].tolist(), verdicts.values(), strict=True
        ):
            day = day_written(ordinal) if ordinal > EVERY_DAY else None
            if verdict != "wrong":
                self._take(Note(verdict, line, label.text, day, day))
            elif ordinal == NO_DAY:
                self._take(Note("undated", line, label.text))
            else:
                self._take(Note("unreadable", line, wrong_total(f"row {line}", label), day, day))
        return [index for index, judged in verdicts.items() if judged.verdict in ("total", "wrong")]

    def _take(self, note: Note) -> None:
        first = max(self._day_of(note.first, date.min), self._wanted.start)
        last = min(self._day_of(note.last, date.max), self._wanted.last_day)
        if first > last:
            return
        if note.kind == "unreadable":
            for day in Period(first, last + DAY).days:
                self._fault(day, f"{self.called}: {note.text}")
        elif last in self._period:
            self.notes.append(note)

    def _day_of(self, moment: str | None, otherwise: date) -> date:
        try:
            return local_moment(moment, self._zone, self._written_in).date() if moment else otherwise
        except (ValueError, OverflowError):
            return date.fromisoformat(str(moment)[:10])

    def _fault(self, day: date, cause: str) -> None:
        if day in self._wanted:
            self.faults.setdefault(day, cause)

    def _places(self, columns: Sequence[str]) -> list[int]:
        """Databases change the case of a name as they please."""
        rows = self._rows
        known = {folded(name): place for place, name in enumerate(rows.columns)}
        known |= {name: place for place, name in reversed(list(enumerate(rows.columns)))}
        lacking = [column for column in columns if column not in known and folded(column) not in known]
        if lacking and (rows.count or rows.columns):
            present = clip(one_line(", ".join(rows.columns)), 200) or "none"
            raise BadRows(
                f"{self.called} has no column `{lacking[0]}`. Its columns are: {present}. "
                f"Make the source return it, or correct the name in the report `{self._report.name}`."
            )
        return [known.get(column, known.get(folded(column), 0)) for column in columns]

    def _bad_amount(self, batch: Batch, place: int, amounts: Amounts, row: int) -> str:
        if isinstance(fault := amounts.fault_in(row), NoRate):
            return f"Row {batch.lines[row]} of {self.called} {fault}"
        return self._unusable(batch, place, fault, row)

    def _unusable(self, batch: Batch, place: int, bad: Unusable, row: int) -> str:
        (cause, wanted), cell = bad.args, batch.columns[place][row]
        shown = "null" if cell is None else clip(one_line(str(cell)), 40)
        return (
            f"Row {batch.lines[row]} of {self.called} has `{shown}` in the column `{self._rows.columns[place]}`, "
            f"which {cause}. Make the source return {wanted}."
        )
