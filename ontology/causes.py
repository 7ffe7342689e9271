"""Reading the causal graph: Errand's own, with what a workspace adds to it."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Any, get_args

from rdflib import RDF, RDFS, Literal, Namespace
from rdflib.term import Node as Term

from config.causes import CODES_FILE
from config.problems import Problem, WorkspaceError, suggest
from config.text import Message, Text, Written
from config.yaml_files import parse_yaml
from ontology.causal_graph import Category, CausalGraph, Cause, Impact, Node, Reach, Sign, Symptom
from ontology.turtle import ER, TurtleFiles, local_name, text_of

CAUSES = Namespace("urn:errand:causes#")
MAX_INTERMEDIATES = 12
MESSAGE_CONTEXT = "cause"
_OWN_FILE = "(Errand's own causes)"
_UNSTATED_WEIGHT, _UNSTATED_FACTOR = 0.5, 10.0
_KINDS = ("Cause", "Intermediate", "Symptom", "Sign")
_KEYS = {"category", "transient", "affects", "impact", "prior", "suggestion", "forTool", "code", "word", "query"}
_KEYS |= {"leadsTo", "evidence"}


def causal_graph(sources: Mapping[str, str] | None = None) -> CausalGraph:
    """Raises WorkspaceError."""
    return _read(tuple(sorted((sources or {}).items())))


@lru_cache(maxsize=4)
def _read(sources: tuple[tuple[str, str], ...]) -> CausalGraph:
    own = files("ontology").joinpath("causes.ttl").read_text(encoding="utf-8")
    reader = _Reader(TurtleFiles({_OWN_FILE: own} | {file: text for file, text in sources if file != CODES_FILE}))
    graph = reader.graph(dict(sources).get(CODES_FILE, ""))
    if reader.problems:
        raise WorkspaceError(*reader.problems)
    return graph


class _Reader:
    def __init__(self, turtle: TurtleFiles) -> None:
        self._turtle, self._graph = turtle, turtle.graph
        self._terms = {kind: sorted(self._graph.subjects(RDF.type, ER[kind]), key=str) for kind in _KINDS}
        self._names = {kind: set(map(local_name, terms)) for kind, terms in self._terms.items()}
        self.problems: list[Problem] = []

    def graph(self, codes: str) -> CausalGraph:
        self._check_statements()
        causes = [self._cause(term) for term in self._terms["Cause"]]
        intermediates = [Node(**self._node(term)) for term in self._terms["Intermediate"]]
        symptoms = [
            Symptom(
                **self._node(term),
                codes=self._texts(term, "code"),
                impact=self._choice(term, "impact", Impact) or "escalate",
            )
            for term in self._terms["Symptom"]
        ]
        signs = [
            Sign(
                **self._node(term),
                query=min(self._texts(term, "query"), default=None),
                tools=self._texts(term, "forTool"),
            )
            for term in self._terms["Sign"]
        ]
        return CausalGraph(
            {cause.name: cause for cause in causes},
            {node.name: node for node in intermediates},
            {symptom.name: symptom for symptom in symptoms},
            {sign.name: sign for sign in signs},
            dict(self._table(codes)),
        )

    def _check_statements(self) -> None:
        typed = {term for terms in self._terms.values() for term in terms}
        for term, key in {(term, local_name(key)) for term, key, _ in self._graph if str(key).startswith(ER)}:
            if key not in _KEYS:
                self._fault(term, key, f"`er:{key}` is not known here.", suggest(key, _KEYS))
            elif term not in typed or not str(term).startswith(CAUSES):
                fix = f"Start it with `a er:Cause ;` or another kind, under `@prefix : <{CAUSES}> .`"
                self._fault(term, "", f"`{local_name(term)}` is not a node of the causal graph.", fix)
        for term in self._terms["Intermediate"][MAX_INTERMEDIATES:][:1]:
            self._fault(term, "", f"There are over {MAX_INTERMEDIATES} intermediate causes.", "Join some of them.")

    def _node(self, term: Term) -> dict[str, Any]:
        targets = self._names["Intermediate"] | self._names["Symptom"]
        return {
            "name": local_name(term),
            "label": self._wording(term, RDFS.label) or Text.same(local_name(term).replace("_", " ")),
            "words": tuple(sorted(self._texts(term, "word"))),
            "leads_to": dict(self._edges(term, "leadsTo", targets, _UNSTATED_WEIGHT)),
            "evidence": dict(self._edges(term, "evidence", self._names["Sign"], _UNSTATED_FACTOR)),
        }

    def _wording(self, term: Term, key: Term) -> Text | None:
        """Errand's own is a message of the catalogues, to which a workspace may add a language."""
        written, own = list(self._graph.objects(term, key)), self._turtle.parts[_OWN_FILE].value(term, key)
        if own is None:
            return text_of(written)
        message = Message(str(own), MESSAGE_CONTEXT)
        added = {
            node.language: str(node) for node in written if isinstance(node, Literal) and node.language and node != own
        }
        return Written(message.variants | added) if added else message

    def _cause(self, term: Term) -> Cause:
        if (term, ER.leadsTo, None) not in self._graph:
            self._fault(
                term, "", f"`{local_name(term)}` leads to no symptom.", "Add a line such as `er:leadsTo :timeout`."
            )
        return Cause(
            **self._node(term),
            category=self._choice(term, "category", Category) or "tool",
            transient=(term, ER.transient, Literal(lexical_or_value=True)) in self._graph,
            affects=self._choice(term, "affects", Reach) or "request",
            impact=self._choice(term, "impact", Impact),
            prior=self._number(term, "prior", self._graph.value(term, ER.prior), 1),
            suggestion=self._wording(term, ER.suggestion),
            tools=self._texts(term, "forTool"),
            codes=self._texts(term, "code"),
        )

    def _edges(self, term: Term, key: str, known: Collection[str], unstated: float) -> Iterator[tuple[str, float]]:
        for edge in self._graph.objects(term, ER[key]):
            target, figure, *_ = [*(list(self._graph.items(edge)) or [edge]), None]
            if (name := local_name(target or edge)) in known:
                yield name, self._number(term, key, figure, unstated)
            else:
                self._fault(term, name, f"`er:{key}` cannot name `{name}`.", suggest(name, known))

    def _number(self, term: Term, key: str, figure: Term | None, unstated: float) -> float:
        if figure is not None and re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,6}", str(figure)) and float(str(figure)):
            return float(str(figure))
        if figure is not None:
            self._fault(term, key, f"`{figure}` is not a number above 0.", "Write one such as 0.5.")
        return unstated

    def _texts(self, term: Term, key: str) -> frozenset[str]:
        return frozenset(map(str, self._graph.objects(term, ER[key])))

    def _choice(self, term: Term, key: str, kind: object) -> Any:
        written = self._texts(term, key)
        for wrong in written - set(get_args(kind)):
            self._fault(term, key, f"`er:{key}` cannot be `{wrong}`.", suggest(wrong, get_args(kind)))
        return min(written & set(get_args(kind)), default=None)

    def _table(self, text: str) -> Iterator[tuple[str, str]]:
        table, origin = parse_yaml(CODES_FILE, text)
        for code, symptom in table.items():
            if str(symptom) in self._names["Symptom"]:
                yield code, symptom
            else:
                fix = suggest(str(symptom), self._names["Symptom"]) + " `errand causes show` lists the symptoms."
                self.problems.append(origin.problem((code,), f"`{symptom}` is not a symptom.", fix))

    def _fault(self, term: Term, near: str, message: str, fix: str) -> None:
        self.problems.append(self._turtle.problem(term, near, message, fix))
