"""The tables of the starter's back office that a template needs, for a workspace that lacks them."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

DATABASE = "company"
DATABASE_FILE = "data/company.db"
_TABLE_NAME = re.compile(r"\b(?:FROM|INTO|UPDATE|JOIN)\s+(\w+)")


class SandboxTables:
    def __init__(self, sample: sqlite3.Connection, texts: Iterable[str]) -> None:
        """Those of the sample database that the SQL in the texts names, and those that their views read."""
        self._sample = sample
        self._statements: dict[str, list[str]] = {}
        for table, statement in sample.execute("SELECT tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"):
            self._statements.setdefault(table, []).append(statement)
        self.names = sorted(set(self._named_in(texts)))

    def _named_in(self, texts: Iterable[str]) -> Iterator[str]:
        for name in _TABLE_NAME.findall("\n".join(texts)):
            if name in self._statements:
                yield name
                yield from self._named_in(self._statements[name])

    def missing_columns(self, file: Path) -> dict[str, list[str]]:
        """Of the tables that the file has already."""
        with closing(sqlite3.connect(file)) as database:
            present = {name: columns for name in self.names if (columns := _columns(database, name))}
        missing = {
            name: [column for column in _columns(self._sample, name) if column not in columns]
            for name, columns in present.items()
        }
        return {name: columns for name, columns in missing.items() if columns}

    def create_in(self, file: Path) -> list[str]:
        """All that it lacks, with their sample rows, or none. Gives their names."""
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            missing = [name for name in self.names if not _columns(database, name)]
            for name in missing:
                for statement in self._statements[name]:
                    database.execute(statement)
                if self._statements[name][0].startswith("CREATE TABLE"):
                    places = ", ".join("?" for _ in _columns(self._sample, name))
                    rows = self._sample.execute(f"SELECT * FROM {name}")
                    database.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
        return missing

    def has_rows(self, name: str) -> bool:
        return self._sample.execute(f"SELECT 1 FROM {name}").fetchone() is not None

    def offices_in(self, name: str) -> set[str]:
        """Those that its sample rows are for."""
        if "office" not in _columns(self._sample, name):
            return set()
        return {office for (office,) in self._sample.execute(f"SELECT office FROM {name}")}


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
