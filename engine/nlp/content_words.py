"""Every word of a question that could make it another question.

Few words are left out, since here "last", "next" and "when" all matter.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from rapidfuzz.distance import OSA

from config.lazy import lazy_pattern
from config.workflows import Workflow
from engine.nlp.everyday import ENGLISH, HAN
from engine.nlp.spans import normalise
from engine.nlp.spelled import WHOLE

_WORD = lazy_pattern(rf"[{HAN}]|[^\W_{HAN}]+")
_NUMBER = lazy_pattern(WHOLE)
_ENDING = lazy_pattern(r"(?<=[a-z]{3})(?:ings?|ed|es|(?<!s)s|e)$")
# At the end of a clause these only make it a question.
_OR_NOT = lazy_pattern(r"(?:[不没]|\bor not)(?![^\W\d]| [a-z])")
# Shorter words have too many neighbours that are words themselves, so in them only a swap of two letters is mended.
_SHORTEST_RESPELT = 5


class Fillers:
    """Words that say nothing, written with spaces between them."""

    def __init__(self, words: str) -> None:
        self.words = words

    def __contains__(self, word: str) -> bool:
        return word in self._english

    def others_in(self, text: str) -> list[str]:
        """The stems of the other words of normalised text, in order. Each Chinese character counts as a word."""
        words = _WORD.findall(_OR_NOT.sub(" ", self._chinese.sub(" ", text)))
        return [stem(word) for word in words if word not in self._english]

    def phrases_in(self, text: str) -> list[str]:
        """The other words as they are written. Chinese characters that stand together are one."""
        words = re.findall(rf"[{HAN}]+|[^\W_{HAN}]+(?:[-_.][0-9a-z]+)*", _OR_NOT.sub(" ", self._chinese.sub(" ", text)))
        return [word for word in words if not all(part in self._english for part in word.split("-"))]

    @cached_property
    def _english(self) -> frozenset[str]:
        return frozenset(filter(str.isascii, self.words.split()))

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        words = (word for word in self.words.split() if not word.isascii())
        return re.compile("|".join(sorted(words, key=len, reverse=True)))


OF_ANY_QUESTION = Fillers(
    """
    a an the this that these those my me mine our us we i im ive id myself you u your it its there here s ve d ll m re
    is are was be been am do does have has got will would can could may might should must shall
    of on in at to for with from as and or so but if then also too just any some all about up by yet only wise
    what whats which much many please pls plz kindly hi hello hey hiya morning afternoon thanks thank thx cheers mate
    ok okay oh um hmm well btw sorry quick quickly question q one wondering wonder curious know like want wanted wanna
    need tell show give let see check checking double find out look looks looking remind ask asking idea help
    currently current right now moment exactly actually really roughly again anyway altogether total usually normally
    pull bring grab fetch view display lookup confirm remember sure forgot possible possibly maybe perhaps chance gimme
    situation rundown overview summary breakdown round around basically generally typically officially technically
    approx approximately presently atm rn ta ty yo guys folks errand bot lol dumb silly stupid random fyi ur r
    hav wat wot hang wait sec ah er erm ugh argh list first

    你好 您好 请问 问 咨询 麻烦 辛苦 不好意思 谢谢 多谢 帮忙 告诉 知道 了解 查询 一下 现在 目前 当前 到底 究竟 大概
    一般 通常 多少 什么 哪些 哪个 有没有 是不是 是否 能不能 可不可以 可以 需不需要 要不要 需要 应该 必须 我们 咱们
    自己 本人 个人 一共 总共 分别 各种 各类 情况 来着 对了 顺便 如果 的话 这边 这个 那个 一个 已经 确认 具体 早上好
    瞅 瞧 瞄 劳驾 请教 打扰 拜托 感谢 哈喽 在吗 助手 小助手 显示 记得 忘了 清楚 其实 反正 话说 所以 那么 大约 差不多
    那边 列出 列 首先 先 稍等 等等 等下 亲 嗨 喂 哎 诶 呃 嘞 咧 捏 呗 哒 滴 喔 哟 呦 咯
    我 俺 咱 你 您 的 了 吗 呢 啊 呀 吧 么 哈 哦 嘛 啦 哇 呐 噢 嗯 还 有 是 请 查 看 下 个 几 帮 能 想 要 得 给
    都 也 就 那 和 与 及 或 啥 各 只 多 早
    """
)


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def vocabulary_of(phrases: Iterable[str]) -> set[str]:
    return {word for phrase in phrases for word in OF_ANY_QUESTION.others_in(normalise(phrase))}


def spellings_of(workflows: Iterable[Workflow]) -> dict[str, None]:
    """The English words of their titles and keywords, in order."""
    names = (name for workflow in workflows for name in (workflow.title.en, *workflow.keywords))
    return dict.fromkeys(re.findall("[a-z]+", " ".join(names).lower()))


def _is_everyday(word: str) -> bool:
    """In any of its forms: "looked" is no slip for "locked", nor "three" for "there"."""
    return bool(_NUMBER.fullmatch(word)) or any(
        form in ENGLISH or form in OF_ANY_QUESTION for form in (word, stem(word))
    )


def respelt(text: str, known: Collection[str]) -> str:
    """Normalised text, with each word that is one slip away from a known one put right: "balence"."""

    def meant(match: re.Match[str]) -> str:
        typed = match[0]
        if typed in known or typed in OF_ANY_QUESTION or _is_everyday(typed):
            return typed
        if len(typed) <= _SHORTEST_RESPELT:
            swaps = (typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(1, len(typed) - 1))
            if swapped := next((word for word in swaps if word in known or word in OF_ANY_QUESTION), None):
                return swapped
        if len(typed) < _SHORTEST_RESPELT:
            return typed
        alike = (word for word in known if word[0] == typed[0] and len(word) > _SHORTEST_RESPELT)
        return next((word for word in alike if OSA.distance(typed, word, score_cutoff=1) == 1), typed)

    return re.sub("[a-z]{4,}", meant, text)
