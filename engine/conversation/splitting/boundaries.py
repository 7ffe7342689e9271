"""Whether a clause begins a part of its own, or belongs to the one before it."""

import re
from dataclasses import dataclass
from datetime import datetime

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Turn
from engine.conversation.dialogue import Dialogue
from engine.conversation.splitting.clauses import Break, Clause
from engine.conversation.splitting.reading import is_dated
from engine.conversation.splitting.several_times import is_certain
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.prices import read_figures
from engine.nlp.spans import normalise
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.routing.router import Route

_ABOUT_ONESELF = (Act.BALANCE, Act.STATUS, Act.TOTAL, Act.WAITING)
_LEANS = lazy_pattern(
    r"(?i)\b(?:it|this|that|they|you|(?:any|some)(?:one|body)|fix|wrong)\b|[这它你]|有人|怎么[办回]|咋[办回]"
)
_EXPLAINS = lazy_pattern(r"(?i)^(?:because|so|since|as|cos|coz|which|but)\b|^(?:因为|所以|由于|但|不过|只好|只能)")


@dataclass(frozen=True)
class Boundaries:
    dialogue: Dialogue
    planner: Planner

    def is_apart(self, head: Clause, so_far: str, clause: Clause, person: Person, now: datetime) -> bool:
        """`so_far` is the part that the head is in."""
        if _EXPLAINS.match(clause.text) and not (clause.does == "question" and clause.after != "stop"):
            return False
        if clause.does is None:
            # It gets a reply of its own, which says that it cannot be done.
            is_request = clause.after == "turn" and read_act(clause.text).of(Act.REQUEST) >= 0.6
            return is_request and self.is_stray(head, clause, person, now, likely=0)
        if head.workflow and clause.workflow:
            if head.workflow == clause.workflow and self._completes(clause, so_far, person, now):
                return False
            return self._are_two_requests(head, clause) and self._stands_alone(head, so_far)
        if clause.after == "turn":
            return clause.does != "other" or read_act(clause.text).act != Act.CORRECTION
        if head.does == clause.does == "other":
            return self._are_two_orders(head, clause)
        if head.does == clause.does == "question":
            is_another = read_act(head.text).act != read_act(clause.text).act
            return is_another and (clause.after != "stop" or head.text.endswith(("?", "？")))
        request, other = (head, clause) if head.workflow else (clause, head)
        # "The VPN is down, who can look?" is passed on whole, and "I fly to Leeds, what is the limit?" only asks.
        if not request.workflow:
            return False
        if self.planner.workflows[request.workflow].takes_message:
            is_about_oneself = read_act(other.text).of(*_ABOUT_ONESELF) >= 0.85 and self._is_elsewhere(other, request)
            is_new_subject = other is clause and clause.after != "stop" and not _LEANS.search(clause.text)
            return request.is_sure and (is_about_oneself or (is_new_subject and read_act(other.text).asks >= 0.9))
        if read_act(other.text).act == Act.HOW_TO and not self._is_elsewhere(other, request):
            return False
        is_whole = self.dialogue.router.names_in_full(so_far if request is head else request.text, request.workflow)
        is_plain = self.is_named(request) or (request.is_sure and is_dated(request.text))
        if not (is_whole or (is_plain and clause.after == "joined" and read_act(request.text).act == Act.REQUEST)):
            return False
        return other.does == "question" or (other is head and read_act(other.text).act != Act.CORRECTION)

    def is_stray(self, head: Clause, clause: Clause, person: Person, now: datetime, likely: float = 0.7) -> bool:
        """Whether it asks for something, of which the head's workflow can use nothing."""
        if not (read_act(clause.text).of(Act.REQUEST) >= likely and says_something(normalise(clause.text))):
            return False
        # One word after "and" goes on with a list.
        if clause.after == "joined" and clause.text.isascii() and " " not in clause.text:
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

    def is_named(self, clause: Clause) -> bool:
        workflow = self.planner.workflows[clause.workflow or ""]
        return workflow.name in self.dialogue.router.named_in(clause.text) if workflow.keywords else clause.is_sure

    def _completes(self, clause: Clause, so_far: str, person: Person, now: datetime) -> bool:
        """Whether its day and the earlier one are the ends of one period: "off on Tuesday, back on Thursday"."""
        reader = self.planner.reader(self.planner.workflows[clause.workflow or ""], person)
        dated = [name for name, kind in reader.inputs.items() if kind.is_dated]
        if len(dated) != 1 or clause.workflow in self.dialogue.router.named_in(clause.text):
            return False
        return is_certain(Turn(at=now, text=so_far + clause.text), reader, dated[0])

    def _stands_alone(self, head: Clause, part: str) -> bool:
        """A clause may sound like a job that it is not with the words around it."""
        if self.is_named(head) or (head.is_sure and is_dated(head.text)):
            return True
        return self.dialogue.router.route(part) == Route("act", [head.workflow or ""])

    def _is_elsewhere(self, question: Clause, request: Clause) -> bool:
        topics = self.dialogue.router.topics(question.text)
        return bool(topics) and request.workflow not in topics

    def _are_two_requests(self, first: Clause, second: Clause) -> bool:
        assert first.workflow and second.workflow
        if first.workflow == second.workflow:
            workflow = self.planner.workflows[first.workflow]
            takes_both = workflow.has_a_list or workflow.takes_message
            return not (takes_both or CORRECTS.search(normalise(second.text))) and all(
                is_dated(one.text) for one in (first, second)
            )
        if second.after == "turn":
            return True
        router = self.dialogue.router
        if not second.is_sure and first.workflow in (
            *router.named_in(second.text),
            *router.route(second.text).workflows,
        ):
            return False
        if second.after != "joined" and (self._is_background(first, second) or self._is_background(second, first)):
            return False
        if self._may_be_a_row(second, first):
            return False
        needed = 0.6 if second.after == "stop" else 0.3
        return all(one.likely >= needed and self._holds_its_own(one, second.after) for one in (first, second))

    def _are_two_orders(self, first: Clause, second: Clause) -> bool:
        """As in "approve the one and reject the other"."""
        topics = [self.dialogue.router.topics(one.text) for one in (first, second)]
        are_orders = all(read_act(one.text).act in (Act.DECISION, Act.CANCELLATION) for one in (first, second))
        return are_orders and all(topics) and topics[0] != topics[1]

    def _holds_its_own(self, clause: Clause, apart_by: Break) -> bool:
        """After a comma, a fragment is more likely a value of its neighbour than a job."""
        if self.is_named(clause) or self.dialogue.asked_for_by_values(clause.text) == clause.workflow:
            return True
        has_its_own = is_dated(clause.text) or self.planner.workflows[clause.workflow or ""].takes_message
        return clause.is_sure and (apart_by != "stop" or has_its_own)

    def _may_be_a_row(self, clause: Clause, main: Clause) -> bool:
        """As in "my hotel, 2 nights at £80 each"."""
        has_rows = self.planner.workflows[main.workflow or ""].has_a_list
        if not has_rows or (clause.is_sure and self.is_named(clause)):
            return False
        return any(figure.value.names for figure in read_figures(normalise(clause.text)))

    def _is_background(self, clause: Clause, main: Clause) -> bool:
        """It only says why the main job is wanted. The main job's examples show what can be."""
        if clause.is_named_again or self.planner.workflows[main.workflow or ""].takes_message:
            return False
        is_whole_and_apart = is_dated(main.text) and self._is_whole(clause)
        examples = self.planner.workflows[main.workflow or ""].examples
        return not is_whole_and_apart and any(clause.workflow in self.dialogue.router.named_in(one) for one in examples)

    def _is_whole(self, clause: Clause) -> bool:
        return self.dialogue.router.names_in_full(clause.text, clause.workflow or "")
