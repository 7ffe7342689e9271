"""Where a run stands: each step, and whom it waits for."""

from datetime import timedelta

from config.text import Language, Text
from engine.approvals.notices import names, render, thread_of, title_of, voters, warnings_of
from engine.contracts.card import Card
from engine.contracts.delivery import Message
from engine.contracts.summary import Summary, for_anyone
from engine.i18n import _, pgettext, step_wording, wording
from engine.i18n.formats import show_deadline, show_duration
from engine.i18n.punctuation import COMMA
from engine.nlp.masking import MASK
from engine.run.state.question import Notice
from engine.run.state.run import Run

_MARKS = {"done": "✓", "skipped": "–", "failed": "✗", "waiting": "○", "delayed": "○", "paused": "○"}
_UNDER_WAY = "▶"
_AWAITS_ROW = _("{title}: it waits until the requester is back in the directory, and then goes on by itself.")
_WITH_REQUESTER = _("{title}: waiting for the requester's answer.")
_CLOSED = pgettext("closed", "Closed")
_WAITS_FOR = {"approval": wording.WAITING_FOR, "task": step_wording.WAITING_FOR_TASK, "escalation": wording.WITH_OWNER}
_SEE_BELOW = _("See further down")


def headline(run: Run, *, to_requester: bool = True) -> Text:
    title, with_requester = title_of(run), wording.WITH_YOU if to_requester else _WITH_REQUESTER
    if run.status != "draft" and run.status != "running":
        return wording.CONCLUSIONS[run.status].format(title=title)
    for question in run.open_questions:
        words = _WAITS_FOR.get(question.kind, with_requester)
        task = run.plan.task(question.task_id) if run.plan and question.task_id else None
        is_any = task is None or (task.quorum == "any" and not run.tasks[task.task_id].ballot.signers)
        return words.format(
            title=title, step=task and task.title, names=names(question.awaited, wording.OR if is_any else COMMA)
        )
    for task in run.started_tasks:
        if run.tasks[task.task_id].status == "blocked":
            return wording.BLOCKED.format(title=title)
        if run.tasks[task.task_id].status == "paused":
            return (_AWAITS_ROW if run.tasks[task.task_id].awaits_requester else wording.PAUSED).format(title=title)
        if run.tasks[task.task_id].call.phase == "poll":
            return wording.SUBMITTED.format(title=title, step=task.title)
        if (state := run.tasks[task.task_id]).status == "delayed" and task.not_before and state.due == task.not_before:
            return step_wording.NOT_BEFORE.format(
                title=title, step=task.title, moment=show_deadline(task.not_before, task.zone)
            )
        if state.status == "delayed" and state.due:
            return wording.SCHEDULED.format(
                title=title, step=task.title, wait=show_duration(task.delay or timedelta(0))
            )
    return (with_requester if run.status == "draft" else wording.UNDER_WAY).format(title=title)


def status_of(run: Run) -> Notice:
    steps = []
    for task in run.started_tasks:
        state = run.tasks[task.task_id]
        if task.only_if and state.status in ("waiting", "unneeded"):
            continue
        mark = _MARKS.get(state.status, _MARKS["waiting"] if run.concluded else _UNDER_WAY)
        doer = state.manual and state.manual.done_by
        words = wording.STEP_BY if state.ballot.yeses or doer else wording.STEP
        steps.append(words.format(mark=mark, step=task.title, name=doer.name if doer else voters(state.ballot.yeses)))
    return Notice(body=headline(run), notes=steps + warnings_of(run) + thread_of(run))


def final_status(run: Run, language: Language) -> Message:
    """The status card of a run that has concluded."""
    status = status_of(run)
    message = render(Notice(title=status.body, notes=status.notes), language, run.id)
    return message.model_copy(update={"card": Card(id=run.status_card, kind="status", outcome=_CLOSED.of(language))})


def superseded(status: Message, card_id: str, language: Language) -> Message:
    """A status card that a newer one follows. It may never be changed again, so it says nothing that could age."""
    card = Card(id=card_id, kind="status", outcome=_SEE_BELOW.of(language))
    return Message(title=status.title, footer=status.footer, card=card)


def summary_of(run: Run) -> Summary:
    inputs = run.plan.inputs if run.plan else {}
    return Summary(run.id, run.workflow or "", run.status, run.principal.answerable, run.created_at, inputs)


def as_shown_to_others(run: Run) -> Notice:
    """What was asked for, and who approved it. Its warnings and its comments stay with its own people."""
    fields = [(wording.FROM, Text.same(run.contact.name))] if run.contact else []
    fields += for_anyone(run.plan.inputs, MASK) if run.plan else []
    if run.approvers:
        fields.append((wording.APPROVED_SO_FAR, names(run.approvers, COMMA)))
    return Notice(title=headline(run, to_requester=False), fields=fields, notes=[wording.REFERENCE.format(id=run.id)])
