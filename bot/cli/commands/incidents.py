"""`errand incidents`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from bot.cli.output import console, local_minute, print_json, safe, table_of
from bot.cli.stores import store_of
from engine.contracts.base import to_plain
from engine.run.state.run import Run

_MAX_RUNS_READ = 5000


def incidents_in(runs: list[Run]) -> list[dict[str, Any]]:
    members: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        for incident in run.incidents:
            members[incident.name].add(run.id)
    return [
        {
            "fault": state.recovery.incident.fault,
            "root_cause": state.recovery.diagnosis.root_cause,
            "since": state.recovery.held_since,
            "with": [
                person.id
                for question in run.open_questions
                if question.task_id == task_id
                for person in question.awaited
            ],
            "ticket_in": run.id,
            "runs": sorted(members[state.recovery.incident.name]),
            "next_try": state.due,
        }
        for run in runs
        for task_id, state in run.tasks.items()
        if state.recovery.incident and state.recovery.incident.leads and state.recovery.diagnosis
    ]


async def list_incidents(root: Path, limit: int, *, as_json: bool) -> None:
    async with store_of(root) as store:
        incidents = incidents_in(await store.runs.stuck(_MAX_RUNS_READ))
        advice = await store.advice.newest(limit)
    if as_json:
        print_json(to_plain({"incidents": incidents, "advice": advice}))
        return
    held = table_of("Since", "Fault", "Cause", "Requests", "With", "Trace")
    for incident in incidents:
        who, count = ", ".join(incident["with"]), str(len(incident["runs"]))
        held.add_row(
            local_minute(incident["since"]),
            safe(incident["fault"]),
            incident["root_cause"],
            count,
            who,
            incident["ticket_in"],
        )
    console().print(held if incidents else "No request is held up by a fault.")
    advised = table_of("Since", "Until", "Advice against", "Cause", "Taken", "Declined", "Helped")
    for row in advice:
        times = (local_minute(str(row[key])) for key in ("since", "until"))
        advised.add_row(*times, *(str(row[key]) for key in ("tool", "cause", "taken", "declined", "helped")))
    if advice:
        console().print("", advised)
