"""A workflow and its rules in plain words, for readers who know no RDF."""

from collections.abc import Iterator

from config.approvers import managers_up, person_in
from config.fields import COMMA, Text
from config.workflows import InputSpec, TaskSpec, Workflow
from engine.nlp.dates import show_date
from engine.orchestrator.planning.graph import merged_specs, title_of
from ontology.rules import Condition, Rule, RuleBook

_HEADINGS = {
    "said": Text(en="Said like", zh="可以这样说"),
    "inputs": Text(en="It needs", zh="需要的信息"),
    "tasks": Text(en="It always", zh="固定步骤"),
    "rules": Text(en="Rules", zh="规则"),
}
_ROLE = Text(en="Only people with the role “{role}” can start it.", zh="只有“{role}”角色的同事可以发起。")
_REPORT = Text(en="Builds the report “{name}”, and answers with it", zh="生成报表“{name}”并回复")
_ONE_OF = Text(en="{label}: one of {choices}", zh="{label}：{choices} 之一")
_DEFAULT = Text(en="{input} (if not said: {default})", zh="{input}（默认：{default}）")
_OPTIONAL = Text(en="{input} (optional)", zh="{input}（可不填）")
_DOCUMENT = Text(en="{label} (a file, where it applies)", zh="{label}（附件，适用时）")
_TODAY = Text(en="today", zh="今天")
_BY = Text(en="{title}, by {who}", zh="{title}（由{who}决定）")
_COPY = Text(en="{task}, copied to {who}", zh="{task}，抄送{who}")
_MANAGER = Text(en="the requester's manager", zh="申请人的主管")
_HIGHER = Text(en="the manager {steps} levels above the requester", zh="申请人往上第 {steps} 级主管")
_ANY_HOLDER = Text(en="anyone with the role “{role}”", zh="任一“{role}”角色的同事")
_EVERY_HOLDER = Text(en="everyone with the role “{role}”", zh="所有“{role}”角色的同事")
_SOME_OF = Text(en="{count} of {who}", zh="{who}中的 {count} 人")
_SECOND = Text(en="{task}, who has not approved it already", zh="{task}，须是尚未审批过的另一人")
_AFTER = Text(en="{task}; after {others}", zh="{task}，在{others}之后")
_BEFORE = Text(en="{task}; before {others}", zh="{task}，在{others}之前")
_IF = Text(en="If {conditions}, add: {tasks}.", zh="如果{conditions}，则增加：{tasks}。")
_WHEN = Text(en="if {conditions}", zh="如果{conditions}")
_ALWAYS = Text(en="Always add: {tasks}.", zh="总是增加：{tasks}。")
_FROM = Text(en="In force from {day}.", zh="自 {day} 起生效。")
_UNTIL = Text(en="In force until the end of {day}.", zh="有效至 {day}。")
_AND, _OR, _LINES = Text(en=" and ", zh="，且"), Text(en=" or ", zh="或"), Text.same("\n    ")
_TESTS = {
    "above": Text(en="{subject} is above {value}", zh="{subject}大于 {value}"),
    "atLeast": Text(en="{subject} is at least {value}", zh="{subject}不小于 {value}"),
    "below": Text(en="{subject} is below {value}", zh="{subject}小于 {value}"),
    "atMost": Text(en="{subject} is at most {value}", zh="{subject}不大于 {value}"),
    "equals": Text(en="{subject} is {value}", zh="{subject}是{value}"),
    "isA": Text(en="{subject} is {value}", zh="{subject}是{value}"),
}
_SUBJECTS = {
    "requester": Text(en="the requester's {name}", zh="申请人的 {name} "),
    "result": Text(en="“{part}” in the result of “{label}”", zh="“{label}”结果中的“{part}”"),
    "": Text(en="“{label}”", zh="“{label}”"),
    "days_ahead": Text(en="the number of days until “{label}”", zh="距“{label}”的天数"),
    "days_left_in_month": Text(
        en="the number of days left in the month from “{label}”", zh="自“{label}”起当月剩余天数"
    ),
    "days_left_in_quarter": Text(
        en="the number of days left in the quarter from “{label}”", zh="自“{label}”起本季度剩余天数"
    ),
}
_PART = Text(en="the {part} of “{label}”", zh="“{label}”的 {part} ")
_UNITS = {"period": Text(en=" days", zh=" 天"), "duration": Text(en=" hours", zh=" 小时")}


def _named(selector: str, holders: Text) -> Text:
    if steps := managers_up(selector):
        return _MANAGER if steps == 1 else _HIGHER.format(steps=steps)
    return Text.same(name) if (name := person_in(selector)) else holders.format(role=selector)


def _deciders(spec: TaskSpec) -> Text:
    is_each = spec.quorum == "all" and len(spec.approver) > 1
    named = [_named(one, _ANY_HOLDER if spec.quorum == "any" or is_each else _EVERY_HOLDER) for one in spec.approver]
    who = (_OR if spec.quorum == "any" else Text(en=" and ", zh="和")).join(named)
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
        lines = {
            "said": [Text(en=one, zh=other) for one, other in zip(en[:3], zh, strict=False)],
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
