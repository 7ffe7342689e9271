"""Commands start quickly because of what they do not load, and the cache that allows it never changes an answer."""

import json
import os
import subprocess
import sys

import pytest

from bot.company import load_company
from config.problems import WorkspaceError

pytestmark = pytest.mark.no_reuse

REQUEST = "I need £42.50 back for a client lunch"
SLOW_LIBRARIES = {
    "aiohttp",
    "alembic",
    "jsonschema",
    "matplotlib",
    "openai",
    "pyshacl",
    "scipy",
    "sklearn",
    "xlsxwriter",
}
STATE_LIBRARIES = {"asyncpg", "sqlalchemy"}


def imported_by(*arguments, typed=""):
    command = [sys.executable, "-X", "importtime", "-m", "bot", *arguments]
    env = os.environ | {"ERRAND_ROUTING__MODEL": "none"}
    done = subprocess.run(command, input=typed, env=env, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def ranking(starter):
    return load_company(starter.root).dialogue.router.route(REQUEST).ranking


def cache_files(starter):
    return {file: file.read_bytes() for file in (starter.root / ".errand").glob("*.cache")}


@pytest.mark.slow
def test_after_init_the_everyday_commands_load_no_slow_library(tmp_path):
    assert {"scipy", "pyshacl"} <= imported_by("init", tmp_path)
    assert not imported_by("check", "-w", tmp_path) & (SLOW_LIBRARIES | STATE_LIBRARIES)
    assert not imported_by("plan", REQUEST, "--as", "tom", "-w", tmp_path) & (SLOW_LIBRARIES | STATE_LIBRARIES)
    typed = json.dumps({"as": "tom", "say": REQUEST})
    assert not imported_by("chat", "--json", "-w", tmp_path, typed=typed) & SLOW_LIBRARIES


@pytest.mark.parametrize(
    "damage", [lambda kept: kept, lambda kept: b"", lambda kept: kept[:-8], lambda kept: kept[:-8] + b"\x7f" * 8]
)
def test_a_cache_gives_the_same_answer_even_when_it_is_damaged(starter, damage):
    expected, files = ranking(starter), cache_files(starter)
    assert len(files) == 2
    for file, content in files.items():
        file.write_bytes(damage(content))
    assert ranking(starter) == expected
    assert cache_files(starter) == files


def test_a_cache_that_cannot_be_read_or_written_is_done_without(starter):
    expected = ranking(starter)
    for file in cache_files(starter):
        file.unlink()
        file.mkdir()
    assert ranking(starter) == expected


def test_an_edit_counts_although_the_old_files_are_cached(starter):
    assert ranking(starter)[0].label == "expense"
    starter.edit("workflows/leave.yaml", "\nexamples:\n", "\nexamples:\n  - water the ferns\n")
    assert load_company(starter.root).dialogue.router.route("water the ferns").ranking[0].label == "leave"
    starter.edit("rules/expense.ttl", "er:above 5000 ", 'er:above "a lot" ')
    for _ in range(2):
        with pytest.raises(WorkspaceError, match="must be one number"):
            load_company(starter.root)


def test_nothing_that_is_learnt_from_people_reaches_the_cache(starter):
    dialogue = load_company(starter.root).dialogue
    dialogue.router.warm_up()
    files = cache_files(starter)
    assert dialogue.retrain({"leave": ["I am having my knee operated on"]})
    assert cache_files(starter) == files
