"""The report as Markdown and as one self-contained HTML page."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

from engine.html_templates import templates_of
from engine.i18n import pgettext
from engine.i18n.punctuation import COLON
from jobs.reports.figures import Figures
from jobs.reports.headlines import headlines_of
from jobs.reports.planning import CHART_FILE
from jobs.reports.wording import Wording

MOST_LISTED = 5000

# Only what could start markup or a bare link, so that the source stays readable: `SKU_1` and `1,200.50` are left alone.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def _escape_markdown(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", str(value))


_HTML = templates_of("jobs.reports", keep_trailing_newline=True)
_MARKDOWN = _HTML.overlay(autoescape=False, finalize=_escape_markdown)


@dataclass(frozen=True)
class _Section:
    heading: str
    columns: list[str]
    rows: list[list[str]]
    # The first columns hold names, and the rest hold numbers.
    name_columns: int
    # How many rows there are, shown or not.
    count: int
    caption: str = ""
    are_exceptions: bool = False
    # True if no one of its figures is the main one.
    is_a_grid: bool = False


def write_markdown(wording: Wording, summary: str, *, has_chart: bool) -> str:
    template = _MARKDOWN.get_template("report.md.jinja")
    return template.render(_content(wording, summary), chart=CHART_FILE if has_chart else None)


def write_html(wording: Wording, summary: str, chart: bytes | None) -> str:
    inline_chart = f"data:image/png;base64,{b64encode(chart).decode()}" if chart else None
    return _HTML.get_template("report.html.jinja").render(_content(wording, summary), chart=inline_chart)


def _content(wording: Wording, summary: str) -> dict[str, object]:
    sections = list(_sections(wording, wording.figures)) if wording.figures else []
    language_tag = wording.say(pgettext("HTML language tag of a report", "{language}"), language=wording.language)
    return {
        "wording": wording,
        "headlines": headlines_of(wording),
        "summary": summary,
        "sections": sections,
        "language_tag": language_tag,
        "colon": wording.say(COLON),
    }


def _sections(wording: Wording, figures: Figures) -> Iterator[_Section]:
    report = wording.report

    def names(columns: list[str], combination: tuple[str, ...]) -> list[str]:
        return list(map(wording.name, columns, combination))

    if report.table and (heading := wording.table_heading):
        by = report.table.by
        rows = [
            [*names(by, line.combination), *wording.table_cells(line.amounts)] for line in figures.table[:MOST_LISTED]
        ]
        yield _Section(
            heading, [*map(wording.label, [*by, *report.tabled])], rows, len(by), len(figures.table), is_a_grid=True
        )
    if report.targets and (heading := wording.target_verdict):
        rows = [
            [
                *names(report.targets.match, under.combination),
                wording.exact(wording.targeted, under.actual),
                wording.exact(wording.targeted, under.target),
                wording.shortfall(under.fraction),
            ]
            for under in figures.shortfalls[:MOST_LISTED]
        ]
        columns = wording.shortfall_columns
        yield _Section(heading, columns, rows, len(columns) - 3, len(figures.shortfalls), are_exceptions=True)
    if report.limits and (heading := wording.limit_verdict):
        rows = [
            [
                str(breach.day),
                *names(report.limits.by, breach.combination),
                wording.exact(wording.limited, breach.limit),
                wording.exact(wording.limited, breach.actual, apart_from=breach.limit),
            ]
            for breach in figures.breaches[:MOST_LISTED]
        ]
        *first, actual, limit = wording.breach_columns
        yield _Section(heading, [*first, limit, actual], rows, len(first), len(figures.breaches), are_exceptions=True)
    for heading, column, name, ranking in wording.rankings:
        measure = wording.measure(name)
        rows = [[wording.name(column, group), wording.exact(measure, value)] for group, value in ranking[:MOST_LISTED]]
        yield _Section(heading, [wording.label(column), wording.label(name)], rows, 1, len(ranking), wording.coverage)
