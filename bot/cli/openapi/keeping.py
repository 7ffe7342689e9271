"""What was added to a tool's file by hand, carried over when the tool is imported again."""

from pathlib import Path

from bot.cli.openapi.document import Keys
from bot.cli.openapi.writing import tool_text
from config.definitions import parse_definitions
from config.files import read_text
from config.problems import WorkspaceError
from config.tools.addresses import ORIGIN
from config.yaml_files import parse_yaml

# An import only guesses at these, so the file's own win.
_GUESSED = {"effect", "examples"}
# These shape the request, so one that the import no longer writes is out of date.
_OF_THE_REQUEST = {"input", "query", "body", "encoding", "styles", "url", "command"}
# A document chooses its host, and must not get by that what was meant for another.
_FOR_ONE_HOST = {"auth", "headers", "env", "sandbox"}


class CannotKeep(Exception):
    """The text has the cause and the fix."""


def keep_edits(root: Path, file: str, text: str) -> tuple[str, list[str]]:
    """`text` is what the import would write to a new file. Gives the text to write instead, and notes on it."""
    if not (root / file).exists():
        return text, []
    try:
        old, _ = parse_yaml(file, read_text(root, file))
    except WorkspaceError:
        raise CannotKeep(f"{file} cannot be read, so its keys cannot be kept; correct or delete it") from None
    new, _ = parse_yaml(file, text)
    merged = _merged(old, new)
    kept = [key for key in merged if merged[key] != new.get(key)]
    changes = {
        "kept from the earlier file": kept,
        "replaced": [key for key in old if key in merged and key not in kept and merged[key] != old[key]],
        "removed": [key for key in old if key not in merged],
    }
    if merged != new:
        text = tool_text(merged)
        try:
            parse_definitions({file: text})
        except WorkspaceError as error:
            cause = error.problems[0].message.rstrip(".")
            raise CannotKeep(f"{file} cannot keep its {', '.join(kept)} ({cause}); correct or delete it") from None
    return text, [f"{what}: {', '.join(keys)}" for what, keys in changes.items() if keys]


def _merged(old: Keys, new: Keys) -> Keys:
    outdated = set(_OF_THE_REQUEST)
    if _host_of(old) != _host_of(new):
        outdated |= _FOR_ONE_HOST
    if any(old.get(key) != new.get(key) for key in ("method", "tool")):
        outdated.add("effect")
    merged = dict(new)
    if old.get("paging"):
        # The document describes one page, and the tool's result is the list of all items.
        merged.pop("output", None)
    for key, value in old.items():
        if key in outdated:
            continue
        if key not in merged or key in _GUESSED:
            merged[key] = value
        elif key in _FOR_ONE_HOST and isinstance(value, dict):
            merged[key] = value | merged[key]
    return merged


def _host_of(tool: Keys) -> object:
    origin = ORIGIN.match(str(tool.get("url", "")))
    return origin[0] if origin else tool.get("command")
