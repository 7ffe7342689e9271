"""Questions that a workspace declares, and that a read tool answers."""

from tests.support.asking import asks, check, is_not_from
from tests.support.office import open_office
from tests.test_docs import examples

POINTS = """
    name: points
    phrases: [How many reward points do I have?, What are my reward points?]
    tool: points
    answer: "You have {{ result.points }} points."
"""
VAN = """
    name: van
    phrases: ["When is my van's MOT due?", "Which van is mine?", "What is my number plate?"]
    about_others: [finance]
    scopes: [payees.read]
    tool: payee_status
    args: {person: "{{ requester.id }}"}
    answer: The MOT is due in March.
"""


async def test_a_balance_is_the_askers_own_and_a_question_near_it_gets_no_balance(office):
    await office.submit("tom", "annual leave from 21 to 23 December")
    await office.click("jun", "approve")
    cases = [
        ("how much leave do I have left?", "Annual leave: 17 days", "Sick leave: 10 days"),
        ("what about sick leave?", "10 days", "!17"),
        ("and holiday?", "Annual leave: 17 days"),
        ("did I use up my personal leave?", "5 days", "!17"),
    ]
    await check(office, "tom", "tool", cases)
    await check(office, "mei", "tool", [("我年假休完了没", "20 天"), ("那病假呢", "10 天", "!20")])

    await check(office, "jun", "none", [(words, "!17", "!20") for words in ("Tom还有几天年假", "小王的年假还剩多少")])
    await check(office, "tom", "tool", [("how much annual leave is left?", "17")])
    others = ["and Oliver?", "how much leave does my manager have left?", "what's Bob's holiday balance?"]
    await check(office, "tom", "none", [(words, "only your own", "!17", "!20") for words in others])
    near = [
        "how much leave did I have left last year?",
        "how much leave will I have next year?",
        "how much maternity leave do I have left?",
        "how much special leave do I have left?",
        "how much leave can I carry over?",
        "how much am I owed?",
        "我调休还剩多少",
    ]
    await is_not_from(office, "tom", "tool", near)

    await check(office, "tom", "none", [("how much of the budget is left?", "“finance”", "!000")])
    await check(office, "priya", "tool", [("how much of London's budget is left?", "London", "!Shenzhen")])


async def test_the_guides_question_works_as_written_and_a_tool_without_an_answer_says_so(starter, backend):
    starter.write("questions/payment_hold.yaml", examples("guides/tool-questions.md", "yaml")[0])
    starter.write("questions/points.yaml", POINTS)
    starter.write("questions/van.yaml", VAN)
    starter.http_tool("points", f"{backend.url}/points")
    backend.script("/points", {"points": 7.0}, {"points": None}, 403)
    async with open_office(starter) as office:
        await check(office, "tom", "tool", [("hi, are my payments frozen?", "Payments are not on hold.")])
        await check(office, "tom", "none", [("are Oliver's payments on hold?", "only your own")])
        await check(office, "priya", "tool", [("are Oliver's payments on hold?", "Oliver Reed", "not on hold")])

        await check(office, "tom", "tool", [("when's my van's MOT due?", "March"), ("when’s my MOT due?", "March")])
        await check(office, "priya", "tool", [("when is Oliver's MOT due?", "Oliver Reed", "March")])
        await check(office, "tom", "none", [("when is my wife's van's MOT due?", "only your own")])
        await check(office, "tom", "none", [("can I bring my wife in the van?", "!only your own")])

        question = "how many reward points do I have?"
        assert (await asks(office, "tom", question, "tool")).text == "You have 7 points."
        await check(office, "tom", "none", [(question, "nothing on it"), (question, "could not look that up")])
        assert await office.runs() == []


def test_check_refuses_a_question_that_would_write_or_names_an_unknown_role(starter):
    starter.edit("questions/leave_balance.yaml", "tool: leave_balance", "tool: book_leave")
    starter.edit("questions/budget_left.yaml", "role: finance", "role: finanse")
    checked = starter.errand("check")
    said = checked.stdout + checked.stderr
    assert checked.returncode == 1
    assert all(words in said for words in ("questions/leave_balance.yaml", "book_leave", "finanse"))
