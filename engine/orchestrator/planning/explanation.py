"""A workflow and its rules in plain words, for readers who know no RDF."""

from collections.abc import Iterator

from config.approvers import managers_up, person_in
from config.text import Text, Written
from config.workflows import InputSpec, TaskSpec, Workflow
from engine.i18n import _, pgettext
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.orchestrator.planning.graph import merged_specs, title_of
from ontology.rules import Condition, Rule, RuleBook

_HEADINGS = {
    "said": _("Said like"),
    "inputs": _("It needs"),
    "tasks": _("It always"),
    "rules": _("Rules"),
}
_ROLE = _("Only people with the role “{role}” can start it.")
_REPORT = _("Builds the report “{name}”, and answers with it")
_ONE_OF = _("{label}: one of {choices}")
_DEFAULT = _("{input} (if not said: {default})")
_OPTIONAL = _("{input} (optional)")
_DOCUMENT = _("{label} (a file, where it applies)")
_TODAY = _("today")
_BY = _("{title}, by {who}")
_COPY = _("{task}, copied to {who}")
_MANAGER = _("the requester's manager")
_HIGHER = _("the manager {steps} levels above the requester")
_ANY_HOLDER = _("anyone with the role “{role}”")
_EVERY_HOLDER = _("everyone with the role “{role}”")
_SOME_OF = _("{count} of {who}")
_SECOND = _("{task}, who has not approved it already")
_AFTER = _("{task}; after {others}")
_BEFORE = _("{task}; before {others}")
_IF = _("If {conditions}, add: {tasks}.")
_WHEN = _("if {conditions}")
_ALWAYS = _("Always add: {tasks}.")
_FROM = _("In force from {day}.")
_UNTIL = _("In force until the end of {day}.")
_AND, _OR, _LINES = _(" and "), pgettext("explanation", " or "), Text.same("\n    ")
_TESTS = {
    "above": _("{subject} is above {value}"),
    "atLeast": _("{subject} is at least {value}"),
    "below": _("{subject} is below {value}"),
    "atMost": _("{subject} is at most {value}"),
    "equals": _("{subject} is {value}"),
    "isA": _("{subject} is {value}"),
}
_SUBJECTS = {
    "requester": _("the requester's {name}"),
    "result": _("“{part}” in the result of “{label}”"),
    "": pgettext("explanation", "“{label}”"),
    "days_ahead": _("the number of days until “{label}”"),
    "days_left_in_month": _("the number of days left in the month from “{label}”"),
    "days_left_in_quarter": _("the number of days left in the quarter from “{label}”"),
}
_PART = _("the {part} of “{label}”")
_UNITS = {"period": _(" days"), "duration": _(" hours")}


def _named(selector: str, holders: Text) -> Text:
    if steps := managers_up(selector):
        return _MANAGER if steps == 1 else _HIGHER.format(steps=steps)
    return Text.same(name) if (name := person_in(selector)) else holders.format(role=selector)


def _deciders(spec: TaskSpec) -> Text:
    is_each = spec.quorum == "all" and len(spec.approver) > 1
    named = [_named(one, _ANY_HOLDER if spec.quorum == "any" or is_each else _EVERY_HOLDER) for one in spec.approver]
    who = (_OR if spec.quorum == "any" else pgettext("explanation", " and ")).join(named)
    return _SOME_OF.format(count=spec.quorum, who=who) if isinstance(spec.quorum, int) else who


