"""A day or a week that is said once for two requests: "stayed until ten last night, and the taxi home was £20"."""

from datetime import date, timedelta

from config.lazy import lazy_pattern
from config.workflows import Workflow
from engine.nlp.spans import blank, normalise
from engine.nlp.times.clocks import read_clocks
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.words import SHORT_WEEKDAY, WEEK, WEEKDAY, weekday_of
from engine.orchestrator.inputs.types import type_of

_WEEKDAY = lazy_pattern(rf"(?i)(?P<english>{WEEKDAY}|{SHORT_WEEKDAY})|{WEEK}(?P<chinese>[一二三四五六日天])")
_ANOTHER_WEEK = lazy_pattern(rf"(?i)\bnext\b|下个?{WEEK}")
_PLACED = lazy_pattern(rf"(?i)\b(?:this|next|last|coming|was|were|did|forgot)\b|[这本上下]个?{WEEK}|[忘漏了]")
_THAT_DAY = lazy_pattern(r"\b(?:that|(?:the )?same) (?:day|morning|afternoon|evening|night)\b|[当那][天晚日]|同一天")


def in_the_week_of(earlier: str, text: str, today: date) -> str:
    """After "next Monday to Wednesday", a bare "Thursday" is the one that follows."""
    days = named_periods(normalise(earlier), Speaker(today, "future", day_first=True))
    weekdays = list(_WEEKDAY.finditer(text))
    if not (len(days) == len(weekdays) == 1 and (period := days[0].value) and _ANOTHER_WEEK.search(earlier)):
        return text
    ahead = weekday_of((weekdays[0]["english"] or weekdays[0]["chinese"]).lower()) - period.last_day.weekday()
    if ahead < 0 or _PLACED.search(text):
        return text
    return f"{text[: weekdays[0].start()]}{period.last_day + timedelta(days=ahead)}{text[weekdays[0].end() :]}"


def with_day_of(earlier: str, text: str, workflow: Workflow, today: date, *, is_in_one_breath: bool) -> str:
    """The later part, after the earlier one's day if it has left out its own. Else the part as it is."""
    speaker = Speaker(today, None, day_first=True)
    earlier = normalise(earlier)
    days = named_periods(blank(earlier, read_clocks(earlier), " "), speaker)
    if len(days) != 1 or not (day := days[0].value) or day.first_day != day.last_day:
        return text
    if named_periods(normalise(text), speaker):
        return text
    if _THAT_DAY.search(normalise(text)):
        return f"{day.first_day}, {text}"
    # A default would silently stand for a day that has passed, and a time of day says that a day is meant.
    has_a_default = any(type_of(spec).is_dated and spec.default is not None for spec in workflow.inputs.values())
    is_left_out = (has_a_default and day.first_day < today) or read_clocks(normalise(text))
    return f"{day.first_day}, {text}" if is_in_one_breath and is_left_out else text
