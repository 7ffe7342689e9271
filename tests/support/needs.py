"""A pytest plugin that marks each test by what it needs. `make test` runs those that need nothing."""

from importlib.util import find_spec

import pytest

from tests.support import programs

# A test needs a server program if it or a fixture of its uses one of these names, or if it is given one as a parameter.
SERVICES = {"Dovecot", "MariaDb", "PgBouncer", "Postgres", "Prometheus", "Redis", "Vault", "chromium", "program"}
SERVICE_PARAMETERS = ("mariadb", "postgres", "postgresql")
# A module that each extra installs.
EXTRAS = {"semantic": "sentence_transformers", "ocr": "rapidocr"}
# A story with one of these starts `errand serve`, which takes seconds. One such story is part of `make test`.
STAGES, QUICK_STORY = {"stage", "socket_stage", "Stage", "ForkedStage", "crashing"}, "test_claim.py"


def names_used_by(item):
    fixtures = [definitions[-1].func for definitions in item._fixtureinfo.name2fixturedefs.values()]
    return set(item.fixturenames).union(*(function.__code__.co_names for function in (item.function, *fixtures)))


def pytest_itemcollected(item):
    names = names_used_by(item)
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if names & SERVICES or any(isinstance(value, str) and value in SERVICE_PARAMETERS for value in parameters):
        item.add_marker("service")
    starts_a_server = names & STAGES and (item.path.parent.name == "stories" or "start" in names)
    if item.get_closest_marker("timeout") or (starts_a_server and item.path.name != QUICK_STORY):
        item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    programs.allowed = item.get_closest_marker("service") is not None
    for extra, module in EXTRAS.items():
        if item.get_closest_marker(extra) and find_spec(module) is None:
            programs.missing(f"This needs the `{extra}` extra: pip install -e '.[{extra}]'")
