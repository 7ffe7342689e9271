"""`scenarios/*.yaml`: what people do, what tools do, and what must follow."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    ValidationError,
    model_validator,
)

from config.fields import Duration, Spec
from config.files import is_hidden
from config.lookalikes import read_definition
from config.problems import Fault, Origin, WorkspaceError, suggest
from config.yaml_files import explain, parse_yaml
from config.yaml_slips import yaml_slips

SCENARIO_FOLDER = "scenarios"
MAX_WAIT = timedelta(days=366)
MAX_STEPS = 500
# What stands below these keys is data, in which null is a value.
_DATA_KEYS = {"answers", "with", "rows", "values"}


def _bearable(wait: timedelta) -> timedelta:
    if wait > MAX_WAIT:
        raise ValueError("that wait is too long. Wait for at most 366d at a time.")
    return wait


def _instant(written: object) -> datetime:
    try:
        if (time := datetime.fromisoformat(str(written))).tzinfo and 1970 < time.year < 2200:
            return time
    except ValueError:
        pass
    raise ValueError(f"`{written}` is not a time with an offset. Write one such as 2027-01-04T09:00+08:00.")


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[^/\\\x00]{0,59}", name):
        raise ValueError("that is no name for a file. Use up to 60 characters and no folder, as in quote.pdf.")
    return name


def _listed(written: object) -> object:
    return written if isinstance(written, list) else [written]


Wait = Annotated[Duration, AfterValidator(_bearable)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Words = Annotated[list[Word], BeforeValidator(_listed, json_schema_input_type=str | float | list[str | float])]


class MadeUpFile(Spec):
    name: Annotated[Word, AfterValidator(_file_name)] = Field(description="Such as quote.pdf, photo.png or notes.txt.")
    text: str = Field(default="", max_length=10_000, description="What it says. Default: its name.")


_File = Annotated[
    Annotated[Word, Tag("path")] | Annotated[MadeUpFile, Tag("made_up")],
    Discriminator(lambda written: "made_up" if isinstance(written, dict | MadeUpFile) else "path"),
]
Files = Annotated[list[_File], BeforeValidator(_listed, json_schema_input_type=_File | list[_File])]


class _OneKind(Spec):
    # The key that makes each kind, and the keys that may go with it.
    kinds: ClassVar[Mapping[str, set[str]]]

    @property
    def written(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)

    def _kind(self, keys: set[str]) -> str:
        found = [kind for kind in self.kinds if kind in keys]
        found = [kind for kind in found if not any(kind in self.kinds[other] for other in found)]
        if not found:
            raise ValueError(f"this lacks its main key. Give it one of: {', '.join(self.kinds)}.")
        if len(found) > 1:
            raise ValueError(f"`{found[0]}` and `{found[1]}` are two things. Start each with a `- ` of its own.")
        if stray := sorted(keys - {found[0]} - self.kinds[found[0]]):
            owner = next(kind for kind, others in self.kinds.items() if stray[0] in others)
            raise ValueError(f"`{stray[0]}` does not go with `{found[0]}`. Remove it, or use it with `{owner}`.")
        return found[0]


class Expectation(_OneKind):
    kinds = {
        "to": {"text", "card", "actions", "times"},
        "hears_nothing": set(),
        "status": {"of"},
        "called": {"with", "times"},
        "sql": {"rows", "database"},
    }

    to: Word | None = Field(default=None, description="The person or group that gets a message at this step.")
    text: Words = Field(default=[], description="Words that the message holds.")
    card: Word | None = Field(default=None, description="Its kind of card, such as approval, form or task.")
    actions: Words = Field(default=[], description="Actions that the card has, among others.")
    hears_nothing: Words = Field(default=[], min_length=1, description="Who gets no new message at this step.")
    status: Word | None = Field(default=None, description="Of the newest request, such as running or done.")
    of: Word | None = Field(default=None, description="Whose newest request is meant.")
    called: Word | None = Field(default=None, description="A tool that was called since the scenario began.")
    args: dict[str, Any] = Field(default={}, alias="with", description="Arguments that it got, among others.")
    times: int | None = Field(default=None, ge=0, strict=True, description="Exactly how often. Default: at least once.")
    sql: Word | None = Field(default=None, description="A query on the scenario's copy of a SQLite database.")
    rows: list[dict[str, Any]] | None = Field(default=None, description="Every row that it gives, in order.")
    database: Word | None = Field(default=None, description="Needed if the workspace has several SQLite databases.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self._kind({*self.written}) == "sql" and self.rows is None:
            raise ValueError("the query has no `rows`. Add those that it must give, or `rows: []` for none.")
        return self


class ScenarioStep(_OneKind):
    kinds = {
        "say": {"as", "files", "in"},
        "files": {"as", "in"},
        "click": {"as", "values", "files", "card_of"},
        "wait": set(),
        "fails": {"tool", "times", "went_through"},
        "answers": {"tool", "times"},
        "mend": set(),
    }

    who: Word | None = Field(default=None, alias="as", description="The id of the person who acts.")
    say: str | None = Field(default=None, description="What they type.")
    files: Files = Field(default=[], min_length=1, description="What they attach: paths from this file, or made up.")
    group: Word | None = Field(default=None, alias="in", description="The group that they write in.")
    click: Word | None = Field(default=None, description="An action's id, on their newest card that has it.")
    values: dict[str, Any] = Field(default={}, description="What goes with the click: a reason, or fields by name.")
    card_of: Word | None = Field(default=None, description="Click on this person's card instead of their own.")
    wait: Wait | None = Field(default=None, description="How much time passes, such as 10m or 3d.")
    tool: Word | None = Field(default=None, description="The tool that fails or answers from now on.")
    fails: Word | None = Field(default=None, description="Its error code, such as unreachable or timeout.")
    went_through: bool = Field(default=False, description="True if the tool does its work before it fails.")
    answers: Any = Field(default=None, description="The data that it gives, instead of being called.")
    times: int | None = Field(default=None, ge=1, strict=True, description="For how many calls. Default: until mended.")
    mend: Word | None = Field(default=None, description="The tool that is itself again from now on.")
    expect: Annotated[
        list[Expectation], BeforeValidator(_listed, json_schema_input_type=Expectation | list[Expectation])
    ] = Field(default=[], description="What must follow.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        keys = {*self.written} - {"expect"}
        if keys or not self.expect:
            kind = self._kind(keys)
            for needed in self.kinds[kind] & {"as", "tool"} - keys:
                raise ValueError(f"`{kind}` needs `{needed}`. Add `{needed}:` with an id.")
        return self


class Scenario(Spec):
    title: str = ""
    now: Annotated[datetime, BeforeValidator(_instant, json_schema_input_type=str)] = Field(
        description="When it starts, such as 2027-01-04T09:00+08:00."
    )
    setup: dict[str, str] = Field(default={}, description="SQL to run first, by the name of a SQLite database.")
    reports: bool = Field(default=False, description="True to run the scheduled reports while time passes.")
    steps: list[ScenarioStep] = Field(max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not any(step.expect for step in self.steps):
            raise ValueError("The scenario expects nothing, so it cannot fail. Add `expect:` to a step.")
        return self


def scenario_files(root: Path, unsaved: Mapping[str, str | None] = {}) -> list[str]:
    saved = [
        path.relative_to(root).as_posix()
        for path in sorted((root / SCENARIO_FOLDER).rglob("*"))
        if path.suffix.lower() in (".yaml", ".yml") and not is_hidden(path)
    ]
    files = dict.fromkeys([*saved, *(file for file in unsaved if file.startswith(f"{SCENARIO_FOLDER}/"))])
    return [file for file in files if unsaved.get(file, "") is not None]


def read_scenario(root: Path, file: str, unsaved: Mapping[str, str | None] = {}) -> tuple[Scenario, Origin]:
    text = unsaved.get(file) or read_definition(root, file)
    if slips := [slip for slip in yaml_slips(file, text) if slip.severity == "error"]:
        raise WorkspaceError(*slips)
    data, origin = parse_yaml(file, text)
    faults = list(_restore_nulls(data, origin))
    try:
        scenario = Scenario.model_validate(data)
    except ValidationError as error:
        faults = faults or list(map(_as_written, explain(Scenario, error)))
    if faults:
        raise WorkspaceError(*(origin.problem(*fault) for fault in faults))
    return scenario, origin


def _restore_nulls(data: dict[str, Any], origin: Origin) -> Iterator[Fault]:
    """The reader drops a key with no value, and an expectation that lost a key would pass too easily."""
    for *parents, key in filter(None, origin.lines):
        holder: Any = reduce(getitem, parents, data)  # type: ignore[arg-type]
        if isinstance(holder, dict) and key not in holder:
            if key == "answers" or _DATA_KEYS & {*parents}:
                holder[key] = None
            else:
                yield (*parents, key), f"`{key}` has no value.", "Give it one. Quote text that has a comma or a #."


def _as_written(fault: Fault) -> Fault:
    """The line says where it is better than `steps.3.expect.0` does, and some keys are not named as their fields."""
    path, message, fix = fault
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    if message.endswith("is not a known key."):
        models_by_depth: dict[int, type[Spec]] = {1: Scenario, 3: ScenarioStep}
        model = MadeUpFile if "files" in path else models_by_depth.get(len(path), Expectation)
        fix = suggest(key, [field.alias or name for name, field in model.model_fields.items()])
    return path, message.replace(".".join(map(str, path)), key, 1), fix
