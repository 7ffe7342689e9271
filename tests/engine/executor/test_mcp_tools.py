import asyncio
import json
import logging
import os
import signal
import sys
from decimal import Decimal

import pytest
from starlette.responses import Response

from bot.cli.commands.tools_import_mcp import import_mcp
from bot.cli.doctor.hosts import check_tools
from bot.cli.output import CommandFailed, WrongUsage
from config.problems import WorkspaceError
from config.workspace import read_workspace
from engine.executor.kinds.mcp import sessions as mcp_sessions
from tests.support.calling import TRACE_ID, calling
from tests.support.mcp_server import COMMAND, HttpServer
from tests.support.postgres import free_port


def mcp_tool(files, name, server, **more):
    keys = {"name": name, "description": "d", "kind": "mcp", "timeout": "60s"} | server | more
    files.write(f"tools/{name}.yaml", "\n".join(f"{key}: {value}" for key, value in keys.items()))


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.fixture
async def http():
    async with HttpServer() as server:
        yield server


@pytest.fixture(params=["stdio", "http", "http with sessions", "http with JSON replies"])
async def server(request):
    if request.param == "stdio":
        yield {"command": COMMAND}
        return
    async with HttpServer(legacy="sessions" in request.param, json_response="JSON" in request.param) as running:
        yield {"url": running.url}


async def test_calls_share_a_session_that_outlives_their_tasks_timeouts_and_failures(starter, server):
    mcp_tool(starter, "stock", server, bind="{user: caller_email}", input="{required: [sku, user]}")
    mcp_tool(starter, "say", server, tool="text.say", effect="read")
    mcp_tool(starter, "stall", server, timeout="200ms")
    mcp_tool(starter, "fail", server)
    mcp_tool(starter, "fail_read", server, tool="fail", effect="read")
    mcp_tool(starter, "absent", server)
    async with calling(starter) as call:
        first = await asyncio.create_task(call("stock", sku="灯", price=Decimal("0.10"), user="tom@example.com"))
        meta = {"errand/caller": "mei", "errand/idempotency_key": "key-1", "trace": TRACE_ID}
        pid = first.data["pid"]
        assert first.data == {"sku": "灯", "price": Decimal("0.1"), "user": "mei@example.com", "meta": meta, "pid": pid}

        failures = await asyncio.gather(
            *map(call, ("stall", "fail", "fail_read", "absent")),
            call("say", texts=["x"], times=5_000_001),
            call("say", texts=["[" * 60 + "]" * 60]),
        )
        assert [(one.error_code, one.outcome_unknown) for one in failures] == [
            ("timeout", True),
            ("server_error", True),
            ("rejected", False),
            ("misconfigured", False),
            ("too_large", True),
            ("too_large", True),
        ]
        assert "hunter2" not in str(failures)

        said = [(await call("say", texts=texts)).data for texts in (['{"n": 1.50}'], ["1", "2"], ["a", "b"], [])]
        assert said == [{"n": Decimal("1.50")}, [1, 2], {"text": "a\nb"}, {"text": ""}]
        assert len((await call("say", texts=["x"], times=2_000_000)).data["text"]) == 2_000_000
        assert (await call("stock", sku="a")).data["pid"] == pid
    assert is_running(pid) == ("url" in server)


