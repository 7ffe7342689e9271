"""The list of workflows, how each is doing, and its rules as a graph."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from aiohttp import web

from bot.console import wording
from bot.console.graphs import Box, Picture, top_down
from bot.console.signing_in import page_before
from bot.console.visitor import Refused, Visitor
from bot.console.workflows.access import readable_workflow, readable_workflows, step_titles, steps_of
from bot.console.workflows.chart import chart_of
from bot.console.workflows.figures import Figures
from bot.console.workflows.periods import Period
from bot.console.workflows.search import STATUSES, waiting_runs_of
from bot.console.workflows.showing import helpers_for
from bot.server.rollouts import roll_back, tolerance_of
from config.workflows import TaskSpec, Workflow
from engine.contracts.run_stats import FAILURES
from engine.i18n import _
from engine.orchestrator.planning.explanation import Explanation
from engine.orchestrator.planning.graph import title_of
from engine.records.scanning import Scan
from engine.state.db.tables import runs
from jobs.rollouts import doubts_in, evidence_on

_SPAN = timedelta(days=30)
_LONGEST_NOTE = 50
_PRESET_DAYS = (7, 30, 90, 365)
_ROLLED_BACK = _("The new version of {title} is rolled back. Requests that it has already planned go on as they are.")
_NO_ROLLOUT = _("No new version of {title} is being tried, so nothing was changed.")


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


async def _standings(workflows: list[Workflow], visitor: Visitor) -> list[Standing]:
    ended = await visitor.store.run_stats.conclusions_since(visitor.now - _SPAN)
    counts = [(workflow, ended.get(workflow.name, Counter())) for workflow in workflows]
    return [Standing(workflow, count.total(), sum(count[name] for name in FAILURES)) for workflow, count in counts]


async def listing(visitor: Visitor) -> web.Response:
    return visitor.page(
        "workflows/list",
        standings=await _standings(readable_workflows(visitor), visitor),
        under_way=await visitor.store.runs.under_way(),
        rollouts=visitor.store.switches.rollouts,
    )


async def overview(visitor: Visitor) -> web.Response:
    workflow, today = readable_workflow(visitor), visitor.now.astimezone(visitor.zone).date()
    presets = {days: Period(today - timedelta(days=days - 1), today) for days in _PRESET_DAYS}
    values = helpers_for(workflow, visitor) | await _rollout(workflow, visitor)
    values["presets"] = presets
    try:
        period = Period.given(visitor.given, presets[_SPAN.days].first, today)
    except ValueError:
        return visitor.page("workflows/overview", 400, alert=wording.BAD_PERIOD, period=None, **values)

    store, workspace = visitor.store, visitor.workspace
    figures = Figures(workspace.settings.currencies.base, visitor.zone)
    made = Scan(store, workspace, runs.c.workflow == workflow.name, *period.conditions(visitor.zone))
    waiting = Scan(store, workspace, waiting_runs_of(workflow))
    async for record in made:
        if record.was_submitted:
            figures.add(record)
    async for record in waiting:
        figures.add_waiting(record)
    # Days that were not read must not be drawn as days without requests.
    drawn = (
        Period(made.stopped_at.created_at.astimezone(visitor.zone).date(), period.last) if made.stopped_at else period
    )
    return visitor.page(
        "workflows/overview",
        period=period,
        figures=figures,
        made=made,
        waiting=waiting,
        chart=chart_of(figures.days, drawn),
        statuses=STATUSES,
        titles=step_titles(workflow, visitor),
        people=figures.slowest_people(visitor.now),
        **values,
    )


async def _rollout(workflow: Workflow, visitor: Visitor) -> dict[str, Any]:
    if (rollout := visitor.store.switches.rollouts.get(workflow.name)) is None:
        return {"rollout": None}
    evidence = await evidence_on(rollout, visitor.store, visitor.now)
    doubts = list(doubts_in(evidence, tolerance_of(visitor.workspace, workflow.name)))
    return {"rollout": rollout, "seen": len(evidence.new), "doubts": doubts}


async def rollback(visitor: Visitor) -> web.Response:
    workspace = visitor.workspace
    # An operator may also roll back a workflow that exists only in its rollout.
    if not visitor.is_operator and (workflow := readable_workflow(visitor)).name not in visitor.owns:
        raise Refused(403, wording.NEEDS_ROLE.format(role=workspace.owner_of(workflow)))
    name = visitor.given.get("workflow", "")
    title = known.title if (known := workspace.definitions.workflows.get(name)) else name
    if not await roll_back(visitor.store, name, f"person:{visitor.person.id}", visitor.now):
        raise Refused(409, _NO_ROLLOUT.format(title=title))
    return visitor.redirect(page_before(visitor), _ROLLED_BACK.format(title=title))


async def rules(visitor: Visitor) -> web.Response:
    workflow = readable_workflow(visitor)
    explanation = Explanation(workflow, visitor.running.company.rulebook, visitor.workspace.settings.currencies.base)
    (standing,) = await _standings([workflow], visitor)
    return visitor.page(
        "workflows/rules",
        standing=standing,
        graph=_graph(workflow, steps_of(workflow, visitor), explanation),
        sections=explanation.sections().values(),
        **helpers_for(workflow, visitor),
    )


def _graph(workflow: Workflow, specs: Mapping[str, TaskSpec], explanation: Explanation) -> Picture | None:
    boxes = []
    for name, spec in specs.items():
        look = "always" if name in workflow.tasks and not spec.when else "by_rule"
        # The whole condition stands beside the graph.
        when = explanation.when_added(name)
        note = when.map(_shortened) if when else None
        boxes.append(Box(name, title_of(name, spec), note, look, bool(spec.assignee)))
    longest = max((len(box.note.en) for box in boxes if box.note), default=0)
    size = (150, 48 + 16 * min(6, -(-longest // 20)))
    return top_down(boxes, {name: spec.after for name, spec in specs.items()}, size) if boxes else None


def _shortened(words: str) -> str:
    return words if len(words) <= _LONGEST_NOTE else words[:_LONGEST_NOTE] + "…"
