"""Which workflows a message names outright, and whether it gives what they need."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from config.workflows import Workflow
from engine.nlp.durations import read_durations
from engine.nlp.spans import blank, normalise
from engine.nlp.terms import Glossary
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.types import type_of
from ontology.rules import RuleBook

_PHRASAL_VERB = re.compile(
    r"\b((?:kick|sign|drop|knock|clock|log|call|turn|switch|pay|paid|head)[a-z]{0,4}) off\b(?! sick)"
)
_NOT_NOW = re.compile(r"(?:^ ?(?:please )?(?:don['’]?t|do not) |(?:回头|以后|改天|到时候?)再?|先不|暂不|先别)$")


class Keywords:
    """It takes normalised text."""

    def __init__(self, workflows: Mapping[str, Workflow], rulebook: RuleBook) -> None:
        self._workflows = workflows
        self._glossary = cache(lambda name: Glossary(rulebook.terms(name)))
        self._patterns = {name: _any_of(workflow.keywords) for name, workflow in workflows.items() if workflow.keywords}
        # Shorter words have too many neighbours that are words themselves.
        written = " ".join(word for workflow in workflows.values() for word in workflow.keywords)
        self._words = dict.fromkeys(re.findall("[a-z]{6,}", written.lower()))
        # Many parts of a conversation ask about the same message.
        self._named_in = lru_cache(maxsize=32)(self._find_named)

    def respelt(self, text: str) -> str:
        """With each word that is one slip away from a keyword's put right: "expence", "onbaord"."""

        def meant(match: re.Match[str]) -> str:
            typed = match[0]
            if typed in self._words:
                return typed
            return next((word for word in self._words if word[0] == typed[0] and _is_one_slip(typed, word)), typed)

        return re.sub("[a-z]{5,}", meant, text)

    def named_in(self, text: str) -> list[str]:
        return list(self._named_in(text))

    def is_put_off(self, text: str, workflow: str) -> bool:
        """Whether its keywords stand only where they are forbidden or left for later: "don't book it", 回头再订."""
        clauses = re.split("[,;。.!]", text)
        naming = [(clause, found) for clause in clauses if (found := self._keyword_in(clause, workflow))]
        return bool(naming) and all(_NOT_NOW.search(clause, 0, found.start()) for clause, found in naming)

    def _keyword_in(self, text: str, workflow: str) -> re.Match[str] | None:
        return self._patterns[workflow].search(text) if workflow in self._patterns else None

    def _find_named(self, text: str) -> list[str]:
        if not self._patterns:
            return []
        text = _with_verbs_whole(text)
        days = named_periods(text, ANYONE)
        without_times = blank(text, [*days, *read_clock_phrases(text)])
        # A time or a length may swallow a keyword's own words, as in "3 extra hours".
        readings = blank(without_times, read_durations(without_times)), blank(text, days)
        found = [
            (name, match.span())
            for name, pattern in self._patterns.items()
            for reading in readings
            for match in pattern.finditer(reading)
        ]
        standing = [name for name, own in found if not any(_swallows(span, own) for by, span in found if by != name)]
        return list(dict.fromkeys(standing))

    def share_given(self, text: str, workflow: str) -> float:
        """Of the required inputs that can be told by their form."""
        shown = [
            spec.takes_message or type_of(spec).shows_in(text, self._glossary(spec.term_class or ""))
            for spec in self._workflows[workflow].inputs.values()
            if spec.default is None and not spec.optional
        ]
        given = [is_shown for is_shown in shown if is_shown is not None]
        return sum(given) / len(given) if given else 0.0


def _swallows(other: tuple[int, int], own: tuple[int, int]) -> bool:
    """A keyword is none where its end is part of another's: 帮我报 in 帮我报修, "access" in "can't access"."""
    return other[0] < own[1] < other[1] or (other[1] == own[1] and other[0] < own[0])


def _is_one_slip(typed: str, word: str) -> bool:
    """A letter dropped, added, changed or swapped with the next, before the word's ending."""
    at = next((at for at, letter in enumerate(word) if typed[at : at + 1] != letter), len(word))
    typed, word = typed[at:], word[at:]
    swapped = typed[1::-1] + typed[2:]
    return len(word) > 1 and (word in (typed[1:], swapped) or word[1:] in (typed, typed[1:]))


def _with_verbs_whole(text: str) -> str:
    """The "off" of "kicked off on Monday" is no word by itself."""
    return _PHRASAL_VERB.sub(r"\1off", text)


def _any_of(keywords: Sequence[str]) -> re.Pattern[str]:
    """Dates and lengths may stand inside one: 请三天假, "take Friday off". A `*` is one that must."""
    keywords = [_with_verbs_whole(normalise(keyword)) for keyword in keywords]
    patterns = [r"\x00*".join(map(_part, keyword)) for keyword in keywords if not keyword.isascii()]
    gap = r"\x00*(?: | (?:the |an? )?\x00[\x00 ]*)"
    if spaced := [gap.join(map(_part, keyword.split())) for keyword in keywords if keyword.isascii()]:
        patterns.append(f"(?<![a-z])(?:{'|'.join(spaced)})(?![a-z])")
    return re.compile("|".join(patterns))


def _part(written: str) -> str:
    return r"\x00" if written == "*" else re.escape(written)
