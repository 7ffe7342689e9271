"""Which tool meets a need: by tags, else by similarity and then by how promising each is. Unsure means ask."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from config.tools.base import ToolSpec
from engine.contracts.selection import Candidate, Lesson, Need, Selection
from engine.executor.routing.look_alikes import interchangeable
from engine.executor.routing.ranker import Ranker, proven_ranker, weighted
from engine.executor.routing.similarity import COMPARED_CHARACTERS, ToolIndex
from engine.nlp.embeddings import Embedder
from engine.nlp.vector_cache import Vectors

CANDIDATES = 3


@dataclass(frozen=True)
class Thresholds:
    similarity: float
    # Over any tool that does another job.
    lead: float


# Chosen by cross-validation; docs/evaluation.md has the method.
LEXICAL = Thresholds(similarity=0.14, lead=0.05)
SEMANTIC = Thresholds(similarity=0.25, lead=0.05)


def _context(tool: ToolSpec, need: Need) -> float:
    if need.files and tool.accepts:
        return sum(kind in tool.accepts for kind in need.files) / len(need.files)
    return 0.5 if need.files or tool.accepts else 1.0


def _fit(candidate: Candidate) -> float:
    """How surely it does the job that is meant. Being reliable does not make it the right tool."""
    return candidate.similarity * (1 + candidate.context) / 2


class Chooser:
    """It trains on first use, so call it from a thread. `lessons` are oldest first."""

    def __init__(self, tools: Sequence[ToolSpec], embedder: Embedder | None, lessons: Sequence[Lesson] = ()) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._embedder = embedder
        self._lessons = list(lessons)
        self._training = threading.Lock()
        self._models: tuple[ToolIndex, Ranker | None] | None = None
        self._vectors: Mapping[str, Vectors] = {}

    def with_lessons(self, lessons: Sequence[Lesson]) -> "Chooser":
        """A chooser with these lessons instead, which embeds only the texts that are new."""
        return self._successor(list(self._tools.values()), lessons)

    def with_tools(self, tools: Sequence[ToolSpec]) -> "Chooser":
        """Likewise, for when a tool joins, leaves or changes."""
        return self._successor(tools, self._lessons)

    def choose(self, need: Need, eligible: Mapping[str, float]) -> Selection:
        """`eligible` has the recent success rate of each tool that is permitted, healthy and fits the arguments."""
        field = [tool for tool in self._tools.values() if tool.name in eligible]
        tagged = [tool for tool in field if need.tags and set(need.tags) <= set(tool.tags)]
        if not field or (need.mode == "rules" and need.tags and not tagged):
            return Selection(tool=None, decided_by="nothing_fits")

        index, ranker = self._trained()
        shortlist = _shortlist(need, tagged or field, index.similarities(need.text), eligible)
        fittest = max(shortlist, key=_fit)
        same_job = {candidate.tool for candidate in shortlist if self._same_job(fittest, candidate, need)}
        ranked = _ranked(need, shortlist, same_job, ranker)

        if need.mode == "person":
            return Selection(tool=None, candidates=ranked, decided_by="person")
        if len(tagged) == 1:
            return Selection(tool=tagged[0].name, candidates=ranked, decided_by="tag")
        if need.mode == "rules" or not _is_sure(ranked, same_job, SEMANTIC if index.is_semantic else LEXICAL):
            return Selection(tool=None, candidates=ranked, decided_by="unsure")
        return Selection(tool=ranked[0].tool, candidates=ranked, decided_by="ranker" if ranker else "weights")

    def _same_job(self, first: Candidate, second: Candidate, need: Need) -> bool:
        return interchangeable(self._tools[first.tool], self._tools[second.tool], need.text[:COMPARED_CHARACTERS])

    def _successor(self, tools: Sequence[ToolSpec], lessons: Sequence[Lesson]) -> "Chooser":
        successor = Chooser(tools, self._embedder, lessons)
        successor._vectors = self._vectors
        return successor

    def _trained(self) -> tuple[ToolIndex, Ranker | None]:
        with self._training:
            if self._models is None:
                lessons = [lesson for lesson in self._lessons if lesson.chosen.tool in self._tools]
                index = ToolIndex(list(self._tools.values()), lessons, self._embedder, self._vectors)
                self._vectors = index.vectors
                self._models = index, proven_ranker(lessons)
            return self._models


def _shortlist(
    need: Need, field: Sequence[ToolSpec], similarities: Mapping[str, float], success_rates: Mapping[str, float]
) -> list[Candidate]:
    candidates = []
    for tool in field:
        similarity, rate, context = similarities[tool.name], success_rates[tool.name], _context(tool, need)
        score = weighted(similarity, rate, context)
        candidates.append(
            Candidate(tool=tool.name, similarity=similarity, success_rate=rate, context=context, score=score)
        )
    candidates.sort(key=lambda candidate: (-candidate.similarity, -candidate.score, candidate.tool))
    return candidates[:CANDIDATES]


def _ranked(need: Need, shortlist: Sequence[Candidate], same_job: set[str], ranker: Ranker | None) -> list[Candidate]:
    if ranker:
        scores = ranker.chances([(need, candidate) for candidate in shortlist]).tolist()
    else:
        scores = [candidate.score for candidate in shortlist]
    best_fit = max(map(_fit, shortlist))

    def share(candidate: Candidate) -> float:
        if candidate.context == 0:
            return 0
        # A call to the wrong tool succeeds too, so a tool for another job keeps only its share of the best fit.
        return 1 if candidate.tool in same_job or not best_fit else _fit(candidate) / best_fit

    scored = [
        candidate.model_copy(update={"score": score * share(candidate)})
        for candidate, score in zip(shortlist, scores, strict=True)
    ]
    return sorted(scored, key=lambda candidate: -candidate.score)


def _is_sure(ranked: Sequence[Candidate], same_job: set[str], limits: Thresholds) -> bool:
    best = ranked[0]
    if best.tool not in same_job or best.context == 0:
        return False
    fittest = max(ranked, key=_fit)
    rivals = [candidate for candidate in ranked if candidate.tool not in same_job]
    is_clear = all(_fit(fittest) - _fit(rival) >= limits.lead for rival in rivals)
    return is_clear and fittest.similarity >= limits.similarity
