"""A workflow's runs for a period as a spreadsheet, for finance to reconcile."""

import asyncio
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from aiohttp import web

from bot.console import wording
from bot.console.pages import HEADERS
from bot.console.spreadsheets import Cell, spreadsheet
from bot.console.visitor import Refused, Visitor, not_found
from config.calendars import DAY
from config.text import Text
from engine.approvals.privacy import without
from engine.contracts.plan import Input
from engine.i18n import _
from engine.nlp.masking import MASK
from engine.run.state.run import Run
from engine.state.db.tables import runs

MOST_RUNS = 50_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NAMES_A_RECORD = re.compile(r"(?:^|_)(?:id|ref|reference|no|number)$|[a-z](?:Id|Ref|Reference|No|Number)$")
_NAMES_A_PERSON = re.compile(
    r"(?:account|acct|card|phone|mobile|passport|identity|security|insurance|(?:^|_)id)_?(?:no|number)$"
    r"|(?:national|tax)_?id$",
    re.IGNORECASE,
)
_FIRST = [
    _("Ref"),
    _("Requested"),
    _("Concluded"),
    _("Status"),
    _("Requester's id"),
    _("Requester"),
    _("Office"),
]
_LAST = [
    _("Approvers"),
    _("Writes"),
    _("Idempotency keys"),
    _("Outside references"),
    _("Turned down"),
]
_CURRENCY, _IN_BASE = (
    _("{label}: currency"),
    _("{label} in {base}"),
)


async def form(visitor: Visitor) -> web.Response:
    known, today = visitor.workspace.definitions.workflows, visitor.now.astimezone(visitor.zone).date()
    if not (workflows := [known[name] for name in visitor.reads if name in known]):
        raise Refused(403, wording.NEEDS_ROLE.format(role=visitor.workspace.settings.operators))
    return visitor.page("export", workflows=workflows, first=today.replace(day=1), last=today)


async def export(visitor: Visitor) -> web.Response:
    if (workflow := visitor.given.get("workflow", "")) not in visitor.reads:
        raise not_found()
    first, last = _period(visitor)
    since, until = (datetime.combine(day, time(), visitor.zone) for day in (first, last + DAY))
    wanted = (runs.c.workflow == workflow, runs.c.created_at >= since, runs.c.created_at < until)
    if await visitor.store.runs.count(*wanted) > MOST_RUNS:
        raise Refused(400, wording.TOO_MANY_RUNS.format(most=MOST_RUNS))
    found = (stored.run async for stored in visitor.store.runs.every(*wanted))
    rows = [_row(run, visitor) async for run in found if run.tasks or run.turned_down]
    start, end = ([heading.of(visitor.language) for heading in headings] for headings in (_FIRST, _LAST))
    # By name, since the workflow's inputs may have changed within the period.
    inputs = {key: heading for _, given, _ in rows for key, (heading, _) in given.items()}
    cells = [[*before, *(given.get(key, ("", None))[1] for key in inputs), *after] for before, given, after in rows]
    body = await asyncio.to_thread(spreadsheet, [*start, *inputs.values(), *end], cells)
    await visitor.administer("exported", workflow=workflow, first=first, last=last, runs=len(rows))
    name = re.sub(r"[^\w-]", "_", workflow, flags=re.ASCII)
    headers = HEADERS | {"Content-Disposition": f'attachment; filename="{name}-{first}-{last}.xlsx"'}
    return web.Response(body=body, content_type=_XLSX, headers=headers)


def _period(visitor: Visitor) -> tuple[date, date]:
    try:
        first, last = (date.fromisoformat(visitor.given.get(edge, "")) for edge in ("first", "last"))
    except ValueError:
        raise Refused(400, wording.BAD_PERIOD) from None
    if not date(1971, 1, 1) <= first <= last < date(2200, 1, 1):
        raise Refused(400, wording.BAD_PERIOD)
    return first, last


def _row(run: Run, visitor: Visitor) -> tuple[list[Cell], dict[str, tuple[str, Cell]], list[Cell]]:
    # One that its system turned down is listed as it was approved, whatever its requester is making of it now.
    plan = run.turned_down.plan if run.turned_down else run.plan
    approvers = run.turned_down.approvers if run.turned_down else run.approvers
    assert plan
    language, zone, contact = visitor.language, visitor.zone, run.contact
    times = [run.created_at.astimezone(zone), run.updated_at.astimezone(zone) if run.concluded else None]
    who = [run.principal.answerable, *([contact.name, contact.office] if contact else ["", ""])]
    inputs = {
        f"{name} {number}": (heading.of(language), cell)
        for name, given in plan.inputs.items()
        for number, (heading, cell) in enumerate(_cells(given, run, visitor))
    }
    lost = {name for name, state in run.tasks.items() if run.may_have_written(plan.task(name)) and not state.finished}
    writes = {
        name: state
        for name, state in run.tasks.items()
        if name in lost or (plan.task(name).is_write and state.call.tool)
    }
    made, answers = [], []
    for name, state in writes.items():
        outcome = "unknown" if state.call.uncertain or name in lost else state.status
        made.append(f"{name}: {wording.word(outcome).of(language)}")
        answers.append(state.call.submitted)
        if state.result and not state.result.error_code:
            answers.append(state.result.data)
    references = dict.fromkeys(found for data in answers for found in _references(data))
    last: list[Cell] = [
        ", ".join(f"{person.name} ({person.id})" for person in approvers),
        "; ".join(made),
        "; ".join(map(run.idempotency_key, writes)),
        "; ".join(found for found in references if not any(str(secret) in found for secret in run.secrets)),
        without(run.turned_down.reason.of(language), run.secrets) if run.turned_down else "",
    ]
    status = "turned_down" if run.turned_down and not run.concluded else run.status
    return [run.id, *times, wording.word(status).of(language), *who], inputs, last


def _cells(given: Input, run: Run, visitor: Visitor) -> Iterator[tuple[Text, Cell]]:
    match given.value:
        case _ if given.is_sensitive:
            yield given.label, MASK
        case {"amount": Decimal() as amount, "currency": str(currency), "base": Decimal() as base}:
            yield given.label, amount
            yield _CURRENCY.format(label=given.label), currency
            yield _IN_BASE.format(label=given.label, base=visitor.workspace.settings.currencies.base), base
        # A cell has no zone, so all of a sheet's times are on its reader's clock.
        case datetime() as moment:
            yield given.label, moment.astimezone(visitor.zone)
        case Decimal() | date() as value:
            yield given.label, value
        case _:
            yield given.label, without(given.shown.of(visitor.language), run.secrets)


def _references(data: Any, depth: int = 2) -> Iterator[str]:
    """What a system called the record that it made."""
    for key, value in data.items() if isinstance(data, dict) else []:
        if isinstance(value, str | int) and _NAMES_A_RECORD.search(key) and not _NAMES_A_PERSON.search(key):
            yield f"{key}={value}"
        elif depth:
            yield from _references(value[0] if isinstance(value, list) and value else value, depth - 1)
