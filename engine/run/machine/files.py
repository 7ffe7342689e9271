"""Files that the requester adds to a request, or takes off it."""

from config.templates import as_template, references
from config.text import Text
from engine.approvals.authority import may_amend
from engine.contracts.delivery import Attachment, free_name
from engine.contracts.draft import Turn
from engine.contracts.events import Attached, Detached
from engine.contracts.plan import Input
from engine.contracts.request import MAX_FILES
from engine.i18n import file_wording, wording
from engine.i18n.file_wording import already_reserved, names_of
from engine.orchestrator.inputs.receipt_warnings import receipt_warnings
from engine.run.machine import approvals, drafting
from engine.run.machine.step import Step
from engine.run.state.question import Notice
from engine.run.state.run import Run

_DOUBTS = (file_wording.UNPLACED, file_wording.UNPLACED_DIFFERS, file_wording.UNPLACED_TAKEN)


def attached(step: Step, event: Attached) -> None:
    run = step.run
    if event.id in run.applied or run.contact is None:
        return
    if not run.can_take_files:
        step.reply(event.id, run.contact, run.via, wording.TOO_LATE.format(id=run.id))
        return
    run.applied.append(event.id)
    if event.is_in_doubt:
        _note_doubt(step, event)
        return
    outdated = [*_DOUBTS, *_warnings(run, event.amount_input)]
    added = add(step, event.attachments)
    if run.status == "running":
        _reserve(step, added, event.taken)
        warnings = _warn_anew(step, outdated, event.amount_input)
        if added and run.open_questions and not run.ending:
            step.tell_requester(Notice(body=wording.ATTACHED.format(names=names_of(added)), notes=warnings))
            news = wording.ADDED_BY.format(name=run.contact.name, names=names_of(added))
            _tell_approvers(step, Notice(body=news, notes=warnings), added)
    elif added and run.draft:
        # A receipt shows as a line on the next card. With no card open, the next one lists every file.
        if run.open_questions and not any(file.receipt for file in added):
            step.tell_requester(Notice(body=wording.ATTACHED.format(names=names_of(added))))
        ask = next((card.ask for card in run.open_questions if card.ask and card.ask.wants_file), None)
        if any(file.identity for file in added) or event.may_be_inputs:
            step.close_all(wording.ANSWERED if ask else wording.REPLACED)
            drafting.plan_again(step, entries={ask.input: [file.name for file in added]} if ask and ask.input else {})


def detached(step: Step, event: Detached) -> None:
    run = step.run
    if event.id in run.applied or not (run.contact and run.draft) or run.concluded:
        return
    removed = [file for file in run.attachments if file.ref in event.refs and not file.added_at]
    # A receipt that was confirmed is a line of the plan, and may have given its amount.
    was_planned_on = any(file.receipt and file.ref in run.draft.file_refs for file in removed)
    was_planned_on = was_planned_on or any(file.ref in run.plan.file_refs for file in removed if run.plan)
    is_fixed = was_planned_on and run.status == "running" and not may_amend(run)
    if removed and (is_fixed or not run.can_lose_files):
        step.reply(event.id, run.contact, run.via, file_wording.TOO_LATE_TO_REMOVE.format(id=run.id))
        return
    run.applied.append(event.id)
    if not removed:
        run.warnings = [warning for warning in run.warnings if warning not in _DOUBTS]
        approvals.review(step)
        return
    outdated = _warnings(run, event.amount_input)
    run.attachments = [file for file in run.attachments if file not in removed]
    step.record("detached", by=str(run.principal), files=[file.name for file in removed])
    told = file_wording.REMOVED.format(names=names_of(removed))
    if run.status == "running" and not was_planned_on:
        drafting.revise(step, turns=[*run.draft.turns, Turn(at=step.now, removed=event.refs)])
        freed = {identity for file in removed for identity in file.identities}
        run.reservations = [identity for identity in run.reservations if identity not in freed]
        warnings = _warn_anew(step, outdated, event.amount_input)
        step.tell_requester(Notice(body=told, notes=warnings))
        news = file_wording.REMOVED_BY.format(name=run.contact.name, names=names_of(removed))
        _tell_approvers(step, Notice(body=news, notes=warnings), [])
        return
    step.tell_requester(Notice(body=told))
    if run.status == "running":
        drafting.back_to_draft(step, wording.BEING_AMENDED)
    step.close_all(wording.REPLACED)
    drafting.plan_again(step, event.refs)


