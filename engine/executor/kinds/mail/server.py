"""A mail server's address, and why it could not be reached."""

import socket
import ssl
from dataclasses import dataclass
from typing import Self

from config.secrets import expand
from config.tools.mail import SECURITIES, MailToolSpec, is_host, is_port
from engine.contracts.result import ErrorCode, ToolFailure

_USUAL_PORTS = {"smtp": {"tls": 465, "starttls": 587, "none": 25}, "imap": {"tls": 993, "starttls": 143, "none": 143}}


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
