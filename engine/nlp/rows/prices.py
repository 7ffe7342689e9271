"""The prices in a row, and whether each is for one thing or for all of them."""

import re
from dataclasses import dataclass
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp import qualifiers
from engine.nlp.everyday import HAN
from engine.nlp.numbers import CHINESE
from engine.nlp.prices import Figure, read_figures
from engine.nlp.rows.units import PRICED_BY, SIZE_AFTER, UNIT
from engine.nlp.spans import Span, blank
from engine.nlp.spelled import sums_in_digits
from engine.nlp.when.words import L, R

_PER = rf"(?:{UNIT}|[年月周])"
_ABOUT = r"(?:(?:about|around|roughly|approx\.?|大[概约]|约|[是为要]|is|of|都|[:=~]) ?)*"
_ONE_AFTER = lazy_pattern(
    rf" ?(?:左右)?(?:,? ?\(?(?:each|apiece|a (?:piece|pop|go)|ea\.?|per (?:unit|item|piece|one)){R}\)?"
    rf"|/ ?(?:ea|each|pcs?|unit){R}"
    rf"|(?:per|an?(?= [a-z]+(?: ?[,;.)\0]|$| (?:and|for|from|on|plus|please|i|we){R}))|(?<! )/|/(?= ?{PRICED_BY}))"
    r" ?(?P<latin>[a-z]+)"
    rf"|(?:[/每一]|1(?={_PER}(?![{HAN}])))(?P<han>{_PER})(?!性)|(?=[x×*] ?[0-9]+(?![0-9]* ?[£$€¥元])))"
)
_AND_PER = lazy_pattern(rf" ?(?:(?:per |an? |/)(?P<latin>month|year|week|day){R}|[/每一]个?(?P<han>[年月周天]))")
_ONE_BEFORE = lazy_pattern(
    rf"(?:{L}(?:unit (?:price|cost)|price each|each(?: (?:one|costs?|costing|at|for))*|priced at|at)|@"
    r"|(?:不?含税|预[计估])?单价(?:分别)?"
    rf"|(?:每{_PER})?[每单](?P<han>{_PER})(?:价格|售价|报价)?|每[{HAN}]|"
    rf"(?<![{CHINESE}{HAN}a-z0-9])一(?P<lone>{_PER})|各"
    rf"|(?<=[0-9{CHINESE}](?P<again>[{HAN}]))一(?P=again)"
    rf"|(?<=[0-9{HAN}])(?= ?[x×*]))(?: ?[x×*])? ?{_ABOUT}$"
)
# The thing's name stands between these words and the price, and is no part of either.
_ONE_NAMED = lazy_pattern(rf"(?:每{_PER}[a-z{HAN}]{{1,8}}|{L}each(?: [a-z-]+){{1,3}} (?:is|costs)) ?$")
_ALL_BEFORE = lazy_pattern(
    rf"(?:{L}(?:(?:for )?(?:a |the )?(?:grand |line |sub)?total\w*(?: cost| price| amount)?|altogether|in all"
    rf"|(?:that )?comes? to)|[一总]?共计?|[合总小]计|总(?:价|金?额|费用)|=)(?:花了?| was)? ?{_ABOUT}$"
)
_ALL_AFTER = lazy_pattern(rf",? \(?(?:(?:in )?total|altogether|in all|all in|(?:for )?the lot|for (?:both|all)){R}\)?")
_FOR_BEFORE = lazy_pattern(rf"(?:{L}for|[花用]了) ?{_ABOUT}$")
_NAMED_BEFORE = lazy_pattern(
    rf"(?:{L}(?:(?:at a )?(?:prices?|cost)|cost(?:s|ing)|budget|quoted?)"
    rf"|(?<![^, ;])[{HAN}]{{0,3}}价[格钱]?|[报售要]价|卖|价[格钱]|金额|预算)(?:分别)? ?{_ABOUT}$"
)
# After "for", a small figure may be a number of people, and 2027 a year.
_SUM_ALONE = lazy_pattern(
    r"(?!20[2-4][0-9]\b)(?:[0-9]+\.[0-9]{2}|[5-9][0-9]|[0-9][0-9,]+[0-9]|[0-9.]+k)"
    r"(?=$|[,;.](?![0-9])| (?:and|plus|on|from) )"
)
_THINGS = lazy_pattern(rf"(?: [a-z]+)?{qualifiers.PLURAL}")
_COUNTS = lazy_pattern(rf" ?{UNIT}|{qualifiers.PLURAL}|{SIZE_AFTER}|[a-z:]")
_CENTS = lazy_pattern(
    rf"(?<=[元块])[0-9一二三四五六七八九半]{{1,2}}(?:[毛角][0-9一二三四五六七八九]?)?(?![0-9.]| ?{UNIT})"
)
# The 一 of 4.5万一台 is no digit. That of 二十一台 is, unless the things have been counted.
_A_PIECE = lazy_pattern(rf"(?:(?<=[0-9万千百元块钱kw])|(?<=[万千百][二三四五六七八九0-9])|(?P<tens>(?<=十)))一{_PER}")
_COUNTED_ALREADY = lazy_pattern(rf"[0-9{CHINESE}]{UNIT}[^,;。0-9元]*, ?(?:单价)?[{CHINESE}]+$")
# 块 counts boards and drives too.
_PIECES = lazy_pattern(
    rf"[0-9{CHINESE}]+块(?![钱一/左多]|每(?!块 ?[0-9{CHINESE}])|[0-9]{{1,2}}(?![0-9a-z寸])|[{CHINESE}](?![百千万]))"
)
_BY_THE_PIECE = lazy_pattern(r"[每/]块|[0-9元万千百]一块|单价|元")
# "1.2k" at the end of a clause, unless it is the resolution of a screen.
_SHORT_SUM = lazy_pattern(r"(?!(?:[2458]|2\.5)k)[0-9.]+[k万](?=$|[,;。]|\. | and )")
# After the 60 of "Mate 60一台 6999元", which is a model.
_ONE_THEN_A_SUM = lazy_pattern(rf"一{UNIT}[ ,:(]*(?:¥ ?[0-9]|[0-9][0-9,.]*万? ?元)(?!.*共)")
_TWO_FIGURES = lazy_pattern(r"(?<=[0-9]) (?=[0-9])")
_IN_GROUPS = lazy_pattern(rf"(?:[£$€¥@]|{L}(?:at|for) |单价) ?[0-9]{{1,3}}(?: [0-9]{{3}})+(?![0-9])")


