"""A pytest plugin that does once what a thousand tests would each do again from the same inputs.

Only pytest's own process is changed. The commands and servers that tests start do all of this for themselves.
"""

import contextlib
import functools
import sqlite3
from pathlib import Path

import pytest

import bot.company
from config import catalogues, file_checks, files
from config.databases import is_sqlite
from engine.orchestrator.routing.router import Router
from engine.state.db.database import Database


def remembering(function, key_of):
    """A key of None means that the call is always made."""
    results = {}

    def remembered(*arguments):
        key = key_of(*arguments)
        if key is None:
            return function(*arguments)
        if key not in results:
            results[key] = function(*arguments)
        return results[key]

    return remembered


def rules_key(sources, cache):
    return *sources.items(), *catalogues.languages()


def router_key(router):
    if router._embedder or router._learned:
        return None
    workflows = [(name, job.title.variants, job.examples, job.not_examples) for name, job in router._workflows.items()]
    return repr((workflows, [(term.words, name) for term, name in router._class_of.items()]))


def copying_the_first(migrate):
    """A new SQLite database is a copy of the first that was migrated."""
    first = sqlite3.connect(":memory:", check_same_thread=False)

    async def migrate_or_copy(database):
        path = Path(database.url.database or "")
        if not is_sqlite(database.url) or path.exists() or not path.parent.is_dir():  # noqa: ASYNC240
            await migrate(database)
        elif first.execute("SELECT 1 FROM sqlite_master").fetchone():
            with contextlib.closing(sqlite3.connect(path)) as new:
                new.execute("PRAGMA synchronous = OFF")
                first.backup(new)
                new.execute("PRAGMA journal_mode = WAL")
        else:
            await migrate(database)
            with contextlib.closing(sqlite3.connect(path)) as migrated:
                migrated.backup(first)

    return migrate_or_copy


@pytest.fixture(scope="session", autouse=True)
def _reuse():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bot.company, "RuleBook", remembering(bot.company.RuleBook, rules_key))
        patch.setattr(Router, "_train", remembering(Router._train, router_key))
        patch.setattr(Database, "migrate", copying_the_first(Database.migrate))
        patch.setattr(files, "decode", functools.cache(files.decode))
        patch.setattr(file_checks, "yaml_slips", functools.cache(file_checks.yaml_slips))
        yield
