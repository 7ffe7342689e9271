"""Words around a mention that change what it covers: until, since, the week of, two days after."""

import re
from collections.abc import Callable
from dataclasses import replace

from engine.nlp.when.calendar import Period, Speaker, between, days_from, moved, unit_around
from engine.nlp.when.mentions import FAILURES, UNCLEAR, Mention, fixed, on, pinned
from engine.nlp.when.words import COUNT, UNIT, UNIT_OF, WEEK, L, R, count_of

_Edge = Callable[[re.Match[str], Mention, Speaker], Mention]
_REACH = 40


def _offset(match: re.Match[str], mention: Mention, speaker: Speaker) -> Mention:
    if mention.grain != "day":
        return UNCLEAR
    count = count_of(match["count"] or "1") * (-1 if re.search("before|前", match[0]) else 1)
    return on(moved(pinned(mention, speaker).first_day, UNIT_OF[match["unit"]], count))


def _around(match: re.Match[str], mention: Mention, speaker: Speaker) -> Mention:
    unit = UNIT_OF[match["unit"] or "week"]
    if mention.grain not in ("day", unit):
        return UNCLEAR
    return fixed(unit, unit_around(pinned(mention, speaker).first_day, unit))


def _until(_: re.Match[str], mention: Mention, speaker: Speaker) -> Mention:
    if speaker.looks == "past":
        return UNCLEAR
    return fixed("days", between(days_from(speaker.today).start, pinned(mention, replace(speaker, looks="future")).end))


def _since(_: re.Match[str], mention: Mention, speaker: Speaker) -> Mention:
    first: Period = pinned(mention, replace(speaker, looks="past"))
    return fixed("days", between(first.start, days_from(speaker.today).end))


def _vague(*_: object) -> Mention:
    return UNCLEAR


def _vague_if_long(_: re.Match[str], mention: Mention, __: Speaker) -> Mention:
    return mention if mention.grain == "day" else UNCLEAR


_BEFORE: list[tuple[str, _Edge]] = [
    (rf"(?:(?P<count>{COUNT})|{L}the) (?P<unit>{UNIT}) (?:after|before) ", _offset),
    (rf"{L}(?P<count>a) (?P<unit>week) on ", _offset),
    (rf"{L}(?:the )?(?:(?P<unit>week|month) (?:of|commencing|beginning)|w/c) ", _around),
    (rf"{L}(?:until|till?|through|(?:the )?rest of|remainder of) ", _until),
    (r"(?:一直|请假|休假|[请休])[到至]|截[至止]到?", _until),
    (rf"{L}since ", _since),
    (rf"{L}(?:before|after|prior to|(?:earlier|later) than|around|except|not on) |大[概约]在?|除了", _vague),
    (rf"{L}(?:early|earlier|mid|late|later|(?:beginning|start|middle|end|half) of)(?: in)?[ -]", _vague_if_long),
]
_AFTER: list[tuple[str, _Edge]] = [
    (rf"的?[前后](?P<count>{COUNT})(?P<unit>天)", _vague),
    (rf"(?:那一?|所在的?)个?(?P<unit>{WEEK}|月)", _around),
    (rf"以来|至今|到现在|到目前| (?:(?:to|till?|until) (?:now|date)|so far){R}", _since),
    (
        rf"[以之][前后]|前后|左右|同期| (?:after next|before last|week(?! [a-z0-9])"
        rf"|onwards?|at the (?:latest|earliest)|or (?:so|later|earlier|after|before)){R}",
        _vague,
    ),
    (r"[年月]?[初底末]|中(?![午国心])|[前后]半|[上下]半月|[早晚]些时候|[前后](?![台端往去来])", _vague_if_long),
]
# After a sum, "a month" is a rate: £50 a month from March.
_NO_RATE = r"(?!(?:(?<=[0-9\1] )|(?<=[0-9]k ))an? )"
_FROM: tuple[str, _Edge] = (rf"{_NO_RATE}(?P<count>{COUNT}) (?P<unit>{UNIT}) from ", _offset)
_ENDING = [(re.compile(f"(?:{pattern})$"), edge) for pattern, edge in (_FROM, *_BEFORE)]
# "A week from Monday" may be a week long, or a week later.
_WEEKS_FROM = re.compile(rf"(?<!for ){COUNT} (?:week|month)s? from $")
_WEEK_OF = re.compile(rf"{L}(?:(?:the )?week (?:of|commencing|beginning)|w/c) $")
_STARTING = [(re.compile(pattern), edge) for pattern, edge in _AFTER]


def with_edges(mention: Mention, text: str, speaker: Speaker, room: tuple[int, int]) -> Mention:
    """`room` is the stretch of text that no other mention has taken."""
    # Where days off are counted, "3 days from Monday" is a length and not the Thursday.
    before = _ENDING[1:] if speaker.is_working_day else _ENDING
    if speaker.wants_period and not speaker.is_working_day:
        before = [(_WEEKS_FROM, _vague), *_ENDING[1:]]
    for pattern, edge in before:
        if match := pattern.search(text, max(room[0], mention.start - _REACH), mention.start):
            mention = replace(_applied(edge, match, mention, speaker), start=match.start(), end=mention.end)
    for pattern, edge in _STARTING:
        if match := pattern.match(text, mention.end, room[1]):
            return replace(_applied(edge, match, mention, speaker), start=mention.start, end=match.end())
    return mention


def as_its_week(mention: Mention, text: str, speaker: Speaker) -> Mention:
    """ "The week of 4 January" is a week before anything is joined to it, so that weekdays can lie in it."""
    words = _WEEK_OF.search(text, max(0, mention.start - _REACH), mention.start)
    if not words or mention.grain != "day" or mention.weak or mention.is_weekday:
        return mention
    try:
        week = fixed("week", unit_around(pinned(mention, speaker).first_day, "week"))
    except FAILURES:
        week = UNCLEAR
    return replace(week, start=words.start(), end=mention.end)


def _applied(edge: _Edge, match: re.Match[str], mention: Mention, speaker: Speaker) -> Mention:
    try:
        return edge(match, mention, speaker)
    except FAILURES:
        return UNCLEAR
