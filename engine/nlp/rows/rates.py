"""The counts in a line that has only an amount: the nights that a rate was paid for, or the people at a meal."""

import re
from dataclasses import replace
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp import qualifiers, shares
from engine.nlp.money import Amount, read_amounts
from engine.nlp.rows.prices import read_prices
from engine.nlp.spans import Span, blank
from engine.nlp.when.words import CARDINAL, L, R

_NUMBER = rf"(?<![第0-9.])([0-9]+|[一二两三四五六七八九十]+|{CARDINAL})"
_NIGHTS = ("night", "晚", "夜")
# A rate for each of these may be one person's share.
_PEOPLE = ("head", "person", "人", "位")
_MAY_CHANGE_THE_SUM = lazy_pattern(
    rf"{L}(?:plus|and|but|except|excl\w*|free|discount|off|only|of us|for us|per person|night each|pp){R}"
    r"|[另外加免折但只各俩和]|每[人间]|其中|第"
)


def times_paid(text: str) -> Decimal | None:
    """For "two nights at £89 a night", 2. None unless the one count is of just what the rate is for."""
    prices = read_prices(text)
    if len(prices) != 1 or prices[0].value.is_for != "one" or prices[0].value.is_bound:
        return None
    price, unit, rest = prices[0], prices[0].value.unit, blank(text, prices)
    if unit in _PEOPLE or shares.is_shared(text, price.start) or qualifiers.is_in_a_sum(text, price.start, price.end):
        return None
    if unit in _NIGHTS:
        # The days of a trip only say again how long it was.
        rest = re.sub(f"{_NUMBER}(?:天|[ -]days?)", " ", rest)
    counts = qualifiers.counts_in(rest)
    if re.match(" way", text[price.end :]):
        return None if counts else Decimal(2)
    if len(counts) != 1:
        return None
    if not unit:
        is_each = re.search("each|apiece|单价|[x×*]", text) and qualifiers.goods_in(rest)
        return counts[0] if is_each or re.match(" ?[x×*]", text[price.end :]) else None
    counted = re.search(rf"{_NUMBER} ?个?(?:[a-z]+ )?{unit}(?!半|s? and a half)", rest)
    return counts[0] if counted and qualifiers.value_of_count(counted[1]) == counts[0] else None


def total_paid(text: str, home: str) -> Amount | None:
    """The rate times its count, for a whole message in which nothing else may bear on the sum."""
    if _MAY_CHANGE_THE_SUM.search(text):
        return None
    # A figure before a sign of multiplication is a price, though it has no currency.
    text = re.sub(r"(?<![0-9.,£$€¥])(?<![a-z]{3} )([0-9.]{2,})(?= ?[×*] ?[0-9]+[晚张天次])", r"单价\1", text)
    if not (times := times_paid(text)):
        return None
    match read_amounts(read_prices(text)[0].value.words, home):
        case [Span(value=Amount(value=Decimal() as price) as amount)]:
            return replace(amount, value=price * times)
    return None


def diners_in(text: str) -> list[Span[None]]:
    """The 4 of "dinner for 4"."""
    figures = re.finditer("(?<= )[0-9]{1,2}(?![0-9]|[.,][0-9])", text)
    return [Span(*hit.span(), None) for hit in figures if qualifiers.DINERS.search(text, 0, hit.start())]
