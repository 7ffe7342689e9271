"""From a file's text to its one receipt."""

import re
import unicodedata

from engine.contracts.receipt import Receipt
from engine.documents.certainty import NotOneReceipt
from engine.documents.chinese import chinese_invoice, einvoice_xml, is_chinese_invoice, is_einvoice_xml
from engine.documents.english import english_receipt
from engine.documents.pages import is_pdf, texts_of

_MAX_DESCRIPTION = 80
# Further down, a real invoice may well mention the quotation that it follows.
_HEADING_ROWS = 6
_OFFER = re.compile(
    r"(?i)(?<!please )(?<!per )\b(?:quot(?:e|ation)|estimate)\b(?! ref)"
    r"|[报報估询詢] *[价價] *[单單书書函表](?![号號编編])|形 *式 *[发發] *票|[预預] *[估算结結] *[单單]"
)


def receipt_of(content: bytes) -> Receipt | None:
    if is_einvoice_xml(content) and not is_pdf(content):
        receipt = einvoice_xml(content)
        return receipt and _tidied(receipt)
    return receipt_in(texts_of(content))


def receipt_in(renderings: list[list[str]]) -> Receipt | None:
    """Renderings of one file may differ in how much they show, and must not contradict each other.

    Only the first has its rows as they are seen.
    """
    try:
        found = [
            receipt
            for index, pages in enumerate(renderings)
            if (receipt := _receipt([plain(page) for page in pages], is_as_seen=index == 0))
        ]
    except NotOneReceipt:
        return None
    if len({receipt.amount for receipt in found}) != 1 or len({receipt.number for receipt in found} - {None}) > 1:
        return None
    return _tidied(max(found, key=_details_known))


def _details_known(receipt: Receipt) -> int:
    return sum(map(bool, (receipt.identity, receipt.number, receipt.day, receipt.currency)))


def _tidied(receipt: Receipt) -> Receipt | None:
    description = "".join(filter(str.isprintable, receipt.description))[:_MAX_DESCRIPTION]
    return receipt.model_copy(update={"description": description}) if receipt.amount > 0 else None


def _receipt(pages: list[str], *, is_as_seen: bool) -> Receipt | None:
    if is_as_seen and _is_headed_as_an_offer(pages):
        raise NotOneReceipt
    if not (invoices := [page for page in pages if is_chinese_invoice(page)]):
        return english_receipt(pages, is_as_seen=is_as_seen)
    invoice = chinese_invoice(invoices)
    other = english_receipt([page for page in pages if page not in invoices], is_as_seen=is_as_seen)
    if invoice and other and other.amount != invoice.amount:
        raise NotOneReceipt
    return invoice


def _is_headed_as_an_offer(pages: list[str]) -> bool:
    rows = [row for page in pages for row in page.splitlines() if row.strip()]
    return any(map(_OFFER.search, rows[:_HEADING_ROWS]))


def plain(text: str) -> str:
    # PDF fonts give full-width digits, and radicals that only look like 子 or 月.
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("−–—\t", "--- ", "\r"))
