"""A workflow and its rules in plain words, for readers who know no RDF."""

import re
from collections.abc import Iterator

from config.approvers import REQUESTER, parse_selector
from config.catalogues import SOURCE_LANGUAGE
from config.text import Text, Written
from config.workflows import InputSpec, TaskSpec, Workflow
from engine.i18n import _, pgettext
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.nlp import everyday
from engine.orchestrator.inputs.conditions import inputs_in
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.planning.cancellation import cancellation_of
from engine.orchestrator.planning.graph import merged_specs, title_of
from ontology.rules import Condition, Rule, RuleBook, Term

_HEADINGS = {
    "said": _("Said like"),
    "inputs": _("It needs"),
    "tasks": _("It always"),
    "rules": _("Rules"),
    "cancel": _("To cancel it once it is done"),
}
_CANCEL_UNTIL = _("Only up to a time that is set by “{labels}”")
FOR_A_ROLE = _("Only people with the role “{role}” can start it.")
_REPORT = _("Builds the report “{name}”, and answers with it")
_ONE_OF = _("{label}: one of {choices}")
_DEFAULT = _("{input} (if not said: {default})")
_OPTIONAL = _("{input} (optional)")
_DOCUMENT = _("{label} (a file, where it applies)")
_BY = _("{title}, by {who}")
_COPY = _("{task}, copied to {who}")
_MANAGER = _("the requester's manager")
_HIGHER = _("the manager {steps} levels above the requester")
_REQUESTER = _("the requester")
_FROM_DATA = {
    "manager": _("the manager of {whose}"),
    "higher manager": _("the manager {steps} levels above {whose}"),
    "managers": _("each manager of {whose} in turn, {steps} levels up"),
    "named managers": _("each manager of {whose} in turn, up to one with the role “{name}”"),
    "head": _("the department head of {whose}"),
    "higher head": _("the head of the department {above} above that of {whose}"),
    "named head": _("the head of the department “{name}”"),
    "column": _("the person in the column “{name}” of {whose}"),
    "input": _("the person in {whose}"),
    "result": _("the person whom the result “{name}” names"),
    "table": _("the person whom the table “{name}” names"),
}
_FILLS_IN = _("{task}, who fills in {labels}")
_MAY_CHANGE = _("{task}, who may change {labels}")
_MAY_LOWER = _("{task}, who may lower {labels}")
_ONLY_IF = _("{what} (only if {condition})")
_ANY_HOLDER = _("anyone with the role “{role}”")
_EVERY_HOLDER = _("everyone with the role “{role}”")
SOME_OF = _("{count} of {who}")
_SECOND = _("{task}, who has not approved it already")
_AFTER = _("{task}; after {others}")
_BEFORE = _("{task}; before {others}")
_IF = _("If {conditions}, add: {tasks}.")
_WHEN = _("if {conditions}")
_ALWAYS = _("Always add: {tasks}.")
_FROM = _("In force from {day}.")
_UNTIL = _("In force until the end of {day}.")
AND, OR = pgettext("explanation", " and "), pgettext("explanation", " or ")
ALL_HOLD, _LINES = _(" and "), Text.same("\n    ")
TESTS = {
    "above": _("{subject} is above {value}"),
    "atLeast": _("{subject} is at least {value}"),
    "below": _("{subject} is below {value}"),
    "atMost": _("{subject} is at most {value}"),
    "equals": _("{subject} is {value}"),
    "within": _("{subject} is {value}, or below it"),
    "isA": _("{subject} is {value}"),
}
_OF_REQUESTER = _("the requester's {name}")
REQUESTERS = {"office": _("the requester's office"), "department": _("the requester's department")}
_OF_RESULT = _("“{part}” in the result of “{label}”")
_TOTAL = _("the sum of “{label}” over the requester's requests")
_TOTAL_OF_SAME = _("the sum of “{label}” over the requester's requests with the same {same}")
_WHOLE = pgettext("explanation", "“{label}”")
_PART = _("the {part} of “{label}”")


