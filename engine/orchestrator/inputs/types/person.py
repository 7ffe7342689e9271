"""`type: person`: someone in the directory."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any, Self

from pydantic import field_validator, model_validator
from rdflib import Literal

from config.approvers import parse_selector, person_in
from config.fields import Names
from config.lazy import lazy_pattern
from config.people import Directory, Person
from config.text import Language, Text
from config.workflows import InputSpec
from engine.contracts.form import Field, Option
from engine.i18n import _
from engine.nlp.denials import read_denials
from engine.nlp.fillers import says_something
from engine.nlp.people import read_people
from engine.nlp.spans import Span, normalise, without_denials
from engine.nlp.terms import Glossary, places_of
from engine.nlp.tokens import text_beside, words_beside
from engine.orchestrator.inputs.base import EQUALS, IS_THAT_IT, MAX_CHOICES_SHOWN, MAX_OPTIONS, PEOPLE, InputType
from engine.orchestrator.inputs.values import Doubt, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Term

_MAX_NEAR = 5
_NOT_AMONG = _("{name} cannot be chosen as “{label}”.")
_NOT_YOURSELF = _("You cannot choose yourself as “{label}”.")
_NOBODY = _("There is no “{label}” for you to choose, so this request cannot be made.")
_HAS_LEFT = _("{name}, who has left")
_RULED_OUT = _("You ruled out {name}.")
_MAY_BE_ANOTHER = _("You named {name}, but perhaps not as “{label}”.")
_CHOOSING = """
    ask pick choose prefer assign route review reviewed check checked handle handled look ideally preferably switch
    指定 交给 发给 审核 审阅 评审 负责 把关 最好 换成 找 选 由 审 批 看 换
""".split()  # noqa: SIM905
# The name stands at the \0.
_ANOTHER_ROLE = lazy_pattern(
    r"(?:\b(?:contact(?: person)?(?: is|:)|cc:?|copy(?: to)?|(?:introduced|referred) by) "
    r"|(?:联系人|对接人|介绍人|抄送)[是为:给]? ?)\0|\0(?:介绍|推荐)的"
)
_AN_ASIDE = lazy_pattern(r"\b(?:for|from|manager is|colleague|(?:sent|made|prepared) by) \0|\0(?:'s|的| from| sent)")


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
    equals_words = True
    learns_from_marks = True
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
        # The text that is heard has lost its "not", as in "Sarah is not available".
        whole = normalise(said.typed)
        denials = read_denials(whole, read_people(whole, self._known)) if spans else []
        denied = [span for span in spans if any(denial.name.value == span.value for denial in denials)]
        named = [span for span in spans if span not in denied]
        if meant := [span for span in named if said.asked or self._is_meant(span, said)]:
            return self._people_of(meant)
        others = [person for person in self._people_of(named) if not self.doubt_about(person)]
        ruled_out = self._people_of(denied)
        rest = [person for person in self.offers() if person not in (*ruled_out, *others)] if spans else []
        if ruled_out:
            return [Doubt(_RULED_OUT.format(name=ruled_out[0].name), [*others, *rest])]
        if not others:
            return []
        return [Doubt(_MAY_BE_ANOTHER.format(name=others[0].name, label=self.spec.label), [*others, *rest])]

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        spans = said.division.names.get(self.name if self.spec.may_have_left else PEOPLE, ())
        return self._people_of([span for span in spans if span.overlaps(place)])

    def _people_of(self, spans: Sequence[Span[Any]]) -> list[Person]:
        """Of namesakes, those who can be chosen are meant."""
        allowed = self._to_choose_from()
        return [person for span in spans for person in [each for each in span.value if each in allowed] or span.value]

    def _is_meant(self, span: Span[Any], said: Utterance) -> bool:
        """A request may name a contact too. One of a set is chosen only by words that say nothing else of them."""
        walls = [span for other in self.siblings.values() for span in other.spans_in(said)]
        before, after = words_beside(said.text, span, [*walls, *places_of(self.workflow.keywords, said.text)])
        own = [*self.labels, *self.whole_labels, *(words for cue in self.cues for words in cue.split("*"))]
        if places_of(own, before):
            return True
        # A text's cue may have taken the words that say who they are.
        whole = without_denials(normalise(said.typed))
        around = text_beside(whole, span.start, span.end) if len(whole) == len(said.text) else (before, after)
        if _ANOTHER_ROLE.search("\0".join(around)):
            return False
        beside = f"{before}\0{after}"
        says_more = _AN_ASIDE.search(beside) or says_something(beside, [*own, *_CHOOSING])
        return not (self.spec.among and says_more)

    @property
    def small_words(self) -> Sequence[str]:
        return _CHOOSING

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
