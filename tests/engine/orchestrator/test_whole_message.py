"""Words anywhere in a message that change a value lead to a question, and ordinary requests are read at once."""

import pytest

from bot.cli.commands.plan import as_data
from bot.company import load_company
from config.scaffold import create_workspace
from tests.engine.orchestrator.test_amounts_in_company import PURCHASE, planned, with_projects
from tests.support.office import NOW, Files, open_office
from tests.support.planning import plan


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    create_workspace(root := tmp_path_factory.mktemp("whole") / "workspace", NOW)
    Files(root).replace_workflow("purchase", PURCHASE)
    (root / "rules/purchase.ttl").unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return load_company(root)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("采购云服务器，月租3000元，租12个月", ["CNY 36000.00", "CNY 3000.00"]),
        ("采购软件，年费2万，签三年", ["CNY 60000.00", "CNY 20000.00"]),
        ("采购示波器，45000元，要3台", ["CNY 135000.00", "CNY 45000.00"]),
        ("采购3台示波器45000元", ["CNY 135000.00", "CNY 45000.00"]),
        ("采购几台显示器，1500元", []),
        ("采购5把椅子，每把800，再加运费200", []),
        ("purchase 20 seats, £30 annually", ["GBP 600.00"]),
        ("purchase 2 monitors £300", ["GBP 600.00", "GBP 300.00"]),
        ("purchase 200 pens £1.20", ["GBP 240.00", "GBP 1.20"]),
        ("purchase a monitor for £300, qty 3", ["GBP 900.00", "GBP 300.00"]),
        ("purchase hosting, £50 monthly for two years", []),
        ("报销餐费300元，AA我出一半", ["CNY 150.00", "CNY 300.00"]),
        ("报销聚餐600元，三个人平摊", ["CNY 200.00", "CNY 600.00"]),
        ("claim dinner £80 split between 4", ["GBP 20.00", "GBP 80.00"]),
        ("claim taxi 500 in Mumbai, local currency", []),
        ("claim a hotel £200, only 50% is business", []),
        ("claim taxi 500 in New York", []),
        ("claim taxi ¥3000 in Tokyo", ["CNY 3000.00"]),
        ("报销在东京打车3000", []),
        ("claim taxi https://cabs.example/r?amt=500", []),
    ],
)
async def test_figure_that_may_not_be_the_total_is_asked_about(company, text, offered):
    got = await planned(company, text)
    assert (got["outcome"], got["missing"][0] in ("amount", "total"), got["choices"]) == ("ask", True, offered)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("报销住宿2晚共760元", "760.00 CNY"),
        ("报销打车86元，两张发票", "86.00 CNY"),
        ("报销去香港的机票2000元", "2000.00 CNY"),
        ("帮同事垫付了打车费86元，报销", "86.00 CNY"),
        ("采购软件，年费2万", "20000.00 CNY"),
        ("采购3台电脑，预算2万", "20000.00 CNY"),
        ("采购一台笔记本8000元，三年质保", "8000.00 CNY"),
        ("purchase 2 monitors for £300", "300.00 GBP"),
        ("claim taxi £18, had 2 meetings", "18.00 GBP"),
        ("claim 2 train tickets £96", "96.00 GBP"),
        ("claim dinner £80 split 4 ways, my share £20", "20.00 GBP"),
        ("claim a flight to Tokyo 900", "900.00 GBP"),
        ("claim taxi ¥86 in Shenzhen", "86.00 CNY"),
        ("claim £20 taxi https://cabs.example/r?amt=500", "20.00 GBP"),
    ],
)
async def test_plain_total_is_read_at_once(company, text, amount):
    got = await planned(company, text)
    money = got["inputs"].get("amount") or got["inputs"]["total"]
    assert (got["outcome"], f"{money['amount']} {money['currency']}") == ("plan", amount)


