"""A question that no workflow covers, answered by read tools that a language model proposed."""

import json
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from config.text import Text
from engine.contracts.base import to_plain
from engine.contracts.plan import Input, Plan, Reading, Task
from engine.contracts.ports import Catalog
from engine.i18n import _
from engine.orchestrator.planning.tool_tasks import taken_from

QUESTION = "question"
MAX_STEPS = 5
MAX_ARGUMENT_CHARACTERS = 500
# "$1.id" is the `id` in the first step's result.
_EARLIER = re.compile(r"\$([1-9])((?:\.[A-Za-z0-9_]{1,40}){0,4})")
_TITLE = _("Your question")
_BECAUSE = _("A language model proposed it for this question.")
_STEP = _("Look up ({number})")


def readings_in(proposed: Any) -> list[Reading]:
    """None of it, unless all of it is well formed."""
    try:
        if not 0 < len(proposed) <= MAX_STEPS or any(len(step["args"]) > MAX_ARGUMENT_CHARACTERS for step in proposed):
            return []
        steps = [(step["tool"], json.loads(step["args"], parse_float=Decimal)) for step in proposed]
    except (TypeError, LookupError, ValueError):
        return []
    for tool, args in steps:
        if not (isinstance(tool, str) and isinstance(args, dict) and all(map(_is_plain, args.values()))):
            return []
    return [Reading(tool=tool, args=args) for tool, args in steps]


def plan_of(readings: Sequence[Reading], scopes: Collection[str], catalog: Catalog, snapshot: str) -> Plan | None:
    """None unless each step is a read that the asker may make, with what it needs, after the steps that it reads."""
    allowed = {tool.name: tool for tool in catalog.usable(scopes) if tool.effect == "read" and tool.risk != "high"}
    tasks, inputs = [], {}
    for number, reading in enumerate(readings, 1):
        matches = {name: _EARLIER.fullmatch(str(value)) for name, value in reading.args.items()}
        earlier = {name: reference for name, reference in matches.items() if reference}
        steps_read = {int(reference[1]) for reference in earlier.values()}
        tool = allowed.get(reading.tool)
        if not tool or tool.required_args - reading.args.keys() or max(steps_read, default=0) >= number:
            return None
        task_id, title = f"step_{number}", Text.same(tool.description.partition("\n")[0][:100])
        tasks.append(
            Task(
                task_id=task_id,
                title=title,
                because=_BECAUSE,
                depends_on=[f"step_{step}" for step in sorted(steps_read)],
                # Only a reference is ever a template, and it is we who write it.
                args={name: value for name, value in reading.args.items() if name not in earlier},
                late_args={name: _template(reference) for name, reference in earlier.items()},
                **taken_from(tool, task_id, title, catalog),
            )
        )
        given = ", ".join(f"{name}: {value}" for name, value in to_plain(reading.args).items())
        shown = Text.same(f"{title.en} ({given})" if given else title.en)
        inputs[task_id] = Input(label=_STEP.format(number=number), value=reading.args, shown=shown)
    details = {"scopes": list(scopes), "inputs": inputs, "tasks": tasks, "is_improvised": True}
    return Plan(workflow=QUESTION, title=_TITLE, snapshot=snapshot, **details) if tasks else None


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str | int | Decimal | None) for item in items)


def _template(reference: re.Match[str]) -> str:
    steps = [str(int(step)) if step.isdigit() else repr(step) for step in reference[2].split(".")[1:]]
    return f"{{{{ tasks.step_{reference[1]}{''.join(f'[{step}]' for step in steps)} }}}}"
