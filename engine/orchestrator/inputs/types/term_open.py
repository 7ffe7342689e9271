"""`type: term` with `open: true`: one of its choices, or else any name, kept as it was typed."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any

from rdflib import Literal

from config.text import Language, Text
from engine.contracts.form import Field
from engine.contracts.redaction import Secret
from engine.i18n import _
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.new_names import name_in
from engine.nlp.places import read_places
from engine.nlp.remainder import remainder
from engine.nlp.spans import Span, normalise
from engine.nlp.speech_acts import is_question
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import (
    IS_THAT_IT,
    QUOTE,
    Doubt,
    Guess,
    Reading,
    Room,
    Testable,
    Unusable,
    Utterance,
    says_no_value,
)
from engine.orchestrator.inputs.types.term import MAX_NEAR, TermInput
from ontology.rules import Term

MAX_CHARACTERS = 80
_TOO_LONG = _("That is too long for a name. The most is {limit} characters.")


class OpenTerm(TermInput):
    is_closed_list = False
    model_form = QUOTE

    @classmethod
    def serves(cls, spec: Any) -> bool:
        return bool(spec.open and not spec.several)

    @property
    def is_answerable(self) -> bool:
        return True

    def hear(self, said: Utterance) -> list[Any]:
        listed = self.listed_in(said)
        if not said.asked or self.glossary.searched.named(said.text):
            return listed
        if says_no_value(said.text) or is_question(said.text):
            return []
        own = said.division.names[self.name]
        others = self.taken_by_others(said)
        if listed and not self.touching(own, said.text, others):
            return listed
        pieces = remainder(said.text, others, self.vocabulary)
        typed = [as_typed(said.text[piece.start : piece.end], said.typed) for piece in pieces]
        if len(typed) == 1 and not listed and len(typed[0].split()) <= 4:
            return [self._unless_a_slip(typed[0])]
        return [Doubt(IS_THAT_IT, [*filter(None, listed), *map(self.term_for, typed)])] if typed else listed

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        said, inside = room.said, Span(room.start, room.end, None)
        own = [span for span in said.division.names[self.name] if inside.holds(span)]
        others = self.taken_by_others(said)
        walls = [*others, *said.division.dates, *room.taken, *places_of(self.workflow.keywords, said.text)]
        words, is_closed = room.up_to([wall for wall in walls if not any(span.holds(wall) for span in own)])
        typed = as_typed(words, said.typed) if words else ""
        if (name := name_in(typed, room.side)) is None:
            return None
        is_whole = is_closed and name.end - name.start == len(typed)
        typed = typed[name.start : name.end]
        span = room.span_of(typed, None)
        if listed := [term for term in own if term.overlaps(span)]:
            # In Chinese, what touches a listed name is the next word. In "New York" it is part of another name.
            if not typed.isascii() or any(term.holds(span) for term in listed):
                return None
            return room.span_of(typed, [Doubt(IS_THAT_IT, [self.term_for(typed), *(term.value for term in listed)])])
        if place := _place_in(typed, room):
            return room.span_of(place, [self.term_for(place)])
        if not says_something(normalise(typed), self.vocabulary):
            return None
        return room.span_of(typed, [self._as_sure_as_its_cue(typed, room, is_written_so=name.value, is_whole=is_whole)])

    def _as_sure_as_its_cue(self, typed: str, room: Room, *, is_written_so: bool, is_whole: bool) -> Any:
        candidate, doubt = self._unless_a_slip(typed), Doubt(IS_THAT_IT, [self.term_for(typed)])
        if room.is_plain:
            return candidate
        if typed[0].isascii():
            if room.side == "before":
                # The first word of a clause has a capital whatever it is.
                opens = room.text.strip() == normalise(typed)
                return candidate if is_written_so and not opens else doubt
            return candidate if is_written_so else Guess(candidate, doubt)
        if room.side == "before":
            return doubt
        if len(typed) > 3 and not is_whole:
            # Nothing shows where it ends.
            return Doubt(IS_THAT_IT, [self.term_for(typed[:length]) for length in range(2, min(len(typed), 6) + 1)])
        return Guess(candidate, doubt)

    def _unless_a_slip(self, typed: str) -> Term | Doubt:
        term = self.term_for(typed)
        slips = [] if term in self.terms else self.glossary.searched.slips(typed, MAX_NEAR)
        return Doubt(IS_THAT_IT, [*slips, term]) if slips else term

    def term_for(self, typed: str) -> Term:
        words = " ".join(typed.split())
        named = self.glossary.searched.named(words)
        return named[0] if len(named) == 1 else Term(Literal(words), words, Text.same(words), (words,))

    def take_literally(self, words: str) -> list[Term]:
        return self.glossary.searched.named(words) or [self.term_for(words)]

    def default(self, today: date) -> list[Term]:
        return self.take_literally(str(self.spec.default))

    def accept(self, candidate: Term, today: date) -> Reading:
        if len(candidate.code) > MAX_CHARACTERS and candidate not in self.terms:
            raise Unusable(_TOO_LONG.format(limit=MAX_CHARACTERS))
        return super().accept(candidate, today)

    def form_field(self, typed: str, language: Language) -> Field:
        return super().form_field(typed, language).model_copy(update={"is_open": True})

    def model_choices(self, message: str) -> list[str]:
        return []

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(super().testable(columns)[""].tests)}

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool | None:
        return super().shows_in(text, terms) or None

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        yield from dict.fromkeys(shown.variants.values())


def _place_in(typed: str, room: Room) -> str | None:
    """A well-known place that touches the cue needs no capital, and no word after it to show where it ends."""
    text = normalise(typed)
    for place in read_places(text):
        touches = place.end == len(text) if room.side == "before" else place.start == 0
        if touches and (not text.isascii() or place.end - place.start == len(text)):
            return as_typed(text[place.start : place.end], typed)
    return None
