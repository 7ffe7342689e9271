"""What the holder of a step's card can do: approve, reject, send back, transfer, add a signer, or speak."""

from config.text import Text
from engine.approvals.authority import may_amend
from engine.contracts.ballot import ADDED, Vote
from engine.contracts.events import Clicked
from engine.contracts.plan import Task
from engine.i18n import wording
from engine.run.machine import approvals, changes, drafting, entries, manual_tasks, thread
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question

MAX_REASON_CHARACTERS = 500


def decided(step: Step, question: Question, event: Clicked) -> None:
    assert question.task_id and event.panel
    task, person, action = step.plan.task(question.task_id), event.person, event.click.action
    # Authority is what the directory says now, which may not be what it said when the card was sent.
    if approvals.follow(step, task, event.panel) is not question or not (seat := event.panel.seat_for(person.id)):
        step.record("no_longer_entitled", task.task_id, f"person:{person.id}")
        step.reply(event.click.id, person, event.click.channel, wording.NOT_YOURS)
        return
    ballot, reason = step.run.tasks[task.task_id].ballot, _reason(event)
    if action in ("ask", "comment"):
        thread.spoke(step, question, event)
        return
    if reason and action in ("approve", "done", "send_back"):
        thread.add(step, "sent_back" if action == "send_back" else "comment", person, Text.same(reason))
    if task.is_manual:
        manual_tasks.acted(step, task, event, reason)
        return
    details = {"to": event.other and event.other.id, "for": seat[1].for_whom and seat[1].for_whom.id, "reason": reason}
    details |= {"digest": question.digest, "via": event.click.channel}
    step.record(action, task.task_id, f"person:{person.id}", **{key: value for key, value in details.items() if value})
    if action == "send_back":
        _send_back(step, event, reason)
    elif event.other and action == "transfer":
        ballot.transfers.append((person.id, event.other.id))
        # A delegate or a manager above passes on the say of the person whom they stand in for.
        if seat[1].is_extra and seat[1].for_whom:
            ballot.transfers.append((seat[1].for_whom.id, event.other.id))
        step.excuse(question, person, wording.TRANSFERRED.format(name=event.other.name))
        approvals.seek(step, task)
    elif event.other:
        ballot.signers.append(event.other.id)
        question.update_tokens.pop(person.id, None)
        step.tell(person, Notice(body=wording.SIGNER_ADDED.format(name=event.other.name)))
        approvals.seek(step, task)
    else:
        vote = Vote(
            seat=seat[0],
            person=person,
            for_whom=seat[1].for_whom,
            is_yes=action == "approve",
            digest=question.digest or "",
        )
        _vote(step, task, question, event, vote)


def _vote(step: Step, task: Task, question: Question, event: Clicked, vote: Vote) -> None:
    state = step.run.tasks[task.task_id]
    entries.fill_in(step, task, event)
    state.ballot.votes.append(vote)
    state.ballot.rejection = state.ballot.rejection if vote.is_yes else _reason(event)
    # Only a numbered quorum can outlive a no.
    if not vote.is_yes and (isinstance(task.quorum, str) or vote.seat.startswith(ADDED)):
        approvals.reject(step, task, vote.person, state.ballot.rejection)
    elif event.entered and event.entered.revision:
        changes.apply(step, task, vote.person, event.entered.revision)
    else:
        words = wording.APPROVED_BY if vote.is_yes else wording.REJECTED_BY
        step.excuse(question, vote.person, words.format(name=vote.person.name), for_now=True)
        approvals.seek(step, task)


def _send_back(step: Step, event: Clicked, reason: str) -> None:
    if not may_amend(step.run):
        step.reply(event.click.id, event.person, event.click.channel, wording.TOO_LATE_TO_CHANGE)
        return
    sentence = wording.WAS_SENT_BACK.format(name=event.person.name)
    outcome, why = (
        wording.SENT_BACK_BY.format(name=event.person.name),
        wording.WITH_REASON.format(sentence=sentence, reason=reason),
    )
    drafting.reopen(step, outcome, why if reason else sentence, event.lapses_at)


def _reason(event: Clicked) -> str:
    reason = "" if event.other else " ".join(event.click.words("reason").split())
    return reason if len(reason) <= MAX_REASON_CHARACTERS else reason[:MAX_REASON_CHARACTERS] + "…"
