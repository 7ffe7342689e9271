"""With each part broken in turn, the operator's home says so, and afterwards that all is well again."""

import asyncio
import contextlib
import re
import resource
from datetime import timedelta

from bot.console.operations.routes import ROUTES
from tests.support.console import tabs
from tests.support.crowd import Cluster
from tests.support.office import NOW
from tests.support.postgres import Postgres
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken

WELL = "All is well."
MARKUP = "<img src=x>"


async def shows(tab, words):
    """Waits for them above the history, which goes on naming what is over."""
    for _ in range(PATIENCE * 4):
        page = await tab.get("/status")
        assert page.status != 500
        if words in page.text.partition("Each part")[0]:
            return page
        await asyncio.sleep(0.25)
    raise AssertionError(f"Waited in vain for {words!r} in: {page.text}")


def to_do(page):
    return re.findall(r"<h3>(.*?) <span", page.html)


def history_of(page):
    return page.text.partition("Problems in the last day")[2]


@contextlib.contextmanager
def full_disk(stage):
    """No file of the server's can be written past this size, and one page of the database is larger."""
    before = resource.prlimit(stage.server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(stage.server.pid, resource.RLIMIT_FSIZE, (4096, before[1]))
    yield
    resource.prlimit(stage.server.pid, resource.RLIMIT_FSIZE, before)


async def test_messengers_by_callbacks_the_disk_and_the_workspace_are_broken_in_turn(stage, starter, tab_of):
    starter.without_reports()
    await stage.start(NOW)
    sam, tom, mei = await tab_of("sam"), await tab_of("tom"), stage.people["mei"]
    await shows(sam, WELL)

    with full_disk(stage):
        refused = await mei.says("帮助")
        page = await shows(sam, "The database cannot be reached or written")
        assert (refused.acknowledged, page.status, "disk I/O error" in page.text) == (False, 200, True)
        async with sam.session.get("/readyz") as ready:
            assert (ready.status, (await ready.json())["database"]) == (503, "unavailable")
        answer = await sam.post("/deliveries/seen")
        assert (answer.status, "not saved yet" in answer.text) == (503, True)
    await mei.next_message("我可以办理", PATIENCE)
    await shows(sam, WELL)

    stage.wecom.ip_is_trusted = False
    await mei.says("帮助")
    assert "trusted IPs" in (await shows(sam, "WeCom is not working")).text
    assert "林梅 wecom Message queued" in (await sam.get("/deliveries")).text
    stage.wecom.ip_is_trusted = True
    await shows(sam, WELL)

    line = starter.edit("workflows/expense.yaml", "tool: pay\n", f'tool: "{MARKUP}"\n')
    page = await shows(sam, f"workflows/expense.yaml:{line}")
    assert MARKUP not in page.html
    stage.slack.revoke_tokens()
    await stage.people["tom"].says("help")
    page = await shows(sam, "Slack is not working")
    assert to_do(page)[:2] == ["Slack is not working", "An edit to the workspace has errors"]
    assert to_do(page)[2].startswith("Messages wait to be sent")
    for path in ("", "/runs", "/workflows", "/tools", "/runs/aaaaaaaaaa"):
        assert "Slack is not working. Other problems: 2." in (await sam.get(path)).text, path
    assert "Slack is not working" not in (await tom.get("")).text
    stage.slack.restore_tokens()
    starter.edit("workflows/expense.yaml", f'tool: "{MARKUP}"\n', "tool: pay\n")
    await shows(sam, WELL)
    assert "See what to do" not in (await sam.get("/tools")).text

    for platform, person, name in [(stage.slack, "tom", "Slack"), (stage.wecom, "mei", "WeCom")]:
        for _ in range(3):
            await platform.send_event({"type": "app_home_opened"}, signed=False)
        await shows(sam, f"Callbacks from {name} are being refused")
        async with sam.session.get("/readyz") as ready:
            assert ready.status == 200
        await stage.people[person].says("help")
        await shows(sam, WELL)

    stage.env["ERRAND_HTTP__PORT"] = stage.address.rpartition(":")[2]
    await stage.stop()
    await stage.start(NOW + timedelta(hours=3))
    history = history_of(await shows(sam, WELL))
    for words in ("The database cannot", "WeCom is not", "An edit to", "Slack is not", "No server was running"):
        assert words in history
    assert "until now" not in history


async def test_sockets_are_broken_in_turn(socket_stage, starter):
    stage = socket_stage
    starter.without_reports()
    stage.env["ERRAND_WECOM__BOT_RETAKE_AFTER"] = "2s"
    await stage.start(NOW)
    async with tabs(stage) as tab_of:
        sam = await tab_of("sam")
        await shows(sam, WELL)
        owner = await tab_of("priya")
        for route in ROUTES:
            page = await (owner.post(route.path, action="pause") if route.method == "POST" else owner.get(route.path))
            assert page.status == 403, route.path

        stage.slack.faults.refuse("apps.connections.open", "invalid_auth")
        await stage.slack.drop_sockets()
        page = await shows(sam, "ERRAND_SLACK__APP_TOKEN")
        assert to_do(page) == ["Slack (socket) is not working"]
        stage.slack.faults.clear()
        await shows(sam, WELL)

        await stage.wecom.bot.take_over()
        assert to_do(await shows(sam, "another program has connected")) == ["WeCom (bot) is not working"]
        await shows(sam, WELL)


async def test_failed_calls_messages_and_reports_are_shown_with_their_reasons(stage, starter, backend, tab_of):
    await stage.start(NOW - timedelta(hours=2))
    await stage.stop()
    stage.slack.channel_settings("C0SALES01").is_archived = True
    starter.sql("ALTER TABLE service_calls RENAME TO gone")
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", 403)
    starter.sql("ALTER TABLE sales RENAME TO sold")
    await stage.start(NOW)
    await click_until_taken(stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
    await stage.people["sam"].next_card(PATIENCE)
    sam = await tab_of("sam")
    await shows(sam, "The latest “Daily sales” lacks data")
    await shows(sam, "sales_london: Slack refused: is_archived")
    await shows(sam, "The alert service-health/errors cannot be checked")
    await shows(sam, "Messages did not arrive")
    assert "Mark as seen" not in (await sam.post("/deliveries/seen")).text
    await shows(sam, "The last call to the tool “pay” failed")

    tools = (await sam.get("/tools")).text
    assert re.search(r"last call failed \S+ \S+ \w+ \(http_403\) \w+ ×1 Causes 1 0%", tools), tools
    assert "The likely cause: the system's data is not" in (await sam.get("/reports")).text


async def test_any_worker_speaks_for_all(stage, starter):
    starter.without_reports()
    with Postgres() as postgres:
        stage.env |= {"ERRAND_DATABASE_URL": postgres.new_database(), "ERRAND_WORKERS__DEAD_AFTER": "6s"}
        async with Cluster(stage) as cluster, tabs(stage) as tab_of:
            cluster.only(first := await cluster.add())
            sam = await tab_of("sam")
            stage.env["ERRAND_SLACK__BOT_TOKEN"] = "xoxb-wrong"
            second = await cluster.add()
            name = cluster.workers[second].removeprefix("http://")
            page = await shows(sam, "Slack is not working")
            assert re.search(rf"Only on these workers: \S+ \({name}\) Mend", page.text)
            async with sam.session.get("/readyz") as ready:
                assert ready.status == 200
            assert [(await sam.get(f"/{path}")).status for path in ("tools", "causes", "unclear")] == [200] * 3

            await cluster.kill(second)
            assert to_do(await shows(sam, "A worker has died")) == [
                "A worker has died, or is cut off from the database"
            ]
            postgres.stop()
            page = await sam.get("/status")
            assert (page.status, "The database cannot be reached" in page.text) == (503, True)
            postgres.start()
            assert first.returncode is None
            assert "The database cannot be reached" in history_of(await shows(sam, "A worker has died"))
