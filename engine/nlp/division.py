"""One division of a message among its readers, so that no stretch of it is read as two things."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from config.lazy import lazy_pattern
from engine.nlp.dates import Speaker, read_dates
from engine.nlp.durations import read_lengths
from engine.nlp.identifiers import Identifier, read_identifiers
from engine.nlp.numbers import CHINESE
from engine.nlp.prices import Figure, read_figures
from engine.nlp.rooms import read_rooms
from engine.nlp.spans import Span, blank
from engine.nlp.times.clocks import Clock, read_clocks
from engine.nlp.tokens import inner_places, text_beside

_NUMERAL = lazy_pattern(f"[0-9{CHINESE}]")
# The grammar of dates marks its own finds with \0.
_TAKEN = "\1"

Spans = Sequence[Span[Any]]


@dataclass(frozen=True)
class Division:
    """Normalised text, and who holds which part. A reader sees the text without what the others hold."""

    text: str
    # Numbers in digits with their currency. Nothing takes part of one.
    prices: Spans
    identifiers: Sequence[Span[Identifier]]
    # Terms and people, by who looked for them.
    names: Mapping[str, Spans]
    dates: Spans
    # Where a value ends inside a number, which can then be divided in two ways: 上周三十五块, 房间302，200元.
    tears: frozenset[int]

    @property
    def all_names(self) -> list[Span[Any]]:
        return [span for spans in self.names.values() for span in spans]

    @property
    def sure_identifiers(self) -> list[Span[Identifier]]:
        return [span for span in self.identifiers if span.value.is_sure]

    def for_dates(self) -> str:
        """A name keeps a date that is only part of it (周一鸣), but shares one that is all of it (a term "Friday")."""
        holders = [name for name in self.all_names if any(name.holds_more_than(date) for date in self.dates)]
        return blank(self.text, [*self.prices, *self.sure_identifiers, *holders], _TAKEN)

    def for_durations(self) -> str:
        return blank(self.text, [*self.prices, *self.sure_identifiers, *self._names_with_figures()], _TAKEN)

    def for_numbers(self, kept: Collection[str] = ("after",)) -> str:
        """With the identifiers left in, since a number input may want one, and so are the `kept` kinds of rooms."""
        names = [*self.all_names, *self.sure_identifiers]
        dates = [date for date in self.dates if not any(name.holds_more_than(date) for name in names)]
        clocks = [clock for clock in self.clocks if not clock.value.is_doubtful]
        rooms = [room for room in self.rooms if room.value not in kept]
        return blank(self.text, [*dates, *clocks, *rooms, *self._names_with_figures()])

    @cached_property
    def rooms(self) -> list[Span[str]]:
        return read_rooms(blank(self.text, self.prices, _TAKEN))

    @cached_property
    def clocks(self) -> Sequence[Span[Clock]]:
        return read_clocks(blank(self.text, [*self.prices, *self.sure_identifiers, *self.rooms], _TAKEN))

    def _names_with_figures(self) -> list[Span[Any]]:
        return [span for span in self.all_names if _NUMERAL.search(self.text, span.start, span.end)]


def divide(text: str, speaker: Speaker, names: Mapping[str, Spans]) -> Division:
    """`names` has every place where a term or a person may be named. Those that take from another value are dropped."""
    inner, prices = inner_places(text), _prices(text)
    dates = read_dates(blank(text, prices, _TAKEN), speaker)
    lengths = read_lengths(blank(text, dates))
    labelled = _identifiers(text)
    identifiers = [span for span in labelled if _is_free(span, prices, [*dates, *lengths])]
    dates = [date for date in dates if not any(span.holds(date) for span in identifiers)]
    claimed = [span for spans in names.values() for span in spans]
    whole = [span for span in claimed if span.start not in inner and span.end not in inner]

    def stands(name: Span[Any]) -> bool:
        if any(other.holds_more_than(name) for other in whole):
            return False
        if any(name.overlaps(other) and not name.holds(other) for other in (*prices, *lengths)):
            return False
        if any(name.holds(price) and price.holds(name) for price in prices):
            return False
        cut = [date for date in dates if name.overlaps(date) and not name.holds(date)]
        return not any(_NUMERAL.search(text, max(name.start, date.start), min(name.end, date.end)) for date in cut)

    standing = {reader: [span for span in spans if span in whole and stands(span)] for reader, spans in names.items()}
    tears = {date.end for date in dates if date.end in inner and not text[date.end].isascii()}
    # Chinese puts no space after a comma, so one between digits may end a label's number or group a sum's thousands.
    tears |= {span.end for span in (*labelled, *claimed) if _ends_at_comma(span, text) and span.end in inner}
    return Division(text, prices, identifiers, standing, dates, frozenset(tears))


def _identifiers(text: str) -> list[Span[Identifier]]:
    """In "the 3rd floor at 4" and "table 7pm" the noun labels nothing."""
    if not (labelled := read_identifiers(text)):
        return []
    floors = [room for room in read_rooms(text) if text.endswith("floor", 0, room.end)]
    clocks = [clock for clock in read_clocks(text) if not clock.value.is_doubtful]
    return [
        span
        for span in labelled
        if not any(floor.start <= span.value.label_start < floor.end for floor in floors)
        and not any(clock.start <= span.start < clock.end for clock in clocks)
    ]


def _prices(text: str) -> list[Span[Any]]:
    return [span for span in read_figures(text) if _is_surely_a_price(span, text)]


def _is_surely_a_price(span: Span[Figure], text: str) -> bool:
    """In "Dec 3 euros 20" and "20 GBP 3 Dec" the currency may belong to either number, so the dates decide."""
    figure, (before, after) = span.value, text_beside(text, span.start, span.end)
    if not (figure.names and figure.number[0].isascii()) or re.search(r"[0-9][-/]$", before):
        return False
    if figure.before:
        return not re.search(r"[0-9] $", before)
    return not (text[span.end - 1].isascii() and re.match(r" ?[0-9]", after))


def _is_free(identifier: Span[Identifier], prices: Spans, times: Spans) -> bool:
    """A label takes what looks like a date (单号20261205) only if it is sure, and takes all of it."""
    if any(identifier.overlaps(price) for price in prices):
        return False
    return all(identifier.value.is_sure and identifier.holds(time) for time in times if identifier.overlaps(time))


def _ends_at_comma(span: Span[Any], text: str) -> bool:
    return text.startswith(",", span.end) and not text[max(0, span.start - 1) : span.end].isascii()
