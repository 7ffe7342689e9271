"""A message or a click that asks to cancel a request: which one is meant, and whether it can be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.answers.requests.standing import status_for
from engine.answers.requests.waiting import stored_runs
from engine.approvals import cancel_offers, home
from engine.approvals.authority import is_requester
from engine.approvals.notices import title_of
from engine.approvals.status import headline, summary_of
from engine.contracts.draft import Draft, Precedent, Turn
from engine.contracts.plan import CANCELLING, ORIGINAL, Ask, Input
from engine.contracts.request import Click, FromAccount, Request
from engine.contracts.summary import Summary
from engine.conversation.cancel_targets import Target, Targets, is_surely_an_order
from engine.conversation.file_commands import read_removal
from engine.conversation.routed import RoutedEvent, principal_of, reply, started
from engine.i18n import _, wording
from engine.nlp.cancelling import asks_for_another, is_conditional, says_to_keep, without_forgetting
from engine.nlp.masking import MASK
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.descriptions import described, is_surely_a_reference, named, references_in
from engine.orchestrator.planning.cancellation import cancellable_until
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.planning.precedents import which_precedent
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice
from engine.run.state.run import Run, run_id_of
from engine.state.store import Store

# Of each workflow, the newest requests that words can name, and the most that are offered.
_MOST_READ, _MOST_OFFERED = 200, 8
_JUST_NOW = timedelta(hours=1)
_WHICH = _("Which one do you want to cancel?")
_NAME_ONE = _("Which one? Name it, as in “cancel {id}”.")
_NONE = _("I found no such request of yours that can be cancelled. Say “my requests” to see their references.")
_STANDS = _("“{title}” cannot be cancelled here once it is done.")
_TOO_LATE = _("It is too late to cancel {id}.")
_NOT_CARRIED_OUT = _("There is nothing to cancel. {headline}")
_UNDER_WAY = _("It is still under way. To take it back, withdraw it here.")
_ONE_THING = _(
    "I took this only as a cancellation. If you want something else too, please send that as a message of its own."
)


def refusal_to_cancel(run: Run, planner: Planner, person: Person, now: datetime) -> Text | None:
    """By today's workflow, so that a request can be cancelled that was made before its workflow said how."""
    if not is_requester(run, person):
        return wording.NO_SUCH_REQUEST
    if not run.plan or run.status not in ("done", "partly_done"):
        return _NOT_CARRIED_OUT.format(headline=headline(run))
    workflow = planner.workflows.get(run.plan.workflow)
    if not (workflow and workflow.cancel and workflow.may_be_started_by(person.roles)):
        return _STANDS.format(title=run.plan.title)
    return None if _is_in_time(workflow, run.plan.inputs, planner, person, now) else _TOO_LATE.format(id=run.id)


def _is_in_time(
    workflow: Workflow, inputs: Mapping[str, Input], planner: Planner, person: Person, now: datetime
) -> bool:
    until = cancellable_until(workflow, inputs, planner.reader(workflow, person).setting.office.zone)
    return until is not None and now < until


def which_request(offered: Sequence[Precedent]) -> Ask:
    return which_precedent(offered).model_copy(update={"question": _WHICH})


