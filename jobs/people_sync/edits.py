"""Changes to the people file, whichever format it is kept in."""

import csv
import io
from dataclasses import dataclass

from openpyxl.cell import MergedCell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from config.files import encoded_like
from config.people_file.as_csv import CsvFile, guarded
from config.people_file.as_xlsx import XlsxFile, open_workbook
from config.people_file.reading import PeopleFile
from config.people_file.table import Table, mistake
from config.people_file.words import own_columns


@dataclass(frozen=True)
class Edits:
    # The cells to set in existing rows, by line.
    changed: dict[int, dict[str, str]]
    added: list[dict[str, str]]

    def columns_missing_from(self, table: Table) -> list[str]:
        used = {column for cells in (*self.changed.values(), *self.added) for column in cells}
        return [column for column in own_columns() if column in used and column not in table.columns]


def edited_file(file: PeopleFile, edits: Edits) -> PeopleFile:
    """The file as it would be saved and read back. Nothing is written."""
    if isinstance(file.parsed, CsvFile):
        return PeopleFile(file.name, _edited_csv(file, file.parsed, edits), file.mapping)
    return PeopleFile(file.name, _edited_xlsx(file, file.parsed, edits), file.mapping)


def _edited_csv(file: PeopleFile, parsed: CsvFile, edits: Edits) -> bytes:
    """Rows that do not change stay as they were written, so that a diff shows only the changes."""
    table = file.table
    ending = _ending(parsed.records[table.header_line].text) or "\n"
    new_columns = edits.columns_missing_from(table)
    columns = table.columns + new_columns
    changed = edits.changed
    if new_columns:
        # Every row is written again, to give it the new cells.
        changed = {row.line: changed.get(row.line, {}) for row in table.rows}
        changed[table.header_line] = {column: column for column in new_columns}

    def row_text(old: list[str], new: dict[str, str]) -> str:
        padded = zip(columns, old + [""] * len(columns), strict=False)
        cells = [guarded(new[column]) if column in new else cell for column, cell in padded]
        text = io.StringIO()
        csv.writer(text, delimiter=parsed.separator).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + ending

    texts = {line: record.text for line, record in parsed.records.items()}
    for line, cells in changed.items():
        texts[line] = row_text(parsed.records[line].cells, cells)
    last = table.rows[-1].line if table.rows else table.header_line
    if not _ending(texts[last]):
        texts[last] += ending
    texts[last] += "".join(row_text([], cells) for cells in edits.added)
    return encoded_like(file.name, file.content, "".join(texts.values()))


def _ending(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _edited_xlsx(file: PeopleFile, parsed: XlsxFile, edits: Edits) -> bytes:
    """With its other sheets and its formatting kept."""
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
