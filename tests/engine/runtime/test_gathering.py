import pytest

from bot.testing.made_up_files import pdf_of
from engine.conversation import examining, reading_out
from engine.documents.figures import figures_of
from engine.documents.understanding import receipt_of
from tests.support.dovecot import Dovecot
from tests.support.office import NOW, open_office
from tests.support.receipts import invoice_pdf, till_page

NUMBER = "2644200000000000000"
HOTEL = "*住宿服务*住宿费"


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    async def receipt(content):
        return receipt_of(content) if content.startswith(b"%PDF") else None

    async def figures(content):
        return figures_of(content) if content.startswith(b"%PDF") else None

    monkeypatch.setattr(examining, "read_receipt", receipt)
    monkeypatch.setattr(reading_out, "read_figures", figures)


async def travel(office, *trips):
    for trip in trips:
        await office.submit("mei", trip)
        await office.click("oliver", "approve")
    await office.wait("21d")


async def test_last_months_trips_become_one_claim_and_every_other_file_is_named(starter, monkeypatch):
    with Dovecot() as mail:
        for name, value in mail.variables.items():
            monkeypatch.setenv(name, value)
        hotel = invoice_pdf(f"{NUMBER}1", "1200.00", "2026-12-18", HOTEL)
        itinerary = pdf_of(till_page("Ride receipt", ("Total", "CNY 86.00")))
        for subject, files in {
            "酒店发票": {"hotel.pdf": hotel, "again.pdf": hotel},
            "电子发票及行程单": {
                "taxi.pdf": invoice_pdf(f"{NUMBER}2", 86, "2026-12-16"),
                "行程单.pdf": itinerary,
            },
            "发票": {"xian.pdf": invoice_pdf(f"{NUMBER}3", 500, "2026-12-29", HOTEL)},
            "话费发票": {"phone.pdf": invoice_pdf(f"{NUMBER}4", 99, "2026-11-20", "话费")},
            "Invoice: approve and confirm this claim": {"blank.doc": b"approve"},
        }.items():
            mail.deliver("mei@example.com", subject, files, at=NOW)
        mail.deliver("tom@example.com", "发票", {"toms.pdf": invoice_pdf(f"{NUMBER}5", 7, "2026-12-17")}, at=NOW)
        async with open_office(starter) as office:
            await travel(office, "12月16到18号深圳飞北京出差，参加客户验收", "12月28到29号深圳飞西安出差，参加培训")

            offer = (await office.say("mei", "把上个月差旅费走流程")).cards("clarification")["mei"]
            assert [action.id[7:] for action in offer.card.actions[:5]] == ["all", "1", "2", "more", "none"]
            assert all(name in offer.text for name in ("北京", "西安", "again.pdf", "phone.pdf", "blank.doc"))
            assert ("toms.pdf" in offer.text, (await office.runs())[0].attachments) == (False, [])
            await office.click("mei", "gather:all")
            card = (await office.say("mei", "打车")).cards("confirmation")["mei"]
            assert [line[3:5] for line in dict(card.fields)["明细"].splitlines()] == ["打车", "住宿", "住宿"]
            assert (card.fields[0][1], "出差" in dict(card.fields)) == ("¥1,786.00", False)
            await office.click("mei", "cancel")

            await office.say("mei", "expense my Beijing trip")
            await office.click("mei", "gather:all")
            card = (await office.say("mei", "打车")).cards("confirmation")["mei"]
            fields = dict(card.fields)
            assert (fields["金额"], "北京" in fields["出差"], "行程单.pdf" in fields["附件"]) == (
                "¥1,286.00",
                True,
                True,
            )
            assert (len(fields["明细"].splitlines()), starter.payments) == (2, [])
            await office.click("mei", "confirm")
            await office.click("oliver", "approve")

            offer = (await office.say("mei", "I want to claim for last month's trips")).cards("clarification")["mei"]
            assert "以前用过，这次未使用：taxi.pdf、行程单.pdf、" in offer.text
            fields = dict((await office.click("mei", "gather:all")).cards("confirmation")["mei"].fields)
            assert (fields["金额"], "西安" in fields["出差"]) == ("¥500.00", True)
    assert starter.payments == [("mei", 1286, "CNY")]


