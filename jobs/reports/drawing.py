"""A chart as a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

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
from jobs.reports.chart import Bar, Chart, Column

_HEADING_HEIGHT, _ROW_HEIGHT, _BAR_HEIGHT = 28, 35, 9
_TREND_HEIGHT = 158
_PLOT_TOP, _PLOT_HEIGHT, _LABEL_SIZE = 42, 86, 10


def draw(chart: Chart) -> bytes:
    bars, top = chart.bars if chart.has_bars else [], 78 if chart.warning else 62
    bars_top = top + (_TREND_HEIGHT if chart.has_trend else 0)
    with DRAWING:
        canvas = Canvas(height=bars_top + (_HEADING_HEIGHT + _ROW_HEIGHT * len(bars) if bars else 0) + 8)
        canvas.write(chart.title, baseline=32, size=17, colour=INK)
        canvas.write(chart.subtitle, baseline=51, size=11, colour=MUTED)
        canvas.write(chart.warning, baseline=68, size=11, colour=WARNING)
        if chart.has_trend:
            _Trend(canvas, chart, top).draw()
        if bars:
            canvas.write(chart.bars_heading, bars_top + 18, size=11, colour=MUTED)
            _draw_bars(canvas, bars, bars_top + _HEADING_HEIGHT)
        return canvas.png()


def _draw_bars(canvas: Canvas, bars: Sequence[Bar], top: float) -> None:
    # The others together can dwarf every named bar, so their bar gets no more room than the longest of those.
    reach = max(abs(bar.amount) for bar in bars if not bar.is_others)
    ends = [Decimal(), *(min(max(bar.amount, -reach), reach) for bar in bars)]
    for index, bar in enumerate(bars):
        _draw_row(canvas, bar, _Scale(low=min(ends), high=max(ends)), top + _ROW_HEIGHT * index)


@dataclass(frozen=True)
class _Scale:
    low: Decimal
    high: Decimal

    def covers(self, amount: Decimal) -> bool:
        return self.low <= amount <= self.high

    def x(self, amount: Decimal) -> float:
        share = (min(max(amount, self.low), self.high) - self.low) / (self.high - self.low)
        return MARGIN + float(share) * (RIGHT - MARGIN)


def _draw_row(canvas: Canvas, bar: Bar, scale: _Scale, top: float) -> None:
    baseline, bar_top, size = top + 11, top + 16, 12
    room = RIGHT - MARGIN - width_of(bar.text, size) - 12
    canvas.write(bar.name, baseline, size, MUTED if bar.is_others else INK, room)
    canvas.write_at_right(bar.text, baseline, size, NEGATIVE if bar.is_bad else INK)
    if not bar.text:
        return
    zero, end = scale.x(Decimal()), scale.x(bar.amount)
    colour = NEGATIVE if bar.is_bad else POSITIVE
    canvas.fill(MARGIN, RIGHT, bar_top, _BAR_HEIGHT, TRACK)
    canvas.fill(zero, end, bar_top, _BAR_HEIGHT, OTHERS if bar.is_others else colour)
    if not scale.covers(bar.amount):
        # A break shows that the bar runs off the scale.
        middle = zero + (end - zero) * 0.9
        for left in (middle - 5, middle):
            canvas.fill(left, left + 2.5, bar_top, _BAR_HEIGHT, "white", slant=4)
    if scale.low < 0:
        canvas.fill(zero - 0.35, zero + 0.35, bar_top - 1.5, _BAR_HEIGHT + 3, MUTED)


def _colour_of(column: Column) -> str:
    if not column.is_whole:
        return OTHERS
    return NEGATIVE if column.is_bad else POSITIVE if column.is_current else EARLIER


class _Trend:
    """A column for each step. One with no data is marked, so that it is not read as zero."""

    def __init__(self, canvas: Canvas, chart: Chart, top: float) -> None:
        self._canvas, self._chart, self._columns, self._top = canvas, chart, chart.trend, top
        drawn = [column.amount for column in chart.trend if column.amount is not None]
        amounts = [Decimal(), *drawn, *(limit for limit, _ in chart.limits)]
        self._low, self._high = min(amounts), max(amounts)
        self._pitch = (RIGHT - MARGIN) / len(chart.trend)
        self._half = min(self._pitch * 0.36, 14)

    def _y(self, amount: Decimal) -> float:
        return self._top + _PLOT_TOP + _PLOT_HEIGHT * float((self._high - amount) / (self._high - self._low))

    def _middle(self, index: int) -> float:
        return MARGIN + self._pitch * (index + 0.5)

    def draw(self) -> None:
        canvas, chart, columns, top, zero = self._canvas, self._chart, self._columns, self._top, self._y(Decimal())
        legend = "  ".join(filter(None, [*(words for _, words in chart.limits), chart.legend]))
        room = RIGHT - MARGIN - width_of(legend, _LABEL_SIZE) - 8
        if chart.limits:
            # Drawn, since dashes that are written would read as a minus.
            room -= 24
            self._dash(int(MARGIN + room) + 8, int(MARGIN + room) + 26, top + 14.5)
        canvas.write(chart.trend_heading, top + 18, size=11, colour=MUTED, room=room)
        canvas.write_at_right(legend, top + 18, size=_LABEL_SIZE, colour=WARNING)
        for index, column in enumerate(columns):
            left, right = self._middle(index) - self._half, self._middle(index) + self._half
            if column.amount is None:
                canvas.write_around("×", self._middle(index), zero - 2, min(_LABEL_SIZE, self._pitch * 1.4), WARNING)
            else:
                canvas.fill(left, right, self._y(column.amount), zero - self._y(column.amount), _colour_of(column))
        canvas.fill(MARGIN, RIGHT, zero - 0.35, 0.7, MUTED)
        for limit, _ in chart.limits:
            self._dash(MARGIN, RIGHT, self._y(limit))
        self._write_amounts()
        for index in {0, len(columns) - 1, *([(len(columns) - 1) // 2] if len(columns) > 4 else [])}:
            baseline = top + _PLOT_TOP + _PLOT_HEIGHT + 15
            canvas.write_around(columns[index].label, self._middle(index), baseline, _LABEL_SIZE, MUTED)

    def _dash(self, start: int, end: int, y: float) -> None:
        for left in range(start, end, 7):
            self._canvas.fill(left, min(left + 4, end), y - 0.4, 0.8, WARNING)

    def _write_amounts(self) -> None:
        """The last one, and then the highest where it has room."""
        columns, taken = self._columns, list[float]()
        amounts = [max(column.amount or Decimal(), Decimal()) for column in columns]
        last = max(index for index, column in enumerate(columns) if column.amount is not None)
        for index in (last, max(range(len(columns)), key=lambda index: columns[index].amount or 0)):
            text, middle = columns[index].text, self._middle(index)
            width = width_of(text, _LABEL_SIZE)
            at = min(max(middle, MARGIN + width / 2), RIGHT - width / 2)
            if text and all(abs(at - other) > width + 4 for other in taken):
                near = [n for n in range(len(columns)) if abs(self._middle(n) - at) < width / 2 + self._half]
                above = self._y(max(amounts[n] for n in [index, *near]))
                self._canvas.write_around(text, at, above - 4, _LABEL_SIZE, MUTED if taken else INK)
                # A taller neighbour lifts the label, so a line leads back to its own column.
                self._canvas.fill(middle - 0.3, middle + 0.3, above, max(self._y(amounts[index]) - above - 1, 0), MUTED)
                taken.append(at)
