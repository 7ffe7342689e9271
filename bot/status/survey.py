"""The problems that the database shows, and so every worker alike. It reads only what is open, failed or recent."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from datetime import datetime, timedelta
from functools import partial

from bot.status.history import DAY
from bot.status.holdups import Holdups
from bot.wiring import Running
from config.text import Text
from engine.contracts.envelope import Passage
from engine.contracts.health import SPAN, ToolStanding
from engine.contracts.status import Area, Backlog, Problem, Severity
from engine.faults import describe_fault
from engine.i18n import _
from engine.i18n.formats import show_age
from engine.state.repositories.switches import FAILURES_SEEN
from jobs.alerts.overview import alert_standings
from jobs.reports.overview import overdue_reports
from ontology.causes import causal_graph

log = logging.getLogger(__name__)

_LATE, VERY_LATE = timedelta(minutes=1), timedelta(minutes=10)
# A server that has just started has yet to check its alerts.
_SETTLING_SECONDS = 120
_DELIVERIES, _REPORTS = "/console/deliveries", "/console/reports"

_UNSURVEYED = Problem(
    key="survey",
    area="workers",
    severity="pending",
    title=_("Messages, tools and reports have not been checked yet"),
    fix=_("Wait a few seconds."),
)
_FAULTY = Problem(
    key="survey",
    area="workers",
    severity="attention",
    title=_("Messages, tools and reports could not be checked"),
    fix=_("The server's log names the cause."),
)
_UNHANDLED = _("Received messages wait to be handled: {count:,}")
_UNHANDLED_FIX = _("Mend the database and the messengers first. If they are well, read the server's log.")
_UNSENT = _("Messages wait to be sent: {count:,}")
_UNSENT_FIX = _("See what they wait for. They go out by themselves once their messenger takes them.")
_OLDEST = _("The oldest has waited for {age}.")
_UNDELIVERED = _("Messages did not arrive, or may not have: {count:,}")
_UNDELIVERED_FIX = _("Mend each reason and send the message again, or mark them as seen.")
_TOOL_FAILS = _("The tool “{tool}” is failing")
_TOOL_FAILED = _("The last call to the tool “{tool}” failed")
_TOOL_FIX = _("Check its system, and the tool with `errand doctor`. This ends when its calls succeed again.")
_ERROR = _("The error was {code}: {symptom}.")
_PAUSED = _("Writes are paused")
_PAUSED_FIX = _("Approved requests wait until you resume the writes.")
_OVERDUE = _("The report “{report}” is overdue")
_OVERDUE_BY = _("It was due {age} ago.")
_OVERDUE_FIX = _("See which group did not get it. Mend the reason, and post it with `errand report run NAME --send`.")
_INCOMPLETE = _("The latest “{report}” lacks data")
_INCOMPLETE_FIX = _("See the reason, and mend its source. `errand report reissue` posts a correction.")
_FIRING = _("The alert {alert} is firing")
_FIRING_FIX = _("Check that whoever gets it has acknowledged it.")
_BLIND = _("The alert {alert} cannot be checked")
_BLIND_FIX = _("Check its report's source. Until then it cannot fire.")


class Survey:
    def __init__(self, running: Running) -> None:
        self._running, self._began = running, time.monotonic()
        self._holdups, self._in_turn = Holdups(running.store), asyncio.Lock()
        self._found = [_UNSURVEYED]
        self._outbox, self._taken_at = Backlog(0, None), running.clock.now()
        # A line for each area, for when it is well.
        self.summaries: dict[Area, Text] = {}

    def problems(self, *, is_a_messenger_down: bool) -> list[Problem]:
        found, outbox, now = [*self._found, *self._of_pauses()], self._outbox, self._running.clock.now()
        if outbox.oldest and (is_a_messenger_down or self._taken_at - outbox.oldest > _LATE):
            found.append(_of_backlog("unsent", outbox, now, _UNSENT, _UNSENT_FIX, _DELIVERIES))
        return found

    async def take(self) -> None:
        async with self._in_turn:
            now, found = self._running.clock.now(), []
            try:
                for part in (self._of_messages, self._of_tools, self._of_reports, self._of_alerts):
                    found += [problem async for problem in part(now)]
                self._found = [*found, *await self._holdups.problems()]
            except Exception as error:  # noqa: BLE001 - The status must open, and not with what was found earlier.
                if _FAULTY not in self._found:
                    log.error("Looking for problems failed: %s", describe_fault(error))
                self._found = [*found, _FAULTY]
            else:
                self.summaries["incidents"] = _("No request is held up by a fault.")

    def _of_pauses(self) -> Iterator[Problem]:
        if pauses := self._running.store.switches.pauses:
            names = [Text.same(name) for name in pauses if "" not in pauses]
            yield _problem("tools", None, "paused", "attention", _PAUSED, _PAUSED_FIX, *names)

    async def _of_messages(self, now: datetime) -> AsyncIterator[Problem]:
        store = self._running.store
        inbox, outbox = await store.events.backlog(), await store.deliveries.backlog()
        self._outbox, self._taken_at = outbox, now
        if inbox.oldest and now - inbox.oldest > _LATE:
            yield _of_backlog("unhandled", inbox, now, _UNHANDLED, _UNHANDLED_FIX)
        seen = store.switches.values.get(FAILURES_SEEN)
        reasons = await store.deliveries.failures(max(now - DAY, datetime.fromisoformat(seen) if seen else now - DAY))
        if reasons:
            title, commonest = _UNDELIVERED.format(count=reasons.total()), reasons.most_common(3)
            details = [Text.same(reason) for reason, _count in commonest]
            yield _problem("messages", _DELIVERIES, "undelivered", "attention", title, _UNDELIVERED_FIX, *details)
        queued = _("Queued: {received:,} received, {outgoing:,} outgoing")
        self.summaries["messages"] = queued.format(received=inbox.size, outgoing=outbox.size)

    async def _of_tools(self, now: datetime) -> AsyncIterator[Problem]:
        names = [spec.name for spec in self._running.company.registry.specs() if not spec.is_off]
        standings: list[ToolStanding] = []
        for name in names:
            standing, last = await self._running.store.calls.standing_of(name, now - DAY)
            standings.append(standing)
            if last and standing in ("sick", "last_failed"):
                # One that is seldom called may have been mended since.
                severity: Severity = "broken" if standing == "sick" and now - last.at < SPAN else "attention"
                title = (_TOOL_FAILS if standing == "sick" else _TOOL_FAILED).format(tool=name)
                error = await asyncio.to_thread(self._error_of, last)
                yield _problem("tools", f"/console/tools#{name}", f"tool:{name}", severity, title, _TOOL_FIX, error)
        called = len(standings) - standings.count("idle")
        self.summaries["tools"] = _("Called in the last day: {called} of {count}").format(
            called=called, count=len(names)
        )

    def _error_of(self, call: Passage) -> Text:
        graph = causal_graph(self._running.company.workspace.causes)
        symptom = graph.symptom_of(call.tool, [code for code in (call.code, call.error_code) if code])
        return _ERROR.format(code=call.error, symptom=symptom.label) if symptom else Text.same(call.error or "")

    async def _of_reports(self, now: datetime) -> AsyncIterator[Problem]:
        store, workspace = self._running.store, self._running.company.workspace
        overdue, problem = await overdue_reports(workspace, store, now), partial(_problem, "reports", _REPORTS)
        for name, report in workspace.definitions.reports.items():
            newest = [stored.issue for stored in await store.issues.standing(name, None, limit=1)]
            if (late := overdue.get(name, timedelta(0))) > VERY_LATE:
                postings = (await store.issues.last_postings(name)).items()
                reasons = [
                    f"{group}: {last.reason}" for group, last in postings if last.status != "sent" and last.reason
                ]
                details = [_OVERDUE_BY.format(age=show_age(round(late.total_seconds()))), *map(Text.same, reasons[:5])]
                title = _OVERDUE.format(report=report.title)
                yield problem(f"overdue:{name}", "attention", title, _OVERDUE_FIX, *details)
            if newest and newest[0].state == "incomplete" and newest[0].at > now - DAY:
                title = _INCOMPLETE.format(report=report.title)
                yield problem(f"incomplete:{name}", "attention", title, _INCOMPLETE_FIX, newest[0].gaps)
        self.summaries["reports"] = _("On a schedule: {count}").format(count=len(overdue))

    async def _of_alerts(self, now: datetime) -> AsyncIterator[Problem]:
        alerts = await alert_standings(self._running.company.workspace, self._running.store, now)
        has_settled, problem = time.monotonic() - self._began > _SETTLING_SECONDS, partial(_problem, "alerts", _REPORTS)
        for alert in alerts:
            name = f"{alert.watch.report.name}/{alert.watch.name}"
            if alert.standing == "firing":
                yield problem(f"firing:{name}", "attention", _FIRING.format(alert=name), _FIRING_FIX)
            if alert.fault or (alert.standing == "unchecked" and has_settled):
                details = [Text.same(alert.fault)] if alert.fault else []
                yield problem(f"blind:{name}", "attention", _BLIND.format(alert=name), _BLIND_FIX, *details)
        checked = sum(alert.standing != "unchecked" for alert in alerts)
        self.summaries["alerts"] = _("Checked: {checked} of {count}").format(checked=checked, count=len(alerts))


def _of_backlog(key: str, backlog: Backlog, now: datetime, title: Text, fix: Text, link: str | None = None) -> Problem:
    age = now - (backlog.oldest or now)
    severity: Severity = "broken" if age > VERY_LATE else "attention"
    oldest = _OLDEST.format(age=show_age(round(age.total_seconds())))
    return _problem("messages", link, key, severity, title.format(count=backlog.size), fix, oldest)


def _problem(
    area: Area, link: str | None, key: str, severity: Severity, title: Text, fix: Text, *details: Text
) -> Problem:
    return Problem(key=key, area=area, severity=severity, title=title, fix=fix, details=list(details), link=link)
