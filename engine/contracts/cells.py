"""Some thousands of a source's rows, column by column, so that Python need only look at each distinct value."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic_core import to_json

Mask = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]

_NUMBERS = {int, float, bool}
_JSON = (int, float, list, tuple, dict)


def mask_of(flags: pa.Array) -> Mask:
    """A null is false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def numbered(keys: Integers) -> tuple[Integers, Integers]:
    """Each key's place among the distinct keys, and those keys in the order in which they first occur."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def first_places(codes: Integers) -> Integers:
    """Where each code first occurs, given that they are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes.astype(np.int32)), prepend=-1))


def _written(values: Sequence[Any]) -> tuple[pa.Array, Mask]:
    kinds = {*map(type, values)} - {type(None)}
    if kinds and kinds <= _NUMBERS:
        texts = pc.split_pattern(pa.array([to_json(values)[1:-1]], pa.string()), ",").values
        return pc.if_else(pc.equal(texts, "null"), None, texts), np.ones(len(values), bool)
    is_json = np.zeros(len(values), bool)
    if kinds == {date}:
        return pa.array(values, pa.date32()).cast(pa.string()), is_json
    if any(issubclass(kind, _JSON) for kind in kinds):
        is_json = np.array([isinstance(value, _JSON) for value in values])
        values = [_as_json(value) if isinstance(value, _JSON) else value for value in values]
    if kinds - {str}:
        values = [None if value is None else str(value) for value in values]
    try:
        return pa.array(values, pa.string()), is_json
    except UnicodeEncodeError:
        # Half an emoji, as a system leaves that cuts text to a length.
        return pa.array([value and value.encode(errors="ignore").decode() for value in values], pa.string()), is_json


def _as_json(value: object) -> str:
    if type(value) in _NUMBERS:
        return to_json(value).decode()
    return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Cells:
    """One column. A cell is None, a text, or what JSON holds. A decimal or a date is its text."""

    # For each row, the place of its value. The values are in the order in which they first occur.
    codes: Integers
    # For each value, its text, and whether that is JSON.
    texts: pa.Array
    is_json: Mask

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Cells":
        return cls.of_texts(*_written(values))

    @classmethod
    def of_texts(cls, texts: pa.Array, is_json: Mask | None = None) -> "Cells":
        encoded = texts.dictionary_encode(null_encoding="encode")
        codes, distinct = encoded.indices.to_numpy(), encoded.dictionary
        if is_json is None or not is_json.any():
            return cls(codes, distinct, np.zeros(len(distinct), bool))
        if is_json.all():
            return cls(codes, distinct, np.ones(len(distinct), bool))
        codes, keys = numbered(codes * 2 + is_json)
        return cls(codes, distinct.take(keys // 2), keys % 2 == 1)

    def __getitem__(self, row: int) -> Any:
        text = self.texts[code := int(self.codes[row])].as_py()
        return json.loads(text) if text and self.is_json[code] else text

    def __iter__(self) -> Iterator[Any]:
        return map(self.values().__getitem__, self.codes.tolist())

    def values(self, among: Mask | None = None) -> list[Any]:
        texts, is_json = (
            (self.texts, self.is_json) if among is None else (self.texts.filter(among), self.is_json[among])
        )
        pairs = zip(texts.to_pylist(), is_json.tolist(), strict=True)
        return [json.loads(text) if text and is_json else text for text, is_json in pairs]

    def distinct(self) -> "Cells":
        """A row for each value. It is a copy, and so keeps no batch in memory."""
        return Cells(np.arange(len(self.texts), dtype=np.int32), pa.concat_arrays([self.texts]), self.is_json)

    def take(self, rows: Integers) -> "Cells":
        """Only those rows, which are given in their order, and only their values."""
        if len(rows) == len(self.codes):
            return self
        codes, used = numbered(self.codes[rows])
        return Cells(codes, self.texts.take(used), self.is_json[used])

    def map(self, read: Callable[[Any], Any], kind: type = bool, among: Mask | None = None) -> NDArray[Any]:
        """For each row. A value that is not `among` those to be read gives zero."""
        results: NDArray[Any] = np.zeros(len(self.texts), kind)
        results[slice(None) if among is None else among] = [read(value) for value in self.values(among)]
        return results[self.codes]

    def rewritten(self, write: Callable[[Any], Any], among: Mask | None = None) -> "Cells":
        if among is not None and not among.any():
            return self
        texts, is_json = _written([write(value) for value in self.values(among)])
        if among is None:
            return Cells(self.codes, texts, is_json)
        merged = self.is_json.copy()
        merged[among] = is_json
        return Cells(self.codes, pc.replace_with_mask(self.texts, pa.array(among), texts), merged)

    def matching(self, pattern: str) -> Mask:
        """For each value. The pattern is in RE2's syntax."""
        return mask_of(pc.match_substring_regex(self.texts, pattern))

    def trimmed(self) -> "Cells":
        # Fixed-width exports pad with NULs.
        return Cells(self.codes, pc.utf8_trim_whitespace(pc.ascii_rtrim(self.texts, "\0")), self.is_json)

    def blanks(self) -> Mask:
        """For each row."""
        return ~mask_of(pc.not_equal(self.trimmed().texts, ""))[self.codes]


@dataclass(frozen=True)
class Batch:
    columns: Sequence[Cells]
    # Each row's number in its source.
    lines: Integers

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[list[Any]]:
        return map(list, zip(*self.columns, strict=True))

    def row(self, row: int) -> list[Any]:
        return [cells[row] for cells in self.columns]

    def take(self, rows: Integers) -> "Batch":
        return Batch([cells.take(rows) for cells in self.columns], self.lines[rows])

    def packed(self) -> bytes:
        """As a compressed Arrow stream."""
        arrays = [pa.array(np.diff(self.lines, prepend=0).astype(np.int32))]
        for cells in self.columns:
            values = pa.StructArray.from_arrays([cells.texts, pa.array(cells.is_json)], ["text", "is_json"])
            codes = cells.codes.astype(np.min_scalar_type(max(len(values) - 1, 0)))
            arrays.append(pa.DictionaryArray.from_arrays(codes, values, safe=False))
        batch, sink = pa.record_batch(arrays, names=list(map(str, range(len(arrays))))), pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
            writer.write_batch(batch)
        return bytes(sink.getvalue())

    @classmethod
    def unpacked(cls, content: bytes | memoryview) -> Self:
        options = pa.ipc.IpcReadOptions(use_threads=False)
        steps, *arrays = pa.ipc.open_stream(content, options=options).read_next_batch().columns
        columns = [
            Cells(
                array.indices.to_numpy().astype(np.int32), array.dictionary.field(0), mask_of(array.dictionary.field(1))
            )
            for array in arrays
        ]
        return cls(columns, np.cumsum(steps.to_numpy(), dtype=np.int32))
