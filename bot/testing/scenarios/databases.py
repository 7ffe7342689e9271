"""One scenario's copies of the workspace's SQLite databases."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from config.databases import sqlite_file
from config.workspace import Workspace

MAX_SECONDS = 10
MAX_ROWS = 1000


class SqlFailed(Exception):
    """The text is what SQLite said, or the limit that was passed."""


def sqlite_files(workspace: Workspace) -> dict[str, Path]:
    files = {name: sqlite_file(written, workspace.root) for name, written in workspace.settings.databases.items()}
    return {name: file.resolve() for name, file in files.items() if file}


class Copies:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        originals = sqlite_files(workspace)
        # Two names for one file share one copy.
        self._copies = {original: folder / f"{name}.db" for name, original in originals.items()}
        self.files = {name: self._copies[original] for name, original in originals.items()}

    @property
    def urls(self) -> dict[str, SecretStr]:
        return {name: SecretStr(f"sqlite:///{file}") for name, file in self.files.items()}

    def make(self) -> None:
        """A database that does not exist has no copy, unless set-up SQL makes one."""
        for original, copy in self._copies.items():
            if original.exists():
                with _opened(original, "ro") as source, closing(sqlite3.connect(copy)) as target:
                    # Taking the read lock can time out, where `backup` would wait for a writer for ever.
                    source.execute("BEGIN").execute("SELECT 1 FROM sqlite_master")
                    source.backup(target)

    def set_up(self, name: str, script: str) -> None:
        with _opened(self.files[name], "rwc") as database:
            database.executescript(script)

    def rows(self, name: str | None, query: str) -> list[dict[str, Any]]:
        with _opened(self.files[name or next(iter(self.files))], "ro") as database:
            cursor = database.execute(query)
            if len(found := cursor.fetchmany(MAX_ROWS + 1)) > MAX_ROWS:
                raise SqlFailed(f"it gives more than {MAX_ROWS:,} rows")
            columns = [column[0] for column in cursor.description or ()]
        return [dict(zip(columns, map(_exact, row), strict=True)) for row in found]


def _exact(value: object) -> object:
    return Decimal(f"{value:.15g}") if isinstance(value, float) else value


@contextmanager
def _opened(file: Path, mode: str) -> Iterator[sqlite3.Connection]:
    deadline = time.monotonic() + MAX_SECONDS
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode={mode}", uri=True)) as database:
            # ATTACH and VACUUM INTO would reach files other than the copy.
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            yield database
    except (sqlite3.Error, ValueError) as error:
        raise SqlFailed(f"it takes over {MAX_SECONDS} s" if time.monotonic() > deadline else str(error)) from error
