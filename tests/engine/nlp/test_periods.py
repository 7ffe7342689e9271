import time
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.i18n.formats import show_duration
from engine.nlp.dates import Speaker, read_dates
from engine.nlp.durations import read_durations
from engine.nlp.money import read_amounts
from engine.nlp.names import read_new_names
from engine.nlp.periods import Period, as_typed, read_periods, show_period
from engine.nlp.spans import normalise

# A Tuesday.
TODAY = date(2026, 12, 15)
ON_LEAVE = Speaker(TODAY, "future", day_first=True, is_working_day=lambda day: day.weekday() < 5)
LOOKING_BACK = Speaker(TODAY, "past", day_first=True)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
days = st.dates(date(2000, 1, 1), date(2090, 1, 1))
speakers = st.builds(Speaker, days, st.sampled_from(["past", "future", None]), st.booleans())


def periods(text, speaker):
    return [span.value and as_typed(span.value) for span in read_periods(normalise(text), speaker)]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("下周三到周五", "2026-12-23 to 2026-12-25"),
        ("下周三到五", "2026-12-23 to 2026-12-25"),
        ("下周一、周二、周三", "2026-12-21 to 2026-12-23"),
        ("下周一二请假", "2026-12-21 to 2026-12-22"),
        ("下週一請假３天", "2026-12-21 to 2026-12-23"),
        ("周五请假三天", "2026-12-18 to 2026-12-22"),
        ("3 days off from Monday", "2026-12-21 to 2026-12-23"),
        ("明天起两天半", "2026-12-16 to 2026-12-18 morning"),
        ("请一天年假，明天", "2026-12-16"),
        ("从明天开始请假一周", "2026-12-16 to 2026-12-22"),
        ("1月4号到6号请3天", "2027-01-04 to 2027-01-06"),
        ("off from 4 to 6 January", "2027-01-04 to 2027-01-06"),
        ("Jan 4th, 5th and 6th", "2027-01-04 to 2027-01-06"),
        ("Dec 28-Jan 3", "2026-12-28 to 2027-01-03"),
        ("4/1-6/1", "2027-01-04 to 2027-01-06"),
        ("Monday to Wednesday next week", "2026-12-21 to 2026-12-23"),
        ("请假 next Monday 到周三", "2026-12-21 to 2026-12-23"),
        ("明天下午请半天假", "2026-12-16 afternoon"),
        ("明天请假，下午", "2026-12-16 afternoon"),
        ("Friday morning", "2026-12-18 morning"),
        ("明天下午到后天上午", "2026-12-16 afternoon to 2026-12-17 morning"),
        ("until Friday", "2026-12-15 to 2026-12-18"),
        ("今明两天", "2026-12-15 to 2026-12-16"),
        ("明后天", "2026-12-16 to 2026-12-17"),
        ("the first Friday of February", "2027-02-05"),
        ("a week on Friday", "2026-12-25"),
        ("4 Jan to 7th", "2027-01-04 to 2027-01-07"),
        ("Mon., Jan 4, 2027", "2027-01-04"),
        ("明年元月", "2027-01-01 to 2027-01-31"),
        ("下周末", "2026-12-26 to 2026-12-27"),
    ],
)
def test_period_ahead_is_one_span(text, period):
    assert periods(text, ON_LEAVE) == [period]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("生成昨天的日报", "2026-12-14"),
        ("上個月", "2026-11-01 to 2026-11-30"),
        ("sales for last week", "2026-12-07 to 2026-12-13"),
        ("sales for January", "2026-01-01 to 2026-01-31"),
        ("sales for 2025", "2025-01-01 to 2025-12-31"),
        ("Ｑ３", "2026-07-01 to 2026-09-30"),
        ("去年下半年", "2025-07-01 to 2025-12-31"),
        ("周一到周五", "2026-12-07 to 2026-12-11"),
        ("11月第二周", "2026-11-09 to 2026-11-15"),
        ("11月下旬", "2026-11-21 to 2026-11-30"),
        ("今年前两个月", "2026-01-01 to 2026-02-28"),
        ("from Feb to May 2024", "2024-02-01 to 2024-05-31"),
        ("the last 7 days", "2026-12-08 to 2026-12-14"),
        ("since Friday", "2026-12-11 to 2026-12-15"),
        ("from 3 March to now", "2026-03-03 to 2026-12-15"),
    ],
)
def test_period_behind_is_one_span(text, period):
    assert periods(text, LOOKING_BACK) == [period]


@pytest.mark.parametrize(
    "text",
    [
        "请假三天",
        "明天请半天假",
        "tomorrow off, half a day",
        "下周请三天假",
        "下周一和周三",
        "1月4号到6号请5天",
        "明天起两三天",
        "明天请假2小时",
        "明天下午2点到4点",
        "off from Monday",
        "after Friday",
        "early January",
        "月底",
        "the end of 2027",
        "the weekend after next",
        "去年同期",
        "2月30日",
        "Monday 5 January 2027",
        "2027-01-06 to 2027-01-04",
    ],
)
def test_period_that_could_be_misread_is_one_unclear_span(text):
    assert periods(text, ON_LEAVE) == [None]


