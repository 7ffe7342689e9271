"""How much money or time a request is for, and how much of that falls in a period."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from config.settings import Office
from config.text import Text
from engine.contracts.plan import Input
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.nlp.own_requests import Unit, unit_in
from engine.nlp.spans import normalise
from engine.nlp.when.calendar import DAY, HALF_DAY, Period
from engine.orchestrator.inputs.descriptions import times_in

# A currency's code, or a unit of time.
Measure = tuple[str, Decimal]

_ONE = {Unit.DAYS.value: _("1 day"), Unit.HOURS.value: _("1 hour")}
_SEVERAL = {Unit.DAYS.value: _("{figure} days"), Unit.HOURS.value: _("{figure} hours")}
_PLUS = Text.same(" + ")


def measure_of(given: Input) -> Measure | None:
    match given.value:
        case {"amount": amount, "currency": currency}:
            return currency, Decimal(amount)
        case {"days": days}:
            return Unit.DAYS, Decimal(days)
        # Its `hours` are rounded, and three times 20 minutes must make an hour.
        case {"start": datetime() as start, "end": datetime() as end}:
            return Unit.HOURS, _hours(end - start)
        case {"seconds": seconds}:
            return Unit.HOURS, _hours(timedelta(seconds=seconds))
        case Decimal() | int() if not isinstance(given.value, bool):
            unit = unit_in(normalise(" ".join(given.label.variants.values())))
            return (unit, Decimal(given.value)) if unit in (Unit.DAYS, Unit.HOURS) else None
    return None


def unit_of(measure: Measure) -> Unit:
    return Unit(measure[0]) if measure[0] in _ONE else Unit.MONEY


def within(measure: Measure, value: Any, period: Period, office: Office) -> Measure:
    """A stretch of days that runs over an edge of the period counts with its days inside."""
    unit, figure = measure
    for start, end in times_in({"": value}):
        first, last = max(start, period.start), min(end, period.end)
        if end - start <= DAY or (first, last) == (start, end):
            break
        if unit == Unit.HOURS:
            return unit, _hours(last - first)
        halves = [first + HALF_DAY * step for step in range((last - first) // HALF_DAY)]
        counts_every_day = figure == _hours(end - start) / 24
        return unit, Decimal(sum(counts_every_day or office.working_days.is_working(one.date()) for one in halves)) / 2
    return measure


def show_sum(measures: Iterable[Measure]) -> Text:
    """Each currency apart."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for unit, figure in measures:
        sums[unit] += figure
    return _PLUS.join(_show(unit, figure) for unit, figure in sums.items())


def _show(unit: str, figure: Decimal) -> Text:
    if unit not in _ONE:
        return show_money(figure, unit)
    figure = round(figure, 4 if unit == Unit.DAYS else 2).normalize()
    return _ONE[unit] if figure == 1 else _SEVERAL[unit].format(figure=f"{figure:,f}")


def _hours(length: timedelta) -> Decimal:
    return Decimal(length // timedelta(seconds=1)) / 3600
