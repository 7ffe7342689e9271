"""A 数电发票 as XML, which is issued beside its PDF and its OFD."""

import re
from decimal import Decimal

from defusedxml.ElementTree import fromstring

from engine.contracts.receipt import Receipt
from engine.documents.certainty import sole
from engine.documents.chinese import issued, items


def is_einvoice_xml(content: bytes) -> bool:
    return b"<EInvoice" in content[:1024]


def einvoice_xml(content: bytes) -> Receipt | None:
    root = fromstring(content)

    def texts(tag: str) -> list[str]:
        return [(element.text or "").strip() for element in root.iterfind(f".//{{*}}{tag}")]

    number, total = sole(texts("InvoiceNumber")) or "", sole(texts("TotalTax-includedAmount")) or ""
    if not (re.fullmatch(r"[0-9]{20}", number) and re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,2})?", total)):
        return None
    return Receipt(
        amount=Decimal(total),
        currency="CNY",
        day=issued("\n".join(f"开票日期:{time}" for time in texts("IssueTime"))),
        number=number,
        identity=f"cn:{number}",
        description=items("\n".join(texts("ItemName"))),
    )
