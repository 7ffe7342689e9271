"""An export as XLSX or CSV, in which text stays text."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO, StringIO

from xlsxwriter import Workbook

from jobs.reports.workbook import write_text

MOST_ROWS = 1_000_000
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
Cell = str | int | Decimal | date | None


def spreadsheet(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """A time is shown as its own zone has it."""
    output = BytesIO()
    with Workbook(output, {"in_memory": True, "remove_timezone": True}) as book:
        sheet, heading = book.add_worksheet(), book.add_format({"bold": True, "bg_color": "#E8EEF7"})
        text, day, moment = (
            book.add_format({"num_format": pattern}) for pattern in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        )
        for line, cells in enumerate([columns, *rows]):
            for column, cell in enumerate(cells):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, str):
                    write_text(sheet, line, column, cell, text if line else heading)
                elif isinstance(cell, date):
                    sheet.write_datetime(line, column, cell, moment if isinstance(cell, datetime) else day)
                else:
                    sheet.write_number(line, column, cell)
        sheet.set_column(0, len(columns) - 1, 20)
        sheet.freeze_panes(1, 0)
    return output.getvalue()


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    output = StringIO()
    # With quotes, a program that splits at semicolons finds no new cell, and so no formula, within a text.
    csv.writer(output, quoting=csv.QUOTE_ALL).writerows(map(_in_csv, cells) for cells in (columns, *rows))
    # Excel takes a file without the byte order mark for the local code page.
    return output.getvalue().encode("utf-8-sig")


def _in_csv(cell: Cell) -> str:
    match cell:
        case str():
            return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
        case datetime():
            return f"{cell:%Y-%m-%d %H:%M:%S}"
        case Decimal():
            return f"{cell:f}"
    return "" if cell is None else str(cell)
