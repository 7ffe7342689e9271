"""Claims through several workers, PostgreSQL and Redis, while each of them is killed, frozen, flushed or restarted.

The bank takes every request as a new payment, so only Errand can keep one from being doubled. Nobody repeats
themselves either: only the platforms redeliver, and only what was not acknowledged. Feishu never redelivers a
click, so there a person clicks again after seeing an error.
"""

import argparse
import asyncio
import contextlib
import json
import math
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from aiohttp import web

from adapters.emulators import NothingArrived
from adapters.feishu.emulator import FeishuUser
from config.scaffold import create_workspace
from tests.support.crowd import Cluster, populate
from tests.support.forked import ForkedStage
from tests.support.office import NOW, Files
from tests.support.postgres import Postgres
from tests.support.services import Redis
from tests.support.stories import history

DEAD_AFTER, PATIENCE, AT_ONCE = 6, 150, 40
PLATFORMS = ("slack", "wecom", "feishu")


@contextlib.asynccontextmanager
async def bank(files):
    payments = []

    async def pay(request):
        payments.append((request.headers["Idempotency-Key"], (await request.json())["amount"]))
        await asyncio.sleep(0.1)
        return web.json_response({})

    async def find(request):
        return web.json_response({"found": any(key == request.query["key"] for key, _ in payments)})

    application = web.Application()
    application.add_routes([web.post("/pay", pay), web.get("/find", find)])
    runner = web.AppRunner(application, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    lookup = '{tool: find_payment, args: {key: "{{ idempotency_key }}"}, found: result.found, after: 1s}'
    files.http_tool("pay", f"{url}/pay", "write", lookup=lookup)
    files.http_tool("find_payment", f"{url}/find")
    yield payments
    await runner.cleanup()


async def until_acknowledged(sending):
    callback = await sending
    while not callback.acknowledged:
        await asyncio.sleep(0.2)
        await callback.redeliver()


async def click(person, card):
    if not isinstance(person, FeishuUser):
        await until_acknowledged(person.clicks(card, 0, stale=True))
        return
    for _ in range(PATIENCE * 2):
        # The answer, and not the person's toasts: they may be clicking another card at the same moment.
        answer = await person.clicks(card, 0, stale=True)
        if answer.acknowledged and json.loads(answer.body or "{}").get("toast", {}).get("type") != "error":
            return
        await asyncio.sleep(0.5)


async def claim(requester, approver, amount):
    earlier = {screen: len(screen.messages) for screen in (requester, approver)}

    async def card(screen, title):
        def find():
            return next(
                (
                    one
                    for one in screen.messages[earlier[screen] :]
                    if one.is_card and title in one.title and f"£{amount}.00" in one.text
                ),
                None,
            )

        await screen.until(find, PATIENCE)
        return find()

    await until_acknowledged(requester.says(f"Reimburse my taxi, £{amount}"))
    await click(requester, await card(requester, "confirm"))
    await click(approver, await card(approver, "Approval"))


async def disturb(cluster, postgres, redis, dice, pause, done, enough):
    async def kill():
        await cluster.kill(dice.choice(list(cluster.workers)))
        await cluster.add()

    async def freeze():
        with cluster.frozen(dice.choice(list(cluster.workers))):
            await asyncio.sleep(DEAD_AFTER * 1.6)

    async def away(service):
        await asyncio.to_thread(service.stop)
        await asyncio.sleep(2)
        await asyncio.to_thread(service.start)

    upsets = {
        "worker killed": kill,
        "worker frozen": freeze,
        "Redis flushed": lambda: asyncio.to_thread(redis.ask, "FLUSHALL"),
        "Redis stopped": lambda: away(redis),
        "PostgreSQL restarted": lambda: away(postgres),
    }
    while True:
        for name in dice.sample(list(upsets), len(upsets)):
            await asyncio.sleep(dice.uniform(0.5, 1.5) * pause)
            if enough.is_set():
                return
            await cluster.restart_exited()
            await upsets[name]()
            done[name] += 1


async def chaos(root, runs, seed, pause, workers, faults):
    """It goes on past `runs` until there have been that many faults. Each kind comes once in every five."""
    create_workspace(root, NOW)
    files, upsets, enough, amounts = Files(root), Counter(), asyncio.Event(), []
    with Postgres(durable=True) as postgres, Redis() as redis:
        async with (
            bank(files) as payments,
            ForkedStage(root, rate_limits=False, feishu=True) as stage,
            Cluster(stage) as cluster,
        ):
            people, url = populate(files, stage, max(runs // 2, 100), platforms=PLATFORMS), postgres.new_database()
            stage.env |= {"ERRAND_DATABASE_URL": url, "ERRAND_REDIS_URL": redis.url}
            stage.env["ERRAND_WORKERS__DEAD_AFTER"] = f"{DEAD_AFTER}s"
            for _ in range(workers):
                await cluster.add()
            disturbing = asyncio.create_task(
                disturb(cluster, postgres, redis, random.Random(seed), pause, upsets, enough)
            )
            free, claims = list(range(len(people) - 1)), Counter()

            async def keep_claiming():
                while len(amounts) < runs or (upsets.total() < faults and not disturbing.done()):
                    claims[number := free.pop(0)] += 1
                    # The same amount again would be a likely duplicate, and be approved a second time.
                    amounts.append(amount := 10 + (number + claims[number]) % 490)
                    # It shows in the end, as a run that is not done.
                    with contextlib.suppress(NothingArrived):
                        await claim(people[number], people[number + 1], amount)
                        free.append(number)

            await asyncio.gather(*(keep_claiming() for _ in range(min(AT_ONCE, runs // 6))))
            enough.set()
            await disturbing
            left = [
                "runs WHERE status IN ('draft', 'running')",
                "events WHERE outcome IS NULL",
                "deliveries WHERE status IN ('pending', 'sending')",
                "audit WHERE seal IS NULL",
            ]
            unsettled = "SELECT " + " + ".join(f"(SELECT count(*) FROM {rows})" for rows in left)
            # Claims are approved faster than they are paid, so the wait lasts for as long as the backlog shrinks.
            fewest, shrank_at = math.inf, time.monotonic()
            while fewest and time.monotonic() - shrank_at < PATIENCE:
                if (count := int(await asyncio.to_thread(postgres.sql, url, unsettled))) < fewest:
                    fewest, shrank_at = count, time.monotonic()
                await asyncio.sleep(1)

            def counted(table):
                return dict(
                    line.split("|")
                    for line in postgres.sql(url, f"SELECT status, count(*) FROM {table} GROUP BY 1").splitlines()
                )

            for run_id in postgres.sql(url, "SELECT id FROM runs WHERE status != 'done' LIMIT 3").split():
                print(json.dumps(await history(stage, "trace", run_id), ensure_ascii=False), flush=True)
            keys, audit = Counter(key for key, _ in payments), await history(stage, "audit", "verify")
            return {
                "claims": len(amounts),
                "faults": dict(upsets),
                "runs": counted("runs"),
                "deliveries": counted("deliveries"),
                "unpaid": (Counter(amounts) - Counter(int(float(amount)) for _, amount in payments)).total(),
                "doubled": len(payments) - len(keys),
                "looked up": int(postgres.sql(url, "SELECT count(*) FROM audit WHERE kind = 'looked_up'")),
                "audit records": audit["records"],
                "errors in the log": sum(map(stage.log.read_text().count, ("Traceback", "unexpectedly"))),
            }


def is_sound(found):
    is_whole = found["runs"] == {"done": str(found["claims"])} and len(found["faults"]) == 5
    is_told = not {"pending", "sending", "failed"} & {*found["deliveries"]}
    return is_whole and is_told and found["unpaid"] == found["doubled"] == found["errors in the log"] == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=3)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=3, help="seconds between faults")
    options, started, folder = parser.parse_args(), time.monotonic(), Path(tempfile.mkdtemp(prefix="errand-chaos-"))
    print(f"The workers' log is {folder}/.errand/server.log", flush=True)
    outcome = asyncio.run(chaos(folder, **vars(options)))
    print(
        *(f"{name}: {value}" for name, value in outcome.items()), f"seconds: {time.monotonic() - started:.0f}", sep="\n"
    )
    raise SystemExit(0 if is_sound(outcome) else "Chaos FAILED")
