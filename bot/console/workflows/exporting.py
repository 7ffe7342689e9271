"""The records that a search finds, as a file to download."""

import asyncio
import math
import re

from aiohttp import web

from bot.console.pages import HEADERS
from bot.console.spreadsheets import as_csv, spreadsheet
from bot.console.visitor import Refused, Visitor
from bot.console.workflows.access import readable_workflow, readable_workflows
from bot.console.workflows.search import Search
from bot.console.workflows.sheet import Sheet
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES

MOST_ROWS = 50_000
_FORMATS = {
    "xlsx": (spreadsheet, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": (as_csv, "text/csv; charset=utf-8"),
}
_TOO_MANY = _("That is more than {most:,} requests, so nothing was exported. Choose a shorter period.")
_NO_SUCH_FORMAT = _("An export is either xlsx or csv. Choose one of them.")


async def form(visitor: Visitor) -> web.Response:
    today = visitor.now.astimezone(visitor.zone).date()
    return visitor.page(
        "workflows/export", workflows=readable_workflows(visitor), first=today.replace(day=1), last=today
    )


async def export(visitor: Visitor) -> web.Response:
    workflow, ending = readable_workflow(visitor), visitor.given.get("format", "xlsx")
    search = Search(workflow, visitor)
    if errors := search.all_errors + ([] if ending in _FORMATS else [_NO_SUCH_FORMAT]):
        raise Refused(400, SENTENCES.join(errors))
    if await search.surely_more_than(MOST_ROWS):
        raise Refused(400, _TOO_MANY.format(most=MOST_ROWS))

    sheet, scan = Sheet(workflow, search.columns, visitor), search.scan(most_work=math.inf)
    async for record in scan:
        if search.matches(record):
            sheet.add(record)
        if len(sheet) > MOST_ROWS:
            raise Refused(400, _TOO_MANY.format(most=MOST_ROWS))
    for run in scan.unread:
        sheet.add_unread(run.id, run.created_at, is_kept=run.is_kept)

    write, content_type = _FORMATS[ending]
    body = await asyncio.to_thread(write, sheet.headings(), sheet.rows())
    days = {edge: search.query[edge] for edge in ("first", "last") if edge in search.query}
    # What was searched for is people's own words, which the log keeps under no key of theirs.
    filters = sorted(search.query.keys() - days)
    await visitor.administer(
        "exported", workflow=workflow.name, **days, filters=filters, format=ending, runs=len(sheet)
    )
    name = re.sub(r"[^\w-]", "_", "-".join([workflow.name, *days.values()]), flags=re.ASCII)
    headers = {"Content-Type": content_type, "Content-Disposition": f'attachment; filename="{name}.{ending}"'}
    return web.Response(body=body, headers=HEADERS | headers)
