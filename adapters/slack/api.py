"""Calls to Slack's Web API, with its errors turned into what the caller should do."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.connection import Connection, error_page
from adapters.slack.settings import Slack
from engine.contracts.delivery import DeliveryFailed, PayloadRefused, ReplyLost, TryLater
from engine.contracts.ports import Outage
from engine.local_tier import LocalTier

Json = dict[str, Any]

_WAIT = ("ratelimited", "rate_limited", "service_unavailable")
_MAY_HAVE_WORKED = ("internal_error", "fatal_error", "request_timeout")
_BAD_PAYLOAD = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "metadata_too_large")
_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
)
_APP_SHUT_OUT = ("accesslimited", "org_login_required", "team_access_not_granted", "team_added_to_org")
# Only errors that start like these say that this very message or recipient is wrong.
_FINAL = (
    *("channel_not_found", "not_in_channel", "is_archived", "is_inactive", "restricted_action", "thread_not_found"),
    *("user_not_", "user_disabled", "users_not_found", "cannot_", "cant_", "no_permission", "team_not_found"),
    *("message_not_found", "edit_window_closed", "no_text", "invalid_arg", "invalid_metadata", "too_many_"),
    *("slack_connect_", "ekm_access_denied", "method_not_supported_for_channel_type", "posting_to_"),
)
_INVITE = "Check the id, and invite the bot to the channel with /invite."
_LOOK_IT_UP = "Look it up at https://docs.slack.dev/reference/methods"
_FIXES = {
    **dict.fromkeys(("not_in_channel", "channel_not_found"), _INVITE),
    "missing_scope": "Give the app the scopes in `errand slack manifest`, and reinstall it.",
    "user_not_found": "Check their Slack member id in people.csv.",
    "accesslimited": "Add this server's outbound address to the app's allowed IP ranges.",
    "is_archived": "Unarchive the channel, or name another.",
    "messages_tab_disabled": "Turn on the Messages tab under App Home in the app's settings.",
}

# The libraries log whole requests, with their tokens and people's words.
QUIET = logging.Logger("slack", logging.CRITICAL)


class SlackRefused(DeliveryFailed):
    def __init__(self, error: str, fix: str = "") -> None:
        super().__init__(f"Slack refused: {error}. {fix or _FIXES.get(error, _LOOK_IT_UP)}")
        self.error = error


class SlackOutage(SlackRefused, Outage):
    pass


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

    @property
    def own_id(self) -> str | None:
        """The bot's member id, once Slack has been asked."""
        return self._installation.get("user_id")

    async def installation(self) -> Json:
        return self._installation or await self.check_token()

    @contextmanager
    def guard(
        self, *, posts: bool, call: str | None = None, connection: Connection | None = None, token: str = "BOT_TOKEN"
    ) -> Iterator[None]:
        """`posts` says whether the call shows anyone anything, so that a lost reply matters.

        `call` names one that no message can do without. Any refusal of it that is not final is an outage.
        """
        in_doubt, watched = ReplyLost if posts else TryLater, connection or self.connection
        try:
            yield
        except SlackApiError as refusal:
            response = refusal.response
            data = getattr(response, "data", None)
            error = str(data.get("error", "")) if isinstance(data, dict) else ""
            # For a body that it cannot parse, the library hands on aiohttp's own response.
            status = getattr(response, "status_code", None) or response.status
            if error in _WAIT or status == 429:
                wait = str(response.headers.get("Retry-After", ""))
                raise TryLater(f"Slack asks to wait: {error}", int(wait) if wait.isdecimal() else 0) from None
            if error in _MAY_HAVE_WORKED:
                raise in_doubt(f"Slack gave no clear answer ({error})") from None
            # Slack's own errors carry `ok`. A gateway's JSON may have an `error` too.
            if not (isinstance(data, dict) and "ok" in data):
                page = error_page("Slack", status, posts=posts)
                watched.down(str(page), call)
                raise page from None
            failure = _failure_of(error, token, is_needed=call is not None)
            if isinstance(failure, Outage):
                watched.down(str(failure), None if error in _BAD_TOKEN else call)
            elif call:
                watched.up(call)
            raise failure from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            watched.down(unreachable := "Slack cannot be reached. Check the network, and ERRAND_SLACK__PROXY.")
            raise TryLater(unreachable) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise in_doubt(f"the connection to Slack broke ({type(error).__name__})") from None
        if connection is None:
            self.connection.up(call)


def _failure_of(error: str, token: str, *, is_needed: bool) -> DeliveryFailed:
    if error in _BAD_PAYLOAD:
        return PayloadRefused(f"Slack refused: {error}.")
    if error in _BAD_TOKEN:
        return SlackOutage(error, f"Check ERRAND_SLACK__{token}, and that the app is still installed.")
    if error == "missing_scope" and token == "APP_TOKEN":
        return SlackRefused(error, "Give ERRAND_SLACK__APP_TOKEN the scope connections:write.")
    is_about_the_call = error.startswith(_FINAL) or not (is_needed or error in _APP_SHUT_OUT)
    return SlackRefused(error) if is_about_the_call else SlackOutage(error)
