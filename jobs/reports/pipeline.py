"""The two built-in tools of a report's run: the one that builds and keeps an issue, and the one that posts it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from config.definitions import Definitions
from config.reports import READY, Report
from config.text import Text
from config.tools.base import ToolSpec
from engine.contracts.delivery import Attachment, Delivery, Message
from engine.contracts.edition import Destination, Order, Queried, ReportEdition
from engine.contracts.ports import Clock, Outbox
from engine.contracts.request import conversation_of
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.references import References
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.state.crypto.keyring import SYSTEM
from engine.state.repositories.editions import Posting
from engine.state.store import Store
from jobs.reports.caveats import Facts, alerts_on, gaps_in, has_news
from jobs.reports.period import Period
from jobs.reports.planning import BUILD, NOTIFY, args_for, source_tools
from jobs.reports.why_clicks import why_card

_FIRST_RETRY, _SLOWEST_RETRY, _RETRY_FOR = timedelta(minutes=5), timedelta(hours=2), timedelta(days=3)
_WILL_FOLLOW = _("An update is posted if the data comes within three days.")
_IN_CHAT, _BY_MAIL = (".png", ".xlsx"), (".html",)
_NO_NEWS = {"is_news": False, "alert": Text.same("").variants}


def next_try(report: Report, issue: ReportEdition, now: datetime) -> datetime | None:
    """Ever more slowly: after half the time so far."""
    if issue.state == "waiting" and report.ready:
        return now + report.ready.every
    if issue.state not in ("incomplete", "waiting") or not issue.order.destinations or now - issue.at > _RETRY_FOR:
        return None
    # The next window comes sooner than an update would.
    if issue.order.window:
        return None
    return now + min(max((now - issue.at) / 2, _FIRST_RETRY), _SLOWEST_RETRY)


@dataclass(frozen=True)
class BuildReport:
    definitions_at: Callable[[str], Awaitable[Definitions]]
    references: References
    # Where issues are kept. A command's run is on scratch state, and what it posts is still kept.
    archive: Store
    clock: Clock
    reword: Callable[[str], Awaitable[str]]
    spec: ToolSpec = BUILD

    async def __call__(self, call: Call) -> object:
        # The columnar engine is slow to import, and most commands never need it.
        from jobs.reports.build import facts_of

        order, definitions = await self._order_of(call), await self.definitions_at(call.snapshot)
        report, now = definitions.reports[order.report], self.clock.now()
        given = {task_id: call.args[task_id] for task_id in report.reads if task_id != READY}
        rows = {
            name: result and await self.references.rows_of(result["rows_ref"], call.principal)
            for name, result in given.items()
        }
        facts = await asyncio.to_thread(facts_of, report, order, rows, now)
        earlier = await self.archive.issues.get(order.replaces) if order.replaces else None
        trouble = facts.trouble if call.args.get("ready", True) else "not_ready"
        facts = replace(facts, trouble=trouble, replaced=earlier.issue if earlier else None)
        issue = _issue(call, report, order, facts)
        if earlier and not _improves(issue, earlier.issue):
            # A correction that lacks figures would replace something with nothing.
            return _dropped(order, facts.fault or issue.gaps.en)
        if issue.state == "waiting":
            await self.archive.issues.add(issue, next_try(report, issue, now))
            return _NO_NEWS
        messages, files = await self._written(issue, report, facts)
        queries = [await self._kept(issue, definitions, task_id, found) for task_id, found in rows.items()]
        # Only now, so that after a build that fails the earlier issue still stands, and is tried again.
        if earlier and not await self.archive.issues.replace(earlier.issue.id, issue.id):
            return _dropped(order, "it has been replaced already")
        again = next_try(report, issue, now)
        await self.archive.issues.add(issue.model_copy(update={"files": files, "queries": queries}), again)
        if issue.state != "withheld":
            await self.archive.issues.stop_completing_those_like(issue)
        alerts = [text for text in (issue.gaps, *alerts_on(order, facts)) if text.en]
        alert = SENTENCES.join([*alerts, _WILL_FOLLOW] if again else alerts)
        result = {"is_news": issue.state != "withheld", "alert": alert.variants, "fault": facts.fault}
        for style in order.group_styles.values():
            result["answer_in_group"] = messages[style.key]
        return result | {"messages": messages, "answer": order.own_style and messages[order.own_style.key]}

    async def _order_of(self, call: Call) -> Order:
        """Of the groups' styles, it keeps only that of the group in which the report was asked for."""
        order = Order.model_validate(call.args["order"])
        stored = await self.archive.runs.get(call.run_id) if order.group_styles else None
        here = stored and stored.run.place and conversation_of(stored.run.place)
        styles = {group_id: style for group_id, style in order.group_styles.items() if group_id == here}
        return order.model_copy(update={"group_styles": styles})

    async def _written(
        self, issue: ReportEdition, report: Report, facts: Facts
    ) -> tuple[dict[str, Any], dict[str, list[Attachment]]]:
        from jobs.reports.build import build_report
        from jobs.reports.summary import summary_of
        from jobs.reports.wording import Wording

        messages, files, order = {}, {}, issue.order
        for style in order.styles:
            wording = Wording(report, style, order, facts)
            summary = summary_of(wording)
            reworded = await self.reword(summary.words) if report.reword and summary.words else ""
            built = await asyncio.to_thread(
                build_report, wording, reworded if summary.says_the_same(reworded) else summary.words
            )
            files[style.key] = saved = [
                await self.archive.artifacts.save(f"issues/{issue.id}/{style.key}/{name}", name, content, SYSTEM)
                for name, content in built.files.items()
            ]
            # In a chat's list of files, each needs a name that says which it is.
            stem = f"{report.name}-{Period.of(order).last_day}-{issue.id}"
            in_chat, by_mail = (
                [
                    file.model_copy(update={"name": stem + end})
                    for end in ends
                    for file in saved
                    if file.name.endswith(end)
                ]
                for ends in (_IN_CHAT if facts.has_figures else (), _BY_MAIL)
            )
            card = why_card(issue.id, style.language) if summary.words and report.all_dimensions else None
            message = built.message.model_copy(update={"attachments": in_chat, "mailed_too": by_mail, "card": card})
            messages[style.key] = message.model_dump(mode="json")
        return messages, files

    async def _kept(self, issue: ReportEdition, definitions: Definitions, task_id: str, rows: Rows | None) -> Queried:
        report = definitions.reports[issue.order.report]
        tool = source_tools(definitions)[report.tool_for(task_id)]
        kept = rows and await self.archive.artifacts.save(
            f"issues/{issue.id}/{task_id}", task_id, rows.packed(), SYSTEM
        )
        query = getattr(tool, "sql", None) or report.reads[task_id].promql or report.reads[task_id].file
        args = args_for(report, issue.order, task_id)
        return Queried(
            task_id=task_id, tool=tool.name, query=query, args=args, rows=kept, count=rows.count if rows else 0
        )


