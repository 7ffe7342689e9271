"""An invoice gives the same receipt in each of its official forms, and an English total under any usual label."""

from datetime import date
from xml.etree.ElementTree import ParseError

import pytest
from defusedxml import EntitiesForbidden

from engine.contracts.receipt import Receipt
from engine.documents import read_receipt
from engine.documents.ofd import MAX_PART_BYTES
from engine.documents.understanding import receipt_of
from tests.support.receipts import invoice_page, ofd_of, pdf_of, till_page, toll_page

NUMBER, DAY = "26312000000123456789", date(2026, 3, 4)
TAXI = invoice_page(NUMBER, "86.50", DAY)
READ = Receipt(
    amount="86.50", currency="CNY", day=DAY, number=NUMBER, identity=f"cn:{NUMBER}", description="客运服务费"
)
XML = f"""<?xml version="1.0" encoding="utf-8"?>
<EInvoice><EInvoiceData>
<BasicInformation><TotalTax-includedAmount>86.50</TotalTax-includedAmount></BasicInformation>
<IssuItemInformation><ItemName>*运输服务*客运服务费</ItemName></IssuItemInformation></EInvoiceData>
<TaxSupervisionInfo><InvoiceNumber>{NUMBER}</InvoiceNumber><IssueTime>2026-03-04 10:30:00</IssueTime>
</TaxSupervisionInfo></EInvoice>"""


async def test_ofd_and_xml_are_read_as_the_pdf_is():
    assert await read_receipt(ofd_of(TAXI[14:], form=TAXI[:14])) == READ
    assert await read_receipt(XML.encode()) == READ


def test_red_letter_invoice_is_no_receipt_in_any_form():
    assert receipt_of(ofd_of(invoice_page(NUMBER, "-86.50", DAY))) is None
    assert receipt_of(XML.replace("86.50", "-86.50").encode()) is None


def test_part_that_unpacks_too_far_or_defines_entities_is_refused():
    with pytest.raises(ParseError):
        receipt_of(ofd_of([*TAXI, (0, 0, " " * MAX_PART_BYTES)]))
    with pytest.raises(EntitiesForbidden):
        receipt_of(XML.replace("<EInvoice>", '<!DOCTYPE EInvoice [<!ENTITY a "b">]><EInvoice>').encode())


@pytest.mark.parametrize("form", [pdf_of, ofd_of])
def test_fiscal_receipt_is_known_by_its_code_and_number(form):
    receipt = receipt_of(form(toll_page("0000000123", "15.00", DAY)))
    assert (receipt.amount, receipt.currency, receipt.day, receipt.identity) == (
        15,
        "CNY",
        DAY,
        "cn:99000126:0000000123",
    )


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Storage;£18.40|Total for this bill;£18.40", "18.40 GBP"),
        ("Total for your trip;€18.40", "18.40 EUR"),
        ("Total in EUR;18.40", "18.40 EUR"),
        ("Total due today;£18.40", "18.40 GBP"),
        ("Net amount payable;£18.40", "18.40 GBP"),
        ("You paid;£18.40", "18.40 GBP"),
        ("Total for this page;£18.40", None),
        ("Total for item 2;£18.40", None),
        ("Amount due|£18.40|Thank you", "18.40 GBP"),
        ("Subtotal|£15.00|VAT|£3.40|Total|£18.40", "18.40 GBP"),
        ("Due date;Total (GBP)|4 March 2026;18.40", "18.40 GBP"),
        ("Description;Total|Storage;£10.00|Thank you", None),
        ("Day;Total|Monday;£10.00|Tuesday;£8.40", None),
        ("£18.40|Total|£20.00|Cash", None),
        ("Cable (after Rs 30.00 off);410.00|Grand Total;410.00", "410.00 None"),
        ("Total;Rs. 410.00|Also sold for £4", "410.00 None"),
        ("Total;410,00 kr", "410.00 None"),
        ("Total;₱410.00", "410.00 None"),
        ("Total;ZAR 410.00", "410.00 ZAR"),
    ],
)
def test_english_total_is_read_beside_or_under_its_label_and_its_currency_is_never_guessed(rows, total):
    cells = [tuple(row.split(";")) for row in rows.split("|")]
    receipt = receipt_of(pdf_of(till_page("Example Ltd", "Your invoice", *cells)))
    assert (receipt and f"{receipt.amount} {receipt.currency}") == total


@pytest.mark.parametrize(
    ("heading", "is_read"),
    [
        ("Quotation - this is not an invoice", False),
        ("Repair estimate for Example Ltd", False),
        ("PRO FORMA INVOICE", False),
        ("Order summary. This is not an invoice", False),
        ("报 价 单", False),
        ("Invoice: please quote its number", True),
        ("Receipt. This is not a VAT invoice", True),
    ],
)
def test_offer_of_a_price_is_no_receipt(heading, is_read):
    page = till_page("Example Ltd", heading, ("VAT", "£10.00"), ("Total", "£60.00"))
    assert bool(receipt_of(pdf_of(page))) == is_read


@pytest.mark.parametrize(
    ("rows", "amount"),
    [
        ("Total=£50.00|Voucher=-£20.00|Card payment=£30.00", None),
        ("Grand total=£50.00|Gift card 1234=£20.00|Amount paid=£30.00", None),
        ("Total=£50.00|Staff offer=£20.00|Visa ****4242=£30.00", None),
        ("Total=£50.00|Less promo code (SAVE)=-£20.00", None),
        ("Total=£50.00|Coupon=£5.00|Cash=£50.00|Change=£5.00", None),
        ("Voucher=-£20.00|Total=£50.00", 50),
        ("Total=£50.00|Cash=£20.00|Credit card=-£30.00|Total discount=£4.00", 50),
        ("Total=£50.00|Discount=£0.00|Points earned=50", 50),
    ],
)
def test_total_is_not_taken_if_less_was_paid(rows, amount):
    page = till_page("Example Ltd", "Your receipt, with thanks", *(row.split("=") for row in rows.split("|")))
    receipt = receipt_of(pdf_of(page))
    assert (receipt and receipt.amount) == amount
