"""From a source's rows to a report's figures, and from those to its message and files. Call both from a thread."""

from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from config.reports import Report
from engine.contracts.delivery import Message
from engine.contracts.edition import Order
from engine.contracts.rows import Rows
from jobs.reports.caveats import Facts
from jobs.reports.figures import compute_figures
from jobs.reports.message import write_message
from jobs.reports.pages import CHART_FILE, write_html, write_markdown
from jobs.reports.rows import BadRows, Names, RowReader
from jobs.reports.source_notes import SourceNotes
from jobs.reports.wording import Wording


@dataclass(frozen=True)
class BuiltReport:
    # Without attachments.
    message: Message
    files: dict[str, bytes]


def facts_of(report: Report, order: Order, rows: Rows | None, targets: Rows | None, now: datetime) -> Facts:
    """None, as rows or as targets, means that their source failed."""
    zone = ZoneInfo(order.zone)
    facts = Facts(now.astimezone(zone), None, "failed", is_open=now.astimezone(zone).date() < order.end)
    if rows is None:
        return facts
    names = Names(report)
    reader = RowReader(report, order, "query", rows, names)
    of_targets = RowReader(report, order, "query_targets", targets, names) if targets and report.targets else None
    try:
        wanted = of_targets.targets() if of_targets else None
        figures = compute_figures(report, order, reader.rows(), wanted, facts.now.date())
    except BadRows as error:
        without_targets = facts_of(report, order, rows, None, now) if targets else replace(facts, trouble="unreadable")
        return replace(without_targets, fault=str(error))
    as_of = reader.last_loaded or rows.as_of
    sources = [SourceNotes(reader.notes, reader.conversions, reader.earlier_faults)]
    if of_targets:
        sources.append(SourceNotes(of_targets.notes, of_targets.conversions, of_targets=True))
    return replace(facts, figures=figures, trouble=None, as_of=as_of and as_of.astimezone(zone), sources=sources)


def build_report(wording: Wording, summary: str) -> BuiltReport:
    from jobs.reports.workbook import write_workbook

    chart = _chart(wording)
    files = {
        "report.md": write_markdown(wording, summary, has_chart=chart is not None).encode(),
        "report.html": write_html(wording, summary, chart).encode(),
        **({CHART_FILE: chart} if chart else {}),
        "report.xlsx": write_workbook(wording, summary),
    }
    return BuiltReport(write_message(wording, summary), files)


def _chart(wording: Wording) -> bytes | None:
    if not (wording.figures and wording.facts.has_figures):
        return None
    trend, groups = wording.figures.trend, wording.figures.groups
    amounts = [step.amount for step in trend if step.amount is not None]
    if len(amounts) < 2 or not any(amounts):
        trend = []
    if not any(amount for _, amount in groups):
        groups = []
    if not (trend or groups):
        return None
    # matplotlib is slow to import, and most commands never draw.
    from jobs.reports.chart import draw_chart

    return draw_chart(wording, trend, groups)
