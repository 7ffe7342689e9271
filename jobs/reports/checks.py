"""Whether each report agrees with the rest of the workspace."""

from collections.abc import Iterator

from config.people import EVERYONE
from config.problems import Fault, KeyPath, Problem, suggest
from config.prometheus import setting_of
from config.report_sources import Source
from config.reports import ANYWHERE, MAIN, READY, REPORT_SCOPE, TARGETS, Report
from config.settings import address_fix, variable_for
from config.tools.base import ToolSpec
from config.workspace import Workspace
from engine.executor.kinds.table.tool import locate
from engine.orchestrator.checks.people import NO_PERSON
from jobs.reports.own_rows import TEAM
from jobs.reports.planning import source_tools


def _path_of(report: Report, task_id: str) -> KeyPath:
    fixed: dict[str, KeyPath] = {READY: ("ready", "source"), MAIN: ("source",), TARGETS: ("targets", "source")}
    return fixed.get(task_id) or ("sources", report.source_name(task_id))


def report_problems(workspace: Workspace) -> Iterator[Problem]:
    definitions, groups = workspace.definitions, workspace.settings.groups
    for name in (name for name in definitions.tools if name.startswith("errand-")):
        message = "Names that start with `errand-` are those of built-in tools."
        yield definitions.origins["tools", name].problem(("name",), message, "Rename yours.")
    mailers = [tool.name for tool in definitions.tools.values() if tool.kind == "smtp"]
    for name, group in groups.items():
        if group.mail_tool and group.mail_tool not in mailers:
            fix = suggest(group.mail_tool, mailers, otherwise="Add a tool with `kind: smtp`.")
            yield workspace.settings_origin.problem(
                ("groups", name, "mail_tool"), f"`{group.mail_tool}` is not an `smtp` tool.", fix
            )
    for name, scheduled in workspace.settings.schedules.items():
        if (workflow := definitions.workflows.get(scheduled.workflow)) and workflow.report:
            message = f"`{workflow.name}` answers whoever asks for a report, so on a schedule nobody would get it."
            fix = f"Give the report `{workflow.report}` a `schedule` instead."
            yield workspace.settings_origin.problem(("schedules", name, "workflow"), message, fix)
    for report in definitions.reports.values():
        origin = definitions.origins["reports", report.name]
        yield from (origin.problem(*fault) for fault in _faults(workspace, report))
        yield from (origin.problem(*fault, warning=True) for fault in _doubts(workspace, report))
        for name in groups.keys() & report.to:
            if not groups[name].has_address:
                fix = address_fix(name)
                message = f"The group `{name}` has no address yet, so reports cannot be posted to it."
                yield workspace.settings_origin.problem(("groups", name), message, fix, warning=True)


def _faults(workspace: Workspace, report: Report) -> Iterator[Fault]:
    settings, tools = workspace.settings, source_tools(workspace.definitions)
    if workspace.directory.get(report.owner) is None:
        people = [person.id for person in workspace.directory]
        yield ("owner",), f"{NO_PERSON} `{report.owner}` in people.csv.", suggest(report.owner, people)
    if report.office and report.office not in settings.offices:
        yield ("office",), f"There is no office `{report.office}`.", suggest(report.office, settings.offices)
    if report.schedule and not (report.to or report.places or (report.own_rows and report.own_rows.send_to)):
        yield ("schedule",), "A scheduled report has nowhere to go.", "Add `to:` with groups from errand.yaml."
    if report.own_rows and (holds := report.own_rows.holds):
        columns = {TEAM, *(column for person in workspace.directory for column in person.facts)}
        if holds not in columns:
            yield ("own_rows", "holds"), f"The people file has no column `{holds}`.", suggest(holds, columns)
    for key, named in (("to", {*report.to}), ("places", {*report.places} - {ANYWHERE})):
        for group in named - settings.groups.keys():
            fix = suggest(group, settings.groups, otherwise="Or add it to `groups` in errand.yaml.")
            yield (key,), f"There is no group `{group}`.", fix
    for task_id, source in report.reads.items():
        if (tool := tools.get(name := report.tool_for(task_id))) is None:
            yield _path_of(report, task_id), f"There is no tool `{name}`.", suggest(name, workspace.definitions.tools)
        else:
            yield from (
                (_path_of(report, task_id), *fault) for fault in _source_faults(workspace, report, source, tool)
            )


def _source_faults(workspace: Workspace, report: Report, source: Source, tool: ToolSpec) -> Iterator[tuple[str, str]]:
    databases, name = workspace.settings.databases, tool.name
    if source.database and source.database not in databases:
        fix = suggest(source.database, databases, otherwise="Or add it to `databases` in errand.yaml.")
        yield f"There is no database `{source.database}`.", fix
    servers = workspace.settings.prometheus.servers
    if source.server and source.server not in servers:
        fix = suggest(source.server, servers, otherwise="Or add it to `prometheus.servers` in errand.yaml.")
        yield f"There is no Prometheus server `{source.server}`.", fix
    elif source.promql and not workspace.settings.prometheus.server(source.server):
        setting = (*setting_of(source.server), "url")
        yield "Prometheus has no address.", f"Set `{'.'.join(setting)}` in errand.yaml, or {variable_for(*setting)}."
    if tool.effect != "read":
        yield f"`{name}` writes, and a report only reads.", "Use a tool with `effect: read`."
    if tool.risk == "high":
        yield f"`{name}` is high risk, and nobody approves a report.", "Use another tool."
    for scope in set(tool.scopes) - {*report.scopes, REPORT_SCOPE}:
        yield f"`{name}` needs the scope `{scope}`.", "Add it to this report's `scopes`."
    for argument in tool.required_args - {"start", "end", *source.args, *(("since", "until") if source.sql else ())}:
        yield f"`{name}` needs the argument `{argument}`.", "A report passes `start` and `end`. Add others to `args`."


def _doubts(workspace: Workspace, report: Report) -> Iterator[Fault]:
    known = {EVERYONE, *(name for person in workspace.directory for name in (person.id, *person.roles))}
    named: dict[KeyPath, list[str]] = {("readers",): report.readers, ("editors",): report.editors}
    if rule := report.own_rows:
        named |= {("own_rows", key): list(getattr(rule, key)) for key in ("values", "all", "send_to")}
    for path, names in named.items():
        for name in (name for name in names if name.lower() not in known):
            yield path, f"`{name}` is neither a person nor a role.", suggest(name, known)
    for task_id, source in report.reads.items():
        if source.file and not locate(workspace.root, source.file).is_file():
            yield (
                _path_of(report, task_id),
                f"There is no file {source.file} yet.",
                "The path starts at the workspace's folder.",
            )
