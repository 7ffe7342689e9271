"""The workspace's `causes/`: its own faults, and its table of error codes. No run pins them."""

import json
import re
from pathlib import Path

from config.files import ensure_file, is_hidden, read_bytes, read_text, replace_file
from config.lookalikes import read_definition
from config.problems import Problem, WorkspaceError

FOLDER = "causes"
CODES_FILE = f"{FOLDER}/codes.yaml"


def cause_paths(root: Path) -> list[Path]:
    graphs = (path for path in (root / FOLDER).glob("*") if path.suffix.lower() == ".ttl")
    return [*root.glob(CODES_FILE), *sorted(path for path in graphs if not is_hidden(path))]


def read_causes(root: Path) -> dict[str, str]:
    return {(file := path.relative_to(root).as_posix()): read_definition(root, file) for path in cause_paths(root)}


def write_cause(root: Path, name: str, turtle: str) -> str:
    """Gives the file. Writing the same again changes nothing."""
    file = f"{FOLDER}/{name}.ttl"
    if ensure_file(root, file) not in (b"", turtle.encode()):
        raise WorkspaceError(Problem(file, None, "This file is there already.", "Edit it, or word the cause anew."))
    replace_file(root, file, read_bytes(root, file), turtle.encode())
    return file


def map_code(root: Path, tool: str, code: str, symptom: str) -> None:
    ensure_file(root, CODES_FILE)
    # Two operators may answer at once, on two workers.
    from filelock import FileLock

    with FileLock(root / ".errand" / "causes.lock"):
        _map_code(root, f"{tool}/{code}", symptom)


def _map_code(root: Path, key: str, symptom: str) -> None:
    old = read_bytes(root, CODES_FILE)
    same = re.compile(rf"""["']?{re.escape(key)}["']?\s*:""")
    lines = [line for line in read_text(root, CODES_FILE).splitlines() if not same.match(line)]
    lines.append(f"{key if re.fullmatch(r'[A-Za-z][A-Za-z0-9_./-]*', key) else json.dumps(key)}: {symptom}")
    replace_file(root, CODES_FILE, old, "".join(f"{line}\n" for line in lines).encode())
