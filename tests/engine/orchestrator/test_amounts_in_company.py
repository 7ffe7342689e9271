"""Whatever surrounds an amount, Errand plans the true one or asks. It never plans another."""

import random
from dataclasses import dataclass
from decimal import Decimal

import pytest

from bot.cli.commands.plan import as_data
from bot.company import load_company
from config.scaffold import create_workspace
from tests.support.office import NOW, Files, open_office
from tests.support.planning import plan

PURCHASE = """
name: purchase
title: {en: Purchase, zh: 采购}
examples: [采购一台示波器，3000元, 我要采购设备, 采购两台电脑共9000元, order a scope for £300, purchase equipment]
keywords: [采购, purchase]
inputs:
  total: {type: money, label: {en: Total, zh: 总价}}
tasks:
  approval: {approver: manager}
"""
PROJECTS = """
name: projects
description: The projects that can be charged
kind: sql
database: company
effect: read
sql: SELECT code, name FROM projects WHERE office = :office
"""
PROJECT = """inputs:
  project:
    type: term
    optional: true
    label: {en: Project, zh: 项目}
    choices: {tool: projects, args: {office: "{{ requester.office }}"}, value: code, label: name}
"""
CODES = {"1": "Apollo", "12": "Borealis", "200": "Cygnus", "A": "Draco", "W1": "3号仓", "IT": "Lyra"}


def with_projects(files, offices=("london", "shenzhen")):
    files.sql("CREATE TABLE projects (office TEXT, code TEXT, name TEXT)")
    rows = [(office, code, name) for office in offices for code, name in CODES.items()]
    files.sql_many("INSERT INTO projects VALUES (?, ?, ?)", rows)
    files.write("tools/projects.yaml", PROJECTS)
    files.edit("workflows/expense.yaml", "inputs:\n", PROJECT)
    return files


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    create_workspace(root := tmp_path_factory.mktemp("amounts") / "workspace", NOW)
    files = with_projects(Files(root))
    files.replace_workflow("purchase", PURCHASE)
    (root / "rules/purchase.ttl").unlink()
    files.write("people.csv", files.read("people.csv") + "yiming,周一鸣,ym@example.com,shenzhen,zh,grace,,,\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return load_company(root)


async def planned(company, text, who=None):
    return as_data(await plan(company, text, who or ("tom" if text[0].isascii() else "mei")), "en")


@pytest.mark.parametrize(
    ("text", "amount", "project"),
    [
        ("报销酒店费1200元", "1200.00", None),
        ("报销酒店费12元", "12.00", None),
        ("报销酒店费1,200，项目12", "1200.00", "12"),
        ("报销打车费200元，1号项目", "200.00", "1"),
        ("报销去13号仓的打车费86元", "86.00", None),
        ("报销去3号仓的打车费86元", "86.00", "W1"),
        ("claim a taxi, £12.50, project 200", "12.50", "200"),
        ("claim 1 night in a hotel, 200", "200.00", None),
        ("claim a taxi to W12, £20, and pay it soon", "20.00", None),
        ("claim a taxi for IT, £20", "20.00", "IT"),
    ],
)
async def test_code_and_amount_take_no_part_of_each_other(company, text, amount, project):
    got = await planned(company, text)
    assert (got["outcome"], got["inputs"]["amount"]["amount"], got["inputs"].get("project")) == (
        "plan",
        amount,
        project,
    )


@pytest.mark.parametrize(
    "text", ["报销和周一鸣吃饭的200元", "报销打车费86元，单号20261205", "claim taxi £20, ref 3/12"]
)
async def test_name_or_identifier_holds_no_date(company, text):
    assert (await planned(company, text))["inputs"]["date"] == "2026-12-15"


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("采购3台示波器，45000元一台", ["CNY 135000.00"]),
        ("采购示波器，45000元/台，要两台", ["CNY 90000.00"]),
        ("采购3台45000元的示波器", ["CNY 135000.00", "CNY 45000.00"]),
        ("采购钢材，4500元一吨", []),
        ("Claim two £ 50 taxi receipts", ["GBP 100.00", "GBP 50.00"]),
        ("claim dinner for 4 people, £30 a head", ["GBP 120.00"]),
        ("claim a taxi, £50 each, sorry I mean £60", []),
        ("claim a taxi, £20 there and £20 back", ["GBP 40.00", "GBP 20.00"]),
        ("claim £1e3 for a taxi", []),
        ("claim £10² for a taxi", []),
        ("claim 2 hundred and fifty pounds for a hotel", []),
        ("claim up to £50 for a taxi", ["GBP 50.00"]),
        ("报销打车费，大概花了200元", ["CNY 200.00"]),
        ("报销上周三十五块的打车费", []),
        ("报销住宿费，房间302，200元", []),
        ("Claim a taxi for Rs 500", []),
        ("Claim a taxi for 500 zorkmids", []),
        ("Claim a taxi for 50 ₸", []),
        ("Claim a taxi for 500, paid in pesos", []),
        ("报销打车费500比索", []),
    ],
)
async def test_qualified_amount_is_asked_about(company, text, offered):
    got = await planned(company, text)
    assert (got["outcome"], got["missing"][0] in ("amount", "total"), got["choices"]) == ("ask", True, offered)


