import pytest
from rdflib import Graph

from bot.company import load_company
from tests.support.office import NOW
from tests.support.planning import graph, plan, with_rule


async def test_rules_add_their_tasks_in_order_and_say_why(starter):
    proposal = await plan(load_company(starter.root), "报销住宿费60000元")
    assert graph(proposal) == {
        "verify_identity": [],
        "check_budget": [],
        "manager_approval": ["verify_identity", "check_budget"],
        "finance_approval": ["manager_approval"],
        "ceo_approval": ["finance_approval"],
        "pay": ["manager_approval", "finance_approval", "ceo_approval"],
    }
    assert proposal.plan.task("ceo_approval").because.en == "A claim above 50,000 CNY also needs the CEO."


async def test_planning_parses_no_rule(starter, monkeypatch):
    company = load_company(starter.root)
    monkeypatch.delattr(Graph, "parse")
    assert "finance_approval" in graph(await plan(company, "报销住宿费6000元"))


@pytest.mark.parametrize(
    ("when", "fires", "does_not"),
    [
        ('[ er:input "amount" ; er:atLeast 100 ]', "打车费100元", "打车费99.99元"),
        ('[ er:input "amount" ; er:below 100 ]', "打车费99.99元", "打车费100元"),
        ('[ er:input "amount" ; er:above 10 ; er:atMost 99.5 ]', "打车费99.5元", "打车费99.51元"),
        ('[ er:input "category" ; er:isA :Travel ]', "高铁票100元", "打车费100元"),
        ('[ er:input "category" ; er:equals "meal", "Hotel" ]', "住宿费100元", "打车费100元"),
        ('[ er:input "category" ; er:isA :Taxi ], [ er:input "amount" ; er:above 50 ]', "打车费51元", "餐费51元"),
    ],
)
async def test_condition_holds_on_one_side_of_its_boundary(starter, when, fires, does_not):
    company = with_rule(starter, f"er:when {when} ;")
    assert ["extra" in graph(await plan(company, f"报销{text}")) for text in (fires, does_not)] == [True, False]


async def test_rule_can_read_the_directory(starter):
    company = with_rule(starter, 'er:when [ er:requester "office" ; er:equals "london" ] ;')
    assert ["extra" in graph(await plan(company, "报销打车费86元", who)) for who in ("tom", "mei")] == [True, False]


async def test_write_waits_for_an_approval_whose_rule_forgot_to_say_so(starter):
    assert "extra" in graph(await plan(with_rule(starter, ""), "报销打车费86元"))["pay"]


async def test_rule_can_add_a_call_with_arguments(starter):
    adds = 'er:tool "payee_status" ; er:argument [ er:name "person" ; er:value "{{ requester.manager }}" ]'
    task = (await plan(with_rule(starter, "", adds), "报销打车费86元")).plan.task("extra")
    assert (task.required_tools, task.args) == (["payee_status"], {"person": "oliver"})


async def test_today_is_the_requesters_own(starter):
    company, early = load_company(starter.root), NOW.replace(hour=1)
    assert [
        str((await plan(company, "报销打车费86元", who, early)).inputs["date"].value) for who in ("mei", "tom")
    ] == [
        "2026-12-15",
        "2026-12-14",
    ]


async def test_digest_changes_with_any_input(starter):
    company = load_company(starter.root)
    texts = [
        "报销打车费86元",
        "报销打车费 86.00 块",
        "报销打车费87元",
        "报销餐费86元",
        "报销昨天打车费86元",
        "报销打车费£86",
    ]
    digests = [(await plan(company, text)).plan.digest for text in texts]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 5


async def test_requests_are_acted_on_and_other_talk_is_not(starter):
    company = load_company(starter.root)
    requests = [
        "报销昨天的出租车费58块",
        "帮忙报销文具200元",
        "claim 30 for a taxi",
        "Can you reimburse me £75 for the hotel?",
        "報銷計程車費86元",
    ]
    others = [
        "不用报销了",
        "how do expenses work?",
        "the kitchen tap is leaking",
        "86",
        "👍",
        "don't reimburse the taxi, £20",
    ]
    assert [text for text in requests if (await plan(company, text)).outcome != "plan"] == []
    assert [text for text in others if (await plan(company, text)).workflow] == []
