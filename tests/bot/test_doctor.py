import asyncio
import base64
import json
from collections import Counter

import pytest
from filelock import FileLock

from adapters import findings
from bot.cli.doctor.command import run_doctor
from config.workspace import read_settings
from engine.state.store import Store
from tests.support.forked import ForkedStage, errand
from tests.support.office import NOW
from tests.support.postgres import free_port
from tests.support.stories import command

WEBHOOK = "ERRAND_GROUPS__SALES_SHENZHEN__WECOM_WEBHOOK"
SECRET_ENDINGS = ("TOKEN", "SECRET", "_KEY", "WEBHOOK")


class Results(dict):
    """Each finding as one line, by its subject. A person's is their id."""

    def having(self, status):
        return {subject for subject, line in self.items() if line.startswith(status)}


@pytest.fixture
async def stage(starter):
    """Slack over HTTP, and WeCom's app."""
    async with ForkedStage(starter.root) as opened:
        opened.env["ERRAND_WECOM__BOT_URL"] = opened.wecom.bot.url
        yield opened


@pytest.fixture
async def sockets(starter):
    """Socket Mode, and the smart bot."""
    async with ForkedStage(starter.root, sockets=True) as opened:
        yield opened


@pytest.fixture
def doctor(monkeypatch, capsys):
    """The command in this process, which saves each test the seconds that its imports take."""

    async def run(stage, *, as_json=True, connect_bot=True, **settings):
        env = stage.env | settings
        with monkeypatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            ok = await run_doctor(stage.root, as_json=as_json, connect_bot=connect_bot)
        printed = "".join(capsys.readouterr())
        secrets = [value for name, value in env.items() if name.startswith("ERRAND_") and name.endswith(SECRET_ENDINGS)]
        assert [secret for secret in [*secrets, "hunter2"] if secret and secret in printed] == []
        if not as_json:
            return printed
        results = Results(
            (one["subject"].partition(" (")[0], f"{one['status']}: {one['message']} {one['fix']}".strip())
            for one in json.loads(printed)["findings"]
        )
        assert ok == json.loads(printed)["ok"] == (not results.having("failed"))
        return results

    return run


@pytest.fixture
async def silent_port():
    """It accepts connections, and never answers."""
    writers = []
    server = await asyncio.start_server(lambda _, writer: writers.append(writer), "127.0.0.1", 0)
    yield server.sockets[0].getsockname()[1]
    server.close()
    for writer in writers:
        writer.close()


def methods(emulator):
    return Counter(call.method for call in emulator.calls)


async def test_sound_set_up_passes_and_nothing_is_posted_or_written(stage, starter):
    def files():
        paths = (path for path in starter.root.rglob("*") if path.is_file() and path.suffix != ".cache")
        return {path: path.read_bytes() for path in paths}

    before = files()
    done = await asyncio.to_thread(errand, "doctor", "--json", "-w", stage.root, env=stage.env)
    assert (done.returncode, done.stderr) == (0, "")
    found = {one["subject"]: one for one in json.loads(done.stdout)["findings"]}
    assert {subject: one["status"] for subject, one in found.items() if one["status"] != "ok"} == {
        "Slack signing secret": "untested",
        "WeCom token and AES key": "untested",
    }
    assert "`errand callbacks`" in found["Slack signing secret"]["fix"]
    assert found["Approvers and operators"]["message"] == "7 of 7 can be reached."
    assert found["Group sales_london"]["message"] == "The bot is in #sales_london."
    assert set(methods(stage.slack)) == {"auth.test", "conversations.info", "users.info"}
    assert methods(stage.wecom) == {"gettoken": 1, "agent/get": 1, "user/get": 3, "webhook/upload_media": 1}
    assert [one.messages for one in (*stage.people.values(), *stage.groups.values())] == [[]] * 11
    assert files() == before


