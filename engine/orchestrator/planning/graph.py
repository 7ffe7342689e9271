"""The task graph: a workflow's own tasks, and those that its rules add."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import time
from graphlib import TopologicalSorter
from zoneinfo import ZoneInfo

from config import templates
from config.approver_tables import ApproverTable
from config.approvers import asks_in_turn, parse_selector
from config.text import Text
from config.workflows import TaskSpec, Workflow
from engine.contracts.base import to_plain
from engine.contracts.plan import Task
from engine.contracts.ports import Catalog
from engine.contracts.selection import Need, Selection
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.planning.moments import length_of, moment_of
from engine.orchestrator.planning.tool_tasks import taken_from
from ontology.rules import Condition, Rule

# Finds the tool of a write that only says what it needs.
FixTool = Callable[[Task], Selection | None]
# Gives the zone of the person in this input, or else the requester's.
ZoneOf = Callable[[str | None], ZoneInfo]

_KNOWN_LATER = {("tasks", None), ("files", None)}
_SIGNS = {"above": ">", "atLeast": ">=", "below": "<", "atMost": "<="}
_END_OF_DAY = time(23, 59)
_ALWAYS = _("Every “{title}” has this step.")


def merged_specs(workflow: Workflow, rules: Iterable[Rule]) -> dict[str, TaskSpec]:
    """Each task with all that it follows. An order with a task that is not in this plan does not apply."""
    specs = dict(workflow.tasks)
    rules = list(rules)
    additions = [addition for rule in rules for addition in rule.additions]
    for rule in rules:
        awaited = [condition.name.partition(".")[0] for condition in rule.on_results]
        for addition in rule.additions:
            task = addition.task.model_copy(update={"after": addition.task.after + awaited})
            specs[addition.task_id] = _joined(specs.get(addition.task_id), task)
    after = {task_id: [name for name in _awaited(spec, specs) if name in specs] for task_id, spec in specs.items()}
    for addition in additions:
        for later in after.keys() & addition.before:
            after[later].append(addition.task_id)
    return {task_id: spec.model_copy(update={"after": after[task_id]}) for task_id, spec in specs.items()}


def _awaited(spec: TaskSpec, specs: Mapping[str, TaskSpec]) -> list[str]:
    """With the tasks whose results say who is asked or whether it is needed, and those whose fields it reads."""
    named = (parse_selector(selector).task for selector in (*spec.approver, *spec.assignee, *spec.copy_to))
    tested = (part for name, part in _read_by(spec.when) if name == "tasks")
    filled = (name for name, other in specs.items() if other.fields and f"tasks.{name}." in repr(spec.args))
    return list(dict.fromkeys([*spec.after, *filter(None, named), *sorted(filter(None, tested)), *filled]))


def _read_by(condition: str | None) -> set[tuple[str, str | None]]:
    try:
        return templates.references(templates.as_template(condition)) if condition else set()
    except templates.TemplateFault:
        # The checks report it.
        return set()


def is_decided_later(condition: str | None) -> bool:
    return bool(_KNOWN_LATER & _read_by(condition))


def omitted_tasks(workflow: Workflow, context: templates.Context) -> list[str]:
    """Those whose `when` is already known not to hold."""
    conditions = {name: spec.when for name, spec in workflow.tasks.items() if not is_decided_later(spec.when)}
    return [name for name, when in conditions.items() if when and not templates.holds(when, context)]


def _without(specs: dict[str, TaskSpec], omitted: Collection[str]) -> dict[str, TaskSpec]:
    """Whatever followed an omitted task still follows all that stood before that one."""

    def kept(names: list[str]) -> list[str]:
        return [earlier for name in names for earlier in (kept(specs[name].after) if name in omitted else [name])]

    staying = {name: spec for name, spec in specs.items() if name not in omitted}
    return {name: spec.model_copy(update={"after": kept(spec.after)}) for name, spec in staying.items()}


def ancestors(specs: Mapping[str, TaskSpec], task_id: str) -> set[str]:
    found: set[str] = set()
    pending = list(specs[task_id].after)
    while pending:
        if (earlier := pending.pop()) not in found:
            found.add(earlier)
            pending += specs[earlier].after
    return found


def build_tasks(
    workflow: Workflow,
    rules: Sequence[Rule],
    catalog: Catalog,
    context: templates.Context,
    fix_tool: FixTool,
    zone_of: ZoneOf,
    omitted: Collection[str] = (),
) -> list[Task]:
    specs = merged_specs(workflow, rules)
    specs = _without(specs, omitted) if omitted else specs
    tasks = {task_id: _task(workflow, task_id, spec, catalog, context, fix_tool) for task_id, spec in specs.items()}
    wait_for_approvals(specs, [task_id for task_id, task in tasks.items() if task.acts])
    order = list(TopologicalSorter({task_id: spec.after for task_id, spec in specs.items()}).static_order())
    return [
        tasks[task_id].model_copy(
            update={
                "depends_on": [earlier for earlier in order if earlier in specs[task_id].after],
                "only_if": _only_if(task_id, workflow, rules),
            }
            | _times(specs[task_id], context, zone_of)
            | _rechecks(task_id, tasks, specs, context)
        )
        for task_id in order
    ]


def wait_for_approvals(specs: Mapping[str, TaskSpec], writes: Iterable[str]) -> None:
    """Each waits for every approval that is not itself placed after it, so a forgotten order cannot let it slip by."""
    for write in writes:
        for approval in (task_id for task_id, spec in specs.items() if spec.approver):
            if write not in ancestors(specs, approval) and approval not in ancestors(specs, write):
                specs[write].after.append(approval)


def _task(
    workflow: Workflow, task_id: str, spec: TaskSpec, catalog: Catalog, context: templates.Context, fix_tool: FixTool
) -> Task:
    late = {name: arg for name, arg in spec.args.items() if _KNOWN_LATER & templates.references(arg)}
    task = Task(
        task_id=task_id,
        required_role=", ".join(spec.approver) or None,
        approvers=spec.approver,
        quorum="all" if asks_in_turn(spec.approver) else spec.quorum,
        copy_to=spec.copy_to,
        ask_owner=spec.ask_owner,
        delay=length_of(spec.delay, context) if spec.delay else None,
        tell=spec.tell,
        failure_tolerance_level=spec.on_failure,
        because=spec.because or _ALWAYS.format(title=workflow.title),
        title=title_of(task_id, spec),
        effect="write" if spec.writes else "read",
        args=templates.fill({name: arg for name, arg in spec.args.items() if name not in late}, context),
        late_args=late,
        checks=spec.checks,
        has_when=is_decided_later(spec.when),
        second_person=spec.second_person,
        need=spec.mode and Need(text=str(templates.fill(spec.needs, context)), tags=spec.tags, mode=spec.mode),
    )
    if spec.approver or spec.assignee:
        return task.model_copy(update=_for_people(workflow, spec, context))
    if task.need and not spec.writes:
        # Twice the slowest tool that may be found, since a backup may follow it.
        slowest = max([task.timeout, *(tool.timeout for tool in catalog.usable(workflow.scopes))])
        return task.model_copy(update={"timeout": 2 * slowest})
    selection = fix_tool(task) if task.need else None
    tool_name = selection.tool if selection else spec.tool
    tool = catalog.describe(tool_name) if tool_name else None
    if tool is None:
        if spec.tool and not task.need:
            raise templates.TemplateFault(f"there is no tool `{spec.tool}` now")
        return task
    details = taken_from(tool, task_id, task.title, catalog) | {"selection": selection}
    if tool.notifies and "on_failure" not in spec.model_fields_set:
        details["failure_tolerance_level"] = "degrade"
    return task.model_copy(update=details)


def _for_people(workflow: Workflow, spec: TaskSpec, context: templates.Context) -> dict[str, object]:
    selectors = [parse_selector(selector) for selector in (*spec.approver, *spec.assignee, *spec.copy_to)]
    sets = {selector.of: workflow.inputs[selector.of].people_among for selector in selectors if selector.of}
    tables = {selector.what: workflow.tables[selector.what] for selector in selectors if selector.kind == "table"}
    return {
        "assignees": spec.assignee,
        "fields": {name: field.label for name, field in spec.fields.items()},
        "may_change": spec.may_change,
        "may_lower": spec.may_lower,
        "among": {name: among for name, among in sets.items() if among is not None},
        "tables": {name: _filled(table, context) for name, table in tables.items()},
    }


def _filled(table: ApproverTable, context: templates.Context) -> ApproverTable:
    questions = table.model_dump(include={"same", "up_to", "above"})
    return table.model_copy(update=to_plain(templates.fill(questions, context)))


def _times(spec: TaskSpec, context: templates.Context, zone_of: ZoneOf) -> dict[str, object]:
    times: dict[str, object] = {}
    if spec.not_before:
        times["not_before"] = moment_of(spec.not_before, context, zone_of(spec.clock_of))
    if spec.due and "{{" in spec.due:
        times["due_at"] = moment_of(spec.due, context, zone_of(spec.clock_of), _END_OF_DAY)
    elif spec.due:
        times["due_in"] = length_of(spec.due, context)
    return times and times | {"zone": zone_of(spec.clock_of).key}


def _rechecks(
    task_id: str, tasks: Mapping[str, Task], specs: Mapping[str, TaskSpec], context: templates.Context
) -> dict[str, object]:
    """Only the first write after a check runs it again: a later one would see the first one's effect."""
    if not tasks[task_id].is_write:
        return {}
    earlier = ancestors(specs, task_id)
    passed = {name for write in earlier if tasks[write].is_write for name in (write, *ancestors(specs, write))}
    sources = [tasks[name] for name in sorted(earlier - passed) if any(check.recheck for check in tasks[name].checks)]
    if not sources:
        return {}
    locks = {
        f"{next(iter(source.required_tools), source.task_id)} {templates.fill(check.recheck, context)}"
        for source in sources
        for check in source.checks
        if check.recheck
    }
    timeout = max(task.timeout for task in (tasks[task_id], *sources))
    return {"rechecks": [source.task_id for source in sources], "locks": sorted(locks), "timeout": timeout}


