"""What every capability declares, whatever its kind."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from config.fields import Duration, Name, Names, Spec
from config.problems import Fault, suggest
from config.secrets import VARIABLE, is_set
from config.tools.follow_up import Lookup, Pending, Recover, Undo
from config.tools.json_schema import JsonSchema
from config.tools.mappings import Mapping

Effect = Literal["read", "idempotent_write", "write"]
Risk = Literal["low", "medium", "high"]
FileType = Literal["pdf", "image", "spreadsheet", "document", "other"]
IDEMPOTENCY_KEY = "idempotency_key"
CALLER = "caller"
RESULT_BUDGET_BYTES = 64_000


def is_supplied(name: str) -> bool:
    """Whether Errand itself fills this parameter in, so that no argument can."""
    return name in (IDEMPOTENCY_KEY, CALLER) or name.startswith(f"{CALLER}_")


class Example(Spec):
    """A need that the tool meets, for routing, or a call that works, for `errand tools test`, or both."""

    need: str | None = None
    args: dict[str, Any] | None = None
    # A condition on `result`.
    expect: str | None = None


def _as_example(written: object) -> object:
    return {"need": written} if isinstance(written, str) else written


class ToolSpec(Spec):
    name: Name
    description: str
    kind: str
    version: str = "1"
    # The person or role that hears of its failures, instead of the operators.
    owner: str | None = None
    tags: Names = []
    examples: list[Annotated[Example, BeforeValidator(_as_example, json_schema_input_type=str | Example)]] = []
    # The attachments that it is made for.
    accepts: list[FileType] = []
    # Both are in the system's own terms: after `map_input`, and before `map_output`.
    input: JsonSchema | None = None
    output: JsonSchema | None = None
    map_input: dict[str, Mapping] = {}
    map_output: dict[str, Mapping] = {}
    scopes: Names = []
    timeout: Duration = timedelta(seconds=10)
    # Left out, it is the one that is never repeated.
    effect: Effect = "write"
    risk: Risk = "low"
    fallback: str | None = None
    # How old an answer may stand in for a read while the tool is down.
    stale_for: Duration | Literal[False] = timedelta(hours=1)
    undo: Undo | None = None
    lookup: Lookup | None = None
    pending: Pending | Literal[False] | None = None
    # A condition on `result` that marks an error inside a success. Left out, HTTP tools know the usual forms.
    fails_when: str | Literal[False] | None = None
    recover: Recover | None = None
    # True if it only tells someone, so that its failure is no reason to undo anything.
    notifies: bool = False
    # How many retries, of all runs together, it gets in five minutes.
    retry_budget: int = Field(default=20, ge=2)
    # True if it is simply off while its variables are not set.
    optional: bool = False
    # True lets `errand chat` really make this write.
    sandbox: bool = False

    @property
    def needed_args(self) -> set[str]:
        """What this kind of tool cannot do without, by the system's names."""
        return set()

    @property
    def system(self) -> str:
        """What it shares with the tools that would fail with it."""
        return self.name.partition(".")[0]

    @property
    def required_args(self) -> set[str]:
        """By the names that a caller uses."""
        ours = {mapping.name or name: name for name, mapping in self.map_input.items()}
        return {ours.get(name, name) for name in {*self.needed_args, *(self.input or {}).get("required", ())}}

    @cached_property
    def variables(self) -> set[str]:
        prose = {"description", "examples", "input", "output"}
        return set(VARIABLE.findall(repr(self.model_dump(exclude=prose))))

    @property
    def is_off(self) -> bool:
        return self.optional and not all(map(is_set, self.variables))

    @property
    def helpers(self) -> dict[str, str]:
        """The other tools that a call to it may lead to, by the key that names each."""
        steps = {"undo": self.undo, "lookup": self.lookup, "pending": self.pending and self.pending.poll}
        steps["recover"] = self.recover
        named = {key: step.tool for key, step in steps.items() if step}
        return named | ({"fallback": self.fallback} if self.fallback else {})

    def helper_faults(self, effects: dict[str, Effect]) -> Iterator[Fault]:
        for key, name in self.helpers.items():
            must_read = self.effect == "read" or key in ("lookup", "pending")
            if name not in effects or name == self.name:
                yield (key,), f"There is no other tool `{name}`.", suggest(name, effects.keys() - {self.name})
            elif (effects[name] == "read") != must_read and (must_read or key != "recover"):
                does, must = ("writes", "reads") if must_read else ("only reads", "writes")
                yield (key,), f"`{name}` {does}.", f"Name a tool that {must}."

    def under(self, prefix: str) -> Self:
        """With a prefix on its own name and on those of its helpers."""
        update: dict[str, Any] = {"name": prefix + self.name, "fallback": self.fallback and prefix + self.fallback}
        steps = {"undo": self.undo, "lookup": self.lookup, "recover": self.recover}
        update |= {key: step and step.under(prefix) for key, step in steps.items()}
        if self.pending and self.pending.poll:
            update["pending"] = self.pending.model_copy(update={"poll": self.pending.poll.under(prefix)})
        return self.model_copy(update=update)

    @model_validator(mode="after")
    def _fits_its_effect(self) -> Self:
        for key in ("undo", "lookup", "pending", "notifies") if self.effect == "read" else ():
            if getattr(self, key):
                raise ValueError(f"only a write has `{key}`. Remove it, or change the effect.")
        return self
