"""Importing this does what every command and server would do first, so that the forks of this process need not.

That is importing, compiling patterns and building schemas. Each fork still reads and checks its own workspace.
"""

import gc
import os
import tempfile
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from unittest import mock

from bot.company import load_company
from config.scaffold import create_workspace
from engine.contracts.draft import Draft, Turn
from tests.support import shared_cache

MODULES = [
    "adapters.slack.adapter",
    "adapters.wecom.adapter",
    "aiosqlite",
    "alembic.command",
    "bot.cli.app",
    "bot.cli.commands.serve",
    "bot.cli.doctor.command",
    "engine.executor.kinds.sql.tool",
    "engine.runtime.queues.postgres",
    "jobs.reports.chart",
    "pyshacl",
    "pytest",
    "sklearn.linear_model",
    "sklearn.svm",
    "sqlalchemy.dialects.postgresql.asyncpg",
    "sqlalchemy.dialects.sqlite.aiosqlite",
    "uvloop",
]
REQUESTS = {"mei": "报销昨天的打车费86元", "tom": "Please reimburse yesterday's taxi, £18"}


def plan_some_requests():
    """Without an event loop or a thread, which a fork must not inherit."""
    with tempfile.TemporaryDirectory() as folder:
        now = datetime.now(UTC)
        create_workspace(Path(folder), now)
        company = load_company(Path(folder))
        for who, text in REQUESTS.items():
            company.dialogue.router.route(text)
            draft = Draft(workflow="expense", turns=[Turn(at=now, text=text)])
            company.planner.propose(draft, company.workspace.directory.get(who))


gc.disable()
shared_cache.share_caches()
for module in MODULES:
    import_module(module)
# The settings in the environment are those of whichever test needed the first fork.
others = {name: value for name, value in os.environ.items() if not name.upper().startswith("ERRAND_")}
with mock.patch.dict(os.environ, others | {"ERRAND_ROUTING__MODEL": "none"}, clear=True):
    plan_some_requests()
# A collection in a fork would copy every page that it looks at.
gc.freeze()
gc.enable()
