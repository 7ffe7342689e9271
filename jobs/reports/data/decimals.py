"""The narrowest DECIMAL that holds a column's numbers. A wide one takes twice the memory, and is slow to sum."""

from decimal import Context, Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.contracts.cells import Cells, Integers

# The engine holds 18 digits in 8 bytes, and 38 at most. A sum of millions of rows needs 8 more than a row.
_NARROW, _WIDE, _FOR_SUMS = 18, 38, 8


def _lengths(texts: pa.Array) -> tuple[Integers, Integers]:
    """Of each number's whole part, and of its fraction."""
    lengths, points = (one.fill_null(0).to_numpy() for one in (pc.binary_length(texts), pc.find_substring(texts, ".")))
    return np.where(points > 0, points, lengths), np.where(points > 0, lengths - points - 1, 0)


class Width(NamedTuple):
    """The most digits on each side of the point. Beyond 30 in all, the fraction is rounded."""

    whole: int = 1
    fraction: int = 0

    def holding(self, numbers: Cells) -> "Width":
        wholes, fractions = _lengths(numbers.texts)
        return Width(int(wholes.max(initial=self.whole)), int(fractions.max(initial=self.fraction)))

    @property
    def precision(self) -> int:
        return _NARROW if self.whole + self.fraction <= _NARROW else _WIDE

    @property
    def scale(self) -> int:
        return max(0, min(self.fraction, _WIDE - _FOR_SUMS - self.whole))

    @property
    def sql(self) -> str:
        return f"DECIMAL({self.precision}, {self.scale})"

    def decimals(self, numbers: Cells) -> pa.Array:
        if self.scale < self.fraction:
            step, context = Decimal(10) ** -self.scale, Context(prec=_WIDE)
            is_too_fine = _lengths(numbers.texts)[1] > self.scale
            numbers = numbers.rewritten(lambda digits: f"{context.quantize(Decimal(digits), step):f}", is_too_fine)
        return numbers.texts.cast(pa.decimal128(self.precision, self.scale)).take(numbers.codes)
