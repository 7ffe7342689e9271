"""Tasks that are well written and yet suspect: they send what a tool ignores, or read what it never gives."""

import re
from collections.abc import Iterator, Mapping

from config.problems import Fault, KeyPath, suggest
from config.tools.sql import SqlToolSpec
from config.workflows import TaskSpec
from engine.contracts.ports import Catalog
from engine.orchestrator.checks.templates import stray_characters


def task_doubts(task: TaskSpec, tasks: Mapping[str, TaskSpec], catalog: Catalog) -> Iterator[Fault]:
    """`tasks` are all that its workflow may have."""
    tool = _sql_tool(task, catalog)
    follow_ups = repr((tool.undo, tool.lookup, tool.pending, tool.recover)) if tool else ""
    for name, argument in task.args.items():
        yield from stray_characters(("args", name), argument)
        if tool and name not in tool.required_args and name not in follow_ups:
            fix = f"Remove it, or use :{name} in the tool's SQL."
            yield ("args", name), f"`{tool.name}` does not use the argument `{name}`.", fix
        for earlier, field in re.findall(r"\btasks\.(\w+)\.(\w+)", repr(argument)):
            if earlier in tasks:
                yield from _absent(("args", name), field, _sql_tool(tasks[earlier], catalog))
    for index, check in enumerate(task.checks):
        for field in re.findall(r"\bresult\.(\w+)", check.expect):
            yield from _absent(("checks", index, "expect"), field, tool)


def _sql_tool(task: TaskSpec, catalog: Catalog) -> SqlToolSpec | None:
    """Only if no other tool may be called in its place."""
    tool = catalog.describe(task.tool or "")
    return tool if isinstance(tool, SqlToolSpec) and not (task.needs or tool.fallback) else None


def _absent(path: KeyPath, field: str, tool: SqlToolSpec | None) -> Iterator[Fault]:
    # A star or a procedure gives columns that the SQL does not name, and a poll gives a result of its own.
    if tool is None or tool.pending or field.isdigit() or re.search(r"(?i)(?<!\()\*|^\s*(call|exec)", tool.sql):
        return
    words = set(re.findall(r"\w+", tool.sql))
    if field not in (fields := {*words, *map(str.lower, words), *tool.map_output, "changed"}):
        yield path, f"The SQL of `{tool.name}` gives no `{field}`.", suggest(field, fields)