@pytest.mark.parametrize(
    ("amount", "code"),
    [("100 Egyptian pounds", "EGP"), ("$50 Canadian", "CAD"), ("500缅甸元", "MMK"), ("$18, sorry I mean 20", "USD")],
)
async def test_currency_with_no_rate_is_refused_by_its_own_name(company, amount, code):
    assert (await planned(company, f"Claim a taxi for {amount}"))["reason"].startswith(f"{code} is not accepted")


@pytest.mark.parametrize(
    "text",
    [
        "claim £20 for a taxi, booking ref 48213",
        "claim 20 for a taxi, order no.: 5512",
        "claim a taxi, 20 phone +44 20 7946 0958",
        "claim hotel room 302 £20",
        "报销打车费20元，身份证号110105194912310021",
        "报销打车费20，身份证110105 19491231 002X",
        "报销打车费，单号48213，20元",
        "报销打车20单号48213",
    ],
)
async def test_identifier_is_no_amount(company, text):
    got = await planned(company, text)
    assert (got["outcome"], got["inputs"]["amount"]["amount"]) == ("plan", "20.00")


async def test_offered_total_is_what_is_paid(office, starter):
    await office.say("tom", "Claim two £ 50 taxi receipts")
    await office.click("tom", "choose:GBP100.00")
    await office.click("tom", "confirm")
    await office.click("jun", "approve")
    assert starter.payments == [("tom", 100, "GBP")]


async def test_answers_and_corrections_are_read_as_strictly(starter):
    starter.edit("errand.yaml", "{GBP: 9.2}", "{GBP: 9.2, INR: 0.08}")
    async with open_office(starter) as office:
        for said in ("Claim a taxi for Rs 500", "500"):
            question = (await office.say("tom", said)).cards("clarification")["tom"]
            assert [action.label for action in question.card.actions] == ["₹500.00", "Use a form…", "Cancel"]
        assert (await office.say("tom", "INR")).cards("confirmation")["tom"].fields[0] == ("Amount", "₹500.00")
        assert "total" in (await office.say("tom", "sorry, it was £5 each")).cards("clarification")["tom"].text
        assert (await office.say("tom", "15")).cards("confirmation")["tom"].fields[0] == ("Amount", "£15.00")


@pytest.mark.parametrize(
    ("who", "text", "words"),
    [("tom", "Claim a taxi, £20", "There is no “Project”"), ("mei", "报销打车费86元", "没有你可以选择的“项目”")],
)
async def test_person_is_told_when_there_is_nothing_to_choose(starter, who, text, words):
    with_projects(starter, offices=["paris"])
    async with open_office(starter) as office:
        assert who in (await office.say(who, text)).cards("confirmation")
    starter.edit("workflows/expense.yaml", "    optional: true\n", "")
    async with open_office(starter) as office:
        assert words in (await office.say(who, text)).text(who)


@dataclass(frozen=True)
class Language:
    who: str
    opening: str
    commas: tuple[str, ...]
    currency: str
    amounts: str
    # These leave the amount as it is.
    bystanders: str
    # With these the figure is not the amount, or not in the office's currency.
    qualified: str
    foreign: str


