"""A file of labelled conversations, read and checked."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field, ValidationError, field_validator, model_validator

from bot.cli.output import CommandFailed
from bot.testing.dry_run_chat import Line
from config.fields import Spec
from config.files import decode
from config.problems import suggest
from config.workspace import Workspace
from config.yaml_files import explain
from engine.contracts.answer import SourceName
from engine.contracts.conclusion import Conclusion

MAX_TURNS = 50
_SHAPE = 'A row looks like {"as": "mei", "turns": ["thanks"], "expect": {}}.'
_OneOrMore = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
_Words = Annotated[str, Field(pattern=r"\S")]


class ExpectedDraft(Spec):
    workflow: str
    inputs: dict[str, Any] = {}


class ExpectedEnd(Spec):
    workflow: str
    status: Conclusion = "withdrawn"


class Expected(Spec):
    drafts: list[ExpectedDraft] = []
    # Any one of them is right.
    answer: Annotated[list[SourceName], _OneOrMore] = []
    says: Annotated[list[Annotated[list[_Words], _OneOrMore, Field(min_length=1)]], _OneOrMore] = []
    never_says: Annotated[list[_Words], _OneOrMore] = []
    ends: ExpectedEnd | None = None
    approves: bool = False


class Conversation(Spec):
    who: str = Field(alias="as")
    kind: str = "other"
    now: AwareDatetime | None = None
    turns: list[Line] = Field(min_length=1, max_length=MAX_TURNS)
    expect: Expected

    @model_validator(mode="before")
    @classmethod
    def _with_whole_turns(cls, row: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(row.get("turns"), list):
            return row
        return row | {"turns": [_whole_turn(turn, str(row.get("as"))) for turn in row["turns"]]}

    @field_validator("now")
    @classmethod
    def _in_our_time(cls, now: datetime | None) -> datetime | None:
        if now and not 1970 < now.year < 2200:
            raise ValueError("it is too far from today. Write a time such as 2027-01-04T09:00+08:00.")
        return now

    @field_validator("turns")
    @classmethod
    def _ends_with_someone(cls, turns: list[Line]) -> list[Line]:
        if turns[-1].wait:
            raise ValueError("the last turn is the one that is judged. Make it a message or a click.")
        return turns


def _whole_turn(turn: object, who: str) -> object:
    if not isinstance(turn, str):
        return turn
    return {"as": who, "click": turn[1:]} if re.fullmatch(r"/[a-z_]+(?::\S+)?", turn) else {"as": who, "say": turn}


def read_conversations(file: Path, workspace: Workspace) -> dict[int, Conversation]:
    """By line. Every bad row is named at once, before any is played."""
    try:
        lines = decode(str(file), file.read_bytes()).split("\n")
    except OSError as error:
        raise CommandFailed(f"{file} cannot be read: {error.strerror}.") from None
    conversations, problems = {}, []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                conversations[number] = _conversation(line, workspace)
        except ValueError as error:
            problems.append(f"{file}:{number}: {error}")
    if problems or not conversations:
        raise CommandFailed("\n".join(problems) or f"{file} has no rows. {_SHAPE}")
    return conversations


def _conversation(line: str, workspace: Workspace) -> Conversation:
    try:
        row = json.loads(line)
        # JSON can escape half a character, which nothing can store or print.
        json.dumps(row, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise ValueError(f"This is not JSON. {_SHAPE}") from None
    if not isinstance(row, dict):
        raise ValueError(f"This is not an object. {_SHAPE}")
    try:
        conversation = Conversation.model_validate(row)
    except ValidationError as error:
        raise ValueError(" ".join(f"{cause} {fix}" for _, cause, fix in explain(Conversation, error))) from None
    if unknown := list(_unknown_names(conversation, workspace)):
        raise ValueError(" ".join(unknown))
    return conversation


def _unknown_names(conversation: Conversation, workspace: Workspace) -> Iterator[str]:
    """A misspelt name would be counted as a miss."""
    directory, workflows, expected = workspace.directory, workspace.definitions.workflows, conversation.expect
    for who in dict.fromkeys([conversation.who, *(turn.who for turn in conversation.turns if turn.who)]):
        if not directory.get(who):
            yield f"There is no person `{who}`. {suggest(who, [person.id for person in directory])}"
    for request in (*expected.drafts, expected.ends):
        if request and request.workflow not in workflows:
            yield f"There is no workflow `{request.workflow}`. {suggest(request.workflow, workflows)}"
    for draft in expected.drafts:
        workflow = workflows.get(draft.workflow)
        for name in draft.inputs:
            if workflow and name not in workflow.inputs:
                yield f"`{draft.workflow}` has no input `{name}`. {suggest(name, workflow.inputs)}"