def input_of(run: Run, amount_input: str | None) -> Input | None:
    return run.plan.inputs.get(amount_input or "") if run.plan else None


def has_doubts(run: Run) -> bool:
    return file_wording.UNPLACED in run.warnings


def _note_doubt(step: Step, event: Attached) -> None:
    """The approver gets no file yet, and must not pass the request unseen as though there were none."""
    step.warn(file_wording.UNPLACED)
    finding = file_wording.UNPLACED_TAKEN if event.taken else file_wording.UNPLACED_DIFFERS
    has_finding = event.taken or any(file.receipt for file in event.attachments)
    if has_finding and finding not in step.run.warnings:
        step.warn(finding)
        notes = [wording.WARNING.format(warning=finding)]
        _tell_approvers(step, Notice(title=step.run.title, body=file_wording.UNPLACED, notes=notes), [])
    approvals.review(step)


def add(step: Step, files: list[Attachment]) -> list[Attachment]:
    run, before = step.run, len(step.run.attachments)
    for file in files:
        if original := next((other for other in run.attachments if file.is_copy_of(other)), None):
            step.tell_requester(Notice(body=file_wording.COPY.format(name=file.name, other=original.name)))
        elif len(run.attachments) >= MAX_FILES:
            step.tell_requester(Notice(body=wording.TOO_MANY_FILES.format(limit=MAX_FILES)))
            break
        else:
            run.attachments.append(file.model_copy(update={"name": free_name(file.name, run.attachments)}))
    added = run.attachments[before:]
    step.record("attached", by=str(run.principal), files=[file.name for file in added])
    return added


def _reserve(step: Step, files: list[Attachment], taken: list[str]) -> None:
    """A receipt sent after confirming changes no amount, and is still reserved."""
    for file in files:
        for identity, name in file.identities.items():
            if identity in taken:
                step.end("rejected", already_reserved(identity, name))
            elif identity not in step.run.reservations:
                step.run.reservations.append(identity)


def _warnings(run: Run, amount_input: str | None) -> list[Text]:
    amount = input_of(run, amount_input)
    if not (amount and run.draft):
        return []
    has_late_receipt = any(file.receipt and file.ref not in run.draft.file_refs for file in run.attachments)
    return receipt_warnings(run.attachments, amount, is_less_chosen=not has_late_receipt)


def _warn_anew(step: Step, outdated: list[Text], amount_input: str | None) -> list[Text]:
    """Brings the open cards up to date, and gives the files' warnings as they are shown."""
    step.run.warnings = [warning for warning in step.run.warnings if warning not in outdated]
    warnings = _warnings(step.run, amount_input)
    for warning in warnings:
        step.warn(warning)
    for task in step.run.started_tasks:
        state = step.run.tasks[task.task_id]
        if (
            task.has_when
            and state.status == "unneeded"
            and ("files", None) in references(as_template(task.only_if or ""))
        ):
            state.status = "waiting"
    approvals.review(step)
    return [wording.WARNING.format(warning=warning) for warning in warnings]


def _tell_approvers(step: Step, notice: Notice, files: list[Attachment]) -> None:
    """In a message of its own, since some platforms cannot change a card that is open."""
    for question in step.run.open_questions:
        for person in question.awaited if question.is_a_step else []:
            step.tell(person, notice, goes_with=question.id)
            step.send_files(person, files, question.id)
