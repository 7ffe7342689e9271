"""A report as a run: its queries, the build, and one post for each destination."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.definitions import Definitions
from config.people import Person
from config.reports import MAIN, REPORT_SCOPE, Report
from config.text import Text
from config.tools.base import ToolSpec
from config.workflows import Check, Workflow
from config.workspace import Workspace
from engine.contracts.edition import IssueKind, Order, ReportEdition, Style
from engine.contracts.plan import Input, Plan, Task
from engine.i18n import _
from jobs.reports.activity import ACTIVITY
from jobs.reports.data.arguments import source_args
from jobs.reports.formats import format_period
from jobs.reports.orders import order_for, place_ids, still_allowed, styles_by_group, today_for
from jobs.reports.own_rows import own_values
from jobs.reports.period import MAX_DAYS, Interval, Period, interval_of, intervals_of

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

CHART_FILE = "chart.png"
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
NO_OWN_ROWS = _("None of this report's rows are yours to see. Please ask {owner}.")
_WHOLE_DAYS = _("A report covers whole days, and at most three years.")
_NOT_BEGUN = _("That period has not begun yet.")


def _no_alert() -> Check:
    # A result from before a language was added does not have it.
    warning = Text.by_language(lambda language: f"{{{{ result.alert['{language}'] | default(result.alert.en) }}}}")
    return Check(expect="not result.alert.en", warn=warning)


def source_tools(definitions: Definitions) -> dict[str, ToolSpec]:
    return definitions.tools | definitions.report_tools | {ACTIVITY.name: ACTIVITY}


def args_for(report: Report, order: Order, task_id: str) -> dict[str, Any]:
    intervals = intervals_of(order) if task_id in report.row_sources else [interval_of(order)]
    return source_args(report, task_id, intervals, ZoneInfo(order.zone))


def plan_report(workspace: Workspace, report: Report, order: Order) -> Plan:
    def task(task_id: str, tool: ToolSpec, **details: Any) -> Task:
        usual = {"title": _TITLES.get(task_id, _TITLES[MAIN]), "effect": tool.effect, "timeout": tool.timeout}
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
            args=args_for(report, order, task_id),
            failure_tolerance_level="ignore" if is_repeat or task_id == "ready" else "degrade",
            **({} if task_id == "ready" else for_rows),
        )
        for task_id in report.reads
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
    period = Input(
        label=PERIOD, value={"start": order.start, "end": order.end}, shown=format_period(interval_of(order))
    )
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
    # Whoever was sent their own part gets what is theirs now.
    people = [workspace.directory.get(one.to.id) for one in details["destinations"] if one.to.kind == "person"]
    if person := next(filter(None, people), None):
        details["only"] = own_values(report, person, workspace.directory)
    order = order_for(workspace, report, interval_of(issue.order), kind, replaces=issue.id, **details)
    return plan_report(workspace, report, order)


def plan_answer(
    workspace: Workspace,
    report: Report,
    period: Interval,
    kind: IssueKind,
    person: Person,
    now: datetime,
    **details: Any,
) -> Plan | Text:
    """For one person, in their language. A day that is not over is left out, unless it is the only one."""
    today = today_for(workspace, report, now)
    if period.first_day > today:
        return _NOT_BEGUN
    if (only := own_values(report, person, workspace.directory)) == []:
        return NO_OWN_ROWS.format(owner=owner_of(workspace, report))
    if period.length.days > MAX_DAYS:
        return _WHOLE_DAYS
    days = period
    if isinstance(period, Period):
        days = Period(period.start, min(period.end, max(today, period.start + DAY)))
        details["left_today_out"] = days.end == today < period.end
    details |= {"own_style": Style(language=person.language), "only": only}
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
    # Where readers see different rows, what one of them asks for is never posted to the others.
    is_public = workflow.public and not report.own_rows
    styles = styles_by_group(workspace, report) if is_public else {}
    plan = plan_answer(workspace, report, Period(days["start"], days["end"]), "asked", person, now, group_styles=styles)
    if isinstance(plan, Text):
        return plan
    own = {"workflow": workflow.name, "title": workflow.title, "public": is_public, "is_fixed": False}
    return plan.model_copy(update=own | {"inputs": inputs, "places": place_ids(workspace, report)})


def owner_of(workspace: Workspace, report: Report) -> str:
    owner = workspace.directory.get(report.owner)
    return owner.name if owner else report.owner
