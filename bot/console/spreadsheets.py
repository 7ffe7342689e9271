"""An export as XLSX, in which text stays text."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

from xlsxwriter import Workbook

from jobs.reports.workbook import write_text

MOST_ROWS = 1_000_000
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
                if isinstance(cell, str):
                    write_text(sheet, line, column, cell, text if line else heading)
                elif isinstance(cell, date):
                    sheet.write_datetime(line, column, cell, moment if isinstance(cell, datetime) else day)
                elif cell is not None:
                    sheet.write_number(line, column, cell)
        sheet.set_column(0, len(columns) - 1, 20)
        sheet.freeze_panes(1, 0)
    return output.getvalue()
