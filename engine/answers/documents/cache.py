"""What was read of each file, kept between commands. It holds nothing of a file that is gone, and no question."""

import hashlib
import logging
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from engine.answers.documents.formats import Content
from engine.answers.documents.index import Document
from engine.answers.documents.postings import POSTING

log = logging.getLogger(__name__)


@cache
def _reader() -> str:
    """What another version of this package has read is read again."""
    here = Path(__file__).parent
    sources = sorted([*here.glob("*.py"), *here.glob("words/*.txt"), here.parents[2] / "config/knowledge.py"])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


class DocumentCache:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._contents = TypeAdapter(Content)

    def read(self) -> dict[str, Document]:
        documents = {}
        with suppress(sqlite3.Error, OSError, ValueError), self._open() as database:
            query = "SELECT file, stamp, content, rows FROM documents WHERE reader = ?"
            for file, stamp, content, rows in database.execute(query, [_reader()]):
                documents[file] = Document(
                    file, stamp, self._contents.validate_json(content), np.frombuffer(rows, POSTING)
                )
        return documents

    def write(self, fresh: Iterable[Document], kept: Collection[str]) -> None:
        """Every other file is forgotten."""
        try:
            with self._open() as database:
                stale = [row for row in database.execute("SELECT file FROM documents") if row[0] not in kept]
                database.executemany("DELETE FROM documents WHERE file = ?", stale)
                rows = (
                    (each.file, each.stamp, _reader(), self._contents.dump_json(each.content), each.rows.tobytes())
                    for each in fresh
                )
                database.executemany("REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", rows)
        except (sqlite3.Error, OSError, ValueError) as error:
            log.debug("The documents cannot be cached: %s", error)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        # The folder is not created here: made by `sudo errand check`, it would lock the server's user out.
        self._file.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self._file)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS documents (file PRIMARY KEY, stamp, reader, content, rows)"
                )
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                self._file.unlink()
            raise
