"""Connecting as a server would, where no server is in the way, and running the check on each of a person's channels."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from aiohttp import web

from adapters import registry
from adapters.base import Adapter, Wiring
from adapters.connection import Connection
from adapters.findings import DEADLINE_SECONDS, Finding, Status, failure
from adapters.registry import Messenger
from bot.cli.commands.plan import person_called
from bot.cli.doctor.command import contained, print_findings
from bot.cli.doctor.live.inbox import LiveInbox
from bot.cli.doctor.live.record import Record
from bot.cli.doctor.live.samples import Files
from bot.cli.doctor.live.trial import Terms, Trial
from bot.cli.doctor.platforms import BEST_FIRST
from bot.cli.output import CommandFailed, print_error
from bot.company import load_company
from bot.messengers import open_platforms
from config.messengers import credentials_hint
from config.settings import Http
from config.workspace import Workspace, is_being_served
from engine.contracts.delivery import TryLater

_STOP_THE_SERVER = (
    "Stop `errand serve` for the few minutes that this takes, or use a test app with its own credentials."
)
_STOPS = (signal.SIGINT, signal.SIGTERM)


async def run_live(
    root: Path, person_id: str, *, patience: float, record_to: Path | None, connect_bot: bool, as_json: bool
) -> bool:
    # The adapters would log each outage that the findings already tell of.
    logging.getLogger("adapters").addHandler(logging.NullHandler())
    company = load_company(root)
    terms = Terms(person_called(company, person_id), Files(), Record(), patience, asyncio.Event())
    # Now, so that nobody answers every card for a record that cannot be kept.
    _write(record_to, "", "a")
    if is_being_served(root):
        cause = "A server is running on this workspace. It and this check would take each other's messages."
        return print_findings([Finding("Live check", "failed", cause, _STOP_THE_SERVER)], as_json=as_json)
    with _stopped_by_signals(terms.stop):
        findings = await _check(company.workspace, terms, connect_bot)
    if terms.stop.is_set():
        findings.append(Finding("Live check", "failed", "It was stopped before its end.", "Run it again."))
    findings.sort(key=lambda finding: BEST_FIRST.index(finding.status))
    ok = print_findings(findings, as_json=as_json)
    _write(record_to, terms.record.as_json(), "w")
    return ok


async def _check(workspace: Workspace, terms: Terms, connect_bot: bool) -> list[Finding]:
    settings, person = workspace.settings, terms.person
    traces = {
        messenger.name: terms.record.trace(messenger.name, settings.section(messenger.settings).urls_in_use)
        for messenger in registry.messengers()
    }
    async with open_platforms(settings, traces=traces) as platforms, AsyncExitStack() as stack:
        lines = [
            _Line(messenger, platforms[messenger.name], workspace, terms, connect_bot)
            for messenger in registry.messengers()
        ]
        findings = [finding for line in lines for finding in line.left_out]
        lines = [line for line in lines if line.trials]
        if not (lines or any(finding.status == "failed" for finding in findings)):
            fix = f"Fill in their account in people.csv, and set {credentials_hint()}."
            findings.append(Finding(person.id, "failed", "They have no account on a connected platform.", fix))
        if called := [line for line in lines if line.needs_callbacks]:
            try:
                await stack.enter_async_context(_listening(settings.http, called))
            except _NoPort as trouble:
                return [*findings, Finding("Callbacks", "failed", *trouble.args)]
        found = await asyncio.gather(*(contained(line.messenger.title, line.check()) for line in lines))
    return findings + [finding for own in found for finding in own]


class _Line:
    """One messenger, with a trial for each of its channels that reaches the person."""

    def __init__(
        self, messenger: Messenger, adapter: Adapter, workspace: Workspace, terms: Terms, connect_bot: bool
    ) -> None:
        self.messenger, self.wiring, person = messenger, Wiring(), terms.person
        self.needs_callbacks = workspace.settings.section(messenger.settings).needs_callbacks
        adapter.wire(self.wiring, workspace.directory, terms.files, exclusive=True)
        channels = self.wiring.channels + self.wiring.fallback_channels
        theirs = [channel for channel in channels if channel.address_of(person.id, person)]
        self.trials: list[Trial] = []
        self.left_out: list[Finding] = []
        for channel in theirs:
            title = messenger.title + channel.name.removeprefix(messenger.name).replace("_", " ")
            if channel.is_the_leaders and not connect_bot:
                status: Status = "untested" if theirs[1:] else "failed"
                cause = "It has only one connection, which a server on another machine would lose."
                self.left_out.append(Finding(title, status, cause, "Stop any such server, and add --connect-bot."))
            else:
                way_back = self._way_back(workspace.settings.http, is_a_socket=channel.is_the_leaders)
                self.trials.append(Trial(channel, title, terms, way_back=way_back))
        if not theirs and any(person.accounts.get(column.name) for column in messenger.account_columns):
            fix = f"Set the {messenger.settings.variable()} credentials."
            self.left_out.append(Finding(messenger.title, "untested", "They have an account, but it is not on.", fix))
        if self.trials:
            terms.record.begin(messenger.name, has_callbacks=self.needs_callbacks)
        self.inbox = LiveInbox(channels, self.trials, terms.record)

    async def check(self) -> list[Finding]:
        wiring, title = self.wiring, self.messenger.title
        leads = any(trial.channel.is_the_leaders for trial in self.trials)
        listeners = wiring.listeners + (wiring.leaders_listeners if leads else [])
        connections = wiring.connections + (wiring.leaders_connections if leads else [])
        with _warnings_of(self.messenger) as warnings:
            async with asyncio.TaskGroup() as tasks:
                listening = [tasks.create_task(listen(self.inbox)) for listen in listeners]
                findings = await _obstacles(title, connections)
                if not findings:
                    await asyncio.gather(*(trial.run() for trial in self.trials))
                for task in listening:
                    task.cancel()
        findings += [finding for trial in self.trials for finding in trial.findings]
        for warning in map(failure, map(TryLater, warnings)):
            findings.append(Finding(title, "warning", warning.message, warning.fix))
        for sender, events in self.inbox.turned_away.items():
            cause = f"Messages or clicks from {sender} were no part of this check, and were not taken: {len(events)}."
            findings.append(Finding(title, "warning", cause, "Have them try again once `errand serve` runs."))
        return findings

    def _way_back(self, http: Http, *, is_a_socket: bool) -> str:
        if self.needs_callbacks and not is_a_socket:
            return f"check that the app's address for callbacks and clicks leads to port {http.port} of this machine."
        return "check that the app is set to send clicks over its socket, and that no server elsewhere takes them."


async def _obstacles(title: str, connections: list[Connection]) -> list[Finding]:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while any(one.is_connecting for one in connections) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    if any(connection.is_shared for connection in connections):
        cause = "Another program is connected as this app, and would get some of the clicks."
        return [Finding(title, "failed", cause, _STOP_THE_SERVER)]
    silence = f"No answer in {DEADLINE_SECONDS} s. Check the network, and the platform's proxy."
    problems = [silence if one.is_connecting else one.problem for one in connections]
    return [failure(TryLater(problem)).on(f"{title} connection") for problem in dict.fromkeys(problems) if problem]


class _NoPort(Exception):
    """Its arguments are the cause and the fix."""


@asynccontextmanager
async def _listening(http: Http, lines: list[_Line]) -> AsyncIterator[None]:
    """On the server's own port, which is where the platforms call."""
    if not http.enabled:
        raise _NoPort("A platform must call Errand, which listens on no port.", "Turn `http.enabled` on.")
    application = web.Application()
    for line in lines:
        for routes in line.wiring.endpoints:
            application.add_routes(routes(line.inbox))
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, http.host, http.port).start()
        except OSError:
            cause = f"Cannot listen on {http.host}:{http.port}, where the clicks would arrive."
            raise _NoPort(cause, "Stop the server or other program that has the port, or check `http.host`.") from None
        print_error(f"Errand is listening on http://{http.host}:{runner.addresses[0][1]}")
        yield
    finally:
        await runner.cleanup()


@contextmanager
def _warnings_of(messenger: Messenger) -> Iterator[list[str]]:
    """An adapter logs why it refused a callback or could not open a form, with the fix."""
    warnings: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warnings.append(record.getMessage())

    logger, collector = logging.getLogger(f"adapters.{messenger.name}"), Collector(logging.WARNING)
    logger.addHandler(collector)
    try:
        yield warnings
    finally:
        logger.removeHandler(collector)


@contextmanager
def _stopped_by_signals(stop: asyncio.Event) -> Iterator[None]:
    """Nothing is cancelled, since a card that is cut off on its way could never be closed. A second signal ends all."""
    loop = asyncio.get_running_loop()

    def forget() -> None:
        for number in _STOPS:
            loop.remove_signal_handler(number)

    def wind_up() -> None:
        print_error("Closing the cards. Press Ctrl-C again to leave them open.")
        stop.set()
        forget()

    for number in _STOPS:
        loop.add_signal_handler(number, wind_up)
    try:
        yield
    finally:
        forget()


def _write(path: Path | None, text: str, mode: str) -> None:
    try:
        if path:
            with path.open(mode, encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise CommandFailed(f"Cannot write to {path}: {error.strerror}. Name another file with --record.") from error
