"""Sign in with Slack, which is OpenID Connect with claims of its own."""

from adapters.findings import Finding
from adapters.oidc.client import OidcClient
from adapters.oidc.doctor import check_client
from adapters.sign_in import Attempt, IdentityProvider, NotAdmitted
from adapters.slack.api import SlackApi
from adapters.slack.channel import look_up_membership
from adapters.slack.manifest import SIGN_IN_SCOPES
from config.text import Text

_USER, _TEAM = "https://slack.com/user_id", "https://slack.com/team_id"


class SlackSignIn(IdentityProvider):
    name, title = "slack", Text.same("Slack")

    def __init__(self, api: SlackApi) -> None:
        self._api, settings = api, api.settings
        self._client = OidcClient(
            "Slack",
            settings.variable(),
            settings.issuer,
            settings.client_id,
            settings.client_secret,
            SIGN_IN_SCOPES,
            settings.proxy,
            bad_code_errors=("invalid_code", "code_already_used", "invalid_grant"),
        )

    async def authorization_url(self, attempt: Attempt) -> str:
        # The team only spares people choosing their workspace. They can still pick another.
        return await self._client.authorization_url(attempt, team=(await self._api.installation())["team_id"])

    async def account_of(self, code: str, attempt: Attempt) -> str:
        claims, home = await self._client.claims_of(code, attempt), await self._api.installation()
        account = str(claims.get(_USER) or claims["sub"])
        # In a Grid organisation another workspace may be ours too, which the look-up tells.
        if claims.get(_TEAM) != home["team_id"] and not home["enterprise_id"]:
            raise NotAdmitted("outsider", account)
        if not await look_up_membership(self._api, account):
            raise NotAdmitted("not_a_member", account)
        return account

    async def check(self, redirect_uri: str) -> list[Finding]:
        return await check_client(self._client, redirect_uri, "the Redirect URLs under OAuth & Permissions")
