"""Random calls and visits around London's clock changes, and each measure of them in plain fractions."""

import math
import random
from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from config.people import Directory
from config.reports import Report
from config.settings import Currencies, Office
from engine.contracts.rows import Rows
from jobs.reports.period import Period, Window

LONDON, DAY = ZoneInfo("Europe/London"), timedelta(1)
CLOCK_CHANGES = [date(2026, 3, 29), date(2026, 10, 25)]
_OFFICES = {"london": Office(timezone="Europe/London", currency="GBP", calendar="GB-ENG")}
WORKSPACE = SimpleNamespace(
    directory=Directory([]), settings=SimpleNamespace(offices=_OFFICES, currencies=Currencies(base="GBP"))
)
SERVICES, REGIONS = ["billing", "search", "login", "new", "old", ""], ["north", "south"]


def _filled(rows, column):
    return [Fraction(row[column]) for row in rows if row[column] is not None]


def _sum(rows, column):
    """No rows make zero, and nothing but blanks makes no figure."""
    return sum(_filled(rows, column)) if _filled(rows, column) or not rows else None


def _divided(part, whole):
    return Fraction(part) / whole if part is not None and whole else None


def _rank(values, percent):
    return sorted(values)[math.ceil(Fraction(percent) / 100 * len(values)) - 1] if values else None


def _only(values):
    return next(iter(values)) if len(set(values)) == 1 else None


def _failed(rows):
    return [row for row in rows if row["status"] is not None and row["status"] >= 500]


def _ends(rows):
    """For each service and region, its rows at its last moment with a value."""
    series = defaultdict(list)
    for row in rows:
        if row["ms"] is not None:
            series[row["service"], row["region"]].append(row)
    return [[row for row in own if row["at"] == max(one["at"] for one in own)] for own in series.values()]


def _last(rows):
    ends = [own[-1] for own in _ends(rows)]
    return _only(_filled([row for row in ends if row["at"] == max(one["at"] for one in ends)], "ms"))


def _across(rows, combine):
    ends = _ends(rows)
    return combine(Fraction(own[0]["ms"]) for own in ends) if ends and not any(own[1:] for own in ends) else None


def _with_both(rows):
    return [row for row in rows if None not in (row["ms"], row["cost"])]


# What each ratio and mean divides.
SIDES = {
    "error_rate": lambda rows: (len(_failed(rows)), len(rows)),
    "mean_ms": lambda rows: (sum(_filled(rows, "ms")), len(_filled(rows, "ms"))),
    "cost_per_ms": lambda rows: tuple(sum(_filled(_with_both(rows), column)) for column in ("cost", "ms")),
}
# As it is written, and as it is worked out from the rows of one group.
MEASURES = {
    "calls": ({"count": "rows"}, len),
    "cost": ({"sum": "cost"}, lambda rows: _sum(rows, "cost")),
    "errors": ({"count": "rows", "where": {"status": ">= 500"}}, lambda rows: len(_failed(rows))),
    "error_cost": ({"sum": "cost", "where": {"status": [">= 500", "< 600"]}}, lambda rows: _sum(_failed(rows), "cost")),
    "listed": (
        {"count": "user", "where": {"status": [200, 404], "service": "!= Search"}},
        lambda rows: sum(bool(r["user"] and r["status"] in (200, 404) and r["service"] != "search") for r in rows),
    ),
    "unknown": ({"count": "rows", "where": {"user": None}}, lambda rows: sum(not row["user"] for row in rows)),
    "users": ({"distinct": "user"}, lambda rows: len({row["user"] for row in rows} - {None})),
    "least": ({"min": "cost"}, lambda rows: min(_filled(rows, "cost"), default=None)),
    "slowest": (
        {"max": "ms", "where": {"status": ">= 500"}},
        lambda rows: max(_filled(_failed(rows), "ms"), default=None),
    ),
    **{
        f"p{percent}": ({"percentile": percent, "of": "ms"}, lambda rows, at=percent: _rank(_filled(rows, "ms"), at))
        for percent in ("7", "50", "95", "99.9", "100")
    },
    "latest": ({"last": "ms"}, _last),
    "stock": ({"last": "ms", "across": "sum"}, lambda rows: _across(rows, sum)),
    "peak": ({"last": "ms", "across": "max"}, lambda rows: _across(rows, max)),
    "stated": ({"given": "ms"}, lambda rows: _only(_filled(rows, "ms"))),
    "mean_ms": ({"mean": "ms"}, lambda rows: _divided(*SIDES["mean_ms"](rows))),
    "error_rate": ({"ratio": "errors", "per": "calls"}, lambda rows: _divided(*SIDES["error_rate"](rows))),
    "cost_per_ms": ({"ratio": "cost", "per": {"sum": "ms"}}, lambda rows: _divided(*SIDES["cost_per_ms"](rows))),
}


