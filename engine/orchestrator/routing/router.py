"""Choosing the workflow: act on one, ask among a few, or refuse."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from config.cache import Cache
from config.phrases import Phrase
from config.workflows import Workflow
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import Acts, is_question, point_of, read_act
from engine.nlp.classifier import Score
from engine.nlp.embeddings import Embedder
from engine.nlp.everyday import HAN
from engine.nlp.fillers import without_courtesy
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.money import read_amounts
from engine.nlp.ngrams import tag
from engine.nlp.spans import normalise
from engine.nlp.vector_cache import Vectors
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.routing.choosing import CHOICES, LEXICAL, SEMANTIC, Candidate, Route, choose
from engine.orchestrator.routing.keywords import Keywords
from engine.orchestrator.routing.manner import Manner
from engine.orchestrator.routing.masking import MONEY, Masker, plain, without_tags
from engine.orchestrator.routing.topics import subject_of, words_of
from engine.orchestrator.routing.training import NO_JOB, Trained, Trainer
from ontology.rules import RuleBook

__all__ = ["MAX_LEARNED", "Route", "Router"]

MAX_LEARNED = 30
# How likely a message must be to be a request. A draft is easily cancelled, so it is under a half.
_ASKED_FOR, _LEAST_ASKED_FOR = 0.3, 0.1
# A workflow with many phrases that is this likely is as good as named.
_PLAIN = 0.9
_SAME_WORDS = 0.55
_NO_IDEA = 0.3
# Chosen by cross-validation; docs/evaluation.md has the method.
_LEFT_OVER = 0.1
_SURE_ACT = 0.7
_RULED_OUT = 0.03


def _is_only_figures(masked: str) -> bool:
    return MONEY in masked and not any(map(str.isalpha, masked.replace(MONEY, "")))


def _acts(text: str, *, follows: bool) -> Acts:
    return read_act(text) if follows else read_act(text).at_the_start()


def _clearer(typed: str, spelt: str) -> str:
    """In Chinese a space mostly parts clauses, and without it a request may run on into a remark."""
    with_commas = re.sub(rf"(?<=[{HAN}]{{2}}) (?=[{HAN}]{{2}})", ",", normalise(typed))
    if with_commas == normalise(typed):
        return spelt
    return max(spelt, with_commas, key=lambda text: read_act(text).of(Act.REQUEST))


class Router:
    """It trains on first use, so call it from a thread. `learned` has more examples by workflow, oldest first."""

    def __init__(
        self,
        workflows: Mapping[str, Workflow],
        rulebook: RuleBook,
        embedder: Embedder | None = None,
        learned: Mapping[str, Sequence[str]] = {},
        cache: Cache | None = None,
        phrases: Mapping[str, Sequence[Phrase]] = {},
    ) -> None:
        self._workflows = workflows
        self._embedder = embedder
        self._cache = cache
        self._masker, self._keywords = Masker(workflows, rulebook), Keywords(workflows, rulebook)
        self._phrases = phrases
        self._learned = {name: list(learned[name])[-MAX_LEARNED:] for name in workflows if name in learned}
        self._trainer = Trainer(workflows, phrases, self._learned, self._masker, self._keywords, embedder)
        self._manners: dict[str, Manner] = {}
        self._training = threading.Lock()
        self._model: Trained | None = None

    @property
    def material(self) -> bytes:
        """All that it learns from the workspace's files."""
        return self._trainer.material()

    def warm_up(self) -> None:
        self.route("warming up")

    def is_only_values(self, text: str) -> bool:
        return not re.search(r"[^\W\d]", self.without_values(text))

    def without_values(self, text: str) -> str:
        return without_tags(self._masker.masked(normalise(text)))

    def named_in(self, text: str) -> list[str]:
        return self._keywords.named_in(plain(text))

    def topics(self, text: str) -> list[str]:
        """The workflows that a question or a remark is about, the likeliest first."""
        if not self._workflows:
            return []
        text, trained = self._keywords.respelt(plain(text)), self._trained()
        masked = self._masker.masked(without_courtesy(text))
        words, known = words_of(masked), trained.topic_words
        by_words = [known.naming[word] for word in words if word in known.naming]
        named = self._keywords.named_in(text) or by_words or self._with_a_term_in(masked)
        vectors = self._embedder.embed([text]) if self._embedder else None
        vector, limits = (None, LEXICAL) if vectors is None else (vectors[0], SEMANTIC)
        bare, tag_start, tags = masked.partition("\0")
        scores = trained.classifier.scores(subject_of(bare) + tag_start + tags, vector, limit=CHOICES + 1, also=named)
        # That it is no request is known already, so only the workflows compete.
        best, *_ = scores = [score for score in scores if score.label != NO_JOB]
        if named := [name for name in named if name == best.label or not self._workflows[name].takes_message]:
            return [score.label for score in scores if score.label in named]
        is_clear = best.probability >= limits.topic_probability * sum(score.probability for score in scores)
        is_hinted = best.label in map(known.hinting.get, words)
        return [best.label] if words and is_clear and (is_hinted or best.similarity >= limits.near_copy) else []

    def _with_a_term_in(self, masked: str) -> list[str]:
        """An open list, such as of cities, has words that people use of anything."""
        return [
            name
            for name, workflow in self._workflows.items()
            for spec in workflow.inputs_and_columns.values()
            if spec.term_class and tag(spec.term_class) in masked and type_of(spec).is_closed_list
        ]

    def names_in_full(self, text: str, workflow: str) -> bool:
        """Whether it has one of the workflow's keywords, and all that the workflow needs."""
        return workflow in self.named_in(text) and self.gives_all(text, workflow)

    def gives_all(self, text: str, workflow: str) -> bool:
        return self._keywords.share_given(plain(text), workflow) == 1

    def route(self, text: str, *, follows: bool = False) -> Route:
        """`follows` says that there is a request which the message could correct or repeat."""
        return self.route_all([text], follows=follows)[0]

    def route_all(self, texts: Sequence[str], *, follows: bool = False) -> list[Route]:
        """Quicker than one at a time, since the model takes them in batches."""
        if not (self._workflows and texts):
            return [Route("refuse") for _ in texts]
        spelt = [self._keywords.respelt(plain(text)) for text in texts]
        return [
            route
            if typed.strip().casefold() in self._taught
            else self._by_act(_clearer(typed, text), route, follows=follows)
            for typed, text, route in zip(texts, spelt, self._by_likeness(spelt), strict=True)
        ]

    @cached_property
    def _taught(self) -> set[str]:
        """The workspace has said that these are requests, whatever they sound like."""
        examples = (text for workflow in self._workflows.values() for text in workflow.examples)
        phrases = (one.text for name in self._workflows for one in self._phrases.get(name, ()) if not one.is_unwanted)
        # A few clicks must not turn a question into a request.
        learned = (text for text in chain(*self._learned.values()) if not is_question(text))
        return {text.casefold() for text in chain(examples, phrases, learned)}

    def _by_act(self, text: str, route: Route, *, follows: bool) -> Route:
        """A question about a job, or a remark on it, is much like a request for it and must not start it."""
        if route.outcome == "refuse" or (read_amounts(text) and _is_only_figures(self._masker.masked(text))):
            return route
        best, named, acts = route.ranking[0], self._keywords.named_in(text), _acts(text, follows=follows)
        is_plain = best.probability >= _PLAIN and self._trained().classifier.has_many_examples(best.label)
        is_borne_out = is_plain or not {*route.workflows}.isdisjoint(named)
        is_near_copy = best.similarity >= LEXICAL.near_copy

        def is_meant(name: str) -> bool:
            workflow, needed = self._workflows[name], self._needed(name, is_borne_out=is_borne_out or is_near_copy)
            if is_near_copy and not workflow.keywords:
                needed = _LEAST_ASKED_FOR
            if workflow.takes_message and name == best.label and name in named and best.similarity >= _SAME_WORDS:
                # A fault may be reported by remarking on it, but good news has the same nouns.
                needed -= acts.of(Act.REMARK)
            elif name in named and acts.of(acts.act) < _NO_IDEA and not is_worded_as_question(text):
                # Words that the acts were never learnt from rule nothing out.
                needed = 0
            elif name in named and not follows and self._a_clause_asks_for(text, name):
                # The rest of the message may remark on that clause, or correct it.
                needed -= acts.of(Act.REMARK, Act.CORRECTION)
            # "Sam is off tomorrow" is news, and is somewhat like the news that he is leaving.
            by_news = not workflow.keywords or workflow.takes_message or is_near_copy or name in named
            return self._manner(name).asked_for_by(acts, by_news=by_news) >= needed

        meant = [name for name in route.workflows if is_meant(name) and not self._keywords.is_put_off(text, name)]
        if best.label not in meant and self._may_be_meant(text, best, follows=follows):
            return Route("ask", [best.label, *meant], route.ranking)
        # With the likeliest ruled out, a far-fetched one must not be left to stand alone.
        if sum(score.probability for score in route.ranking if score.label in meant) < _LEFT_OVER:
            return Route("refuse", [], route.ranking)
        return replace(route, workflows=meant)

    def _a_clause_asks_for(self, text: str, name: str) -> bool:
        clause = point_of(text, Act.REQUEST)
        return read_act(clause).of(Act.REQUEST) >= _SURE_ACT and name in self._keywords.named_in(clause)

    def _may_be_meant(self, text: str, best: Score, *, follows: bool) -> bool:
        """A few examples do not show every way of asking, so only a sure act rules out what they are most like."""
        has_only_examples = not (self._workflows[best.label].keywords or self._phrases.get(best.label))
        return has_only_examples and self.asks_for(text, best.label, follows=follows) >= _RULED_OUT

    def _needed(self, name: str, *, is_borne_out: bool) -> float:
        if self._workflows[name].keywords:
            return _ASKED_FOR if is_borne_out else 2 * _ASKED_FOR
        # No more is asked of a message than the workflow's own examples give.
        return max(_LEAST_ASKED_FOR, _ASKED_FOR * self._manner(name).plainness)

    def asks_for(self, text: str, workflow: str, *, follows: bool = False) -> float:
        """How likely the message is to be a request, or else of a kind by which this workflow is asked for."""
        return self._manner(workflow).asked_for_by(_acts(text, follows=follows))

    def is_asked_by_questions(self, workflow: str) -> bool:
        """As a report or a look-up is, whose examples are questions."""
        return any(self._manner(workflow).usual[act] >= 0.5 for act in QUESTIONS)

    def _manner(self, name: str) -> Manner:
        if name not in self._manners:
            # Learned examples do not count: a few clicks must not turn questions into requests.
            self._manners[name] = Manner.of(self._workflows[name].examples)
        return self._manners[name]

    def _by_likeness(self, texts: Sequence[str]) -> list[Route]:
        vectors = self._embedder.embed(texts) if self._embedder else None
        return [self._chosen(text, None if vectors is None else vectors[at]) for at, text in enumerate(texts)]

    def _chosen(self, text: str, vector: Vectors | None) -> Route:
        trained, named = self._trained(), self._keywords.named_in(text)
        masked = self._masker.masked(without_courtesy(text))
        scores = trained.classifier.scores(masked, vector, limit=CHOICES + 1, also=named)
        candidates = [
            Candidate(
                score,
                self._given(text, score.label, is_closest=score is scores[0]) if score.label in named else None,
                has_keywords=bool(self._workflows[score.label].keywords),
                is_well_taught=trained.classifier.has_many_examples(score.label),
                takes_the_sum=score.label in trained.taking_money and self._has_a_sum_for(score.label, text, masked),
                manner=self._manner(score.label).overlap(read_act(text)),
            )
            for score in scores
            if score.label != NO_JOB
        ]
        no_job = next((score for score in scores if score.label == NO_JOB), None)
        route = choose(candidates, no_job, LEXICAL if vector is None else SEMANTIC)
        if not _is_only_figures(masked):
            return route
        # A sum of money alone may be a request, and any other figure alone is none.
        is_money = any(span.value.currency for span in read_amounts(text))
        takers = trained.classifier.scores(masked, vector, limit=0, also=trained.taking_money) if is_money else []
        return Route("ask" if takers else "refuse", [score.label for score in takers[:CHOICES]], route.ranking)

    def _has_a_sum_for(self, name: str, text: str, masked: str) -> bool:
        """A bare figure counts as one where the message also has all else that the workflow needs."""
        return MONEY in masked or (bool(re.search("[0-9]", masked)) and self._keywords.share_given(text, name) == 1)

    def _given(self, text: str, name: str, *, is_closest: bool) -> float | None:
        # Any message is all that some workflows need, so their keywords count only where likeness agrees.
        if not is_closest and self._workflows[name].takes_message:
            return None
        return self._keywords.share_given(text, name)

    def _trained(self) -> Trained:
        with self._training:
            if self._model is None:
                self._model = self._trainer.trained(self._cache)
            return self._model
