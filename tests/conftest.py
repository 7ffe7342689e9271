import gc
import os
import shutil

import pytest

from bot.server.tuning import tune_interpreter
from config.scaffold import create_workspace
from tests.support.backend import Backend
from tests.support.forked import errand
from tests.support.office import NOW, Files, open_office
from tests.support.postgres import Postgres
from tests.support.services import Redis
from tests.support.unhurried import UnhurriedLoop

pytest_plugins = ["tests.support.needs", "tests.support.order", "tests.support.reuse"]

# For the processes that the tests start. A fork must not inherit a thread pool.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def pytest_collection():
    """What is imported lasts, so there is no garbage to look for until the tests start."""
    gc.disable()


def pytest_collection_finish():
    tune_interpreter()
    gc.enable()


def pytest_asyncio_loop_factories():
    return {"unhurried": UnhurriedLoop}


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    """A developer's own credentials or proxy must never take a test off this machine."""
    for name in list(os.environ):
        if name.upper().startswith(("ERRAND_", "SLACK_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    # Loading a model takes seconds, so only the tests that are about it do.
    monkeypatch.setenv("ERRAND_ROUTING__MODEL", "none")


@pytest.fixture(scope="session")
def _fresh_starter(tmp_path_factory):
    """With its caches filled, so that no command or server on a copy trains the router or validates the rules."""
    root = tmp_path_factory.mktemp("starter")
    create_workspace(root, NOW)
    env = {"ERRAND_ROUTING__MODEL": "none"}
    assert errand("plan", "Reimburse my taxi, £7", "--as", "tom", "-w", root, env=env).returncode == 0
    return root


@pytest.fixture
def starter(tmp_path, _fresh_starter):
    return Files(shutil.copytree(_fresh_starter, tmp_path / "workspace"))


@pytest.fixture
async def office(starter):
    async with open_office(starter) as opened:
        yield opened


@pytest.fixture
async def backend():
    async with Backend() as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """A state database of each kind, as the setting would name it."""
    if request.param == "sqlite":
        return "sqlite:///.errand/state.db"
    return request.getfixturevalue("postgres").new_database()
