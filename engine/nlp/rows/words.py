"""Which words of a row name the thing, and which only lead up to it or remark on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.numbers import CHINESE
from engine.nlp.rows.units import PRICED_BY, UNIT
from engine.nlp.spans import Span
from engine.nlp.terms import places_of
from engine.nlp.when.words import L, R

# What is blanked out of a row's text: another input's words, a price, a count, and another column's value.
FOREIGN, PRICE, COUNT, VALUE = "\0", "\1", "\2", "\3"
_AND = (
    rf"(?<![a-z-])(?:and|plus|as well as|along with|then)(?![a-z-])| [&+] |(?<=[{PRICE}{COUNT}{HAN})])\+|、"
    rf"|以及|还有|另外|外加|加上|(?<![饱柔温中缓调总共])和(?![田面])|[及跟与](?= ?[{PRICE}{COUNT}{VALUE}0-9])"
    rf"|(?<=[{PRICE}0-9])再?[加配](?= ?{COUNT})"
)
_FIGURES = f"[0-9{FOREIGN}{PRICE}{COUNT}]"
# Not that of "USB-C / HDMI", or of "£90 / night".
SLASH = rf"(?:(?<={_FIGURES}) / | / (?={_FIGURES}))(?!{PRICED_BY}|{UNIT}(?![{HAN}]))"
BREAK = lazy_pattern(
    rf"(?:(?:{_AND}|[;。!?]|,(?![0-9]{{3}}(?![0-9]))|(?<![0-9]),|\.(?= |$)|{SLASH}|:(?! ?[0-9{PRICE}])"
    rf"| so (?=(?:we |i )?(?:need|want|{COUNT}))) ?)+"
)
LISTS_ON = lazy_pattern(_AND)
_WANTS = lazy_pattern(
    rf"{L}(?:needs?|wants?|like|(?:get|grab|find)(?: me| us| hold of)?|add|buy|(?<!the )(?<!this )(?:re)?order"
    rf"|rent|borrow|requires?|(?:out|short) of(?! the)|low on|pick up|do with|(?:is|are|'re|'m) after"
    rf"|(?:look|ask)(?:ing)? for|in need of"
    rf"|(?:ord|buy|gett|need)(?:er)?ing){R}"
    r"|需要|想要|申请|添加|增加|[再还也]要|再[加来配]|买|下单|[购买]入|入手|[想得要需][添换订进补配入]"
    rf"|(?:[添换订进补配来搞弄要缺做]|(?<![复打调])[印整])(?= ?{COUNT})|缺少?(?![陷口货])"
    r"|(?:^|(?<=[我们 :]))要"
)
_OPENING = lazy_pattern(
    r"(?:[ :()\[\]=*•·>\-–—]|(?:the|some|of|for|to|in|at|on|an?|also|please|more|extra|i|we|it|they|these|those|them"
    rf"|each|are|is|was|were|be|will|request|following|items?)(?![a-z0-9-])"
    rf"|一?[下些](?![{HAN}]?[水载])|每{UNIT}(?:一{UNIT})?|[了的]|如下|以下|清单|单(?=[: ]|$))*"
)
_GOING = lazy_pattern("[去在到]了?")
_CLOSING = lazy_pattern(
    r"(?:[ :(\[=@×*\-–—]|(?<![a-z0-9-])(?:at|for|on|in|of|to|is|are|was|were|be|will|should|the|each|they|it"
    r"|about|around|roughly|approx|again|cost(?:s|ing)?|priced?|spent|paid|with|x)"
    r"|[的吧啊呢了都是各共约]|[花用]了|大[概约]|预计|左右|分别|价格|需?要"
    r"|[快都又]?(?:[没坏]|用完|不[行够]|不够用|该换)了)*$"
)
_REMARK = lazy_pattern(
    r"(?<![a-z-])(?:for(?= (?:the|our|my|us|me|an?|new|next|use|[0-9]+)\b| ?\0)"
    r"|to(?= (?:be|the|our|my|replace|go|use)\b)"
    r"|from|because|so|as|since|which|that|by|before|asap|please|urgent(?:ly)?|thanks?|on|under|against|via|due|needed"
    r"|charged?(?= (?:it|them|to)\b)|deliver(?:ed|y)?(?= (?:to|by|on|before)\b)|(?:in|ex)c(?:l|luding)?|respectively"
    r"|vat|tax|if|but|when|it's|they're|(?:would|could|can) you|out of|through)(?![a-z-])"
    r"|给|用[于来在]|因为|以便|走(?![线廊])|[记计算][到入在]|[送发寄]到"
    r"|急用|[加紧]急|尽快|麻烦|谢谢|不?含税|[从向找](?= ?\0)"
)
_AN_ORDER_FOR = lazy_pattern(rf"{L}(?:po|order|request|requisition|purchase) for ")
_VAGUE = (
    *("东西", "物品", "一批", "新", "stuff", "things", "items", "bits", "few", "ones", "replacement"),
    # Who named the price.
    *("报价", "商家", "厂家", "对方", "京东上", "京东", "淘宝上", "淘宝", "网上", "官网", "quote", "quoted", "online"),
)
AS_WELL = lazy_pattern(rf"也[^,;。]{{0,3}}[要得缺买换来]|{L}(?:(?:too|as well) ?$|some )")
# Before a verb, these say who wants the thing.
_PEOPLE = lazy_pattern("[我们咱]|(?:[组部室队边司]|老板|经理)$|能|可以|顺便|帮")
_FRAME = lazy_pattern(
    rf"{L}(?:each|following|respectively|plus|more|extra|well|against|under|charged?|roughly|approx){R}"
    r"|[记计算挂][到入在]|如下|以下|清单|分别|大[概约]|左右|以及|一些|[各共约挂]"
)
_FIGURE = (
    r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:[万千][0-9]?)?"
    rf"|(?<![{CHINESE}])[一二两三四五六七八九][十百千万][{CHINESE}]*"
)
_LAST_FIGURE = lazy_pattern(rf"(?:(?P<apart>^|[ :=–—-]* [:=–—-]* ?|[:=])|(?<=[{HAN}]))(?P<figure>{_FIGURE})$")
_MOST_FIGURES = 6
_PLURAL = lazy_pattern(r"[a-z]{2}(?<![siu])s$|mice$")


@dataclass(frozen=True)
class Name:
    # True after a verb such as "need", which makes a row of it though it has no figure.
    is_wanted: bool = False


@dataclass(frozen=True)
class Bare:
    """A figure that only its place explains."""

    words: str
    # True if it may be the end of the thing's name instead: iPhone 15, 小米14.
    may_be_a_model: bool = False


def is_lead_in(words: str, known: Collection[str]) -> bool:
    words = words.rstrip(" :")
    return (
        not says_something(words, known)
        or words.endswith((" -", " –", " —"))
        or any(verb.end == len(words) for verb in verbs_in(words, known))
    )


def says_more(words: str, known: Collection[str]) -> bool:
    """Whether words that gave no value should be named as unused."""
    words = _FRAME.sub(" ", _WANTS.sub(" ", words))
    return bool(re.search("vat|tax|税", words)) or says_something(words, (*known, *_VAGUE))


def name_in(text: str, start: int, end: int, known: Collection[str]) -> list[Span[Name | Bare]]:
    """Of some words between the other parts of a row: those that may name a thing, and the figures after them."""
    # An order is for the thing, where no count follows to name another.
    if COUNT not in text[start:] and (order := _AN_ORDER_FOR.search(text, start, end)):
        start = order.end()
    follows_count = text[:start].rstrip(" ").endswith(COUNT)
    # Some words are verbs only before a count, so one more character is looked at.
    verbs = [] if follows_count else verbs_in(text[start : end + 1], known)
    verbs = [verb for verb in verbs if start + verb.end <= end]
    if verbs and _is_named_first(text, start, end, verbs):
        end = start + min(verb.start for verb in verbs)
    else:
        start += max((verb.end for verb in verbs), default=0)
    if text[:start].endswith(VALUE) and (going := _GOING.match(text, start)):
        start = going.end()
    opening = _OPENING.match(text, start, end)
    remark = _REMARK.search(text, start, min(end + 2, len(text)))
    # "On Monday in Leeds" only begins like a remark.
    if remark and opening and remark[0] == "on" and remark.end() <= opening.end() and VALUE in text[end : end + 1]:
        remark = None
    end = min(end, remark.start()) if remark else end
    start = min(end, opening.end() if opening else start)
    end = _trimmed(text, start, end)
    figures: list[Span[Name | Bare]] = []
    words_end = end
    while len(figures) < _MOST_FIGURES and (last := _LAST_FIGURE.search(text[start:words_end])):
        before = text[start : start + last.start()]
        is_apart = last["apart"] is not None and (last["apart"] != " " or not before[-1:].isascii())
        is_a_sum = re.search(rf"[{CHINESE},]|\.[0-9]{{2}}$", last["figure"])
        may_be_a_model = not (is_apart or is_a_sum or _PLURAL.search(before) or before[-1:].isdigit())
        figures.insert(0, Span(start + last.start("figure"), words_end, Bare(last["figure"], may_be_a_model)))
        words_end = start + last.start()
    words = text[start:words_end]
    names_something = says_something(words, (*known, *_VAGUE)) or (follows_count and _is_one_noun(words, known))
    return [Span(start, words_end, Name(bool(verbs))), *figures] if names_something else figures


def _is_named_first(text: str, start: int, end: int, verbs: list[Span[object]]) -> bool:
    """As in 显示器买3台, where nothing follows the count, and in 鼠标也要."""
    words = text[start : start + min(verb.start for verb in verbs)]
    ends_with_verb = not text[start + max(verb.end for verb in verbs) : end].strip()
    is_count_last = re.match(rf"{COUNT}+ ?(?:$|[;({PRICE}{FOREIGN}])", text[end:]) or AS_WELL.search(text, start, end)
    return bool(ends_with_verb and is_count_last and not words.isascii() and not _PEOPLE.search(words))


def _is_one_noun(words: str, known: Collection[str]) -> bool:
    """After a count, "cards" or "tickets" is the thing itself."""
    return bool(_PLURAL.search(words)) and words not in (*_VAGUE, *known)


def _trimmed(text: str, start: int, end: int) -> int:
    closing = _CLOSING.search(text[start:end])
    end = start + closing.start() if closing else end
    is_unopened = text[start:end].endswith(")") and "(" not in text[start:end]
    return end - is_unopened


def verbs_in(words: str, known: Collection[str]) -> list[Span[object]]:
    return [*(Span(*hit.span(), None) for hit in _WANTS.finditer(words)), *places_of(known, words)]


def stem(word: str) -> str:
    irregular = {"mice": "mouse", "shelves": "shelf", "knives": "knife"}
    return re.sub("(?:ies|y|e?s|e)$", "", irregular.get(word, word))
