"""Cues, free text, open terms, several choices, long lists and booleans."""

import random
from datetime import UTC, date, datetime

import pytest
from rdflib import Literal

from bot.company import load_company
from config.problems import WorkspaceError
from config.text import Text
from engine.contracts.draft import Draft, Turn
from engine.orchestrator.inputs.types import type_of
from ontology.rules import Term
from tests.support.language_model import assisted
from tests.support.office import open_office
from tests.support.worded import worded_workspace

WEDNESDAY = datetime(2027, 1, 6, 2, tzinfo=UTC)
TRIP = "1月20到22号深圳飞北京出差，参加客户验收"
ASKED = object()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return worded_workspace(tmp_path_factory.mktemp("worded"))


@pytest.fixture(scope="module")
def company(files):
    return load_company(files.root)


def proposed(company, workflow, *said, inherited=None):
    """After each message in turn, as the answer to whatever was asked."""
    turns, ask = [], None
    for text in said:
        turns.append(Turn(at=WEDNESDAY, text=text, asked=ask and ask.input, also=list(ask.also) if ask else []))
        draft = Draft(workflow=workflow, turns=turns, inherited=inherited or {})
        proposal = company.planner.propose(draft, company.workspace.directory.get("mei"))
        ask = proposal.ask
    return proposal


def typed(proposal):
    return {name: given.typed for name, given in proposal.inputs.items()} | dict.fromkeys(proposal.missing, ASKED)