def title_of(task_id: str, spec: TaskSpec) -> Text:
    return spec.title or Text.same(task_id.replace("_", " ").capitalize())


def _only_if(task_id: str, workflow: Workflow, rules: Sequence[Rule]) -> str | None:
    """What must hold of earlier results for the task to be needed. It is part of the plan, so that a run which waits
    keeps the rule as it was, and an approval covers whatever the rule may add."""
    if spec := workflow.tasks.get(task_id):
        return spec.when if is_decided_later(spec.when) else None
    asking = [rule for rule in rules if any(addition.task_id == task_id for addition in rule.additions)]
    if not all(rule.on_results for rule in asking):
        return None
    return " or ".join(" and ".join(map(_expression, rule.on_results)) for rule in asking)


def _expression(condition: Condition) -> str:
    subject = "tasks" + "".join(f"[{part!r}]" for part in condition.name.split("."))
    tests = [
        f"{subject} {sign} '{limit}' | decimal" for test, sign in _SIGNS.items() for limit in condition.literals(test)
    ]
    if either := [f"{subject} | is_same({str(value)!r})" for value in condition.literals("equals")]:
        tests.append(f"({' or '.join(either)})")
    return " and ".join(tests)


def _joined(first: TaskSpec | None, second: TaskSpec) -> TaskSpec:
    """Two rules that ask for the same task give one task, with both reasons."""
    if first is None:
        return second
    reasons = SENTENCES.join(spec.because for spec in (first, second) if spec.because)
    strictest = first.second_person or second.second_person
    return first.model_copy(
        update={
            "because": reasons,
            "after": first.after + second.after,
            "second_person": strictest,
            "copy_to": first.copy_to + second.copy_to,
        }
    )