def _issue(call: Call, report: Report, order: Order, facts: Facts) -> ReportEdition:
    gaps, is_scheduled = gaps_in(report, facts), order.kind == "scheduled"
    may_wait = is_scheduled and report.ready and order.due and facts.now < order.due + report.ready.wait
    has_nothing_to_say = is_scheduled and report.post == "exceptions" and not has_news(report, order, facts)
    if facts.awaits_data(report):
        state = "waiting" if may_wait and facts.trouble == "not_ready" else "incomplete"
    else:
        state = "withheld" if has_nothing_to_say else "complete"
    return ReportEdition(
        id=call.run_id,
        at=facts.now,
        order=order,
        snapshot=call.snapshot,
        state=state,
        total=facts.figures.total.amount if facts.figures and facts.has_figures else None,
        gaps=SENTENCES.join(gaps),
        fault=facts.fault,
    )


def _dropped(order: Order, reason: str) -> object:
    if order.kind == "correction":
        raise ToolFailure(ErrorCode.REJECTED, reason)
    return _NO_NEWS


def _improves(issue: ReportEdition, earlier: ReportEdition) -> bool:
    if earlier.state == "waiting":
        return issue.state != "waiting"
    is_first_figure = earlier.total is None or issue.order.kind == "correction"
    return issue.state == "complete" or (issue.total is not None and is_first_figure)


@dataclass(frozen=True)
class NotifyGroup:
    outbox: Outbox
    archive: Store
    clock: Clock
    spec: ToolSpec = NOTIFY

    async def __call__(self, call: Call) -> object:
        destination, message = Destination.model_validate(call.args["destination"]), Message(**call.args["message"])
        slot = message.card.id if message.card else None
        delivery = Delivery(id=call.idempotency_key, to=destination.to, message=message, slot=slot)

        async def note(status: str, reason: str | None) -> None:
            posting = Posting(call.run_id, self.clock.now(), status, reason)
            await self.archive.issues.note_posting(call.args["report"], destination.name, delivery.id, posting)

        await note("sending", None)
        status, reason = await self.outbox.deliver(call, delivery)
        await note(status, reason or None)
        if status != "sent":
            raise ToolFailure(ErrorCode.UNDELIVERED if status == "failed" else ErrorCode.UNCONFIRMED, reason)
        return {"delivery": delivery.id}
