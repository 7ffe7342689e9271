"""The company's own OpenID Connect provider, from the `oidc` settings."""

from adapters.findings import Finding
from adapters.oidc.client import OidcClient
from adapters.oidc.doctor import check_client
from adapters.sign_in import Attempt, IdentityProvider, NotAdmitted
from config.people import Directory, Person
from config.sign_in import Oidc
from engine.contracts.delivery import DeliveryFailed
from engine.i18n import _


class OidcProvider(IdentityProvider):
    name = "oidc"

    def __init__(self, settings: Oidc) -> None:
        self._settings, self.title = settings, settings.title or _("your company account")
        scopes = list(dict.fromkeys(["openid", *settings.scopes]))
        self._client = OidcClient(
            "OIDC", "ERRAND_OIDC__", settings.issuer, settings.client_id, settings.client_secret, scopes, settings.proxy
        )

    async def authorization_url(self, attempt: Attempt) -> str:
        return await self._client.authorization_url(attempt)

    async def account_of(self, code: str, attempt: Attempt) -> str:
        claim, required = self._settings.claim, self._settings.require
        verification = ["email_verified"] if claim == "email" else []
        claims = await self._client.claims_of(code, attempt, [claim, *verification, *required])
        if not (isinstance(claims.get(claim), str | int) and (account := str(claims[claim]))):
            raise DeliveryFailed(f"OIDC gave no claim `{claim}`. Check `oidc.claim` and `oidc.scopes`.")
        if not all(_holds(claims.get(name), value) for name, value in required.items()):
            raise NotAdmitted("outsider", account)
        # Some providers write the word.
        if verification and not (claims.get("email_verified") is True or claims.get("email_verified") == "true"):
            raise NotAdmitted("unverified_email", account)
        return account

    def person_with(self, account: str, directory: Directory) -> Person | None:
        people = directory.index(self._by_account).get(self._settings.normalised(account), [])
        return people[0] if len(people) == 1 else None

    def _by_account(self, directory: Directory) -> dict[str, list[Person]]:
        return self._settings.people_by_account(directory)

    async def check(self, redirect_uri: str) -> list[Finding]:
        return await check_client(self._client, redirect_uri, "the client's redirect URIs")


def _holds(claim: object, value: str) -> bool:
    return value in claim if isinstance(claim, list) else claim == value