async def test_program_gets_only_its_own_variables_is_not_heard_and_is_restarted(starter, monkeypatch, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("ERRAND_LLM__API_KEY", "errands")
    monkeypatch.setenv("WAREHOUSE_TOKEN", "its own")
    for name in ("surroundings", "stock", "die"):
        mcp_tool(starter, name, {"command": COMMAND, "env": '{TOKEN: "${WAREHOUSE_TOKEN}", DEBUG: true}'})
    async with calling(starter) as call:
        seen = (await call("surroundings")).data
        assert (seen["folder"], seen["env"]["TOKEN"], seen["env"]["DEBUG"]) == (str(starter.root), "its own", "true")
        assert not {"ERRAND_LLM__API_KEY", "WAREHOUSE_TOKEN", "PYTEST_CURRENT_TEST"} & seen["env"].keys()

        os.kill(pid := (await call("stock", sku="a")).data["pid"], signal.SIGKILL)
        await until(lambda: not is_running(pid))
        await asyncio.sleep(0.05)
        assert (await call("stock", sku="a")).data["pid"] != pid
        died = await call("die")
        assert (died.error_code, died.outcome_unknown) == ("connection_lost", True)
    assert "hunter2" not in "".join(capfd.readouterr()) + caplog.text


async def test_program_that_never_answers_is_ended_on_closing(starter):
    starter.write("mute.py", "import os, sys\nopen('pid', 'w').write(str(os.getpid()))\nsys.stdin.read()")
    mcp_tool(starter, "mute", {"command": f"{sys.executable} mute.py"}, timeout="100ms")
    async with calling(starter) as call:
        assert (await call("mute")).error_code == "timeout"
        await until(lambda: (starter.root / "pid").exists() and starter.read("pid"))
    assert not is_running(int(starter.read("pid")))


@pytest.mark.parametrize("legacy", [False, True])
async def test_write_is_made_once_after_the_server_restarts(starter, legacy):
    server = await HttpServer(legacy=legacy).__aenter__()
    mcp_tool(starter, "stock", {"url": server.url})
    async with calling(starter) as call:
        await call("stock", sku="before")
        await server.__aexit__()
        down = await call("stock", sku="down")
        assert (down.error_code, down.outcome_unknown) == ("unreachable", False)
        async with server:
            assert (await call("stock", sku="after")).status == "success"
    assert server.calls == ["before", "after"]
    assert any("mcp-session-id" in headers for headers in server.headers) == legacy


async def test_idle_session_is_closed_and_opened_again(starter, monkeypatch):
    monkeypatch.setattr(mcp_sessions, "IDLE_SECONDS", 0.05)
    async with HttpServer(legacy=True) as server:
        mcp_tool(starter, "stock", {"url": server.url})
        async with calling(starter) as call:
            while len({headers.get("mcp-session-id") for headers in server.headers} - {None}) < 2:
                assert (await call("stock", sku="a")).status == "success"
                await asyncio.sleep(0.2)


async def test_headers_are_read_anew_and_follow_no_redirect_away(starter, http, backend, monkeypatch):
    mcp_tool(starter, "stock", {"url": http.url, "headers": '{Authorization: "Bearer ${TOKEN}"}'})
    async with calling(starter) as call:
        assert (await call("stock", sku="a")).error_code == "misconfigured"
        for token in ("old", "hunter2"):
            monkeypatch.setenv("TOKEN", token)
            await call("stock", sku="a")
            assert http.headers[-1]["authorization"] == f"Bearer {token}"
        results = []
        for status in (401, 429, 500, 307):
            headers = {"Location": backend.url, "Retry-After": "7", "Set-Cookie": "who=mei"}
            http.answer = Response(status_code=status, headers=headers)
            results.append(await call("stock", sku="a"))
    assert [(one.error_code, one.outcome_unknown) for one in results] == [
        ("unauthorized", False),
        ("rate_limited", False),
        ("server_error", True),
        ("server_error", True),
    ]
    assert (results[1].data["retry_after"], backend.received, "cookie" in http.headers[-1]) == (7, [], False)


async def test_call_that_was_never_sent_is_known_to_have_done_nothing(starter, http, monkeypatch):
    monkeypatch.setenv("ODD_URL", "hunter2")
    servers = {
        "closed": ({"url": f"http://127.0.0.1:{free_port()}/hunter2"}, "unreachable"),
        "elsewhere": ({"url": f"{http.url}/hunter2"}, "unreachable"),
        "plain": ({"url": http.url.replace("http:", "https:")}, "tls"),
        "odd": ({"url": '"${ODD_URL}"'}, "misconfigured"),
        "header": ({"url": http.url, "headers": "{Key: 密hunter2}"}, "misconfigured"),
        "missing": ({"command": "./hunter2"}, "misconfigured"),
        "quits": ({"command": f"{sys.executable} -c pass"}, "unreachable"),
        "stock": ({"url": http.url, "bind": "{user: caller_badge}"}, "forbidden"),
    }
    for name, (server, _) in servers.items():
        mcp_tool(starter, name, server)
    async with calling(starter) as call:
        results = {name: await call(name) for name in servers}
    assert {name: one.error_code for name, one in results.items()} == {name: one[1] for name, one in servers.items()}
    assert "hunter2" not in str(results)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "either a `command` or a `url`"),
        ({"command": "a", "headers": "{A: b}"}, "`headers` with `url`"),
        ({"command": 'a "b'}, "quote is not closed"),
        ({"command": "a", "env": '{KEY: "${ERRAND_MASTER_KEY}"}'}, "Errand's own settings"),
        ({"command": "a", "bind": "{user: email}"}, "does not supply `email`"),
        ({"url": "ftp://127.0.0.1"}, "not a web address"),
    ],
)
def test_mistake_in_the_file_is_named(starter, keys, said):
    mcp_tool(starter, "stock", keys)
    with pytest.raises(WorkspaceError, match=said):
        read_workspace(starter.root)


