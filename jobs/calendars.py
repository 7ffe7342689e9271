"""The warning before a calendar's data ends."""

from datetime import date, timedelta

from config.settings import Settings
from config.text import Text
from engine.i18n import _

NOTICE = timedelta(days=45)
_ENDS = _(
    "The holidays and make-up workdays of the office `{office}` are known only until {day}. Upgrade the `holidays` "
    "package, or enter next year's as the office's `workdays` and `days_off`, and set `calendar_entered_until`."
)


def calendars_ending(settings: Settings, today: date) -> dict[str, Text]:
    ends = {name: office.working_days.known_until for name, office in settings.offices.items()}
    return {name: _ENDS.format(office=name, day=day) for name, day in ends.items() if day - today < NOTICE}