def test_days_are_calendar_days_without_a_working_calendar():
    assert periods("周五起三天", replace(ON_LEAVE, is_working_day=None)) == ["2026-12-18 to 2026-12-20"]


def test_calendar_with_no_working_days_ends_the_count():
    assert periods("周五起三天", replace(ON_LEAVE, is_working_day=lambda day: False)) == [None]


def test_ordinary_words_name_no_period():
    assert periods("Good morning, may I sit in the sun with April? 下午好，年假还有吗", ON_LEAVE) == []


def test_single_day_is_told_from_a_longer_period():
    said = ["明天下午", "下周一请假三天", "1月4日到岗，3年经验", "starts Monday, 3 days a week"]
    read = [[span.value for span in read_dates(normalise(text), ON_LEAVE)] for text in said]
    assert read == [[date(2026, 12, 16)], [None], [date(2027, 1, 4)], [date(2026, 12, 21)]]


def test_period_is_shown_with_its_last_day_and_its_halves():
    shown = show_period(read_periods("明天下午到周五", ON_LEAVE)[0].value)
    assert shown.en == "Wed 16 Dec 2026 afternoon to Fri 18 Dec 2026"
    assert shown.of("zh") == "2026年12月16日 周三 下午 至 2026年12月18日 周五"


@seeded
@given(days, st.booleans(), st.integers(1, 900), speakers)
def test_any_period_is_read_back_by_any_speaker(day, at_noon, halves, speaker):
    start = datetime.fromisoformat(f"{day} {12 * at_noon:02}:00")
    period = Period(start, start + halves * timedelta(hours=12))
    assert [span.value for span in read_periods(normalise(as_typed(period)), speaker)] == [period]


@seeded
@given(days, st.integers(1, 40))
def test_count_of_days_holds_that_many_working_days(day, count):
    (span,) = read_periods(f"{day.year}年{day.month}月{day.day}日起请假{count}天", ON_LEAVE)
    inside = [day + timedelta(days=index) for index in range((span.value.end - span.value.start).days)]
    assert span.value.first_day == day
    assert sum(one.weekday() < 5 for one in inside) == count
    assert inside[-1].weekday() < 5


PIECES = "0|1|3|12|31|99|2027|9999|一|两|三|十|半|年|月|日|号|周|天|上|下|个|第|最后|前|后|到"
PIECES += "|下午|明天|季度|-|/|.|,| | to | of "
PIECES += "|last |next |first |week|days|jan|may|friday|until |since |q1|th|and |half |a |now|twenty |h|小时"


@settings(seeded, max_examples=1500)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=9).map("".join), speakers)
def test_spans_of_any_text_are_in_order_and_apart(text, speaker):
    for spans in (read_periods(text, speaker), read_dates(text, speaker), read_durations(text)):
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
        assert edges == sorted(edges)
    assert all(span.value.start < span.value.end for span in read_periods(text, speaker) if span.value)


@pytest.mark.parametrize(
    "piece",
    [
        "1",
        "1 ",
        "1-",
        "1,",
        "1.",
        "一",
        "十",
        "上",
        "周一到",
        "1号到",
        "1号-1月",
        "jan 1 to ",
        "a ",
        "Aa ",
        "的",
        "给王",
        "1天",
    ],
)
def test_long_repetitive_text_is_read_quickly(piece):
    typed = (piece * 2000)[:2000]
    started = time.process_time()
    text = normalise(typed)
    read_periods(text, ON_LEAVE), read_dates(text, ON_LEAVE), read_durations(text), read_amounts(text)
    read_new_names(typed)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("read access for 2 days", 48),
        ("兩個半小時", 2.5),
        ("half an hour", 0.5),
        ("an hour and a half", 1.5),
        ("a week", 168),
        ("1h30m", 1.5),
        ("1小时30分", 1.5),
        ("一天半", 36),
        ("3 months", None),
        ("一年", None),
        ("2-3 days", None),
        ("两三天", None),
        ("0 days", None),
    ],
)
def test_duration_is_read_or_known_to_be_unclear(text, hours):
    assert [span.value for span in read_durations(normalise(text))] == [hours and timedelta(hours=hours)]


def test_dates_are_not_durations():
    assert read_durations("2027年3月5日 周三天气 3天前 2 days ago") == []


@seeded
@given(st.integers(1, 10**8))
def test_shown_duration_is_read_back_in_both_languages(seconds):
    shown = show_duration(duration := timedelta(seconds=seconds))
    assert [[span.value for span in read_durations(words)] for words in (shown.en, shown.of("zh"))] == [[duration]] * 2
