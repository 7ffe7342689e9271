"""The warning before a calendar's data ends."""

from datetime import date, timedelta

from config.fields import Text
from config.settings import Settings

NOTICE = timedelta(days=45)
_ENDS = Text(
    en="The holidays and make-up workdays of the office `{office}` are known only until {day}. Upgrade the `holidays` "
    "package, or enter next year's as the office's `workdays` and `days_off`, and set `calendar_entered_until`.",
    zh="办公室 `{office}` 的节假日与调休数据只到 {day}。请升级 `holidays` 包，或在该办公室的 `workdays` 和 `days_off` "
    "中填入下一年的安排，并设置 `calendar_entered_until`。",
)


def calendars_ending(settings: Settings, today: date) -> dict[str, Text]:
    ends = {name: office.working_days.known_until for name, office in settings.offices.items()}
    return {name: _ENDS.format(office=name, day=day) for name, day in ends.items() if day - today < NOTICE}
