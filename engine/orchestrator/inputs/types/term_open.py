"""`type: term` with `open: true`: one of its choices, or else any name, kept as it was typed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from rdflib import Literal

from config.text import Language, Text
from engine.contracts.form import Field
from engine.contracts.redaction import Secret
from engine.i18n import _
from engine.nlp.acts.reading import is_question
from engine.nlp.cities import is_city, is_in_passing, is_on_the_way_home, read_cities
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.new_names import is_one_name, name_in, with_and
from engine.nlp.remainder import remainder
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, PEOPLE, QUOTE, says_no_value
from engine.orchestrator.inputs.types.term import MAX_NEAR, TermInput
from engine.orchestrator.inputs.values import Doubt, Guess, Reading, Room, Testable, Unusable, Utterance
from ontology.rules import Term

MAX_CHARACTERS = 80
_MOST_CITIES = 50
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

    @cached_property
    def _lists_cities(self) -> bool:
        """Whether most of its choices are cities, so that any other city is one too."""
        sample = self.terms[:20]
        return 2 * sum(any(is_city(normalise(word)) for word in term.words) for term in sample) > len(sample)

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        listed = super().names_in(text, typed, is_sole=is_sole)
        cities = read_cities(text)[:_MOST_CITIES] if self._lists_cities else []
        others = [city for city in cities if not any(span.holds(city) for span in listed)]
        found = [
            Span(city.start, city.end, self.term_for(as_typed(text[city.start : city.end], typed))) for city in others
        ]
        found += [span for span in listed if not any(city.overlaps(span) for city in others)]
        return sorted(found, key=lambda span: span.start)

    def hear(self, said: Utterance) -> list[Any]:
        listed = self.listed_in(said)
        if not said.asked or self.glossary.searched.named(said.typed):
            return listed
        if says_no_value(said.text) or is_question(said.text):
            return []
        own = said.division.names[self.name]
        others = self.taken_by_others(said)
        if listed and not self.touching(own, said.text, others):
            return listed
        pieces = remainder(said.text, others, self.vocabulary)
        typed = [as_typed(said.text[piece.start : piece.end], said.typed) for piece in pieces]
        if len(typed) == 1 and not listed and is_one_name(typed[0]):
            return [self._unless_a_slip(typed[0])]
        return [Doubt(IS_THAT_IT, [*filter(None, listed), *map(self.term_for, typed[:MAX_NEAR])])] if typed else listed

    def is_aside(self, value: Span[Any], said: Utterance) -> bool:
        is_repeated = said.text.count(said.text[value.start : value.end]) > 1
        return self._lists_cities and is_repeated and is_on_the_way_home(value, said.text)

    def left_over(self, said: Utterance, marked: Mapping[str, Sequence[Any]]) -> list[Any]:
        """Of two cities, the second is where someone goes: the only other one, once the first has its cue."""
        family = [name for name, other in self.siblings.items() if other.family == self.family]
        origin = marked.get(family[0], ())
        if not self._lists_cities or family[1:] != [self.name] or (origin and isinstance(origin[0], Doubt)):
            return []
        # Beside its days, a lone city is no correction of either, and where one starts from goes without saying.
        if not (origin or (said.division.dates and self.siblings[family[0]].spec.default_from)):
            return []
        others = [city for city in said.division.names[self.name] if not origin or city.value.code != origin[0].code]
        is_sole = len({city.value.code for city in others}) == 1
        return [others[0].value] if is_sole and not any(is_in_passing(city, said.text) for city in others) else []

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        said, inside = room.said, Span(room.start, room.end, None)
        own = [span for span in said.division.names[self.name] if inside.holds(span)]
        others = self.taken_by_others(said)
        walls = [*others, *said.division.dates, *room.taken, *places_of(self.workflow.keywords, said.text)]
        words, _is_closed = room.up_to([wall for wall in walls if not any(span.holds(wall) for span in own)])
        typed = as_typed(words, said.typed) if words else ""
        if (name := name_in(typed, room.side)) is None:
            return None
        longer = None if self.spec.several else with_and(typed, name, room.side)
        whole, typed = longer and typed[longer.start : longer.end], typed[name.start : name.end]
        if longer and whole and len(whole) <= MAX_CHARACTERS and not own:
            terms = [self.term_for(whole), self.term_for(typed)]
            return room.span_of(whole, terms[:1] if longer.value else [Doubt(IS_THAT_IT, terms)])
        span = room.span_of(typed, None)
        if listed := [term for term in own if term.overlaps(span)]:
            # What touches a Chinese city is the next word. In "London Ontario" and 华为云 it is part of the name.
            if (self._lists_cities and not typed.isascii()) or any(term.holds(span) for term in listed):
                return None
            return room.span_of(typed, [Doubt(IS_THAT_IT, [self.term_for(typed), *(term.value for term in listed)])])
        if not says_something(normalise(typed), self.vocabulary):
            return None
        if len(typed) > MAX_CHARACTERS:
            return None
        return room.span_of(typed, [self._as_sure_as_its_cue(typed, room, is_written_so=name.value)])

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        known = [span for span in said.division.names[self.name] if span.overlaps(place)]
        if len(typed) > MAX_CHARACTERS or self.is_aside(place, said):
            return []
        if not known:
            return [self._unless_a_slip(typed)]
        is_in_doubt = (
            self._lists_cities and is_in_passing(place, said.text) and not said.text.endswith("from ", 0, place.start)
        )
        if known[0].holds(place) and not is_in_doubt:
            return [span.value for span in known]
        return [Doubt(IS_THAT_IT, [*(span.value for span in known), self.term_for(typed)])]

    def _as_sure_as_its_cue(self, typed: str, room: Room, *, is_written_so: bool) -> Any:
        candidate, doubt = self._unless_a_slip(typed), Doubt(IS_THAT_IT, [self.term_for(typed)])
        if room.is_plain:
            return candidate
        if any(person.overlaps(room.span_of(typed, None)) for person in room.said.division.names.get(PEOPLE, ())):
            return doubt
        if typed[0].isascii():
            if room.side == "before":
                # The first word of a clause has a capital whatever it is.
                opens = room.text.strip() == normalise(typed)
                return candidate if is_written_so and not opens else doubt
            return candidate if is_written_so else Guess(candidate, doubt)
        if room.side == "before":
            return doubt
        end = room.span_of(typed, None).end
        if any(word.start == end for word in places_of(self.workflow.keywords, room.said.text)):
            return candidate
        if len(typed) > 3:
            # Nothing shows where it ends.
            return Doubt(IS_THAT_IT, [self.term_for(typed[:length]) for length in range(2, min(len(typed), 6) + 1)])
        return Guess(candidate, doubt)

    def _unless_a_slip(self, typed: str) -> Term | Doubt:
        term = self.term_for(typed)
        if self.glossary.searched.named(term.code):
            return term
        # In a long list, a part of a name is more likely than a new one.
        near = self.glossary.searched.slips(typed, MAX_NEAR) or self.holding(typed)
        return Doubt(IS_THAT_IT, [*near, term]) if near else term

    def term_for(self, typed: str) -> Term:
        words = " ".join(typed.split())
        named = self.glossary.searched.named(words) or self.glossary.searched.named(words.removesuffix("市"))
        return named[0] if len(named) == 1 else Term(Literal(words), words, Text.same(words), (words,))

    def take_literally(self, words: str) -> list[Term]:
        return self.glossary.searched.named(words) or [self.term_for(words)]

    def default(self, today: date) -> list[Term]:
        return self.take_literally(str(self.spec.default))

    def accept(self, candidate: Term, today: date) -> Reading:
        if len(candidate.code) > MAX_CHARACTERS and not self.glossary.searched.named(candidate.code):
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
