"""A MariaDB server of the tests' own, from the installed binaries."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pymysql

from tests.support.postgres import free_port
from tests.support.programs import program

_SMALL = ("--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M", "--innodb-flush-log-at-trx-commit=0")


def write_certificate(folder):
    """Self-signed, for 127.0.0.1."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    names = ["-subj", "/CN=errand-test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", "req", "-x509", *key, *names, "-out", "ca.pem"], cwd=folder, check=True, capture_output=True
    )
    return folder / "ca.pem"


class MariaDb:
    """Its user `errand` has every right, so that only Errand's own guards stand in a statement's way."""

    def __enter__(self):
        install, server = (program(name, "Debian's mariadb-server") for name in ("mariadb-install-db", "mariadbd"))
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="errand-mariadb-")), free_port()
        self.certificate = write_certificate(self.folder)
        shared = ["--no-defaults", f"--datadir={self.folder}/data", *_SMALL]
        shared += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run([install, *shared, "--skip-test-db"], check=True, capture_output=True)
        (self.folder / "init.sql").write_text(
            "CREATE USER errand@'127.0.0.1' IDENTIFIED BY 'hunter2';\nGRANT ALL ON *.* TO errand@'127.0.0.1';\n"
        )
        files = {"socket": "socket", "init-file": "init.sql", "ssl-cert": "ca.pem", "ssl-key": "key.pem"}
        options = [f"--{option}={self.folder / file}" for option, file in files.items()]
        options += ["--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"]
        self._process = subprocess.Popen([server, *shared, *options], stderr=subprocess.DEVNULL)
        while not self._answers():
            assert self._process.poll() is None, "MariaDB did not start"
            time.sleep(0.05)
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.sql("", f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        return f"mysql://errand:hunter2@127.0.0.1:{self.port}/{name}"

    def sql(self, url, statement):
        """Rows as `psql -At` prints them."""
        login = {"host": "127.0.0.1", "port": self.port, "user": "errand", "password": "hunter2", "ssl_disabled": True}
        with closing(pymysql.connect(**login, database=url.rpartition("/")[2] or None, autocommit=True)) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return "\n".join("|".join(map(str, row)) for row in cursor.fetchall())

    def _answers(self):
        try:
            return self.sql("", "SELECT 1") == "1"
        except pymysql.OperationalError:
            return False
