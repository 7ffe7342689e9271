"""The authorization code flow of OpenID Connect: discovery, the exchange of a code, and the ID token's checks."""

import ssl
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jws, jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from pydantic import AfterValidator, BaseModel, SecretStr, ValidationError

from adapters import findings
from adapters.sign_in import Attempt, BadCode
from config.sign_in import protected_url
from engine.contracts.delivery import DeliveryFailed, TryLater

Json = dict[str, Any]
Endpoint = Annotated[str, AfterValidator(protected_url)]

# Never `none`, nor an HMAC, whose key a token could make us take from the public keys.
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "Ed25519")
_LEEWAY_SECONDS = 60
_DISCOVERY_LASTS_SECONDS = 300
_tls = cache(ssl.create_default_context)


class Discovery(BaseModel):
    issuer: str
    authorization_endpoint: Endpoint
    token_endpoint: Endpoint
    jwks_uri: Endpoint
    userinfo_endpoint: Endpoint | None = None
    code_challenge_methods_supported: list[str] = []
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]
    id_token_signing_alg_values_supported: list[str] = ["RS256"]

    @property
    def has_pkce(self) -> bool:
        return "S256" in self.code_challenge_methods_supported


@dataclass
class OidcClient:
    title: str
    # How the variables of its settings begin, for errors.
    prefix: str
    issuer: str
    client_id: str
    client_secret: SecretStr
    scopes: Sequence[str]
    proxy: SecretStr | None
    # What the provider calls a code that is unknown, old or used.
    bad_code_errors: Sequence[str] = ("invalid_grant",)
    _discovered: tuple[Discovery, float] | None = field(default=None, init=False)

    async def discover(self) -> Discovery:
        if self._discovered and time.monotonic() < self._discovered[1]:
            return self._discovered[0]
        url, fix = f"{self.issuer.rstrip('/')}/.well-known/openid-configuration", f"Check {self.prefix}ISSUER."
        try:
            found = Discovery.model_validate(await self._get(url))
        except ValidationError as error:
            names = ", ".join(str(each["loc"][0]) for each in error.errors())
            raise DeliveryFailed(f"The document at {url} has no usable {names}. {fix}") from None
        if found.issuer.rstrip("/") != self.issuer.rstrip("/"):
            raise DeliveryFailed(f"The provider at {self.issuer} calls itself {found.issuer!r}. {fix}")
        self._discovered = found, time.monotonic() + _DISCOVERY_LASTS_SECONDS
        return found

    async def authorization_url(self, attempt: Attempt, **more: Any) -> str:
        found = await self.discover()
        if found.has_pkce:
            challenge = create_s256_code_challenge(attempt.code_verifier)
            more |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        return prepare_grant_uri(
            found.authorization_endpoint,
            self.client_id,
            "code",
            attempt.redirect_uri,
            list(self.scopes),
            attempt.state,
            nonce=attempt.nonce,
            **more,
        )

    async def claims_of(self, code: str, attempt: Attempt, wanted: Sequence[str] = ()) -> Json:
        """The ID token's. If it lacks any that is `wanted`, the provider is asked for those of the same person."""
        found, tokens = await self.discover(), await self.exchange(code, attempt)
        claims = await self._verified(tokens, found, attempt)
        if all(name in claims for name in wanted) or not found.userinfo_endpoint:
            return claims
        profile = await self._get(found.userinfo_endpoint, {"Authorization": f"Bearer {tokens.get('access_token')}"})
        if profile.get("sub") != claims["sub"]:
            raise DeliveryFailed(f"{self.title} gave the profile of someone else than its ID token names.")
        if "email" in profile:
            # An address and the word that it is verified must come from the same place.
            claims.pop("email_verified", None)
        elif "email_verified" in profile:
            del profile["email_verified"]
        return claims | profile

    async def exchange(self, code: str, attempt: Attempt) -> Json:
        found = await self.discover()
        takes_basic = "client_secret_basic" in found.token_endpoint_auth_methods_supported
        pkce: Json = {"code_verifier": attempt.code_verifier} if found.has_pkce else {}
        try:
            async with self.session(takes_basic=takes_basic) as session:
                tokens = await session.fetch_token(
                    found.token_endpoint,
                    grant_type="authorization_code",
                    code=code,
                    redirect_uri=attempt.redirect_uri,
                    **pkce,
                )
        except AuthlibBaseError as refusal:
            if refusal.error in self.bad_code_errors:
                raise BadCode from None
            fix = f"Check {self.prefix}CLIENT_ID and {self.prefix}CLIENT_SECRET, and the redirect address there."
            raise DeliveryFailed(f"{self.title} refused with {str(refusal.error)[:60]!r}. {fix}") from None
        if not isinstance(tokens.get("id_token"), str):
            fix = "Allow the client the scope openid, and check any firewall on the way."
            raise DeliveryFailed(f"{self.title} gave neither an ID token nor an error. {fix}")
        return tokens

    async def keys(self) -> KeySet:
        """Fetched for each sign-in, which is rare, so that a new key works and a withdrawn one stops at once."""
        url = (await self.discover()).jwks_uri
        published: Any = await self._get(url)
        try:
            return KeySet.import_key_set(published)
        except (JoseError, ValueError, LookupError, TypeError):
            raise DeliveryFailed(f"There are no usable keys at {url}. Give the provider an RSA or EC key.") from None

    async def _verified(self, tokens: Json, found: Discovery, attempt: Attempt) -> Json:
        # Providers add headers of their own.
        registry = jws.JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
        expected = {"client_id": self.client_id, "nonce": attempt.nonce, "access_token": tokens.get("access_token")}
        try:
            token = jwt.decode(tokens["id_token"], await self.keys(), registry=registry)
            claims = CodeIDToken(token.claims, token.header, {"iss": {"value": found.issuer}}, expected)
            claims.validate(leeway=_LEEWAY_SECONDS)
        except (JoseError, AuthlibBaseError, ValueError, TypeError) as error:
            fix = "Check this machine's clock, and that the provider signs with an RSA or EC key."
            raise DeliveryFailed(f"The ID token from {self.title} is not valid ({error}). {fix}") from None
        return dict(claims)

    async def _get(self, url: str, headers: dict[str, str] | None = None) -> Json:
        async with self.session() as session:
            response = await session.request("GET", url, withhold_token=True, headers=headers)
            return dict(response.raise_for_status().json())

    @asynccontextmanager
    async def session(self, *, takes_basic: bool = True) -> AsyncIterator[AsyncOAuth2Client]:
        """A new one each time, since it keeps the tokens that it fetches."""
        fix = f"Check {self.prefix}ISSUER, the network and {self.prefix}PROXY."
        try:
            async with AsyncOAuth2Client(
                self.client_id,
                self.client_secret.get_secret_value(),
                "client_secret_basic" if takes_basic else "client_secret_post",
                proxy=self.proxy.get_secret_value() if self.proxy else None,
                trust_env=False,
                verify=_tls(),
                timeout=findings.DEADLINE_SECONDS,
            ) as session:
                yield session
        except httpx2.HTTPStatusError as error:
            raise TryLater(f"{error.request.url} answered with HTTP {error.response.status_code}. {fix}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                fix = "Its certificate is not trusted, so name its authority in SSL_CERT_FILE."
            raise TryLater(f"{self.title} cannot be reached ({type(error).__name__}). {fix}") from None
        except (ValueError, TypeError, AttributeError):
            raise TryLater(f"{self.title} did not answer with a JSON object. {fix}") from None