async def test_failure_exits_1_and_is_printed_once_with_its_fix(stage):
    stage.slack.revoke_tokens()
    done = await asyncio.to_thread(errand, "doctor", "-w", stage.root, env=stage.env)
    assert (done.returncode, done.stderr) == (1, "")
    assert (
        "FAILED   Slack bot token: Slack refused: token_revoked.\n"
        "         fix: Check ERRAND_SLACK__BOT_TOKEN, and that the app is still installed.\n"
    ) in done.stdout
    assert (
        "priya (approves as finance, last resort), "
        "sam (approves as it, operator, owns daily-sales, owns errand-weekly, owns service-health): Not looked up"
        in done.stdout
    )
    assert done.stdout.endswith("untested: 7, failed: 1\n")


async def test_mistake_in_the_workspace_is_shown_and_nothing_is_tried(stage, starter, doctor):
    line = starter.edit("workflows/expense.yaml", "tool: pay\n", "tool: pai\n")
    results = await doctor(stage)
    assert results[f"workflows/expense.yaml:{line}"] == "failed: There is no tool `pai`. Did you mean `pay`?"
    assert stage.slack.calls == stage.wecom.calls == []


async def test_with_no_messenger_nobody_and_no_group_can_be_reached(stage, doctor):
    off = {name: "" for name in stage.env if name.startswith("ERRAND_") and not name.endswith("_URL")}
    results = await doctor(stage, **off)
    assert results["Messengers"].startswith("warning: None is on")
    people = {"grace", "oliver", "jun", "wei", "priya", "sam", "hua"}
    assert results.having("failed") == people | {"Group sales_shenzhen", "Group sales_london"}
    assert WEBHOOK in results["Group sales_shenzhen"]
    assert "Set Slack's credentials" in results["Group sales_london"]


async def test_callbacks_with_no_port_to_arrive_on_fail(stage, doctor):
    assert (await doctor(stage, ERRAND_HTTP__ENABLED="false")).having("failed") == {"Callbacks"}


async def test_missing_and_wrong_master_keys_are_told_from_the_right_one(stage, starter, doctor, database_url):
    stage.env["ERRAND_DATABASE_URL"] = database_url
    assert "nothing is stored under it" in (await doctor(stage))["Master key"]
    settings = read_settings(starter.root)[0]
    store = await Store.open(starter.root, type(settings)(**dict(settings) | {"database_url": database_url}))
    await store.close()
    assert (await doctor(stage))["Master key"] == "ok: It opens the stored state."
    other = base64.b64encode(bytes(32)).decode()
    assert "written with another master key" in (await doctor(stage, ERRAND_MASTER_KEY=other))["Master key"]
    assert "This is not a key" in (await doctor(stage, ERRAND_MASTER_KEY="hunter2"))["Master key"]
    (starter.root / ".errand/key").unlink()
    assert (await doctor(stage))["Master key"].startswith("failed: .errand/key is missing.")
    assert not (starter.root / ".errand/key").exists()


async def test_databases_that_cannot_be_opened_are_named_without_their_passwords(stage, starter, doctor, postgres):
    starter.write("data/notes.db", "These are notes, not a database.")
    results = await doctor(
        stage,
        ERRAND_DATABASE_URL=f"postgresql://errand:hunter2@127.0.0.1:{free_port()}/state",
        ERRAND_DATABASES__NOTES="sqlite:///data/notes.db",
        ERRAND_DATABASES__ERP=f"postgresql://errand:hunter2@127.0.0.1:{postgres.port}/absent",
        ERRAND_DATABASES__CRM=postgres.new_database(),
    )
    assert results.having("failed") == {"State database", "Database notes", "Database erp"}
    assert "no database of that name" in results["Database erp"]
    assert "`databases.notes` or ERRAND_DATABASES__NOTES" in results["Database notes"]
    assert results["Master key"].startswith("untested")


