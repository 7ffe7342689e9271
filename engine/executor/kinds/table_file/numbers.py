"""A column of numbers as people write them. Its decimal mark is that of the cells which leave no doubt."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from babel.numbers import get_currency_symbol, is_currency

from engine.executor.kinds.table_file.problems import Unreadable, quoted

_BLANKS = {"", "-", "--", "—", "–", "n/a", "na", "null", "none", "nan", "#n/a", "/", "无", "\\n"}
_UNIT = r"(?:[A-Z]{0,2}[$£€¥₹₩]|[A-Z]{3}|元)"
_WRITTEN = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{_UNIT})? ?(?P<bracket>\()?(?P<late_sign>[-+])? ?"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<power>[eE][-+]?\d{1,2})? ?(?P<scale>[万亿])? ?"
    rf"(?P<after>{_UNIT})? ?(?P<close>\))?(?P<last_sign>-)?"
)
_SCALES = {"万": 4, "亿": 8}
_SAME_UNITS = {"元": "¥", "CNY": "¥", "RMB": "¥", "CN¥": "¥", "GBP": "£", "EUR": "€", "USD": "$", "US$": "$"}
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
    # Three other letters may well be a scale, as in 1.2 Mio.
    if unit and re.fullmatch("[A-Z]{3}", unit) and unit not in ("RMB", "PCS") and not is_currency(unit):
        return {}, None
    return readings, unit


def _may_mean(unit: str, currency: str) -> bool:
    """Many currencies are written with $, and Taiwan and Hong Kong write 元 too."""
    symbol, country = get_currency_symbol(currency, "en"), unit[:-1]
    if unit in ("元", "RMB") or is_currency(unit):
        return currency in {"元": ("CNY", "TWD", "HKD", "MOP"), "RMB": ("CNY",)}.get(unit, (unit,))
    has_its_sign = unit[-1] == symbol[-1] or (symbol.isalpha() and unit[-1] == "$")
    return unit == symbol or (has_its_sign and currency.startswith(country))


class Numbers:
    """Shown every cell first, and then asked for each."""

    def __init__(self, column: str, mark: str | None, currency: str | None) -> None:
        self._currency = currency
        self._column, self._is_given = column, mark is not None
        self._marks = [mark] if mark else list(_DIGITS)
        self._settled_by = self._in_doubt = ""
        self._unit: str | None = None

    def see(self, cell: object, line: int) -> None:
        if not isinstance(cell, str) or (self._marks == ["."] and _PLAIN.fullmatch(cell)):
            if not isinstance(cell, int | float | str | None) or isinstance(cell, bool):
                raise Unreadable(f"{self._place(cell, line)}, which is not a number. Correct the cell.")
            return
        readings, written = _readings(cell)
        unit = written and _SAME_UNITS.get(written, written)
        if written and self._currency and not self._unit and not _may_mean(written, self._currency):
            fix = "Correct the report's `currency`, or convert the column."
            raise Unreadable(f"{self._place(cell, line)}, and the report is in {self._currency}. {fix}")
        if unit and unit != (self._unit or unit):
            fix = "Convert the column to one currency."
            raise Unreadable(f"{self._place(cell, line)}, and earlier amounts are in {self._unit}. {fix}")
        self._unit = self._unit or unit
        fitting = [mark for mark in self._marks if mark in readings]
        if not readings:
            raise Unreadable(f"{self._place(cell, line)}, which is not a number. Correct the cell, or empty it.")
        if not fitting:
            other = "`decimal_mark` says" if self._is_given else self._settled_by
            raise Unreadable(f"{self._place(cell, line)}, with another decimal mark than {other}. Use only one.")
        if len(fitting) < len(self._marks):
            self._marks, self._settled_by = fitting, f"{quoted(cell)} in row {line}"
        elif len({readings[mark] for mark in fitting}) > 1:
            self._in_doubt = self._in_doubt or self._place(cell, line)

    def settle(self) -> None:
        if self._in_doubt and len(self._marks) > 1:
            fix = 'Add `decimal_mark: "."` or `decimal_mark: ","` to the source.'
            raise Unreadable(f"{self._in_doubt}, which could be thousands or decimals. {fix}")

    def read(self, cell: object) -> object:
        if not isinstance(cell, str) or (self._marks[0] == "." and _PLAIN.fullmatch(cell)):
            return cell
        return _readings(cell)[0][self._marks[0]]

    def _place(self, cell: object, line: int) -> str:
        return f"row {line} has {quoted(cell)} under `{self._column}`"
