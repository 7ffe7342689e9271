"""Chinese invoices: 数电发票, the older 增值税发票, 铁路电子客票, 航空运输电子客票行程单 and 财政电子票据.

A PDF often draws the blank form first and the values afterwards, so a value is known by its shape when no label is
beside it.
"""

import re
from datetime import date
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from engine.contracts.receipt import Receipt
from engine.documents.certainty import NotOneReceipt, day_of, sole
from engine.nlp.numbers import number_of

_HAN = "\u4e00-\u9fff"
_DIGIT = "[零壹贰叁肆伍陆柒捌玖]"
_CAPITALS = re.compile(
    rf"(?={_DIGIT}|拾)(?:([零壹贰叁肆伍陆柒捌玖拾佰仟万亿]{{1,24}})[圆元])?零?(?:({_DIGIT})角)?零?(?:({_DIGIT})分)?"
)
_FIGURE = r"(?<![\d.,])(\d{1,3}(?:,\d{3}){1,3}\.\d\d|\d{1,12}\.\d\d)(?![\d.])"
_RED = re.compile(
    rf"负数|负{_DIGIT}|红字(?:发票|票据)|被红冲|状态:?(?:红|作废|已作废)|\(红字\)|已作废"
    r"|(?:¥|CNY) *- *\d|-(?:¥|CNY) *\d"
)
_DAY = r"(20\d\d) *[年/-] *(\d\d?) *[月/-] *(\d\d?)(?!\d)"
_ALONE = r"(?<![\dA-Za-z.*/<>+-])({})(?![\dA-Za-z.*/<>+-])"
# An e-invoice's code: 0, the region, the year, the batch, and 11, 12 or 13 for its kind.
_CODE = _ALONE.format(r"0\d{9}1[123]")
# What stands before the sum in capitals. An invoice in yuan may well name another currency in its remarks.
_OTHER_CURRENCY = rf"(?:美元|美金|港币|港元|欧元|英镑|日元|澳门元|新台币)[ :]*(?:\(?大写|{_DIGIT})"


def is_chinese_invoice(page: str) -> bool:
    return bool(re.search("发票号码|票据号码|价税合计|电子客票", "".join(page.split())))


def chinese_invoice(pages: list[str]) -> Receipt | None:
    pages = [_closed_up(page) for page in pages]
    text = "\n".join(pages)
    if _RED.search(text):
        raise NotOneReceipt
    day = _issued(text)
    numbers = {number for page in pages for number in _numbers(page)}
    if len(numbers) > 1:
        raise NotOneReceipt
    if re.search(r"价税合计|(?:金额|合计)\(?大写", text):
        amount, description = _total_with_tax(text), _items(text)
    elif re.search("航空运输|民航发展基金", text):
        amount, description = _air_fare(text), _journey("机票", r"(?:[A-Z]{2}|[A-Z]\d|\d[A-Z])\d{3,4}", text)
    elif re.search("铁路|12306", text):
        amount, description = sole(_figures("¥ *", text)), _journey("火车票", r"[GDCZTKSY]\d{1,4}", text)
    else:
        return None
    number, identity = _identified(sole(numbers), text)
    if amount is None or number is None:
        return None
    currency = None if re.search(_OTHER_CURRENCY, text) else "CNY"
    return Receipt(amount=amount, currency=currency, day=day, number=number, identity=identity, description=description)


def seller_and_tax(pages: list[str], total: Decimal) -> tuple[str | None, Decimal | None]:
    """From rows as they are seen. The tax counts only if it makes up the total with another figure."""
    text = "\n".join(map(_closed_up, pages))
    # The buyer is named first, to the left or above.
    parties = re.findall(rf"(?<!项目)(?<!服务)名称: *(?=([{_HAN}][{_HAN}()A-Za-z]{{1,60}}))", text)
    labelled = re.findall(rf"(?:销售方名称|填开单位): *([{_HAN}][{_HAN}()]{{3,60}})", text)
    figures = _figures("¥ *", text)
    tax = sole(figure for figure in figures if total - figure in figures and 0 <= figure < total - figure)
    return sole(labelled) or (parties[1] if len(parties) == 2 else None), tax


def _closed_up(page: str) -> str:
    """Without the spaces of 发 票 号 码 and 2 6 3 1."""
    page = re.sub(rf"(?<=[{_HAN}(:*]) +(?=[{_HAN}():*])", lambda gap: "" if len(gap[0]) < 5 else "  ", page)
    page = re.sub(r"(?<![\dA-Za-z.])\d(?: {1,2}[\d.])+(?![\dA-Za-z.])", lambda run: run[0].replace(" ", ""), page)
    return page.translate(str.maketrans("貳參叄陸萬億圓", "贰叁叁陆万亿圆"))


def _figures(before: str, text: str) -> list[Decimal]:
    return [Decimal(figure.replace(",", "")) for figure in re.findall(before + _FIGURE, text)]


