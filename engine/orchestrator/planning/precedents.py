"""按老规矩办, or "same as last time": a person's own earlier requests, or the rules as they were."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from config.text import Text, Written
from config.workflows import Workflow
from engine.contracts.draft import Draft, Precedent, Turn
from engine.contracts.plan import Ask, Choice
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.nlp.secrets import without
from engine.nlp.spans import normalise
from engine.run.state.run import Run

POLICY = "version of the policy"
MAX_OFFERED = 4
_AS_BEFORE = re.compile(
    r"老规矩|老样子|照旧|[跟和同按照]上一?[次回](?:一样|的|那样|来|办|再)|同上次|再来一[次单笔]"
    r"|\bsame as (?:last time|before|usual|the last one)\b|\bthe usual\b|\b(?:like|as) last time\b|\bsame again\b"
)
# What was true of that time only.
_NOT_REPEATED = ("date", "period", "name")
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
    for run in (run for run in earlier if run.status in ("done", "partly_done", "running")):
        if (plan := run.plan) and (workflow := workflows.get(plan.workflow)):
            kept = {
                name: given
                for name, given in plan.inputs.items()
                if name in workflow.inputs and workflow.inputs[name].type not in _NOT_REPEATED
            }
            shown = COMMA.join([workflow.title, *(given.shown for given in kept.values())])
            typed = {name: given.typed for name, given in kept.items()}
            # The question belongs to no workflow yet, so it goes to any platform.
            offered = _without_secrets(shown, run) if run.keep_off or workflow.keep_off else shown
            found.setdefault(shown.en, Precedent(workflow=workflow.name, shown=offered, inputs=typed))
    return list(found.values())[:MAX_OFFERED]


def _without_secrets(words: Text, run: Run) -> Text:
    return Written({"en": without(words.en, run.secrets), "zh": without(words.zh, run.secrets)})


def which_precedent(precedents: Sequence[Precedent]) -> Ask:
    choices = [Choice(key=str(at), label=one.shown, value=one.workflow) for at, one in enumerate(precedents, 1)]
    return Ask(input=None, question=_WHICH_EARLIER, choices=choices)


def with_inherited(draft: Draft) -> list[Turn]:
    """What was taken over comes first, so that anything said replaces it."""
    choices = {name: Choice(key=name, label=Text.same(typed), value=typed) for name, typed in draft.inherited.items()}
    return [*(Turn(at=draft.turns[0].at, asked=name, chosen=choice) for name, choice in choices.items()), *draft.turns]


def policy_day(draft: Draft, then: date, today: date) -> date | Ask:
    """For when the rules of the day that the request is about differ from today's. Unasked, today's apply."""
    if not any(refers_back(turn.text) for turn in draft.turns):
        return today
    days = {then.isoformat(): _OF_THAT_DAY, today.isoformat(): _OF_TODAY}
    for picked in [turn.chosen.key for turn in draft.turns if turn.chosen and turn.asked == POLICY][-1:]:
        if picked in days:
            return date.fromisoformat(picked)
    choices = [Choice(key=day, label=label, value=day) for day, label in days.items()]
    return Ask(input=POLICY, question=_WHICH_POLICY.format(day=show_date(then)), choices=choices)
