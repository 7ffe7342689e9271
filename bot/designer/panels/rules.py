"""A rule: the conditions on which a request needs one more approval."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from rdflib import RDFS, Literal, URIRef
from rdflib.term import Node

from bot.designer.controls import Choice, Choices, Control, Day, Tick, Wording, as_text
from bot.designer.editing.turtle_text import Description, Value, number, parts_in, put, texts_in
from bot.designer.keys import insert, offering
from bot.designer.panel import Panel
from bot.designer.panels import order, steps
from bot.designer.panels.conditions import Conditions, Test, sentence, tests_in, value_of
from bot.designer.panels.context import WorkflowFiles, free_name, identifier
from bot.designer.panels.operands import Operand, for_rules
from bot.designer.panels.people import label_of, people_control
from bot.designer.panels.terms import labels_in, put_labels
from bot.designer.working_copy import Invalid
from config.catalogues import SOURCE_LANGUAGE
from config.text import Text
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.planning.explanation import ALL_HOLD, OR
from engine.orchestrator.planning.graph import ancestors
from ontology.rules import NUMBER_TESTS
from ontology.turtle import ER, local_name

_SOURCES = ("input", "requester", "result")
_TESTS = ("above", "atLeast", "below", "atMost", "equals", "isA", "within")
# The same limit, with the figure itself on its other side.
_OTHER_EDGE = {"above": "atLeast", "atLeast": "above", "atMost": "below", "below": "atMost"}
_MOST_WORDS_OF_A_NAME = 8
_TITLE, _NEW = _("Rule for “{step}”"), _("A new rule")
_WHEN, _STEP, _BEFORE = _("It applies if"), _("The name of the step that it adds"), _("It comes before")
_FROM, _UNTIL = _("In force from"), _("In force until")
_LEFT_EMPTY = _("Left empty, the designer words it for you.")
_BECAUSE_HINT = _(
    "A name in double braces stands for a limit, so that the wording stays true. "
    "Left empty, the designer words it for you."
)
_ALIKE = _("Change the same limit in the other rules for this step")
_ALIKE_HINT = _("They apply if: {conditions}.")
_NEEDED_IF, _ALWAYS_NEEDED = _("This is needed if {conditions}."), _("This is always needed.")
_APPROVAL_BY = _("Approval by {who}")
_NO_DAY = _("“{words}” is not a day. Write one such as 2027-01-31.")


class _Reason(Wording):
    def shown(self, value: dict[str, str]) -> Text:
        return super().shown(value).map(lambda words: re.sub(r"\{\{.*?\}\}", "…", words))


def key_of(subject: Node) -> str:
    return f"rules/{local_name(subject)}"


def tests_of(context: WorkflowFiles, rule: Description) -> list[Test]:
    operands, tests = for_rules(context), []
    for condition in parts_in(rule, ER.when):
        operand = operands[_operand_of(condition)]
        for predicate, values in condition.items():
            if (test := local_name(predicate)) in NUMBER_TESTS:
                tests.append(Test(operand, test, Decimal(f"{Decimal(str(values[0])).normalize():f}")))
            elif test in _TESTS:
                tests.append(
                    Test(operand, "equals" if test == "isA" else test, [_code(operand, value) for value in values])
                )
    return tests


def _operand_of(condition: Description) -> str:
    source = next(source for source in _SOURCES if ER[source] in condition)
    name = texts_in(condition, ER[source])[0]
    return f"{source}:{name if source == 'result' else name.lower()}"


def _code(operand: Operand, value: Value) -> str:
    if isinstance(value, URIRef):
        return next((code for code, choice in operand.choices.items() if choice.node == value), local_name(value))
    with suppress(Invalid):
        return operand.codes(str(value))[0] if operand.choices else str(value)
    return str(value)


def put_tests(context: WorkflowFiles, rule: Description, tests: list[Test]) -> None:
    """A condition keeps its place and its notes, and a test that has not changed keeps its spelling.

    A reason that someone wrote can follow the limits, but would be untrue of any other change.
    """
    before = tests_of(context, rule)
    needs_a_reason = shape_of(before) != shape_of(tests) or labels_in(rule, ER.because) in ({}, reason_for(before))
    unused, conditions = parts_in(rule, ER.when), list[tuple[Description, Description]]()
    for test in tests:
        same = [pair for pair in conditions if _operand_of(pair[0]) == test.operand.key]
        old, new = next(
            (pair for pair in same if test.test in NUMBER_TESTS and ER[test.test] not in pair[1]), (None, {})
        )
        if old is None:
            source, _colon, name = test.operand.key.partition(":")
            at = next((at for at, other in enumerate(unused) if _operand_of(other) == test.operand.key), None)
            old = {ER[source]: [Literal(name)]} if at is None else unused.pop(at)
            new = {predicate: values for predicate, values in old.items() if local_name(predicate) not in _TESTS}
            conditions.append((old, new))
        new |= _as_written(context, old, test)
    if conditions and ER.when not in rule:
        insert(rule, ER.when, [], list(rule).index(ER.adds) if ER.adds in rule else len(rule))
    put(rule, ER.when, [new for _old, new in conditions])
    if needs_a_reason:
        put_labels(rule, ER.because, reason_for(tests))


def shape_of(tests: list[Test]) -> list[tuple[str, str, list[str]]]:
    """All but the limits."""
    return sorted(
        (test.operand.key, test.test, [] if isinstance(test.value, Decimal) else test.value) for test in tests
    )


def _as_written(context: WorkflowFiles, old: Description, test: Test) -> Description:
    subject = {predicate: values for predicate, values in old.items() if local_name(predicate) in _SOURCES}
    for predicate, values in old.items():
        if tests_of(context, {ER.when: [subject | {predicate: values}]}) == [test]:
            return {predicate: values}
    if isinstance(test.value, Decimal):
        return {ER[test.test]: [number(test.value)]}
    nodes: list[Value] = [
        node for code in test.value if code in test.operand.choices and (node := test.operand.choices[code].node)
    ]
    if len(nodes) == len(test.value):
        return {ER.isA: nodes}
    return {ER[test.test]: [Literal(code) for code in test.value]}


def reason_for(tests: list[Test]) -> dict[str, str]:
    """With each limit by its name, where that is unique."""
    names = [f"{test.operand.key.partition(':')[2]}.{test.test}" for test in tests]
    figures = [f"{{{{ {name} }}}}" if names.count(name) == 1 else None for name in names]
    parts = [_without_braces(test).in_words(figure) for test, figure in zip(tests, figures, strict=True)]
    return (_NEEDED_IF.format(conditions=ALL_HOLD.join(parts)) if tests else _ALWAYS_NEEDED).variants


def _without_braces(test: Test) -> Test:
    label = test.operand.label.map(lambda words: words.replace("{", "(").replace("}", ")"))
    return test._replace(operand=replace(test.operand, label=label))


def new_addition(context: WorkflowFiles, approvers: list[str], title: dict[str, str], taken: list[str]) -> Description:
    """A rule for people whom another rule asks already adds that same step, so that nobody is asked twice."""
    for other in order.additions(context):
        if texts_in(other, ER.approver) == approvers and (not title or title == labels_in(other, RDFS.label)):
            return {predicate: list(values) for predicate, values in other.items() if predicate != RDFS.comment}
    # A step that an earlier edit of this draft removed comes back with its name and its safeguards.
    live = context.files.copy.live.rulebook.rules.get(context.name, [])
    was = next(
        (added for rule in live for added in rule.additions if added.task.approver == approvers and not title), None
    )
    who = OR.join(label_of(context, selector) for selector in approvers)
    words = title or {"": was.task_id if was else f"{approvers[0].removesuffix(':1')} approval"}
    addition: Description = {ER.task: [Literal(identifier(words, "approval", [*context.steps, *taken]))]}
    put_labels(addition, RDFS.label, title or ((was and was.task.title) or _APPROVAL_BY.format(who=who)).variants)
    order.put_names(addition, ER.approver, approvers)
    put(addition, ER.secondPerson, [Literal(True)] if was and was.task.second_person else [])
    order.put_names(addition, ER.copyTo, was.task.copy_to if was else [])
    after, before = usual_place(context)
    order.put_names(addition, ER.after, after)
    order.put_names(addition, ER.before, before)
    return addition


def usual_place(context: WorkflowFiles) -> tuple[list[str], list[str]]:
    """After the approvals that come before anything is done, and before the first thing that is."""
    specs = order.as_carried_out(context)
    acting = {name for name, spec in specs.items() if order.acts(context, spec)}
    first = [
        name
        for name in context.workflow.tasks
        if name in acting and not ancestors(specs, name) & acting & {*context.workflow.tasks}
    ]
    approvals = [name for name, spec in specs.items() if spec.approver and not ancestors(specs, name) & acting]
    last = [name for name in approvals if not any(name in ancestors(specs, other) for other in approvals)]
    return list(
        dict.fromkeys(
            [
                *(own for name in last for own in order.own_before(context, name)),
                *(name for name in approvals if name not in context.workflow.tasks),
            ]
        )
    ), first


def remove_rule(context: WorkflowFiles, subject: URIRef) -> None:
    rule = context.files.turtle(context.homes[subject]).pop(subject)
    others = {name for addition in order.additions(context) for name in texts_in(addition, ER.task)}
    others |= {added.task_id for other in context.rules if other.node not in context.homes for added in other.additions}
    for name in (name for addition in parts_in(rule, ER.adds) for name in texts_in(addition, ER.task)):
        if name not in others and name not in context.workflow.tasks:
            order.drop_step(context, name)


def panel(context: WorkflowFiles, name: str) -> Panel | None:
    if name == "+":
        return None if context.workflow.report else _adding(context)
    subject, rule = next((pair for pair in context.own_rules() if local_name(pair[0]) == name), (None, {}))
    if subject is None:
        return None
    additions, before = parts_in(rule, ER.adds), tests_of(context, rule)
    controls = [_conditions(context, rule)]
    alike = _with_the_same_limit(context, subject, before)
    if alike:
        hint = _ALIKE_HINT.format(conditions=OR.join(sentence(tests_of(context, other)) for other in alike))
        controls.append(Tick("alike", _ALIKE, True, lambda _is_on: alike.clear(), hint=hint, is_a_setting=False))
    if len(additions) == 1:
        controls += _of_the_step(context, additions[0])
    controls += _of_the_rule(context, rule)

    def finish() -> None:
        for other in alike:
            put_tests(context, other, _following(tests_of(context, other), before, tests_of(context, rule)))
        _part_from_twins(context, additions[0])

    title = _TITLE.format(
        step=COMMA.join(as_text(labels_in(each, RDFS.label), texts_in(each, ER.task)[0]) for each in additions)
    )
    actions = {"remove": partial(remove_rule, context, subject)}
    calls = {"tool": [name for addition in additions for name in texts_in(addition, ER.tool)] or None}
    return Panel(title, controls, "rules", kind=sentence(before), unshown=calls, finish=finish, actions=actions)


def _adding(context: WorkflowFiles) -> Panel:
    rule: Description = {ER.because: []}
    approvers, title = list[str](), dict[str, str]()

    def add() -> None:
        rule[ER.adds] = [new_addition(context, approvers, title, [])]
        add_rule(context, {ER.because: rule[ER.because]} | rule)

    controls = [
        _conditions(context, rule),
        people_control(context, "approver", steps.APPROVER, [], approvers.extend, is_required=True),
        Wording("title", _STEP, {}, title.update, hint=_LEFT_EMPTY),
        *_of_the_rule(context, rule),
    ]
    return Panel(_NEW, controls, "rules", add=add)


def add_rule(context: WorkflowFiles, rule: Description) -> None:
    """Its name says what it tests, so that two drafts do not give one name to different rules."""
    tested = [
        words
        for test in tests_of(context, rule)[:2]
        for words in (test.operand.key.partition(":")[2], test.typed(SOURCE_LANGUAGE))
    ]
    words = re.findall("[A-Za-z0-9]+", " ".join([*texts_in(parts_in(rule, ER.adds)[0], ER.task), *tested]))
    context.add_rule(words[:_MOST_WORDS_OF_A_NAME], rule)


def _following(tests: list[Test], before: list[Test], after: list[Test]) -> list[Test]:
    """Another rule's tests, with each limit that has moved from `before` to `after`."""
    moved = {}
    for old in (test for test in before if isinstance(test.value, Decimal)):
        for new in (
            new for new in after if new.operand == old.operand and new.test in (old.test, _OTHER_EDGE[old.test])
        ):
            moved[old.value] = new.value, new.test != old.test
    followed = []
    for test in tests:
        limit, turns = (
            moved.get(test.value, (test.value, False)) if isinstance(test.value, Decimal) else (test.value, False)
        )
        followed.append(Test(test.operand, _OTHER_EDGE[test.test] if turns else test.test, limit))
    return followed


