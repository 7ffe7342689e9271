"""What rules test of a request, and how a plan keeps that for an approver's change."""

from collections.abc import Mapping
from typing import Any

from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.values import Reading
from ontology.rules import Fact, Term


def facts_of(readings: Mapping[str, Reading]) -> dict[str, Fact]:
    return {
        f"{name}.{part}" if part else name: fact
        for name, reading in readings.items()
        for part, fact in reading.facts.items()
    }


def stored_fact(fact: Any) -> Any:
    if isinstance(fact, tuple):
        return list(map(stored_fact, fact))
    return {"term": fact.code} if isinstance(fact, Term) else fact


def restored_fact(key: str, stored: Any, inputs: Mapping[str, InputType]) -> Any:
    """A term that no rule knows, such as a tool's, can be tested by its code alone."""
    if isinstance(stored, list):
        return tuple(restored_fact(key, item, inputs) for item in stored)
    if not isinstance(stored, dict):
        return stored
    name, _dot, part = key.partition(".")
    kind = inputs[name].columns.get(part.partition(".")[0], inputs[name]) if name in inputs else None
    return next((term for term in (kind.terms if kind else ()) if term.code == stored["term"]), stored["term"])
