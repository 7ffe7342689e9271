"""A report's rows, which may be millions: compressed in batches, and read one batch at a time.

Arrow is slow to import, and most commands never need it, so it is imported where it is used.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from engine.contracts.result import ErrorCode, ToolFailure

if TYPE_CHECKING:
    from engine.contracts.cells import Batch

BATCH_ROWS = 65_536
# So few are held as Python's rows at a time, which the garbage collector would go through again and again.
CHUNK_ROWS = 2048
MAX_ROWS = 12_000_000
_ARROW_STREAM = b"\xff\xff\xff\xff"


class Note(NamedTuple):
    """A row that is left out, that is counted although it looks like a total, or that states the file's unit."""

    kind: Literal["total", "counted", "doubtful", "undated", "unreadable", "unit"]
    line: int
    # Its label, or what is wrong with it.
    text: str
    # The first and last day or moment that it may bear on, in ISO form. None is no bound.
    first: str | None = None
    last: str | None = None


def in_columns(rows: Iterable[Sequence[Any]]) -> Iterator[list[list[Any]]]:
    """Batch by batch."""
    remaining, columns = iter(rows), list[list[Any]]()
    while chunk := list(islice(remaining, CHUNK_ROWS)):
        columns = columns or [[] for _ in chunk[0]]
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column += cells
        if columns and len(columns[0]) >= BATCH_ROWS:
            yield columns
            columns = []
    if columns:
        yield columns


def _batch_of(columns: Sequence[Sequence[Any]], first_line: int) -> "Batch":
    import numpy as np

    from engine.contracts.cells import Batch, Cells

    return Batch([Cells.of(column) for column in columns], np.arange(len(columns[0]), dtype=np.int32) + first_line)


@dataclass
class Rows:
    """A cell is text, a number or None. A decimal or a date is its text, and a file's $5 is [5, "$"]."""

    columns: list[str]
    # When the data was last changed, if its source can tell.
    as_of: datetime | None = None
    count: int = 0
    _chunks: list[bytes | memoryview] = field(default_factory=list, repr=False)
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any]]) -> Self:
        rows = cls(list(dict.fromkeys(column for record in records for column in record)))
        # Records without keys are still rows, which lack every column.
        rows.add([record.get(column) for column in rows.columns] or [None] for record in records)
        return rows

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        for columns in in_columns(rows):
            self.add_columns(columns)

    def add_columns(self, columns: Sequence[Sequence[Any]]) -> None:
        self.add_batch(_batch_of(columns, self.count + 1))

    def add_batch(self, batch: "Batch") -> None:
        self.count += len(batch)
        if self.count > MAX_ROWS:
            raise ToolFailure(ErrorCode.TOO_LARGE, f"there are more than {MAX_ROWS:,} rows: sum them in the source")
        if len(batch):
            self._chunks.append(batch.packed())

    def batches(self) -> Iterator["Batch"]:
        from engine.contracts.cells import Batch

        line = 1
        for chunk in self._chunks:
            if chunk[:4] == _ARROW_STREAM:
                batch = Batch.unpacked(chunk)
            else:
                # Earlier releases kept rows as JSON.
                batch = _batch_of(list(zip(*json.loads(zlib.decompress(chunk)), strict=True)) or [[]], line)
            line += len(batch)
            yield batch

    def drained(self) -> Iterator["Batch"]:
        """For a last reading, which frees each batch's memory as it goes."""
        for at, batch in enumerate(self.batches()):
            self._chunks[at] = b""
            yield batch

    def __iter__(self) -> Iterator[list[Any]]:
        for batch in self.batches():
            yield from (row[: len(self.columns)] for row in batch)

    def sample(self, count: int) -> list[list[Any]]:
        """The first rows."""
        import numpy as np

        rows: list[list[Any]] = []
        for batch in self.batches():
            rows += batch.take(np.arange(min(len(batch), count - len(rows))))
            if len(rows) == count:
                break
        return rows

    def packed(self) -> bytes:
        sizes = list(map(len, self._chunks))
        head = [self.columns, self.as_of and self.as_of.isoformat(), self.count, sizes, *self.notes]
        content = b"".join([json.dumps(head).encode(), b"\n", *self._chunks])
        # So that the rows are not held twice while they are stored.
        self._chunks = self.unpacked(content)._chunks
        return content

    @classmethod
    def unpacked(cls, content: bytes) -> Self:
        at, view = content.index(b"\n") + 1, memoryview(content)
        columns, as_of, count, sizes, *notes = json.loads(content[:at])
        chunks: list[bytes | memoryview] = [view[at : (at := at + size)] for size in sizes]
        return cls(columns, as_of and datetime.fromisoformat(as_of), count, chunks, [Note(*note) for note in notes])
