"""A workbook's cells, row by row."""

import io
import locale
import re
import warnings
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple
from zipfile import ZipFile

from babel.numbers import get_territory_currencies

from engine.executor.kinds.table.currencies import UNIT, currency_named
from engine.executor.kinds.table.grids import MAX_COLUMNS, Grid, Grids, Lines
from engine.executor.kinds.table.problems import Unreadable
from engine.executor.kinds.table.scales import split_scale

MAX_UNPACKED_BYTES = 1_000_000_000
_MAX_MERGED_ROWS = 2_000_000
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?\bref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def sheet_grids(content: bytes) -> Grids:
    import openpyxl

    try:
        archive = ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable("it unpacks to more than 1 GB. Remove what the report does not need, or save it as CSV.")
        # openpyxl warns of each of Excel's extensions that it does not know.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except Unreadable:
        raise
    except Exception as error:  # A damaged file raises whatever zipfile, zlib or the XML parser happens to.
        raise Unreadable('it is no workbook. Save it as "Excel Workbook (.xlsx)", without a password.') from error
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: Grid(partial(_sheet_lines, sheet, archive)) for sheet in visible}


def _sheet_lines(sheet: Any, archive: ZipFile) -> Lines:
    merged = _merged_downwards(archive, sheet._worksheet_path)
    above: list[Any] = []
    # The size that a sheet states is often wrong.
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_value_of(cell) for cell in row[:MAX_COLUMNS]]
        for column in merged.get(line, ()):
            if column < len(above):
                cells += [None] * (column + 1 - len(cells))
                cells[column] = above[column] if isinstance(above[column], Merged) else Merged(above[column])
        above = cells
        yield line, cells


class Priced(NamedTuple):
    """A number that its cell's format shows with a currency."""

    number: float
    unit: str

    def __str__(self) -> str:
        return str(self.number)


def _value_of(cell: Any) -> object:
    if type(number := cell.value) not in (int, float):
        return number
    if power := _power_in(cell.number_format):
        number = float(Decimal(str(number)).scaleb(power))
    unit = _unit_in(cell.number_format)
    return Priced(number, unit) if unit else number


@lru_cache(maxsize=256)
def _power_in(number_format: str) -> int:
    """`0.0"万元"` shows 1.5 as 1.5万元. `0\\.0,"万"` and its like shorten a whole amount, which needs no scale."""
    scaled = re.fullmatch(r'(?:"?[¥￥]"?)?[#,]*0(?:\.[0#]+)?[ "\\]*([万亿])[^;]*(?:;.*)?', number_format)
    return split_scale(scaled[1])[0] if scaled else 0


@lru_cache(maxsize=256)
def _unit_in(number_format: str) -> str | None:
    """As in `"$"#,##0` or `#,##0 [$€-407]`. After an underscore, a sign only leaves room."""
    bracketed = re.sub(r"\[\$([^\]-]*)-?([^\]]*)\]", _in_its_country, number_format.partition(";")[0])
    shown = re.sub(r'\[.*?\]|_.|["\\]', "", bracketed)
    return next((unit for unit in re.findall(UNIT, shown) if currency_named(unit, None)), None)


def _in_its_country(tag: re.Match[str]) -> str:
    """`[$¥-411]` and `[$¥-ja-JP]` are Japan's yen, and `[$$-C09]` is Australia's dollar."""
    sign, place = tag.groups()
    if re.fullmatch("[0-9A-Fa-f]{1,8}", place):
        place = locale.windows_locale.get(int(place, 16) & 0xFFFF, "")
    for code in get_territory_currencies(re.split("[-_]", place)[-1]):
        if sign and currency_named(sign, code) == code:
            return f" {code} "
    return f" {sign} "


class Merged:
    """A cell that is covered by the one above it."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _merged_downwards(archive: ZipFile, part: str) -> dict[int, list[int]]:
    from openpyxl.worksheet.cell_range import CellRange

    spans, tail = set[bytes](), b""
    with archive.open(part) as opened:
        while block := opened.read(1 << 20):
            block = tail + block
            spans.update(_MERGED.findall(block) if b"mergeCell" in block else ())
            tail = block[-200:]
    ranges = [CellRange(span.decode()) for span in spans]
    if sum(area.size["rows"] - 1 for area in ranges) > _MAX_MERGED_ROWS:
        raise Unreadable("too many of its cells are merged. Unmerge whole columns.")
    merged: dict[int, list[int]] = {}
    for area in ranges:
        for line in range(area.min_row + 1, area.max_row + 1):
            merged.setdefault(line, []).append(area.min_col - 1)
    return merged
