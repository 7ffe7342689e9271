"""Finds the messengers: each is a folder of this package with a `descriptor.py` that sets `MESSENGER`."""

import importlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from typer import Typer

import adapters
from config.messengers import MessengerSpec


@dataclass(frozen=True, kw_only=True)
class Messenger(MessengerSpec):
    """Every command reads the descriptors, so whatever is slow to import is only named here."""

    # Its subclass of `adapters.base.Adapter`, as "module:Class".
    adapter: str
    # The package whose exports `adapters.emulators` offers.
    emulator: str | None = None
    # They become `errand NAME ...`.
    commands: Typer | None = None
    # What the platform calls its way of connecting that needs no open port.
    socket_name: str | None = None
    # For "Set {sync_needs}", when `errand people sync` has no source.
    sync_needs: str | None = None


@cache
def messengers() -> list[Messenger]:
    """By rank."""
    folders = {file.parent.name for path in adapters.__path__ for file in Path(path).glob("*/descriptor.py")}
    found = [importlib.import_module(f"adapters.{folder}.descriptor").MESSENGER for folder in folders]
    return sorted(found, key=lambda messenger: (messenger.rank, messenger.name))
