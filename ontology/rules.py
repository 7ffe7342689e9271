"""A workspace's rules and terms. Files are parsed once; a plan only tests the conditions."""

import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from rdflib import RDF, RDFS, SKOS, Literal, URIRef
from rdflib.term import Node

from config.cache import Cache
from config.departments import Departments
from config.problems import Origin, Problem, WorkspaceError, suggest
from config.text import Text
from config.workflows import TaskSpec
from config.yaml_files import validated
from ontology.statements import unused_classes
from ontology.synonyms import Link, synonyms_in
from ontology.turtle import ER, TurtleFiles, local_name, text_of
from ontology.validation import shape_problems

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_COMPARISONS = {"above": operator.gt, "atLeast": operator.ge, "below": operator.lt, "atMost": operator.le}
NUMBER_TESTS = frozenset(_COMPARISONS)
_NO_DEPARTMENTS = Departments()


@dataclass(frozen=True)
class Term:
    node: Node
    code: str
    label: Text
    # Every label and synonym, in any language.
    words: tuple[str, ...]


# A condition on several terms holds if any of them fits.
Fact = Decimal | str | Term | tuple["Fact", ...]


@dataclass(frozen=True)
class Condition:
    node: Node
    # "input", "requester" or "result"
    source: str
    name: str
    tests: Mapping[str, tuple[Node, ...]]

    def literals(self, test: str) -> list[Literal]:
        return [node for node in self.tests.get(test, ()) if isinstance(node, Literal)]

    @property
    def is_on_department(self) -> bool:
        """That of the requester, or of a person among the inputs."""
        return self.name == "department" if self.source == "requester" else self.name.endswith(".department")

    @property
    def limits(self) -> dict[str, Decimal]:
        """By their tests."""
        return {test: Decimal(limit) for test in sorted(NUMBER_TESTS) for limit in self.literals(test)}


@dataclass(frozen=True)
class Addition:
    task_id: str
    task: TaskSpec
    before: tuple[str, ...]


@dataclass(frozen=True)
class Rule:
    node: Node
    conditions: tuple[Condition, ...]
    additions: tuple[Addition, ...]
    valid_from: date | None = None
    valid_until: date | None = None

    def is_in_force(self, day: date) -> bool:
        return (self.valid_from or day) <= day <= (self.valid_until or day)

    @property
    def on_results(self) -> list[Condition]:
        """These can be judged only while the run is under way."""
        return [condition for condition in self.conditions if condition.source == "result"]


def as_number(cell: str) -> Decimal | None:
    return Decimal(cell) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell) else None


