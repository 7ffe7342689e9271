"""Servers of the tests' own, on loopback, from the installed binaries."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time

import pytest
import redis

from tests.support.postgres import free_port


def program(name, package):
    if found := shutil.which(name):
        return found
    missing = f"{name} is not installed: get {package}"
    return pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)


class Service:
    def __init__(self, command=()):
        self.port, self.command = free_port(), command

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="errand-service-")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [part.format(port=self.port) for part in self.command]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, cwd=self.folder, env={"HOME": self.folder}, **quiet)
        while self._process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise AssertionError(f"{command[0]} did not start")

    def stop(self):
        self._process.kill()
        self._process.wait()


class Redis(Service):
    def __init__(self):
        server = program("redis-server", "Debian's redis-server")
        super().__init__([server, "--port", "{port}", "--bind", "127.0.0.1", "--save", "", "--rdbcompression", "no"])
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def ask(self, *command):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*command)


class Vault(Service):
    token = "root-token-of-a-test"

    def __init__(self):
        options = [
            "-dev",
            "-dev-no-store-token",
            f"-dev-root-token-id={self.token}",
            "-dev-listen-address=127.0.0.1:{port}",
        ]
        super().__init__([program("vault", "conda-forge's vault"), "server", *options])
        self.url = f"http://127.0.0.1:{self.port}"
        # It also listens on the next port.
        free_port()
