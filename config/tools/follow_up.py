"""What can follow a call: learning whether a write happened, waiting for it, undoing it, or mending a failure.

Their templates read `args` and `idempotency_key` of the write, and `result`.
"""

from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from config.fields import Duration, Spec
from config.secrets import Secret


def _as_texts(written: object) -> list[str]:
    return [str(item) for item in (written if isinstance(written, list) else [written])]


class FollowUp(Spec):
    tool: str
    args: dict[str, Any] = {}

    def under(self, prefix: str) -> Self:
        return self.model_copy(update={"tool": prefix + self.tool})


class Undo(FollowUp):
    """A write that takes this one back."""


class Recover(FollowUp):
    """A call that mends what made this one fail, which is then tried once more."""

    # Root causes, symptoms or codes.
    when: Annotated[list[str], BeforeValidator(_as_texts, json_schema_input_type=str | int | list[str | int])]


class Lookup(FollowUp):
    """A read that says whether a write with an unknown outcome was made."""

    found: str
    # Off, since a wrong address gives a 404 too, and the write would then be made twice.
    not_found_means_no: bool = False
    # Long enough for a request that is still on its way to have landed.
    after: Duration = timedelta(minutes=1)


class Pending(Spec):
    """For a system that accepts a write and finishes it later."""

    # For a system that may also finish at once without saying so: it is done if this does not hold of its reply.
    when: str | None = None
    poll: FollowUp | None = None
    every: Duration = timedelta(minutes=10)
    callback_secret: Secret | None = None
    # On what a poll or a callback says.
    done: str
    failed: str | None = None
    give_up_after: Duration = timedelta(days=14)

    @model_validator(mode="after")
    def _can_learn_the_outcome(self) -> Self:
        if not (self.poll or self.callback_secret):
            raise ValueError("nothing would ever say that it is done. Add `poll`, `callback_secret`, or both.")
        return self
