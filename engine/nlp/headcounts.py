"""Numbers of people: 八个人, "six people", "seats 12", "me and 4 clients", 对方5人我们3人."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from config.lazy import lazy_pattern
from engine.nlp.numbers import read_numbers
from engine.nlp.qualifiers import PLURAL
from engine.nlp.spans import Span
from engine.nlp.when.words import CARDINAL, SMALL, YEAR, L, R, count_of

Count = Span[Decimal | None]

_HEADS = lazy_pattern(
    r" ?(?:个?人(?![民工力事])|[位名](?![置字称])(?:同事|客户|客人|访客)?"
    r"|个(?:同事|客户|客人|访客|座位|候选人|面试官|领导|嘉宾))"
    r"|[ -]?(?:people|persons?|ppl|pax|of (?:us|them)|others|adults|heads|seats|seater|staff"
    r"|(?:attendee|participant|guest|visitor|colleague|client|customer|engineer|member|candidate|student"
    rf"|interviewer|manager|director|developer|auditor|trainee|delegate)s?){R}"
)
_HEADS_BEFORE = lazy_pattern(
    rf"(?:{L}(?:seats?|seating|fits?|holds?|(?:party|group|team|capacity) of) |坐得?下|能坐|容纳)$"
)
# After these, a figure counts people only at the end of its clause.
_WE_ARE = lazy_pattern(r"\b(?:for|we are|we['’]re|(?:there|we)(?: will| shall|['’]ll) be|me (?:and|plus|\+)) $")
_SPELLED = lazy_pattern(rf"{CARDINAL}|(?<=[坐下纳]){SMALL}(?=个的|个?$|个?,)")
_IDIOMS = {
    lazy_pattern(rf"[我咱]们?俩|俩人|{L}both of us{R}"): 2,
    lazy_pattern(r"[我咱]们?仨|仨人"): 3,
    lazy_pattern(r"(?<=half )a dozen(?= people| of us)"): 6,
    lazy_pattern(r"(?<!half )\ba dozen(?= people| of us)"): 12,
}
_ONE_TO_ONE = lazy_pattern(r"一对一|(?<![0-9:])1(?::|v|-2-|[ -]?on[ -]?)1(?![0-9:])|\bone[ -](?:on|to)[ -]one\b")
_CLAUSE_END = lazy_pattern(r"$|[,.;!?]| (?:\0|(?:on|at|from|in|please|now|instead|actually|after all)\b)")
# It counts something else.
_THINGS = lazy_pattern(rf"{PLURAL}| ?(?:[台块张把间部套]|个(?![加和跟])(?=\w)|:[0-9]|(?:hour|hr|min)s?{R})")
_YEAR = lazy_pattern(YEAR)
# The speaker may come on top. With the second and the third of these, they surely do.
_AND_ME = lazy_pattern(
    r"\b(?:me|myself)(?:, [a-z]+)* (?:and|plus|\+)|\b(?:and|plus) (?:me|myself)\b|[0-9a-z] others\b"
    r"|我[和跟与加、]|加上?我|不[含算]我"
)
_ME_BEFORE = lazy_pattern(
    r"(?:(?<!and )\b(?:me|myself) (?:and|plus|\+) ?|(?<![和跟与、])我[和跟与加带](?:另外|其他)?)$"
)
_ME_AFTER = lazy_pattern(
    r",? ?(?:(?:and|plus|\+|not counting|excluding) (?:me|myself)(?! and)\b|不(?:含|算|包括)我(?!们))"
)
_TOTAL_BEFORE = lazy_pattern(r"(?:共有?|总计|合计|[加算连]上我|\btotal(?: of|:)?) ?$")
_TOTAL_AFTER = lazy_pattern(r",? ?(?:其中|包[括含]|(?:in total|in all|altogether|including|incl)\b)")
_SIDE = r"(?:我[们方司]|对方|客户|他们|供应商)(?:[这那]边)?[有来]?"
_ADDED = lazy_pattern(rf",? ?(?:(?:and|plus|[+&和]|再?加上?) ?(?:{_SIDE})?|{_SIDE}) ?")
_MORE = lazy_pattern(r",? ?(?:(?:and|plus)\b|[+和]|再?加|还有)")
_OUR_SIDE = lazy_pattern(r"我[们方司]|\b(?:of us|staff)\b")
_CHANGE = lazy_pattern(
    rf"{L}(?=(?:add|plus|another) |\S+ (?:more|extra|fewer|less){R})"
    rf"(?:(?:add|plus|another) )*(?P<english>[0-9]+|{CARDINAL})"
    rf"(?: (?:more|extra|fewer|less))?(?: (?:people|persons?|ppl|of us)(?: (?:are|is) (?:coming|joining))?{R}|\W*$)"
    rf"|(?:[再又还]?(?:增加|加|多来?)|减少?|少)了?(?P<chinese>{SMALL})(?:个?人|位|个(?=\W*$))"
)
_ELSEWHERE = lazy_pattern(r"线上|远程|视频|\b(?:remote\w*|online|dial\w*|zoom|teams)\b")


def read_headcounts(text: str, numbers: Sequence[Count]) -> list[Count]:
    """Those of the `numbers` that may count people, and the ones in words that surely do. Parts are added up."""
    pairs = [Span[Decimal | None](*words.span(), Decimal(2)) for words in _ONE_TO_ONE.finditer(text)]
    heads = [head for head in _heads(text) if not any(head.overlaps(pair) for pair in pairs)]
    others = [
        span
        for span in numbers
        if not any(span.overlaps(known) for known in (*heads, *pairs))
        and not _is_something_else(span, text, beside_heads=bool(heads))
    ]
    if heads and not others and (total := _total(heads, text)):
        return total
    found = sorted([*heads, *others], key=lambda span: span.start) or pairs
    return [Span(span.start, span.end, None) for span in found] if _AND_ME.search(text) else found


def headcount_words(text: str) -> list[Span[None]]:
    """Where the counts of people stand, with their nouns."""
    ends = [(head, _HEADS.match(text, head.end)) for head in _heads(text)]
    return [Span(head.start, noun.end() if noun else head.end, None) for head, noun in ends]


def read_change(text: str) -> Span[Decimal] | None:
    """By how many people "two more people" or 少一个人 changes a count."""
    words = _CHANGE.search(text)
    if not words:
        return None
    count = count_of(words["english"] or words["chinese"])
    return Span(*words.span(), Decimal(-count if re.search("less|fewer|[少减]", words[0]) else count))


def _heads(text: str) -> list[Count]:
    def is_counted(start: int, end: int) -> bool:
        before = text[max(0, start - 16) : start]
        is_seats = _HEADS_BEFORE.search(before) and not _THINGS.match(text, end)
        return bool(_HEADS.match(text, end) or is_seats or (_WE_ARE.search(before) and _CLAUSE_END.match(text, end)))

    # The x of "x3 ppl" makes no code of the figure.
    figures = read_numbers(re.sub(r"\bx(?=[0-9])", " ", text), expected=True)
    heads: list[Count] = [span for span in figures if is_counted(span.start, span.end)]
    for word in _SPELLED.finditer(text):
        if word[0] == text.strip() or is_counted(*word.span()) or _is_seats(word):
            heads.append(Span(*word.span(), Decimal(count_of(word[0]))))
    for idiom, count in _IDIOMS.items():
        heads += [Span(*words.span(), Decimal(count)) for words in idiom.finditer(text)]
    return sorted({head.start: head for head in heads}.values(), key=lambda head: head.start)


def _is_seats(word: re.Match[str]) -> bool:
    return not word[0].isascii() and bool(_HEADS_BEFORE.search(word.string, 0, word.start()))


def _total(heads: Sequence[Count], text: str) -> list[Count]:
    """What the counts come to, if the words between them say."""
    if any(head.value is None for head in heads) or (len(heads) > 1 and _ELSEWHERE.search(text)):
        return []
    ends = [noun.end() if (noun := _HEADS.match(text, head.end)) else head.end for head in heads]
    me = _ME_BEFORE.search(text, 0, heads[0].start) or _ME_AFTER.match(text, ends[-1])
    stated = [
        head
        for head, end in zip(heads, ends, strict=True)
        if _TOTAL_BEFORE.search(text, 0, head.start) or _TOTAL_AFTER.match(text, end)
    ]
    if len(stated) == 1 and not _ME_AFTER.match(text, ends[-1]):
        return stated
    gaps = [text[end : following.start] for (_head, following), end in zip(pairwise(heads), ends, strict=False)]
    # "4 clients and Tom" has one more than was counted.
    if not all(map(_ADDED.fullmatch, gaps)) or (not (me and me.start() >= ends[-1]) and _MORE.match(text, ends[-1])):
        return []
    parts = sum((head.value or Decimal(0) for head in heads), Decimal(0))
    if me:
        return [replace(heads[0], value=parts + 1)]
    is_complete = _OUR_SIDE.search(text, max(0, heads[0].start - 6), ends[-1]) and not _AND_ME.search(text)
    return [replace(heads[0], value=parts)] if gaps and is_complete else []


def _is_something_else(number: Span[object], text: str, *, beside_heads: bool) -> bool:
    is_a_year = beside_heads and _YEAR.fullmatch(text, number.start, number.end)
    return bool(is_a_year or _THINGS.match(text, number.end))