def _with_the_same_limit(context: WorkflowFiles, subject: URIRef, tests: list[Test]) -> list[Description]:
    """One limit may be spread over several rules, and changing it in only one would leave a gap."""

    def step(rule: Description) -> list[str]:
        return [name for addition in parts_in(rule, ER.adds) for name in texts_in(addition, ER.task)]

    limits = [test.value for test in tests if isinstance(test.value, Decimal)]
    others = [
        rule
        for other, rule in context.own_rules()
        if other != subject and step(rule) == step(context.described(subject))
    ]
    return [rule for rule in others if any(test.value in limits for test in tests_of(context, rule))]


def _part_from_twins(context: WorkflowFiles, addition: Description) -> None:
    """Two rules add one step only while they ask the same people."""
    (name,) = texts_in(addition, ER.task)
    twins = [other for other in order.additions(context) if texts_in(other, ER.task) == [name]]
    if any(other.get(word) != addition.get(word) for other in twins for word in (ER.approver, ER.quorum)):
        new = free_name(name, context.steps)
        addition[ER.task] = [Literal(new)]
        order.replace_step(context, name, [name, new], [name, new])


def _conditions(context: WorkflowFiles, rule: Description) -> Control:
    def write(value: dict[str, Any]) -> None:
        put_tests(context, rule, tests_in(value, operands))

    operands = for_rules(context)
    return Conditions("when", _WHEN, value_of(tests_of(context, rule), context.language), write, operands=operands)