async def test_doctor_lists_and_calls_nothing(starter, http):
    mcp_tool(starter, "stock", {"url": http.url})
    mcp_tool(starter, "stok", {"url": http.url})
    mcp_tool(starter, "down", {"command": "./absent"})
    mcp_tool(starter, "unset", {"url": '"${WAREHOUSE_URL}"'})
    mcp_tool(starter, "off", {"url": '"${WAREHOUSE_URL}"'}, optional="true")
    findings = await check_tools(read_workspace(starter.root))
    found = {one.subject.removeprefix("Tool "): one for one in findings if one.subject.startswith("Tool ")}
    statuses = {"stock": "ok", "stok": "failed", "down": "failed", "unset": "failed", "off": "untested"}
    assert {name: one.status for name, one in found.items()} == statuses
    assert (found["stok"].fix, "tools/down.yaml" in found["down"].fix) == ("Did you mean `stock`?", True)
    assert http.calls == []


async def test_imported_tools_are_writes_that_work_and_replace_no_file(starter, http, monkeypatch, capsys):
    async def imported(**options):
        headers = {"Authorization": "Bearer ${TOKEN}"}
        await asyncio.to_thread(import_mcp, starter.root, url=http.url, headers=headers, as_json=True, **options)
        return json.loads(capsys.readouterr().out)

    with pytest.raises(CommandFailed, match="TOKEN is not set"):
        await imported()
    with pytest.raises(WrongUsage, match="either a `command` or a `url`"):
        await imported(command="a")
    monkeypatch.setenv("TOKEN", "hunter2")
    first = await imported()
    assert (len(first["written"]), first["skipped"]) == (6, [])
    stock = read_workspace(starter.root).definitions.tools["stock"]
    assert (stock.effect, stock.description, stock.required_args) == ("write", "Stock level of a SKU: 库存", {"sku"})
    assert (stock.input["properties"]["price"]["minimum"], stock.output["type"]) == (Decimal("1e-7"), "object")
    assert "hunter2" not in starter.read("tools/stock.yaml")
    assert ["only reads" in starter.read(f"tools/{name}.yaml") for name in ("stock", "fail")] == [True, False]
    async with calling(starter) as call:
        assert (await call("text_say", texts=["hello"])).error_code == "forbidden"
        assert (await call("text_say", first["scopes"], texts=["hello"])).data == {"text": "hello"}

    starter.edit("tools/stock.yaml", "effect: write", "effect: read")
    assert ((await imported())["written"], "effect: read" in starter.read("tools/stock.yaml")) == ([], True)
    assert await imported(force=True) == first | {"notes": {"tools/stock.yaml": ["kept from the earlier file: effect"]}}
    assert read_workspace(starter.root).definitions.tools["stock"].effect == "read"
    assert (await imported(force=True, names=["STO*"]))["written"] == ["tools/stock.yaml"]
