"""`errand serve`, started again whenever it dies, and killed with SIGKILL at the commit that a file names.

Everything is imported once and each server is a fork, so that a restart is quick. The product has no hook for this:
the state's commits are watched in `Database.commit`, and the tools' in SQLAlchemy.
"""

import json
import os
import re
import signal
import sys
import threading
from pathlib import Path

from sqlalchemy.engine.default import DefaultDialect

import tests.support.warm  # noqa: F401
from bot.cli.app import main
from engine.state.db.database import Database

ROOT = Path(sys.argv[1])
ORDER = ROOT / "crash.json"
commit = DefaultDialect.do_commit
counting = threading.Lock()
passed = {}
BY_THE_CLOCK = re.compile(
    r"INSERT INTO (calls|seals|pgqueuer) |UPDATE deliveries SET leased_until|(INSERT INTO|UPDATE) leases "
)


def boundary(database, side):
    with counting:
        try:
            order = json.loads(ORDER.read_text())
        except (FileNotFoundError, ValueError):
            return
        if (database, side) == (order["database"], order["side"]):
            passed[order["nth"]] = passed.get(order["nth"], 0) + 1
            if passed[order["nth"]] == order["nth"]:
                ORDER.unlink()
                os.kill(os.getpid(), signal.SIGKILL)


def watched_commit(dialect, connection):
    if dialect.name != "sqlite":
        return commit(dialect, connection)
    changes = connection.driver_connection.total_changes
    wrote, connection.info["changes"] = changes != connection.info.get("changes", 0), changes
    if not wrote:
        return commit(dialect, connection)
    cursor = connection.cursor()
    cursor.execute("PRAGMA database_list")
    database = Path(cursor.fetchall()[0][2]).name
    if database == "state.db":
        # These come by the clock.
        return commit(dialect, connection)
    boundary(database, "before")
    commit(dialect, connection)
    return boundary(database, "after")


async def watched_state_commit(database, writes):
    if BY_THE_CLOCK.match(writes[0].statement.on(database.url.get_backend_name()).sql):
        return await state_commit(database, writes)
    boundary("state", "before")
    await state_commit(database, writes)
    return boundary("state", "after")


state_commit, Database.commit = Database.commit, watched_state_commit
DefaultDialect.do_commit = watched_commit
sys.argv = ["errand", "serve", "-w", str(ROOT)]
while True:
    if (child := os.fork()) == 0:
        main()
    signal.signal(signal.SIGTERM, lambda *_: (os.kill(child, signal.SIGKILL), os._exit(0)))
    _, status = os.waitpid(child, 0)
    if not os.WIFSIGNALED(status):
        sys.exit("The server stopped by itself.")
    print("killed", flush=True)