class RuleBook:
    def __init__(self, sources: Mapping[str, str], cache: Cache | None = None) -> None:
        self._files = TurtleFiles(sources)
        self._graph = self._files.graph
        if sources and (problems := shape_problems(self._files, cache)):
            raise WorkspaceError(*problems)
        self.rules: dict[str, list[Rule]] = {}
        for node in sorted(self._graph.subjects(RDF.type, ER.Rule), key=str):
            for workflow in self._strings(node, "workflow"):
                self.rules.setdefault(workflow, []).append(self._rule(node))
        self._classes = {local_name(node): node for node in self._graph.objects(None, RDFS.subClassOf)}
        self._terms: dict[str, list[Term]] = {}

    @property
    def classes(self) -> list[str]:
        return list(self._classes)

    def terms(self, class_name: str) -> list[Term]:
        """The subclasses of a class that have a code, in the order of the file."""
        if class_name in self._classes and class_name not in self._terms:
            _, *subclasses = self._graph.transitive_subjects(RDFS.subClassOf, self._classes[class_name])
            codes = {node: code for node in subclasses if node for code in self._graph.objects(node, SKOS.notation)}
            nodes = sorted(codes, key=self._files.place)
            self._terms[class_name] = [self._term(node, str(codes[node])) for node in nodes]
        return self._terms.get(class_name, [])

    def synonyms(self) -> Iterator[Link]:
        return synonyms_in(self._graph)

    def codes_under(self, term: Term) -> set[str]:
        """Its own, and those of its subclasses."""
        nodes = self._graph.transitive_subjects(RDFS.subClassOf, term.node)
        return {str(code) for node in nodes if node for code in self._graph.objects(node, SKOS.notation)}

    def is_a(self, term: Term, node: Node) -> bool:
        return self.is_below(term.node, node)

    def is_below(self, node: Node | None, other: Node) -> bool:
        """Or the same."""
        return other in set(self._graph.transitive_objects(node, RDFS.subClassOf))

    @property
    def names(self) -> set[str]:
        """Of its rules, terms and classes."""
        return {*self._classes, *(local_name(node) for node in self._graph.subjects() if isinstance(node, URIRef))}

    def class_called(self, name: str) -> URIRef | None:
        return node if isinstance(node := self._classes.get(name), URIRef) else None

    def subclasses(self, node: Node) -> list[URIRef]:
        """Those directly below it, in the order of the file."""
        below = (other for other in self._graph.subjects(RDFS.subClassOf, node) if isinstance(other, URIRef))
        return sorted(below, key=self._files.place)

    def label_of(self, node: Node) -> Text | None:
        return text_of(self._graph.objects(node, RDFS.label))

    def applying(
        self,
        workflow: str,
        inputs: Mapping[str, Fact],
        requester: Mapping[str, str],
        day: date,
        departments: Departments = _NO_DEPARTMENTS,
    ) -> list[Rule]:
        """The rules in force whose conditions hold, but for those on results."""
        facts = {"input": inputs, "requester": requester}
        applying = []
        for rule in self.rules.get(workflow, []):
            in_force = rule.is_in_force(day)
            known = [condition for condition in rule.conditions if condition.source in facts]
            if in_force and all(self.holds(test, facts[test.source].get(test.name), departments) for test in known):
                applying.append(rule)
        return applying

    def class_problems(self, chosen_from: Collection[str]) -> Iterator[Problem]:
        return unused_classes(self._files, chosen_from)

    def origin(self, node: Node, near: str) -> Origin:
        """Where the word `near` stands in the statement that describes `node`."""
        file, line = self._files.place(node, near)
        return Origin(file, {(): line})

    def holds(self, condition: Condition, fact: Fact | None, departments: Departments = _NO_DEPARTMENTS) -> bool:
        if isinstance(fact, tuple):
            return any(self.holds(condition, term, departments) for term in fact)
        if isinstance(fact, str) and condition.tests.keys() & NUMBER_TESTS:
            fact = as_number(fact)
        if fact is None:
            return False
        for test, limit in condition.limits.items():
            if isinstance(fact, str | Term) or not _COMPARISONS[test](fact, limit):
                return False
        text = fact.code if isinstance(fact, Term) else str(Literal(fact))
        allowed = [str(value).lower() for value in condition.literals("equals")]
        is_called_so = condition.is_on_department and any(departments.are_same(text, value) for value in allowed)
        if allowed and text.lower() not in allowed and not is_called_so:
            return False
        around = condition.literals("within")
        if around and not any(departments.is_within(text, str(value)) for value in around):
            return False
        classes = condition.tests.get("isA")
        return not classes or (isinstance(fact, Term) and any(self.is_a(fact, node) for node in classes))

    def _term(self, node: Node, code: str) -> Term:
        labels = list(self._graph.objects(node, RDFS.label))
        words = {code, *map(str, labels), *map(str, self._graph.objects(node, SKOS.altLabel))}
        return Term(node, code, text_of(labels) or Text.same(code), tuple(sorted(words)))

    def _rule(self, node: Node) -> Rule:
        conditions = [self._condition(part) for part in self._graph.objects(node, ER.when)]
        # A graph has no order, and a plan must be the same each time that the files are read.
        conditions.sort(key=lambda condition: (condition.source, condition.name, repr(condition.tests)))
        because = self._because(node, conditions)
        additions = [self._addition(task, because) for task in self._graph.objects(node, ER.adds)]
        ordered = tuple(sorted(additions, key=lambda addition: addition.task_id))
        return Rule(node, tuple(conditions), ordered, self._day(node, "validFrom"), self._day(node, "validUntil"))

    def _because(self, node: Node, conditions: Sequence[Condition]) -> Text | None:
        """With each `{{ above }}` or `{{ amount.above }}` replaced by that limit."""
        limits = [(condition.name, *limit) for condition in conditions for limit in condition.limits.items()]
        figures = {f"{name}.{test}": limit for name, test, limit in limits}
        tests = [test for _, test, _ in limits]
        figures |= {test: limit for _, test, limit in limits if tests.count(test) == 1}

        def filled(words: str) -> str:
            words = _PLACEHOLDER.sub(lambda name: f"{figures[name[1]]:,}" if name[1] in figures else name[0], words)
            if left := re.search(r"[{｛]+[^{}]*[}｝]*|[}｝]", words):
                fix = suggest("", (f"{{{{ {name} }}}}" for name in figures))
                message = f"`{left[0][:40]}` is no limit of this rule."
                raise WorkspaceError(self.origin(node, "because").problem((), message, fix))
            return words

        written = text_of(self._graph.objects(node, ER.because))
        return written and written.map(filled)

    def _day(self, node: Node, word: str) -> date | None:
        written = self._graph.value(node, ER[word])
        try:
            return None if written is None else date.fromisoformat(str(written))
        except ValueError:
            raise WorkspaceError(
                self.origin(node, word).problem((), f"There is no day {written}.", "Correct it.")
            ) from None

    def _condition(self, node: Node) -> Condition:
        source = next(word for word in ("input", "requester", "result") if (node, ER[word], None) in self._graph)
        tests = {
            test: tuple(self._graph.objects(node, ER[test])) for test in (*NUMBER_TESTS, "equals", "within", "isA")
        }
        name = str(self._value(node, source))
        name = name if source == "result" else name.lower()
        return Condition(node, source, name, {test: values for test, values in tests.items() if values})

    def _addition(self, node: Node, because: Text | None) -> Addition:
        arguments = sorted(self._graph.objects(node, ER.argument), key=lambda argument: self._value(argument, "name"))
        written = {
            "title": text_of(self._graph.objects(node, RDFS.label)),
            "because": because,
            "after": self._strings(node, "after"),
            "tool": self._value(node, "tool"),
            "args": {self._value(argument, "name"): self._value(argument, "value") for argument in arguments},
            "on_failure": self._value(node, "onFailure") or "block",
            "approver": self._strings(node, "approver"),
            "quorum": self._value(node, "quorum") or "any",
            "copy_to": self._strings(node, "copyTo"),
            "second_person": self._value(node, "secondPerson") or False,
        }
        task_id = self._value(node, "task")
        task = validated(TaskSpec, written, self.origin(node, task_id))
        return Addition(task_id, task, tuple(self._strings(node, "before")))

    def _value(self, node: Node, word: str) -> Any:
        value = self._graph.value(node, ER[word])
        return value.toPython() if isinstance(value, Literal) else None

    def _strings(self, node: Node, word: str) -> list[str]:
        return sorted(map(str, self._graph.objects(node, ER[word])))
