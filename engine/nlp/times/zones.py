"""Time zones that a sentence names: "3pm London time", 北京时间, UTC+8, EST."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from babel import Locale
from babel.core import get_global

from config.lazy import lazy_pattern
from engine.nlp.everyday import ENGLISH
from engine.nlp.places import read_places
from engine.nlp.spans import Span
from engine.nlp.when.words import L, R

# The zones that one name may mean, with None for the speaker's own. Empty for a zone that is not known.
Zones = tuple[tzinfo | None, ...]

# People say GMT and EST all year, so in summer those are asked about. A figure is a fixed offset in hours.
_MEANINGS: dict[str, tuple[str | int, ...]] = {
    "gmt|格林[尼威]治": (0, "Europe/London"),
    "bst": ("Europe/London",),
    "cet": (1, "Europe/Paris"),
    "cest|central european|中欧": ("Europe/Paris",),
    "est": (-5, "America/New_York"),
    "edt|et|eastern|east coast|美东|美国东部": ("America/New_York",),
    "cst": ("Asia/Shanghai", "America/Chicago"),
    "cdt|ct|central|美中": ("America/Chicago",),
    "mst|mdt|mt|mountain": ("America/Denver", "America/Phoenix"),
    "pst": (-8, "America/Los_Angeles"),
    "pdt|pt|pacific|west coast|美西|美国西部|太平洋": ("America/Los_Angeles",),
    "ist": ("Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"),
    "hkt|sgt|东八区|国内": (8,),
    "jst|kst": (9,),
    "aest|aedt": ("Australia/Sydney", "Australia/Brisbane"),
    "eet|eest|wet|wat|npt|trt|msk|gst|pkt|ict|wib|pht|myt|awst|acst|nzst|nzdt|nzt|brt|ast|hst|akst|sast": (),
}
# Countries whose other zones nobody means.
_MAIN_ZONES = {"CN": "Asia/Shanghai", "DE": "Europe/Berlin", "ES": "Europe/Madrid", "NZ": "Pacific/Auckland"}
_OFFSET = lazy_pattern(
    rf"(?:{L}(?:utc|gmt) ?|(?<=:[0-9]{{2}}) ?(?=\+[01][0-9]:?[0-9]{{2}}))"
    rf"(?P<sign>[-+])(?P<hours>1[0-4]|0?[0-9])(?::?(?P<minutes>[0-5][0-9]))?(?![0-9])|{L}(?:utc|zulu){R}"
)
_NAME = lazy_pattern(rf"{L}(?P<name>{'|'.join(_MEANINGS)}){R}(?P<time>(?: standard| daylight)? time{R}|时间)?")
_IANA = lazy_pattern(rf"{L}(?:africa|america|asia|australia|europe|pacific)/[a-z_]+")
_TIME = lazy_pattern(rf" time(?: ?zone)?{R}|时间|时区")
_SOMEONES = lazy_pattern(
    rf"{L}(?:(?P<own>my|our)|their|his|her|local|us|[a-z]+['’]s) time{R}(?! off)"
    r"|(?:对方|当地|客户|那边|他们)的?时[间区]"
)
_ABBREVIATION = lazy_pattern(rf" ?\(?(?P<letters>[a-z]{{2,4}}t){R}")
_NO_PLACE = "over|in|on|my|our|any|some|this|that|next|last|start|end|for|of|the|double|extra|free|full|part|work|lunch"
_UNKNOWN = lazy_pattern(rf" \(?(?!(?:{_NO_PLACE}) )[a-z]+ time{R}")


def read_zones(text: str, clocks: Sequence[Span[object]]) -> list[Span[Zones]]:
    """In order. `clocks` are the times in the normalised text."""
    found: list[Span[Zones]] = []
    for span in _named(text, clocks):
        if not any(span.overlaps(other) for other in found):
            found.append(span)
    return sorted(found, key=lambda span: span.start)


def has_unknown_zone(typed: str, text: str, clocks: Sequence[Span[object]], known: Sequence[Span[object]]) -> bool:
    """Whether what follows a clock is shaped like a zone's abbreviation, and is none of the `known` spans."""
    for word in filter(None, (_ABBREVIATION.match(text, clock.end) for clock in clocks)):
        letters = word["letters"]
        is_a_word = letters in ENGLISH or any(span.overlaps(Span(*word.span("letters"), None)) for span in known)
        if not is_a_word and (letters.upper() in typed or not re.search("[aeiouy]", letters)):
            return True
    return False


def _named(text: str, clocks: Sequence[Span[object]]) -> Iterator[Span[Zones]]:
    def follows_a_clock(start: int, gap: str) -> bool:
        return any(re.fullmatch(gap, text[clock.end : start]) for clock in clocks if clock.end <= start)

    for match in _OFFSET.finditer(text):
        offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
        yield Span(*match.span(), (timezone(-offset if match["sign"] == "-" else offset) if offset else UTC,))
    for match in _IANA.finditer(text):
        yield Span(*match.span(), tuple(ZoneInfo(name) for name in _all_zones() if name.lower() == match[0]))
    for match in _NAME.finditer(text):
        is_plain = match["name"] in ("gmt", "bst", "cet", "cest", "pst", "pdt", "edt", "cst", "jst", "东八区")
        if is_plain or match["time"] or (match["name"].isascii() and follows_a_clock(match.start(), r",? ?\(?")):
            meanings = next(zones for names, zones in _MEANINGS.items() if match["name"] in names.split("|"))
            yield Span(*match.span(), tuple(map(_zone, meanings)))
    for place in read_places(text):
        if word := _TIME.match(text, place.end):
            yield Span(place.start, word.end(), _zones_of(text[place.start : place.end], place.value))
        elif follows_a_clock(place.start, r" \(?(?:in (?:the )?)?"):
            # It may only say where something takes place.
            yield Span(place.start, place.end, (None, *_zones_of(text[place.start : place.end], place.value)))
    for match in _SOMEONES.finditer(text):
        yield Span(*match.span(), (None,) if match["own"] else ())
    for clock in clocks:
        if unknown := _UNKNOWN.match(text, clock.end):
            yield Span(*unknown.span(), ())


def _zone(meaning: str | int) -> tzinfo:
    return ZoneInfo(meaning) if isinstance(meaning, str) else timezone(timedelta(hours=meaning))


def _all_zones() -> dict[str, str]:
    """Each with the code of its country."""
    return dict(get_global("zone_territories"))


def _zones_of(place: str, country: str) -> Zones:
    """A city's own zone, or else its country's if that has only one."""
    names = [name for name, code in _all_zones().items() if code == country]
    chinese = Locale("zh").time_zones
    own = [
        name
        for name in names
        if place in (name.rpartition("/")[2].replace("_", " ").lower(), chinese.get(name, {}).get("city"))
    ]
    names = own or ([_MAIN_ZONES[country]] if country in _MAIN_ZONES else names)
    return (ZoneInfo(names[0]),) if len(names) == 1 else ()
