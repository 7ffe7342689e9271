"""Questions in chat about a report's data. It is Tuesday 15 December 2026, 10:00 in Shenzhen."""

import os

import pytest

from jobs.reports.chart import Chart
from tests.support.office import NOW, open_office

SHOP = """
name: shop
title: {en: Shop, zh: 门店日报}
owner: sam
office: shenzhen
readers: everyone
source: data/shop.csv
date: at
currency: CNY
measures:
  takings: {sum: amount, label: {en: Takings, zh: 流水}, synonyms: [take]}
  visits: {count: rows, label: {en: Visits, zh: 客流}}
  bought: {count: rows, where: {amount: "> 0"}}
  conversion: {ratio: bought, per: visits, unit: percent, good: up, label: {en: Conversion, zh: 转化率}}
dimensions:
  store: {label: {en: Store, zh: 门店}, values: {North: 北店, South: 南店}}
  till:
"""
# On Monday each store converts as on Sunday, and the visitors have moved to the one that converts worse.
VISITS = [
    ("2026-12-07T12:00", "North", "T1", [70]),
    ("2026-12-13T12:00", "North", "T1", [10, 10, 10, 0] * 2),
    ("2026-12-13T12:00", "South", "T12", [5, 0, 0, 0]),
    ("2026-12-14T09:30", "North", "T1", [10, 10, 10, 0]),
    ("2026-12-14T15:00", "South", "T12", [7, 0, 0, 0] * 2),
    ("2026-12-15T09:50", "North", "T1", [3]),
]


@pytest.fixture(autouse=True)
def charts(monkeypatch):
    """Those that would be drawn."""
    drawn = []
    monkeypatch.setattr(Chart, "png", lambda chart: drawn.append(chart))
    return drawn


def write_shop(files, more="", visits=VISITS):
    files.write("reports/shop.yaml", SHOP + more)
    lines = (f"{at},{store},{till},{amount}\n" for at, store, till, amounts in visits for amount in amounts)
    files.write("data/shop.csv", "at,store,till,amount\n" + "".join(lines))
    os.utime(files.root / "data/shop.csv", (NOW.timestamp() + len(visits), NOW.timestamp() + len(visits)))


async def reply_to(office, words, who="tom"):
    heard = await office.say(who, words)
    assert len(heard) == 1, heard.text(who)
    (post,) = heard
    return post.message


async def ask(office, who, *turns):
    """When what they asked before is forgotten."""
    await office.wait("31m")
    for words in turns[:-1]:
        await office.say(who, words)
    return await reply_to(office, turns[-1], who)


def sold(files, where):
    ((amount,),) = files.sql(f"SELECT sum(round(amount * 100)) FROM sales WHERE {where}")
    return f"{amount / 100:,.2f}"


async def test_the_starters_sales_by_filter_rank_rival_and_follow_up(starter, charts):
    yesterday, week = "day = '2026-12-14'", "day BETWEEN '2026-12-07' AND '2026-12-13'"
    async with open_office(starter) as office:
        wuhan = await ask(office, "mei", "昨天武汉仓卖了多少")
        assert wuhan.title == "销售额 · 武汉 · 2026年12月14日周一"
        assert wuhan.fields[0] == ("销售额", "¥" + sold(starter, f"{yesterday} AND warehouse = 'Wuhan'"))
        assert (wuhan.answer.source, wuhan.answer.cites) == ("data", ["daily-sales"])
        # After the whole report too, and across a word of thanks.
        for before in (["昨天武汉仓卖了多少", "谢谢"], ["昨天卖了多少"]):
            beijing = await ask(office, "mei", *before, "那北京呢")
            assert beijing.fields[0][1] == "¥" + sold(starter, f"{yesterday} AND warehouse = 'Beijing'")
        top = await ask(office, "tom", "top 2 SKUs last week")
        assert top.fields[:2] == [
            (f"{place}. {sku}", "CN¥" + sold(starter, f"{week} AND sku = '{sku}'"))
            for place, sku in ((1, "KETTLE-01"), (2, "LAMP-02"))
        ]
        assert [bar.name for bar in charts[-1].bars][:2] == ["KETTLE-01", "LAMP-02"]
        rest = await ask(office, "mei", "上周各仓销售额", "把深圳去掉")
        assert rest.fields[-1] == ("整体", "¥" + sold(starter, f"{week} AND warehouse <> 'Shenzhen'"))
        rivals = await ask(office, "tom", "Shenzhen against Shanghai this month")
        assert rivals.title == "Sales by Warehouse · Shenzhen, Shanghai · 1 – 14 Dec 2026"
        assert ("Shanghai", "CN¥" + sold(starter, "day >= '2026-12-01' AND warehouse = 'Shanghai'")) in rivals.fields
        both = await ask(office, "mei", "上周跟上上周比销售额怎么样")
        assert both.fields[0][1] == "¥" + sold(starter, week)
        assert not [run for run in await office.runs() if run.workflow != "sales_report"]


