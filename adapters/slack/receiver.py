"""The HTTP endpoint of the Events API and of interactivity."""

import logging

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request

from adapters.slack.inbound import SlackInbound
from adapters.slack.manifest import PATH

log = logging.getLogger(__name__)

_WRONG_SIGNATURE = "Refused a Slack request with a wrong or stale signature. Check ERRAND_SLACK__SIGNING_SECRET."


class SlackReceiver:
    def __init__(self, inbound: SlackInbound) -> None:
        self._inbound, self._inbox = inbound, inbound.inbox
        self._has_warned = False

    @property
    def routes(self) -> list[web.RouteDef]:
        return [web.post(PATH, self._receive)]

    async def _receive(self, request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            self._inbox.note("slack", "unread", "malformed")
            return web.Response(status=400, text="This is not a Slack payload.")
        try:
            response = await self._inbound.bolt.async_dispatch(parsed)
        except (TypeError, AttributeError, LookupError) as error:
            # Bolt failed on the payload's shape before any listener ran. Sending it again would not help.
            self._inbound.note_malformed(error)
            return web.Response()
        if response.status == 401:
            self._inbox.note("slack", "unread", "wrong_signature")
            if not self._has_warned:
                log.warning(_WRONG_SIGNATURE)
            self._has_warned = True
        elif parsed.body.get("type") == "url_verification":
            self._inbox.note("slack", "url_verification", "answered")
        return await to_aiohttp_response(response)
