"""Noting what a run has made of its sensitive inputs, at the moment when that is known.

A run's `secrets` then say how to show any of its wording where those inputs may not be read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from config import templates
from config.workflows import RECEIPTS
from engine.contracts.plan import Input, Plan, Proposal
from engine.contracts.redaction import Redaction, Secret
from engine.i18n.formats import show_duration
from engine.nlp.masking import MASK
from engine.nlp.secrets import said_by_the_tool, without, without_figures
from engine.run.state.run import Run

_EXPRESSION = re.compile(r"\{\{.*?\}\}", re.DOTALL)


def note_plan(run: Run, planned: Plan | Proposal) -> None:
    run.keep_off = planned.keep_off or run.keep_off
    note_secrets(run, [*_as_written(planned.inputs), *planned.secrets])
    plan = planned if isinstance(planned, Plan) else planned.plan
    if plan:
        note_secrets(run, plan.secrets)


def note_inputs(run: Run, inputs: Mapping[str, Input]) -> None:
    note_secrets(run, _as_written(inputs))


def note_wording(run: Run, template: str, text: str, context: templates.Context) -> None:
    """`text` was filled from `template`. Any result counts as sensitive, since a tool may give back what it got."""
    if not (run.secrets and run.plan and text):
        return
    public = {"requester", *run.plan.left_out, *_public_inputs(run.plan)}

    def is_public(source: str) -> bool:
        return {name for name, _ in templates.references(source)} <= public

    if is_public(template):
        return
    # A statement can choose the words that follow it, or hand a value on under any name.
    head, statement, _ = template.partition("{%")
    try:
        masked = _EXPRESSION.sub(lambda found: found[0] if is_public(found[0]) else MASK, head)
        masked = str(templates.fill(masked + MASK if statement else masked, context))
    except templates.TemplateFault:
        masked = MASK
    note_secrets(run, [Redaction(text=text, masked=masked)])


def note_state(run: Run, detail: Mapping[str, Any] = {}) -> None:
    """Before the run says or records anything: what its tools, checks and approvers have said so far."""
    if not run.secrets:
        return
    for state in run.tasks.values():
        if state.result and state.result.error_code:
            note_secrets(run, said_by_the_tool(state.result).values())
            note_secrets(run, [state.result.clues.reason or ""] if state.result.clues else [])
    if isinstance(error := detail.get("error"), str):
        note_secrets(run, [error])
    delays = [show_duration(task.delay) for task in run.started_tasks if task.delay]
    wordings = [*run.warnings, *delays, *([run.ending.reason] if run.ending and run.ending.reason else [])]
    texts = [text for wording in wordings for text in wording.variants.values()]
    if isinstance(reason := detail.get("reason"), str):
        texts.append(reason)
    for text in texts:
        _hide_figures(run, text)


def _hide_figures(run: Run, text: str) -> None:
    inputs = _public_inputs(run.plan).values() if run.plan else []
    public = {words for given in inputs for words in given.shown.variants.values() if words}
    known = without(text, run.secrets)
    if (masked := without_figures(known, public)) != known:
        note_secrets(run, [Redaction(text=text, masked=masked)])


def _public_inputs(plan: Plan) -> dict[str, Input]:
    return {name: given for name, given in plan.inputs.items() if not given.is_sensitive and name != RECEIPTS}


def _as_written(inputs: Mapping[str, Input]) -> Iterator[str]:
    for given in inputs.values():
        if given.is_sensitive:
            yield from (*given.shown.variants.values(), given.typed)
            yield from given.converted.variants.values() if given.converted else ()


def note_secrets(run: Run, secrets: Iterable[Secret]) -> None:
    """Of two redactions of one text, the later counts."""
    if new := [secret for secret in dict.fromkeys(secrets) if secret and secret not in run.secrets]:
        run.secrets = [*run.secrets, *new]
