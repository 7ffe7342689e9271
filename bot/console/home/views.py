"""The home page."""

from datetime import timedelta
from functools import partial

from aiohttp import web

from bot.console.runs import listing
from bot.console.runs.masking import shown_to
from bot.console.runs.offers import offers_to
from bot.console.runs.rows import row_of
from bot.console.visitor import Visitor
from engine.answers.requests.waiting import stored_runs
from engine.conversation.blank_forms import startable_by
from engine.run.state.run import Run
from engine.state.db.tables import runs
from engine.state.repositories.runs import IS_ACTIVE

_MOST_WAITING = 50
_MOST_OPEN = 10
_LATEST = 5
_RECENT = timedelta(days=7)


async def home(visitor: Visitor) -> web.Response:
    # The list of requests used to be here, and its addresses are in people's bookmarks.
    if visitor.given.keys() & listing.FILTERS:
        return await listing.listing(visitor)
    store, person = visitor.store, visitor.person
    awaiting = await store.waits.runs_waiting_for([person.id])
    waiting = [
        (run, card)
        for run in await stored_runs(store, awaiting[:_MOST_WAITING])
        for card in run.open_questions
        if any(awaited.id == person.id for awaited in card.awaited)
    ]
    # What others wait for comes before their own unfinished drafts.
    waiting.sort(key=lambda pair: pair[0].status == "draft")
    return visitor.page(
        "home/home",
        waiting=[
            (row_of(run, visitor), card, next((one for one in offers_to(visitor, run) if one.card is card), None))
            for run, card in waiting
        ],
        shown=partial(shown_to, visitor),
        more_waiting=len(awaiting[_MOST_WAITING:]),
        startable=startable_by(person, visitor.workspace),
        own=[row_of(run, visitor) for run in await _own(visitor)],
        others=[row_of(run, visitor) for run in await _others(visitor)],
        stuck=await listing.count_stuck(visitor),
    )


async def _own(visitor: Visitor) -> list[Run]:
    """The open ones first, however old."""
    is_own = runs.c.owner == f"person:{visitor.person.id}"
    active = await visitor.store.runs.newest(_MOST_OPEN, is_own, IS_ACTIVE)
    return active + await visitor.store.runs.newest(_LATEST, is_own, ~IS_ACTIVE)


async def _others(visitor: Visitor) -> list[Run]:
    """For those who read others' requests. Some of the newest may be drafts, which they cannot see."""
    if not visitor.reads:
        return []
    is_anothers, is_recent = runs.c.owner != f"person:{visitor.person.id}", runs.c.created_at > visitor.now - _RECENT
    found = await visitor.store.runs.newest(4 * _LATEST, visitor.visible_runs, is_anothers, is_recent)
    return list(filter(visitor.may_see, found))[:_LATEST]


async def menu(visitor: Visitor) -> web.Response:
    """What the side bar holds, for a phone."""
    return visitor.page("home/menu")
