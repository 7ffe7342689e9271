"""What may stand beside a figure and make it mean something else: a bound, a scale, a sum to be done, or a rate."""

import re
import unicodedata
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.currencies import called
from engine.nlp.everyday import ENGLISH, HAN
from engine.nlp.numbers import NUMBER, number_of
from engine.nlp.tokens import clause_beside, text_beside
from engine.nlp.when.words import CARDINAL, L, R, count_of

CLASSIFIER = (
    "(?:小时|公里|公斤|[次个张人位名天晚夜份趟笔件台本支盒箱包瓶杯间顿辆单程"
    "部条套斤桌场只双把袋卷束桶册页项门节站家升米吨批根])"
)
PLURAL = r" (?!(?:tip|fee|extra|charge|thank|cheer|toll|expense|plu|alway|perhap|need)s)[a-z]{3,}(?<![siu])s\b"

_HEDGE = (
    r"大[概约致]|差不多|估计|[最至][多少]|顶多|起码|不(?:超过|[低少高多]于)"
    rf"|{L}(?:roughly|approximately|maybe|probably){R}"
)
_BOUND_BEFORE = lazy_pattern(
    rf"(?:{L}(?:about|around|approx|circa|ca?\.|nearly|almost|up ?to|at (?:least|most)|max(?:imum)?|min(?:imum)?|within"
    r"|under|over|above|below|than|between|close to|something like"
    r"|upwards of|starting at|in excess of|capped at)(?:\.| of)?"
    r"|(?<![预签纽合续违网])约合?|(?<![附最靠就])近|(?<![大缩最])小"
    r"|超过|不[到足满]|[高低多少大小]于|[上下]限[是为]?|[~≈≤≥±<]|(?<![-=])>)"
    rf"[ :=]*$|(?:{_HEDGE})[^\x00\x010-9,;。]{{0,12}}$"
)
_BOUND_AFTER = lazy_pattern(
    r" ?(?:左右|上下(?!班)|[以之][内上下]|出头|不到|封顶|有余|起(?![来飞草])|多(?![少久谢余])|\+)"
    rf"|[ -]?ish{R}| (?:odd|upwards|or (?:so|more|less|thereabouts"
    rf"|two|under|over)|and (?:up|over|above|change|a bit)){R}"
    r"|,? \(?(?:max(?:imum)?|min(?:imum)?|tops|at (?:the )?(?:least|most)|roughly|approx(?:imately)?|give or take"
    rf"|more or less|i think|(?:大[概约]|差不多|最[多少])(?![{HAN}0-9])){R}"
)
_SCALE = lazy_pattern(
    r"[ -]?(?:k|m|mn|mm|mil|mio|b|bn|thou|(?:hundred|thousand|million|billion|trillion|lakh|lac|crore|dozen)s?"
    rf"|and a (?:half|quarter)|point [0-9a-z]+){R}(?![&'-])| e[0-9]| ?[百千万亿]+(?![{HAN}])"
)
_MORE_IN_WORDS = lazy_pattern(rf" (?:(?:and|or|to) )?{CARDINAL}(?: (?P<next>[a-z]+))?")
_SMALL_CHANGE = ("p", "pence", "cents", "hundred", "thousand")
_SUM_BEFORE = lazy_pattern(
    rf"{L}(?:half|third|quarter|share|part|rest|percent|per cent) of (?:\w+ ){{0,2}}$|{L}(?:minus|less|twice|double) $"
    r"|% (?:of|off) (?:\w+ )?$|(?:减去?|扣[除掉]|优惠了?|便宜了?|[一两二三四五六七八九0-9]倍的?)$"
)
_SUM_AFTER = lazy_pattern(
    rf"[^,;。]{{0,16}}?,? ?(?:{L}(?:plus|minus|less|excl|excluding"
    rf"|(?:ex|before)[. -]+(?:tax|vat)|the same (?:again|back)"
    rf"|split|divided|halved){R}"
    r"|[0-9] ?% (?:off|discount)|一半|分之|的.倍|[0-9一二三四五六七八九]折|不含税|[另再外]加|加[上税]|[平均分]摊|平分)"
)
_MARKS = "%‰^_\N{FRACTION SLASH}"

