"""How many of a thing a row is for: 3台, "20 monitors", x4. A model or a size is no count."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp import qualifiers
from engine.nlp.everyday import HAN
from engine.nlp.numbers import number_of
from engine.nlp.rows.units import BULK, PACKS, SIZE_AFTER, SIZES, UNIT
from engine.nlp.rows.words import BREAK, FOREIGN, PRICE, is_lead_in, verbs_in
from engine.nlp.spans import Span
from engine.nlp.when.words import CARDINAL, L, R, count_of

_DIGITS = r"-?(?>[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?)(?>(?:[-~到至]| (?:or|to) )[0-9]+)?"
_CHINESE = r"(?<![零一二两三四五六七八九十百千万])[一二两三四五六七八九十几][零一二两三四五六七八九十百千万几]*+"
_SPELLED = (
    rf"{L}(?:(?:(?:half )?a |{CARDINAL} |[0-9]+ )dozen|(?:a|{CARDINAL}) (?:hundred|thousand)(?:(?: and)? {CARDINAL})?"
    rf"|a couple(?: of)?|a few|several){R}|{CARDINAL}"
)
_NUMBER = rf"(?P<number>{_SPELLED}|{_DIGITS}[千万]?|{_CHINESE})(?P<vague>[多来余](?={UNIT}))?"
_FREE = r"(?<![a-z0-9./#:-])"
_PIECES = rf"(?: ?(?P<unit>{UNIT})| ?(?:pcs?|pieces?|units?|off|of (?:them|those|these)){R}(?: of{R})?)"
_PACKS_ALONE = lazy_pattern(rf"{_FREE}{_NUMBER} (?P<unit>{BULK}(?:e?s)?)(?= ?(?:$|[,;.(\0{PRICE}]|please{R}))")
# By how surely each is a count, the surest first.
_LABELLED = lazy_pattern(rf"(?:{L}(?:qty|quantity)(?: of| is)?|数量[是为]?)[ :.=]{{0,2}}{_NUMBER}{_PIECES}?")
_WITH_UNIT = lazy_pattern(
    rf"(?:[一总]?共|(?P<each>各))?(?:{_FREE}|(?<=[a-z])(?=[0-9]+{UNIT}(?![{HAN}]))|(?<=:)|(?=[{HAN}]))"
    rf"(?<![第每周])(?<!每.){_NUMBER}(?:{_PIECES}(?![性月])|(?= (?P<packs>{PACKS}e?s?) of{R}))"
)
_OF_EACH = lazy_pattern(rf"{_FREE}{_NUMBER} (?P<each>of each){R}")
_WANTED_ALONE = lazy_pattern(rf"(?:(?<=need )|(?<=want )|(?<=just )|(?<=just the ))(?P<number>{CARDINAL})(?=$|[,;.])")
_TIMES_AFTER = lazy_pattern(rf"(?:(?<![a-z0-9])x|(?<![0-9])[×*]) ?{_NUMBER}{_PIECES}?(?![a-z0-9]|{SIZE_AFTER})")
_TIMES_BEFORE = lazy_pattern(rf"{_FREE}{_NUMBER} ?(?:x(?![a-z0-9])|[×*](?![0-9]))")
_LEADING = lazy_pattern(rf"{_FREE}{_NUMBER}(?!{SIZE_AFTER})(?: (?:more|extra){R})?(?= [^\W_]| ?[{HAN}{PRICE}]| \x03)")
_ARTICLE = lazy_pattern(rf"{L}(?P<number>an?|another){R}(?= [^\W_]| \x03)")
_FOR_WHOM = lazy_pattern(rf"(?:[给为供]|{L}(?:for|to|by|with|within|in|on|from|as|of|have|has)(?: the| our)? )$")
_ANOTHER_INPUT = lazy_pattern(rf"(?:{L}(?:under|on|against|from) )?{FOREIGN}[{FOREIGN} ]*$")
_FOR_WHAT = lazy_pattern(rf"(?:{PRICE} ?for|{L}total of) $")
_BEFORE_A_THING = lazy_pattern(
    rf"{L}(?:(?:quot\w+|price|approval|sign.?off|deal|offer|go) (?:for|on|of)|to [a-z]+|hired|renew|replace) $"
    r"|(?:^|'re |are |'m |am )[a-z]{3,}ing $"
)
_AFTER_THINGS = lazy_pattern(rf"(?:{qualifiers.PLURAL}|\x03|{PRICE}) $")
_SURE, _LIKELY, _POSSIBLE, _LAST_RESORT = 4, 3, 2, 1
_NAMED = {"a": 1, "an": 1, "another": 1, "a couple": 2, "a couple of": 2, "half a dozen": 6}


@dataclass(frozen=True)
class Count:
    # None if it is vague.
    value: Decimal | None
    unit: str = ""
    # True for the 各 of 显示器和键盘各10个.
    is_for_each: bool = False
    certainty: int = _SURE

    @property
    def is_an_article(self) -> bool:
        return self.certainty == _LAST_RESORT


def read_counts(text: str, known: Collection[str]) -> list[Span[Count]]:
    """In normalised text whose prices are blanked with PRICE. `known` are the words that name the job."""
    found: list[Span[Count]] = []
    for count in _candidates(text, known):
        if not any(count.overlaps(other) for other in found):
            found.append(count)
    kept: list[Span[Count]] = []
    for count in sorted(found, key=lambda span: span.start):
        if not (kept and _are_of_one_thing(kept[-1], count, text)):
            kept.append(count)
        elif count.value.certainty > kept[-1].value.certainty:
            kept[-1] = count
    return kept


def _candidates(text: str, known: Collection[str]) -> Iterator[Span[Count]]:
    yield from (_count(hit, text, _SURE) for hit in _LABELLED.finditer(text))
    yield from (_count(hit, text, _SURE) for hit in _OF_EACH.finditer(text))
    for hit in _WITH_UNIT.finditer(text):
        if not _FOR_WHOM.search(text, max(0, hit.start() - 12), hit.start()) or _leads(hit, text, known):
            yield _count(hit, text, _POSSIBLE if re.fullmatch(SIZES, hit["unit"] or "") else _SURE)
    yield from (_count(hit, text, _LIKELY) for hit in _PACKS_ALONE.finditer(text) if _leads(hit, text, known))
    yield from (_count(hit, text, _LIKELY) for hit in _WANTED_ALONE.finditer(text))
    before = list(_TIMES_BEFORE.finditer(text))
    # "3 x 27 inch monitors" counts before the sign, and "iPhone 15 x 3" after it.
    yield from (_count(hit, text, _SURE) for hit in before if _leads(hit, text, known))
    for hit in _TIMES_AFTER.finditer(text):
        may_be_a_model = re.match("x[0-9]+$", hit[0])
        yield _count(hit, text, _LIKELY if may_be_a_model else _SURE)
    yield from (_count(hit, text, _SURE) for hit in before)
    for pattern, certainty in ((_LEADING, _LIKELY), (_ARTICLE, _LAST_RESORT)):
        yield from (_count(hit, text, certainty) for hit in pattern.finditer(text) if _leads(hit, text, known))


def _leads(hit: re.Match[str], text: str, known: Collection[str]) -> bool:
    """Whether nothing of the thing's name stands before it."""
    before = BREAK.split(text[max(0, hit.start() - 80) : hit.start()])[-1]
    if _FOR_WHAT.search(before) or (_BEFORE_A_THING.search(before) and _is_the_only_count(hit, before)):
        return True
    if preposition := _FOR_WHOM.search(before):
        # "An order for 3 chairs", and not "chairs for 3 people".
        head = _ANOTHER_INPUT.sub("", before[: preposition.start()]).rstrip()
        is_job = any(head.endswith(word) for word in (*known, "request", "needed", "required"))
        is_in_a_verb = any(verb.end == len(before.rstrip()) for verb in verbs_in(before, ()))
        return is_in_a_verb or (is_job and preposition[0].startswith(("for", "of")))
    follows_a_row = _AFTER_THINGS.search(f" {before}") and not text[hit.end() :].lstrip().startswith(PRICE)
    return is_lead_in(before, known) or bool(follows_a_row and hit.re is not _ARTICLE)


