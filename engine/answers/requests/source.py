"""Where the asker's requests stand, what they add up to, and what waits for the asker."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

from config.people import Person
from config.workflows import Workflow
from engine.answers.base import DISCUSSED_FOR, Answer, Context, Query
from engine.answers.requests.finding import Finder, words_of
from engine.answers.requests.kinds import Kinds
from engine.answers.requests.status import ONLY_YOUR_OWN, Status
from engine.answers.requests.sums import Sums
from engine.answers.requests.waiting import what_waits
from engine.answers.requests.wanted import Wanted, read_wanted
from engine.nlp import own_requests as reading
from engine.nlp.acts import Act
from engine.nlp.own_requests import State, Unit
from engine.nlp.procedures import asks_for_approvers, ranks_in, same_ranks
from engine.nlp.subjects import other_words
from engine.orchestrator.inputs.descriptions import is_surely_a_reference
from engine.orchestrator.inputs.types import type_of


@dataclass(frozen=True)
class OwnRequests:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        wanted = await asyncio.to_thread(read_wanted, query, self._kinds)
        finder, text = Finder(self.context, query.person, query.now, wanted), wanted.question
        if query.act == Act.APPROVAL:
            return await Status(query, finder).answer() if _is_about_the_one_just_sent(query, wanted) else None
        is_their_work = self._is_about_their_work(wanted, query.person)
        if reading.is_about_any_request(text) or (query.act == Act.WAITING and not reading.may_ask_what_waits(text)):
            return None
        if not (wanted.is_likely or is_their_work or _is_plain(wanted)):
            return None
        if reading.waits_for_me(text) or is_their_work or await self._asks_what_waits(query, wanted):
            if wanted.owners and not reading.is_in_the_first_person(text) and not reading.waits_for_me(text):
                return ONLY_YOUR_OWN
            # A kind that is only hinted at must hide nothing.
            kinds = [kind.name for kind in wanted.kinds if self._kinds.is_in_title(kind, wanted.words)]
            return await what_waits(self.context.store, query.request, query.person, kinds)
        if query.act == Act.TOTAL and reading.is_about_an_allowance(text):
            return None
        if _is_about_a_stranger(wanted):
            return ONLY_YOUR_OWN if wanted.kinds or wanted.state else None
        if query.act == Act.TOTAL and (reading.adds_up(text) or not reading.asks_how_it_stands(text)):
            return await _sum(query, finder)
        return await Status(query, finder).answer()

    async def _asks_what_waits(self, query: Query, wanted: Wanted) -> bool:
        """ "What is still pending?" means their own requests, if they have some and nothing waits on them."""
        is_their_own = reading.says_mine(wanted.question) and bool(wanted.kinds or "request" in wanted.question)
        if query.act != Act.WAITING or is_their_own or wanted.is_of_their_decisions:
            return False
        store, person = self.context.store, query.person
        if wanted.state != State.WAITING or await store.waits.runs_waiting_for([person.id]):
            return True
        return not await store.runs.active_of(person.id)

    def _is_about_their_work(self, wanted: Wanted, person: Person) -> bool:
        """Whoever is in finance means what waits for them by "anything pending finance approval?"."""
        text = wanted.question
        if wanted.owners or reading.is_in_the_first_person(text) or not reading.asks_what_is_open(text):
            return False
        ranks = {same for rank in ranks_in(text) for same in same_ranks(text[rank.start : rank.end])}
        doers = {role for kind in wanted.kinds for task in kind.tasks.values() for role in task.assignee}
        return not {*ranks, *doers}.isdisjoint(person.roles)

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self.context)


def _is_plain(wanted: Wanted) -> bool:
    """Whether its own words show that it is about the asker's requests, whatever else it sounds like."""
    text = wanted.question
    if reading.waits_for_me(text) or any(map(is_surely_a_reference, wanted.references)):
        return True
    if wanted.names_a_kind and reading.asks_what_became_of_it(text):
        return True
    is_theirs = reading.is_in_the_first_person(text) and bool(wanted.kinds or "request" in text)
    return is_theirs and (bool(wanted.state) or not (wanted.details or asks_for_approvers(text)))


def _is_about_the_one_just_sent(query: Query, wanted: Wanted) -> bool:
    """Its own steps say who approves it, whatever the rules are by now."""
    run = query.recent
    is_fresh = bool(run and run.status == "running" and query.now - run.updated_at < DISCUSSED_FOR)
    means_it = reading.says_it(wanted.question) and not wanted.is_described
    return is_fresh and (means_it or reading.asks_who_is_left(wanted.question))


def _is_about_a_stranger(wanted: Wanted) -> bool:
    """Someone whom the directory cannot tell. A request may itself be about someone, as a new hire's is."""
    if any(type_of(spec).names_someone for kind in wanted.kinds for spec in kind.inputs.values()):
        return False
    is_named = bool(wanted.details or wanted.words.isascii()) and reading.starts_with_a_stranger(wanted.words)
    return is_named or reading.is_about_someone_unnamed(wanted.question)


async def _sum(query: Query, finder: Finder) -> Answer | None:
    wanted = finder.wanted
    if wanted.owners:
        return ONLY_YOUR_OWN
    if wanted.is_of_their_decisions:
        return None
    if wanted.unit == Unit.MONEY and wanted.kinds and not any(map(_has_money, wanted.kinds)):
        return None
    requests = await finder.own_requests()
    lines = await asyncio.to_thread(finder.described, requests)
    # Days worked from home are not the days of whatever requests there are.
    is_of_all = not other_words(reading.without_states(wanted.words, but=()))
    if not (wanted.kinds or is_of_all or (wanted.things and lines)):
        return None
    doubt = finder.doubt(map(words_of, lines))
    return await asyncio.to_thread(Sums(finder).answer, requests, query.request, doubt)


def _has_money(workflow: Workflow) -> bool:
    return any(type_of(spec).receipt_part == "amount" for spec in workflow.inputs.values())
