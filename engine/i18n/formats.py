"""Days, lengths of time and money, as each language writes them."""

from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel.dates import format_date, get_timezone_location
from babel.numbers import format_currency

from config.text import Text
from engine.i18n import ngettext, pgettext

_UNITS = pgettext("between units of time", "{before} {after}").format(before="", after="")


def show_date(day: date) -> Text:
    return pgettext("date", "{weekday} {day} {month} {year}").format(
        weekday=Text.by_language(lambda language: format_date(day, "EEE", locale=language)),
        day=day.day,
        month=Text.by_language(lambda language: format_date(day, "MMM", locale=language)),
        year=day.year,
    )


def show_zone(zone: tzinfo) -> Text:
    return Text.by_language(lambda language: get_timezone_location(zone, locale=language))


def show_offset(moment: datetime) -> str:
    """UTC+8, which fits on a button as a zone's name would not."""
    return (moment.tzname() or "").replace("+0", "+").replace("-0", "-").removesuffix(":00")


def show_deadline(moment: datetime, zone: str) -> Text:
    """With the name of its zone, since its readers may sit in several."""
    local = moment.astimezone(ZoneInfo(zone))
    parts = {"day": show_date(local.date()), "clock": f"{local:%H:%M}", "zone": show_zone(ZoneInfo(zone))}
    return Text.same("{day} {clock} ({zone})").format(**parts)


def show_duration(duration: timedelta) -> Text:
    minutes, seconds = divmod(int(duration.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    in_minutes = ngettext("{count} minute", "{count} minutes", minutes)
    parts = [
        (days, ngettext("{count} day", "{count} days", days)),
        (hours, ngettext("{count} hour", "{count} hours", hours)),
        (minutes, in_minutes),
        (seconds, ngettext("{count} second", "{count} seconds", seconds)),
    ]
    return _UNITS.join([words for count, words in parts if count] or [in_minutes])


def show_age(seconds: int) -> Text:
    """In whole minutes, rounded up."""
    return show_duration(timedelta(minutes=max(1, -(-seconds // 60))))


def show_money(amount: Decimal, currency: str) -> Text:
    return Text.by_language(lambda language: format_currency(amount, currency, locale=language))