async def test_what_lies_outside_the_measures_gets_no_figure(starter):
    outside = {
        "Hangzhou's sales yesterday": "“hangzhou”",
        "昨天净销售额": "“净”",
        "sales yesterday, online only": "“online”",
        "上个月客单价是多少": "“客单价”",
        "KETTLE-02 sales yesterday": "“kettle-02”",
        "昨天延迟中位数": "“中位数”",
        "how many kettles did we sell yesterday": "amount of money",
        "Wuhan sales next week": "no forecasts",
        "Wuhan sales in the last 15 minutes": "whole days only",
        "sales for Wuhan' OR 1=1 yesterday": "no figures",
    }
    async with open_office(starter) as office:
        for words, reason in outside.items():
            heard = await office.say("tom", words)
            await office.wait("31m")
            assert reason in heard.text("tom"), words
            assert "CN¥" not in heard.text("tom"), words


async def test_a_request_with_a_reports_words_is_still_a_request(starter):
    async with open_office(starter) as office:
        await ask(office, "mei", "昨天武汉仓卖了多少")
        assert "出差" in (await office.say("mei", "深圳到上海出差 下周一")).text("mei")
        # A city is now an answer to the draft.
        await office.say("tom", "book a trip to Shanghai next Monday")
        assert "Please confirm: Business trip" in (await office.say("tom", "Wuhan")).text("tom")
        assert (await ask(office, "priya", "how many requests did I make this month")).answer.source == "requests"


async def test_values_of_the_rows_minutes_and_a_day_that_is_not_over(starter):
    write_shop(starter)
    async with open_office(starter) as office:
        assert (await reply_to(office, "takings in the last 15 minutes")).fields[0] == ("Takings", "CN¥3.00")
        today = await reply_to(office, "takings today vs yesterday")
        assert [figure for _, figure in today.fields] == ["CN¥3.00", "CN¥44.00", "CN¥30.00", "-90.0% (-CN¥27.00)"]
        assert "up to 10:00" in today.text
        tills = await ask(office, "tom", "T1 against T12 yesterday", "and their takings on Sunday?")
        assert tills.fields == [("T1", "CN¥60.00"), ("T12", "CN¥5.00"), ("Together", "CN¥65.00")]
        # A rate of the whole is worked out from its rows.
        rates = await ask(office, "mei", "昨天各门店的转化率")
        assert rates.fields == [("北店", "75.0%"), ("南店", "25.0%"), ("整体", "41.7%")]
        week = await ask(office, "tom", "North takings last week")
        assert week.fields == [("Takings", "CN¥130.00 (partial)")]
        assert "No data for 8 – 12 Dec 2026" in week.text
        assert (await ask(office, "tom", "South takings on 7 December")).fields == [("Takings", "no rows")]
        write_shop(starter, visits=[*VISITS, ("2026-12-14T20:00", "South", "T12", [100])])
        assert (await reply_to(office, "South takings yesterday")).fields[0][1] == "CN¥114.00"
        starter.write("data/shop.csv", "at,store,till,amount\n2026-12-14T20:00,South,T1,lots\n")
        assert "does not mean zero" in (await reply_to(office, "South takings yesterday")).text


