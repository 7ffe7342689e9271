"""From a file's text to its one receipt."""

import unicodedata

from engine.contracts.receipt import Receipt
from engine.executor.receipts.certainty import NotOneReceipt
from engine.executor.receipts.chinese import chinese_invoice, is_chinese_invoice
from engine.executor.receipts.english import english_receipt

_MAX_DESCRIPTION = 80


def receipt_in(renderings: list[list[str]]) -> Receipt | None:
    """Renderings of one file may differ in how much they show, and must not contradict each other."""
    try:
        found = [receipt for pages in renderings if (receipt := _receipt([_plain(page) for page in pages]))]
    except NotOneReceipt:
        return None
    if len({one.amount for one in found}) != 1 or len({one.number for one in found} - {None}) > 1:
        return None
    best = max(found, key=lambda one: sum(map(bool, (one.identity, one.number, one.day, one.currency))))
    description = "".join(filter(str.isprintable, best.description))[:_MAX_DESCRIPTION]
    return best.model_copy(update={"description": description}) if best.amount > 0 else None


def _receipt(pages: list[str]) -> Receipt | None:
    if not (invoices := [page for page in pages if is_chinese_invoice(page)]):
        return english_receipt(pages)
    invoice, other = chinese_invoice(invoices), english_receipt([page for page in pages if page not in invoices])
    if invoice and other and other.amount != invoice.amount:
        raise NotOneReceipt
    return invoice


def _plain(text: str) -> str:
    # PDF fonts give full-width digits, and radicals that only look like 子 or 月.
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("−–—\t", "--- ", "\r"))
