"""`prometheus` in errand.yaml: the servers that reports and the signs of faults send their queries to."""

import base64
import re
from typing import Self

from pydantic import Field, SecretStr, model_validator

from config.fields import Identifier, Spec


class PrometheusServer(Spec):
    url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    # Sent as a bearer token.
    token: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None
    # Sent as X-Scope-OrgID, which Mimir and Cortex go by.
    tenant: str | None = None

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.token and self.username:
            raise ValueError("a server takes one kind of credentials. Remove `token` or `username`.")
        if self.password and not self.username:
            raise ValueError("`password` needs a `username`. Add it.")
        if any(re.search(r"[\x00-\x1f\x7f]", value) for value in self.headers.values()):
            raise ValueError("`token` or `tenant` holds a line break or a control character. Write it on one line.")
        return self

    @property
    def headers(self) -> dict[str, str]:
        headers = {"X-Scope-OrgID": self.tenant} if self.tenant else {}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token.get_secret_value().strip()}"
        elif self.username:
            login = f"{self.username}:{self.password.get_secret_value() if self.password else ''}"
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        return headers


class Prometheus(PrometheusServer):
    """The usual server, and further ones that a report's source may name."""

    servers: dict[Identifier, PrometheusServer] = {}

    def server(self, name: str | None) -> PrometheusServer | None:
        """None unless it has an address."""
        found = self.servers.get(name) if name else self
        return found if found and found.url else None


def setting_of(server: str | None) -> tuple[str, ...]:
    return ("prometheus", "servers", server) if server else ("prometheus",)
