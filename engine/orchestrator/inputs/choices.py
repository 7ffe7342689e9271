"""An input's choices, when a read tool gives them."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from rdflib import Literal

from config import templates
from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.contracts.result import Result
from engine.i18n import _
from engine.orchestrator.inputs.base import Unusable
from ontology.rules import Term

# Calls a tool with these arguments and scopes.
Lookup = Callable[[str, dict[str, Any], list[str]], Awaitable[Result]]

_UNAVAILABLE = _("The choices for “{label}” could not be fetched. Please try again later.")
_NONE = _("There is no “{label}” for you to choose, so this request cannot be made.")


async def fetch_choices(workflow: Workflow, person: Person, lookup: Lookup) -> dict[str, Sequence[Term]]:
    """Raises Unusable if a tool fails, or has no rows for an input that is required."""
    fetched: dict[str, Sequence[Term]] = {}
    for name, spec in workflow.inputs.items():
        if (source := spec.term_source) is None:
            continue
        try:
            result = await lookup(
                source.tool, templates.fill(source.args, {"requester": person.facts}), workflow.scopes
            )
            rows = result.data if result.status == "success" else None
            if not isinstance(rows, list):
                raise Unusable(_UNAVAILABLE.format(label=spec.label), final=True)
            pairs = [(str(row[source.value]), str(row[source.label or source.value])) for row in rows]
        except (templates.TemplateFault, KeyError, TypeError):
            raise Unusable(_UNAVAILABLE.format(label=spec.label), final=True) from None
        if not pairs and not spec.optional:
            raise Unusable(_NONE.format(label=spec.label), final=True)
        fetched[name] = [Term(Literal(code), code, Text.same(label), (code, label)) for code, label in pairs]
    return fetched
