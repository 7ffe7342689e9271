"""Open tickets, and what each waits for."""

from aiohttp import web

from bot.cli.commands.incidents import incidents_in
from bot.console.visitor import Visitor
from bot.status.holdups import is_in_doubt
from engine.approvals.notices import title_of
from engine.approvals.privacy import without

_MOST_STUCK = 1000


async def page(visitor: Visitor) -> web.Response:
    stuck = await visitor.store.runs.stuck(_MOST_STUCK)
    tickets = [(run, question) for run in stuck for question in run.open_questions if question.kind == "escalation"]
    return visitor.page(
        "operations/incidents",
        tickets=tickets,
        turned_down=sum(run.status == "draft" for run in stuck),
        behind={incident["ticket_in"]: len(incident["runs"]) for incident in incidents_in(stuck)},
        advice=await visitor.store.advice.newest(20),
        is_in_doubt=is_in_doubt,
        title_of=title_of,
        without=without,
    )
