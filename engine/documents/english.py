"""Receipts and invoices in English, read row by row."""

import re
from datetime import date
from decimal import Decimal

from engine.contracts.receipt import Receipt
from engine.documents.certainty import NotOneReceipt, day_of, sole

_SIGNS = {"US$": "USD", "HK$": "HKD", "NZ$": "NZD", "AU$": "AUD", "CA$": "CAD", "A$": "AUD", "C$": "CAD", "S$": "SGD"}
_SIGNS |= {"NT$": "TWD", "R$": "BRL", "£": "GBP", "€": "EUR", "₹": "INR", "RMB": "CNY"}
_DOLLARS = ("USD", "HKD", "NZD", "AUD", "CAD", "SGD", "TWD", "MXN")
_CODES = [*_DOLLARS, "GBP", "EUR", "CNY", "JPY", "CHF", "INR", "SEK", "NOK", "DKK", "PLN", "AED", "THB", "MYR", "KRW"]
_CODES += ["ZAR", "BRL", "IDR", "VND", "SAR", "QAR", "ILS", "CZK", "HUF", "PKR", "LKR", "NGN", "KES", "EGP"]
# Each stands for several currencies, or for one that is not told apart here.
_UNKNOWN_UNIT = r"(?<![A-Za-z])(?:R[sS]|RM|Rp|[kK]r|zł|Kč|Dhs?)(?![A-Za-z])\.?|[฿₠-₫₭-₸₺-₿]"
_UNIT = rf"(?<![A-Z])(?:{'|'.join(map(re.escape, (*_SIGNS, *_CODES)))})(?![A-Z])|[£€$¥]|{_UNKNOWN_UNIT}"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d{1,3}(?:[. ]\d{3})+,\d\d|\d{1,9}(?:[.,]\d\d)?"
# The amount must end the row: in "Total 100.00 20.00 120.00", nothing says which one it is.
_AMOUNT = rf"[ :.*]*(?P<amount>(?:[-(): ]|{_UNIT})*(?P<number>{_NUMBER})(?:[-) ]|CR|{_UNIT})*)[ *]*$"
_WITH_TAX = r"\(?inc(?:l|luding|lusive of)?\.? (?:vat|tax|taxes|gst)\)?"
# Only the whole of a bill. "Total for this page" and "Total for item 2" are parts of it.
_WHOLE = r"(?:invoice|order|receipt|bill|booking|purchase|trip|ride|journey|stay|payment|transaction)"
_OF_THE_WHOLE = rf"(?: (?:(?:for|of|on) )?(?:this |the |your )?(?:{_WHOLE}|month|(?:billing )?period))?"
_SUM = r"(?:amount|price|fare|charges?|cost|value|sum)"
_SETTLED = r"(?:paid|due|payable|charged|billed|invoiced|owed|owing|to pay|to be paid)(?: today| now)?"
_TOTAL = rf"(?:your )?(?:{_WHOLE} )?total(?: {_WHOLE})?(?: {_SUM})?{_OF_THE_WHOLE}"
_LABELS = {
    "final": rf"(?:grand|gross|final) total|total gross|(?:{_TOTAL}|amount)(?: {_SETTLED})? {_WITH_TAX}",
    "total": rf"{_TOTAL}(?: in)?|(?:invoice|bill) (?:amount|value)",
    "paid": rf"(?:total {_SUM}|total|(?:net )?amount|balance) {_SETTLED}{_OF_THE_WHOLE}|you paid|payment amount",
    "tax": r"(?:total )?(?:vat|gst|(?:sales )?tax)(?: total| amount)?(?: ?[@(]? ?[\d.]+ ?%\)?)?",
    "tip": r"tip|gratuity|service charge(?: ?[@(]? ?[\d.]+ ?%\)?)?",
}
_REST_OF_LABEL = r"\b.{0,40}?"
# What may stand under the total, and say how it was settled.
_SETTLEMENTS = {
    "tendered": r"(?:(?:paid|payment) (?:by|with|in) |charged to )?(?:(?:credit|debit|bank) )?"
    rf"(?:card|visa|mastercard|amex|contactless|cash|paypal){_REST_OF_LABEL}",
    "change": r"change(?: due| given)?",
    "deducted": r"(?:\S+ ){0,3}(?:(?:voucher|coupon|discount|promo(?:tion)?|point|reward|rebate)s?|refund(?:ed)?"
    rf"|gift ?(?:card|certificate)|credits?(?! card)){_REST_OF_LABEL}",
}
_ITEM_HEADING = r"(?i)\b(?:description|items?|products?|services?|details|qty|quantity|price|rate|hours)\b"
_IS_RECEIPT = r"(?i)\b(?:receipt|invoice|bill|vat|gst|tax|paid|cash|card|visa|mastercard)\b"
_IS_NOT = (
    r"(?im)credit (?:note|memo)|pro[ -]?forma|not an? (?:valid )?(?:receipt|invoice)"
    r"|(?:^|  )[* ]*(?:refund(?: receipt)?|void|declined|(?:sales |price |cost |your )?(?:quot(?:e|ation)|estimate)"
    r"|(?:account |bank )?statement|payslip)[* ]*(?:$|  |#|- |no\b|number)"
)
_REFERENCE = r"(?i)\b{} ?(?:number|num\b|no\b|id\b|#|:)[ .:#]*((?=[A-Z/-]*\d)[A-Z\d][A-Z\d/-]{{0,39}})(?![\w.,])"
_VAT_NUMBER = (
    r"(?i:\bVAT ?(?:reg(?:istration)?\.? ?)?(?:number|no|id|#)?)[ .:#]*"
    r"((?:[A-Z]{2} ?[A-Z]?)?\d(?: ?\d){6,11}(?:[A-Z]{1,2}\d{0,2})?)(?![\w.,]\w)"
)
_BUYER = r"(?i)\b(?:(?:bill|billed|sold|invoice|invoiced|ship) to|customer|client|buyer|your vat)\b"
_HEADING = r"(?i)\b(?:receipt|invoice|welcome|page|date|copy|total|bill to)\b"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATE = re.compile(
    r"(?<![\w/.-])(?:(?P<iso>20\d\d[-/.]\d\d?[-/.]\d\d?)"
    r"|(?P<figures>\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:20)?\d\d)"
    rf"|(?P<words>(?:\d\d?(?:st|nd|rd|th)?[ -]?{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?),?[ -]?20\d\d))(?![\d/])"
)
_ISSUE = re.compile(r"(?:(?:^|  |invoice |receipt |issue )date(?: of issue| issued)?|issued(?: on)?)[ :]*$")
_OTHER = re.compile(r"\b(?:due|valid|expir\w*|until|by|before|check.?in|arrival|period|deliver\w*)\b[a-z :]{0,16}$")
_DAY_FIRST = ("GBP", "EUR", "AUD", "NZD", "INR", "CHF", "SGD")


