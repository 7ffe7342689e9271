"""Opening a workbook within limits. A small file can unpack, or spread, to gigabytes."""

import io
import re
import warnings
from zipfile import ZipFile

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from config.people_file.table import mistake
from config.problems import WorkspaceError

MAX_UNPACKED_BYTES = 30_000_000
MAX_SPANNED_CELLS = 200_000
# openpyxl makes an object for each cell of these ranges.
_SPAN = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([^"'<>]+)""")


def open_workbook(file: str, content: bytes, *, formulas: bool) -> openpyxl.Workbook:
    """Without `formulas`, a formula's cell holds the value that it had when it was saved."""
    try:
        _check_size(file, content)
        # openpyxl warns of each of Excel's extensions that it does not know.
        warnings.filterwarnings("ignore", module="openpyxl")
        return openpyxl.load_workbook(io.BytesIO(content), data_only=not formulas, rich_text=formulas)
    except WorkspaceError:
        raise
    except Exception as error:  # A damaged file raises whatever zipfile, zlib or the XML parser happens to.
        fix = 'Save it as "Excel Workbook (.xlsx)", without a password.'
        raise mistake(file, None, "The file is not a workbook that can be read.", fix) from error


def _check_size(file: str, content: bytes) -> None:
    with ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            message = f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB."
            raise mistake(file, None, message, "Copy the people alone into a new workbook.")
        spanned = 0
        for part in parts:
            with archive.open(part) as opened:
                spans = [CellRange(span.decode()).size for span in _SPAN.findall(opened.read(part.file_size + 1))]
            spanned += sum(span["rows"] * span["columns"] for span in spans)
    if spanned > MAX_SPANNED_CELLS:
        message = f"More than {MAX_SPANNED_CELLS:,} cells are merged or linked."
        raise mistake(file, None, message, "Unmerge whole rows and columns.")
