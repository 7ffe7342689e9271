"""What one worker knows of its own connections, queue and workspace. None of it needs a working database."""

import shutil
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from adapters import registry
from adapters.base import Wiring
from adapters.connection import Connection
from bot.server.reloading import Reloader
from bot.wiring import Running
from config.people import some_of
from config.text import Text
from engine.contracts.status import Area, Problem, Severity, WorkerReport
from engine.i18n import _
from engine.state.crypto.masters import VaultMaster

# A platform tries each callback three times, and one or two may be a passer-by's.
_MANY_REFUSED = 3
_LITTLE_SPACE = 200 * 2**20
_MOST_DETAILS = 5

DATABASE_AWAY = _("The database cannot be reached or written")
DATABASE_FIX = _(
    "Check that its disk has free space and is writable, that it is running, and that no other program has locked it. "
    "Work waits, and goes on by itself afterwards."
)
_DISK_FILLING = _("The disk is nearly full")
_DISK_FIX = _("Free some space on the disk of {folder}. It has {megabytes} MB left.")
_VAULT_AWAY = _("Vault cannot be reached")
_VAULT_FIX = _("Check that it is running and unsealed, and its address and token. Work that needs a key waits for it.")
_REDIS_AWAY = _("Redis cannot be reached")
_REDIS_FIX = _("Check that it is running. Until then, each worker counts limits and budgets by itself.")
_UNREADABLE = _("Some stored rows cannot be read")
_UNREADABLE_FIX = _("Run `errand verify`. The rows are set aside, and all else goes on.")
_QUEUE_FAILS = _("The work queue is not running")
_QUEUE_FIX = _("Mend the cause in PostgreSQL, and see `errand doctor`. The queue then goes on by itself.")
_DOWN = _("{connection} is not working")
_DOWN_FIX = _(
    "Mend the cause, and check with `errand doctor`. Messages wait for up to a day, and go out once it works. "
    "New credentials need a restart."
)
_CONNECTING = _("{connection} is still connecting")
_CONNECTING_FIX = _("Wait a few seconds.")
_REFUSED = _("Callbacks from {connection} are being refused")
_REFUSED_FIX = _(
    "Their signatures are wrong or too old, so what people write there does not arrive. Compare the callback "
    "credentials with those on the platform, and check this server's clock. This ends when one is accepted."
)
_NO_MESSENGER = _("No messenger is on")
_NO_MESSENGER_FIX = _("Set a messenger's credentials, as `errand doctor` describes, and restart.")
_BROKEN_EDIT = _("An edit to the workspace has errors")
_BROKEN_EDIT_FIX = _("Correct or undo the edit, and check with `errand check`. The last good version is still running.")
_HELD_BACK = _("A change to the people file is held back")
_HELD_BACK_FIX = _("Look at it with `errand people status`. No request has been ended by it.")
_MISSING = _("People are missing from the people file")
_MISSING_FIX = _("Put their rows back, or run `errand people left ID` for each who has left. Their requests wait.")


def title_of(connection: str) -> str:
    """A connection is named for its messenger, with a suffix if that has several."""
    messenger, _separator, way = connection.partition("_")
    title = next((known.title for known in registry.messengers() if known.name == messenger), messenger)
    return f"{title} ({way})" if way else title


