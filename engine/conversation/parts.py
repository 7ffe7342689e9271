"""A message that asks for several things, cut into one part for each."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Turn
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.conversation.clauses import Break, Clause, clauses_in, sentence_of
from engine.conversation.dialogue import Dialogue
from engine.conversation.several_times import may_list_times, once_for_each_time
from engine.conversation.shared_day import with_day_of
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.fillers import ASKING, CORRECTS, says_something
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.routing.router import Route

# A longer message is a list of rows, or a description.
_MOST_CLAUSES = 16
_ABOUT_ONESELF = (Act.BALANCE, Act.STATUS, Act.TOTAL, Act.WAITING)
_COUNTS = lazy_pattern(
    r"(?i)\W*(?:(?:a )?(?:two|three|[23]|few|couple(?: of)?) (?:quick )?things|有?[两三几][件个]事)\W*"
)
_ALL_OF_THEM = lazy_pattern(r"(?i)\bboth\b|都|一[起并]")
_EXPLAINS = lazy_pattern(r"(?i)^(?:because|so|since|as|cos|coz|which|but)\b|^(?:因为|所以|由于|但|不过|只好|只能)")


@dataclass(frozen=True)
class Parts:
    texts: list[str]
    # Clauses that may be requests of their own, and that were left in another's part.
    unused: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    # Whether its clauses seem to do more things than it has parts, and whether a language model cut it.
    is_in_doubt: bool = False
    is_assisted: bool = False


@dataclass
class _Part:
    start: int
    # The clause that says what it does. Those around that one only add to it.
    head: Clause
    # It goes on in the sentence of the part before it.
    is_in_one_breath: bool = False


def _may_ask_for_something(text: str) -> bool:
    return any(
        read_act(clause.text).of(Act.REQUEST) >= 0.6 and says_something(normalise(clause.text))
        for clause in clauses_in(text)
    )


def _asks_by_itself(clause: Clause) -> bool:
    """A fragment such as "needs sign-off" is as much like a question as a bare topic is."""
    asks = read_act(clause.text).asks
    if not is_worded_as_question(clause.text):
        return clause.after in ("turn", "joined") and asks >= 0.7
    return asks >= (0.85 if clause.after == "stop" and not clause.text.endswith(("?", "？")) else 0.5)


@dataclass(frozen=True)
class Splitter:
    dialogue: Dialogue
    planner: Planner

    def split(self, text: str, person: Person, now: datetime) -> Parts:
        """Call it from a thread."""
        parts = self._by_clauses(text, person, now)
        return replace(parts, texts=[one for part in parts.texts for one in self._by_times(part, person, now)])

    def _by_times(self, text: str, person: Person, now: datetime) -> list[str]:
        if len(text) > MAX_MESSAGE_CHARACTERS or not may_list_times(text) or CORRECTS.search(normalise(text)):
            return [text]
        route = self.dialogue.router.route(text)
        if route.outcome != "act":
            return [text]
        reader = self.planner.reader(self.planner.workflows[route.workflows[0]], person)
        return once_for_each_time(Turn(at=now, text=text), reader)

    def _by_clauses(self, text: str, person: Person, now: datetime) -> Parts:
        clauses = list(clauses_in(text)) if len(text) <= MAX_MESSAGE_CHARACTERS else []
        if not 1 < len(clauses) <= _MOST_CLAUSES:
            return Parts([text])
        for clause in clauses:
            self._read(clause, sentence_of(clause, clauses, text), text)
        parts, unused = self._grouped(text, self._without_summaries(clauses), person, now)
        ends = [max(one.start + len(one.text) for one in clauses if one.start < part.start) for part in parts[1:]]
        texts = (
            [text[part.start : end] for part, end in zip(parts, [*ends, len(text)], strict=True)] if ends else [text]
        )
        for at, (before, part) in enumerate(pairwise(parts), 1):
            workflow = self.planner.workflows.get(part.head.workflow or "")
            if workflow and not workflow.takes_message and before.head.workflow:
                today = self.planner.today(person, now)
                texts[at] = with_day_of(
                    texts[at - 1], texts[at], workflow, today, is_in_one_breath=part.is_in_one_breath
                )
        heads = [part.head for part in parts]
        doings = {(one.does, one.workflow) for one in clauses if one.does and (one in heads or one.after != "stop")}
        is_in_doubt = max(len(doings), 1 + sum(one.after == "turn" for one in clauses[1:])) > len(texts)
        return Parts(texts, unused, [one.text for one in clauses], is_in_doubt)

    def _grouped(
        self, text: str, clauses: list[Clause], person: Person, now: datetime
    ) -> tuple[list[_Part], list[str]]:
        """The parts, and the clauses that are left in one which has no use for them."""
        parts: list[_Part] = []
        unused, start = [], None
        for clause in clauses:
            if not parts:
                # Neither "three things:" nor the number of the first is one of its values.
                is_first = clause.is_numbered or _COUNTS.fullmatch(text, 0, clause.start)
                if is_first and not self._is_dated(text[: clause.start]):
                    start = clause.start
                if clause.after == "turn" and clause.does and _may_ask_for_something(text[: clause.start]):
                    # It gets a reply of its own, though nothing seems to fit it.
                    parts, start = [_Part(0, clauses[0]), _Part(clause.start, clause)], None
                elif clause.does:
                    parts, start = [_Part(start or 0, clause)], None
                continue
            part = parts[-1]
            start = start if clause.after == "stop" else clause.start
            if self._is_apart(part.head, text[part.start : clause.start], clause, person, now):
                is_in_one_breath = clause.after == "joined" or (clause.after == "stop" and start is None)
                parts.append(_Part(start or clause.start, clause, is_in_one_breath))
                start = None
            elif clause.does:
                if clause.does == "question" and part.head.is_sure and self._is_dated(part.head.text):
                    unused.append(part.head.text)
                part.head, other = self._main_of(part.head, clause, text)
                may_be_a_job = other.workflow not in (None, part.head.workflow)
                is_set_off = part.head.does != "other" and clause.after != "stop"
                if may_be_a_job and (is_set_off or self._is_named(other)):
                    unused.append(other.text)
                start = None
            elif self._is_stray(part.head, clause, person, now):
                unused.append(clause.text)
        return parts, unused

    def _read(self, clause: Clause, sentence: str, message: str) -> None:
        acts, router = read_act(clause.text), self.dialogue.router
        # "What do I do?" is part of what came before it.
        if acts.act != Act.DIRECTORY and not says_something(normalise(clause.text), ASKING):
            return
        route = router.route(clause.text)
        named = [name for name in route.workflows if name in router.named_in(clause.text)]
        is_among_requests = clause.after != "stop" and read_act(message).of(Act.REQUEST) >= 0.8
        if named or route.outcome == "act":
            clause.does, clause.workflow = "request", (named or route.workflows)[0]
            is_its_sentence = sentence != message and router.route(sentence).workflows == [clause.workflow]
            clause.likely = max(acts.of(Act.REQUEST), read_act(sentence).of(Act.REQUEST) if is_its_sentence else 0)
            clause.is_sure = route.outcome == "act" and clause.likely >= 0.8 and route.ranking[0].probability >= 0.9
        elif _asks_by_itself(clause):
            clause.does = "question"
        elif acts.of(Act.CANCELLATION, Act.DECISION, Act.CORRECTION) >= 0.7:
            clause.does = "other"
        elif is_among_requests and (name := self.dialogue.asked_for_by_values(clause.text)):
            clause.does, clause.workflow, clause.likely, clause.is_sure = "request", name, 1, True

    def _without_summaries(self, clauses: list[Clause]) -> list[Clause]:
        """A summary names several jobs that earlier clauses have asked for, and gives no value: "file both"."""
        kept: list[Clause] = []
        for clause in clauses:
            named = set(self.dialogue.router.named_in(clause.text))
            if _ALL_OF_THEM.search(clause.text) and not (named or says_something(normalise(clause.text))):
                named = {one.workflow for one in kept if one.workflow}
            has_a_value = named and (self._is_dated(clause.text) or re.search(r"\d", clause.text))
            if len(named) < 2 or has_a_value or named - {one.workflow for one in kept}:
                kept.append(clause)
                continue
            for one in kept:
                one.is_named_again |= one.workflow in named
        return kept

    def _is_apart(self, head: Clause, so_far: str, clause: Clause, person: Person, now: datetime) -> bool:
        """`so_far` is the part that the head is in."""
        if _EXPLAINS.match(clause.text):
            return False
        if clause.does is None:
            # It gets a reply of its own, which says that it cannot be done.
            is_request = clause.after == "turn" and read_act(clause.text).of(Act.REQUEST) >= 0.6
            return is_request and self._is_stray(head, clause, person, now, likely=0)
        if head.workflow and clause.workflow:
            return self._are_two_requests(head, clause) and self._stands_alone(head, so_far)
        if clause.after == "turn":
            return clause.does != "other" or read_act(clause.text).act != Act.CORRECTION
        if head.does == clause.does == "question":
            is_another = read_act(head.text).act != read_act(clause.text).act
            return is_another and (clause.after != "stop" or head.text.endswith(("?", "？")))
        request, other = (head, clause) if head.workflow else (clause, head)
        # "The VPN is down, who can look?" is passed on whole, and "I fly to Leeds, what is the limit?" only asks.
        if not request.workflow:
            return False
        if self.planner.workflows[request.workflow].takes_message:
            return (
                request.is_sure
                and read_act(other.text).of(*_ABOUT_ONESELF) >= 0.85
                and self._is_elsewhere(other, request)
            )
        if read_act(other.text).act == Act.HOW_TO and not self._is_elsewhere(other, request):
            return False
        is_whole = self.dialogue.router.names_in_full(so_far if request is head else request.text, request.workflow)
        if not (
            is_whole
            or (self._is_named(request) and clause.after == "joined" and read_act(request.text).act == Act.REQUEST)
        ):
            return False
        return other.does == "question" or (other is head and read_act(other.text).act != Act.CORRECTION)

    def _stands_alone(self, head: Clause, part: str) -> bool:
        """A clause may sound like a job that it is not with the words around it."""
        if self._is_named(head) or (head.is_sure and self._is_dated(head.text)):
            return True
        return self.dialogue.router.route(part) == Route("act", [head.workflow or ""])

    def _is_elsewhere(self, question: Clause, request: Clause) -> bool:
        topics = self.dialogue.router.topics(question.text)
        return bool(topics) and request.workflow not in topics

    def _are_two_requests(self, first: Clause, second: Clause) -> bool:
        assert first.workflow and second.workflow
        if first.workflow == second.workflow:
            inputs = self.planner.workflows[first.workflow].inputs.values()
            takes_both = any(spec.column_specs or spec.takes_message for spec in inputs)
            return not (takes_both or CORRECTS.search(normalise(second.text))) and all(
                self._is_dated(one.text) for one in (first, second)
            )
        if second.after == "turn":
            return True
        if first.workflow in self.dialogue.router.named_in(second.text) and not second.is_sure:
            return False
        if second.after != "joined" and (self._is_background(first, second) or self._is_background(second, first)):
            return False
        needed = 0.6 if second.after == "stop" else 0.3
        return all(one.likely >= needed and self._holds_its_own(one, second.after) for one in (first, second))

    def _holds_its_own(self, clause: Clause, apart_by: Break) -> bool:
        """After a comma, "2 nights at £80 each" is more likely a value of its neighbour than a job."""
        if self._is_named(clause) or self.dialogue.asked_for_by_values(clause.text) == clause.workflow:
            return True
        has_its_own = self._is_dated(clause.text) or self.planner.workflows[clause.workflow or ""].takes_message
        return clause.is_sure and (apart_by != "stop" or has_its_own)

    def _is_background(self, clause: Clause, main: Clause) -> bool:
        """It only says why the main job is wanted. The main job's examples show what can be."""
        if clause.is_named_again or self.planner.workflows[main.workflow or ""].takes_message:
            return False
        is_whole_and_apart = self._is_dated(main.text) and self._is_whole(clause)
        examples = self.planner.workflows[main.workflow or ""].examples
        return not is_whole_and_apart and any(clause.workflow in self.dialogue.router.named_in(one) for one in examples)

    def _main_of(self, head: Clause, clause: Clause, text: str) -> tuple[Clause, Clause]:
        """Of two clauses that stay together, first the one that the whole message is taken for."""
        taken_for = next(iter(self.dialogue.router.route(text).workflows), None)
        return (clause, head) if clause.workflow == taken_for != head.workflow else (head, clause)

    def _is_stray(self, head: Clause, clause: Clause, person: Person, now: datetime, likely: float = 0.7) -> bool:
        """Whether it asks for something, of which the head's workflow can use nothing."""
        if not (read_act(clause.text).of(Act.REQUEST) >= likely and says_something(normalise(clause.text))):
            return False
        if head.workflow is None:
            return head.does == "question" and clause.after == "turn"
        reader = self.planner.reader(self.planner.workflows[head.workflow], person)
        has_a_list = any(kind.columns for kind in reader.inputs.values())
        if has_a_list and (clause.after != "turn" or re.search(r"\d", clause.text)):
            return False
        if any(kind.takes_request for kind in reader.inputs.values()) and clause.after != "turn":
            return False
        heard = reader.read_turn(Turn(at=now, text=clause.text))
        return clause.after in ("turn", "joined") and not any(
            not reader.inputs[name].is_wordy or clause.after != "turn" for name in heard
        )

    def _is_named(self, clause: Clause) -> bool:
        workflow = self.planner.workflows[clause.workflow or ""]
        return workflow.name in self.dialogue.router.named_in(clause.text) if workflow.keywords else clause.is_sure

    def _is_whole(self, clause: Clause) -> bool:
        return self.dialogue.router.names_in_full(clause.text, clause.workflow or "")

    def _is_dated(self, text: str) -> bool:
        return bool(named_periods(normalise(text), ANYONE))
