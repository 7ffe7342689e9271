"""`errand doctor --live` against the emulators. Each check mostly waits, so those of a test run side by side."""

import asyncio
import json
import os
import signal
import socket
from pathlib import Path

from adapters.emulators.replay import differences
from tests.support.forked import errand
from tests.support.live_check import live_check, send_file
from tests.support.stories import until

RECORDS = Path(__file__).parents[1] / "adapters" / "records"
KINDS = ["confirmation", "clarification", "approval", "question", "form", "status", "digest", "report", "task"]
STEPS = ["text", "picture", "file", "file sent back", "form"]
STEPS += [f"{kind} {step}" for kind in KINDS for step in ("card", "update")]
TYPED = "my salary is private"


def titles(sockets):
    return ["Slack", "WeCom bot" if sockets else "WeCom", "Feishu"]


def with_status(findings, status):
    return {subject for subject, finding in findings.items() if finding["status"] == status}


def live_cards(screen):
    # The smart bot's closed card must keep one button, which shows its outcome.
    return [shown for shown in screen.messages if shown.buttons not in ([], ["已收到"])]


async def both_ways(play, starter):
    return await asyncio.gather(play(starter.root, sockets=False), play(starter.root, sockets=True))


async def passing_record(root, *, sockets):
    async with live_check(root, sockets=sockets) as check:
        check.start("--connect-bot")
        findings = await check.answered()
        expected = {f"{title} {step}" for title in titles(sockets) for step in STEPS}
        without_forms = f"{titles(sockets)[1]} form"
        assert with_status(findings, "ok") == expected - {without_forms}, findings
        assert findings.keys() == expected
        assert findings[without_forms]["status"] == "untested"
        for screen in check.screens.values():
            assert "连接测试" in screen.messages[0].text
            assert "é ß 中文 ￥ £ 🙂" in screen.messages[0].text
            assert not live_cards(screen)
            assert not any(shown.mentions for shown in screen.messages)
        assert not [refusal for refusal in check.stage.refusals if not refusal.startswith("aibot_send_msg")]
        assert not list(root.glob(".errand/*.db"))

        written = check.record.read_text()
        private = [value for name, value in check.stage.env.items() if name.startswith("ERRAND_") and len(value) > 8]
        private += [word for screen in check.screens.values() for word in (screen.id, screen.messages[0].id)]
        assert not [word for word in [*private, "mei", "errand-check", "smile", "127.0.0.1"] if word in written]
        assert written.isascii()
        assert "\\u" not in written
        return json.loads(written)["messengers"]


async def test_it_passes_on_every_messenger_and_the_emulators_agree_with_each_record(starter):
    by_callbacks, by_sockets = await both_ways(passing_record, starter)
    for path in RECORDS.glob("*.json"):
        for name, recorded in json.loads(path.read_text())["messengers"].items():
            replayed = (by_callbacks if recorded["callbacks"] else by_sockets)[name]
            assert differences(recorded["traffic"], replayed["traffic"]) == [], path

    traffic = by_callbacks["slack"]["traffic"]
    assert differences(traffic, by_sockets["slack"]["traffic"]) == []
    post = next(entry for entry in traffic if entry.get("call") == "POST chat.postMessage")
    form = next(entry for entry in traffic if entry.get("event") == "form submit")
    without_ts = post | {"answer": {key: shape for key, shape in post["answer"].items() if key != "ts"}}
    assert differences([without_ts], traffic) == ["POST chat.postMessage: only the emulator answers with ts (str)."]
    assert "form submit: the platform sent" in differences([form | {"values": {}}], traffic)[0]


async def test_it_names_a_refused_card_a_dropped_click_and_a_mangled_file(starter):
    async def play(root, *, sockets):
        async with live_check(root, sockets=sockets) as check:
            slack, wecom, feishu = check.stage.slack, check.stage.wecom, check.stage.feishu
            feishu.faults.refuse("send", 230099, containing="-approval")
            slack.faults.refuse("chat.postMessage", "invalid_blocks", containing="-approval")
            wecom.faults.refuse("aibot_send_msg" if sockets else "message/send", 42035, containing="-approval")
            for emulator in (slack, wecom, feishu):
                emulator.faults.drop_clicks()
                emulator.faults.mangle_files()
            check.start("--connect-bot", "--timeout", "8")
            findings = await check.answered()
            broken = {"approval card": "refused", "confirmation card": "No click", "file sent back": "mangled"}
            assert with_status(findings, "failed") == {f"{one} {step}" for one in titles(sockets) for step in broken}
            for title in titles(sockets):
                for step, cause in broken.items():
                    assert cause in findings[f"{title} {step}"]["message"]
                    assert findings[f"{title} {step}"]["fix"]
                assert findings[f"{title} text"]["status"] == "untested"
            assert not live_cards(check.screens["slack"]) + live_cards(check.screens["feishu"])
            assert len(live_cards(check.screens["wecom"])) == sockets
            assert with_status(findings, "warning") == ({"WeCom bot confirmation update"} if sockets else set())

            traffic = json.loads(check.record.read_text())["messengers"]["slack"]["traffic"]
            assert differences(traffic, [entry for entry in traffic if not entry.get("code")]) == [
                "POST chat.postMessage: the platform answered HTTP 200 with code invalid_blocks, "
                "and the emulator HTTP 200 with code 0."
            ]

    await both_ways(play, starter)


