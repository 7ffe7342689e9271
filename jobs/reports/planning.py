"""A report as a run: its queries, the build, and one post for each destination."""

from datetime import datetime, timedelta
from typing import Any

from config.calendars import DAY
from config.definitions import Definitions
from config.people import Person
from config.reports import REPORT_SCOPE, Report
from config.text import Text
from config.tools.base import ToolSpec
from config.workflows import Check, Workflow
from config.workspace import Workspace
from engine.contracts.edition import IssueKind, Order, ReportEdition, Style
from engine.contracts.plan import Input, Plan, Task
from engine.i18n import _
from jobs.reports.activity import ACTIVITY
from jobs.reports.formats import format_period
from jobs.reports.orders import order_for, place_ids, still_allowed, styles_by_group, today_for
from jobs.reports.period import MAX_DAYS, Period, query_start

BUILD = ToolSpec(
    name="errand-report",
    description="Works out a report's figures, and writes its message and files",
    kind="built-in",
    effect="read",
    scopes=[REPORT_SCOPE],
    timeout=timedelta(minutes=10),
)
NOTIFY = ToolSpec(
    name="errand-notify",
    description="Posts a built report to a group",
    kind="built-in",
    effect="idempotent_write",
    scopes=[REPORT_SCOPE],
    timeout=timedelta(minutes=2),
    sandbox=True,
)

PERIOD = _("Period")
_BECAUSE = _("The report “{title}” has this step.")
_TITLES = {
    "ready": _("Check that the data is ready"),
    "query": _("Fetch the rows"),
    "query_targets": _("Fetch the targets"),
    "report": _("Build the report"),
}
_NOTIFY = _("Post to {group}")
_IS_READY = "tasks.ready | is_yes"
NOT_A_READER = _("You may not see this report. Please ask {owner}.")
_WHOLE_DAYS = _("A report covers whole days, and at most three years.")
_NOT_BEGUN = _("That period has not begun yet.")


def _no_alert() -> Check:
    # A result from before a language was added does not have it.
    warning = Text.by_language(lambda language: f"{{{{ result.alert['{language}'] | default(result.alert.en) }}}}")
    return Check(expect="not result.alert.en", warn=warning)


def source_tools(definitions: Definitions) -> dict[str, ToolSpec]:
    return definitions.tools | definitions.report_tools | {ACTIVITY.name: ACTIVITY}


def source_args(report: Report, order: Order, task_id: str) -> dict[str, Any]:
    # A source may cut its days in another zone than the report's, so it is asked for one more at each end.
    start, end = (query_start(order) - DAY, order.end + DAY) if task_id == "query" else (order.start, order.end)
    return report.sources[task_id].args | {"start": start, "end": end}


def plan_report(workspace: Workspace, report: Report, order: Order) -> Plan:
    def task(task_id: str, tool: ToolSpec, **details: Any) -> Task:
        usual = {"title": _TITLES.get(task_id), "effect": tool.effect, "timeout": tool.timeout}
        because = _BECAUSE.format(title=report.title)
        return Task(task_id=task_id, because=because, required_tools=[tool.name], **usual | details)

    tools, gated = source_tools(workspace.definitions), _IS_READY if report.ready else None
    # A source may fail: the report still goes out, and says what is missing. Its owner is told the first time.
    is_repeat = order.replaces and order.kind != "correction"
    for_rows = {"is_bulk": True, "only_if": gated, "depends_on": ["ready"] if gated else []}
    queries = [
        task(
            task_id,
            tools[report.tool_for(task_id)],
            args=source_args(report, order, task_id),
            failure_tolerance_level="ignore" if is_repeat or task_id == "ready" else "degrade",
            **({} if task_id == "ready" else for_rows),
        )
        for task_id in report.sources
    ]
    results = {query.task_id: f"{{{{ tasks.{query.task_id} }}}}" for query in queries}
    build = task(
        "report",
        BUILD,
        depends_on=list(results),
        args={"order": order.model_dump(mode="json")},
        late_args=results | ({"ready": f"{{{{ {gated} }}}}"} if gated else {}),
        checks=[_no_alert()],
    )
    posts = [
        task(
            f"notify_{destination.name}",
            NOTIFY,
            title=_NOTIFY.format(group=destination.name),
            depends_on=["report"],
            only_if="tasks.report.is_news",
            failure_tolerance_level="degrade",
            args={"report": report.name, "destination": destination.model_dump(mode="json")},
            late_args={"message": f"{{{{ tasks.report.messages.{destination.style.key} }}}}"},
        )
        for destination in order.destinations
    ]
    period = Input(label=PERIOD, value={"start": order.start, "end": order.end}, shown=format_period(Period.of(order)))
    return Plan(
        workflow=report.name,
        title=report.title,
        snapshot=workspace.definitions.snapshot,
        scopes=[*report.scopes, REPORT_SCOPE],
        inputs={"period": period},
        tasks=[*queries, build, *posts],
        is_fixed=True,
    )


def plan_again(workspace: Workspace, report: Report, issue: ReportEdition, kind: IssueKind, **details: Any) -> Plan:
    """For the same days and destinations, by the report as it is now."""
    details |= {"destinations": still_allowed(workspace, report, issue.order.destinations), "due": issue.order.due}
    order = order_for(workspace, report, Period.of(issue.order), kind, replaces=issue.id, **details)
    return plan_report(workspace, report, order)


def plan_answer(
    workspace: Workspace, report: Report, period: Period, kind: IssueKind, person: Person, now: datetime, **details: Any
) -> Plan | Text:
    """For one person, in their language. A day that is not over is left out, unless it is the only one."""
    today = today_for(workspace, report, now)
    if period.start > today:
        return _NOT_BEGUN
    if period.length.days > MAX_DAYS:
        return _WHOLE_DAYS
    days = Period(period.start, min(period.end, max(today, period.start + DAY)))
    details |= {"own_style": Style(language=person.language), "left_today_out": days.end == today < period.end}
    plan = plan_report(workspace, report, order_for(workspace, report, days, kind, **details))
    return plan.model_copy(update={"answered_by": "report", "requester": person.facts})


def plan_workflow(
    workspace: Workspace, workflow: Workflow, inputs: dict[str, Input], person: Person, now: datetime
) -> Plan | Text:
    report, days = workspace.definitions.reports[workflow.report or ""], inputs["period"].value
    if not report.may_be_read_by(person):
        return NOT_A_READER.format(owner=owner_of(workspace, report))
    if any(isinstance(days[edge], datetime) for edge in ("start", "end")):
        return _WHOLE_DAYS
    styles = styles_by_group(workspace, report) if workflow.public else {}
    plan = plan_answer(workspace, report, Period(days["start"], days["end"]), "asked", person, now, group_styles=styles)
    if isinstance(plan, Text):
        return plan
    own = {"workflow": workflow.name, "title": workflow.title, "public": workflow.public, "is_fixed": False}
    return plan.model_copy(update=own | {"inputs": inputs, "places": place_ids(workspace, report)})


def owner_of(workspace: Workspace, report: Report) -> str:
    owner = workspace.directory.get(report.owner)
    return owner.name if owner else report.owner
