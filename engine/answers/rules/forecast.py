"""The steps that a request would get, as far as its values are known.

The planner's own builder orders them and the approvals' own resolver names their people, on a run that is never stored.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from config import templates
from config.approver_tables import ApproverTable
from config.approvers import Selector, parse_selector
from config.departments import Departments
from config.people import Person
from config.workflows import TaskSpec, Workflow
from engine.answers.rules.values import Values
from engine.contracts.plan import Plan
from engine.orchestrator.planning.graph import is_decided_later, merged_specs
from engine.orchestrator.planning.planner import Planner
from ontology.rules import Condition, Fact, Rule

# What may read inputs that the question did not give, and changes neither the steps nor their people.
_LEFT_OUT: dict[str, Any] = {"args": {}, "checks": [], "delay": None, "not_before": None, "due": None}
_NO_QUESTIONS: dict[str, Any] = {"same": {}, "up_to": {}, "above": {}}


@dataclass(frozen=True)
class Step:
    """A task that a person approves or does."""

    task_id: str
    spec: TaskSpec
    # False if that depends on something that is not known.
    is_sure: bool
    # The rules that add it, or that may.
    rules: Sequence[Rule]


@dataclass(frozen=True)
class Forecast:
    planner: Planner
    departments: Departments
    workflow: Workflow
    person: Person
    values: Values
    today: date
    # False if it is someone else's request, of whom nothing is known.
    is_own: bool = True

    @cached_property
    def steps(self) -> list[Step]:
        """In order."""
        steps = []
        for task in (task for task in self.plan.tasks if task.is_for_people):
            name, own = task.task_id, self.workflow.tasks.get(task.task_id)
            sure = [rule for rule in self._sure_rules if adds(rule, name)]
            rules = sure or [rule for rule in self._possible_rules if adds(rule, name)]
            is_sure = bool(sure) or bool(own and self._can_tell(own.when))
            steps.append(Step(name, self._specs[name], is_sure, rules))
        return steps

    @cached_property
    def plan(self) -> Plan:
        """With every task that it may get. Raises TemplateFault."""
        tasks = {name: self._outline(spec) for name, spec in self._specs.items()}
        tables = {
            name: table if self._can_fill(table) else table.model_copy(update=_NO_QUESTIONS)
            for name, table in self.workflow.tables.items()
        }
        outline = self.workflow.model_copy(update={"tasks": tasks, "tables": tables, "documents": {}, "cancel": None})
        return self.planner.builder.build(outline, [], dict(self.values.inputs), self.person.facts)

    @cached_property
    def rules_in_force(self) -> list[Rule]:
        rules = self.planner.rulebook.rules.get(self.workflow.name, [])
        return [rule for rule in rules if rule.is_in_force(self.today)]

    def can_name(self, spec: TaskSpec, results: Mapping[str, object]) -> bool:
        """Whether all is known that says who its people are."""
        for selector in map(parse_selector, (*spec.approver, *spec.assignee)):
            if selector.of and selector.of not in self.values.inputs:
                return False
            if selector.task and selector.task not in results:
                return False
            if selector.kind == "table" and not self._can_fill(self.workflow.tables[selector.what]):
                return False
        return self.is_own

    def read_to_name(self, selector: Selector) -> Any:
        """The templates by which a result or a table names someone."""
        if selector.kind == "table":
            return _questions_of(self.workflow.tables[selector.what])
        return self._specs[selector.task].args if selector.task in self._specs else None

    def reads(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The task, tool and arguments of each call that names someone, and that can be made already."""
        selectors = [parse_selector(one) for step in self.steps for one in (*step.spec.approver, *step.spec.assignee)]
        values = {name: given.value for name, given in self.values.inputs.items()}
        for name in dict.fromkeys(selector.task for selector in selectors if selector.task in self._specs):
            assert name
            spec = self._specs[name]
            if spec.tool and self.is_own and not self.plan.task(name).is_write and self._knows(spec.args):
                yield name, spec.tool, templates.fill(spec.args, {**values, "requester": self.person.facts})

    @cached_property
    def _specs(self) -> dict[str, TaskSpec]:
        return merged_specs(self.workflow, self._possible_rules)

    @cached_property
    def _possible_rules(self) -> list[Rule]:
        return [rule for rule in self.rules_in_force if False not in map(self._verdict, rule.conditions)]

    @cached_property
    def _sure_rules(self) -> list[Rule]:
        return [rule for rule in self._possible_rules if all(map(self._verdict, rule.conditions))]

    def _verdict(self, condition: Condition) -> bool | None:
        """None if it cannot be told yet."""
        if condition.source == "requester" and self.is_own:
            fact: Fact | None = self.person.facts.get(condition.name)
        elif condition.source == "input" and condition.name in self.values.facts:
            fact = self.values.facts[condition.name]
        else:
            return None
        return self.planner.rulebook.holds(condition, fact, self.departments)

    def _outline(self, spec: TaskSpec) -> TaskSpec:
        changes = _LEFT_OUT | {"when": spec.when if self._can_tell(spec.when) else None}
        # Its tool is found when it is asked for in earnest.
        return spec.model_copy(update=changes | {"needs": None})

    def _can_tell(self, condition: str | None) -> bool:
        return not condition or (not is_decided_later(condition) and self._knows(templates.as_template(condition)))

    def _can_fill(self, table: ApproverTable) -> bool:
        return self._knows(_questions_of(table))

    def _knows(self, template: Any) -> bool:
        known = {*self.values.inputs, *(["requester"] if self.is_own else [])}
        return known.issuperset(name for name, _part in templates.references(template))


def _questions_of(table: ApproverTable) -> list[dict[str, Any]]:
    return [table.same, table.up_to, table.above]


def adds(rule: Rule, task_id: str) -> bool:
    return any(addition.task_id == task_id for addition in rule.additions)
