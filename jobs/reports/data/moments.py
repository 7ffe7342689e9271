"""A column of ISO dates and times, as moments and as days of the report's zone."""

from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from engine.contracts.cells import Cells, Integers, Mask
from engine.executor.kinds.table.clocks import HOURS_REMEMBERED, Clocks
from engine.executor.kinds.table.dates import NO_DAY
from jobs.reports.data.faults import Unusable

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NOT_A_DATE = Unusable("is not a date", "an ISO date, such as 2026-03-31")
_A_DAY = len("2026-03-31")
_TO_THE_HOURS_END = timedelta(hours=1) - timedelta.resolution


class Moments(NamedTuple):
    # Microseconds since the epoch.
    utc: Integers
    # Ordinals, and NO_DAY for a cell that cannot be read.
    days: Integers
    has_time: Mask


def local_moment(text: str, zone: ZoneInfo, written_in: ZoneInfo, later: timedelta = timedelta()) -> datetime:
    """A moment counts on the report's own day, and a day alone is that day. It is `later` by its own clock."""
    moment = datetime.fromisoformat(text) + later
    return moment.replace(tzinfo=moment.tzinfo or (written_in if text[_A_DAY:] else zone)).astimezone(zone)


class MomentReader:
    def __init__(self, zone: ZoneInfo, written_in: ZoneInfo) -> None:
        self._zone, self._written_in = zone, written_in
        self._known = lru_cache(maxsize=HOURS_REMEMBERED)(self._read)

    def read(self, cells: Cells) -> Moments:
        clocks = Clocks(cells)
        utc, days, has_time, is_even = self._all(clocks.hours)
        within = clocks.microseconds()
        moments = Moments(utc + within, days.astype(np.int32), (has_time | within) != 0)
        if len(uneven := np.flatnonzero((is_even == 0) & (within > 0))):
            moments.utc[uneven], moments.days[uneven], moments.has_time[uneven], _ = self._all(cells.take(uneven))
        return moments

    def _all(self, cells: Cells) -> list[Integers]:
        read = np.array([self._known(str(cell)) for cell in cells.values()], np.int64).reshape(-1, 4)
        return [column[cells.codes] for column in read.T]

    def _read(self, text: str) -> tuple[int, int, bool, bool]:
        """As in `Moments`, and whether the hour that follows has no midnight and no change of the clocks."""
        try:
            start = local_moment(text, self._zone, self._written_in)
            end = local_moment(text, self._zone, self._written_in, _TO_THE_HOURS_END)
        except (ValueError, OverflowError):
            return 0, NO_DAY, False, False
        is_even = start.date() == end.date() and start.utcoffset() == end.utcoffset()
        return (start - EPOCH) // timedelta.resolution, start.toordinal(), start.time() != time(), is_even