def _total_with_tax(text: str) -> Decimal | None:
    """The sum in capitals, if the sum in figures agrees."""
    spelled = {_value(*words.groups()) for words in _CAPITALS.finditer(text) if any(words.groups())}
    if (total := sole(spelled)) is None:
        return None
    if beside_label := _figures(r"小写\)?[ :]*¥? *", text):
        return sole(beside_label) if total in beside_label else None
    is_largest = all(figure <= total for figure in _figures("¥ *", text))
    return sole(figure for figure in _figures("", text) if figure == total) if is_largest else None


def _value(yuan: str | None, jiao: str | None, fen: str | None) -> Decimal | None:
    whole, tenths, hundredths = (number_of(part or "零") for part in (yuan, jiao, fen))
    return None if whole is None or tenths is None or hundredths is None else whole + tenths / 10 + hundredths / 100


def _air_fare(text: str) -> Decimal | None:
    """There are no capitals, so the check is that the fare, surcharges and taxes add up to it."""
    figures = sorted(_figures("(?:CNY|CN|YQ|¥) *", re.sub(r"保险费[ :]*(?:CNY|¥) *[\d.]+", "", text)))
    return figures[-1] if len(figures) > 1 and sum(figures[:-1]) == figures[-1] else None


def _numbers(page: str) -> set[str]:
    if "票据号码" in page and "发票号码" not in page:
        return set(re.findall(r"票据号码[ :]*" + _ALONE.format(r"\d{10}"), page))
    if beside_label := re.findall(r"发票号码[ :]*" + _ALONE.format(r"\d{20}|\d{8}"), page):
        return set(beside_label)
    # Bank accounts, orders and telephones have as many digits.
    rest = re.sub(r"(?:银行|支行|[账帐]号|单号|校验码|电话|客票号码?)[^\n\d]{0,30}[\d-]+", "", page)
    if "发票代码" in page:
        return set(re.findall(r"(?m)(?:^|(?<=\d{12}) ) *(\d{8}) *(?:$|20\d\d *年)", rest))
    # A 20-digit number starts with the year of its invoice.
    years = {year[2:] for year, _, _ in re.findall(_DAY, page)}
    return {number for number in re.findall(_ALONE.format(r"\d{20}"), rest) if number[:2] in years}


def _identified(number: str | None, text: str) -> tuple[str | None, str | None]:
    if number is None:
        # A paper itinerary has only its ticket's number, which airlines use again.
        return None if "发票号码" in text else sole(re.findall(r"电子客票号码[ :]*(\d{13})(?!\d)", text)), None
    if len(number) == 20:
        return number, f"cn:{number}"
    if len(number) == 10:
        # Each region numbers each kind of 财政票据 anew every year, and the code says which.
        code = sole(re.findall(r"票据代码[ :]*(\d{8})(?!\d)", text))
        return number, code and f"cn:{code}:{number}"
    code = sole(re.findall(r"发票代码[ :]*(\d{12}|\d{10})(?!\d)", text) or re.findall(_CODE, text))
    return number, code and f"cn:{code}:{number}"


def _issued(text: str) -> date | None:
    found = (
        re.findall(rf"(?:开票|填开)日期[ :]*{_DAY}", text)
        # With a time after it, it is a departure.
        or re.findall(r"(20\d\d) *年 *(\d\d?) *月 *(\d\d?) *日(?! *\d\d?:\d\d)", text)
        or re.findall(r"(?<!\d)(20\d\d) +(\d\d) +(\d\d)(?![\d.])", text)
    )
    return sole(day_of(*parts) for parts in found)


def _items(text: str) -> str:
    """An item is written *its tax category*its name."""
    return "、".join(dict.fromkeys(re.findall(rf"\*[{_HAN}、]{{2,20}}\* ?([^\s*¥]+)", text)))


def _journey(kind: str, service: str, text: str) -> str:
    return " ".join([kind, *dict.fromkeys(re.findall(_ALONE.format(service), text))])


def is_einvoice_xml(content: bytes) -> bool:
    return b"<EInvoice" in content[:1024]


def texts_at(root: Element, tag: str) -> list[str]:
    return [(element.text or "").strip() for element in root.iterfind(f".//{{*}}{tag}")]


def einvoice_xml(content: bytes) -> Receipt | None:
    """A 数电发票 as XML, which is issued beside its PDF and its OFD."""
    texts = partial(texts_at, fromstring(content))
    number, total = sole(texts("InvoiceNumber")) or "", sole(texts("TotalTax-includedAmount")) or ""
    if not (re.fullmatch(r"[0-9]{20}", number) and re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,2})?", total)):
        return None
    return Receipt(
        amount=Decimal(total),
        currency="CNY",
        day=_issued("\n".join(f"开票日期:{time}" for time in texts("IssueTime"))),
        number=number,
        identity=f"cn:{number}",
        description=_items("\n".join(texts("ItemName"))),
    )
