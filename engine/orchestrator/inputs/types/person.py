"""`type: person`: someone in the directory."""

from collections.abc import Collection
from datetime import date

from config.people import Person
from config.text import Text
from config.workflows import InputSpec
from engine.orchestrator.inputs.base import EQUALS, PEOPLE, InputType, Reading, Testable, Utterance
from ontology.rules import NUMBER_TESTS


class PersonInput(InputType, name="person"):
    class Spec(InputSpec):
        @property
        def people_among(self) -> list[str]:
            return []

    names_someone = True
    takes_integers = True

    @property
    def name_keys(self) -> Collection[str]:
        return self.name, PEOPLE

    def hear(self, said: Utterance) -> list[Person]:
        if said.asked and (person := self.setting.directory.get(said.text)):
            return [person]
        return [person for span in said.division.names.get(PEOPLE, ()) for person in span.value]

    def accept(self, candidate: Person, today: date) -> Reading:
        # With the id, because two people can have one name.
        shown = Text.same(f"{candidate.name} ({candidate.id})")
        return Reading(candidate.id, shown, candidate.id, {"": candidate.id} | candidate.facts)

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        cell = Testable(NUMBER_TESTS | EQUALS, is_in_directory=True)
        return {"": Testable(EQUALS, is_in_directory=True), **dict.fromkeys(columns, cell)}