def who_is(written: str, holders: Text = _ANY_HOLDER) -> Text:
    selector = parse_selector(written)
    kind, levels = selector.kind, selector.levels
    if kind == "manager" and not selector.of:
        return _MANAGER if levels == 1 else _HIGHER.format(steps=levels)
    if not selector.is_from_data:
        return Text.same(selector.what) if kind == "person" else holders.format(role=written)
    way = kind
    if kind in ("manager", "head") and levels > 1:
        way = f"higher {kind}"
    elif kind in ("managers", "head") and not levels:
        way = f"named {kind}"
    whose = _WHOLE.format(label=selector.of) if selector.of else _REQUESTER
    return _FROM_DATA[way].format(name=selector.what, whose=whose, steps=levels, above=levels - 1)


def _deciders(spec: TaskSpec) -> Text:
    is_each = spec.quorum == "all" and len(spec.approver) > 1
    holders = _ANY_HOLDER if spec.quorum == "any" or is_each else _EVERY_HOLDER
    named = [who_is(selector, holders) for selector in spec.approver]
    who = (OR if spec.quorum == "any" else AND).join(named)
    return SOME_OF.format(count=spec.quorum, who=who) if isinstance(spec.quorum, int) else who


def people_of(spec: TaskSpec) -> Text:
    """Who approves a task or does it, by their place and not by name."""
    if spec.approver:
        return _deciders(spec)
    return OR.join(_REQUESTER if who == REQUESTER else who_is(who) for who in spec.assignee)


def examples_of(workflow: Workflow) -> list[Text]:
    """Readers of Chinese get those in its script, and everyone else the others."""
    chinese = [example for example in workflow.examples if re.search(f"[{everyday.HAN}]", example)]
    others = [example for example in workflow.examples if example not in chinese]
    pairs = zip((others or chinese)[:3], chinese or others, strict=False)
    return [Written({SOURCE_LANGUAGE: other, "zh": in_chinese}) for other, in_chinese in pairs]


