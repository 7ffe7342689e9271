"""A Parquet file's rows. Its columns have types, so they are taken as a query's are."""

from collections.abc import Sequence
from datetime import date
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from config.tools.table_file import TableFileSpec
from engine.contracts.cells import Batch, Cells, Mask, mask_of
from engine.contracts.rows import BATCH_ROWS, Rows
from engine.executor.kinds.table.currencies import SAMPLE_ROWS, columns_on_currency
from engine.executor.kinds.table.dates import day_written, days_near
from engine.executor.kinds.table.headings import folded, is_flow
from engine.executor.kinds.table.problems import Unreadable, quoted

_DAMAGED = "it is no Parquet file, or is damaged, encrypted or still being written. Export it again."
_ISO_DAY = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"


def parquet_rows(file: BinaryIO, spec: TableFileSpec, start: date, end: date) -> Rows:
    try:
        return _rows(
            pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True), spec, days_near(start, end)
        )
    except (pa.ArrowException, OSError, UnicodeError) as error:
        # Arrow reports damage as an OSError too, but without the system's number.
        if isinstance(error, OSError) and error.errno:
            raise
        raise Unreadable(_DAMAGED) from None


def parquet_headings(file: BinaryIO) -> list[str]:
    try:
        return [field.name for field in pq.read_schema(file) if not pa.types.is_nested(field.type)]
    except (pa.ArrowException, UnicodeError):
        raise Unreadable(_DAMAGED) from None


def _rows(file: pq.ParquetFile, spec: TableFileSpec, wanted: range) -> Rows:
    schema, dates = file.schema_arrow, spec.dates
    if spec.optional_date and folded(spec.optional_date) in map(folded, schema.names):
        dates = [spec.optional_date]
    columns = [*dates, *spec.numbers, *spec.texts, *filter(None, [spec.currency_column])]
    named = [_heading(schema, column) for column in columns]
    rows, line = Rows(list(dict.fromkeys([*named, *_other_columns(file, spec)]))), 1
    for batch in file.iter_batches(BATCH_ROWS, columns=rows.columns, use_threads=False):
        lines, line = np.arange(line, line + len(batch), dtype=np.int32), line + len(batch)
        if dates:
            is_kept = _may_be_wanted(_cells(batch[named[0]]), wanted)
            batch, lines = batch.filter(is_kept), lines[is_kept]
        rows.add_batch(Batch([_cells(batch[name]) for name in rows.columns], lines))
    return rows


def _heading(schema: pa.Schema, column: str) -> str:
    alike = [field for field in schema if field.name == column]
    if not (alike := alike or [field for field in schema if folded(field.name) == folded(column)]):
        has = ", ".join(map(quoted, schema.names[:20])) or "nothing"
        raise Unreadable(f"it has no column `{column}`. It has: {has}. Correct the name in the report or in the file.")
    if alike[1:]:
        raise Unreadable(f"two columns are headed `{column}`. Rename one.")
    if pa.types.is_nested(alike[0].type):
        raise Unreadable(f"the column `{column}` holds lists or records. Export one plain value in each row.")
    return str(alike[0].name)


def _other_columns(file: pq.ParquetFile, spec: TableFileSpec) -> Sequence[str]:
    """Those that say what currency an amount is in, and the other side of a ledger."""
    if not spec.numbers:
        return []
    fields = [field for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    names = [field.name for field in fields]
    texts = [field.name for field in fields if "string" in str(field.type)]
    first = next(file.iter_batches(SAMPLE_ROWS, columns=texts, use_threads=False), None) if texts else None
    sample = [[row.get(name) for name in names] for row in first.to_pylist()] if first else []
    needed = columns_on_currency(names, sample, spec.currency, [])
    is_a_side = any(map(is_flow, spec.numbers))
    return [name for place, name in enumerate(names) if place in needed or (is_a_side and is_flow(name))]


def _may_be_wanted(dates: Cells, wanted: range) -> Mask:
    """What is no date is kept, for the report to name."""
    first, after = day_written(wanted.start), day_written(wanted.stop)
    is_within = mask_of(pc.and_(pc.greater_equal(dates.texts, first), pc.less(dates.texts, after)))
    return (is_within if is_within.all() else is_within | ~dates.matching(_ISO_DAY))[dates.codes]


def _cells(array: pa.Array) -> Cells:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return Cells.of(array.to_pylist())
    if pa.types.is_floating(kind):
        # pandas writes a missing number as NaN.
        array = pc.if_else(pc.is_nan(array), None, array)
    # A time with a zone is stored in UTC.
    has_zone = pa.types.is_timestamp(kind) and kind.tz
    cells = Cells.of_texts((array.cast(pa.timestamp(kind.unit)) if has_zone else array).cast(pa.string()))
    cells.texts.validate(full=True)
    if has_zone:
        return Cells(cells.codes, pc.binary_join_element_wise(cells.texts, "+00:00", ""), cells.is_json)
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Cells(cells.codes, cells.texts, ~mask_of(pc.ends_with(cells.texts, "inf")))
    return cells
