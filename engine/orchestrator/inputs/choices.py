"""An input's choices and its default, when a read tool gives them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from rdflib import Literal

from config import templates
from config.templates import Context
from config.text import Text
from config.workflows import Choices, InputSpec, Workflow
from engine.contracts.result import Result
from engine.i18n import _
from engine.orchestrator.inputs.conditions import Fetched, Settled, inputs_in
from engine.orchestrator.inputs.values import Unusable
from ontology.rules import Term

# Calls a tool with these arguments and scopes.
Lookup = Callable[[str, dict[str, Any], list[str]], Awaitable[Result]]

_UNAVAILABLE = _("The choices for “{label}” could not be fetched. Please try again later.")
_NONE = _("There is no “{label}” for you to choose, so this request cannot be made.")


async def fetch(
    workflow: Workflow,
    lookup: Lookup,
    around: Context,
    settle: Callable[[Fetched], Settled],
    links: Mapping[str, Sequence[Term]] = {},
) -> Fetched:
    """A tool that reads earlier inputs is called once they are known, which `settle` says.

    Raises Unusable if the choices' tool fails, or has no rows for an input that is always required.
    """
    fetched = Fetched(dict(links))
    for name, spec in workflow.inputs_and_columns.items():
        for source in (spec.term_source, spec.default_from):
            if not isinstance(source, Choices):
                continue
            context, is_dependent = around, bool(spec.when or inputs_in(source.args, workflow.inputs))
            if is_dependent:
                settled = await asyncio.to_thread(settle, fetched)
                if name in settled.excluded | settled.undecided:
                    continue
                context = settled.context
            pairs = await _pairs(source, context, workflow.scopes, lookup)
            if source is spec.term_source:
                fetched.choices[name] = _terms(pairs, spec, may_be_none=is_dependent or not spec.needs_choices)
                # Words that turn out to be none of the choices may change an input that those depend on.
                if is_dependent and (later := await _changed(source, workflow, context, partial(settle, fetched))):
                    pairs = await _pairs(source, later, workflow.scopes, lookup)
                    fetched.choices[name] = _terms(pairs, spec, may_be_none=True)
            # Without a sure default, the requester is asked.
            elif pairs and len(pairs) == 1:
                fetched.defaults[name] = pairs[0][0]
    return fetched


async def _changed(source: Choices, workflow: Workflow, used: Context, settle: Callable[[], Settled]) -> Context | None:
    """The values as they are now read, if the tool would get others than were used."""
    now, names = (await asyncio.to_thread(settle)).context, inputs_in(source.args, workflow.inputs)
    # One that is asked for again has no value.
    return now if any(now[name] not in (None, used.get(name)) for name in names) else None


async def _pairs(source: Choices, context: Context, scopes: list[str], lookup: Lookup) -> list[tuple[str, str]] | None:
    """The value and the label of each row. None if they cannot be had."""
    try:
        result = await lookup(source.tool, templates.fill(source.args, context), scopes)
        if result.status != "success" or not isinstance(result.data, list | dict | None):
            return None
        rows = [result.data] if isinstance(result.data, dict) else result.data or []
        filled = [row for row in rows if row[source.value] is not None]
        return [(str(row[source.value]), str(row[source.label or source.value])) for row in filled]
    except (templates.TemplateFault, KeyError, TypeError):
        return None


def _terms(pairs: list[tuple[str, str]] | None, spec: InputSpec, *, may_be_none: bool) -> list[Term]:
    if pairs is None:
        raise Unusable(_UNAVAILABLE.format(label=spec.label), final=True)
    if not (pairs or may_be_none):
        raise Unusable(_NONE.format(label=spec.label), final=True)
    return [Term(Literal(code), code, Text.same(label), (code, label)) for code, label in pairs]
