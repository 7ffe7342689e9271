"""Each file is read or named as not read, is claimed once, and reaches only the request that it was meant for."""

import pytest

from engine.conversation import examining
from engine.documents.understanding import receipt_of
from tests.support.receipts import invoice_page, invoice_pdf, ofd_of, pdf_of, till_page, toll_page

DAY, TAXI_NUMBER = "2026-12-03", "26442000000000000001"
FILES = {
    "taxi.pdf": lambda: invoice_pdf(TAXI_NUMBER, "40.00", DAY, "出租车费"),
    "taxi.ofd": lambda: ofd_of(invoice_page(TAXI_NUMBER, "40.00", DAY)),
    "fifty.pdf": lambda: invoice_pdf("26442000000000000002", "50.00", DAY, "出租车费"),
    "return.pdf": lambda: invoice_pdf("26442000000000000003", "40.00", DAY, "出租车费"),
    "toll.pdf": lambda: pdf_of(toll_page("0000000123", "15.00", DAY)),
    "cab.pdf": lambda: pdf_of(till_page("City Cabs", "Your taxi receipt, with thanks", ("Total", "£18.00"))),
    "rupees.pdf": lambda: pdf_of(till_page("Tax Invoice", "A ride (after Rs 30.00 off)", ("Grand Total", "410.00"))),
    "dollars.pdf": lambda: pdf_of(till_page("Harbour Cabs", "Your taxi receipt, with thanks", ("Total", "$25.00"))),
}


@pytest.fixture
def send(office, tmp_path, monkeypatch):
    """Any other name is a photo, as the base install sees it: nothing can be read from it."""

    async def without_a_process(content):
        return None if content.startswith(b"\xff\xd8") else receipt_of(content)

    monkeypatch.setattr(examining, "read_receipt", without_a_process)

    async def sending(who, text, *names, like=None):
        for name in names:
            content = FILES[name]() if name in FILES else b"\xff\xd8\xff" + (like or name).encode()
            (tmp_path / name).write_bytes(content)
        return await office.do({"as": who, "say": text, "files": [str(tmp_path / name) for name in names]})

    return sending


def card_in(heard, kind):
    (message,) = heard.cards(kind).values()
    return message


def files_sent(heard):
    return [file.name for post in heard for file in post.message.attachments]


def labels(message):
    return [action.label for action in message.card.actions]


async def can_approve_all(office, approver):
    return bool((await office.say(approver, "waiting on me")).cards("digest"))


async def test_invoice_and_toll_receipt_add_up_and_copies_are_named_and_left_out(office, starter, send):
    heard = await send("mei", "报销打车费", "taxi.pdf", "toll.pdf", "taxi.ofd")
    assert "“taxi.ofd”与“taxi.pdf”重复" in heard.text("mei")
    assert "⚠" not in card_in(await office.click("mei", "confirm"), "approval").text
    await office.click("oliver", "approve")
    assert starter.payments == [("mei", 55, "CNY")]

    heard = await send("tom", "Reimburse my taxi", "cab.pdf", "cab.pdf")
    assert dict(card_in(heard, "confirmation").fields)["Amount"] == "£18.00"


async def test_total_of_only_some_files_is_asked_about_and_the_unread_one_is_named_on_both_cards(office, send):
    question = card_in(await send("mei", "报销打车费", "taxi.pdf", "toll.jpg"), "clarification")
    assert ("toll.jpg" in question.body, labels(question)) == (True, ["¥40.00", "填写表单…", "取消"])
    confirmation = card_in(await office.say("mei", "55"), "confirmation")
    assert (confirmation.fields[0][1], "未能识别，没有与金额核对：toll.jpg" in confirmation.text) == ("¥55.00", True)
    approval = card_in(await office.click("mei", "confirm"), "approval")
    assert "Not read, so not checked against the amount: toll.jpg" in approval.text
    assert not await can_approve_all(office, "oliver")


async def test_each_further_unread_file_reopens_the_question_of_the_total(office, send):
    await send("tom", "Reimburse my taxi", "cab.pdf")
    for name in ("return.jpg", "tip.jpg"):
        question = card_in(await send("tom", "", name), "clarification")
        assert name in question.body
        assert (await office.click("tom", question.card.actions[0].id)).cards("confirmation")


