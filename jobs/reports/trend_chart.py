"""The trend: a column for each day, week or month. One with no data is marked, so that it is not read as zero."""

from decimal import Decimal

from engine.i18n import _
from jobs.reports.canvas import (
    EARLIER,
    INK,
    MARGIN,
    MUTED,
    NEGATIVE,
    OTHERS,
    POSITIVE,
    RIGHT,
    WARNING,
    Canvas,
    width_of,
)
from jobs.reports.figures import Step
from jobs.reports.formats import format_step
from jobs.reports.wording import Wording

TREND_HEIGHT = 158
_PLOT_TOP, _PLOT_HEIGHT, _LABEL_SIZE = 42, 86, 10


def draw_trend(canvas: Canvas, wording: Wording, steps: list[Step], top: float) -> None:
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
