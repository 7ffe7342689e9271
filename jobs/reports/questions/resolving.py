"""A question with nothing left open: its measures, its intervals and the rows that it is about."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from config.calendars import DAY
from config.reports import Report
from config.text import Text
from engine.contracts.edition import Granularity
from engine.i18n import _
from jobs.reports.period import HOUR, WEEK, Interval, Period, Window, baselines, hours_of
from jobs.reports.questions.question import Grain, Question
from jobs.reports.questions.shifts import shifted

_MOST_STEPS = 100
_JUST_NOW = timedelta(minutes=2)
_NOT_BEGUN = _("That period has not begun yet, and I make no forecasts.")
SOURCE_FAILED = _(
    "The data source of “{title}” failed or cannot be read, so I have no figure. This does not mean zero."
)
TOO_LONG = _("I can look at three years at a time, and no more.")
_UNCLEAR = _("I cannot tell which days you mean. Please name one period, or two to compare.")
_ONE_RANKING = _("I can rank groups or days, but not both at once.")
_NOT_BY_CHANGE = _("I can rank days by their figure, but not by how much it changed.")
_TOO_MANY_STEPS = _("That would be more than {count} steps. Please ask about a shorter period.")


class Declined(Exception):
    def __init__(self, reason: Text) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Timing:
    # As far as it has begun.
    period: Interval
    # What it is compared with, and as much of that as has passed of a period that is not over.
    baseline: Interval
    like_for_like: Interval | None
    # The same days a week before, where that is another usual comparison.
    week_before: Interval | None
    steps: list[Interval]
    grain: Grain | None
    is_open: bool
    # False if it is a part of a day, and the rows do not tell how much of another day had passed by then.
    is_comparable: bool = True

    @property
    def intervals(self) -> list[Interval]:
        return [self.period, self.baseline, *filter(None, [self.like_for_like, self.week_before]), *self.steps]


def measures_of(question: Question, report: Report) -> tuple[str, ...]:
    """Where none is named, a ranking or a change is of one measure, and a plain figure is of the whole headline."""
    if question.measures:
        return question.measures
    shown = report.shown or [report.lead]
    if question.order in ("best", "worst") or question.direction in ("better", "worse"):
        return (next((name for name in shown if report.all_measures[name].good), report.lead),)
    is_of_one = question.order or question.asks_why or question.grain or question.wants_average or question.wants_share
    return (report.lead,) if is_of_one else tuple(shown)


def compares_times(question: Question) -> bool:
    has_rivals = any(values[1:] for values in question.values.values())
    if question.periods[1:] or question.shift or (question.asks_why and not has_rivals):
        return True
    # "Compare the warehouses" sets them against each other, and "which warehouse fell" each against its past.
    if has_rivals or question.grain:
        return False
    return bool(question.direction) or (question.compares and not question.by)


def timing_of(
    question: Question, usual: Interval, off: set[date], now: datetime, zone: ZoneInfo, *, has_today: bool = True
) -> Timing:
    """Raises Declined. Without `has_today`, a period that is not over ends with yesterday."""
    if question.is_untimely:
        raise Declined(_UNCLEAR)
    if question.grain and question.order and question.direction:
        raise Declined(_NOT_BY_CHANGE)
    if question.grain and question.count and question.by:
        raise Declined(_ONE_RANKING)
    today = now.astimezone(zone).date()
    whole = question.periods[0] if question.periods else usual
    if question.grain and not question.periods:
        back = {"hour": 0, "day": 14, "week": 56 + today.weekday(), "month": 365}[question.grain]
        whole = Period(today - DAY * back, today if back else today + DAY)
    if whole.bounds(zone)[0] >= now:
        raise Declined(_NOT_BEGUN)
    base = question.periods[1] if question.periods[1:] else shifted(whole, question.shift) if question.shift else None
    period = _begun(whole, now, today, has_today=has_today)
    usual_ones = _usual_baselines(whole, off, now, zone)
    baseline = base or usual_ones[0]
    is_open = period.bounds(zone)[1] > now
    like = _like_for_like(period, baseline, now, zone) if is_open or period != whole else None
    if like and not question.periods[1:]:
        baseline, like = like, None
    week_before = usual_ones[1] if usual_ones[1:] and not (base or is_open or period != whole) else None
    grain = _grain_of(question, period)
    return Timing(period, baseline, like, week_before, _steps(period, grain, now, zone), grain, is_open)


def _begun(whole: Interval, now: datetime, today: date, *, has_today: bool) -> Interval:
    if isinstance(whole, Window):
        return replace(whole, end=min(whole.end, now.astimezone(whole.end.tzinfo)))
    return Period(whole.start, min(whole.end, today + DAY if has_today or whole.start == today else today))


def _usual_baselines(whole: Interval, off: set[date], now: datetime, zone: ZoneInfo) -> list[Interval]:
    """Like is compared with like: a morning with a morning, weekdays with weekdays, and a month so far with as much."""
    today = now.astimezone(zone).date()
    if isinstance(whole, Window):
        is_just_past = (abs(whole.end - now) < _JUST_NOW and whole.length <= HOUR) or whole.length > DAY
        return baselines(whole, off) if is_just_past else [whole.days_earlier(1), whole.days_earlier(WEEK.days)]
    if whole.end == today + DAY and whole.length > DAY and not whole.months:
        if whole.start == today.replace(day=1):
            return [shifted(whole, "month")]
        if whole.start == today - DAY * today.weekday():
            return [shifted(whole, "week")]
    if DAY < whole.length < WEEK:
        return [shifted(whole, "week")]
    return baselines(whole, off)


def _like_for_like(period: Interval, baseline: Interval, now: datetime, zone: ZoneInfo) -> Interval | None:
    (start, end), (base_start, base_end) = period.bounds(zone), baseline.bounds(zone)
    if end <= now and isinstance(period, Period) and isinstance(baseline, Period):
        return Period(baseline.start, baseline.start + period.length) if period.length < baseline.length else None
    passed = (min(end, now) - start) // timedelta(minutes=1) * timedelta(minutes=1)
    return Window(base_start, base_start + passed, zone) if timedelta() < passed < base_end - base_start else None


def _grain_of(question: Question, period: Interval) -> Grain | None:
    if question.grain == "day" and period.length <= DAY and not question.order:
        return "hour"
    return "week" if question.grain == "day" and period.length.days > _MOST_STEPS else question.grain


def _steps(period: Interval, grain: Grain | None, now: datetime, zone: ZoneInfo) -> list[Interval]:
    steps: list[Interval] = []
    if grain == "hour":
        steps = [hour for hour in hours_of(period, zone) if hour.start < now]
    elif grain:
        days = Period(period.first_day, period.last_day + DAY)
        unit: Granularity = grain
        steps = [Period(max(step.start, days.start), min(step.end, days.end)) for step in days.steps(unit)]
    if len(steps) > _MOST_STEPS:
        raise Declined(_TOO_MANY_STEPS.format(count=_MOST_STEPS))
    return steps