async def test_why_names_the_groups_tells_mix_from_rate_and_corrects_the_asker(starter):
    write_shop(starter)
    async with open_office(starter) as office:
        fall = await ask(office, "tom", "Why did takings drop yesterday?")
        assert fall.body == "Takings fell 32.3% (CN¥21.00) against Sun 13 Dec 2026."
        assert "• North: -CN¥30.00, 143% of the change" in fall.notes
        assert "Against that, South: +CN¥9.00." in fall.notes
        wrong = await ask(office, "mei", "南店昨天的流水为什么跌了")
        assert wrong.body == "流水并没有下降，而是较2026年12月13日周日上升了180.0%（¥9.00）。"
        mix = await ask(office, "tom", "why was conversion worse yesterday")
        assert "change of mix: the groups' weights give -16.7 points, and their own figures 0.0 points." in mix.text
        assert "cannot say why" in (await ask(office, "tom", "why did takings rise on 13 December")).body


async def test_each_reader_is_answered_from_their_own_rows_and_in_private(starter):
    write_shop(starter, "places: anywhere\nown_rows: {column: store, values: {tom: North}, all: [ceo]}\n")
    starter.edit("reports/shop.yaml", "readers: everyone", "readers: [tom, priya, ceo]")
    async with open_office(starter) as office:
        assert (await ask(office, "grace", "takings yesterday")).fields[0][1] == "CN¥44.00"
        own = await ask(office, "tom", "takings by till yesterday")
        assert own.fields == [("T1", "CN¥30.00")]
        assert "your own part" in own.title
        assert "South is not in it" in (await ask(office, "tom", "South takings yesterday")).text
        # Another store's till is answered like one that does not exist.
        hidden, absent = [(await ask(office, "tom", f"takings of {till} yesterday")).text for till in ("T12", "T99")]
        assert hidden.replace("t12", "t99") == absent
        assert "South" not in (await ask(office, "tom", "why did takings drop yesterday")).text
        assert "None of this report's rows" in (await ask(office, "priya", "takings yesterday")).text
        assert "You may not see this report" in (await ask(office, "oliver", "visits yesterday")).text
        heard = await office.do({"as": "grace", "say": "South takings yesterday", "in": "ops_room"})
        assert "CN¥14.00" in heard.text("grace")
        assert "CN¥" not in heard.text("ops_room")


async def test_rows_are_loaded_once_for_several_questions_and_again_when_they_are_old(starter):
    async with open_office(starter) as office:
        first = (await reply_to(office, "Wuhan sales yesterday")).fields[0]
        starter.sql("UPDATE sales SET amount = 1")
        assert (await reply_to(office, "Wuhan sales yesterday")).fields[0] == first
        await office.wait("6m")
        assert (await reply_to(office, "Wuhan sales yesterday")).fields[0] == ("Sales", "CN¥4.00")


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        ("login errors today, please open a ticket", "it_ticket"),
        ("login is throwing errors today", "it_ticket"),
        ("今天很忙，下午请个假", "leave"),
    ],
)
async def test_a_complaint_or_a_request_is_not_answered_with_a_figure(starter, words, starts):
    async with open_office(starter) as office:
        await office.say("mei", words)
        assert [run.workflow for run in await office.runs()] == [starts]


async def test_words_that_change_the_question_are_never_dropped(starter):
    write_shop(starter, "own_rows: {column: store, values: {tom: North}}\n")
    asked = [
        "takings per visit yesterday",
        "stores with no visits yesterday",
        "my takings by store yesterday",
        "North's share of takings by day last week",
        "average visits in the last 2 hours",
        "takings in North in the last 999 years",
        "takings last week, with the best day flagged in amber",
    ]
    async with open_office(starter) as office:
        for words in asked:
            answer = (await ask(office, "sam", words)).answer
            assert not (answer and answer.source == "data"), words
        uneven = await ask(office, "sam", "takings yesterday vs 7 to 13 December")
        assert uneven.fields[-1][1] == "not compared"


