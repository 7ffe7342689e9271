"""Whether each tool has what it needs, and each grant someone to go to."""

from collections.abc import Iterator, Mapping

from config import templates
from config.databases import sqlite_file
from config.people import EVERYONE
from config.problems import Fault, Problem, suggest
from config.secrets import is_set
from config.settings import variable_for
from config.tools.base import IDEMPOTENCY_KEY, ToolSpec
from config.tools.sql import SqlToolSpec
from config.workspace import Workspace
from engine.executor.kinds.python.tool import python_problems


def tool_problems(workspace: Workspace) -> Iterator[Problem]:
    databases, directory = workspace.settings.databases, workspace.directory
    for name, written in databases.items():
        file = sqlite_file(written, workspace.root)
        if file and not file.is_file():
            message = f"There is no database file {file}."
            yield workspace.settings_origin.problem(
                ("databases", name), message, "Correct the path, or restore the file."
            )
    known = {name for person in directory for name in (person.id, *person.roles)}
    yield from _grant_problems(workspace, known)
    yield from python_problems(workspace)
    tools = workspace.definitions.tools
    effects = {name: tool.effect for name, tool in tools.items()}
    for tool in tools.values():
        origin = workspace.definitions.origins["tools", tool.name]
        faults = [*tool.helper_faults(effects)]
        yield from (origin.problem(*fault) for fault in faults or _aftermath_faults(tool, tools))
        if tool.owner and tool.owner.lower() not in known:
            yield origin.problem(
                ("owner",), f"`{tool.owner}` is neither a person nor a role.", suggest(tool.owner, known)
            )
        if isinstance(tool, SqlToolSpec) and tool.database not in databases:
            fix = suggest(tool.database, databases, otherwise="Or add it to `databases` in errand.yaml.")
            yield origin.problem(("database",), f"There is no database `{tool.database}`.", fix)
        for variable in sorted(variable for variable in tool.variables if not (tool.optional or is_set(variable))):
            key = next(key for key, value in tool.model_dump().items() if f"${{{variable}}}" in repr(value))
            yield origin.problem((key,), f"{variable} is not set.", "Set it where Errand runs.", warning=True)


def _grant_problems(workspace: Workspace, known: set[str]) -> Iterator[Problem]:
    settings, origin = workspace.settings, workspace.settings_origin
    for name in (name for name in settings.grants if name.lower() not in {*known, EVERYONE}):
        message, fix = f"`{name}` is neither a person nor a role.", suggest(name, {*known, EVERYONE})
        yield origin.problem(("grants", name), message, fix, warning=True)
    tokens = [grant.token for grant in settings.agents.values()]
    for name, grant in settings.agents.items():
        fix = f"Set {variable_for('agents', name, 'token')} to a random text of its own."
        if grant.owner.lower() not in known:
            message = f"`{grant.owner}` is neither a person nor a role."
            yield origin.problem(("agents", name, "owner"), message, suggest(grant.owner, known), warning=True)
        if grant.token is None:
            yield origin.problem(("agents", name), f"The agent `{name}` has no token yet.", fix, warning=True)
        elif tokens.count(grant.token) > 1:
            yield origin.problem(("agents", name), f"The agent `{name}` shares its token with another.", fix)


def _aftermath_faults(tool: ToolSpec, tools: Mapping[str, ToolSpec]) -> Iterator[Fault]:
    pending = tool.pending or None
    steps = {"undo": tool.undo, "lookup": tool.lookup, "pending": pending and pending.poll, "recover": tool.recover}
    conditions: dict[str, list[str | None]] = {
        "fails_when": [tool.fails_when or None],
        "lookup": [tool.lookup.found] if tool.lookup else [],
        "pending": [pending.when, pending.done, pending.failed] if pending else [],
    }
    for key, step in (steps | {"fails_when": None}).items():
        for name in sorted(tools[step.tool].required_args - step.args.keys()) if step else ():
            yield (key,), f"`{tool.helpers[key]}` needs the argument `{name}`.", "Add it to `args` here."
        if any(templates.is_always_true(condition) for condition in conditions.get(key, []) if condition):
            yield (key,), "A condition here is always true.", "Take away the inner quotes."
        written = [
            step and step.args,
            *(templates.as_template(condition) for condition in conditions.get(key, []) if condition),
        ]
        try:
            names = {name for name, _ in templates.references(written)}
        except templates.TemplateFault as fault:
            yield (key,), str(fault), "Write a template as {{ args.name }}, and a condition as `result.done`."
            continue
        for name in sorted(names - (readable := {"args", "result", IDEMPOTENCY_KEY})):
            yield (key,), f"Nothing here is called `{name}`.", suggest(name, readable)
