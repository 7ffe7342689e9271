"""What stands beside a date, a length or a number is understood or asked about, as is an input that a rule needs."""

import pytest

from bot.cli.commands.plan import as_data
from bot.company import load_company
from config.scaffold import create_workspace
from tests.support.language_model import assisted
from tests.support.office import NOW, open_office
from tests.support.planning import plan, with_rule

KOREAN = "给钱多办入职，高级算法工程师，韩国硕士，2月1日到岗"


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    create_workspace(root := tmp_path_factory.mktemp("leftovers") / "workspace", NOW)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return load_company(root)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("I need time off next Mon and Tue", "2026-12-21", "2026-12-23"),
        ("annual leave next Mon, Tue and Wed", "2026-12-21", "2026-12-24"),
        ("annual leave next Monday/Tuesday", "2026-12-21", "2026-12-23"),
        ("annual leave Jan 4 and 5", "2027-01-04", "2027-01-06"),
        ("请假 3月22号下午2点到3月23号上午11点", "2027-03-22T12:00:00", "2027-03-23T12:00:00"),
        ("下周一9:00到下周三18:00请假", "2026-12-21", "2026-12-24"),
        ("annual leave from 2pm Monday until Wednesday 11am", "2026-12-21T12:00:00", "2026-12-23T12:00:00"),
        ("下周一请了3天假", "2026-12-21", "2026-12-24"),
        ("感冒了周一请假", "2026-12-21", "2026-12-22"),
        ("I was hoping to take Monday off", "2026-12-21", "2026-12-22"),
    ],
)
async def test_all_the_days_that_were_said_are_read(company, text, start, end):
    assert as_data(await plan(company, text), "en")["inputs"]["period"] == {"start": start, "end": end}


@pytest.mark.parametrize(
    ("who", "text", "missing"),
    [
        ("mei", "周一来过公司，要请假调休", "period"),
        ("tom", "Book annual leave, I was away on Monday", "period"),
        ("mei", "3月1日去过医院，请病假", "period"),
        ("tom", "Claim £20 for the taxi that I will take on Friday", "date"),
        ("tom", "annual leave next Friday or Sat", "period"),
        ("mei", "明天3点请假", "period"),
        ("mei", "请假，下周一18点到周三9点", "period"),
        ("mei", "下周一起请假三天左右", "period"),
        ("tom", "give me access to billing for 2 hours a day", "duration"),
        ("tom", "give me access to billing for at least 2 days", "duration"),
        ("sam", "Erase the master data of the user, ref 48213", "user_id"),
        ("sam", "Erase the master data of user 1e3", "user_id"),
        ("hua", KOREAN, "degree"),
        ("hua", "Onboard Ann Lee as a designer on 1 March, MSc from Seoul", "degree"),
        ("hua", "给李雷办入职，设计师，早稻田毕业，3月1日到岗", "degree"),
    ],
)
async def test_leftover_makes_a_question(company, who, text, missing):
    assert (await plan(company, text, who)).missing == [missing]


@pytest.mark.parametrize(
    ("who", "text"),
    [
        ("hua", "麻烦帮新同事李雷办一下入职手续，岗位是设计师，3月1日报到，电话13800138000，谢谢"),
        ("hua", "Please onboard Ann Lee, she joins the London office as a designer on 1 March. Thanks!"),
        ("sam", "Erase the master data of customer no. 7731, ref 48213"),
    ],
)
async def test_ordinary_words_make_no_question(company, who, text):
    assert (await plan(company, text, who)).outcome == "plan"


@pytest.mark.parametrize(("answer", "is_checked"), [("海外", True), ("国内", False), ("不填", False), (None, False)])
async def test_optional_input_is_given_or_left_out_when_asked(office, answer, is_checked):
    await office.say("hua", KOREAN)
    heard = await (office.say("hua", answer) if answer else office.click("hua", "choose:-"))
    assert ("学历认证" in heard.cards("confirmation")["hua"].text) == is_checked


async def test_optional_amount_beside_another_is_asked_for_only_if_a_rule_tests_it(starter):
    starter.edit(
        "workflows/expense.yaml", "  category:", "  tip: {type: money, label: Tip, optional: true}\n  category:"
    )
    for is_tested in (False, True):
        if is_tested:
            with_rule(starter, 'er:when [ er:input "tip" ; er:above 10 ] ;')
        async with open_office(starter) as office:
            await office.say("tom", "Claim a taxi, £40 with a £9 tip")
            assert ("tom" in (await office.say("tom", "£40")).cards("clarification")) == is_tested


@pytest.mark.parametrize(
    ("text", "quoted"),
    [("Please reimburse my taxi, booking ref 48213", "48213"), ("Please reimburse my hotel, 3 nights", "3")],
)
async def test_model_cannot_make_an_amount_of_another_figure(starter, monkeypatch, text, quoted):
    async with assisted(starter, monkeypatch, {"amount": quoted}) as (office, _):
        assert "How much was it?" in (await office.say("tom", text)).cards("clarification")["tom"].text


@pytest.mark.parametrize(("tip", "is_believed"), [("£9", True), ("£5", False)])
async def test_model_may_tell_two_amounts_apart_but_not_drop_a_rate(starter, monkeypatch, tip, is_believed):
    starter.edit("workflows/expense.yaml", "  category:", "  tip: {type: money, label: Tip}\n  category:")
    async with assisted(starter, monkeypatch, {"amount": "£40", "tip": tip}) as (office, _):
        heard = await office.say("tom", "Reimburse my taxi, £40, driver £9, bags £5 apiece")
        assert ("tom" in heard.cards("confirmation")) == is_believed
