"""`type: person`: someone in the directory."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any, Self

from pydantic import field_validator, model_validator
from rdflib import Literal

from config.approvers import parse_selector, person_in
from config.fields import Names
from config.people import Directory, Person
from config.text import Language, Text
from config.workflows import InputSpec
from engine.contracts.form import Field, Option
from engine.i18n import _
from engine.nlp.people import read_people
from engine.nlp.spans import Span
from engine.nlp.terms import Glossary
from engine.orchestrator.inputs.base import (
    EQUALS,
    IS_THAT_IT,
    MAX_CHOICES_SHOWN,
    MAX_OPTIONS,
    PEOPLE,
    Doubt,
    InputType,
    Reading,
    Testable,
    Unusable,
    Utterance,
)
from ontology.rules import NUMBER_TESTS, Term

_MAX_NEAR = 5
_NOT_AMONG = _("{name} cannot be chosen as “{label}”.")
_NOT_YOURSELF = _("You cannot choose yourself as “{label}”.")
_NOBODY = _("There is no “{label}” for you to choose, so this request cannot be made.")
_HAS_LEFT = _("{name}, who has left")


class PersonInput(InputType, name="person"):
    class Spec(InputSpec):
        # The roles, and each `person:ID`, from which the requester chooses somebody else.
        among: Names = []
        may_have_left: bool = False

        @property
        def people_among(self) -> list[str]:
            return self.among

        @property
        def directory_column(self) -> str:
            return "id"

        @field_validator("among")
        @classmethod
        def _roles_or_people(cls, written: list[str]) -> list[str]:
            for each in written:
                if parse_selector(each.strip().lower()).kind not in ("role", "person"):
                    raise ValueError(f"`{each}` is no set of people. Write a role or `person:ID`.")
            return [each.strip().lower() for each in written]

        @model_validator(mode="after")
        def _leavers_hold_no_role(self) -> Self:
            if self.among and self.may_have_left:
                raise ValueError("someone who has left cannot be chosen. Remove `among` or `may_have_left`.")
            return self

    spec: Spec
    widget = "choice"
    names_someone = True
    takes_integers = True

    @property
    def _known(self) -> Directory:
        """Everyone whom it can hear."""
        directory = self.setting.directory
        return directory.index(_with_leavers) if self.spec.may_have_left else directory

    def _to_choose_from(self) -> list[Person]:
        """With `among`."""
        people: dict[str, Person] = {}
        for each in self.spec.among:
            holders = [self._known.get(name)] if (name := person_in(each)) else self._known.holders(each)
            people |= {person.id: person for person in holders if person and person.id != self.setting.requester}
        return list(people.values())

    @property
    def name_keys(self) -> Collection[str]:
        return self.name, PEOPLE

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> Sequence[Span[Any]]:
        return read_people(text, self._known) if self.spec.may_have_left else []

    def hear(self, said: Utterance) -> list[Any]:
        if said.asked and (person := self._known.find(said.text)):
            return [person]
        spans = said.division.names.get(self.name if self.spec.may_have_left else PEOPLE, ())
        if said.asked and not spans and (near := self._search(said.text, _MAX_NEAR)):
            return [Doubt(IS_THAT_IT, near)]
        # Of namesakes, those who can be chosen are meant.
        allowed = self._to_choose_from()
        return [person for span in spans for person in [each for each in span.value if each in allowed] or span.value]

    def take_literally(self, words: str) -> list[Any] | None:
        person = self._known.get(words.strip())
        return [person] if person else None

    def doubt_about(self, candidate: Person | None) -> Doubt | None:
        if candidate is None or not self.spec.among or candidate in self._to_choose_from():
            return super().doubt_about(candidate)
        reason = _NOT_YOURSELF if candidate.id == self.setting.requester else _NOT_AMONG
        return Doubt(reason.format(name=candidate.name, label=self.spec.label), self.offers())

    def offers(self) -> Sequence[Person]:
        people = self._to_choose_from()
        if self.spec.among and not (people or self.spec.optional):
            raise Unusable(_NOBODY.format(label=self.spec.label), final=True)
        return people if len(people) <= MAX_CHOICES_SHOWN else ()

    def accept(self, candidate: Person, today: date) -> Reading:
        return Reading(candidate.id, _shown(candidate), candidate.id, {"": candidate.id, **candidate.facts})

    def _search(self, words: str, limit: int) -> list[Person]:
        glossary = _glossary(self._to_choose_from()) if self.spec.among else self._known.index(_glossary)
        terms = glossary.searched.search(words, limit) if words.strip() else glossary[:limit]
        return [person for term in terms if (person := self._known.get(term.code))]

    def options(self, words: str, language: Language) -> list[Option]:
        # One more than is shown says that the rest must be searched for.
        return [self._option(person, language) for person in self._search(words, MAX_OPTIONS + 1)]

    def _option(self, person: Person, language: Language) -> Option:
        has_left = person.id in self.setting.directory.left
        label = _HAS_LEFT.format(name=_shown(person)) if has_left else _shown(person)
        return Option(value=person.id, label=label.of(language))

    def form_field(self, typed: str, language: Language) -> Field:
        field = super().form_field(typed, language)
        chosen = [self._option(person, language) for person in self.take_literally(typed) or []]
        options = [*(option for option in chosen if option not in field.options), *field.options]
        return field.model_copy(update={"options": options[:MAX_OPTIONS]})

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        cell = Testable(NUMBER_TESTS | EQUALS, is_in_directory=True)
        return {"": Testable(EQUALS, is_in_directory=True), **dict.fromkeys(columns, cell)}


def _shown(person: Person) -> Text:
    """With the id, because two people can have one name."""
    return Text.same(f"{person.name} ({person.id})")


def _with_leavers(directory: Directory) -> Directory:
    """An HR system's export may drop someone's row on the day that they leave, so the missing count too."""
    return Directory(person for person in directory.ever_known if person.name)


def _glossary(people: Iterable[Person]) -> Glossary:
    return Glossary(Term(Literal(each.id), each.id, _shown(each), (each.name, each.id, each.email)) for each in people)