_TIMES = rf"{L}[x×*] ?(?P<times>[0-9]{{1,4}})(?![0-9a-z]|[.,][0-9])|(?<![0-9a-z.,])(?P<lots>[0-9]{{1,4}}) ?[x×]{R}"
_QUANTITY = rf"(?:{L}(?:qty|quantity)(?: of| is)?|数量[是为]?)[ :.]{{0,2}}"
_WANTED = rf"{L}(?:need|want|order|buy) "
_LENGTH = rf"(?<![0-9]{{4}})(?: ?个?(?:年|季度|周|星期)|个月|[ -](?:year|yr|quarter|month|week)s?{R})"
_COUNT = lazy_pattern(
    rf"{_TIMES}|{L}(?:x|times) (?P<spelled>{CARDINAL})|{L}(?P<twice>(?:twice|both){R}|往返|来回)"
    rf"|(?:{_QUANTITY}|{_WANTED}(?=\w+(?:$|[,.;])))(?P<quantity>[0-9]{{1,4}}(?![0-9]|[.,][0-9])|{CARDINAL})"
    rf"|(?<![第周期拜0-9a-z.])(?P<number>(?>{NUMBER})|{CARDINAL})"
    rf"(?= ?{CLASSIFIER}|{_LENGTH}| (?:people|pax|staff|times|taxis|of (?:them|those|these)){R}|(?: [a-z-]+)?{PLURAL})"
)
_EVERY = r"(?:dai|night|hour|week|month|quarter|year|annual)ly"
_PER_AFTER = lazy_pattern(
    rf" ?\(?(?:(?:ea|apiece|pp|pn|pppn|pcm|p\.p|p/[a-z]|per(?! diem)|(?:x|times) (?:[0-9]+|{CARDINAL})){R}"
    rf"|{_EVERY}(?=\W*$|[,;]| for{R})|p\.?a\.?\W*$|1{CLASSIFIER}|an? (?!lot|bit|few|while)[a-z]"
    rf"|/|每|一(?![共起下直定般并会些样块])[{HAN}]|[x×*] ?[0-9]|乘)|, (?:each|apiece|per \w+)\W*$"
)
_PER_BEFORE = lazy_pattern(
    rf"(?:每[{HAN}]{{1,2}}|单价|各|[人平日月]均|{L}(?:per (?!diem)\w+|unit (?:price|cost)))"
    r"(?: ?(?:[是为要:]|花了?|is|was|of))? ?$|[0-9] ?[x×*] ?$"
)
_EACH = lazy_pattern(rf"{L}(?:each|apiece|twice){R}|{_TIMES}")
# These make a rate of a figure only when several of something are mentioned.
_SHARED_OUT = lazy_pattern(
    rf"{L}(?:each|every|apiece|(?<!as )per|unit|(?:dai|night"
    rf"|hour|week|month)ly){R}|每|各(?![位种类]|一半|[付出]各)|[人平日月]均|单[价程]"
)
# These make a rate of a figure only when it is to be paid for several weeks, months or years.
_RECURRING = lazy_pattern(
    rf"{L}(?:{_EVERY}|annual){R}|(?<![0-9个])[年月季周日](?:[租费付缴供薪]|度?服务费)|[包按][年月季周]"
)
_RENTED = lazy_pattern(rf"{L}(?:rent\w*|leas(?:e|ing)|subscri\w+){R}|租|订阅|[签续](?=了?[0-9两二三四五])")
_FOR_A_WHILE = lazy_pattern(rf"(?:[0-9]|{CARDINAL}|[两二三四五六七八九十半])(?:{_LENGTH}|天| days)")
# A count of these says how large the occasion was. Any other counts things that each have a price.
_OF_AN_OCCASION = lazy_pattern(
    rf"{_LENGTH}| ?(?:个?(?:人|位|同事|客户|小时)|[名天晚夜次趟程顿站]|公里|张发票)"
    r"|(?: [a-z-]+)? (?:people|pax|staff|(?:person|guest|client|colleague|attendee|visitor|night|day|hour|minute|mile"
    rf"|receipt|invoice|time|trip|ride|way)s){R}"
)
_SEVERAL = lazy_pattern(
    rf"{L}(?:several|a few|dozens?|a couple of)(?: of)?(?: [a-z-]+)?(?={PLURAL})"
    rf"|(?:几|若干|各[一1]|每人[一1])(?={CLASSIFIER})|[买要来订][俩仨]"
)
_YEARS_OR_WEEKS = lazy_pattern(" ?个?(?:年|季度|周|星期)|-")
_UNITS_OF_TIME = ("year|annual|yr|年", "quarter|季", "month|pcm|月", "week|周|星期", r"(?<![a-z])da(?:y|ily)|天")
_BOUGHT = lazy_pattern(rf"(?:[,;。] ?|[买订要]了?|{L}(?:bought|ordered|got) )$")
_SPENT = lazy_pattern(rf"{L}(?:spent|paid|bought|claim\w*|reimburs\w+){R}|[花付买]了|垫|报销")
_FOR_ONE_BEFORE = lazy_pattern(
    rf"(?:{L}at|s of|@|{L}one (?:\w+ )?(?:costs?|is|was)) ?$|一{CLASSIFIER}[{HAN}]{{0,6}} ?$"
)
_FOR_ONE_AFTER = lazy_pattern(rf" for one{R}|{PLURAL}")
_COUNT_BEFORE = lazy_pattern(
    rf"(?<![0-9a-z:.,/#-])(?P<number>[0-9]{{1,3}}|{CARDINAL}|several|few|dozen|both|(?:couple|pair) of)(?: lots of)? $"
)
_COUNT_AFTER = lazy_pattern(rf"(?:[2-9两三四五六七八九十]|[0-9]{{2}})(?!个?人|位){CLASSIFIER}")
_COUNT_LABEL = lazy_pattern(rf"(?:{_QUANTITY}|{L}(?:split|shared|divided)(?: \w+)? (?:between|among|amongst|by) )$")
_COUNTED_AFTER = lazy_pattern(rf"{_LENGTH}| of (?:us|them){R}")
DINERS = lazy_pattern(r"\b(?:breakfast|lunch|dinner|meal|table|room|taxi|cab) for $")
_TOTAL_BEFORE = lazy_pattern(
    rf"(?:{L}(?:total\w*|altogether)(?: of| is| was| cost)?|[共计]|总[价额]|总?预算|总(?:金额|费用)"
    rf"|{L}budget(?: of| is)?)(?:花了?|[是为])?[ :=]*$|= ?$"
)
_TOTAL_AFTER = lazy_pattern(rf",? \(?(?:(?:in )?total|altogether|in all|for (?:both|all|the lot)){R}")


