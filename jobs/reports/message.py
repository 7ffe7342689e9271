"""The report as one chat message. What does not fit is counted, and is in the sheet."""

from decimal import Decimal

from config.calendars import DAY
from engine.contracts.delivery import Message
from engine.i18n import _
from engine.i18n.punctuation import COLON
from jobs.reports.exceptions import Breach, Shortfall
from jobs.reports.figures import Line
from jobs.reports.formats import format_step
from jobs.reports.headlines import headlines_of
from jobs.reports.period import Period
from jobs.reports.wording import Wording

# The tightest messenger takes 2,048 bytes of text, and an adapter's markup needs some of them.
_MOST_BYTES = 1800
# About one screen of a phone.
_MOST_EXCEPTIONS = 10


def write_message(wording: Wording, summary: str) -> Message:
    sections: list[tuple[str, list[str], int]] = []
    if figures := wording.figures:
        top = [_ranked(wording, at, name, amount) for at, (name, amount) in enumerate(figures.top, 1)]
        table = [_line(wording, line) for line in figures.table[:_MOST_EXCEPTIONS]]
        under = [_under(wording, shortfall) for shortfall in figures.shortfalls[:_MOST_EXCEPTIONS]]
        outside = [_outside(wording, breach) for breach in figures.breaches[:_MOST_EXCEPTIONS]]
        sections = [
            (wording.table_heading, table, len(figures.table)),
            (wording.top_heading, top, len(top)),
            (wording.target_verdict, under, len(figures.shortfalls)),
            (wording.limit_verdict, outside, len(figures.breaches)),
        ]
    while True:
        notes = list(wording.remarks)
        for heading, lines, count in sections:
            if heading:
                notes += [heading, *lines, wording.more_in_sheet(count - len(lines))]
        message = Message(
            title=wording.full_title,
            body="\n".join(filter(None, [*wording.warnings, summary])),
            fields=[(figure.label, figure.words + figure.aside) for figure in headlines_of(wording)],
            notes=list(filter(None, notes)),
        )
        longest = max((lines for heading, lines, _count in sections if heading), key=len, default=[])
        if not longest or len(message.text.replace("<", "＜").encode()) <= _MOST_BYTES:
            return message
        longest.pop()


def _ranked(wording: Wording, place: int, name: str, amount: Decimal) -> str:
    top = wording.report.top
    assert top
    figure = wording.brief(wording.measure(top.measure), amount)
    return f"{place}. {wording.names([top.by], (name,))}{wording.say(COLON)}{figure}"


def _line(wording: Wording, line: Line) -> str:
    report = wording.report
    assert report.table
    cells = zip(map(wording.label, report.tabled), wording.table_cells(line.amounts), strict=True)
    figures = " · ".join(f"{label} {figure}" for label, figure in cells)
    return f"• {wording.names(report.table.by, line.combination)}{wording.say(COLON)}{figures}"


def _under(wording: Wording, shortfall: Shortfall) -> str:
    assert wording.report.targets
    name, size = (
        wording.names(wording.report.targets.match, shortfall.combination),
        wording.shortfall(shortfall.fraction),
    )
    actual, target = (wording.brief(wording.targeted, amount) for amount in (shortfall.actual, shortfall.target))
    if wording.order.over_by is None:
        words = _("• {name}: {under} under ({actual} of {target})")
        return wording.say(words, name=name, under=size, actual=actual, target=target)
    words = _("• {name}: {over} over ({actual} against {target})")
    return wording.say(words, name=name, over=size, actual=actual, target=target)


def _outside(wording: Wording, breach: Breach) -> str:
    assert wording.report.limits
    when = wording.period if wording.order.window else Period(breach.day, breach.day + DAY)
    parts = [format_step(when, "day", wording.language), wording.names(wording.report.limits.by, breach.combination)]
    figure = wording.exact(wording.limited, breach.actual, apart_from=breach.limit)
    return f"• {' / '.join(filter(None, parts))}{wording.say(COLON)}{figure}"
