"""Taking private values out of what leaves the server, and out of logs and traces."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from config.lazy import lazy_pattern
from engine.nlp.folding import Folded

MASK = "[hidden]"

_CURRENCY = r"[$£€¥]|(?<![a-z])(?:rmb|cny|gbp|usd|eur|hkd|jpy)"
_MONEY = (
    r" ?(?:[元块圆万亿]|[美欧港日][元币]|英镑|(?:k|w|yuan|rmb|cny|gbp|usd|eur|quid|(?:pound|dollar|euro)s?)(?![a-z]))"
)
_UNIT = lazy_pattern(
    rf"{_MONEY}| ?(?:[年月日号天点次个人张晚]|小时|分钟|(?:(?:day|night|hour|week)s?|st|nd|rd|th|am|pm"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z]))"
)
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
# A short last group belongs to the number before it, unless it reads as an amount or a date.
_TAIL = rf"(?:[ -](?:\d{{3}}(?!{_MONEY})|\d\d?(?!{_UNIT.pattern}))(?![-./:,]?\d))?"
_FOUR = r"\d{4}(?![-/.]\d\d?[-/.]\d)"

_EMAIL = lazy_pattern(r"[a-z0-9._%+'-]{1,64}(?:@| @ )(?:[a-z0-9-]{1,63}(?:[.。]| \. )){1,8}[a-z]{2,24}")
_IBAN_START = lazy_pattern(r"(?<![a-z0-9])(?=([a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}))")
# These shapes are masked whatever stands beside them.
_SHAPES = lazy_pattern(
    "|".join(
        (
            # An IBAN with a typing mistake in it.
            rf"(?<![a-z0-9])[a-z]{{2}}\d\d(?:[ -]?[a-z]{{4}})?(?:[ -]?{_FOUR}){{3,7}}(?:\d{{1,3}}|{_TAIL})",
            # Identity numbers of mainland China, Hong Kong, Taiwan and the United Kingdom.
            rf"(?<!\d)\d{{3}} ?\d{{3}}[ -]?{_YEAR}[ -]?[01]\d[ -]?[0-3]\d[ -]?\d{{3}}[ -]?[\dx](?!\d)",
            r"(?<![a-z])(?:[a-z]{1,2} ?\d{6} ?\([\da]\)|[a-z][12]\d{8}(?!\d)|[a-z]{2}(?: ?\d\d){3} ?[a-d](?![a-z]))",
            # Bank cards, then Chinese mobiles, then numbers with an area code.
            rf"(?<!\d)\d{{4}}(?:[ -]{_FOUR}){{3}}(?!\d){_TAIL}",
            rf"(?<!\d)(?:\(?(?:\+|00)86\)?[ -]?)?1[3-9]\d[ .-]?\d{{4}}[ .-]?{_FOUR}(?!\d)",
            r"(?:\(|(?<![\d.,:/+-])(?<!\d ))0[1-9]\d{1,3}\)?[ -]?\d{3,4}[ -]?\d{3,4}(?!\d| \d{4}(?![-/.\d]))",
        )
    )
)
_DATES_AND_AMOUNTS = lazy_pattern(
    "|".join(
        (
            rf"(?<!\d)(?:{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR})(?!\d)",
            r"(?<!\d)20[2-4]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?!\d)",
            r"(?<!\d)(?:\d{1,2}(?:[:/]\d{1,2})+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)(?!\d)",
            r"(?<![\d.])\d{1,10}\.\d{1,2}(?!\.?\d)",
            rf"(?:{_CURRENCY}) ?\d{{1,10}}(?:\.\d+)?(?!\d)",
            rf"(?<!\d)(?:(?<!\d[ .-])\d{{1,10}}|\d{{1,7}}000)(?={_MONEY})",
        )
    )
)
# Any other long number. A short one is a phone number only if it is called one, or has a country code.
_LONG_NUMBER = lazy_pattern(r"\(?\+?\d(?:(?:[ .-]| - | ?\(|\) ?)?\d){8,}(?:x(?![a-z]))?|\+\d(?:[ -]?\d){7,}")
_CALLED_A_PHONE = lazy_pattern(
    r"(?:电话|電话|手机|座机|致电|(?<![a-z])(?:tel|telephone|phone|mobile|call))"
    r"(?:[ :.是为号码]|number|no|is|me|on|at){0,8}(\d(?:[ -]?\d){6,7})(?![ .-]?\d)"
)


_MAY_HOLD_A_NUMBER = lazy_pattern(r"\d(?:[\W_]{0,3}\d){5}")
# Ours: trace ids and hashes.
_HASH = lazy_pattern(r"(?<![0-9a-z])(?=[0-9]*[a-f])(?:[0-9a-f]{64}|[0-9a-f]{32}|[0-9a-f]{16})(?![0-9a-z])")
# Unbroken, or grouped as 6-13, 4-6-5 or 4-4-4-7. The digits after a decimal point are none.
_ACCOUNT = lazy_pattern(
    r"(?<!\d)(?<!\d\.)(?:(?:\d{6}[ -])?\d{13,}x?|\d{4}[ -]\d{6}[ -]\d{4,5}|(?:\d{4}[ -]){3}\d{5,7})(?!\.?\d)"
)


def mask(text: str) -> str:
    """The text as typed, but for identity, card, IBAN and phone numbers, and e-mail addresses."""
    return _masked(text, _private_spans)


def mask_numbers(text: str) -> str:
    """Only identity, card, account and phone numbers. Amounts, times and Errand's own ids stay."""
    return _masked(text, _number_spans) if _MAY_HOLD_A_NUMBER.search(text) else text


