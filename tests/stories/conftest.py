import pytest

from tests.support.console import tabs
from tests.support.forked import ForkedStage


async def staged(starter, **options):
    async with ForkedStage(starter.root, **options) as opened:
        yield opened
    assert "Traceback" not in opened.log.read_text()
    assert "unexpectedly" not in opened.log.read_text()


@pytest.fixture
async def stage(starter):
    """Both emulators. The test starts the server when it has set the workspace up."""
    async for opened in staged(starter):
        yield opened


@pytest.fixture
async def socket_stage(starter):
    """Slack in Socket Mode, and WeCom's smart bot."""
    async for opened in staged(starter, sockets=True):
        yield opened


@pytest.fixture
async def tab_of(stage):
    async with tabs(stage) as opening:
        yield opening
