"""A request's page."""

import secrets
from functools import partial

import segno
from aiohttp import web

from bot.console.links import address_of
from bot.console.pages import see_other
from bot.console.runs import files, people
from bot.console.runs.arrivals import Arrivals
from bot.console.runs.masking import shown_to
from bot.console.runs.offers import offers_to
from bot.console.runs.rows import row_of
from bot.console.runs.steps import graph_of, steps_of
from bot.console.runs.timeline import Timeline
from bot.console.visitor import Visitor, not_found
from config.text import Text
from engine.approvals.authority import is_requester, may_start_again, may_take_back, may_withdraw
from engine.approvals.notices import said, status_actions, voters
from engine.approvals.status import as_shown_to_others, headline
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.conversation.interventions import successor_of
from engine.conversation.linked import may_open
from engine.i18n import _
from engine.orchestrator.inputs.links import links_of
from engine.run.machine.conclusion import final_notice
from engine.run.state.run import Run

_IN_CHAT = _("The answer goes to your chat.")


async def by_trace(visitor: Visitor) -> web.Response:
    for run in await visitor.store.runs.matching(visitor.request.match_info["trace"]):
        return see_other(f"/console/runs/{(await visitor.run(run.id)).id}")
    raise not_found()


async def opened(visitor: Visitor) -> web.Response:
    """Someone who only approves a request that links to this one sees less of it."""
    stored = await visitor.store.runs.get(visitor.request.match_info["run"].lower())
    is_anothers = stored is not None and not visitor.may_see(stored.run)
    if stored and is_anothers and await may_open(stored.run, visitor.person, visitor.workspace, visitor.store):
        return visitor.page("runs/linked", run=stored.run, notice=as_shown_to_others(stored.run))
    return await detail(visitor)


async def detail(visitor: Visitor, alert: Text | None = None, status: int = 200, *, warned: str = "") -> web.Response:
    """With an alert, it keeps what was posted in its forms. `warned` is whom that alert has warned of."""
    run, store = await visitor.run(visitor.request.match_info["run"]), visitor.store
    story, is_own = await store.audit.of_run(run), is_requester(run, visitor.person)
    settings, successor = visitor.workspace.settings, await successor_of(run.id, store)
    trace = settings.telemetry.trace_url or f"{address_of(settings, visitor.running.address)}/console/traces/"
    has_successor, may_act = await store.runs.exists(successor), is_own or visitor.is_operator
    arrivals, steps = Arrivals(run, await store.deliveries.of_run(run.id)), steps_of(run, story)
    shown, may_speak = partial(shown_to, visitor, run), is_own and visitor.speaks_for_self
    return visitor.page(
        "runs/detail",
        status,
        alert=shown(alert),
        warned=warned,
        nonce=secrets.token_hex(8),
        run=run,
        row=row_of(run, visitor),
        shown=shown,
        headline=headline(run, to_requester=is_own),
        last_words=_last_words(run, is_own),
        offers=offers_to(visitor, run, unveiled="unveiled" in visitor.given),
        own_actions=status_actions(run) if may_speak else {},
        may_comment=may_speak and run.status == "running" and not run.ending,
        most_characters=MAX_MESSAGE_CHARACTERS,
        steps=steps,
        voters=voters,
        graph=graph_of(steps),
        timeline=Timeline(run, visitor, arrivals).lines(story),
        arrivals=arrivals,
        # A card's own notice, and never a delivery, which may hold an approver's signed link.
        cards=[card for card in run.questions if card.kind != "escalation" or visitor.is_operator],
        suggested=partial(people.suggested, visitor, run),
        thread=[(comment, said(comment)) for comment in run.thread],
        files=files.listed(visitor, run),
        links=_links(run, visitor, is_own),
        may_cancel=may_take_back(run) if is_own else may_act and may_withdraw(run),
        may_start_again=may_act and may_start_again(run) and not has_successor,
        successor=successor if has_successor else None,
        trace=trace + run.trace_id,
        code=segno.make(trace + run.trace_id, micro=False).svg_data_uri(scale=3, light="#fff"),
    )


def _last_words(run: Run, is_own: bool) -> Text | None:
    """Why it ended early. Its requester also reads what they were told of a success, which may quote results."""
    if run.ending:
        return run.ending.reason
    if not (is_own and run.concluded):
        return None
    return _IN_CHAT if run.plan and run.plan.answered_by else final_notice(run).body


def _links(run: Run, visitor: Visitor, is_own: bool) -> dict[str, str]:
    """By input: the id of the request that it links to."""
    workflow = visitor.workspace.definitions.workflows.get(run.workflow or "")
    if not (workflow and run.plan):
        return {}
    return {
        name: given.value["id"]
        for name, given in run.plan.inputs.items()
        if name in links_of(workflow) and (is_own or not given.is_sensitive)
        if isinstance(given.value, dict) and "id" in given.value
    }