class Explanation:
    def __init__(self, workflow: Workflow, rulebook: RuleBook, base_currency: str) -> None:
        self._workflow, self._rulebook = workflow, rulebook
        self._rules = rulebook.rules.get(workflow.name, [])
        self._titles = {name: title_of(name, spec) for name, spec in merged_specs(workflow, self._rules).items()}
        self._units = _UNITS | {"money": Text.same(f" {base_currency}")}

    def sections(self) -> dict[str, tuple[Text, list[Text]]]:
        workflow = self._workflow
        in_each = [
            [one for one in workflow.examples if any("一" <= c <= "鿿" for c in one) == zh] for zh in (False, True)
        ]
        en, zh = (phrases or workflow.examples for phrases in in_each)
        lines: dict[str, list[Text]] = {
            "said": [Written({"en": one, "zh": other}) for one, other in zip(en[:3], zh, strict=False)],
            "inputs": list(map(self._input, workflow.inputs.values())),
            "tasks": [self._task(name, spec, ()) for name, spec in workflow.tasks.items()],
            "rules": [_LINES.join(self._rule(rule)) for rule in self._rules],
        }
        lines["inputs"] += [_DOCUMENT.format(label=one.label) for one in workflow.documents.values()]
        lines["tasks"] += [_REPORT.format(name=workflow.report)] if workflow.report else []
        lines["said"] += [_ROLE.format(role=workflow.role)] if workflow.role else []
        return {key: (_HEADINGS[key], found) for key, found in lines.items() if found}

    def when_added(self, task_id: str) -> Text | None:
        """None for a task that is always there."""
        adding = [rule for rule in self._rules if any(one.task_id == task_id for one in rule.additions)]
        if task_id in self._workflow.tasks or not all(rule.conditions for rule in adding):
            return None
        return _WHEN.format(conditions=_OR.join(map(self._conditions, adding)))

    def _conditions(self, rule: Rule) -> Text:
        return _AND.join(words for condition in rule.conditions for words in self._condition(condition))

    def _input(self, spec: InputSpec) -> Text:
        labels = {term.code: term.label for term in self._rulebook.terms(spec.of or "")}
        words = _ONE_OF.format(label=spec.label, choices=COMMA.join(labels.values())) if labels else spec.label
        if spec.default is not None:
            return _DEFAULT.format(input=words, default=(labels | {"today": _TODAY}).get(spec.default, spec.default))
        return _OPTIONAL.format(input=words) if spec.optional else words

    def _task(self, name: str, spec: TaskSpec, before: tuple[str, ...]) -> Text:
        words = self._titles[name]
        if spec.approver:
            words = _BY.format(title=words, who=_deciders(spec))
        if spec.copy_to:
            words = _COPY.format(task=words, who=COMMA.join(_named(one, _EVERY_HOLDER) for one in spec.copy_to))
        words = _SECOND.format(task=words) if spec.second_person else words
        for phrase, others in ((_AFTER, spec.after), (_BEFORE, before)):
            words = (
                phrase.format(task=words, others=COMMA.join(self._titles[one] for one in others)) if others else words
            )
        return words

    def _rule(self, rule: Rule) -> Iterator[Text]:
        yield from filter(None, [rule.additions[0].task.because])
        tasks = _AND.join(self._task(one.task_id, one.task, one.before) for one in rule.additions)
        yield (_IF if rule.conditions else _ALWAYS).format(conditions=self._conditions(rule), tasks=tasks)
        for phrase, day in ((_FROM, rule.valid_from), (_UNTIL, rule.valid_until)):
            yield from [phrase.format(day=show_date(day))] if day else []

    def _condition(self, condition: Condition) -> Iterator[Text]:
        name, _, part = condition.name.partition(".")
        spec = self._workflow.inputs[name] if condition.source == "input" else None
        phrase = _SUBJECTS.get(part, _PART) if spec else _SUBJECTS[condition.source]
        subject = phrase.format(name=name, part=part, label=spec.label if spec else self._titles.get(name))
        terms = self._rulebook.terms(spec.of or "") if spec else []
        unit = self._units.get(spec.type if spec and not part else "", Text.same(""))
        for test, nodes in condition.tests.items():
            matching = [
                term.label
                for term in terms
                if any(self._rulebook.is_a(term, node) or str(node).lower() == term.code.lower() for node in nodes)
            ]
            plain = (f"{node.toPython():,}" if test != "equals" else str(node) for node in condition.literals(test))
            values = matching or [Text.same("").join([Text.same(words), unit]) for words in plain]
            yield _TESTS[test].format(subject=subject, value=_OR.join(values))
