"""Tools that send one mail, to all of its recipients or to none."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

import aiosmtplib

from config.secrets import expand
from config.tools.mail import SENDER, Letter, SmtpToolSpec
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool
from engine.executor.kinds.mail.arguments import arguments_of
from engine.executor.kinds.mail.composing import compose, message_id
from engine.executor.kinds.mail.server import Server, with_token

_GOODBYE_SECONDS = 0.5


@dataclass(frozen=True)
class SmtpTool:
    spec: SmtpToolSpec
    pool: HttpPool = field(default_factory=HttpPool)

    async def __call__(self, call: Call) -> object:
        letter = arguments_of(call, Letter)
        recipients = self._recipients(letter)
        name, sender = self._sender()
        message = await asyncio.to_thread(compose, letter, name, sender, call.idempotency_key)
        await self._send(sender, recipients, message)
        return {"message_id": message_id(call.idempotency_key, sender), "recipients": recipients}

    async def check(self) -> None:
        """Connect, log in and offer the sender, and send nothing."""
        await self._send(self._sender()[1], (), None)

    async def _send(self, sender: str, recipients: Sequence[str], message: bytes | None) -> None:
        # Ahead of the bus, whose timeout would have to mean that the outcome is unknown.
        deadline = asyncio.get_running_loop().time() + self.spec.timeout.total_seconds() / 2

        async def attempt(token: str | None) -> None:
            async with self._envelope(sender, recipients, token, deadline) as client:
                if message is not None:
                    await _hand_over(client, message)

        await with_token(self.spec, self.pool, attempt)

    def _recipients(self, letter: Letter) -> list[str]:
        if not letter.to:
            raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "`to` names nobody")
        recipients = list(dict.fromkeys([*letter.to, *letter.cc]))
        allowed = self.spec.only_to
        if allowed and any(address.partition("@")[2].lower() not in allowed for address in recipients):
            raise ToolFailure(ErrorCode.FORBIDDEN, f"this tool sends only to {', '.join(allowed)}")
        return recipients

    def _sender(self) -> tuple[str, str]:
        if not (sender := SENDER.fullmatch(expand(self.spec.sender))):
            raise ToolFailure(ErrorCode.MISCONFIGURED, "`from` is not an address")
        return (sender["name"] or "").strip(' "'), sender["bare"] or sender["address"]

    @contextlib.asynccontextmanager
    async def _envelope(
        self, sender: str, recipients: Sequence[str], token: str | None, deadline: float
    ) -> AsyncIterator[aiosmtplib.SMTP]:
        """Everything before the message itself. Whatever fails here, nothing was sent."""
        server = await asyncio.to_thread(Server.of, self.spec)
        client = aiosmtplib.SMTP(
            hostname=server.host,
            port=server.port,
            use_tls=server.security == "tls",
            start_tls=False,
            tls_context=server.tls,
            timeout=None,
        )
        with contextlib.closing(client):
            try:
                async with asyncio.timeout_at(deadline):
                    await self._log_in(client, server, token)
                    await client.mail(sender)
                    for recipient in recipients:
                        await client.rcpt(recipient)
            except aiosmtplib.SMTPResponseException as error:
                raise _refusal(error, recipients) from None
            except OSError as error:
                raise server.unreachable(error) from None
            except aiosmtplib.SMTPException:
                message = "the server offers no password login: check `security`, use `auth`, or leave `username` out"
                raise ToolFailure(ErrorCode.MISCONFIGURED, message) from None
            yield client
            with contextlib.suppress(aiosmtplib.SMTPException, OSError):
                await client.quit(timeout=_GOODBYE_SECONDS)

    async def _log_in(self, client: aiosmtplib.SMTP, server: Server, token: str | None) -> None:
        username, password = expand(self.spec.username or ""), expand(self.spec.password or "")
        await client.connect()
        if server.security == "starttls":
            try:
                await client.starttls()
            except aiosmtplib.SMTPException as error:
                raise (server.unreachable(error) if isinstance(error, OSError) else server.lacks_starttls()) from None
        if token:
            await client.ehlo()
            await client.auth_xoauth2(username, token)
        elif username:
            await client.login(username, password)


async def _hand_over(client: aiosmtplib.SMTP, message: bytes) -> None:
    try:
        await client.data(message)
    except (aiosmtplib.SMTPException, OSError) as error:
        if isinstance(error, aiosmtplib.SMTPDataError) and 400 <= error.code < 600:
            raise _refusal(error, ()) from None
        raise ToolFailure(ErrorCode.CONNECTION_LOST, "the server did not say whether it took the mail") from None


def _refusal(error: aiosmtplib.SMTPResponseException, recipients: Sequence[str]) -> ToolFailure:
    """The server's own words quote addresses, so only its code is passed on."""
    match error:
        case aiosmtplib.SMTPAuthenticationError() | aiosmtplib.SMTPResponseException(code=530):
            code, what = ErrorCode.UNAUTHORIZED, "the login"
        case aiosmtplib.SMTPRecipientRefused():
            code, what = ErrorCode.REJECTED, f"recipient {recipients.index(error.recipient) + 1} of {len(recipients)}"
        case aiosmtplib.SMTPSenderRefused():
            code, what = ErrorCode.MISCONFIGURED, "the address in `from`"
        case aiosmtplib.SMTPDataError():
            code, what = ErrorCode.REJECTED, "the mail"
        case _:
            code, what = ErrorCode.MISCONFIGURED, "the connection"
    message = f"SMTP {error.code}: the server refused {what}, so nothing was sent"
    return ToolFailure(ErrorCode.BUSY if 400 <= error.code < 500 else code, message)
