"""A mail server's address, why it could not be reached, and logging in to it with an OAuth2 token."""

import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self, TypeVar

from config.secrets import expand
from config.tools.mail import SECURITIES, MailToolSpec, is_host, is_port
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool

_USUAL_PORTS = {"smtp": {"tls": 465, "starttls": 587, "none": 25}, "imap": {"tls": 993, "starttls": 143, "none": 143}}
Done = TypeVar("Done")


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str
    tls: ssl.SSLContext | None

    @classmethod
    def of(cls, spec: MailToolSpec) -> Self:
        """Reads certificates from disk, so it belongs in a thread."""
        host, security = expand(spec.host), expand(spec.security)
        if security not in SECURITIES:
            raise ToolFailure(ErrorCode.MISCONFIGURED, "`security` is not tls, starttls or none")
        port = expand(str(spec.port or _USUAL_PORTS[spec.kind][security]))
        if not (is_host(host) and is_port(port)):
            raise ToolFailure(ErrorCode.MISCONFIGURED, "`host` is not a host's name, or `port` is not a port's number")
        try:
            tls = None if security == "none" else ssl.create_default_context(cafile=expand(spec.ca_file or "") or None)
        except OSError:
            raise ToolFailure(ErrorCode.MISCONFIGURED, "`ca_file` is not a readable file of PEM certificates") from None
        return cls(host, int(port), security, tls)

    def unreachable(self, error: BaseException) -> ToolFailure:
        match error.__cause__ or error:
            case ssl.SSLCertVerificationError():
                message = f"the certificate of {self.host} is not trusted: check `host`, or give `ca_file`"
                return ToolFailure(ErrorCode.TLS, message)
            case ssl.SSLError():
                message = f"the TLS handshake with {self.host} failed: check that `security` fits `port`"
                return ToolFailure(ErrorCode.TLS, message)
            case socket.gaierror():
                return ToolFailure(ErrorCode.DNS, f"{self.host} could not be resolved")
        return ToolFailure(ErrorCode.UNREACHABLE, f"no mail server answered at {self.host}:{self.port}")

    def lacks_starttls(self) -> ToolFailure:
        return ToolFailure(ErrorCode.TLS, f"{self.host} does not offer STARTTLS: check that `security` fits `port`")


async def with_token(spec: MailToolSpec, pool: HttpPool, attempt: Callable[[str | None], Awaitable[Done]]) -> Done:
    """`attempt` gets None if the tool has no `auth`. A refused login did nothing, so it is tried with a new token."""
    if not spec.auth:
        return await attempt(None)
    # Both fetches must end well before the bus gives up, or it would be unknown whether a mail was sent.
    grant, seconds = spec.auth.oauth2, spec.timeout.total_seconds() / 5
    token = await pool.tokens.get(pool.session, grant, timeout=seconds)
    try:
        return await attempt(token)
    except ToolFailure as failure:
        if failure.result.error_code != ErrorCode.UNAUTHORIZED:
            raise
    return await attempt(await pool.tokens.get(pool.session, grant, timeout=seconds, refused=token))
