"""What admits a call: the app's credentials, access tokens, and rate limits."""

import math
import secrets
import string

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import Clock, Window
from adapters.emulators.screen import Json
from adapters.emulators.server import random_text
from adapters.wecom.emulator import errors

LIFETIME_SECONDS = 7200


class Tokens:
    def __init__(self, clock: Clock) -> None:
        self.corp_id = "ww" + secrets.token_hex(8)
        self.secret = random_text(43, string.ascii_letters + string.digits)
        self._clock = clock
        self._expiry: dict[str, float] = {}

    def issue(self, arguments: Json) -> Json:
        if arguments.get("corpid") != self.corp_id:
            raise Refused(errors.BAD_CORP_ID, "corpid is not this company's")
        if arguments.get("corpsecret") != self.secret:
            raise Refused(errors.BAD_SECRET, "corpsecret is not this app's")
        token = secrets.token_urlsafe(96)
        self._expiry[token] = self._clock.now() + LIFETIME_SECONDS
        return {"access_token": token, "expires_in": LIFETIME_SECONDS}

    def check(self, token: str | None) -> None:
        if not token:
            raise Refused(errors.MISSING_TOKEN, "the query has no access_token")
        if token not in self._expiry:
            raise Refused(errors.BAD_TOKEN, "access_token was never issued")
        if self._expiry[token] <= self._clock.now():
            raise Refused(errors.EXPIRED_TOKEN, "access_token has expired")

    def expire_all(self) -> None:
        self._expiry = dict.fromkeys(self._expiry, -math.inf)


class CallLimit:
    """Once exceeded, it blocks a caller for the whole window."""

    def __init__(
        self, clock: Clock, limits: dict[int, int], *, enforced: bool, code: int = errors.RATE_LIMITED
    ) -> None:
        """`limits` gives the calls allowed in each span of seconds."""
        self._code = code
        self._clock = clock
        self._windows = [Window(clock, limit, seconds) for seconds, limit in limits.items()] if enforced else []
        self._blocked_until: dict[tuple[Window, str], float] = {}

    def count(self, key: str) -> None:
        now = self._clock.now()
        for window in self._windows:
            if now >= self._blocked_until.get((window, key), now):
                if not window.take(key):
                    continue
                self._blocked_until[window, key] = now + window.seconds
            raise Refused(self._code, f"over {window.limit} calls in {window.seconds} s")
