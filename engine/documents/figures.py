"""The figures of an invoice, for reading out. Unlike a receipt, it may be one that takes money back."""

import re
from decimal import Decimal

from defusedxml.ElementTree import fromstring

from engine.contracts.receipt import Figures
from engine.documents import chinese, english
from engine.documents.certainty import sole
from engine.documents.pages import is_pdf, texts_of
from engine.documents.understanding import plain, receipt_in, receipt_of

_MINUS = re.compile(r"(?<![\dA-Za-z])-[ ]?(?=(?:[¥£€$]|CNY)? ?\d[\d,]*\.\d\d)|(?<=CNY)-")
_CREDIT = re.compile(r"\(?负 *数\)?|负(?= *[零壹贰叁肆伍陆柒捌玖])|(?i:credit (?:note|memo))")
# A credit invoice names the one that it takes back.
_ITS_ORIGINAL = re.compile(
    r"(?:被红冲|对应正数|红字(?:发票|增值税)[^\n]{0,12}?(?:确认单|信息表)"
    r"|(?i:(?:original|related|against) invoice|invoice credited))[^\n]*"
)
_RED_LETTER = re.compile(r"红 *字")
_MAX_NAME = 80


def figures_of(content: bytes) -> Figures | None:
    if chinese.is_einvoice_xml(content) and not is_pdf(content):
        return _of_xml(content)
    return figures_in([[plain(page) for page in pages] for pages in texts_of(content)])


def figures_in(renderings: list[list[str]]) -> Figures | None:
    """A credit is read as the invoice that it would be without its signs."""
    text = "\n".join(renderings[0]) if renderings else ""
    receipt, is_credit = receipt_in(renderings), False
    if receipt is None and (_CREDIT.search(text) or _MINUS.search(text)):
        renderings = [[_unsigned(page) for page in pages] for pages in renderings]
        receipt, is_credit = receipt_in(renderings), True
    if receipt is None or (is_credit and not (_CREDIT.search(text) or _is_negative(receipt.amount, text))):
        return None
    reader = chinese if chinese.is_chinese_invoice(text) else english
    seller, tax = reader.seller_and_tax(renderings[0], receipt.amount)
    return Figures(receipt=receipt, seller=_name(seller), tax=tax, is_credit=is_credit)


def _unsigned(page: str) -> str:
    page = _CREDIT.sub(lambda mark: "invoice" if mark[0].isascii() else "", _ITS_ORIGINAL.sub("", page))
    return _MINUS.sub("", _RED_LETTER.sub("", page))


def _is_negative(total: Decimal, text: str) -> bool:
    return bool(re.search(rf"-\D{{0,4}}{total:.2f}".replace(".", r"\."), text.replace(",", "")))


def _of_xml(content: bytes) -> Figures | None:
    is_credit = bool(re.search(rb"TotalTax-includedAmount>\s*-", content))
    content = re.sub(rb">\s*-(?=\d)", b">", content) if is_credit else content
    if (receipt := receipt_of(content)) is None:
        return None
    root = fromstring(content)
    seller, tax = (sole(chinese.texts_at(root, tag)) or "" for tag in ("SellerName", "TotalTaxAm"))
    is_a_figure = re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,2})?", tax) and Decimal(tax) < receipt.amount
    return Figures(
        receipt=receipt, seller=_name(seller), tax=Decimal(tax) if is_a_figure else None, is_credit=is_credit
    )


def _name(seller: str | None) -> str:
    return "".join(filter(str.isprintable, seller or ""))[:_MAX_NAME]
