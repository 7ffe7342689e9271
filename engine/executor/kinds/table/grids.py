"""A file's cells. Each sheet, and each separator that a text file might have, is one grid."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from engine.contracts.cells import Batch, Cells, Integers
from engine.contracts.rows import BATCH_ROWS

# Each row with its number.
Lines = Iterator[tuple[int, Sequence[Any]]]
MAX_COLUMNS = 200


class Block(NamedTuple):
    # As wide as the header.
    batch: Batch
    # How many cells each row has, and by line those beyond the header's, unless they are all blank.
    lengths: Integers
    beyond: dict[int, Sequence[Any]]


class Grid(NamedTuple):
    lines: Callable[[], Lines]
    # A text file's rows below so many rows, at a given width.
    blocks: Callable[[int, int], Iterator[Block]] | None = None


Grids = dict[str, Grid]


def columns_of(rows: Sequence[Sequence[Any]], width: int) -> list[list[Any]]:
    return [[row[column] if column < len(row) else None for row in rows] for column in range(width)]


def cells_beyond(rows: Sequence[tuple[int, Sequence[Any]]], width: int) -> dict[int, Sequence[Any]]:
    longer = ((line, row[width:]) for line, row in rows if len(row) > width)
    return {line: cells for line, cells in longer if any(str(cell or "").strip() for cell in cells)}


def blocks_of(lines: Lines, width: int) -> Iterator[Block]:
    while chunk := list(islice(lines, BATCH_ROWS // 4)):
        numbers, rows = zip(*chunk, strict=True)
        batch = Batch([Cells.of(column) for column in columns_of(rows, width)], np.array(numbers, np.int32))
        yield Block(batch, np.array([len(row) for row in rows]), cells_beyond(chunk, width))
