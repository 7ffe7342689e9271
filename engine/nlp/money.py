"""Amounts of money in a sentence. Whatever stands beside a number and is not understood makes it doubtful."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from babel.numbers import get_currency_precision

from config.lazy import lazy_pattern
from engine.nlp import everyday, qualifiers, shares
from engine.nlp.currencies import GENERIC, LOCAL, called, currencies_in, currency_at, currency_of
from engine.nlp.identifiers import Identifier, read_identifiers
from engine.nlp.numbers import CHINESE, number_of
from engine.nlp.places import local_currencies
from engine.nlp.prices import SCALES, Figure, read_figures
from engine.nlp.qualifiers import CLASSIFIER, DINERS, PLURAL
from engine.nlp.spans import Span, blank
from engine.nlp.spelled import sums_in_digits

# Why an amount is not certain. A "word" is one beside a bare number that may be its unit or its currency.
# A "currency" is one that the amount is now said to be in, and that is not accepted.
Doubt = Literal["figure", "bound", "rate", "share", "word", "currency"]

_DIGIT = r"[0-9零一二两三四五六七八九]"
# Words after which a number counts something else.
_COUNTED = (
    rf"(?!晚[饭餐宴]|夜宵|门票|单车|人民币){CLASSIFIER}|[点时周月年号日楼层星岁寸折共起下些%°]|分钟"
    r"|(?:x|times?|nights?|days?|hours?|hrs?|h|minutes?|mins?|weeks?|months?|people|persons?|guests?|clients?|colleagues?"
    r"|pax|tickets?|trips?|rides?|taxis|cabs|meals|lunches|dinners|coffees|rooms?|items?|receipts?|km|miles?|am|pm"
    r"|o'clock|st|nd|rd|th)(?![a-z])"
)
_CENTS = lazy_pattern(
    rf"(?<=[元圆块镑])(?!一[并起共直定])(?>(?P<named>{_DIGIT}[毛角](?:{_DIGIT}分?)?|零?{_DIGIT}分)|{_DIGIT}{{1,2}}|半)"
    rf"(?![0-9.{CHINESE}]| ?(?:{_COUNTED}))"
)
_NOT_MONEY_AFTER = lazy_pattern(rf" ?(?:{_COUNTED})|[a-z]|[:/][0-9]")
_NOT_MONEY_BEFORE = lazy_pattern(r"(?:[a-z#/第]|[0-9]:|[a-z]-|(?<![a-z])[x×] ?|\S\*)$")
_NOT_MONEY_WORDS = lazy_pattern(r"[一两]块(?=儿|去|吃|打|坐|走|出差)")
_THINGS = lazy_pattern(PLURAL)
_THINGS_PRICED = lazy_pattern(rf"{PLURAL},? (?:(?:at|for|@) ?)?")
_DESCRIBED_THINGS = lazy_pattern(rf" (?!(?:for|on|in|of|and|plus|more|extra)\b)[a-z][a-z0-9-]+{PLURAL}")
_LETTERS = rf"[^\W\d_{everyday.HAN}]+"
_WORD_AFTER = lazy_pattern(rf" ?(?:(?P<latin>{_LETTERS})|[{everyday.HAN}])")
_WORD_BEFORE = lazy_pattern(rf"(?:(?P<latin>{_LETTERS})[./]?|[币钞])(?P<gap> ?)$")
# A currency that is written before its number is an abbreviation.
_LONGEST_ABBREVIATION = 3


@dataclass(frozen=True)
class Amount:
    # None when something like an amount was said and cannot be read with certainty.
    value: Decimal | None
    # A code, or else a name that fits no one currency, as it was written.
    currency: str | None = None
    doubt: Doubt | None = None
    # For one that is not certain: the sums that it may mean, and the currency that it was said in.
    offers: tuple[Decimal, ...] = ()
    said_in: str | None = None

    @property
    def is_only_a_currency(self) -> bool:
        return self.value is None and (self.currency is not None or self.doubt == "currency")

    def doubted(self, doubt: Doubt) -> "Amount":
        return Amount(None, doubt=doubt, said_in=self.currency or self.said_in)


@dataclass(frozen=True)
class _Sentence:
    text: str
    home: str | None
    # The offsets of the words that other readers understood.
    known: frozenset[int]
    counts: list[Decimal]
    goods: list[int]
    is_spent: bool
    # As from `local_currencies`.
    abroad: Mapping[str, bool]

    def is_understood_at(self, place: int) -> bool:
        """Whether the word after a number is surely not its unit."""
        word = _WORD_AFTER.match(self.text, place)
        if not word or word.end() - 1 in self.known:
            return True
        if latin := word["latin"]:
            # In "45 team lunch" it describes what follows.
            describes = len(latin) > _LONGEST_ABBREVIATION and latin[-1] != "s" and word.end() + 1 in self.known
            return describes or latin in everyday.ENGLISH
        return bool(everyday.CHINESE.match(self.text, word.end() - 1))

    def is_understood_before(self, place: int, *, only_touching: bool) -> bool:
        word = _WORD_BEFORE.search(self.text, max(0, place - 12), place)
        if not word or word.start() in self.known or (only_touching and word["gap"]):
            return True
        latin = word["latin"] or ""
        # USDT and Kshs only add a letter to a currency's.
        is_long = latin.isascii() and len(latin) > _LONGEST_ABBREVIATION - only_touching and not called(latin[:-1])
        return is_long or (latin in everyday.ENGLISH and len(latin) > 1)


def read_amounts(
    text: str, home: str | None = None, known: Sequence[Span[object]] = (), *, is_spent: bool = True
) -> list[Span[Amount]]:
    """Every number in normalised text that could be an amount.

    `home` is the speaker's own currency, and `known` holds the words that other readers understood.
    `is_spent` is false where the money is still to be spent, as in a purchase.
    """
    text = blank(sums_in_digits(text), (Span(*word.span(), None) for word in _NOT_MONEY_WORDS.finditer(text)))
    text, unsure = _without_identifiers(text)
    figures = _sums_among(read_figures(text), text)
    if not figures:
        return []
    rest = blank(text, figures)
    # A currency may be named apart from its number: "50 in euros", "50元，是美金".
    apart = {currency_of(name, home) for name in currencies_in(rest)}
    abroad = local_currencies(rest) if home and not apart else {}
    places = frozenset(place for span in known for place in range(span.start, span.end))
    sentence = _Sentence(text, home, places, qualifiers.counts_in(rest), qualifiers.goods_in(rest), is_spent, abroad)
    found: list[Span[Amount]] = []
    for figure in figures:
        # The 5 of 86块5 has been read with the 86.
        if not found or figure.start >= found[-1].end:
            amount = _amount(figure, sentence)
            is_unsure = any(figure.overlaps(identifier) for identifier in unsure)
            found.append(replace(amount, value=amount.value.doubted("word")) if is_unsure else amount)
    found = [replace(span, value=_in_currency(span.value, apart)) for span in found]
    return _with_repeats_doubted(_without_partial_offers(_without_explained_rates(found)), text)


def _without_identifiers(text: str) -> tuple[str, list[Span[Identifier]]]:
    """Also those that are left in. "Flight 410" names a flight beside a price, and without one it may be the fare."""
    if not (identifiers := read_identifiers(text)):
        return text, []
    figures = read_figures(text)
    prices = [span for span in figures if span.value.names]
    free = [span for span in identifiers if not any(span.overlaps(price) for price in prices)]
    unsure = [] if prices else [span for span in free if not span.value.is_sure]
    for span in (span for span in free if span not in unsure):
        start = max([span.value.label_start, *(figure.end for figure in figures if figure.end < span.start)])
        text = blank(text, [replace(span, start=start)])
    return text, unsure


def _sums_among(figures: list[Span[Figure]], text: str) -> list[Span[Figure]]:
    figures = [span for span in figures if span.value.names or _could_be_money(span, text)]
    priced = [span for span in figures if span.value.names or "." in span.value.number]
    counted = (qualifiers.count_before(text, span.start) for span in priced)
    counts = {count.start() for count in counted if count}
    # In "200 pens £1.20" the price comes straight after the things counted.
    counts |= {
        span.start
        for span in figures
        if any(_THINGS_PRICED.fullmatch(text, span.end, price.start) for price in priced if price.start > span.end)
    }
    return [
        span
        for span in figures
        if span.value.names or not (span.start in counts or _counts_things(span, text, priced=bool(priced)))
    ]


def _could_be_money(span: Span[Figure], text: str) -> bool:
    number = span.value.number
    # A lone Chinese digit is far more often part of a word: 一共, 张三, 周五.
    is_word = len(number) == 1 or number_of(number) is None
    if is_word and not (number[0].isascii() or span.value.vague in ("毛", "角")):
        return False
    if _NOT_MONEY_BEFORE.search(text, max(0, span.start - 3), span.start):
        return False
    return not _NOT_MONEY_AFTER.match(text, span.end) or bool(re.match(r"[x×] ?[0-9]", text[span.end : span.end + 3]))


def counts_something(text: str, end: int) -> bool:
    """Whether the number that ends there is followed by what it counts."""
    return bool(not text.startswith("号", end) and (_NOT_MONEY_AFTER.match(text, end) or _THINGS.match(text, end)))


def _counts_things(span: Span[Figure], text: str, *, priced: bool) -> bool:
    """In "2 monitors" the number is no sum. Nor is it in "dinner for 4" or "12 toner cartridges", beside a price."""
    if text[span.start : span.end].isdigit() and qualifiers.is_a_count(text, span.start, span.end, priced=priced):
        return True
    if not re.fullmatch("[0-9]{1,2}", text[span.start : span.end]):
        return False
    likely = DINERS.search(text, max(0, span.start - 16), span.start) or _DESCRIBED_THINGS.match(text, span.end)
    return bool((priced and likely) or _THINGS.match(text, span.end))


def _amount(span: Span[Figure], sentence: _Sentence) -> Span[Amount]:
    figure, text, start, end = span.value, sentence.text, span.start, span.end
    codes = _currencies(figure, text[end:], sentence.home)
    currency = next(iter(codes)) if len(codes) == 1 else None
    value = _value(figure, currency or sentence.home)
    if value is not None and (cents := _CENTS.match(text, end)) and not currency_at(text, cents.end()):
        end = cents.end()
        # In 45000元一吨 the 一 is no tenth of a yuan.
        value = value + _cents(cents[0]) if cents["named"] or sentence.is_understood_at(end) else None
    if value is None or len(codes) > 1:
        return Span(start, end, Amount(None, doubt="figure", said_in=currency))
    value = -value if figure.is_negative else value
    currency = _doubted_abroad(figure, currency, sentence)
    doubt = _doubt(Span(start, end, figure), sentence)
    if doubt is None:
        return Span(start, end, Amount(value, currency))
    offers: tuple[Decimal, ...] = (value,) if doubt == "bound" else ()
    if doubt == "rate" and (count := qualifiers.multiplier(text, start, sentence.counts)):
        offers = (value * count,) if qualifiers.is_per_unit(text, start, end) else (value * count, value)
    if doubt == "share" and (part := shares.equal_part(text, value)):
        offers = (part, value)
    return Span(start, end, Amount(None, doubt=doubt, offers=offers, said_in=currency))


def _doubted_abroad(figure: Figure, currency: str | None, sentence: _Sentence) -> str | None:
    """In Tokyo, ¥ may be yen and so may a bare figure. The currency then stays a name, which is asked about."""
    for code, was_there in sentence.abroad.items():
        if code == (currency or sentence.home):
            continue
        if not figure.names and was_there:
            return LOCAL
        is_shared = figure.names and all(code in called(name) for name in figure.names)
        if is_shared and (was_there or figure.names[0] not in GENERIC):
            return figure.names[0]
    return currency


def _currencies(figure: Figure, following: str, home: str | None) -> set[str]:
    names = [name for name in figure.names if name not in GENERIC or len(figure.names) == 1]
    # "$50 Canadian" ends with the first half of a currency's name.
    is_dollars = any("USD" in called(name) for name in names) and len(names) == 1
    if is_dollars and (word := re.match(" ([a-z]+)", following)) and called(f"{word[1]} dollar"):
        names.append(f"{word[1]} dollar")
    # "$50 AUD" says which of the dollars it is.
    if len(names) == 2 and len(shared := called(names[0]) & called(names[1])) == 1:
        return set(shared)
    return {currency_of(name, home) for name in names}


def _value(figure: Figure, currency: str | None) -> Decimal | None:
    value = number_of(figure.number)
    # 1.200 is twelve hundred in much of Europe.
    is_dotted = (
        re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{2}0", figure.number) and get_currency_precision(currency or "") < 3
    )
    return None if value is None or figure.vague or is_dotted else value * SCALES.get(figure.scale or "", 1)


def _doubt(span: Span[Figure], sentence: _Sentence) -> Doubt | None:
    figure, text, start, end = span.value, sentence.text, span.start, span.end
    if qualifiers.is_unfinished(text, end):
        return "figure"
    if qualifiers.is_rate(text, start, end, has_counts=bool(sentence.counts)):
        return "rate"
    if shares.is_shared(text, start):
        return "share"
    if qualifiers.is_in_a_sum(text, start, end):
        return "figure"
    if qualifiers.may_be_for_one(text, start, end, sentence.goods, is_spent=sentence.is_spent):
        return "rate"
    if qualifiers.is_bounded(text, start, end):
        return "bound"
    # With its currency, a number is complete but for what touches it: £1,2OO, x2元.
    is_touched = not figure.after and re.match(rf"{_LETTERS}|:[0-9]", text[end : end + 2])
    if (is_touched or not figure.names) and not sentence.is_understood_at(end):
        return "figure" if figure.names else "word"
    if not figure.before and not sentence.is_understood_before(start, only_touching=bool(figure.after)):
        return "word"
    return None


def _in_currency(amount: Amount, apart: set[str]) -> Amount:
    named = apart | set(filter(None, [amount.currency, amount.said_in]))
    if len(named) > 1:
        return Amount(None, doubt="figure")
    currency = next(iter(named), None)
    return replace(amount, said_in=currency) if amount.value is None else replace(amount, currency=currency)


def _without_explained_rates(found: list[Span[Amount]]) -> list[Span[Amount]]:
    """In "3 x £50 = £150" the rate only shows how the total came about."""
    totals = [span.value for span in found if span.value.value]

    def is_explained(rate: Amount) -> bool:
        alike = [total.value for total in totals if rate.said_in in (None, total.currency)]
        return rate.doubt in ("rate", "share") and bool(rate.offers) and rate.offers[0] in alike

    return [span for span in found if not is_explained(span.value)]


def _without_partial_offers(found: list[Span[Amount]]) -> list[Span[Amount]]:
    """Beside another cost, such as delivery, a rate times its count is not the total."""
    if len({span.value for span in found}) < 2:
        return found
    return [
        replace(span, value=replace(span.value, offers=())) if span.value.doubt == "rate" else span for span in found
    ]


def _with_repeats_doubted(found: list[Span[Amount]], text: str) -> list[Span[Amount]]:
    """ "£20 there and £20 back" may be two costs. A total or a figure in brackets only says one again."""
    costs = [
        span for span in found if text[span.start - 1] != "(" and not qualifiers.is_total(text, span.start, span.end)
    ]
    amount = costs[0].value if costs else Amount(None)
    if amount.value is None or len(costs) < 2 or any(span.value != amount for span in found):
        return found
    doubted = replace(amount.doubted("rate"), offers=(amount.value * len(costs), amount.value))
    return [replace(span, value=doubted) for span in found]


def _cents(spoken: str) -> Decimal:
    """What follows 块: 五, 五毛二, 零五, 五分, 半."""
    digits = "5" if spoken == "半" else "".join(str(number_of(digit)) for digit in re.findall(_DIGIT, spoken))
    only_fen = spoken.endswith("分") and len(digits) == 1
    return Decimal(f"0.{'0' if only_fen else ''}{digits}0")


def rounded_money(amount: Decimal, currency: str) -> Decimal:
    return round(amount, get_currency_precision(currency))


def in_minor_units(amount: Decimal, currency: str) -> Decimal | None:
    """The amount with its currency's decimals, or None if it has more than can be paid."""
    rounded = rounded_money(amount, currency)
    return rounded if rounded == amount else None
