"""What a message means: a new request, or something about the person's open draft."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property, partial

from config.cache import Cache
from config.people import Person
from config.workflows import Workflow
from engine.contracts.draft import Draft, Turn
from engine.contracts.events import Drafted, Said
from engine.contracts.request import Request
from engine.conversation.card_words import card_word
from engine.conversation.continuing import Continuation, gives_up
from engine.nlp.acts import Act
from engine.nlp.acts.reading import question_in, read_act
from engine.nlp.embeddings import Embedder
from engine.nlp.fillers import says_something
from engine.nlp.interrogatives import ends_as_a_question, is_worded_as_question
from engine.nlp.money import read_amounts
from engine.nlp.spans import normalise
from engine.nlp.times.clocks import read_clock_phrases
from engine.orchestrator.planning import delegation
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.planning.precedents import precedents_in, refers_back
from engine.orchestrator.routing.router import Route, Router
from engine.run.state.run import Run
from ontology.rules import RuleBook

_CANCELS = re.compile(
    r"(?:please |请|帮我)?(?:cancel(?: it| that| this)?|never ?mind|forget it|stop"
    r"|取消|撤回|算了|不用\w{0,4}了|不\w{1,2}了)"
    r"(?:,? (?:please|thanks))?[吧.!。]*"
)
_TELLS = re.compile(r"(?i)(?:[\d-]+, )?(?:did|was|had) (?!(?:i|we|you|my|our|the|that|it|any\w*)\b)")
# A source declines what it does not understand, so this is far under a half.
_MAY_ASK = 0.2


class Dialogue:
    def __init__(self, planner: Planner, rulebook: RuleBook, embedder: Embedder | None, cache: Cache) -> None:
        self._workflows, self._planner = planner.workflows, planner
        self._sensitive = {name for name, workflow in self._workflows.items() if workflow.is_sensitive}
        self._new_router = partial(Router, self._workflows, rulebook, embedder, cache=cache, phrases=planner.phrases)
        self._learned: Mapping[str, Sequence[str]] = {}
        self.router = self._new_router()

    def teach(self, learned: Mapping[str, Sequence[str]]) -> None:
        """The next message waits while the router is trained."""
        if learned != self._learned:
            self.router, self._learned = self._new_router(learned), learned

    def retrain(self, learned: Mapping[str, Sequence[str]]) -> bool:
        """Call it from a thread. The old router answers until the new one is ready. False if nothing is new."""
        if learned == self._learned:
            return False
        router = self._new_router(learned)
        router.warm_up()
        self.router, self._learned = router, learned
        return True

    def is_cancellation(self, text: str) -> bool:
        return bool(_CANCELS.fullmatch(normalise(text)))

    def is_whole_request(self, text: str, route: Route) -> bool:
        return self.router.names_in_full(text, route.workflows[0])

    def asked_for_by_values(self, text: str) -> str | None:
        """Among requests, one may be no more than its values: "and a taxi, £24"."""
        acts, name = read_act(text), next(iter(self.router.topics(text)), None)
        if not name or self._workflows[name].takes_message:
            return None
        # "Did two hours from 6pm" only begins like a question.
        has_hours = bool(read_clock_phrases(normalise(text))) and not ends_as_a_question(text)
        if has_hours and name in self.router.named_in(text) and _TELLS.match(text):
            return name
        if not self.router.gives_all(text, name):
            return None
        # A sum of money is seldom mentioned for nothing, and neither is a job with all its values.
        is_named, does_else = name in self.router.named_in(text), acts.asks + acts.of(Act.CANCELLATION, Act.DECISION)
        if not (is_named or any(span.value.currency for span in read_amounts(normalise(text)))):
            does_else += acts.of(Act.REMARK)
        return name if does_else < (0.85 if is_named and not ends_as_a_question(text) else 0.5) else None

    def interpret(
        self, request: Request, person: Person, run: Run | None, now: datetime, earlier: Sequence[Run] = ()
    ) -> Drafted | Said | None:
        """`run` is the unfinished one that the person last dealt with. None when the message is neither."""
        text = request.text.strip()
        continuation = self._continuation(text, run, person, now)
        if run and self.is_cancellation(text) and not (continuation and continuation.says_no()):
            return Said(id=request.id, text=text, cancels=True)
        turns = [Turn(at=now, text=text)]
        if delegation.ASKS_FOR_IT.search(normalise(text)):
            return Drafted(draft=Draft(workflow=delegation.WORKFLOW.name, turns=turns, is_private=True))
        # With no card to answer, a word such as "approve" starts nothing, whichever example it resembles.
        # Nor does "same as last time" by itself name a job.
        only_refers = refers_back(text) and not (says_something(normalise(text)) or self.router.named_in(text))
        starts_nothing = only_refers or card_word(normalise(text))
        route = Route("refuse", []) if starts_nothing else self.router.route(text, follows=run is not None)
        if route.outcome != "act" and not starts_nothing:
            name = self._only_named(text) or (self.asked_for_by_values(text) if request.part else None)
            route = Route("act", [name]) if name else route
        may_repeat = earlier and not (route.outcome == "act" and self.is_whole_request(text, route))
        if may_repeat and (precedents := precedents_in(earlier, self._may_be_repeated(text, person, run))):
            return Drafted(draft=Draft(workflow=None, precedents=precedents, turns=turns, is_private=True))
        if run and (said := self._about_the_run(request, run, route, continuation)):
            return said
        if route.outcome == "refuse" or self._only_asks(text, route.workflows[0]):
            return None
        is_private = self.is_private(text, run, route.workflows)
        # Nobody is offered a job that they may not start.
        allowed = [name for name in route.workflows if self._workflows[name].may_be_started_by(person.roles)]
        # A list of one would only be a step more, since a draft waits for its confirmation anyway.
        likely = route.workflows if route.outcome == "act" else allowed
        if len(likely) == 1 and not self._planner.is_for_another(self._workflows[likely[0]], text, person):
            return Drafted(draft=Draft(workflow=likely[0], turns=turns, is_private=is_private))
        draft = Draft(workflow=None, candidates=allowed, turns=turns, is_private=is_private)
        return Drafted(draft=draft) if allowed else None

    def about_the_same(self, text: str, questions: Sequence[str], person: Person, now: datetime) -> Drafted | None:
        """After "who approves leave?", "then book me Friday" names no job. `questions` has the newest first."""
        acts = read_act(text)
        orders = acts.of(Act.REQUEST) >= (0.7 if is_worded_as_question(text) else 0.25)
        if not (questions and orders) or self.router.named_in(text):
            return None
        for name in self.router.topics(questions[0])[:1]:
            workflow, turn = self._workflows[name], Turn(at=now, text=text)
            reader = self._planner.reader(workflow, person)
            has_a_value = any(not reader.inputs[given].is_wordy for given in reader.read_turn(turn))
            if has_a_value and not self._planner.is_for_another(workflow, text, person):
                return Drafted(draft=Draft(workflow=name, turns=[turn], is_private=workflow.is_sensitive))
        return None

    def may_be_a_question(self, text: str, draft: Draft) -> bool:
        """Of a message that could start this draft: whether an answer, if there is one, is the better reply."""
        acts, workflow = read_act(text), self._workflows.get(draft.workflow or "")
        if not (workflow or draft.candidates) or any(map(self.router.is_asked_by_questions, draft.candidates)):
            return False
        if workflow and self.router.is_asked_by_questions(workflow.name):
            return False
        is_whole = workflow and (workflow.takes_message or self.router.names_in_full(text, workflow.name))
        if is_whole or not is_worded_as_question(text):
            return acts.asks > acts.of(Act.REQUEST)
        return acts.asks >= _MAY_ASK

    def perhaps_asked_for(self, text: str, person: Person, likely: float) -> Workflow | None:
        """For a message that has started nothing."""
        for name in self.router.topics(text)[:1]:
            if self.router.asks_for(text, name) >= likely and self._workflows[name].may_be_started_by(person.roles):
                return self._workflows[name]
        return None

    def seems_a_change(self, text: str, run: Run, person: Person, now: datetime) -> bool:
        continuation = self._continuation(text, run, person, now)
        return continuation is not None and continuation.seems_a_change()

    def corrects(self, text: str, run: Run, person: Person, now: datetime) -> bool:
        continuation = self._continuation(text, run, person, now)
        return continuation is not None and continuation.corrects_a_value()

    def _only_named(self, text: str) -> str | None:
        """A job's title by itself asks for it."""
        return self._by_title.get(normalise(text).strip(" .。!"))

    @cached_property
    def _by_title(self) -> dict[str, str]:
        return {
            normalise(title): name for name, job in self._workflows.items() for title in job.title.variants.values()
        }

    def _only_asks(self, text: str, name: str) -> bool:
        """What comes before a question may sound like a request: "I am off to Berlin, who has to agree?"."""
        if self._workflows[name].takes_message or self.router.is_asked_by_questions(name):
            return False
        return question_in(text) not in (None, text) and not self.router.names_in_full(text, name)

    def _may_be_repeated(self, text: str, person: Person, run: Run | None) -> dict[str, Workflow]:
        """The workflows that the message or the open draft names, or else all that the person may start."""
        named = self.router.named_in(text)
        if not named and run and run.status == "draft":
            named = [run.workflow or ""]
        allowed = {name: job for name, job in self._workflows.items() if job.may_be_started_by(person.roles)}
        return {name: job for name, job in allowed.items() if name in named} or allowed

    def is_private(self, text: str, run: Run | None, likely: Sequence[str] = ()) -> bool:
        """Whether it may have been meant for a workflow with a sensitive input."""
        if not self._sensitive:
            return False
        drafted = run.workflow if run and run.status == "draft" else None
        return not self._sensitive.isdisjoint({*likely, *self.router.named_in(text), drafted})

    def _continuation(self, text: str, run: Run | None, person: Person, now: datetime) -> Continuation | None:
        if not (run and run.draft and (workflow := self._planner.workflow(run.workflow))):
            return None
        reader = self._planner.reader(workflow, person)
        return Continuation(text, now, run, run.draft, reader, self.router, self._workflows)

    def _about_the_run(
        self, request: Request, run: Run, route: Route, continuation: Continuation | None
    ) -> Said | None:
        text = request.text.strip()
        which = bool(run.draft and run.draft.asks_what_to_cancel and not run.plan)
        if continuation and not which:
            if run.workflow in self._workflows and continuation.takes_it_back():
                return Said(id=request.id, text=text, cancels=True)
            return (
                Said(id=request.id, text=text, delay=request.delay)
                if not continuation.is_aside() and continuation.goes_on(route)
                else None
            )
        # It asks which job is meant, or which request is to be cancelled.
        if not which:
            return Said(id=request.id, text=text, cancels=True) if run.status == "draft" and gives_up(text) else None
        is_new = read_act(text).asks >= 0.85 or (route.outcome == "act" and self.router.named_in(text))
        return None if is_new else Said(id=request.id, text=text, delay=request.delay)
