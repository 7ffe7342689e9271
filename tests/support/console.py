"""The console over plain HTTP, as one person's browser."""

import contextlib
import html
import re

import aiohttp

from tests.support.stories import PATIENCE


class Page:
    def __init__(self, response, body):
        self.status, self.headers, self.url, self.body = response.status, response.headers, response.url, body
        self.html = body.decode(errors="replace")
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    def field(self, name):
        return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', self.html)[1])


class Tab:
    def __init__(self, session):
        self.session, self.token = session, ""

    async def get(self, path):
        async with self.session.get(f"/console{path}") as response:
            return Page(response, await response.read())

    async def post(self, path, headers=None, **form):
        async with self.session.post(f"/console{path}", data={"token": self.token} | form, headers=headers) as response:
            return Page(response, await response.read())


async def link_of(stage, person):
    await stage.people[person].says("console")
    message = await stage.people[person].next_message("/console/login/", PATIENCE)
    return re.search(r"/console(/login/\w+)", message.text)[1]


@contextlib.asynccontextmanager
async def tabs(stage):
    """Gives a way to open one for anyone, or for a stranger."""
    async with contextlib.AsyncExitStack() as stack:

        async def tab_of(person=None):
            session = aiohttp.ClientSession(stage.address, cookie_jar=aiohttp.CookieJar(unsafe=True))
            tab = Tab(await stack.enter_async_context(session))
            if person:
                tab.token = (await tab.post(await link_of(stage, person))).field("token")
            return tab

        yield tab_of
