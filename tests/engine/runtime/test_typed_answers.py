"""Words typed where a button could have been pressed."""

import pytest

from engine.contracts.request import Request

CLAIM = "Reimburse my hotel, £80"


async def statuses(office):
    return sorted((run.principal.id, run.status) for run in await office.runs())


@pytest.mark.parametrize(
    ("button", "words", "status"),
    [
        ("send_back", "酒店超标了，最多报销650英镑", "draft"),
        ("reject_why", "Please claim £45 for the taxi instead", "rejected"),
        ("reject_why", "明天请一天年假再说", "rejected"),
    ],
)
async def test_words_after_a_button_are_its_reason_even_if_they_read_as_a_request(office, button, words, status):
    await office.submit("tom", CLAIM)
    await office.click("jun", button)
    shown = (await office.say("jun", words)).cards("confirmation")["jun"]
    assert (words in shown.text, "£80.00" in shown.text, "Tom Price" in shown.text) == (True, True, True)
    assert await statuses(office) == [("tom", "running")]
    assert f"Reason: {words}" in (await office.click("jun", "confirm")).text("tom")
    assert await statuses(office) == [("tom", status)]


@pytest.mark.parametrize(("slip", "way_out"), [("点错了", "取消"), ("oops wrong button", "no"), ("稍等", None)])
async def test_a_slip_typed_after_reject_decides_nothing(office, starter, slip, way_out):
    await office.submit("tom", CLAIM)
    await office.click("jun", "reject_why")
    assert (await office.say("jun", slip)).text("tom") == ""
    heard = await office.say("jun", way_out) if way_out else await office.click("jun", "cancel")
    assert "仍待处理" in heard.outcomes()["jun"]
    await office.click("jun", "approve")
    assert starter.payments == [("tom", 80, "GBP")]


async def test_a_reason_can_be_typed_again_and_confirmed_in_words(office):
    await office.submit("tom", CLAIM)
    await office.click("jun", "reject_why")
    await office.say("jun", "太贵")
    assert (await office.say("jun", "超过每晚上限")).outcomes() == {"jun": "已转为修改"}
    assert "Reason: 超过每晚上限" in (await office.say("jun", "确认")).text("tom")


async def test_words_taken_for_a_reason_can_become_the_request_that_they_were(office):
    await office.submit("tom", CLAIM)
    await office.click("jun", "reject_why")
    await office.say("jun", "报销打车费86元")
    assert "¥86.00" in (await office.click("jun", "new_request")).cards("confirmation")["jun"].text
    assert await statuses(office) == [("jun", "draft"), ("tom", "running")]


async def test_words_that_were_shown_back_are_closed_with_their_request_and_are_nobody_elses(office):
    await office.submit("tom", CLAIM)
    await office.click("jun", "reject_why")
    await office.say("jun", "太贵")
    (run,) = await office.runs()
    card = run.read_backs[0].question.id
    assert "not yours" in (await office.click("grace", "confirm", card)).text("grace")
    await office.click("tom", "withdraw")
    assert "已处理：已撤回" in (await office.click("jun", "confirm", card)).text("jun")


@pytest.mark.parametrize(
    ("yes", "approve"), [("yes", "同意"), ("确认", "approve"), ("OK, thanks!", "Yes"), ("好的", "批准。")]
)
async def test_a_word_under_the_one_open_card_answers_it(office, starter, yes, approve):
    await office.say("tom", CLAIM)
    assert "jun" in (await office.say("tom", yes)).cards("approval")
    await office.say("jun", approve)
    assert starter.payments == [("tom", 80, "GBP")]


async def test_a_word_that_could_mean_several_cards_asks_which_and_its_hint_works(office, starter):
    await office.submit("tom", CLAIM)
    await office.submit("tom", "Reimburse my taxi, £9")
    asked = (await office.say("jun", "同意")).text("jun")
    assert starter.payments == []
    await office.say("jun", next(line for line in asked.splitlines() if "£9.00" in line).split("“")[1].split("”")[0])
    assert starter.payments == [("tom", 9, "GBP")]


