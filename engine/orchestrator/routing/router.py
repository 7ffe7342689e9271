"""Choosing the workflow: act on one, ask among a few, or refuse."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from config.cache import Cache
from config.workflows import Workflow
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act, usual_acts
from engine.nlp.classifier import Classifier, Example, Score
from engine.nlp.durations import read_durations
from engine.nlp.embeddings import Embedder
from engine.nlp.fillers import without_courtesy
from engine.nlp.money import read_amounts
from engine.nlp.ngrams import tag
from engine.nlp.spans import blank, normalise
from engine.nlp.terms import Glossary, read_terms
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.vector_cache import Vectors
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.routing.keywords import Keywords
from ontology.rules import RuleBook

CHOICES = 3
# Training time and memory grow with the square of the examples.
MAX_LEARNED = 30
_NO_JOB = ""
# How likely a message must be to be a request. A draft is easily cancelled, so it is under a half.
_ASKED_FOR = 0.3
# A second workflow that is this likely is offered too, where keywords leave a doubt.
_RIVAL_PROBABILITY = 0.2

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
class Thresholds:
    act_probability: float
    act_similarity: float
    # Of the choices together.
    ask_probability: float
    ask_similarity: float
    # So like an example that keywords have no say.
    near_copy: float
    # Like enough to do without a keyword, if the message has all the inputs.
    sure_similarity: float


# Chosen by cross-validation; docs/evaluation.md has the method.
LEXICAL = Thresholds(
    act_probability=0.55,
    act_similarity=0.12,
    ask_probability=0.25,
    ask_similarity=0.06,
    near_copy=0.4,
    sure_similarity=0.18,
)
SEMANTIC = Thresholds(
    act_probability=0.7,
    act_similarity=0.3,
    ask_probability=0.25,
    ask_similarity=0.2,
    near_copy=0.55,
    sure_similarity=0.45,
)


@dataclass(frozen=True)
class Route:
    outcome: Literal["act", "ask", "refuse"]
    workflows: list[str] = field(default_factory=list)
    # The likeliest workflows, whatever the outcome.
    ranking: list[Score] = field(default_factory=list, compare=False)


def plain(text: str) -> str:
    # Spaces between Chinese characters mean nothing, and would break up n-grams.
    return re.sub(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])", "", normalise(text))


def _is_only_figures(masked: str) -> bool:
    return tag("money") in masked and not any(map(str.isalpha, masked.replace(tag("money"), "")))


def _decided(scores: Sequence[Score], limits: Thresholds) -> Route:
    ranking = [score for score in scores if score.label != _NO_JOB][:CHOICES]
    best = ranking[0]
    if best.probability >= limits.act_probability and best.similarity >= limits.act_similarity:
        return Route("act", [best.label], ranking)
    likely = [score for score in ranking if score.similarity >= limits.ask_similarity]
    if sum(score.probability for score in likely) < limits.ask_probability:
        return Route("refuse", [], ranking)
    return Route("ask", [score.label for score in likely], ranking)


class Router:
    """It trains on first use, so call it from a thread. `learned` has more examples by workflow, oldest first."""

    def __init__(
        self,
        workflows: Mapping[str, Workflow],
        rulebook: RuleBook,
        embedder: Embedder | None = None,
        learned: Mapping[str, Sequence[str]] = {},
        cache: Cache | None = None,
    ) -> None:
        self._workflows = workflows
        self._embedder = embedder
        self._cache = cache
        self._learned = {name: list(learned[name])[-MAX_LEARNED:] for name in workflows if name in learned}
        inputs = [spec for workflow in workflows.values() for spec in workflow.inputs_and_columns.values()]
        classes = sorted({spec.term_class for spec in inputs if spec.term_class})
        self._class_of = {term: name for name in classes for term in rulebook.terms(name)}
        self._terms = Glossary(self._class_of)
        self._keywords = Keywords(workflows, rulebook)
        self._usual_acts: dict[str, dict[Act, float]] = {}
        self._training = threading.Lock()
        self._classifier: Classifier | None = None

    def warm_up(self) -> None:
        self.route("warming up")

    def is_only_values(self, text: str) -> bool:
        return not re.search(r"[^\W\d]", self._masked(normalise(text)).partition("\0")[0])

    def named_in(self, text: str) -> list[str]:
        return self._keywords.named_in(plain(text))

    def topics(self, text: str) -> list[str]:
        """The workflows that a question or a remark is about, the likeliest first."""
        return self.named_in(text) or self._by_likeness([plain(text)])[0].workflows[:1]

    def names_in_full(self, text: str, workflow: str) -> bool:
        """Whether it has one of the workflow's keywords, and all that the workflow needs."""
        return workflow in self.named_in(text) and self._keywords.share_given(plain(text), workflow) == 1

    def route(self, text: str) -> Route:
        return self.route_all([text])[0]

    def route_all(self, texts: Sequence[str]) -> list[Route]:
        """Quicker than one at a time, since the model takes them in batches."""
        if not (self._workflows and texts):
            return [Route("refuse") for _ in texts]
        texts = [self._keywords.respelt(plain(text)) for text in texts]
        return list(map(self._by_act, texts, self._by_likeness(texts)))

    def _by_act(self, text: str, route: Route) -> Route:
        """A question about a job, or a remark on it, is much like a request for it and must not start it."""
        if route.outcome == "refuse":
            return route
        needed = _ASKED_FOR if route.ranking[0].similarity < LEXICAL.near_copy else _ASKED_FOR / 2
        meant = [name for name in route.workflows if self.asks_for(text, name) >= needed]
        return replace(route, workflows=meant) if meant else Route("refuse", [], route.ranking)

    def asks_for(self, text: str, workflow: str) -> float:
        """How likely the message is to be a request, or else of a kind by which this workflow is asked for."""
        if workflow not in self._usual_acts:
            # Learned examples do not count: a few clicks must not turn questions into requests.
            self._usual_acts[workflow] = usual_acts(self._workflows[workflow].examples)
        acts = read_act(text)
        return sum(acts.of(act) * share for act, share in self._usual_acts[workflow].items())

    def _by_likeness(self, texts: Sequence[str]) -> list[Route]:
        classifier = self._trained()
        vectors = self._embedder.embed(texts) if self._embedder else None
        limits = LEXICAL if vectors is None else SEMANTIC
        routes = []
        for at, text in enumerate(texts):
            vector = None if vectors is None else vectors[at]
            masked = self._masked(without_courtesy(text))
            scores = classifier.scores(masked, vector, limit=CHOICES + 1)
            route = self._by_keywords(text, self._named_in(text, masked), _decided(scores, limits), scores[0], limits)
            # A sum of money alone may be a request, and any other figure alone is none.
            if route.outcome != "refuse" and _is_only_figures(masked):
                is_money = any(span.value.currency for span in read_amounts(text))
                route = Route("ask", route.workflows, route.ranking) if is_money else Route("refuse", [], route.ranking)
            elif route.outcome == "act":
                route = self._minding_money(text, masked, route)
            routes.append(route)
        return routes

    def _named_in(self, text: str, masked: str) -> list[str]:
        """Of the jobs that a message with a sum of money names, those that have a use for it."""
        named = self._keywords.named_in(text)
        if len(named) > 1 and tag("money") in masked:
            return list(filter(self._takes_money, named)) or named
        return named

    def _minding_money(self, text: str, masked: str, route: Route) -> Route:
        """A sum that the chosen workflow has no use for may be the point: "£12 for pizza during overtime"."""
        meant = route.workflows[0]
        has_sum = tag("money") in masked
        if not (has_sum or re.search("[0-9]", masked)) or self._takes_money(meant):
            return route
        likely = [score.label for score in route.ranking if score.probability >= _RIVAL_PROBABILITY / 2]
        rivals = list(filter(self._takes_money, likely))
        if not has_sum:
            # A bare figure counts as a sum where the message also has all else that such a workflow needs.
            rivals = [name for name in rivals if self._keywords.share_given(text, name) == 1]
        return Route("ask", [*rivals, meant], route.ranking) if rivals else route

    def _takes_money(self, name: str) -> bool:
        workflow = self._workflows[name]
        if any(type_of(spec).receipt_part == "amount" for spec in workflow.inputs.values()):
            return True
        return any(tag("money") in self._masked(plain(example)) for example in workflow.examples)

    def _takes_message(self, name: str) -> bool:
        return any(spec.takes_message for spec in self._workflows[name].inputs.values())

    def _by_keywords(self, text: str, named: Sequence[str], route: Route, closest: Score, limits: Thresholds) -> Route:
        """Details dilute likeness, so a long request is told by the word that names its job."""
        if closest.similarity >= limits.near_copy and closest.label == _NO_JOB:
            return route
        if route.outcome == "act" and route.workflows == list(named):
            return route
        shares = {name: self._keywords.share_given(text, name) for name in named}
        if route.outcome == "act":
            return self._checked(text, route, shares, limits)
        likeliest = route.ranking[0].label
        # Any message is all that some workflows need, so for them that proves nothing.
        proven = [name for name in named if name == closest.label or not self._takes_message(name)]
        given = [name for name in proven if shares[name] > 0]
        likely = [score.label for score in route.ranking if score.probability >= _RIVAL_PROBABILITY]
        if not given:
            if list(shares) != [likeliest]:
                return route
            # Likeness and a keyword agree, though the message gives no input.
            is_clear = closest.label == likeliest and len(likely) < 2
            return Route("act" if is_clear else "ask", likely or [likeliest], route.ranking)
        sure = [name for name in given if shares[name] == 1] or [name for name in route.workflows[:1] if name in given]
        if len(sure) == 1:
            return Route("act", sure, route.ranking)
        return Route("ask", list(dict.fromkeys([*given, *likely]))[:CHOICES], route.ranking)

    def _checked(self, text: str, route: Route, shares: Mapping[str, float], limits: Thresholds) -> Route:
        """Whether the keywords bear out the likeliest workflow. `shares` has each workflow that they name."""
        best, *others = route.ranking
        rivals = [name for name, share in shares.items() if name != best.label and share == 1]
        if best.label in shares:
            # 加班调休一天 names two jobs, and has all that each of them needs.
            is_clear = all(score.probability < _RIVAL_PROBABILITY for score in others if score.label in rivals)
        elif best.similarity >= limits.near_copy or not (shares or self._workflows[best.label].keywords):
            is_clear = True
        else:
            is_whole = self._keywords.share_given(text, best.label) == 1
            is_clear = is_whole and best.similarity >= limits.sure_similarity and not rivals
        return route if is_clear else Route("ask", list(dict.fromkeys([best.label, *shares]))[:CHOICES], route.ranking)

    def _trained(self) -> Classifier:
        with self._training:
            if self._classifier is None:
                self._classifier = self._train()
            return self._classifier

    def _train(self) -> Classifier:
        written = [Example(plain(phrase), _NO_JOB, gives_way=True) for phrase in _CHATTER.split("|")]
        for name, workflow in self._workflows.items():
            titles = filter(None, dict.fromkeys(workflow.title.variants.values()))
            written += [Example(plain(phrase), name) for phrase in (*workflow.examples, *titles)]
            unwanted = map(plain, workflow.not_examples)
            written += [Example(phrase, _NO_JOB) for phrase in unwanted if not self._asks_for_another(phrase, name)]
        learned = [Example(plain(phrase), name) for name, phrases in self._learned.items() for phrase in phrases]
        examples = [
            replace(example, text=self._masked(without_courtesy(example.text))) for example in written + learned
        ]
        vectors = self._embedded([example.text for example in written], [example.text for example in learned])
        # Learned examples are people's own words, so nothing that is derived from them goes to disk.
        return Classifier(examples, vectors, None if learned else self._cache)

    def _asks_for_another(self, phrase: str, name: str) -> bool:
        """What was ruled out for one workflow must not hold back another that was added later."""
        named = self._keywords.named_in(phrase)
        return bool(named) and name not in named and read_act(phrase).act == Act.REQUEST

    def _embedded(self, written: Sequence[str], learned: Sequence[str]) -> Vectors | None:
        if self._embedder is None or (vectors := self._embedder.embed_examples(written)) is None:
            return None
        private = self._embedder.embed(learned) if learned else None
        return vectors if private is None else np.vstack([vectors, private])

    def _masked(self, text: str) -> str:
        """The sentence with its values replaced by their kinds, so that one example stands for all such values."""
        # Dates and lengths are read apart: as one period, 下周一出差三天 would lose its verb.
        text = blank(text, [*named_periods(text, ANYONE), *read_clock_phrases(text)])
        durations = read_durations(text)
        text = blank(text, durations)
        amounts = [span for span in read_amounts(text) if span.value.currency or span.value.doubt not in (None, "word")]
        text = blank(text, amounts)
        terms = read_terms(text, self._terms)
        kinds = ["money" for _ in amounts] + ["duration" for _ in durations]
        kinds += [self._class_of[span.value] for span in terms]
        return blank(text, terms).replace("\0", " ") + "".join(map(tag, kinds))
