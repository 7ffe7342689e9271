"""A report on real data, as its groups would get it. Nothing is posted or stored."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from bot.company import Company
from bot.designer.loading import Recent
from bot.designer.reports.sources import Sources, without_paths
from config import catalogues
from config.reports import READY, Report
from config.text import Text, Written
from engine.contracts.delivery import Message
from engine.contracts.edition import Order, Style
from engine.contracts.rows import Rows
from engine.i18n import _, pgettext
from engine.state.store import Store
from jobs.reports.caveats import has_news
from jobs.reports.message import write_message
from jobs.reports.orders import order_for
from jobs.reports.period import Interval, intervals_of
from jobs.reports.sentences import no_figure
from jobs.reports.subscriptions import subscriptions_to
from jobs.reports.summary import summary_of
from jobs.reports.timing import usual_period
from jobs.reports.wording import Wording

Found = TypeVar("Found")
_FRESH_FOR = timedelta(minutes=1)
_FIGURE, _PERIOD = pgettext("summary", "{label}: {value}"), _("Period")
_WITHHELD = _("For this period it would not be posted, since it has no exception.")
_REWORDED = _("The language model may reword the first sentence when it is posted.")


@dataclass(frozen=True)
class Post:
    # Empty if no group gets the report.
    groups: list[str]
    language: str
    message: Message
    chart: bytes | None


@dataclass(frozen=True)
class Preview:
    period: Interval
    posts: list[Post]
    # Each as a line, under a key that it has in every version of the report.
    figures: dict[str, Text]
    # Why figures are missing.
    causes: list[Text]
    remarks: list[Text]
    has_figures: bool


# With its version of the workspace, so that the id of that is not given to another.
_KEPT: Recent[tuple[object, ...], tuple[Company, datetime, asyncio.Future[Any]]] = Recent(16)


async def shared(company: Company, key: object, now: datetime, work: Callable[[], Awaitable[Found]]) -> Found:
    """Every page of the editor asks for the preview, and a source should not be queried for each."""
    kept = _KEPT.get((id(company), key))
    if kept is None or not timedelta() <= now - kept[1] < _FRESH_FOR:
        kept = _KEPT.put((id(company), key), (company, now, asyncio.ensure_future(work())))
    found: Found = await asyncio.shield(kept[2])
    return found


async def preview_of(
    company: Company, name: str, store: Store, now: datetime, language: str, period: Interval | None = None
) -> Preview:
    """Of its latest period, unless one is given. `language` is for a report that no group gets."""
    workspace, report = company.workspace, company.workspace.definitions.reports[name]
    covered = period or usual_period(workspace, report, now)
    groups: dict[str, tuple[Style, list[str]]] = {}
    for one in subscriptions_to(workspace, report, await store.subscriptions.all()).values():
        if one.state == "on":
            groups.setdefault(one.destination.style.key, (one.destination.style, []))[1].append(one.destination.name)
    audiences = list(groups.values()) or [(Style(language=language), [])]

    async def work() -> Preview:
        sources, order = Sources(company, name, store, now), order_for(workspace, report, covered, "scheduled")
        rows = {
            task_id: await sources.rows(task_id, intervals_of(order) if task_id in report.row_sources else [covered])
            for task_id in report.reads
            if task_id != READY
        }
        return await asyncio.to_thread(_built, sources, order, rows, audiences)

    return await shared(company, (name, covered, repr(audiences)), now, work)


def _built(
    sources: Sources, order: Order, rows: dict[str, Rows | None], audiences: list[tuple[Style, list[str]]]
) -> Preview:
    # The columnar engine is slow to import, and most commands never need it.
    from jobs.reports.build import chart_of, facts_of

    report = sources.report
    facts, posts = facts_of(report, order, rows, sources.now), []
    for style, groups in audiences:
        wording = Wording(report, style, order, facts)
        chart = chart_of(wording).png() if facts.has_figures else None
        posts.append(Post(groups, style.language, write_message(wording, summary_of(wording).words), chart))
    causes = [*sources.causes, *([Text.same(without_paths(report, facts.fault))] if facts.fault else [])]
    wordings = {code: Wording(report, Style(language=code), order, facts) for code in catalogues.languages()}
    lines = {code: dict(_figures(wording)) for code, wording in wordings.items()}
    figures: dict[str, Text] = {key: Written({code: lines[code][key] for code in lines}) for key in lines["en"]}
    return Preview(
        wordings["en"].period, posts, figures, causes, list(_remarks(report, wordings["en"])), facts.has_figures
    )


def _figures(wording: Wording) -> Iterator[tuple[str, str]]:
    figures = wording.figures
    yield "period", wording.say(_FIGURE, label=_PERIOD, value=wording.dates)
    if not (figures and wording.facts.has_figures):
        return
    totals = {figures.lead: figures.total} | {name: total for name, (total, _change) in figures.measures.items()}
    for name, total in totals.items():
        measure = wording.measure(name)
        is_known = total.amount is not None and total.days_with_data
        words = (
            wording.exact(measure, total.amount or Decimal()) if is_known else wording.say(no_figure(measure, total))
        )
        yield f"measure {name}", wording.say(_FIGURE, label=wording.label(name), value=words)
    verdicts = {"targets": wording.target_verdict, "limits": wording.limit_verdict}
    yield from ((key, words) for key, words in verdicts.items() if words)


def _remarks(report: Report, wording: Wording) -> Iterator[Text]:
    facts = wording.facts
    # They may quote the values to which readers are limited.
    yield from () if report.own_rows else facts.doubts
    if report.post == "exceptions" and not has_news(report, wording.order, facts):
        yield _WITHHELD
    if report.reword:
        yield _REWORDED
