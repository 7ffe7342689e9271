"""A workflow's requests as a table."""

from aiohttp import web

from bot.console.visitor import Visitor
from bot.console.workflows.access import readable_workflow
from bot.console.workflows.columns import former_columns
from bot.console.workflows.figures import Tally
from bot.console.workflows.search import STATUSES, Search
from bot.console.workflows.showing import helpers_for
from engine.records.record import RequestRecord

PAGE = 50
# Once the page is full, so much more work goes into counting the rest.
_MOST_COUNTING = 5000
_MOST_SUGGESTED = 100


async def table(visitor: Visitor) -> web.Response:
    workflow = readable_workflow(visitor)
    search, before = Search(workflow, visitor), visitor.given.get("before")
    # Only a tool knows some choices, so those that requests have are offered.
    suggested: dict[str, set[str]] = {one.name: set() for one in search.columns if one.kind in ("choice", "choices")}
    values = helpers_for(workflow, visitor)
    values.update(search=search, statuses=STATUSES, suggested=suggested)
    if search.all_errors:
        return visitor.page("workflows/records", 400, **values)

    scan, tally, is_counted = search.scan(before), Tally(visitor.workspace.settings.currencies.base), True
    found: list[RequestRecord] = []
    async for record in scan:
        for name, codes in suggested.items():
            if record.was_submitted and name in record.fields and len(codes) < _MOST_SUGGESTED:
                codes.update(record.fields[name].codes)
        if search.matches(record):
            tally.add(record)
            found += [record] if len(found) < PAGE else []
        if tally.count > PAGE and scan.work > _MOST_COUNTING:
            is_counted = False
            break
    last = found[-1] if tally.count > PAGE else scan.stopped_at
    return visitor.page(
        "workflows/records",
        **values,
        records=found,
        columns=search.columns + former_columns(search.columns, found, visitor),
        tally=tally,
        is_counted=is_counted and not scan.stopped_at,
        has_more=tally.count > PAGE,
        scan=scan,
        older=last and search.query | {"before": last.id},
    )
