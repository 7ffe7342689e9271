"""Delivery over HTTP: signed requests, their retry headers, and the URL check."""

import hashlib
import hmac
import json
import secrets
import time
from dataclasses import dataclass, replace
from urllib.parse import parse_qs, urlencode

from adapters.emulators.callbacks import Attempt, Courier
from adapters.emulators.screen import Json
from adapters.emulators.server import random_text

JSON_BODY = {"Content-Type": "application/json"}
FORM_BODY = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class SignedRequests:
    courier: Courier
    signing_secret: str
    age_seconds: int = 0

    def forged(self, *, signed: bool, age_seconds: int) -> "SignedRequests":
        secret = self.signing_secret if signed else secrets.token_hex(16)
        return replace(self, signing_secret=secret, age_seconds=age_seconds)

    async def send_event(self, payload: Json, retry: int, last: Attempt | None, deadline: float) -> Attempt:
        headers = {} if last is None else {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": _reason(last)}
        return await self._post(json.dumps(payload), JSON_BODY | headers, deadline)

    async def send_interaction(self, payload: Json, deadline: float) -> Attempt:
        return await self._post(urlencode({"payload": json.dumps(payload)}), FORM_BODY, deadline)

    async def verify_url(self, deadline: float) -> bool:
        challenge = secrets.token_hex(24)
        body = json.dumps({"type": "url_verification", "token": random_text(24), "challenge": challenge})
        attempt = await self._post(body, JSON_BODY, deadline)
        return attempt.status == 200 and _echoed(attempt.body.decode(errors="replace")) == challenge

    async def _post(self, body: str, headers: dict[str, str], deadline: float) -> Attempt:
        timestamp = str(int(time.time()) - self.age_seconds)
        digest = hmac.new(self.signing_secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256).hexdigest()
        signature = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}
        return await self.courier.send("POST", deadline=deadline, body=body.encode(), headers=headers | signature)


def _reason(last: Attempt) -> str:
    if last.status is None:
        return "http_timeout" if last.timed_out else "connection_failed"
    # After a success, a retry means that the acknowledgement never reached Slack.
    return "http_timeout" if last.status < 300 else "http_error"


def _echoed(answer: str) -> object:
    """The challenge may come back as JSON, as a form or bare."""
    try:
        parsed = json.loads(answer)
    except ValueError:
        return parse_qs(answer).get("challenge", [answer])[0]
    return parsed.get("challenge") if isinstance(parsed, dict) else answer
