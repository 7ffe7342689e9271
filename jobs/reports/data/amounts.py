"""A column of amounts, as exact decimals in the report's currency."""

from decimal import Decimal, InvalidOperation
from functools import partial
from operator import mul
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.contracts.cells import Batch, Cells, Integers, Mask, first_places, mask_of, numbered
from engine.executor.kinds.table.numbers import amount_in
from engine.executor.kinds.table.scales import has_own_scale
from engine.executor.kinds.table.shapes import rewritten_by_shape, shapes_of
from jobs.reports.data.faults import Unusable
from jobs.reports.data.money import Conversion, Conversions, Converter, NoRate

# Powers of ten. A larger number has more digits than a spreadsheet keeps, and is likely an id or a placeholder.
MAGNITUDES = range(-30, 15)
# A metric is any float, and a count of bytes is soon larger.
METRIC_MAGNITUDES = range(-330, 21)
_A_NUMBER = "a plain number, such as 1234.50, or null"
# So many digits of a float survive the trip through binary.
_FLOAT_DIGITS = 15


def _amount(cell: object, magnitudes: range) -> tuple[Decimal | None, str | None]:
    """With the currency's sign, if it has one."""
    unit = None
    if isinstance(cell, list) and len(cell) == 2 and isinstance(cell[1], str):
        cell, unit = cell
    written = str(cell).strip()
    if cell is None or not written:
        return None, None
    try:
        number = Decimal(_shortened(cell) if len(written) > _FLOAT_DIGITS and isinstance(cell, float) else written)
    except InvalidOperation:
        if not ((priced := amount_in(written)) and priced.unit):
            raise Unusable("is not a number", _A_NUMBER) from None
        number, unit = Decimal(str(priced.number)), priced.unit
    if not number.is_finite() or (number and number.adjusted() not in magnitudes):
        raise Unusable("is out of range", _A_NUMBER)
    return (number if number or number.adjusted() in magnitudes else Decimal()), unit


def _shortened(number: float) -> str:
    return f"{number:.{_FLOAT_DIGITS}g}"


def _digits(cell: object, magnitudes: range = MAGNITUDES) -> str | None:
    try:
        number, _ = _amount(cell, magnitudes)
    except Unusable:
        return None
    return None if number is None else f"{number:f}"


def _without_noise(cells: Cells) -> Cells:
    """Computed floats all at once, since no two share their digits."""
    is_long = cells.is_json & mask_of(pc.greater(pc.binary_length(cells.texts), _FLOAT_DIGITS))
    if not is_long.any():
        return cells
    is_long &= cells.matching(r"^-?[0-9]+\.[0-9]+$")
    short = pa.array(map(_shortened, cells.texts.filter(is_long).cast(pa.float64()).to_numpy().tolist()), pa.string())
    return Cells(cells.codes, pc.replace_with_mask(cells.texts, pa.array(is_long), short), cells.is_json & ~is_long)


def plain_amounts(cells: Cells) -> Cells:
    """In digits, and None for what is blank or cannot be read."""
    return rewritten_by_shape(_without_noise(cells), _digits)


class Amounts:
    """One column of one batch."""

    def __init__(self, batch: Batch, place: int, converter: Converter, magnitudes: range) -> None:
        self._magnitudes = magnitudes
        self._batch, self._cells, self._converter = batch, batch.columns[place], converter
        cells = _without_noise(self._cells)
        self._shapes = shapes_of(cells)
        self.digits = digits = rewritten_by_shape(cells, partial(_digits, magnitudes=magnitudes), self._shapes)
        lacks_digits = mask_of(digits.texts.is_null())
        self.is_blank: Mask = lacks_digits[digits.codes]
        # Only a cell that is no plain number can have a scale of its own.
        may_be_bad = lacks_digits | self._shapes.map(has_own_scale)
        self.is_bad: Mask = self._cells.map(lambda cell: bool(self._fault(cell)), among=may_be_bad)
        self._lacking_rates: list[tuple[Integers, NoRate]] = []

    def _fault(self, cell: object) -> Unusable | None:
        try:
            _amount(cell, self._magnitudes)
        except Unusable as fault:
            return fault
        is_repeated = self._converter.scale and has_own_scale(cell)
        return Unusable("repeats the scale of its heading", _A_NUMBER) if is_repeated else None

    def fault_in(self, row: int) -> Unusable | NoRate:
        return self._fault(self._cells[row]) or next(fault for rows, fault in self._lacking_rates if row in rows)

    def convert(self, is_used: Mask, is_logged: Mask, log: Conversions) -> None:
        """Rows that have the same sign and the same currency cells are converted together."""
        converter, digits = self._converter, self.digits
        signs = self._shapes.rewritten(_sign)
        signs = Cells(signs.codes[self._cells.codes], signs.texts, signs.is_json)
        has_sign = mask_of(signs.texts.is_valid())[signs.codes]
        if not (converter.is_needed or has_sign.any()):
            return
        is_zero = ~mask_of(pc.not_equal(pc.ascii_trim(digits.texts, "-0."), ""))[digits.codes]
        rows = np.flatnonzero(is_used & ~self.is_bad & ~is_zero & (has_sign | converter.is_needed))
        kinds, _ = numbered(Cells.of_texts(signs.texts).codes[signs.codes[rows]])
        for place in converter.places:
            cells = self._batch.columns[place]
            kinds, _ = numbered(kinds.astype(np.int64) * len(cells.texts) + cells.codes[rows])
        codes, texts = digits.codes.copy(), [digits.texts]
        groups = np.split(rows[np.argsort(kinds, kind="stable")], np.cumsum(np.bincount(kinds))[:-1])
        for first, alike in zip(rows[first_places(kinds)], groups, strict=False):
            named = {place: self._batch.columns[place][first] for place in converter.places}
            try:
                conversion = converter.conversion(signs[first], named)
            except NoRate as fault:
                self.is_bad[alike] = True
                self._lacking_rates.append((alike, fault))
                continue
            self._log(conversion, alike[is_logged[alike]], log)
            if conversion.scale or conversion.exchange:
                before = digits.take(alike)
                codes[alike] = before.codes + sum(map(len, texts))
                after = conversion.applied_to(map(Decimal, before.texts.to_pylist()))
                texts.append(pa.array([f"{amount:f}" for amount in after], pa.string()))
        if texts[1:]:
            self.digits = Cells.of_texts(pa.concat_arrays(texts).take(codes))

    def _log(self, conversion: Conversion, rows: Integers, log: Conversions) -> None:
        if not len(rows):
            return
        total, cells = Decimal(), self.digits.take(rows)
        if conversion.exchange:
            total = sum(map(mul, map(Decimal, cells.texts.to_pylist()), np.bincount(cells.codes).tolist()), total)
        log.add(conversion, len(rows), total)


def _sign(shape: Any) -> str | None:
    if isinstance(shape, list):
        return shape[1] if len(shape) == 2 and isinstance(shape[1], str) else None
    priced = amount_in(shape) if isinstance(shape, str) else None
    return priced.unit if priced else None