@pytest.mark.parametrize(
    "text",
    [
        "周一没来，补个年假",
        "backdate annual leave for Monday",
        "I forgot to book Monday off",
        "off Thursday and Friday afternoons",
        "annual leave Monday to Wednesday, mornings only",
        "周四和周五上午请假",
        "I need time off, back Thursday",
        "off 11-13 Jan, back on the 18th",
    ],
)
async def test_days_in_doubt_are_asked_for_with_no_misleading_button(company, text):
    got = await planned(company, text)
    assert (got["missing"], got["choices"]) == (["period"], [])


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("off from Monday, back Thursday", "2026-12-21", "2026-12-24"),
        ("off 11-15 Jan, back on the 18th", "2027-01-11", "2027-01-16"),
        ("下周一开始请假，周四回来上班", "2026-12-21", "2026-12-24"),
        ("周五请假去补牙", "2026-12-18", "2026-12-19"),
        ("同事结婚，明天请假", "2026-12-16", "2026-12-17"),
        ("book leave for Friday", "2026-12-18", "2026-12-19"),
    ],
)
async def test_own_days_away_are_read_at_once(company, text, start, end):
    assert (await planned(company, text))["inputs"]["period"] == {"start": start, "end": end}


@pytest.mark.parametrize(
    "text",
    [
        "帮小王请假，明天",
        "给我同事请个假，明天",
        "替王磊请明天的假",
        "book leave for my assistant tomorrow",
        "book leave for John tomorrow",
    ],
)
async def test_request_for_someone_outside_the_directory_is_not_made_the_senders(company, text):
    assert "Is it for you?" in (await plan(company, text)).ask.question.en


@pytest.mark.parametrize(
    ("text", "degree"),
    [
        ("给王磊办入职，产品经理，国内本科，韩国硕士，2月1日到岗", None),
        ("给王磊办入职，产品经理，负责国内市场，韩国硕士，2月1日到岗", None),
        ("给王磊办入职，产品经理，国内本科，早稻田博士，2月1日到岗", None),
        ("Onboard Ann Lee as a designer on 1 March, domestic first degree then a masters in Korea", None),
        ("给王磊办个入职哈，UI设计师，国内博士，2月1日到岗", "domestic"),
        ("给王磊办入职，产品经理，英国帝国理工硕士，2月1日到岗", "overseas"),
    ],
)
async def test_term_that_a_rule_tests_is_asked_for_if_a_second_may_be_named(company, text, degree):
    got = as_data(await plan(company, text, "hua"), "en")
    assert (got["inputs"].get("degree"), got["missing"]) == (degree, [] if degree else ["degree"])


async def test_answer_belongs_to_the_input_that_was_asked_for(starter):
    async with open_office(with_projects(starter)) as office:
        await office.say("tom", "claim taxi project 12")
        for answer in ("200", "1"):
            fields = dict((await office.say("tom", answer)).cards("confirmation")["tom"].fields)
            assert (fields["Project"], fields["Amount"]) == ("Borealis", f"£{answer}.00")


async def test_weekday_in_answer_to_a_backdated_request_is_not_next_weeks(office):
    await office.say("tom", "backdate annual leave for Monday")
    assert "tom" in (await office.say("tom", "Monday")).cards("clarification")
    assert "tom" in (await office.say("tom", "next Monday")).cards("confirmation")


async def test_agreeing_in_part_corrects_the_request(office):
    await office.say("tom", "claim taxi 86")
    for said, label, shown in [
        ("yes but 68", "Amount", "£68.00"),
        ("对，不过是昨天的", "Date", "Mon 14 Dec 2026"),
        ("ok, except I went by train", "Category", "Train"),
        ("sorry, it was in yuan", "Amount", "CN¥68.00"),
    ]:
        assert dict((await office.say("tom", said)).cards("confirmation")["tom"].fields)[label] == shown
    assert "INR is not accepted" in (await office.say("tom", "it was in rupees")).cards("clarification")["tom"].text
    assert ("Amount", "£5.00") in (await office.say("tom", "£5")).cards("confirmation")["tom"].fields
