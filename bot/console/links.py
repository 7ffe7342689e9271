"""The link that signs someone in, and asking the bot for one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from yarl import URL

from config.people import Person
from config.settings import Settings
from config.text import Text
from config.workspace import Workspace
from engine.contracts.request import Request
from engine.i18n import _
from engine.nlp.spans import normalise
from engine.state.repositories.sessions import LINK_LASTS
from engine.state.store import Store

_ASKS = re.compile(
    r"(?:please |请|/)?(?:(?:open |log ?in to |sign in to )?(?:the )?console|(?:打开|登录)?控制台)[?!.。]*"
)
_LINK = _("This link signs you in to the console once, within {minutes} minutes. Do not pass it on.\n{link}")
_NO_CONSOLE = _("There is no console here. `errand serve` has one, unless its port is turned off.")
_EVERYWHERE = ("0.0.0.0", "::")


def address_of(settings: Settings, listening_on: str | None = None) -> URL:
    if public := settings.console_url:
        return URL(public).origin()
    port = URL(listening_on).port if listening_on else settings.http.port
    host = "127.0.0.1" if settings.http.host in (*_EVERYWHERE, "") else settings.http.host
    return URL.build(scheme="http", host=host, port=port)


async def link_for(person: Person, address: URL, store: Store, now: datetime, *, in_chat: bool = False) -> str:
    return str(address / "console/login" / await store.sessions.new_link(person.id, now, in_chat=in_chat))


@dataclass(frozen=True)
class SignIn:
    """The answer goes to the person in private, wherever they asked."""

    workspace: Workspace
    store: Store
    listening_on: Callable[[], str | None]

    async def __call__(self, request: Request, person: Person, now: datetime) -> Text | None:
        if not _ASKS.fullmatch(normalise(request.text)):
            return None
        if (own := self.listening_on()) is None:
            return _NO_CONSOLE
        link = await link_for(person, address_of(self.workspace.settings, own), self.store, now, in_chat=True)
        return _LINK.format(minutes=LINK_LASTS.seconds // 60, link=link)
