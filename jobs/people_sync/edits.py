"""Changes to the people file, whichever format it is kept in."""

from dataclasses import dataclass

from config.people_file.table import Table
from config.people_file.words import own_columns


@dataclass(frozen=True)
class Edits:
    # The cells to set in existing rows, by line.
    changed: dict[int, dict[str, str]]
    added: list[dict[str, str]]

    def columns_missing_from(self, table: Table) -> list[str]:
        used = {column for cells in (*self.changed.values(), *self.added) for column in cells}
        return [column for column in own_columns() if column in used and column not in table.columns]
