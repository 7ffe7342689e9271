"""Over a thousand deliveries through seeded faults, each then compared with what is on people's screens.

Run it with -s to see the counts.
"""

import asyncio
import json
import random
from collections import Counter, defaultdict

import pytest

from config.workspace import read_settings
from engine.state.store import Store
from tests.support.forked import ForkedStage
from tests.support.stories import until

SEED, PEOPLE, PROBABILITY = 7, 150, 0.08
MESSAGES_BETWEEN_UPSETS = 30
CHANNELS = ["slack", "wecom", "wecom_bot", "feishu"]
FAULTS = ["lost_reply", "dropped", "slow", "server_error", "busy"]


def populate(starter, stage):
    """Each person claims once, and approves for the one before, who is on another channel."""
    rows, screens = ["id,name,office,language,manager,roles,slack,wecom,wecom_bot,feishu"], {}
    for number in range(PEOPLE + 1):
        name, channel = f"p{number}", CHANNELS[number % len(CHANNELS)]
        account = {"slack": f"U{number:08}", "feishu": f"ou_{name}"}.get(channel, name)
        added = getattr(stage, channel.removesuffix("_bot")).add_user(account, name)
        screens[name] = stage.wecom.bot.user(account) if channel == "wecom_bot" else added
        manager, roles = (f"p{number + 1}", "") if number < PEOPLE else ("", "finance ceo ops hr it tech_director")
        rows.append(
            ",".join([name, name, "london", "en", manager, roles, *(account * (one == channel) for one in CHANNELS)])
        )
    starter.without_reports().write("people.csv", "\n".join(rows))
    return screens


async def insist(act, is_done):
    """As a person does, and as the platform does when it redelivers."""
    while not is_done():
        await (await act()).redeliver()
        for _ in range(200):
            if is_done():
                return
            await asyncio.sleep(0.1)


def as_posted(shown):
    """Closing a card changes its heading."""
    return json.dumps(shown.versions[0], ensure_ascii=False)


async def claim(starter, requester, approver, name):
    def card(screen, title):
        return next((shown for shown in screen.messages if shown.is_card and title in as_posted(shown)), None)

    await insist(lambda: requester.says("Reimburse my taxi, £18"), lambda: card(requester, "confirm"))
    await insist(
        lambda: requester.clicks(card(requester, "confirm"), 0, stale=True), lambda: card(approver, "Approval")
    )
    paid = "SELECT 1 FROM payments WHERE person = ?"
    await insist(lambda: approver.clicks(card(approver, "Approval"), 0, stale=True), lambda: starter.sql(paid, name))


async def disturb(stage, screens, done):
    """Paced by the messages that arrive. By the clock, a slow machine would get ever more upsets for each of them."""

    def arrived():
        return sum(len(screen.messages) for screen in screens.values())

    def rate_limit():
        # Only twice, since refusals that pile up faster than the last message is tried again would never end.
        if done["429s"] < 2:
            stage.slack.faults.inject("chat.postMessage", "rate_limited", 6)

    dice = random.Random(SEED)
    upsets = {
        "socket takeover": stage.wecom.bot.take_over,
        "bot socket dropped": stage.wecom.bot.drop,
        "Slack socket dropped": stage.slack.drop_sockets,
        "Slack socket refreshed": stage.slack.refresh_sockets,
        "Feishu socket dropped": stage.feishu.drop_connections,
        "tokens expired": lambda: stage.wecom.expire_tokens() or stage.feishu.expire_tokens(),
        "acknowledgements lost": lambda: stage.slack.lose_acks(3),
        "429s": rate_limit,
    }
    while True:
        for name in dice.sample(list(upsets), len(upsets)):
            due = arrived() + MESSAGES_BETWEEN_UPSETS
            while arrived() < due:  # noqa: ASYNC110
                await asyncio.sleep(0.2)
            await (upsets[name]() or asyncio.sleep(0))
            done[name] += 1