@dataclass
class Vitals:
    running: Running
    messengers: Wiring
    reloader: Reloader

    async def readiness(self) -> tuple[dict[str, str], bool]:
        """Each part with its problem or "ok", and whether this worker is ready. Anyone may read it."""
        running = self.running
        problems = {"database": None if await running.store.database.is_reachable() else "unavailable"}
        problems |= {"work_queue": running.queue.problem} if running.queue.problem else {}
        problems |= {connection.name: connection.problem for connection in self._connections()}
        parts = {name: problem or "ok" for name, problem in problems.items()}
        # A broken edit is shown, and leaves the server as ready as it was.
        parts |= {"workspace": self.reloader.problem} if self.reloader.problem else {}
        return parts, not any(problems.values())

    def report(self) -> WorkerReport:
        running = self.running
        shift = running.clock.now() - datetime.now(UTC)
        return WorkerReport(
            id=running.worker.id,
            host=socket.gethostname(),
            address=running.address,
            leads=running.worker.leads,
            snapshot=running.company.workspace.definitions.snapshot,
            clock_shift=timedelta(seconds=round(shift.total_seconds())),
            connections=[connection.name for connection in self._connections()],
            problems=[*self._of_storage(), *self._of_the_queue(), *self._of_messengers(), *self._of_the_workspace()],
        )

    def _connections(self) -> list[Connection]:
        messengers = self.messengers
        leaders = messengers.leaders_connections if self.running.worker.leads else []
        return [*messengers.connections, *leaders, *(one for one in messengers.without_heartbeat if one.problem)]

    def _of_storage(self) -> Iterator[Problem]:
        store, folder = self.running.store, self.running.company.workspace.state_folder
        if cause := store.database.outage:
            yield _problem("database", "database", "broken", DATABASE_AWAY, DATABASE_FIX, cause)
        master = store.keyring.master
        if isinstance(master, VaultMaster) and master.with_retries and (cause := master.with_retries.cause):
            yield _problem("vault", "database", "broken", _VAULT_AWAY, _VAULT_FIX, cause)
        if folder.is_dir() and (free := shutil.disk_usage(folder).free) < _LITTLE_SPACE:
            fix = _DISK_FIX.format(folder=str(folder), megabytes=free // 2**20)
            yield _problem("disk", "database", "attention", _DISK_FILLING, fix)
        if store.shared.is_away:
            yield _problem("redis", "database", "attention", _REDIS_AWAY, _REDIS_FIX)
        if rows := store.documents.set_aside.values():
            yield _problem("unreadable", "database", "attention", _UNREADABLE, _UNREADABLE_FIX, *map(str, rows))

    def _of_the_queue(self) -> Iterator[Problem]:
        if cause := self.running.queue.problem:
            yield _problem("work_queue", "workers", "broken", _QUEUE_FAILS, _QUEUE_FIX, cause)

    def _of_messengers(self) -> Iterator[Problem]:
        if not (self.messengers.connections or self.messengers.leaders_connections):
            yield _problem("no_messenger", "messengers", "attention", _NO_MESSENGER, _NO_MESSENGER_FIX)
        for connection in self._connections():
            key, title = f"connection:{connection.name}", title_of(connection.name)
            if connection.is_connecting:
                yield _problem(key, "messengers", "pending", _CONNECTING.format(connection=title), _CONNECTING_FIX)
            elif cause := connection.problem:
                down = _problem(key, "messengers", "broken", _DOWN.format(connection=title), _DOWN_FIX, cause)
                yield down.model_copy(update={"link": "/console/deliveries"})
        # Anyone can send a wrong signature, so this has no say in whether the worker is ready.
        for channel, count in self.running.store.callbacks.refused_in_a_row(self.running.clock.now()).items():
            severity: Severity = "broken" if count >= _MANY_REFUSED else "attention"
            words = _REFUSED.format(connection=title_of(channel))
            yield _problem(f"callbacks:{channel}", "messengers", severity, words, _REFUSED_FIX)

    def _of_the_workspace(self) -> Iterator[Problem]:
        directory = self.running.company.workspace.directory
        if errors := self.reloader.errors:
            yield _problem("edit", "workspace", "broken", _BROKEN_EDIT, _BROKEN_EDIT_FIX, *errors)
        if held_back := directory.held_back:
            yield _problem("held_back", "workspace", "broken", _HELD_BACK, _HELD_BACK_FIX, *map(str, held_back))
        if directory.missing:
            yield _problem("missing", "workspace", "attention", _MISSING, _MISSING_FIX, some_of([*directory.missing]))


def _problem(key: str, area: Area, severity: Severity, title: Text, fix: Text, *details: str) -> Problem:
    lines = [Text.same(detail) for detail in details[:_MOST_DETAILS]]
    return Problem(key=key, area=area, severity=severity, title=title, fix=fix, details=lines)
