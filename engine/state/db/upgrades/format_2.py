"""Format 3 splits a task's state by subject, and renames some fields of runs and plans."""

import json
import zlib
from typing import Any

Json = dict[str, Any]

_PARTS = {
    "ballot": "is_reviewing rejection vacant_seat",
    "call": "phase attempt request owner tool args candidates is_chosen_by_hand advice to_recheck locks submitted "
    "pending_until early_verdict failed_polls uncertain was_in_doubt is_key_no_guard refused is_supplied",
    "recovery": "diagnosis last_failed retries lookups tried is_retry is_by_hand renews_token switched_to incident "
    "held_since gives_up_at was_told correction",
}


def upgrade_run(stored: bytes) -> bytes:
    head, _, packed_plan = stored.partition(b"\n")
    run, plan = json.loads(upgrade_attachments(head)), json.loads(zlib.decompress(packed_plan))
    _rename(run, invoices="reservations", mends="repairs")
    for state in run["tasks"].values():
        _upgrade_task_state(state)
    _upgrade_plan(plan)
    _upgrade_plan((run.get("turned_down") or {}).get("plan"))
    _upgrade_plan((run["draft"] or {}).get("fixed"))
    return json.dumps(run).encode() + b"\n" + zlib.compress(json.dumps(plan).encode(), 1)


def upgrade_event(stored: bytes) -> bytes:
    event = json.loads(upgrade_attachments(stored))
    _upgrade_plan(event.get("plan"))
    return json.dumps(event).encode()


def upgrade_attachments(stored: bytes) -> bytes:
    """They are in many places. Only a key can match, since a quote within a string is escaped."""
    return stored.replace(b'"likely_claimed_in":', b'"likely_duplicate_of":')


def _upgrade_task_state(state: Json) -> None:
    _rename(state, call="request", holder="owner")
    if correction := state.get("correction"):
        _rename(correction, aftermath="follow_up")
        _upgrade_policy(correction["follow_up"])
    for part, names in _PARTS.items():
        moved = {name: state.pop(name) for name in names.split() if name in state}
        state[part] = state.get(part, {}) | moved


def _upgrade_plan(plan: Json | None) -> None:
    if plan:
        _rename(plan, invoices="reservations")
        for task in plan["tasks"]:
            _upgrade_task(task)


def _upgrade_task(task: Json | None) -> None:
    if task:
        _rename(task, aftermath="follow_ups", mends="repairs")
        for policy in task.get("follow_ups", {}).values():
            _upgrade_policy(policy)


def _upgrade_policy(policy: Json | None) -> None:
    if policy:
        _upgrade_task(policy.get("undo"))
        _upgrade_task(policy.get("recovery"))


def _rename(fields: Json, **new_names: str) -> None:
    for old, new in new_names.items():
        if old in fields:
            fields[new] = fields.pop(old)
