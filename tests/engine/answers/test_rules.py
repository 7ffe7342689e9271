"""Questions about who approves a request, and how to make one."""

from tests.support.asking import asks, check, is_not_from
from tests.support.office import open_office

DELIVERY = """
    name: delivery
    title: Extra delivery
    examples: [book an extra delivery, send 4 pallets to a customer, arrange a special delivery]
    inputs: {pallets: {type: number, label: Pallets}}
    tasks: {big: {approver: ceo, when: pallets > 20}}
"""


async def test_an_answer_follows_an_edited_threshold_and_its_button_starts_the_request_that_it_foretold(starter):
    starter.edit("rules/expense.ttl", "er:above 5000 ]", "er:above 2000 ]")
    starter.write("workflows/delivery.yaml", DELIVERY)
    async with open_office(starter) as office:
        await check(office, "sam", "rules", [("when does the CEO have to sign?", "if “Pallets” is above 20")])
        cases = [
            ("报销2000元需要谁审批", "Oliver Reed", "!2. 财务"),
            ("那6万呢", "张伟", "Grace Hall"),
            ("报销超过多少要财务审批", "2,000"),
            ("报销2001元需要谁审批", "2. 财务审批", "!Grace"),
        ]
        await check(office, "mei", "rules", cases)
        answer = await asks(office, "tom", "who approves a £300 hotel claim?", "rules")
        assert ("2. Finance's approval" in answer.text, "CN¥2,760.00" in answer.text) == (True, True)
        assert await office.runs() == []

        await office.click("sam", "start", answer.card.id)
        assert await office.runs() == []
        card = (await office.click("tom", "start")).cards("confirmation")["tom"]
        assert ("£300.00" in card.text, "Hotel" in card.text) == (True, True)
        assert list((await office.click("tom", "confirm")).cards("approval")) == ["jun"]
        assert set((await office.click("jun", "approve")).cards("approval")) == {"priya", "wei"}


async def test_it_is_the_open_draft_or_what_was_just_answered_and_a_role_is_named_to_those_without_it(office):
    await office.say("tom", "claim £400 for a hotel and £300 for a train yesterday")
    answer = await asks(office, "tom", "who approves this?", "rules")
    assert ("£700.00" in answer.text, "2. Finance" in answer.text, answer.card) == (True, True, None)
    await is_not_from(office, "tom", "rules", ["company car - who approves it?"])
    await office.click("tom", "confirm")
    await check(office, "tom", "requests", [("who approves it?", "waiting for 周军")])

    cases = [
        ("how do I get a seal?", "Other party", "陈华"),
        ("and who approves it?", "Company seal", "Legal review"),
        ("when does the CEO have to sign?", "50,000", "100,000", "!Legal"),
        ("do I need approval to book a room?", "no approval"),
        ("can I start an offboarding for someone?", "“hr”", "陈华"),
    ]
    await check(office, "oliver", "rules", cases)
    await office.say("sam", "book sick leave for 22 December")
    await check(
        office, "sam", "rules", [("if I took Friday off who would approve it?", "Fri", "Sick", "!22 Dec", "!: 0")]
    )
    assert (await asks(office, "oliver", "who can start an onboarding?", "rules")).card is None
    assert (await asks(office, "hua", "谁可以发起入职", "rules")).card.actions[0].id == "start"
    await is_not_from(office, "oliver", "rules", ["how do I get a visa for a trip?", "who approves a company car?"])
