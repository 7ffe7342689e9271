"""A step of the flow: an approval, a person's task, or a call to a tool."""

from collections.abc import Iterator
from functools import partial

from bot.designer.controls import Control, in_quotes
from bot.designer.editing.yaml_text import Data
from bot.designer.keys import Keys, insert, wording_in
from bot.designer.panel import Panel
from bot.designer.panels import checks, fields, order
from bot.designer.panels.conditions import formula_control
from bot.designer.panels.context import WorkflowFiles, identifier
from bot.designer.panels.operands import for_formulas
from bot.designer.panels.people import people_control
from bot.designer.working_copy import Invalid
from config.text import Text
from config.tools.base import ToolSpec, is_supplied
from engine.i18n import _, pgettext
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.planning.graph import ancestors
from engine.orchestrator.planning.tool_tasks import reachable_from

APPROVAL, TASK, TOOL = "approval", "task", "tool:"
KINDS = {APPROVAL: pgettext("step", "an approval"), TASK: pgettext("step", "a person's task")}
APPROVER, QUORUM, SECOND_PERSON = (
    _("Who approves"),
    _("How many of them"),
    _("It must be someone who has not approved it yet"),
)
QUORUMS = {
    "any": _("any one"),
    "all": pgettext("quorum", "all"),
    "2": pgettext("quorum", "two"),
    "3": pgettext("quorum", "three"),
}
NAME, AFTER, COPY_TO = pgettext("designer", "Name"), _("It waits for"), _("Who is told of the decision")
BECAUSE = _("The reason that cards give")
_TITLE, _NEW = _("Step “{label}”"), _("A new step: {kind}")
_CALLS = _("It calls the tool {name}: {description}")
_NOT_GRANTED = _("It calls the tool {name}, which is not granted to you, so you cannot change what it sends.")
_ASSIGNEE, _WHEN, _DUE = _("Who does it"), _("It is needed only if"), _("It is due after")
_DUE_HINT = _("Write a number and a unit, such as 4h or 2d.")
_MAY_CHANGE, _MAY_LOWER = _("The approver may change"), _("The approver may lower")
_TELL, _FIELDS = _("What the requester is told when it is done"), _("What they fill in")
_ON_FAILURE = _("If it fails")
_TOLERANCES = {"block": _("stop the request"), "degrade": _("go on, and say so"), "ignore": _("go on")}
_ARGUMENT, _ARGUMENT_HINT = _("Send as {name}"), _("Choose a field from the list, or type a fixed value.")
_OF_REQUESTER = _("the requester's {name}")
_BRANCH, _INSTEAD = _("Add a branch beside it"), _("Make it {kind}")
_BESIDE = _("It runs at the same time as “{step}”. To have only one of the two, give each a condition.")
_A_CALL = _("a call to the tool {name}")
_LAST_STEP = _("A workflow needs at least one step. Add another first.")


def keys(context: WorkflowFiles) -> Iterator[str]:
    for name, task in context.data.get("tasks", {}).items():
        yield f"tasks/{name}"
        yield from fields.keys(task.get("fields", {}), f"tasks/{name}/fields")
        yield from checks.keys(task, f"tasks/{name}/checks")


def kinds_for(context: WorkflowFiles) -> dict[str, Text]:
    return KINDS | {TOOL + name: Text.same(tool.description) for name, tool in context.grant.tools.items()}


