"""What a message means: a new request, or something about the person's open draft."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from config.cache import Cache
from config.people import Person
from config.workflows import Workflow
from engine.contracts.draft import Draft, Turn
from engine.contracts.events import Drafted, Said
from engine.contracts.request import Request
from engine.conversation.card_words import card_word
from engine.conversation.row_changes import changes_rows
from engine.nlp.acts import Act
from engine.nlp.acts.reading import is_question, point_of, read_act, without_chatter
from engine.nlp.embeddings import Embedder
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.spans import blank, normalise, without_denials
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.receipts import is_line_edit
from engine.orchestrator.inputs.values import Doubt, Heard
from engine.orchestrator.planning import delegation
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.planning.precedents import precedents_in, refers_back, with_inherited
from engine.orchestrator.routing.router import Route, Router
from engine.run.state.question import Question
from engine.run.state.run import Run
from ontology.rules import RuleBook

_CANCELS = re.compile(
    r"(?:please |请|帮我)?(?:cancel(?: it| that| this)?|never ?mind|forget it|stop"
    r"|取消|撤回|算了|不用\w{0,4}了|不\w{1,2}了)"
    r"(?:,? (?:please|thanks))?[吧.!。]*"
)
# What may stand around the new value in a correction.
_FILLER = re.compile(
    r"\b(?:no|sorry|oops|actually|please|make|change|should|be|i|meant|instead|that|was|is|the|to|a|for|on|but)\b"
    r"|\bit(?:['’]?s)?\b|不好意思|抱歉|不对|[写说弄]?错了|[改换][成为到]|应该|其实|而?是|[哦啊吧的把]"
)
_REPLACES = re.compile(r"\b(?:not|instead of|change)\b|不是|[改换][成为]")
_YES_BUT = re.compile(
    r"(?:(?:yes|yeah|yep|ok|okay|right|correct|fine|sure|almost|nearly|looks good|confirm|all good"
    r"|[对是好]的?|嗯+|没错|可以|行|确认|没问题)\W*)?(?:(?:but|except|only|though|however)\b|不过|但是?|可是|只是|就是)"
)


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

    def interpret(
        self, request: Request, person: Person, run: Run | None, now: datetime, earlier: Sequence[Run] = ()
    ) -> Drafted | Said | None:
        """`run` is the unfinished one that the person last dealt with. None when the message is neither."""
        text = request.text.strip()
        if run and self.is_cancellation(text) and not self._says_no(run, text, person, now):
            return Said(id=request.id, text=text, cancels=True)
        turns = [Turn(at=now, text=text)]
        if delegation.ASKS_FOR_IT.search(normalise(text)):
            return Drafted(draft=Draft(workflow=delegation.WORKFLOW.name, turns=turns, is_private=True))
        # With no card to answer, a word such as "approve" starts nothing, whichever example it resembles.
        # Nor does "same as last time" by itself name a job.
        only_refers = refers_back(text) and not (says_something(normalise(text)) or self.router.named_in(text))
        route = Route("refuse", []) if only_refers or card_word(normalise(text)) else self.router.route(text)
        may_repeat = earlier and not (route.outcome == "act" and self.is_whole_request(text, route))
        if may_repeat and (precedents := precedents_in(earlier, self._may_be_repeated(text, person, run))):
            return Drafted(draft=Draft(workflow=None, precedents=precedents, turns=turns, is_private=True))
        if run and self._gives_up(run, text, person, now):
            return Said(id=request.id, text=text, cancels=True)
        if run and not self._is_aside(run, text, person, now) and self._continues(run, text, route, person, now):
            return Said(id=request.id, text=text)
        if route.outcome == "refuse":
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

    def perhaps_asked_for(self, text: str, person: Person, likely: float) -> Workflow | None:
        """For a message that has started nothing."""
        for name in self.router.topics(text)[:1]:
            if self.router.asks_for(text, name) >= likely and self._workflows[name].may_be_started_by(person.roles):
                return self._workflows[name]
        return None

    def seems_a_change(self, text: str, run: Run, person: Person, now: datetime) -> bool:
        """For a message that was not understood: whether it was likely meant for the open draft."""
        workflow, plain = self._planner.workflow(run.workflow), normalise(text)
        if run.status != "draft" or not workflow or is_question(plain):
            return False
        reader = self._planner.reader(workflow, person)
        labels = [label for kind in reader.inputs.values() for label in kind.whole_labels if says_something(label)]
        return bool(CORRECTS.search(plain) or places_of(labels, plain) or reader.read_turn(Turn(at=now, text=text)))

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

    def _gives_up(self, run: Run, text: str, person: Person, now: datetime) -> bool:
        """Whether it takes an open draft back, in any words."""
        if run.status != "draft" or not run.draft or read_act(without_chatter(text)).of(Act.CANCELLATION) < 0.7:
            return False
        if (workflow := self._planner.workflow(run.workflow)) is None:
            return not run.draft.asks_what_to_cancel
        if {*self.router.named_in(text)} - {workflow.name} or workflow.name not in self._workflows:
            return False
        reader, turn = self._planner.reader(workflow, person), Turn(at=now, text=text)
        # Words that name a row or a file take back only that, and a new value is a correction.
        names_a_part = is_line_edit(text) or changes_rows(
            reader, with_inherited(run.draft), turn, is_draft=True, asks_for=None, is_named=False
        )
        said = reader.read(with_inherited(run.draft))
        is_new = any(said.get(name) != found for name, found in reader.read_turn(turn).items() if found)
        return not (names_a_part or is_new or self._says_no(run, text, person, now))

    def _is_aside(self, run: Run, text: str, person: Person, now: datetime) -> bool:
        """Whether it is a question or small talk, though it comes where an answer or a correction could."""
        question, workflow = question_of(run), self._planner.workflow(run.workflow)
        acts = read_act(text).expecting(Act.CORRECTION) if run.status == "draft" else read_act(text)
        aside = acts.asks + acts.of(Act.GREETING, Act.THANKS, Act.HELP, Act.PERSON)
        if aside < 0.5 or not workflow or card_word(normalise(text)):
            return aside >= 0.5 and not workflow
        asked, reader = (
            question.ask.input if question and question.ask else None,
            self._planner.reader(workflow, person),
        )
        heard = reader.read_turn(Turn(at=now, text=text, asked=asked))
        if not heard:
            # A word or two under a question is an attempt to answer it.
            return not asked or aside >= 0.9 or is_question(text)
        if asked in heard and reader.inputs[asked].takes_whole_answer:
            return aside >= 0.9 or (is_question(text) and not reader.inputs[asked].spec.takes_message)
        return aside >= 0.7 and says_something(reader.beside_values(text, reader.setting.today(now), heard))

    def _continues(self, run: Run, text: str, route: Route, person: Person, now: datetime) -> bool:  # noqa: C901
        if run.draft and run.draft.asks_what_to_cancel and not run.plan:
            return route.outcome != "act" or not self.router.named_in(text)
        if not (run.draft and (workflow := self._planner.workflow(run.workflow))):
            return False
        if is_line_edit(text) and any(turn.receipts for turn in run.draft.turns):
            return True
        question = question_of(run)
        asked = question.ask.input if question and question.ask else None
        also = list(question.ask.also) if question and question.ask else []
        reader = self._planner.reader(workflow, person)
        kinds = reader.inputs.values() if run.status == "draft" else ()
        if any(kind.is_follow_up(normalise(text), asked=kind.name == asked) for kind in kinds):
            return True
        turn = Turn(at=now, text=text, asked=asked, also=also)
        asks_for = route.workflows[0] if route.outcome == "act" else None
        is_named, is_draft = asks_for in self.router.named_in(text), run.status == "draft"
        if changes_rows(
            reader, with_inherited(run.draft), turn, is_draft=is_draft, asks_for=asks_for, is_named=is_named
        ):
            return True
        heard = reader.read_turn(turn)
        if reader.replaces_a_value(turn, run.draft.turns):
            return True
        if asked in reader.inputs and reader.inputs[asked].takes_request and self._is_free_text(text, route):
            return True
        # With no word of correction, it is new if it names another job, or repeats a submitted one with new values.
        names_another = workflow.name not in route.workflows and {*route.workflows} & {*self.router.named_in(text)}
        is_new = names_another or (run.status != "draft" and len(heard) > 1)
        if is_new and route.outcome == "act" and not CORRECTS.search(normalise(text)):
            return False
        if heard and is_draft and not is_named and _corrects(text):
            return True
        is_a_change = heard and is_draft and self._changes_values(reader, turn, heard)
        if is_a_change or (heard and self._is_correction(workflow, text, len(heard))):
            return True
        is_request = route.outcome == "act"
        if not (is_request and self.router.named_in(text)) and reader.is_only_marked(text, now, heard):
            return True
        follows_correction = not is_request and bool(CORRECTS.search(normalise(text)))
        for name, candidates in heard.items() if run.status == "draft" or not is_request else ():
            kind, sure = reader.inputs[name], [value for value in candidates if not isinstance(value, Doubt)]
            if any(kind.is_amendment(candidate, follows_correction=follows_correction) for candidate in sure):
                return True
        if heard and run.status == "draft" and not is_request and _agrees_in_part(normalise(text)):
            return True
        if question is None or not is_request or route.workflows != [workflow.name]:
            return question is not None and not is_request
        # An answer often sounds like the request itself. It is a new one only if it contradicts what was said.
        said = {name: values for turn in run.draft.turns for name, values in reader.read_turn(turn).items()}
        return asked is None or all(said.get(name, values) == values for name, values in heard.items() if name != asked)

    def _says_no(self, run: Run, text: str, person: Person, now: datetime) -> bool:
        """Under a question with Yes and No, 不用了 is the answer, and cancels nothing."""
        question, workflow = question_of(run), self._planner.workflow(run.workflow)
        if not (workflow and question and question.ask and (asked := question.ask.input)):
            return False
        heard = self._planner.reader(workflow, person).read_turn(Turn(at=now, text=text, asked=asked))
        return any(candidate is False for candidate in heard.get(asked, []))

    def _is_free_text(self, text: str, route: Route) -> bool:
        """A problem or a reason may well name another job. It asks for that job only if it says no more, or all."""
        if route.outcome != "act":
            return True
        job = self._workflows[route.workflows[0]]
        # Any words at all would be the whole of a job that takes the message.
        if self.is_whole_request(text, route) and not any(spec.takes_message for spec in job.inputs.values()):
            return False
        return says_something(normalise(text), [part for word in job.keywords for part in word.split("*")])

    def _changes_values(self, reader: InputReader, turn: Turn, heard: Heard) -> bool:
        """Whether it is one value alone, or values with words of correction, as the draft's own inputs read them."""
        text = normalise(turn.text)
        if not any(heard.values()):
            return True
        rest = reader.beside_values(turn.text, reader.setting.today(turn.at), heard)
        if _REPLACES.search(text):
            # "It's a supply contract, not sales" names its job, and asks for no second one.
            rest = blank(rest, places_of(reader.workflow.keywords, rest), " ")
        if CORRECTS.search(text) and not is_question(text):
            return not (says_something(rest) or self.router.named_in(rest))
        return len(heard) == 1 and not re.search(r"\w", _FILLER.sub(" ", rest))

    def _is_correction(self, workflow: Workflow, text: str, inputs_heard: int) -> bool:
        """It says nothing but new values. Several values with no word of correction are a request in shorthand."""
        plain = rest = normalise(text)
        if agreement := _YES_BUT.match(plain):
            rest = plain[agreement.end() :]
        labels = [normalise(word) for spec in workflow.inputs.values() for word in spec.label.variants.values()]
        if plain.partition(":")[0].strip() in labels:
            return True
        for label in labels:
            rest = rest.replace(label, " ")
        rest = _FILLER.sub(" ", without_denials(rest))
        return self.router.is_only_values(rest) and (inputs_heard == 1 or rest != plain)


def question_of(run: Run) -> Question | None:
    return next((card for card in run.open_questions if card.asks_the_requester and not card.task_id), None)


def _corrects(text: str) -> bool:
    """Of a message that comes under an open draft, and that has one of its values."""
    return read_act(point_of(text, Act.CORRECTION)).expecting(Act.CORRECTION).of(Act.CORRECTION) >= 0.4


def _agrees_in_part(text: str) -> bool:
    """ "Yes, but I took it yesterday" corrects, and "OK, but when is it paid?" does not."""
    agreement = _YES_BUT.match(text)
    return agreement is not None and not is_question(text[agreement.end() :].strip())
