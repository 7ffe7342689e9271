"""Reading the workspace's files as the designer edits them, and writing them back as they were saved."""

import base64
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bot.designer.editing.merging import lines_of
from bot.designer.editing.splicing import aligned
from config.files import decode, decode_lines, encoded_like, on_disk, read_bytes, read_text, replace_file, unwritable
from config.lookalikes import read_definition
from config.problems import Problem, WorkspaceError
from config.workspace import STATE_FOLDER

_DEFINITIONS, _PLAIN_TEXT = (".yaml", ".yml", ".ttl"), (".txt", ".md")
_JOURNAL = f"{STATE_FOLDER}/publishing.json"
# A file's content before and after. None where there is none.
_Swaps = Mapping[str, tuple[bytes | None, bytes | None]]


def is_text(file: str) -> bool:
    return file.lower().endswith((*_DEFINITIONS, *_PLAIN_TEXT))


def read(root: Path, file: str) -> str | None:
    """None if there is no such file. One that is not text is in base64. Raises WorkspaceError."""
    if not on_disk(root, file).is_file():
        return None
    if file.lower().endswith(_DEFINITIONS):
        return read_definition(root, file)
    return read_text(root, file) if is_text(file) else _packed(read_bytes(root, file))


def as_text(file: str, content: bytes) -> str:
    """As `read` would give an uploaded file. Raises WorkspaceError."""
    return decode_lines(file, content).lstrip("\ufeff") if is_text(file) else base64.b64encode(content).decode()


def as_bytes(file: str, text: str) -> bytes:
    return text.encode() if is_text(file) else base64.b64decode(text)


def write(root: Path, texts: Mapping[str, tuple[str | None, str | None]]) -> None:
    """Each file from its first text to its second: all of them, or none. Raises WorkspaceError."""
    swaps = {file: _swap(root, file, base, text) for file, (base, text) in texts.items()}
    journal, done = root / _JOURNAL, {}
    try:
        journal.write_text(json.dumps({file: list(map(_packed, swap)) for file, swap in swaps.items()}))
    except OSError as error:
        raise unwritable(_JOURNAL, error) from error
    try:
        for file, (old, new) in swaps.items():
            _replace(root, file, old, new)
            done[file] = new, old
    except WorkspaceError:
        _replace_those_unchanged(root, done)
        raise
    finally:
        journal.unlink(missing_ok=True)


def finish_interrupted_write(root: Path) -> None:
    """After a crash between two files, which might not load without each other."""
    with suppress(OSError, ValueError):
        journal = json.loads((root / _JOURNAL).read_text())
        _replace_those_unchanged(root, {file: (_unpacked(old), _unpacked(new)) for file, (old, new) in journal.items()})
        (root / _JOURNAL).unlink()


def _swap(root: Path, file: str, base: str | None, text: str | None) -> tuple[bytes | None, bytes | None]:
    old = _content(root, file)
    if read(root, file) != base:
        raise _edited_meanwhile(file)
    if text is None or not is_text(file):
        return old, _unpacked(text)
    if old is None or base is None:
        return old, text.encode()
    return old, encoded_like(file, old, _as_saved(decode(file, old), base, text))


def _as_saved(saved: str, base: str, text: str) -> str:
    """An unchanged line keeps its line end and its unusual spaces, which reading has made plain."""
    ending = "\r\n" if "\r\n" in saved else "\r" if "\r" in saved else "\n"
    raw = lines_of(saved.replace("\r", "\n") if ending == "\r" else saved)
    before, after = lines_of(base), lines_of(text)
    places = aligned(before, after) if len(raw) == len(before) and ending != "\r" else [None] * len(after)
    return "".join(
        raw[was] if was is not None and before[was] == line else line.replace("\n", ending)
        for was, line in zip(places, after, strict=True)
    )


def _replace_those_unchanged(root: Path, swaps: _Swaps) -> None:
    for file, (old, new) in swaps.items():
        with suppress(WorkspaceError):
            _replace(root, file, old, new)


def _replace(root: Path, file: str, old: bytes | None, new: bytes | None) -> None:
    if _content(root, file) != old:
        raise _edited_meanwhile(file)
    path = on_disk(root, file)
    try:
        if new is None:
            path.unlink(missing_ok=True)
        elif old is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            hidden = path.with_name(f".{path.name}.tmp")
            hidden.write_bytes(new)
            hidden.replace(path)
        else:
            replace_file(root, file, old, new)
    except OSError as error:
        raise unwritable(file, error) from error


def _content(root: Path, file: str) -> bytes | None:
    return read_bytes(root, file) if on_disk(root, file).is_file() else None


def _edited_meanwhile(file: str) -> WorkspaceError:
    return WorkspaceError(Problem(file, None, "The file was edited meanwhile.", "Try again."))


def _packed(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()


def _unpacked(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)
