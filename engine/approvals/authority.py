"""Who may answer a card, and whether a write has all the yeses that it needs."""

from config.approvers import parse_selector
from config.people import Person
from config.text import Text
from engine.approvals import form_links, links
from engine.contracts.form import SUBMIT
from engine.contracts.plan import Plan, Task
from engine.contracts.request import Click
from engine.i18n import wording
from engine.run.state.question import ANSWER, Question
from engine.run.state.run import Run

MAX_MOVES = 20


def is_requester(run: Run, person: Person) -> bool:
    return person.id == run.principal.answerable


def has_a_stake(run: Run, task: Task) -> bool:
    """Nobody rules on whether their own payment went through or their own access ends, or picks their own approver."""
    return run.has_requester and bool(
        run.tasks[task.task_id].call.uncertain or task.is_approval or task.undoes or task.delay
    )


def subjects_of(plan: Plan) -> set[str]:
    """The people whom a request is about. They have no more say in it than its requester."""
    selectors = [parse_selector(selector) for task in plan.tasks if task.among for selector in task.approvers]
    people = {name for task in plan.tasks for name in task.among}
    chosen_to_decide = {selector.of for selector in selectors if selector.kind == "input"}
    names = (people & {selector.of for selector in selectors}) - chosen_to_decide
    return {str(plan.inputs[name].value) for name in names if name in plan.inputs}


def was_asked(question: Question, person: Person) -> bool:
    return person.id in (recipient.id for recipient in question.recipients)


def refusal_for(run: Run, question: Question, person: Person, click: Click) -> Text | None:
    # Checked before membership: a requester may hold the very role that decides.
    if question.kind == "approval" and is_requester(run, person):
        return wording.OWN_REQUEST
    # Checked before the outcome, which is no business of a bystander's.
    if not was_asked(question, person):
        return wording.NOT_YOURS
    if outcome := question.outcome_for(person):
        return wording.ALREADY_CLOSED.format(outcome=outcome)
    is_implied = {ANSWER: question.takes_typing, SUBMIT: bool(question.forms) and not question.is_a_step}
    if click.action not in question.actions and not is_implied.get(click.action):
        return wording.UNKNOWN_CARD
    if question.kind == "escalation" and run.tasks[question.task_id or ""].status != "asking":
        return wording.BEING_TRIED
    if click.in_batch and run.is_decided_singly:
        return wording.DECIDE_SINGLY.format(id=run.id)
    if click.channel == links.CHANNEL and (question.kind != "approval" or (run.plan and run.plan.is_high_risk)):
        return wording.NOT_BY_LINK
    if click.channel == form_links.CHANNEL and not form_links.may_click(run, question, click.action):
        return wording.NOT_BY_LINK
    if click.action in ("supply", "skip", "move") and is_requester(run, person) and run.has_requester:
        return wording.NOT_ON_OWN_REQUEST
    return None


def refusal_to_involve(run: Run, question: Question, by: Person, other: Person, action: str) -> Text | None:
    """Why an approval cannot be transferred or reassigned to `other`, or `other` be added to it."""
    assert run.plan and question.task_id
    task, ballot = run.plan.task(question.task_id), run.tasks[question.task_id].ballot
    if task.is_manual:
        return _refusal_to_assign(run, by, other, ballot.transfers)
    if is_requester(run, other):
        return wording.NOT_TO_REQUESTER
    if other.id in subjects_of(run.plan):
        return wording.NOT_TO_SUBJECT.format(name=other.name)
    if other.id == by.id:
        return wording.NOT_TO_YOURSELF
    if other.id in ballot.counted or (task.second_person and other in run.approvers):
        return wording.HAS_HAD_A_SAY.format(name=other.name)
    is_shared = task.quorum != "any" or ballot.signers or action == "add_signer"
    if question.kind == "approval" and is_shared and other.id in (person.id for person in question.awaited):
        return wording.ALREADY_ASKED.format(name=other.name)
    return wording.TOO_MANY_MOVES if len(ballot.transfers) + len(ballot.signers) >= MAX_MOVES else None


