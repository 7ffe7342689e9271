"""Which of a source's rows are loaded, and how they are understood."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobs.reports.period import Period


class Wanted(NamedTuple):
    zone: ZoneInfo
    # What one unit of each currency counts as in the workspace's base.
    rates: Mapping[str, Decimal]
    # The days whose rows are kept, and those among them whose notes and conversions are.
    days: Period
    period: Period
