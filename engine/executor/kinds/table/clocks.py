"""A million times fall in a few hundred hours. Python reads each hour once, and the minutes are carried over."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from engine.contracts.cells import Cells, Integers, Mask
from engine.executor.kinds.table.shapes import Bytes, are_digits, bytes_of, with_bytes

# Three years' worth.
HOURS_REMEMBERED = 27_000
_ZERO = ord("0")
# In `:59:59.999999999`, each digit's distance from the first colon, and the microseconds that it counts.
_WORTH = {1: 600_000_000, 2: 60_000_000, 4: 10_000_000, 5: 1_000_000} | {7 + at: 100_000 // 10**at for at in range(9)}
_COLON_IN_ISO = len("2027-03-31T09")


class Clocks:
    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        # By distance from the colon: the values that have a digit there, and those digits.
        self._digits: dict[int, tuple[Integers, Bytes]] = {}
        # The cells, with zeros for their minutes and seconds.
        self.hours = cells
        edges, data = bytes_of(cells.texts)
        if ord(":") not in data:
            return
        colons = pc.find_substring(cells.texts, ":").fill_null(-1).to_numpy()
        values = np.flatnonzero((colons > 2) & ~cells.is_json)
        zeroed = np.concatenate([data, np.zeros(max(_WORTH) + 1, np.uint8)])
        places = edges[values] + colons[values]
        for distance, has_it in _digits_after(zeroed, places, edges[values + 1] - places).items():
            found = places[has_it] + distance
            self._digits[distance] = values[has_it], zeroed[found]
            zeroed[found] = _ZERO
        hours = Cells.of_texts(with_bytes(cells.texts, edges, zeroed), cells.is_json)
        self._hour_of_value = hours.codes
        self.hours = Cells(hours.codes[cells.codes], hours.texts, hours.is_json)

    def microseconds(self) -> Integers:
        """For each row, since its hour began."""
        total = np.zeros(len(self._cells.texts), np.int64)
        for distance, (values, digits) in self._digits.items():
            total[values] += (digits.astype(np.int64) - _ZERO) * _WORTH[distance]
        return total[self._cells.codes]

    def rewritten(self, write: Callable[[Any], str | None]) -> Cells:
        """`write` gives ISO text with the cell's own seconds and their fraction, or None."""
        hours = self.hours.rewritten(write)
        if not self._digits:
            return hours
        edges, data = bytes_of(texts := hours.texts.take(self._hour_of_value))
        data, lengths = data.copy(), np.diff(edges)
        for distance, (values, digits) in self._digits.items():
            is_read = lengths[values] > _COLON_IN_ISO + distance
            data[edges[values[is_read]] + _COLON_IN_ISO + distance] = digits[is_read]
        return Cells(self._cells.codes, with_bytes(texts, edges, data), np.zeros(len(texts), bool))


def _digits_after(data: Bytes, colons: Integers, room: Integers) -> dict[int, Mask]:
    """By distance from the colon, which of the times have a digit of their minutes or seconds there."""

    def is_among(distance: int, characters: bytes) -> Mask:
        table = np.zeros(256, bool)
        table[list(characters)] = True
        return table[data[colons + distance]] & (distance < room)

    def is_digit(distance: int) -> Mask:
        return are_digits(data[colons + distance]) & (distance < room)

    # After a sign, the colon is an offset's.
    minutes = is_digit(-1) & ~is_among(-3, b"+-") & is_among(1, b"012345") & is_digit(2)
    seconds = minutes & is_among(3, b":") & is_among(4, b"012345") & is_digit(5)
    found, fraction = {1: minutes, 2: minutes, 4: seconds, 5: seconds}, seconds & is_among(6, b".,")
    for distance in range(7, max(_WORTH) + 1):
        if not (fraction := fraction & is_digit(distance)).any():
            break
        found[distance] = fraction
    return found