def _refusal_to_assign(run: Run, by: Person, other: Person, moves: list[tuple[str, str]]) -> Text | None:
    """A task's fields can reach a write, so its requester gets it only where the workflow says so."""
    if is_requester(run, other):
        return wording.NOT_TO_REQUESTER
    if other.id == by.id:
        return wording.NOT_TO_YOURSELF
    return wording.TOO_MANY_MOVES if len(moves) >= MAX_MOVES else None


def approvals_before(run: Run, plan: Plan, task: Task) -> list[Task]:
    earlier = plan.ancestors(plan.task(task.undoes or task.repairs or task.task_id))
    return [
        approval
        for approval in earlier
        if approval.is_approval and not (approval.only_if and run.tasks[approval.task_id].status == "unneeded")
    ]


def may_write(run: Run, plan: Plan, task: Task) -> bool:
    """The last gate before a write. The order of the graph should already ensure it."""
    if task.undoes:
        return run.tasks[task.undoes].status == "done" or run.tasks[task.undoes].call.refused
    digest = plan.digest
    if run.principal.kind == "person" and run.confirmed_digest != digest:
        return False
    return all(
        state.status == "done"
        and state.ballot.yeses
        and all(vote.digest == digest and not is_requester(run, vote.person) for vote in state.ballot.yeses)
        for state in (run.tasks[approval.task_id] for approval in approvals_before(run, plan, task))
    )


def may_amend(run: Run) -> bool:
    return bool(run.draft and run.plan and run.plan.is_editable) and may_change(run)


def may_change(run: Run) -> bool:
    """Not once anything may have been written or done by hand, since a new plan would not know of it."""
    may_have_written = any(task.is_write and run.tasks[task.task_id].call.tool for task in run.started_tasks)
    return run.status == "running" and not (run.ending or may_have_written or run.has_manual_work)


def owed_tasks(run: Run) -> list[Task]:
    """Delayed tasks, such as a revocation, that follow a write which nothing else would take back."""
    return [
        task
        for task in run.started_tasks
        if run.plan and task.delay and not run.tasks[task.task_id].finished
        if any(
            earlier.is_write and run.tasks[earlier.task_id].status == "done" and not run.follow_up(earlier).undo
            for earlier in run.plan.ancestors(task)
        )
    ]


def may_withdraw(run: Run) -> bool:
    """Not while a write that cannot be taken back may be happening, or is still to be followed up."""
    return not (run.concluded or run.ending or owed_tasks(run)) and not any(
        task.is_write
        and state.call.tool
        and (state.is_in_flight or state.call.uncertain)
        and not run.follow_up(task).undo
        for task in run.started_tasks
        for state in [run.tasks[task.task_id]]
    )


def owed_by_hand(run: Run) -> list[Task]:
    """People's tasks that follow one which is done, as a return follows a hand-over."""
    if not (run.plan and run.has_manual_work):
        return []
    done = [task for task in run.started_tasks if task.is_manual and run.tasks[task.task_id].status == "done"]
    unfinished = [task for task in run.started_tasks if task.is_manual and not run.tasks[task.task_id].finished]
    return [task for task in unfinished if any(earlier in done for earlier in run.plan.ancestors(task))]


def may_take_back(run: Run) -> bool:
    """For its requester. An operator can still cancel a request that owes someone's work."""
    return may_withdraw(run) and not owed_by_hand(run)


def may_start_again(run: Run) -> bool:
    """A new run has new idempotency keys, so only if no write of this one can have been made.

    Never a key's or a schedule's request: nobody would confirm it, its plan would miss any newer rule, and a
    system that was told of the failure may have asked again.
    """
    written = [
        any(
            (
                state.status == "done",
                state.call.submitted,
                state.call.uncertain,
                state.call.was_in_doubt,
                state.call.refused,
            )
        )
        or state.met_a_conflict
        or run.may_have_written(task)
        for name, state in run.tasks.items()
        if run.plan and (task := run.plan.task(name)).is_write
    ]
    is_a_report = bool(run.plan) and not run.has_requester
    return run.status == "failed" and bool(run.draft or is_a_report) and not (any(written) or run.has_manual_work)