class Explanation:
    def __init__(self, workflow: Workflow, rulebook: RuleBook, base_currency: str) -> None:
        self._workflow, self._rulebook = workflow, rulebook
        self._rules = rulebook.rules.get(workflow.name, [])
        self._titles = {name: title_of(name, spec) for name, spec in merged_specs(workflow, self._rules).items()}
        self._base_currency = base_currency

    def sections(self) -> dict[str, tuple[Text, list[Text]]]:
        workflow = self._workflow
        lines: dict[str, list[Text]] = {
            "said": examples_of(workflow),
            "inputs": list(map(self._input, workflow.inputs.values())),
            "tasks": [self._task(name, spec, ()) for name, spec in workflow.tasks.items()],
            "rules": [_LINES.join(self.rule(rule)) for rule in self._rules],
        }
        lines["inputs"] += [_DOCUMENT.format(label=document.label) for document in workflow.documents.values()]
        if workflow.report:
            lines["tasks"].append(_REPORT.format(name=workflow.report))
        if workflow.cancel:
            lines["cancel"] = self._cancellation(workflow.cancel.until)
        if workflow.role:
            lines["said"].append(FOR_A_ROLE.format(role=workflow.role))
        return {key: (_HEADINGS[key], found) for key, found in lines.items() if found}

    def _cancellation(self, until: str | None) -> list[Text]:
        of_it = Explanation(cancellation_of(self._workflow), self._rulebook, self._base_currency)
        limits = [_CANCEL_UNTIL.format(labels=self.labels_in(until) or until)] if until else []
        return [*of_it.sections()["tasks"][1], *limits]

    def labels_in(self, template: str) -> Text | None:
        """Those of the inputs that it reads."""
        inputs = self._workflow.inputs
        labels = [inputs[name].label for name in inputs_in(template, inputs)]
        return COMMA.join(labels) if labels else None

    def when_added(self, task_id: str) -> Text | None:
        """None for a task that is always there."""
        if (spec := self._workflow.tasks.get(task_id)) and spec.when:
            return _WHEN.format(conditions=spec.when)
        adding = [rule for rule in self._rules if any(added.task_id == task_id for added in rule.additions)]
        if task_id in self._workflow.tasks or not all(rule.conditions for rule in adding):
            return None
        return _WHEN.format(conditions=OR.join(map(self.conditions, adding)))

    def conditions(self, rule: Rule) -> Text:
        return ALL_HOLD.join(words for condition in rule.conditions for words in self._condition(condition))

    def _input(self, spec: InputSpec) -> Text:
        labels = {term.code: term.label for term in self._rulebook.terms(spec.term_class or "")}
        words = _ONE_OF.format(label=spec.label, choices=COMMA.join(labels.values())) if labels else spec.label
        if spec.when:
            words = _ONLY_IF.format(what=words, condition=spec.when)
        if spec.default is not None:
            known = {**labels, **type_of(spec).default_wording}
            return _DEFAULT.format(input=words, default=known.get(str(spec.default), spec.default))
        return _OPTIONAL.format(input=words) if spec.optional else words

    def _task(self, name: str, spec: TaskSpec, before: tuple[str, ...]) -> Text:
        words = self._titles[name]
        if spec.approver or spec.assignee:
            words = _BY.format(title=words, who=people_of(spec))
        inputs = self._workflow.inputs
        for phrase, entered in (
            (_FILLS_IN, list(spec.fields.values())),
            (_MAY_CHANGE, [inputs[name] for name in spec.may_change]),
            (_MAY_LOWER, [inputs[name] for name in spec.may_lower]),
        ):
            if entered:
                words = phrase.format(task=words, labels=COMMA.join(field.label for field in entered))
        if spec.when:
            words = _ONLY_IF.format(what=words, condition=spec.when)
        if spec.copy_to:
            words = _COPY.format(task=words, who=COMMA.join(who_is(who, _EVERY_HOLDER) for who in spec.copy_to))
        if spec.second_person:
            words = _SECOND.format(task=words)
        for phrase, others in ((_AFTER, spec.after), (_BEFORE, before)):
            if others:
                words = phrase.format(task=words, others=COMMA.join(self._titles[other] for other in others))
        return words

    def rule(self, rule: Rule) -> Iterator[Text]:
        yield from filter(None, [rule.additions[0].task.because])
        tasks = ALL_HOLD.join(self._task(added.task_id, added.task, added.before) for added in rule.additions)
        yield (_IF if rule.conditions else _ALWAYS).format(conditions=self.conditions(rule), tasks=tasks)
        for phrase, day in ((_FROM, rule.valid_from), (_UNTIL, rule.valid_until)):
            if day:
                yield phrase.format(day=show_date(day))

    def tested(self, source: str, path: str) -> tuple[Text, Text, list[Term]]:
        """What a condition tests, the unit of its limits, and the terms that it may be."""
        name, _, part = path.partition(".")
        terms, unit = [], Text.same("")
        if source == "requester":
            subject = REQUESTERS.get(name) or _OF_REQUESTER.format(name=name)
        elif source == "result":
            subject = _OF_RESULT.format(part=part, label=self._titles.get(name))
        elif total := self._workflow.totals.get(name):
            inputs = self._workflow.inputs
            same = AND.join(_WHOLE.format(label=inputs[other].label) for other in total.same)
            subject = (_TOTAL_OF_SAME if total.same else _TOTAL).format(label=inputs[total.of].label, same=same)
            unit = type_of(inputs[total.of]).unit(self._base_currency)
        else:
            specs = self._workflow.inputs_and_columns
            spec, part = (specs[path], "") if path in specs else (specs[name], part)
            terms, kind = self._rulebook.terms(spec.term_class or ""), type_of(spec)
            if part:
                subject = kind.part_wording.get(part, _PART).format(part=part, label=spec.label)
            else:
                subject, unit = _WHOLE.format(label=spec.label), kind.unit(self._base_currency)
        return subject, unit, terms

    def _condition(self, condition: Condition) -> Iterator[Text]:
        subject, unit, terms = self.tested(condition.source, condition.name)
        for test, nodes in condition.tests.items():
            matching = [
                term.label
                for term in terms
                if any(self._rulebook.is_a(term, node) or str(node).lower() == term.code.lower() for node in nodes)
            ]
            plain = (
                f"{node.toPython():,}" if test in condition.limits else str(node) for node in condition.literals(test)
            )
            values = matching or [Text.same("").join([Text.same(words), unit]) for words in plain]
            yield TESTS[test].format(subject=subject, value=OR.join(values))
