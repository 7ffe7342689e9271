"""A document that a draft lacks: looking for it with a tool, and attaching what is found."""

from datetime import timedelta

from config.text import Text
from engine.contracts.delivery import Attachment
from engine.contracts.events import DocumentsFound, FindDocument
from engine.contracts.plan import Ask, Choice
from engine.contracts.request import MAX_FILES
from engine.i18n import wording
from engine.run.machine import drafting
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question

_NONE = "none"


def wanted(step: Step, name: str) -> None:
    """The search waits for a wake-up, so that the click is answered first. Each wake-up needs a time of its own."""
    due = step.now - timedelta(microseconds=len(step.run.questions))
    step.run.seeking, step.run.seeking_since = (
        next(wanted for wanted in step.plan.documents if wanted.name == name),
        due,
    )


def woke(step: Step) -> None:
    if step.run.seeking and step.run.seeking_since:
        step.run.seeking_since = None
        step.commands.append(FindDocument(document=step.run.seeking))


def found(step: Step, event: DocumentsFound) -> None:
    run, document = step.run, step.run.seeking
    run.seeking = None
    if not (document and run.contact) or run.status != "draft" or run.ending or run.open_questions:
        return
    step.record("searched", tool=document.tool, found=None if event.files is None else len(event.files))
    if event.files and event.files[1:]:
        choices = [
            Choice(key=str(number), label=Text.same(f"{number}. {file.name}"), value=file.model_dump())
            for number, (file, _) in enumerate(event.files, 1)
        ]
        ask = Ask(input=None, question=wording.WHICH_DOCUMENT.format(document=document.label), choices=choices)
        notes = [Text.same(f"{number}. {about}") for number, (_, about) in enumerate(event.files, 1)]
        actions = {f"attach:{choice.key}": choice.label for choice in choices} | {
            f"attach:{_NONE}": wording.NONE_OF_THESE
        }
        notice = Notice(title=run.title, body=ask.question, notes=notes)
        step.ask("clarification", notice, actions, [run.contact], ask=ask, expires_at=event.lapses_at)
        return
    if event.files:
        _attach(step, event.files[0][0])
    else:
        words = wording.SEARCH_FAILED if event.files is None else wording.NO_DOCUMENT_FOUND
        step.tell_requester(Notice(body=words.format(document=document.label)))
    drafting.plan_again(step)


def picked(step: Step, question: Question, key: str) -> None:
    for choice in question.ask.choices if question.ask else []:
        if choice.key == key:
            _attach(step, Attachment.model_validate(choice.value))
    drafting.plan_again(step)


def _attach(step: Step, file: Attachment) -> None:
    run = step.run
    if len(run.attachments) >= MAX_FILES:
        step.tell_requester(Notice(body=wording.TOO_MANY_FILES.format(limit=MAX_FILES)))
    elif run.contact:
        run.attachments.append(file)
        step.record("attached", files=[file.name])
        # They see what their approvers will.
        step.send_files(run.contact, [file], None)
