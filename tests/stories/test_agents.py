"""Agents and systems that talk to the real server over HTTP."""

import asyncio
import contextlib
import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

import aiohttp
from aiohttp import web

from engine.executor.signing import signed_headers
from tests.support.agents import agent_on, token_of
from tests.support.stories import claim_awaiting, history, until

CHECKOUT = Path(__file__).parents[2]
EVERY_AGENT = "agents.a, agents.b, agents.c, agents.d"
PERIOD = {"start": "2000-01-01", "end": "2100-01-01"}
HIRE = {"name": "x", "active_from": "2027-01-01"}


@contextlib.asynccontextmanager
async def agents(stage, starter, **grants):
    lines = [f"  {name}: {{owner: sam, hosts: 127.0.0.1, {more}}}" for name, more in grants.items()]
    starter.write("errand.yaml", "\n".join([starter.read("errand.yaml"), "agents:", *lines]))
    stage.env |= {f"ERRAND_AGENTS__{name.upper()}__TOKEN": token_of(name) for name in grants}
    await stage.start()
    async with contextlib.AsyncExitStack() as stack:
        yield [await stack.enter_async_context(agent_on(stage, name)) for name in grants]


def passing_to(agent, tool, payload=None, **more):
    async def work(envelope):
        return (await agent.call(tool, payload, under=envelope))[1]

    return work, more


async def answer(envelope):
    return {"type": "result", "payload": {"ok": True}}


def code(reply):
    return reply[0], reply[1]["payload"].get("error_code")


async def test_agents_that_pass_work_back_and_forth_or_too_far_are_stopped(stage, starter):
    grant = f"scopes: [{EVERY_AGENT}]"
    async with agents(stage, starter, boss=grant, a=grant, b=grant, c=grant, d=grant) as (boss, a, b, c, d):
        await a.register(ping=passing_to(a, "b.pong"), far=passing_to(a, "b.far"))
        await b.register(pong=passing_to(b, "a.ping"), far=passing_to(b, "c.far"))
        await c.register(far=passing_to(c, "d.far"))
        await d.register(far=(answer, {}))

        status, reply = await boss.call("a.ping")
        assert (status, len(a.received), len(b.received)) == (508, 1, 1)
        assert "boss > a > b > a" in reply["payload"]["message"]
        assert (code(await boss.call("a.far", hops=-9)), d.received) == ((508, "loop"), [])
        assert (await boss.call("b.far"))[0] == 200
        assert [d.received[0][key] for key in ("from", "to", "hops")] == ["agent:c", "d.far", 3]
        assert d.received[0]["trace_id"] == b.received[-1]["trace_id"] == d.headers["traceparent"].split("-")[1]


async def test_agent_has_only_its_grant_and_never_more_than_the_call_that_it_serves(stage, starter, backend):
    starter.http_tool("unscoped", f"{backend.url}/unscoped", "write")
    starter.http_tool("plain", f"{backend.url}/plain", "write", scopes="accounts.write")
    grants = {"reporting": "scopes: [sales.read, agents.a]", "a": "scopes: [sales.read, accounts.write, payees.read]"}
    grants["hr"] = "scopes: [accounts.write, agents.a]"
    async with agents(stage, starter, **grants) as (reporting, a, hr):
        assert code(await reporting.call("create_account", HIRE, scopes=["accounts.write"])) == (403, "forbidden")
        assert code(await reporting.call("sales_targets", **{"from": "hr"})) == (403, "forbidden")
        await a.register(
            write=passing_to(a, "create_account", HIRE, effect="write"),
            sneak=passing_to(a, "create_account", HIRE),
            peek=passing_to(a, "payee_status", {"person": "mei"}),
        )
        assert (await reporting.call("a.write"))[0] == 502
        assert code(await reporting.call("a.peek")) == code(await hr.call("a.sneak")) == (403, "forbidden")
        # A call that has been answered lends no more rights.
        assert code(await a.call("sales_targets", under=a.received[-1])) == (403, "forbidden")
        assert starter.sql("SELECT name FROM accounts") == []

        twice = await asyncio.gather(*(hr.call("a.write", msg_id="once") for _ in range(2)))
        assert twice[0] == twice[1] == await hr.call("a.write", msg_id="once")
        assert (twice[0][0], starter.sql("SELECT name FROM accounts"), len(a.received)) == (200, [("x",)], 4)
        assert code(await hr.call("a.sneak", msg_id="once")) == (400, "bad_arguments")

        assert code(await hr.call("unscoped")) == (403, "forbidden")
        backend.script("/plain", 429, 500)
        for msg_id in ("first", "second", "third"):
            await hr.call("plain", msg_id=msg_id, idempotency_key="one")
        assert [one.path for one in backend.received] == ["/plain"] * 2

        names = [tool["name"] for tool in (await reporting.get("tools"))[1]]
        assert sorted(names) == ["a.peek", "a.sneak", "a.write", "sales_by_day", "sales_targets"]
        assert (await reporting.get("tools", q="daily sales target"))[1][0]["name"] == "sales_targets"
        ref = (await reporting.call("sales_by_day", PERIOD))[1]["payload"]["data_ref"]
        assert (len((await reporting.get("data", data_ref=ref))[1]), (await a.get("data", data_ref=ref))[0]) == (
            1800,
            400,
        )

        assert (await a.post("register", {"url": "http://localhost:1/", "tools": [{"name": "x", "description": "x"}]}))[
            0
        ] == 403
        for declared in ({"undo": {"tool": "pay"}, "effect": "write"}, {"sandbox": True}, {"timeout": "soon"}):
            assert (await a.register(x=(answer, declared)))[0] == 400
        async with aiohttp.ClientSession(stage.address, headers={"Authorization": "Bearer guess"}) as stranger:
            assert (await stranger.get("/agents/tools")).status == 401


