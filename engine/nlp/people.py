"""People of the directory in a sentence: by name, id, e-mail address or mention."""

import re
from collections.abc import Iterator

from config.lazy import lazy_pattern
from config.people import Directory, Person
from engine.nlp.spans import Span, normalise_known
from engine.nlp.surnames import CHINESE_COMPOUND, ENGLISH, HAN, is_ordinary_word

_EDGE_BEFORE = lazy_pattern(r"(?<![a-z0-9_@])(?<![a-z0-9][.'-])")
_EDGE_AFTER = lazy_pattern(r"(?![a-z0-9_@]|[.-][a-z0-9]|'t)")
_ADDRESSED = lazy_pattern(r"(?:@|\bid:? ?|工号:? ?)$")
_ABOUT_A_PERSON = lazy_pattern(
    r"(?:\b(?:with|ask|tell|cc|invite|behalf of|approver is|manager is) |[给找跟和让请帮由])$"
)
_ON_BEHALF = lazy_pattern(r"(?:\b(?:for|behalf of) |[帮替代])$")
_AND_OTHERS = lazy_pattern(r" and |'s |[和跟与,]|[让叫]我| (?:asked|told|said)\b")
_NEXT_WORD = lazy_pattern(r" ([a-z]+)")


class _NameIndex:
    """Finding names costs the same however many people there are."""

    def __init__(self, directory: Directory) -> None:
        # By the words, and then by the kind of name that they are.
        self._people: dict[str, dict[str, list[Person]]] = {}
        self._lengths: dict[str, set[int]] = {}
        for person in directory:
            for kind, words in _ways_to_name(person):
                self._people.setdefault(words, {}).setdefault(kind, []).append(person)
                self._lengths.setdefault(words[0], set()).add(len(words))

    def matches(self, text: str) -> Iterator[tuple[int, int, list[Person]]]:
        for start, character in enumerate(text):
            for length in self._lengths.get(character, ()):
                end = start + length
                if end > len(text):
                    continue
                for kind, people in self._people.get(text[start:end], {}).items():
                    if _is_a_name(text, start, end, kind):
                        yield start, end, people


def read_people(text: str, directory: Directory) -> list[Span[tuple[Person, ...]]]:
    """Longer names win. Where words fit several people, all of them are given, and the speaker must be asked."""
    places: dict[tuple[int, int], dict[str, Person]] = {}
    for start, end, people in directory.index(_NameIndex).matches(text):
        places.setdefault((start, end), {}).update((person.id, person) for person in people)
    found, taken = [], set[int]()
    for start, end in sorted(places, key=lambda place: place[0] - place[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            found.append(Span(start - text.endswith("@", 0, start), end, tuple(places[start, end].values())))
    return sorted(found, key=lambda span: span.start)


def spoken_for(text: str, directory: Directory) -> list[Person]:
    """Those whom the sentence is about: "book leave for Oliver", 林梅明天请假."""
    return [
        person
        for span in read_people(text, directory)
        if _ON_BEHALF.search(text, 0, span.start) or span.start == 0
        if not _AND_OTHERS.match(text, span.end)
        for person in span.value
    ]


def is_about_a_mention(text: str) -> bool:
    """As `spoken_for`, for a mention of someone who may not be in the directory."""
    mentions = re.finditer(r"@(?!errand\b)[^\W\d]", text)
    return any(at.start() == 0 or _ON_BEHALF.search(text, 0, at.start()) for at in mentions)


def _ways_to_name(person: Person) -> Iterator[tuple[str, str]]:
    name = normalise_known(person.name)
    ways = [("whole", name), ("whole", person.email.lower()), ("short", normalise_known(person.id))]
    ways += [("account", account.lower()) for account in person.accounts.values()]
    if " " in name:
        ways.append(("short", name.split()[0]))
    elif name and not HAN.match(name):
        ways[0] = ("short", name)
    # A given name of one character is too often part of another word.
    elif len(given := name[2 if name[:2] in CHINESE_COMPOUND else 1 :]) == 2:
        ways.append(("short", given))
    return (way for way in ways if way[1])


def _is_a_name(text: str, start: int, end: int, kind: str) -> bool:
    words, before = text[start:end], text[max(0, start - 16) : start]
    mention = bool(re.search(r"(?<![a-z0-9._-])@$", before))
    if not HAN.match(words[0]) and not (mention or _EDGE_BEFORE.match(text, start)):
        return False
    if not HAN.match(words[-1]) and not _EDGE_AFTER.match(text, end):
        return False
    if kind == "whole" or mention or words == text:
        return True
    if kind == "account":
        return False
    if len(words) < 2 or words.isdigit():
        return bool(_ADDRESSED.search(before))
    if is_ordinary_word(words):
        return bool(_ABOUT_A_PERSON.search(before)) and not HAN.match(words)
    # "Tom Baker" is not the directory's Tom Price.
    following = _NEXT_WORD.match(text, end)
    return not (following and following[1] in ENGLISH and not is_ordinary_word(following[1]))
