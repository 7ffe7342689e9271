"""The pages that list a report's parts, and its preview."""

import asyncio
import base64
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from aiohttp import web

from bot.console.designer.editing import filled
from bot.console.designer.frame import DeskView, framed
from bot.console.visitor import Visitor
from bot.designer.desk import Desk
from bot.designer.files import Files
from bot.designer.reports import alerts, dimensions, measures, sections
from bot.designer.reports.context import ReportFile
from bot.designer.reports.effects import firings_of
from bot.designer.reports.preview import preview_of, shared
from bot.designer.reports.sources import Sources
from bot.designer.reports.subject import ReportSubject
from bot.designer.summary import settings_of
from bot.designer.working_copy import Invalid
from config.calendars import DAY
from config.text import Text
from engine.i18n import _, pgettext
from jobs.reports.orders import today_for
from jobs.reports.period import MAX_DAYS, Period

_EARLIEST = date(1970, 1, 1)
_NO_PERIOD = _("Choose a first day and a last day that is not before it. They may span three years, up to today.")


class Listed(NamedTuple):
    heading: Text
    about: Text
    keys: Callable[[ReportFile], Iterable[str]]
    # The panels that add one, by their keys.
    adding: dict[str, Text]


_LISTS = {
    measures.TAB: [
        Listed(
            pgettext("report", "Measures"),
            _("A measure is a figure that is worked out from the source's rows."),
            measures.keys,
            measures.ADDING,
        ),
        Listed(
            pgettext("report", "Dimensions"),
            _("A dimension is a column by which figures can be split."),
            dimensions.keys,
            dimensions.ADDING,
        ),
    ],
    sections.TAB: [
        Listed(pgettext("report", "Sections"), _("The message and the chart are made of these."), sections.keys, {})
    ],
    alerts.TAB: [
        Listed(
            pgettext("report", "Alerts"),
            _("An alert watches one measure between the report's posts."),
            alerts.keys,
            alerts.ADDING,
        )
    ],
}


def _listing(tab: str) -> DeskView:
    def draw(visitor: Visitor, desk: Desk) -> web.Response:
        files, subject = Files(desk.copy), ReportSubject(desk.copy.subject.name)
        lists = [
            (listed, {key: filled(files, key).panel for key in listed.keys(subject.context(files))})
            for listed in _LISTS[tab]
        ]
        return framed(visitor, desk, "report", tab, lists=lists, settings_of=settings_of)

    return lambda visitor, desk: asyncio.to_thread(draw, visitor, desk)


async def _settings(visitor: Visitor, desk: Desk) -> web.Response:
    form = await asyncio.to_thread(filled, Files(desk.copy), "settings")
    return framed(visitor, desk, "whole", "settings", form=form)


async def _preview(visitor: Visitor, desk: Desk) -> web.Response:
    copy, store, now = desk.copy, visitor.store, visitor.now
    workspace, name = copy.company.workspace, copy.subject.name
    report = workspace.definitions.reports[name]
    today = today_for(workspace, report, now)
    try:
        period = _period(visitor, today)
    except Invalid as invalid:
        return framed(
            visitor, desk, "preview", "preview", 422, preview=None, firings=[], error=invalid.words, today=today
        )
    preview = await preview_of(copy.company, name, store, now, visitor.language, period)
    # Each alert reads a week of rows, so they are left out beside the pages that are not about them.
    watched = report.alerts if visitor.given.get("alerts") != "no" else {}
    firings = [await firings_of(copy, alert, store, now) for alert in watched]
    values = {"preview": preview, "firings": firings, "error": None, "today": today, "base64": base64.b64encode}
    return framed(visitor, desk, "preview", "preview", 200, **values)


def _period(visitor: Visitor, today: date) -> Period | None:
    """None for the report's latest. Raises Invalid."""
    first, last = visitor.given.get("first", ""), visitor.given.get("last", "")
    if not (first or last):
        return None
    try:
        period = Period(date.fromisoformat(first or last), date.fromisoformat(last or first) + DAY)
    except (ValueError, OverflowError):
        raise Invalid(_NO_PERIOD) from None
    if period.start < _EARLIEST or period.last_day > today or period.length.days > MAX_DAYS:
        raise Invalid(_NO_PERIOD)
    return period


def with_columns(view: DeskView) -> DeskView:
    """For the panels that offer the columns which the sources really have."""

    async def handle(visitor: Visitor, desk: Desk) -> web.Response:
        live, name, part = desk.copy.live, desk.copy.subject.name, visitor.given.get("part", "")
        if part.startswith(("measures/", "figures/", "value", "dimensions/+")):
            sources = Sources(live, name, visitor.store, visitor.now)
            columns = await shared(live, (name, "columns"), visitor.now, sources.columns)
            desk.copy = replace(desk.copy, subject=ReportSubject(name, columns))
        return await view(visitor, desk)

    return handle


PAGES: dict[str, DeskView] = {**{tab: _listing(tab) for tab in _LISTS}, "settings": _settings, "preview": _preview}
