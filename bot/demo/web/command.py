"""`errand demo --web`: starts the stage, and serves the page until it is stopped."""

import asyncio
import contextlib
import os
import signal
import socket
from collections.abc import AsyncIterator
from datetime import datetime, time
from pathlib import Path

from aiohttp import web

from bot.cli.output import CommandFailed
from bot.demo.player import Script, demo_day, prepare
from bot.demo.stage import Stage
from bot.demo.web.chats import chats_of
from bot.demo.web.guide import Guide
from bot.demo.web.routes import LOOPBACK, application
from engine.contracts.ports import Clock
from engine.runtime.clocks import ShiftedClock

_STOP_SECONDS = 10


async def serve_demo(folder: Path | None, port: int) -> None:
    # The port first, so that a busy one leaves the folder empty for the next try.
    with _bound(port) as listener:
        playing = asyncio.create_task(_play(folder, listener))
        for stopping in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(stopping, playing.cancel)
        with contextlib.suppress(asyncio.CancelledError):
            await playing


async def _play(folder: Path | None, listener: socket.socket) -> None:
    root, script = prepare(folder)
    port = listener.getsockname()[1]
    print("Starting the server, between emulators of WeCom, Slack and Feishu on this machine…", flush=True)
    # One person who plays everybody is quicker than WeCom allows, and WeCom drops the excess without a word.
    async with Stage(root, rate_limits=False, feishu=True) as stage:
        try:
            guide = Guide(stage, script, await _start_before_the_report(stage, script))
            async with _serving(application(chats_of(stage), guide, port), listener):
                print(f"Open http://{LOOPBACK}:{port}\nThe workspace is {root}\nCtrl-C stops the demo.", flush=True)
                assert stage.server is not None
                await stage.server.wait()
            raise CommandFailed(f"The server has stopped. Its log is {stage.log}")
        finally:
            await _stop(stage)


async def _start_before_the_report(stage: Stage, script: Script) -> Clock:
    """On the latest working day, at the time at which the script waits for its report."""
    day, zone = demo_day(stage, script.office)
    at = next(step.clock for scene in script.scenes for step in scene.steps if step.clock)
    # A new schedule does not make up for the past, so a slow start would miss the report. An earlier one records it.
    await stage.start(datetime.combine(day, time(), zone))
    await _stop(stage)
    await stage.start(began := datetime.combine(day, at, zone))
    return ShiftedClock(began)


async def _stop(stage: Stage) -> None:
    # A terminal's Ctrl-C reaches the server too, so it may be gone. If it lingers, leaving the stage kills it.
    if stage.server and stage.server.returncode is None:
        with contextlib.suppress(ProcessLookupError, TimeoutError):
            await asyncio.wait_for(stage.stop(), _STOP_SECONDS)


def _bound(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        fix = "Name another with --port, or leave it out to get a free one."
        raise CommandFailed(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. {fix}") from error


@contextlib.asynccontextmanager
async def _serving(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()
