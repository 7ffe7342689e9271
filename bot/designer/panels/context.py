"""One workflow's files, as its panels need them."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cached_property

from rdflib import RDF, RDFS, Literal, Namespace, URIRef

from bot.designer.editing.turtle_text import Description, texts_in
from bot.designer.editing.yaml_text import Data
from bot.designer.files import Files, turtle_in
from bot.designer.keys import insert
from config.text import Text
from config.workflows import RESERVED_NAMES, TaskSpec
from engine.contracts.plan import ORIGINAL
from engine.orchestrator.checks.workflows import Checker
from engine.orchestrator.planning.explanation import Explanation
from engine.orchestrator.planning.graph import merged_specs, title_of
from ontology.turtle import ER, local_name

_NO_NAMES = {*RESERVED_NAMES, *keyword.kwlist, ORIGINAL, "today", "true", "false", "none", "self", "loop", "caller"}
_LONGEST_NAME = 30


class WorkflowFiles:
    def __init__(self, files: Files, name: str) -> None:
        self.files, self.name, self.company = files, name, files.company
        self.workspace, self.language = self.company.workspace, files.copy.author.language
        self.workflow = self.workspace.definitions.workflows[name]
        self.file = self.workspace.definitions.origins["workflows", name].file
        self.rules = self.company.rulebook.rules.get(name, [])
        self.grant = files.copy.grant
        # In this edit.
        self.added_rules: list[Description] = []
        self.dropped_steps: set[str] = set()

    @classmethod
    def of(cls, files: Files, name: str) -> "WorkflowFiles":
        if cls not in files.memo:
            files.memo[cls] = cls(files, name)
        found: WorkflowFiles = files.memo[cls]
        return found

    @property
    def data(self) -> Data:
        return self.files.yaml(self.file)

    @cached_property
    def explanation(self) -> Explanation:
        return Explanation(self.workflow, self.company.rulebook, self.workspace.settings.currencies.base)

    @cached_property
    def checker(self) -> Checker:
        """It knows the inputs' types, and the directory's roles and columns."""
        return Checker(self.workspace, self.company.rulebook, self.company.registry, self.workflow)

    @cached_property
    def steps(self) -> dict[str, TaskSpec]:
        """With those that rules add."""
        return merged_specs(self.workflow, self.rules)

    @cached_property
    def step_titles(self) -> dict[str, Text]:
        return {name: title_of(name, spec) for name, spec in self.steps.items()}

    @cached_property
    def homes(self) -> dict[URIRef, str]:
        """The file of each rule and term. One that several statements describe has none, and is not edited here."""
        homes: dict[URIRef, str] = {}
        scattered: set[URIRef] = set()
        for file, text in self.workspace.definitions.rule_sources.items():
            turtle = turtle_in(text)
            scattered |= turtle.repeated | (homes.keys() & turtle.subjects)
            homes |= dict.fromkeys(turtle.subjects, file)
        return {subject: file for subject, file in homes.items() if subject not in scattered}

    def described(self, subject: URIRef) -> Description:
        return self.files.turtle(self.homes[subject])[subject]

    def own_rules(self) -> Iterator[tuple[URIRef, Description]]:
        """In the order of their files. A rule that other workflows have too is not its own."""
        nodes = {rule.node for rule in self.rules}
        for subject in (subject for subject in self.homes if subject in nodes):
            rule = self.files.turtle(self.homes[subject]).get(subject, {})
            is_inline = all(isinstance(part, dict) for word in (ER.when, ER.adds) for part in rule.get(word, []))
            if texts_in(rule, ER.workflow) == [self.name] and is_inline:
                yield subject, rule

    @property
    def rules_file(self) -> str:
        """Where a new rule or class goes."""
        return next((self.homes[subject] for subject, _ in self.own_rules()), f"rules/{self.name}.ttl")

    def new_subject(self, file: str, *words: str) -> URIRef:
        """With a name that nothing has in any file, since inputs name a class without its prefix."""
        namespace: Namespace = turtle_in(self.files.text(file) or "").namespace
        taken = {*self.company.rulebook.names, *map(local_name, self.files.turtle(file))}
        for description in self.files.turtle(file).values():
            taken |= {local_name(node) for node in description.get(RDFS.subClassOf, []) if isinstance(node, URIRef)}
        return namespace[free_name(camel_case(*words), taken, "")]

    def add_rule(self, words: list[str], description: Description) -> None:
        """After its other rules, and so before the terms."""
        file = self.rules_file
        statements, subject = self.files.turtle(file), self.new_subject(file, self.name, *words)
        rules = [at for at, other in enumerate(statements.values(), 1) if ER.workflow in other]
        start: Description = {RDF.type: [ER.Rule], ER.workflow: [Literal(self.name)]}
        insert(statements, subject, start | description, max(rules, default=0))
        self.added_rules.append(statements[subject])


def camel_case(*words: str) -> str:
    return "".join(part.capitalize() for word in words for part in re.split("[_-]", word))


def identifier(wording: dict[str, str], otherwise: str, taken: Collection[str]) -> str:
    """From the first wording that gives one. Chinese is spelt in pinyin."""
    for words in sorted(wording.values(), key=lambda words: not words.isascii()):
        plain = (
            unicodedata.normalize("NFKD", _spelt(words)).encode("ascii", "ignore").decode().lower().replace("'s", "")
        )
        if found := re.search(r"[a-z][a-z0-9_]+", re.sub(r"[^a-z0-9]+", "_", plain)):
            return free_name(found[0][:_LONGEST_NAME].strip("_"), {*taken, *_NO_NAMES})
    return free_name(otherwise, {*taken, *_NO_NAMES})


def _spelt(words: str) -> str:
    if words.isascii():
        return words
    from pypinyin import lazy_pinyin  # Its tables take a quarter of a second to load.

    return " ".join(lazy_pinyin(words))


def free_name(name: str, taken: Collection[str], between: str = "_") -> str:
    numbered = (f"{name}{between}{number}" for number in range(2, len(taken) + 3))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
