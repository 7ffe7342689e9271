"""A chart, laid out for a phone: a trend, and then a bar for each group, below its name and amount."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from engine.i18n import _
from jobs.reports.phrasing import Phrasing

_MOST_BARS = 12


@dataclass(frozen=True)
class Column:
    """Of a trend."""

    label: str
    amount: Decimal | None
    # The amount in words.
    text: str = ""
    # False for one that lacks some of its days, and for one before the period that is reported on.
    is_whole: bool = True
    is_current: bool = True
    is_bad: bool = False


@dataclass(frozen=True)
class Bar:
    name: str
    amount: Decimal
    text: str
    is_bad: bool = False
    is_others: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    # A chart is forwarded without its message, so it says itself what it lacks.
    warning: str = ""
    trend_heading: str = ""
    trend: Sequence[Column] = ()
    legend: str = ""
    # Lines across the trend, each with its words.
    limits: Sequence[tuple[Decimal, str]] = ()
    bars_heading: str = ""
    bars: Sequence[Bar] = ()

    @property
    def has_trend(self) -> bool:
        amounts = [column.amount for column in self.trend if column.amount is not None]
        return len(amounts) > 1 and (any(amounts) or any(limit for limit, _ in self.limits))

    @property
    def has_bars(self) -> bool:
        return any(bar.amount for bar in self.bars if not bar.is_others)

    def png(self) -> bytes | None:
        """None if there is nothing to draw. Call it from a thread."""
        if not (self.has_trend or self.has_bars):
            return None
        # Drawing is slow to import, and most commands never draw.
        from jobs.reports.drawing import draw

        return draw(self)


def legend_of(phrasing: Phrasing, columns: Sequence[Column]) -> str:
    keys = []
    if any(column.amount is None for column in columns):
        keys.append(phrasing.say(_("× no data")))
    if any(column.amount is not None and not column.is_whole for column in columns):
        keys.append(phrasing.say(_("grey: incomplete")))
    return "  ".join(keys)


def fewer_bars(phrasing: Phrasing, name: str, bars: list[Bar]) -> list[Bar]:
    """The rest become one bar, which has an amount only if the measure can be added."""
    if len(bars) <= _MOST_BARS:
        return bars
    measure = phrasing.measure(name)
    # By size either way, so that a large refund is not hidden among the others.
    by_size = sorted(bars, key=lambda bar: (not bar.is_bad, -abs(bar.amount)))
    named, rest = set(by_size[: _MOST_BARS - 1]), by_size[_MOST_BARS - 1 :]
    amount = sum((bar.amount for bar in rest), Decimal()) if measure.adds_up else Decimal()
    words = phrasing.bare(measure, amount) if measure.adds_up else ""
    others = Bar(phrasing.say(_("{count:,} others"), count=len(rest)), amount, words, is_others=True)
    return [*(bar for bar in bars if bar in named), others]
