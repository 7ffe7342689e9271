"""Which request a question about its progress means, and whether the asker may be told."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from config.people import Person
from config.text import Text
from engine.answers.base import DISCUSSED_FOR, Answer, Query
from engine.answers.requests import standing
from engine.answers.requests.finding import Finder, words_of
from engine.answers.requests.waiting import stored_runs
from engine.answers.requests.wanted import Wanted
from engine.approvals import home
from engine.approvals.authority import is_requester, was_asked
from engine.approvals.status import summary_of
from engine.contracts.delivery import Recipient
from engine.contracts.summary import Summary
from engine.i18n import _, wording
from engine.nlp import own_requests as reading
from engine.nlp.framing import may_stand_alone
from engine.nlp.own_requests import State
from engine.nlp.spans import normalise
from engine.nlp.subjects import other_words
from engine.orchestrator.inputs.descriptions import is_surely_a_reference
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.store import Store

# A request that ended longer ago is meant only if no other fits.
_FRESH_FOR = timedelta(days=7)
_STATUSES = {
    State.REJECTED: ("rejected",),
    State.WITHDRAWN: ("withdrawn", "cancelled"),
    State.DRAFT: ("draft",),
    State.WAITING: ("running", "draft"),
} | dict.fromkeys((State.APPROVED, State.PAID, State.DONE), ("done", "partly_done"))
ONLY_YOUR_OWN = Answer(
    "none", Notice(body=_("I can tell you only about your own requests, and those that you were asked to decide."))
)
_NONE = _("I found no such request of yours. Say “my requests” to see the latest.")
_NONE_OF_THE_KIND = _("You have no request of that kind ({title}).")
_NONE_IN_THAT_STATE = _("None of them is in that state.")
_NOT_REJECTED = _("It has not been rejected.")
_DEALT_WITH = _("The latest that you have dealt with, on any day:")
_THESE = _("These fit:")


@dataclass(frozen=True)
class Status:
    query: Query
    finder: Finder

    @property
    def _store(self) -> Store:
        return self.finder.context.store

    async def answer(self) -> Answer | None:
        wanted, person = self.finder.wanted, self.query.person
        referred_to = [run for run in await stored_runs(self._store, wanted.references) if _may_see(run, person)]
        if referred_to or any(map(is_surely_a_reference, wanted.references)):
            return self._shown(referred_to) if referred_to else _said(wording.NO_SUCH_REQUEST)
        if discussed := await self._just_discussed(wanted):
            return self._shown(discussed)
        requests = await self._requests()
        fitting = await asyncio.to_thread(self.finder.fitting, requests)
        if wanted.owners:
            fitting = await self._about_colleagues(fitting)
            if not fitting:
                return ONLY_YOUR_OWN
        kinds = {kind.name for kind in wanted.kinds}
        # A draft that still lacks a value has none to be told by.
        fitting = fitting or [
            one for one in requests if one.workflow in kinds and one.status == "draft" and not one.inputs
        ]
        if not fitting:
            return self._none(wanted, requests)
        if reading.asks_for_a_list(wanted.question):
            return await self._listed(fitting, wanted)
        runs = _likeliest(await self._candidates(fitting, wanted), self.query, wanted)
        more = len(fitting) - home.MAX_REQUESTS if len(runs) >= home.MAX_REQUESTS else 0
        return self._shown(runs[: home.MAX_REQUESTS], more)

    async def _listed(self, fitting: Sequence[Summary], wanted: Wanted) -> Answer:
        # "Are they all approved?" must show those that are not. Those that someone has approved may still be under way.
        is_unfiltered = reading.asks_whether_all(wanted.question) or (
            wanted.is_of_their_decisions and wanted.state != State.REJECTED
        )
        statuses = _STATUSES[wanted.state] if wanted.state and not is_unfiltered else ()
        listed = [one.id for one in fitting if not statuses or one.status in statuses]
        runs = await stored_runs(self._store, listed[: home.MAX_REQUESTS])
        if runs and wanted.is_of_their_decisions:
            return standing.several(runs, self.query.person, Notice(body=_DEALT_WITH), len(listed) - len(runs))
        return self._shown(runs, len(listed) - len(runs)) if runs else _said(_NONE_IN_THAT_STATE)

    async def _just_discussed(self, wanted: Wanted) -> list[Run]:
        """Straight after an answer about one request, "it" is that one, unless it is not as the question says."""
        if not _means_it(wanted):
            return []
        to = Recipient(kind="person", id=self.query.person.id)
        cited = await self._store.deliveries.last_cited(to, self.query.now - DISCUSSED_FOR)
        runs = await stored_runs(self._store, cited) if len(cited) == 1 else []
        statuses = _taken_for_granted(wanted)
        return [run for run in runs if _may_see(run, self.query.person) and (not statuses or run.status in statuses)]

    async def _candidates(self, fitting: Sequence[Summary], wanted: Wanted) -> list[Run]:
        """The last changed, and all that are unfinished."""
        statuses = _taken_for_granted(wanted)
        in_state = [one.id for one in fitting if one.status in statuses][: home.MAX_REQUESTS]
        unfinished = [one.id for one in fitting if one.status in _STATUSES[State.WAITING]]
        ids = {*(one.id for one in fitting[: home.MAX_REQUESTS]), *in_state, *unfinished}
        runs = await stored_runs(self._store, [one.id for one in fitting if one.id in ids])
        return [run for run in runs if statuses and (run.status in statuses or standing.was_sent_back(run))] or runs

    async def _requests(self) -> list[Summary]:
        if self.finder.wanted.is_of_their_decisions:
            return await self._asked_of(await self._store.summaries.dealt_with_by(self.query.person.id))
        return await self.finder.own_requests()

    async def _asked_of(self, requests: Sequence[Summary]) -> list[Summary]:
        runs = await stored_runs(self._store, [one.id for one in requests])
        return [summary_of(run) for run in runs if _may_see(run, self.query.person)]

    async def _about_colleagues(self, own: Sequence[Summary]) -> list[Summary]:
        """The asker's own requests that name them, or else those of theirs that the asker was asked to decide."""
        owners = self.finder.wanted.owners
        if naming := [one for one in own if any(normalise(owner.name) in words_of(one) for owner in owners)]:
            return naming
        theirs = [one for owner in owners for one in await self._store.summaries.made_by(owner.id)]
        return await asyncio.to_thread(self.finder.fitting, await self._asked_of(theirs))

    def _none(self, wanted: Wanted, requests: Sequence[Summary]) -> Answer | None:
        # That there is no such request says nothing to a question that is more likely of another kind.
        is_likely = wanted.is_likely if wanted.state else wanted.is_sure
        if not (is_likely and _is_surely_about_a_request(wanted)):
            return None
        if wanted.kinds and not any(one.workflow == kind.name for one in requests for kind in wanted.kinds):
            return _said(_NONE_OF_THE_KIND.format(title=wording.OR.join(kind.title for kind in wanted.kinds)))
        if not wanted.is_described:
            return _said(wording.NO_REQUESTS)
        return _said(_NONE)

    def _shown(self, runs: Sequence[Run], more: int = 0) -> Answer:
        wanted = self.finder.wanted
        said = [
            normalise(turn.text)
            for run in runs
            if run.draft and is_requester(run, self.query.person)
            for turn in run.draft.turns
        ]
        is_picked = wanted.terms or wanted.amounts or wanted.when or wanted.references
        doubt = None if is_picked else self.finder.doubt([*said, *(words_of(summary_of(run)) for run in runs)])
        if len(runs) != 1:
            return standing.several(runs, self.query.person, Notice(body=doubt or _THESE), more)
        return standing.one(
            runs[0], self.query.request, self.query.person, self.finder.office.zone, doubt or _lead(runs[0], wanted)
        )


def _said(words: Text) -> Answer:
    return Answer("requests", Notice(body=words))


def _is_surely_about_a_request(wanted: Wanted) -> bool:
    """ "Where is my parcel?" sounds the same, and so does "when are salaries paid?"."""
    text = wanted.question
    is_theirs = reading.is_in_the_first_person(text)
    if may_stand_alone(text) and not reading.has_a_sign_of_asking(text):
        return False
    if reading.speaks_of_a_request(text):
        return bool(wanted.kinds or is_theirs or wanted.state == State.APPROVED or not wanted.things)
    if wanted.kinds:
        return wanted.names_a_kind or (is_theirs and bool(wanted.state))
    return not any(len(word[0]) > 1 for word in other_words(reading.without_states(wanted.words, but=())))


def _may_see(run: Run, person: Person) -> bool:
    """One that has gone back to being a draft is its requester's alone again."""
    has_waited_on_them = any(was_asked(card, person) for card in run.questions if card.is_a_step)
    return is_requester(run, person) or (has_waited_on_them and run.status != "draft")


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
