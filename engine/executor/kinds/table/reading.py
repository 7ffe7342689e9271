"""From a table's cells to the rows of the days that are wanted, with a note on each row that is left out."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc
from babel.numbers import get_currency_precision

from config.tools.table_file import TableFileSpec
from engine.contracts.cells import Batch, Cells, Integers, Mask, first_places, mask_of
from engine.contracts.rows import Note, Rows
from engine.executor.kinds.table.clocks import Clocks
from engine.executor.kinds.table.currencies import SAMPLE_ROWS, columns_on_currency
from engine.executor.kinds.table.dates import EVERY_DAY, NO_DAY, Dates, days_near, is_a_date
from engine.executor.kinds.table.layout import Table, all_plain, plain
from engine.executor.kinds.table.ledger import are_wanted
from engine.executor.kinds.table.numbers import Amount, Numbers, amount_in
from engine.executor.kinds.table.problems import BadCell, place_of
from engine.executor.kinds.table.scales import has_own_scale, split_scale
from engine.executor.kinds.table.shapes import rewritten_by_shape, shapes_of
from engine.executor.kinds.table.totals import Judged, Totals, wrong_total
from engine.executor.kinds.table.undated import Undated

_DIGIT = re.compile(r"\d")
_SHIFTED = "row {line} has more cells than the header. Quote a cell that holds the separator."
# Ids and sentences, of which a column may hold a million, are kept as they are written.
_NO_AMOUNT = r"^0[0-9]+$|[0-9][A-DF-Za-df-z]+[0-9]|[A-Za-z]{5}"
# Stands for an amount that cannot be read.
_BAD = "?"


class TableReader:
    def __init__(self, table: Table, spec: TableFileSpec, start: date, end: date) -> None:
        self._table, self._spec, self._wanted = table, spec, days_near(start, end)
        self._dates = [Dates(spec.format.date_order) for _ in table.dates]
        # Excel separates by commas only where the decimal mark is a point, and money has no third decimal.
        commas_group = table.grid == "," and spec.currency is not None and get_currency_precision(spec.currency) < 3
        self._numbers = [
            Numbers(spec.format.decimal_mark, commas_group=commas_group and column == table.numbers[0])
            for column in table.numbers
        ]
        # A total's label may be in a column that the report does not use, to the left of the amounts.
        unused = {*range(min(table.numbers, default=0))} - {*table.dates, *table.texts}
        names = [*table.texts, *sorted(unused)]
        self._totals = Totals(names, len(table.texts), self._wanted, spec.is_summed, spec.format.total_is_a_name)
        self._notes: list[Note] = []
        self._undated = Undated()
        self._has_blanks = False
        self._cells = Rows(table.headings)

    def rows(self) -> Rows:
        table, spec = self._table, self._spec
        for batch in table.batches():
            for dates, column in zip(self._dates, table.dates, strict=True):
                dates.see(batch.columns[column], batch.lines)
            self._cells.add_batch(batch)
        for dates in self._dates:
            dates.settle()
        days = [self._survey(batch) for batch in self._cells.batches()]
        for numbers in self._numbers:
            numbers.settle()
        verdicts = self._totals.judge(self._cells, self._first_amounts)
        self._notes += [Note("unit", line, unit) for unit, line in table.units.items()]
        others, places, start = self._other_columns(), list(verdicts), 0
        rows = Rows([*spec.dates, *spec.numbers, *spec.texts, *(table.headings[column] for column in others)])
        for batch, its_days in zip(self._cells.drained(), days, strict=True):
            own = places[bisect_left(places, start) : bisect_left(places, start + len(batch))]
            judged = {place - start: verdicts[place] for place in own}
            self._note_undated(batch, its_days, judged)
            rows.add_batch(self._data(batch, its_days, judged, others))
            start += len(batch)
        rows.notes = [*sorted(self._notes, key=lambda note: note.line), *self._undated.notes()]
        return rows

    def _survey(self, batch: Batch) -> Integers:
        """Looks for decimal marks, and for rows that look like totals. Gives each row's day."""
        table = self._table
        days: Integers = np.full(len(batch), EVERY_DAY, np.int32)
        if self._dates:
            days = self._dates[0].days(batch.columns[table.dates[0]])
        in_use = are_wanted(days, self._wanted)
        for numbers, column in zip(self._numbers, table.numbers, strict=True):
            shapes = shapes_of(cells := batch.columns[column])
            numbers.see(cells, shapes, batch.lines, in_use)
            is_blank = shapes.map(lambda shape: not _DIGIT.search(str(shape)))[cells.codes]
            self._has_blanks |= bool((is_blank & in_use).any())
        self._totals.see(batch, days, (days == NO_DAY) & ~self._are_unclear(batch, days))
        return days

    def _are_unclear(self, batch: Batch, days: Integers) -> Mask:
        """The rows that do have a date, but in an order that is in doubt. All of a file's may."""
        are_unclear = days == NO_DAY
        if are_unclear.any():
            dates = batch.columns[self._table.dates[0]].take(np.flatnonzero(are_unclear))
            are_unclear[are_unclear] = Clocks(dates).hours.map(is_a_date)
        return np.asarray(are_unclear)

    def _first_amounts(self, batch: Batch) -> Cells:
        def digits(cell: object) -> object:
            try:
                return self._numbers[0].read(cell).number
            except BadCell:
                return None

        return rewritten_by_shape(batch.columns[self._table.numbers[0]], digits)

    def _other_columns(self) -> list[int]:
        """Those that the report does not name, and needs to understand its own. The rest are not kept."""
        table, chosen = self._table, list(filter(None, [self._spec.currency_column]))
        sample = self._cells.sample(SAMPLE_ROWS)
        needed = columns_on_currency(table.headings, sample, self._spec.currency, table.places_of(chosen))
        if self._has_blanks:
            needed.update(column for column, heading in enumerate(table.headings) if heading)
        return sorted(needed - {*table.dates, *table.numbers, *table.texts})

    def _data(self, batch: Batch, days: Integers, judged: Mapping[int, Judged], others: Sequence[int]) -> Batch:
        table, is_used = self._table, are_wanted(days, self._wanted)
        for row, (verdict, label, _) in judged.items():
            if not is_used[row]:
                continue
            line, moment = int(batch.lines[row]), self._moment(batch, row)
            if verdict == "wrong":
                self._notes.append(Note("unreadable", line, wrong_total(f"row {line}", label), moment, moment))
            else:
                self._notes.append(Note(verdict, line, label.text, moment, moment))
            is_used[row] = verdict not in ("total", "wrong")
        batch = batch.take(np.flatnonzero(is_used))
        columns, is_bad = self._read(batch)
        self._note_unreadable(batch.take(np.flatnonzero(is_bad)))
        columns += [all_plain(batch.columns[column]) for column in table.texts]
        columns += [_all_others(batch.columns[column]) for column in others]
        return Batch(columns, batch.lines).take(np.flatnonzero(~is_bad))

    def _read(self, batch: Batch) -> tuple[list[Cells], Mask]:
        """Its dates and numbers, and the rows in which one cannot be read."""
        table, columns = self._table, list[Cells]()
        is_bad = table.are_shifted(batch.lines)
        for dates, column in zip(self._dates, table.dates, strict=True):
            columns.append(moments := dates.moments(batch.columns[column]))
            if column != table.dates[0]:
                is_bad |= mask_of(moments.texts.is_null())[moments.codes] & ~batch.columns[column].blanks()
        for at, column in enumerate(table.numbers):
            columns.append(amounts := rewritten_by_shape(batch.columns[column], partial(self._written, at)))
            is_bad |= mask_of(pc.equal(amounts.texts, _BAD))[amounts.codes]
        return columns, is_bad

    def _written(self, at: int, cell: object) -> object:
        try:
            number, unit = self._amount(at, cell)
        except BadCell:
            return _BAD
        return [number, unit] if unit else number

    def _amount(self, at: int, cell: object) -> Amount:
        heading = self._table.headings[self._table.numbers[at]]
        if has_own_scale(cell) and any(split_scale(text)[0] for text in (heading, *self._table.units)):
            raise BadCell("in a column that has a scale already. Write only the number.")
        return self._numbers[at].read(cell)

    def _first_of_each_date(self, batch: Batch) -> Integers:
        """One row is enough to lose a day, so only the first is named."""
        return first_places(batch.columns[self._table.dates[0]].codes if self._dates else np.zeros(len(batch), int))

    def _note_unreadable(self, batch: Batch) -> None:
        for row in self._first_of_each_date(batch).tolist():
            line, moment = int(batch.lines[row]), self._moment(batch, row)
            self._notes.append(Note("unreadable", line, self._fault_in(batch.row(row), line), moment, moment))

    def _fault_in(self, cells: Sequence[Any], line: int) -> str:
        table = self._table
        if not table.is_shifted(line):
            try:
                for dates, column in zip(self._dates, table.dates, strict=True):
                    if column == table.dates[0] or plain(cells[column]) not in (None, ""):
                        dates.read(cells[column])
                for at, column in enumerate(table.numbers):
                    self._amount(at, cells[column])
            except BadCell as bad:
                return f"{place_of(cells[column], line, table.headings[column])}, {bad}"
        return _SHIFTED.format(line=line)

    def _note_undated(self, batch: Batch, days: Integers, judged: Mapping[int, Judged]) -> None:
        if not self._dates:
            return
        is_unclear = self._are_unclear(batch, days)
        is_unclear[[*judged]] = False
        is_named, unclear = (days == NO_DAY) & ~is_unclear, np.flatnonzero(is_unclear)
        is_named[unclear[self._first_of_each_date(batch.take(unclear))]] = True
        rows, start = np.flatnonzero(is_named), 0
        for row, cells in zip(rows.tolist(), batch.take(rows), strict=True):
            self._undated.passed(days[start:row])
            self._without_a_day(cells, int(batch.lines[row]), judged.get(row))
            start = row + 1
        self._undated.passed(days[start:])

    def _without_a_day(self, cells: Sequence[Any], line: int, judged: Judged | None) -> None:
        if judged:
            self._undated.add_total(Note("total" if judged.verdict == "total" else "undated", line, judged.label.text))
            return
        try:
            self._dates[0].read(cell := cells[self._table.dates[0]])
        except BadCell as bad:
            note = Note("unreadable", line, self._fault_in(cells, line))
            has_a_figure = any(_DIGIT.search(str(cells[column])) for column in self._table.numbers)
            if bad.readings:
                wanted = (day for day in bad.readings if date.fromisoformat(day[:10]).toordinal() in self._wanted)
                self._notes += [note._replace(first=day, last=day) for day in wanted]
            elif has_a_figure or not self._spec.is_summed:
                self._undated.add_row(note, str(cell))

    def _moment(self, batch: Batch, row: int) -> str | None:
        return self._dates[0].read(batch.columns[self._table.dates[0]][row]) if self._dates else None


def _all_others(cells: Cells) -> Cells:
    is_text = cells.matching(_NO_AMOUNT) & ~cells.is_json
    amounts = rewritten_by_shape(Cells(cells.codes, pc.if_else(is_text, "", cells.texts), cells.is_json), _other)
    return Cells(cells.codes, pc.if_else(is_text, cells.trimmed().texts, amounts.texts), amounts.is_json)


def _other(cell: object) -> object:
    """A number is given as one, if it leaves no doubt."""
    amount = amount_in(cell) if isinstance(cell, str) else None
    return amount.number if amount else plain(cell)
