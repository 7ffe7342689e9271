"""The app's two tokens, and the scopes that each call needs."""

import secrets

from adapters.emulators.ledger import Refused
from adapters.slack.emulator.workspace import Channel

APP_TOKEN_SCOPE = "connections:write"
BOT_SCOPES = frozenset(
    {
        "app_mentions:read",
        "channels:history",
        "channels:read",
        "chat:write",
        "files:read",
        "files:write",
        "groups:history",
        "groups:read",
        "im:history",
        "im:read",
        "im:write",
        "users:read",
        "users:read.email",
    }
)


class MissingScope(Refused):
    def __init__(self, needed: str) -> None:
        super().__init__("missing_scope", f"the token lacks {needed}")
        self.needed = needed


class Access:
    def __init__(self) -> None:
        self.bot_token = f"xoxb-{secrets.token_hex(20)}"
        self.app_token = f"xapp-1-{secrets.token_hex(20)}"
        self.scopes = set(BOT_SCOPES)
        self.revoked = False

    @property
    def granted(self) -> str:
        return ",".join(sorted(self.scopes))

    def check_token(self, token: object, *, app_level: bool = False) -> None:
        if not token:
            raise Refused("not_authed", "no token was given")
        if token not in (self.bot_token, self.app_token):
            raise Refused("invalid_auth", "the token is not this app's")
        if self.revoked:
            raise Refused("token_revoked", "the token was revoked")
        if (token == self.app_token) != app_level:
            raise Refused("not_allowed_token_type", f"this call takes the {'xapp' if app_level else 'xoxb'} token")

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise MissingScope(scope)


def scope_family(channel: Channel) -> str:
    if channel.dm_user_id:
        return "im"
    return "groups" if channel.is_private else "channels"
