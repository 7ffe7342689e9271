"""Whether each alert agrees with the rest of the workspace."""

from collections.abc import Iterator

from config.measures import PERCENT
from config.problems import Fault, Problem, suggest
from config.settings import address_fix
from config.templates import TemplateFault, fill
from config.workspace import Workspace
from jobs.alerts.audience import people_called
from jobs.alerts.watch import Watch, watches_of
from jobs.reports.own_rows import own_values


def alert_problems(workspace: Workspace) -> Iterator[Problem]:
    for watch in watches_of(workspace).values():
        origin, at = workspace.definitions.origins["reports", watch.report.name], ("alerts", watch.name)
        for path, message, fix in _faults(watch):
            yield origin.problem((*at, *path), message, fix)
        for path, message, fix in _doubts(watch):
            yield origin.problem((*at, *path), message, fix, warning=True)


def _named(watch: Watch) -> list[tuple[str, str]]:
    return [*(("to", name) for name in watch.alert.to), *(("then", name) for name in watch.alert.then)]


def _faults(watch: Watch) -> Iterator[Fault]:
    alert, report = watch.alert, watch.report
    for key, name in _named(watch):
        if report.own_rows and name in watch.workspace.settings.groups and name not in report.to:
            message = f"Readers see only their own rows, and the group `{name}` would see everyone's."
            yield (key,), message, "Name people or roles, or add the group to the report's `to`."
    values = dict.fromkeys(["alert", "value", "period"], "1") | {"group": dict.fromkeys(alert.by, "1")}
    for name, template in alert.inputs.items():
        if watch.workflow and name not in watch.workflow.inputs:
            yield ("inputs", name), f"`{alert.workflow}` has no input `{name}`.", suggest(name, watch.workflow.inputs)
        try:
            fill(template, values)
        except TemplateFault as fault:
            yield ("inputs", name), f"{fault}.", "Use alert, value, period, or group.NAME for a dimension in `by`."


def _doubts(watch: Watch) -> Iterator[Fault]:
    """None of these stops the alert: whoever is missing is skipped, and so is a button."""
    workspace, alert, report = watch.workspace, watch.alert, watch.report
    groups, workflows = workspace.settings.groups, workspace.definitions.workflows
    if alert.workflow and not watch.workflow:
        yield ("workflow",), f"There is no workflow `{alert.workflow}`.", suggest(alert.workflow, workflows)
    if watch.measure.is_in(PERCENT) and alert.above is not None and alert.above > 1:
        yield ("above",), f"{alert.above} is {alert.above * 100}%.", f"If you mean {alert.above}%, write it so."
    for key, name in _named(watch):
        people = people_called(name, workspace)
        is_limited = people and all(own_values(report, person, workspace.directory) is not None for person in people)
        if name in groups and not groups[name].has_address:
            yield (key,), f"The group `{name}` has no address yet, so it is skipped.", address_fix(name)
        elif name not in groups and not people:
            known = {*groups, *(one for person in workspace.directory for one in (person.id, *person.roles))}
            yield (key,), f"`{name}` is no group, person or role, so it is skipped.", suggest(name, known)
        elif report.own_rows and report.own_rows.column not in alert.by and is_limited:
            fix = f"Add `{report.own_rows.column}` to `by`, or name someone who sees all rows."
            yield (key,), f"`{name}` may see only their own rows, so they are skipped.", fix
