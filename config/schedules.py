"""When something starts by itself: a cron line, or plain words."""

import re
from datetime import datetime, time
from typing import Annotated, Any, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, field_validator, model_validator

from config.fields import CalendarName, Spec, Zone

Filter = Literal["any", "working", "first_of_month", "last_of_month", "first_of_week", "last_of_week"]

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS_ZH = "一二三四五六日"
_CRON = re.compile(r"[\d*][^\s:]* [\d*]\S*( \S+){3}")
_CRON_START = re.compile(r"[\d*][\d*/,-]* [\d*][\d*/,-]* [\d*?]")
_TIME = re.compile(
    r"(?:\bat )?(?P<half>上午|早上|下午|晚上)?(?<![\d:])(?P<hour>\d{1,2})"
    r"(?:[:：](?P<minute>\d\d)|点(?:(?P<half_past>半)|(?P<minutes>\d{1,2})分?)?|(?= ?[ap]m\b))"
    r"(?: ?(?P<m>[ap]m)\b)?(?![\d:])"
)
_WORKING = r"(?:working|business|work) ?days?"
_EDGE = re.compile(rf"(?P<edge>first|last) {_WORKING} of (?:the |each |every )?(?P<unit>month|week)")
_EDGE_ZH = re.compile(r"(?P<unit>月|周)的?(?P<edge>第一|最后一)个工作日")
_MONTH_DAY = re.compile(r"(?:day )?(\d\d?)(?:st|nd|rd|th)? of (?:the |each |every )?month|月(\d\d?)[号日]")
_FORMS = (
    "Write it like `every working day at 09:00`, `every Monday at 09:00`, "
    "`first working day of the month at 09:00`, or as a cron line such as `0 9 * * 1-5`."
)


def time_in(words: str) -> tuple[time | None, str]:
    """The time of day in lower-case words, and the words without it."""
    if not (found := _TIME.search(words)):
        return None, words
    hour, minute = int(found["hour"]), 30 if found["half_past"] else int(found["minute"] or found["minutes"] or 0)
    if found["m"]:
        if not 1 <= hour <= 12:
            return None, words
        hour = hour % 12 + (12 if found["m"] == "pm" else 0)
    elif found["half"] == "晚上" and (hour < 5 or hour == 12):
        # That is already the next day, and could be meant of either.
        return None, words
    elif found["half"] in ("下午", "晚上") and hour < 12:
        hour += 12
    if hour > 23 or minute > 59:
        return None, words
    return time(hour, minute), f"{words[: found.start()]} {words[found.end() :]}".strip(" ,，")


def _days(words: str) -> tuple[str, Filter]:
    """The last three fields of a cron line, and which of those days count."""
    words = re.sub(r"^(?:on )?(?:every|each|the|on)\b ?|^每个?", "", words)
    if words in ("", "day", "daily", "天", "日"):
        return "* * *", "any"
    if re.fullmatch(rf"working|{_WORKING}|工作日", words):
        return "* * *", "working"
    if words in ("weekday", "weekdays", "monday to friday", "周一至周五", "周一到周五"):
        return "* * 1-5", "any"
    if edge := _EDGE.fullmatch(words) or _EDGE_ZH.fullmatch(words):
        is_first = edge["edge"] in ("first", "第一")
        if edge["unit"] in ("month", "月"):
            return "* * *", "first_of_month" if is_first else "last_of_month"
        return "* * *", "first_of_week" if is_first else "last_of_week"
    if day := _MONTH_DAY.fullmatch(words):
        return f"{day[1] or day[2]} * *", "any"
    numbers = [_weekday(part) for part in re.split(r",? and |, ?|[、，和]", words)]
    if not all(numbers):
        raise ValueError(f"`{words}` is not a choice of days. {_FORMS}")
    return f"* * {','.join(map(str, numbers))}", "any"


def _weekday(word: str) -> int:
    """As cron counts them, or 0."""
    for number, (name, chinese) in enumerate(zip(_WEEKDAYS, _WEEKDAYS_ZH, strict=True), 1):
        if word in (name, f"{name}s", name[:3], f"周{chinese}", f"星期{chinese}"):
            return number
    return 0


class Schedule(Spec):
    at: time | None = None
    # With `at` it defaults to working days. With `cron` it narrows the line's days.
    days: str | None = None
    cron: str | None = None
    # Left out, they are the office's.
    timezone: Zone | None = None
    calendar: CalendarName | None = None

    @field_validator("at", mode="before", json_schema_input_type=str)
    @classmethod
    def _time_of_day(cls, written: object) -> time:
        at, rest = time_in(str(written).lower())
        if at is None or rest:
            raise ValueError(f"`{written}` is not a time of day. Write it as 09:00.")
        return at

    @model_validator(mode="after")
    def _comes_round(self) -> Self:
        if (self.at is None) == (self.cron is None):
            raise ValueError("a schedule needs one of `at` and `cron`. Write `at: 09:00`, for example.")
        if self.cron and self._days[0] != "* * *":
            raise ValueError("the days are given twice. Beside `cron`, `days` can only name working days.")
        try:
            if len(self.line.split()) != 5:
                raise CronSimError("it needs five fields")
            next(CronSim(self.line, datetime.fromisoformat("2001-01-01")))
        except (CronSimError, StopIteration) as error:
            cause = str(error).lower() or "no day fits it"
            raise ValueError(f"`{self.line}` is not a schedule ({cause}). {_FORMS}") from None
        return self

    @property
    def _days(self) -> tuple[str, Filter]:
        return _days(" ".join((self.days or ("" if self.cron else "working")).lower().split()))

    @property
    def line(self) -> str:
        return f"{self.at.minute} {self.at.hour} {self._days[0]}" if self.at else self.cron or ""

    @property
    def only(self) -> Filter:
        return self._days[1]

    @property
    def time_of_day(self) -> time | None:
        """None if there are several."""
        minute, hour = self.line.split()[:2]
        return time(int(hour), int(minute)) if minute.isdigit() and hour.isdigit() else None

    def moved_to(self, at: time) -> "Schedule":
        line = " ".join([str(at.minute), str(at.hour), *self.line.split()[2:]])
        return self.model_copy(update={"at": at} if self.at else {"cron": line})


def _from_words(written: object) -> object:
    if not isinstance(written, str):
        return written
    words = " ".join(written.lower().split())
    if _CRON.fullmatch(words):
        return {"cron": words}
    at, days = time_in(words)
    if at is None and _CRON_START.match(words):
        raise ValueError(f"a cron line has five fields, and `{written}` has {len(words.split())}. {_FORMS}")
    if at is None:
        raise ValueError(f"`{written}` has no time of day. {_FORMS}")
    return {"at": f"{at:%H:%M}", "days": days or "every"}


WrittenSchedule = Annotated[Schedule, BeforeValidator(_from_words, json_schema_input_type=str | Schedule)]


class ScheduledWorkflow(Spec):
    when: WrittenSchedule
    workflow: str
    # The person in whose name it is requested. Their office gives the time zone and the calendar.
    owner: str
    inputs: dict[str, Any] = {}
