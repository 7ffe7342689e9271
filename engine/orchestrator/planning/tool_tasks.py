"""What a task takes over from its tool: the effect, the time allowed, the backup, and what may follow a write."""

from collections.abc import Iterator
from typing import Any

from config.text import Text
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from engine.contracts.plan import Ask, Choice, FollowUpPolicy, Task
from engine.contracts.ports import Catalog
from engine.contracts.selection import Selection
from engine.i18n import _
from engine.i18n.punctuation import NEWLINE

_NO_FOLLOW_UP = FollowUpPolicy()
_WHICH_TOOL = _("Which system should I use for “{title}”?")
_UNDO = _("Undoing “{title}”")
_RECOVER = _("Preparing “{title}”")
_RECOVER_BECAUSE = _("Its tool says what mends this failure.")
_UNDO_BECAUSE = _("The request did not complete.")


def with_backup(tool: ToolSpec, catalog: Catalog) -> list[ToolSpec]:
    return [tool, *filter(None, [catalog.describe(tool.fallback or "")])]


def reachable_from(tool: ToolSpec, catalog: Catalog) -> list[ToolSpec]:
    """Every tool that a task which names this one may call."""

    def helpers(spec: ToolSpec, *keys: str) -> Iterator[ToolSpec]:
        return filter(None, (catalog.describe(name) for key, name in spec.helpers.items() if key in keys))

    called = with_backup(tool, catalog)
    called += [undo for spec in called for undo in helpers(spec, "undo", "recover")]
    return called + [asked for spec in called for asked in helpers(spec, "lookup", "pending")]


def taken_from(tool: ToolSpec, task_id: str, title: Text, catalog: Catalog, *, is_undo: bool = False) -> dict[str, Any]:
    """Fields of a Task."""
    tools = [tool] if is_undo else with_backup(tool, catalog)
    reachable = reachable_from(tool, catalog)
    timeout = max(called.timeout for called in reachable)
    if tool.effect == "read":
        # A read that fails goes on to its backup within the same call.
        timeout = sum((backup.timeout for backup in tools[1:]), timeout)
    follow_ups = {}
    for called, name in zip(tools, (task_id, f"{task_id}-backup"), strict=False):
        policy = FollowUpPolicy(
            lookup=called.lookup,
            pending=called.pending or None,
            notifies=called.notifies,
            undo=None if is_undo else _undo(called, name, task_id, title, catalog),
            has_token=isinstance(called, HttpToolSpec) and called.auth.oauth2 is not None,
            recovery=None if is_undo else _recovery(called, name, task_id, title, catalog),
            recovers_from=called.recover.when if called.recover and not is_undo else [],
        )
        if policy != _NO_FOLLOW_UP:
            follow_ups[called.name] = policy
    return {
        "required_tools": [called.name for called in tools],
        "is_high_risk": any(called.risk == "high" for called in reachable),
        "effect": "write" if any(called.effect == "write" for called in tools) else tool.effect,
        "timeout": timeout,
        "follow_ups": follow_ups,
    }


def which_tool(name: str | None, title: Text, selection: Selection, catalog: Catalog) -> Ask | None:
    """The question for a person, if the selection leaves one."""
    tools = list(filter(None, (catalog.describe(candidate.tool) for candidate in selection.candidates)))
    if selection.tool or not tools:
        return None
    choices = [Choice(key=tool.name, label=Text.same(tool.name), value=tool.name) for tool in tools]
    listed = [Text.same(f"{tool.name}: {tool.description[:200]}") for tool in tools]
    return Ask(input=name, question=NEWLINE.join([_WHICH_TOOL.format(title=title), *listed]), choices=choices)


def _undo(tool: ToolSpec, name: str, undoes: str, title: Text, catalog: Catalog) -> Task | None:
    if not (tool.undo and (undoing := catalog.describe(tool.undo.tool))):
        return None
    task_id, title = f"undo-{name}", _UNDO.format(title=title)
    details = taken_from(undoing, task_id, title, catalog, is_undo=True)
    return Task(task_id=task_id, title=title, because=_UNDO_BECAUSE, undoes=undoes, late_args=tool.undo.args, **details)


def _recovery(tool: ToolSpec, name: str, repairs: str, title: Text, catalog: Catalog) -> Task | None:
    if not (tool.recover and (mending := catalog.describe(tool.recover.tool))):
        return None
    task_id, title = f"recover-{name}", _RECOVER.format(title=title)
    details = taken_from(mending, task_id, title, catalog, is_undo=True) | {"failure_tolerance_level": "ignore"}
    return Task(
        task_id=task_id, title=title, because=_RECOVER_BECAUSE, repairs=repairs, late_args=tool.recover.args, **details
    )