def _number_spans(text: str) -> Iterator[tuple[int, int]]:
    text = _without(_HASH, text)
    yield from _ibans(text)
    yield from (found.span() for pattern in (_SHAPES, _ACCOUNT) for found in pattern.finditer(text))


def _masked(text: str, spans_in: Callable[[str], Iterator[tuple[int, int]]]) -> str:
    folded = Folded(text)
    private: set[int] = set()
    for span in spans_in(folded.text):
        private.update(range(len(text))[folded.as_typed(*span)])
    runs = groupby(range(len(text)), private.__contains__)
    return "".join(MASK if is_private else "".join(text[index] for index in run) for is_private, run in runs)


def _private_spans(text: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in _EMAIL.finditer(text))
    yield from _ibans(text)
    yield from (found.span() for found in _SHAPES.finditer(text))
    rest = _without(_DATES_AND_AMOUNTS, _without(_SHAPES, text))
    yield from map(_short_of_a_quantity, _LONG_NUMBER.finditer(rest))
    yield from (found.span(1) for found in _CALLED_A_PHONE.finditer(rest))


def _short_of_a_quantity(number: re.Match[str]) -> tuple[int, int]:
    """A last group with a unit is spared only if the number is whole without it: 张 and "may" are not always units."""
    head, _, last = number[0].rpartition(" ")
    if len(last) <= 4 and sum(map(str.isdigit, head)) >= 10 and _UNIT.match(number.string, number.end()):
        return number.start(), number.start() + len(head)
    return number.span()


def _ibans(text: str) -> Iterator[tuple[int, int]]:
    """An IBAN may hold letters anywhere, so only its check digits tell where it ends and the sentence goes on."""
    for found in _IBAN_START.finditer(text):
        for group in re.finditer(r"[a-z0-9]+", found[1]):
            iban = re.sub(r"[ -]", "", found[1][: group.end()])
            digits = "".join(str(int(character, 36)) for character in iban[4:] + iban[:4])
            if len(iban) >= 15 and sum(map(str.isdigit, iban)) >= 10 and int(digits) % 97 == 1:
                yield found.start(), found.start() + group.end()
                # The check digits fit by chance once in 97, but only a full group of four can be followed by more.
                if len(group[0]) != 4:
                    break


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\0" * len(found[0]), text)
