"""The `errand` command in a real process of its own, forked from one that has already done the imports.

Importing takes most of a start, and the tests start it some two hundred times.
"""

import asyncio
import multiprocessing
import os
import secrets
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

from bot.cli.app import main
from bot.demo.stage import Stage

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.warm", __name__])


def _run(arguments, env, stdin, stdout, stderr):
    os.environ.clear()
    os.environ.update(env)
    for number, (path, mode) in enumerate([(stdin, "rb"), (stdout, "ab"), (stderr, "ab")]):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin, sys.argv = os.fdopen(0), ["errand", *arguments]
    main()


def _fork(arguments, env, *streams):
    process = _FORKS.Process(target=_run, args=(list(map(str, arguments)), dict(env), *streams), daemon=True)
    process.start()
    return process


def errand(*arguments, stdin=None, env=None):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin or "", encoding="utf-8")
        process = _fork(arguments, os.environ if env is None else env, *streams)
        process.join(200)
        process.kill()
        return CompletedProcess(
            arguments, process.exitcode, *(path.read_text(encoding="utf-8") for path in streams[1:])
        )


class _Server:
    """As much of asyncio's Process as a stage uses."""

    def __init__(self, process):
        self._process, self.kill, self.terminate = process, process.kill, process.terminate
        self.pid = process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    async def wait(self):
        await asyncio.to_thread(self._process.join)
        return self.returncode


class ForkedStage(Stage):
    async def launch(self, arguments):
        announced = self.log.with_suffix(f".{secrets.token_hex(4)}.out")
        announced.write_text("")
        self.server = _Server(_fork(arguments, self.env, os.devnull, announced, self.log))
        for _ in range(6000):
            if announced.read_text().endswith("\n") or self.server.returncode is not None:
                break
            await asyncio.sleep(0.02)
        return announced.read_text()
