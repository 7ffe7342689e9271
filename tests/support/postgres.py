"""A PostgreSQL server of the tests' own, from the installed binaries."""

import contextlib
import itertools
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import program

# Below the ports that the system hands out by itself, and apart for each worker.
_PORTS = itertools.count(20_000 + os.getpid() % 50 * 200)


def free_port():
    for port in _PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError


class Postgres:
    def __init__(self, *, durable=False):
        self._fsync = "on" if durable else "off"

    def __enter__(self):
        self._bin = Path(program("initdb", "Debian's or Homebrew's postgresql")).resolve().parent
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="errand-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        if self._user:
            os.chown(self._folder, self._user, -1)
        self._run("initdb", "-D", "data", "-U", "errand", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync={self._fsync}"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    @property
    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "errand", name)
        return f"postgresql://errand@127.0.0.1:{self.port}/{name}"

    def sql(self, url, statement):
        return self._run("psql", url, "-At", "-v", "ON_ERROR_STOP=1", "-c", statement).strip()

    def dump(self, url):
        return self._run("pg_dump", url)

    def load(self, dump):
        """Gives a new database that holds it."""
        url = self.new_database()
        self._run("psql", url, "-q", "-v", "ON_ERROR_STOP=1", stdin=dump.read_text(encoding="utf-8"))
        return url

    def _run(self, name, *arguments, stdin=None):
        command = [self._bin / name, *arguments]
        return subprocess.run(
            command, cwd=self._folder, user=self._user, input=stdin, check=True, capture_output=True, text=True
        ).stdout
