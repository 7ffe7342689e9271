"""A message that asks for several things, cut into one part for each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Turn
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.conversation.dialogue import Dialogue
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.everyday import HAN
from engine.nlp.fillers import ASKING, CORRECTS, says_something
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.planning.planner import Planner

# A longer message is a list of rows, or a description.
_MOST_CLAUSES = 16
_STOP = rf"[，、]|,(?!\d{{3}})| [-–—] |(?<=[{HAN}]) | (?=[{HAN}])|(?<=\W) "
_JOINED = r" [+&] |\band\b(?: then\b)?|然后|以及|并且|(?<!\w)再"
_LINE = rf"[\n;；。！？!?]|\.(?= )|(?<![^\s:：，,;；。])(?:[1-5][.、)）](?!\d)|[1-5] (?=[{HAN}]))|[①-⑤]"
_TURN = r"\b(?:also|plus|btw|separately|secondly)\b|另外|此外|顺[便带]|(?<!\w)(?:还有(?![几多没空吗])|对了|同时|二是)"
_BREAK = lazy_pattern(f"(?i)(?:(?:(?P<turn>{_TURN})|(?P<line>{_LINE})|(?P<joined>{_JOINED})|{_STOP}) *)+")
_EXPLAINS = lazy_pattern(r"(?i)^(?:because|so|since|as|cos|coz|which|but)\b|^(?:因为|所以|由于|但|不过|只好|只能)")

# How strongly a clause is set off from the one before it: by a stop, by "and", by a new sentence, or by "also".
Break = Literal["stop", "joined", "line", "turn"]
_STRONGEST_FIRST: tuple[Break, ...] = ("turn", "line", "joined")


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
class _Clause:
    start: int
    text: str
    after: Break
    # What it does by itself, if that is clear, and the workflow that it asks for.
    does: Literal["request", "question", "other"] | None = None
    workflow: str | None = None
    is_sure: bool = False


@dataclass(frozen=True)
class Splitter:
    dialogue: Dialogue
    planner: Planner

    def split(self, text: str, person: Person, now: datetime) -> Parts:
        """Call it from a thread."""
        clauses = list(_clauses(text)) if len(text) <= MAX_MESSAGE_CHARACTERS else []
        if not 1 < len(clauses) <= _MOST_CLAUSES:
            return Parts([text])
        # A part is the clause that says what it does, and those around that one which only add to it.
        head: _Clause | None = None
        starts, unused, next_start = [0], [], None
        for clause in map(self._read, clauses):
            if head and clause.after != "stop":
                next_start = clause.start
            so_far = text[starts[-1] : clause.start]
            if head and self._is_apart(head, so_far, clause, person, now):
                starts.append(next_start or clause.start)
                head, next_start = clause, None
            elif head and clause.does:
                head, other = self._main_of(head, clause, text)
                unused += [other.text] if other.workflow not in (None, head.workflow) else []
                next_start = None
            elif head and self._is_stray(head, clause, person, now):
                unused.append(clause.text)
            elif clause.does:
                head = clause
        ends = [max(one.start + len(one.text) for one in clauses if one.start < start) for start in starts[1:]]
        texts = [text[start:end] for start, end in zip(starts, [*ends, len(text)], strict=True)]
        doings = {(one.does, one.workflow) for one in clauses if one.does and (one is head or one.after != "stop")}
        is_in_doubt = max(len(doings), 1 + sum(one.after == "turn" for one in clauses[1:])) > len(texts)
        return Parts(texts, unused, [one.text for one in clauses], is_in_doubt)

    def _read(self, clause: _Clause) -> _Clause:
        acts, router = read_act(clause.text), self.dialogue.router
        # "What do I do?" is part of what came before it.
        if acts.act != Act.DIRECTORY and not says_something(normalise(clause.text), ASKING):
            return clause
        route = router.route(clause.text)
        named = [name for name in route.workflows if name in router.named_in(clause.text)]
        if named or route.outcome == "act":
            clause.does, clause.workflow = "request", (named or route.workflows)[0]
            clause.is_sure = route.outcome == "act" and acts.of(Act.REQUEST) >= 0.8
        elif acts.asks >= (0.85 if clause.after == "stop" and not clause.text.endswith(("?", "？")) else 0.5):
            clause.does = "question"
        elif acts.of(Act.CANCELLATION, Act.DECISION, Act.CORRECTION) >= 0.7:
            clause.does = "other"
        return clause

    def _is_apart(self, head: _Clause, so_far: str, clause: _Clause, person: Person, now: datetime) -> bool:
        """`so_far` is the part that the head is in."""
        if _EXPLAINS.match(clause.text):
            return False
        if clause.does is None:
            # It gets a reply of its own, which says that it cannot be done.
            is_request = clause.after == "turn" and read_act(clause.text).of(Act.REQUEST) >= 0.6
            return is_request and self._is_stray(head, clause, person, now, likely=0)
        if head.workflow and clause.workflow:
            return self._are_two_requests(head, clause)
        if clause.after == "turn":
            return clause.does != "other" or read_act(clause.text).act != Act.CORRECTION
        if head.does == clause.does == "question":
            is_another = read_act(head.text).act != read_act(clause.text).act
            return is_another and (clause.after != "stop" or head.text.endswith(("?", "？")))
        request, other = (head, clause) if head.workflow else (clause, head)
        # "The VPN is down, who can look?" is passed on whole, and "I fly to Leeds, what is the limit?" only asks.
        if not request.workflow or self.planner.workflows[request.workflow].takes_message:
            return False
        if not self.dialogue.router.names_in_full(so_far if request is head else request.text, request.workflow):
            return False
        return other.does == "question" or (other is head and read_act(other.text).act != Act.CORRECTION)

    def _are_two_requests(self, first: _Clause, second: _Clause) -> bool:
        assert first.workflow and second.workflow
        if first.workflow == second.workflow:
            inputs = self.planner.workflows[first.workflow].inputs.values()
            takes_both = any(spec.column_specs or spec.takes_message for spec in inputs)
            return not (takes_both or CORRECTS.search(normalise(second.text))) and all(
                map(self._is_dated, (first, second))
            )
        if second.after == "turn":
            return True
        if second.after != "joined" and (self._is_background(first, second) or self._is_background(second, first)):
            return False
        needed = 0.6 if second.after == "stop" else 0.3
        return all(
            read_act(one.text).of(Act.REQUEST) >= needed
            and (second.after == "joined" or one.is_sure or self._is_named(one))
            for one in (first, second)
        )

    def _is_background(self, clause: _Clause, main: _Clause) -> bool:
        """As the fault is in "my laptop broke, order a new one". The main job's examples show what can be."""
        is_whole_and_apart = self._is_dated(main) and self._is_whole(clause)
        examples = self.planner.workflows[main.workflow or ""].examples
        return not is_whole_and_apart and any(clause.workflow in self.dialogue.router.named_in(one) for one in examples)

    def _main_of(self, head: _Clause, clause: _Clause, text: str) -> tuple[_Clause, _Clause]:
        """Of two clauses that stay together, first the one that the whole message is taken for."""
        taken_for = next(iter(self.dialogue.router.route(text).workflows), None)
        return (clause, head) if clause.workflow == taken_for != head.workflow else (head, clause)

    def _is_stray(self, head: _Clause, clause: _Clause, person: Person, now: datetime, likely: float = 0.7) -> bool:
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

    def _is_named(self, clause: _Clause) -> bool:
        workflow = self.planner.workflows[clause.workflow or ""]
        return (
            not workflow.keywords
            or workflow.name in self.dialogue.router.named_in(clause.text)
            or self._is_whole(clause)
        )

    def _is_whole(self, clause: _Clause) -> bool:
        return self.dialogue.router.names_in_full(clause.text, clause.workflow or "")

    def _is_dated(self, clause: _Clause) -> bool:
        return bool(named_periods(normalise(clause.text), ANYONE))


def has_clauses(text: str) -> bool:
    return bool(_BREAK.search(text))


def _clauses(text: str) -> Iterator[_Clause]:
    start = 0
    after: Break = "stop"
    for found in _BREAK.finditer(text):
        if words := text[start : found.start()].rstrip():
            mark = found[0][0] if found[0][0] in "?？" else ""
            yield _Clause(start, words + mark, after)
        start = found.end()
        after = next((name for name in _STRONGEST_FIRST if found[name]), "stop")
    if text[start:]:
        yield _Clause(start, text[start:], after)
