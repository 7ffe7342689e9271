"""The words by which people speak of a workflow, as its title and its phrases show them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from config.workflows import Workflow
from engine.nlp import everyday
from engine.nlp.fillers import is_filler
from engine.orchestrator.routing.masking import plain

# The share of a workflow's phrases, in the word's own script, that must have a word of its title, or any other word.
_TITLE_SHARE, _OTHER_SHARE = 0.3, 0.4
# How much of a word's use, over all workflows, must be one workflow's.
_OWN_USE = 0.8
# With fewer Chinese phrases, every character of a title would seem to name its workflow.
_ENOUGH_FOR_CHARACTERS = 20
_PLURAL = re.compile(r"(?<=\w\w[^s])s$")


def words_of(text: str) -> set[str]:
    """English words in the singular, and Chinese characters alone and in pairs."""
    runs = re.findall(f"[{everyday.HAN}]+", text)
    chinese = [word for run in runs for word in (*run, *map("".join, pairwise(run)))]
    return {*chinese, *(_PLURAL.sub("", word) for word in re.findall("[a-z]{2,}", text))}


def naming_words(workflows: Mapping[str, Workflow], phrases: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The workflow that each word names. `phrases` are masked, and have the titles among them."""
    words = {name: list(map(words_of, texts)) for name, texts in phrases.items()}
    shares = {name: _shares(sentences) for name, sentences in words.items()}
    use: dict[str, float] = defaultdict(float)
    for own in shares.values():
        for word, share in own.items():
            use[word] += share
    return {
        word: name
        for name, workflow in workflows.items()
        for word in sorted(_common_words(workflow, words[name], shares[name]))
        if shares[name][word] >= _OWN_USE * use[word]
    }


def _shares(sentences: Sequence[set[str]]) -> dict[str, float]:
    counts = Counter(word for words in sentences for word in words)
    in_script = Counter(is_latin for words in sentences for is_latin in set(map(str.isascii, words)))
    return {word: count / in_script[word.isascii()] for word, count in counts.items()}


def _common_words(workflow: Workflow, sentences: Sequence[set[str]], shares: Mapping[str, float]) -> Iterator[str]:
    title = words_of(plain(" / ".join(workflow.title.variants.values())))
    in_chinese = sum(not all(map(str.isascii, words)) for words in sentences)
    for word, share in shares.items():
        if share < _TITLE_SHARE or _is_everyday(word):
            continue
        if word in title:
            is_name = len(word) > 1 or in_chinese >= _ENOUGH_FOR_CHARACTERS
        elif workflow.keywords or len(word) == 1 or is_filler(word):
            # Where its owner has said which words name it, no others are guessed.
            is_name = False
        else:
            is_name = share >= _OTHER_SHARE and sum(word in words for words in sentences) > 1
        if is_name:
            yield word


def _is_everyday(word: str) -> bool:
    return word in everyday.ENGLISH or not everyday.CHINESE.sub("", word)
