"""Files of a workspace that are not read. One that may be a lost rule or definition is an error."""

import os
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from config import knowledge
from config.causes import cause_paths
from config.definitions import source_paths
from config.files import is_hidden, on_disk, read_text
from config.problems import Problem, WorkspaceError
from config.questions import question_paths
from config.scenarios import scenario_files
from config.settings import SETTINGS_FILE

# Where old definitions are kept on purpose.
ARCHIVE = "archive"
_WHAT_IS_READ = {
    "workflows": "files that end in .yaml",
    "rules": "files that end in .ttl",
    "tools": "files that end in .yaml or .py",
    "reports": "files that end in .yaml",
    "causes": "codes.yaml and files that end in .ttl, and no subfolder",
    "scenarios": "files that end in .yaml",
    "questions": "files that end in .yaml, and no subfolder",
}
# What the text of each kind of definition has. The first that fits is taken.
_MARKS = {
    "causes": (r"^[^#]\S*\s+a\s+\w*:(Cause|Symptom|Intermediate|Sign)\b",),
    "rules": (r"^\s*(@prefix|PREFIX)\s", r":(adds|notation|subClassOf|workflow)\s"),
    "workflows": ("^name:", "^examples:", "^(tasks|report):"),
    "questions": ("^name:", "^phrases:", "^answer:"),
    "tools": ("^name:", "^kind:", "^description:"),
    "reports": ("^name:", "^title:", "^(source|sections):"),
    "scenarios": ("^steps:", r"\bexpect:"),
}
_NEVER_SEARCHED = (ARCHIVE, "__pycache__", "node_modules", "site-packages")
_MAX_DEPTH_ELSEWHERE = 3
_DEFINITION_ENDING = re.compile(r"[.。．](ttl|ya?ml)(?![a-z])", re.IGNORECASE)
_BACKUP_MARKS = re.compile(r"^(\.#|\._|[.#]|~\$?)|([~#]|\.(bak|old|orig|rej|save|tmp|sw[a-p]))$", re.IGNORECASE)
_NOTES = re.compile(r"(readme|license|codeowners)\b.*|.*\.(md|rst|png|jpg|svg|pdf)|thumbs\.db|desktop\.ini", re.I)
_MISNAMED = re.compile(r"errand\.yml|(errand\.ya?ml|people\.(csv|xlsx))\.(txt|csv|xlsx|yaml)", re.IGNORECASE)


def kind_of(text: str) -> str | None:
    """The folder in which a file with this text belongs."""
    fitting = (kind for kind, marks in _MARKS.items() if all(re.search(mark, text, re.MULTILINE) for mark in marks))
    return next(fitting, None)


def watched_paths(root: Path) -> Iterator[Path]:
    """Every file that is read as a definition, or may have been meant as one."""
    for parent, folders, names in os.walk(root):
        here = Path(parent)
        if here == root:
            # Walked apart, since each may be a link.
            yield from (path for folder in _WHAT_IS_READ for path in _everything_in(root / folder))
            folders[:] = [name for name in folders if name not in (*_WHAT_IS_READ, knowledge.FOLDER)]
        elif SETTINGS_FILE in names:
            # Another workspace, such as a copy in which a change is tried.
            folders.clear()
            continue
        is_deep = len(here.relative_to(root).parts) >= _MAX_DEPTH_ELSEWHERE
        folders[:] = [] if is_deep else sorted(filter(_is_searched, folders))
        meant_for_us = here == root or _folder_meant(here.name)
        yield from (here / name for name in sorted(names) if meant_for_us or _DEFINITION_ENDING.search(name))


