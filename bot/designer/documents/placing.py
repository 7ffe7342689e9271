"""Whether an owner may put a file in a place, and putting one there."""

import unicodedata
from pathlib import PurePosixPath

from bot.designer import disk
from bot.designer.documents import readers
from bot.designer.panel import in_words
from bot.designer.working_copy import Invalid, WorkingCopy
from config.files import MAX_FILE_BYTES
from config.knowledge import FOLDER, MAX_NAME_BYTES, is_limited_by_name, is_usable_name
from config.problems import WorkspaceError
from engine.answers.documents.formats import ENDINGS
from engine.answers.documents.library import admit
from engine.i18n import _

_ODD_NAME = _(
    "A document cannot have this name. Rename it: use no {signs}, no dot or ~ at the start, and no .yaml. "
    "Keep it to {count} letters, or a third as many Chinese characters."
)
_OTHER_KIND = _("Errand does not read this kind of file. Save it as one of {endings}.")
_TOO_LARGE = _("It is larger than {megabytes} MB. Split it, or save it without its pictures.")
_TOO_LARGE_HERE = _("The file of that name is larger than {megabytes} MB, so only an operator can change it.")
_NOT_YOURS = _("That name is taken or closed to you. Choose another name, or ask an operator.")
_FOLDER_CLOSED = _("You may not read this folder, or its limits have an error. Ask an operator.")
_SHUTS_OUT = _("It would be limited to {readers}, so you could not read it yourself. Change its limit.")
_SPELT_OTHERWISE = _("There is a “{name}” already. Give it exactly that name to replace it, or another name.")
_NAMED_IN_ACCESS = _("The folder's limits name this file, so only an operator can remove it. You can replace it.")
MEGABYTES = MAX_FILE_BYTES // 10**6


def file_called(folder: str, name: str) -> str:
    """Raises Invalid."""
    if not is_usable_name(name):
        raise Invalid(_ODD_NAME.format(signs='/ \\ : * ? " < > |', count=MAX_NAME_BYTES))
    if PurePosixPath(name).suffix.lower() not in ENDINGS:
        raise Invalid(_OTHER_KIND.format(endings=" ".join(ENDINGS)))
    return f"{folder}/{name}"


def with_content(copy: WorkingCopy, file: str, content: bytes) -> WorkingCopy:
    """Raises Invalid."""
    if len(content) > MAX_FILE_BYTES:
        raise Invalid(_TOO_LARGE.format(megabytes=MEGABYTES))
    try:
        text = disk.as_text(file, content)
    except WorkspaceError as error:
        raise Invalid(in_words(error.problems[0])) from None
    check(copy, file, text)
    return copy.with_texts({file: text})


def check(copy: WorkingCopy, file: str, text: str | None) -> None:
    """None removes it. Raises Invalid."""
    root = copy.live.workspace.root
    check_place(copy, file)
    try:
        if text is None and is_limited_by_name(root / FOLDER, readers.inside(file)):
            raise Invalid(_NAMED_IN_ACCESS)
        if not admit(limits := readers.limits_of(root, file, text), copy.author):
            raise Invalid(_SHUTS_OUT.format(readers=readers.in_words(limits)))
    except WorkspaceError as error:
        raise Invalid(in_words(error.problems[0])) from None


def check_place(copy: WorkingCopy, file: str) -> None:
    """Before anything that is there is shown. Raises Invalid."""
    root, place = copy.live.workspace.root, PurePosixPath(file)
    file_called(str(place.parent), place.name)
    path = root / file
    if not admit_to_folder(copy, str(place.parent)):
        raise Invalid(_FOLDER_CLOSED)
    # Some disks take these for the same file, and its limits go by its exact name.
    beside = {other.name for other in path.parent.glob("*")} | {PurePosixPath(other).name for other in copy.edits}
    for name in (name for name in beside - {place.name} if _folded(name) == _folded(place.name)):
        is_shown = readers.may_read(copy.author, root, str(place.with_name(name)))
        raise Invalid(_SPELT_OTHERWISE.format(name=name) if is_shown else _NOT_YOURS)
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise Invalid(_TOO_LARGE_HERE.format(megabytes=MEGABYTES))
    if path.is_dir() or not readers.may_read(copy.author, root, file):
        raise Invalid(_NOT_YOURS)


def admit_to_folder(copy: WorkingCopy, folder: str) -> bool:
    try:
        return admit(readers.limits_of(copy.live.workspace.root, f"{folder}/"), copy.author)
    except WorkspaceError:
        return False


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
