"""`errand tools import --mcp`: a file for each tool that an MCP server offers."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError

from bot.cli.openapi.choosing import Choice, Scopes, scope_stem
from bot.cli.openapi.keeping import CannotKeep, keep_edits
from bot.cli.output import CommandFailed, WrongUsage, print_json, safe
from config.definitions import parse_definitions, read_sources
from config.problems import WorkspaceError
from config.secrets import Unset
from config.tools.base import ToolSpec
from config.tools.mcp import McpServer, McpToolSpec
from config.workspace import read_settings
from config.yaml_files import explain
from engine.contracts.result import ToolFailure
from engine.executor.kinds.mcp.sessions import McpSessions

if TYPE_CHECKING:
    from mcp.types import Tool

LIST_SECONDS = 60
_HINTS_READ_ONLY = "  # The server hints that it only reads. If you know that it does, write `read`."


async def list_mcp_tools(root: Path, server: McpServer) -> list["Tool"]:
    sessions = McpSessions(root)
    try:
        async with asyncio.timeout(LIST_SECONDS), sessions.using(server) as session:
            return await session.tools()
    except (ToolFailure, Unset, TimeoutError) as error:
        why = str(error) or f"no answer within {LIST_SECONDS} s"
        raise CommandFailed(
            f"The tools cannot be listed: {why}. Check the command or address, and its variables."
        ) from None
    finally:
        await sessions.close()


def import_mcp(
    root: Path,
    *,
    command: str | Sequence[str] | None = None,
    url: str | None = None,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
    scopes: Sequence[str] = (),
    force: bool = False,
    as_json: bool = False,
) -> None:
    """`${NAME}` is filled in to connect, and written to the files as it is."""
    read_settings(root)
    server = _server({"command": command, "url": url, "env": env, "headers": headers})
    definitions = parse_definitions(read_sources(root))
    taken = {name: origin.file for (folder, name), origin in definitions.origins.items() if folder == "tools"}
    strangers = [spec for spec in definitions.tools.values() if not _is_of(spec, server)]
    demanded = Scopes(scope_stem(_title_of(server), "mcp", strangers), scopes, definitions.tools)
    tools = _chosen(_named(asyncio.run(list_mcp_tools(root, server))), Choice(names=names))
    written: list[str] = []
    skipped: list[dict[str, str]] = []
    notes: dict[str, list[str]] = {}
    for name, tool in tools.items():
        file = taken.get(name, f"tools/{name}.yaml")
        text = _text(name, tool, server, demanded.of(name, "use"))
        if reason := _obstacle(root, file, text, force):
            skipped.append({"tool": tool.name, "reason": reason})
            continue
        try:
            text, changes = keep_edits(root, file, text)
        except CannotKeep as error:
            skipped.append({"tool": tool.name, "reason": f"{error}."})
            continue
        _write(root, file, text)
        written.append(file)
        if changes:
            notes[file] = changes
    needed = sorted({scope for name in tools for scope in demanded.of(name, "use")})
    if as_json:
        print_json({"written": written, "skipped": skipped, "notes": notes, "scopes": needed})
        return
    lines = []
    for file in written:
        lines += [f"Wrote {file}", *(f"  note: {note}" for note in notes.get(file, ()))]
    lines += [f"Skipped {entry['tool']}: {entry['reason']}" for entry in skipped]
    advice = (
        f"A caller needs {' or '.join(needed)}: list it in a workflow's `scopes`, or in `grants`.\n"
        "Each new tool is a write until you change its `effect`. Then run `errand check`."
    )
    print(*map(safe, lines), advice if written else "Nothing was written.", sep="\n")


def _server(given: dict[str, Any]) -> McpServer:
    try:
        return McpServer.model_validate({key: value for key, value in given.items() if value})
    except ValidationError as error:
        raise WrongUsage(" ".join(f"{cause} {fix}" for _, cause, fix in explain(McpServer, error))) from None


def _is_of(spec: ToolSpec, server: McpServer) -> bool:
    return isinstance(spec, McpToolSpec) and (spec.command, spec.url) == (server.command, server.url)


def _title_of(server: McpServer) -> str:
    """Its host, or the program or package that the command starts."""
    if server.url:
        return re.split(r"[/?#:]", server.url.partition("://")[2].rpartition("@")[2] or server.url)[0]
    program, *arguments = server.command
    return Path(next((word for word in arguments if not word.startswith("-") and word != "run"), program)).stem


def _chosen(tools: dict[str, "Tool"], choice: Choice) -> dict[str, "Tool"]:
    choice.check((), [*tools, *(tool.name for tool in tools.values())])
    return {name: tool for name, tool in tools.items() if choice.takes((), (name, tool.name))}


def _named(tools: list["Tool"]) -> dict[str, "Tool"]:
    """By names that Errand allows, and that differ on a file system that ignores case."""
    named: dict[str, Tool] = {}
    for tool in sorted(tools, key=lambda tool: tool.name):
        stem = re.sub(r"^(?![A-Za-z])", "tool_", re.sub(r"[^A-Za-z0-9_-]", "_", tool.name))[:58]
        name, number, used = stem, 1, set(map(str.lower, named))
        while name.lower() in used:
            name = f"{stem}_{(number := number + 1)}"
        named[name] = tool
    return named


def _text(name: str, tool: "Tool", server: McpServer, scopes: list[str]) -> str:
    head = {"name": name, "description": (tool.description or tool.title or tool.name).strip(), "kind": "mcp"}
    rest = {"scopes": scopes, "tool": tool.name, **server.model_dump()}
    rest |= {"input": tool.input_schema, "output": tool.output_schema}
    hint = _HINTS_READ_ONLY if tool.annotations and tool.annotations.read_only_hint else ""
    return f"{_yaml(head)}effect: write{hint}\n{_yaml({key: value for key, value in rest.items() if value})}"


def _obstacle(root: Path, file: str, text: str, force: bool) -> str | None:
    if (root / file).exists() and not force:
        return f"{file} exists. Use --force to replace it."
    try:
        parse_definitions({file: text})
    except WorkspaceError as error:
        return f"{error.problems[0].message} Write its file by hand."
    return None


def _write(root: Path, file: str, text: str) -> None:
    try:
        (root / "tools").mkdir(exist_ok=True)
        (root / file).write_text(text, encoding="utf-8")
    except OSError as error:
        raise CommandFailed(f"{file} cannot be written: {error.strerror}. Let your user write to its folder.") from None


class _Dumper(yaml.SafeDumper):
    """A workspace file reads an exponent, or an integer of over 18 digits, as text."""

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, float) or (isinstance(data, int) and abs(data) >= 10**18):
            digits = f"{Decimal(str(data)):f}"
            return self.represent_scalar("tag:yaml.org,2002:float", digits if "." in digits else f"{digits}.0")
        return super().represent_data(data)


def _yaml(keys: dict[str, Any]) -> str:
    return yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
