"""What a question is about: its words, less those that any question could have."""

import re
from collections.abc import Collection, Iterable

from rapidfuzz.distance import OSA

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.spans import normalise

_ENGLISH = frozenset(
    """
    a an the this that these those my me mine our us we i im ive id myself you your it its there here s ve d ll m re
    is are was be been am do does have has got will would can could may might should must shall
    of on in at to for with from as and or so but if then also too just any some all about up by
    what whats which much many please pls plz kindly hi hello hey hiya morning afternoon thanks thank thx cheers
    ok okay oh um hmm well btw sorry quick quickly question wondering wonder curious know like want wanted wanna need
    tell show give let see check find out look looks looking remind ask asking idea help
    currently current right now moment exactly actually really roughly again anyway altogether total usually normally
    """.split()  # noqa: SIM905
)
_CHINESE_WORDS = """
    你好 您好 请问 问一下 问下 想问 咨询 麻烦 谢谢 多谢 帮忙 告诉 知道 了解 查询 查看 一下 现在 目前 当前 到底 究竟
    通常 多少 什么 哪些 哪个 有没有 是不是 是否 能不能 可不可以 可以 需不需要 需要 应该 必须 我们 咱们 自己 本人
    大概 一般 一共 总共 分别 各种 情况 来着 对了 顺便 如果 的话 这边 这个 那个 一个 各类
"""
_CHINESE = lazy_pattern(
    "|".join(
        [
            *_CHINESE_WORDS.split(),
            "[我俺咱你您的了吗呢啊呀吧么哈哦嘛啦哇呐噢嗯还有是请查看下个几帮能想要得给都也就那和与及或啥各]",
            "[不没](?![^\\W\\d])",
        ]
    )
)
_WORD = lazy_pattern(rf"[{HAN}]|[^\W_{HAN}]+")
_ENDING = lazy_pattern(r"(?<=[a-z]{3})(?:ings?|ed|es|(?<!s)s|e)$")
# Shorter words have too many neighbours that are words themselves.
_SHORTEST_RESPELT = 5


def content_words(text: str) -> list[str]:
    """Of normalised text: the stems of its words, in order. Each Chinese character counts as a word."""
    words = _WORD.findall(_CHINESE.sub(" ", text))
    return [_ENDING.sub("", word) for word in words if word not in _ENGLISH]


def vocabulary_of(phrases: Iterable[str]) -> set[str]:
    return {word for phrase in phrases for word in content_words(normalise(phrase))}


def respelt(text: str, known: Collection[str]) -> str:
    """Normalised text, with each word that is one slip away from a known one put right: "balence"."""

    def meant(match: re.Match[str]) -> str:
        typed = match[0]
        if typed in known or typed in _ENGLISH:
            return typed
        alike = (word for word in known if word[0] == typed[0] and len(word) > _SHORTEST_RESPELT)
        return next((word for word in alike if OSA.distance(typed, word, score_cutoff=1) == 1), typed)

    return re.sub(f"[a-z]{{{_SHORTEST_RESPELT},}}", meant, text)
