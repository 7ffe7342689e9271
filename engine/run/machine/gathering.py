"""A draft that is for earlier requests: linking it, and offering the receipts that were found."""

from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.contracts.events import FilesGathered, GatherFiles, GatheringBegun
from engine.i18n import wording
from engine.run.machine import drafting, files
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question

GATHER = "gather:"


def begun(step: Step, event: GatheringBegun) -> None:
    step.run.title = event.title
    drafting.revise(step, gathers_for=event.input)
    _link(step, event.link)
    if event.findings:
        step.tell_requester(Notice(body=event.findings[0], notes=event.findings[1:]))
    if event.searches:
        # It takes seconds, so it waits for a wake-up and holds up none of their messages.
        step.run.gathering_since = step.now
    else:
        drafting.plan_again(step)


def woke(step: Step) -> None:
    run, is_due = step.run, step.run.gathering_since
    run.gathering_since = None
    if is_due and run.draft and not (run.ending or run.concluded):
        step.commands.append(GatherFiles(draft=run.draft))


def gathered(step: Step, event: FilesGathered) -> None:
    if not (event.ask and step.run.contact):
        step.tell_requester(Notice(body=event.notes[0], notes=event.notes[1:]))
        drafting.plan_again(step)
        return
    actions = {GATHER + choice.key: choice.label for choice in event.ask.choices} | {"cancel": wording.CANCEL}
    notice = Notice(title=step.run.title, body=event.ask.question, notes=event.notes)
    step.ask("clarification", notice, actions, [step.run.contact], ask=event.ask, expires_at=event.lapses_at)


def picked(step: Step, question: Question, key: str) -> None:
    assert question.ask and step.run.contact
    chosen = next(choice.value for choice in question.ask.choices if choice.key == key)
    if found := [Attachment.model_validate(file) for file in chosen["files"]]:
        # They see what their approvers will.
        step.send_files(step.run.contact, files.add(step, found), None)
    _link(step, chosen["link"])
    drafting.plan_as_lines(step)


def _link(step: Step, run_id: str | None) -> None:
    if run_id and (draft := step.run.draft) and draft.gathers_for:
        drafting.revise(step, turns=[*draft.turns, Turn.giving(draft.gathers_for, run_id, step.now)])
