"""A source's rows as a typed table of the columnar engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Context, Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa

from config.report_sources import Columns
from config.reports import Report
from engine.contracts.rows import Note, Rows
from jobs.reports.data.money import Conversions
from jobs.reports.data.rows import Names, RowReader
from jobs.reports.period import Period


class Wanted(NamedTuple):
    zone: ZoneInfo
    # What one unit of each currency counts as in the workspace's base.
    rates: Mapping[str, Decimal]
    # The days whose rows are kept, and those among them whose notes and conversions are.
    days: Period
    period: Period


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
        self.connection = duckdb.connect(config={"enable_external_access": False})

    def load(self, task_id: str, rows: Rows) -> Loaded:
        """Raises BadRows for a fault that belongs to no one day."""
        columns = self._report.columns(task_id)
        reader = RowReader(self._report, self._wanted, task_id, rows, self._names)
        read = [row for row in list(reader.rows()) if row.moment.date() not in reader.faults]
        cells = {
            "line": pa.array(range(len(read)), pa.int64()),
            "moment": pa.array([row.moment.astimezone(UTC).replace(tzinfo=None) for row in read], pa.timestamp("us")),
            "day": pa.array([row.moment.date() for row in read], pa.date32()),
            "beside": pa.array([row.has_other_figure for row in read], pa.bool_()),
        }
        for at in range(len(columns.texts)):
            cells[f"t{at}"] = pa.array([row.names[at] for row in read], pa.string())
        for at in range(len(columns.numbers)):
            numbers = [
                number and Context(38).quantize(number, Decimal("1e-12"))
                for number in (row.numbers[at] for row in read)
            ]
            cells[f"n{at}"] = pa.array(numbers, pa.decimal128(38, 12))
            cells[f"o{at}"] = pa.array([at in row.other_side for row in read], pa.bool_())
        self.connection.from_arrow(pa.table(cells)).create(task_id)
        has_times = any(row.moment.time() != time() for row in read)
        as_of = reader.last_loaded or rows.as_of
        return Loaded(
            task_id, columns, reader.notes, reader.conversions, reader.faults, as_of, reader.has_days, has_times
        )
