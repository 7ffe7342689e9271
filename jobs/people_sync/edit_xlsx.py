"""Editing people.xlsx, with its other sheets and its formatting kept."""

import io

from openpyxl.cell import MergedCell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from config.people_file.as_xlsx import XlsxFile
from config.people_file.reading import PeopleFile
from config.people_file.table import mistake
from config.people_file.workbooks import open_workbook
from jobs.people_sync.edits import Edits


def edited_xlsx(file: PeopleFile, parsed: XlsxFile, edits: Edits) -> bytes:
    if parsed.formulas:
        # openpyxl saves a formula without its value, and the value is what is read.
        message = f"{parsed.formulas[0].coordinate} holds a formula, whose value would be lost in saving."
        fix = "Copy the sheet's rows, and paste them back as values."
        raise mistake(file.name, parsed.formulas[0].row, message, fix)
    workbook = open_workbook(file.name, file.content, formulas=True)
    sheet = workbook[parsed.title]
    new_columns = edits.columns_missing_from(file.table)
    columns = file.table.columns + new_columns
    added = dict(enumerate(edits.added, start=parsed.last_line + 1))
    headings = {file.table.header_line: {column: column for column in new_columns}}
    for line, cells in (edits.changed | added | headings).items():
        for column, text in cells.items():
            _set_text(file.name, sheet, line, columns.index(column) + 1, text)
    _extend_filters(sheet, parsed.last_line, len(added))
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _set_text(name: str, sheet: Worksheet, line: int, column: int, text: str) -> None:
    cell = sheet.cell(line, column)
    if isinstance(cell, MergedCell) or any(cell.coordinate in merged for merged in sheet.merged_cells.ranges):
        raise mistake(name, line, f"{cell.coordinate} must change, but is merged.", "Unmerge it.")
    cell.value = text
    # openpyxl takes text that starts with = for a formula, and so would Excel once the cell is edited.
    cell.data_type, cell.number_format = "s", "@"


def _extend_filters(sheet: Worksheet, last_line: int, rows: int) -> None:
    """Otherwise sorting and filtering in Excel would leave the new rows out."""
    tables = list(sheet.tables.values())
    for ranged in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
        if ranged is not None and ranged.ref and (cells := CellRange(ranged.ref)).max_row == last_line:
            cells.expand(down=rows)
            ranged.ref = cells.coord
