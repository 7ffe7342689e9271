"""Restate: its own server and log, with default settings, which calls a workflow served from this process."""

import asyncio
import contextlib
import os
from collections import defaultdict

import aiohttp
import restate
from hypercorn.asyncio import serve
from hypercorn.config import Config

# Fixed, since the network namespace is ours alone.
INGRESS, ADMIN, SERVICE = "http://127.0.0.1:8080", "http://127.0.0.1:9070", "127.0.0.1:9080"
SETTINGS = {"RESTATE_BIND_IP": "127.0.0.1", "RESTATE_ADVERTISED_HOST": "127.0.0.1", "RESTATE_DISABLE_TELEMETRY": "true"}

job, asked = restate.Workflow("job"), defaultdict(asyncio.Event)


async def step(number: int) -> int:
    return number


@job.main(name="run")
async def five_steps(context: restate.WorkflowContext, number: int) -> int:
    await context.run_typed("a", step, number=number)
    await restate.gather(*(context.run_typed(name, step, number=number) for name in "bc"))
    await context.run_typed("d", step, number=number)
    asked[number].set()
    await context.promise("approval").value()
    return await context.run_typed("e", step, number=number)


@job.handler()
async def approve(context: restate.WorkflowSharedContext, decision: bool) -> None:
    await context.promise("approval").resolve(decision)


async def refuse_a_network():
    listing = await asyncio.create_subprocess_exec("ip", "-brief", "link", "show", "up", stdout=asyncio.subprocess.PIPE)
    links, _ = await listing.communicate()
    if [line.split()[0] for line in links.splitlines()] != [b"lo"]:
        raise SystemExit("Restate looks for updates when it starts. Run it in a network namespace with only loopback.")


@contextlib.asynccontextmanager
async def restate_server(folder):
    await refuse_a_network()
    program = os.environ["RESTATE_SERVER"]
    server = await asyncio.create_subprocess_exec(
        program, cwd=folder, env=SETTINGS, stdout=asyncio.subprocess.DEVNULL, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        yield
    finally:
        server.kill()
        await server.wait()


@contextlib.asynccontextmanager
async def service():
    config, stop = Config(), asyncio.Event()
    config.bind, config.loglevel, config.graceful_timeout = [SERVICE], "CRITICAL", 0
    config.h2_max_concurrent_streams = config.keep_alive_max_requests = config.keep_alive_timeout = 2**31 - 1
    serving = asyncio.create_task(serve(restate.app([job]), config, shutdown_trigger=stop.wait))
    try:
        yield
    finally:
        # Hypercorn would print a traceback for each connection that it cuts.
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)
        stop.set()
        await serving


@contextlib.asynccontextmanager
async def contender(folder, url):
    async with service(), restate_server(folder), aiohttp.ClientSession(raise_for_status=True) as session:

        async def post(address, body):
            async with session.post(address, json=body) as response:
                return await response.read()

        async def once_it_is_up(address, body):
            for _ in range(600):
                with contextlib.suppress(aiohttp.ClientError):
                    return await post(address, body)
                await asyncio.sleep(0.1)
            raise SystemExit("Restate did not start.")

        async def run(number, lane):
            async with asyncio.TaskGroup() as group:
                result = group.create_task(post(f"{INGRESS}/job/{number}/run", number))
                await asked[number].wait()
                await post(f"{INGRESS}/job/{number}/approve", True)
            assert int(result.result()) == number

        await once_it_is_up(f"{ADMIN}/deployments", {"uri": f"http://{SERVICE}"})
        await once_it_is_up(f"{INGRESS}/job/first/approve", True)
        yield run, lambda: asyncio.sleep(0)
