"""A day as a row of coloured cells, one for each hour."""

from datetime import datetime, timedelta
from typing import NamedTuple

from config.text import Text

HOUR = timedelta(hours=1)
_CELLS = 24


class Cell(NamedTuple):
    start: datetime
    # Its class in the stylesheet, and the same in words.
    look: str
    words: Text


def hours_until(now: datetime) -> list[datetime]:
    """The start of each. The last is the present one."""
    last = now.replace(minute=0, second=0, microsecond=0)
    return [last - back * HOUR for back in reversed(range(_CELLS))]
