"""Whatever is typed into whichever panel, the files pass `errand check`, or a message stands beside the field."""

import random
from collections import Counter

import pytest

from bot.cli.commands.workspace import check_workspace
from bot.designer import disk
from bot.designer.files import Files
from bot.designer.panel import WHOLE, Rejected, act, save
from bot.designer.panels import fields, steps
from bot.designer.panels.conditions import TESTS
from bot.designer.panels.context import WorkflowFiles
from bot.designer.summary import summary_of

WORDS = [
    "Laptop",
    "备注",
    "a: b",
    "# x",
    "{{ amount }}",
    "{{ nope }}",
    "{",
    "“quoted”",
    "<b>",
    "5000",
    "-1",
    "2d",
    "",
    "true",
    'a "b"\\',
    "x，y: z",
    "sum(items.quantity)",
    "__",
    "requester",
    "两行\n文字",
    "\u00a0é",
]


def any_value(rng, control):
    some = rng.sample(list(control.options), min(len(control.options), rng.randrange(3)))
    match control.widget:
        case "tick":
            return not control.value
        case "choice":
            return rng.choice(list(control.options))
        case "choices" | "people":
            return some
        case "wording":
            return {code: words for code in ("en", "zh") if (words := rng.choice(WORDS))}
        case "lines":
            return list(dict.fromkeys([*control.value[rng.randrange(2) :], *filter(None, rng.sample(WORDS, 2))]))
        case "columns":
            return [{"type": kind, "label": {"en": rng.choice(WORDS) or "Cell"}} for kind in some]
        case "grid":
            row = {key: rng.choice(["> 10", "5-50", "taxi", "Sales"]) for key in rng.sample(list(control.columns), 1)}
            return [*control.value[1:], row | {"who": rng.choice(["legal", "it / hr", "Tom Price, ceo"])}]
        case "conditions" if rng.random() < 0.8:
            operand = rng.choice(list(control.operands.values()))
            test = rng.choice(operand.tests if rng.random() < 0.9 else list(TESTS))
            return {"rows": [[operand.key, test, rng.choice(list(operand.choices) or ["7", "0.5", *WORDS[:3]])]]}
        case "conditions":
            return {"formula": rng.choice(WORDS[:12])}
    return rng.choice([*WORDS, *control.options])


def any_key(rng, files):
    subject = files.copy.subject
    context, parts = WorkflowFiles.of(files, subject.name), subject.parts(files)
    after, kind = rng.choice(["", *context.steps]), rng.choice(list(steps.kinds_for(context))[:3])
    before = rng.choice(["", *(name for name, spec in context.steps.items() if after in spec.after)])
    adding = [
        rng.choice(list(fields.adding(context, "inputs"))),
        f"tasks/{rng.choice(['+', '+branch'])}/{kind}/{after}/{before}",
        "rules/+",
        "checks/+",
        "table",
    ]
    adding += [key for part in parts for _, _, keys in subject.panel(files, part).groups for key in list(keys)[:1]][:2]
    return rng.choice(adding if rng.random() < 0.5 else parts)


@pytest.mark.parametrize(("name", "seed"), [("purchase", 1), ("leave", 2), ("expense", 3)])
def test_random_edits_give_sound_files_or_a_message_beside_the_field(starter, copy_of, name, seed, capsys):
    rng, copy, outcomes = random.Random(seed), copy_of(name), Counter()
    for _ in range(25):
        panel = copy.subject.panel(files := Files(copy), any_key(rng, files))
        chosen = [control for control in panel.controls if control.is_required and panel.add] + rng.sample(
            panel.controls, 1
        )
        entered = panel.values | {control.name: any_value(rng, control) for control in chosen}
        is_a_button, errors = bool(panel.actions) and rng.random() < 0.25, {}
        try:
            copy = (
                act(files, rng.choice(list(panel.actions.values())))
                if is_a_button
                else save(files, panel, entered, panel.values)[0]
            )
            outcomes["saved"] += 1
        except Rejected as rejected:
            errors = rejected.errors
            outcomes["refused"] += 1
        assert set(errors) <= ({WHOLE} if is_a_button else set(entered)), errors
        assert not [words for words in errors.values() if "cannot change" in words.en]
    assert min(outcomes["saved"], outcomes["refused"]) >= 3
    assert "no page of the designer shows" not in " ".join(line.en for line in summary_of(copy))
    disk.write(starter.root, {file: (edit.base, edit.text) for file, edit in copy.edits.items()})
    assert check_workspace(starter.root, as_json=False), capsys.readouterr().out
