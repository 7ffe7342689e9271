"""From a sentence to the periods that it names outright."""

import re
from dataclasses import replace
from functools import lru_cache

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.calendar import Period, Speaker
from engine.nlp.when.clocks import with_clocks
from engine.nlp.when.days import DATES, DAYS, LOOSE_DAYS
from engine.nlp.when.edges import as_its_week, with_edges
from engine.nlp.when.joins import joined, part_of, ranged, same_day, with_half
from engine.nlp.when.leftovers import is_doubtful
from engine.nlp.when.mentions import FAILURES, UNCLEAR, Mention, Reader, Rule, pinned
from engine.nlp.when.units import UNITS, WINDOWS
from engine.nlp.when.words import NOT_MONEY, START, TH

# What stands in the text for a time of day that has been read. Beside one, "Sat" and "15th" are surely days.
CLOCK = "\2"
# 12.5的 and 12-05 may be a date or a sum.
_DOUBTFUL: Rule = (
    rf"{START}(?:[0-9]{{1,2}}[-.][0-9]{{1,2}}(?=的|那天|当天)|(?:0[1-9]|1[0-2])-[0-3][0-9]{NOT_MONEY}"
    r"(?!(?:th|st|nd|rd)|[日号月]| ?(?:in |of )?(?:this|next|last) month))",
    lambda *_: UNCLEAR,
)
_OFF = lazy_pattern(r" off\b")
_VAGUE_PART = lazy_pattern(r"\b(?:early|mid|late|(?:beginning|start|middle|end) of)[ -]$")
# "Yesterdays taxi" and "last Fridays lunch" lack an apostrophe, while "on Fridays" are many days.
_NO_APOSTROPHE = lazy_pattern(
    r"(?:(?<=yesterday)|(?<=today)|(?<=tomorrow)|(?<=tonight)|(?<=last night)|(?<=this morning)|(?<=this evening)"
    r"|(?<=this afternoon)|(?<=last week)|(?<=this week)|(?<=next week)|(?<=last month)|(?<=this month))s\b"
    r"|(?:(?<=[mf][or][ni]day)|(?<=[er]sday)|(?<=urday)|(?<=sunday))s"
    r"(?= (?!(?:off|only|and|or|at|in|on|from|for|until|till|to|as|are"
    r"|i|we|so|but|the|this|next|because|if|starting|please)\b)[a-z])"
)
# Earlier rules take their words first.
_RULES = [(lazy_pattern(pattern), read) for pattern, read in (*WINDOWS, *DATES, *DAYS, *UNITS, _DOUBTFUL, *LOOSE_DAYS)]


def named_periods(text: str, speaker: Speaker) -> list[Span[Period | None]]:
    mentions = joined(_mentions(text, speaker), part_of, text, speaker)
    mentions = [as_its_week(mention, text, speaker) for mention in mentions]
    mentions = with_clocks(joined(mentions, same_day, text, speaker), text)
    mentions = [with_half(mention, text) for mention in mentions]
    mentions = joined(joined(mentions, ranged, text, speaker), part_of, text, speaker)
    kept = list(filter(None, (_standing_alone(mention, text) for mention in mentions)))
    found: list[Span[Period | None]] = []
    for index, mention in enumerate(kept, 1):
        room = (found[-1].end if found else 0, kept[index].start if index < len(kept) else len(text))
        whole = with_edges(mention, text, speaker, room)
        try:
            period = None if is_doubtful(whole, text, speaker, room) else pinned(whole, speaker)
            found.append(Span(whole.start, whole.end, period))
        except FAILURES:
            found.append(Span(whole.start, whole.end, None))
    return found


def _mentions(text: str, speaker: Speaker) -> list[Mention]:
    found = []
    for match, read in _matches(text):
        try:
            mention = read(match, speaker)
        except FAILURES:
            mention = UNCLEAR
        found.append(replace(mention, start=match.start(), end=match.end()))
    return found


@lru_cache(maxsize=32)
def _matches(text: str) -> tuple[tuple[re.Match[str], Reader], ...]:
    """In order. They are the same whoever speaks, and routing and reading each search one message several times."""
    found = []
    # Words in a title name no time.
    text = re.sub(r"《[^《》]{1,40}》", lambda title: "\0" * len(title[0]), text)
    text = _NO_APOSTROPHE.sub(" ", text)
    for pattern, read in _RULES:
        for match in pattern.finditer(text):
            found.append((match, read))
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    return tuple(sorted(found, key=lambda pair: pair[0].start()))


def _standing_alone(mention: Mention, text: str) -> Mention | None:
    if not mention.weak:
        return mention
    said, before = text[mention.start : mention.end], text[max(0, mention.start - 16) : mention.start]
    if mention.is_weekday and re.search(r"\b(?:on|from|until|till|off) $", before):
        return mention
    # These short forms are no words or names.
    if said in ("tues", "weds", "thur", "thurs", "fri") or (mention.is_weekday and _OFF.match(text, mention.end)):
        return mention
    is_timed = re.match(f",? (?:from |at )?{CLOCK}", text[mention.end :]) or re.search(f"{CLOCK},? (?:on )?$", before)
    if is_timed and (mention.is_weekday or re.fullmatch(f"[0-9]+{TH}", said)):
        return mention
    # Ordinals with nothing beside them count nothing else.
    if re.fullmatch(rf"(?:[0-9]+{TH}|and|to|the|\W)+", text):
        return mention
    if said.startswith("the ") and not mention.fits and before.endswith(" of "):
        return mention
    # "Wed" alone is probably about time, though not surely enough to act on. "Sat" and "sun" are mostly words.
    doubtful = (mention.is_weekday and said not in ("sat", "sun")) or (
        mention.grain in ("week", "some") and mention.fits
    )
    if doubtful or (mention.grain in ("month", "year") and _VAGUE_PART.search(before)):
        return replace(UNCLEAR, start=mention.start, end=mention.end)
    return None
