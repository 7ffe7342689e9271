"""A pytest plugin that gives each worker its long tests first, so that none is left with one at the end."""

import os
from itertools import islice

import pytest


def seconds_allowed(item):
    mark = item.get_closest_marker("timeout")
    return mark.args[0] if mark else 0


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """pytest-xdist cuts the list into equal shares, and an idle worker takes from the end of another's."""
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    long = sorted(filter(seconds_allowed, items), key=seconds_allowed, reverse=True)
    # They keep their order, since neighbours share fixtures.
    others = (item for item in items if not seconds_allowed(item))
    ordered = []
    for worker in range(workers):
        size, own = (len(items) - len(ordered)) // (workers - worker), long[worker::workers]
        ordered += [*own, *islice(others, max(0, size - len(own)))]
    items[:] = [*ordered, *others]
