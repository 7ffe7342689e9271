"""What a version of a document holds, and who may read it."""

import hashlib
import tempfile
from pathlib import Path, PurePosixPath

from bot.designer import disk
from bot.designer.loading import Recent
from config.knowledge import FOLDER, Limit, Limits, limits_of_place
from config.people import Person
from config.problems import WorkspaceError
from config.text import Text
from engine.answers.documents.formats import Content, read_document
from engine.answers.documents.library import admit
from engine.i18n import _, pgettext

_EVERYONE = pgettext("readers", "everyone")
_BY_ROLE, _BY_OFFICE = _("people with the role {names}"), _("people in the office {names}")
_OR, _AND = pgettext("readers", " or "), pgettext("readers", " who are also ")
_READ: Recent[tuple[str, bytes], Content] = Recent(64)


def inside(file: str) -> str:
    """As the index names it."""
    return file.removeprefix(f"{FOLDER}/")


def content_of(file: str, text: str) -> Content:
    """`text` is as a draft holds it. Raises WorkspaceError."""
    name, content = PurePosixPath(file).name, disk.as_bytes(file, text)
    key = name, hashlib.sha256(content).digest()
    if known := _READ.get(key):
        return known
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return _READ.put(key, read_document(Path(folder), name))


def limits_of(root: Path, file: str, text: str | None = None) -> Limits:
    """Those of its place, and those that `text` sets itself. Raises WorkspaceError."""
    own = () if text is None else content_of(file, text).limits
    return (*limits_of_place(root / FOLDER, inside(file)), *own)


def may_read(person: Person | None, root: Path, file: str, *versions: str | None) -> bool:
    """The file as it is on disk, and each of the versions. One that cannot be read may have had a limit."""
    try:
        return all(admit(limits_of(root, file, text), person) for text in {disk.read(root, file), *versions})
    except WorkspaceError:
        return False


def widens(before: Limits, after: Limits) -> bool:
    """Also for someone who is yet to join, so it goes by the limits and not by the directory."""

    def implies(new: Limit, old: Limit) -> bool:
        return all(not had or (has and set(has) <= set(had)) for has, had in zip(new, old, strict=True))

    return not all(any(implies(new, old) for new in after) for old in before)


def in_words(limits: Limits) -> Text:
    groups = [
        words.format(names=_OR.join(map(Text.same, names)))
        for limit in dict.fromkeys(limits)
        for words, names in ((_BY_ROLE, limit.roles), (_BY_OFFICE, limit.offices))
        if names
    ]
    return _AND.join(groups) if groups else _EVERYONE
