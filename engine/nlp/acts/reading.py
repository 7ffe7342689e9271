"""Telling a message's act, by a model that is trained on the phrases beside this file.

The trained model is shipped, so that no command waits for it. After an edit to the phrases it is trained again on
first use, and `model.cache` is to be committed with them.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from config.cache import Cache
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.everyday import HAN
from engine.nlp.fillers import ASKING, says_something
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.linear import Features, LinearModel
from engine.nlp.spans import normalise

_HERE = Path(__file__).parent
_TOKEN = re.compile(r"[a-z]+|0|[^\W\d_]|[?£$¥€]")
_CLAUSE = re.compile(rf"(?:[^,.，。;；!！?？\n ]|[,.](?=\d)|(?<![{HAN}]) | (?![{HAN}]))+[?？]?")
_NUMBER = re.compile(r"\d[\d,.:]*")
# It turns margins into probabilities. Chosen by cross-validation; docs/evaluation.md has the method.
_SHARPNESS = 4.5
_EXPECTED = 6
_MOST_CLAUSES = 12
_USUAL_SHARE, _MOSTLY = 0.15, 0.5
# Its features stand for the code below, so that a change to that makes the stored model stale too.
_PROBE = "who's approving £1,200? 报销要谁批"


@dataclass(frozen=True)
class Acts:
    # The likeliest comes first.
    probabilities: dict[Act, float]

    @property
    def act(self) -> Act:
        return next(iter(self.probabilities))

    def of(self, *acts: Act) -> float:
        return sum(self.probabilities[act] for act in acts)

    def likeliest(self, among: Collection[Act]) -> Act:
        return next(act for act in self.probabilities if act in among)

    def expecting(self, *acts: Act) -> "Acts":
        """In a place where these are several times as common as elsewhere."""
        return self._weighed(acts, _EXPECTED)

    def at_the_start(self) -> "Acts":
        """Where nothing has been said that it could correct or go on from."""
        return self._weighed((Act.CORRECTION, Act.REPEAT, Act.FOLLOW_UP), 1 / _EXPECTED)

    def _weighed(self, acts: Collection[Act], weight: float) -> "Acts":
        odds = {act: likely * (weight if act in acts else 1) for act, likely in self.probabilities.items()}
        return Acts({act: odds[act] / sum(odds.values()) for act in sorted(odds, key=odds.__getitem__, reverse=True)})

    @property
    def asks(self) -> float:
        """How likely it is to be a question of any kind."""
        return self.of(*QUESTIONS)


@lru_cache(maxsize=1024)
def read_act(text: str) -> Acts:
    model = _model()
    odds = np.exp(_SHARPNESS * model.margins(features_of(text)))
    return Acts({Act(model.labels[at]): float(odds[at] / odds.sum()) for at in np.argsort(-odds, kind="stable")})


def is_question(text: str) -> bool:
    """For words that may be an answer or a correction. A bare topic is then no question, though it is one elsewhere."""
    return read_act(text).asks >= (0.4 if is_worded_as_question(text) else 0.85)


def usual_acts(examples: Collection[str]) -> dict[Act, float]:
    """How far each act counts as asking for a job with these examples, from 0 to 1."""
    readings = [read_act(example) for example in examples]
    shares = {act: sum(acts.of(act) for acts in readings) / len(readings) for act in Act}
    usual = {act: min(1, share / _USUAL_SHARE) ** 2 for act, share in shares.items()}
    # A few examples do not show which kinds of question will be used.
    if sum(shares[act] for act in QUESTIONS) >= _MOSTLY:
        usual |= dict.fromkeys(QUESTIONS, 1)
    return usual | {Act.REQUEST: 1}


def is_a_bare_topic(text: str) -> bool:
    """Three words or fewer, counting two Chinese characters as one."""
    return len(re.findall(r"[a-z0-9]+|\w\w?", normalise(text))) <= 3


def clauses_of(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE.findall(text) if clause.strip()]


def without_chatter(text: str) -> str:
    """The message less the clauses that only greet, thank or remark. All of it, if it has no others."""
    clauses = clauses_of(text)
    kept = [clause for clause in clauses if read_act(clause).of(Act.REMARK, Act.GREETING, Act.THANKS) < 0.5]
    return ", ".join(kept) if 0 < len(kept) < len(clauses) else text


def point_of(text: str, *acts: Act) -> str:
    """The clause that is likeliest to be one of these, if that is likelier than for the whole message."""
    return max([text, *clauses_of(text)[:_MOST_CLAUSES]], key=lambda words: read_act(words).of(*acts))


def question_in(text: str) -> str | None:
    """The clause that surely asks something, if it says what about: "how do I do that?" leans on the others."""
    point = point_of(text, *QUESTIONS)
    asks = read_act(point).asks >= 0.85 and (point == text or is_worded_as_question(point))
    return point if asks and says_something(normalise(point), ASKING) else None


def features_of(text: str) -> Features:
    tokens, asks = _tokens(text), is_worded_as_question(text)
    # Pieces of words carry over to other endings, and to slips.
    pieces = (f"#{f'<{word}>'[at : at + 4]}" for word in tokens if len(word) > 3 for at in range(len(word) - 1))
    length = len(tokens).bit_length()
    # A word means something else in a question.
    by_form = (f"{asks} {feature}" for feature in ["", length, *dict.fromkeys(tokens)])
    features = Counter([*tokens, *_pairs(["^", *tokens, "$"]), *pieces, *by_form, f"length {length}"])
    clauses = list(filter(None, map(_tokens, _CLAUSE.findall(text))))
    for words in clauses:
        features.update([f"({words[0]}", f"({words[:2]}", f"){words[-1]}", f"){words[-2:]}"])
    # The point of a chatty message comes first or last.
    for first, last in zip(clauses[:1], clauses[-1:], strict=True):
        features.update(f"<{words}" for words in [*first, *_pairs([*first, "$"])])
        features.update(f">{words}" for words in [*last, *_pairs(["^", *last])])
    return features


def _pairs(tokens: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(tokens)))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_NUMBER.sub("0", re.sub("['’]", "", normalise(text))))


def phrases() -> dict[Act, list[str]]:
    return {act: (_HERE / "phrases" / f"{act}.txt").read_text(encoding="utf-8").splitlines() for act in Act}


def train(examples: dict[Act, list[str]]) -> LinearModel:
    texts = [features_of(text) for texts in examples.values() for text in texts]
    return LinearModel.train(texts, [act.value for act, texts in examples.items() for _ in texts], at_least=2)


@cache
def _model() -> LinearModel:
    written = b"\0".join((_HERE / "phrases" / f"{act}.txt").read_bytes() for act in Act)
    inputs = written + repr(features_of(_PROBE)).encode()
    if stored := Cache(_HERE).read("model", inputs):
        return LinearModel.from_bytes(stored)
    model = train(phrases())
    Cache(_HERE).write("model", inputs, model.to_bytes())
    return model
