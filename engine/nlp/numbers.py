"""Numbers in digits or in Chinese: 1,200.50, 3k, 1.2万, 3千5, 三千五."""

import re
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.spans import Span

_DIGITS = dict(zip("零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖", map(int, "001223456789123456789"), strict=True))
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "k": 1000}
_GROUPS = {"万": 10**4, "w": 10**4, "亿": 10**8}
CHINESE = "".join(_DIGITS) + "十拾百佰千仟万亿"

_ARABIC = (
    r"(?:(?:(?<![a-z:])[0-9]{1,3}(?: [0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,'][0-9]+)*|\.[0-9]+)"
    r"(?:e[-+]?[0-9]+(?![a-z]))?)"
)
_SCALE = r"(?: ?[百千万亿]+|[kw](?![a-z]))"
# Deliberately loose: what it matches and `number_of` cannot read is unclear, and leads to a question.
NUMBER = (
    rf"(?:{_ARABIC}(?:{_SCALE}(?:{_ARABIC}{_SCALE}|[{CHINESE}])*{_ARABIC}?)?"
    rf"|[{CHINESE}]+(?:点[{CHINESE}]+)?[0-9]*)"
)
_WELL_FORMED = lazy_pattern(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]{0,15})(?:\.[0-9]{1,10})?")


def number_of(written: str) -> Decimal | None:
    """None when it is malformed (1,20 or 1e3), vague (三四百) or could be read in two ways (1 200)."""
    decimal = re.fullmatch(r"(.+)点([零〇一二三四五六七八九]+)([万亿]?)", written)
    if decimal:
        whole = number_of(decimal[1])
        fraction = Decimal("0." + "".join(str(_DIGITS[digit]) for digit in decimal[2]))
        return None if whole is None else (whole + fraction) * _GROUPS.get(decimal[3], 1)
    tokens = re.findall(r"[0-9.,']+(?: [0-9.,]+)*|\S", written)
    return _total(tokens) if 0 < len(tokens) <= 24 else None


def _total(tokens: list[str]) -> Decimal | None:
    total = group = Decimal(0)
    pending: Decimal | None = None
    last_unit = 1
    for index, token in enumerate(tokens):
        if token in _UNITS:
            if (pending is None and _UNITS[token] != 10) or group % (_UNITS[token] * 10):
                return None
            group += (Decimal(1) if pending is None else pending) * (last_unit := _UNITS[token])
            pending = None
        elif token in _GROUPS:
            if not (group or pending):
                return None
            total += (group + _spoken(pending, last_unit if group else 1, tokens[index - 1])) * _GROUPS[token]
            group, pending, last_unit = Decimal(0), None, _GROUPS[token]
        elif token in "零〇" and index:
            last_unit = 1
        elif pending is None and (token in _DIGITS or _WELL_FORMED.fullmatch(token)):
            pending = Decimal(_DIGITS.get(token, token.replace(",", "")))
        else:
            return None
    return total + group + _spoken(pending, last_unit, tokens[-1])


def _spoken(digit: Decimal | None, last_unit: int, token: str) -> Decimal:
    """A lone last digit counts in the unit below the last one said: 三千五 is 3500."""
    if digit is None:
        return Decimal(0)
    return digit * (last_unit // 10) if len(token) == 1 and last_unit >= 100 else digit


def read_numbers(text: str, *, expected: bool) -> list[Span[Decimal | None]]:
    """Numbers with any unit or none. A lone Chinese digit is usually part of a word, unless a number is expected."""
    found = []
    for match in re.finditer(rf"(?<![a-z0-9])(?<![a-z]-)(-?)((?>{NUMBER}))", text):
        if expected or match[2][0].isascii() or len(match[2]) > 1:
            value = number_of(match[2])
            found.append(Span(*match.span(), -value if value and match[1] else value))
    return found
