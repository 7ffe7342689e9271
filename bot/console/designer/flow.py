"""A workflow's steps as a diagram in which each step, and the gap between any two, can be clicked."""

from dataclasses import dataclass

from bot.console.graphs import Box, Picture, top_down
from bot.designer.editing.turtle_text import parts_in, texts_in
from bot.designer.panels import order, rules
from bot.designer.panels.conditions import formula_in_words, sentence
from bot.designer.panels.context import WorkflowFiles
from bot.designer.panels.operands import for_formulas
from bot.designer.panels.people import label_of
from bot.designer.panels.steps import APPROVAL
from config.text import Text
from config.workflows import TaskSpec
from engine.i18n import _, pgettext
from engine.orchestrator.planning.explanation import AND, OR
from ontology.turtle import ER

# No step's id has a space.
START, END = " start", " end"
_START, _END = _("The requester confirms"), pgettext("flow", "Done")
_IF, _TOOL = _("if {conditions}"), pgettext("flow", "Automatic")
_SIZE, _GAP = (232, 84), 46


@dataclass(frozen=True)
class Diagram:
    picture: Picture
    # By step: the panel that edits it, and who does it.
    parts: dict[str, str]
    who: dict[str, Text]
    # The panel that adds a step on each arrow, by the arrow's two steps.
    additions: dict[tuple[str, str], str]


def diagram_of(context: WorkflowFiles) -> Diagram | None:
    """None for a workflow that only builds a report."""
    if not (specs := order.as_carried_out(context)):
        return None
    parts = {name: f"tasks/{name}" for name in context.workflow.tasks}
    conditions: dict[str, list[Text]] = {}
    for subject, rule in context.own_rules():
        for name in (name for addition in parts_in(rule, ER.adds) for name in texts_in(addition, ER.task)):
            parts.setdefault(name, rules.key_of(subject))
            tests = rules.tests_of(context, rule)
            is_bracketed = len(tests) > 1 and name in conditions
            conditions.setdefault(name, []).append(
                Text.same("({words})").format(words=sentence(tests)) if is_bracketed else sentence(tests)
            )
    operands = for_formulas(context, context.workflow.inputs, list(context.workflow.tasks))
    boxes = [Box(START, _START, look="edge"), Box(END, _END, look="edge")]
    for name, spec in specs.items():
        if name in context.workflow.tasks:
            note = _IF.format(conditions=formula_in_words(spec.when, operands)) if spec.when else None
        else:
            note = (
                _IF.format(conditions=OR.join(conditions[name]))
                if name in conditions
                else context.explanation.when_added(name)
            )
        look = "approval" if spec.approver else "task" if spec.assignee else "tool"
        boxes.append(Box(name, context.step_titles[name], note, look))
    after = {
        START: [],
        **{name: list(dict.fromkeys(spec.after)) or [START] for name, spec in specs.items()},
        END: list(specs),
    }
    picture = top_down(boxes, after, _SIZE, _GAP)
    additions = {
        edge: "/".join(["tasks/+", APPROVAL, *(name if name in specs else "" for name in edge)])
        for edge in picture.middles
    }
    return Diagram(picture, parts, {name: _who(context, spec) for name, spec in specs.items()}, additions)


def _who(context: WorkflowFiles, spec: TaskSpec) -> Text:
    people = [label_of(context, selector) for selector in (*spec.approver, *spec.assignee)]
    return (OR if spec.quorum == "any" else AND).join(people) if people else _TOOL
