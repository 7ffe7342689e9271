"""Questions about one's own requests, and about who is who."""

import random
from decimal import Decimal

from engine.approvals.privacy import redacted
from tests.support.office import open_office

LOAN = """
    name: loan
    title: {en: Salary advance, zh: 预支工资}
    examples: [I need an advance of £200, Advance me 300 pounds of my salary, 预支工资500元]
    keep_off: slack
    inputs:
      sum: {type: money, sensitive: true, label: {en: Sum, zh: 金额}}
    tasks:
      manager_approval: {approver: manager}
"""


async def asks(office, who, question, source="requests"):
    message = next(post.message for post in await office.say(who, question) if not post.is_update)
    assert message.answer, (question, message.text)
    assert message.answer.source == source, (question, message.text)
    return message


async def check(office, who, cases, source="requests"):
    """Each case is a question, then words that its answer has, and after `!` words that it has not."""
    for question, *expected in cases:
        text = (await asks(office, who, question, source)).text
        for words in expected:
            assert (words.removeprefix("!") in text) != words.startswith("!"), (question, words, text)


async def test_a_request_is_found_by_what_is_said_of_it_and_told_of_only_to_its_own_people(office):
    await office.submit("tom", "claim £120 for a hotel on 20 November")
    await office.click("jun", "approve")
    await office.submit("tom", "claim £40 for lunch today")
    await office.click("jun", "reject_why", reason="no receipt")
    await office.submit("tom", "annual leave from 30 December to 5 January")
    await office.click("jun", "approve")
    await office.submit("tom", "claim taxi £10 and train £32.50 for yesterday")
    await office.submit("tom", "claim 86 yuan for a taxi today")
    await check(
        office,
        "tom",
        [
            ("has it been paid?", "Not yet.", "86.00", "周军", "since"),
            ("has my hotel claim been paid?", "Yes.", "£120.00", "!86.00"),
            ("who approved it?", "£120.00", "周军"),
            ("why was it rejected?", "周军", "no receipt"),
            ("was the £40 one approved?", "No."),
            ("has my train claim been approved?", "Not yet.", "£32.50"),
            ("where is my claim from 20 November?", "£120.00", "!£40.00"),
            ("which of my requests are still pending?", "86.00", "£42.50", "!£120.00"),
            ("has my trip been approved?", "no request", "!£"),
            ("has my parking permit been approved?", "no such request", "!£"),
            ("how much have I claimed this month?", "£42.50", "CN¥86.00", "Done: none", "1 Dec 2026", "!£40.00"),
            ("and last month?", "Done: £120.00"),
            ("how much have I spent on taxis?", "£10.00", "CN¥86.00", "!£42.50"),
            ("how many days of leave have I taken this month?", "In all: 2 days"),
            ("my requests", "£120.00"),
        ],
    )
    card = (await asks(office, "tom", "where is my train claim?")).card
    assert [action.id for action in card.actions] == ["nudge", "amend", "withdraw"]
    assert (await asks(office, "jun", "有什么要我审批的吗")).card.kind == "digest"
    await check(office, "jun", [("Tom的住宿费报销付了吗", "£120.00")])
    refused = [(question, "only", "!£") for question in ("has Tom's claim been paid?", "how much has Tom claimed?")]
    await check(office, "sam", refused, "none")
    await check(office, "tom", [("has Bob's claim been paid?", "only", "!£")], "none")
    await office.say("mei", "报销打车费50元")
    await check(office, "mei", [("我的报销批了吗", "还没有", "草稿"), ("我这个月报销了多少", "0 笔")])


async def test_sums_are_exact_in_any_workflow_and_stay_off_the_platforms_that_their_parts_do(starter):
    starter.write("workflows/loan.yaml", LOAN)
    amounts = [Decimal(cents) / 100 for cents in random.Random(1).sample(range(1000, 99999), 12)]
    async with open_office(starter) as office:
        for amount in amounts:
            await office.submit("tom", f"I need an advance of £{amount:.2f}")
        total = f"{sum(amounts):,.2f}"
        message = await asks(office, "tom", "how much have I taken in advances this month?")
        assert f"£{total} (12 requests)" in message.text
        listed = (await asks(office, "tom", "where is my salary advance?")).text
        assert "And 2 more" in listed
        assert not any(f"{amount:.2f}" in listed for amount in amounts)
        sent = [stored.delivery for stored in await office.chat.dry_run.store.deliveries._where()]
        (delivery,) = [one for one in sent if total in one.message.text]
        assert delivery.keep_off == ["slack"]
        assert total not in redacted(delivery.message, delivery.secrets).text


async def test_the_directory_says_who_is_who_and_no_more(starter):
    people = starter.read("people.csv").splitlines()
    rows = [f"{people[0]},status,grade", *(f"{row},,G7" for row in people[1:])]
    starter.write("people.csv", "\n".join([*rows, "ivan,Ivan Frost,,london,en,jun,finance,,,Company/Finance,,left,G7"]))
    async with open_office(starter) as office:
        await office.submit("jun", "delegate my approvals to Sam until Friday")
        cases = [
            ("who is my approver?", "周军", "Sam Cole stands in"),
            ("who do I talk to in finance?", "Priya Nair in your office", "张伟", "!Ivan"),
            ("who is the head of sales?", "Oliver Reed", "!林梅"),
            ("what is Priya's e-mail address?", "priya@example.com", "!G7"),
            ("who is Oliver's manager?", "Grace Hall"),
            ("who reports to Jun?", "Tom Price", "!Ivan"),
        ]
        await check(office, "tom", cases, "directory")
        await check(office, "mei", [("财务找谁", "张伟"), ("我的领导是谁", "Oliver Reed")], "directory")
        unknown = ("who is Ivan Frost?", "who is the CFO?", "what is Bob's email?", "what is Sam's phone number?")
        await check(office, "tom", [(question, "!@") for question in unknown], "none")