@dataclass(frozen=True)
class Cancelling:
    store: Store
    planner: Planner
    targets: Targets

    async def clicked(self, click: Click, person: Person, now: datetime) -> RoutedEvent | None:
        """None for a click on any other card."""
        run_id = run_id_of(click.card_id)
        if click.card_id != cancel_offers.card_of(run_id):
            return None
        stored = await self.store.runs.get(run_id)
        if stored is None or click.action != cancel_offers.CANCEL:
            return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])
        if not is_requester(stored.run, person):
            return RoutedEvent("refused", [reply(click, person, wording.NOT_YOURS)])
        routed = self._finished(stored.run, click, person, now)
        if not routed.run and stored.run.plan:
            routed.replies.insert(
                0, cancel_offers.closing(stored.run, reply_id(f"{click.id} card"), click.update_token)
            )
        return routed

    async def route(self, request: Request, person: Person, now: datetime) -> RoutedEvent | Click | None:
        """None if the message asks for something else."""
        router = self.targets.dialogue.router
        text = normalise(request.text)
        if request.files or self.targets.dialogue.is_cancellation(request.text) or says_to_keep(text):
            return None
        for target in self.targets.in_message(text):
            rest = target.wish.rest
            asks_for_more = bool(rest) and (asks_for_another(rest) or router.route(rest).outcome == "act")
            # Nobody confirms a withdrawal, so that takes plain words.
            is_order = target.wish.is_order or is_surely_an_order(request.text)
            # A reason may stand between the request and the verb.
            whole = self.targets.by_act(request.text)
            is_plain = target.is_plain or bool(whole and whole.is_plain and whole.workflows == target.workflows)
            may_withdraw = is_plain and is_order and not asks_for_more
            if meant := await self._targeted(target, request, person, now, may_withdraw=may_withdraw):
                if asks_for_more and isinstance(meant, RoutedEvent):
                    meant.replies.append(reply(request, person, _ONE_THING))
                return meant
        return await self._however_worded(request, person, now)

    async def _however_worded(self, request: Request, person: Person, now: datetime) -> RoutedEvent | Click | None:
        """For a message that has no verb of cancelling, or that does not say what."""
        if (target := self.targets.by_act(request.text)) is None:
            return None
        recent = await self.store.runs.last_dealt_with(principal_of(person))
        removal = read_removal(request.text, self.planner.workflows.values())
        if removal and (removal.is_surely_about_files or (recent and removal.named_among(recent.run.attachments))):
            return None
        names = [workflow.name for workflow in target.workflows]
        # To a draft it may be a correction, which the dialogue can tell.
        is_only_hinted = not self.targets.dialogue.router.topics(without_forgetting(request.text))
        names_another = names and not (target.is_in_passing or is_only_hinted)
        if recent and recent.run.status == "draft" and (recent.run.workflow in names or not names_another):
            return None
        if not names:
            newest = await self.store.runs.lately_dealt_with(principal_of(person))
            meant = next((run for run in newest if now - run.updated_at < _JUST_NOW), None)
            if not meant:
                return None
            target = replace(target, wish=replace(target.wish, what=meant.id))
        return await self._targeted(target, request, person, now, may_withdraw=target.is_plain and target.wish.is_order)

    async def _targeted(
        self, target: Target, request: Request, person: Person, now: datetime, *, may_withdraw: bool
    ) -> RoutedEvent | Click | None:
        references = [span.value for span in references_in(target.wish.what)]
        runs = [run for run in await stored_runs(self.store, references) if is_requester(run, person)]
        names_one = any(map(is_surely_a_reference, references)) if target.workflows else target.is_plain
        if references and names_one and not runs:
            return RoutedEvent("cancel", [reply(request, person, wording.NO_SUCH_REQUEST)])
        if not (runs or target.workflows):
            return None
        runs = runs or await self._described(target, person, now)
        if not runs:
            return RoutedEvent("cancel", [reply(request, person, _NONE)]) if target.is_sure else None
        if runs[1:] and all(run.concluded for run in runs):
            return self._ask_which(runs, request, person, now)
        if runs[1:]:
            notice = Notice(body=_NAME_ONE.format(id=runs[0].id), notes=list(map(home.line_of, runs)))
            return RoutedEvent("cancel", [reply(request, person, notice)])
        (run,) = runs
        if run.concluded:
            return self._finished(run, request, person, now)
        corrects = self.targets.dialogue.corrects(request.text, run, person, now)
        is_meant_now = not (corrects or is_conditional(normalise(request.text)))
        if is_meant_now and (may_withdraw or (run.status == "draft" and target.is_plain)):
            return Click(**request.origin, card_id=run.status_card, action="withdraw")
        # To a draft it may be a correction.
        if run.status == "draft":
            return None
        return RoutedEvent("status", [reply(request, person, _UNDER_WAY), status_for(run, request, person)])

    async def _described(self, target: Target, person: Person, now: datetime) -> list[Run]:
        """Those that can be taken back. If none can, the newest that fits, so that they are told why not."""
        fitting: list[Summary] = []
        for workflow in target.workflows:
            fitting += await self._fitting(target, workflow, person, now)
        fitting.sort(key=lambda summary: summary.made_at, reverse=True)
        possible = [summary for summary in fitting if self._is_open(summary, person, now)]
        return await stored_runs(self.store, [summary.id for summary in possible[:_MOST_OFFERED] or fitting[:1]])

    async def _fitting(self, target: Target, workflow: Workflow, person: Person, now: datetime) -> list[Summary]:
        requests = (await self.store.summaries.standing(person.id, workflow.name, limit=_MOST_READ)).requests
        active = await self.store.runs.active_of(person.id)
        drafts = [run_id for run_id, name in active.items() if name == workflow.name]
        requests += [summary_of(run) for run in await stored_runs(self.store, drafts) if run.status == "draft"]
        what, inputs = target.wish.what, self.planner.reader(workflow, person).inputs
        if not (target.is_sure or named(what, requests, inputs)):
            return []
        fitting = described(what, requests, inputs, self.planner.today(person, now))
        # A draft that is still being asked about has no values to fit.
        return requests if fitting is None else fitting or [request for request in requests if not request.inputs]

    def _is_open(self, request: Summary, person: Person, now: datetime) -> bool:
        workflow = self.planner.workflows[request.workflow]
        return request.status in ("draft", "running") or _is_in_time(
            workflow, request.inputs, self.planner, person, now
        )

    def _finished(self, run: Run, event: FromAccount, person: Person, now: datetime) -> RoutedEvent:
        if refusal := refusal_to_cancel(run, self.planner, person, now):
            return RoutedEvent("cancel", [reply(event, person, refusal)])
        return _new_run(event, person, now, workflow=f"{run.workflow}{CANCELLING}", inherited={ORIGINAL: run.id})

    def _ask_which(self, runs: list[Run], request: Request, person: Person, now: datetime) -> RoutedEvent:
        offered = [
            Precedent(workflow=f"{run.workflow}{CANCELLING}", shown=_line_of(run), inputs={ORIGINAL: run.id})
            for run in runs
        ]
        return _new_run(request, person, now, workflow=None, precedents=offered)


def _line_of(run: Run) -> Text:
    return Text.same(" · ").join([summary_of(run).line(MASK), title_of(run)])


def _new_run(event: FromAccount, person: Person, now: datetime, **draft: object) -> RoutedEvent:
    said = event.text if isinstance(event, Request) else ""
    # Its words may repeat a sensitive input of the original's.
    drafted = Draft.model_validate({**draft, "turns": [Turn(at=now, text=said)], "is_private": True})
    return started(drafted, event, person, now)