ENGLISH = Language(
    "tom",
    "claim a taxi",
    (", ", " ", "; "),
    "GBP",
    "£{n}|£ {n}|{n} pounds|GBP {n}|{n} quid|for {n}|£{n} in total",
    "booking ref {id}|order no. {id}|ref: AB-{id}|phone 07700 900{three}|on {day} Dec|yesterday|on 2026-12-{day:02}"
    "|{count} people|{count} trips|project 12|project W1|to terminal {count}"
    "|flight BA{three}|at {day}:30|invoice #{id}",
    "{a} each|{count} x {a}|{a} x{count}|{a} per trip|{a} a head|two {a} receipts|up to {a}|about {a}|{a} or so|{a}+"
    "|at least {a}|half of {a}|{a} plus VAT"
    "|{count} rides at {a}|£{n}e{count}|£{n}m|{a} lakh|{n}-{id} pounds|{a} twice",
    "Rs {n}|{n} rupees|{n} pesos|RM{n}|₺{n}|{n} zł|{n} Kč|MX${n}|{n} Egyptian pounds|{n} in baht|{n} florbs|Ksh {n}",
)
CHINESE = Language(
    "mei",
    "报销打车费",
    ("，", " ", "；"),
    "CNY",
    "{n}元|¥{n}|{n}块钱|人民币{n}|共{n}元|花了{n}",
    "单号{id}|订单号：{id}|身份证号110105194912310{three}|电话13800138{three}|12月{day}日"
    "|昨天|{count}个人|{count}次|项目12|去3号仓|航班CA{three}|{day}点半出发|工号{id}|发票号码{id}",
    "{a}一趟|每次{a}|{a}/人|{a}×{count}|单价{a}|人均{a}|{a}左右|{a}以内|大概{a}|不到{a}|{n}多元|{n}到{id}元"
    "|{count}张{a}的票|{a}打八折|{a}的一半",
    "{n}卢比|{n}比索|泰铢{n}|{n}缅甸元|{n}某某币|{n}新西兰元|₫{n}|{n}迪拉姆",
)


def sentence(chance, language, core):
    figure = chance.choice([1, 12, 200, 1200, 2026, chance.randint(2, 99), chance.randint(100, 9999)])
    figure += Decimal(chance.choice(["0", "0", "0.50", "0.12"]))

    def filled(words, **more):
        numbers = {"id": chance.randint(10_000, 999_999), "three": chance.randint(100, 999)}
        numbers |= {"day": chance.randint(1, 14), "count": chance.randint(2, 9)}
        return words.format(n=chance.choice([f"{figure}", f"{figure:,}"]), **numbers, **more)

    amount = filled(chance.choice(language.amounts.split("|")[:3]))
    parts = [filled(words) for words in chance.sample(language.bystanders.split("|"), chance.randint(0, 3))]
    parts.insert(chance.randint(0, len(parts)), filled(chance.choice(core.split("|")), a=amount))
    return "".join([language.opening, *(chance.choice(language.commas) + part for part in parts)]), figure


async def amount_read(company, text, who):
    got = await planned(company, text, who)
    assert got["workflow"] == "expense", text
    amount = got["inputs"].get("amount")
    return amount and (Decimal(amount["amount"]), amount["currency"])


@pytest.mark.parametrize("language", [ENGLISH, CHINESE], ids=["en", "zh"])
async def test_amount_among_codes_counts_dates_and_identifiers_is_read_or_asked_for(company, language):
    chance, read = random.Random(1), 0
    for _ in range(120):
        text, figure = sentence(chance, language, language.amounts)
        amount = await amount_read(company, text, language.who)
        assert amount in (None, (figure, language.currency)), text
        read += amount is not None
    assert read >= 110


@pytest.mark.parametrize("language", [ENGLISH, CHINESE], ids=["en", "zh"])
async def test_rate_bound_or_foreign_sum_is_never_taken_for_the_amount(company, language):
    chance = random.Random(2)
    for _ in range(120):
        text, figure = sentence(chance, language, f"{language.qualified}|{language.foreign}")
        amount = await amount_read(company, text, language.who)
        # A rate may be multiplied by its count.
        assert amount is None or (amount[0] > figure and amount[0] % figure == 0), text
