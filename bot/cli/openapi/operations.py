"""Each operation of a document as the text of a tool's file, or the reason why it cannot be one."""

import contextlib
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from bot.cli.openapi.arguments import Arguments
from bot.cli.openapi.choosing import Choice, Scopes
from bot.cli.openapi.document import Document, Keys, Unusable, keys, listed, prose
from bot.cli.openapi.examples import Examples
from bot.cli.openapi.media import output_of
from bot.cli.openapi.schemas import MAX_PARTS
from bot.cli.openapi.security import Credentials, credentials_for
from bot.cli.openapi.servers import base_address
from bot.cli.openapi.writing import tool_text
from config.problems import WorkspaceError
from config.tools.http import HttpToolSpec
from config.yaml_files import parse_yaml, validated

_METHODS = ("get", "post", "put", "patch", "delete")
_OTHER_METHODS = ("head", "options", "trace")
_MAX_NAME = 64
_MAX_DESCRIPTION = 1000
_MAX_DEPTH = 12
# Every command reads every tool's file, so the operations of an import share this many parts of schemas.
_PARTS_OF_AN_IMPORT = 3000

# Given how many operations are done, and how many there are.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Drafted:
    operation: str
    spec: HttpToolSpec
    text: str
    notes: list[str]

    @property
    def file(self) -> str:
        return f"tools/{self.spec.name}.yaml"


@dataclass(frozen=True)
class Skipped:
    operation: str
    reason: str


@dataclass(frozen=True)
class _Operation:
    method: str
    path: str
    # What all operations of the path share.
    shared: Keys
    own: Keys

    @property
    def tags(self) -> list[str]:
        written = self.own.get("tags")
        return list(filter(None, map(prose, written if isinstance(written, list) else [written])))

    def __str__(self) -> str:
        return f"{self.method} {prose(self.path)}"


@dataclass(frozen=True)
class _Setup:
    """What all tools of one import share."""

    url: str | None
    prefix: str
    scopes: Scopes
    # How many parts each schema of a tool may have.
    allowance: int


