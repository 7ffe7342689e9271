"""The days on which requests were made, by the visitor's clock."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

import sqlalchemy as sa

from config.calendars import DAY
from engine.state.db.tables import runs

_EARLIEST, _LATEST = date(1971, 1, 1), date(2199, 12, 31)


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @classmethod
    def given(cls, given: Mapping[str, str], first: date = _EARLIEST, last: date = _LATEST) -> "Period":
        """With the defaults for what is left empty. Raises ValueError."""
        first = date.fromisoformat(given["first"]) if given.get("first") else first
        last = date.fromisoformat(given["last"]) if given.get("last") else last
        if not _EARLIEST <= first <= last <= _LATEST:
            raise ValueError
        return cls(first, last)

    def conditions(self, zone: tzinfo) -> list[sa.ColumnElement[bool]]:
        since, until = (datetime.combine(day, time(), zone) for day in (self.first, self.last + DAY))
        return [runs.c.created_at >= since, runs.c.created_at < until]
