"""Finding the server programs that some tests start."""

import os
import shutil
from pathlib import Path

import pytest

# Where packages put programs that are not on the PATH.
_FOLDERS = ("usr/sbin", "usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")
# False while a test without the `service` mark runs, so that `make test` cannot come to need a server unnoticed.
allowed = True


def missing(advice):
    """CI must run every test."""
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    stop(advice)


def program(name, package):
    if not allowed:
        pytest.fail(f"This test starts {name}, so it needs @pytest.mark.service.")
    folders = [os.environ["PATH"], *(str(path) for pattern in _FOLDERS for path in Path("/").glob(pattern))]
    return shutil.which(name, path=os.pathsep.join(folders)) or missing(f"{name} is not installed: get {package}")