def _of_the_rule(context: WorkflowFiles, rule: Description) -> Iterator[Control]:
    def write_reason(wording: dict[str, str]) -> None:
        put_labels(rule, ER.because, wording or reason_for(tests_of(context, rule)))

    def write_day(predicate: URIRef, typed: str) -> None:
        try:
            put(rule, predicate, [Literal(date.fromisoformat(typed).isoformat())] if typed else [])
        except ValueError:
            raise Invalid(_NO_DAY.format(words=typed[:40])) from None

    wording = labels_in(rule, ER.because)
    is_own = wording != reason_for(tests_of(context, rule))
    yield _Reason("because", steps.BECAUSE, wording if is_own else {}, write_reason, hint=_BECAUSE_HINT)
    for word, label in (("validFrom", _FROM), ("validUntil", _UNTIL)):
        yield Day(word, label, "".join(texts_in(rule, ER[word])), partial(write_day, ER[word]), is_advanced=True)


def _of_the_step(context: WorkflowFiles, addition: Description) -> Iterator[Control]:
    def names(word: str) -> tuple[list[str], Any]:
        return texts_in(addition, ER[word]), partial(order.put_names, addition, ER[word])

    def write_quorum(quorum: str) -> None:
        put(addition, ER.quorum, [] if quorum == "any" else [Literal(int(quorum) if quorum.isdecimal() else quorum)])

    def write_second_person(is_on: bool) -> None:
        put(addition, ER.secondPerson, [Literal(True)] if is_on else [])

    if ER.approver in addition:
        yield people_control(context, "approver", steps.APPROVER, *names("approver"), is_required=True)
    yield Wording("title", _STEP, labels_in(addition, RDFS.label), partial(put_labels, addition, RDFS.label))
    if ER.approver in addition:
        quorum = "".join(texts_in(addition, ER.quorum)) or "any"
        options = offering(steps.QUORUMS, [quorum])
        yield Choice("quorum", steps.QUORUM, quorum, write_quorum, options=options, usual="any", is_advanced=True)
        is_second = texts_in(addition, ER.secondPerson) == ["true"]
        yield Tick("secondPerson", steps.SECOND_PERSON, is_second, write_second_person, is_advanced=True)
        yield people_control(context, "copyTo", steps.COPY_TO, *names("copyTo"), is_advanced=True)
    others: dict[str, Text] = {
        name: title for name, title in context.step_titles.items() if [name] != texts_in(addition, ER.task)
    }
    yield Choices("after", steps.AFTER, *names("after"), options=others, is_advanced=True)
    yield Choices("before", _BEFORE, *names("before"), options=others, is_advanced=True)