async def test_it_takes_nothing_that_is_meant_for_a_server_and_closes_its_cards_on_ctrl_c(starter):
    async def play(root, *, sockets):
        async with live_check(root, sockets=sockets) as check:
            people, mei = check.stage.people, check.screens["slack"]
            check.start("--connect-bot")
            await check.greet()
            await until(lambda: any(shown.buttons for shown in mei.messages))
            real_click = {"actions": [{"action_id": "approve", "value": "a-real-card", "action_ts": "1.2"}]}
            callbacks = [
                await people["tom"].says(TYPED),
                await people["tom"].sends("block_actions", real_click) if not sockets else None,
                await send_file(mei, "receipt.pdf", b"%PDF real") if not sockets else None,
            ]
            assert not any(callback.acknowledged for callback in callbacks if callback)
            assert not (await check.screens["feishu"].says(TYPED)).acknowledged
            written = await people["wei"].says(TYPED)
            if sockets:
                await people["wei"].next_message("没有受理")
            else:
                assert not written.acknowledged
                await until(lambda: len(check.screens["wecom"].messages) > 12)
                assert not (await send_file(check.screens["wecom"], "receipt.pdf", b"%PDF real")).acknowledged
            await mei.clicks(next(shown for shown in mei.messages if shown.buttons), "否")
            approval = await mei.next_message("3/9")
            await mei.clicks(approval, 1)
            await mei.submits(await mei.next_modal(), TYPED)

            os.kill(check.process.pid, signal.SIGINT)
            findings = await check.findings()
            assert with_status(findings, "failed") == {"Live check", "Slack text"}
            assert findings["Slack approval card"]["status"] == "ok"
            assert "from wei " in check.out.read_text()
            assert "from tom " in check.out.read_text()
            assert not live_cards(mei) + live_cards(check.screens["feishu"])
            assert sockets or not live_cards(check.screens["wecom"])
            assert "salary" not in check.record.read_text()

    await both_ways(play, starter)


async def test_a_file_that_is_not_sent_back_is_untested_and_the_bot_is_taken_only_when_asked(starter):
    async with live_check(starter.root, sockets=False) as check:
        check.stage.env = {name: value for name, value in check.stage.env.items() if "SLACK" not in name}
        check.stage.env |= check.stage.wecom.bot.env
        check.start("--timeout", "5")
        findings = await check.answered(sends_back=False)
        assert not with_status(findings, "failed")
        assert not check.stage.wecom.bot.subscriptions
        not_sent_back = {"WeCom file sent back", "Feishu file sent back"}
        assert with_status(findings, "untested") == {"Slack", "WeCom bot", "WeCom form", *not_sent_back}


async def test_wrong_credentials_are_named(starter):
    async with live_check(starter.root, sockets=False) as check:
        wrong = ("ERRAND_SLACK__BOT_TOKEN", "ERRAND_WECOM__SECRET", "ERRAND_FEISHU__APP_SECRET")
        check.stage.env |= dict.fromkeys(wrong, "wrong")
        check.start()
        findings = await check.findings()
        for title, variable in zip(titles(False), wrong, strict=True):
            assert variable in findings[f"{title} connection"]["fix"]


async def test_it_refuses_where_a_server_is_in_the_way(starter, tmp_path):
    async with live_check(starter.root, sockets=False) as check:
        with socket.create_server(("127.0.0.1", check.port)):
            check.start()
            assert "Cannot listen" in (await check.findings())["Callbacks"]["message"]
        assert not check.stage.slack.calls

    async with live_check(starter.root, sockets=True) as check:
        await check.stage.start()
        check.start("--connect-bot")
        assert "Stop `errand serve`" in (await check.findings())["Live check"]["fix"]
        # As on another machine, where the server's lock cannot be seen.
        (starter.root / ".errand" / "workers").rename(tmp_path / "workers")
        check.stage.env = {name: value for name, value in check.stage.env.items() if "FEISHU" not in name}
        check.start()
        findings = await check.findings()
        assert "Another program" in findings["Slack"]["message"]
        assert "--connect-bot" in findings["WeCom bot"]["fix"]
        assert check.stage.wecom.bot.subscriptions == 1
        assert not check.screens["slack"].messages + check.screens["wecom"].messages


def test_wrong_usage_is_explained(starter):
    for options, words in [(["--live"], "--as"), (["--as", "mei"], "--live"), (["--live", "--as", "mie"], "mei")]:
        result = errand("doctor", *options, "-w", starter.root)
        assert result.returncode == 2
        assert words in result.stderr
    result = errand("doctor", "--live", "--as", "mei", "-w", starter.root)
    assert result.returncode == 1
    assert "no account on a connected platform" in result.stdout
