"""Ways in and out besides chat: signed links, a ticket system, and keys that start runs."""

from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from config.fields import Duration, Names, Spec
from config.workflows import InputSpec

MIN_SECRET_CHARACTERS = 16


def _long_enough(secret: SecretStr) -> SecretStr:
    if len(secret.get_secret_value()) < MIN_SECRET_CHARACTERS:
        raise ValueError(f"this could be guessed. Use {MIN_SECRET_CHARACTERS} random characters or more.")
    return secret


LongSecret = Annotated[SecretStr, AfterValidator(_long_enough)]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^/\s?#]+(/[^\s#]*)?$")]
# A path and a query are added to it.
PageAddress = Annotated[str, Field(pattern=r"^https?://[^/\s?#]+(/[^\s?#]*)?$")]


def must_be_given(spec: InputSpec) -> bool:
    """Whether no request can do without this input, when there is nobody to ask for it."""
    return spec.default is None and not (spec.optional or spec.default_from or spec.computed or spec.when)


class Links(Spec):
    """Off until `url`, at which approvers reach Errand, is set."""

    url: PageAddress | None = None
    last_for: Duration = timedelta(days=3)
    # An `smtp` tool, to send each link by e-mail as well.
    mail_tool: str | None = None


class Tickets(Spec):
    url: WebAddress | None = None
    secret: LongSecret | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.url) != bool(self.secret):
            raise ValueError("only half of it is set. Set both `tickets.url` and ERRAND_TICKETS__SECRET.")
        return self


class ApiKey(Spec):
    # The person in whose name its requests are made.
    owner: str
    workflows: Names
    secret: LongSecret | None = None
