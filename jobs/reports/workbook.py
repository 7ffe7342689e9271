"""The report as an XLSX workbook: the summary, what is under target or outside its limits, and the period's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from io import BytesIO
from typing import Any
from unicodedata import east_asian_width

from babel.numbers import get_currency_precision
from xlsxwriter import Workbook

from config.measures import PERCENT, Measure
from config.text import Text
from engine.i18n import _, pgettext
from jobs.reports.data.dataset import Listing
from jobs.reports.data.money import money_columns
from jobs.reports.figures import MOST_ROWS_KEPT, Figures
from jobs.reports.formats import clip
from jobs.reports.headlines import headlines_of
from jobs.reports.long_sheets import LongSheet
from jobs.reports.wording import Wording

# Excel's limit.
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 50
_ROWS_MEASURED = 1000
_AS_WIDE_AS = {"date": "yyyy-mm-dd", "time": "yyyy-mm-dd hh:mm:ss"}


@dataclass(frozen=True)
class _Percent:
    fraction: Decimal


_Cell = str | Decimal | _Percent | date | None


def write_workbook(wording: Wording, summary: str) -> bytes:
    output = BytesIO()
    with Workbook(output, {"in_memory": True}) as book:

        def sheet(name: Text) -> _Sheet:
            return _Sheet(book, _sheet_name(wording.say(name), book), wording.report.currency)

        _write_summary(sheet(pgettext("sheet name", "Summary")), wording, summary)
        if figures := wording.figures:
            if wording.target_verdict:
                under, over = pgettext("sheet name", "Under target"), pgettext("sheet name", "Over target")
                _write_shortfalls(sheet(under if wording.order.over_by is None else over), wording, figures)
            if wording.limit_verdict:
                _write_breaches(sheet(pgettext("sheet name", "Outside limits")), wording, figures)
            if wording.table_heading:
                _write_table(sheet(pgettext("sheet name", "Table")), wording, figures)
            for listing in figures.listings:
                source = Text.same(wording.report.source_name(listing.task_id))
                _write_rows(sheet(source if figures.listings[1:] else pgettext("sheet name", "Rows")), wording, listing)
    return output.getvalue()


class _Sheet:
    """Writes each cell by its type. XlsxWriter's own `write` would turn text into formulas and links."""

    def __init__(self, book: Workbook, name: str, currency: str | None) -> None:
        self._sheet = book.add_worksheet(name, LongSheet)
        self._row = 0
        self._widths: dict[int, int] = {}
        self._currency = currency
        self._styles = {
            "title": book.add_format({"bold": True, "font_size": 14}),
            "heading": book.add_format({"bold": True, "bg_color": "#E8EEF7"}),
            "text": book.add_format({"num_format": "@"}),
            "sentence": book.add_format(),
            "percent": book.add_format({"num_format": "0.00%"}),
            "date": book.add_format({"num_format": "yyyy-mm-dd", "align": "left"}),
            "time": book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"}),
            "general": book.add_format(),
            "whole": book.add_format({"num_format": "#,##0"}),
            "fractional": book.add_format({"num_format": _fractional_pattern(currency)}),
        }

    def add_sentence(self, text: str, style: str = "sentence") -> None:
        """Runs on over the cells beside it, so it widens no column."""
        self._write_text(0, text, style)
        self._row += 1

    def add_row(self, cells: Sequence[_Cell], style: str = "text") -> None:
        for column, cell in enumerate(cells):
            self._write(column, cell, style)
            if self._row < _ROWS_MEASURED:
                self._widen(column, cell)
        self._row += 1

    def add_table(self, columns: list[str], rows: Sequence[Sequence[_Cell]]) -> None:
        """A table that has the sheet to itself."""
        self.add_row(columns, "heading")
        for row in rows:
            self.add_row(row)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(rows), len(columns) - 1)

    def add_listing(self, columns: list[str], rows: list[list[Any]], styles: list[str]) -> None:
        """A long table that has the sheet to itself. Its columns are given one by one, each with one style."""
        self.add_row(columns, "heading")
        for column, (cells, style) in enumerate(zip(rows, styles, strict=True)):
            for cell in {*cells[:_ROWS_MEASURED]} - {None}:
                self._widen(column, _AS_WIDE_AS.get(style, cell))
        self._sheet.add_columns(rows, [self._styles[style] for style in styles], [style == "text" for style in styles])
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(rows[0]), len(columns) - 1)

    def _write(self, column: int, cell: _Cell, text_style: str) -> None:
        match cell:
            case str():
                self._write_text(column, cell, text_style)
            case Decimal():
                style = "whole" if self._currency is None and cell == cell.to_integral_value() else "fractional"
                self._sheet.write_number(self._row, column, cell, self._styles[style])
            case _Percent(fraction):
                self._sheet.write_number(self._row, column, float(fraction), self._styles["percent"])
            case date():
                self._sheet.write_datetime(self._row, column, cell, self._styles["date"])

    def _write_text(self, column: int, text: str, style: str) -> None:
        write_text(self._sheet, self._row, column, text, self._styles[style])

    def _widen(self, column: int, cell: _Cell) -> None:
        shown = cell if isinstance(cell, str) else f"{cell:,.2f}" if isinstance(cell, Decimal) else "yyyy-mm-dd"
        width = sum(2 if east_asian_width(character) in "WF" else 1 for character in shown[:_WIDEST_COLUMN])
        if width > self._widths.get(column, 0):
            self._widths[column] = width
            # The margin leaves room for a filter's button.
            self._sheet.set_column(column, column, min(width + 4, _WIDEST_COLUMN))


