"""The currency or unit that a cell, a heading or a note names, and the columns that hold each row's."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import get_currency_symbol, is_currency

from engine.executor.kinds.table.headings import is_converted, is_foreign, is_of_currencies, words_of
from engine.executor.kinds.table.scales import split_scale
from engine.nlp.currencies import GENERIC, currency_of

# As it stands beside a number, in upper case.
UNIT = r"(?:[A-Z]{0,2}[$£€¥₹₩₽฿₫]|[A-Z]{3}|(?:(?![万亿])[\u4e00-\u9fff]){0,3}[元币镑金])"
# How many rows are looked at to tell what a column holds.
SAMPLE_ROWS = 200
# Those that a heading may name. Of all codes, many are words or abbreviations too.
_USUAL = ("CNY", "USD", "EUR", "GBP", "JPY", "HKD", "SGD", "AUD", "CAD", "CHF", "TWD", "KRW", "INR")
_LABEL = r"(?:[单單]位|[币幣][种種别別]|[货貨][币幣]|\b(?:currency(?: code)?|ccy|units?|scale)\b)"
_ONLY_A_LABEL = re.compile(rf"{_LABEL} ?:?$", re.IGNORECASE)
_STATED = re.compile(
    rf"(?:{_LABEL} ?(?::|=|均?[为是]|is\b)? ?|\bin |\(| (?=\S*元$))"
    rf"(?=(?P<unit>.+?)(?:{_LABEL} ?:|[,;、。()]|\.?$|\. | unless| except))",
    re.IGNORECASE,
)
_RATE = re.compile(r"\b(?:rates?|fx)\b|[汇匯]率", re.IGNORECASE)


@lru_cache(maxsize=1024)
def currency_named(text: str, home: str | None) -> str | None:
    """A sign that several share means `home` if it can. None if the text names none, or names two."""
    text = unicodedata.normalize("NFKC", text).strip()
    if home and text == get_currency_symbol(home, "en"):
        return home
    if is_currency(text.upper()):
        return text.upper()
    whole = _currency_of(text, home)
    # As in "USD - US Dollar" or "美元(USD)".
    codes = {word for word in re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text) if is_currency(word)}
    return whole or (codes.pop() if len(codes) == 1 else None)


def _currency_of(name: str, home: str | None) -> str | None:
    if name.upper() == "CN¥":
        return "CNY"
    try:
        code = currency_of(name.lower(), home)
    except KeyError:
        return None
    return code if is_currency(code) else None


class Unit(NamedTuple):
    currency: str | None
    # Of ten.
    power: int
    # A bare 元 is also said of other currencies, so it yields to whatever else names one.
    is_vague: bool = False


@lru_cache(maxsize=1024)
def unit_named(text: str, home: str | None) -> Unit | None:
    """None unless the text is nothing but a currency, a scale or both."""
    power, rest = split_scale(text)
    rest = " ".join(re.sub(r"\b(?:in|of)\b|[(),]", " ", rest).split())
    rest = re.sub(r"(?<=[币元]) ?元$|(?<=^[a-z]{3}) - .*", "", rest)
    if not rest:
        return Unit(None, power) if power else None
    code = currency_named(rest, home)
    # Many a short word is also some currency's code, as in "Currency: All".
    if not code or (rest == code.lower() and code not in _USUAL and (code == "ALL" or code not in text)):
        return None
    return Unit(code, power, rest in GENERIC)


def unit_in_heading(heading: str, home: str | None) -> Unit:
    power, rest = split_scale(heading)
    if currency := currency_in_heading(rest, home):
        return Unit(currency, power)
    is_in_yuan = re.search(r"[(/:]元\)?$" if not power else r"元\W?$", rest)
    return Unit(currency_named("元", home), power, is_vague=True) if is_in_yuan else Unit(None, power)


def currency_in_heading(heading: str, home: str | None) -> str | None:
    """As in "amount_usd", "Sales ($)" or 金额（美元）."""
    words = re.findall(r"[A-Z]{0,2}[$£€¥]|[A-Z]+|人民币|[美欧日港韩澳加][元金币]|英镑|円", words_of(heading).upper())
    named = [currency_named(word, home) for word in words if len(word) <= 3]
    return next((code for code in named if code in (*_USUAL, home)), None)


def currency_columns(header: Sequence[str], sample: Sequence[Sequence[object]], home: str | None) -> list[int]:
    """Those headed as such, or else those that hold nothing but currencies, the report's own among them."""

    def cells_in(column: int) -> set[str]:
        return {str(row[column]).strip() for row in sample if column < len(row) and row[column] is not None} - {""}

    def holds_currencies(column: int) -> bool:
        codes = {currency_named(cell, home) for cell in cells_in(column)}
        return home is not None and home in codes and None not in codes

    def holds_scaled_money(column: int) -> bool:
        units = (unit_named(cell, home) for cell in cells_in(column) if not re.match(r"\W*\d", cell))
        is_of_units = re.search(r"\bunits?$|[单單]位$", words_of(header[column]))
        return bool(is_of_units) and any(unit and unit.currency and unit.power for unit in units)

    # "Amount in currency" is no such column.
    headed = [
        column
        for column, heading in enumerate(header)
        if is_of_currencies(heading) and not any(re.search(r"\d[.,]\d", cell) for cell in cells_in(column))
    ]
    # Beside `currency`, a `currency_id` adds nothing. Alone, it is one that cannot be understood.
    understood = [column for column in headed if any(currency_named(cell, home) for cell in cells_in(column))]
    columns = range(len(header))
    found = understood or headed or [column for column in columns if holds_currencies(column)]
    return found + [column for column in columns if column not in found and holds_scaled_money(column)]


def columns_on_currency(
    header: Sequence[str], sample: Sequence[Sequence[object]], home: str | None, chosen: Sequence[int]
) -> set[int]:
    """Those that hold currencies, and with them those that tell whether an amount is converted already."""
    if not (found := {*currency_columns(header, sample, home), *chosen}):
        return found
    return found | {column for column, heading in enumerate(header) if is_foreign(heading) or is_converted(heading)}


def units_in(cells: Sequence[object]) -> list[str]:
    """Stated outside a table: 单位：万元, or "Amounts in USD". A title that merely mentions a currency states none."""
    texts = [" ".join(unicodedata.normalize("NFKC", str(cell)).split()) for cell in cells if cell is not None]
    texts = list(filter(None, texts))
    phrases = [texts[0]] if len(texts) == 1 and not texts[0].isdigit() else []
    for before, text in zip(["", *texts], texts, strict=False):
        if _RATE.search(text):
            continue
        if _ONLY_A_LABEL.search(before):
            phrases.append(text)
        phrases += [found["unit"].strip() for found in _STATED.finditer(text)]
    return [phrase for phrase in dict.fromkeys(phrases) if unit_named(phrase, None)]
