"""Workflows: their rules as a graph, and how they do against their targets."""

from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from bot.console.graphs import Box, Picture, top_down
from bot.console.visitor import Visitor, not_found
from bot.server.rollouts import tolerance_of
from config.workflows import Workflow
from engine.orchestrator.planning.explanation import Explanation
from engine.orchestrator.planning.graph import merged_specs, title_of
from jobs.rollouts import doubts_in, evidence_on
from ontology.rules import RuleBook

_SPAN = timedelta(days=30)
_MOST_READ = 2000


@dataclass(frozen=True)
class Standing:
    workflow: Workflow
    runs: int
    failures: int

    @property
    def success(self) -> float:
        return 1 - self.failures / self.runs

    @property
    def meets_target(self) -> bool:
        card = self.workflow.requirement
        return card is None or self.runs - self.failures >= card.success_target * self.runs


async def _standing(workflow: Workflow, visitor: Visitor) -> Standing:
    found = await visitor.store.run_stats.newest(_MOST_READ, workflow.name, visitor.now - _SPAN)
    concluded = [stats for stats in found if stats.status != "running"]
    return Standing(workflow, len(concluded), sum(stats.has_failed for stats in concluded))


async def listing(visitor: Visitor) -> web.Response:
    standings = [await _standing(workflow, visitor) for workflow in visitor.workspace.definitions.workflows.values()]
    return visitor.page("workflows", standings=standings, rollouts=visitor.store.switches.rollouts)


async def detail(visitor: Visitor) -> web.Response:
    workspace, rulebook = visitor.workspace, visitor.running.company.rulebook
    if (workflow := workspace.definitions.workflows.get(visitor.request.match_info["workflow"])) is None:
        raise not_found()
    explanation = Explanation(workflow, rulebook, workspace.settings.currencies.base)
    rollout = visitor.store.switches.rollouts.get(workflow.name)
    evidence = await evidence_on(rollout, visitor.store, visitor.now) if rollout else None
    return visitor.page(
        "workflow",
        standing=await _standing(workflow, visitor),
        graph=_graph(workflow, rulebook, explanation),
        sections=explanation.sections().values(),
        rollout=rollout,
        seen=len(evidence.new) if evidence else 0,
        doubts=list(doubts_in(evidence, tolerance_of(workspace, workflow.name))) if evidence else [],
    )


def _graph(workflow: Workflow, rulebook: RuleBook, explanation: Explanation) -> Picture | None:
    specs = merged_specs(workflow, rulebook.rules.get(workflow.name, []))
    boxes = []
    for name, spec in specs.items():
        look = "always" if name in workflow.tasks and not spec.when else "by_rule"
        boxes.append(Box(name, title_of(name, spec), explanation.when_added(name), look, bool(spec.assignee)))
    longest = max((len(box.note.en) for box in boxes if box.note), default=0)
    size = (150, 48 + 16 * min(6, -(-longest // 20)))
    return top_down(boxes, {name: spec.after for name, spec in specs.items()}, size) if boxes else None