async def test_http_tool_needs_its_variables_and_a_host_but_is_not_called(stage, starter, doctor, backend):
    closed = free_port()
    starter.http_tool("up", "${ERP_URL}/stock?key=hunter2")
    starter.http_tool("down", f"http://me:hunter2@127.0.0.1:{closed}/stock")
    starter.http_tool("not_tls", backend.url.replace("http:", "https:"))
    starter.http_tool("unset", backend.url, headers='{Authorization: "Bearer ${CRM_TOKEN}"}')
    starter.http_tool("odd", "${ODD_URL}/stock")
    results = await doctor(stage, ERP_URL=backend.url, ODD_URL="hunter2")
    assert results["Tool up"] == f"ok: {backend.url.removeprefix('http://')} accepts a connection."
    assert f"failed: 127.0.0.1:{closed} does not accept a connection" in results["Tool down"]
    assert "failed the TLS handshake" in results["Tool not_tls"]
    assert results["Tool unset"].startswith("failed: It lacks CRM_TOKEN.")
    assert "not a web address. Check `url` in tools/odd.yaml" in results["Tool odd"]
    assert backend.received == []


async def test_silent_hosts_share_one_deadline(stage, starter, doctor, silent_port, monkeypatch):
    monkeypatch.setattr(findings, "DEADLINE_SECONDS", 1)
    host = f"127.0.0.1:{silent_port}"
    starter.http_tool("stock", f"https://{host}/stock")
    began = asyncio.get_running_loop().time()
    results = await doctor(
        stage,
        **stage.wecom.bot.env | {"ERRAND_WECOM__BOT_URL": f"ws://{host}"},
        ERRAND_SLACK__API_URL=f"http://{host}/api/",
        ERRAND_SLACK__APP_TOKEN="xapp-hunter2",
        ERRAND_WECOM__API_URL=f"http://{host}/cgi-bin/",
        ERRAND_DATABASE_URL=f"postgresql://errand@{host}/state",
        ERRAND_DATABASES__ERP=f"postgresql://errand@{host}/erp",
    )
    failed = {"Slack bot token", "Slack app token", "WeCom secret", "WeCom smart bot", "Group sales_shenzhen"}
    assert results.having("failed") == failed | {"State database", "Database erp", "Tool stock"}
    assert asyncio.get_running_loop().time() - began < len(results.having("failed"))


async def test_dead_proxy_fails_its_own_platform_alone(stage, doctor):
    results = await doctor(stage, ERRAND_SLACK__PROXY=f"http://me:hunter2@127.0.0.1:{free_port()}")
    assert results.having("failed") == {"Slack proxy", "Slack bot token"}
    assert "ERRAND_SLACK__PROXY" in results["Slack proxy"]
    assert stage.slack.calls == []


async def test_each_missing_scope_is_named_with_what_it_is_for(stage, doctor):
    stage.slack.scopes -= {"files:read", "users:read.email"}
    results = await doctor(stage)
    assert results.having("failed") == {"Slack scope files:read"}
    assert results.having("warning") == {"Slack scope users:read.email"}
    assert "cannot fetch the files that people send" in results["Slack scope files:read"]


async def test_app_token_is_tried_without_opening_a_socket(sockets, doctor, monkeypatch):
    opened = []
    monkeypatch.setattr("aiohttp.ClientSession.ws_connect", lambda *arguments, **options: opened.append(arguments))
    sockets.env |= {"ERRAND_WECOM__BOT_ID": "", "ERRAND_WECOM__BOT_SECRET": ""}
    assert (await doctor(sockets))["Slack app token"] == "ok: Slack offers a socket."
    assert (methods(sockets.slack)["apps.connections.open"], opened) == (1, [])
    results = await doctor(sockets, ERRAND_SLACK__APP_TOKEN=sockets.slack.bot_token)
    assert results["Slack app token"].startswith("failed: Slack refused: not_allowed_token_type.")
    assert "ERRAND_SLACK__APP_TOKEN" in results["Slack app token"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"bot_is_member": False}, "failed: The bot is not in #sales_london. Type /invite"),
        ({"bot_is_member": False, "is_private": True}, "failed: Slack refused: channel_not_found. Check the id, and"),
        ({"is_archived": True}, "failed: #sales_london is archived."),
        ({"is_ext_shared": True}, "warning: #sales_london is shared with people outside the company."),
    ],
)
async def test_unfit_report_channel_is_named(stage, doctor, change, expected):
    for name, value in change.items():
        setattr(stage.slack.channel_settings("C0SALES01"), name, value)
    assert (await doctor(stage))["Group sales_london"].startswith(expected)


