"""Whether a workflow's `cancel` block can be carried out. Its tasks are checked as a workflow of their own."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime

from config import templates
from config.problems import Fault, Origin, suggest
from config.workflows import Workflow
from engine.contracts.plan import CANCELLING, ORIGINAL
from engine.orchestrator.inputs.reader import InputReader

_TASK_OF_THE_ORIGINAL = re.compile(rf"\b{ORIGINAL}\.(?:keys|tasks)\.(\w+)")


def in_cancel_block(origin: Origin) -> Origin:
    return Origin(origin.file, {path[1:]: line for path, line in origin.lines.items() if path[:1] == ("cancel",)})


def original_parts(workflow: Workflow, *, wording: bool) -> dict[str, Collection[str]]:
    """What the templates of a cancellation can read, besides those of any workflow."""
    return {ORIGINAL: () if wording else ("id", "keys", "tasks")} if workflow.name.endswith(CANCELLING) else {}


def cancel_faults(reader: InputReader, task_ids: Collection[str]) -> Iterator[Fault]:
    """`task_ids` are all that the request itself can have."""
    workflow = reader.workflow
    if workflow.cancel is None:
        return
    if workflow.report:
        yield ("cancel",), "A report changes nothing that could be cancelled.", "Remove `cancel`."
    if ORIGINAL in workflow.inputs:
        yield ("inputs", ORIGINAL), f"The templates of `cancel` already use the name `{ORIGINAL}`.", "Rename it."
    for task_id, task in workflow.cancel.tasks.items():
        path = ("cancel", "tasks", task_id)
        if task.writes:
            yield (*path, "needs"), "A cancellation cannot choose the tool for a write.", "Name it with `tool`."
        if task.may_change or task.may_lower:
            yield path, "A cancellation has the request's inputs as they were.", "Remove `may_change` and `may_lower`."
        for name in sorted({*_TASK_OF_THE_ORIGINAL.findall(repr(task))} - {*task_ids}):
            yield path, f"`{workflow.name}` has no task `{name}`.", suggest(name, task_ids)
    if workflow.cancel.until and not _reads_a_time(workflow.cancel.until, reader):
        fix = 'Read an input that is one, as in "{{ span.start }}" or "{{ day }} 18:00".'
        yield ("cancel", "until"), "`until` must give a day or a time, from the request's inputs.", fix


def _reads_a_time(until: str, reader: InputReader) -> bool:
    try:
        names = {name for name, _ in templates.references(until)}
    except templates.TemplateFault:
        # The checks of any template report it.
        return True
    if not names:
        try:
            return bool(datetime.fromisoformat(until))
        except ValueError:
            return False
    return names <= reader.inputs.keys() and not all(reader.inputs[name].is_wordy for name in names)
