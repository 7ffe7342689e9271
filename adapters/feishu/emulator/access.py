"""Who may call what, and how often: tenant tokens, scopes and each method's rate."""

import math

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import HOUR, MINUTE, Window
from adapters.emulators.screen import Json
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.tenant import Tenant, contact_scope, new_id

_TOKEN_SECONDS = 2 * HOUR
_RENEWAL_SECONDS = 30 * MINUTE
_SEND = ("im:message:send_as_bot", "im:message")
_CONTACTS = (contact_scope("contact.base"),)
# Any one of a method's scopes is enough.
_SCOPES = {
    "send": _SEND,
    "patch": (*_SEND, "im:message:update"),
    "put": (*_SEND, "im:message:update"),
    "image": ("im:resource", "im:resource:upload"),
    "file": ("im:resource", "im:resource:upload"),
    "resource": ("im:message:readonly", "im:message"),
    "chat": ("im:chat:readonly", "im:chat:read", "im:chat"),
} | dict.fromkeys(("user", "users", "department", "departments", "scopes"), _CONTACTS)


class Access:
    def __init__(self, tenant: Tenant, *, rate_limits: bool) -> None:
        self._tenant = tenant
        self._expiries: dict[str, float] = {}
        self._windows = [Window(tenant.clock, 50, 1), Window(tenant.clock, 1000, MINUTE)] if rate_limits else []

    def issue_token(self, arguments: Json) -> Json:
        if arguments.get("app_id") != self._tenant.app_id:
            raise Refused(errors.BAD_APP_ID, "invalid param: no app has this app_id")
        if arguments.get("app_secret") != self._tenant.app_secret:
            raise Refused(errors.WRONG_SECRET, "wrong app secret")
        now, token = self._tenant.clock.now(), next(reversed(self._expiries), "")
        if not token or self._expiries[token] - now < _RENEWAL_SECONDS:
            token = new_id("t-")
            self._expiries[token] = now + _TOKEN_SECONDS
        return {"tenant_access_token": token, "expire": round(self._expiries[token] - now)}

    def expire_tokens(self) -> None:
        self._expiries.clear()

    def admit(self, method: str, authorization: str) -> None:
        if not authorization.startswith("Bearer "):
            raise Refused(errors.NO_TOKEN, "Missing access token for authorization")
        if self._expiries.get(authorization.removeprefix("Bearer "), -math.inf) <= self._tenant.clock.now():
            raise Refused(errors.BAD_TOKEN, "Invalid access token for authorization")
        if (scopes := _SCOPES.get(method)) and self._tenant.scopes.isdisjoint(scopes):
            listed = ", ".join(scopes)
            raise Refused(errors.NO_SCOPE, f"Access denied. One of the following scopes is required: [{listed}]")
        for window in self._windows:
            if wait := window.take(method):
                raise Refused(errors.TOO_FAST, "request trigger frequency limit", retry_after=math.ceil(wait))
