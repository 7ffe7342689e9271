"""A CSV file, block by block. Arrow parses the lines that are alike, and Python's reader the others."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from config.files import encoding_of
from config.problems import WorkspaceError
from config.tools.table_file import USUAL_ENCODING
from engine.contracts.cells import Batch, Cells, Mask, mask_of
from engine.executor.kinds.table.grids import MAX_COLUMNS, Block, Grid, Grids, Lines, cells_beyond, columns_of
from engine.executor.kinds.table.problems import Unreadable
from engine.executor.kinds.table.shapes import bytes_of

BLOCK_SIZE = 2_000_000
_LINES_SAMPLED = 9


def text_grids(file: BinaryIO, encoding: str) -> Grids:
    try:
        found = _encoding_in(file) if encoding == USUAL_ENCODING else encoding
    except WorkspaceError:
        raise _not_text(encoding) from None
    texts = {separator: _Text(file, found, separator) for separator in ",;\t|"}
    return {separator: Grid(text.lines, text.blocks) for separator, text in texts.items()}


def _not_text(encoding: str) -> Unreadable:
    fix = 'Save it as "CSV UTF-8", or give the source its `encoding`, such as big5 or shift_jis.'
    return Unreadable(f"it cannot be read as {encoding.removesuffix('-sig').upper()} text. {fix}")


def _encoding_in(file: BinaryIO) -> str:
    """A large file is judged by its first block that is not UTF-8."""
    head = file.read(BLOCK_SIZE)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    decoder = codecs.getincrementaldecoder("utf-8")()
    block = head + file.readline(BLOCK_SIZE)
    while block:
        try:
            decoder.decode(block, final=len(block) < BLOCK_SIZE)
        except UnicodeDecodeError:
            return encoding_of("", block)
        block = file.read(BLOCK_SIZE) + file.readline(BLOCK_SIZE)
    return USUAL_ENCODING


def _split_lines(content: bytes) -> pa.Array:
    """Each with its ending."""
    data = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    if b"\r" in content:
        returns = np.flatnonzero(data == ord("\r"))
        alone = returns[data[np.minimum(returns + 1, len(data) - 1)] != ord("\n")]
        ends = np.union1d(ends, alone) if len(alone) else ends
    offsets = np.concatenate([[0], ends[ends < len(data) - 1] + 1, [len(data)]]).astype(np.int32)
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))


@dataclass(frozen=True)
class _Text:
    file: BinaryIO
    encoding: str
    separator: str

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        # By its descriptor, so that each reading is of the same file, even if a new one takes its name.
        with open(self.file.fileno(), encoding=self.encoding, newline="", closefd=False) as text:
            try:
                text.seek(0)
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
            except UnicodeError:
                raise _not_text(self.encoding) from None

    def lines(self) -> Lines:
        with self._opened() as text:
            yield from ((line, cells) for line, _, cells in self._records(text, 1))

    def _records(self, lines: Iterable[str], first: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each with its line, and the line after it."""
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), first
        try:
            for cells in reader:
                after = first + reader.line_num
                # A quote that is never closed swallows the rows below it.
                if after > line + 1 and any("\n" in cell and cell.count(self.separator) > len(cells) for cell in cells):
                    raise Unreadable(f"a quote in row {line} is never closed. Close or remove it.")
                yield line, after, cells
                line = after
        except csv.Error as error:
            raise Unreadable(f"row {line} cannot be read ({error}). Close every quote.") from None

    def blocks(self, skipped: int, width: int) -> Iterator[Block]:
        with self._opened() as text:
            *_, (_, line, _) = islice(self._records(text, 1), skipped)
            while content := text.read(BLOCK_SIZE) + text.readline():
                block, line = self._block(content, text, line, width)
                yield block

    def _block(self, content: str, rest: TextIO, first: int, width: int) -> tuple[Block, int]:
        """With the line after it. A quoted cell may run on into the rest of the file."""
        lines = _split_lines(content.encode())
        length = self._usual_length(lines)
        is_usual = self._are_usual(lines, length)
        odd, after = self._odd_rows(content, rest, first, is_usual)
        usual = self._parsed(lines if is_usual.all() else lines.filter(is_usual), length)
        if " " in content:
            usual = [pc.ascii_ltrim(cells, " ") for cells in usual]
        numbers = np.flatnonzero(is_usual) + first
        beyond = cells_beyond(odd, width)
        for cells in usual[width:]:
            for row in np.flatnonzero(~Cells.of_texts(cells).blanks()).tolist():
                beyond[int(numbers[row])] = [column[row].as_py() for column in usual[width:]]
        columns = [*usual[:width], *[pa.nulls(len(numbers), pa.string())] * (width - length)]
        lengths = np.full(len(numbers), length)
        if odd:
            numbers = np.concatenate([numbers, [line for line, _ in odd]])
            order, rows = np.argsort(numbers, kind="stable"), [row for _, row in odd]
            numbers, lengths = numbers[order], np.concatenate([lengths, [len(row) for row in rows]])[order]
            columns = [
                pa.concat_arrays([cells, pa.array(others, pa.string())]).take(order)
                for cells, others in zip(columns, columns_of(rows, width), strict=True)
            ]
        batch = Batch([Cells.of_texts(cells) for cells in columns], numbers.astype(np.int32))
        return Block(batch, lengths, beyond), max(after, first + len(lines))

    def _usual_length(self, lines: pa.Array) -> int:
        sample = lines.take(np.linspace(0, len(lines) - 1, _LINES_SAMPLED).astype(int)).to_pylist()
        return min(mode(re.sub('"[^"]*"', "", line).count(self.separator) + 1 for line in sample), MAX_COLUMNS)

    def _are_usual(self, lines: pa.Array, length: int) -> Mask:
        """Those that are a whole row of so many cells, on which any two readers of CSV agree."""
        mark = f"\\x{ord(self.separator):02x}"
        cell = rf'(?:[^"{mark}]*|"(?:[^"\r\n]|"")*")'
        is_usual = mask_of(pc.match_substring_regex(lines, rf"^{cell}(?:{mark}{cell}){{{length - 1}}}\r?\n?$"))
        # A bare newline could join the carriage return that ends another line.
        sizes = np.diff(bytes_of(lines)[0])
        return is_usual & (sizes > 1) & (sizes < csv.field_size_limit())

    def _odd_rows(
        self, content: str, rest: TextIO, first: int, is_usual: Mask
    ) -> tuple[list[tuple[int, list[str]]], int]:
        """With the line after the last. The lines that they run on into are marked as not usual."""
        rows: list[tuple[int, list[str]]] = []
        places, after = np.flatnonzero(~is_usual).tolist(), first
        lines = io.StringIO(content, newline="").readlines() if places else []
        for place in places:
            if first + place >= after:
                following = chain(map(lines.__getitem__, range(place, len(lines))), rest)
                line, after, cells = next(self._records(following, first + place))
                is_usual[place : after - first] = False
                rows.append((line, cells))
        return rows, after

    def _parsed(self, lines: pa.Array, length: int) -> list[pa.Array]:
        if not len(lines):
            return [pa.array([], pa.string())] * length
        names, data = list(map(str, range(length))), bytes_of(lines)[1]
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        return [column.combine_chunks() for column in table.columns]
