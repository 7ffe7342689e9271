"""Saying what came of an action on a request, from the request as it then is."""

import asyncio
import contextlib

from aiohttp import web

from bot.console.flashes import Look
from bot.console.runs.masking import shown_to
from bot.console.visitor import Visitor
from config.text import Text
from engine.approvals.authority import is_requester
from engine.approvals.status import headline
from engine.run.state.run import Run

# Long enough for most calls to a tool, and short enough for a button.
_WAIT_SECONDS = 3
_POLL_SECONDS = 0.1
_BUSY = ("choosing", "running", "diagnosing", "finding")


def is_busy(run: Run) -> bool:
    return not run.concluded and any(state.status in _BUSY for state in run.tasks.values())


async def settled(visitor: Visitor, run_id: str) -> Run:
    """Once the calls that an action began have ended, or after a short wait."""
    run = await visitor.run(run_id)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_WAIT_SECONDS):
            while is_busy(run):
                await asyncio.sleep(_POLL_SECONDS)
                run = await visitor.run(run_id)
    return run


def told(visitor: Visitor, run: Run, first: Text | None = None, address: str | None = None) -> web.Response:
    """To the request's page, with what was done and where it stands now. Only a request that is done is green."""
    troubles = [state.trouble for state in run.tasks.values() if state.trouble and run.is_stuck]
    lines = [first, *troubles[:1], headline(run, to_requester=is_requester(run, visitor.person))]
    words = "\n".join(shown_to(visitor, run, line) for line in lines if line)
    return visitor.redirect(address or f"/console/runs/{run.id}", Text.same(words), _look_of(run))


def _look_of(run: Run) -> Look:
    if run.is_stuck or run.status == "failed":
        return "bad"
    if run.status in ("partly_done", "rejected", "expired"):
        return "warn"
    return "good" if run.status == "done" else "info"
