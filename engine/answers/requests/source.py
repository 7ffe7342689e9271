"""Where the asker's requests stand, what they add up to, and what waits for the asker."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.answers.base import Answer, Context, Query
from engine.answers.requests import standing
from engine.answers.requests.finding import Finder, words_of
from engine.answers.requests.kinds import Kinds
from engine.answers.requests.sums import Sums
from engine.answers.requests.waiting import stored_runs, what_waits
from engine.answers.requests.wanted import Wanted, read_wanted
from engine.approvals import home
from engine.approvals.authority import is_requester, was_asked
from engine.approvals.status import summary_of
from engine.contracts.delivery import Recipient
from engine.contracts.summary import Summary
from engine.i18n import _, wording
from engine.nlp import own_requests as reading
from engine.nlp.acts import Act
from engine.nlp.own_requests import State, Unit
from engine.nlp.spans import normalise
from engine.nlp.subjects import other_words, stems
from engine.orchestrator.inputs.descriptions import is_surely_a_reference
from engine.orchestrator.inputs.types import type_of
from engine.run.state.question import Notice
from engine.run.state.run import Run

# A request that ended longer ago is meant only if no other fits.
_FRESH_FOR = timedelta(days=7)
_DISCUSSED_FOR = timedelta(minutes=30)
_STATUSES = {
    State.REJECTED: ("rejected",),
    State.WITHDRAWN: ("withdrawn", "cancelled"),
    State.DRAFT: ("draft",),
    State.WAITING: ("running", "draft"),
} | dict.fromkeys((State.APPROVED, State.PAID, State.DONE), ("done", "partly_done"))
_ONLY_YOUR_OWN = Answer(
    "none", Notice(body=_("I can tell you only about your own requests, and those that you were asked to decide."))
)
_NONE = _("I found no such request of yours. Say “my requests” to see the latest.")
_NONE_OF_THE_KIND = _("You have no request of that kind ({title}).")
_NONE_IN_THAT_STATE = _("None of them is in that state.")
_NOT_REJECTED = _("It has not been rejected.")
_THESE = _("These fit:")
_NOT_PICKED = _("None of them mentions “{words}”, so I went by the rest of your question.")


@dataclass(frozen=True)
class OwnRequests:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        wanted = await asyncio.to_thread(read_wanted, query, self._kinds)
        finder, text = Finder(self.context, query.person, query.now, wanted), wanted.question
        if reading.waits_for_me(text) or (query.act == Act.WAITING and not self._is_about_their_own(wanted)):
            if wanted.owners and not reading.is_in_the_first_person(text) and not reading.waits_for_me(text):
                return _ONLY_YOUR_OWN
            # A kind that is only hinted at must hide nothing.
            kinds = [kind.name for kind in wanted.kinds if self._kinds.is_in_title(kind, wanted.words)]
            return await what_waits(self.context.store, query.request, query.person, kinds)
        if query.act == Act.TOTAL and reading.is_about_an_allowance(text):
            return None
        if self._is_about_a_stranger(wanted):
            return _ONLY_YOUR_OWN if wanted.kinds or wanted.state else None
        if query.act == Act.TOTAL and (reading.adds_up(text) or not reading.asks_how_it_stands(text)):
            return await self._sum(query, finder)
        return await self._status(query, finder)

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self.context)

    def _is_about_their_own(self, wanted: Wanted) -> bool:
        return reading.says_mine(wanted.question) and bool(wanted.kinds or "request" in wanted.question)

    def _is_about_a_stranger(self, wanted: Wanted) -> bool:
        """Someone whom the directory cannot tell. A request may itself be about someone, as a new hire's is."""
        if any(type_of(spec).names_someone for kind in wanted.kinds for spec in kind.inputs.values()):
            return False
        may_be_a_name = not all(self._kinds.is_name_of(wanted.kinds, thing) for thing in wanted.things)
        is_named = (may_be_a_name or wanted.words.isascii()) and reading.starts_with_a_stranger(wanted.words)
        return is_named or reading.is_about_someone_unnamed(wanted.question)

    async def _sum(self, query: Query, finder: Finder) -> Answer | None:
        wanted = finder.wanted
        if wanted.owners:
            return _ONLY_YOUR_OWN
        if _is_of_their_decisions(wanted):
            return None
        if wanted.unit == Unit.MONEY and wanted.kinds and not any(map(_has_money, wanted.kinds)):
            return None
        requests = await self._requests(query.person, wanted)
        lines = await asyncio.to_thread(finder.described, requests)
        # Days worked from home are not the days of whatever requests there are.
        is_of_all = not other_words(reading.without_states(wanted.words, but=()))
        if not (wanted.kinds or is_of_all or (wanted.things and lines)):
            return None
        doubt = self._doubt(wanted, [words_of(line) for line in lines])
        return await asyncio.to_thread(Sums(finder).answer, requests, query.request, doubt)

    async def _status(self, query: Query, finder: Finder) -> Answer | None:
        wanted, person = finder.wanted, query.person
        referred_to = [run for run in await stored_runs(self.context.store, wanted.references) if _may_see(run, person)]
        if referred_to or any(map(is_surely_a_reference, wanted.references)):
            return self._shown(referred_to, query, finder) if referred_to else _said(wording.NO_SUCH_REQUEST)
        if discussed := await self._just_discussed(query, wanted):
            return self._shown(discussed, query, finder)
        requests = await self._requests(person, wanted)
        fitting = await asyncio.to_thread(finder.fitting, requests)
        if wanted.owners:
            fitting = await self._about_colleagues(fitting, finder)
            if not fitting:
                return _ONLY_YOUR_OWN
        kinds = {kind.name for kind in wanted.kinds}
        # A draft that still lacks a value has none to be told by.
        fitting = fitting or [
            one for one in requests if one.workflow in kinds and one.status == "draft" and not one.inputs
        ]
        if not fitting:
            return self._none(wanted, requests)
        if reading.asks_for_a_list(wanted.question):
            listed = [one.id for one in fitting if not wanted.state or one.status in _STATUSES[wanted.state]]
            runs = await stored_runs(self.context.store, listed[: home.MAX_REQUESTS])
            return self._shown(runs, query, finder, len(listed) - len(runs)) if runs else _said(_NONE_IN_THAT_STATE)
        runs = _likeliest(await self._candidates(fitting, wanted), query, wanted)
        more = len(fitting) - home.MAX_REQUESTS if len(runs) >= home.MAX_REQUESTS else 0
        return self._shown(runs[: home.MAX_REQUESTS], query, finder, more)

    async def _just_discussed(self, query: Query, wanted: Wanted) -> list[Run]:
        """Straight after an answer about one request, "it" is that one, unless it is not as the question says."""
        if not _means_it(wanted):
            return []
        to = Recipient(kind="person", id=query.person.id)
        cited = await self.context.store.deliveries.last_cited(to, query.now - _DISCUSSED_FOR)
        runs = await stored_runs(self.context.store, cited) if len(cited) == 1 else []
        statuses = _taken_for_granted(wanted)
        return [run for run in runs if _may_see(run, query.person) and (not statuses or run.status in statuses)]

    async def _candidates(self, fitting: Sequence[Summary], wanted: Wanted) -> list[Run]:
        """The last changed, and all that are unfinished."""
        statuses = _taken_for_granted(wanted)
        in_state = [one.id for one in fitting if one.status in statuses][: home.MAX_REQUESTS]
        unfinished = [one.id for one in fitting if one.status in _STATUSES[State.WAITING]]
        ids = {*(one.id for one in fitting[: home.MAX_REQUESTS]), *in_state, *unfinished}
        runs = await stored_runs(self.context.store, [one.id for one in fitting if one.id in ids])
        return [run for run in runs if statuses and (run.status in statuses or standing.was_sent_back(run))] or runs

    async def _requests(self, person: Person, wanted: Wanted) -> list[Summary]:
        """The last changed first."""
        store = self.context.store
        if _is_of_their_decisions(wanted):
            return await self._asked_of(person, await store.summaries.dealt_with_by(person.id))
        found = {one.id: one for one in await store.summaries.made_by(person.id)}
        # A draft that still lacks a value has no plan, and another system may have made a request for them.
        unplanned = [run_id for run_id in await store.runs.active_of(person.id) if run_id not in found]
        drafts = [summary_of(run) for run in await stored_runs(store, unplanned) if run.workflow]
        for kind in wanted.kinds:
            found |= {one.id: one for one in (await store.summaries.standing(person.id, kind.name)).requests}
        return [*drafts, *found.values()]

    async def _asked_of(self, person: Person, requests: Sequence[Summary]) -> list[Summary]:
        runs = await stored_runs(self.context.store, [one.id for one in requests])
        return [summary_of(run) for run in runs if _may_see(run, person)]

    async def _about_colleagues(self, own: Sequence[Summary], finder: Finder) -> list[Summary]:
        """The asker's own requests that name them, or else those of theirs that the asker was asked to decide."""
        owners = finder.wanted.owners
        if naming := [one for one in own if any(normalise(owner.name) in words_of(one) for owner in owners)]:
            return naming
        theirs = [one for owner in owners for one in await self.context.store.summaries.made_by(owner.id)]
        return await asyncio.to_thread(finder.fitting, await self._asked_of(finder.person, theirs))

    def _none(self, wanted: Wanted, requests: Sequence[Summary]) -> Answer | None:
        if wanted.kinds and not any(one.workflow == kind.name for one in requests for kind in wanted.kinds):
            return _said(_NONE_OF_THE_KIND.format(title=wording.OR.join(kind.title for kind in wanted.kinds)))
        if not wanted.is_described:
            return _said(wording.NO_REQUESTS)
        # "When are salaries paid?" is about no request at all.
        is_theirs = reading.is_in_the_first_person(wanted.question) or wanted.state == State.APPROVED
        return _said(_NONE) if wanted.kinds or is_theirs or not wanted.things else None

    def _shown(self, runs: Sequence[Run], query: Query, finder: Finder, more: int = 0) -> Answer:
        wanted = finder.wanted
        said = [normalise(turn.text) for run in runs if run.draft for turn in run.draft.turns]
        is_picked = wanted.terms or wanted.amounts or wanted.when or wanted.references
        doubt = None if is_picked else self._doubt(wanted, [*said, *(words_of(summary_of(run)) for run in runs)])
        if len(runs) != 1:
            return standing.several(runs, query.person, Notice(body=doubt or _THESE), more)
        return standing.one(runs[0], query.request, query.person, finder.office.zone, doubt or _lead(runs[0], wanted))

    def _doubt(self, wanted: Wanted, values: Sequence[str]) -> Text | None:
        """Names the things in the question that neither their kind nor these values account for."""
        known = stems(" ".join(values)).keys()
        unknown = [thing for thing in wanted.things if not (stems(thing).keys() & known)]
        unknown = [thing for thing in unknown if not self._kinds.is_name_of(wanted.kinds, thing)]
        return _NOT_PICKED.format(words=" ".join(unknown)) if unknown and values else None


