"""Calls to Slack's Web API, with its errors turned into what the caller should do."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.connection import Connection
from config.settings import Slack
from engine.contracts.delivery import DeliveryFailed, PayloadRefused, ReplyLost, TryLater
from engine.local_tier import LocalTier

Json = dict[str, Any]

_WAIT = ("ratelimited", "rate_limited", "service_unavailable")
_MAY_HAVE_WORKED = ("", "internal_error", "fatal_error", "request_timeout")
_BAD_PAYLOAD = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "metadata_too_large")
_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
)
_INVITE = "Check the id, and invite the bot to the channel with /invite."
_FIXES = {
    **dict.fromkeys(("not_in_channel", "channel_not_found"), _INVITE),
    "missing_scope": "Give the app the scopes in `errand slack manifest`, and reinstall it.",
    "user_not_found": "Check their Slack member id in people.csv.",
    "is_archived": "Unarchive the channel, or name another.",
    "messages_tab_disabled": "Turn on the Messages tab under App Home in the app's settings.",
}

# The libraries log whole requests, with their tokens and people's words.
QUIET = logging.Logger("slack", logging.CRITICAL)


class SlackRefused(DeliveryFailed):
    def __init__(self, error: str, fix: str = "") -> None:
        super().__init__(f"Slack refused: {error}. {fix or _FIXES.get(error, '')}".strip())
        self.error = error


class SlackApi:
    def __init__(self, settings: Slack, session: aiohttp.ClientSession, shared: LocalTier | None = None) -> None:
        self.shared = shared or LocalTier()
        self.settings, self.session = settings, session
        self.connection = Connection("slack")
        # The default retry handler would post a message again after a dropped connection, and so double it.
        self.client = AsyncWebClient(
            settings.bot_token.get_secret_value(),
            base_url=settings.api_url,
            session=session,
            retry_handlers=[],
            logger=QUIET,
        )
        # Set afterwards, because the constructor would fall back on the environment's proxy.
        self.client.proxy = settings.proxy.get_secret_value() if settings.proxy else None
        self._installation: Json = {}

    async def check_token(self) -> Json:
        with self.guard(posts=False):
            answer = await self.client.auth_test()
        self._installation = {key: answer.get(key) for key in ("team_id", "enterprise_id", "user_id")}
        return self._installation

    async def installation(self) -> Json:
        return self._installation or await self.check_token()

    @contextmanager
    def guard(self, *, posts: bool, connection: Connection | None = None, token: str = "BOT_TOKEN") -> Iterator[None]:
        """`posts` says whether the call shows anyone anything, so that a lost reply matters."""
        in_doubt, watched = ReplyLost if posts else TryLater, connection or self.connection
        try:
            yield
        except SlackApiError as refusal:
            response = refusal.response
            data = getattr(response, "data", None)
            error = str(data.get("error", "")) if isinstance(data, dict) else ""
            if error in _WAIT or getattr(response, "status_code", None) == 429:
                wait = str(response.headers.get("Retry-After", ""))
                raise TryLater(f"Slack asks to wait: {error}", int(wait) if wait.isdecimal() else 0) from None
            if error in _MAY_HAVE_WORKED:
                raise in_doubt(f"Slack gave no clear answer ({error or 'not JSON'})") from None
            if error in _BAD_PAYLOAD:
                raise PayloadRefused(f"Slack refused: {error}.") from None
            if error == "missing_scope" and token == "APP_TOKEN":
                raise SlackRefused(error, "Give ERRAND_SLACK__APP_TOKEN the scope connections:write.") from None
            if error not in _BAD_TOKEN:
                raise SlackRefused(error) from None
            bad_token = SlackRefused(error, f"Check ERRAND_SLACK__{token}, and that the app is still installed.")
            watched.down(str(bad_token))
            raise bad_token from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            watched.down(unreachable := "Slack cannot be reached. Check the network, and ERRAND_SLACK__PROXY.")
            raise TryLater(unreachable) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise in_doubt(f"the connection to Slack broke ({type(error).__name__})") from None
        if connection is None:
            self.connection.up()
