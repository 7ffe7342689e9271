"""Finding the table in a file, among titles, notes, totals and empty rows."""

import asyncio
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from config.calendars import DAY
from config.people_file.table import HEADER_WITHIN, tidy
from config.tools.table_file import TableFileSpec
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.kinds.table_file.dates import Dates
from engine.executor.kinds.table_file.grids import Grids, Lines, Merged, sheet_grids, text_grids
from engine.executor.kinds.table_file.numbers import Numbers
from engine.executor.kinds.table_file.problems import Unreadable, quoted

MAX_BYTES = 500_000_000
_TOTAL = re.compile(r"(?P<of>.{0,60}?) ?(?:(?<![a-z])(?:grand |sub-? ?)?totals?|^sum|[合总小共]计|汇总):?")


@lru_cache(maxsize=4096)
def _folded(cell: str) -> str:
    return " ".join(tidy(unicodedata.normalize("NFKC", cell)).casefold().replace("_", " ").split())


@lru_cache(maxsize=4096)
def _total_of(cell: object) -> str | None:
    """What a cell such as "North total" is the total of, which for a bare "Total" is nothing."""
    found = _TOTAL.fullmatch(_folded(cell)) if isinstance(cell, str) else None
    return found["of"] if found else None


def _text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell.strip() if isinstance(cell, str) else cell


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
        readers: list[Dates | Numbers] = [Dates(name, spec.format.date_order) for name in spec.dates]
        readers += [Numbers(name, spec.format.decimal_mark) for name in spec.numbers]
        seen = Rows(columns := [*spec.dates, *spec.numbers, *spec.texts])
        seen.add(_shown_to(readers, _Table(spec, columns, is_workbook).rows(grids)))
        for reader in readers:
            reader.settle()
        # A day more at each end, for times that fall on another day in the report's zone.
        first, after = (start - DAY).isoformat(), (end + 2 * DAY).isoformat()
        rows = Rows(columns, as_of=datetime.fromtimestamp(status.st_mtime, UTC) if spec.dates else None)
        rows.add(
            [*(reader.read(cell) for reader, cell in zip(readers, row, strict=False)), *map(_text, row[len(readers) :])]
            for row in seen
            if not spec.dates or first <= str(readers[0].read(row[0])) < after
        )
        return rows


def _shown_to(readers: Sequence[Dates | Numbers], lines: Lines) -> Iterator[Sequence[Any]]:
    for line, cells in lines:
        for reader, cell in zip(readers, cells, strict=False):
            reader.see(cell, line)
        yield cells


@dataclass(frozen=True)
class _Table:
    spec: TableFileSpec
    columns: list[str]
    is_workbook: bool

    def rows(self, grids: Grids) -> Lines:
        """The cells of `columns`, in the rows that are data."""
        lines, header = self._below_header(grids)
        places = [header.index(_folded(column)) for column in self.columns]
        numbers = range(len(self.spec.dates), len(self.spec.dates) + len(self.spec.numbers))
        names = [at for at in range(len(places)) if at not in numbers]
        width, last, above = len(header), max(places), self.columns
        for line, row in lines:
            row = row if len(row) > last else [*row, *[None] * (last + 1 - len(row))]
            cells = [row[place] for place in places]
            if self.is_workbook:
                # A merged day or region holds for each of its rows. A merged amount counts once.
                cells = [
                    (None if at in numbers else cell.value) if isinstance(cell, Merged) else cell
                    for at, cell in enumerate(cells)
                ]
            elif len(row) > width and any(cell.strip() for cell in row[width:]):
                raise Unreadable(f"row {line} has more cells than the header. Quote a cell that holds the separator.")
            # A row of totals would count everything twice.
            totals = {at: total for at in names if (total := _total_of(cells[at])) is not None}
            if any(not total or at < numbers[0] or total == _folded(str(above[at])) for at, total in totals.items()):
                continue
            if not cells[names[0]] and any(_total_of(cell) is not None for cell in row):
                continue
            if all(not _text(cells[at]) and cells[at] != 0 for at in numbers) and self._is_note(cells, row):
                continue
            if not (isinstance(value := cells[numbers[0]], str) and _folded(value) == header[places[numbers[0]]]):
                yield line, (above := cells)

    def _is_note(self, cells: Sequence[Any], row: Sequence[Any]) -> bool:
        """An empty row, or words by themselves. A day alone is data whose value is blank."""
        filled = [cell for cell in row if _text(cell) not in (None, "")]
        is_a_day = self.spec.dates and cells[0] and re.fullmatch(r"[\d\s\-/.:年月日]+", str(cells[0]))
        return (len(filled) <= 1 and not is_a_day) or not any(map(_text, cells))

    def _below_header(self, grids: Grids) -> tuple[Lines, list[str]]:
        wanted, sheet = [_folded(column) for column in self.columns], self.spec.format.sheet
        if sheet and self.is_workbook:
            if not (named := {name: grid for name, grid in grids.items() if _folded(name) == _folded(sheet)}):
                raise Unreadable(f"it has no sheet `{sheet}`. Its sheets are: {', '.join(grids)}.")
            grids = named
        found: dict[str, tuple[Lines, list[str]]] = {}
        closest: list[str] = []
        for name, grid in grids.items():
            for _, row in islice(lines := grid(), HEADER_WITHIN):
                header = [_folded(str(getattr(cell, "value", cell) or "")) for cell in row]
                if {*wanted} <= {*header}:
                    found[name] = lines, header
                    break
                closest = max(closest, header, key=lambda one: (len({*one} & {*wanted}), len({*one} - {""})))
        if not found:
            lacking = next(column for column in self.columns if _folded(column) not in closest)
            has = ", ".join(map(quoted, filter(None, closest[:20]))) or "nothing"
            fix = "Correct the name in the report or in the file."
            raise Unreadable(f"no header has the column `{lacking}`. The closest row has: {has}. {fix}")
        if self.is_workbook and len(found) > 1:
            raise Unreadable(
                f"the sheets {' and '.join(map(quoted, found))} have the columns. Add `sheet` to the source."
            )
        lines, header = next(iter(found.values()))
        if twice := next((column for column in self.columns if header.count(_folded(column)) > 1), None):
            raise Unreadable(f"two columns are headed `{twice}`. Rename one.")
        return lines, header