@pytest.mark.parametrize(
    ("before", "word", "is_shown_back"), [(None, "好的", True), ("帮助", "同意", True), ("帮助", "ok", False)]
)
async def test_a_word_that_may_be_about_something_else_approves_nothing(office, starter, before, word, is_shown_back):
    await office.submit("tom", CLAIM)
    if before:
        await office.say("jun", before)
    assert ("jun" in (await office.say("jun", word)).cards("confirmation")) == is_shown_back
    assert starter.payments == []
    if is_shown_back:
        await office.click("jun", "confirm")
        assert starter.payments == [("tom", 80, "GBP")]


async def test_nobody_approves_their_own_request_with_a_word(office, starter):
    await office.submit("tom", CLAIM)
    await office.say("tom", "approve")
    assert (starter.payments, await statuses(office)) == ([], [("tom", "running")])


@pytest.mark.parametrize(
    ("request_", "choice", "shown"),
    [
        ("square me up for the cab on Monday", "Expense claim", "How much"),
        ("claim £30", "Hotel", "Category: Hotel"),
        ("I want next Friday off", "Sick leave", "Sick leave"),
    ],
)
async def test_an_offered_choice_typed_word_for_word_is_chosen(office, request_, choice, shown):
    await office.say("tom", request_)
    assert shown in (await office.say("tom", choice)).text("tom")
    assert await statuses(office) == [("tom", "draft")]


@pytest.mark.parametrize(("who", "words"), [("mei", "进度？"), ("tom", "Status?"), ("mei", "催一下吧！")])
async def test_the_hint_for_naming_one_of_several_requests_works(office, who, words):
    await office.submit(who, CLAIM)
    await office.submit(who, "Reimburse my taxi, £9")
    hint = (await office.say(who, words)).text(who).split("“")[1].split("”")[0]
    assert {"mei": "Oliver Reed", "tom": "周军"}[who] in (await office.say(who, hint)).text(who)
    assert hint[-10:] in (await office.say(who, f"{'status' if who == 'tom' else '进度'}？ {hint[-10:]}")).text(who)
    assert len(await office.runs()) == 2


async def test_a_word_answers_no_card_that_came_after_it_was_typed(office, starter):
    dry_run = office.chat.dry_run
    await office.submit("tom", CLAIM)
    typed = Request(id="early", channel="terminal", account="jun", text="同意")
    await dry_run.store.events.add(typed, "person:jun", dry_run.clock.now())
    await office.wait("1s")
    await office.click("tom", "amend")
    await office.submit("tom", "£400")
    await dry_run.running.engine.sweep()
    await office.wait("1s")
    assert ((await dry_run.store.events.find("early")).outcome, starter.payments) == ("not_understood", [])


async def test_approve_submits_no_forgotten_draft_of_ones_own(office):
    await office.say("jun", "报销打车费900元")
    await office.submit("tom", CLAIM)
    await office.click("tom", "withdraw")
    await office.say("jun", "approve")
    assert await statuses(office) == [("jun", "draft"), ("tom", "withdrawn")]


async def test_yes_answers_ones_own_question_and_never_an_approval_that_came_between(office, starter):
    await office.say("jun", "打车大概50元，报销一下")
    await office.submit("tom", CLAIM)
    assert "确认同意？" in (await office.say("jun", "是的")).text("jun")
    await office.say("oliver", "claim taxi about £50")
    assert "£50.00" in (await office.say("oliver", "yes")).cards("confirmation")["oliver"].text
    assert starter.payments == []


@pytest.mark.parametrize(("words", "reason"), [("驳回，没有发票", "没有发票"), ("Reject: no receipt", "no receipt")])
async def test_rejection_can_be_typed_with_its_reason(office, words, reason):
    await office.submit("tom", CLAIM)
    await office.say("jun", words)
    assert f"Reason: {reason}" in (await office.click("jun", "confirm")).text("tom")


async def test_reason_that_is_typed_after_lunch_is_still_the_reason(office):
    await office.submit("tom", CLAIM)
    await office.click("jun", "send_back")
    await office.wait("2h")
    assert "确认退回？" in (await office.say("jun", "酒店超标了，最多报销650英镑")).text("jun")


@pytest.mark.parametrize(("who", "action"), [("tom", "amend"), ("jun", "send_back")])
async def test_request_that_is_being_changed_can_be_withdrawn(office, who, action):
    await office.submit("tom", CLAIM)
    await office.click(who, action, reason="Too much")
    assert "You withdrew it" in (await office.click("tom", "withdraw")).text("tom")
