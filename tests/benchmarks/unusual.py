"""How many planted breaks `unusual` finds, beside a threshold on the change from a week before.

`python -m tests.benchmarks.unusual --seed 1000 --series 600`. Each series is judged at random times of one year, once
as it is and once with a break. It has a trend, a weekly and a daily pattern, noise, earlier outliers, and the holidays
and make-up workdays of China or England.
"""

import argparse
import json
import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from statistics import fmean, quantiles
from zoneinfo import ZoneInfo

import numpy as np

from config.calendars import DAY, Calendar
from config.measures import Measure
from jobs.alerts.comparable import comparisons_for
from jobs.alerts.unusual import UNUSUAL, expectation
from jobs.reports.data.dataset import Cell
from jobs.reports.period import Period, Window

FIRST_DAY, HOUR = date(2025, 1, 1), timedelta(hours=1)
OFFICES = [(Calendar("CN"), ZoneInfo("Asia/Shanghai")), (Calendar("GB-ENG"), ZoneInfo("Europe/London"))]
# Each with the factors by which a break moves it.
KINDS = {
    "daily sales": (Measure(sum="amount", good="up"), (0.7, 0.5, 0.3, 0.1)),
    "hourly orders": (Measure(count="rows", good="up"), (0.7, 0.5, 0.3, 0.1)),
    "hourly error rate": (Measure(ratio=Measure(count="error"), per=Measure(count="rows"), good="down"), (2, 3, 5, 10)),
    "hourly latency": (Measure(mean="ms", good="down"), (1.5, 2, 3, 5)),
}
TIMES_IN_A_SERIES = 10


class Series:
    def __init__(self, kind, seed):
        self.kind, self.seed, dice = kind, seed, np.random.default_rng(seed)
        self.calendar, self.zone = OFFICES[seed // len(KINDS) % len(OFFICES)]
        self.growth = dice.uniform(-0.01, 0.02) / 7
        self.weekdays = [*dice.uniform(0.85, 1.15, 5), *dice.uniform(0.3, 1.3) * dice.uniform(0.9, 1.1, 2)]
        self.holiday, self.make_up = self.weekdays[6] * dice.uniform(0.7, 1), dice.uniform(0.85, 1)
        self.daily_swing, self.size = dice.uniform(0.2, 0.7), math.exp(dice.uniform(math.log(100), math.log(5000)))
        self.day_noise = dice.uniform(0.03, 0.1) if kind == "daily sales" else dice.uniform(0.02, 0.06)
        self.hour_noise, self.error_rate = dice.uniform(0.02, 0.08), dice.uniform(0.005, 0.03)
        self.cell = cache(self._cell)

    def interval(self, day, hour):
        if self.kind == "daily sales":
            return Period(day, day + DAY)
        return Window.ending(datetime.combine(day, time(hour), self.zone) + HOUR, HOUR, self.zone)

    def _load(self, day, hour):
        usual = self.make_up if self.calendar.is_working(day) else self.holiday
        usual = self.weekdays[day.weekday()] if self.calendar.is_ordinary(day) else usual
        return usual * (1 if hour is None else 1 + self.daily_swing * math.cos((hour - 14) / 12 * math.pi))

    def _cell(self, interval, factor=None):
        """Without a factor it is history, of which one window in fifty is an outlier."""
        day, hour = interval.first_day, None
        if isinstance(interval, Window):
            hour = interval.start.astimezone(self.zone).hour
        noise = np.random.default_rng([self.seed, day.toordinal()]).normal(0, self.day_noise)
        dice = np.random.default_rng([self.seed, day.toordinal(), 1 + (hour or 0)])
        outlier = dice.choice([0.2, 0.5, 2, 4]) if dice.random() < 0.02 else 1
        noise += 0 if hour is None else dice.normal(0, self.hour_noise)
        moved = (factor or outlier) * math.exp(noise + self.growth * (day - FIRST_DAY).days)
        load = self._load(day, hour)
        if self.kind == "daily sales":
            return Cell(Decimal(f"{100 * self.size * load * moved:.2f}"))
        if self.kind == "hourly orders":
            return Cell(Decimal(int(dice.poisson(self.size * load * moved))))
        if self.kind == "hourly latency":
            return Cell(Decimal(f"{100 * (1 + 0.3 * load) * moved:.1f}"))
        calls = int(dice.poisson(5 * self.size * load)) + 1
        errors = int(dice.binomial(calls, min(self.error_rate * moved, 1)))
        return Cell(Decimal(errors) / calls, calls, part=Decimal(errors), whole=Decimal(calls))


@dataclass(frozen=True)
class Trial:
    kind: str
    # 1 for none.
    factor: float
    is_ordinary: bool
    is_unusual: bool
    # From a week before, as a share, and positive in the bad direction.
    change: float


def trials(seed, count):
    for number in range(seed, seed + count):
        kind = list(KINDS)[number % len(KINDS)]
        series, dice, (measure, factors) = Series(kind, number), np.random.default_rng([number, 0]), KINDS[kind]
        sign = 1 if measure.good == "down" else -1
        for turn in range(TIMES_IN_A_SERIES):
            day, hour = FIRST_DAY + DAY * int(dice.integers(365)), int(dice.integers(24))
            interval, before = series.interval(day, hour), series.cell(series.interval(day - 7 * DAY, hour)).value
            comparisons = comparisons_for(interval, series.calendar)
            for factor in (1, factors[(turn + number // len(KINDS)) % len(factors)]):
                cell = series.cell(interval, factor)
                score = expectation(measure, cell, comparisons, series.cell).score
                change = float(cell.value - before) / max(float(before), 1e-9)
                yield Trial(kind, factor, series.calendar.is_ordinary(day), score * sign > UNUSUAL, change * sign)


def rates(found, fires):
    broken, sound = [one for one in found if one.factor != 1], [one for one in found if one.factor == 1]
    return {"found": round(fmean(map(fires, broken)), 4), "false_alarms": round(fmean(map(fires, sound)), 4)}


def measured(seed, count):
    found, by_kind, by_size = list(trials(seed, count)), defaultdict(list), defaultdict(list)
    for one in found:
        by_kind[one.kind].append(one)
        by_size[one.kind, one.factor].append(one.is_unusual)
    # Chosen with hindsight for each kind, so that it too has 1% false alarms.
    best = {
        kind: quantiles([one.change for one in some if one.factor == 1], n=100)[-1] for kind, some in by_kind.items()
    }
    ways = {
        "unusual": lambda one: one.is_unusual,
        "change over 25%": lambda one: one.change > 0.25,
        "change over the best threshold": lambda one: one.change > best[one.kind],
    }
    odd_days = [one for one in found if not one.is_ordinary]
    return {
        "windows": len(found) // 2,
        "all": {name: rates(found, fires) for name, fires in ways.items()},
        "holidays and make-up workdays": {"windows": len(odd_days) // 2}
        | {name: rates(odd_days, fires) for name, fires in ways.items()},
        "by kind": {kind: rates(some, ways["unusual"]) for kind, some in by_kind.items()},
        "fired by size": {f"{kind} x{size}": round(fmean(some), 3) for (kind, size), some in sorted(by_size.items())},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--series", type=int, default=600)
    given = parser.parse_args()
    print(json.dumps(measured(given.seed, given.series), indent=1))
