"""Where a name that is on no list begins and ends, once a cue has shown where to look for it."""

import re
from collections.abc import Sequence
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp import fillers
from engine.nlp.everyday import HAN
from engine.nlp.spans import Span, normalise, simplified

# Where the value stands, seen from its cue.
Side = Literal["after", "before", "between"]

_WORD = lazy_pattern(rf", ?(?:Ltd|Inc)\b|[^\W_{HAN}](?:[^\W_{HAN}]|[-'’&.](?=[^\W_{HAN}]))*|&|[{HAN}]+|\S")
_HAN = lazy_pattern(f"[{HAN}]")
# Small words inside a name, and fillers that may begin one.
_PARTICLES = frozenset("of de del da do la le van von am upon & .".split())  # noqa: SIM905
_OPENERS = frozenset("new san santa saint st los las el fort port north south east west".split())  # noqa: SIM905
_LAST_WORDS = frozenset("ltd limited inc llc llp plc gmbh corp corporation".split())  # noqa: SIM905
_PARTNERS = frozenset("co company son sons partners associates brothers".split())  # noqa: SIM905
# Chinese has no spaces, so a name ends where one of these begins. Characters that are common in names are not here.
_CHINESE_BREAK = lazy_pattern(
    "参加|参与|参观|出席|拜访|访问|开会|会议|培训|学习|考察|调研|验收|洽谈|谈判|处理|支持|支援|交流|面试|招聘|出发|出差|"
    "需要|申请|打算|计划|准备|安排|麻烦|谢谢|那边|那里|这边|一趟|一下|然后|直接|临时|签订|签署|预计|改成|改为|应该|"
    f"(?<=[{HAN}]{{2}})和(?=[{HAN}]{{2}})|[我你他她要想请帮的了吧啊呢吗在去到从飞见看做跟与及或再先就也还趟坐乘回签走谈是]"
)


def name_in(typed: str, side: Side) -> Span[bool] | None:
    """The name at the start of the typed words, or at their end if it stands before its cue.

    The value is true if it is written as a name is: in Chinese, or with capitals.
    """
    words = list(_WORD.finditer(typed))
    if side == "before":
        words.reverse()
    if not words or not words[0][0][0].isalnum():
        return None
    if _HAN.match(words[0][0]):
        return _chinese(words[0], side)
    run = _capitalised(words, side)
    is_capitalised = bool(run)
    run = run or _uncapitalised(words, side)
    if not run:
        return None
    return Span(min(word.start() for word in run), max(word.end() for word in run), is_capitalised)


def with_and(typed: str, name: Span[bool], side: Side) -> Span[bool] | None:
    """The longer name, if "and" ties another to this one. The value is true if it ends as only a company's does."""
    if side == "before":
        first = name_in(typed[: name.start].removesuffix(" and "), side)
        is_tied = first and typed[first.end : name.start] == " and " and first.value >= name.value
        return Span(first.start, name.end, False) if first and is_tied else None
    start = name.end + len(" and ")
    last = name_in(typed[start:], side) if typed[name.end : start] == " and " else None
    if last is None or last.value < name.value or _last_word(typed[: name.end]) in _LAST_WORDS:
        return None
    end = start + last.end
    return Span(name.start, end, _last_word(typed[:end]) in _LAST_WORDS | _PARTNERS)


def _last_word(typed: str) -> str:
    return normalise(typed).rpartition(" ")[2]


def is_one_name(typed: str) -> bool:
    """Whether the whole of an answer could be a name, unlike 见客户 or a sentence."""
    return len(typed.split()) <= 4 and not _CHINESE_BREAK.match(simplified(typed))


def without_chinese_tail(typed: str) -> str:
    """华为签 in 跟华为签的合同 is 华为."""
    while tail := re.search(f"(?:{_CHINESE_BREAK.pattern}|[和，, ])$", simplified(typed)):
        # No name has one character, so the 想 of 联想 is a part of it.
        if len(typed) == 2 and tail.start() == 1 and not _CHINESE_BREAK.match(typed):
            break
        typed = typed[: tail.start()]
    return typed


def _chinese(run: re.Match[str], side: Side) -> Span[bool] | None:
    pieces = _CHINESE_BREAK.split(simplified(run[0]))
    length = len(pieces[-1 if side == "before" else 0])
    start = run.end() - length if side == "before" else run.start()
    return Span(start, start + length, True) if length > 1 else None


def _capitalised(words: Sequence[re.Match[str]], side: Side) -> list[re.Match[str]]:
    run: list[re.Match[str]] = []
    for word in words:
        small = normalise(word[0])
        has_capital = word[0] != word[0].lower() and not re.fullmatch("i(?:['’].+)?", small)
        is_a_stop = small == "." and not (run and (side == "before" or len(run[-1][0]) <= 2))
        if is_a_stop or not (has_capital or (run and small in _PARTICLES) or (run and _is_a_legal_form(small, side))):
            break
        run.append(word)
        if small in _LAST_WORDS and side != "before":
            break
    # The first word of a sentence has a capital whatever it is.
    if run and side != "before" and normalise(run[-1][0]) in _LAST_WORDS:
        return run
    while run and (run[-1][0].islower() or run[-1][0] in _PARTICLES or (side == "before" and _frames(run[-1]))):
        run.pop()
    return run


def _is_a_legal_form(small: str, side: Side) -> bool:
    """The "plc" of "Acme plc". A small "limited" is as likely an ordinary word."""
    return side != "before" and small in _LAST_WORDS and small != "limited"


def _uncapitalised(words: Sequence[re.Match[str]], side: Side) -> list[re.Match[str]]:
    """One word, or two like "new york". Followed by more that says something, it is as likely a verb."""
    pair = sorted(words[:2], key=lambda word: word.start())
    run = pair if len(pair) == 2 and pair[0][0] in _OPENERS and pair[1][0].isalpha() else list(words[:1])
    if _frames(run[-1]) or not run[-1][0][0].isalpha():
        return []
    following = words[len(run) : len(run) + 1] if side != "before" else []
    is_open_ended = any(word[0].isalpha() and not _may_follow(word[0]) for word in following)
    return [] if is_open_ended else run


def _frames(word: re.Match[str]) -> bool:
    small = normalise(word[0])
    return small not in _OPENERS and fillers.is_filler(small)


def _may_follow(word: str) -> bool:
    is_an_object = word in ("a", "an", "the", "my", "our", "some", "their", "them", "it", "with")
    return not word.isascii() or (fillers.is_filler(word) and not is_an_object)
