"""Words that withdraw, approve or reject, and words that only sound so."""

from engine.contracts.request import Request


async def statuses(office):
    return {run.workflow: run.status for run in await office.runs()}


async def test_a_denied_conditional_or_retracted_cancellation_ends_nothing(office):
    sentences = [
        "don't cancel my leave",
        "Please do not withdraw my leave",
        "no need to cancel it",
        "I don't want to cancel my leave",
        "if Jun says no, cancel my leave",
        "Cancel my leave. Actually no, keep it",
        "不要取消我的请假",
        "请假先不要撤回",
        "如果项目延期，就把请假撤回",
        "把请假撤回。算了，还是别撤了",
    ]
    await office.say("tom", "annual leave next Monday")
    for status in ("draft", "running"):
        for words in sentences:
            await office.say("tom", words)
            assert [run.status for run in await office.runs()] == [status], words
        if status == "draft":
            await office.click("tom", "confirm")
    await office.say("tom", "plans fell through, pull that leave request")
    assert await statuses(office) == {"leave": "withdrawn"}


async def test_naming_one_request_never_cancels_the_draft_of_another(office):
    await office.submit("tom", "claim £30 for a taxi yesterday")
    await office.say("tom", "book tomorrow off")
    for words in ("cancel the taxi one", "drop the taxi"):
        await office.say("tom", words)
        assert (await statuses(office))["leave"] == "draft", words


async def test_a_denied_decision_is_not_shown_back_as_that_decision(office):
    await office.submit("priya", "annual leave next Monday")
    for words, never in [
        ("Priya的假不能批", "Approve this?"),
        ("not approving Priya's leave", "Approve this?"),
        ("I would never approve Priya's leave", "Approve this?"),
        ("Priya的假先不要驳回", "Reject this?"),
        ("approve Priya's leave, no reason to reject it", "Reject this?"),
    ]:
        assert never not in (await office.say("grace", words)).text("grace"), words


async def test_the_parts_of_a_message_come_before_the_next_one_that_is_already_waiting(office):
    engine = office.chat.dry_run.running.engine
    for number, text in enumerate(["annual leave on Friday, and also claim £18 for a taxi", "sorry, the taxi was £28"]):
        await engine.accept(Request(id=f"m{number}", channel="terminal", account="tom", text=text))
    await office.wait("1s")
    (claim,) = [run for run in await office.runs() if run.workflow == "expense"]
    assert claim.plan.inputs["amount"].shown.en == "£28.00"
