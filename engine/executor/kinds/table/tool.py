"""A CSV or XLSX file as a report's source."""

import asyncio
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePath

from config.tools.table_file import TableFileSpec
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.kinds.table.grids import sheet_grids, text_grids
from engine.executor.kinds.table.layout import Table, has_column
from engine.executor.kinds.table.problems import Unreadable
from engine.executor.kinds.table.reading import TableReader

MAX_BYTES = 500_000_000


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
        spec, path = self.spec, locate(self.root, self.spec.path)
        if (status := path.stat()).st_size > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 10**6} MB. Leave older rows out of it.")
        is_workbook = path.suffix.lower().startswith(".xls")
        grids = sheet_grids(path.read_bytes()) if is_workbook else text_grids(path.read_bytes(), spec.format.encoding)
        if spec.optional_date and has_column(grids, spec, spec.optional_date):
            spec = spec.model_copy(update={"dates": [spec.optional_date]})
        rows = TableReader(Table(grids, spec, is_workbook=is_workbook), spec, start, end).rows()
        rows.as_of = datetime.fromtimestamp(status.st_mtime, UTC) if spec.dates else None
        return rows
