"""`workflows/*.yaml`: a kind of job, with its example phrases, typed inputs and tasks."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails

from config import input_types
from config.approver_tables import ApproverTable
from config.approvers import Selectors, asks_in_turn
from config.fields import Identifier, Name, Names, Percentage, Spec, as_list, parse_duration
from config.gathering import Gather
from config.messengers import MessengerName
from config.phrases import Phrase, parse_phrase
from config.problems import suggest
from config.text import Text
from config.tools.follow_up import FollowUp

Tolerance = Literal["block", "degrade", "ignore"]
Quorum = Literal["any", "all"] | Annotated[int, Field(ge=1, le=20)]
Mode = Literal["person", "rules", "model"]
RECEIPTS = "receipts"
RESERVED_NAMES = ("requester", "tasks", "result", "files", RECEIPTS)


class Choices(Spec):
    """A read tool whose rows are the choices, or the default. Its arguments read `requester` and earlier inputs."""

    tool: str
    args: dict[str, Any] = {}
    # The columns with what tools get, and what people see.
    value: str
    label: str | None = None


def _cue(written: str) -> str:
    if written.count("*") > 1 or not written.replace("*", "").strip():
        raise ValueError("a cue is some words, with one `*` for the value. Write one such as `from *`.")
    return written


def _is_a_word(keyword: str) -> str:
    if len(keyword) < 2 and not re.fullmatch("[\u3400-\u9fff]", keyword):
        raise ValueError(f"`{keyword}` is too short for a keyword. Write a whole word, or one Chinese character.")
    return keyword


class InputSpec(Spec):
    """The keys that every input has. Each type adds its own, in a subclass."""

    gives_days_of_report: ClassVar[bool] = False

    type: str
    label: Text
    ask: Text | None = None
    default: Any = None
    # A read tool, or the template that was written as `default`.
    default_from: Choices | str | None = None
    optional: bool = False
    # A formula over the other inputs. Nobody is then asked for this one.
    computed: str | None = None
    # The words beside a value that show it to be this input's. A `*` stands for the value.
    cues: list[Annotated[str, AfterValidator(_cue)]] = []
    # Conditions on earlier inputs: for it to apply at all, and for an optional one to be required.
    when: str | None = None
    required_when: str | None = None
    # Words that show that an optional input was meant. With one of them and no value, it is asked for.
    hinted_by: list[Annotated[str, Field(min_length=2)]] = []
    # True keeps it out of traces, and its workflow's messages from the language model and from the learnt examples.
    sensitive: bool = False

    @property
    def takes_message(self) -> bool:
        """Whether its value is the message that began the request."""
        return False

    @property
    def directory_column(self) -> str | None:
        """The column of the directory whose values it has."""
        return None

    @property
    def column_specs(self) -> Mapping[str, "InputSpec"]:
        """Those of its rows, if it is a list."""
        return {}

    def completed_by(self, inputs: Mapping[str, "InputSpec"]) -> Self:
        """With what it takes over from the workflow's other inputs. A result gives away what it is computed from."""
        sources = [inputs[name] for name in re.findall(r"\w+", self.computed or "") if name in inputs]
        is_telling = any(part.sensitive for spec in sources for part in (spec, *spec.column_specs.values()))
        return self.model_copy(update={"sensitive": True}) if is_telling else self

    @property
    def term_class(self) -> str | None:
        """The class, in the rules, whose subclasses are its choices."""
        return None

    @property
    def needs_choices(self) -> bool:
        """Whether a request is impossible when its tool gives none."""
        return not self.optional

    @property
    def term_source(self) -> Choices | None:
        """The tool that gives its choices."""
        return None

    @property
    def people_among(self) -> list[str] | None:
        """For a person of the directory: the roles and people to choose from, which is anyone if it is empty."""
        return None


def _as_its_type(written: object) -> object:
    """Validates an input with the keys of the type that it names."""
    if not isinstance(written, dict):
        return written
    specs, name = input_types.specs(), str(written.get("type", ""))
    if name not in specs:
        cause = f"`{name}` is not a type of input" if name else "`type` is missing"
        raise _errors_at({"type": f"{cause}. {suggest(name, specs)}"})
    spec, keys, faults = specs[name], {}, {}
    for key, value in written.items():
        owners = [other for other in specs if key in specs[other].model_fields]
        if key in spec.model_fields:
            keys[key] = value
        elif not owners:
            faults[key] = f"`{key}` is not a known key. {suggest(key, spec.model_fields)}"
        # Any type may have these, to no effect. A waiting run may have pinned a file that does.
        elif key not in ("min", "max") and value is not False:
            faults[key] = f"only a {' or a '.join(owners)} has `{key}`. Remove it, or change the type."
    if "default" in keys and "default_from" in keys:
        faults["default_from"] = "an input has one default. Remove `default` or `default_from`."
    if faults:
        raise _errors_at(faults)
    if "{{" in str(keys.get("default")):
        keys["default_from"] = keys.pop("default")
    if keys.get("required_when"):
        keys["optional"] = True
    return spec.model_validate(keys)


