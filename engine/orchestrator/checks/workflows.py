"""Whether workflows and rules agree with each other, with the tools and with the directory."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import Any

from config import templates
from config.problems import Fault, KeyPath, Origin, Problem, suggest
from config.tools.base import is_supplied
from config.workflows import RECEIPTS, Choices, InputCheck, TaskSpec, Workflow
from config.workspace import Workspace
from engine.contracts.ports import Catalog
from engine.orchestrator.checks.cancelling import cancel_faults, in_cancel_block, original_parts
from engine.orchestrator.checks.comparisons import Known, directory_doubts
from engine.orchestrator.checks.conditions import condition_faults
from engine.orchestrator.checks.doubts import input_doubts, lapsed, rule_doubts, task_doubts
from engine.orchestrator.checks.earlier import gather_faults, link_faults, total_faults
from engine.orchestrator.checks.formulas import formula_faults, itemising_faults
from engine.orchestrator.checks.marks import mark_problems
from engine.orchestrator.checks.people import VACANCIES, PeopleChecker
from engine.orchestrator.checks.risks import unguarded
from engine.orchestrator.checks.templates import Parts, follow_up_problems, reading_faults
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.formulas import parse
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.types import TYPES
from engine.orchestrator.inputs.values import Doubt, Setting
from engine.orchestrator.planning.cancellation import cancellation_of
from engine.orchestrator.planning.graph import ancestors, is_decided_later, merged_specs
from engine.orchestrator.planning.tool_tasks import reachable_from, with_backup
from ontology.rules import Rule, RuleBook

_ANY_DAY = date(2001, 1, 1)
_PERSON_FACTS = ("id", "name", "email", "office", "language", "manager")
OF_A_DAY = ("year", "month", "day", "strftime", "weekday")
_ANY_DAYS = {"since": "2027-01-01", "until": "2027-01-31"}
_what_it_does = attrgetter("tool", "approver", "quorum", "args")


def workflow_problems(workspace: Workspace, rulebook: RuleBook, catalog: Catalog) -> Iterator[Problem]:
    workflows = workspace.definitions.workflows
    for name in rulebook.rules.keys() - workflows.keys():
        for rule in rulebook.rules[name]:
            yield rulebook.origin(rule.node, name).problem(
                (), f"There is no workflow `{name}`.", suggest(name, workflows)
            )
    for workflow in workflows.values():
        origin = workspace.definitions.origins["workflows", workflow.name]
        own = list(Checker(workspace, rulebook, catalog, workflow).problems(origin))
        yield from own
        yield from mark_problems(workspace, workflow)
        if workflow.cancel:
            more = Checker(workspace, rulebook, catalog, cancellation_of(workflow)).problems(in_cancel_block(origin))
            # It has the same inputs, whose faults are reported once.
            yield from (problem for problem in more if all(problem.message != first.message for first in own))
    inputs = [spec for workflow in workflows.values() for spec in workflow.entered]
    yield from rulebook.class_problems({spec.term_class for spec in inputs if spec.term_class})
    yield from follow_up_problems(workspace)


def _leaks(path: KeyPath, kind: InputType, inputs: Mapping[str, InputType]) -> Iterator[Fault]:
    spec = kind.spec
    if spec.sensitive or not any(other.spec.sensitive for other in inputs.values()):
        return
    try:
        read = {name for name, _ in templates.references(spec.default_from)}
        read |= set(parse(spec.computed).names) if spec.computed else set()
    except ValueError:
        # It is reported as badly written.
        return
    for name in sorted(read & inputs.keys()):
        if inputs[name].spec.sensitive:
            yield path, f"`{kind.name}` would give the sensitive `{name}` away.", "Add `sensitive: true` to it."


@dataclass
class Checker:
    workspace: Workspace
    rulebook: RuleBook
    catalog: Catalog
    workflow: Workflow

    def __post_init__(self) -> None:
        self.rules = self.rulebook.rules.get(self.workflow.name, [])
        self.reader = self._reader(self.workflow)
        self.own = merged_specs(self.workflow, [])
        self.all = merged_specs(self.workflow, self.rules)
        self.roles = {role for person in self.workspace.directory for role in person.roles}
        self.columns = {*_PERSON_FACTS, *(column for person in self.workspace.directory for column in person.columns)}
        fields = {
            name: self._reader(self.workflow.model_copy(update={"inputs": task.fields, "receipts": None})).inputs
            for name, task in self.workflow.tasks.items()
            if task.fields
        }
        self.known = Known(self.reader.inputs, fields)
        self.people = PeopleChecker(
            self.workspace.directory, self.roles, self.columns, self.workflow, self.reader.inputs, self.all
        )

    def _reader(self, workflow: Workflow) -> InputReader:
        settings = self.workspace.settings
        any_office = Setting(next(iter(settings.offices.values())), settings.currencies, self.workspace.directory)
        others = self.workspace.definitions.workflows
        any_office = replace(any_office, reader_of=lambda name: self._reader(others[name]) if name in others else None)
        terms = {name: self.rulebook.terms(spec.term_class or "") for name, spec in workflow.inputs_and_columns.items()}
        return InputReader(workflow, any_office, terms)

    def problems(self, origin: Origin) -> Iterator[Problem]:
        errors = list(self._errors(origin))
        # A doubt is worth raising only about what is otherwise well written.
        is_sound = all(error.message.startswith(VACANCIES) for error in errors)
        yield from errors
        if is_sound:
            yield from self._warnings(origin)

    def _warnings(self, origin: Origin) -> Iterator[Problem]:
        if (owner := self.workflow.owner) and owner.lower() not in self.roles:
            fix = suggest(owner, self.roles, otherwise="Or give someone this role in people.csv.")
            yield origin.problem(("owner",), f"The operators own it, since nobody is `{owner}`.", fix, warning=True)
        for fault in link_faults(self.reader, self.workspace.definitions.workflows, optional=True):
            yield origin.problem(*fault, warning=True)
        for task_id, task in self.workflow.tasks.items():
            for path, message, fix in (
                *task_doubts(task, self.all, self.catalog),
                *input_doubts(task, self.reader.inputs, self.catalog),
                *directory_doubts(("when",), task.when, self.workspace.directory),
                *self.people.task_doubts(task),
            ):
                yield origin.problem(("tasks", task_id, *path), message, fix, warning=True)
        for rule in self.rules:
            tasks = [addition.task for addition in rule.additions]
            doubts = [doubt for task in tasks for doubt in task_doubts(task, self.all, self.catalog)]
            doubts += lapsed(rule, self.rules, datetime.now(UTC).date())
            doubts += rule_doubts(rule, self.reader, self.workspace, self.rulebook, self.columns)
            for path, message, fix in doubts:
                yield self.rulebook.origin(rule.node, str(path[-1])).problem((), message, fix, warning=True)

    def _errors(self, origin: Origin) -> Iterator[Problem]:
        yield from (origin.problem(*fault) for fault in self._workflow_faults())
        for task_id, task in self.workflow.tasks.items():
            for path, message, fix in self._task_faults(task_id, task, ancestors(self.own, task_id)):
                yield origin.problem(("tasks", task_id, *path), message, fix)
        for rule in self.rules:
            for path, message, fix in self._rule_faults(rule):
                yield self.rulebook.origin(rule.node, str(path[-1])).problem((), message, fix)
        for by, task_id, tool in unguarded(self.workflow, self.rules, self.catalog):
            message = f"`{tool}` is high risk, and `{task_id}` could call it with no approval."
            fix = "Put an approval before it, in the workflow itself or in the rule that adds it."
            yield (self.rulebook.origin(by.node, task_id) if by else origin).problem(("tasks", task_id), message, fix)
        try:
            TopologicalSorter({task_id: spec.after for task_id, spec in self.all.items()}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            added = [(rule, new.task_id) for rule in self.rules for new in rule.additions if new.task_id in cycle]
            place = self.rulebook.origin(added[0][0].node, added[0][1]) if added else origin
            message = f"These tasks wait for each other: {' > '.join(cycle)}."
            yield place.problem(("tasks", cycle[0], "after"), message, "Remove one `after` or `before` among them.")

    def _workflow_faults(self) -> Iterator[Fault]:
        workflow = self.workflow
        if workflow.report and workflow.report not in (reports := self.workspace.definitions.reports):
            yield ("report",), f"There is no report `{workflow.report}`.", suggest(workflow.report, reports)
        if workflow.report and self.rules:
            fix = "Remove the rules, and use the report's `readers`."
            yield ("report",), "Rules cannot add tasks to a report.", fix
        if workflow.role:
            yield from self.people.role_faults(("role",), workflow.role)
        for name in set(workflow.duplicate_when_same) - workflow.inputs.keys():
            yield ("duplicate_when_same",), f"There is no input `{name}`.", suggest(name, workflow.inputs)
        yield from self._inputs_faults(("inputs",), self.reader.inputs, {})
        for index, check in enumerate(workflow.checks):
            yield from self._check_faults(("checks", index), check)
        for name, table in workflow.tables.items():
            yield from self._early_faults(("tables", name), [table.same, table.up_to, table.above])
            if len(self.workspace.settings.currencies.accepted) > 1 and re.search(
                r"\.amount\b", repr([table.up_to, table.above])
            ):
                yield ("tables", name), "`.amount` is in whichever currency was typed.", "Use `.base` for a limit."
        if workflow.receipts:
            for part, name in workflow.receipts.model_dump(exclude_none=True).items():
                yield from self._receipt_faults(part, name)
        for name, document in workflow.documents.items():
            written = [templates.as_template(document.when or "true"), document.find and document.find.args]
            yield from self._early_faults(("documents", name), written)
            if document.find:
                yield from self._read_faults(("documents", name, "find"), document.find.tool, document.find.args)
        yield from link_faults(self.reader, self.workspace.definitions.workflows, optional=False)
        if workflow.gather:
            find = workflow.gather.find
            yield from gather_faults(workflow, workflow.gather)
            yield from self._read_faults(("gather", "find"), find.tool, find.args | _ANY_DAYS)
        yield from total_faults(self.reader)
        yield from cancel_faults(self.reader, self.all)
        if workflow.cancel:
            yield from self._template_faults(("cancel", "until"), workflow.cancel.until, set())
        if workflow.done:
            yield from self._template_faults(("done",), workflow.done.variants, set(self.own), wording=True)

    def _inputs_faults(self, path: KeyPath, inputs: Mapping[str, InputType], around: Parts) -> Iterator[Fault]:
        """Each can read those before it, and what is `around` them all."""
        known: Parts = {"requester": self.columns, "today": OF_A_DAY, **around}
        for name, kind in inputs.items():
            yield from self._input_faults((*path, name), kind)
            yield from formula_faults((*path, name), kind)
            yield from itemising_faults((*path, name), kind)
            if not kind.itemises:
                yield from self._inputs_faults((*path, name, "columns"), kind.columns, around)
            yield from self.people.input_faults((*path, name), kind)
            spec = kind.spec
            read: dict[str, Any] = {
                key: condition and templates.as_template(condition)
                for key, condition in (("when", spec.when), ("required_when", spec.required_when))
            }
            for key, condition in read.items():
                yield from replace(self.known, inputs={**self.reader.inputs, **inputs}).comparison_faults(
                    (*path, name, key), condition
                )
            for key, source in (("choices", spec.term_source), ("default_from", spec.default_from)):
                read[key] = source.args if isinstance(source, Choices) else source
                if isinstance(source, Choices):
                    yield from self._read_faults((*path, name, key), source.tool, source.args)
            for key, template in read.items():
                yield from reading_faults(
                    (*path, name, key), template, known, needing_part=self._needing_part, later=inputs
                )
            yield from _leaks((*path, name), kind, {**self.reader.inputs, **inputs})
            known[name] = self._parts_of(kind)

    @property
    def _needing_part(self) -> list[str]:
        return [name for name, kind in self.reader.inputs.items() if kind.needs_part]

    def _parts_of(self, kind: InputType) -> Collection[str]:
        return (*kind.parts, *kind.columns, *(kind.testable(self.columns) if kind.needs_part else ()))

    def _check_faults(self, path: KeyPath, check: InputCheck) -> Iterator[Fault]:
        inputs = self.reader.inputs
        around: Parts = {"requester": self.columns, "today": OF_A_DAY}
        known = around | {name: self._parts_of(kind) for name, kind in inputs.items()}
        yield from reading_faults(
            (*path, "expect"), templates.as_template(check.expect), known, needing_part=self._needing_part
        )
        yield from self.known.comparison_faults((*path, "expect"), check.expect)
        if templates.is_always_true(check.expect):
            yield (*path, "expect"), "This condition is always true.", "Take away the inner quotes."
        if check.ask and check.ask not in inputs:
            yield (*path, "ask"), f"There is no input `{check.ask}`.", suggest(check.ask, inputs)
        for key, words in check.model_dump(include={"refuse", "warn"}).items():
            yield from reading_faults((*path, key), words, around | dict.fromkeys(inputs, ()), wording=True)

    def _input_faults(self, path: KeyPath, kind: InputType) -> Iterator[Fault]:
        spec, codes = kind.spec, [term.code for term in kind.terms]
        if spec.term_class and not codes:
            fix = suggest(
                spec.term_class, self.rulebook.classes, otherwise="Or give it subclasses with a skos:notation."
            )
            yield (*path, "of"), f"The rules have no terms of the class `{spec.term_class}`.", fix
        elif spec.term_source or spec.default is None:
            return
        elif codes and kind.is_closed_list and spec.default not in codes:
            yield (*path, "default"), f"`{spec.default}` is not a term.", suggest(str(spec.default), codes)
        elif len(candidates := kind.default(_ANY_DAY)) != 1 or isinstance(candidates[0], Doubt | None):
            yield (*path, "default"), f"`{spec.default}` cannot be read.", "Write it as a person would."

    def _receipt_faults(self, part: str, name: str) -> Iterator[Fault]:
        fitting = [kind.name for kind in self.reader.inputs.values() if kind.receipt_part == part]
        if name not in fitting:
            types = " or ".join(called for called, kind in TYPES.items() if kind.receipt_part == part)
            yield ("receipts", part), f"There is no {types} input `{name}`.", suggest(name, fitting)

    def _read_faults(self, path: KeyPath, name: str, args: Mapping[str, Any]) -> Iterator[Fault]:
        for inner, message, fix in self._tool_faults(name, args):
            yield (*path, *inner), message, fix
        if (tool := self.catalog.describe(name)) and tool.effect != "read" and tool.kind != "agent":
            yield (*path, "tool"), f"`{tool.name}` writes.", "Use a tool with `effect: read` here."
        elif tool and tool.risk == "high":
            yield (*path, "tool"), f"`{tool.name}` is high risk.", "Use another: this is called before any approval."

    def _early_faults(self, path: KeyPath, template: Any) -> Iterator[Fault]:
        faults = list(self._template_faults(path, template, set()))
        if not faults and {name for name, _ in templates.references(template)} & {"tasks", "files"}:
            faults.append((path, "This is worked out before the request starts.", "Read only inputs and `requester`."))
        yield from faults

    def _task_faults(self, task_id: str, task: TaskSpec, earlier: set[str]) -> Iterator[Fault]:
        for name in set(task.after) - self.all.keys():
            yield ("after",), f"There is no task `{name}`.", suggest(name, self.all)
        yield from self.people.task_faults(task)
        early = task.model_dump(include={"delay", "due", "not_before"})
        for key, template in (early | {"checks": [check.recheck for check in task.checks]}).items():
            yield from self._early_faults((key,), template)
        if task.not_before and "{{" not in task.not_before:
            yield (
                ("not_before",),
                "This would be one fixed moment for every request.",
                'Read an input: "{{ day }} 18:00".',
            )
        if task.when:
            condition = templates.as_template(task.when)
            yield from self._template_faults(("when",), condition, earlier if is_decided_later(task.when) else set())
        yield from self.known.comparison_faults(("when",), task.when)
        if task.fields:
            fields = self.known.fields[task_id]
            around: Parts = {name: (*kind.parts, *kind.columns) for name, kind in self.reader.inputs.items()}
            yield from self._inputs_faults(("fields",), fields, around | {"tasks": earlier})
        if task.tell:
            yield from self._template_faults(("tell",), task.tell.variants, set(self.all), wording=True)
        if task.tool:
            yield from self._tool_faults(task.tool, task.args)
        if task.needs:
            yield from self._early_faults(("needs",), task.needs)
        for name, argument in task.args.items():
            yield from self._template_faults(("args", name), argument, earlier)
        for index, check in enumerate(task.checks):
            condition = templates.as_template(check.expect)
            yield from self._template_faults(("checks", index, "expect"), condition, earlier, result=True)
            if templates.is_always_true(check.expect):
                yield ("checks", index, "expect"), "This condition is always true.", "Take away the inner quotes."
            for key, words in check.model_dump(include={"refuse", "warn"}).items():
                yield from self._template_faults(("checks", index, key), words, earlier, result=True, wording=True)

    def _tool_faults(self, name: str, args: Mapping[str, Any]) -> Iterator[Fault]:
        if (tool := self.catalog.describe(name)) is None:
            fix = suggest(name, self.workspace.definitions.tools, otherwise="Or add its file to tools/.")
            yield ("tool",), f"There is no tool `{name}`.", fix
            return
        for called in reachable_from(tool, self.catalog):
            for scope in set(called.scopes) - set(self.workflow.scopes):
                fix = f"Add it to the `scopes` of `{self.workflow.name}`."
                yield ("tool",), f"`{called.name}` needs the scope `{scope}`.", fix
        for called in with_backup(tool, self.catalog):
            for argument in called.required_args - args.keys():
                yield ("args",), f"`{called.name}` needs the argument `{argument}`.", "Add it to this task's arguments."
        for argument in filter(is_supplied, args):
            yield ("args", argument), f"Errand itself supplies `{argument}`.", "Remove it, or give it another name."

    def _template_faults(
        self, path: KeyPath, template: Any, earlier: set[str], *, result: bool = False, wording: bool = False
    ) -> Iterator[Fault]:
        # In wording an input is the words that show it, which have no parts.
        parts: Parts = {"requester": self.columns, "tasks": earlier, "files": None, RECEIPTS: None}
        parts |= {name: () if wording else (*kind.parts, *kind.columns) for name, kind in self.reader.inputs.items()}
        parts |= original_parts(self.workflow, wording=wording)
        parts |= {"result": None} if result else {}
        needing_part = [] if wording else self._needing_part
        yield from self.known.field_faults(path, template)
        yield from reading_faults(path, template, parts, needing_part=needing_part, wording=wording)

    def _rule_faults(self, rule: Rule) -> Iterator[Fault]:
        for condition in rule.conditions:
            yield from condition_faults(condition, self.reader, self.workspace, self.rulebook, self.columns)
        if rule.valid_from and rule.valid_until and rule.valid_from > rule.valid_until:
            yield ("validUntil",), "The rule ends before it begins.", "Correct one of the two days."
        with_rule = merged_specs(self.workflow, [rule])
        for addition in rule.additions:
            task, first = addition.task, self.all[addition.task_id]
            if _what_it_does(task) != _what_it_does(first):
                yield (addition.task_id,), f"Another task is called `{addition.task_id}`.", "Give this one its own id."
            for name in set(addition.before) - self.all.keys():
                yield ("before",), f"There is no task `{name}`.", suggest(name, self.all)
            yield from self._task_faults(addition.task_id, task, ancestors(with_rule, addition.task_id))