@pytest.mark.parametrize(
    ("name", "said", "answer", "amount"),
    [
        ("rupees.pdf", "Reimburse my taxi", "it's in yuan", "CN¥410.00"),
        ("rupees.pdf", "Reimburse my taxi, 410", "£3.90", "£3.90"),
        ("dollars.pdf", "Reimburse my taxi", "line 1: £20", "£20.00"),
    ],
)
async def test_unknown_currency_is_asked_about_and_never_becomes_the_offices(office, send, name, said, answer, amount):
    assert "in which currency" in card_in(await send("tom", said, name), "clarification").body
    if not answer.startswith("line"):
        assert "in which currency" in card_in(await office.say("tom", "410"), "clarification").body
    assert dict(card_in(await office.say("tom", answer), "confirmation").fields)["Amount"] == amount
    assert (
        "a currency that could not be read" in card_in(await office.say("tom", "Category: taxi"), "confirmation").text
    )
    assert "币种未能识别" in card_in(await office.click("tom", "confirm"), "approval").text


async def test_same_photo_is_claimed_once_by_anyone_under_any_name_until_its_claim_is_withdrawn(office, starter, send):
    await send("mei", "报销打车费86元", "photo.jpg")
    await send("hua", "报销打车费70元", "photo.jpg")
    await office.click("mei", "confirm")
    first = next(run for run in await office.runs() if run.status == "running")
    assert "已经在另一个申请中报销过了" in (await office.click("hua", "confirm")).text("hua")
    refusal = (await send("tom", "Reimburse my taxi, £9", "mine.jpg", like="photo.jpg")).text("tom")
    assert "“mine.jpg” has already been claimed" in refusal
    assert not any(secret in refusal for secret in (first.id, "林梅", "86.00", "photo.jpg"))

    await office.say("mei", "撤回")
    await send("tom", "Reimburse my taxi, £9", "photo.jpg")
    await office.click("tom", "confirm")
    await office.click("jun", "approve")
    assert "already been claimed" in (await send("tom", "Reimburse my hotel, £90", "photo.jpg")).text("tom")
    assert starter.payments == [("tom", 9, "GBP")]


async def test_workflow_without_receipts_takes_one_document_from_everyone(office, send):
    for who in ("tom", "sam"):
        assert "⚠" not in card_in(await send(who, "Book annual leave next Monday", "policy.jpg"), "confirmation").text
        assert files_sent(await office.click(who, "confirm")) == ["policy.jpg"]


@pytest.mark.parametrize(
    ("claim", "name", "warning"),
    [
        ("报销酒店费4800元", "fifty.pdf", "more than the receipts show (CN¥50.00)"),
        ("报销酒店费20元", "fifty.pdf", "less than the receipts show (CN¥50.00)"),
        ("报销酒店费18元", "cab.pdf", "not in one currency"),
        ("报销酒店费410元", "rupees.pdf", "a currency that could not be read"),
        ("报销酒店费4800元", "photo.jpg", "Not read"),
    ],
)
async def test_file_sent_after_confirming_is_checked_and_keeps_the_claim_out_of_approve_all(
    office, starter, send, claim, name, warning
):
    await office.submit("mei", claim)
    assert await can_approve_all(office, "oliver")
    heard = await send("mei", "", name)
    assert (files_sent(heard), "does not match" in heard.text("oliver")) == ([], name.endswith(".pdf"))
    await office.click("oliver", "approve")
    assert starter.payments == []
    heard = await office.say("mei", "添加")
    assert (files_sent(heard), warning in heard.text("oliver"), "⚠" in heard.text("mei")) == ([name], True, True)
    assert not await can_approve_all(office, "oliver")


async def test_late_receipt_that_makes_up_the_amount_joins_at_once_and_clears_the_warning(office, send):
    await office.submit("tom", "Reimburse my taxi, £18")
    assert files_sent(await send("tom", "", "cab.pdf")) == ["cab.pdf"]
    assert await can_approve_all(office, "jun")

    await send("mei", "报销打车费", "taxi.pdf")
    await office.say("mei", "55元")
    assert "more than the receipts" in card_in(await office.click("mei", "confirm"), "approval").text
    await send("mei", "补充", "toll.pdf")
    assert await can_approve_all(office, "oliver")