def compare(deliveries, screens):
    """A message that is said to be sent is there once, and one of unknown fate at most once."""
    statuses = defaultdict(Counter)
    for stored in deliveries:
        delivery, screen = stored.delivery, screens[stored.delivery.to.id]
        message = delivery.message
        if delivery.purpose == "outcome" and stored.status == "sent":
            assert any(message.footer in shown.text and message.card.outcome in shown.text for shown in screen.messages)
        elif delivery.purpose == "milestone":
            statuses[screen, message.body, "", bool(message.card)][stored.status] += 1
        elif delivery.purpose == "message":
            statuses[screen, message.text.splitlines()[0], message.footer, bool(message.card)][stored.status] += 1
    for (screen, first_line, footer, is_card), said in statuses.items():
        # A card may be repeated as text, for someone who was slow to click their first.
        posts = [as_posted(shown) for shown in screen.messages if shown.is_card == is_card]
        found = sum(first_line in post and footer in post for post in posts)
        assert said["sent"] <= found <= said["sent"] + said["unknown"], (screen.name, first_line, said)


@pytest.mark.timeout(1500)
async def test_no_delivery_is_silently_lost_or_doubled_and_no_decision_counts_twice(starter):
    async with ForkedStage(starter.root, sockets=True, rate_limits=False, feishu=True) as stage:
        screens, upsets = populate(starter, stage), Counter()
        stage.env |= stage.wecom.env | {"ERRAND_WECOM__BOT_RETAKE_AFTER": "1s"}
        stage.slack.slow_seconds = stage.wecom.slow_seconds = stage.feishu.slow_seconds = 4
        await stage.start()
        for name in list(screens)[2 :: len(CHANNELS)]:
            await screens[name].says("hello")
            await screens[name].next_message("I can do")
        stage.slack.faults.inject_randomly(
            ["chat.postMessage", "chat.update"], [*FAULTS, "rate_limited"], PROBABILITY, SEED
        )
        methods = ["message/send", "message/update_template_card", "aibot_send_msg", "aibot_respond_update_msg"]
        stage.wecom.faults.inject_randomly(methods, FAULTS, PROBABILITY, SEED)
        stage.feishu.faults.inject_randomly(["send", "patch"], [*FAULTS, "rate_limited"], PROBABILITY, SEED)
        disturbing, at_once = asyncio.create_task(disturb(stage, screens, upsets)), asyncio.Semaphore(40)

        async def in_turn(number):
            async with at_once:
                await claim(starter, screens[f"p{number}"], screens[f"p{number + 1}"], f"p{number}")

        await asyncio.gather(*map(in_turn, range(PEOPLE)))
        disturbing.cancel()
        unsettled = "SELECT 1 FROM deliveries WHERE status IN ('pending', 'sending') "
        unsettled += "UNION SELECT 1 FROM runs WHERE status = 'running'"
        await until(lambda: not starter.sql(unsettled, file=".errand/state.db"), "every delivery to settle")
        await stage.stop()

    store = await Store.open(starter.root, read_settings(starter.root)[0])
    deliveries = [
        await store.deliveries.get(name)
        for (name,) in starter.sql("SELECT id FROM deliveries", file=".errand/state.db")
    ]
    paid = await store.runs.search(1000, status="done")
    decisions = [Counter(record.kind for _, record in await store.audit.of_run(run)) for run in paid]
    await store.close()

    counts = Counter((stored.channel, stored.status) for stored in deliveries if stored.status != "unneeded")
    faults = Counter(
        kind for _, kind in stage.slack.faults.fired + stage.wecom.faults.fired + stage.feishu.faults.fired
    )
    print(f"\n{counts.total()} deliveries: {sorted(counts.items())}\n{faults.total()} faults: {dict(faults)}", upsets)
    compare(deliveries, screens)
    assert counts.total() >= 1000
    assert {status for _, status in counts} == {"sent", "unknown"}
    assert (counts["slack", "unknown"], counts["feishu", "unknown"], len(upsets)) == (0, 0, 8)
    assert [(one["confirm"], one["approve"]) for one in decisions] == [(1, 1)] * PEOPLE
    assert sorted(payment[0] for payment in starter.payments) == sorted(f"p{number}" for number in range(PEOPLE))
    assert "Traceback" not in stage.log.read_text()
