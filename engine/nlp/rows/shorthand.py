"""Figures as they are spoken or jotted down, written out so that the readers of counts and prices can read them."""

import re
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.numbers import CHINESE, number_of
from engine.nlp.rows.units import UNIT
from engine.nlp.spelled import WHOLE, value_of

_GRAND = lazy_pattern(rf"(?i)\b(a|{WHOLE}) grand\b(?! (?:total|piano|prize|opening))")
# Without a word for a price beside it, "two hundred" is a count and 24p a model.
_AS_A_PRICE = r"(?i)(?P<lead>(?:\b(?:at|for|costs?|price|is|are|was) |@ ?))?\b{}\b(?P<per>(?= (?:each|apiece|per)\b))?"
_SPELLED = lazy_pattern(_AS_A_PRICE.format(f"(?P<figure>(?>{WHOLE}))"))
_PENCE = lazy_pattern(_AS_A_PRICE.format("(?<![.,£])(?P<figure>[0-9]{1,2})(?:p| pence)"))
_NUMBER_BEFORE = lazy_pattern(rf"(?i)(?:[0-9]|{WHOLE}|pounds?|quid|dollars?|euros?)(?: (?:and|or|to|point))?[ -]$")
_CLAUSE_END = lazy_pattern(r"$|[,;.；)]| and (?![a-z-]+ (?:each|pounds|quid))")
_DIMES = lazy_pattern(
    rf"(?:(?<=每.)|(?<=单价)|(?<=[,， ]))([1-9一二两三四五六七八九])毛([1-9二三四五六七八九])?钱?"
    rf"(?=$|[,，;；。 /]|一{UNIT})"
)
_UNSAID_ONE = lazy_pattern(f"(?<=[买购订要来加配换添搞])(?=[个台把张部套](?![人式灯账手门装餐几0-9{CHINESE}]))")
_FEW = {"俩": "两个", "仨": "三个"}
# What follows is a price, and not the seller's name.
_WHO_QUOTED = lazy_pattern(
    r"(?i)供应商(?:那边)?给?的?(?=[报要]价|价格)|\b(?:supplier|vendor)(?:'s| has)? (?=quote|price|wants|charges)"
)
# Without its currency, among other amounts: "forty quid on a taxi and fifteen on lunch".
_SPENT = lazy_pattern(rf"(?i)(?<!for )(?<!the )\b(?>{WHOLE})(?: (?>{WHOLE}))?(?=$|[,;.；]| (?:on|for) )")
_SAID_TWICE = lazy_pattern(rf"(?i)\b({WHOLE}) \([0-9]+\)")
# Beside "(120 each)", (65) is a price too.
_PRICE_IN_BRACKETS = lazy_pattern(rf"[(（][0-9][0-9,.]*(?: each|[一/]{UNIT})")
_IN_BRACKETS = lazy_pattern(r" ?[(（](?!20[0-9]{2}\b)([0-9][0-9,.]*)[)）](?= ?(?:$|[,，;；。、.?!]|and ))")
# After boards have been counted in 块, 一块85 is not 1.85 yuan.
_BY_THE_BOARD = lazy_pattern(rf"([0-9{CHINESE}]块[^,，;；。0-9]{{0,10}}[,， ]+)一块(?=[0-9]{{2}})")
_PRODUCT = lazy_pattern(
    r"(?<![0-9A-Za-z.*×])([0-9]+(?:\.[0-9]+)?) ?[*×x] ?([0-9]+(?:\.[0-9]+)?)(?= ?(?:$|[,，;；。、=]))"
)
_ANY_PRICE = lazy_pattern(r"(?i)[£$€¥￥@元块每]|单价|\b(?:each|at|price)\b")
# Nearer than this, the two figures of 90*120 are a size.
_PRICE_TO_COUNT = 5
# "For four" and "two each" are more likely people and counts.
_LEAST_SPELLED = 10


def written_out(typed: str, *, has_counts: bool) -> str:
    """ "Two grand" becomes 2000, "at 60p" at £0.60, 买个白板 买1个白板, and 1299*3 x3 @1299."""
    typed = _GRAND.sub(lambda hit: _if_whole(hit, str(value_of(hit[1].lower()) * 1000)), typed)
    typed = _PENCE.sub(_pence, typed)
    if not has_counts:
        return _SPENT.sub(_spent, typed)
    typed = _SAID_TWICE.sub(r"\1", typed)
    typed = _BY_THE_BOARD.sub(r"\1每块", typed)
    typed = _IN_BRACKETS.sub(r": \1", typed) if _PRICE_IN_BRACKETS.search(typed) else typed
    typed = _SPELLED.sub(_spelled, _WHO_QUOTED.sub("", typed))
    typed = _DIMES.sub(lambda hit: f"0.{number_of(hit[1])}{number_of(hit[2] or '0')}元", typed)
    typed = _UNSAID_ONE.sub("一", re.sub("(?<![我你他她咱们])[俩仨]", lambda hit: _FEW[hit[0]], typed))
    return typed if _ANY_PRICE.search(typed) else _PRODUCT.sub(_product, typed)


def _if_whole(hit: re.Match[str], figure: str) -> str:
    """The "fifty" of "twelve fifty" is no figure by itself."""
    return hit[0] if _NUMBER_BEFORE.search(hit.string, max(0, hit.start() - 24), hit.start()) else figure


def _pence(hit: re.Match[str]) -> str:
    if hit["lead"]:
        return f"{hit['lead']}£0.{hit['figure']:0>2}"
    return hit[0] if hit["per"] is None else _if_whole(hit, f"£0.{hit['figure']:0>2}")


def _spelled(hit: re.Match[str]) -> str:
    figure = value_of(hit["figure"].lower())
    ends_a_price = hit["lead"] and _CLAUSE_END.match(hit.string, hit.end())
    if figure < _LEAST_SPELLED or not (ends_a_price or hit["per"] is not None):
        return hit[0]
    return f"{hit['lead']}{figure}" if hit["lead"] else _if_whole(hit, str(figure))


def _spent(hit: re.Match[str]) -> str:
    """ "Twelve fifty" may be 1250 too, so it becomes ~12.50, which is asked about."""
    figures = [value_of(words) for words in re.findall(WHOLE, hit[0].lower())]
    written = f"~{figures[0]}.{figures[1]:02}" if figures[1:] else str(figures[0])
    return _if_whole(hit, written) if max(figures) >= _LEAST_SPELLED else hit[0]


def _product(hit: re.Match[str]) -> str:
    count, price = sorted(hit.groups(), key=lambda figure: ("." in figure, Decimal(figure)))
    is_clear = count.isdigit() and Decimal(price) >= Decimal(count) * _PRICE_TO_COUNT
    return f" ×{count} @{price}" if is_clear else hit[0]
