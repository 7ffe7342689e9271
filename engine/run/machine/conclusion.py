"""The end of a run, and what its requester is told."""

from collections.abc import Iterator

from config.templates import TemplateFault
from config.text import Language, Text
from engine.approvals import cancel_offers, notices
from engine.approvals.answers import shown_results
from engine.approvals.authority import owed_by_hand, owed_tasks
from engine.approvals.status import final_status, status_of
from engine.contracts.conclusion import Conclusion
from engine.contracts.delivery import Message, Recipient
from engine.contracts.events import FindOperators
from engine.contracts.plan import Task
from engine.contracts.request import conversation_of
from engine.i18n import step_wording, wording
from engine.i18n.formats import show_age
from engine.run.effects import LearnExample
from engine.run.machine.context import worded
from engine.run.machine.step import Step
from engine.run.state.question import Notice
from engine.run.state.run import Run


def conclude(step: Step) -> None:
    run = step.run
    conclusion: Conclusion
    if run.ending:
        conclusion, reason = run.ending.conclusion, run.ending.reason
    elif any(_shortfalls(run)):
        conclusion, reason = "partly_done", None
    else:
        conclusion, reason = "done", _done_wording(run)
    run.status, run.seeking, run.seeking_since = conclusion, None, None
    for state in run.tasks.values():
        state.due = None
    has_fallen_short = run.ending or (conclusion == "partly_done" and step.plan.cancels)
    if has_fallen_short and not any(_may_stand(run, task) for task in _tasks(run)):
        run.reservations = []
    step.record("concluded", conclusion=conclusion, **({"reason": reason.en} if reason else {}))
    for task in (*owed_tasks(run), *owed_by_hand(run), *_called_off(run)):
        if run.tasks[task.task_id].status != "failed":
            step.commands.append(FindOperators(alert=wording.NEVER_RAN.format(step=task.title), excluding=[]))
    for task in run.plan.tasks if run.plan and run.ending else []:
        if run.may_have_written(task) and not (task.task_id in run.tasks and run.tasks[task.task_id].finished):
            step.commands.append(FindOperators(alert=wording.LOST_IN_A_RESTORE.format(step=task.title), excluding=[]))
    teaches = run.draft and run.draft.was_chosen and not run.draft.is_private
    if conclusion == "done" and run.draft and teaches and not step.plan.is_sensitive:
        step.commands.append(LearnExample(workflow=step.plan.workflow, text=run.draft.turns[0].text))
    _close_status(step)
    if run.ending:
        _tell_those_who_worked(step, conclusion)
    # The owner of a schedule hears only of what went wrong.
    if run.contact and (run.principal.is_personal or conclusion != "done" or run.warnings):
        answer = _answer(run)
        message = answer or _message(run, conclusion, reason, run.contact.language)
        # Only a result is public. A refusal has its reasons, and they are the requester's own business.
        place = run.place if (answer or conclusion == "done") and _is_public(run) else None
        if place:
            step.send(Recipient(kind="address", id=place, via=run.via), _answer(run, "answer_in_group") or message)
        # After a wait the group may be out of reach, so whoever was spoken to in private is told there too.
        if cancel_offers.is_offered(run, step.now):
            offer = cancel_offers.with_offer(message, run, run.contact.language)
            step.send(step.recipient(run.contact), offer, slot=cancel_offers.card_of(run.id))
        elif run.went_private or not place:
            step.send(step.recipient(run.contact), message)


def _called_off(run: Run) -> list[Task]:
    """What was approved for a later day, and will now not happen although its requester did not stop it."""
    if run.ending is None or run.ending.reason == wording.YOU_WITHDREW:
        return []
    return [task for task in run.started_tasks if task.not_before and run.tasks[task.task_id].status == "delayed"]


def _tell_those_who_worked(step: Step, conclusion: Conclusion) -> None:
    """Only they can take back what they have done."""
    for task in step.run.started_tasks:
        manual = step.run.tasks[task.task_id].manual
        if manual and manual.done_by and manual.done_by != step.run.contact:
            title = wording.CONCLUSIONS[conclusion].format(title=step.plan.title)
            body = wording.ALREADY_DONE.format(step=task.title)
            step.tell(manual.done_by, Notice(title=title, body=body, fields=notices.fields_of(step.plan.inputs)))


