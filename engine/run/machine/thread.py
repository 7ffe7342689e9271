"""Questions to the requester, their answers, and comments. None of them voids anything."""

from config.people import Person
from config.text import Text
from engine.approvals import notices
from engine.contracts.events import Clicked
from engine.contracts.thread import MAX_COMMENTS, Comment, CommentKind
from engine.i18n import step_wording, wording
from engine.run.machine import approvals
from engine.run.machine.step import Step
from engine.run.state.question import QUESTION_MARK, Notice, Question


def add(step: Step, kind: CommentKind, by: Person, words: Text) -> Comment:
    comment = Comment(kind=kind, at=step.now, by=by, words=words)
    step.run.thread.append(comment)
    return comment


def spoke(step: Step, card: Question, event: Clicked) -> None:
    """Whoever holds a step's card has asked or commented, or the requester has replied."""
    run, click, person = step.run, event.click, event.person
    words = " ".join(click.typed.split())
    if click.action != "reply":
        # Their card stays open, and a platform may let it be changed only once.
        card.update_tokens.pop(person.id, None)
        if _is_refused_as_full(step, event):
            return
    step.record(click.action, card.task_id or card.about, f"person:{person.id}", reason=words)
    if click.action == "ask":
        _ask(step, card, add(step, "question", person, Text.same(words)))
    elif click.action == "reply":
        step.close(card, wording.ANSWERED)
        _pass_on(step, add(step, "answer", person, Text.same(words)), card.about)
    else:
        comment = add(step, "comment", person, Text.same(words))
        step.tell(person, Notice(body=step_wording.COMMENT_KEPT), goes_with=card.id)
        step.tell_requester(Notice(title=run.title, body=notices.said(comment)))
        _pass_on(step, comment, card.task_id)
    approvals.review(step)


def requester_commented(step: Step, event: Clicked) -> None:
    """Unasked. Whoever has one of its steps now is told."""
    words = " ".join(event.click.typed.split())
    if not words or _is_refused_as_full(step, event):
        return
    step.record("comment", by=f"person:{event.person.id}", reason=words)
    comment = add(step, "comment", event.person, Text.same(words))
    for task in step.run.started_tasks:
        _pass_on(step, comment, task.task_id)
    approvals.review(step)


def _is_refused_as_full(step: Step, event: Clicked) -> bool:
    is_full, click = len(step.run.thread) >= MAX_COMMENTS, event.click
    if is_full:
        step.reply(click.id, event.person, click.channel, step_wording.THREAD_FULL.format(limit=MAX_COMMENTS))
    return is_full


def close_outdated(step: Step) -> None:
    """A question lasts as long as the step that it was asked at."""
    for card in step.run.open_questions:
        if card.about and (card.about not in step.run.tasks or step.run.tasks[card.about].finished):
            step.close(card, wording.NOT_NEEDED)


def _ask(step: Step, card: Question, question: Comment) -> None:
    run = step.run
    assert run.contact
    notice = Notice(
        title=step_wording.QUESTION_TITLE.format(title=step.plan.title),
        body=notices.said(question),
        fields=notices.fields_of(step.plan.inputs),
        notes=[step_wording.TYPE_YOUR_ANSWER],
    )
    # First, since a typed answer goes to the last card in the chat, and the two may be one person.
    step.tell(question.by, Notice(body=step_wording.QUESTION_SENT.format(name=run.contact.name)), goes_with=card.id)
    asked = step.open("question", notice, {"reply": step_wording.REPLY}, about=card.task_id, expires_at=card.expires_at)
    asked.id = asked.id.replace("-", QUESTION_MARK, 1)
    step.invite(asked, run.contact)


def _pass_on(step: Step, comment: Comment, task_id: str | None) -> None:
    """In a message of its own, since some platforms cannot change a card that is open."""
    if card := step.run.question_on(task_id or ""):
        for person in card.awaited if card.is_a_step else []:
            if person.id != comment.by.id:
                step.tell(person, Notice(title=step.run.title, body=notices.said(comment)), goes_with=card.id)
