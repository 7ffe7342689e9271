"""Running totals: what one input adds up to, over the requests of one person that agree on some others."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from config.text import Text
from config.workflows import Total, Workflow
from engine.contracts.plan import Counted, Input
from engine.contracts.summary import Summary
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.base import InputType
from ontology.rules import RuleBook

_MOST_NAMED = 3
_NOTE = _("{label}: this adds to {amount} in other requests ({references}).")


def lines_of(workflow: Workflow, values: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The rows of the list that itemises its inputs, or else those inputs as its one line."""
    lists = (name for name, spec in workflow.inputs.items() if spec.column_specs.keys() & workflow.inputs.keys())
    return next(filter(None, map(values.get, lists)), [values])


def values_in(inputs: Mapping[str, Input]) -> dict[str, Any]:
    return {name: given.value for name, given in inputs.items()}


def _shares(workflow: Workflow, total: Total, values: Mapping[str, Any]) -> Iterator[tuple[list[Any], Decimal]]:
    """For each line of a request: what it has for the inputs that must agree, and how much it adds."""
    for line in lines_of(workflow, values):
        amount = line.get(total.of, values.get(total.of))
        amount = amount.get("base") if isinstance(amount, dict) else amount
        # An earlier request may be from when the workflow had other inputs.
        if isinstance(amount, Decimal | int):
            yield [line.get(name, values.get(name)) for name in total.same], Decimal(amount)


def total_facts(workflow: Workflow, values: Mapping[str, Any], counted: Sequence[Counted] = ()) -> dict[str, Decimal]:
    """Where the lines of a request go into several sums, rules test the largest."""
    facts = {}
    for name, total in workflow.totals.items():
        own = list(_shares(workflow, total, values))
        shares = own + [(others.same, others.amount) for others in counted if others.total == name]
        if sums := [sum(amount for other, amount in shares if other == same) for same, _amount in own]:
            facts[name] = Decimal(max(sums))
    return facts


def count(workflow: Workflow, values: Mapping[str, Any], others: Sequence[Summary]) -> list[Counted]:
    """What the other requests add to each sum that this one goes into."""
    counted = []
    for name, total in workflow.totals.items():
        theirs = [(*share, other.id) for other in others for share in _shares(workflow, total, other.values)]
        sums = [same for same, _amount in _shares(workflow, total, values)]
        for same in (same for at, same in enumerate(sums) if same not in sums[:at]):
            if found := [(amount, run_id) for other, amount, run_id in theirs if other == same]:
                requests = list(dict.fromkeys(run_id for _amount, run_id in found))[: _MOST_NAMED + 1]
                counted.append(
                    Counted(total=name, same=same, amount=sum(share for share, _id in found), requests=requests)
                )
    return counted


def first_day(workflow: Workflow, values: Mapping[str, Any], inputs: Mapping[str, InputType]) -> date | None:
    """No request that counts can be older, if it must agree on a day that nobody may give in advance."""
    days = []
    for total in workflow.totals.values():
        past = [at for at, name in enumerate(total.same) if inputs[name].looks == "past"]
        for same, _amount in _shares(workflow, total, values):
            if not (known := [same[at] for at in past if type(same[at]) is date]):
                return None
            days.append(max(known))
    return min(days, default=None)


def verdicts(
    rulebook: RuleBook, workflow: Workflow, values: Mapping[str, Any], counted: Sequence[Counted]
) -> list[bool]:
    """Whether each condition on a total holds. While these stay the same, so do the steps."""
    facts = total_facts(workflow, values, counted)
    conditions = (condition for rule in rulebook.rules.get(workflow.name, []) for condition in rule.conditions)
    return [
        rulebook.holds(test, facts[test.name]) for test in conditions if test.source == "input" and test.name in facts
    ]


def with_note(others: Counted, workflow: Workflow, values: Mapping[str, Any], base_currency: str) -> Counted:
    """For the cards, where these requests are why it has a further step."""
    total = workflow.totals[others.total]
    is_money = isinstance(values.get(total.of), dict)
    amount = show_money(others.amount, base_currency) if is_money else Text.same(f"{others.amount:,f}")
    references = [*others.requests[:_MOST_NAMED], *(["…"] if others.requests[_MOST_NAMED:] else [])]
    note = _NOTE.format(label=total.label, amount=amount, references=COMMA.join(map(Text.same, references)))
    return others.model_copy(update={"note": note})
