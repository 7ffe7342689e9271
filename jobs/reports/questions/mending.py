"""Short forms and slips of the finger, put as they would be written out. All of it takes normalised text."""

import calendar
import re
from collections.abc import Collection

from config.lazy import lazy_pattern
from engine.nlp.content_words import respelt
from engine.nlp.everyday import ENGLISH, HAN
from jobs.reports.questions.fillers import FILLERS

_NAMES = [name.lower() for name in (*calendar.month_name[1:], *calendar.day_name)]
_IN_FULL = {name[:3]: name for name in _NAMES} | {"sept": "september", "tues": "tuesday", "thurs": "thursday"}
_IN_FULL |= {"wk": "week", "wks": "weeks", "mo": "month", "mth": "month", "yr": "year", "prev": "previous"}
_IN_FULL |= dict.fromkeys(("yest", "yday", "ystd", "ytday", "yesty"), "yesterday") | {"tdy": "today", "lst": "last"}
_IN_FULL |= {"lw": "last week", "wtd": "this week so far", "thru": "to", "til": "until", "btwn": "between"}
_DAYS = lazy_pattern(r"\b(?:(last|past) )?([0-9]{1,3}) ?(d|w)\b")
# Days that have a name, and the same date in every year.
_NAMED_DAYS = {
    lazy_pattern(r"元旦(?:节?[当那]天)?(?!假期|期间|[节三小前后])|new year'?s day"): "1月1日",
    lazy_pattern(r"圣诞节?(?:[当那]天)?(?!假期|期间|[节前后])|(?:christmas|xmas) day"): "12月25日",
    lazy_pattern(r"双(?:十一|11)(?:[当那]天)?(?!期间|[前后])|singles'? day"): "11月11日",
    lazy_pattern(r"双(?:十二|12)(?:[当那]天)?(?!期间|[前后])"): "12月12日",
}
_OF_ANY_DATA = dict.fromkeys(
    """
    yesterday today month months week weeks compare compared versus against highest lowest between breakdown trend total
    before previous average please explain dropped biggest
    bottom ranking different difference excluding increase decrease
    decline together
    """.split()  # noqa: SIM905
) | dict.fromkeys(_NAMES)


def written_out(text: str) -> str:
    for pattern, day in _NAMED_DAYS.items():
        text = pattern.sub(day, text)
    text = _DAYS.sub(lambda days: f"{days[1] or 'last'} {days[2]} {'days' if days[3] == 'd' else 'weeks'}", text)
    return re.sub(r"(?<![a-z0-9_-])[a-z]{2,5}(?![a-z_]|-[0-9])", lambda word: _IN_FULL.get(word[0], word[0]), text)


def mended(text: str, unknown: Collection[str], names: Collection[str], values: Collection[str]) -> str:
    """`names` are the words of measures and dimensions. A value is never shortened, since it may be another."""
    for word in unknown:
        meant = {name.removesuffix("s") for name in names if _is_short_for(word, name)}
        if len(meant) == 1:
            text = re.sub(rf"\b{word}\b", meant.pop(), text)
    for name in (name for name in names if re.fullmatch(f"[{HAN}]{{3}}", name) and name not in text):
        # A wrong character at its end would make it another word.
        text = re.sub(f"{name[0]}([{HAN}]){name[2]}", name, text) if any(map(_is_chinese, unknown)) else text
    for name in (name for name in names if re.fullmatch(f"[{HAN}]{{2}}", name)):
        # A verb and its object come apart: 报了多少次错.
        text = re.sub(f"{name[0]}[了过]?((?:多少|几)[个次]?){name[1]}", rf"{name}\1", text)
    english = dict.fromkeys(word for word in sorted({*names, *values}) if word.isascii())
    return respelt(text, english | _OF_ANY_DATA)


def _is_chinese(word: str) -> bool:
    return not word.isascii()


def _is_short_for(word: str, name: str) -> bool:
    """As "err", "reqs" and "svc" are."""
    if (
        not (word.isascii() and word.isalpha() and 3 <= len(word) <= 4 < len(name))
        or word in FILLERS
        or word in ENGLISH
    ):
        return False
    stem = word.removesuffix("s")
    is_skeleton = not re.search("[aeiou]", word) and re.match(".*".join(stem), name)
    return (len(stem) == 3 and name.startswith(stem)) or bool(is_skeleton)
