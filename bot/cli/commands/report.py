"""`errand report run` and `errand report reissue`."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path

from bot.cli.languages import known_language
from bot.cli.output import CommandFailed, WrongUsage, print_error, print_json, write_files
from bot.cli.pretending import refuse_on_real_state
from bot.cli.stores import store_of
from bot.company import Company, load_company
from bot.wiring import start_dry_run
from config.calendars import DAY
from config.catalogues import SOURCE_LANGUAGE
from config.problems import suggest
from config.reports import Report
from engine.contracts.edition import Style
from engine.contracts.plan import Plan
from engine.contracts.ports import Artifacts, Channel
from engine.contracts.request import Job, Principal
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.run.state.run import Run
from engine.runtime.clocks import SystemClock
from engine.state.store import Store
from jobs.reports.orders import order_for
from jobs.reports.period import Period
from jobs.reports.planning import CHART_FILE, plan_again, plan_report
from jobs.reports.subscriptions import subscriptions_to
from jobs.reports.timing import usual_period

_NEEDED_LATER = ("jobs.reports.build", "jobs.reports.drawing")


def report_called(company: Company, name: str) -> Report:
    reports = company.workspace.definitions.reports
    if name not in reports:
        raise WrongUsage(f"There is no report `{name}`. {suggest(name, reports, otherwise='Or add it to reports/.')}")
    return reports[name]


async def run_report(
    root: Path,
    name: str,
    day: date | None,
    last: date | None,
    pretended: datetime | None,
    out: Path | None,
    language: str | None,
    *,
    send: bool,
    as_json: bool,
) -> None:
    company = load_company(root)
    workspace, report = company.workspace, report_called(company, name)
    owner, now = workspace.directory.get(report.owner), pretended or datetime.now(UTC)
    period = Period(day, (last or day) + DAY) if day else usual_period(workspace, report, now)
    style = Style(language=known_language(language or (owner.language if owner else SOURCE_LANGUAGE)))
    async with store_of(root) if send else contextlib.nullcontext() as archive:
        if archive and pretended:
            await refuse_on_real_state(archive, workspace.settings)
        subscribed = subscriptions_to(workspace, report, await archive.subscriptions.all()) if archive else {}
        destinations = [group.destination for group in subscribed.values() if group.state == "on"]
        if send and not destinations:
            raise CommandFailed(f"`{name}` has no groups to be sent to. Add `to:` to its file.")
        details = {"destinations": destinations, "own_style": style}
        order = order_for(workspace, report, period, "sent_by_hand", **details)
        run, files = await _carry_out(company, plan_report(workspace, report, order), now, archive)
    if out and files:
        # A report without a chart must not sit beside the chart of an earlier one.
        with contextlib.suppress(OSError):
            (out / CHART_FILE).unlink()
    _tell(run, write_files(files, out) if out else [], period.first_day, as_json=as_json)


async def reissue_report(root: Path, issue_id: str, reason: str, pretended: datetime | None, *, as_json: bool) -> None:
    company, now = load_company(root), pretended or datetime.now(UTC)
    async with store_of(root) as archive:
        if pretended:
            await refuse_on_real_state(archive, company.workspace.settings)
        stored = await archive.issues.get(issue_id)
        if not (stored and stored.issue.order.destinations and stored.issue.state != "waiting"):
            raise CommandFailed(f"No issue `{issue_id}` was posted. `errand report issues` lists them.")
        if stored.replaced_by:
            raise CommandFailed(f"`{issue_id}` has been replaced by `{stored.replaced_by}`. Reissue that one.")
        report = report_called(company, stored.issue.order.report)
        plan = plan_again(company.workspace, report, stored.issue, "correction", reason=reason)
        run, _ = await _carry_out(company, plan, now, archive)
    _tell(run, [], stored.issue.order.start, as_json=as_json)


@contextlib.asynccontextmanager
async def _channels(company: Company, *, posts: bool) -> AsyncIterator[Callable[[Artifacts], list[Channel]]]:
    # The platforms' libraries are slow to import, and a report that is only written to files needs none.
    if not posts:
        yield lambda _files: []
        return
    from adapters.mail.channel import MailChannel
    from bot.messengers import messengers_of, open_platforms

    workspace, tools = company.workspace, company.tools(Bus(RecentCalls(SystemClock())), None)
    async with open_platforms(workspace.settings) as platforms:

        def channels(files: Artifacts) -> list[Channel]:
            mail = MailChannel(lambda: workspace, tools.call, files)
            return [*messengers_of(workspace, platforms, files, exclusive=False).channels, mail]

        yield channels


async def _carry_out(
    company: Company, plan: Plan, now: datetime, archive: Store | None
) -> tuple[Run, dict[str, bytes]]:
    """The run, and its files in the style that was asked for."""
    async with (
        _channels(company, posts=archive is not None) as channels,
        start_dry_run(company, now, channels, archive=archive) as dry_run,
    ):
        # The engine and the drawing are loaded while the source is read, which mostly leaves Python idle.
        loading = asyncio.gather(*(asyncio.to_thread(import_module, name) for name in _NEEDED_LATER))
        # With no owner, whoever typed the command hears the outcome, and nobody is messaged.
        await dry_run.submit(Job(id=secrets.token_hex(8), principal=Principal(kind="command", id="report"), plan=plan))
        await loading
        # Retries fall due at once on the virtual clock.
        await dry_run.queue.run_until(now + timedelta(days=1))
        (run,), kept = await dry_run.store.runs.search(1), archive or dry_run.store
        stored = await kept.issues.get(run.id)
        style = stored and stored.issue.order.own_style
        files = stored.issue.files[style.key] if stored and style else []
        return run, {file.name: await kept.artifacts.read(file) for file in files}


def _tell(run: Run, files: list[str], day: date, *, as_json: bool) -> None:
    sent = [name.removeprefix("notify_") for name, data in run.results.items() if data and name.startswith("notify_")]
    fault = (run.results.get("report") or {}).get("fault")
    errors = [*run.errors, *([fault] if fault else [])]
    warnings = [warning.en.replace(f" {fault}", "") if fault else warning.en for warning in run.warnings]
    if as_json:
        told = {"files": files, "sent": sent, "warnings": warnings, "errors": errors}
        print_json({"status": "partly_done" if fault else run.status, "date": str(day)} | told)
    else:
        print("\n".join([*files, *(f"Sent to {group}" for group in sent)]))
    for warning in warnings:
        print_error(f"warning: {warning}")
    if errors or run.status != "done":
        raise CommandFailed("\n".join(f"error: {error}" for error in errors))
