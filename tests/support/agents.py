"""An agent on loopback, whose tools a test writes as functions."""

import contextlib

import aiohttp
from aiohttp import web


def token_of(name):
    return f"token-of-the-agent-{name}"


class Agent:
    def __init__(self, name, errand):
        self.name, self.errand, self.received, self._tools = name, errand, [], {}

    async def register(self, **tools):
        """Each is a coroutine function that takes the envelope and gives the reply, with what it declares."""
        self._tools = {f"{self.name}.{name}": work for name, (work, _) in tools.items()}
        specs = [{"name": name, "description": name, "effect": "read"} | more for name, (_, more) in tools.items()]
        return await self.post("register", {"url": self.url, "tools": specs})

    async def post(self, what, body):
        async with self.errand.post(f"/agents/{what}", json=body) as response:
            return response.status, await response.json()

    async def get(self, what, **query):
        async with self.errand.get(f"/agents/{what}", params=query) as response:
            return response.status, await response.json()

    async def call(self, to, payload=None, *, under=None, **more):
        self._sent = getattr(self, "_sent", 0) + 1
        envelope = {"msg_id": str(self._sent), "to": to, "payload": payload or {}, "parent": under and under["msg_id"]}
        return await self.post("call", envelope | more)

    async def take(self, request):
        self.received.append(envelope := await request.json())
        self.headers = request.headers
        return web.json_response(await self._tools[envelope["to"]](envelope))


@contextlib.asynccontextmanager
async def agent_on(stage, name):
    headers = {"Authorization": f"Bearer {token_of(name)}"}
    async with aiohttp.ClientSession(stage.address, headers=headers) as errand:
        agent = Agent(name, errand)
        runner = web.ServerRunner(web.Server(agent.take), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        agent.url = f"http://127.0.0.1:{runner.addresses[0][1]}/"
        try:
            yield agent
        finally:
            await runner.cleanup()
