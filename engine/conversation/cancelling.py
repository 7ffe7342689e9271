"""A message or a click that asks to cancel a request: which one is meant, and whether it can be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.approvals import cancel_offers, home
from engine.approvals.authority import is_requester
from engine.approvals.status import headline
from engine.contracts.draft import Draft, Precedent, Turn
from engine.contracts.events import Drafted
from engine.contracts.plan import CANCELLING, ORIGINAL, Ask, Input
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Click, FromAccount, Request
from engine.contracts.summary import Summary
from engine.conversation.dialogue import Dialogue
from engine.conversation.routed import RoutedEvent, for_run, new_run, principal_of, reply
from engine.conversation.self_service import status_for, stored_runs
from engine.i18n import _, wording
from engine.nlp import everyday
from engine.nlp.cancelling import Wish, has_a_verb, is_asked_for, wishes_in
from engine.nlp.masking import MASK
from engine.nlp.prices import read_figures
from engine.nlp.spans import normalise, normalise_known
from engine.orchestrator.inputs.descriptions import dated, is_surely_a_reference, named, references_in
from engine.orchestrator.planning.cancellation import cancellable_until
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.planning.precedents import which_precedent
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice
from engine.run.state.run import Run, run_id_of
from engine.state.store import Store

# Of each workflow, the newest requests that words can name, and the most that are offered.
_MOST_READ, _MOST_OFFERED = 200, 8
_ANY_KIND = re.compile(r"\b(?:booking|reservation|request|application)s?\b|预[订定约]|申请")
_PIECES = re.compile(f"(?=((?<![a-z])[a-z]{{3,}}|[{everyday.HAN}]{{2}}))")
_WHICH = _("Which one do you want to cancel?")
_NAME_ONE = _("Which one? Name it, as in “cancel {id}”.")
_NONE = _("I found no such request of yours that can be cancelled. Say “my requests” to see their references.")
_STANDS = _("“{title}” cannot be cancelled here once it is done.")
_TOO_LATE = _("It is too late to cancel {id}.")
_NOT_CARRIED_OUT = _("There is nothing to cancel. {headline}")
_ONE_THING = _("I took this only as a cancellation. Please send the other request as a message of its own.")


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
    until = cancellable_until(workflow, inputs, planner.zone(person.office))
    return until is not None and now < until


def which_request(offered: Sequence[Precedent]) -> Ask:
    return which_precedent(offered).model_copy(update={"question": _WHICH})


@dataclass(frozen=True)
class Cancelling:
    store: Store
    planner: Planner
    dialogue: Dialogue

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
        if request.files or len(request.text) > MAX_MESSAGE_CHARACTERS or self.dialogue.is_cancellation(request.text):
            return None
        for wish, workflows in self._wishes(normalise(request.text)):
            if (meant := await self._wished(wish, workflows, request, person, now)) is None:
                continue
            if self.dialogue.router.named_in(wish.rest) and self.dialogue.router.route(wish.rest).outcome == "act":
                # A click has no room for a second answer, so its request's buttons are shown instead.
                meant = meant if isinstance(meant, RoutedEvent) else await self._status(meant, request, person)
                meant.replies.append(reply(request, person, _ONE_THING))
            return meant
        return None

    def _wishes(self, text: str) -> Iterator[tuple[Wish, list[Workflow]]]:
        workflows = [workflow for workflow in self.planner.workflows.values() if not workflow.report]
        for wish in wishes_in(text):
            # A workspace may have a workflow whose very job is to cancel something.
            if not self._is_a_job(text):
                yield wish, self._named_in(wish.what, workflows)
        for workflow in workflows:
            keywords = map(normalise_known, workflow.cancel.keywords if workflow.cancel else [])
            if any(is_asked_for(text, keyword) for keyword in keywords):
                yield Wish(text, "", is_order=False), [workflow]

    def _is_a_job(self, text: str) -> bool:
        jobs = {
            name
            for name, workflow in self.planner.workflows.items()
            if any(has_a_verb(normalise_known(words)) for words in (*workflow.examples, *workflow.keywords))
        }
        if not jobs or any(is_surely_a_reference(span.value) for span in references_in(text)):
            return False
        route = self.dialogue.router.route(text)
        return (
            route.outcome == "act"
            and route.workflows[0] in jobs
            and not self.planner.workflows[route.workflows[0]].cancel
        )

    def _named_in(self, what: str, workflows: list[Workflow]) -> list[Workflow]:
        """By a keyword, or else by a piece of a title or of a keyword, as in "the holiday" or 明天的假."""
        if by_keyword := self.dialogue.router.named_in(what):
            # With a price it is more likely a request about a cancellation, such as for its fee.
            is_priced = any(span.value.names for span in read_figures(what))
            return [job for job in workflows if job.name in by_keyword and (job.cancel or not is_priced)]
        said, cancellable = _pieces(_ANY_KIND.sub(" ", what)), [job for job in workflows if job.cancel]
        titles = {job.name: " ".join(job.title.variants.values()).lower() for job in workflows}
        by_title = [
            job for job in cancellable if said & _pieces(titles[job.name]) or what[-2:] == f"的{titles[job.name][-1]}"
        ]
        by_word = [job for job in cancellable if said & _pieces(" ".join(job.keywords).lower())]
        return by_title or by_word or (cancellable if _ANY_KIND.search(what) else [])

    async def _wished(
        self, wish: Wish, workflows: list[Workflow], request: Request, person: Person, now: datetime
    ) -> RoutedEvent | Click | None:
        references = [span.value for span in references_in(wish.what)]
        runs = [run for run in await stored_runs(self.store, references) if is_requester(run, person)]
        if not runs and any(map(is_surely_a_reference, references)):
            return RoutedEvent("cancel", [reply(request, person, wording.NO_SUCH_REQUEST)])
        if not (runs or workflows):
            return None
        runs = runs or await self._described(wish.what, workflows, person, now)
        if not runs:
            return RoutedEvent("cancel", [reply(request, person, _NONE)])
        if runs[1:] and all(run.concluded for run in runs):
            return self._ask_which(runs, request, person, now)
        if runs[1:]:
            notice = Notice(body=_NAME_ONE.format(id=runs[0].id), notes=list(map(home.line_of, runs)))
            return RoutedEvent("cancel", [reply(request, person, notice)])
        if runs[0].concluded:
            return self._finished(runs[0], request, person, now)
        withdrawal = Click(**request.origin, card_id=runs[0].status_card, action="withdraw")
        # Nobody confirms a withdrawal, so it takes plain words.
        is_plain = wish.is_order and (references or self.dialogue.router.named_in(wish.what) or len(workflows) == 1)
        return withdrawal if is_plain or runs[0].status == "draft" else await self._status(withdrawal, request, person)

    async def _status(self, click: Click, request: Request, person: Person) -> RoutedEvent:
        runs = await stored_runs(self.store, [run_id_of(click.card_id)])
        return RoutedEvent("status", [status_for(run, request, person) for run in runs])

    async def _described(self, what: str, workflows: list[Workflow], person: Person, now: datetime) -> list[Run]:
        """Those that can be taken back. If none can, the newest that fits, so that they are told why not."""
        fitting: list[Summary] = []
        for workflow in workflows:
            fitting += await self._fitting(what, workflow, person, now)
        fitting.sort(key=lambda summary: summary.made_at, reverse=True)
        possible = [summary for summary in fitting if self._is_open(summary, person, now)]
        return await stored_runs(self.store, [summary.id for summary in possible[:_MOST_OFFERED] or fitting[:1]])

    async def _fitting(self, what: str, workflow: Workflow, person: Person, now: datetime) -> list[Summary]:
        requests = (await self.store.summaries.standing(person.id, workflow.name, limit=_MOST_READ)).requests
        active = await self.store.runs.active_of(person.id)
        drafts = [run_id for run_id, name in active.items() if name == workflow.name]
        requests += [draft for draft in await self.store.summaries.get(drafts) if draft.status == "draft"]
        inputs = self.planner.reader(workflow, person).inputs
        for kind in list(inputs.values())[:1]:
            on_the_day = dated(what, requests, kind.speaker(self.planner.today(person, now)))
            requests = requests if on_the_day is None else on_the_day
        by_name = named(what, requests, inputs)
        return requests if by_name is None else by_name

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


def _pieces(text: str) -> set[str]:
    """Its English words but the smallest, and each pair of its Chinese characters."""
    return {piece.removesuffix("s") for piece in _PIECES.findall(text)} - {"the", "for", "and", "our", "from", "that"}


def _line_of(run: Run) -> Text:
    assert run.plan
    summary = Summary(run.id, run.plan.workflow, run.status, "", run.created_at, run.plan.inputs)
    return Text.same(" · ").join([summary.line(MASK), run.plan.title])


def _new_run(event: FromAccount, person: Person, now: datetime, **draft: object) -> RoutedEvent:
    said, place = (event.text, event.place) if isinstance(event, Request) else ("", None)
    # Its words may repeat a sensitive input of the original's.
    drafted = Draft.model_validate({**draft, "turns": [Turn(at=now, text=said)], "is_private": True})
    return for_run(new_run(principal_of(person), person, now, event.channel, place), Drafted(draft=drafted))
