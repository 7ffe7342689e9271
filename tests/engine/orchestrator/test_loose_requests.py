"""Whole sentences that are easy to misread, through the starter's planner."""

import pytest

from bot.cli.commands.plan import as_data
from bot.company import load_company
from config.scaffold import create_workspace
from tests.support.office import NOW
from tests.support.planning import plan


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    root = tmp_path_factory.mktemp("loose") / "workspace"
    create_workspace(root, NOW)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return load_company(root)


def days(start, end):
    return {"start": start, "end": end}


def pounds(amount):
    return {"amount": amount, "currency": "GBP"}


@pytest.mark.parametrize(
    ("who", "text", "name", "value"),
    [
        ("tom", "claim 12 toner cartridges, £708", "amount", pounds("708.00")),
        ("tom", "claim lunch for 4, 118.75", "amount", pounds("118.75")),
        ("tom", "forty two pounds for a taxi, please reimburse", "amount", pounds("42.00")),
        ("tom", "claim taxi £18, sorry I mean £20", "amount", pounds("20.00")),
        ("mei", "报销打车86，不对，是68", "amount", {"amount": "68.00", "currency": "CNY"}),
        ("mei", "我还有5天年假，下周一请假", "period", days("2026-12-21", "2026-12-22")),
        ("tom", "I need Christmas Eve off", "period", days("2026-12-24", "2026-12-25")),
        ("tom", "PTO for Tuesday and Wednesday next week", "period", days("2026-12-22", "2026-12-24")),
        ("tom", "My sister's wedding is coming up so I'll take 8 January off", "kind", "annual"),
        ("mei", "林梅明天请假", "period", days("2026-12-16", "2026-12-17")),
        ("tom", "Reimburse lunch for Oliver and me, £40", "amount", pounds("40.00")),
        ("tom", "expence: dinner 12.80 yday", "date", "2026-12-14"),
        ("hua", "onbaord colleague Li Wen, designer, starts this Thursday", "position", "designer"),
        ("hua", "苏晓雨下个月8号入职，产品经理", "name", "苏晓雨"),
        ("hua", "pls onboard raj patel as a designer, starts jan 11", "name", "raj patel"),
        ("hua", "Nora Quinn has accepted our offer as product manager, first day 4 Jan", "name", "Nora Quinn"),
    ],
)
async def test_it_is_planned_with_the_value_that_was_meant(company, who, text, name, value):
    got = as_data(await plan(company, text, who), "en")
    assert (got["outcome"], got["inputs"][name]) == ("plan", value)


@pytest.mark.parametrize(
    ("who", "text", "missing"),
    [
        ("tom", "claim taxi £1.200", "amount"),
        ("mei", "报销打车100某某币", "amount"),
        ("tom", "I need time off from 2pm tomorrow", "period"),
        ("hua", "给李雷办入职，算法工程师（高级），3月1日到岗", "position"),
        ("hua", "给李雷办入职，设计师，非海外学历，3月1日到岗", "degree"),
        ("hua", "给李雷办入职，设计师，剑桥大学硕士，3月1日到岗", "degree"),
        ("hua", "Onboard Tom's replacement, a designer, on 1 March", "name"),
    ],
)
async def test_what_could_be_read_in_two_ways_is_asked_for(company, who, text, missing):
    assert (await plan(company, text, who)).missing == [missing]


@pytest.mark.parametrize("text", ["Book leave for Oliver tomorrow", "林梅明天请假", "帮张伟报销打车费86元"])
async def test_request_about_a_colleague_is_not_drafted_as_ones_own(company, text):
    proposal = await plan(company, text, "tom")
    assert (proposal.workflow, "your own name" in proposal.ask.question.en) == (None, True)


@pytest.mark.parametrize(
    "text",
    [
        "帮我订明天的机票，回头报销",
        "我是2020年3月入职的",
        "Sam is off tomorrow",
        "got my £9 reimbursement, thanks",
        "听说机票报销上限是2000",
    ],
)
async def test_remark_with_a_keyword_starts_nothing(company, text):
    assert (await plan(company, text, "hua")).workflow is None


@pytest.mark.parametrize(
    ("text", "outcome"), [("+44 7700 900123", "refuse"), ("3 x 40", "refuse"), ("CN¥86.00", "ask"), ("£18", "ask")]
)
def test_figures_alone_start_nothing(company, text, outcome):
    assert company.dialogue.router.route(text).outcome == outcome
