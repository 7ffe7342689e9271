"""What the emulators share.

An emulator is a loopback server that speaks a platform's protocol, and refuses what the platform refuses. Each one is
in its messenger's folder, and its classes can be imported from here too.
"""

import importlib
from typing import Any

from adapters import registry
from adapters.emulators.callbacks import Callback
from adapters.emulators.faults import FaultKind, Faults
from adapters.emulators.ledger import Call
from adapters.emulators.screen import Conversation, NoSuchButton, NothingArrived, Shown, ShownFile

__all__ = [
    "Call",
    "Callback",
    "Conversation",
    "FaultKind",
    "Faults",
    "NoSuchButton",
    "NothingArrived",
    "Shown",
    "ShownFile",
]


def __getattr__(name: str) -> Any:
    # Only a class: an import asks here for submodules too, while an emulator is half loaded.
    if name[0].isupper():
        for messenger in registry.messengers():
            if messenger.emulator and hasattr(package := importlib.import_module(messenger.emulator), name):
                return getattr(package, name)
    raise AttributeError(f"No emulator has `{name}`.")
