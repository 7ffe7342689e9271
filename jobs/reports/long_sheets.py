"""A worksheet that takes many rows at once. Cell by cell, XlsxWriter needs longer than the rest of a report does."""

import re
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.worksheet import Worksheet


class LongSheet(Worksheet):  # type: ignore[misc]
    dim_rowmax: int
    _columns: Sequence[tuple[Sequence[Any], Any, bool]] = ()

    def add_columns(self, columns: Sequence[Sequence[Any]], styles: Sequence[Any], are_texts: Sequence[bool]) -> None:
        """Below the first row. A text has no control characters, and a number is given in plain digits, or is None."""
        self._columns = list(zip(columns, styles, are_texts, strict=True))
        self._check_dimensions(len(columns[0]), len(columns) - 1)

    def _write_rows(self) -> None:
        if not self._columns:
            super()._write_rows()
            return
        last_row, self.dim_rowmax = self.dim_rowmax, 0
        super()._write_rows()
        self.dim_rowmax = last_row
        rows = map("".join, zip(*(_cells(*column) for column in self._columns), strict=True))
        self.fh.write("".join([f'<row r="{number}">{cells}</row>' for number, cells in enumerate(rows, 2)]))


def _cells(values: Sequence[Any], style: Any, is_text: bool) -> list[str]:
    """A cell that names no place comes after the one before it."""
    index = style._get_xf_index()
    if not is_text:
        return ["<c/>" if number is None else f'<c s="{index}"><v>{number}</v></c>' for number in values]
    # A spreadsheet would read _x0041_ as a letter.
    texts = {text: re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(text)) for text in {*values}}
    cells = {text: f'<c s="{index}" t="inlineStr"><is><t>{safe}</t></is></c>' for text, safe in texts.items()}
    return [cells[text] for text in values]
