"""A CSV, XLSX or Parquet file as a report's source."""

import asyncio
import os
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO

from config.tools.table_file import TableFileSpec, is_parquet
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.kinds.table.problems import Unreadable

if TYPE_CHECKING:
    from engine.executor.kinds.table.grids import Grids

MAX_BYTES, MAX_WORKBOOK_BYTES = 2_000_000_000, 500_000_000


def locate(root: Path, name: str) -> Path:
    """As Windows and macOS do: `sales.csv` finds `Sales.CSV`, unless there are several such."""

    def key(part: str) -> str:
        return unicodedata.normalize("NFC", part).casefold()

    path = root
    for part in PurePath(name).parts:
        is_lacking = path.is_dir() and not (path / part).exists()
        alike = [child for child in path.iterdir() if key(child.name) == key(part)] if is_lacking else []
        path = alike[0] if len(alike) == 1 else path / part
    return path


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
        with locate(self.root, self.spec.path).open("rb") as file:
            self._check_size(status := os.fstat(file.fileno()))
            rows = self._rows(file, start, end)
        if self.spec.dates or self.spec.optional_date in rows.columns:
            rows.as_of = datetime.fromtimestamp(status.st_mtime, UTC)
        return rows

    @property
    def _is_workbook(self) -> bool:
        return PurePath(self.spec.path).suffix.lower().startswith(".xls")

    def _rows(self, file: BinaryIO, start: date, end: date) -> Rows:
        # Arrow is slow to import, and most commands never need it.
        if is_parquet((spec := self.spec).path):
            from engine.executor.kinds.table.parquet import parquet_rows

            return parquet_rows(file, spec, start, end)
        from engine.executor.kinds.table.layout import Table, has_column
        from engine.executor.kinds.table.reading import TableReader

        grids = self._grids(file)
        if spec.optional_date and has_column(grids, spec, spec.optional_date):
            spec = spec.model_copy(update={"dates": [spec.optional_date]})
        return TableReader(Table(grids, spec, is_workbook=self._is_workbook), spec, start, end).rows()

    def headings(self) -> list[str]:
        """Of every column, used or not. Call it from a thread. Raises Unreadable or OSError."""
        from engine.executor.kinds.table.layout import Table
        from engine.executor.kinds.table.parquet import parquet_headings

        with locate(self.root, self.spec.path).open("rb") as file:
            self._check_size(os.fstat(file.fileno()))
            if is_parquet(self.spec.path):
                return parquet_headings(file)
            return list(filter(None, Table(self._grids(file), self.spec, is_workbook=self._is_workbook).headings))

    def _check_size(self, status: os.stat_result) -> None:
        if status.st_size > (most := MAX_WORKBOOK_BYTES if self._is_workbook else MAX_BYTES):
            raise Unreadable(f"it is larger than {most // 10**6:,} MB. Leave older rows out of it.")

    def _grids(self, file: BinaryIO) -> "Grids":
        from engine.executor.kinds.table.delimited import text_grids
        from engine.executor.kinds.table.sheets import sheet_grids

        return sheet_grids(file.read()) if self._is_workbook else text_grids(file, self.spec.format.encoding)
