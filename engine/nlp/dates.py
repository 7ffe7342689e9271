"""Single days in a sentence. A longer period or an impossible date is reported as unclear, never passed over."""

import re
from datetime import date

from config.lazy import lazy_pattern
from engine.nlp.spans import Span, blank
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.lengths import lengths_beside, with_length
from engine.nlp.when.month_ends import read_month_ends

__all__ = ["Speaker", "read_dates", "read_last_days"]

# Only these tie a length to a day. In "starts on Monday, 3 days a week" the day stands.
_LASTING = lazy_pattern(r"(?:[起请休假年病事调的共连]|开始| |off|leave|from|for|starting){0,12}")
# "£70 a week from Monday" lasts no one week. A sum that has been read stands as \1.
_RATE = lazy_pattern(r"(?:\x01|[0-9]k?)(?: a | ?一.)$")


def read_last_days(text: str, speaker: Speaker) -> list[Span[date | None]]:
    """For a date on which something ends, "until Friday" is Friday and the end of a month is its last day."""
    ends = read_month_ends(text, speaker)
    rest = re.sub(r"\b(?:until|till?|through)\b", lambda word: " " * len(word[0]), blank(text, ends, " "))
    return sorted([*ends, *read_dates(rest, speaker)], key=lambda span: span.start)


def read_dates(text: str, speaker: Speaker) -> list[Span[date | None]]:
    named = named_periods(text, speaker)
    if len(named) == 1:
        day = named[0]
        for length in lengths_beside(text, named):
            gap = text[min(day.end, length.end) : max(day.start, length.start)]
            if length.end < day.end and _RATE.search(text, 0, length.start + 2):
                continue
            # Half of a day is still that day.
            if length.value.unit.endswith(("day", "week")) and length.value.count != 0.5 and _LASTING.fullmatch(gap):
                named = [with_length(day, length, speaker)]
    return [
        Span(span.start, span.end, period.first_day if period and period.first_day == period.last_day else None)
        for span in named
        for period in (span.value,)
    ]
