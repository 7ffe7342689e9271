"""A message that asks for several things, cut into one part for each."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Turn
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.conversation.dialogue import Dialogue
from engine.conversation.splitting.boundaries import Boundaries
from engine.conversation.splitting.clauses import Clause, clauses_in, sentence_of
from engine.conversation.splitting.reading import is_dated, read_clause, without_summaries
from engine.conversation.splitting.several_times import may_list_times, once_for_each_time
from engine.conversation.splitting.shared_day import in_the_week_of, with_day_of
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.spans import normalise
from engine.orchestrator.planning.planner import Planner

# A longer message is a list of rows, or a description.
_MOST_CLAUSES = 16
_COUNTS = lazy_pattern(
    r"(?i)\W*(?:(?:a )?(?:two|three|[23]|few|couple(?: of)?) (?:quick )?things|有?[两三几][件个]事)\W*"
)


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
            read_clause(self.dialogue, clause, sentence_of(clause, clauses, text), text)
        parts, unused = self._grouped(text, without_summaries(self.dialogue, clauses), person, now)
        ends = [max(one.start + len(one.text) for one in clauses if one.start < part.start) for part in parts[1:]]
        texts = (
            [text[part.start : end] for part, end in zip(parts, [*ends, len(text)], strict=True)] if ends else [text]
        )
        for at, (before, part) in enumerate(pairwise(parts), 1):
            workflow = self.planner.workflows.get(part.head.workflow or "")
            if workflow and not workflow.takes_message and before.head.workflow:
                today = self.planner.today(person, now)
                if part.is_in_one_breath:
                    texts[at] = in_the_week_of(texts[at - 1], texts[at], today)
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
        unused, start, boundaries = [], None, Boundaries(self.dialogue, self.planner)
        for clause in clauses:
            if not parts:
                # Neither "three things:" nor the number of the first is one of its values.
                is_first = clause.is_numbered or _COUNTS.fullmatch(text, 0, clause.start)
                if is_first and not is_dated(text[: clause.start]):
                    start = clause.start
                if clause.after == "turn" and clause.does and _may_ask_for_something(text[: clause.start]):
                    # It gets a reply of its own, though nothing seems to fit it.
                    parts, start = [_Part(0, clauses[0]), _Part(clause.start, clause)], None
                elif clause.does:
                    parts, start = [_Part(start or 0, clause)], None
                continue
            part = parts[-1]
            start = start if clause.after == "stop" else clause.start
            if boundaries.is_apart(part.head, text[part.start : clause.start], clause, person, now):
                is_in_one_breath = clause.after == "joined" or (clause.after == "stop" and start is None)
                parts.append(_Part(start or clause.start, clause, is_in_one_breath))
                start = None
            elif clause.does:
                if clause.does == "question" and part.head.is_sure and is_dated(part.head.text):
                    unused.append(part.head.text)
                part.head, other = self._main_of(part.head, clause, text)
                may_be_a_job = other.workflow not in (None, part.head.workflow)
                # The keywords of a job that takes any message are things, which other jobs mention too.
                if may_be_a_job and self.planner.workflows[other.workflow or ""].takes_message:
                    may_be_a_job = other.likely >= 0.6
                is_set_off = part.head.does != "other" and clause.after != "stop"
                if may_be_a_job and not other.is_sure:
                    may_be_a_job = part.head.workflow not in self.dialogue.router.route(other.text).workflows
                if may_be_a_job and (is_set_off or boundaries.is_named(other)):
                    unused.append(other.text)
                start = None
            elif boundaries.is_stray(part.head, clause, person, now):
                unused.append(clause.text)
        return parts, unused

    def _main_of(self, head: Clause, clause: Clause, text: str) -> tuple[Clause, Clause]:
        """Of two clauses that stay together, first the one that the whole message is taken for."""
        taken_for = next(iter(self.dialogue.router.route(text).workflows), None)
        return (clause, head) if clause.workflow == taken_for != head.workflow else (head, clause)
