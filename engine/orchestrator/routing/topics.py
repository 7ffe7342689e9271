"""The words by which people speak of a workflow, as its title and its phrases show them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from config.lazy import lazy_pattern
from config.workflows import Workflow
from engine.nlp import everyday
from engine.nlp.fillers import is_filler
from engine.orchestrator.routing.masking import plain, without_tags

# The share of a workflow's phrases, in the word's own script, that must have a word which names it, or hints at it.
_NAMING_SHARE, _HINTING_SHARE = 0.3, 0.1
# How much of a word's use, over all workflows, must be one workflow's.
_OWN_USE = 0.75
_ENDING = lazy_pattern(r"(?<=\w\w[^s])(?:ing|ed|e?s|e)$")
# What a question about any workflow is made of.
_ASKING = frozenset(
    """
    how what what's where where's who's why much many long left still yet already ever far about through
    approve approves approved approval approver sign signs rejected declined stuck waiting pending done status
    submitted requests requested apply application anything something book booked days hours policy rules allowed
    """.split()  # noqa: SIM905
)
_ASKING_IN_CHINESE = lazy_pattern(
    "多少|多久|怎么样?|如何|为什么|什么|时候|哪[里儿些个一]?|审批|批准|签字|驳回|进度|状态|政策|规定|标准|情况|[谁啥咋几剩批过提找步]"
)


@dataclass(frozen=True)
class TopicWords:
    """Each word has the workflow that it belongs to."""

    # These say by themselves what a sentence is about.
    naming: dict[str, str]
    # These only bear likeness out, as the 室 of 会议室 does.
    hinting: dict[str, str]


def subject_of(text: str) -> str:
    """A question without the words that make it one, by which it would resemble any workflow that is asked for so."""
    text = everyday.CHINESE.sub(" ", _ASKING_IN_CHINESE.sub(" ", text))
    return re.sub("[a-z']+", lambda word: "" if _says_nothing(word[0]) else word[0], text)


def words_of(masked: str) -> set[str]:
    """The stems of the English words of its subject, and its Chinese characters alone and in pairs."""
    subject = subject_of(without_tags(masked))
    runs = re.findall(f"[{everyday.HAN}]+", subject)
    chinese = [word for run in runs for word in (*run, *map("".join, pairwise(run)))]
    return {*chinese, *(_ENDING.sub("", word) for word in re.findall("[a-z]{2,}", subject))}


def topic_words(workflows: Mapping[str, Workflow], phrases: Mapping[str, Sequence[str]]) -> TopicWords:
    """`phrases` are masked, and have the titles among them."""
    counts = {name: Counter(word for text in texts for word in words_of(text)) for name, texts in phrases.items()}
    shares = {name: _shares(counts[name], texts) for name, texts in phrases.items()}
    use: dict[str, float] = defaultdict(float)
    for own in shares.values():
        for word, share in own.items():
            use[word] += share
    found = TopicWords({}, {})
    for name, workflow in workflows.items():
        title = words_of(plain(" / ".join(workflow.title.variants.values())))
        for word, share in sorted(shares[name].items()):
            if share < max(_HINTING_SHARE, _OWN_USE * use[word]) or (counts[name][word] < 2 and word not in title):
                continue
            found.hinting[word] = name
            # Where its owner has said which words name it, none are guessed beyond its title.
            if share >= _NAMING_SHARE and len(word) > 1 and (word in title or not workflow.keywords):
                found.naming[word] = name
    return found


def _shares(counts: Mapping[str, int], texts: Sequence[str]) -> dict[str, float]:
    chinese = sum(bool(re.search(f"[{everyday.HAN}]", text)) for text in texts)
    return {
        word: count / max(count, len(texts) - chinese if word.isascii() else chinese) for word, count in counts.items()
    }


def _says_nothing(word: str) -> bool:
    return word in _ASKING or (word in everyday.ENGLISH and is_filler(word))
