"""Whether every file of the live workspace is read, and read as it was meant. Pinned text never comes here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from config import input_types
from config.causes import cause_paths
from config.definitions import source_paths
from config.fields import Spec
from config.layout import ARCHIVE, kind_of, layout_problems
from config.lookalikes import read_definition
from config.problems import Problem, WorkspaceError
from config.questions import question_paths
from config.scenarios import scenario_files
from config.settings import SETTINGS_FILE
from config.workflows import Check, TaskSpec, Workflow
from config.yaml_slips import yaml_slips

# A comment that holds a statement, by the folder in which losing one would change who is asked.
_COMMENTED_OUT = {
    "workflows": r"(?:^|\s)#(?:[\s-]*|.*\s\s)(?:KEYS):(?: |$)",
    "rules": (r"""^(?:[^"<#]|"[^"]*"|<[^>]*>)*#.*\b(?:er:\w+ +["\[:0-9tf]|a er:Rule|subClassOf +\w*:)"""),
}


def file_problems(root: Path) -> list[Problem]:
    """A file that cannot be read or parsed at all is left to its own reader, which says so."""
    texts, problems = definition_texts(root), list[Problem]()
    for file, text in texts.items():
        problems += _commented_out(file, text)
        if not file.lower().endswith(".ttl"):
            with suppress(WorkspaceError):
                # A slip in a scenario stops no server, so its own reader reports it.
                slips = [] if file.startswith("scenarios/") else yaml_slips(file, text)
                problems += _misplaced(file, text) or slips
    python = [path.read_text("utf-8", "replace") for path in source_paths(root) if _is_python(path)]
    return [*problems, *layout_problems(root, [*texts.values(), *python])]


def definition_texts(root: Path) -> dict[str, str]:
    """Each YAML and Turtle file that can be read."""
    paths = [path for path in (*source_paths(root), *cause_paths(root), *question_paths(root)) if not _is_python(path)]
    texts = {}
    for file in (SETTINGS_FILE, *(path.relative_to(root).as_posix() for path in paths), *scenario_files(root)):
        with suppress(WorkspaceError):
            texts[file] = read_definition(root, file)
    return texts


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()


def _misplaced(file: str, text: str) -> list[Problem]:
    kind = kind_of(text)
    if kind is None or file == SETTINGS_FILE or file.startswith(f"{kind}/"):
        return []
    ending = ".ttl" if kind in ("rules", "causes") else ".yaml"
    return [Problem(file, 1, f"This file belongs in {kind}/.", f"Move it there, under a name that ends in {ending}.")]


def _commented_out(file: str, text: str) -> Iterator[Problem]:
    if pattern := _COMMENTED_OUT.get(file.partition("/")[0]):
        models: list[type[Spec]] = [Workflow, TaskSpec, Check, *input_types.specs().values()]
        statement = re.compile(pattern.replace("KEYS", "|".join(key for model in models for key in model.model_fields)))
        numbers = [number for number, line in enumerate(text.split("\n"), 1) if statement.search(line)]
        for first in (number for number in numbers if number - 1 not in numbers):
            fix = f"Remove the # if it should apply. Otherwise delete it, or keep it in {ARCHIVE}/."
            yield Problem(file, first, "This is commented out, so it does not apply.", fix, "warning")