def editing(context: WorkflowFiles, name: str) -> Panel | None:
    if (data := context.data.get("tasks", {}).get(name)) is None:
        return None

    def remove() -> None:
        if len(context.workflow.tasks) == 1:
            raise Invalid(_LAST_STEP)
        del context.data["tasks"][name]
        order.drop_step(context, name)

    kind = APPROVAL if "approver" in data else TASK if "assignee" in data else TOOL + data.get("tool", "")
    others = {other: title for other, title in context.step_titles.items() if other != name}
    controls = [*_controls(context, kind, data, ancestors(context.steps, name))]
    controls.append(Keys(data).choices("after", AFTER, others, is_advanced=True))
    if kind in KINDS:
        path = f"tasks/{name}/fields"
        group = _FIELDS, [f"{path}/{field}" for field in data.get("fields", {})], fields.adding(context, path)
    else:
        path = f"tasks/{name}/checks"
        group = checks.HEADING, list(checks.keys(data, path)), {f"{path}/+": checks.ADD}
    title, about = _TITLE.format(label=context.step_titles[name]), _about(context, kind)
    links = {f"tasks/+branch/{APPROVAL}/{name}/": _BRANCH}
    is_editable = kind.removeprefix(TOOL) in context.grant.tools
    unshown = Keys(data).besides(controls, "fields", "checks", *(["args"] if is_editable else []))
    what = KINDS.get(kind) or _A_CALL.format(name=data.get("tool") or data.get("needs"))
    return Panel(title, controls, "flow", about, what, unshown, actions={"remove": remove}, links=links, groups=[group])


def adding(context: WorkflowFiles, kind: str, after: str, before: str, *, is_a_branch: bool = False) -> Panel | None:
    """Between two steps, of which either may be left out for the start or the end. A branch runs beside `after`."""
    if kind not in kinds_for(context) or {after, before} - {"", *context.steps} or context.workflow.report:
        return None
    earlier = order.own_before(context, after) if after else []
    if is_a_branch:
        earlier = (
            [name for first in context.steps[after].after for name in order.own_before(context, first)] if after else []
        )
    data = Data(tool=kind.removeprefix(TOOL)) if kind.startswith(TOOL) else {}

    def add() -> str:
        name, tasks = identifier(wording_in(data["title"]), "step", context.steps), context.data["tasks"]
        insert(data, "title", data["title"], 0)
        Keys(data).put_names("after", list(dict.fromkeys(earlier)))
        places = [list(tasks).index(other) + 1 for other in (*earlier, after) if other in tasks]
        insert(tasks, name, data, max(places, default=0))
        followers = [other for other, spec in context.steps.items() if after in spec.after] if is_a_branch else [before]
        for later in filter(None, followers):
            order.make_wait(context, later, name, "" if is_a_branch or after not in tasks else after)
        if tool := context.grant.tools.get(data.get("tool", "")):
            _add_scopes(context, tool)
        return f"tasks/{name}" if kind == TASK else ""

    known = {*earlier, *(name for first in earlier for name in ancestors(context.steps, first))}
    title = _NEW.format(kind=KINDS.get(kind) or Text.same(kind.removeprefix(TOOL)))
    about = (
        _about(context, kind)
        if kind not in KINDS
        else _BESIDE.format(step=context.step_titles[after])
        if is_a_branch and after
        else None
    )
    keys = {
        other: f"tasks/{'+branch' if is_a_branch else '+'}/{other}/{after}/{before}"
        for other in kinds_for(context)
        if other != kind
    }
    links = {key: _INSTEAD.format(kind=KINDS[other]) for other, key in keys.items() if other in KINDS}
    others = {key: kinds_for(context)[other] for other, key in keys.items() if other not in KINDS}
    return Panel(title, list(_controls(context, kind, data, known)), "flow", about, add=add, links=links, others=others)


def _about(context: WorkflowFiles, kind: str) -> Text | None:
    name = kind.removeprefix(TOOL)
    if tool := context.grant.tools.get(name) if kind not in KINDS else None:
        return _CALLS.format(name=name, description=tool.description)
    return _NOT_GRANTED.format(name=name) if name and kind not in KINDS else None


def _add_scopes(context: WorkflowFiles, tool: ToolSpec) -> None:
    needed = [scope for called in reachable_from(tool, context.company.registry) for scope in called.scopes]
    own = Keys(context.data)
    if needed and "scopes" not in own.data:
        insert(own.data, "scopes", [], next(at for at, key in enumerate(own.data) if key in ("inputs", "tasks")))
    own.put_names("scopes", list(dict.fromkeys([*own.names("scopes"), *needed])))


