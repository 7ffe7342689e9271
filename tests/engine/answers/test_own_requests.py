"""Questions about one's own requests."""

import random
from decimal import Decimal

from engine.approvals.privacy import redacted
from tests.support.asking import asks, check, is_not_from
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
        "requests",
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
            ("my rent is due on Friday, so has my train expnse been approved?", "Not yet.", "£32.50"),
            ("my requests", "£120.00"),
        ],
    )
    card = (await asks(office, "tom", "where is my train claim?", "requests")).card
    assert [action.id for action in card.actions] == ["nudge", "amend", "withdraw"]
    assert (await asks(office, "jun", "有什么要我审批的吗", "requests")).card.kind == "digest"
    await check(office, "jun", "requests", [("Tom的住宿费报销付了吗", "£120.00")])
    refused = [(question, "only", "!£") for question in ("has Tom's claim been paid?", "how much has Tom claimed?")]
    await check(office, "sam", "none", refused)
    await check(office, "tom", "none", [("has Bob's claim been paid?", "only", "!£")])
    # Grace is above Tom's approver, and was never asked.
    await check(office, "grace", "none", refused)
    reference = (await asks(office, "tom", "where is my train claim?", "requests")).answer.cites[0]
    assert "£" not in (await office.say("sam", f"what is the status of {reference}?")).text("sam")
    await check(office, "jun", "requests", [("any claims from my team?", "Tom Price")])
    others = ["where is my payslip?", "did my bonus get paid?", "what happens if my claim is rejected?"]
    await is_not_from(office, "tom", "requests", [*others, "what approvals do I need for leave?", "我的快递到了吗"])
    await office.say("mei", "报销打车费50元")
    await check(office, "mei", "requests", [("我的报销批了吗", "还没有", "草稿"), ("我这个月报销了多少", "0 笔")])


async def test_sums_are_exact_in_any_workflow_and_stay_off_the_platforms_that_their_parts_do(starter):
    starter.write("workflows/loan.yaml", LOAN)
    amounts = [Decimal(cents) / 100 for cents in random.Random(1).sample(range(1000, 99999), 12)]
    async with open_office(starter) as office:
        for amount in amounts:
            await office.submit("tom", f"I need an advance of £{amount:.2f}")
        total = f"{sum(amounts):,.2f}"
        message = await asks(office, "tom", "how much have I taken in advances this month?", "requests")
        assert f"£{total} (12 requests)" in message.text
        listed = (await asks(office, "tom", "where is my salary advance?", "requests")).text
        assert "And 2 more" in listed
        assert not any(f"{amount:.2f}" in listed for amount in amounts)
        sent = [stored.delivery for stored in await office.chat.dry_run.store.deliveries._where()]
        (delivery,) = [one for one in sent if total in one.message.text]
        assert delivery.keep_off == ["slack"]
        assert total not in redacted(delivery.message, delivery.secrets).text
