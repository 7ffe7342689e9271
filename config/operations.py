"""Settings for running it: workers, Vault, how long things are kept, the console, and telemetry."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

from config.fields import Duration, Names, Spec
from config.outside import LongSecret, PageAddress

_DAY = timedelta(days=1)


class WorkerSettings(Spec):
    # How long a worker may be silent before another takes its work over.
    dead_after: Duration = Field(default=timedelta(seconds=20), ge=timedelta(seconds=3))
    # How long one that is told to stop waits for the calls that it has begun.
    drain_for: Duration = timedelta(seconds=25)


class Vault(Spec):
    url: PageAddress | None = None
    token: SecretStr = SecretStr("")
    mount: str = Field(default="transit", pattern=r"^[\w-]+(/[\w-]+)*$")
    key: str = Field(default="errand", pattern=r"^\w[\w.-]*$")
    namespace: str | None = Field(default=None, pattern=r"^[\w/-]+$")

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.url) != bool(self.token):
            raise ValueError("only half of it is set. Set both `vault.url` and ERRAND_VAULT__TOKEN.")
        return self


class Retention(Spec):
    """Nothing that an unfinished run needs is removed, however old."""

    # Concluded runs, their messages and files, and reports' issues.
    runs: Duration = Field(default=400 * _DAY, ge=7 * _DAY)
    # The audit log, and which invoices have been claimed.
    audit: Duration = Field(default=3660 * _DAY, ge=7 * _DAY)
    # The logs of calls and callbacks, and messages that belong to no run.
    logs: Duration = Field(default=35 * _DAY, ge=15 * _DAY)

    @model_validator(mode="after")
    def _audit_lasts_longest(self) -> Self:
        if self.audit < self.runs:
            raise ValueError("a run would outlive its audit records. Make `audit` at least as long as `runs`.")
        return self


class Console(Spec):
    # Where people reach Errand. Left out, it is `links.url`, or else the address that the server listens on.
    url: str | None = Field(default=None, pattern=r"^https?://[^/\s?#]+/?$")
    # By role: the workflows whose runs its holders may see and export.
    readers: dict[str, Names] = {}
    session_lasts: Duration = timedelta(hours=12)


class DesignerGrant(Spec):
    """What the holders of a role may use in the designer."""

    # Their workflows may call these, and have the scopes that these need.
    tools: Names = []
    # The folders of knowledge/ whose documents they may change. A `.` is the folder itself.
    documents: list[str] = []
    # The further columns of the people file that their rules and wording may read.
    columns: Names = []


class Designer(Spec):
    # The role that approves every change. Left out, another owner does, or else the author's manager.
    approvers: str | None = None
    # By role. A role that is named here may make new workflows, as may one that owns a workflow.
    grants: dict[str, DesignerGrant] = {}


class Telemetry(Spec):
    # An OTLP/HTTP receiver, such as http://collector:4318. Without it no span is made.
    otlp_url: PageAddress | None = None
    otlp_authorization: SecretStr | None = None
    # Where a trace can be looked at. Its id is added at the end.
    trace_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    # If set, /metrics needs it as a bearer token.
    metrics_token: LongSecret | None = None
    logs: Literal["text", "json"] = "text"
