"""E-mail as a channel, for approval links and for groups that are a list of addresses."""

import base64
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from adapters.base import SideChannel
from config.people import Person
from config.settings import Group
from config.workspace import Workspace
from engine.approvals import links
from engine.contracts.delivery import CannotTell, DeliveryFailed, TryLater
from engine.contracts.ports import Artifacts, OutboundMessage, Receipt
from engine.contracts.request import Principal
from engine.contracts.result import Call, ErrorCode, Result

_PASSING = (ErrorCode.UNREACHABLE, ErrorCode.DNS, ErrorCode.BUSY, ErrorCode.HELD_BACK)


@dataclass
class MailChannel(SideChannel):
    """An address is a group's name, or else one person's e-mail address."""

    # As it is now.
    workspace: Callable[[], Workspace]
    call: Callable[[Call], Awaitable[Result]]
    artifacts: Artifacts
    name = links.MAIL_CHANNEL
    shows_buttons = False

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        return name if isinstance(recipient, Group) and recipient.email else None

    async def send(self, outbound: OutboundMessage) -> Receipt:
        if outbound.maybe_sent:
            raise CannotTell("a mail server cannot say whether an interrupted mail arrived")
        workspace, message = self.workspace(), outbound.message
        settings, group = workspace.settings.links, workspace.settings.groups.get(outbound.address)
        tool = group.mail_tool if group else settings.url and settings.mail_tool
        if not (spec := workspace.definitions.tools.get(tool or "")):
            raise DeliveryFailed("no tool is set to mail it any more")
        files = [
            {"name": file.name, "content_base64": base64.b64encode(await self.artifacts.read(file)).decode()}
            for file in (*message.mailed_too, *message.attachments)
        ]
        letter = {"subject": " ".join(message.title.split()), "text": message.text, "attachments": files}
        result = await self.call(
            Call(
                tool=spec.name,
                args=letter | {"to": group.email if group else outbound.address},
                principal=Principal(kind="command", id="mail"),
                scopes=spec.scopes,
                idempotency_key=outbound.id,
                snapshot=workspace.definitions.snapshot,
            )
        )
        if result.status == "success":
            return {}
        reason = f"`{spec.name}` failed: {result.data['message']}"
        if result.outcome_unknown:
            raise CannotTell(reason)
        raise TryLater(reason) if result.error_code in _PASSING else DeliveryFailed(reason)
