"""The causal graph: from root causes, through intermediate ones, to symptoms and their impact."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from config.text import Text

Category = Literal["tool", "data", "logic"]
# How far a cause reaches: every tool on the same system, every call to this tool, or this request alone.
Reach = Literal["system", "tool", "request"]
Impact = Literal["blocker", "escalate"]


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    label: Text
    words: tuple[str, ...] = ()
    leads_to: Mapping[str, float] = field(default_factory=dict)
    # What each sign multiplies its weight by.
    evidence: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Cause(Node):
    category: Category
    transient: bool
    affects: Reach
    # Instead of its symptom's.
    impact: Impact | None
    prior: float
    suggestion: Text | None
    # If any are given, it is a candidate only for these tools, and only with these codes.
    tools: frozenset[str]
    codes: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Symptom(Node):
    codes: frozenset[str]
    impact: Impact


@dataclass(frozen=True, kw_only=True)
class Sign(Node):
    # For one that Prometheus answers. It holds when the query gives any series.
    query: str | None
    tools: frozenset[str]


@dataclass(frozen=True)
class Path:
    cause: Cause
    via: tuple[Node, ...]
    weight: float

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (self.cause, *self.via)


@dataclass(frozen=True)
class CausalGraph:
    causes: Mapping[str, Cause]
    intermediates: Mapping[str, Node]
    symptoms: Mapping[str, Symptom]
    signs: Mapping[str, Sign]
    # The workspace's table: a symptom, by `tool/code` or by `code` alone.
    mapped: Mapping[str, str]

    @cached_property
    def paths(self) -> dict[str, list[Path]]:
        """By the symptom that they end in."""
        found: dict[str, list[Path]] = {name: [] for name in self.symptoms}
        for cause in self.causes.values():
            for symptom, path in self._walk(Path(cause, (), cause.prior)):
                found[symptom].append(path)
        return found

    @cached_property
    def _by_code(self) -> dict[str, Symptom]:
        return {code: symptom for symptom in self.symptoms.values() for code in symptom.codes}

    def symptom_of(self, tool: str, codes: list[str]) -> Symptom | None:
        """The most telling code comes first. The workspace's table goes before the graph's own codes."""
        mapped = (self.mapped.get(key) for code in codes for key in (f"{tool}/{code}", code))
        known = [*(self.symptoms[name] for name in mapped if name), *map(self._by_code.get, codes)]
        return next(filter(None, known), None)

    def knows(self, tool: str, code: str) -> bool:
        causes = [cause for cause in self.causes.values() if not cause.tools or tool in cause.tools]
        named = any(code in cause.codes for cause in causes)
        return named or self.symptom_of(tool, [code]) is not None

    def _walk(self, path: Path) -> Iterator[tuple[str, Path]]:
        for name, weight in path.nodes[-1].leads_to.items():
            if name in self.symptoms:
                yield name, Path(path.cause, path.via, path.weight * weight)
            elif (node := self.intermediates[name]) not in path.via:
                yield from self._walk(Path(path.cause, (*path.via, node), path.weight * weight))
