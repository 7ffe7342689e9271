"""`type: department`: one of the directory's departments. Its value is the department's name."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rdflib import Literal

from config.departments import Department, Departments
from config.people import Directory
from config.text import Text
from config.workflows import InputSpec
from engine.nlp.spans import Span
from engine.nlp.terms import Glossary
from engine.orchestrator.inputs.base import EQUALS, InputType
from engine.orchestrator.inputs.types.term import TermInput
from engine.orchestrator.inputs.values import Testable
from ontology.rules import Term

# The top of a tree is often called so, and the word is in many a request that does not mean it.
_THE_COMPANY = ("company", "group", "公司", "集团")
# What may stand between a department and one below it: 研发中心的算法部, "Sales > EMEA".
_OF = re.compile(r" ?(?:[的下/>,-]|下面的|下属的?|'s)? ?")
# The same, with the lower one first: "Support in Sales".
_IN = re.compile(r" (?:(?:team|department) )?(?:in|of|under) (?:the )?")


@dataclass(frozen=True)
class DepartmentInput(TermInput, name="department"):
    class Spec(InputSpec):
        @property
        def directory_column(self) -> str:
            return "department"

    spec: Spec  # type: ignore[assignment]  # It is heard as a term is, and takes none of a term's keys.
    receipt_part = None
    takes_integers = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", self.setting.directory.index(_glossary))

    @property
    def family(self) -> str:
        return self.spec.type

    @property
    def reads_bare_codes(self) -> bool:
        return False

    def labels_as_cues(self, family: Sequence[InputType]) -> Collection[str]:
        return InputType.labels_as_cues(self, family) or (self.whole_labels if self.is_searched else ())

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        """A department that is said beside one above it is one value, which also tells it from its namesakes."""
        places: list[Span[list[Term]]] = []
        for span in super().names_in(text, typed, is_sole=is_sole):
            if text[span.start : span.end] in _THE_COMPANY and text not in _THE_COMPANY:
                continue
            if places and places[-1].start == span.start:
                places[-1].value.append(span.value)
            else:
                places.append(Span(span.start, span.end, [span.value]))
        merged = places[:1]
        for place in places[1:]:
            last, gap = merged[-1], text[merged[-1].end : place.start]
            lower = self._below(place.value, last.value) if _OF.fullmatch(gap) else []
            lower = lower or (self._below(last.value, place.value) if _IN.fullmatch(gap) else [])
            merged[-1:] = [Span(last.start, place.end, lower)] if lower else [last, place]
        return [Span(place.start, place.end, term) for place in merged for term in place.value]

    def _below(self, terms: list[Term], above: list[Term]) -> list[Term]:
        chain, names = self.setting.directory.departments.chain, {term.code for term in above}
        return [term for term in terms if names & {department.name for department in chain(term.code)[1:]}]

    def take_literally(self, words: str) -> list[Term] | None:
        department = self.setting.directory.departments.get(words)
        return super().take_literally(department.name if department else words)

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS | {"within"}, values=[term.code.lower() for term in self.terms])}


def _glossary(directory: Directory) -> Glossary:
    return Glossary(_term(department, directory.departments) for department in directory.departments)


def _term(department: Department, departments: Departments) -> Term:
    words = dict.fromkeys([department.name, departments.path_of(department)[-1], *department.also_called])
    return Term(Literal(department.name), department.name, Text.same(department.name), tuple(words))
