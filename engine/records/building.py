"""Making a run's record, from the run and from what the audit log knows of who did what, and when."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from engine.contracts.events import Record
from engine.records.fields import fields_of, words_of
from engine.records.record import Field, RequestRecord, Turn, Write
from engine.run.state.run import Run

Story = Sequence[tuple[datetime, Record]]
# What ends a person's turn.
_DECISIONS = ("approve", "reject", "send_back", "transfer", "done", "cannot")
# The kinds of audit record that a story needs to have.
TOLD = (*_DECISIONS, "asked", "asked_again", "reopened", "revised", "started", "succeeded", "went_through")

_NAMES_A_RECORD = re.compile(r"(?:^|_)(?:id|ref|reference|no|number)$|[a-z](?:Id|Ref|Reference|No|Number)$")
_NAMES_A_PERSON = re.compile(
    r"(?:account|acct|card|phone|mobile|passport|identity|security|insurance|(?:^|_)id)_?(?:no|number)$"
    r"|(?:national|tax)_?id$",
    re.IGNORECASE,
)


def record_of(run: Run, story: Story) -> RequestRecord:
    people = [person for card in run.questions if card.is_a_step for person in card.recipients]
    votes = [vote for state in run.tasks.values() for vote in state.ballot.votes]
    people += [person for vote in votes for person in (vote.person, vote.for_whom) if person]
    turns, writes = _turns(run, story), _writes(run, story)
    return RequestRecord(
        id=run.id,
        workflow=run.workflow or "",
        title=words_of(run.title, run.secrets),
        status=_status(run),
        was_submitted=run.was_submitted,
        created_at=run.created_at,
        concluded_at=run.updated_at if run.concluded else None,
        requester=run.principal.answerable,
        office=run.contact.office if run.contact else "",
        names={person.id: person.name for person in (*people, run.contact) if person},
        fields=_fields(run),
        turns=turns,
        approvers=[person.id for person in (run.turned_down or run).approvers],
        seconds=_seconds(run, story, turns),
        writes=writes,
        references=_references(run, writes),
        reason=words_of(run.ending.reason if run.ending else None, run.secrets),
        refusal=words_of(run.turned_down.reason if run.turned_down else None, run.secrets),
        is_simulated=run.simulated,
        is_stuck=run.status == "running" and run.is_stuck,
    )


def _status(run: Run) -> str:
    if run.status == "draft" and run.was_submitted:
        return "turned_down" if run.turned_down else "amending"
    return run.status


def _fields(run: Run) -> dict[str, Field]:
    """As it was submitted, whatever its requester is making of it now."""
    plan = run.turned_down.plan if run.turned_down else run.plan
    inputs = dict(run.submitted_inputs or (plan.inputs if plan else {}))
    for step, state in run.tasks.items():
        inputs |= {f"{step}.{name}": given for name, given in state.filled.items()}
    return fields_of(inputs, run.secrets)


def _turns(run: Run, story: Story) -> list[Turn]:
    """Those that ended in a decision, and then those that go on."""
    asked: dict[tuple[str, str], datetime] = {}
    turns = []
    for at, record in story:
        step, person = record.task_id or "", record.operator.removeprefix("person:")
        if record.kind == "asked" and record.detail.get("card") in ("approval", "task"):
            # A card that is sent afresh does not start the clock again.
            asked = {(step, name): at for name in record.detail["people"]} | asked
        elif record.kind in _DECISIONS and (step, person) in asked:
            turns.append(Turn(step, person, asked.pop((step, person)), at, record.kind, record.detail.get("for")))
        elif "voided" in record.detail:
            asked = {}
    for card in run.open_questions:
        if card.is_a_step and (step := card.task_id or ""):
            turns += [Turn(step, person.id, asked.get((step, person.id), card.opened_at)) for person in card.awaited]
    return turns


def _seconds(run: Run, story: Story, turns: list[Turn]) -> dict[str, float]:
    """A step that was withdrawn half way says nothing of how long it takes. One that expired does."""
    decided = {turn.step for turn in turns if turn.action not in (None, "transfer")}
    still_open = {card.task_id for card in run.open_questions}
    seconds: dict[str, float] = {}
    for card in run.questions:
        is_over = card.task_id not in still_open and (card.task_id in decided or run.status == "expired")
        if card.is_a_step and card.task_id and card.closed_at and is_over:
            seconds[card.task_id] = seconds.get(card.task_id, 0) + (card.closed_at - card.opened_at).total_seconds()
    started: dict[str, datetime] = {}
    for at, record in story:
        if record.kind == "started" and record.task_id:
            started.setdefault(record.task_id, at)
        elif record.kind in ("succeeded", "went_through") and record.task_id in started:
            seconds[record.task_id] = (at - started.pop(record.task_id)).total_seconds()
    return seconds


def _writes(run: Run, story: Story) -> list[Write]:
    made_at = {record.task_id: at for at, record in story if record.kind in ("succeeded", "went_through")}
    writes = []
    for step, state in run.tasks.items():
        assert run.plan
        task = run.plan.task(step)
        is_lost = run.may_have_written(task) and not state.finished
        if is_lost or (task.is_write and state.call.tool):
            outcome = "unknown" if state.call.uncertain or is_lost else state.status
            at = made_at.get(step) if outcome == "done" else None
            writes.append(Write(step, outcome, run.idempotency_key(step), at))
    return writes


def _references(run: Run, writes: list[Write]) -> list[str]:
    answers = []
    for state in (run.tasks[write.step] for write in writes):
        answers += [state.call.submitted, {"reference": state.call.reference or None}]
        if state.result and not state.result.error_code:
            answers.append(state.result.data)
    found = dict.fromkeys(reference for data in answers for reference in _references_in(data))
    return [reference for reference in found if not any(str(secret) in reference for secret in run.secrets)]


def _references_in(data: Any, depth: int = 2) -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else []:
        if isinstance(value, str | int) and _NAMES_A_RECORD.search(key) and not _NAMES_A_PERSON.search(key):
            yield f"{key}={value}"
        elif depth:
            yield from _references_in(value[0] if isinstance(value, list) and value else value, depth - 1)
