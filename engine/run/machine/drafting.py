"""A run before it starts: being understood, asked about, corrected and confirmed."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from config.text import Text
from engine.approvals import notices
from engine.approvals.secrets import note_plan
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Draft, Entering, Turn
from engine.contracts.events import Commissioned, Drafted, FindOperators, MakePlan, Planned, Said
from engine.contracts.form import SUBMIT, Entry
from engine.contracts.plan import Ask, Choice, Plan
from engine.i18n import step_wording, wording
from engine.run.machine import duplicates
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question

MAX_TURNS = 30
CHOOSE, FIND = "choose:", "find:"


def drafted(step: Step, event: Drafted) -> None:
    if step.run.draft is None and step.run.plan is None:
        step.run.draft = event.draft
        first, *later = event.draft.turns
        revise(step, turns=[_with_files(first, _unplanned_files(step)), *later], files=step.run.own_files)
        step.record("requested", by=str(step.run.principal), text=first.text)
        step.commands.append(MakePlan(draft=_draft(step)))


def _unplanned_files(step: Step) -> list[Attachment]:
    known = _draft(step).file_refs
    return [file for file in step.run.attachments if (file.receipt or file.is_unread) and file.ref not in known]


def _with_files(turn: Turn, files: list[Attachment]) -> Turn:
    receipts = {file.ref: file.receipt for file in files if file.receipt}
    return turn.model_copy(update={"receipts": turn.receipts | receipts, "files": turn.files + files})


def commissioned(step: Step, event: Commissioned) -> None:
    if step.run.draft is None and step.run.plan is None:
        step.run.plan, step.run.title = event.plan, event.plan.title
        note_plan(step.run, event.plan)
        step.record("requested", by=step.run.principal.name)
        _record_plan(step)
        if step.run.principal.kind == "person":
            # A person's ready plan comes from a page that showed it, and their click there confirms it.
            step.run.confirmed_digest, step.run.confirmed_at = event.plan.digest, step.now
        start(step)


def said(step: Step, event: Said) -> None:
    run = step.run
    if event.id in run.applied or run.contact is None or run.draft is None:
        return
    if run.status != "draft" or run.ending:
        words = wording.TOO_LATE if run.concluded or run.ending else wording.ALREADY_SUBMITTED
        step.reply(event.id, run.contact, run.via, words.format(id=run.id))
        return
    run.applied.append(event.id)
    step.record("said", by=str(run.principal), text=event.text)
    if event.cancels:
        step.close_all(wording.CANCELLED)
        step.end("withdrawn", wording.YOU_CANCELLED)
        return
    question = next(iter(run.open_questions), None)
    step.close_all(wording.REPLACED if question and question.kind == "confirmation" else wording.ANSWERED)
    typed(step, question, event.text, event.delay)


def typed(step: Step, question: Question | None, text: str, delay: timedelta = timedelta()) -> None:
    ask, written_at = question and question.ask, step.now - delay
    _add_turn(
        step, Turn(at=written_at, text=text, asked=ask.input if ask else None, also=list(ask.also) if ask else [])
    )


def reopen(step: Step, outcome: Text, why: Text, lapses_at: datetime) -> None:
    """Back to a draft, in which the requester is asked what to change."""
    run = step.run
    assert run.contact
    notice = Notice(
        title=run.title, body=why, fields=notices.fields_of(step.plan.inputs), notes=[_what_to_change(step.plan)]
    )
    back_to_draft(step, outcome)
    actions = {"resubmit": wording.RESUBMIT, "form": step_wording.FORM, "cancel": wording.CANCEL}
    step.ask("clarification", notice, actions, [run.contact], forms=["form"], expires_at=lapses_at)


def back_to_draft(step: Step, outcome: Text) -> None:
    """Every approval is void. It must be planned and confirmed anew."""
    run = step.run
    step.close_all(outcome)
    step.record("reopened", voided=[person.id for person in run.approvers])
    if late := _unplanned_files(step):
        revise(step, turns=[*_draft(step).turns, _with_files(Turn(at=step.now), late)])
    run.counted_to = max(max(state.call.attempt, state.search) for state in run.tasks.values())
    run.kept_signers |= {name: state.ballot.signers for name, state in run.tasks.items() if state.ballot.signers}
    run.submitted_inputs = step.plan.inputs
    run.status, run.tasks, run.reservations, run.retries, run.nudged_at = "draft", {}, [], 0, None
    run.confirmed_digest = run.confirmed_at = run.to_confirm = None
    run.attachments = run.own_files
    run.may_have = run.may_have or (None if run.doubted is None else "changed")
    step.show_status()


def plan_again(step: Step, removed: Sequence[str] = (), entries: Mapping[str, Entry] = {}) -> None:
    """With any files that have come since the last plan, and without those that are removed."""
    _add_turn(
        step, _with_files(Turn(at=step.now, removed=list(removed), entries=dict(entries)), _unplanned_files(step))
    )


def plan_as_lines(step: Step) -> None:
    _add_turn(step, _with_files(Turn(at=step.now, are_lines=True), _unplanned_files(step)))


def choice_actions(ask: Ask, *, has_form: bool = False) -> dict[str, Text]:
    choices = {f"{CHOOSE}{choice.key}": choice.label for choice in ask.choices}
    return choices | ({"form": step_wording.FORM} if has_form else {}) | ({"cancel": wording.CANCEL} if choices else {})


def chose(step: Step, ask: Ask, choice: Choice) -> None:
    if ask.input is None:
        precedents = _draft(step).precedents
        inherited = precedents[int(choice.key) - 1].inputs if precedents else {}
        revise(
            step, workflow=choice.value, inherited=inherited, was_chosen=not precedents, candidates=[], precedents=[]
        )
    _add_turn(step, Turn(at=step.now, asked=ask.input, chosen=choice))


def open_form(step: Step, card: Question) -> None:
    """Every field at once. Where no form can be drawn, they are typed by their labels."""
    run = step.run
    known = notices.fields_of(run.plan.inputs) if run.plan else card.notice.fields
    fields = [*known, *run.blanks]
    notice = Notice(
        title=step_wording.FORM_TITLE.format(title=notices.title_of(run)),
        body=card.ask.question if card.ask else _what_to_change(step.plan),
        fields=fields,
        notes=[step_wording.ONE_TO_A_LINE],
    )
    actions = {SUBMIT: step_wording.SUBMIT, "cancel": wording.CANCEL}
    ask = card.ask and card.ask.model_copy(update={"choices": []})
    step.ask("form", notice, actions, card.recipients, ask=ask, forms=[SUBMIT], expires_at=card.expires_at)


def submitted(step: Step, entering: Entering) -> None:
    run, (turn,) = step.run, entering.turns
    run.attachments = [file for file in run.attachments if file.ref not in turn.removed] + entering.files
    if entering.files:
        step.record("attached", by=str(run.principal), files=[file.name for file in entering.files])
    plan_again(step, turn.removed, turn.entries)


def planned(step: Step, event: Planned) -> None:
    run, proposal = step.run, event.proposal
    awaited = run.status == "draft" and not run.ending and not run.open_questions
    if not (awaited and run.draft and run.contact and event.turns == len(run.draft.turns)):
        return
    run.title, run.rollout, run.blanks = proposal.title, event.rollout, proposal.blanks
    first, *later = run.draft.turns
    revise(step, turns=[first.model_copy(update={"tags": proposal.tags}), *later])
    note_plan(run, proposal)
    run.attachments = [file for file in run.attachments if file.ref not in proposal.dropped_files]
    if proposal.ask:
        ask, forms = proposal.ask, ["form"] if proposal.missing else []
        actions, notice = choice_actions(ask, has_form=bool(forms)), notices.clarification(run, ask, proposal.inputs)
        step.ask("clarification", notice, actions, [run.contact], ask=ask, forms=forms, expires_at=event.lapses_at)
    elif plan := proposal.plan:
        run.plan, run.warnings = plan, list(proposal.warnings)
        run.warnings += [wording.STARTED_AGAIN.format(id=run.follows)] if run.follows else []
        _record_plan(step)
        duplicates.warn_of_any(step, event.twins)
        if run.draft.is_assisted or any(task.acts or task.is_approval for task in plan.tasks):
            finds = {
                FIND + wanted.name: wording.FIND.format(document=wanted.label)
                for wanted in run.missing_documents
                if wanted.tool
            }
            edit = {"edit": wording.EDIT} if plan.is_editable else {}
            actions = {"confirm": wording.CONFIRM} | finds | edit | {"cancel": wording.CANCEL}
            notice = notices.confirmation(run, plan, proposal.hints)
            details = {"digest": plan.digest, "forms": list(edit), "expires_at": event.lapses_at}
            step.ask("confirmation", notice, actions, [run.contact], **details)
        else:
            start(step)
    else:
        step.end("rejected", proposal.reason)
        if proposal.is_a_fault and proposal.reason:
            step.commands.append(FindOperators(alert=proposal.reason, excluding=[run.contact.id]))


def start(step: Step) -> None:
    run = step.run
    run.status, run.reservations = "running", list(step.plan.reservations)
    run.to_confirm, run.turned_down, run.warned_late, run.moved_tools = None, None, [], {}
    run.submitted_inputs = {}
    run.tasks = {task.task_id: run.new_task_state() for task in step.plan.tasks}
    for task in step.plan.tasks:
        run.tasks[task.task_id].ballot.signers = list(run.kept_signers.get(task.task_id, []))
        if task.selection:
            run.tasks[task.task_id].call.candidates = task.selection.candidates
            step.record("routed", task.task_id, **task.selection.traced)


def _what_to_change(plan: Plan) -> Text:
    return wording.WHAT_TO_CHANGE.format(label=next((given.label for given in plan.inputs.values()), wording.REQUEST))


def _draft(step: Step) -> Draft:
    assert step.run.draft is not None
    return step.run.draft


def revise(step: Step, **changes: object) -> None:
    step.run.draft = _draft(step).model_copy(update=changes)


def _add_turn(step: Step, turn: Turn) -> None:
    revise(step, turns=[*_draft(step).turns, turn], files=step.run.own_files)
    draft = _draft(step)
    step.run.plan, step.run.warnings, step.run.seeking, step.run.seeking_since = None, [], None, None
    step.run.gathering_since = None
    if len(draft.turns) > MAX_TURNS:
        step.end("failed", wording.TOO_MANY_TURNS)
    else:
        step.commands.append(MakePlan(draft=draft))


def _record_plan(step: Step) -> None:
    plan = step.plan
    inputs = {name: given.shown.en for name, given in plan.inputs.items()}
    tasks = [task.task_id for task in plan.tasks]
    step.record("planned", workflow=plan.workflow, inputs=inputs, tasks=tasks, digest=plan.digest)
