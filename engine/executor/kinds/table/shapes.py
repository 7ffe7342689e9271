"""A million amounts are written in a few dozen shapes, such as `¥1,111.11`. Python reads each shape once."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.contracts.cells import Cells, Integers, Mask

Bytes = NDArray[np.uint8]
_ZERO, _ONE = np.uint8(ord("0")), np.uint8(ord("1"))
_EXPONENT = re.compile(r"[0-9.,][eE][-+]?[0-9]")


def bytes_of(texts: pa.Array) -> tuple[Integers, Bytes]:
    """Where each text begins and the last ends, and all their bytes."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    return edges - edges[0], np.frombuffer(data or b"", np.uint8)[edges[0] : edges[-1]]


def with_bytes(texts: pa.Array, edges: Integers, data: Bytes) -> pa.Array:
    """Other texts, which are null where these are."""
    valid = texts.is_valid().buffers()[1] if texts.null_count else None
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(edges), pa.py_buffer(data), valid)


def are_digits(data: Bytes) -> Mask:
    return data - _ZERO < 10


def shapes_of(cells: Cells) -> Cells:
    """A row for each of their values. Every digit is a 1, but for a 0 in front, which no group of thousands has."""
    edges, data = bytes_of(cells.texts)
    is_digit = are_digits(data)
    follows_a_digit = np.concatenate([[False], is_digit])
    follows_a_digit[edges] = False
    is_changed = is_digit & ((data != _ZERO) | follows_a_digit[:-1])
    return Cells.of_texts(with_bytes(cells.texts, edges, data + is_changed * (_ONE - data)), cells.is_json)


def _keeps_digits(shape: str | None, written: str | None) -> bool:
    before, after = (re.sub("[^0-9]", "", text or "") for text in (shape, written))
    return before == after and not _EXPONENT.search(shape or "")


def rewritten_by_shape(cells: Cells, write: Callable[[Any], Any], shapes: Cells | None = None) -> Cells:
    """As `cells.rewritten`. Where `write` leaves a shape's digits as they are, it must do so whichever they are."""
    shapes = shapes or shapes_of(cells)
    models = shapes.rewritten(write)
    pairs = zip(shapes.texts.to_pylist(), models.texts.to_pylist(), strict=True)
    fits = np.array([_keeps_digits(*pair) for pair in pairs], bool)
    # The shapes that do not fit get their own digits back, and are then read one by one.
    texts = pc.if_else(fits, models.texts, shapes.texts)
    is_json = np.where(fits, models.is_json, shapes.is_json)[shapes.codes]
    if texts.equals(shapes.texts):
        texts = cells.texts
    else:
        edges, data = bytes_of(texts := texts.take(shapes.codes))
        data, given = data.copy(), bytes_of(cells.texts)[1]
        data[are_digits(data)] = given[are_digits(given)]
        texts = with_bytes(texts, edges, data)
    return Cells(cells.codes, texts, is_json).rewritten(write, ~fits[shapes.codes])