@pytest.mark.parametrize(
    ("variable", "value", "subject", "fix"),
    [
        ("ERRAND_WECOM__SECRET", "hunter2", "WeCom secret", "ERRAND_WECOM__SECRET"),
        ("ERRAND_WECOM__CORP_ID", "ww0", "WeCom secret", "ERRAND_WECOM__CORP_ID"),
        ("ERRAND_WECOM__AGENT_ID", "7", "WeCom agent id", "ERRAND_WECOM__AGENT_ID"),
        (WEBHOOK, "hunter2", "Group sales_shenzhen", "webhook address again"),
    ],
)
async def test_wrong_wecom_credential_is_named_and_tried_once(stage, doctor, variable, value, subject, fix):
    results = await doctor(stage, **{variable: value})
    assert results.having("failed") == {subject}
    assert fix in results[subject]
    assert len(stage.wecom.refusals) == 1


async def test_untrusted_address_is_named_when_wecom_gives_it(stage, doctor, backend):
    stage.wecom.ip_is_trusted = False
    results = await doctor(stage)
    assert "Add this machine's outbound address to the app's trusted IPs (企业可信IP)" in results["WeCom trusted IP"]
    assert results.having("untested") >= {"jun", "wei"}

    refusal = {"errcode": 60020, "errmsg": "not allow to access from your ip, hint: [1], from ip: 203.0.113.7, more"}
    backend.script("/gettoken", {"errcode": 0, "access_token": "hunter2", "expires_in": 7200})
    backend.script("/agent/get", refusal, refusal)
    results = await doctor(stage, ERRAND_WECOM__API_URL=backend.url, **{WEBHOOK: ""})
    assert "Add 203.0.113.7 to the app's trusted IPs" in results["WeCom trusted IP"]


async def test_smart_bot_is_subscribed_to_once_and_whoever_only_it_reaches_is_warned_of(sockets, doctor):
    results = await doctor(sockets, **{WEBHOOK: "", "ERRAND_GROUPS__SALES_SHENZHEN__WECOM_CHAT": "wrSales"})
    assert (results["WeCom smart bot"], sockets.wecom.bot.subscriptions) == ("ok: WeCom accepts its id and secret.", 1)
    assert (results.having("failed"), results.having("warning")) == (set(), {"jun", "wei", "hua"})
    assert "cannot write first" in results["jun"]
    assert results.having("untested") == {"Group sales_shenzhen"}
    results = await doctor(sockets, ERRAND_WECOM__BOT_SECRET="hunter2")
    assert results.having("failed") == {"WeCom smart bot"}
    assert "ERRAND_WECOM__BOT_SECRET" in results["WeCom smart bot"]


async def test_server_on_another_machine_keeps_the_smart_bot_unless_the_doctor_is_told_to_take_it(sockets):
    for options, subscriptions in [((), 0), (("--json",), 0), (("--connect-bot",), 1)]:
        printed = await command(sockets, "doctor", *options)
        assert (sockets.wecom.bot.subscriptions, "--connect-bot" in printed) == (subscriptions, not subscriptions)


async def test_running_server_is_asked_about_the_smart_bot_and_keeps_its_connection(sockets, doctor):
    sockets.env["ERRAND_HTTP__PORT"] = str(free_port())
    await sockets.start(NOW)
    assert (await doctor(sockets))["WeCom smart bot"] == "ok: The running server is connected as it."
    await sockets.wecom.bot.take_over()
    assert "not connected as it: another program" in (await doctor(sockets))["WeCom smart bot"]
    assert sockets.wecom.bot.subscriptions == 1


