"""A source's rows as a typed table of the columnar engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from config.report_sources import Columns
from config.reports import Report
from engine.contracts.rows import Note, Rows
from engine.executor.kinds.table.ahead import one_ahead
from jobs.reports.data.decimals import Width
from jobs.reports.data.faults import BadRows
from jobs.reports.data.moments import EPOCH
from jobs.reports.data.money import Conversions
from jobs.reports.data.names import Names
from jobs.reports.data.rows import Part, RowReader
from jobs.reports.data.wanted import Wanted

_MEMORY = "2GB"
# With no folder for temporary files, rows are never written to a disk unencrypted.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "temp_directory": "",
    "memory_limit": _MEMORY,
    "threads": 2,
}
# A column with no more names than this takes a byte or two for each row.
_MOST_ENUMERATED = 50_000


@dataclass(frozen=True)
class Loaded:
    """The table has these columns. No text of a source or a person is ever part of a statement.

    line      the row's place in the source
    moment    a TIMESTAMP in UTC. A day alone is its midnight in the report's zone
    day       a DATE in the report's zone
    t0, t1…   each of `columns.texts`, with one spelling for each name, and empty for a blank
    n0, n1…   each of `columns.numbers`, as a DECIMAL in whole units of the report's currency, or null
    o0, o1…   whether that number is null because the row is on a ledger's other side
    beside    whether the first number is null beside some other figure
    """

    table: str
    columns: Columns
    notes: list[Note]
    conversions: Conversions
    # The first cause for each day with a row that cannot be read. Such a day has no rows in the table.
    faults: dict[date, str]
    as_of: datetime | None
    # False for targets that hold for every day, and for rows that have days but no times.
    has_days: bool
    has_times: bool


class Loader:
    """For all the sources of one report, so that a name is spelt alike in each."""

    def __init__(self, report: Report, wanted: Wanted) -> None:
        self._report, self._wanted, self._names = report, wanted, Names(report)
        self.connection = duckdb.connect(config=_SETTINGS)

    def load(self, task_id: str, rows: Rows) -> Loaded:
        """Raises BadRows for a fault that belongs to no one day."""
        columns = self._report.columns(task_id)
        reader = RowReader(self._report, self._wanted, task_id, rows)
        try:
            timed = self._fill(task_id, columns, reader)
            if reader.faults:
                self.connection.execute(f"DELETE FROM {task_id} WHERE list_contains(?, day)", [list(reader.faults)])
        except duckdb.OutOfMemoryException:
            raise BadRows(f"The rows of {reader.called} need more than {_MEMORY}. Sum them in the source.") from None
        as_of, has_times = reader.last_loaded or rows.as_of, bool(timed - reader.faults.keys())
        return Loaded(
            task_id, columns, reader.notes, reader.conversions, reader.faults, as_of, reader.has_days, has_times
        )

    def _fill(self, table: str, columns: Columns, reader: RowReader) -> set[date]:
        """Gives the days on which some row has a time."""
        spellings = list(map(self._names.spelt, reader.names()))
        widths, timed = [Width() for _ in columns.numbers], set[int]()
        types = ["line INTEGER", "moment TIMESTAMP", "day DATE", "beside BOOLEAN"]
        types += [f"t{at} {self._type_of(f'{table}_t{at}', spelt)}" for at, spelt in enumerate(spellings)]
        types += [f"n{at} {width.sql}, o{at} BOOLEAN" for at, width in enumerate(widths)]
        self.connection.execute(f"CREATE TABLE {table} ({', '.join(types)})")
        for part in one_ahead(reader.parts(spellings)):
            for at, cells in enumerate(part.numbers):
                before, widths[at] = widths[at], widths[at].holding(cells)
                if widths[at].sql != before.sql:
                    self.connection.execute(f"ALTER TABLE {table} ALTER n{at} TYPE {widths[at].sql}")
            timed.update(pa.array(part.days[part.has_time]).unique().to_pylist())
            self.connection.from_arrow(_as_arrow(part, widths)).insert_into(table)
        return {*map(date.fromordinal, timed)}

    def _type_of(self, name: str, spelt: Sequence[pa.Array]) -> str:
        distinct = pa.chunked_array([[""], *spelt], pa.string()).unique()
        if len(distinct) > _MOST_ENUMERATED:
            return "VARCHAR"
        self.connection.register("names", pa.table({"name": distinct}))
        self.connection.execute(f"CREATE TYPE {name} AS ENUM (SELECT name FROM names ORDER BY name)")
        self.connection.unregister("names")
        return name


def _as_arrow(part: Part, widths: Sequence[Width]) -> pa.Table:
    days = pa.array((part.days - EPOCH.toordinal()).astype(np.int32), pa.date32())
    arrays = [part.lines, pa.array(part.moments, pa.timestamp("us")), days, part.beside, *part.names]
    for cells, width, other_side in zip(part.numbers, widths, part.other_sides, strict=True):
        arrays += [width.decimals(cells), other_side]
    return pa.table(arrays, [f"c{at}" for at in range(len(arrays))])
