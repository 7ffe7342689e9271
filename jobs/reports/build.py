"""From sources' rows to a report's figures, and from those to its message and files. Call both from a thread."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from config.reports import TARGETS, Report
from engine.contracts.delivery import Message
from engine.contracts.edition import Order
from engine.contracts.rows import Rows
from jobs.reports.caveats import Facts
from jobs.reports.chart import Bar, Chart, Column, fewer_bars, legend_of
from jobs.reports.data.dataset import Dataset
from jobs.reports.data.loading import Loaded
from jobs.reports.data.wanted import Wanted
from jobs.reports.figures import Sections
from jobs.reports.formats import format_step
from jobs.reports.message import write_message
from jobs.reports.misspellings import misspellings
from jobs.reports.own_rows import spelt_as
from jobs.reports.pages import write_html, write_markdown
from jobs.reports.period import Period, days_around, interval_of, intervals_of
from jobs.reports.planning import CHART_FILE
from jobs.reports.source_notes import SourceNotes
from jobs.reports.wording import Wording
from jobs.reports.workbook import write_workbook


@dataclass(frozen=True)
class BuiltReport:
    # Without attachments.
    message: Message
    files: dict[str, bytes]


def facts_of(report: Report, order: Order, rows: Mapping[str, Rows | None], now: datetime) -> Facts:
    """The rows are by task. None means that the source failed."""
    zone, period = ZoneInfo(order.zone), interval_of(order)
    now, days = now.astimezone(zone), Period.of(order)
    dataset = Dataset(report, Wanted(zone, order.rates, days_around(intervals_of(order)), days), rows)
    filters = {}
    if report.own_rows and order.only is not None:
        column = report.own_rows.column
        filters[column] = [*order.only, *spelt_as(order.only, dataset.values_of(column))]
    is_open = now < period.bounds(zone)[1]
    over = (Period(order.start, now.date()) if order.start < now.date() else None) if is_open else period
    figures = Sections(dataset, order, filters).figures(over)
    faults = {task_id: fault for task_id in rows if (fault := dataset.fault_in(task_id, period))}
    usable = {task_id: loaded for task_id, loaded in dataset.loaded.items() if task_id not in faults}
    facts = Facts(now, figures, fault=" ".join(faults.values()), is_open=is_open)
    if figures is None:
        return replace(facts, trouble="unreadable" if faults.keys() - {TARGETS} else "failed")
    times = [loaded.as_of for task_id, loaded in usable.items() if loaded.as_of and task_id != TARGETS]
    return replace(
        facts,
        failed=[task_id for task_id in report.row_sources if task_id not in usable],
        doubts=list(misspellings(dataset)),
        as_of=min(times).astimezone(zone) if times else None,
        sources=[_notes_on(loaded, task_id, order) for task_id, loaded in usable.items()],
    )


def _notes_on(loaded: Loaded, task_id: str, order: Order) -> SourceNotes:
    notes = SourceNotes(earlier_faults={} if task_id == TARGETS else loaded.faults, of_targets=task_id == TARGETS)
    # The notes name rows and amounts that may be someone else's.
    return notes if order.only is not None else replace(notes, notes=loaded.notes, conversions=loaded.conversions)


def build_report(wording: Wording, summary: str) -> BuiltReport:
    # Each spends much of its time compressing, which the other need not wait for.
    with ThreadPoolExecutor(1) as thread:
        workbook = thread.submit(write_workbook, wording, summary)
        chart = chart_of(wording).png() if wording.facts.has_figures else None
    files = {
        "report.md": write_markdown(wording, summary, has_chart=chart is not None).encode(),
        "report.html": write_html(wording, summary, chart).encode(),
        **({CHART_FILE: chart} if chart else {}),
        "report.xlsx": workbook.result(),
    }
    return BuiltReport(write_message(wording, summary), files)


def chart_of(wording: Wording) -> Chart:
    report, figures, order = wording.report, wording.figures, wording.order
    assert figures
    drawn, split = wording.measure(report.trend_of), wording.measure(report.chart_of)
    start, _ = wording.period.bounds(zone := ZoneInfo(order.zone))
    trend = [
        Column(
            format_step(step.period, order.granularity, wording.language),
            step.amount,
            "" if step.amount is None else wording.bare(drawn, step.amount),
            step.is_whole,
            is_current=step.period.bounds(zone)[1] > start,
            is_bad=(step.amount or 0) < 0,
        )
        for step in figures.trend
    ]
    limits = report.limits
    is_limited = limits and limits.by == [report.chart_by] and wording.measure(limits.measure) is split
    outside = {breach.combination[0] for breach in figures.breaches} if is_limited else set()
    bars = [
        Bar(
            wording.name(report.chart_by or "", name),
            amount,
            wording.bare(split, amount),
            amount < 0 or name in outside,
        )
        for name, amount in figures.groups
    ]
    lines: list[Decimal | None] = []
    if limits and not limits.by and wording.measure(limits.measure) is drawn and order.granularity == "day":
        lines = [order.below, order.above]
    return Chart(
        title=wording.title,
        subtitle=" · ".join(filter(None, [wording.dates, wording.currency(drawn) or wording.currency(split)])),
        warning=wording.coverage,
        trend_heading=wording.trend_heading,
        trend=trend,
        legend=legend_of(wording, trend),
        limits=[(limit, wording.bare(drawn, limit)) for limit in lines if limit is not None],
        bars_heading=wording.groups_heading,
        bars=fewer_bars(wording, report.chart_of or report.lead, bars),
    )
