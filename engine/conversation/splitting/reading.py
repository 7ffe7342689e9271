"""What each clause of a message does by itself."""

import re

from config.lazy import lazy_pattern
from engine.conversation.dialogue import Dialogue
from engine.conversation.splitting.clauses import Clause
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.fillers import ASKING, says_something
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE

_ALL_OF_THEM = lazy_pattern(r"(?i)\bboth\b|(?:[两三]个)?(?:都|一[起并])")
_HANDING_IN = ("sort", "file", "submit", "补", "办", "交", "登记")


def is_dated(text: str) -> bool:
    return bool(named_periods(normalise(text), ANYONE))


def read_clause(dialogue: Dialogue, clause: Clause, sentence: str, message: str) -> None:
    acts, router = read_act(clause.text), dialogue.router
    # "What do I do?" is part of what came before it.
    stands_alone = acts.act in (Act.DIRECTORY, Act.APPROVAL, Act.DECISION) or (clause.start == 0 and acts.asks >= 0.9)
    if not stands_alone and not says_something(normalise(clause.text), ASKING):
        return
    route = router.route(clause.text)
    named = [name for name in route.workflows if name in router.named_in(clause.text)]
    is_set_off = clause.after != "stop" or router.named_in(clause.text)
    is_among_requests = is_set_off and read_act(message).of(Act.REQUEST) >= 0.8
    if named or route.outcome == "act":
        clause.does, clause.workflow = "request", (named or route.workflows)[0]
        is_its_sentence = sentence != message and router.route(sentence).workflows == [clause.workflow]
        clause.likely = max(acts.of(Act.REQUEST), read_act(sentence).of(Act.REQUEST) if is_its_sentence else 0)
        clause.is_sure = route.outcome == "act" and clause.likely >= 0.8 and route.ranking[0].probability >= 0.9
    elif _asks_by_itself(clause) and not (is_among_requests and dialogue.asked_for_by_values(clause.text)):
        clause.does = "question"
    elif acts.of(Act.CANCELLATION, Act.DECISION, Act.CORRECTION) >= 0.7:
        clause.does = "other"
    elif is_among_requests and (name := dialogue.asked_for_by_values(clause.text)):
        clause.does, clause.workflow, clause.likely, clause.is_sure = "request", name, 1, True


def without_summaries(dialogue: Dialogue, clauses: list[Clause]) -> list[Clause]:
    """A summary names several jobs that earlier clauses have asked for, and gives no value: "file both"."""
    kept: list[Clause] = []
    for clause in clauses:
        named = set(dialogue.router.named_in(clause.text))
        if _ALL_OF_THEM.search(clause.text) and not (
            named or clause.workflow or says_something(_ALL_OF_THEM.sub(" ", normalise(clause.text)), _HANDING_IN)
        ):
            named = {one.workflow for one in kept if one.workflow}
        has_a_value = named and (is_dated(clause.text) or re.search(r"\d", clause.text))
        if len(named) < 2 or has_a_value or named - {one.workflow for one in kept}:
            kept.append(clause)
            continue
        for one in kept:
            one.is_named_again |= one.workflow in named
    return kept


def _asks_by_itself(clause: Clause) -> bool:
    """A fragment such as "needs sign-off" is as much like a question as a bare topic is."""
    asks = read_act(clause.text).asks
    if not is_worded_as_question(clause.text):
        return clause.after in ("turn", "joined") and asks >= 0.7
    return asks >= (0.85 if clause.after == "stop" and not clause.text.endswith(("?", "？")) else 0.5)
