"""The vocabulary that the grammar's patterns share."""

import re

from engine.nlp.numbers import number_of
from engine.nlp.when.calendar import Unclear

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FIRSTS = "first second third fourth fifth sixth seventh eighth ninth"
_TENTHS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
_VALUES = {
    **{word: value for value, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)},
    **{word: value for value, word in enumerate(f"{_FIRSTS} {_TENTHS}".split(), 1)},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
} | {"thirtieth": 30, "a": 1, "an": 1, "last": -1, "final": -1, "最后一": -1}
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {
    "day": "day days 天 日",
    "week": "week weeks wk wks 周 星期 礼拜",
    "month": "month months 月",
    "quarter": "quarter quarters 季度 季",
    "year": "year years 年",
}
UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}


def any_of(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


# Not \b, which sees no edge between a Chinese character and a Latin letter.
L, R = r"(?<![a-z])", r"(?![a-z])"
START = r"(?<![0-9.£$¥€#])(?<![0-9],)"
ZH_START = r"(?<![0-9.£$¥€#零一二两三四五六七八九十百千万])"
NOT_MONEY = (
    r"(?![0-9]|\.[0-9]|,(?!19|20)[0-9]{3}| ?(?:[块万]|[英美欧]?[镑元]|yuan|quid|pounds?|dollar"
    r"|(?:rmb|gbp|cny|usd|eur)(?! ?[0-9])))"
)
SMALL = r"(?:[0-9]{1,2}|[二三]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
TH = r"(?:st|nd|rd|th)"
CARDINAL = rf"{L}(?:{any_of(_TENS)}(?:[- ]{any_of(_ONES)})?|{any_of(f'{_ONES} {_TEENS}')}){R}"
ORDINAL_WORD = rf"{L}(?:(?:(?:twenty|thirty)[- ]?)?{any_of(_FIRSTS)}|{any_of(_TENTHS)}|thirtieth){R}"
ORDINAL = rf"(?:{START}[0-9]{{1,2}}{TH}{R}|{ORDINAL_WORD})"
COUNT = rf"(?:{START}[0-9]{{1,3}}|{ZH_START}[一二两三四五六七八九十百]{{1,5}}|{CARDINAL}|{L}an?(?= ))"
MONTH = (
    rf"{L}(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    rf"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?){R}"
)
WEEKDAY = rf"{L}(?:mon|tues|wednes|thurs|fri|satur|sun)day{R}"
SHORT_WEEKDAY = rf"{L}(?:mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun){R}"
YEAR = r"(?:19[7-9][0-9]|20[0-9]{2})"
WEEK = r"(?:周|星期|礼拜)"
UNIT = rf"(?:(?:day|week|month|year)s?{R}|天|日|{WEEK}|(?<=个)月|年)"
WHICH = rf"(?:{L}(?:this (?:coming|past)|this|current|last|past|previous|next|following|(?:up)?coming) )"
ZH_WHICH = r"(?:上上|下下|(?<![早晚马网线路以加])上|(?<![一以线])下|(?<=[周期拜]一)下|这|本|当)"


def count_of(written: str) -> int:
    """A whole number in digits, Chinese or English, ordinal or not. "Last" is -1."""
    words = re.sub(r"(twenty|thirty)(?=[a-z])", r"\1 ", written).replace("-", " ").split()
    if all(word in _VALUES for word in words):
        return sum(_VALUES[word] for word in words)
    if (number := number_of(re.sub(rf"{TH}$", "", written))) is None:
        raise Unclear
    return int(number)


def year_of(written: str) -> int:
    year = count_of(written) if "千" in written else int("".join(str(count_of(digit)) for digit in written))
    return year if year > 99 else year + (2000 if year < 70 else 1900)


def month_of(written: str) -> int:
    month = _MONTH_NAMES.index(written[:3]) + 1 if written[:3] in _MONTH_NAMES else count_of(written)
    if not 1 <= month <= 12:
        raise Unclear
    return month


def weekday_of(written: str) -> int:
    if written[:3] in _WEEKDAY_NAMES:
        return _WEEKDAY_NAMES.index(written[:3])
    return 6 if written in "日天" else count_of(written) - 1


def steps_of(which: str) -> int:
    """How many weeks, months or years away a word such as "next" or 上上 points."""
    named = {"上上": -2, "下下": 2, "前": -2, "后": 2, "大前": -3, "大后": 3}
    if which in named:
        return named[which]
    return bool(re.search("next|following|coming|[下明]", which)) - bool(re.search("last|past|previous|[上去]", which))