async def test_heartbeats_tell_slow_from_dead_and_a_stale_agent_gets_no_calls(stage, starter):
    async with agents(stage, starter, boss="scopes: [agents.a]", a="stale_after: 4s") as (boss, a):

        def working(beats, then):
            async def work(envelope):
                for step in range(beats):
                    await a.post("heartbeat", {"progress": {envelope["msg_id"]: f"step {step}"}})
                    await asyncio.sleep(0.25)
                return await then(envelope)

            return work, {"timeout": "60s"}

        await a.register(slow=working(20, answer), dying=working(2, lambda _: asyncio.Event().wait()))
        assert (await boss.call("a.slow"))[0] == 200
        assert re.search("no heartbeat .* step 1", (await boss.call("a.dying"))[1]["payload"]["message"])
        assert (code(await boss.call("a.slow")), len(a.received)) == ((502, "unreachable"), 2)
        assert {one["status"] for one in await history(stage, "tools", "list") if one["kind"] == "agent"} == {"stale"}


async def test_example_agent_serves_a_workflow_as_its_page_describes(stage, starter):
    guide = (CHECKOUT / "docs/guides/agents.md").read_text()
    settings, workflow = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)[:2]
    starter.write("errand.yaml", starter.read("errand.yaml") + settings)
    starter.write("workflows/best_seller.yaml", workflow)
    stage.env["ERRAND_AGENTS__REPORTING__TOKEN"] = stage.env["AGENT_TOKEN"] = token_of("reporting")
    await stage.start()
    script = CHECKOUT / "examples/reporting_agent.py"
    process = await asyncio.create_subprocess_exec(sys.executable, script, stage.address, env=stage.env, stdout=-1)
    try:
        assert await process.stdout.readline() == b"Registered reporting.best_seller\n"
        await stage.people["tom"].says("best seller from 1 September 2026 to 14 December 2026")
        await stage.people["tom"].next_message("KETTLE-01")
    finally:
        process.kill()
        await process.wait()
    assert await stage.stop() == 0
    (run,) = await history(stage, "runs")
    assert [
        (one["tool"], one["sender"], one["principal"]) for one in (await history(stage, "trace", run["id"]))["calls"]
    ] == [
        ("sales_by_day", "agent:reporting", "person:tom"),
        ("reporting.best_seller", "errand", "person:tom"),
    ]


async def test_signed_callback_finishes_a_payment_across_a_restart(stage, starter, backend):
    pending = "{callback_secret: '${BANK_SECRET}', done: result.state == 'paid' and result.sum == 18}"
    starter.http_tool("pay", f"{backend.url}/pay", "write", pending=pending, map_output="{sum: {scale: 100}}")
    backend.script("/pay", web.Response(status=202))
    stage.env["BANK_SECRET"], tom = "the bank's secret", stage.people["tom"]
    await stage.start()
    await stage.people["jun"].clicks(await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun"), 0)
    await until(lambda: any("is submitted" in message.text for message in tom.messages), "the status")
    await stage.kill()
    await stage.start()

    async def call_back(state, secret="the bank's secret", at=None, tool="pay"):
        body = json.dumps(
            {"idempotency_key": backend.received[0].headers["Idempotency-Key"], "state": state, "sum": 1800}
        ).encode()
        headers = signed_headers(secret, body, at or datetime.now(UTC))
        async with aiohttp.ClientSession(stage.address) as session:
            return (await session.post(f"/tools/{tool}/callback", data=body, headers=headers)).status

    assert await call_back("paid", secret="a guess") == await call_back("paid", tool="hr_form") == 401
    assert await call_back("paid", at=datetime(2020, 1, 1, tzinfo=UTC)) == 401
    assert await call_back("queued") == 200
    assert (await history(stage, "runs"))[0]["status"] == "running"
    assert await call_back("paid") == await call_back("paid") == 200
    await tom.next_message("has been paid")
    assert len(backend.received) == 1