def layout_problems(root: Path, sources: Collection[str]) -> Iterator[Problem]:
    """`sources` are the texts of the definitions, which may name a file of their own."""
    paths = [on_disk(root, SETTINGS_FILE), *source_paths(root), *cause_paths(root), *question_paths(root)]
    read = {path.relative_to(root).as_posix() for path in paths} | set(scenario_files(root))
    for path in watched_paths(root):
        file = PurePosixPath(path.relative_to(root).as_posix())
        if str(file) in read or _is_leftover(file, read):
            continue
        if file.parts[0] not in _WHAT_IS_READ:
            yield from _elsewhere(root, file, read)
        elif path.is_dir():
            yield Problem(str(file), None, "A linked folder is not read.", "Link or copy each of its files.")
        else:
            yield from _among_definitions(root, file, sources)


def _everything_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        links = [name for name in folders if (here / name).is_symlink() and not name.startswith(".")]
        folders[:] = sorted(name for name in folders if name not in (".git", *_NEVER_SEARCHED[1:]))
        yield from (here / name for name in sorted([*names, *links]))


def _is_searched(folder: str) -> bool:
    return folder not in _NEVER_SEARCHED and (not folder.startswith(".") or bool(_folder_meant(folder)))


def _folder_meant(name: str) -> str | None:
    return next(iter(get_close_matches(name.lower(), _WHAT_IS_READ, n=1, cutoff=0.75)), None)


def _is_leftover(file: PurePosixPath, read: Collection[str]) -> bool:
    """An editor's backup of a file that is read, or a copy of one in a hidden folder."""
    original = _BACKUP_MARKS.sub("", file.name)
    visible = [part for part in file.parent.parts if not part.startswith(".")]
    return str(PurePosixPath(*visible, original)) in read


def _kind_of_file(root: Path, file: PurePosixPath) -> str | None:
    if not (root / file).is_file():
        return None
    try:
        text = read_text(root, str(file))
    except WorkspaceError:
        return None
    # A page of notes may quote a definition.
    return None if _NOTES.fullmatch(file.name) and re.search(r"(?m)^(```|\.\. )", text) else kind_of(text)


def _among_definitions(root: Path, file: PurePosixPath, sources: Collection[str]) -> Iterator[Problem]:
    folder, kind = file.parts[0], _kind_of_file(root, file)
    is_hidden_away = any(is_hidden(Path(part)) for part in file.parts)
    is_meant = bool(kind or _DEFINITION_ENDING.search(file.name))
    if not is_meant and (is_hidden_away or _NOTES.fullmatch(file.name)):
        return
    if not kind and any(file.name in text for text in sources):
        return
    message = f"This file is not read: in {folder}/, Errand reads only {_WHAT_IS_READ[folder]}."
    fix = "Correct its ending, which Windows may hide."
    if kind and kind != folder:
        fix = f"Move it to {kind}/, where {_WHAT_IS_READ[kind]} are read."
    elif is_hidden_away:
        message, fix = "This file is not read, since its name or its folder's starts with . or ~.", "Rename it."
    # Tools and reports may keep their data beside them.
    is_harmless = not is_meant and folder in ("tools", "reports", "questions")
    fix += f" If it is not to be used, move it to {ARCHIVE}/."
    yield Problem(str(file), None, message, fix, "warning" if is_harmless else "error")


def _elsewhere(root: Path, file: PurePosixPath, read: Collection[str]) -> Iterator[Problem]:
    if _MISNAMED.fullmatch(str(file)):
        fix = "Give it the name of the file that it is to replace, or remove it."
        yield Problem(str(file), None, "This file is not read, because of its ending.", fix)
        return
    in_misspelt_folder = _DEFINITION_ENDING.search(file.name) and file.parent.name and _folder_meant(file.parent.name)
    if kind := _kind_of_file(root, file) or in_misspelt_folder:
        is_copy = f"{kind}/{file.name}" in read and _same_text(root, str(file), f"{kind}/{file.name}")
        message = f"This file is not read, since it is not in {kind}/."
        fix = f"Move it there. If it is not to be used, move it to {ARCHIVE}/."
        yield Problem(str(file), None, message, fix, "warning" if is_copy else "error")


def _same_text(root: Path, first: str, second: str) -> bool:
    try:
        return read_text(root, first) == read_text(root, second)
    except WorkspaceError:
        return False
