"""Where the asker's requests stand, what they add up to, and what waits for the asker."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

from config.workflows import Workflow
from engine.answers.base import Answer, Context, Query
from engine.answers.requests.finding import Finder, words_of
from engine.answers.requests.kinds import Kinds
from engine.answers.requests.status import ONLY_YOUR_OWN, Status
from engine.answers.requests.sums import Sums
from engine.answers.requests.waiting import what_waits
from engine.answers.requests.wanted import Wanted, read_wanted
from engine.nlp import own_requests as reading
from engine.nlp.acts import Act
from engine.nlp.own_requests import Unit
from engine.nlp.procedures import asks_for_approvers
from engine.nlp.subjects import other_words
from engine.orchestrator.inputs.descriptions import is_surely_a_reference
from engine.orchestrator.inputs.types import type_of


@dataclass(frozen=True)
class OwnRequests:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        wanted = await asyncio.to_thread(read_wanted, query, self._kinds)
        finder, text = Finder(self.context, query.person, query.now, wanted), wanted.question
        if not (wanted.is_likely or _is_plain(wanted)):
            return None
        if reading.waits_for_me(text) or (query.act == Act.WAITING and not _is_about_their_own(wanted)):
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

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self.context)


def _is_plain(wanted: Wanted) -> bool:
    """Whether its own words show that it is about the asker's requests, whatever else it sounds like."""
    text = wanted.question
    if reading.waits_for_me(text) or any(map(is_surely_a_reference, wanted.references)):
        return True
    is_theirs = reading.is_in_the_first_person(text) and bool(wanted.kinds or "request" in text)
    return is_theirs and (bool(wanted.state) or not (wanted.details or asks_for_approvers(text)))


def _is_about_their_own(wanted: Wanted) -> bool:
    return reading.says_mine(wanted.question) and bool(wanted.kinds or "request" in wanted.question)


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
