"""`errand runs`, `errand trace` and `errand callbacks`."""

from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any, get_args

from rich.panel import Panel
from rich.table import Table

from bot.cli.output import CommandFailed, WrongUsage, console, local_minute, local_time, print_json, safe, table_of
from bot.cli.stores import store_of
from config.problems import suggest
from engine.contracts.base import to_plain
from engine.contracts.conclusion import Conclusion
from engine.contracts.delivery import Delivery
from engine.contracts.envelope import Passage
from engine.contracts.events import Record
from engine.run.state.run import Run

_UNTOLD = ("digest", "evidence", "path", "summary", "suggestion", "system")
_STATUSES = ("draft", "running", *get_args(Conclusion))


def _summary(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "trace_id": run.trace_id,
        "workflow": run.workflow,
        "principal": run.principal.name,
        "status": run.status,
        "waiting_for": [person.id for question in run.open_questions for person in question.awaited],
        "created_at": run.created_at.isoformat(),
        "updated_at": run.updated_at.isoformat(),
    }


def calls_table(passages: list[Passage]) -> Table:
    table = table_of("Time", "Tool", "From", "For", "Outcome", "Took")
    for passage in passages:
        who = (name.removeprefix("person:") for name in (passage.sender, passage.principal))
        outcome = (
            f"{passage.error_code} {passage.code or ''}".strip() if passage.error_code else f"{passage.size:,} bytes"
        )
        table.add_row(local_time(passage.at), passage.tool or "(unknown)", *who, outcome, f"{passage.milliseconds} ms")
    return table


async def list_runs(root: Path, limit: int, status: str | None, person: str | None, *, as_json: bool) -> None:
    if status and status not in _STATUSES:
        raise WrongUsage(f"`{status}` is not a status. {suggest(status, _STATUSES)}")
    async with store_of(root) as store:
        runs = [_summary(run) for run in await store.runs.search(limit, status=status, person=person)]
    if as_json:
        print_json(runs)
        return
    table = table_of("Run", "Started", "For", "Workflow", "Status")
    for run in runs:
        status = f"waits for {', '.join(run['waiting_for'])}" if run["waiting_for"] else run["status"]
        table.add_row(
            run["id"],
            local_minute(run["created_at"]),
            run["principal"].removeprefix("person:"),
            run["workflow"],
            status,
        )
    console().print(table if runs else "No runs. Those of `errand chat` and `errand report run` are not kept.")


async def show_trace(root: Path, wanted: str, *, as_json: bool) -> None:
    async with store_of(root) as store:
        found = await store.runs.matching(wanted) if wanted else []
        if len(found) != 1:
            many = f"`{wanted}` could be {' or '.join(run.id for run in found)}. Give more of the id."
            raise CommandFailed(many if found else f"There is no run `{wanted}`. `errand runs` lists them.")
        (run,) = found
        records, deliveries = await store.audit.of_run(run), await store.deliveries.of_run(run.id)
        calls = (await store.calls.newest(1000, trace_id=run.trace_id))[::-1]
    trace: dict[str, Any] = _summary(run) | {
        "snapshot": run.plan and run.plan.snapshot,
        "tasks": [
            {"task_id": task.task_id, "because": task.because.en}
            | (
                {"status": run.tasks[task.task_id].status, "attempt": run.tasks[task.task_id].call.attempt}
                if run.tasks
                else {"status": "waiting"}
            )
            for task in (run.plan.tasks if run.plan else [])
        ],
        "events": [{"at": at.isoformat()} | to_plain(record.model_dump()) for at, record in records],
        "failure": to_plain(_failure_of([record for _, record in records], calls, run)),
        "calls": [passage.model_dump(mode="json") for passage in calls],
        "deliveries": [
            {
                "at": delivery.created_at.isoformat(),
                "to": str(delivery.delivery.to),
                "kind": _kind_of(delivery.delivery),
                "channel": delivery.channel,
                "status": delivery.status,
                "reason": delivery.reason,
            }
            for delivery in deliveries
        ],
    }
    if as_json:
        print_json(trace)
    else:
        _tell(trace)
        # The run's own calls are in its story already.
        if passed_on := [passage for passage in calls if passage.hops > 1]:
            console().print("", calls_table(passed_on))
        # Last, so that it is what stays on the screen.
        if failure := trace["failure"]:
            console().print("", _failure_panel(failure))


def _tell(trace: dict[str, Any]) -> None:
    tasks, story, sent = (
        table_of("Task", "Status", "Because"),
        table_of("Time", "What", "Details"),
        table_of("Time", "To", "What", "Status"),
    )
    for task in trace["tasks"]:
        tasks.add_row(task["task_id"], task["status"], task["because"])
    for event in trace["events"]:
        by = "" if event["operator"] == "errand" else f"by {event['operator'].removeprefix('person:')}"
        details = [
            f"{key}: {_words(value)}"
            for key, value in event["detail"].items()
            if key not in _UNTOLD and value not in ([], None)
        ]
        story.add_row(
            local_time(event["at"]),
            f"{event['task_id'] or ''} {event['kind']}".strip(),
            safe("; ".join(filter(None, [by, *details]))),
        )
    for delivery in trace["deliveries"]:
        status = f"{delivery['status']}: {delivery['reason']}" if delivery["reason"] else delivery["status"]
        sent.add_row(
            local_time(delivery["at"]),
            f"{delivery['to'].partition(':')[2]} ({delivery['channel'] or 'no channel'})",
            delivery["kind"],
            status,
        )
    out = console()
    out.print(f"Run {trace['id']}: {trace['workflow']} for {trace['principal']}, {trace['status']}", style="bold")
    out.print(f"Trace {trace['trace_id']}")
    for table in (tasks, story, sent):
        if table.row_count:
            out.print("", table)


def _words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {item}" for key, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _kind_of(delivery: Delivery) -> str:
    card, files = delivery.message.card, delivery.message.attachments
    if delivery.purpose != "message":
        return delivery.purpose
    if card:
        return card.kind
    return "file" if files and not delivery.message.title else "message"


async def list_callbacks(root: Path, limit: int, *, as_json: bool) -> None:
    async with store_of(root) as store:
        both = await store.events.newest(limit) + await store.callbacks.newest(limit)
    newest = sorted(both, key=lambda passage: passage.at, reverse=True)[:limit]
    if as_json:
        print_json([asdict(passage) | {"at": passage.at.isoformat()} for passage in newest])
        return
    table = table_of("Time", "Channel", "Kind", "From", "Outcome", "Run")
    for passage in newest:
        sender = safe(" in ".join(filter(None, [passage.sender, passage.group]))).removeprefix("person:")
        outcome = passage.outcome + (f" ×{passage.times}" if passage.times > 1 else "")
        table.add_row(local_time(passage.at), passage.channel, passage.kind, sender, outcome, passage.run_id)
    console().print(table if newest else "Nothing has arrived from any platform yet.")


def _failure_of(records: list[Record], calls: list[Passage], run: Run) -> dict[str, Any] | None:
    """The last failure of a task that it stopped, or else the last one."""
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


def _failure_panel(failure: dict[str, Any]) -> Panel:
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
