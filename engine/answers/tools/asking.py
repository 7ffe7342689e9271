"""What a message, with those that it goes on from, asks of one declared question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from config.people import Person
from config.settings import Office
from engine.answers.base import Query
from engine.answers.tools.matching import Matcher
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.others import possible_names, read_others, speaks_of_oneself
from engine.nlp.people import read_people
from engine.nlp.remaining import LEFT
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.reader import InputReader

_CLAUSE_BREAK = re.compile(r"[,;!?。] ?|\. | [-–—] |\bso\b")
# A clause with fewer words may narrow the question, as "for last year" does.
_SHORTEST_ASIDE = 2


@dataclass(frozen=True)
class Asked:
    # Normalised, the newest first.
    texts: Sequence[str]
    # Those whom it asks about, if not the asker. None stands for someone whom the directory cannot tell.
    others: Sequence[Person | None]
    share: float
    # False if some words are left over, which may yet be among the choices that a tool gives.
    is_explained: bool


@dataclass(frozen=True)
class _Said:
    text: str
    words: frozenset[str]
    # Empty for the asker, and None if it speaks of nobody.
    others: list[Person | None] | None


@dataclass(frozen=True)
class Listener:
    matcher: Matcher
    reader: InputReader
    offices: Mapping[str, Office]
    query: Query

    def asked(self) -> Asked | None:
        chain: list[_Said] = []
        for text in (self.query.text, *self.query.earlier):
            chain.append(said := self._heard(text))
            share = self.matcher.share(said.words)
            # "How much is left?" could be about anything.
            has_subject = said.words - {LEFT} or said.others is not None
            if share and has_subject and self.matcher.is_asked_alike(said.words, self.query.act):
                further = map(self._heard, self.query.earlier[len(chain) - 1 :])
                others = next((one.others for one in (*chain, *further) if one.others is not None), [])
                is_explained = all(self.matcher.explains(one.words) for one in chain)
                return Asked([one.text for one in chain], others, share, is_explained)
        return None

    @property
    def _today(self) -> date:
        return self.reader.setting.today(self.query.now)

    def _heard(self, typed: str) -> _Said:
        text = self._with_office_ids(self.matcher.respelt(normalise(typed)))
        places, others = self._people_in(text, typed)
        rest = blank(text, places, " ")
        words = self._words_of(rest)
        if self.matcher.share(words) and not self.matcher.explains(words):
            rest = ", ".join(clause for clause in _CLAUSE_BREAK.split(rest) if not self._is_an_aside(clause))
            text, words = rest, self._words_of(rest)
        return _Said(text, words, others if others or speaks_of_oneself(text) else None)

    def _words_of(self, text: str) -> frozenset[str]:
        return self.matcher.words_of(normalise(text), self.reader, self._today)

    def _is_an_aside(self, clause: str) -> bool:
        """Such as "I'm planning a wedding", which says why they ask."""
        words = self._words_of(clause)
        if self.matcher.explains(words) or len(words) < _SHORTEST_ASIDE * (1 if clause.isascii() else 2):
            return False
        return read_act(clause).act not in QUESTIONS | {Act.FOLLOW_UP, Act.CORRECTION, Act.REPEAT}

    def _people_in(self, text: str, typed: str) -> tuple[list[Span[object]], list[Person | None]]:
        # Who may be asked about is then for the tool to say.
        if any(kind.names_someone for kind in self.reader.inputs.values()):
            return [], []
        named = read_people(text, self.reader.setting.directory)
        values = self.reader.values_in(text, self._today, self.reader.inputs)
        strangers = places_of(filter(self.matcher.is_new, possible_names(typed)), text)
        unnamed = [span for span in (*read_others(text), *strangers) if not any(map(span.overlaps, [*named, *values]))]
        others = [person for span in named for person in span.value if person.id != self.query.person.id]
        return [*named, *unnamed], [*others] if named else [None] * len(unnamed)

    def _with_office_ids(self, text: str) -> str:
        """Tools know an office by its id alone."""
        for name, office in self.offices.items():
            for span in reversed(places_of(office.also_called, text)):
                text = f"{text[: span.start]} {name.lower()} {text[span.end :]}"
        return normalise(text)
