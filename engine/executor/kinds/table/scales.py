"""The scale that a heading or a unit names, such as 万元 or USD '000."""

import re
from functools import lru_cache

from engine.executor.kinds.table.headings import words_of

_CHINESE = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_MONEY = r"(?:[美欧日港韩澳加台]?[元圆币円]|美金|英镑|人民币|新台币)"
_CODE = r"(?:usd|eur|gbp|cny|rmb|jpy|hkd|sgd|aud|cad|chf|twd|krw|inr)"
# It ends its phrase, unlike the 万 of 万达 or of 每万元能耗.
_IN_CHINESE = re.compile(
    rf"(?<![每十百千万])(?:[十百千万]?[万萬亿億]|[百千])"
    rf"(?=(?: ?{_MONEY}| ?{_CODE}){{0,2}}[件个台吨人次股单笔]?(?: ?[)\]】,、/]|$))"
)
_THREE_ZEROS = r"(?:['’]|(?<![\d,.])|(?:\bx|×|\bin) ?1,?)000['’]?s?\b"


def _abbreviated(letters: str) -> str:
    """Letters are a scale only beside a currency, or alone in brackets."""
    after_currency = rf"(?:(?<=[$£€¥])|(?<={_CODE}))[ ']?(?:{letters})(?![\w/-])"
    return rf"{after_currency}|\b(?:{letters})(?= ?(?:[$£€¥]|{_CODE}\b))|(?<=\()(?:{letters})(?=\))"


_POWERS = {
    re.compile(rf"(?<!per )(?<!\b\d )(?:{pattern})"): power
    for pattern, power in {
        rf"\bbillions?\b|\bbn\b|(?<=[$£€¥])b\b|{_abbreviated('bn')}": 9,
        r"\bcrores?\b": 7,
        rf"\bmillions?\b|\b(?:mn|mio)\b|['’]000[,'’]?000s?\b|{_abbreviated('m|mm|mn')}": 6,
        r"\blakhs?\b": 5,
        rf"\bthousands?\b|{_THREE_ZEROS}|\bk$|\bt(?=eur\b)|{_abbreviated('k')}": 3,
        r"\bcents\b|\bpence\b|(?<![^(:])分(?=\)|$)": -2,
    }.items()
}


@lru_cache(maxsize=1024)
def split_scale(text: str) -> tuple[int, str]:
    """Its power of ten, which is 0 if it names none, and its other words."""
    words = words_of(text)
    if found := _IN_CHINESE.search(words):
        return sum(_CHINESE[digit] for digit in found[0]), _IN_CHINESE.sub("", words, count=1)
    for pattern, power in _POWERS.items():
        if pattern.search(words):
            return power, pattern.sub(" ", words, count=1)
    return 0, words


def without_unit(heading: str) -> str:
    """金额（万元） is 金额."""
    bare = re.sub(r"[(（\[【].*[)）\]】]", "", heading).strip()
    power, rest = split_scale(bare)
    return re.sub(rf"{_MONEY}+$", "", rest).strip(" -/") if power else bare


def has_own_scale(cell: object) -> bool:
    return isinstance(cell, str) and ("万" in cell or "亿" in cell)