@pytest.mark.parametrize(
    ("workflow", "said", "expected"),
    [
        ("visit", TRIP, {"origin": "shenzhen", "goal": "beijing", "reason": "参加客户验收"}),
        ("visit", "明天从洛阳去涿州出差开会", {"origin": "洛阳", "goal": "涿州", "reason": "开会"}),
        ("visit", "深圳→北京 明天，见上海客户", {"origin": "shenzhen", "goal": "beijing", "reason": "见上海客户"}),
        ("visit", "New York to Truro tomorrow to audit Acme", {"origin": "New York", "reason": "audit Acme"}),
        ("visit", "trip from truro to penzance tomorrow", {"origin": "truro", "goal": "penzance", "reason": ASKED}),
        ("visit", "to York to train them to Excel", {"goal": "york", "reason": "train them to Excel"}),
        ("visit", "from York to Stoke-on-Trent", {"origin": "york", "goal": "Stoke-on-Trent"}),
        ("visit", "Roadshow to York tomorrow", {"origin": ASKED, "goal": "york"}),
        ("visit", "a trip tomorrow to negotiate", {"goal": ASKED}),
        ("visit", "北京 深圳 出差", {"origin": ASKED, "goal": ASKED, "reason": ASKED}),
        ("visit", "我要出差 > 霸州 > it's Truro", {"origin": "霸州", "goal": "Truro"}),
        ("visit", "我要出差 > 去北京", {"origin": ASKED, "goal": "beijing"}),
        ("visit", "trip > Shenzen", {"origin": ASKED}),
        ("visit", "trip > no idea", {"origin": ASKED}),
        ("visit", f"{TRIP} > 改成21号到23号", {"days": "2027-01-21 to 2027-01-23", "reason": "参加客户验收"}),
        ("visit", f"{TRIP} > change Beijing to York", {"origin": "shenzhen", "goal": "york"}),
        ("visit", f"{TRIP} > 改成伦敦", {"origin": ASKED, "goal": ASKED}),
        ("visit", f"{TRIP} > 事由改成拜访伦敦客户", {"goal": "beijing", "reason": "拜访伦敦客户"}),
        ("visit", "明天深圳飞北京出差 > 不对，改成后天", {"days": "2027-01-08", "reason": ASKED}),
        ("fault", "VPN isn't working, not urgent", {"problem": "VPN isn't working, not urgent", "urgent": "no"}),
        ("fault", "蓝屏了，非常急", {"problem": "蓝屏了，非常急", "urgent": "yes"}),
        ("fault", "Please raise an urgent IT ticket", {"problem": ASKED, "urgent": "yes"}),
        ("fault", "鼠标坏了，加急 > 不用加急", {"problem": "鼠标坏了，加急", "urgent": "no"}),
        ("fault", "mouse broken, not sure if it's urgent", {"urgent": ASKED}),
        ("lend", "borrow it on Monday, back on Friday", {"out": "2027-01-11", "back": "2027-01-15"}),
        ("lend", "明天借，下周二还", {"out": "2027-01-07", "back": "2027-01-12"}),
        ("lend", "borrow it 20-22 March", {"out": "2027-03-20", "back": "2027-03-22"}),
        ("lend", "Monday, Friday", {"out": ASKED, "back": ASKED}),
        ("lend", "from Tom to Wei from tomorrow", {"giver": "tom", "taker": "wei", "out": "2027-01-07"}),
        ("lend", "押金600租金120", {"deposit": "CNY 600.00", "rent": "CNY 120.00"}),
        ("lend", "£30 deposit £5 rent", {"deposit": "GBP 30.00", "rent": "GBP 5.00"}),
        ("lend", "rent £5 each", {"rent": ASKED}),
        ("lend", "a deal with Bank of China for the lab", {"party": "Bank of China"}),
        ("lend", "供应商是泰克明天借", {"party": "泰克", "out": "2027-01-07"}),
        ("lend", "和华为的合同", {"party": "华为"}),
        ("apps", "access to CRM, logs and billing", {"apps": "crm, logs, billing"}),
        ("apps", "CRM access for £500, 12 seats", {"budget": "GBP 500.00", "seats": "12"}),
        ("apps", "access to CRM and Foobar", {"apps": ASKED}),
        ("apps", "access to CRM or logs", {"apps": ASKED}),
        ("apps", "access > 日志、客户系统 > also billing > 去掉日志", {"apps": "crm, billing"}),
        ("apps", "logs access tagged Red, Green and Blue", {"apps": "logs", "tags": "Red, Green, Blue"}),
        ("apps", "我没有日志权限", {"apps": "logs"}),
        ("deal", "it doesn't include CRM, logs or billing", {"apps": None}),
        ("deal", "不涉及赔偿和日志，有计费", {"apps": "billing"}),
        ("deal", "CRM, but logs and billing aren't needed", {"apps": "crm"}),
        ("deal", "no CRM, logs", {"apps": ASKED}),
        ("deal", "we never promised them logs", {"apps": ASKED}),
        ("deal", "anybody except Tom", {"checker": ASKED}),
        ("deal", "Tom is not available", {"checker": ASKED}),
        ("deal", "别找Tom，请Priya审", {"checker": "priya"}),
        ("deal", "negotiated by Tom", {"checker": ASKED}),
        ("deal", "with Ernst and Young LLP", {"party": "Ernst and Young LLP"}),
        ("deal", "with Black and Decker", {"party": ASKED}),
        ("deal", "£70 a week from 1 March to 1 June", {"worth": ASKED, "starts": "2027-03-01"}),
        ("deal", "200元一天从3月1日到6月1日", {"worth": ASKED, "starts": "2027-03-01"}),
        ("deal", "年费3万，从3月1日到6月1日", {"worth": ASKED}),
        ("deal", "£0, from 31 January for a month", {"worth": "GBP 0.00", "ends": "2027-02-28"}),
        ("deal", "和中兴的合同5万，从3月1日，质保一年", {"ends": ASKED}),
        ("deal", "和中兴的合同5万，从3月1日 > 一年半", {"ends": "2028-08-31"}),
        ("deal", "with Acme > $50", {"worth": ASKED, "party": "Acme"}),
        ("kit", "York, 1 Feb 9am to 20 March 5pm", {"span": "2027-02-01 09:00 to 2027-03-20 17:00"}),
        ("kit", "York, 1 Feb 9am to 20 May 5pm", {"span": ASKED}),
        ("kit", "York, 明天9点借，后天下午3点还", {"span": "2027-01-07 09:00 to 2027-01-08 15:00"}),
        ("kit", "York tomorrow 3-4pm MMT, 2.5 boxes", {"span": ASKED, "boxes": ASKED}),
    ],
)
def test_each_value_goes_to_its_input_or_is_asked_for(company, workflow, said, expected):
    found = typed(proposed(company, workflow, *said.split(" > ")))
    assert {name: found.get(name) for name in expected} == expected


