"""The card of a step: keeping it with the people who may decide it, reminding them, and closing it."""

from config.people import Person
from config.text import Text
from engine.approvals import links, notices
from engine.approvals.authority import may_amend, may_change
from engine.contracts.ballot import Assignee, Panel
from engine.contracts.delivery import Recipient
from engine.contracts.events import FindApprovers, FindOperators, PanelFound, Twin
from engine.contracts.plan import Task
from engine.i18n import step_wording, wording
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.run.effects import Remind
from engine.run.machine import duplicates, manual_tasks
from engine.run.machine.people import escalate
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question


def seek(step: Step, task: Task) -> None:
    state = step.run.tasks[task.task_id]
    state.search, state.ballot.is_reviewing = state.search + 1, True
    state.status = "finding" if state.status == "waiting" else state.status
    step.commands.append(FindApprovers(task_id=task.task_id, search=state.search))


def review(step: Step) -> None:
    """Time has passed, or the directory or a delegation has changed."""
    for question in step.run.open_questions:
        task = step.plan.task(question.task_id) if question.task_id else None
        if task and task.is_for_people and not step.run.tasks[task.task_id].ballot.is_reviewing:
            seek(step, task)


def found(step: Step, event: PanelFound) -> None:
    run, panel = step.run, event.panel
    state = run.tasks.get(event.task_id)
    if run.ending or not state or state.status not in ("finding", "asking") or state.search != event.search:
        return
    task, state.ballot.is_reviewing, state.search = step.plan.task(event.task_id), False, state.search + 1
    # A warning that no approver is going to see is left for the check before the write.
    is_to_be_asked = panel.is_feasible and not (panel.is_complete or panel.carried)
    if is_to_be_asked and task.is_approval:
        _warn_of_twins(step, task, event.twins)
    if (question := follow(step, task, panel)) and question.is_a_step:
        _remind(step, task, question, panel)
        (manual_tasks.tell_of_delay if task.is_manual else _go_up_the_line)(step, task, question, panel)


def _warn_of_twins(step: Step, task: Task, twins: list[Twin]) -> None:
    if not (card := step.run.question_on(task.task_id)):
        duplicates.warn_of_any(step, twins)
    elif duplicates.news_in(step, twins) and card.kind == "approval":
        # A new card, since some platforms cannot change one that is open.
        step.close(card, wording.NEW_WARNING)


def follow(step: Step, task: Task, panel: Panel) -> Question | None:
    """Bring the task and its card into line with the panel. Gives the card that is then open."""
    if task.is_manual:
        return manual_tasks.follow(step, task, panel)
    run, state = step.run, step.run.tasks[task.task_id]
    ballot, question = state.ballot, run.question_on(task.task_id)
    ballot.copy_to = panel.copy_to
    ballot.managers |= {name: above.id for name, above in panel.above.items()}
    if panel.requester_left:
        step.close_all(wording.REQUESTER_LEFT)
        step.end("withdrawn", wording.REQUESTER_LEFT)
    elif panel.carried:
        ballot.votes += panel.carried
        step.record("already_approved", task.task_id, person=", ".join(vote.person.id for vote in panel.carried))
        seek(step, task)
    elif panel.is_complete:
        if panel.uncopied:
            alert = SENTENCES.join([wording.NOT_COPIED.format(step=task.title), panel.uncopied])
            step.commands.append(FindOperators(alert=alert, excluding=[]))
        state.status, state.trouble, state.ballot.is_reviewing = "done", None, False
        decide(step, task, wording.APPROVED_BY.format(name=notices.voters(ballot.yeses)))
    elif panel.is_feasible:
        return _ask(step, task, question, panel)
    elif noes := [vote for vote in ballot.votes if not vote.is_yes]:
        reject(step, task, noes[-1].person, state.ballot.rejection)
    elif question is None or question.kind == "approval":
        state.ballot.vacant_seat = min(panel.seats, key=lambda seat: len(seat.holders)).key if panel.seats else None
        step.close_all(wording.REASSIGNED, task.task_id)
        asked = {person.id: person for card in run.questions for person in card.recipients}
        unreached = [person for person in asked.values() if person.id in state.unreachable]
        trouble = wording.CARD_UNDELIVERED.format(names=notices.names(unreached, COMMA))
        nobody = SENTENCES.join(filter(None, [wording.NO_APPROVER.format(step=task.title), panel.vacancy]))
        escalate(step, task, trouble if unreached else nobody)
    else:
        return question
    return None


