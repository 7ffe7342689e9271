"""A forecast in words."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from config import templates
from config.text import Text
from engine.answers.rules.approvers import Approver
from engine.answers.rules.conditions import in_words
from engine.answers.rules.forecast import Forecast, Step
from engine.answers.rules.values import is_money
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.planning.explanation import Explanation
from engine.orchestrator.planning.graph import title_of
from ontology.rules import Rule

_STEPS = _("Your request would go through these steps:")
_THEIR_STEPS = _("Such a request goes through these steps:")
_NO_APPROVAL = _("It needs no approval.")
_USUALLY_NONE = _("It usually needs no approval.")
_FURTHER = _("Depending on the details, also:")
_STEP = _("{title}: {who}.")
_APPLIES = _("It applies if {conditions}.")
_DEPENDS = _("It depends on “{labels}”.")
_DEPENDS_ON_STEPS = _("It depends on the earlier steps.")
_NOT_NAMED = _("No rule for this names {who}.")
_NOT_NEEDED = _("This one would not need {who}.")
_CONVERTED = _("{shown} (counted as {converted})")
_RATE = _("Limits are in {base}, and 1 {currency} counts as {rate} {base}.")
BULLET = Text.same("• {line}")
_NUMBERED = Text.same("{number}. {line}")


@dataclass(frozen=True)
class Telling:
    forecast: Forecast
    # By task.
    people: Mapping[str, Text]

    @property
    def fields(self) -> list[tuple[Text, Text]]:
        """What was read from the question, so that a misreading shows."""
        inputs = [given for given in self.forecast.values.inputs.values() if not given.is_sensitive]
        return [
            (one.label, _CONVERTED.format(shown=one.shown, converted=one.converted) if one.converted else one.shown)
            for one in inputs
        ]

    def steps(self) -> Iterator[Text]:
        sure = [step for step in self.forecast.steps if step.is_sure]
        further = [step for step in self.forecast.steps if not step.is_sure]
        if not any(step.spec.approver for step in sure):
            yield _USUALLY_NONE if any(step.spec.approver for step in further) else _NO_APPROVAL
        if sure:
            yield _STEPS if self.forecast.is_own else _THEIR_STEPS
            yield from (_NUMBERED.format(number=at, line=self.line(step)) for at, step in enumerate(sure, 1))
        if further:
            yield _FURTHER
            yield from (BULLET.format(line=self.line(step)) for step in further)

    def about(self, approver: Approver) -> Text | None:
        """What there is to say of an approver whom the steps do not show."""
        forecast = self.forecast
        if self.steps_of(approver):
            return None
        theirs = [rule for rule in forecast.rules_in_force if any(approver.has(one.task) for one in rule.additions)]
        if theirs or approver.person or any(map(approver.has, forecast.workflow.tasks.values())):
            return SENTENCES.join([_NOT_NEEDED.format(who=approver.typed), *map(self._reason_of, theirs)])
        return _NOT_NAMED.format(who=approver.typed)

    def steps_of(self, approver: Approver) -> list[Step]:
        name = approver.person.name if approver.person else None
        return [
            step
            for step in self.forecast.steps
            if approver.has(step.spec) or (name and name in self.people[step.task_id].en)
        ]

    def line(self, step: Step) -> Text:
        who = _STEP.format(title=title_of(step.task_id, step.spec), who=self.people[step.task_id])
        own = self.forecast.workflow.tasks.get(step.task_id)
        reasons = [own.because if own else None, *map(self._reason_of, step.rules)]
        if own and own.when and not step.is_sure:
            reasons.append(self._condition(own.when))
        return SENTENCES.join([who, *filter(None, reasons)])

    def _condition(self, when: str) -> Text:
        forecast = self.forecast
        if words := in_words(when, forecast.planner.reader(forecast.workflow, forecast.person).inputs):
            return _APPLIES.format(conditions=words)
        labels = self._explanation.labels_in(templates.as_template(when))
        return _DEPENDS.format(labels=labels) if labels else _DEPENDS_ON_STEPS

    def rate(self, currency: str, rates: Mapping[str, object]) -> Text | None:
        """For someone who is shown a limit in a currency that is not theirs."""
        base, inputs = self.forecast.planner.base_currency, self.forecast.workflow.inputs_and_columns
        tested = [
            one for step in self.forecast.steps if not step.is_sure for rule in step.rules for one in rule.conditions
        ]
        has_sums = any(one.limits and one.name in inputs and is_money(inputs[one.name]) for one in tested)
        is_foreign = currency != base and currency in rates
        return _RATE.format(base=base, currency=currency, rate=rates[currency]) if has_sums and is_foreign else None

    @cached_property
    def _explanation(self) -> Explanation:
        planner = self.forecast.planner
        return Explanation(self.forecast.workflow, planner.rulebook, planner.base_currency)

    def _reason_of(self, rule: Rule) -> Text:
        """Its own wording, and its conditions too unless that wording has their limits, which may have been edited."""
        because = rule.additions[0].task.because
        limits = [f"{limit:,}" for condition in rule.conditions for limit in condition.limits.values()]
        if because and (not rule.conditions or (limits and all(_has(because, limit) for limit in limits))):
            return because
        applies = _APPLIES.format(conditions=self._explanation.conditions(rule)) if rule.conditions else None
        return SENTENCES.join(filter(None, [because, applies]))


def _has(words: Text, figure: str) -> bool:
    return all(figure in re.findall(r"[0-9]+(?:[,.][0-9]+)*", variant) for variant in words.variants.values())
