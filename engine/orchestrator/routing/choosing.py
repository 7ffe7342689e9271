"""From what speaks for each workflow to a route: act on one, ask among a few, or refuse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from engine.nlp.classifier import Score

CHOICES = 3
# How many times as likely a keyword makes its workflow: alone, and with all that the workflow needs.
_KEYWORD, _IN_FULL = 5, 100
# Many phrases have taught most of that already.
_TAUGHT = 0.6
# For a workflow that has no use for the message's sum of money, when a likely one has.
_SUM_UNUSED = 0.3
_LIKELY = 0.1
# A favourite is this likely, and this many times as likely as any other reading.
_FAVOURITE, _LEAD = 0.3, 2.5


@dataclass(frozen=True)
class Thresholds:
    # For a workflow with few examples: its probability times the root of its `manner`.
    act_confidence: float
    # For what a question is about.
    topic_probability: float
    act_similarity: float
    # Of the choices together.
    ask_probability: float
    ask_similarity: float
    # Like enough to do without a keyword, where the workflow has some.
    sure_similarity: float
    # So like an example that keywords have no say.
    near_copy: float


# Chosen by cross-validation; docs/evaluation.md has the method.
LEXICAL = Thresholds(
    act_confidence=0.49,
    topic_probability=0.55,
    act_similarity=0.12,
    ask_probability=0.24,
    ask_similarity=0.06,
    sure_similarity=0.18,
    near_copy=0.4,
)
SEMANTIC = Thresholds(
    act_confidence=0.6,
    topic_probability=0.7,
    act_similarity=0.3,
    ask_probability=0.25,
    ask_similarity=0.2,
    sure_similarity=0.4,
    near_copy=0.55,
)


@dataclass(frozen=True)
class Route:
    outcome: Literal["act", "ask", "refuse"]
    workflows: list[str] = field(default_factory=list)
    # The likeliest workflows, whatever the outcome.
    ranking: list[Score] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Candidate:
    score: Score
    # With a keyword of its own in the message: the share of what it needs that the message gives.
    given: float | None
    has_keywords: bool
    # It has so many phrases that a favourite is nearly always right. With ten examples, one in three is not.
    is_well_taught: bool
    takes_the_sum: bool
    # How like its examples the message is in what it does: ordering, asking after, complaining. From 0 to 1.
    manner: float

    def times(self, factor: float) -> "Candidate":
        return replace(self, score=replace(self.score, probability=self.score.probability * factor))


def choose(candidates: Sequence[Candidate], no_job: Score | None, limits: Thresholds) -> Route:
    """`no_job` is the score of chatter and of the phrases that must start nothing, if it is among the likeliest."""
    unwanted = no_job.probability if no_job else 0
    if no_job and no_job.similarity >= limits.near_copy and unwanted > candidates[0].score.probability:
        candidates = [replace(candidate, given=None) for candidate in candidates]
    candidates = _by_manner(candidates)
    weights = _weights(candidates)
    total = 1 + sum(one.score.probability * (weight - 1) for one, weight in zip(candidates, weights, strict=True))
    weighed = [one.times(weight / total) for one, weight in zip(candidates, weights, strict=True)]
    best, *others = weighed = sorted(weighed, key=lambda one: -one.score.probability)[:CHOICES]
    ranking = [candidate.score for candidate in weighed]
    rival = max([unwanted / total, *(other.score.probability for other in others)])
    if _is_like_enough(best, limits) and _is_clear(best, rival, limits):
        return Route("act", [best.score.label], ranking)
    likely = [one.score for one in weighed if _is_worth_offering(one, limits)]
    if sum(score.probability for score in likely) < limits.ask_probability:
        return Route("refuse", [], ranking)
    if best.is_well_taught and _is_like_enough(best, limits):
        # Its only real rival was that nothing is asked for, which the message's act tells better.
        likely = [score for score in likely if _LEAD * score.probability >= best.score.probability]
    return Route("ask", [score.label for score in likely], ranking)


def _by_manner(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One job may be ordered and its neighbour asked after in much the same words, which few examples cannot teach."""
    few = [one for one in candidates if not one.is_well_taught]
    # Together they stay as likely as they were.
    mean = sum(one.score.probability * one.manner for one in few) / (sum(one.score.probability for one in few) or 1)
    return [one if one.is_well_taught or not mean else one.times(one.manner / mean) for one in candidates]


def _weights(candidates: Sequence[Candidate]) -> list[float]:
    """Details dilute likeness, so a long request is told by the word that names its job."""
    # The sum may be the point: "£12 for pizza during overtime".
    sum_counts = any(
        one.takes_the_sum and (one.given is not None or one.score.probability >= _LIKELY) for one in candidates
    )

    def weight_of(candidate: Candidate) -> float:
        if sum_counts and not candidate.takes_the_sum:
            return _SUM_UNUSED
        if candidate.given is None:
            return 1
        weight = _KEYWORD * math.pow(_IN_FULL / _KEYWORD, candidate.given)
        return math.pow(weight, _TAUGHT) if candidate.is_well_taught else weight

    return list(map(weight_of, candidates))


def _is_worth_offering(one: Candidate, limits: Thresholds) -> bool:
    # Among many phrases, a few are somewhat like anything.
    least = limits.act_similarity if one.is_well_taught else limits.ask_similarity
    return one.given is not None or one.score.similarity >= least


def _is_like_enough(best: Candidate, limits: Thresholds) -> bool:
    if best.given:
        return True
    lacks_a_keyword = best.has_keywords and best.given is None
    return best.score.similarity >= (limits.sure_similarity if lacks_a_keyword else limits.act_similarity)


def _is_clear(best: Candidate, rival: float, limits: Thresholds) -> bool:
    probability = best.score.probability
    if best.given is not None or best.is_well_taught:
        return probability >= max(_FAVOURITE, _LEAD * rival)
    return probability * math.sqrt(best.manner) >= limits.act_confidence