def write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    text = clip(text, _LONGEST_CELL)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own XML and leaves it unescaped. In pieces it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _fractional_pattern(currency: str | None) -> str:
    if currency is None:
        return "#,##0.0#####"
    return f"#,##0.{'0' * get_currency_precision(currency)}".rstrip(".")


def _sheet_name(translated: str, book: Workbook) -> str:
    """Excel refuses a name that is long, holds certain signs, or is taken."""
    name = re.sub(r"[][:*?/\\]", " ", translated)[:28].strip("' ")
    taken = [sheet.name.lower() for sheet in book.worksheets()]
    return name if name and name.lower() not in taken else f"{name} {len(taken) + 1}"


def _cell(measure: Measure, amount: Decimal | None) -> _Cell:
    return _Percent(amount) if amount is not None and measure.is_in(PERCENT) else amount


def _write_summary(sheet: _Sheet, wording: Wording, summary: str) -> None:
    sheet.add_sentence(wording.full_title, "title")
    if currency := wording.report.currency:
        sheet.add_sentence(wording.say(_("Amounts in {currency}"), currency=currency))
    for warning in wording.warnings:
        sheet.add_sentence(warning)
    sheet.add_row([])
    for figure in headlines_of(wording):
        if figure.amount is None:
            sheet.add_row([figure.label, figure.words, _cell(*figure.measured) if figure.measured else None])
        else:
            percent = None if figure.fraction is None else _Percent(figure.fraction)
            sheet.add_row([figure.label, _cell(wording.lead, figure.amount), percent, figure.detail or None])
    sheet.add_row([])
    sentences = [summary, *wording.remarks, wording.target_verdict, wording.limit_verdict, _rows_left_out(wording)]
    for sentence in filter(None, sentences):
        sheet.add_sentence(sentence)
    for _heading, column, name, ranking in reversed(wording.rankings):
        sheet.add_row([])
        sheet.add_row([wording.label(column), wording.label(name)], "heading")
        for group, amount in ranking[:MOST_ROWS_KEPT]:
            sheet.add_row([wording.name(column, group), _cell(wording.measure(name), amount)])


def _rows_left_out(wording: Wording) -> str:
    if not (figures := wording.figures):
        return ""
    counts = [listing.count for listing in figures.listings]
    if max(*counts, len(figures.shortfalls), len(figures.table)) <= MOST_ROWS_KEPT:
        return ""
    words = _("Each table holds its first {most:,} rows. The figures count all {count:,}.")
    return wording.say(words, most=MOST_ROWS_KEPT, count=sum(counts))


def _write_table(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    assert wording.report.table
    by, names = wording.report.table.by, wording.report.tabled
    rows: list[list[_Cell]] = [
        [*map(wording.name, by, line.combination), *map(_cell, map(wording.measure, names), line.amounts)]
        for line in figures.table[:MOST_ROWS_KEPT]
    ]
    sheet.add_table([*map(wording.label, [*by, *names])], rows)


def _write_breaches(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    assert wording.report.limits
    by, measure = wording.report.limits.by, wording.limited
    rows: list[list[_Cell]] = [
        [one.day, *map(wording.name, by, one.combination), _cell(measure, one.actual), _cell(measure, one.limit)]
        for one in figures.breaches[:MOST_ROWS_KEPT]
    ]
    sheet.add_table(wording.breach_columns, rows)


def _write_shortfalls(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    assert wording.report.targets
    by, measure = wording.report.targets.match, wording.targeted
    rows: list[list[_Cell]] = [
        [
            *map(wording.name, by, one.combination),
            _cell(measure, one.actual),
            _cell(measure, one.target),
            _Percent(one.fraction),
        ]
        for one in figures.shortfalls[:MOST_ROWS_KEPT]
    ]
    sheet.add_table(wording.shortfall_columns, rows)


def _write_rows(sheet: _Sheet, wording: Wording, listing: Listing) -> None:
    report, count = wording.report, len(listing.names)
    headings = [report.columns(listing.task_id).date, *listing.names, *listing.numbers]
    columns = [list(cells) for cells in zip(*listing.rows, strict=True)] or [[] for _ in headings]
    for at, column in enumerate(listing.names, 1):
        shown = {value: clip(wording.name(column, value), _LONGEST_CELL) for value in {*columns[at]}}
        columns[at] = [shown[value] for value in columns[at]]
    money = money_columns(report) if report.currency else set()
    styles = ["time" if listing.has_times else "date", *["text"] * count]
    styles += ["fractional" if column in money else "general" for column in listing.numbers]
    sheet.add_listing([*map(wording.label, headings)], columns, styles)