async def test_claimed_photo_sent_after_confirming_is_flagged_and_refuses_the_claim_that_it_joins(office, send):
    await send("mei", "报销打车费86元", "photo.jpg")
    await office.click("mei", "confirm")
    await office.submit("tom", "Reimburse my taxi, £9")
    assert "已经报销过了" in (await send("tom", "", "photo.jpg")).text("jun")
    assert "rejected" in (await office.say("tom", "yes")).text("tom")


@pytest.mark.parametrize("order", ["picture first", "words first"])
@pytest.mark.parametrize("name", ["lunch.jpg", "fifty.pdf"])
async def test_file_sent_apart_from_a_new_claim_never_reaches_the_last_claims_approver(office, send, name, order):
    await office.submit("mei", "报销打车费86元")
    messages = [("", name), ("报销午餐费50元",)]
    for message in messages if order == "picture first" else reversed(messages):
        heard = await send("mei", *message)
        assert not any(name in post.message.text or post.message.attachments for post in heard if post.to == "oliver")
    assert await can_approve_all(office, "oliver")
    assert files_sent(await office.click("mei", "confirm")) == [name]
    assert sorted((run.plan.inputs["amount"].value["amount"], len(run.attachments)) for run in await office.runs()) == [
        (50, 1),
        (86, 0),
    ]


@pytest.mark.parametrize("pause", [None, "1m"])
async def test_picture_between_an_open_draft_and_a_new_claim_is_moved_or_asked_about(office, send, pause):
    await office.say("tom", "Reimburse my taxi, £18")
    if pause:
        await office.wait(pause)
    await send("tom", "", "hotel.jpg")
    heard = await office.say("tom", "Reimburse my hotel, £90")
    if not pause:
        assert "reply “move it”" in heard.text("tom")
        await office.say("tom", "move it")
    held = {
        run.plan.inputs["amount"].value["amount"]: (len(run.attachments), len(run.warnings))
        for run in await office.runs()
    }
    assert held == {18: (0, 0), 90: (1, 1)}


async def test_file_is_removed_from_a_draft_by_its_name_its_place_or_its_kind(office, send):
    await send(
        "tom", "Reimburse my taxi, £30", "cab.pdf", "a.jpg", "b.jpg", "c.jpg", "taxireceipt.jpg", "e.jpg", "f.jpg"
    )
    assert "Which file?" in (await office.say("tom", "remove the photo")).text("tom")
    for words, gone in [
        ("Sorry, wrong one. Please remove B.jpg from my claim", "b.jpg"),
        ("删除taxireceipt.jpg", "taxireceipt.jpg"),
        ("把最后一张图片删掉吧", "f.jpg"),
        ("delete file 3", "c.jpg"),
        ("remove both photos", "a.jpg, e.jpg"),
    ]:
        assert f"Removed: {gone}\n" in (heard := await office.say("tom", words)).text("tom")
    assert labels(card_in(heard, "clarification")) == ["£30.00", "£18.00", "Use a form…", "Cancel"]


async def test_file_removed_from_a_submitted_claim_is_free_again_and_the_claim_goes_on(office, starter, send):
    await send("mei", "报销打车费40元", "taxi.pdf", "photo.jpg")
    await office.click("mei", "confirm")
    assert "has removed from this request: photo.jpg" in (await office.say("mei", "删除图片")).text("oliver")
    assert await can_approve_all(office, "oliver")
    assert (await send("hua", "报销打车费70元", "photo.jpg")).cards("confirmation")
    assert "已经报销过了" in (await send("wei", "我要报销", "taxi.pdf")).text("wei")
    await office.click("oliver", "approve")
    assert starter.payments == [("mei", 40, "CNY")]


async def test_removing_a_confirmed_receipt_needs_a_new_confirmation_and_none_goes_after_an_approval(office, send):
    await send("mei", "报销打车费", "taxi.pdf", "toll.pdf")
    await office.click("mei", "confirm")
    heard = await office.say("mei", "删除第2张")
    assert (card_in(heard, "confirmation").fields[0][1], "oliver" in heard.outcomes()) == ("¥40.00", True)

    await send("tom", "Reimburse my taxi, £1000", "photo.jpg")
    await office.click("tom", "confirm")
    await office.click("jun", "approve")
    assert "gone too far" in (await office.say("tom", "remove photo.jpg")).text("tom")


