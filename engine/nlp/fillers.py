"""Telling the words that say something from those that only frame a request."""

import re
from collections.abc import Collection

from config.lazy import lazy_pattern
from engine.nlp import everyday
from engine.nlp.everyday import HAN
from engine.nlp.spans import blank
from engine.nlp.terms import places_of

_REQUESTING = """
    book log apply report issue problem ticket question something anything quick possible plan planning hoping
    about around per via until till am pm return returning travel trip fly flew drive head leave visit move stay depart
    approve approval permission authorise authorize authorisation authorization usual yeah yep sure fine right
"""
# Everyday words that are something to say by themselves, as a reason or a problem.
_TELLING = "sign signs signed contract hire recruit team work working account invoice card tax kick setup staff"
ENGLISH = everyday.ENGLISH.union(_REQUESTING.split()).difference(_TELLING.split())
ASKING = "what who when where why how which much many long 什么 怎么 咋 啥 谁 哪 多少 多久 几 如何 请问 问".split()  # noqa: SIM905
_CHINESE_TELLING = lazy_pattern("开会|面试|招聘|签约|实习|汇报|报到|账号|系统|发票|微信|支付|开通")
_CHINESE = lazy_pattern(
    f"换[成为]|不是|[写说弄搞]错|审批|批准|本人|途经|故障|问题|工单|打算|希望|出发|前往|返回|一趟|老规矩|老样子|照旧|上一?[次回]|一样|"
    f"{everyday.CHINESE.pattern}|[趟提报单开得先回飞好嗯对改拟经障由望自]"
)
CORRECTS = lazy_pattern(
    r"\b(?:no|not|sorry|oops|actually|make|change|should|meant|instead)\b|不好意思|抱歉|不对|不是|错了|改|换[成为]|应该|其实"
)
_COURTESY = lazy_pattern(
    r"\b(?:please|pls|kindly|(?:can|could|would|will) you)\b"
    r"|(?:能不能|可不可以|能否|能|可以)?(?:麻烦你?|帮我|帮忙)|一下|(?:可以|好|行)吗"
)
_WORD = lazy_pattern(rf"[^\W_{HAN}]+")
_HAN = lazy_pattern(f"[{HAN}]")
_ENDING = lazy_pattern("(?:l?ing|l?ed|e?s|e)$")


def is_filler(word: str) -> bool:
    """Of one English word, in small letters, whatever its ending."""
    return word in ENGLISH or any(stem in ENGLISH for stem in _stems(word))


def says_something(text: str, known: Collection[str] = ()) -> bool:
    """Whether normalised text has more than fillers and the `known` words."""
    text = blank(text, places_of(known, text), " ")
    has_chinese = _CHINESE_TELLING.search(text) or _HAN.search(_CHINESE.sub(" ", text))
    return bool(has_chinese) or not all(map(is_filler, _WORD.findall(text)))


def without_courtesy(text: str) -> str:
    """Polite words fit every job, so in a short sentence they would drown the word that names one."""
    bare = _COURTESY.sub(" ", text)
    return text if bare == text else re.sub(r"吗\W*$", "", bare)


def _stems(word: str) -> tuple[str, ...]:
    stem = _ENDING.sub("", word)
    return (stem, f"{stem}e", f"{stem}l") if len(stem) > 2 and stem != word else ()
