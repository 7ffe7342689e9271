"""The bars of a chart of requests over time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from bot.console.workflows.periods import Period

# The longest period, in days, that is drawn in each unit.
_UNITS = {"day": 62, "week": 420, "month": 1860}
_LOOKS = {"done": "done", "running": "open", "amending": "open", "turned_down": "open"}


@dataclass
class Bar:
    first: date
    last: date
    # By `done`, `open` and `other`.
    counts: Counter[str]


@dataclass(frozen=True)
class Chart:
    unit: str
    bars: list[Bar]
    # The top of the scale, whose half is a whole number too.
    top: int


def chart_of(days: Mapping[date, Counter[str]], period: Period) -> Chart:
    length = (period.last - period.first).days + 1
    unit = next((unit for unit, most in _UNITS.items() if length <= most), "year")
    bars: dict[date, Bar] = {}
    for day in (period.first + timedelta(days=number) for number in range(length)):
        bar = bars.setdefault(_start_of(unit, day), Bar(day, day, Counter()))
        bar.last = day
        for status, count in days.get(day, {}).items():
            bar.counts[_LOOKS.get(status, "other")] += count
    highest = max(1, *(bar.counts.total() for bar in bars.values()))
    step = 2 * 10 ** max(0, len(str(highest)) - 2)
    return Chart(unit, list(bars.values()), -(-highest // step) * step)


def _start_of(unit: str, day: date) -> date:
    match unit:
        case "week":
            return day - timedelta(days=day.weekday())
        case "month":
            return day.replace(day=1)
        case "year":
            return day.replace(month=1, day=1)
    return day
