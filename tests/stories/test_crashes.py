import asyncio
import contextlib
import itertools
import json
import sys
from pathlib import Path

import pytest

from bot.demo.stage import Stage
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, until

CHECKOUT = Path(__file__).parents[2]
FROM_WECOM = ("mei", "报销打车费{}元", "oliver", "已付款", "CNY")
FROM_SLACK = ("tom", "Please reimburse my taxi, £{}", "jun", "has been paid", "GBP")


class Crashes:
    def __init__(self, root):
        self._order, self.count = root / "crash.json", 0

    def at(self, database, side, nth):
        self._order.write_text(json.dumps({"database": database, "side": side, "nth": nth}))

    @property
    def still_due(self):
        return self._order.exists()


@contextlib.asynccontextmanager
async def crashing(starter, database_url=None):
    # The server starts a hundred times, and only the claim matters.
    starter.remove_workflows(but=["expense"])
    # The claims of one day add up, and must not come to need finance.
    starter.edit("rules/expense.ttl", '"day_total" ; er:above 5000', '"day_total" ; er:above 1000000')
    async with Stage(starter.root, rate_limits=False) as stage:
        with stage.log.open("ab") as log:
            env = stage.env | {"ERRAND_MESSAGES_PER_MINUTE": "1000"}
            env |= {"ERRAND_DATABASE_URL": database_url} if database_url else {}
            command = [sys.executable, "-m", "tests.support.crashing_server", starter.root]
            process = await asyncio.create_subprocess_exec(
                *command, cwd=CHECKOUT, env=env, stdout=asyncio.subprocess.PIPE, stderr=log
            )
        crashes = Crashes(starter.root)

        async def follow():
            async for line in process.stdout:
                if line == b"killed\n":
                    crashes.count += 1
                else:
                    stage.connect(line.decode())

        following = asyncio.create_task(follow())
        try:
            await until(lambda: stage.address, "the server to start")
            yield stage, crashes
        finally:
            process.terminate()
            await process.wait()
            await following
        assert "Traceback" not in stage.log.read_text()


UNFINISHED = (
    "SELECT 1 FROM deliveries WHERE status IN ('pending', 'sending') UNION SELECT 1 FROM events WHERE outcome IS NULL"
)


@pytest.mark.timeout(840)
@pytest.mark.parametrize(
    ("state", "database", "side", "story", "at_least"),
    [
        ("sqlite", "state", "after", FROM_WECOM, 15),
        ("sqlite", "state", "before", FROM_SLACK, 15),
        ("postgresql", "state", "after", FROM_SLACK, 15),
        ("sqlite", "company.db", "before", FROM_WECOM, 1),
        # Between the payment and its record.
        ("sqlite", "company.db", "after", FROM_WECOM, 1),
        ("postgresql", "company.db", "after", FROM_WECOM, 1),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else None,
)
async def test_claim_is_paid_once_and_concluded_wherever_the_server_is_killed(
    starter, request, state, database, side, story, at_least
):
    requester, words, approver, paid, currency = story
    postgres = request.getfixturevalue("postgres") if state == "postgresql" else None
    url = postgres and postgres.new_database()

    def is_settled():
        return not (postgres.sql(url, UNFINISHED) if postgres else starter.sql(UNFINISHED, file=".errand/state.db"))

    async with crashing(starter, url) as (stage, crashes):
        for nth in itertools.count(1):
            crashes.at(database, side, nth)
            card = await claim_awaiting(stage, requester, words.format(100 + nth), approver)
            await click_until_taken(stage.people[approver], card)
            assert f"{100 + nth}.00" in (await stage.people[requester].next_message(paid, PATIENCE)).text
            await until(is_settled, "all work to finish")
            assert card.buttons == []
            assert starter.payments == [(requester, 100 + claim, currency) for claim in range(1, nth + 1)]
            if crashes.still_due:
                break
        assert crashes.count == nth - 1 >= at_least
        assert sum(paid in message.text for message in stage.people[requester].messages) == nth
        assert sum(message.is_card for message in stage.people[approver].messages) == nth


async def test_write_that_is_not_idempotent_goes_to_a_person_after_a_crash_and_is_not_repeated(starter):
    starter.edit("tools/pay.yaml", "effect: idempotent_write", "effect: write")
    starter.edit("tools/pay.yaml", "VALUES (:idempotency_key,", "VALUES (hex(randomblob(8)),")
    async with crashing(starter) as (stage, crashes):
        crashes.at("company.db", "after", 1)
        await click_until_taken(stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
        escalation = await stage.people["sam"].next_card(PATIENCE)
        assert "It is not known whether “Payment” took effect" in escalation.text
        assert escalation.buttons[0] == "It went through"
        await click_until_taken(stage.people["sam"], escalation)
        await stage.people["mei"].next_message("已付款")
        assert (crashes.count, starter.payments) == (1, [("mei", 86, "CNY")])