def _is_the_only_count(hit: re.Match[str], before: str) -> bool:
    """Unlike the 2 of "3 chairs to replace 2 old ones"."""
    return hit.re is not _ARTICLE and not re.search(f"[0-9{PRICE}]|{CARDINAL}", before)


def _count(hit: re.Match[str], text: str, certainty: int) -> Span[Count]:
    groups = hit.groupdict()
    is_vague = groups.get("vague") or groups.get("unit") == "批" or qualifiers.is_bounded(text, *hit.span())
    value = None if is_vague else _value(hit["number"])
    unit = groups.get("unit") or groups.get("packs") or ""
    return Span(*hit.span(), Count(value, unit, bool(groups.get("each")), certainty))


def _value(written: str) -> Decimal | None:
    if written in _NAMED:
        return Decimal(_NAMED[written])
    if scaled := re.fullmatch(r"(.+?) (dozen|hundred|thousand)(?: and)? ?(.*)", written):
        times, rest = _value(scaled[1]), _value(scaled[3]) if scaled[3] else 0
        return times and times * {"dozen": 12, "hundred": 100, "thousand": 1000}[scaled[2]] + (rest or 0)
    if re.fullmatch(CARDINAL, written):
        return Decimal(count_of(written))
    value = None if re.search("[a-z]", written) else number_of(written.removeprefix("-"))
    return -value if value and written.startswith("-") else value


def _are_of_one_thing(first: Span[Count], second: Span[Count], text: str) -> bool:
    """As in 3台三门冰箱 and "2 ThinkPad x1", where only one of the two counts."""
    between = text[first.end : second.start]
    if PRICE in between or BREAK.search(between):
        return False
    if first.value.certainty == second.value.certainty == _SURE:
        return not between.strip()
    return not (_AFTER_THINGS.search(between) and first.value.certainty == second.value.certainty)