def _unless_untested(figure):
    """A comparison with nothing but blanks makes no figure."""
    return lambda rows: figure(rows) if _filled(rows, "status") or not rows else None


for _name in ("errors", "error_cost", "error_rate"):
    MEASURES[_name] = MEASURES[_name][0], _unless_untested(MEASURES[_name][1])


def report_of(**changes):
    measures = {name: written for name, (written, _) in MEASURES.items()}
    head = {"name": "calls", "title": "Calls", "owner": "sam", "office": "london", "source": "calls", "date": "at"}
    return Report(**head | {"measures": measures, "dimensions": {"service": None, "region": None}} | changes)


def calls(chance, around):
    """Of the twelve days up to two after. Some days have none, and two services come and go."""
    rows = []
    for day in (around + DAY * offset for offset in range(-9, 3)):
        start, end = (datetime.combine(edge, time(), LONDON).astimezone(UTC) for edge in (day, day + DAY))
        minutes = (end - start) // timedelta(minutes=1)
        services = [name for name in SERVICES if name != ("old" if day >= around else "new")]
        for _ in range(0 if day != around and chance.random() < 0.12 else chance.choice([3, 25, 100])):
            minute = chance.choice([0, minutes - 1, chance.randrange(0, 180, 5), chance.randrange(minutes)])
            row = {
                "status": chance.choice([200, 200, 200, 404, 500, 503]),
                "user": f"u{chance.randrange(12)}",
                "ms": Decimal(chance.randrange(1, 9000)) / 10,
                "cost": Decimal(chance.randrange(-(10**5), 10**7)) / 1000,
            }
            row = {column: None if chance.random() < 0.06 else cell for column, cell in row.items()}
            names = {"service": chance.choice(services) or None, "region": chance.choice(REGIONS)}
            rows.append({"at": start + timedelta(minutes=minute)} | names | row)
    chance.shuffle(rows)
    return rows


def seeded(seed):
    chance, around = random.Random(seed), CLOCK_CHANGES[seed % 2]
    return chance, around, calls(chance, around)


def as_rows(rows):
    return Rows.of([{column: None if cell is None else str(cell) for column, cell in row.items()} for row in rows])


def window(day, minutes, length):
    start = datetime.combine(day, time(), LONDON).astimezone(UTC) + timedelta(minutes=minutes)
    return Window.between(start, start + timedelta(minutes=length), LONDON)


def within(rows, interval):
    if isinstance(interval, Period):
        return [row for row in rows if interval.start <= row["at"].astimezone(LONDON).date() < interval.end]
    return [row for row in rows if interval.start <= row["at"] < interval.end]


def grouped(rows, by):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] or "" for column in by)].append(row)
    return groups


def expected(name, rows, by=()):
    return {key: MEASURES[name][1](own) for key, own in grouped(rows, by).items()}


def exact(number):
    """A quotient of a hundred digits, as the fraction that it stands for."""
    return None if number is None else Fraction(number).limit_denominator(10**45)
