import pytest

from config import catalogues
from tests.stories.conftest import stage, tab_of  # noqa: F401


@pytest.fixture
def locale(starter):
    """Writes a file of the workspace's locale/."""

    def write(file, content):
        (starter.root / "locale").mkdir(exist_ok=True)
        starter.write(f"locale/{file}", content)

    yield write
    catalogues.use({})
