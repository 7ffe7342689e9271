"""What has made calls fail in the last day, and where that lies in the causal graph."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from aiohttp import web

from bot.console.graphs import Box, Picture, left_to_right
from bot.console.visitor import Visitor
from bot.status.history import DAY
from engine.state.db.tables import audit, runs
from ontology.causal_graph import CausalGraph
from ontology.causes import causal_graph

_MOST_RUNS = 200
Chain = tuple[str, ...]


@dataclass
class Finding:
    """Of one root cause."""

    last_at: datetime
    confidence: float = 0
    tools: dict[str, None] = field(default_factory=dict)
    # Whether each is still held up.
    runs: dict[str, bool] = field(default_factory=dict)
    chains: set[Chain] = field(default_factory=set)


async def page(visitor: Visitor) -> web.Response:
    graph = await asyncio.to_thread(causal_graph, visitor.workspace.causes)
    findings = await _findings(visitor)
    found = {chain for finding in findings.values() for chain in finding.chains}
    chosen = graph.symptoms.get(visitor.given.get("symptom", ""))
    chains = [
        (*(node.name for node in path.nodes), name)
        for name, paths in graph.paths.items()
        if chosen is None or chosen.name == name
        for path in paths
    ]
    return visitor.page(
        "operations/causes",
        findings=sorted(findings.items(), key=lambda pair: pair[1].last_at, reverse=True),
        causes=graph.causes,
        today=_picture(graph, sorted(found), found),
        whole=_picture(graph, chains, found),
        symptoms=graph.symptoms.values(),
        chosen=chosen,
    )


async def _findings(visitor: Visitor) -> dict[str, Finding]:
    """A request that is still held up counts, however long ago it failed."""
    store, since = visitor.store, visitor.now - DAY
    stuck = [run.id for run in await store.runs.stuck(_MOST_RUNS)]
    traces = await store.calls.failed_traces(since, _MOST_RUNS)
    failed = [run.id for run in await store.runs.newest(_MOST_RUNS, runs.c.trace_id.in_(traces))]
    findings: dict[str, Finding] = {}
    async for entry in store.audit.search(audit.c.run_id.in_({*stuck, *failed}), audit.c.kind == "diagnosed"):
        detail = entry.record.detail
        if detail.get("root_cause", "none") == "none" or (entry.at < since and entry.run_id not in stuck):
            continue
        finding = findings.setdefault(detail["root_cause"], Finding(entry.at))
        finding.last_at, finding.confidence = entry.at, float(detail["confidence"])
        finding.tools[detail.get("tool") or "–"] = None
        finding.runs[entry.run_id] = entry.run_id in stuck
        finding.chains.add(tuple(detail.get("path") or ()))
    return findings


def _picture(graph: CausalGraph, chains: list[Chain], found: set[Chain]) -> Picture | None:
    nodes = {**graph.causes, **graph.intermediates, **graph.symptoms}
    # The graph may have been edited since a diagnosis.
    chains = [chain for chain in chains if chain and all(name in nodes for name in chain)]
    levels = {name: 0 if name in graph.causes else 2 if name in graph.symptoms else 1 for one in chains for name in one}
    marked = {name for chain in found for name in chain}
    boxes = [Box(name, nodes[name].label, look="warn" if name in marked else "") for name in levels]
    edges = sorted({edge for chain in chains for edge in pairwise(chain)})
    return left_to_right(boxes, edges, levels, (220, 44)) if boxes else None
