"""Trying a provider's discovery document, keys, client and redirect address, without signing anyone in."""

import secrets
from contextlib import suppress

from yarl import URL

from adapters.findings import Finding, Verdict, verdict_of
from adapters.oidc.client import ALGORITHMS, OidcClient
from adapters.sign_in import Attempt, BadCode


async def check_client(client: OidcClient, redirect_uri: str, where: str) -> list[Finding]:
    """`where` is the place at the provider in which redirect addresses are listed."""
    discovery = (await verdict_of(_discovery(client))).on(f"{client.title} sign-in discovery")
    if discovery.status == "failed":
        return [discovery]
    attempt = Attempt(redirect_uri, secrets.token_hex(16), secrets.token_hex(16), secrets.token_hex(32))
    return [
        discovery,
        (await verdict_of(_credentials(client, attempt))).on(f"{client.title} sign-in client"),
        (await verdict_of(_redirect(client, attempt, where))).on(f"{client.title} sign-in redirect"),
    ]


async def _discovery(client: OidcClient) -> Verdict:
    found = await client.discover()
    if set(ALGORITHMS).isdisjoint(found.id_token_signing_alg_values_supported):
        return Verdict("failed", "Its ID tokens are signed in no way that Errand accepts.", "Have it use RS256.")
    await client.keys()
    return Verdict("ok", f"{found.issuer} publishes its addresses and keys.")


async def _credentials(client: OidcClient, attempt: Attempt) -> Verdict:
    with suppress(BadCode):
        await client.exchange("errand-doctor", attempt)
        return Verdict("failed", "It accepts a made-up code.", "Use a provider that checks who signs in.")
    return Verdict("ok", "It refuses a made-up code, and not the client's id or secret.")


async def _redirect(client: OidcClient, attempt: Attempt, where: str) -> Verdict:
    """Told not to prompt, a provider sends a stranger straight back, but only to an address that it has listed."""
    url, address = await client.authorization_url(attempt, prompt="none"), attempt.redirect_uri
    async with client.session() as session:
        response = await session.request("GET", url, withhold_token=True)
    fix, sent_to = f"Add {address} to {where}.", response.headers.get("Location", "")
    if sent_to.startswith(f"{address}?"):
        error = URL(sent_to).query.get("error")
        if error in ("invalid_scope", "unauthorized_client", "unsupported_response_type"):
            fix = f"Allow the client the authorization code flow, and the scopes {' '.join(client.scopes)}."
            return Verdict("failed", f"It refuses the request with {error}.", fix)
        return Verdict("ok", f"It sends people back to {address}.")
    if response.status_code == 400:
        return Verdict("failed", f"It refuses the client, or to send people back to {address}.", fix)
    return Verdict("untested", "Only signing in can show whether it sends people back.", f"{fix} Then sign in.")
