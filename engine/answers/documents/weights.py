"""How much each sign counts. `python -m tests.benchmarks.answer_weights` fits weights.json."""

import json
from functools import cache
from math import exp
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from engine.answers.documents.signs import Candidate, Signs

FILE = Path(__file__).with_name("weights.json")
# What the passages were found by. Across languages, the words say much less.
Method = Literal["words", "meaning", "translation"]
# Words alone are more easily misled, so they need this much better log odds to answer.
_CAUTION = 0.4


class Weights(NamedTuple):
    """Two logistic regressions."""

    choosing: Signs
    answering: Signs

    def merit_of(self, candidate: Candidate) -> float:
        """The difference between two is the log odds of one against the other."""
        return float(np.dot(candidate.signs, self.choosing))

    def confidence_in(self, candidate: Candidate) -> float:
        return 1 / (1 + exp(-np.dot(candidate.signs, self.answering)))


def name_of(method: Method, *, is_reranked: bool) -> str:
    return f"{method}, reranked" if is_reranked else method


@cache
def weights_for(method: Method, *, is_reranked: bool = False) -> Weights:
    fitted = json.loads(FILE.read_text("utf-8"))[name_of(method, is_reranked=is_reranked)]
    choosing, answering = Signs(**fitted["choosing"]), Signs(**fitted["answering"])
    return Weights(choosing, answering._replace(constant=answering.constant - _CAUTION * (method == "words")))
