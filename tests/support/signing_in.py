"""A real OpenID Connect provider, and a browser's way through any provider's pages over plain HTTP."""

import asyncio
import contextlib
import html
import json
import os
import re
from pathlib import Path

import aiohttp
from yarl import URL

from tests.support.console import Page
from tests.support.programs import missing, program

SCRIPT = Path(__file__).with_name("oidc_server.mjs")
# With characters that must be escaped in a Basic header.
SECRET = "s3cret+/=:%of the client"


@contextlib.asynccontextmanager
async def oidc_server(redirect_uri, accounts):
    """`accounts` gives each login's claims. Gives the settings that point Errand at it."""
    node = program(os.environ.get("NODE", "node"), "Node.js")
    if not (SCRIPT.parents[2] / ".oidc/node_modules/oidc-provider").exists():
        missing("oidc-provider is not installed: run `make install-oidc`")
    client = {"client_id": "errand", "client_secret": SECRET, "redirect_uris": [redirect_uri]}
    setup = json.dumps({"client": client, "accounts": accounts})
    server = await asyncio.create_subprocess_exec(node, SCRIPT, setup, stdout=asyncio.subprocess.PIPE)
    try:
        issuer = (await server.stdout.readline()).decode().strip()
        assert issuer.startswith("http://127.0.0.1:"), "The provider did not start."
        yield {"ERRAND_OIDC__ISSUER": issuer, "ERRAND_OIDC__CLIENT_ID": "errand", "ERRAND_OIDC__CLIENT_SECRET": SECRET}
    finally:
        server.kill()
        await server.wait()


class Browser:
    """It follows redirects and refreshes, and holds back at Errand's callback if it is asked to."""

    def __init__(self, user_agent="Mozilla/5.0"):
        self.session = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False), headers={"User-Agent": user_agent}
        )

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        await self.session.close()

    async def request(self, url, form=None, **options):
        url, method = URL(str(url), encoded=True), "GET" if form is None else "POST"
        assert url.host in ("127.0.0.1", "localhost")
        async with self.session.request(method, url, data=form, allow_redirects=False, **options) as response:
            return Page(response, await response.read())

    async def open(self, url, form=None, *, hold_back=False):
        """Gives the last page, or with `hold_back` the callback's address."""
        while not (hold_back and "/callback?" in str(url)):
            page, form = await self.request(url, form), None
            refresh = re.search(r'http-equiv="refresh" content="0; url=([^"]*)"', page.html)
            if not (onward := html.unescape(refresh[1]) if refresh else page.headers.get("Location")):
                return page
            url = page.url.join(URL(onward, encoded=True))
        return URL(str(url), encoded=True)

    async def click(self, page, words, **options):
        return await self.open(link_on(page, words), **options)

    async def log_in(self, page, login, **options):
        """On the pages of `oidc_server`."""
        consent = await self.open(page.url, {"prompt": "login", "login": login, "password": "any"})
        return await self.open(consent.url, {"prompt": "consent"}, **options)


def link_on(page, words):
    found = re.search(rf'href="([^"]*)"[^>]*>[^<]*{words}', page.html)
    assert found, page.text
    return html.unescape(found[1])