def test_a_default_from_the_directory_stands_unless_another_city_may_be_meant(company):
    assert typed(proposed(company, "ride", "a ride to York")) == {"origin": "shenzhen", "goal": "york"}
    ask = proposed(company, "ride", "a ride to York, starting in Leeds").ask
    assert (ask.input, [choice.value for choice in ask.choices]) == ("origin", ["shenzhen", "Leeds"])


def test_two_cities_are_never_swapped_or_cut_short(company):
    chance = random.Random(16)
    wordings = {
        "明天从{}到{}出差，验收|从{}飞{}|明天{}飞{}出差|{}-{} 明天": "洛阳 和田 呼和浩特 涿州 雷克雅未克 三亚",
        "from {} to {} tomorrow|{} to {} tomorrow|trip from {} to {} to sign": "Truro,New York,St Ives,Paris,Nice",
    }
    right = 0
    for forms, names in wordings.items():
        for _ in range(30):
            pair = chance.sample(names.split("," if names.isascii() else " "), 2)
            found = typed(proposed(company, "visit", chance.choice(forms.split("|")).format(*pair)))
            assert found["origin"] in (pair[0], ASKED), pair
            assert found["goal"] in (pair[1], ASKED), pair
            right += [found["origin"], found["goal"]] == pair
    assert right > 40


@pytest.mark.parametrize(
    ("workflow", "said", "added"),
    [("apps", "access to CRM and billing", "finance"), ("fault", "printer jammed, urgent", "on_call")],
)
def test_rules_test_a_boolean_and_any_of_several_choices(company, workflow, said, added):
    assert proposed(company, workflow, said).plan.task(added)
    plain = proposed(company, workflow, said.replace("billing", "logs").replace("urgent", "no rush"))
    assert [task.task_id for task in plain.plan.tasks] == ["boss"]


@pytest.mark.parametrize("workflow", ["visit", "fault", "apps"])
def test_a_value_comes_back_the_same_from_a_form_a_program_and_last_time(company, workflow):
    mei, job = company.workspace.directory.get("mei"), company.planner.workflow(workflow)
    reader, today = company.planner.reader(job, mei), date(2027, 1, 6)
    values = {
        "visit": {"origin": "Shenzen", "goal": "york", "days": "tomorrow", "reason": "sorry, make it Friday"},
        "fault": {"problem": "Urgent: none of them print", "urgent": False},
        "apps": {"apps": ["logs", "crm"], "tags": ["Red", "Dark blue"]},
    }[workflow]
    sent = {name: type_of(job.inputs[name]).from_json(value).words for name, value in values.items()}
    first = proposed(company, workflow, "", inherited=sent)
    assert all(first.inputs[name].value == value for name, value in values.items() if name != "days")
    assert typed(proposed(company, workflow, "same as last time", inherited=typed(first))) == typed(first)
    for name, given in first.inputs.items():
        kind = reader.inputs[name]
        (candidate,) = reader.read_entry(name, kind.form_field(given.typed, "en").entry, today)
        assert kind.accept(candidate, today).value == given.value


def test_a_form_searches_ten_thousand_choices(company):
    names = [*(f"Shop {number} Ltd" for number in range(10_000)), "Tektronix", "泰克科技有限公司"]
    terms = [Term(Literal(at), f"v{at}", Text.same(name), (name,)) for at, name in enumerate(names)]
    mei = company.workspace.directory.get("mei")
    vendor = company.planner.reader(company.planner.workflow("order"), mei, {"vendor": terms}).inputs["vendor"]
    for words, best in {"tektronics": "Tektronix", "9876 shop": "Shop 9876 Ltd", "太克科技": names[-1]}.items():
        assert vendor.options(words, "en")[0].label == best
    field = vendor.form_field("v10000", "en")
    assert field.is_searched
    assert field.options[0].label == "Tektronix"


