import json
import socket
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from slack_sdk.web.async_client import AsyncWebClient

from adapters.emulators import FeishuEmulator, SlackEmulator, WeComEmulator
from tests.support.feishu_client import FeishuClient


@pytest.fixture
def png():
    return b"\x89PNG\r\n\x1a\n" + b"pixels"


@pytest.fixture
async def bot():
    """Stands in for a bot: records each request, and answers with `bot.answer`."""

    async def acknowledge(request):
        return web.Response()

    async def handle(request):
        received = SimpleNamespace(headers=request.headers, query=request.query, body=await request.text())
        bot.requests.append(received)
        return await bot.answer(received)

    bot = SimpleNamespace(requests=[], answer=acknowledge)
    application = web.Application()
    application.router.add_route("*", "/callback", handle)
    async with TestServer(application, host="127.0.0.1") as server:
        bot.url = str(server.make_url("/callback"))
        yield bot


@pytest.fixture
def dead_url():
    """A port that this test holds and nothing listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/callback"


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def slack(bot):
    async with SlackEmulator(retry_delays=[0], file_processing_seconds=0.5) as slack:
        slack.callback_url = bot.url
        slack.add_user("UOLIVER", "oliver")
        slack.add_user("UTOM", "tom")
        slack.add_channel("CSALES", "sales")
        yield slack


@pytest.fixture
def client(slack):
    env = slack.env
    client = AsyncWebClient(env["ERRAND_SLACK__BOT_TOKEN"], base_url=env["ERRAND_SLACK__API_URL"], retry_handlers=[])
    # The SDK picks up proxy variables, which would take these calls off loopback.
    client.proxy = None
    return client


@pytest.fixture
async def wecom(bot):
    async with WeComEmulator(retry_delays=[0]) as wecom:
        wecom.callback_url = bot.url
        wecom.add_user("Mei", "mei")
        wecom.add_user("jun", "jun")
        wecom.add_group("sales-key", "sales")
        yield wecom


class WeComClient:
    def __init__(self, env, http):
        self.env = {name.removeprefix("ERRAND_WECOM__"): value for name, value in env.items()}
        self.http = http
        self.token = None

    async def log_in(self, **overrides):
        query = {"corpid": self.env["CORP_ID"], "corpsecret": self.env["SECRET"], **overrides}
        async with self.http.get(self.env["API_URL"] + "gettoken", params=query) as response:
            reply = await response.json()
        self.token = reply.get("access_token", "")
        return reply

    async def post(self, method, data, **query):
        async with self.http.post(self.env["API_URL"] + method, params=query, data=data) as response:
            response.raise_for_status()
            return await response.json()

    async def call(self, method, **body):
        data = json.dumps({"agentid": int(self.env["AGENT_ID"]), **body}, ensure_ascii=False)
        return await self.post(method, data, access_token=self.token)

    async def send(self, msgtype, body, touser="mei", **extra):
        return await self.call("message/send", touser=touser, msgtype=msgtype, **{msgtype: body}, **extra)

    async def update(self, code, **change):
        return await self.call("message/update_template_card", response_code=code, **change)

    async def push(self, msgtype, body, key="sales-key"):
        data = json.dumps({"msgtype": msgtype, msgtype: body}, ensure_ascii=False)
        return await self.post("webhook/send", data, key=key)

    async def upload(self, kind, name, data, *, key=None, quote_fields=False):
        form = aiohttp.FormData(quote_fields=quote_fields)
        form.add_field("media", data, filename=name)
        if key:
            return await self.post("webhook/upload_media", form, key=key, type=kind)
        return await self.post("media/upload", form, access_token=self.token, type=kind)


@pytest.fixture
async def api(wecom, http):
    api = WeComClient(wecom.env, http)
    await api.log_in()
    return api


@pytest.fixture
async def feishu(bot):
    async with FeishuEmulator(rate_limits=False, retry_delays=[0]) as feishu:
        feishu.callback_url = bot.url
        feishu.add_user("ou_mei", "Mei")
        feishu.add_user("ou_jun", "Jun")
        yield feishu


@pytest.fixture
async def lark(feishu, http):
    client = FeishuClient(feishu, http)
    await client.log_in()
    return client