def _controls(context: WorkflowFiles, kind: str, data: Data, earlier: set[str]) -> Iterator[Control]:
    own, inputs = Keys(data), context.workflow.inputs
    steps = [name for name in context.workflow.tasks if name in earlier]

    def people(key: str, label: Text, **more: bool) -> Control:
        return people_control(context, key, label, own.names(key), partial(_put_people, own, key), **more)

    yield own.wording("title", NAME, is_required="title" in data or not {*data} - {"tool"})
    if kind in KINDS:
        yield people(*(("approver", APPROVER) if kind == APPROVAL else ("assignee", _ASSIGNEE)), is_required=True)
    elif tool := context.grant.tools.get(data.get("tool", "")):
        yield from _arguments(context, tool, data, steps)
    yield formula_control(own, "when", _WHEN, for_formulas(context, inputs, steps), context.language)
    yield own.wording("because", BECAUSE)
    if kind == APPROVAL:
        entered = {name: spec for name, spec in inputs.items() if not spec.computed}
        changeable = {name: spec.label for name, spec in entered.items() if not type_of(spec).takes_files}
        figures = {name: spec.label for name, spec in inputs.items() if type_of(spec).can_be_lowered}
        yield own.choice("quorum", QUORUM, QUORUMS, "any", is_advanced=True)
        yield own.tick("second_person", SECOND_PERSON, is_advanced=True)
        yield own.choices("may_lower", _MAY_LOWER, figures, is_advanced=True)
        yield own.choices("may_change", _MAY_CHANGE, changeable, is_advanced=True)
        yield people("copy_to", COPY_TO, is_advanced=True)
        return
    if kind == TASK:
        yield own.text("due", _DUE, hint=_DUE_HINT)
    yield own.wording("tell", _TELL, is_advanced=True)
    yield own.choice("on_failure", _ON_FAILURE, _TOLERANCES, "block", is_advanced=True)


def _put_people(own: Keys, key: str, selectors: list[str]) -> None:
    own.data.setdefault(key, "")
    own.put_names(key, selectors)


def _arguments(context: WorkflowFiles, tool: ToolSpec, data: Data, steps: list[str]) -> Iterator[Control]:
    def write(name: str, value: str) -> None:
        Keys(data.setdefault("args", {})).put(name, value)
        Keys(data).put("args", data["args"])

    hints = iter([_ARGUMENT_HINT])
    args, values = data.get("args", {}), dict(_values(context, steps))
    for name in dict.fromkeys([*args, *sorted(tool.required_args), *(tool.input or {}).get("properties", ())]):
        if not is_supplied(name) and not isinstance(args.get(name), dict | list):
            more = {"options": values, "hint": next(hints, None), "is_required": name in tool.required_args}
            label = _ARGUMENT.format(name=in_quotes(name))
            yield Control(f"args.{name}", label, str(args.get(name, "")), partial(write, name), **more)  # type: ignore[arg-type]


def _values(context: WorkflowFiles, steps: list[str]) -> Iterator[tuple[str, Text]]:
    """The templates that a tool is most often given."""
    for name, kind in context.checker.reader.inputs.items():
        label = kind.spec.label
        if kind.needs_part:
            yield from (
                (f"{{{{ {name}.{part} }}}}", Text.same(f"{{label}} · {part}").format(label=label))
                for part in kind.parts
            )
        else:
            yield f"{{{{ {name}{' | json' if kind.columns else ''} }}}}", label
    for step in steps:
        yield from (
            (f"{{{{ tasks.{step}.{name} }}}}", spec.label) for name, spec in context.workflow.tasks[step].fields.items()
        )
    for column in ("id", "name", "office"):
        yield f"{{{{ requester.{column} }}}}", _OF_REQUESTER.format(name=column)