def _errors_at(faults: dict[str, str]) -> ValidationError:
    """Each on the line of its own key."""
    details = [
        InitErrorDetails(type="value_error", loc=(key,), input=None, ctx={"error": fault})
        for key, fault in faults.items()
    ]
    return ValidationError.from_exception_data(InputSpec.__name__, details)


Inputs = dict[Identifier, Annotated[SerializeAsAny[InputSpec], BeforeValidator(_as_its_type)]]


class Check(Spec):
    """A condition on the inputs, or on a task's result. When it fails, people are refused or warned."""

    expect: str
    refuse: Text | None = None
    warn: Text | None = None
    # True to run it again just before the write, one request at a time. With a template, one at a time for each value.
    recheck: bool | str = False
    # True for a warning that says what `duplicate_when_same` does, so that nobody is asked twice for the two.
    finds_duplicates: bool = False

    @model_validator(mode="after")
    def _one_consequence(self) -> Self:
        if (self.refuse is None) == (self.warn is None):
            raise ValueError("a check needs one consequence. Give it either `refuse:` or `warn:`, with the wording.")
        if self.recheck and self.warn:
            raise ValueError("a warning just before the write would reach nobody. Use `refuse:`, or remove `recheck`.")
        return self


class InputCheck(Check):
    # The input that is asked for again when it refuses. Otherwise that is the last one that it reads.
    ask: str | None = None

    @model_validator(mode="after")
    def _runs_once(self) -> Self:
        if self.recheck or self.finds_duplicates:
            raise ValueError("only a task's check has `recheck` or `finds_duplicates`. Move it to a task.")
        return self


class TaskSpec(Spec):
    title: Text | None = None
    because: Text | None = None
    after: Names = []
    # The condition on which it is needed.
    when: str | None = None
    tool: str | None = None
    # Instead of a tool: what is wanted of one, its tags, and whether it is to write.
    needs: str | None = None
    tags: Names = []
    writes: bool = False
    routing: Mode | Literal["pinned"] | None = None
    args: dict[str, Any] = {}
    checks: list[Check] = []
    on_failure: Tolerance = "block"
    # True to open a ticket before going on without a tolerated task.
    ask_owner: bool = False
    # How long it waits once it is ready: a duration, or a template that gives seconds.
    delay: str | None = None
    # A template for the day or time before which it does not start.
    not_before: str | None = None
    # The person input by whose office's clock its times are meant, instead of the requester's.
    clock_of: str | None = None
    # What the requester is told when it is done.
    tell: Text | None = None
    approver: Selectors = []
    quorum: Quorum = "any"
    copy_to: Selectors = []
    second_person: bool = False
    # The inputs that its approver may change, which voids the approvals so far, and may lower, which keeps them.
    may_change: Names = []
    may_lower: Names = []
    # Instead of a tool or an approver: who does it by hand.
    assignee: Selectors = []
    # A duration from when it is given to them, or a template for a day or time.
    due: str | None = None
    # What its approver or its assignee fills in.
    fields: Inputs = {}

    @property
    def mode(self) -> Mode | None:
        """How its tool is found, unless it is pinned."""
        if self.routing == "pinned" or not self.needs:
            return None
        return self.routing or (None if self.tool else "model")

    @model_validator(mode="after")
    def _tool_or_approval(self) -> Self:
        if sum(map(bool, (self.tool or self.needs, self.approver, self.assignee))) != 1:
            raise ValueError(
                "a task calls a tool or asks for approval, or a person does it. "
                "Give it one of `tool` (or `needs`), `approver` and `assignee`."
            )
        if self.routing and not (self.tool if self.routing == "pinned" else self.needs):
            raise ValueError("`routing: pinned` goes with `tool`, and the other modes with `needs`. Add that key.")
        if (self.tags or self.writes) and not self.needs:
            raise ValueError("`tags` and `writes` describe a need. Add `needs`, or remove them.")
        if self.approver and (self.on_failure != "block" or self.args or self.checks):
            raise ValueError("an approval always blocks, and calls nothing. Remove its tolerance, arguments or checks.")
        if not self.approver and (self.second_person or self.copy_to or self.quorum != "any"):
            raise ValueError("only an approval has `second_person`, `quorum` or `copy_to`. Remove that setting.")
        if self.delay and "{{" not in self.delay:
            parse_duration(self.delay)
        return self

    @model_validator(mode="after")
    def _keys_for_people(self) -> Self:
        if self.assignee and (self.args or self.checks):
            raise ValueError("a person's task calls nothing. Remove its arguments or checks.")
        if self.fields and not (self.approver or self.assignee):
            raise ValueError("only people fill in `fields`. Remove them, or give the task to someone.")
        if (self.may_change or self.may_lower) and not self.approver:
            raise ValueError("only an approver can change inputs. Remove `may_change` and `may_lower`.")
        if self.due and not self.assignee:
            raise ValueError("only a person's task is `due`. Remove it, or use `not_before` to make a task wait.")
        if self.due and "{{" not in self.due:
            parse_duration(self.due)
        if self.quorum != "any" and asks_in_turn(self.approver):
            raise ValueError("`managers:` needs each of them. Remove `quorum`.")
        return self


