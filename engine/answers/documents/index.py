"""Documents as they were read, and the index of all their passages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from config.problems import Problem, WorkspaceError
from engine.answers.documents.formats import Content, read_document
from engine.answers.documents.passages import Passage
from engine.answers.documents.postings import POSTING, Postings, Rows, rows_of
from engine.answers.documents.terms import is_chinese, letters_of

if TYPE_CHECKING:
    from engine.answers.documents.meanings import Meanings

# How many times a word counts, by where it stands. In the passage itself it counts once.
OWN_HEADING, OUTER_HEADING, TITLE, KEYWORD, SIGNPOST = 2.5, 1.0, 1.0, 0.2, 0.2


@dataclass(frozen=True)
class Document:
    file: str
    stamp: str
    content: Content = field(default_factory=Content)
    rows: Rows = field(default_factory=lambda: np.empty(0, POSTING))
    # Why it is not read.
    problems: list[Problem] = field(default_factory=list)


def index_document(folder: Path, file: str, stamp: str) -> Document:
    try:
        content = read_document(folder, file)
    except WorkspaceError as error:
        return Document(file, stamp, problems=error.problems)
    return document_of(file, stamp, content)


def document_of(file: str, stamp: str, content: Content) -> Document:
    return Document(file, stamp, content, rows_of(_weighted(content)))


def _weighted(content: Content) -> Iterator[dict[str, float]]:
    for passage in content.passages:
        headings = passage.headings
        parts = {content.keywords: KEYWORD, content.title: TITLE} | dict.fromkeys(headings, OUTER_HEADING)
        yield parts | {(content.title, *headings)[-1]: OWN_HEADING} | weighted_lines(passage, passage.text)


def weighted_lines(passage: Passage, text: str) -> dict[str, float]:
    """A line that is little more than a link says where the answer is, and not what it is."""
    if not passage.links:
        return {text: 1}
    labels = {words for words, _ in passage.links}
    linked = {line: sum(len(words) for words in labels if words in line) for line in text.split("\n")}
    return {line: SIGNPOST if length > 0.6 * len(line) else 1 for line, length in linked.items()}


class Index:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents
        self.passages: list[tuple[Document, Passage]] = [
            (document, passage) for document in documents.values() for passage in document.content.passages
        ]
        sizes = np.array([len(document.content.passages) for document in documents.values()], np.intp)
        # For each passage, the number of its document.
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        self.is_chinese = np.array(
            [is_chinese(" ".join([*each.headings, each.text[:200]])) for _, each in self.passages], bool
        )
        # The rows of sheets, by the letters of their questions.
        self.asked: dict[str, list[int]] = {}
        for at, (document, passage) in enumerate(self.passages):
            if document.content.is_sheet:
                self.asked.setdefault(letters_of(passage.headings[0]), []).append(at)
        rows = np.concatenate([np.empty(0, POSTING), *(document.rows for document in documents.values())])
        firsts = (np.cumsum(sizes) - sizes).astype(np.uint32)
        rows["text"] += np.repeat(firsts, [len(document.rows) for document in documents.values()])
        self.postings = Postings(rows, len(self.passages))
        # With the `semantic` extra, once every passage is embedded.
        self.meanings: Meanings | None = None
