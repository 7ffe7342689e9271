"""The key that wraps every other key, and those that it has replaced: from the settings, or the workspace's file."""

import base64
import os
import re
import secrets
from pathlib import Path

from config.files import replace_file
from config.problems import Problem, WorkspaceError
from config.settings import Settings
from config.workspace import STATE_FOLDER

KEY_FILE = f"{STATE_FOLDER}/key"
KEY_BYTES = 32


def _new_line() -> bytes:
    return base64.b64encode(secrets.token_bytes(KEY_BYTES)) + b"\n"


def write_new_key(root: Path) -> None:
    (root / STATE_FOLDER).mkdir(exist_ok=True, mode=0o700)
    with os.fdopen(os.open(root / KEY_FILE, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(_new_line())
        file.flush()
        os.fsync(file.fileno())


def add_new_key(root: Path) -> None:
    """The earlier ones stay below it, since backups are still wrapped by them."""
    old = (root / KEY_FILE).read_bytes()
    replace_file(root, KEY_FILE, old, _new_line() + old)


def read_keys(root: Path, settings: Settings) -> list[bytes]:
    """The newest first."""
    if settings.master_key:
        place, written = "ERRAND_MASTER_KEY", settings.master_key.get_secret_value().encode()
    elif (root / KEY_FILE).exists():
        place, written = KEY_FILE, (root / KEY_FILE).read_bytes()
    else:
        return []
    try:
        keys = [base64.b64decode(key, validate=True) for key in re.split(rb"[\s,]+", written.strip())]
    except ValueError:
        keys = [b""]
    if any(len(key) != KEY_BYTES for key in keys):
        fix = "Restore it from your backup. For a new workspace, `openssl rand -base64 32` makes one."
        raise WorkspaceError(Problem(place, None, "This is not a key: 32 bytes in base64.", fix))
    return keys
