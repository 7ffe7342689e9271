"""The chart, laid out for a phone: the trend, and then a bar for each group, below its name and amount."""

from dataclasses import dataclass
from decimal import Decimal

from engine.i18n import _
from jobs.reports.canvas import (
    DRAWING,
    INK,
    MARGIN,
    MUTED,
    NEGATIVE,
    OTHERS,
    POSITIVE,
    RIGHT,
    TRACK,
    WARNING,
    Canvas,
    width_of,
)
from jobs.reports.figures import Ranking, Step
from jobs.reports.trend_chart import TREND_HEIGHT, draw_trend
from jobs.reports.wording import Wording

_MOST_BARS = 12
_HEADING_HEIGHT, _ROW_HEIGHT, _BAR_HEIGHT = 28, 35, 9


@dataclass(frozen=True)
class Bar:
    name: str
    amount: Decimal
    is_others: bool = False


def choose_bars(wording: Wording, groups: list[tuple[str, Decimal]]) -> list[Bar]:
    bars = [Bar(wording.name(group), amount) for group, amount in groups]
    if len(bars) <= _MOST_BARS:
        return bars
    # By size either way, so that a large refund is not hidden among the others.
    bars.sort(key=lambda bar: -abs(bar.amount))
    named, rest = bars[: _MOST_BARS - 1], bars[_MOST_BARS - 1 :]
    name = wording.say(_("{count:,} others"), count=len(rest))
    others = Bar(name, sum((bar.amount for bar in rest), Decimal()), is_others=True)
    return [*sorted(named, key=lambda bar: -bar.amount), others]


def draw_chart(wording: Wording, trend: list[Step], groups: Ranking) -> bytes:
    """Each part needs an amount that is not zero, or else to be empty."""
    bars, top = choose_bars(wording, groups), 78 if wording.coverage else 62
    bars_top = top + (TREND_HEIGHT if trend else 0)
    with DRAWING:
        canvas = Canvas(height=bars_top + (_HEADING_HEIGHT + _ROW_HEIGHT * len(bars) if bars else 0) + 8)
        canvas.write(wording.title, baseline=32, size=17, colour=INK)
        canvas.write(" · ".join(filter(None, [wording.dates, wording.report.currency])), 51, size=11, colour=MUTED)
        canvas.write(wording.coverage, baseline=68, size=11, colour=WARNING)
        if trend:
            draw_trend(canvas, wording, trend, top)
        if bars:
            canvas.write(wording.groups_heading, bars_top + 18, size=11, colour=MUTED)
            _draw_bars(canvas, wording, bars, bars_top + _HEADING_HEIGHT)
        return canvas.png()


def _draw_bars(canvas: Canvas, wording: Wording, bars: list[Bar], top: float) -> None:
    # The others together can dwarf every named bar, so their bar gets no more room than the longest of those.
    reach = max(abs(bar.amount) for bar in bars if not bar.is_others)
    ends = [Decimal(), *(min(max(bar.amount, -reach), reach) for bar in bars)]
    for index, bar in enumerate(bars):
        amount = wording.numbers.bare(bar.amount, wording.report.currency)
        _draw_row(canvas, bar, amount, _Scale(low=min(ends), high=max(ends)), top + _ROW_HEIGHT * index)


@dataclass(frozen=True)
class _Scale:
    low: Decimal
    high: Decimal

    def covers(self, amount: Decimal) -> bool:
        return self.low <= amount <= self.high

    def x(self, amount: Decimal) -> float:
        share = (min(max(amount, self.low), self.high) - self.low) / (self.high - self.low)
        return MARGIN + float(share) * (RIGHT - MARGIN)


def _draw_row(canvas: Canvas, bar: Bar, amount: str, scale: _Scale, top: float) -> None:
    baseline, bar_top, size = top + 11, top + 16, 12
    room = RIGHT - MARGIN - width_of(amount, size) - 12
    canvas.write(bar.name, baseline, size, MUTED if bar.is_others else INK, room)
    canvas.write_at_right(amount, baseline, size, NEGATIVE if bar.amount < 0 else INK)

    zero, end = scale.x(Decimal()), scale.x(bar.amount)
    colour = NEGATIVE if bar.amount < 0 else POSITIVE
    canvas.fill(MARGIN, RIGHT, bar_top, _BAR_HEIGHT, TRACK)
    canvas.fill(zero, end, bar_top, _BAR_HEIGHT, OTHERS if bar.is_others else colour)
    if not scale.covers(bar.amount):
        # A break shows that the bar runs off the scale.
        middle = zero + (end - zero) * 0.9
        for left in (middle - 5, middle):
            canvas.fill(left, left + 2.5, bar_top, _BAR_HEIGHT, "white", slant=4)
    if scale.low < 0:
        canvas.fill(zero - 0.35, zero + 0.35, bar_top - 1.5, _BAR_HEIGHT + 3, MUTED)