@dataclass(frozen=True)
class Price:
    # The figure with its currency.
    words: str
    # None if the words do not say.
    is_for: Literal["one", "all"] | None = None
    # What one is: the "box" of "£5 a box".
    unit: str = ""
    is_bound: bool = False


def read_prices(text: str) -> list[Span[Price]]:
    """In normalised text, each with the words that say what it is for. A bare figure needs such words."""
    text = sums_in_digits(text)
    found: list[Span[Price]] = []
    for figure in read_figures(_figures_apart(text)):
        taken = found[-1].end if found else 0
        if figure.start >= taken and (price := _price(figure, blank(text, found))):
            found.append(price)
    return found


def _figures_apart(text: str) -> str:
    """So that "iPhone 15 700元" is not read as one number."""
    kept = [Span(*hit.span(), None) for hit in _IN_GROUPS.finditer(text)]
    gaps = [Span(*hit.span(), None) for hit in _TWO_FIGURES.finditer(text)]
    gaps = [gap for gap in gaps if not any(group.holds(gap) for group in kept)]
    for hit in _A_PIECE.finditer(text):
        if hit["tens"] is None or _COUNTED_ALREADY.search(text, 0, hit.start()):
            gaps.append(Span(*hit.span(), None))
    for hit in _PIECES.finditer(text):
        is_priced = _ONE_BEFORE.search(text, max(0, hit.start() - 12), hit.start()) or qualifiers.is_total(
            text, *hit.span()
        )
        names_a_thing = re.match(rf"[0-9]| ?(?![的和])[a-z{HAN}]", text[hit.end() :])
        if not is_priced and (names_a_thing or _BY_THE_PIECE.search(text[hit.end() :].partition(";")[0][:16])):
            gaps.append(Span(*hit.span(), None))
    return blank(text, gaps)