async def test_a_follow_up_does_not_skip_over_a_message_that_was_not_understood(starter):
    async with open_office(starter) as office:
        lost = await ask(office, "tom", "Wuhan sales last week", "what about Lisbon last month", "and Beijing?")
        assert not (lost.answer and lost.answer.source == "data")
        kept = await ask(office, "tom", "Wuhan sales last week", "what about Lisbon", "and Beijing?")
        assert kept.answer.source == "data"


async def test_a_question_is_not_taken_for_a_neighbouring_one(starter):
    async with open_office(starter) as office:
        assert (await ask(office, "tom", "上周武汉仓一共发了多少单")).answer.source == "none"
        assert (await ask(office, "tom", "运营来要数，昨天有多少个不同的用户登录过")).answer.source == "none"
        best = await ask(office, "tom", "For the newsletter, which were our three biggest sales days in November?")
        assert len(best.fields) == 3 + 1
        assert "11 Nov 2025" in (await ask(office, "tom", "去年双十一的销售额")).title


async def test_like_is_compared_with_like(starter):
    write_shop(starter, "no_rows: zero\ndays: working\n")
    starter.sql("INSERT INTO sales VALUES ('2026-12-15', 'Wuhan', 'FAN-03', 9)")
    async with open_office(starter) as office:
        morning = await reply_to(office, "takings between 9 and 11am yesterday")
        assert morning.fields[1][0] == "Against Sun 13 Dec 2026 09:00–11:00"
        assert "Asia/Shanghai" in morning.text
        # Six days had rows or were working days, and Saturday was neither.
        assert (await ask(office, "tom", "average daily takings last week")).fields[0][1] == "CN¥22.50"
        assert (await ask(office, "tom", "which store had the fewest visits on 7 December")).fields[0] == ("South", "0")
        assert (await ask(office, "tom", "Wuhan sales today")).fields == [("Sales", "CN¥9.00")]
        assert "cannot be compared" in (await ask(office, "tom", "why did sales drop today")).text


async def test_rows_ahead_of_the_clock_are_not_called_figures_up_to_now(starter):
    write_shop(starter, visits=[*VISITS, ("2026-12-15T16:00", "North", "T1", [20])])
    async with open_office(starter) as office:
        today = await reply_to(office, "takings today")
    assert today.fields == [("Takings", "CN¥23.00"), ("Against Mon 14 Dec 2026", "-47.7% (-CN¥21.00)")]
    assert "up to" not in today.text


async def test_why_under_a_report_is_not_answered_from_older_rows(starter):
    async with open_office(starter) as office:
        await reply_to(office, "Wuhan sales yesterday")
        starter.sql("UPDATE sales SET amount = 3 * amount WHERE day = '2026-12-14'")
        assert "Sales rose" in (await office.say("tom", "sales report for yesterday")).text("tom")
        assert "Sales rose 200." in (await office.click("tom", "why")).text("tom")


async def test_a_report_in_the_short_form_is_filtered_by_its_rows_and_otherwise_given_whole(starter):
    text = starter.read("reports/daily-sales.yaml")
    short = text[: text.index("measures:")] + "value: amount\nchart_by: warehouse\nlabels: {amount: Sales}\n"
    starter.write("reports/daily-sales.yaml", short)
    async with open_office(starter) as office:
        assert (await reply_to(office, "Wuhan sales yesterday")).title == "Sales · Wuhan · Mon 14 Dec 2026"
        whole = await ask(office, "mei", "昨天武汉仓卖了多少")
        assert whole.title.startswith("销售日报")
        assert "未按 warehouse 筛选" in whole.text
