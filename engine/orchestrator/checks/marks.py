"""Marks in examples from which nothing can be learnt."""

from collections.abc import Iterator

from config.phrase_files import FOLDER
from config.problems import Problem, suggest
from config.workflows import Workflow
from config.workspace import Workspace
from engine.orchestrator.inputs.types import type_of


def mark_problems(workspace: Workspace, workflow: Workflow) -> Iterator[Problem]:
    """One warning for each input of a file, however often it is marked."""
    inputs, origin = workflow.inputs_and_columns, workspace.definitions.origins["workflows", workflow.name]
    phrases = workspace.phrases.get(workflow.name, [])
    for source in (workflow.marked_examples, phrases):
        marked = {mark.input: phrase.text[mark.start : mark.end] for phrase in source for mark in phrase.marks}
        for name, words in marked.items():
            if name not in inputs:
                cause = f"the workflow has no input `{name}`"
                fix = f"{suggest(name, inputs)} If it was renamed, rename it in every mark."
            elif type_of(inputs[name]).learns_from_marks:
                continue
            else:
                cause = f"a `{inputs[name].type}` is read without examples"
                fix = f"Write {words} without the mark. To tell two such inputs apart, give them `cues`."
            message = f"The mark [{words}]({name}) teaches nothing: {cause}."
            if source is phrases:
                yield Problem(f"{FOLDER}/{workflow.name}.txt", None, message, fix, "warning")
            else:
                yield origin.problem(("examples",), message, fix, warning=True)