def decide(step: Step, task: Task, outcome: Text) -> None:
    step.close_all(outcome, task.task_id)
    for person in step.run.tasks[task.task_id].ballot.copy_to:
        step.tell(person, notices.copy(step.run, step.plan, outcome))


def reject(step: Step, task: Task, by: Person, reason: str) -> None:
    step.run.tasks[task.task_id].status = "failed"
    decide(step, task, wording.REJECTED_BY.format(name=by.name))
    sentence = wording.WAS_REJECTED.format(name=by.name)
    step.end("rejected", wording.WITH_REASON.format(sentence=sentence, reason=reason) if reason else sentence)


def _ask(step: Step, task: Task, question: Question | None, panel: Panel) -> Question:
    run, state, holders = step.run, step.run.tasks[task.task_id], panel.holders
    notice, state.status, state.trouble = notices.approval(run, step.plan, task, panel), "asking", None
    if question is None or question.kind != "approval":
        step.close_all(wording.NOT_NEEDED, task.task_id)
        question = _open(step, task, notice)
    question.changes_at = panel.changes_at
    step.keep_with(question, notice, holders)
    awaited = {person.id for person in question.awaited}
    if fresh := [holder for name, holder in holders.items() if name not in awaited]:
        step.record("asked", task.task_id, card="approval", people=[holder.person.id for holder in fresh])
    for holder in fresh:
        _bring_in(step, question, holder, panel)
    return question


def _open(step: Step, task: Task, notice: Notice) -> Question:
    run = step.run
    is_changeable = bool(task.may_change or task.may_lower) and may_change(run) and run.can_be_asked
    offered = {"send_back": may_amend(run), "ask": run.can_be_asked, "change": is_changeable}
    labels = wording.APPROVAL_ACTIONS | step_wording.MORE_APPROVAL_ACTIONS
    actions = {name: label for name, label in labels.items() if offered.get(name, True)}
    forms = [name for name, has_form in (("approve", task.fields), ("change", is_changeable)) if has_form]
    details = {"task_id": task.task_id, "digest": step.plan.digest, "forms": forms}
    return step.open("approval", notice, actions, expires_at=step.now, **details)


def _bring_in(step: Step, question: Question, holder: Assignee, panel: Panel) -> None:
    person, timing = holder.person, panel.timing[holder.person.id]
    question.remind_at[person.id] = timing.remind_at
    if not holder.is_extra or question.expires_at <= step.now:
        question.expires_at = max(question.expires_at, timing.expires_at)
        question.escalate_at = max(question.escalate_at or timing.escalate_at, timing.escalate_at)
    if holder.for_whom:
        question.standing_in[person.id] = holder.for_whom.name
    step.invite(question, person)
    if panel.link_url and not step.plan.is_high_risk:
        link = links.link_for(panel.link_url, step.run, question, person, step.now + panel.link_lasts)
        notice = Notice(title=question.notice.title, body=wording.LINK.format(link=link))
        message = notices.render(notice, person.language, step.run.id)
        step.send(step.recipient(person), message.as_plain_text(), goes_with=question.id)
        if panel.mails_links and person.email:
            mailed = links.link_for(
                panel.link_url, step.run, question, person, step.now + panel.link_lasts, mailed=True
            )
            message = message.model_copy(update={"body": message.body.replace(link, mailed)})
            step.send(Recipient(kind="address", id=person.email, via=links.MAIL_CHANNEL), message)


def _remind(step: Step, task: Task, question: Question, panel: Panel) -> None:
    for person in question.awaited:
        if question.remind_at[person.id] <= step.now:
            question.remind_at[person.id] = panel.timing[person.id].remind_at
            step.record("reminded", task.task_id, person=person.id)
            step.commands.append(Remind(person.id, panel.timing[person.id].today))


def _go_up_the_line(step: Step, task: Task, question: Question, panel: Panel) -> None:
    if question.escalate_at and question.escalate_at <= step.now:
        question.escalate_at, step.run.tasks[task.task_id].ballot.is_escalated = None, True
        late = [person for person in question.awaited if not panel.holders[person.id].is_extra]
        managers = [panel.above[person.id] for person in late if person.id in panel.above]
        above = {manager.id: manager for manager in managers}
        step.record("escalated_up", task.task_id, people=list(above))
        above.pop(step.run.principal.answerable, None)
        for manager in above.values():
            names = notices.names((person for person in late if panel.above.get(person.id) == manager), COMMA)
            step.tell(manager, Notice(body=wording.OVERDUE.format(title=step.plan.title, names=names)))
        seek(step, task)
