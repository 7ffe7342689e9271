"""The chart, laid out for a phone: the trend, and then a bar for each group, below its name and amount."""

from dataclasses import dataclass
from decimal import Decimal

from engine.i18n import _
from jobs.reports.canvas import (
    DRAWING,
    EARLIER,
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
from jobs.reports.formats import format_step
from jobs.reports.wording import Wording

_MOST_BARS = 12
_HEADING_HEIGHT, _ROW_HEIGHT, _BAR_HEIGHT = 28, 35, 9
_TREND_HEIGHT = 158
_PLOT_TOP, _PLOT_HEIGHT, _LABEL_SIZE = 42, 86, 10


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
    bars_top = top + (_TREND_HEIGHT if trend else 0)
    with DRAWING:
        canvas = Canvas(height=bars_top + (_HEADING_HEIGHT + _ROW_HEIGHT * len(bars) if bars else 0) + 8)
        canvas.write(wording.title, baseline=32, size=17, colour=INK)
        canvas.write(" · ".join(filter(None, [wording.dates, wording.report.currency])), 51, size=11, colour=MUTED)
        canvas.write(wording.coverage, baseline=68, size=11, colour=WARNING)
        if trend:
            _draw_trend(canvas, wording, trend, top)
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


def _draw_trend(canvas: Canvas, wording: Wording, steps: list[Step], top: float) -> None:
    """A column for each day, week or month. One with no data is marked, so that it is not read as zero."""
    amounts = [Decimal(), *(step.amount for step in steps if step.amount is not None)]
    low, high, pitch = min(amounts), max(amounts), (RIGHT - MARGIN) / len(steps)

    def y(amount: Decimal) -> float:
        return top + _PLOT_TOP + _PLOT_HEIGHT * float((high - amount) / (high - low))

    def middle(index: int) -> float:
        return MARGIN + pitch * (index + 0.5)

    zero, half = y(Decimal()), min(pitch * 0.36, 14)
    canvas.write(wording.trend_heading, top + 18, size=11, colour=MUTED, room=170)
    canvas.write_at_right(_legend(wording, steps), top + 18, size=_LABEL_SIZE, colour=WARNING)
    for index, step in enumerate(steps):
        if step.amount is None:
            canvas.write_around("×", middle(index), zero - 2, min(_LABEL_SIZE, pitch * 1.4), WARNING)
            continue
        colour = POSITIVE if step.period.end > wording.period.start else EARLIER
        if not step.is_whole:
            colour = OTHERS
        elif step.amount < 0:
            colour = NEGATIVE
        canvas.fill(middle(index) - half, middle(index) + half, y(step.amount), zero - y(step.amount), colour)
    canvas.fill(MARGIN, RIGHT, zero - 0.35, 0.7, MUTED)

    # The last value, and then the highest where it has room.
    taken: list[float] = []
    last = max(index for index, step in enumerate(steps) if step.amount is not None)
    for index in (last, max(range(len(steps)), key=lambda index: steps[index].amount or 0)):
        text = _shown(wording, steps[index].amount or Decimal())
        width = width_of(text, _LABEL_SIZE)
        at = min(max(middle(index), MARGIN + width / 2), RIGHT - width / 2)
        if all(abs(at - other) > width + 4 for other in taken):
            below = [step.amount or Decimal() for n, step in enumerate(steps) if abs(middle(n) - at) < width / 2 + half]
            above, own = y(max(Decimal(), *below)), y(max(Decimal(), steps[index].amount or Decimal()))
            canvas.write_around(text, at, above - 4, _LABEL_SIZE, MUTED if taken else INK)
            # A taller neighbour lifts the label, so a line leads back to its own column.
            canvas.fill(middle(index) - 0.3, middle(index) + 0.3, above, max(own - above - 1, 0), MUTED)
            taken.append(at)
    for index in {0, len(steps) - 1, *([(len(steps) - 1) // 2] if len(steps) > 4 else [])}:
        day = format_step(steps[index].period.start, wording.order.granularity, wording.language)
        canvas.write_around(day, middle(index), top + _PLOT_TOP + _PLOT_HEIGHT + 15, _LABEL_SIZE, MUTED)


def _shown(wording: Wording, amount: Decimal) -> str:
    report = wording.report
    measure = report.figures.get(report.trend_of or "")
    if measure and measure.show != "money":
        return wording.measured(measure, amount)
    return wording.numbers.bare(amount, report.currency)


def _legend(wording: Wording, steps: list[Step]) -> str:
    keys = []
    if any(step.amount is None for step in steps):
        keys.append(wording.say(_("× no data")))
    if any(step.amount is not None and not step.is_whole for step in steps):
        keys.append(wording.say(_("grey: incomplete")))
    return "  ".join(keys)
