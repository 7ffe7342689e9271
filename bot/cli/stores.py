"""The server's state, opened for a command."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from config.workspace import read_settings
from engine.state.store import Store


@asynccontextmanager
async def store_of(root: Path) -> AsyncIterator[Store]:
    # Only the settings are read, so that history can be looked at while another file is broken.
    store = await Store.open(root, read_settings(root)[0])
    try:
        yield store
    finally:
        await store.close()