class Receipts(Spec):
    """The inputs that attached receipts prefill."""

    amount: str
    date: str | None = None
    category: str | None = None
    # The list in which each receipt is a row.
    list: str | None = None


class Document(Spec):
    """A file that some requests should come with. Without it, the requester and the approvers are warned."""

    label: Text
    when: str | None = None
    # A receipt counts as this document only with one of these in its name or its text. Any other file counts.
    words: Names = []
    # A read tool that gives rows with a `file`.
    find: FollowUp | None = None


class Cancel(Spec):
    """How a finished request is taken back. Its templates read that request's inputs, and `original`."""

    # A day, to its end, or a time. After it the request stands.
    until: str | None = None
    # Words that ask for it by themselves, with no "cancel" beside them.
    keywords: list[Annotated[str, Field(min_length=2)]] = []
    tasks: dict[Identifier, TaskSpec] = Field(min_length=1)
    done: Text | None = None


class Total(Spec):
    """One input, added up over the requests of one person. Rules test it as they would an input."""

    of: str
    # The inputs on which those requests agree.
    same: Names = []
    label: Text


class Requirement(Spec):
    """What the workflow's owner expects of it."""

    # Requests that must start it. Unlike `examples`, they teach the router nothing.
    samples: list[str] = Field(min_length=1, max_length=200)
    success_target: Percentage = Decimal("0.95")
    # How much more often than before a new version may go wrong.
    failure_tolerance: Percentage = Decimal("0.05")
    compliance: list[Text] = []


class Workflow(Spec):
    name: Name
    title: Text
    # The role that may change it in the designer, and see its requests. Left out, it is the operators'.
    owner: str | None = None
    examples: list[str] = Field(min_length=3)
    # Phrases that resemble the examples and must not start this job.
    not_examples: list[str] = []
    # Words that name this job. With one of them and the required inputs, a request needs no like example.
    keywords: list[Annotated[str, AfterValidator(_is_a_word)]] = []
    # Only holders of this role may start it.
    role: str | None = None
    # True to post its result in the group where it was asked for.
    public: bool = False
    # Platforms that get neither its attachments nor its sensitive inputs.
    keep_off: Annotated[
        list[MessengerName], BeforeValidator(as_list, json_schema_input_type=MessengerName | list[MessengerName])
    ] = []
    scopes: Names = []
    inputs: Inputs = {}
    # Across its inputs, before the confirmation.
    checks: list[InputCheck] = []
    tables: dict[Identifier, ApproverTable] = {}
    receipts: Receipts | None = None
    documents: dict[Identifier, Document] = {}
    gather: Gather | None = None
    # Two requests of one person that agree on these inputs are likely duplicates.
    duplicate_when_same: Names = []
    tasks: dict[Identifier, TaskSpec] = {}
    # Instead of tasks: the report that it builds for its input `period`, and answers with.
    report: str | None = None
    done: Text | None = None
    cancel: Cancel | None = None
    totals: dict[Identifier, Total] = {}
    requirement: Requirement | None = None
    _marked_examples: list[Phrase]

    def model_post_init(self, context: Any) -> None:
        self._marked_examples = list(map(parse_phrase, self.examples))
        self.examples[:] = [phrase.text for phrase in self._marked_examples]

    @property
    def marked_examples(self) -> list[Phrase]:
        """With the values that were marked in them. `examples` has their plain text."""
        return self._marked_examples

    @property
    def entered(self) -> list[InputSpec]:
        """Its inputs, and the fields of its tasks."""
        return [
            *self.inputs_and_columns.values(),
            *(spec for task in self.tasks.values() for spec in task.fields.values()),
        ]

    @property
    def inputs_and_columns(self) -> dict[str, InputSpec]:
        """A column is under the name `list.column`."""
        columns = {
            f"{name}.{column}": inner
            for name, spec in self.inputs.items()
            for column, inner in spec.column_specs.items()
        }
        return self.inputs | columns

    @property
    def is_sensitive(self) -> bool:
        return any(spec.sensitive for spec in self.entered)

    @property
    def takes_message(self) -> bool:
        return any(spec.takes_message for spec in self.inputs.values())

    @property
    def has_a_list(self) -> bool:
        return any(spec.column_specs for spec in self.inputs.values())

    def may_be_started_by(self, roles: Collection[str]) -> bool:
        return self.role is None or self.role.lower() in roles

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if bool(self.tasks) == bool(self.report):
            raise ValueError("a workflow needs one of `tasks` and `report`. Add a task, or name a report alone.")
        period = self.inputs.get("period")
        if self.report and not (period and period.gives_days_of_report and not period.optional):
            raise ValueError("a report needs its days. Add an input `period`, of the type `period`.")
        return self

    @field_validator("inputs")
    @classmethod
    def _no_reserved_name(cls, inputs: dict[str, InputSpec]) -> dict[str, InputSpec]:
        if taken := [name for name in RESERVED_NAMES if name in inputs]:
            raise ValueError(f"templates already use the name `{taken[0]}`. Rename that input.")
        completed = dict(inputs)
        for name, spec in inputs.items():
            completed[name] = spec.completed_by(completed)
        return completed