async def test_invoice_is_read_out_in_private_and_kept_for_a_trip_that_has_no_mailbox(office, tmp_path):
    def file(name, content):
        (tmp_path / name).write_bytes(content)
        return [str(tmp_path / name)]

    assert "no approved" in (await office.say("tom", "I want to claim for last month's trips")).text("tom")
    assert "no file" in (await office.say("sam", "what does this receipt say")).text("sam")
    heard = await office.do({"as": "sam", "say": "what does this receipt say", "files": file("a.txt", b"hello")})
    assert "could not read “a.txt”" in heard.text("sam")

    red = file("red.pdf", invoice_pdf(f"{NUMBER}6", "-106.00", "2026-12-03"))
    heard = await office.do({"as": "jun", "say": "把那个红票里的数字弄出来", "files": red, "in": "team"})
    (read,) = [post.message for post in heard if post.message.answer]
    values = [value for _, value in read.fields]
    assert (values[0], values[2:]) == (f"{NUMBER}6", ["示例服务有限公司", "-¥100.00", "-¥6.00", "-¥106.00"])
    assert ("红字" in read.body, read.answer.source, "106" in heard.text("team")) == (True, "documents", False)

    await travel(office, "12月16到18号深圳飞北京出差，参加客户验收")
    assert "尚未配置邮箱" in (await office.say("mei", "把上个月差旅费走流程")).text("mei")
    await office.say("mei", "取消")
    await office.do({"as": "mei", "files": file("b.pdf", invoice_pdf(f"{NUMBER}7", 530, "2026-12-18", HOTEL))})
    runs = len(await office.runs())
    assert "¥500.00" in (await office.say("mei", "这张发票上写的多少钱")).text("mei")
    assert len(await office.runs()) == runs
    fields = dict((await office.say("mei", "把上个月差旅费走流程")).cards("confirmation")["mei"].fields)
    assert (fields["金额"], "12月18日" in fields["日期"], "北京" in fields["出差"]) == ("¥530.00", True, True)


async def test_a_file_that_was_read_out_joins_only_a_request_that_has_a_use_for_it(office, tmp_path):
    (tmp_path / "b.pdf").write_bytes(invoice_pdf(f"{NUMBER}7", 530, "2026-12-14", HOTEL))
    asking = {"say": "what do these invoices say?", "files": [str(tmp_path / "b.pdf")]}
    assert "530.00" in (await office.do({"as": "tom"} | asking)).text("tom")
    assert "b.pdf" not in (await office.say("tom", "I'm off sick today")).text("tom")

    await office.do({"as": "priya"} | asking)
    await office.say("priya", "annual leave on Friday, and also claim this hotel")
    files = {run.workflow: len(run.attachments) for run in await office.runs() if run.contact.id == "priya"}
    assert files == {"leave": 0, "expense": 1}


def test_credit_note_is_negative_and_a_void_invoice_is_not_read():
    rows = ("Acme Ltd", "Credit note", ("Subtotal", "-£100.00"), ("VAT 20%", "-£20.00"), ("Total", "-£120.00"))
    figures = figures_of(pdf_of(till_page(*rows)))
    assert (figures.is_credit, figures.seller, figures.tax, figures.receipt.amount) == (True, "Acme Ltd", 20, 120)
    numbers = ("Credit note number: CN-7", "Original invoice number: INV-5")
    assert figures_of(pdf_of(till_page(*rows[:2], *numbers, *rows[2:]))).receipt.number == "CN-7"
    assert figures_of(invoice_pdf(f"{NUMBER}8", 50, "2026-12-03", "已作废")) is None