def _close_status(step: Step) -> None:
    run = step.run
    if run.contact and run.shown_status:
        run.shown_status = status_of(run)
        message = final_status(run, run.contact.language)
        step.send(step.recipient(run.contact), message, purpose="status", slot=run.status_card)


def _answer(run: Run, key: str = "answer") -> Message | None:
    result = run.results.get(run.plan.answered_by or "") if run.plan and not run.ending else None
    return Message.model_validate(result[key]) if result and key in result else None


def _is_public(run: Run) -> bool:
    if not (run.place and run.plan and run.plan.public):
        return False
    return run.plan.places is None or conversation_of(run.place) in run.plan.places


def _tasks(run: Run) -> list[Task]:
    """With those that were added to repair them."""
    planned = run.started_tasks
    repairs = [run.follow_up(task).recovery for task in planned]
    return planned + [task for task in repairs if task and task.task_id in run.tasks]


def _undo_status(run: Run, task: Task) -> str | None:
    undo = run.follow_up(task).undo
    return run.tasks[undo.task_id].status if undo and undo.task_id in run.tasks else None


def _may_stand(run: Run, task: Task) -> bool:
    state = run.tasks[task.task_id]
    return task.acts and (
        state.call.uncertain
        or run.may_have_written(task)
        or (state.status == "done" and _undo_status(run, task) != "done")
    )


def _message(run: Run, conclusion: Conclusion, reason: Text | None, language: Language) -> Message:
    was_never_sent = reason == wording.YOU_WITHDREW and run.shown_status is None
    if (reason == wording.YOU_CANCELLED or was_never_sent) and not run.tasks:
        return Message(body=wording.DRAFT_CANCELLED.format(title=notices.title_of(run)).of(language))
    return notices.render(_notice(run, conclusion, reason), language, run.id)


def final_notice(run: Run) -> Notice:
    """What the requester of a concluded run was told, for when they ask again."""
    assert run.status != "draft" and run.status != "running"
    reason = run.ending.reason if run.ending else _done_wording(run) if run.status == "done" else None
    return _notice(run, run.status, reason)


def _notice(run: Run, conclusion: Conclusion, reason: Text | None) -> Notice:
    notes = [*(shown_results(run) if run.plan and run.plan.is_improvised else []), *_shortfalls(run)]
    for task in _tasks(run):
        state = run.tasks[task.task_id]
        if state.result and state.result.simulated:
            notes.append(wording.SIMULATED.format(step=task.title))
        elif state.result and state.result.age is not None:
            notes.append(wording.STALE.format(step=task.title, age=show_age(state.result.age)))
        elif task.acts and (state.status == "done" or _undo_status(run, task)) and conclusion != "done":
            words = {None: wording.ALREADY_DONE, "done": wording.UNDONE}.get(
                _undo_status(run, task), wording.NOT_UNDONE
            )
            notes.append(words.format(step=task.title))
    if run.principal.kind != "person":
        notes += [*notices.warnings_of(run), *map(Text.same, run.errors)]
    return Notice(
        title=wording.CONCLUSIONS[conclusion].format(title=notices.title_of(run)),
        body=reason,
        fields=notices.fields_of(run.plan.inputs) if run.plan else [],
        notes=notes,
    )


def _shortfalls(run: Run) -> Iterator[Text]:
    for task in _tasks(run):
        state = run.tasks[task.task_id]
        if state.call.uncertain or (run.may_have_written(task) and not state.finished):
            yield wording.NOT_KNOWN.format(step=task.title)
        elif state.status == "skipped" and task.has_when and state.trouble:
            yield state.trouble
        elif state.status == "skipped" and task.is_manual and task.failure_tolerance_level == "degrade":
            yield step_wording.WAS_NOT_DONE.format(step=task.title)
        elif state.status == "skipped" and state.recovery.diagnosis and task.failure_tolerance_level == "degrade":
            yield wording.TASK_FAILED.format(step=task.title, cause=state.recovery.diagnosis.summary)


def _done_wording(run: Run) -> Text | None:
    # The workflow's own words claim an effect, which a simulated write did not have.
    if not (run.plan and run.plan.done) or run.simulated:
        return None
    try:
        return worded(run.plan.done, run)
    except TemplateFault as fault:
        return wording.WORDING_FAULT.format(fault=fault)
