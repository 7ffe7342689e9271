"""The HTTP endpoint of the Events API and of interactivity."""

import logging
from typing import Any

from aiohttp import web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.middleware.async_middleware import AsyncMiddleware
from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.api import QUIET
from adapters.slack.inbound import SlackInbound
from adapters.slack.manifest import PATH
from engine.contracts.ports import NotStored

log = logging.getLogger(__name__)

_REFUSALS = {401: "wrong_signature", 500: "malformed", 503: "not_stored"}


class SlackReceiver:
    def __init__(self, inbound: SlackInbound) -> None:
        self._inbox, settings = inbound.inbox, inbound.api.settings
        self._has_warned = False
        # Left to itself Bolt would call auth.test first and, if that failed, acknowledge the event unread.
        self._bolt = AsyncApp(
            # Without a name, Bolt reads the source of the whole stack to find one.
            name="errand",
            signing_secret=settings.signing_secret.get_secret_value(),
            client=AsyncWebClient(base_url=settings.api_url),
            authorize=_already_authorised,
            before_authorize=_Take(inbound),
            process_before_response=True,
            ssl_check_enabled=False,
            logger=QUIET,
        )

    @property
    def routes(self) -> list[web.RouteDef]:
        return [web.post(PATH, self._receive)]

    async def _receive(self, request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            self._inbox.note("slack", "unread", "malformed")
            return web.Response(status=400, text="This is not a Slack payload.")
        response = await self._bolt.async_dispatch(parsed)
        if response.status in _REFUSALS:
            self._inbox.note("slack", "unread", _REFUSALS[response.status])
        if response.status == 401 and not self._has_warned:
            self._has_warned = True
            log.warning("Refused a Slack request with a wrong or stale signature. Check ERRAND_SLACK__SIGNING_SECRET.")
        return await to_aiohttp_response(response)


class _Take(AsyncMiddleware):
    """Runs after the signature check, and answers every payload, so that none is redelivered in vain."""

    def __init__(self, inbound: SlackInbound) -> None:
        self._inbound = inbound

    async def async_process(self, *, req: AsyncBoltRequest, **rest: Any) -> BoltResponse:
        if req.body.get("type") == "url_verification":
            self._inbound.inbox.note("slack", "url_verification", "answered")
            return BoltResponse(status=200, body={"challenge": req.body.get("challenge")})
        try:
            await self._inbound.take(req.body)
        except NotStored:
            return BoltResponse(status=503, body="Not stored. Please send it again.")
        return BoltResponse(status=200, body="")


async def _already_authorised() -> AuthorizeResult:
    return AuthorizeResult(enterprise_id=None, team_id=None)
