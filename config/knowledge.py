"""The files in `knowledge/`, and who may read each. A limit that is not understood lets nobody read."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml

from config.files import read_text
from config.people import EVERYONE, Person
from config.problems import Problem, WorkspaceError, suggest

FOLDER = "knowledge"
ACCESS_FILE = "access.yaml"
_KEYS = ("roles", "offices")
# What someone who has not read the guide might write instead of those.
_OTHER_WORDS = re.compile(
    "access|audience|visib|restrict|private|confidential|permission|reader|allow|only|limit|group|department"
    "|角色|办公室|权限|可见|仅限|保密|部门"
)
_LIKE_ACCESS_FILE = re.compile(r"(?i)\.ya?ml(\.txt)?$|^\.?access$")
MAX_NAME_BYTES = 180
_NO_DOCUMENTS = ("thumbs.db", "desktop.ini")


class Limit(NamedTuple):
    """A reader needs one of the roles, and to be in one of the offices. An empty list asks for nothing."""

    roles: tuple[str, ...] = ()
    offices: tuple[str, ...] = ()

    def admits(self, person: Person) -> bool:
        has_role = not self.roles or not {EVERYONE, *map(str.lower, person.roles)}.isdisjoint(self.roles)
        return has_role and (not self.offices or person.office.lower() in self.offices)


# A reader must pass each.
Limits = tuple[Limit, ...]


class Entry(NamedTuple):
    size: int
    changed: int
    # Those of the access files. The document itself may add one.
    limits: Limits

    @property
    def stamp(self) -> str:
        return f"{self.size} {self.changed}"


@dataclass
class Listing:
    """Files are named from the folder that was listed."""

    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def unread(file: str, cause: str, fix: str) -> WorkspaceError:
    return WorkspaceError(Problem(file, None, cause, fix))


def list_documents(folder: Path) -> Listing:
    listing = Listing()
    if folder.is_dir():
        _list(folder, "", (), listing)
    return listing


def is_usable_name(name: str) -> bool:
    """Of a document or a folder: it is listed, every system can store it, and it cannot pass for an access file."""
    if not name or name != name.strip() or name.startswith((".", "~")) or name.endswith("."):
        return False
    if any(sign in '/\\:*?"<>|' or unicodedata.category(sign) in ("Cc", "Cf", "Cs", "Zl", "Zp") for sign in name):
        return False
    return len(name.encode()) <= MAX_NAME_BYTES and not _LIKE_ACCESS_FILE.search(name)


def folder_called(written: str) -> str | None:
    """Its path in the workspace. None unless it names `knowledge/` or a folder inside, as seen from there."""
    parts = PurePosixPath(written).parts
    is_inside = bool(written) and all(map(is_usable_name, parts)) and parts[:1] != (FOLDER,)
    return "/".join([FOLDER, *parts]) if is_inside else None


def limits_of_place(folder: Path, file: str) -> Limits:
    """Those that the access files put on a name, which need not exist yet. Raises WorkspaceError."""
    limits: Limits = ()
    prefix = ""
    for name in file.split("/"):
        of_folder, of_names = _access_at(folder, prefix)
        limits += (*of_folder, *of_names.get(name, ()))
        if name and (folder / prefix / name).is_symlink():
            raise unread(prefix + name, "A link is not read.", "Put a copy in its place.")
        prefix += f"{name}/"
    return limits


def is_limited_by_name(folder: Path, file: str) -> bool:
    """Then its folder is not read without it. Raises WorkspaceError."""
    name = PurePosixPath(file).name
    return name in _access_at(folder, file.removesuffix(name))[1]


def _access_at(root: Path, prefix: str) -> tuple[Limits, dict[str, Limits]]:
    try:
        return _access(root, prefix, [path.name for path in (root / prefix).iterdir()])
    except FileNotFoundError:
        return (), {}
    except OSError as error:
        raise unread(prefix, f"It cannot be read: {error.strerror}.", "Make it readable.") from None


def limits_in(file: str, written: Mapping[object, object]) -> Limits:
    """From front matter or an access file. Raises WorkspaceError."""
    for key in map(str, written):
        close = get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.75)
        if key not in _KEYS and (close or re.search("role|office", key.lower()) or _OTHER_WORDS.match(key.lower())):
            raise unread(file, f"`{key}` looks like a limit, but is none.", suggest(key.lower(), _KEYS))
    limit = Limit(*(_names(file, key, written[key]) if key in written else () for key in _KEYS))
    return (limit,) if any(limit) else ()


def parse_mapping(file: str, text: str) -> dict[object, object]:
    fix = "Write each line as `key: value`, with a plain colon and a space, such as `roles: [hr]`."
    try:
        written = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise unread(file, "Its keys are not valid YAML.", fix) from None
    if text.strip() and not isinstance(written, dict):
        raise unread(file, "Its keys are not valid YAML.", fix)
    for key in _KEYS:
        if len(re.findall(f"(?m)^{key}:", text)) > 1:
            raise unread(file, f"`{key}` is given twice.", "Put all of them in one list.")
    return written or {}


def _names(file: str, key: str, written: object) -> tuple[str, ...]:
    names = re.split(r"[,，、;\s]+", written.strip()) if isinstance(written, str) else written
    if not (isinstance(names, list) and names and all(isinstance(name, str) and name for name in names)):
        raise unread(file, f"`{key}` is not a list of names.", f"Write it as `{key}: [first, second]`, or remove it.")
    return tuple(name.lower() for name in names)


def _list(root: Path, prefix: str, limits: Limits, listing: Listing) -> None:
    try:
        with os.scandir(root / prefix) as found:
            items = {item.name: item for item in found}
        of_folder, of_names = _access(root, prefix, list(items))
    except OSError as error:
        listing.problems.append(Problem(prefix, None, f"It cannot be read: {error.strerror}.", "Make it readable."))
        return
    except WorkspaceError as error:
        listing.problems += [
            Problem(problem.file, None, f"{problem.message} So nothing in its folder is read.", problem.fix)
            for problem in error.problems
        ]
        return
    for name, item in sorted(items.items()):
        if name.startswith((".", "~")) or name.lower() in (ACCESS_FILE, *_NO_DOCUMENTS):
            continue
        file, own = prefix + name, (*limits, *of_folder, *of_names.get(name, ()))
        if item.is_symlink():
            # What it points to may have limits that do not come along.
            listing.problems.append(Problem(file, None, "A link is not read.", "Put a copy in its place."))
        elif item.is_dir():
            _list(root, f"{file}/", own, listing)
        elif item.is_file():
            try:
                status = item.stat()
            except OSError:
                continue
            listing.entries[file] = Entry(status.st_size, max(status.st_mtime_ns, status.st_ctime_ns), own)


def _access(root: Path, prefix: str, names: list[str]) -> tuple[Limits, dict[str, Limits]]:
    """The limits of a folder, and of single names in it. Raises WorkspaceError."""
    for name in _misnamed_access_files(names):
        raise unread(prefix + name, f"It may be meant as {ACCESS_FILE}.", f"Name it {ACCESS_FILE}, or remove it.")
    if ACCESS_FILE not in names:
        return (), {}
    file = prefix + ACCESS_FILE
    written = parse_mapping(file, read_text(root, file))
    files = written.pop("files", {})
    if not isinstance(files, dict) or not (written or files):
        raise unread(file, "It sets no limit.", "Write `roles: [hr]`, or `files: {pay.pdf: {roles: [hr]}}`.")
    for name, limit in files.items():
        if name not in names:
            raise unread(file, f"There is no `{name}` beside it.", suggest(name, names))
        if not limit or not isinstance(limit, dict):
            raise unread(file, f"`{name}` has no limit.", f"Write `{name}: {{roles: [hr]}}`.")
    for key in (key for limit in (written, *files.values()) for key in limit if key not in _KEYS):
        raise unread(file, f"`{key}` is not a key of this file.", suggest(str(key), (*_KEYS, "files")))
    return limits_in(file, written), {name: limits_in(file, limit) for name, limit in files.items()}


def _misnamed_access_files(names: list[str]) -> Iterator[str]:
    return (name for name in filter(_LIKE_ACCESS_FILE.search, names) if name != ACCESS_FILE)
