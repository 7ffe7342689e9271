"""The report as one chat message. What does not fit is counted, and is in the sheet."""

from engine.contracts.delivery import Message
from engine.i18n import _
from engine.i18n.punctuation import COLON
from jobs.reports.figures import Breach, Shortfall
from jobs.reports.formats import format_step
from jobs.reports.wording import Wording

# The tightest messenger takes 2,048 bytes of text, and an adapter's markup needs some of them.
_MOST_BYTES = 1800
# About one screen of a phone.
_MOST_EXCEPTIONS = 10


def write_message(wording: Wording, summary: str) -> Message:
    sections: list[tuple[str, list[str], int]] = []
    if figures := wording.figures:
        top = [
            f"{at}. {_names(wording, name)}{wording.say(COLON)}{wording.brief(amount)}"
            for at, (name, amount) in enumerate(figures.top, 1)
        ]
        under = [_under(wording, shortfall) for shortfall in figures.shortfalls[:_MOST_EXCEPTIONS]]
        outside = [_outside(wording, breach) for breach in figures.breaches[:_MOST_EXCEPTIONS]]
        sections = [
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
            fields=[(figure.label, figure.words + figure.aside) for figure in wording.headlines],
            notes=list(filter(None, notes)),
        )
        longest = max((lines for heading, lines, _count in sections if heading), key=len, default=[])
        if not longest or len(message.text.replace("<", "＜").encode()) <= _MOST_BYTES:
            return message
        longest.pop()


def _names(wording: Wording, *parts: str) -> str:
    return " / ".join(map(wording.short_name, parts))


def _under(wording: Wording, shortfall: Shortfall) -> str:
    name, under = _names(wording, *shortfall.combination), wording.shortfall(shortfall.fraction)
    actual, target = wording.brief(shortfall.actual), wording.brief(shortfall.target)
    return wording.say(
        _("• {name}: {under} under ({actual} of {target})"), name=name, under=under, actual=actual, target=target
    )


def _outside(wording: Wording, breach: Breach) -> str:
    name = _names(wording, format_step(breach.day, "day", wording.language), *breach.combination)
    return f"• {name}{wording.say(COLON)}{wording.amount(breach.actual)}"
