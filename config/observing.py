"""Settings for seeing it work: the console, and telemetry."""

from datetime import timedelta
from typing import Literal

from pydantic import Field, SecretStr

from config.fields import Duration, Names, Spec
from config.outside import LongSecret, PageAddress


class Console(Spec):
    # Where people reach Errand. Left out, it is `links.url`, or else the address that the server listens on.
    url: str | None = Field(default=None, pattern=r"^https?://[^/\s?#]+/?$")
    # By role: the workflows whose runs its holders may see and export.
    readers: dict[str, Names] = {}
    session_lasts: Duration = timedelta(hours=12)


class Telemetry(Spec):
    # An OTLP/HTTP receiver, such as http://collector:4318. Without it no span is made.
    otlp_url: PageAddress | None = None
    otlp_authorization: SecretStr | None = None
    # Where a trace can be looked at. Its id is added at the end.
    trace_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    # If set, /metrics needs it as a bearer token.
    metrics_token: LongSecret | None = None
    logs: Literal["text", "json"] = "text"
