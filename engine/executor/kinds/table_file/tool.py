"""Finding the table in a file, among titles, notes, totals and empty rows."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from config.calendars import DAY
from config.people_file.table import HEADER_WITHIN
from config.tools.table_file import TableFileSpec
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.kinds.table_file.dates import Dates
from engine.executor.kinds.table_file.grids import MAX_COLUMNS, Grids, Lines, Merged, sheet_grids, text_grids
from engine.executor.kinds.table_file.numbers import Numbers
from engine.executor.kinds.table_file.problems import Unreadable, quoted
from engine.executor.kinds.table_file.totals import (
    NAMES,
    Doubtful,
    Entry,
    folded,
    insist_on_names,
    insist_on_sums,
    total_of,
)

MAX_BYTES = 500_000_000
# What an unquoted 1,234.50 falls into.
_SPLIT_NUMBER = re.compile(r"\D{0,4}\d{1,3},\d{3}(\.\d+)?\)?")


def _text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    # Fixed-width exports pad with NULs.
    return cell.rstrip("\0").strip() if isinstance(cell, str) else cell


@dataclass(frozen=True)
class TableFileTool:
    spec: TableFileSpec
    root: Path

    async def __call__(self, call: Call) -> object:
        try:
            return await asyncio.to_thread(self._read, call.args["start"], call.args["end"])
        except Unreadable as problem:
            raise Unreadable(f"{self.spec.path}: {problem}") from None
        except OSError as error:
            # It may be in the middle of being replaced.
            raise ToolFailure(ErrorCode.UNREACHABLE, f"{self.spec.path} cannot be read: {error.strerror}") from None

    def _read(self, start: date, end: date) -> Rows:
        spec, path = self.spec, self.root / self.spec.path
        if (status := path.stat()).st_size > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 10**6} MB. Leave older rows out of it.")
        is_workbook, content = path.suffix.lower().startswith(".xls"), path.read_bytes()
        grids = sheet_grids(content) if is_workbook else text_grids(content, spec.format.encoding)
        if spec.optional_date and _has_header(grids, spec, spec.optional_date):
            spec = spec.model_copy(update={"dates": [spec.optional_date]})
        readers: list[Dates | Numbers] = [Dates(name, spec.format.date_order) for name in spec.dates]
        readers += [
            Numbers(name, spec.format.decimal_mark, None if at else spec.currency)
            for at, name in enumerate(spec.numbers)
        ]
        seen = Rows(columns := [*spec.dates, *spec.numbers, *spec.texts])
        seen.add(_shown_to(readers, (table := _Table(spec, columns, is_workbook)).rows(grids)))
        for reader in readers:
            reader.settle()
        # A day more at each end, for times that fall on another day in the report's zone.
        first, after = (start - DAY).isoformat(), (end + 2 * DAY).isoformat()
        entry = partial(_entry, readers[: len(spec.dates) + 1])
        for noted, insist in ((table.left_out, insist_on_sums), (table.kept, insist_on_names)):
            if doubtful := [(one, found) for one in noted if (found := entry(one.cells))]:
                insist(
                    doubtful, (entry(row) or (None, 0.0) for row in seen), lambda day: not day or first <= day < after
                )
        rows = Rows(columns, as_of=datetime.fromtimestamp(status.st_mtime, UTC) if spec.dates else None)
        rows.add(
            [*(reader.read(cell) for reader, cell in zip(readers, row, strict=False)), *map(_text, row[len(readers) :])]
            for row in seen
            if not spec.dates or first <= str(readers[0].read(row[0])) < after
        )
        return rows


def _entry(readers: Sequence[Dates | Numbers], cells: Sequence[Any]) -> Entry | None:
    """None if its day or its amount is blank, or is not written as the others are."""
    try:
        *days, amount = [reader.read(cell) for reader, cell in zip(readers, cells, strict=False)]
        return str(days[0])[:10] if days else None, float(str(amount))
    except (KeyError, ValueError):
        return None


def _shown(cell: object) -> object:
    return cell.value if isinstance(cell, Merged) else cell


def _header(row: Sequence[Any]) -> list[str]:
    return [folded(str(_shown(cell) or "")) for cell in row]


def _has_header(grids: Grids, spec: TableFileSpec, column: str) -> bool:
    """Whether the table has this column besides those that it must have."""
    wanted, sheet = {*map(folded, [column, *spec.numbers, *spec.texts])}, folded(spec.format.sheet or "")
    named = [grid for name, grid in grids.items() if folded(name) == sheet] if sheet else []
    rows = (row for grid in named or grids.values() for _, row in islice(grid(), HEADER_WITHIN))
    return any(wanted <= {*_header(row)} for row in rows)


def _shown_to(readers: Sequence[Dates | Numbers], lines: Lines) -> Iterator[Sequence[Any]]:
    for line, cells in lines:
        for reader, cell in zip(readers, cells, strict=False):
            reader.see(cell, line)
        yield cells


def _unshifted(lines: Lines, width: int, amounts: Sequence[int]) -> Lines:
    """Refuses a row whose cells an unquoted separator has moved. Empty cells at the end of every row do no harm."""
    shortest, split = MAX_COLUMNS, (0, 0)
    for line, row in lines:
        if len(row) > width and any(_SPLIT_NUMBER.fullmatch(",".join(row[at : at + 2])) for at in amounts):
            split = max(split, (len(row), -line))
        if len(row) >= width and any(row):
            shortest = min(shortest, len(row))
        if (has_more := len(row) > width and any(cell.strip() for cell in row[width:])) or split[0] > shortest:
            place = f"row {line if has_more else -split[1]}"
            raise Unreadable(f"{place} has more cells than the header. Quote a cell that holds the separator.")
        yield line, row


@dataclass(frozen=True)
class _Table:
    spec: TableFileSpec
    columns: list[str]
    is_workbook: bool
    # What `rows` could judge only by its label, noted as that goes.
    left_out: list[Doubtful] = field(default_factory=list)
    kept: list[Doubtful] = field(default_factory=list)

    def rows(self, grids: Grids) -> Lines:
        """The cells of `columns`, in the rows that are data."""
        lines, header = self._below_header(grids)
        places = [header.index(folded(column)) for column in self.columns]
        numbers = range(len(self.spec.dates), len(self.spec.dates) + len(self.spec.numbers))
        amounts = [places[at] for at in numbers]
        # A total's label may be in a column that the report does not use, to the left of the amounts.
        labels = sorted({*places, *range(min(amounts))} - {*amounts})
        last, above, count = max(places), list[Any](header), 0
        for line, row in lines if self.is_workbook else _unshifted(lines, len(header), amounts):
            row = row if len(row) > last else [*row, *[None] * (last + 1 - len(row))]
            cells = [row[place] for place in places]
            if self.is_workbook:
                # A merged day or region holds for each of its rows. A merged amount counts once.
                cells = [
                    (None if at in numbers else cell.value) if isinstance(cell, Merged) else cell
                    for at, cell in enumerate(cells)
                ]
            totals = {at: total for at in labels if (total := total_of(_shown(row[at]))) is not None}
            named = [_shown(row[at]) for at in totals if at != places[0] and folded(_shown(row[at])) in NAMES]
            if totals and any(
                (not total and _shown(row[at]) not in named)
                or at in places[: numbers[0]]
                or (total and total == folded(str(_shown(above[at]))))
                for at, total in totals.items()
            ):
                continue
            if not cells[0 if self.spec.dates else len(numbers)] and any(total_of(cell) is not None for cell in row):
                continue
            if named and not self.spec.format.total_is_a_name:
                self.left_out.append(Doubtful(line, str(named[0]), count, cells))
                continue
            if all(not _text(cells[at]) and cells[at] != 0 for at in numbers) and self._is_note(cells, row):
                continue
            if not (isinstance(value := cells[numbers[0]], str) and folded(value) == header[places[numbers[0]]]):
                if totals and not self.spec.format.total_is_a_name:
                    self.kept.append(Doubtful(line, str(_shown(row[min(totals)])), count, cells))
                above, count = [*row], count + 1
                yield line, cells

    def _is_note(self, cells: Sequence[Any], row: Sequence[Any]) -> bool:
        """An empty row, or words by themselves. A day alone is data whose value is blank."""
        filled = [cell for cell in row if _text(cell) not in (None, "")]
        is_a_day = self.spec.dates and cells[0] and re.fullmatch(r"[\d\s\-/.:年月日]+", str(cells[0]))
        return (len(filled) <= 1 and not is_a_day) or not any(map(_text, cells))

    def _below_header(self, grids: Grids) -> tuple[Lines, list[str]]:
        wanted, sheet = [folded(column) for column in self.columns], self.spec.format.sheet
        if sheet and self.is_workbook:
            if not (named := {name: grid for name, grid in grids.items() if folded(name) == folded(sheet)}):
                raise Unreadable(f"it has no sheet `{sheet}`. Its sheets are: {', '.join(grids)}.")
            grids = named
        found: dict[str, tuple[Lines, list[str]]] = {}
        closest: list[str] = []
        for name, grid in grids.items():
            for _, row in islice(lines := grid(), HEADER_WITHIN):
                header = _header(row)
                if {*wanted} <= {*header}:
                    found[name] = lines, header
                    break
                closest = max(closest, header, key=lambda one: (len({*one} & {*wanted}), len({*one} - {""})))
        if not found:
            lacking = next(column for column in self.columns if folded(column) not in closest)
            has = ", ".join(map(quoted, filter(None, closest[:20]))) or "nothing"
            fix = "Correct the name in the report or in the file."
            raise Unreadable(f"no header has the column `{lacking}`. The closest row has: {has}. {fix}")
        if self.is_workbook and len(found) > 1:
            raise Unreadable(
                f"the sheets {' and '.join(map(quoted, found))} have the columns. Add `sheet` to the source."
            )
        lines, header = next(iter(found.values()))
        if twice := next((column for column in self.columns if header.count(folded(column)) > 1), None):
            raise Unreadable(f"two columns are headed `{twice}`. Rename one.")
        return lines, header
