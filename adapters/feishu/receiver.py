"""The HTTP endpoint for events and clicks, which come encrypted."""

import base64
import hmac
import json
import logging
from hashlib import sha256

from aiohttp import web
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from adapters.feishu.api import Json
from adapters.feishu.inbound import FeishuInbound
from adapters.feishu.settings import Feishu

log = logging.getLogger(__name__)

PATH = "/feishu/events"
_FIXES = {
    "not_decrypted": "Check ERRAND_FEISHU__ENCRYPT_KEY, and that the app has an Encrypt Key.",
    "wrong_signature": "Check ERRAND_FEISHU__ENCRYPT_KEY, and that no proxy drops the X-Lark- headers.",
    "wrong_token": "Check ERRAND_FEISHU__VERIFICATION_TOKEN.",
}


def decrypt(encrypted: str, key: str) -> bytes:
    whole = base64.b64decode(encrypted)
    decryptor = Cipher(algorithms.AES(sha256(key.encode()).digest()), modes.CBC(whole[:16])).decryptor()
    unpadder = PKCS7(128).unpadder()
    return unpadder.update(decryptor.update(whole[16:]) + decryptor.finalize()) + unpadder.finalize()


class FeishuReceiver:
    def __init__(self, settings: Feishu, inbound: FeishuInbound) -> None:
        self._inbound, self._inbox = inbound, inbound.inbox
        self._key, self._token = settings.encrypt_key.get_secret_value(), settings.verification_token.get_secret_value()
        self._warned_of: set[str] = set()

    @property
    def routes(self) -> list[web.RouteDef]:
        return [web.post(PATH, self._receive)]

    async def _receive(self, request: web.Request) -> web.Response:
        payload = self._opened(await request.read(), request)
        if payload.get("type") == "url_verification":
            self._inbox.note("feishu", "url_verification", "answered")
            return web.json_response({"challenge": payload.get("challenge")})
        if (answer := await self._inbound.take(payload)) is None:
            return web.Response(status=503, text="Not stored. Please send it again.")
        return web.json_response(answer)

    def _opened(self, body: bytes, request: web.Request) -> Json:
        try:
            payload: Json = json.loads(decrypt(json.loads(body)["encrypt"], self._key))
            token = str(payload.get("header", payload).get("token"))
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise self._refusal("not_decrypted") from None
        stamp, nonce = (request.headers.get(f"X-Lark-Request-{name}", "") for name in ("Timestamp", "Nonce"))
        signature = sha256(_bytes(stamp + nonce + self._key) + body).hexdigest()
        is_signed = hmac.compare_digest(_bytes(signature), _bytes(request.headers.get("X-Lark-Signature", "")))
        # Feishu does not sign its check of the address.
        if not is_signed and payload.get("type") != "url_verification":
            raise self._refusal("wrong_signature")
        if not hmac.compare_digest(_bytes(token), _bytes(self._token)):
            raise self._refusal("wrong_token")
        return payload

    def _refusal(self, outcome: str) -> web.HTTPForbidden:
        """The answer is the same for every cause, or it would tell a stranger whether their padding was right."""
        self._inbox.note("feishu", "unread", outcome)
        if outcome not in self._warned_of:
            self._warned_of.add(outcome)
            log.warning("Refused a Feishu callback: %s. %s", outcome.replace("_", " "), _FIXES[outcome])
        return web.HTTPForbidden(text="This is not a callback of this app's.")


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
