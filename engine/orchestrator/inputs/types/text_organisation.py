"""`type: text` with `holds: organisation`: the name of a company or an authority, which often needs no cue."""

from collections.abc import Sequence
from typing import Any

from engine.nlp.cities import is_city
from engine.nlp.fillers import says_something
from engine.nlp.organisations import is_common, read_organisations
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, PEOPLE
from engine.orchestrator.inputs.types.text import TextInput
from engine.orchestrator.inputs.values import Doubt, Room, Utterance


class OrganisationText(TextInput):
    @classmethod
    def serves(cls, spec: Any) -> bool:
        return bool(spec.holds == "organisation")

    def hear(self, said: Utterance) -> list[Any]:
        names = self._names_in(said) if said.asked is None else {}
        return [name if is_sure else Doubt(IS_THAT_IT, [name]) for name, is_sure in names.items()]

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        return [] if is_common(typed) else super().take_tagged(typed, place, said)

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        marked = super().new_value_in(room)
        if marked is None or not isinstance(words := marked.value[0], str):
            return marked
        text = room.said.text
        if room.is_stated or text.endswith("是", 0, room.start):
            return marked
        names = [name for name, is_sure in self._names_in(room.said).items() if is_sure and not name.isascii()]
        for name in names:
            # Its own ending shows better than a cue where a Chinese name stops.
            if name.startswith(words) or (room.side == "after" and name in words):
                return room.span_of(name, [name])
        is_a_colleague = any(person.holds(marked) for person in room.said.division.names.get(PEOPLE, ()))
        holds_the_job = any(word.overlaps(marked) for word in places_of(self._job_words, text))
        if is_a_colleague or holds_the_job or is_common(words):
            return None
        if room.side != "after" or words[0].isascii():
            return marked
        # What follows 对方 or 发给 is as often no name.
        return None if names else room.span_of(words, [Doubt(IS_THAT_IT, [words])])

    def _names_in(self, said: Utterance) -> dict[str, bool]:
        """Each with whether it is sure. A colleague, a city or what the message denies is none."""
        known = [said.text[span.start : span.end] for span in said.division.all_names]
        names = {said.typed[span.start : span.end]: span.value for span in read_organisations(said.typed)}
        return {
            name: is_sure
            for name, is_sure in names.items()
            if (plain := normalise(name)) in said.text and says_something(plain, known) and not is_city(plain)
        }