async def test_smart_bot_is_left_untried_when_a_server_runs_and_cannot_be_asked(sockets, starter, doctor):
    with FileLock(starter.root / ".errand/workers/running.lock"):
        for http in ({"ERRAND_HTTP__ENABLED": "false"}, {"ERRAND_HTTP__PORT": str(free_port())}):
            assert (await doctor(sockets, **http))["WeCom smart bot"].startswith("untested: A server is running")
    assert sockets.wecom.bot.subscriptions == 0


async def test_everyone_who_could_be_asked_and_cannot_be_reached_is_named(stage, starter, doctor, backend):
    starter.http_tool("stock", backend.url, owner="hr")
    starter.edit("people.csv", "U0GRACE01", "U0NOBODY1")
    starter.edit("people.csv", "U0SAM0001", "")
    starter.edit("people.csv", "demo-hua", "demo-nobody")
    stage.people["oliver"].profile.deleted = stage.people["priya"].profile.guest = True
    stage.people["jun"].profile.visible, stage.people["wei"].profile.status = False, 5
    # Tom is asked nothing, so his account is no matter here.
    stage.people["tom"].profile.deleted = True
    results = await doctor(stage)
    assert {person: results[person].split(". ")[0] for person in results.having("failed")} == {
        "grace": "failed: Slack knows nobody with their id",
        "oliver": "failed: Their Slack account is deactivated",
        "priya": "failed: They are a guest on Slack, so their clicks are refused",
        "sam": "failed: They have no account on a connected platform",
        "jun": "failed: They are outside the WeCom app's visible range",
        "wei": "failed: Their WeCom account is disabled, or they have left",
        "hua": "failed: WeCom knows nobody with their userid",
    }


async def test_second_way_to_reach_someone_makes_a_dead_one_a_warning(stage, starter, doctor):
    starter.edit("people.csv", "demo-wei,", "demo-wei,U0NOBODY1")
    stage.people["jun"].profile.visible = False
    results = await doctor(stage, **stage.wecom.bot.env)
    assert (results.having("failed"), results.having("warning")) == (set(), {"jun", "wei"})
    assert "only the smart bot reaches them" in results["jun"]


def hire(stage, starter, count):
    """Each tenth is a manager, half of them on each platform."""
    rows = []
    for number in range(count):
        in_slack, manager = number // 10 % 2, f"p{number // 10 * 10}" if number % 10 else "grace"
        account = f"U{number:08}" if in_slack else f"demo-{number}"
        (stage.slack if in_slack else stage.wecom).add_user(account, f"Person {number}")
        rows.append(f"p{number},Person {number},,london,en,{manager},,{',' * in_slack}{account}\n")
    starter.write("people.csv", starter.read("people.csv") + "".join(rows))


async def test_five_thousand_people_cost_a_listing_of_slack_and_one_wecom_call_for_each_manager(stage, starter, doctor):
    hire(stage, starter, 5000)
    stage.slack.user("U00004990").profile.deleted = True
    stage.slack.faults.inject("users.list", "rate_limited")
    results = await doctor(stage)
    assert results.having("failed") == {"p4990"}
    assert results["Approvers and operators"] == "ok: 506 of 507 can be reached."
    assert (methods(stage.slack)["users.list"], methods(stage.slack)["users.info"]) == (14, 0)
    assert methods(stage.wecom)["user/get"] == 253


async def test_outage_among_the_lookups_ends_them_and_takes_one_line(stage, starter, doctor):
    hire(stage, starter, 1000)
    stage.wecom.faults.inject("user/get", "server_error", times=100)
    (line,) = [line for line in (await doctor(stage, as_json=False)).splitlines() if "Not looked up" in line]
    assert " and 43 more (see --json): Not looked up. WeCom gave no clear answer" in line
    assert methods(stage.wecom)["user/get"] <= 8
