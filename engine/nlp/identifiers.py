"""Numbers that name something and measure nothing: "booking ref 48213", 单号48213, a phone or an identity card."""

import re
from dataclasses import dataclass

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.numbers import CHINESE
from engine.nlp.spans import Span
from engine.nlp.when.words import L, R

_NUMBER_WORD = rf"(?:numbers?|num|nr|no|id|code){R}\.?"
_LINK = rf"(?: ?(?:{_NUMBER_WORD}|号码?|(?:is|was|me|on|at){R}|[:#是为(.]))* ?"
_CODE = r"(?P<code>(?=[a-z/_-]{0,12}[0-9])(?>[a-z0-9]+(?:[-/_][a-z0-9]+)*)(?![.][0-9]))"
# Long numbers are written in groups. A group is taken only while the number is still too short.
_GROUP = lazy_pattern(r"[ -]\(?[0-9]{2,8}x?\)?(?![0-9]|[.,][0-9])")
_PHONES = rf"{L}(?:phone|tel|telephone|mobile|cell|fax|call|contact){R}|电话|手机|座机|传真|联系方式"
_CARDS = rf"{L}(?:card|account|acct|iban|passport){R}|身份证|银行卡|[卡账帐](?=号)|账户|护照|证件"
_PHONE_DIGITS, _CARD_DIGITS, _FEWEST_DIGITS = 10, 16, 7
_LONG = lazy_pattern(rf"(?P<topic>(?P<phone>{_PHONES})|{_CARDS}){_LINK}(?P<code>\+?\(?[0-9]+x?\)?)")
_LABELLED = lazy_pattern(
    rf"(?:(?P<topic>{L}(?:(?:booking |order |payment )?(?:ref|reference|confirmation)"
    rf"|pnr|po|sku|serial|tracking|ending(?: in)?|ext|extension|postcode"
    rf"|terminal|gate|platform|floor|seat|route|line|table|cost cent(?:re|er)){R}"
    rf"|[{HAN}]?[{HAN}](?<![编挂{CHINESE}月])"
    rf"(?:号(?!码)|(?=号码|编[号码]|代码))|车牌|车次|邮编|工位|座位|成本中心"
    rf"|{L}[a-z]+(?= (?:{_NUMBER_WORD}|#)))(?:编[号码]|代码)?"
    rf"|{L}(?:number|id|code){R}|{L}no\.|#|编[号码]|号码|代码){_LINK}{_CODE}"
)
# These things have prices too, so "flight 410" may be a fare.
_PRICED_THING = lazy_pattern(
    rf"(?P<topic>{L}(?:flight|room|order|invoice|project){R}|房间|会议室|订单|项目"
    rf"|(?:{L}(?:booking|receipt|ticket|policy|case|contract){R}|发票|合同)(?= ?[0-9]{{5}})) ?{_CODE}"
)
# No sum is written with a leading zero, in the groups of a phone number, or with so many digits.
_UNLABELLED = lazy_pattern(
    r"(?<![0-9a-z.,:/-])(?P<code>(?:(?:0[0-9]{2,4}|1[3-9][0-9])[ -][0-9]{3,4}[ -]?[0-9]{3,4}|0[0-9]{3,}|[0-9]{11,}x?)"
    r"(?![0-9]|[.,][0-9]))"
)


@dataclass(frozen=True)
class Identifier:
    # What it is the number of. It is empty after a label such as "id" or 编号, which fits anything.
    topic: str
    # Whether it cannot be an amount, even when the sentence has no other.
    is_sure: bool
    label_start: int


def read_identifiers(text: str) -> list[Span[Identifier]]:
    """The numbers alone, without their labels."""
    found = list(filter(None, map(_long_number, _LONG.finditer(text))))
    for pattern in (_LABELLED, _PRICED_THING, _UNLABELLED):
        for match in pattern.finditer(text):
            topic = match.groupdict().get("topic") or ""
            identifier = Identifier(topic, is_sure=pattern is not _PRICED_THING, label_start=match.start())
            span = Span(*match.span("code"), identifier)
            if not any(span.overlaps(other) for other in found):
                found.append(span)
    return found


def _long_number(match: re.Match[str]) -> Span[Identifier] | None:
    """None for a short one: "phone 45" is a phone bill."""
    start, end = match.span("code")
    text = match.string
    # A country code adds two digits to a phone's, and a UnionPay card has three more than others.
    if match["phone"]:
        enough = _PHONE_DIGITS + 2 * text.startswith("+", start)
    else:
        enough = _CARD_DIGITS + 3 * text.startswith("62", start)
    while _digits(text[start:end]) < enough and (group := _GROUP.match(text, end)):
        # After a whole account number, a short group is more likely the amount.
        if end == match.end() and _digits(match["code"]) >= _FEWEST_DIGITS:
            break
        end = group.end()
    is_long = _digits(text[start:end]) >= _FEWEST_DIGITS
    return Span(start, end, Identifier(match["topic"], is_sure=True, label_start=match.start())) if is_long else None


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))