def _describes(text: str, start: int, end: int) -> bool:
    """As in "two £50 gift cards"."""
    return bool(qualifiers.count_before(text, start) and _THINGS.match(text, end))


def _price(figure: Span[Figure], text: str) -> Span[Price] | None:
    start, end = figure.start, figure.end
    if cents := _CENTS.match(text, end):
        end = end if _ONE_AFTER.match(text, end) else cents.end()
    reach = max(0, start - 40)
    one_before, one_after = _ONE_BEFORE.search(text, reach, start), _ONE_AFTER.match(text, end)
    if not figure.value.names and re.search("(?:qty|quantity|数量)[ :]*$", text[reach:start]):
        return None
    if not figure.value.names and re.search("[a-z] $", text[:start]) and _ONE_THEN_A_SUM.match(text, end):
        return None
    all_before, all_after = _ALL_BEFORE.search(text, reach, start), _ALL_AFTER.match(text, end)
    for_before, named = _FOR_BEFORE.search(text, reach, start), _NAMED_BEFORE.search(text, reach, start)
    one_named = _ONE_NAMED.search(text, reach, start)
    if not figure.value.names:
        # In "monitor x 3" and "15 x 3" the figure is a count.
        before = one_before if one_before and not re.search("[x×*]", one_before[0]) else None
        is_multiplied = one_before and re.search(rf"[0-9]{UNIT}$", text[: one_before.start()])
        is_for_one = before or is_multiplied or one_named or (one_after and one_after[0].strip())
        is_marked = is_for_one or all_before or all_after or named or (for_before and _SUM_ALONE.match(text, start))
        is_marked = is_marked or _SHORT_SUM.match(text, start)
        is_a_word = len(figure.value.number) == 1 and not figure.value.number.isdigit()
        is_in_a_word = re.search("[a-z]$", text[:start])
        if not is_marked or is_a_word or is_in_a_word or (not one_after and _COUNTS.match(text, end)):
            return None
    is_for: Literal["one", "all"] | None = None
    describes = text.startswith("的", end) or _describes(text, start, end)
    if one_after or describes or (one_before and not all_after) or (one_named and not (all_before or all_after)):
        is_for = "one"
    elif all_before or all_after or for_before or re.match(r" for (?:[0-9]|two|three|four|five)", text[end:]):
        is_for = "all"
    first = min([start, *(hit.start() for hit in (one_before, all_before, for_before, named) if hit)])
    if one_before and one_before[0].strip(" ") in ("x", "×", "*"):
        first = start
    last = max([end, *(hit.end() for hit in (one_after, all_after) if hit)])
    again = _AND_PER.match(text, last) if one_after else None
    units = [unit for hit in (again, one_after, one_before) if hit for unit in hit.groupdict().values() if unit]
    last = again.end() if again else last
    is_bound = qualifiers.is_bounded(text, start, end) or qualifiers.is_bounded(text, first, last)
    if qualifiers.is_unfinished(text, end) and not re.match(" and ", text[end:]):
        # The reader of money is given the word that follows, and so finds the figure unclear.
        end = last = end + len(text[end:].lstrip().split(" ")[0]) + 1
    ranged = re.search(r"[£$€¥]?[0-9][0-9,.]* ?(?:[-~到至]|to|or) ?$", text[:start])
    # In "laptops - 3 - £950" the dashes only divide.
    if ranged and not (ranged[0].endswith(" - ") and text.endswith(" - ", 0, ranged.start())):
        start, first = ranged.start(), min(first, ranged.start())
    if ranged := re.compile(r" ?[-~到至] ?[£$€¥]?[0-9][0-9,.]*").match(text, end):
        end = last = ranged.end()
    return Span(first, last, Price(text[start:end], is_for, units[0] if units else "", is_bound))
