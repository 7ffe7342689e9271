"""Sign in with Slack: its discovery document, its consent page, its keys, and ID tokens that are signed by hand."""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import Callable
from functools import cached_property
from urllib.parse import unquote

from aiohttp import web
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from yarl import URL

from adapters.emulators.consent import Codes, consent_page
from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE
from adapters.emulators.screen import Json
from adapters.slack.emulator.arguments import text_argument
from adapters.slack.emulator.workspace import Workspace

AUTHORIZE, TOKEN = "openid/connect/authorize", "openid.connect.token"
DISCOVERY, KEYS = ".well-known/openid-configuration", "openid/connect/keys"
_SCOPES = ("openid", "profile", "email")


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


class SignIn:
    def __init__(self, workspace: Workspace, origin: Callable[[], str]) -> None:
        self.client_id, self.client_secret = f"{secrets.randbits(40)}.{secrets.randbits(40)}", secrets.token_hex(16)
        self.redirect_urls: list[str] = []
        # The id of whoever is at the browser.
        self.visitor = ""
        # These replace an ID token's own claims, and the discovery document's entries.
        self.wrong_claims: Json = {}
        self.wrong_discovery: Json = {}
        # Changes a finished ID token.
        self.tamper: Callable[[str], str | None] = str
        self._workspace, self._origin = workspace, origin
        self._codes: Codes[tuple[str, Json]] = Codes(workspace.clock, 10 * MINUTE, "invalid_code")

    @cached_property
    def _key(self) -> tuple[str, rsa.RSAPrivateKey]:
        return secrets.token_hex(8), rsa.generate_private_key(65537, 2048)

    def rotate_key(self) -> None:
        self.__dict__.pop("_key", None)

    def discovery(self, arguments: Json) -> web.Response:
        origin = self._origin()
        document = {
            "issuer": origin,
            "authorization_endpoint": f"{origin}/{AUTHORIZE}",
            "token_endpoint": f"{origin}/api/{TOKEN}",
            "jwks_uri": f"{origin}/{KEYS}",
            "scopes_supported": _SCOPES,
            "response_types_supported": ["code"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"],
        }
        return web.json_response(document | self.wrong_discovery)

    def keys(self, arguments: Json) -> web.Response:
        kid, key = self._key
        modulus = _encoded(key.public_key().public_numbers().n.to_bytes(256))
        return web.json_response({"keys": [{"kty": "RSA", "alg": "RS256", "kid": kid, "n": modulus, "e": "AQAB"}]})

    def authorize(self, arguments: Json) -> web.Response:
        if arguments.get("client_id") != self.client_id:
            raise Refused("invalid_client_id", "no app has this client id")
        if arguments.get("redirect_uri") not in self.redirect_urls:
            raise Refused("bad_redirect_uri", "redirect_uri is not among the app's redirect URLs")
        scopes = text_argument(arguments, "scope").replace(",", " ").split()
        if "openid" not in scopes or not set(scopes) <= set(_SCOPES):
            raise Refused("invalid_scope", "openid is needed, and a bot's scopes cannot be asked for with it")
        if arguments.get("response_type") != "code" or "code_challenge" in arguments:
            raise Refused("invalid_arguments", "there is only the code flow, without PKCE")
        back = URL(arguments["redirect_uri"]).update_query(state=text_argument(arguments, "state"))
        code = self._codes.issue((self.visitor, arguments))
        return consent_page(back.update_query(code=code), back.update_query(error="access_denied"))

    def token(self, arguments: Json) -> Json:
        client_id, secret = arguments.get("client_id"), arguments.get("client_secret")
        if (header := text_argument(arguments, "token")).startswith("Basic "):
            client_id, secret = map(unquote, base64.b64decode(header.removeprefix("Basic ")).decode().split(":", 1))
        if client_id != self.client_id:
            raise Refused("invalid_client_id", "no app has this client id")
        if secret != self.client_secret:
            raise Refused("bad_client_secret", "this is not the app's client secret")
        if arguments.get("grant_type", "authorization_code") != "authorization_code":
            raise Refused("invalid_grant_type", "only a code can be exchanged")
        user_id, asked = self._codes.redeem(arguments.get("code"))
        if arguments.get("redirect_uri") != asked["redirect_uri"]:
            raise Refused("bad_redirect_uri", "redirect_uri is not the one that the code was sent to")
        access_token, now = f"xoxp-{secrets.token_hex(20)}", int(time.time())
        claims = {
            "iss": self._origin(),
            "sub": user_id,
            "aud": self.client_id,
            "iat": now,
            "exp": now + 5 * MINUTE,
            "nonce": asked.get("nonce", ""),
            "at_hash": _encoded(hashlib.sha256(access_token.encode()).digest()[:16]),
            "https://slack.com/user_id": user_id,
            "https://slack.com/team_id": self._workspace.member(user_id).profile.team_id,
        }
        id_token = self.tamper(self._signed(claims | self.wrong_claims))
        return {"ok": True, "access_token": access_token, "token_type": "Bearer", "id_token": id_token}

    def _signed(self, claims: Json) -> str:
        kid, key = self._key
        header = {"alg": "RS256", "typ": "JWT", "kid": kid}
        content = ".".join(_encoded(json.dumps(part).encode()) for part in (header, claims))
        return f"{content}.{_encoded(key.sign(content.encode(), padding.PKCS1v15(), hashes.SHA256()))}"
