import asyncio
import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter

from engine.contracts.receipt import Receipt
from engine.documents import read_receipt
from engine.documents.pages import texts_of
from engine.documents.understanding import receipt_in
from tests.support.receipts import in_capitals, invoice_page, invoice_pdf, pdf_of, picture_of, saved, till_page

NUMBER, DAY = "26312000000123456789", date(2026, 3, 4)
TAXI = invoice_page(NUMBER, "1086.50", DAY)
READ = Receipt(
    amount="1086.50", currency="CNY", day=DAY, number=NUMBER, identity=f"cn:{NUMBER}", description="客运服务费"
)
CAFE = till_page(
    "Corner Cafe",
    "VAT No: 123 4567 89",
    "Invoice No: A-1042",
    "04/03/2026 12:31",
    ("Subtotal", "£10.50"),
    ("VAT 20%", "£2.10"),
    ("TOTAL", "£12.60"),
    ("Cash", "£20.00"),
    ("Change", "£7.40"),
)
LUNCH = Receipt(
    amount="12.60",
    currency="GBP",
    day=DAY,
    number="A-1042",
    identity="vat:GB123456789:A-1042",
    description="Corner Cafe",
)


def in_pdf(*pages):
    """As `read_receipt`, without the cost of a process."""
    return receipt_in(texts_of(pdf_of(*pages)))


def in_text(*rows):
    return receipt_in([["\n".join(rows)]])


def changed(content, change):
    writer, file = PdfWriter(clone_from=io.BytesIO(content)), io.BytesIO()
    change(writer)
    writer.write(file)
    return file.getvalue()


