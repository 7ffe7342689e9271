"""The workflows, rules, tools and reports of a workspace: what a run pins."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from config.files import is_hidden, read_text
from config.lookalikes import read_definition
from config.problems import Origin, Problem, WorkspaceError, suggest
from config.reports import Report
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from config.tools.mcp import McpToolSpec
from config.tools.python import PythonToolSpec
from config.tools.sql import SqlToolSpec
from config.workflows import Workflow
from config.yaml_files import parse_yaml, validated

Named = TypeVar("Named", Workflow, ToolSpec, Report)

_ENDINGS = {
    "workflows": (".yaml", ".yml"),
    "tools": (".yaml", ".yml", ".py"),
    "reports": (".yaml", ".yml"),
    "rules": (".ttl",),
}
TOOL_KINDS: dict[str, type[ToolSpec]] = {
    "smtp": SmtpToolSpec,
    "imap": ImapToolSpec,
    "sql": SqlToolSpec,
    "http": HttpToolSpec,
    "mcp": McpToolSpec,
    "python": PythonToolSpec,
}


@dataclass
class Definitions:
    # The text of each file, by its path in the workspace.
    sources: Mapping[str, str]
    workflows: dict[str, Workflow] = field(default_factory=dict)
    tools: dict[str, ToolSpec] = field(default_factory=dict)
    reports: dict[str, Report] = field(default_factory=dict)
    # By folder and name.
    origins: dict[tuple[str, str], Origin] = field(default_factory=dict)

    @cached_property
    def snapshot(self) -> str:
        """The content hash of all the files."""
        return hashlib.sha256(json.dumps(dict(self.sources), sort_keys=True).encode()).hexdigest()

    @cached_property
    def report_tools(self) -> dict[str, ToolSpec]:
        return {tool.name: tool for report in self.reports.values() for tool in report.own_tools()}

    @property
    def rule_sources(self) -> dict[str, str]:
        return {file: text for file, text in self.sources.items() if file.startswith("rules/")}

    @property
    def python_sources(self) -> dict[str, str]:
        return {file: text for file, text in self.sources.items() if _is_python(file)}


def _is_python(file: str) -> bool:
    return file.lower().endswith(".py")


def is_source(file: str) -> bool:
    """Whether a file with this path in the workspace is one of the definitions."""
    return file.lower().endswith(_ENDINGS.get(file.partition("/")[0], ()))


def _is_hidden_away(path: Path) -> bool:
    """In a cache, or in a hidden folder such as .venv or an editor's history."""
    return any(part == "__pycache__" or part.startswith(".") for part in path.parts)


def source_paths(root: Path) -> list[Path]:
    return [
        path
        for folder, endings in _ENDINGS.items()
        for path in sorted((root / folder).rglob("*"))
        if path.suffix.lower() in endings and not is_hidden(path)
        if not _is_hidden_away(path.relative_to(root))
    ]


def read_sources(root: Path) -> dict[str, str]:
    files = [path.relative_to(root).as_posix() for path in source_paths(root)]
    return {file: read_text(root, file) if _is_python(file) else read_definition(root, file) for file in files}


def parse_definitions(sources: Mapping[str, str]) -> Definitions:
    definitions = Definitions(sources)
    problems: list[Problem] = []
    for file, text in sources.items():
        if file.startswith("rules/") or _is_python(file):
            continue
        try:
            data, origin = parse_yaml(file, text, ("where", "dimensions") if file.startswith("reports/") else ())
            if file.startswith("workflows/"):
                _add(definitions, definitions.workflows, validated(Workflow, data, origin), origin)
            elif file.startswith("tools/"):
                _add(definitions, definitions.tools, _tool(data, origin), origin)
            else:
                _add(definitions, definitions.reports, validated(Report, data, origin), origin)
        except WorkspaceError as error:
            problems += error.problems
    if problems:
        raise WorkspaceError(*problems)
    return definitions


def _add(definitions: Definitions, known: dict[str, Named], spec: Named, origin: Origin) -> None:
    folder = origin.file.partition("/")[0]
    if (first := definitions.origins.setdefault((folder, spec.name), origin)) is not origin:
        raise WorkspaceError(origin.problem(("name",), f"{first.file} is named `{spec.name}` too.", "Rename one."))
    known[spec.name] = spec


def _tool(data: dict[str, Any], origin: Origin) -> ToolSpec:
    kind = str(data.get("kind", ""))
    if kind not in TOOL_KINDS:
        message = f"`{kind}` is not a kind of tool." if kind else "`kind` is missing."
        raise WorkspaceError(origin.problem(("kind",), message, suggest(kind, TOOL_KINDS)))
    return validated(TOOL_KINDS[kind], data, origin)
