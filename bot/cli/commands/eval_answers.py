"""`errand eval answers`: how often a folder of documents gives the right answer to labelled questions."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from bot.cli.commands.eval_routing import routing_of
from bot.cli.output import CommandFailed, console, print_json, safe, table_of
from config.files import decode, on_disk
from config.settings import SETTINGS_FILE
from config.workspace import read_workspace
from engine.answers.documents.checks import unread_files
from engine.answers.documents.library import Library
from engine.answers.documents.question import read_question
from engine.answers.documents.reranker import open_reranker
from engine.answers.documents.search import Found, search
from engine.answers.documents.source import place_of
from engine.answers.documents.synonyms import Synonyms
from engine.answers.documents.terms import folded, is_chinese
from engine.nlp.embeddings import open_embedder
from ontology.rules import RuleBook

_SHAPE = '{"text": "when is pay day?", "answer": "25th"}, with null for a question that has no answer'

_COUNTS = ("right", "wrong", "declined", "unanswerable_answered", "unanswerable", "first", "two_passages")


class _Row(NamedTuple):
    line: int
    text: str
    answer: str | None


def evaluate_answers(root: Path, folder: Path, file: Path, *, as_json: bool) -> None:
    rows = read_rows(file)
    if not folder.is_dir():
        raise CommandFailed(f"{folder} is not a folder. Give --documents the folder that holds the documents.")
    rules = read_workspace(root).definitions.rule_sources if on_disk(root, SETTINGS_FILE).is_file() else {}
    synonyms = Synonyms(RuleBook(rules).synonyms)
    routing = routing_of(root)
    shelf = Library(folder, None, open_embedder(routing, root, cached=False), open_reranker(routing, root)).shelf()
    for problem in unread_files(shelf):
        print(safe(str(problem)), file=sys.stderr)
    if not shelf.index.passages:
        raise CommandFailed(f"{folder} has no document that can be read.")
    counts = Counter(dict.fromkeys(_COUNTS, 0))
    misses, among = [], shelf.open_to(None)
    for row in rows:
        found = search(shelf.index, read_question(row.text, (), synonyms), among, in_chinese=is_chinese(row.text))
        outcome = _outcome(row, found)
        counts.update([outcome] if outcome else [])
        counts["unanswerable"] += row.answer is None
        counts["first"] += bool(row.answer and found and holds(found, row.answer))
        counts["two_passages"] += bool(row.answer and found and found.is_an_answer and found.second)
        if outcome not in ("right", None):
            misses.append(row._asdict() | {"outcome": outcome, "found": found and place_of(found)})
    meanings = shelf.index.meanings
    method = "BM25" + " and embeddings" * bool(meanings) + ", reranked" * bool(meanings and meanings.reranker)
    if as_json:
        print_json({**counts, "method": method, "misses": misses})
        return
    if misses:
        table = table_of("Line", "Question", "Answer", "Outcome", "Best passage")
        for miss in misses:
            table.add_row(*(safe(str(cell or "")) for cell in miss.values()))
        console().print(table)
    if answerable := len(rows) - counts["unanswerable"]:
        shares = {name: f"{count} ({count / answerable:.1%})" for name, count in counts.items()}
        print(
            "{} questions with an answer: right {right}, wrong {wrong}, declined {declined}.".format(
                answerable, **shares
            )
        )
        print(f"The right passage was first, declined or not, for {shares['first']}.")
        print(f"A second passage was shown for {shares['two_passages']}.")
    if counts["unanswerable"]:
        print(f"{counts['unanswerable']} questions without one: {counts['unanswerable_answered']} answered.")
    print(f"Searched with {method}.")


def _outcome(row: _Row, found: Found | None) -> str | None:
    if not (found and found.is_an_answer):
        return None if row.answer is None else "declined"
    if row.answer is None:
        return "unanswerable_answered"
    return "right" if any(holds(each, row.answer) for each in found.shown) else "wrong"


def holds(found: Found, answer: str) -> bool:
    return _plain(answer) in _plain(f"{place_of(found)} {found.passage.text}")


def _plain(text: str) -> str:
    """Without Markdown's signs, the targets of links, the kind of quotes, and any space."""
    return re.sub(r"\]\([^()]*\)|(?m:^\s*[-+] )|[\s*_`#>|\\\[\]•\"“”‘’']", "", folded(text))


def read_rows(file: Path) -> list[_Row]:
    try:
        lines = decode(str(file), file.read_bytes()).split("\n")
    except OSError as error:
        raise CommandFailed(f"{file} cannot be read: {error.strerror}.") from None
    rows = [_row(file, number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise CommandFailed(f"{file} has no rows. A row looks like {_SHAPE}.")
    return rows


def _row(file: Path, number: int, line: str) -> _Row:
    try:
        written = json.loads(line)
    except (ValueError, RecursionError):
        written = None
    match written:
        case {"text": str(text), "answer": str() | None as answer} if answer is None or _plain(answer):
            return _Row(number, text, answer)
        case {"text": str(), "answer": _}:
            cause = "`answer` is neither some words in quotes nor null"
        case dict():
            cause = "it needs `text`, in quotes, and `answer`"
        case _:
            cause = "this is not a JSON object"
    raise CommandFailed(f"{file}:{number}: {cause}. A row looks like {_SHAPE}.")
