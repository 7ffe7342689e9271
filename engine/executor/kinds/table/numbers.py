"""A column of numbers as people write them. Its decimal mark is that of the cells which leave no doubt."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.contracts.cells import Cells, Integers, Mask
from engine.executor.kinds.table.currencies import UNIT, currency_named
from engine.executor.kinds.table.dates import PREVAILS
from engine.executor.kinds.table.problems import BadCell, quoted

_BLANKS = {"", "-", "--", "—", "–", "n/a", "na", "null", "none", "nan", "#n/a", "/", "无", "\\n"}
_WRITTEN = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{UNIT})? ?(?P<bracket>\()?(?P<late_sign>[-+])? ?"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<power>[eE][-+]?\d{1,2})? ?(?P<scale>[万亿])? ?"
    rf"(?P<after>{UNIT})? ?(?P<close>\))?(?P<last_sign>-)?"
)
_SCALES = {"万": 4, "亿": 8}
_SIGNS = str.maketrans("−–’", "--'")
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]{1,2})?")


def _digits_with(mark: str, grouping: str) -> re.Pattern[str]:
    # In threes, or in India's twos.
    grouped = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{mark}](?P<fraction>\d*))?")


_DIGITS = {".": _digits_with(".", ",' "), ",": _digits_with(",", ".' ")}


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[dict[str, str | None], str | None]:
    """The number under each decimal mark that fits it, and its currency sign."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split()).removeprefix("'")
    text = text[2:-1] if text.startswith('="') else text
    if text.lower() in _BLANKS:
        return dict.fromkeys(_DIGITS), None
    parts = _WRITTEN.fullmatch(text.upper())
    if not parts or bool(parts["open"] or parts["bracket"]) != bool(parts["close"]):
        return {}, None
    is_negative = parts["close"] or "-" in (parts["sign"], parts["late_sign"], parts["last_sign"])
    readings: dict[str, str | None] = {}
    for mark, pattern in _DIGITS.items():
        if (found := pattern.fullmatch(parts["digits"])) and (found["whole"] or found["fraction"]):
            whole = re.sub(r"\D", "", found["whole"]) or "0"
            number = Decimal(f"{'-' if is_negative else ''}{whole}.{found['fraction'] or ''}{parts['power'] or ''}")
            readings[mark] = f"{number.scaleb(_SCALES.get(parts['scale'], 0)):f}"
    unit = parts["before"] or parts["after"]
    if unit == "PCS":
        return readings, None
    # Other letters may well be a scale, as in 1.2 Mio.
    return (readings, unit) if not unit or currency_named(unit, None) else ({}, None)


class Amount(NamedTuple):
    # In plain digits, if it was text. None is a blank.
    number: str | float | None
    # The currency's sign or name, if one stands beside it.
    unit: str | None = None


def amount_in(text: str) -> Amount | None:
    """None unless it can be read in just one way, with no other cells to go by."""
    readings, unit = _readings(text)
    numbers = {*readings.values()}
    return Amount(numbers.pop(), unit) if len(numbers) == 1 else None


def _mark_shown(cell: object) -> int:
    """The character code of the only decimal mark that fits it, or 0."""
    marks = "".join(_readings(cell)[0]) if isinstance(cell, str) else ""
    return ord(marks) if len(marks) == 1 else 0


class Numbers:
    """Shown every cell first, and then asked for each. Rows in use have the first say, and others settle a doubt."""

    def __init__(self, mark: str | None, *, commas_group: bool) -> None:
        self._given, self._commas_group = mark, commas_group
        self._marks = [mark] if mark else list(_DIGITS)
        # By whether the row is in use: how many cells show each decimal mark, and the first that does.
        self._counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        self._examples: dict[str, str] = {}

    def see(self, cells: Cells, shapes: Cells, lines: Integers, in_use: Mask) -> None:
        shown = shapes.map(_mark_shown, np.int8)[cells.codes]
        for is_in_use in (False, True):
            found = {mark: np.flatnonzero((shown == ord(mark)) & (in_use == is_in_use)) for mark in _DIGITS}
            # Of two marks that are as common, the earlier prevails.
            for row, mark in sorted((rows[0], mark) for mark, rows in found.items() if len(rows)):
                if not self._counts[is_in_use][mark] and (is_in_use or mark not in self._examples):
                    self._examples[mark] = f"{quoted(cells[row])} in row {lines[row]}"
                self._counts[is_in_use][mark] += len(found[mark])

    def settle(self) -> None:
        in_use, others = self._counts[True], self._counts[False]
        if self._given:
            return
        if in_use:
            self._marks = [in_use.most_common(1)[0][0]]
        elif others:
            self._marks = [mark for mark in others if others[mark] * PREVAILS >= max(others.values())]

    def read(self, cell: object) -> Amount:
        if isinstance(cell, list):
            return Amount(*cell)
        if isinstance(cell, bool):
            raise BadCell("which is not a number. Correct the cell.")
        if isinstance(cell, int | float | None) or ("." in self._marks and _PLAIN.fullmatch(str(cell))):
            return Amount(cell if isinstance(cell, int | float | None) else str(cell))
        readings, unit = _readings(str(cell))
        fitting = {readings[mark] for mark in self._marks if mark in readings}
        if len(fitting) == 1:
            return Amount(fitting.pop(), unit)
        if not readings:
            raise BadCell("which is not a number. Correct the cell, or empty it.")
        if not fitting:
            other = "`decimal_mark` says" if self._given else self._examples[self._marks[0]]
            raise BadCell(f"with another decimal mark than {other}. Use only one.")
        if self._commas_group and "," in str(cell):
            return Amount(readings["."], unit)
        fix = 'Add `decimal_mark: "."` or `decimal_mark: ","` to the source.'
        raise BadCell(f"which could be thousands or decimals. {fix}")
