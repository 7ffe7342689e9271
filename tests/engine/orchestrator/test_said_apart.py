"""A value that is said in parts, in short or without a cue is read whole, or else asked about."""

import re

import pytest

from bot.company import load_company
from config.scaffold import create_workspace
from engine.contracts.draft import Turn
from engine.orchestrator.inputs.settling import settle
from tests.support.office import NOW

ASKED = None


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """One input of a starter workflow, without its year, as read on Tuesday 15 December."""
    root = tmp_path_factory.mktemp("apart")
    create_workspace(root, NOW)
    company = load_company(root)

    def read(workflow, name, said):
        person = company.workspace.directory.get("tom" if said.isascii() else "mei")
        reader = company.planner.reader(company.planner.workflow(workflow), person)
        readings, _asks = settle(reader, reader.read([Turn(at=NOW, text=said)]), NOW.date(), NOW.date())
        return re.sub("202[67]-", "", readings[name].typed) if name in readings else ASKED

    return read


@pytest.mark.parametrize(
    ("said", "days"),
    [
        ("周三去周五回", "12-16 to 12-18"),
        ("30号从深圳去西安，2号回", "12-30 to 01-02"),
        ("去程1月6号，返程1月9号", "01-06 to 01-09"),
        ("下周二去合肥，第二天回", "12-22 to 12-23"),
        ("1月8日至10日前往南京", "01-08 to 01-10"),
        ("1月8日至10日前去南京", "01-08 to 01-10"),
        ("下周二去合肥，待三天", "12-22 to 12-24"),
        ("下周一去北京，三天两晚", "12-21 to 12-23"),
        ("leaving on 11 January and back on the 19th", "01-11 to 01-19"),
        ("two nights in Dublin from 18 Jan", "01-18 to 01-20"),
        ("to York for 3 days from 11 January", "01-11 to 01-13"),
        ("Mon-Fri the week of 4 Jan", "01-04 to 01-08"),
        ("下周一去北京，周三回访客户", ASKED),
        ("下周一去北京，周三回，共五天", ASKED),
        ("to Milan on 2 Feb, there until the 5th", "02-02 to 02-05"),
        ("深圳到北京，周五回", ASKED),
        ("下周一去北京，住两三晚", ASKED),
        ("to Paris on Monday, open return", ASKED),
        ("to Paris a week from Monday", ASKED),
        ("out Wednesday, home Friday next week", ASKED),
    ],
)
def test_a_journey_lasts_until_the_day_home(read, said, days):
    assert read("trip", "period", said) == days


@pytest.mark.parametrize(
    ("said", "name", "value"),
    [
        ("杭州有个峰会，明天从深圳飞", "to_city", "hangzhou"),
        ("Berlin trade fair, flying out of London", "to_city", "berlin"),
        ("去伦敦培训，25号深圳走，28号回到深圳", "to_city", "london"),
        ("from London via Dubai", "to_city", ASKED),
        ("从深圳出发，跟上海的同事一起", "to_city", ASKED),
        ("去北京见上海客户", "from_city", ASKED),
        ("出差北京走访客户", "from_city", ASKED),
        ("从深圳坐高铁去厦门谈续约，明天去，后天回", "reason", "谈续约"),
        ("客户叫我去成都解决故障，深圳出发", "reason", "客户叫我去成都解决故障"),
    ],
)
def test_the_other_city_is_the_destination_and_the_reason_stays_whole(read, said, name, value):
    assert read("trip", name, said) == value


@pytest.mark.parametrize(
    ("workflow", "said", "time"),
    [
        ("overtime", "本周六加班，早九晚六", "12-19 09:00 to 12-19 18:00"),
        ("overtime", "明晚8点起加两个钟", "12-16 20:00 to 12-16 22:00"),
        ("overtime", "tomorrow 6pm through to 9pm", "12-16 18:00 to 12-16 21:00"),
        ("overtime", "tomorrow 1800 to 2100 hrs", "12-16 18:00 to 12-16 21:00"),
        ("overtime", "this Saturday, 8am start, 1pm finish", "12-19 08:00 to 12-19 13:00"),
        ("room", "待会11点，半小时", "12-15 11:00 to 12-15 11:30"),
        ("room", "Thursday ten to eleven", "12-17 10:00 to 12-17 11:00"),
        ("room", "seats 11 - Dec 17th, two hours from 1pm", "12-17 13:00 to 12-17 15:00"),
        ("clock_fix", "昨天忘打卡，差五分九点到的", "12-14 08:55"),
        ("clock_fix", "昨天忘了打下班卡，6点过5分走的", "12-14 18:05"),
        ("clock_fix", "missed my punch yesterday, in at ten to nine", "12-14 08:50"),
    ],
)
def test_short_clock_forms_are_read(read, workflow, said, time):
    assert read(workflow, "at" if workflow == "clock_fix" else "span", said) == time


@pytest.mark.parametrize(
    ("said", "people"),
    [
        ("对方5人我们3人", "8"),
        ("就我们俩", "2"),
        ("一共8人，其中3位客户", "8"),
        ("6个人，不含我", "7"),
        ("me plus four clients", "5"),
        ("a room to seat twelve", "12"),
        ("a room for a 1:1", "2"),
        ("5人或6人", ASKED),
        ("我和3个同事还有张伟", ASKED),
        ("me, Tom and 3 clients", ASKED),
        ("6 of us and 2 clients on Zoom", ASKED),
    ],
)
def test_people_are_added_up_only_when_all_are_counted(read, said, people):
    assert read("room", "people", said) == people


@pytest.mark.parametrize(
    ("said", "party"),
    [
        ("招商银行要的委托书盖个公章", "招商银行"),
        ("交给南方电网之前得盖公章", "南方电网"),
        ("跟美的集团的合同盖公章", "美的集团"),
        ("Stamp the Globex Ltd contract", "Globex Ltd"),
        ("seal the NDA for Acme", "Acme"),
        ("对方催得急，盖公章", ASKED),
        ("物流公司的合同要盖章", ASKED),
        ("请给合同盖一下公司的公章", ASKED),
        ("seal the contract for Tom Price", ASKED),
        ("seal the NDA, then send it to Dave", ASKED),
    ],
)
def test_an_organisation_is_known_by_its_ending_or_its_place(read, said, party):
    assert read("seal", "counterparty", said) == party


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("张伟做到这个月底", "12-31"),
        ("Sam leaves at the end of January", "01-31"),
        ("Priya is with us until 29 January", "01-29"),
        ("Tom resigned yesterday, his last day is 15 January", "01-15"),
        ("张伟月底前离职", ASKED),
    ],
)
def test_a_last_day_may_be_said_as_an_end(read, said, day):
    assert read("offboarding", "last_day", said) == day
