"""The way in which a workflow is asked for, as the acts of its examples show it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.nlp.acts import Act
from engine.nlp.acts.reading import Acts, read_act, usual_acts


@dataclass(frozen=True)
class Manner:
    usual: dict[Act, float]
    # Three quarters of the examples are at least this likely to be requests. Acts were learnt from office talk, so it
    # is low for a job that is far from that, and for one that is asked for by questions.
    plainness: float
    # The examples' shares of requests, of questions and of all else.
    mixture: tuple[float, ...]

    @classmethod
    def of(cls, examples: Collection[str]) -> Self:
        mixtures = np.array([_mixture(read_act(example)) for example in examples])
        return cls(usual_acts(examples), float(np.quantile(mixtures[:, 0], 0.25)), tuple(mixtures.mean(axis=0)))

    def asked_for_by(self, acts: Acts) -> float:
        """How likely the message is to be a request, or else of a kind that is usual here."""
        return sum(acts.of(act) * share for act, share in self.usual.items())

    def overlap(self, text: str) -> float:
        """From 0, for a plain question where all examples are requests, to 1 where it is mixed just as they are."""
        return float(np.sqrt(np.multiply(_mixture(read_act(text)), self.mixture)).sum())


def _mixture(acts: Acts) -> tuple[float, float, float]:
    request = acts.of(Act.REQUEST)
    return request, acts.asks, max(0, 1 - request - acts.asks)
