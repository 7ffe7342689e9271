"""Adding a document's tools to a workspace, without harm to those that it has."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from bot.cli.openapi.choosing import Choice, Scopes, scope_stem
from bot.cli.openapi.document import Document
from bot.cli.openapi.keeping import CannotKeep, keep_edits
from bot.cli.openapi.operations import Drafted, Progress, Skipped, base_addresses, draft_tools
from bot.cli.openapi.security import variable_word
from config.definitions import parse_definitions, source_paths
from config.files import read_text, unwritable
from config.problems import WorkspaceError
from config.tools.addresses import ORIGIN
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec


@dataclass
class Imported:
    written: list[Drafted] = field(default_factory=list)
    unchanged: list[Drafted] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def import_document(
    root: Path,
    document: Document,
    choice: Choice,
    progress: Progress,
    *,
    url: str | None,
    scopes: Sequence[str],
    force: bool,
) -> Imported:
    existing, imported = _existing_tools(root), Imported()
    files = {spec.name: file for file, spec in existing.items()}
    by_name = {spec.name: spec for spec in existing.values()}
    stem = f"TOOL_{variable_word(document.info('title') or 'API')}"
    hosts = _origins([url] if url else base_addresses(document, stem))
    strangers = [spec for spec in existing.values() if not origins_of(spec) & hosts]
    demanded = Scopes(scope_stem(document.info("title"), "api", strangers), scopes, by_name)

    def draft(prefix: str) -> list[Drafted | Skipped]:
        return list(draft_tools(document, choice, url, prefix, demanded, progress))

    for tool in _with_own_variables(draft, stem, url, list(existing.values())):
        if isinstance(tool, Skipped):
            imported.skipped.append(tool)
        elif (other := files.get(tool.spec.name, tool.file)) != tool.file:
            imported.skipped.append(Skipped(tool.operation, f"{other} has a tool named `{tool.spec.name}` already"))
        elif _holds(root, tool):
            imported.unchanged.append(tool)
        elif (root / tool.file).exists() and not force:
            imported.skipped.append(Skipped(tool.operation, f"{tool.file} differs; --force replaces it"))
        else:
            _replace(root, tool, imported)
    return imported


def _replace(root: Path, tool: Drafted, imported: Imported) -> None:
    try:
        text, notes = keep_edits(root, tool.file, tool.text)
    except CannotKeep as reason:
        imported.skipped.append(Skipped(tool.operation, str(reason)))
        return
    if text != tool.text:
        (spec,) = parse_definitions({tool.file: text}).tools.values()
        assert isinstance(spec, HttpToolSpec)
        tool = replace(tool, spec=spec, text=text)
    _write(root, tool)
    imported.written.append(replace(tool, notes=[*tool.notes, *notes]))


def origins_of(spec: ToolSpec) -> set[str]:
    """Where a tool sends its credentials."""
    if not isinstance(spec, HttpToolSpec):
        return set()
    urls = [spec.url, spec.auth.oauth2.token_url] if spec.auth.oauth2 else [spec.url]
    return _origins(urls)


def _origins(urls: Iterable[str]) -> set[str]:
    return {origin[0] for origin in map(ORIGIN.match, urls) if origin}


def _with_own_variables(
    draft: Callable[[str], list[Drafted | Skipped]], stem: str, url: str | None, existing: list[ToolSpec]
) -> list[Drafted | Skipped]:
    """A document chooses its hosts and its title. It must not get, by its title, a secret that is meant for others.

    So its variables start with TOOL_, and are numbered if the workspace sends one of that name only elsewhere.
    """
    trusted: dict[str, set[str]] = {}
    for spec in existing:
        for variable in spec.variables:
            trusted.setdefault(variable, set()).update(origins_of(spec))

    def borrows(spec: ToolSpec) -> bool:
        named = {
            name
            for name in spec.variables & trusted.keys()
            if name.startswith(stem) and f"{{{name}}}" not in (url or "")
        }
        return any(origins_of(spec) - trusted[name] for name in named)

    attempts = (draft(stem if number == 1 else f"{stem}_{number}") for number in count(1))
    return next(
        tools for tools in attempts if not any(isinstance(tool, Drafted) and borrows(tool.spec) for tool in tools)
    )


def _existing_tools(root: Path) -> dict[str, ToolSpec]:
    found = {}
    for file in (path.relative_to(root).as_posix() for path in source_paths(root)):
        # A broken file is for `errand check` to report, and may be the one that is about to be replaced.
        with contextlib.suppress(WorkspaceError):
            if file.startswith("tools/"):
                (found[file],) = parse_definitions({file: read_text(root, file)}).tools.values()
    return found


def _holds(root: Path, tool: Drafted) -> bool:
    try:
        return read_text(root, tool.file) == tool.text
    except WorkspaceError:
        return False


def _write(root: Path, tool: Drafted) -> None:
    path = root / tool.file
    # A running server ignores a name that starts with a dot, so it never reads half a file.
    draft = path.with_name(f".{path.name}")
    try:
        path.parent.mkdir(exist_ok=True)
        draft.write_text(tool.text, encoding="utf-8", newline="\n")
        draft.replace(path)
    except OSError as error:
        raise unwritable(tool.file, error) from error
