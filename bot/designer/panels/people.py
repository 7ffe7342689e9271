"""The control for who approves a step, does it or is told of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bot.designer.controls import Choices, Control, Form
from bot.designer.keys import offering
from bot.designer.panels.context import WorkflowFiles
from bot.designer.working_copy import Invalid
from config.approvers import MANAGER, PERSON, REQUESTER, person_in
from config.people import Directory, Person
from config.text import Text
from engine.i18n import _, pgettext
from engine.i18n.choosing import written_in
from engine.orchestrator.planning.explanation import who_is

# Before words that name nobody, so that they are still on the page with their error.
_UNKNOWN = "?"
_NOBODY = _("Nobody is called “{words}”, or several people are. Write their id or e-mail address.")
_NO_APPROVER = _("“{words}” is no role and no colleague. Write manager, a person's name, or one of: {roles}.")
_CHOOSE_SOMEONE = _("Choose someone.")
ROLE = pgettext("designer", "the role “{role}”")
_THE_REQUESTER = _("the requester")
# What a spreadsheet may call them.
_ALSO_CALLED = {
    MANAGER: ("manager", "line manager", "direct manager", "主管", "直属主管", "上级", "直属上级", "经理"),
    "head:1": ("department head", "head of department", "部门负责人", "部门主管", "部门经理"),
}


@dataclass
class People(Choices):
    widget = "people"
    directory: Directory = field(kw_only=True)

    def read(self, form: Form) -> list[str]:
        names = filter(None, map(str.strip, re.split("[,，、;；\n]", form.get(f"{self.name}.names", ""))))
        named = [PERSON + person.id if (person := self._find(name)) else _UNKNOWN + name for name in names]
        return list(dict.fromkeys([*super().read(form), *named]))

    def check(self, value: list[str]) -> None:
        for selector in (selector for selector in value if selector.startswith(_UNKNOWN)):
            raise Invalid(_NOBODY.format(words=selector[1:41]))
        if self.is_required and not value:
            raise Invalid(_CHOOSE_SOMEONE)
        self._as_choices(value).check(value)

    def shown(self, value: list[str]) -> Text:
        return self._as_choices(value).shown(value)

    def offered(self, value: list[str]) -> dict[str, Text]:
        people = {selector: self.directory.get(person_in(selector)) for selector in value}
        return {**self.options, **{selector: Text.same(person.name) for selector, person in people.items() if person}}

    def unknown(self, value: list[str]) -> str:
        return ", ".join(selector[1:] for selector in value if selector.startswith(_UNKNOWN))

    def _as_choices(self, value: list[str]) -> Choices:
        return Choices(self.name, self.label, self.value, self.write, options=self.offered(value))

    def _find(self, name: str) -> Person | None:
        person = self.directory.find(name)
        return person and self.directory.get(person.id)


def people_control(
    context: WorkflowFiles, name: str, label: Text, value: list[str], write: Callable[[list[str]], None], **more: Any
) -> Control:
    options = {REQUESTER: _THE_REQUESTER} if name == "assignee" else {}
    options |= {
        selector: label_of(context, selector) for selector in (*_usual(context), *value) if selector not in options
    }
    directory = context.workspace.directory
    return People(name, label, value, write, options=offering(options, value), directory=directory, **more)


def label_of(context: WorkflowFiles, selector: str) -> Text:
    if person := context.workspace.directory.get(person_in(selector)):
        return Text.same(person.name)
    return who_is(selector.lower() if ":" not in selector else selector, ROLE)


def selector_called(context: WorkflowFiles, words: str) -> str:
    """For a cell of a spreadsheet. Raises Invalid."""
    wanted, roles = words.strip().casefold(), sorted(context.checker.roles)
    live = context.files.copy.live
    steps = [
        *context.steps.values(),
        *(task for workflow in live.planner.workflows.values() for task in workflow.tasks.values()),
    ]
    steps += [added.task for rules in live.rulebook.rules.values() for rule in rules for added in rule.additions]
    for selector in dict.fromkeys(
        [*_usual(context), *(who for spec in context.steps.values() for who in spec.approver)]
    ):
        names = [selector, selector.replace("_", " "), *label_of(context, selector).variants.values()]
        names += _ALSO_CALLED.get(selector, ())
        # 财务 is the role whose step is called 财务审批.
        titles = [
            words
            for step in steps
            if step.approver == [selector] and step.title
            for words in step.title.variants.values()
        ]
        names += [re.sub("审批$|审核$", "", title).strip() for title in titles]
        if wanted in map(str.casefold, names):
            return selector
    directory = context.workspace.directory
    if (person := directory.find(words.strip().removeprefix(PERSON))) and directory.get(person.id):
        return PERSON + person.id
    raise Invalid(_NO_APPROVER.format(words=words[:40], roles=", ".join(roles)))


def name_in_a_cell(context: WorkflowFiles, selector: str) -> str:
    """What `selector_called` reads back."""
    if context.workspace.directory.get(person_in(selector)):
        return str(person_in(selector))
    return next(iter(written_in(context.language, _ALSO_CALLED.get(selector, ()))), selector)


def _usual(context: WorkflowFiles) -> list[str]:
    selectors = [MANAGER, f"{MANAGER}:2", *(["head:1"] if context.workspace.directory.departments else [])]
    for name, spec in context.workflow.inputs.items():
        selectors += [f"input:{name}", f"{MANAGER} of {name}"] if spec.directory_column == "id" else []
    return [*selectors, *sorted(context.checker.roles)]
