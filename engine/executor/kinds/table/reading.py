"""From a table's cells to the rows of the days that are wanted, with a note on each row that is left out."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any

from babel.numbers import get_currency_precision

from config.calendars import DAY
from config.tools.table_file import TableFileSpec
from engine.contracts.rows import LINE, Note, Rows
from engine.executor.kinds.table.currencies import SAMPLE_ROWS, currency_columns
from engine.executor.kinds.table.dates import Dates
from engine.executor.kinds.table.headings import is_converted, is_foreign
from engine.executor.kinds.table.layout import Table, plain
from engine.executor.kinds.table.numbers import Numbers, amount_in
from engine.executor.kinds.table.problems import BadCell, place_of
from engine.executor.kinds.table.scales import has_own_scale, split_scale
from engine.executor.kinds.table.totals import Entry, Label, Verdict, judge_totals, label_of, wrong_total
from engine.executor.kinds.table.undated import Undated
from engine.executor.kinds.table.unlabelled import unlabelled_totals

_DIGIT = re.compile(r"\d")
_SHIFTED = "row {line} has more cells than the header. Quote a cell that holds the separator."


class TableReader:
    def __init__(self, table: Table, spec: TableFileSpec, start: date, end: date) -> None:
        self._table, self._spec = table, spec
        # A day more at each end, for times that fall on another day in the report's zone.
        self._first, self._after = (start - DAY).isoformat(), (end + 2 * DAY).isoformat()
        self._dates = [Dates(spec.format.date_order) for _ in table.dates]
        # Excel separates by commas only where the decimal mark is a point, and money has no third decimal.
        commas_group = table.grid == "," and spec.currency is not None and get_currency_precision(spec.currency) < 3
        self._numbers = [
            Numbers(spec.format.decimal_mark, commas_group=commas_group and column == table.numbers[0])
            for column in table.numbers
        ]
        # A total's label may be in a column that the report does not use, to the left of the amounts.
        unused = {*range(min(table.numbers))} - {*table.dates, *table.texts}
        self._names = [*table.texts, *sorted(unused)]
        self._labels: dict[int, Label] = {}
        self._notes: list[Note] = []
        self._has_blanks = False
        self._cells = Rows(table.headings)

    def rows(self) -> Rows:
        self._cells.add(self._seen_for_dates())
        for dates in self._dates:
            dates.settle()
        self._survey()
        is_a_name = self._spec.format.total_is_a_name
        verdicts = judge_totals(self._labels, self._entries(), self._is_wanted, total_is_a_name=is_a_name)
        if self._names and not is_a_name:
            for index, (name, _) in unlabelled_totals(self._entries(), verdicts, self._is_wanted).items():
                self._labels[index], verdicts[index] = Label("partial", name), "doubtful"
        self._notes += [Note("unit", line, unit) for unit, line in self._table.units.items()]
        spec, others = self._spec, self._other_columns()
        headings = [self._table.headings[column] for column in others]
        rows = Rows([*spec.dates, *spec.numbers, *spec.texts, *headings, LINE])
        rows.add(self._data(verdicts, others))
        rows.notes = self._notes
        return rows

    def _seen_for_dates(self) -> Iterator[list[Any]]:
        for cells in self._table.rows():
            for dates, column in zip(self._dates, self._table.dates, strict=True):
                dates.see(cells[column], cells[-1])
            yield cells

    def _survey(self) -> None:
        """Settles the decimal marks, and finds the rows that look like totals."""
        table = self._table
        for index, cells in enumerate(self._cells):
            day = self._day(cells)
            is_in_use = day is not None and self._is_wanted(day)
            for numbers, column in zip(self._numbers, table.numbers, strict=True):
                numbers.see(cells[column], cells[-1], is_in_use=is_in_use)
                if is_in_use and not self._has_blanks:
                    self._has_blanks = not _DIGIT.search(str(cells[column]))
            names = [cells[column] for column in self._names]
            if day is None:
                # Such a row's label may be anywhere, and often stands for its day.
                self._labels[index] = label_of(cells, 0) or Label("blank")
            elif names and (label := label_of(names, len(table.texts))) and (is_in_use or label.kind != "blank"):
                self._labels[index] = label
        for numbers in self._numbers:
            numbers.settle()

    def _entries(self) -> Iterator[Entry]:
        for cells in self._cells:
            try:
                amount = float(self._numbers[0].read(cells[self._table.numbers[0]]).number or 0)
            except BadCell:
                amount = 0.0
            day = self._day(cells)
            yield Entry(day and day[:10], amount, [cells[column] for column in self._names])

    def _other_columns(self) -> list[int]:
        """Those that the report does not name, and needs to understand its own. The rest are not kept."""
        table, sample = self._table, list(islice(self._cells, SAMPLE_ROWS))
        needed = {*currency_columns(table.headings, sample, self._spec.currency)}
        needed.update(table.places_of(list(filter(None, [self._spec.currency_column]))))
        if needed:
            needed.update(
                column for column, name in enumerate(table.headings) if is_foreign(name) or is_converted(name)
            )
        if self._has_blanks:
            needed.update(column for column, heading in enumerate(table.headings) if heading)
        return sorted(needed - {*table.dates, *table.numbers, *table.texts})

    def _data(self, verdicts: dict[int, Verdict], others: Sequence[int]) -> Iterator[list[object]]:
        undated = Undated()
        for index, cells in enumerate(self._cells):
            line, moment, verdict = cells[-1], self._day(cells), verdicts.get(index)
            if moment is None:
                self._without_a_day(cells, self._labels[index], verdict, undated)
                continue
            undated.passed(moment)
            if not self._is_wanted(moment):
                continue
            try:
                if verdict == "wrong":
                    raise BadCell(wrong_total(f"row {line}", self._labels[index]))
                if verdict:
                    self._notes.append(Note(verdict, line, self._labels[index].text, moment or None, moment or None))
                if verdict != "total":
                    yield [*self._read(cells), *(_other(cells[column]) for column in others), line]
            except BadCell as bad:
                self._notes.append(Note("unreadable", line, str(bad), moment or None, moment or None))
        self._notes += undated.notes()

    def _read(self, cells: Sequence[Any]) -> list[object]:
        """Raises BadCell, with the cell's place."""
        table, line = self._table, cells[-1]
        if table.is_shifted(line):
            raise BadCell(_SHIFTED.format(line=line))
        row: list[object] = []
        try:
            for dates, column in zip(self._dates, table.dates, strict=True):
                is_optional = column != table.dates[0] and not plain(cells[column])
                row.append(None if is_optional else dates.read(cells[column]))
            for numbers, column in zip(self._numbers, table.numbers, strict=True):
                if has_own_scale(cells[column]) and self._is_scaled(column):
                    raise BadCell("in a column that has a scale already. Write only the number.")
                number, unit = numbers.read(cells[column])
                row.append([number, unit] if unit else number)
        except BadCell as bad:
            raise BadCell(f"{place_of(cells[column], line, table.headings[column])}, {bad}") from None
        return [*row, *(plain(cells[column]) for column in table.texts)]

    def _is_scaled(self, column: int) -> bool:
        return any(split_scale(text)[0] for text in (self._table.headings[column], *self._table.units))

    def _without_a_day(self, cells: Sequence[Any], label: Label, verdict: Verdict | None, undated: Undated) -> None:
        table, line = self._table, cells[-1]
        if verdict:
            undated.add_total(Note("total" if verdict == "total" else "undated", line, label.text))
            return
        try:
            self._dates[0].read(cell := cells[table.dates[0]])
        except BadCell as bad:
            fault = f"{place_of(cell, line, table.headings[table.dates[0]])}, {bad}"
            note = Note("unreadable", line, _SHIFTED.format(line=line) if table.is_shifted(line) else fault)
            if bad.readings:
                self._notes += [note._replace(first=day, last=day) for day in bad.readings if self._is_wanted(day)]
            elif any(_DIGIT.search(str(cells[column])) for column in table.numbers):
                undated.add_row(note, str(cell))

    def _day(self, cells: Sequence[Any]) -> str | None:
        """With its time, if it has one. It is empty in a table without days, and None if it cannot be read."""
        try:
            return self._dates[0].read(cells[self._table.dates[0]]) if self._dates else ""
        except BadCell:
            return None

    def _is_wanted(self, day: str) -> bool:
        return not day or self._first <= day < self._after


def _other(cell: object) -> object:
    """A number is given as one, if it leaves no doubt."""
    amount = amount_in(cell) if isinstance(cell, str) else None
    return amount.number if amount else plain(cell)
