"""The lengths of time and the moments that a task's templates give."""

from datetime import date, datetime, time, timedelta, tzinfo

from config import templates
from config.fields import parse_duration


def length_of(written: str, context: templates.Context) -> timedelta:
    filled = templates.fill(written, context)
    try:
        return parse_duration(filled if isinstance(filled, str) else f"{filled}s")
    except ValueError as error:
        raise templates.TemplateFault(str(error)) from None


def moment_of(written: str, context: templates.Context, zone: tzinfo, day_at: time = time.min) -> datetime | None:
    """A day alone is meant at `day_at`. None if it reads an input that was left out."""
    filled = templates.fill(written, context)
    if filled is None:
        return None
    words = filled.isoformat() if isinstance(filled, date) else str(filled).strip()
    try:
        moment = datetime.fromisoformat(words)
    except ValueError:
        raise templates.TemplateFault(f"`{written}` gives `{words}`, which is no day or time") from None
    if ":" not in words:
        moment = datetime.combine(moment.date(), day_at)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
