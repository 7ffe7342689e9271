"""The workspace's `phrases/`: more ways of asking for each workflow. No run pins them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from config.files import is_hidden, read_text
from config.phrases import Phrase, parse_phrase
from config.problems import Problem, WorkspaceError, suggest
from config.workflows import Workflow

FOLDER = "phrases"
MAX_PHRASES = 2000
MAX_PHRASE_CHARS = 500
# What is left of a mark that was not read as one, in either width of bracket.
_BROKEN_MARK = re.compile(r"[\]】］]\s*[(（]")
_MOST_PROBLEMS_OF_A_FILE = 10


def phrase_paths(root: Path) -> list[Path]:
    return sorted(path for path in (root / FOLDER).glob("*") if path.suffix.lower() == ".txt" and not is_hidden(path))


def read_phrases(root: Path, workflows: Mapping[str, Workflow]) -> tuple[dict[str, list[Phrase]], list[Problem]]:
    """By workflow, with the problems of the files."""
    phrases: dict[str, list[Phrase]] = {}
    problems: list[Problem] = []
    for path in phrase_paths(root):
        file, name = f"{FOLDER}/{path.name}", path.stem
        if name not in workflows:
            # Only a warning, so that a workflow can be taken away by moving its one file.
            fix = f"{suggest(name, workflows)} Name the file for its workflow, or remove it."
            problems.append(
                Problem(file, None, f"This file is not used: there is no workflow `{name}`.", fix, "warning")
            )
            continue
        try:
            phrases.setdefault(name, []).extend(parse_phrases(file, read_text(root, file)))
        except WorkspaceError as error:
            problems += error.problems[:_MOST_PROBLEMS_OF_A_FILE]
    return phrases, problems


def parse_phrases(file: str, text: str) -> list[Phrase]:
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1)}
    lines = {number: line for number, line in lines.items() if line and not line.startswith(("#", "＃"))}
    if len(lines) > MAX_PHRASES:
        message = f"There are {len(lines):,} phrases, and the limit is {MAX_PHRASES:,}."
        raise WorkspaceError(Problem(file, None, message, "Keep those that differ most. A hundred is plenty."))
    phrases = {number: _parsed(line) for number, line in lines.items()}
    problems = [
        Problem(file, number, message, fix) for number, phrase in phrases.items() for message, fix in _faults(phrase)
    ]
    if problems:
        raise WorkspaceError(*problems)
    return list(dict.fromkeys(phrases.values()))


def _parsed(line: str) -> Phrase:
    if line.startswith(("!", "！")):
        return Phrase(parse_phrase(line[1:].strip()).text, is_unwanted=True)
    return parse_phrase(line)


def _faults(phrase: Phrase) -> Iterator[tuple[str, str]]:
    """What is wrong, and the fix."""
    if len(phrase.text) > MAX_PHRASE_CHARS:
        yield f"This phrase is longer than {MAX_PHRASE_CHARS} characters.", "Put each phrase on a line of its own."
    elif not any(map(str.isalnum, phrase.text)):
        yield "This line has no words.", "Remove it, or start it with # to make it a comment."
    elif _BROKEN_MARK.search(phrase.text):
        fix = "Write it as [value](input), with the input's name, ordinary brackets and no space between them."
        yield "A marked value cannot be read.", fix
