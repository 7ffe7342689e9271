"""按老规矩办, or "same as last time": a person's own earlier requests, or the rules as they were."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from config.workflows import InputSpec, Workflow
from engine.contracts.draft import Draft, Precedent, Turn
from engine.contracts.plan import Ask, Choice
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.nlp.secrets import without
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.types import type_of
from engine.run.state.run import Run

POLICY = "version of the policy"
MAX_OFFERED = 4
_AS_BEFORE = re.compile(
    r"老规矩|老样子|照旧|[跟和同按照]上一?[次回](?:一样|的|那样|来|办|再)|同上次|再来一[次单笔]"
    r"|\bsame as (?:last time|before|usual|the last one)\b|\bthe usual\b|\b(?:like|as) last time\b|\bsame again\b"
)
_WHICH_EARLIER = _("Like which of your earlier requests?")
_WHICH_POLICY = _("The rules have changed between {day} and today. Which apply?")
_OF_THAT_DAY = _("Those of that day")
_OF_TODAY = _("Today's")
OTHER_POLICY = _("The requester chose the rules in force on {day}.")


def refers_back(text: str) -> bool:
    return bool(_AS_BEFORE.search(normalise(text)))


def precedents_in(earlier: Sequence[Run], workflows: Mapping[str, Workflow]) -> list[Precedent]:
    """The newest that differ."""
    found: dict[str, Precedent] = {}
    for run in earlier:
        workflow = workflows.get(run.plan.workflow) if run.plan else None
        if not (run.plan and workflow and run.status in ("done", "partly_done", "running")):
            continue
        repeatable = {name for name, spec in workflow.inputs.items() if _is_repeatable(spec)}
        kept = {name: given for name, given in run.plan.inputs.items() if name in repeatable}
        shown = offered = COMMA.join([workflow.title, *(given.shown for given in kept.values())])
        if run.keep_off or workflow.keep_off:
            # The question belongs to no workflow yet, so it goes to any platform.
            offered = shown.map(partial(without, secrets=run.secrets))
        typed = {name: given.typed for name, given in kept.items()}
        found.setdefault(shown.en, Precedent(workflow=workflow.name, shown=offered, inputs=typed))
    return list(found.values())[:MAX_OFFERED]


def _is_repeatable(spec: InputSpec) -> bool:
    return all(type_of(part).is_repeatable for part in (spec, *spec.column_specs.values()))


def which_precedent(precedents: Sequence[Precedent]) -> Ask:
    choices = [
        Choice(key=str(at), label=precedent.shown, value=precedent.workflow)
        for at, precedent in enumerate(precedents, 1)
    ]
    return Ask(input=None, question=_WHICH_EARLIER, choices=choices)


def with_inherited(draft: Draft) -> list[Turn]:
    """What was taken over comes first, so that anything said replaces it."""
    first, *later = draft.turns
    if draft.gathers_for and any(turn.receipts for turn in draft.turns):
        # Its "last month" has picked the earlier requests. Each receipt has a day of its own.
        first = first.model_copy(update={"text": ""})
    return [*(Turn.giving(name, typed, first.at) for name, typed in draft.inherited.items()), first, *later]


def last_choice(turns: Sequence[Turn], asked: str) -> str | None:
    """The key of the button that was last pressed in answer to this question."""
    return next((turn.chosen.key for turn in reversed(turns) if turn.chosen and turn.asked == asked), None)


def policy_day(draft: Draft, then: date, today: date) -> date | Ask:
    """For when the rules of the day that the request is about differ from today's. Unasked, today's apply."""
    if not any(refers_back(turn.text) for turn in draft.turns):
        return today
    days = {then.isoformat(): _OF_THAT_DAY, today.isoformat(): _OF_TODAY}
    picked = last_choice(draft.turns, POLICY)
    if picked in days:
        return date.fromisoformat(picked)
    choices = [Choice(key=day, label=label, value=day) for day, label in days.items()]
    return Ask(input=POLICY, question=_WHICH_POLICY.format(day=show_date(then)), choices=choices)
