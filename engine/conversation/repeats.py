""" "And the same for Friday": a new request that is the last one with something changed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Draft, Turn
from engine.conversation.dialogue import Dialogue
from engine.nlp.acts import Act
from engine.nlp.acts.reading import point_of, read_act
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE, FIGURES
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.planning.planner import Planner
from engine.run.state.run import Run

# After that, "the same" is no longer part of the same conversation.
_REPEATABLE_FOR = timedelta(hours=18)
# To a list these would add a row, where a new request is meant.
_ONE_MORE = lazy_pattern(
    r"(?i)\b(?:^and|another|also|plus|one more|as well|too)\b|再[来报]?一[笔单个次]|还有|另外|[再也又]"
)
# This may be any earlier request, so they are asked which.
_LAST_TIME = lazy_pattern(r"(?i)\b(?:last time|usual)\b|上一?[次回]|老规矩|老样子")
_NEXT_TO_IT = lazy_pattern(
    r"(?i)(?P<before>\bthe day before\b(?! yesterday)|前一天)"
    r"|\bthe (?:day after\b(?! tomorrow)|(?:next|following) day\b)|第二天|次日|后一天"
)
_SAME = lazy_pattern(r"(?i)\b(?:same|again|too|as well|another|also|ditto|likewise|more)\b|一样|同样|[也再照还另]")


def may_repeat(text: str) -> bool:
    if _LAST_TIME.search(text):
        return False
    return read_act(text).of(Act.REPEAT, Act.FOLLOW_UP, Act.CORRECTION) >= 0.4 or _says_again(text)


def _says_again(text: str) -> bool:
    """Perhaps after a word of news, which by itself asks for nothing."""
    acts = read_act(text)
    is_chatty = acts.act == Act.REMARK and read_act(point_of(text, Act.REPEAT)).of(Act.REPEAT) >= 0.7
    return acts.act == Act.REPEAT or is_chatty


def _with_its_day(text: str, run: Run, dated: Sequence[str]) -> str:
    """ "The day after" counts from the earlier request's day, and not from today."""
    typed = next((run.plan.inputs[name].typed for name in dated if name in run.plan.inputs), "") if run.plan else ""
    days = [span.value for span in named_periods(normalise(typed), ANYONE) if span.value]
    if not (days and (words := _NEXT_TO_IT.search(text))):
        return text
    day = days[0].first_day - timedelta(days=1) if words["before"] else days[-1].last_day + timedelta(days=1)
    return f"{text[: words.start()]} {day} {text[words.end() :]}"


def _has_rows(run: Run) -> bool:
    values = [given.value for given in run.plan.inputs.values()] if run.plan else []
    return any(isinstance(value, list) and len(value) > 1 for value in values)


def repeated(
    text: str, earlier: Sequence[Run], dialogue: Dialogue, planner: Planner, person: Person, now: datetime
) -> Draft | None:
    """`earlier` are their requests, the last dealt with first. None unless the message gives a new value."""
    named = dialogue.router.named_in(text)
    for run in earlier:
        workflow = planner.workflows.get(run.workflow or "")
        if now - run.created_at > _REPEATABLE_FOR:
            break
        if not (workflow and run.draft and (workflow.name in named or not named)):
            continue
        dated = [name for name, spec in workflow.inputs.items() if type_of(spec).is_dated]
        turn = Turn(at=now, text=_with_its_day(_ONE_MORE.sub(" ", text).strip(), run, dated))
        # Under an open draft, "what about Friday?" changes that draft instead.
        if run.status == "draft" and not (_says_again(text) and _SAME.search(text)):
            return None
        # "Sorry, I meant October" asks again only for what has changed nothing, such as a report.
        if read_act(text).of(Act.REPEAT, Act.FOLLOW_UP) < 0.4 and not (_says_again(text) or workflow.report):
            return None
        reader = planner.reader(workflow, person)
        heard, inputs = reader.read_turn(turn), reader.inputs
        if not heard:
            return None
        # "One more taxi" is not the other rows again.
        if _has_rows(run) and any(kind.family == FIGURES for name, kind in inputs.items() if name in heard):
            return Draft(workflow=workflow.name, turns=[turn], is_private=run.draft.is_private)
        # A receipt or a file belongs to one request.
        said = [one.model_copy(update={"receipts": {}, "files": [], "removed": []}) for one in run.draft.turns]
        return Draft(
            workflow=workflow.name, inherited=run.draft.inherited, turns=[*said, turn], is_private=run.draft.is_private
        )
    return None
