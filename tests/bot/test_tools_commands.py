import asyncio
import json

import pytest


async def run(starter, *arguments):
    done = await asyncio.to_thread(starter.errand, "tools", *arguments, "--json")
    return done.returncode, json.loads(done.stdout)


async def test_call_uses_the_persons_own_scopes_only_reads_and_is_logged(starter):
    async def call(tool, who):
        status, result = await run(starter, "call", tool, "--args", '{"person": "mei"}', "--as", who)
        return status, result["status"], result["error_code"], result["diagnosis"]["root_cause"]

    starter.edit("errand.yaml", "finance: [budgets", "finance: [payments.write, budgets")
    assert await call("payee_status", "wei") == (0, "success", None, "none")
    assert await call("payee_status", "tom") == await call("pay", "wei") == (1, "error", "forbidden", "missing_scope")
    log, listed = (await run(starter, "log"))[1], (await run(starter, "list", "--as", "wei"))[1]
    assert [(one["sender"], one["error_code"]) for one in log[1:]] == [
        ("person:tom", "forbidden"),
        ("person:wei", None),
    ]
    assert {one["name"]: one["health"]["calls"] for one in listed if one["name"].startswith("pay")} == {
        "pay": 0,
        "payee_status": 1,
    }
    assert starter.errand("tools", "call", "pay", "--args", "[", "--as", "wei").returncode == 2


async def test_starter_passes_and_no_write_is_sent(starter, backend):
    starter.http_tool("order", f"{backend.url}/order", "write", examples="[{args: {sku: A}}]")
    status, report = await run(starter, "test")
    assert (status, backend.received, starter.payments) == (0, [], [])
    found = {one["subject"]: one["status"] for one in report["findings"]}
    assert (found["sales_by_day speed"], found["order timeout"], found["order empty reply"]) == ("ok", "ok", "warning")


async def slowly():
    await asyncio.sleep(0.05)
    return {"ok": True}


@pytest.mark.parametrize(
    ("answers", "budget", "failed"),
    [
        ([{"ok": False}], "9s", "stock example 1"),
        ([{"ok": True}, slowly], "10ms", "stock speed"),
        ([{"ok": True}] * 3 + [400, 500], "9s", "stock bad inputs"),
    ],
)
async def test_wrong_slow_or_brittle_tool_fails(starter, backend, answers, budget, failed):
    starter.http_tool("stock", f"{backend.url}/stock", examples="[{args: {sku: A}, expect: result.ok}]")
    backend.script("/stock", *answers)
    status, report = await run(starter, "test", "stock", "--times", "2", "--p99", budget)
    assert (status, [one["subject"] for one in report["findings"] if one["status"] == "failed"]) == (1, [failed])