def draft_tools(
    document: Document, choice: Choice, url: str | None, prefix: str, scopes: Scopes, progress: Progress
) -> Iterator[Drafted | Skipped]:
    """Every variable starts with `prefix`. `url` replaces the document's servers."""
    chosen = _chosen(document, choice)
    setup = _Setup(url, prefix, scopes, min(MAX_PARTS, _PARTS_OF_AN_IMPORT // max(len(chosen), 1)))
    for done, (name, operation) in enumerate(chosen):
        progress(done, len(chosen))
        if isinstance(operation, Skipped):
            yield operation
            continue
        try:
            yield _drafted(document, operation, name, setup)
        except Unusable as reason:
            yield Skipped(str(operation), prose(str(reason))[:300])
    progress(len(chosen), len(chosen))


def base_addresses(document: Document, prefix: str) -> set[str]:
    addresses = set()
    for operation in _operations(document):
        # Drafting the operation reports it.
        with contextlib.suppress(Unusable):
            if isinstance(operation, _Operation):
                addresses.add(_base_of(document, operation, prefix))
    return addresses


def _base_of(document: Document, operation: _Operation, prefix: str) -> str:
    servers = operation.own.get("servers") or operation.shared.get("servers") or document.root.get("servers")
    return base_address(servers, prefix)


def _chosen(document: Document, choice: Choice) -> list[tuple[str, _Operation | Skipped]]:
    """All are named first, so that a tool's name does not depend on what is imported with it."""
    taken: set[str] = set()
    chosen: list[tuple[str, _Operation | Skipped]] = []
    all_tags: set[str] = set()
    all_names: set[str] = set()
    for operation in _operations(document):
        name, tags, names = "", [], []
        if isinstance(operation, _Operation):
            name, tags = _unique(_name(operation), taken), operation.tags
            names = [name, prose(operation.own.get("operationId")) or name]
        all_tags.update(tags)
        all_names.update(names)
        if choice.takes(tags, names):
            chosen.append((name, operation))
    choice.check(all_tags, all_names)
    return chosen


def _operations(document: Document) -> Iterator[_Operation | Skipped]:
    for path, written in document.root["paths"].items():
        if path.startswith("x-"):
            continue
        try:
            shared = document.resolved(written, path)
        except Unusable as reason:
            yield Skipped(prose(path), prose(str(reason)))
            continue
        for method, own in shared.items():
            if method.lower() in _METHODS and isinstance(own, dict):
                yield _Operation(method.upper(), path, shared, own)
            elif method.lower() in (*_METHODS, *_OTHER_METHODS):
                why = "it is empty" if method.lower() in _METHODS else "a tool cannot use this method"
                yield Skipped(f"{method.upper()} {prose(path)}", why)


def _name(operation: _Operation) -> str:
    def valid(text: str) -> str:
        return re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_-")

    written = unicodedata.normalize("NFKC", prose(operation.own.get("operationId")))
    # Little is left of a name in another script, so the path says more.
    name = valid(written) if written.isascii() else ""
    name = name or valid(f"{operation.method.lower()} {operation.path}")
    return name if name[0].isalpha() else f"{operation.method.lower()}_{name}"


def _unique(name: str, taken: set[str]) -> str:
    # Some file systems do not tell capitals from small letters.
    endings = ("" if number == 1 else f"_{number}" for number in count(1))
    names = (name[: _MAX_NAME - len(ending)] + ending for ending in endings)
    free = next(candidate for candidate in names if candidate.lower() not in taken)
    taken.add(free.lower())
    return free


def _description(operation: _Operation, tags: list[str]) -> str:
    for source in (operation.own, operation.shared):
        summary, details = prose(source.get("summary")), prose(source.get("description"))
        if summary or details:
            stop = "" if summary.endswith(tuple(".!?。！？")) else "."
            both = details or summary
            if not both.startswith(summary):
                both = f"{summary}{stop} {details}"
            return both if len(both) <= _MAX_DESCRIPTION else textwrap.wrap(both, _MAX_DESCRIPTION - 1)[0] + "…"
    return f"{', '.join(tags)}: {operation}" if tags else str(operation)


def _arguments(
    document: Document, operation: _Operation, credentials: Credentials, base: str, allowance: int
) -> tuple[Keys, Examples, set[str]]:
    """Objects are described only as deep as the allowance goes, since a shared schema often leads to all others."""
    own, shared = operation.own, operation.shared
    parameters = [*listed(shared.get("parameters"), "parameters"), *listed(own.get("parameters"), "parameters")]
    for depth in range(1, _MAX_DEPTH + 1):
        notes: set[str] = set()
        arguments = Arguments(document, credentials, notes, depth)
        request = arguments.tool_keys(operation.method, base, operation.path, parameters, own.get("requestBody"))
        if arguments.schemas.cuts:
            notes.add("deeply nested arguments are not checked; importing fewer operations at once keeps more")
        if depth == 1 or arguments.schemas.parts <= allowance:
            deepest = request, arguments.examples, notes
        if not arguments.schemas.cuts or arguments.schemas.parts > allowance:
            break
    return deepest


def _drafted(document: Document, operation: _Operation, name: str, setup: _Setup) -> Drafted:
    own, is_read = operation.own, operation.method == "GET"
    base = setup.url or _base_of(document, operation, setup.prefix)
    credentials = credentials_for(document, own.get("security", document.root.get("security")), base, setup.prefix)
    request, shown, notes = _arguments(document, operation, credentials, base, setup.allowance)
    notes |= credentials.notes | ({"the document marks it as deprecated"} if own.get("deprecated") is True else set())
    output, accept = output_of(document, own, notes, setup.allowance, is_read=is_read)
    if accept:
        request["headers"]["Accept"] = accept
    tags = operation.tags
    tool = {
        "name": name,
        "description": _description(operation, tags),
        "kind": "http",
        "version": document.info("version"),
        "tags": tags,
        "effect": "read" if is_read else "write",
        "scopes": setup.scopes.of(name, "read" if is_read else "write"),
        "method": operation.method,
        "url": request["url"],
        "auth": credentials.auth,
        **request,
        "loose_output": bool(output),
        "output": output,
    }
    spec, text = _as_read(tool)
    if examples := shown.calls(keys(spec.input, "input"), notes):
        try:
            spec, text = _as_read(tool | {"examples": examples})
        except Unusable:
            notes.add("its examples are too large for a tool's file, so they are left out")
    # All else that the document wrote has been escaped, but these names must go out as they are.
    if "${" in repr((spec.query, spec.styles)):
        raise Unusable("a parameter's name reads as a variable")
    return Drafted(str(operation), spec, text, sorted(notes))


def _as_read(tool: Keys) -> tuple[HttpToolSpec, str]:
    text = tool_text({key: value for key, value in tool.items() if value})
    try:
        return validated(HttpToolSpec, *parse_yaml("", text)), text
    except WorkspaceError as error:
        raise Unusable(f"it would not pass `errand check`: {error.problems[0].message.rstrip('.')}") from None