async def test_answers_and_corrections_reach_the_open_request(files):
    async def shown(who, text):
        heard = await office.say(who, text)
        assert who in heard.cards("confirmation"), heard.text(who)
        return dict(heard.cards("confirmation")[who].fields)

    async with open_office(files, WEDNESDAY) as office:
        await office.say("tom", "Business trip from London to York tomorrow")
        assert (await shown("tom", "their printer is jammed"))["Reason"] == "their printer is jammed"
        assert (await shown("tom", "sorry, to Truro"))["To"] == "Truro"
        assert (await shown("tom", "Bath, not London"))["From"] == "Bath"

        assert "Yes, No" in (await office.say("oliver", "The printer is jammed")).text("oliver")
        assert (await shown("oliver", "no"))["Urgent"] == "No"
        assert await shown("oliver", "it's urgent") == {"Problem": "The printer is jammed", "Urgent": "Yes"}
        await office.say("mei", "电脑蓝屏了")
        assert (await shown("mei", "不用了"))["是否加急"] == "否"

        await office.say("sam", "Access to CRM")
        assert (await shown("sam", "add logs"))["Apps"] == "CRM, Logs"

        await office.say("priya", "Place an order")
        offered = (await office.say("priya", "Acme Holding")).text("priya")
        assert "Acme Holdings Ltd, Acme" in offered
        assert "Tektronix" in (await office.say("priya", "tektronics")).text("priya")
        assert (await shown("priya", "yes"))["Vendor"] == "Tektronix"
        assert len(await office.runs()) == 5


def test_a_word_that_is_no_choice_is_named(company):
    assert "“Truro”" in proposed(company, "kit", "I need the kit", "Truro").ask.question.en


async def test_a_correction_changes_the_draft_or_says_that_it_did_not(files):
    changes = [
        ("合同金额改成9万", "合同金额", "¥90,000.00"),
        ("9.5万", "合同金额", "¥95,000.00"),
        ("把中兴换成联想", "对方", "联想"),
        ("换成Priya审", "审核人", "Priya"),
        ("没有相关应用", "相关应用", None),
    ]
    async with open_office(files, WEDNESDAY) as office:
        await office.say("mei", "和中兴的合同8万，从3月1日到6月1日，涉及日志，找Tom审")
        for text, label, value in changes:
            shown = dict((await office.say("mei", text)).cards("confirmation")["mei"].fields)
            assert shown[label].startswith(value) if value else label not in shown
        assert "仍以卡片为准" in (await office.say("mei", "那个价钱写错了")).text("mei")
        assert len(await office.runs()) == 1


async def test_a_model_may_give_the_new_types_but_only_what_a_person_could(files, monkeypatch):
    answers = [
        {"apps": "crm, logs"},
        {"apps": "crm, payroll"},
        {"origin": "Truro", "goal": "Atlantis"},
        {"urgent": "yes"},
    ]
    async with assisted(files, monkeypatch, *answers) as (office, _):
        assert "CRM, Logs" in (await office.say("tom", "I need access to the sales tool and traces")).text("tom")
        assert "sam" in (await office.say("sam", "I need access to the sales tool and pay")).cards("clarification")
        assert "To?" in (await office.say("oliver", "Business trip tomorrow, out of Truro")).text("oliver")
        assert "Yes" in (await office.say("priya", "The printer is jammed and on fire")).text("priya")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [("cues: [急, rush]", "cues: [rush *]", "Remove the `*`"), ("takes: message", 'cues: ["*a*"]', "with one `*`")],
)
def test_a_faulty_cue_is_named_with_its_fix(files, old, new, told):
    files.edit("workflows/fault.yaml", old, new)
    with pytest.raises(WorkspaceError) as raised:
        load_company(files.root)
    files.edit("workflows/fault.yaml", new, old)
    assert told in str(raised.value)
