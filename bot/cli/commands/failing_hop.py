"""The part of a trace that says what failed, and why."""

from itertools import takewhile
from typing import Any

from rich.panel import Panel
from rich.table import Table

from bot.cli.output import safe
from engine.contracts.envelope import Passage
from engine.contracts.events import Record
from engine.run.state.run import Run


def failure_of(records: list[Record], calls: list[Passage], run: Run) -> dict[str, Any] | None:
    """The last one of a task that it stopped, or else the last one."""
    diagnosed = [event for event in records if event.kind == "diagnosed"]
    unfinished = {task_id for task_id, state in run.tasks.items() if state.status != "done"}
    standing = [event for event in diagnosed if event.task_id in unfinished]
    if not diagnosed:
        return None
    record = (standing or diagnosed)[-1]
    failed_at = [at for at, call in enumerate(calls) if call.tool == record.detail["tool"] and call.error_code]
    own = max(failed_at, default=0)
    # An agent's own calls are logged before the call to it.
    behind = list(takewhile(lambda call: call.hops > 1, reversed(calls[:own])))
    deepest = max((call for call in behind if call.error_code), key=lambda call: call.hops, default=None)
    return dict(record.detail) | {
        "task_id": record.task_id,
        "behind_it": deepest and f"{deepest.sender} → {deepest.tool}: {deepest.error_code}",
        "times": sum(event.task_id == record.task_id for event in diagnosed),
        "is_over": not standing,
    }


def failure_panel(failure: dict[str, Any]) -> Panel:
    hop = " → ".join(filter(None, [failure["task_id"], failure["tool"], failure["system"]]))
    kind = failure["category"] or "unknown"
    rows = {
        "Hop": "\n".join(filter(None, [hop, failure["behind_it"]])),
        "Cause": f"{failure['summary']} ({kind}, confidence {float(failure['confidence']):.2f})",
        "Path": " → ".join([*failure["path"], failure["impact"]]),
        "Evidence": "\n".join(failure["evidence"]),
        "Errand did": f"{failure['next_step'].replace('_', ' ')}, after failure {failure['times']} of this task",
        "Suggestion": failure["suggestion"],
    }
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, words in rows.items():
        grid.add_row(label, safe(words))
    title, colour = ("A failure that passed", "yellow") if failure["is_over"] else ("What failed", "red")
    return Panel(grid, title=title, title_align="left", border_style=colour, expand=False)
