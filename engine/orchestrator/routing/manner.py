"""The way in which a workflow is asked for, as the acts of its examples show it."""

import math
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
    # Each act's mean probability among the examples.
    mixture: dict[Act, float]

    @classmethod
    def of(cls, examples: Collection[str]) -> Self:
        readings = list(map(read_act, examples))
        plainness = float(np.quantile([acts.of(Act.REQUEST) for acts in readings], 0.25))
        mixture = {act: sum(acts.of(act) for acts in readings) / len(readings) for act in Act}
        return cls(usual_acts(examples), plainness, mixture)

    def asked_for_by(self, acts: Acts, *, by_news: bool = True) -> float:
        """How likely the message is to be a request, or else of a kind that is usual here."""
        return sum(acts.of(act) * share for act, share in self.usual.items() if by_news or act != Act.REMARK)

    def overlap(self, acts: Acts) -> float:
        """From 0, for a plain question where all examples are requests, to 1 where it is mixed just as they are."""
        return sum(math.sqrt(acts.of(act) * share) for act, share in self.mixture.items())
