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

from config.text import Text
from engine.i18n import _, pgettext
from jobs.reports.figures import Figures
from jobs.reports.formats import clip
from jobs.reports.tally import MOST_ROWS_KEPT
from jobs.reports.wording import Wording

# Excel's limit.
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 50
_ROWS_MEASURED = 1000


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
                _write_shortfalls(sheet(pgettext("sheet name", "Under target")), wording, figures)
            if wording.limit_verdict:
                _write_breaches(sheet(pgettext("sheet name", "Outside limits")), wording, figures)
            _write_rows(sheet(pgettext("sheet name", "Rows")), wording, figures)
    return output.getvalue()


class _Sheet:
    """Writes each cell by its type. XlsxWriter's own `write` would turn text into formulas and links."""

    def __init__(self, book: Workbook, name: str, currency: str | None) -> None:
        self._sheet = book.add_worksheet(name)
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


def _write_summary(sheet: _Sheet, wording: Wording, summary: str) -> None:
    sheet.add_sentence(wording.full_title, "title")
    if currency := wording.report.currency:
        sheet.add_sentence(wording.say(_("Amounts in {currency}"), currency=currency))
    for warning in wording.warnings:
        sheet.add_sentence(warning)
    sheet.add_row([])
    for figure in wording.headlines:
        if figure.amount is None:
            sheet.add_row([figure.label, figure.words])
        else:
            percent = None if figure.fraction is None else _Percent(figure.fraction)
            sheet.add_row([figure.label, figure.amount, percent, figure.detail or None])
    sheet.add_row([])
    sentences = [summary, *wording.remarks, wording.target_verdict, wording.limit_verdict, _rows_left_out(wording)]
    for sentence in filter(None, sentences):
        sheet.add_sentence(sentence)
    report, figures = wording.report, wording.figures
    rankings = [(report.chart_by, figures.groups), (report.top and report.top.by, figures.top)] if figures else []
    for column, ranking in rankings:
        if column and ranking:
            sheet.add_row([])
            sheet.add_row([wording.label(column), wording.label(report.value)], "heading")
            for group, amount in ranking[:MOST_ROWS_KEPT]:
                sheet.add_row([wording.name(group), amount])


def _rows_left_out(wording: Wording) -> str:
    if not (figures := wording.figures):
        return ""
    if max(figures.tally.count, len(figures.shortfalls)) <= MOST_ROWS_KEPT:
        return ""
    return wording.say(
        _("Each table holds its first {most:,} rows. The figures count all {count:,}."),
        most=MOST_ROWS_KEPT,
        count=figures.tally.count,
    )


def _write_breaches(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    rows: list[list[_Cell]] = [
        [breach.day, *map(wording.name, breach.combination), breach.actual, breach.limit]
        for breach in figures.breaches[:MOST_ROWS_KEPT]
    ]
    sheet.add_table(wording.breach_columns, rows)


def _write_shortfalls(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    rows: list[list[_Cell]] = [
        [*map(wording.name, shortfall.combination), shortfall.actual, shortfall.target, _Percent(shortfall.fraction)]
        for shortfall in figures.shortfalls[:MOST_ROWS_KEPT]
    ]
    sheet.add_table(wording.shortfall_columns, rows)


def _write_rows(sheet: _Sheet, wording: Wording, figures: Figures) -> None:
    """Only the columns that the report names: the source's others were never meant for its readers."""
    report = wording.report
    names = [at for at, column in enumerate(report.name_columns) if column != report.date]
    rows: list[list[_Cell]] = [
        [row.day, *(wording.name(row.names[at]) for at in names), *row.numbers]
        for row in sorted(figures.tally.rows, key=lambda row: (row.day, row.names))
    ]
    columns = [report.date, *(report.name_columns[at] for at in names), *report.number_columns]
    sheet.add_table(list(map(wording.label, columns)), rows)
