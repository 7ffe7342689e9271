"""`questions/*.yaml`: a question that a read tool answers. No run pins one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints, field_validator

from config.fields import Identifier, Name, Names, Spec
from config.files import is_hidden
from config.lookalikes import read_definition
from config.problems import Origin, Problem, WorkspaceError
from config.text import Text
from config.workflows import Inputs, InputSpec, Workflow
from config.yaml_files import parse_yaml, validated

FOLDER = "questions"
_RESERVED_NAMES = ("requester", "today", "result")
_Words = Annotated[str, StringConstraints(max_length=200, pattern=r"\w")]


class ToolQuestion(Spec):
    name: Name
    # Stands above the answer.
    title: Text | None = None
    phrases: list[_Words] = Field(min_length=2, max_length=200)
    # Other words for what it is about.
    keywords: list[_Words] = []
    # Only holders of this role may ask it.
    role: str | None = None
    # Holders of these roles may ask it about a colleague, who is then its `requester`.
    about_others: Names = []
    scopes: Names = []
    inputs: Inputs = {}
    # By input: the codes of the only terms that it has an answer for.
    only: dict[Identifier, Annotated[Names, Field(min_length=1)]] = {}
    tool: str
    args: dict[str, Any] = {}
    # A template that reads `result`, and the inputs as people see them.
    answer: Text

    @field_validator("inputs")
    @classmethod
    def _no_reserved_name(cls, inputs: dict[str, InputSpec]) -> dict[str, InputSpec]:
        if taken := [name for name in _RESERVED_NAMES if name in inputs]:
            raise ValueError(f"a question's templates already use the name `{taken[0]}`. Rename that input.")
        return inputs


@dataclass(frozen=True)
class DeclaredQuestion:
    spec: ToolQuestion
    origin: Origin

    @cached_property
    def workflow(self) -> Workflow:
        """One without tasks, so that its inputs are read and checked like any others."""
        spec = self.spec
        return Workflow.model_construct(
            name=f"{FOLDER}/{spec.name}",
            title=spec.title or Text.same(spec.name),
            examples=spec.phrases,
            role=spec.role,
            scopes=spec.scopes,
            inputs=spec.inputs,
        )


def question_paths(root: Path) -> list[Path]:
    paths = sorted((root / FOLDER).glob("*"))
    return [path for path in paths if path.suffix.lower() in (".yaml", ".yml") and not is_hidden(path)]


def read_questions(root: Path) -> dict[str, DeclaredQuestion]:
    files = [f"{FOLDER}/{path.name}" for path in question_paths(root)]
    return parse_questions({file: read_definition(root, file) for file in files})


def parse_questions(sources: Mapping[str, str]) -> dict[str, DeclaredQuestion]:
    """By name. Raises WorkspaceError."""
    questions: dict[str, DeclaredQuestion] = {}
    problems: list[Problem] = []
    for file, text in sources.items():
        try:
            data, origin = parse_yaml(file, text)
            spec = validated(ToolQuestion, data, origin)
        except WorkspaceError as error:
            problems += error.problems
            continue
        first = questions.setdefault(spec.name, DeclaredQuestion(spec, origin)).origin
        if first is not origin:
            problems.append(origin.problem(("name",), f"{first.file} is named `{spec.name}` too.", "Rename one."))
    if problems:
        raise WorkspaceError(*problems)
    return questions
