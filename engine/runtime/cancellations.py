"""Planning the cancellation of a finished request, and marking that request once it has been carried out."""

from dataclasses import dataclass, replace
from datetime import datetime

from config.people import Person
from config.templates import TemplateFault
from config.text import Text
from engine.approvals import cancel_offers
from engine.contracts.draft import Draft, Precedent
from engine.contracts.events import Record
from engine.contracts.plan import CANCELLING, ORIGINAL, Plan, Proposal
from engine.conversation.cancelling import refusal_to_cancel, which_request
from engine.i18n import _, wording
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.descriptions import described
from engine.orchestrator.planning.cancellation import inputs_from
from engine.orchestrator.planning.planner import Planner
from engine.run.effects import Deliver
from engine.run.state.run import Run
from engine.state.store import Effect, Store, Transaction

_CANCELLATION = _("Cancellation")
_FAULTY = _("The workflow has a fault: {fault}")
_BEING_CANCELLED = _("{id} has a cancellation already. Say “my requests” to see how that stands.")


def is_cancellation(draft: Draft) -> bool:
    return draft.asks_what_to_cancel or (draft.workflow or "").endswith(CANCELLING)


async def propose_cancellation(
    store: Store, planner: Planner, draft: Draft, person: Person, run_id: str, now: datetime
) -> Proposal:
    if draft.precedents:
        if (meant := await _described(store, planner, draft, person)) is None:
            return Proposal(outcome="ask", title=_CANCELLATION, ask=which_request(draft.precedents))
        draft = draft.model_copy(update={"workflow": meant.workflow, "inherited": meant.inputs})
    stored = await store.runs.get(draft.inherited[ORIGINAL])
    workflow = planner.workflow(draft.workflow)

    def refusal(reason: Text) -> Proposal:
        return Proposal(outcome="refuse", workflow=draft.workflow, title=workflow and workflow.title, reason=reason)

    if stored is None:
        return refusal(wording.NO_SUCH_REQUEST)
    if reason := refusal_to_cancel(stored.run, planner, person, now):
        return refusal(reason)
    assert workflow
    # Whichever run holds this is the only one that can write. It lets go if it ends without having written.
    reservations = {f"cancellation of {stored.run.id}": stored.run.id}
    if await store.reservations.taken(reservations, run_id):
        return refusal(_BEING_CANCELLED.format(id=stored.run.id))
    try:
        plan = planner.builder.build(workflow, [], inputs_from(stored.run, workflow), person.facts)
    except TemplateFault as fault:
        return refusal(_FAULTY.format(fault=fault))
    plan = plan.model_copy(update={"is_fixed": True, "reservations": reservations})
    return Proposal(
        outcome="plan", workflow=plan.workflow, title=plan.title, inputs=plan.inputs, plan=plan, keep_off=plan.keep_off
    )


async def _described(store: Store, planner: Planner, draft: Draft, person: Person) -> Precedent | None:
    """The one of those offered that the last typed answer describes, as "the Friday one" does."""
    offered, fitting = {precedent.inputs[ORIGINAL]: precedent for precedent in draft.precedents}, []
    for answer in [turn for turn in draft.turns[1:] if turn.text][-1:]:
        for request in await store.summaries.get(list(offered)):
            workflow = planner.workflows.get(request.workflow)
            inputs = planner.reader(workflow, person).inputs if workflow else {}
            fitting += described(normalise(answer.text), [request], inputs, planner.today(person, answer.at)) or []
    return offered[fitting[0].id] if len(fitting) == 1 else None


async def is_refused_by_now(store: Store, planner: Planner, plan: Plan, person: Person, now: datetime) -> bool:
    """For a cancellation that is confirmed some time after it was planned."""
    original = await store.runs.get(plan.cancels) if plan.cancels else None
    return original is not None and refusal_to_cancel(original.run, planner, person, now) is not None


def marks_of(before: Run, run: Run) -> list[Effect]:
    """For the commit in which a cancellation is concluded, so that the two runs never disagree."""
    is_carried_out = not before.concluded and run.status in ("done", "partly_done")
    if run.status == "partly_done":
        is_carried_out &= any(task.acts and run.tasks[task.task_id].status == "done" for task in run.started_tasks)
    return [MarkCancelled(run.plan.cancels, run)] if is_carried_out and run.plan and run.plan.cancels else []


@dataclass
class MarkCancelled(Effect):
    run_id: str
    by: Run

    async def add_to(self, transaction: Transaction) -> None:
        store = transaction.store
        # Retention may have removed it in the meantime.
        if (stored := await store.runs.get(self.run_id)) is None:
            return
        run = stored.run.copy()
        run.status, run.updated_at = "cancelled", max(transaction.now, run.updated_at)
        # Its receipts, for instance, may be used again.
        for identity in run.reservations:
            transaction.execute(await store.reservations.releasing(identity, run.id))
        run.reservations = []
        detail = {"conclusion": run.status, "of": self.by.id}
        record = Record(kind="concluded", operator=str(self.by.principal), detail=detail)
        transaction.writes.append(await store.runs.saving(replace(stored, run=run)))
        transaction.writes += await store.audit.insertions(run, [record], None, transaction.now)
        if run.contact:
            await Deliver(cancel_offers.closing(run, f"{self.by.id}-cancelled")).add_to(transaction)