def english_receipt(pages: list[str], *, is_as_seen: bool) -> Receipt | None:
    text = _in_cells(pages)
    if not re.search(_IS_RECEIPT, text) or re.search(_IS_NOT, text):
        return None
    invoices, receipts = (set(re.findall(_REFERENCE.format(kind), text)) for kind in ("invoice", "receipt"))
    if len(invoices) > 1 or len(receipts) > 1 or _totals_on_several(pages, invoices | receipts):
        raise NotOneReceipt
    if is_as_seen and not (_rows("final", text) or _rows("total", text)):
        text = "\n".join([text, *_stacked(text)])
    if (amount := _total(text)) is None:
        return None
    if _is_paid_short(text, amount):
        raise NotOneReceipt
    currency = _currency(text, amount)
    # A till's receipt numbers come round again, but the law makes a seller's invoice numbers unique.
    invoice, seller = sole(invoices), _sellers_vat_number(text, currency)
    return Receipt(
        amount=amount,
        currency=currency,
        day=_issued(text, currency),
        number=invoice or sole(receipts),
        identity=f"vat:{seller}:{invoice.upper()}" if seller and invoice else None,
        description=_seller(text),
    )


def seller_and_tax(pages: list[str], total: Decimal) -> tuple[str | None, Decimal | None]:
    text = _in_cells(pages)
    tax = sole(map(_value, _rows("tax", text)))
    return _seller(text), tax if tax is not None and 0 <= tax < total else None


def _in_cells(pages: list[str]) -> str:
    """Two spaces stand for any gap between columns."""
    return re.sub(" {2,}", "  ", "\n".join(row.strip() for page in pages for row in page.splitlines() if row.strip()))


def _rows(label: str, text: str) -> list[re.Match[str]]:
    words = (_LABELS | _SETTLEMENTS)[label]
    rows = re.finditer(rf"(?m)(?:^|(?<=  )(?<!(?i:sub|net|vat|tax)  ))[* ]*(?i:{words}){_AMOUNT}", text)
    # "Total 3" counts things.
    return [row for row in rows if re.search(r"[.,]\d\d$", row["number"]) or re.search(_UNIT, row["amount"])]


def _stacked(text: str) -> list[str]:
    """As a row, each label whose amount stands under it."""
    rows = [[], [], *(row.split("  ") for row in text.splitlines()), [], []]
    found = []
    for index, labels in enumerate(rows[2:-2], 2):
        two_above, above, _, values, below = rows[index - 2 : index + 3]
        if len(labels) != len(values):
            continue
        # Such a "Total" heads a column of items.
        if (labels[1:] and re.search(_ITEM_HEADING, " ".join(labels))) or _has_amount(below, len(labels)):
            continue
        # Here the amounts may stand over their labels.
        if _has_amount(above, len(labels)) and not any(map(_is_label, two_above)):
            continue
        found += [f"{label}  {value}" for label, value in zip(labels, values, strict=True) if _is_label(label)]
    return found


