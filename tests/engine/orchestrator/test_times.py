"""Times of day are read as they were meant, on the speaker's clock, or else asked about."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.people import Directory
from config.settings import Currencies, Office
from config.workflows import Workflow
from engine.contracts.draft import Turn
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.settling import settle
from engine.orchestrator.inputs.values import Setting
from tests.support.office import open_office
from tests.support.planning import PREFIXES

# A Wednesday, at ten in London.
NOW = datetime(2027, 1, 13, 10, tzinfo=UTC)
LONDON = Office(timezone="Europe/London", currency="GBP", calendar="GB-ENG")
INPUTS = {
    "span": {"when": {"type": "timespan"}},
    "room": {
        "when": {"type": "timespan", "looks": "future", "usual_hours": "08:00-20:00"},
        "people": {"type": "number"},
    },
    "late": {"when": {"type": "timespan", "nearest_day": True, "after_work": True, "usual_hours": "07:00-20:00"}},
    "journey": {"when": {"type": "period", "looks": "future", "journey": True}},
    "load": {"when": {"type": "date"}, "pallets": {"type": "number"}},
    "punch": {"when": {"type": "datetime", "looks": "past"}},
    "moment": {"when": {"type": "datetime"}},
    "slot": {"day": {"type": "date"}, "when": {"type": "time"}},
    "day": {"when": {"type": "date"}},
    "days": {"when": {"type": "period"}},
    "away": {"when": {"type": "period", "looks": "future", "strict": False, "working_days": True, "hours_per_day": 8}},
    "count": {"quantity": {"type": "number"}},
    "floor": {"floor": {"type": "number"}},
    "cost": {"amount": {"type": "money"}},
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)


@cache
def reader(kind):
    inputs = {name: {"label": name, **keys} for name, keys in INPUTS[kind].items()}
    keys = {"name": "job", "title": "Job", "examples": ["a", "b", "c"], "tasks": {"ok": {"approver": "manager"}}}
    workflow = Workflow.model_validate({**keys, "keywords": ["请假"], "inputs": inputs, "done": "Done"})
    return InputReader(workflow, Setting(LONDON, Currencies(base="GBP", rates={"CNY": 0.1}), Directory([])), {})


def settled(kind, turns):
    return settle(reader(kind), reader(kind).read(turns), NOW.date(), NOW.date())


def talk(kind, dialogue):
    """Each message after a bar answers the open question, or else corrects."""
    turns, asks = [], {}
    for text in dialogue.split(" | "):
        ask = next(iter(asks.values()), None)
        turns.append(Turn(at=NOW, text=text, asked=ask and ask.input, also=list(ask.also) if ask else []))
        readings, asks = settled(kind, turns)
    return readings, asks


def short(typed):
    return typed.replace("2027-01-", "")


@pytest.mark.parametrize(
    ("kind", "dialogue", "meant"),
    [
        ("span", "今晚7点到10点加班", "13 19:00 to 13 22:00"),
        ("span", "昨天晚上七点半到十点一刻", "12 19:30 to 12 22:15"),
        ("span", "昨晚10点到凌晨2点", "12 22:00 to 13 02:00"),
        ("span", "1月15日22:00到次日2:00", "15 22:00 to 16 02:00"),
        ("span", "周六要加班，9点到18点", "16 09:00 to 16 18:00"),
        ("span", "周一加班了，晚上7点开始，9点半结束", "11 19:00 to 11 21:30"),
        ("span", "worked 6-9pm yesterday", "12 18:00 to 12 21:00"),
        ("span", "worked from 6 to 9 on Monday evening", "11 18:00 to 11 21:00"),
        ("span", "I will work Sat 9-5", "16 09:00 to 16 17:00"),
        ("span", "10pm to 2am last night", "12 22:00 to 13 02:00"),
        ("span", "I worked Monday 10pm to Tuesday 2am", "11 22:00 to 12 02:00"),
        ("span", "tomorrow 11-1pm", "14 11:00 to 14 13:00"),
        ("span", "tomorrow 3-4pm Beijing time", "14 07:00 to 14 08:00"),
        ("span", "明天纽约时间上午9点到10点", "14 14:00 to 14 15:00"),
        ("room", "tomorrow from 2 for an hour", "14 14:00 to 14 15:00"),
        ("room", "a room for four on Friday from 10 to 11", "15 10:00 to 15 11:00"),
        ("room", "Friday 10-11", "15 10:00 to 15 11:00"),
        ("room", "in 30 minutes for half an hour", "13 10:30 to 13 11:00"),
        ("punch", "昨天下班忘了打卡，6点半走的", "12 18:30"),
        ("punch", "last night at 1am", "13 01:00"),
        ("slot", "tomorrow at noon", "12:00"),
        ("day", "I worked on Friday", "08"),
        ("day", "周五要去", "15"),
        ("day", "on 26 March", "2027-03-26"),
        ("days", "I was away from Monday to Tuesday", "11 to 12"),
        ("away", "two hours off tomorrow from 3pm", "14 15:00 to 14 17:00"),
        ("away", "I was off sick from Monday to Tuesday", "11 to 12"),
        ("away", "half a day off on Saturday afternoon", "16 afternoon"),
        ("away", "Monday off", "18"),
        ("away", "take the 25th off", "25"),
        ("away", "Friday off, flight at 6pm", "15"),
        ("away", "明天请假，发烧5个小时了", "14"),
        ("away", "Friday and Monday off", "15 to 18"),
        ("away", "off for the rest of the week", "13 to 15"),
        ("away", "next week off", "18 to 22"),
        ("away", "next week off, Mon-Wed", "18 to 20"),
        ("away", "thurs and fri off next week", "21 to 22"),
        ("away", "下周一下周二", "18 to 19"),
        ("away", "21 Jan and the day after", "21 to 22"),
        ("away", "some days off | 26th and 27th.", "26 to 27"),
        ("away", "25 to 27 Jan | make it through to the Friday", "25 to 29"),
        ("journey", "workshop on the 21st, going up the night before", "20 to 21"),
        ("away", "周六结婚，周五请假", "15"),
        ("day", "yesterdays taxi", "12"),
        ("day", "last fridays lunch", "08"),
        ("room", "下午2点到3点", "13 14:00 to 13 15:00"),
        ("late", "Monday 7 to 10", "11 19:00 to 11 22:00"),
        ("late", "Saturday 9 to 5", "16 09:00 to 16 17:00"),
        # A correction may go on from the days already given.
        ("away", "18 to 20 Jan | push it back a week", "25 to 27"),
        ("away", "Friday off | 再多请一天", "15 to 18"),
        ("away", "18 to 20 Jan | until the 22nd", "18 to 22"),
        ("away", "18 to 20 Jan | 再多休两天，到22号", "18 to 22"),
        ("away", "18 to 20 Jan | one day less", "18 to 19"),
        ("away", "Friday off | just the morning", "15 morning"),
        ("away", "Friday off | make it next week", "22"),
        ("away", "next Tuesday | make it Thursday", "21"),
        # An answer or a correction keeps the rest.
        ("span", "加班3小时从7点开始 | 今晚", "13 19:00 to 13 22:00"),
        ("span", "昨天7点到9点 | 晚上", "12 19:00 to 12 21:00"),
        ("span", "明晚加班 | 7点到10点", "14 19:00 to 14 22:00"),
        ("span", "今晚10点到2点 | 改到明天", "14 22:00 to 15 02:00"),
        ("span", "今晚7点到10点 | 改到8点", "13 20:00 to 13 23:00"),
        ("span", "今晚7点到10点 | 开始时间改成8点", "13 20:00 to 13 22:00"),
        ("span", "今晚7点到10点 | 推迟半小时", "13 19:30 to 13 22:30"),
        ("span", "tomorrow 3-4pm | make it 4-5", "14 16:00 to 14 17:00"),
        ("span", "tomorrow 3-4pm | more like 6pm by the time I finish", "14 15:00 to 14 18:00"),
        ("punch", "yesterday 6pm | sorry, it was half six", "12 18:30"),
        ("away", "Thursday off | Thursday's no good, Friday", "15"),
        ("away", "周四请假 | 周四有会，周五吧", "15"),
        ("span", "tomorrow 3-4pm | until 6", "14 15:00 to 14 18:00"),
        ("span", "tomorrow 3-5pm | an extra hour", "14 15:00 to 14 18:00"),
        ("span", "tomorrow at 3pm | 5", "14 15:00 to 14 17:00"),
        ("away", "请2小时假 | 明天 | 3点", "14 15:00 to 14 17:00"),
        ("away", "明天2点到4点 | 改到后天", "15 14:00 to 15 16:00"),
        ("away", "明天2点到4点 | 改成后天上午", "15 morning"),
        ("away", "明天2点到4点 | 改成全天", "14"),
    ],
)
def test_a_time_is_read_as_it_was_meant(kind, dialogue, meant):
    assert short(talk(kind, dialogue)[0]["when"].typed) == meant


@pytest.mark.parametrize(
    ("kind", "dialogue", "offered"),
    [
        ("room", "wendsday 2-3pm", ["13 14:00 to 13 15:00", "14 14:00 to 14 15:00"]),
        ("room", "8-9am", ["14 08:00 to 14 09:00"]),
        ("away", "18 to 22 Jan | drop Wednesday", ["18 to 19", "21 to 22"]),
        ("away", "18 to 20 Jan | start a day later", ["19 to 21", "19 to 20"]),
        ("away", "off on Fridays", []),
        ("span", "昨天7点到9点", ["12 07:00 to 12 09:00", "12 19:00 to 12 21:00"]),
        ("span", "Monday 6-9pm", ["11 18:00 to 11 21:00", "18 18:00 to 18 21:00"]),
        ("span", "10pm to 2am tomorrow", ["13 22:00 to 14 02:00", "14 22:00 to 15 02:00"]),
        ("span", "昨晚加班3小时，10点走的", ["12 19:00 to 12 22:00", "12 22:00 to 13 01:00"]),
        ("span", "tomorrow 4pm-3pm", ["14 16:00 to 15 15:00"]),
        ("span", "tomorrow 3-4pm CST", ["14 07:00 to 14 08:00", "14 21:00 to 14 22:00"]),
        ("span", "tomorrow 3-4pm US time", []),
        ("span", "tomorrow 25:00-26:00", []),
        ("span", "昨晚7点到10点加班2小时", []),
        ("span", "11 to 15 Jan 18:00-21:00", ["11 18:00 to 15 21:00"]),
        ("span", "2027-02-01 09:00 to 2027-04-01 09:00", []),
        ("room", "today 8-9am", []),
        ("punch", "today at 18:30", []),
        ("moment", "2027-03-28 01:30", []),
        ("moment", "2027-10-31 01:30", ["2027-10-31 01:30 UTC+01:00", "2027-10-31 01:30 UTC"]),
        ("slot", "明天七点半", ["07:30", "19:30"]),
        ("day", "Friday", ["08", "15"]),
        ("away", "tomorrow off from 3pm", ["14 15:00 to 14 18:00", "14"]),
        ("away", "Friday off, the wedding is 2-4pm", ["15 14:00 to 15 16:00", "15"]),
    ],
)
def test_what_stays_open_is_asked_about(kind, dialogue, offered):
    assert [short(choice.value) for choice in talk(kind, dialogue)[1]["when"].choices] == offered


def test_a_figure_may_be_corrected_while_the_day_is_asked_for():
    readings, asks = talk("load", "4 pallets on Thursday | actually make it 9")
    assert (readings["pallets"].typed, len(asks["when"].choices)) == ("9", 2)


@pytest.mark.parametrize(
    ("kind", "dialogue", "figure"),
    [
        ("room", "tomorrow 3-4pm for 6 people", "6"),
        ("room", "tomorrow 3-4pm for 6 people | two more people", "8"),
        ("room", "明天下午3点到4点，6个人 | 少一个人", "5"),
        ("room", "3楼会议室下午2点到3点，八个人", "8"),
        ("room", "会议室301 明天下午3点10个人", "10"),
        ("room", "room 2 from 11 to 1 tomorrow for six", "6"),
        ("room", "a room for 8 on Monday morning 10 to 12", "8"),
        ("room", "on the 3rd floor at 4", None),
        ("room", "tomorrow | 3", None),
        ("room", "tomorrow at 4 with 2 screens", None),
        ("room", "tomorrow at 4, me and 5 others", "6"),
        ("count", "5 chairs to room 301 by 3pm", "5"),
        ("count", "3楼下午两点半", None),
        ("floor", "3楼下午两点半", "3"),
        ("cost", "taxi at 11", None),
        ("cost", "301会议室 10点半 茶歇200", "GBP 200.00"),
        ("cost", "dinner last night 18.50", "GBP 18.50"),
    ],
)
def test_a_clock_a_floor_or_a_room_is_no_figure(kind, dialogue, figure):
    reading = talk(kind, dialogue)[0].get(list(INPUTS[kind])[-1])
    assert (reading and reading.typed) == figure


@pytest.mark.parametrize(("night", "hours"), [("2027-03-27", 3), ("2027-10-30", 5), ("2027-06-01", 4)])
def test_hours_are_those_that_really_pass_when_the_clocks_change(night, hours):
    assert talk("span", f"{night} 11pm to 3am")[0]["when"].value["hours"] == hours


@pytest.mark.parametrize(("text", "days"), [("2-4pm", "0.25"), ("9am-6pm", "1"), ("5-8pm", "0.125"), ("7-9pm", "0")])
def test_hours_away_count_only_inside_the_working_day(text, days):
    assert talk("away", f"tomorrow {text}")[0]["when"].value["days"] == Decimal(days)


@seeded
@given(
    st.sampled_from([datetime(2027, 10, 30, 18, tzinfo=UTC), datetime(2027, 3, 27, 18, tzinfo=UTC), NOW]),
    st.integers(0, 1500),
    st.integers(1, 3000),
    st.sampled_from(["span", "moment", "slot"]),
)
def test_any_value_comes_back_from_a_program_and_from_a_form_whatever_was_said_before(around, after, minutes, kind):
    start = around + timedelta(minutes=after)
    end = start + timedelta(minutes=minutes)
    sent, value = {
        "span": ({"start": start.isoformat(), "end": end.isoformat()}, {"start": start, "end": end}),
        "moment": (start.isoformat(), start),
        "slot": (f"{start:%H:%M}", f"{start:%H:%M}"),
    }[kind]
    when = reader(kind).inputs["when"]
    reading = settled(kind, [Turn(at=NOW, text=when.from_json(sent).words, asked="when")])[0]["when"]
    assert reading.value == (value | {"hours": reading.value["hours"]} if kind == "span" else value)
    entry = when.form_field(reading.typed, "en").entry
    turns = [Turn(at=NOW, text="tonight 9-11pm Tokyo time"), Turn(at=NOW, entries={"when": entry})]
    assert settled(kind, turns)[0]["when"].value == reading.value


@pytest.mark.parametrize(
    ("kind", "entry"), [("span", "2027-01-20 22:00 to 2027-01-20 02:00"), ("away", "2027-01-20 to 2027-01-18")]
)
def test_a_form_whose_end_comes_first_is_told_so(kind, entry):
    assert "after the start" in settled(kind, [Turn(at=NOW, entries={"when": entry})])[1]["when"].question.en


PIECES = "0|1|7|12|24|30|99|一|两|十|半|点|分|到|晚|明天|下午|凌晨|周五|小时|推迟|现在|:|-|.|, | to |at |pm|am|noon"
PIECES += "|midnight|quarter to |half past |tomorrow |night| utc+|until |for an hour| later| \t "


@settings(seeded, max_examples=250)
@given(
    st.lists(st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=7).map("".join), min_size=1, max_size=3),
    st.sampled_from(["span", "room", "moment", "slot", "away"]),
)
def test_any_dialogue_ends_in_a_value_or_a_question(messages, kind):
    readings, asks = talk(kind, " | ".join(messages))
    assert ("when" in readings) != ("when" in asks)
    if "when" in readings and kind in ("span", "room"):
        assert readings["when"].value["start"] < readings["when"].value["end"]


VISIT = """
name: visit
title: Visit
examples: [Register a visit at 3pm, I expect a visit, Please register a visit]
keywords: [a visit]
inputs:
  at: {type: datetime, default: now, label: At}
tasks:
  host: {approver: manager}
done: Done.
"""
LATE = """
:Late a er:Rule ; er:workflow "visit" ; er:because "It is late." ; er:when [ er:input "at.hour" ; er:above 18 ] ;
    er:validFrom "2026-01-01" ;
    er:adds [ er:task "guard" ; er:approver "it" ] .
"""


async def test_rules_test_the_hour_and_a_typed_correction_reaches_the_open_request(starter):
    starter.write("workflows/visit.yaml", VISIT)
    starter.write("rules/visit.ttl", PREFIXES + LATE)
    async with open_office(starter) as office:
        for text, steps in [("Please register a visit", 1), ("tomorrow 7pm", 2), ("3pm", 1)]:
            assert "tom" in (await office.say("tom", text)).cards("confirmation")
            (run,) = await office.runs()
            assert len(run.plan.tasks) == steps
        assert run.plan.inputs["at"].value.isoformat() == "2026-12-16T15:00:00+00:00"