@pytest.mark.parametrize(("answer", "kept"), [("oops, delete it", []), ("no", ["cat.jpg"])])
async def test_waiting_file_that_is_removed_or_disowned_leaves_no_warning(office, send, answer, kept):
    await office.submit("tom", "Reimburse my taxi, £18")
    await send("tom", "", "cat.jpg")
    await office.say("tom", answer)
    assert await can_approve_all(office, "jun")
    assert files_sent(await office.submit("tom", "Reimburse my hotel, £90")) == kept


@pytest.mark.parametrize(
    ("name", "by_reference", "warning"),
    [("fifty.pdf", True, "¥50.00"), ("fifty.pdf", False, "¥50.00"), ("photo.jpg", True, "photo.jpg")],
)
async def test_file_added_after_one_approval_reaches_the_next_approver_with_its_warning_and_stays(
    office, send, name, by_reference, warning
):
    await office.submit("mei", "报销酒店6000元")
    await office.click("oliver", "approve")
    assert await can_approve_all(office, "wei")
    (run,) = await office.runs()
    heard = await send("mei", run.id if by_reference else "", name)
    if not by_reference:
        heard = await office.say("mei", "添加")
    assert (files_sent(post for post in heard if post.to == "wei"), heard.text("oliver")) == ([name], "")
    assert any("⚠" in line and warning in line for line in heard.text("wei").splitlines())
    assert not await can_approve_all(office, "wei")
    assert "不能再删除" in (await office.say("mei", f"删除 {name}")).text("mei")


@pytest.mark.parametrize(
    ("earlier", "files", "decision", "names", "is_warned"),
    [
        ("报销12月4日的打车费40元", [], "approve", ["taxi.pdf"], True),
        ("报销12月3日的打车费40元", [], None, ["taxi.pdf", "fifty.pdf"], True),
        ("报销12月1日的打车费55元", ["photo.jpg"], "approve", ["taxi.pdf", "toll.pdf"], True),
        ("报销12月3日的打车费90元", ["fifty.pdf"], "approve", ["taxi.pdf"], True),
        ("报销11月20日的打车费40元", [], "approve", ["taxi.pdf"], False),
        ("报销12月4日的打车费40英镑", [], "approve", ["taxi.pdf"], False),
        ("报销12月4日的打车费40元", [], "reject", ["taxi.pdf"], False),
        ("报销12月4日的打车费40元", ["return.pdf"], "approve", ["taxi.pdf"], False),
    ],
)
async def test_receipt_for_an_amount_that_was_claimed_without_one_is_warned_of(
    office, send, earlier, files, decision, names, is_warned
):
    heard = await send("mei", earlier, *files)
    if heard.cards("clarification"):
        await office.click("mei", card_in(heard, "clarification").card.actions[0].id)
    await office.click("mei", "confirm")
    (first,) = await office.runs()
    if decision:
        await office.click("oliver", decision)
    confirmation = card_in(await send("mei", "报销打车费", *names), "confirmation")
    approval = card_in(await office.click("mei", "confirm"), "approval")
    assert (first.id in confirmation.text, f"request {first.id} has already" in approval.text) == (is_warned, is_warned)


async def test_late_receipt_for_an_amount_that_was_claimed_without_one_is_warned_of_until_removed(office, send):
    await office.submit("mei", "报销12月4日的打车费40元")
    await office.click("oliver", "approve")
    await office.submit("mei", "报销12月3日的打车费40元")
    assert "Likely duplicate" in (await send("mei", "", "taxi.pdf")).text("oliver")
    assert not await can_approve_all(office, "oliver")
    await office.say("mei", "删除 taxi.pdf")
    assert await can_approve_all(office, "oliver")


async def test_question_for_the_amount_names_the_only_file_as_not_read(office, send):
    question = card_in(await send("tom", "Reimburse my taxi", "scan.pdf"), "clarification")
    assert question.body.startswith("Not read, so not checked against the amount: scan.pdf. How much was it?")