async def test_invoice_is_read_wherever_errand_runs(tmp_path, monkeypatch):
    (tmp_path / "engine.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert await read_receipt(invoice_pdf(NUMBER, "1086.50", DAY)) == READ


@pytest.mark.parametrize("rendering", [0, 1])
def test_values_are_found_beside_their_labels_or_apart(rendering):
    def read(page):
        return receipt_in([texts_of(pdf_of(page))[rendering]])

    assert read(TAXI) == READ
    older = read(invoice_page("01234567", "1086.50", DAY, code="031002600111"))
    assert older == READ.model_copy(update={"number": "01234567", "identity": "cn:031002600111:01234567"})


def test_spaced_characters_and_look_alike_radicals():
    rows = [
        f"电⼦发票 发票号码：{NUMBER}",
        "开票日期：2026年03⽉04⽇",
        "*运输服务*客运服务费",
        "价税合计（大写）壹仟零捌拾陆圆伍角（小写）￥1086.50",
    ]
    assert in_text(*map(" ".join, rows)) == READ


@given(st.decimals("0.01", "99999.99", places=2))
def test_any_total_is_read_only_if_capitals_and_figures_agree(amount):
    def read(figure):
        return in_text(f"发票号码:{NUMBER}", f"价税合计(大写) {in_capitals(amount)} (小写) ¥{figure:,}")

    assert read(amount).amount == amount
    assert read(amount + Decimal("0.01")) is None


def test_discount_is_no_red_letter_and_a_second_copy_no_second_invoice():
    assert in_pdf([*TAXI, (20, 190, "*运输服务*客运服务费"), (360, 190, "-5.00")]) == READ
    assert in_pdf(TAXI, TAXI, []) == READ


@pytest.mark.parametrize(
    "pages",
    [
        [invoice_page(NUMBER, "-86.50", DAY)],
        [invoice_page(NUMBER, "-86.50", DAY, capitals="捌拾陆圆伍角")],
        [invoice_page(NUMBER, "106.00", DAY, capitals="壹佰圆整")],
        [TAXI, invoice_page(NUMBER[:-1] + "0", "1086.50", DAY)],
        [TAXI, CAFE],
        [CAFE, [(x, y, words.replace("1042", "1043")) for x, y, words in CAFE]],
        [till_page("Receipt", day, ("Total", "£5.00")) for day in ("1 May 2026", "2 May 2026")],
        [TAXI] * 11,
        [till_page("Minutes of the meeting", ("Total", "12.50"))],
        [[]],
    ],
)
def test_red_contradictory_several_or_no_invoices_give_nothing(pages):
    assert in_pdf(*pages) is None


def test_rail_ticket():
    rows = ["电子发票（铁路电子客票）", "发票号码: 开票日期:", NUMBER, "2026年03月04日", "北京南站 G101 上海虹桥站"]
    rows += [
        "2026年03月01日 08:00开",
        "￥553.00",
        "票价:",
        "1100001990****0000",
        "电子客票号:2600000000000000000000001",
    ]
    assert in_text(*rows) == READ.model_copy(update={"amount": Decimal(553), "description": "火车票 G101"})
    assert in_text(*rows, "￥5.00") is None


def test_air_itinerary_must_add_up():
    def read(total):
        return in_text(
            f"电子发票（航空运输电子客票行程单） 发票号码:{NUMBER}",
            "自:上海虹桥 东航 MU5101 Y 2026年03月01日 08:00",
            "票价 燃油附加费 增值税税率 增值税税额 民航发展基金 其他税费 合计",
            f"CNY 1000.00 CNY 100.00 9% CNY 99.00 CNY 50.00 CNY 0.00 CNY {total}",
            "电子客票号码:7810000000001 保险费:CNY 30.00 填开日期:2026年03月04日",
        )

    assert read("1249.00") == READ.model_copy(update={"amount": Decimal(1249), "description": "机票 MU5101"})
    assert read("1294.00") is None


def test_english_receipt_whose_amounts_are_drawn_after_its_labels():
    assert in_pdf(CAFE) == LUNCH


@pytest.mark.parametrize(
    ("rows", "amount", "currency"),
    [
        ("Sub Total 10.00|Total VAT 2.00|Total savings 1.00|Total 3|Total: €12,00", "12.00", "EUR"),
        ("Total excl. VAT £1,000.00|Total incl. VAT £1,200.00|Amount due £0.00", "1200.00", "GBP"),
        ("Total 100.00|VAT (20%) 20.00|Amount due GBP 120.00", "120.00", "GBP"),
        ("Total $50.00|Tip $10.00|Total $60.00|Austin, TX 78701", "60.00", "USD"),
        ("Total (EUR) 1.234,56", "1234.56", "EUR"),
        ("Total HK$88", "88", "HKD"),
        ("Total $9.90", "9.90", None),
        ("Total $9.90|Prices in CAD", "9.90", "CAD"),
        ("Subtotal £10.00|Cash £20.00", None, None),
        ("Sub  Total  £10.00", None, None),
        ("Total £10.00|Total £14.00", None, None),
        ("Total 100.00 20.00 120.00", None, None),
        ("Total -£10.00", None, None),
        ("Total (£10.00)", None, None),
        ("Total £0.00", None, None),
        ("CREDIT NOTE|Total £10.00", None, None),
        ("QUOTATION|Total £10.00", None, None),
    ],
)
def test_english_total(rows, amount, currency):
    receipt = in_text("Receipt", *rows.split("|"))
    assert (receipt and (str(receipt.amount), receipt.currency)) == (amount and (amount, currency))


@pytest.mark.parametrize(
    ("written", "unit", "day"),
    [
        ("03/04/2026", "£", date(2026, 4, 3)),
        ("03/04/26", "USD ", DAY),
        ("03/04/2026", "$", None),
        ("03/24/2026", "", date(2026, 3, 24)),
        ("Due date: 3 April 2026\nInvoice date: March 4th, 2026", "", DAY),
        ("2026-03-04\nReturn by 2026-04-01", "", DAY),
        ("4 Mar 2026\n6 Mar 2026", "", None),
        ("31/02/2026", "£", None),
    ],
)
def test_english_date(written, unit, day):
    assert in_text("Receipt", written, f"Total {unit}5.00").day == day


@pytest.mark.parametrize(
    "rows", ["Invoice #7", "Receipt #7|VAT No GB123456789", "Invoice #7|Bill to|Example Ltd|VAT No GB123456789"]
)
def test_number_that_others_could_share_is_no_identity(rows):
    receipt = in_text(*rows.split("|"), "Total £5.00")
    assert (receipt.number, receipt.identity) == ("7", None)


async def test_locked_damaged_and_other_files_give_nothing():
    whole = pdf_of(TAXI)
    files = [changed(whole, lambda writer: writer.encrypt("secret")), whole[:300], b"", b"words", b"\xff\xd8\xffx"]
    assert await asyncio.gather(*map(read_receipt, files)) == [None] * len(files)


async def test_file_that_would_take_minutes_is_given_up(caplog):
    def swell(writer):
        stream = writer.pages[0].get_contents()
        stream.set_data(b"BT /F 10 Tf <0041> Tj ET\n" * 1_000_000)
        writer.pages[0].replace_contents(stream)
        writer.pages[0].compress_content_streams()

    assert await read_receipt(changed(pdf_of(TAXI), swell), seconds=1) is None
    assert "TimeoutExpired" in caplog.text


@pytest.mark.ocr
async def test_tilted_photo_that_exif_turns_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert await read_receipt(saved(picture_of(TAXI, tilt=3).rotate(90, expand=True), "JPEG", exif=exif)) == READ


@pytest.mark.ocr
async def test_scanned_pdf():
    assert await read_receipt(saved(picture_of(CAFE, tilt=-4), "PDF")) == LUNCH


@pytest.mark.ocr
async def test_picture_with_too_many_pixels_is_refused(caplog):
    assert await read_receipt(saved(Image.new("1", (8000, 8000)), "PNG")) is None
    assert "DecompressionBombError" in caplog.text