def _is_label(cell: str) -> bool:
    return bool(re.fullmatch(rf"(?i:sub[ -]?total|{'|'.join(_LABELS.values())})(?:[ :()]|{_UNIT})*", cell))


def _has_amount(cells: list[str], columns: int) -> bool:
    return len(cells) == columns and any(re.fullmatch(_AMOUNT, cell) for cell in cells)


def _value(row: re.Match[str]) -> Decimal:
    whole, cents = re.split(r"[.,](?=\d\d$)|$", row["number"])[:2]
    value = Decimal(re.sub(r"\D", "", whole) + (f".{cents}" if cents else ""))
    return -value if re.search(r"-|CR|\([^)]*\d", row["amount"]) else value


def _total(text: str) -> Decimal | None:
    found = {label: {_value(row) for row in _rows(label, text)} for label in _LABELS}
    if any(value < 0 for value in found["final"] | found["total"]):
        raise NotOneReceipt
    # A paid invoice shows nothing due.
    totals = sorted(found["final"] | found["total"] | {value for value in found["paid"] if value > 0})
    if len(totals) == 1 or (totals and found["final"] == {totals[-1]}):
        return totals[-1]
    if len(totals) == 2 and totals[1] - totals[0] in found["tax"] | found["tip"]:
        return totals[1]
    return None


def _is_paid_short(text: str, total: Decimal) -> bool:
    """Whether the rows under the total show that less was paid. Only the payer knows whose money a voucher was."""
    end = max(row.end() for label in ("final", "total", "paid") for row in _rows(label, text) if _value(row) == total)
    # Sets, since a card slip repeats the payment.
    found = {label: {abs(_value(row)) for row in _rows(label, text[end:])} - {0} for label in _SETTLEMENTS}
    if found["tendered"]:
        return sum(found["tendered"]) - sum(found["change"]) < total
    return bool(found["deducted"])


def _totals_on_several(pages: list[str], references: set[str]) -> bool:
    """Two fares of the same price are still two receipts, unless both pages bear the same number."""
    texts = {_in_cells([page]) for page in pages}
    closing = {text for text in texts if _rows("total", "\n".join([text, *_stacked(text)]))}
    return len(closing) > 1 and not any(all(number in page for page in closing) for number in references)


def _currency(text: str, amount: Decimal) -> str | None:
    beside = " ".join(row["amount"] for label in _LABELS for row in _rows(label, text) if _value(row) == amount)
    everywhere = {_SIGNS.get(unit, unit) for unit in re.findall(_UNIT, text)}
    units = {_SIGNS.get(unit, unit) for unit in re.findall(_UNIT, beside)} or everywhere
    if named := units - {"$", "¥"}:
        return None if re.search(_UNKNOWN_UNIT, " ".join(named)) else sole(named)
    if units == {"¥"}:
        return sole(everywhere & {"CNY", "JPY"})
    if units == {"$"}:
        # Many countries write $. A state and a ZIP code, or a sales tax, say which.
        in_america = re.search(r", ?[A-Z]{2} \d{5}\b|(?i:sales tax|united states)|\bUSA\b", text)
        return sole(everywhere.intersection(_DOLLARS) or {"USD" if in_america else None})
    return None


def _sellers_vat_number(text: str, currency: str | None) -> str | None:
    rows = text.splitlines()
    number = sole(
        found.replace(" ", "")
        for at, row in enumerate(rows)
        for found in re.findall(_VAT_NUMBER, row)
        if not re.search(_BUYER, "\n".join(rows[max(0, at - 6) : at + 1]))
    )
    if number and number[0].isdigit():
        return f"GB{number}" if currency == "GBP" and len(number) == 9 else None
    return number


def _seller(text: str) -> str:
    cells = (cell for row in text.splitlines()[:3] for cell in row.split("  "))
    return next((cell for cell in cells if re.match("[A-Za-z]{2}", cell) and not re.search(_HEADING, cell)), "")


def _issued(text: str, currency: str | None) -> date | None:
    found = [(row[: written.start()], written) for row in text.lower().splitlines() for written in _DATE.finditer(row)]
    possible = [(before, written) for before, written in found if not _OTHER.search(before)]
    labelled = [(before, written) for before, written in possible if _ISSUE.search(before)]
    days = [_day(written, currency) for _, written in labelled or possible]
    return sole(days) if all(days) else None


def _day(written: re.Match[str], currency: str | None) -> date | None:
    numbers = [int(number) for number in re.findall(r"\d+", written[0])]
    if written["iso"]:
        return day_of(*numbers)
    if written["words"]:
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in written[0])
        return day_of(numbers[1], month, numbers[0])
    first, second, year = numbers
    day_first, month_first = day_of(2000 + year % 100, second, first), day_of(2000 + year % 100, first, second)
    if day := sole((day_first, month_first)):
        return day
    if currency in _DAY_FIRST:
        return day_first
    return month_first if currency == "USD" else None
