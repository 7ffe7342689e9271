"""An outage, through real servers and both messengers."""

import json
from datetime import timedelta

import aiohttp

from tests.support.alerting import REPORT, add_calls
from tests.support.office import NOW
from tests.support.stories import PATIENCE, command, until


def said(chat, words):
    return [message for message in chat.messages if words in message.text and not message.files]


async def test_one_failing_service_is_posted_once_and_recovers_once_with_two_workers_and_restarts(
    stage, starter, postgres, tab_of
):
    starter.remove_workflows(but=["it_ticket", "service-health"])
    starter.edit(REPORT, "to: [ops]", "to: [ops, hua, sales_london, sales_shenzhen]")
    for service in ("search", "login", "checkout"):
        add_calls(starter, service, -15, 45)
    add_calls(starter, "billing", -15, 20, errors=1)
    add_calls(starter, "billing", 20, 45)
    url = stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    sam, hua, jun = (stage.people[name] for name in ("sam", "hua", "jun"))
    london, webhook, workers = stage.groups["sales_london"], stage.groups["sales_shenzhen"], []

    async def restart(minutes):
        """Kills both, once nothing is on its way: WeCom cannot say whether an interrupted message arrived."""
        await until(
            lambda: (
                not workers or not postgres.sql(url, "SELECT 1 FROM deliveries WHERE status IN ('pending', 'sending')")
            )
        )
        while workers:
            stage.server = workers.pop()
            await stage.kill()
        for _ in range(2):
            await stage.start(NOW + timedelta(minutes=minutes))
            workers.append(stage.server)

    try:
        await restart(0)
        cards = [await chat.next_card(PATIENCE) for chat in (sam, london, hua)]
        assert "billing" in cards[0].title
        assert "10.0%" in cards[0].text
        await until(lambda: [file for one in sam.messages for file in one.files if file.is_image], sam.messages)
        assert cards[0].buttons == ["Acknowledge", "Snooze", "IT support"]
        assert "请私信我“确认告警" in (await webhook.next_message("10.0%", PATIENCE)).text

        await restart(16)
        cards.append(await jun.next_card(PATIENCE))
        await jun.clicks(cards[-1], 0)
        await until(lambda: all("周军" in card.text for card in cards))
        await webhook.next_message("周军已确认", PATIENCE)
        assert (cards[0].buttons, (await jun.next_card(PATIENCE)).buttons) == (["IT support"], ["IT 报修"])
        (alert,) = json.loads(await command(stage, "report", "alerts", "--json"))
        assert [(one["state"], one["acknowledged_by"]) for one in alert["groups"]][:2] == [
            ("firing", "周军"),
            ("ok", None),
        ]
        assert "billing 10.0% firing" in (await (await tab_of("sam")).get("/reports")).text
        async with aiohttp.ClientSession() as session, session.get(f"{stage.address}/metrics") as response:
            assert (
                'errand_alert_state{alert="errors",report="service-health",state="firing"} 1' in await response.text()
            )

        await restart(40)
        for chat, words in [
            (sam, "Recovered"),
            (london, "Recovered"),
            (jun, "已恢复"),
            (hua, "已恢复"),
            (webhook, "已恢复"),
        ]:
            await chat.next_message(words, PATIENCE)
        await restart(42)
        await until(lambda: postgres.sql(url, "SELECT 1 FROM alerts WHERE at >= '2026-12-15T10:42+08'"))
    finally:
        for worker in workers:
            stage.server = worker
            await stage.kill()
    assert [len(chat.messages) for chat in (london, hua, jun, webhook)] == [3, 3, 4, 4]
    assert (len(said(sam, "10.0%")), len(said(sam, "Recovered")), stage.refusals) == (1, 1, [])
    assert not any(message.buttons for chat in (sam, london, jun) for message in chat.messages if "IT" in message.text)
