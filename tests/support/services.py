"""Servers of the tests' own, on loopback, from the installed binaries."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import redis

from tests.support.postgres import free_port
from tests.support.programs import program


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
    def __init__(self, *options):
        server = program("redis-server", "Debian's redis-server")
        usual = ["--port", "{port}", "--bind", "127.0.0.1", "--save", "", "--rdbcompression", "no"]
        super().__init__([server, *usual, *options])
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def ask(self, *command):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*command)


class Sentinel(Service):
    def __init__(self):
        super().__init__([program("redis-server", "Debian's redis-server"), "sentinel.conf", "--sentinel"])
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        Path(self.folder, "sentinel.conf").write_text(f"port {self.port}\nbind 127.0.0.1\n")
        super().start()


class PgBouncer(Service):
    def __init__(self, postgres, mode):
        # It refuses to run as root.
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        super().__init__([program("pgbouncer", "Debian's pgbouncer"), *user, "pgbouncer.ini"])
        self._postgres, self._mode = postgres, mode

    def start(self):
        Path(self.folder).chmod(0o755)
        Path(self.folder, "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port} user=errand\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {self._mode}\n"
        )
        super().start()

    def to(self, url):
        return url.replace(f":{self._postgres.port}/", f":{self.port}/")


class Prometheus(Service):
    """It scrapes nothing, and holds the samples of a text in the OpenMetrics format."""

    def __init__(self, samples, config="{}"):
        server, self._promtool = (program(name, "Debian's prometheus") for name in ("prometheus", "promtool"))
        files = ["--config.file=config.yaml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y"]
        super().__init__([server, *files, "--web.listen-address=127.0.0.1:{port}"])
        self.url, self._samples, self._config = f"http://127.0.0.1:{self.port}", samples, config

    def start(self):
        Path(self.folder, "config.yaml").write_text(self._config)
        Path(self.folder, "samples.txt").write_text(f"{self._samples}# EOF\n")
        backfill = ["tsdb", "create-blocks-from", "--max-block-duration=9999h", "openmetrics", "samples.txt", "data"]
        subprocess.run([self._promtool, *backfill], cwd=self.folder, check=True, capture_output=True)
        super().start()
        while self._process.poll() is None:
            with contextlib.suppress(OSError), urllib.request.urlopen(f"{self.url}/-/ready"):
                return
            time.sleep(0.02)
        raise AssertionError("Prometheus did not become ready")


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
