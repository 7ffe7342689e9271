"""What a message, with those that it goes on from, asks of one declared question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from config.people import Person
from config.settings import Office
from engine.answers.base import Query
from engine.answers.tools.matching import Matcher
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.framing import clauses_of, gives_a_purpose, without_frame, without_idioms
from engine.nlp.others import possible_names, read_others, speaks_of_oneself
from engine.nlp.people import read_people
from engine.nlp.remaining import LEFT
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.reader import InputReader

# 有没有 only asks, and denies nothing that follows it.
_OR_NOT = re.compile(r"(\w)[不没]\1")
# What follows is the object of the asker's own doing.
_MAY_I = re.compile(r"(?:can|may|could|should|must|do) i \w+ (?:with |to )?")
_OWNS = re.compile(r"(?:['’]s|\bhis|\bher|\btheir)$")
# A clause with fewer words may narrow the question, as "for last year" does.
_SHORTEST_ASIDE = 2
# One that is this likely to ask something is part of the question.
_ASKS = 0.7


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
            # "How much is left?" could be about anything, and "how much am I owed?" asks for no balance.
            has_subject = said.words - {LEFT} or (said.others is not None and self.query.act == Act.BALANCE)
            if share and has_subject and self.matcher.is_asked_alike(said.words, text):
                further = map(self._heard, self.query.earlier[len(chain) - 1 :])
                others = next((one.others for one in (*chain, *further) if one.others is not None), [])
                is_explained = all(self.matcher.explains(one.words) for one in chain)
                # A follow-up that names the subject afresh, and no value, is not about the value before it.
                is_afresh = chain[0].words and self.matcher.is_only_its_subject(chain[0].words)
                return Asked([one.text for one in chain[: 1 if is_afresh else None]], others, share, is_explained)
        return None

    @property
    def _today(self) -> date:
        return self.reader.setting.today(self.query.now)

    def _heard(self, typed: str) -> _Said:
        text = self._with_office_ids(self.matcher.respelt(_OR_NOT.sub(r"\1", without_idioms(normalise(typed)))))
        whole = self._said(text, typed)
        if self.matcher.explains(whole.words) and not whole.others:
            return whole
        clauses = [clause for clause in clauses_of(text) if not self._is_an_aside(self._said(clause, typed))]
        point = self._said(", ".join(clauses), typed)
        # In "my probation is nearly over, how many days are left?", only the aside says what it is about.
        if point.others is None and not self.matcher.speaks_of_it(whole.words):
            return whole
        bare = self._said(", ".join(map(without_frame, clauses)), typed)
        is_in_the_way = point.others or not self.matcher.explains(point.words)
        said = bare if is_in_the_way and self.matcher.has_a_subject(bare.words) else point
        # If the question itself says "I", whoever else was spoken of only wants to know.
        return said if said.others == [] else replace(said, others=whole.others)

    def _said(self, text: str, typed: str) -> _Said:
        places, others = self._people_in(text, typed)
        words = self._words_of(blank(text, places, " "))
        return _Said(text, words, others if others or speaks_of_oneself(text) else None)

    def _words_of(self, text: str) -> frozenset[str]:
        return self.matcher.words_of(normalise(text), self.reader, self._today)

    def _is_an_aside(self, clause: _Said) -> bool:
        """Such as "I'm planning a wedding", which says why they ask."""
        is_short = len(clause.words) < _SHORTEST_ASIDE * (1 if clause.text.isascii() else 2)
        if self.matcher.explains(clause.words) or (is_short and not speaks_of_oneself(clause.text)):
            return False
        asks = read_act(clause.text).of(*QUESTIONS, Act.FOLLOW_UP, Act.CORRECTION, Act.REPEAT)
        return asks < _ASKS or gives_a_purpose(clause.text)

    def _people_in(self, text: str, typed: str) -> tuple[list[Span[object]], list[Person | None]]:
        # Who may be asked about is then for the tool to say.
        if any(kind.names_someone for kind in self.reader.inputs.values()):
            return [], []
        named = read_people(text, self.reader.setting.directory)
        values = self.reader.values_in(text, self._today, self.reader.inputs)
        strangers = places_of(filter(self.matcher.is_new, possible_names(typed)), text)
        known = [*named, *values, *places_of(map(str.lower, self.offices), text)]
        owners = [span for span in read_others(text) if self._may_be_asked_about(text, span)]
        unnamed = [span for span in (*owners, *strangers) if not any(map(span.overlaps, known))]
        others = [person for span in named for person in span.value if person.id != self.query.person.id]
        return [*named, *unnamed], [*others] if named else [None] * len(unnamed)

    def _may_be_asked_about(self, text: str, someone: Span[None]) -> bool:
        """Not the wife in "can I bring my wife?". She stays among the words, and makes it another question."""
        words = text[someone.start : someone.end]
        is_an_object = _MAY_I.fullmatch(text, 0, someone.start) and not (_OWNS.search(words) or clauses_of(text)[1:])
        return not (is_an_object or self.matcher.is_its_own_thing(words))

    def _with_office_ids(self, text: str) -> str:
        """Tools know an office by its id alone."""
        for name, office in self.offices.items():
            for span in reversed(places_of(office.also_called, text)):
                text = f"{text[: span.start]} {name.lower()} {text[span.end :]}"
        return normalise(text)
