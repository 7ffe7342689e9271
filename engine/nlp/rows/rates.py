"""The counts in a line that has only an amount: the nights that a rate was paid for, or the people at a meal."""

import re
from decimal import Decimal

from engine.nlp import qualifiers, shares
from engine.nlp.rows.prices import read_prices
from engine.nlp.spans import Span, blank
from engine.nlp.when.words import CARDINAL

_NUMBER = rf"(?<![第0-9.])([0-9]+|[一二两三四五六七八九十]+|{CARDINAL})"
_NIGHTS = ("night", "晚", "夜")
# A rate for each of these may be one person's share.
_PEOPLE = ("head", "person", "人", "位")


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
    if len(counts) != 1:
        return None
    if not unit:
        is_each = re.search("each|apiece|单价|[x×*]", text) and qualifiers.goods_in(rest)
        return counts[0] if is_each or re.match(" ?[x×*]", text[price.end :]) else None
    counted = re.search(rf"{_NUMBER} ?个?(?:[a-z]+ )?{unit}(?!半|s? and a half)", rest)
    return counts[0] if counted and qualifiers.value_of_count(counted[1]) == counts[0] else None


def diners_in(text: str) -> list[Span[None]]:
    """The 4 of "dinner for 4"."""
    figures = re.finditer("(?<= )[0-9]{1,2}(?![0-9]|[.,][0-9])", text)
    return [Span(*hit.span(), None) for hit in figures if qualifiers.DINERS.search(text, 0, hit.start())]