def is_bounded(text: str, start: int, end: int) -> bool:
    """Whether the figure is a limit or a guess: up to 50, 50左右."""
    before, after = text_beside(text, start, end)
    return bool(_BOUND_BEFORE.search(before) or _BOUND_AFTER.match(after))


def is_unfinished(text: str, end: int) -> bool:
    """Whether the figure goes on in words that its reader did not take: 2 lakh, "2 hundred and fifty"."""
    more = _MORE_IN_WORDS.match(text, end)
    # In "£40 two tickets" the second number counts something.
    following = more["next"] if more else None
    is_count = following and not (following in ENGLISH or following in _SMALL_CHANGE or called(following))
    return bool(_SCALE.match(text, end) or (more and not is_count))


def is_in_a_sum(text: str, start: int, end: int) -> bool:
    """Whether something is still to be done to the figure: half of 50, 50 plus tax, 50^2, 50-60."""
    before, after = text_beside(text, start, end)
    if _SUM_BEFORE.search(before) or _SUM_AFTER.match(after):
        return True
    if re.search(r"[0-9] ?[-~+到至点/] ?$|几$", before) or re.match(r" ?[-~] ?[0-9]", after):
        return True
    return _is_operator(before[-1:], but="=|>+") or _is_operator(after.lstrip()[:1], but="=|~")


def _is_operator(character: str, *, but: str) -> bool:
    if not character or character in but or character in "0123456789":
        return False
    return character in _MARKS or unicodedata.category(character) in ("Sm", "Nd", "No")


def counts_in(text: str) -> list[Decimal]:
    """Every count of several things: 3台, "two tickets", x4."""
    # Three years of warranty count nothing that is paid for by the year.
    recurs = _RECURRING.search(text) or re.search(rf"[每/]|一[年周]|{L}(?:per|a|each) (?:year|month|week)", text)
    counts = (
        _count(match) for match in _COUNT.finditer(text) if recurs or not _YEARS_OR_WEEKS.match(text, match.end())
    )
    return [count for count in counts if count and count > 1]


def _count(match: re.Match[str]) -> Decimal | None:
    written = match["times"] or match["lots"] or match["spelled"] or match["quantity"] or match["number"]
    return Decimal(2) if match["twice"] else value_of_count(written)


