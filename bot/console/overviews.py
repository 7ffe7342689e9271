"""The operator's pages about everything but runs and workflows."""

import asyncio
from itertools import pairwise

from aiohttp import web

from bot.cli.commands.incidents import incidents_in
from bot.console.graphs import Box, left_to_right
from bot.console.visitor import Visitor
from config.workflows import Workflow
from engine.approvals.notices import title_of
from engine.approvals.privacy import without
from engine.contracts.request import Request
from engine.nlp.masking import mask_numbers
from engine.state.repositories.deliveries import StoredDelivery
from jobs.alerts.audience import onlooker
from jobs.alerts.overview import alert_standings, groups_for
from jobs.alerts.wording import AlertWording
from jobs.reports.overview import overview
from ontology.causes import causal_graph

# At the end of a copy's id.
AGAIN = "-again"
_SHOWN = 100
_MOST_STUCK = 1000


async def incidents(visitor: Visitor) -> web.Response:
    stuck = await visitor.store.runs.stuck(_MOST_STUCK)
    tickets = [(run, question) for run in stuck for question in run.open_questions if question.kind == "escalation"]
    behind = {incident["ticket_in"]: len(incident["runs"]) for incident in incidents_in(stuck)}
    advice = await visitor.store.advice.newest(20)
    return visitor.page("incidents", tickets=tickets, behind=behind, advice=advice, title_of=title_of, without=without)


async def tools(visitor: Visitor) -> web.Response:
    company, windows = visitor.running.company, await visitor.store.calls.windows(visitor.now)
    return visitor.page("tools", tools=company.registry.specs(), windows=windows, roster=company.roster)


def is_resendable(stored: StoredDelivery) -> bool:
    """A run's card is sent again from the run, which knows who should have it now."""
    asks = stored.run_id and (card := stored.delivery.message.card) and card.actions and not card.is_an_extra
    return stored.status in ("failed", "unknown") and not asks and stored.delivery.purpose in ("message", "milestone")


async def deliveries(visitor: Visitor) -> web.Response:
    found = await visitor.store.deliveries.troubled(_SHOWN)
    copies = {stored.delivery.id: await visitor.store.deliveries.get(stored.delivery.id + AGAIN) for stored in found}
    return visitor.page("deliveries", deliveries=found, copies=copies, is_resendable=is_resendable)


async def reports(visitor: Visitor) -> web.Response:
    states = await overview(visitor.workspace, visitor.store, visitor.now)
    issues = [stored.issue for stored in await visitor.store.issues.newest(20)]
    alerts = [
        (alert, AlertWording(alert.watch, onlooker(alert.watch, visitor.language)), groups_for(visitor.person, alert))
        for alert in await alert_standings(visitor.workspace, visitor.store, visitor.now)
    ]
    return visitor.page("reports", reports=states, issues=issues, alerts=alerts)


async def causes(visitor: Visitor) -> web.Response:
    graph = await asyncio.to_thread(causal_graph, visitor.workspace.causes)
    chosen = graph.symptoms.get(visitor.given.get("symptom", ""))
    chains = [
        (*path.nodes, graph.symptoms[name])
        for name, paths in graph.paths.items()
        if chosen is None or chosen.name == name
        for path in paths
    ]
    nodes = {node.name: node for chain in chains for node in chain}
    levels = dict.fromkeys(nodes, 1)
    levels |= dict.fromkeys(nodes.keys() & graph.symptoms, 2) | dict.fromkeys(nodes.keys() & graph.causes, 0)
    boxes = [Box(name, node.label, look=("cause", "through", "symptom")[levels[name]]) for name, node in nodes.items()]
    edges = sorted({(node.name, other.name) for chain in chains for node, other in pairwise(chain)})
    picture = left_to_right(boxes, edges, levels, (270, 44))
    return visitor.page("causes", graph=picture, symptoms=graph.symptoms.values(), chosen=chosen)


def labels_of(visitor: Visitor) -> dict[str, Workflow]:
    """A workflow with a sensitive input learns no examples."""
    return {
        name: workflow
        for name, workflow in visitor.workspace.definitions.workflows.items()
        if not workflow.is_sensitive
    }


async def unclear(visitor: Visitor) -> web.Response:
    dialogue = visitor.running.company.dialogue
    found = [
        (stored, stored.event.text)
        for stored in await visitor.store.events.not_understood(_SHOWN)
        if isinstance(stored.event, Request)
    ]
    messages = [(stored, mask_numbers(text)) for stored, text in found if text and not dialogue.is_private(text, None)]
    return visitor.page("unclear", messages=messages, workflows=labels_of(visitor))