def _said(words: Text) -> Answer:
    return Answer("requests", Notice(body=words))


def _is_of_their_decisions(wanted: Wanted) -> bool:
    return reading.was_decided_by_me(wanted.question) and not reading.says_mine(wanted.question)


def _has_money(workflow: Workflow) -> bool:
    return any(type_of(spec).receipt_part == "amount" for spec in workflow.inputs.values())


def _may_see(run: Run, person: Person) -> bool:
    return is_requester(run, person) or any(was_asked(card, person) for card in run.questions if card.is_a_step)


def _means_it(wanted: Wanted) -> bool:
    text = wanted.question
    is_one = not (wanted.is_described or reading.asks_for_a_list(text) or reading.asks_for_the_latest(text))
    return is_one and (reading.says_it(text) or not reading.says_mine(text))


def _taken_for_granted(wanted: Wanted) -> Sequence[str]:
    """The statuses that it presumes: "why was it rejected?" is about one that was, if any was."""
    if wanted.state in (State.REJECTED, State.WAITING) and not reading.is_yes_or_no(wanted.question):
        return _STATUSES[wanted.state]
    return ()


def _likeliest(runs: Sequence[Run], query: Query, wanted: Wanted) -> list[Run]:
    """Of those that fit a question about one request. They come with the last changed first."""
    # A draft that was dropped was never a request to anyone else.
    runs = [run for run in runs if run.confirmed_at or run.status in ("draft", "running", "done", "rejected")] or runs
    if wanted.state == State.PAID and not wanted.is_described:
        runs = [run for run in runs if standing.verdict(run, State.PAID)] or runs
    if reading.asks_for_the_latest(wanted.question):
        return [max(runs, key=lambda run: run.created_at)]
    if _means_it(wanted):
        recent = query.recent and query.recent.id
        return [next((run for run in runs if run.concluded or run.id == recent), runs[0])]
    if wanted.when or wanted.amounts:
        return list(runs)
    return [run for run in runs if not run.concluded or query.now - run.updated_at < _FRESH_FOR] or [runs[0]]


def _lead(run: Run, wanted: Wanted) -> Text | None:
    if wanted.state and reading.is_yes_or_no(wanted.question):
        return standing.verdict(run, wanted.state)
    is_mistaken = wanted.state == State.REJECTED and run.status in ("running", "done")
    return _NOT_REJECTED if is_mistaken else None
