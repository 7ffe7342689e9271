"""What a run's templates can read."""

from typing import Any

from config import templates
from config.text import Language, Text
from config.tools.base import IDEMPOTENCY_KEY
from engine.approvals.secrets import note_wording
from engine.run.state.run import Run


def values_of(run: Run) -> dict[str, Any]:
    assert run.plan is not None
    inputs = templates.with_columns({name: given.value for name, given in run.plan.inputs.items()})
    files = [file.for_tools for file in run.attachments]
    results = dict.fromkeys(run.plan.omitted) | run.results
    more = {"requester": run.plan.requester, "tasks": results, "files": files}
    return dict.fromkeys(run.plan.left_out) | inputs | more


def after_write(run: Run, task_id: str) -> dict[str, Any]:
    """For a tool's own templates: those of its undo, its look-up and its polls."""
    state = run.tasks[task_id]
    result = state.result.data if state.result and state.result.status == "success" else state.call.submitted
    return {"args": state.call.args, "result": result, IDEMPOTENCY_KEY: run.idempotency_key(task_id)}


def worded(template: Text, run: Run, **more: Any) -> Text:
    """In wording for people, an input stands for the way that it is shown to them."""

    def filled(language: Language) -> str:
        shown = {name: given.shown.of(language) for name, given in (run.plan.inputs if run.plan else {}).items()}
        shown |= dict.fromkeys(run.plan.left_out if run.plan else [], "")
        values = values_of(run)
        for name, state in run.tasks.items():
            if state.filled and values["tasks"].get(name):
                fields = {field: given.shown.of(language) for field, given in state.filled.items()}
                values["tasks"][name] = dict.fromkeys(values["tasks"][name], "") | fields
        context = values | shown | more
        text = str(templates.fill(template.of(language), context))
        note_wording(run, template.of(language), text, context)
        return text

    return Text.by_language(filled)
