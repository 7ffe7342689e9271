"""Where one request stands, or each of several."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from config.people import Person
from config.text import Text
from engine.answers.base import Answer
from engine.approvals import home, notices
from engine.approvals.authority import is_requester
from engine.approvals.privacy import for_any_platform
from engine.approvals.status import as_shown_to_others, headline, status_of, summary_of
from engine.contracts.delivery import Delivery, Message, Recipient
from engine.contracts.request import Request
from engine.i18n import _
from engine.i18n.formats import show_deadline
from engine.i18n.punctuation import SENTENCES
from engine.nlp.masking import MASK
from engine.nlp.own_requests import State, speaks_of_paying
from engine.nlp.spans import normalise
from engine.run.machine.conclusion import final_notice
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice
from engine.run.state.run import Run

_YES, _NO, _NOT_YET = _("Yes."), _("No."), _("Not yet.")
_A_DRAFT = _("It is still a draft. It goes to nobody until you confirm it.")
_DRAFT = _("a draft, not submitted yet")
_SINCE = _("At this step since {moment}.")
_ENDED = _("It ended on {moment}.")
AND_MORE = _("And {count} more.")
_DOT = Text.same(" · ")


def status_for(run: Run, request: Request, person: Person, status: Notice | None = None) -> Delivery:
    """The status card, with the buttons for what its requester can still do."""
    message = notices.status_message(run, status or status_of(run), person.language)
    return privately(message, run, request, person)


def privately(message: Message, run: Run, request: Request, person: Person) -> Delivery:
    to = Recipient(kind="person", id=person.id, via=request.channel)
    # So that it is closed when the request ends.
    slot = message.card.id if message.card else None
    return Delivery(
        id=reply_id(request.id), to=to, message=message, slot=slot, keep_off=run.keep_off, secrets=run.secrets
    )


def one(run: Run, request: Request, person: Person, zone: ZoneInfo, lead: Text | None = None) -> Answer:
    """`lead` comes first: a yes or a no, or why this one is shown."""
    notice = _in_full(run, zone) if is_requester(run, person) else as_shown_to_others(run)
    if lead:
        first = "title" if notice.title else "body"
        notice = notice.model_copy(update={first: SENTENCES.join([lead, getattr(notice, first)])})
    if is_requester(run, person):
        return Answer("requests", status_for(run, request, person, notice), [run.id])
    return Answer("requests", privately(notices.render(notice, person.language), run, request, person), [run.id])


def several(runs: Sequence[Run], person: Person, heading: Notice, more: int = 0) -> Answer:
    lines = [_line_of(run, person) for run in runs] + ([AND_MORE.format(count=more)] if more else [])
    return Answer("requests", heading.model_copy(update={"notes": lines}), [run.id for run in runs])


def verdict(run: Run, state: State) -> Text | None:
    """A yes or a no to "has it been approved?" and the like. None where the request itself does not tell."""
    has_got_there = _has_got_to(run, state)
    if has_got_there is None:
        return None
    is_to_come = not run.concluded and state in (State.APPROVED, State.PAID, State.DONE)
    return _YES if has_got_there else _NOT_YET if is_to_come else _NO


def _has_got_to(run: Run, state: State) -> bool | None:
    if state == State.REJECTED:
        return run.status == "rejected" or (None if was_sent_back(run) else False)
    if state not in (State.APPROVED, State.PAID, State.DONE):
        return None
    if run.status in ("draft", "rejected"):
        return False
    if state == State.APPROVED:
        steps = [task for task in run.started_tasks if task.is_approval]
    else:
        # The end of timed access is no part of being done.
        steps = [task for task in run.started_tasks if task.acts and not (task.delay and run.has_written)]
    if state == State.PAID:
        # An order that has been placed has not been paid for.
        steps = [
            task
            for task in steps
            if speaks_of_paying(normalise(f"{task.task_id} {task.title.en} {task.title.of('zh')}"))
        ]
    states = [run.tasks[task.task_id] for task in steps if run.tasks[task.task_id].status != "unneeded"]
    if not states or any(one.call.uncertain or one.status == "pending" for one in states):
        return None
    if not all(one.status == "done" for one in states):
        return False
    return True if run.status in ("running", "done") and not run.simulated else None


def was_sent_back(run: Run) -> bool:
    return run.status == "draft" and (bool(run.turned_down) or any(said.kind == "sent_back" for said in run.thread))


def _in_full(run: Run, zone: ZoneInfo) -> Notice:
    status = status_of(run)
    if run.concluded:
        ended, final = _ENDED.format(moment=show_deadline(run.updated_at, zone.key)), final_notice(run)
        return final.model_copy(update={"notes": [*final.notes, *status.notes, ended]})
    notes = [run.turned_down.reason] if run.turned_down else []
    if run.status == "draft":
        notes.append(_A_DRAFT)
    elif run.open_questions:
        notes.append(_SINCE.format(moment=show_deadline(run.open_questions[0].opened_at, zone.key)))
    fields = notices.fields_of(run.plan.inputs) if run.plan else []
    return status.model_copy(update={"fields": fields, "notes": [*notes, *status.notes]})


def _line_of(run: Run, person: Person) -> Text:
    if not is_requester(run, person):
        who = [Text.same(run.contact.name)] if run.contact else []
        parts = [Text.same(f"• {run.id}"), *who, headline(run, to_requester=False), summary_of(run).line(MASK)]
        return for_any_platform(_DOT.join(parts), run)
    line = home.line_of(run)
    if run.status == "rejected" and run.ending and run.ending.reason:
        return _DOT.join([line, for_any_platform(run.ending.reason, run)])
    return _DOT.join([line, _DRAFT]) if run.status == "draft" else line
