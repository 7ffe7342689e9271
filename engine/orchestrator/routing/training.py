"""What the router learns from a workspace's phrases, and keeping that between commands."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from config.cache import Cache
from config.phrases import Phrase
from config.workflows import Workflow
from engine import nlp
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.classifier import Classifier, Example
from engine.nlp.embeddings import Embedder
from engine.nlp.fillers import without_courtesy
from engine.nlp.vector_cache import Vectors
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.routing.keywords import Keywords
from engine.orchestrator.routing.masking import MONEY, Masker, plain
from engine.orchestrator.routing.topics import TopicWords, topic_words

NO_JOB = ""
# A workflow with a sum of money in this share of its phrases has a use for one.
_MONEY_SHARE = 0.1

# With these to compare against, even a workspace with one workflow can tell a request from chatter.
_CHATTER = (
    "hello|hi there|good morning|thanks a lot|ok|bye|who are you?|what can you do?|help|tell me a joke"
    "|what time is it?|what's the weather like today?|how are you?|I have a question|is anyone there?"
    "|my laptop is broken|I can't log in|where is the meeting?|see you at 3|I need some help with this"
    "|can you do something for me please|I want to know more|how does this work?|that was for yesterday"
    "|你好|在吗|早上好|谢谢|好的|再见|你是谁|你能做什么|帮助|讲个笑话|现在几点|今天天气怎么样|我有个问题"
    "|电脑坏了|登录不了|会议在哪里开|3点见|帮我看一下|我想了解一下|这个怎么用|昨天的事怎么样了|辛苦了"
)


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    topic_words: TopicWords
    # The workflows that have a use for a sum of money.
    taking_money: list[str]

    def to_bytes(self) -> bytes:
        return json.dumps([vars(self.topic_words), self.taking_money]).encode() + b"\n" + self.classifier.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        line, _, classifier = content.partition(b"\n")
        words, taking_money = json.loads(line)
        return cls(Classifier.from_bytes(classifier), TopicWords(**words), taking_money)


@dataclass(frozen=True)
class Trainer:
    workflows: Mapping[str, Workflow]
    phrases: Mapping[str, Sequence[Phrase]]
    learned: Mapping[str, Sequence[str]]
    masker: Masker
    keywords: Keywords
    embedder: Embedder | None

    def trained(self, cache: Cache | None) -> Trained:
        # Learned examples are people's own words, so nothing that is derived from them goes to disk.
        if cache is None or any(self.learned.values()):
            return self.train()
        model = self.embedder.fingerprint() if self.embedder else b""
        # Two files, since `errand init` and `errand check` may go without the model that a server uses.
        name, inputs = "router-embeddings" if model else "router", _code_digest() + model + self.material()
        if stored := cache.read(name, inputs):
            return Trained.from_bytes(stored)
        trained = self.train()
        cache.write(name, inputs, trained.to_bytes())
        return trained

    def material(self) -> bytes:
        """Everything in the workspace that training reads."""
        workflows = [
            (name, self._wanted(name), self._unwanted(name), job.not_examples, job.keywords, _has_a_sum(job))
            for name, job in self.workflows.items()
        ]
        return json.dumps([workflows, [(term.words, name) for term, name in self.masker.class_of.items()]]).encode()

    def train(self) -> Trained:
        written = list(self._written())
        learned = [Example(plain(phrase), name) for name, phrases in self.learned.items() for phrase in phrases]
        vectors = self._embedded([example.text for example in written], [example.text for example in learned])
        masked = [replace(one, text=self.masker.masked(without_courtesy(one.text))) for one in written + learned]
        texts: dict[str, list[str]] = {name: [] for name in (NO_JOB, *self.workflows)}
        for example in masked[: len(written)]:
            texts[example.label].append(example.text)
        del texts[NO_JOB]
        taking_money = [
            name
            for name, own in texts.items()
            if _has_a_sum(self.workflows[name]) or sum(MONEY in text for text in own) >= _MONEY_SHARE * len(own)
        ]
        return Trained(Classifier.train(masked, vectors), topic_words(self.workflows, texts), taking_money)

    def _written(self) -> Iterator[Example]:
        yield from (Example(plain(phrase), NO_JOB, gives_way=True) for phrase in _CHATTER.split("|"))
        for name in self.workflows:
            yield from (Example(plain(phrase), name) for phrase in self._wanted(name))
            ruled_out = [Example(plain(phrase), NO_JOB) for phrase in self.workflows[name].not_examples]
            ruled_out += [Example(plain(phrase), NO_JOB, against=name) for phrase in self._unwanted(name)]
            yield from (example for example in ruled_out if not self._asks_for_another(example.text, name))

    def _wanted(self, name: str) -> list[str]:
        workflow = self.workflows[name]
        titles = filter(None, dict.fromkeys(workflow.title.variants.values()))
        return [*workflow.examples, *titles, *(one.text for one in self.phrases.get(name, ()) if not one.is_unwanted)]

    def _unwanted(self, name: str) -> list[str]:
        return [phrase.text for phrase in self.phrases.get(name, ()) if phrase.is_unwanted]

    def _asks_for_another(self, phrase: str, name: str) -> bool:
        """What was ruled out for one workflow must not hold back another that was added later."""
        named = self.keywords.named_in(phrase)
        return bool(named) and name not in named and read_act(phrase).act == Act.REQUEST

    def _embedded(self, written: Sequence[str], learned: Sequence[str]) -> Vectors | None:
        if self.embedder is None or (vectors := self.embedder.embed_examples(written)) is None:
            return None
        private = self.embedder.embed(learned) if learned else None
        return vectors if private is None else np.vstack([vectors, private])


def _has_a_sum(workflow: Workflow) -> bool:
    return any(type_of(spec).receipt_part == "amount" for spec in workflow.inputs.values())


@cache
def _code_digest() -> bytes:
    """Of the code that reads the phrases, so that an upgrade trains the router again."""
    files = sorted([*Path(nlp.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
