import pytest

from config.workspace import read_settings
from engine.state.store import Store


@pytest.fixture
def reopen(starter, database_url, monkeypatch):
    monkeypatch.setenv("ERRAND_DATABASE_URL", database_url)
    return lambda: Store.open(starter.root, read_settings(starter.root)[0])


@pytest.fixture
async def store(reopen):
    opened = await reopen()
    yield opened
    await opened.close()