def value_of_count(written: str) -> Decimal | None:
    return Decimal(count_of(written)) if re.fullmatch(CARDINAL, written) else number_of(written)


def goods_in(text: str) -> list[int]:
    """Where several things are counted that each have a price: 3台, "two monitors", but not nights or guests."""
    counted = [match for match in _COUNT.finditer(text) if (_count(match) or 0) > 1 and not match["twice"]]
    several = [*counted, *_SEVERAL.finditer(text)]
    return [match.start() for match in several if not _OF_AN_OCCASION.match(text, match.end())]


def is_a_count(text: str, start: int, end: int, *, priced: bool) -> bool:
    """Whether the words around a bare number make a count of it: "qty 3", "split by 4", or "need 3" beside a price."""
    if priced and re.search(f"{_WANTED}$", text[:start]) and text[end : end + 1] in ",.;":
        return True
    return bool(_COUNT_LABEL.search(text, max(0, start - 24), start) or _COUNTED_AFTER.match(text, end))


def count_before(text: str, start: int) -> re.Match[str] | None:
    """The "two" of "two £50 receipts"."""
    count = _COUNT_BEFORE.search(text, max(0, start - 24), start)
    is_plural = count and count["number"] not in ("1", "one")
    return count if count and is_plural and not DINERS.search(text, max(0, count.start() - 16), count.start()) else None


def is_per_unit(text: str, start: int, end: int) -> bool:
    """Whether words that touch the figure say that it is for one of something: 50 a night, 每人50, 50 x 3."""
    before, after = text_beside(text, start, end)
    return bool(_PER_AFTER.match(after) or _PER_BEFORE.search(before))


def is_rate(text: str, start: int, end: int, *, has_counts: bool) -> bool:
    """Whether a sum of money may be the price of one thing among several."""
    if is_per_unit(text, start, end):
        return True
    if is_total(text, start, end):
        return False
    before, after = clause_beside(text, start, end)
    if _EACH.search(f"{before} {after}") or count_before(text, start) or _COUNT_AFTER.match(after):
        return True
    # 3台45000元的示波器 describes the thing by its price.
    describes = after.startswith("的") and bool(counts_in(f"{before} {after}"))
    for_one = _FOR_ONE_BEFORE.search(before) or _FOR_ONE_AFTER.match(after)
    return has_counts and bool(describes or for_one or _SHARED_OUT.search(text))


def may_be_for_one(text: str, start: int, end: int, goods: list[int], *, is_spent: bool) -> bool:
    """Whether a plain price may be that of one month or one thing, where several are wanted.

    `goods` comes from `goods_in`. What was spent is said as a total, unless the count comes as an afterthought.
    """
    if is_total(text, start, end):
        return False
    is_spent = is_spent or bool(_SPENT.search(text))
    if _FOR_A_WHILE.search(text) and (_RECURRING.search(text) or (not is_spent and _RENTED.search(text))):
        return True
    before, after = clause_beside(text, start, end)
    later = (place for place in goods if place >= end + len(after))
    if any(not is_spent or _BOUGHT.search(text, max(0, place - 12), place) for place in later):
        return True
    # "2 monitors for £300" and "£300 for 2 monitors" price them together.
    is_together = after.startswith(" for ") or (before.endswith(" for ") and all(place < start for place in goods))
    return bool(goods) and not (is_spent or is_together)


def is_recurring(text: str, start: int, end: int) -> bool:
    """Whether the clause of a sum says that it is paid again and again: "monthly fee £50", 年费2万."""
    return bool(_RECURRING.search(" ".join(clause_beside(text, start, end)))) and not is_total(text, start, end)


def is_total(text: str, start: int, end: int) -> bool:
    return bool(_TOTAL_BEFORE.search(text, max(0, start - 24), start) or _TOTAL_AFTER.match(text, end))


def multiplier(text: str, start: int, counts: list[Decimal]) -> Decimal | None:
    """What a rate is to be multiplied by, if only one count is in question."""
    # A price by the month is not multiplied by a count of years.
    if sum(bool(re.search(unit, text)) for unit in _UNITS_OF_TIME) > 1:
        return None
    before = count_before(text, start)
    candidates = {value_of_count(before["number"])} if before else set(counts)
    return candidates.pop() if len(candidates) == 1 else None
