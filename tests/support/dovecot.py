"""A Dovecot IMAP server of the tests' own. Every address has a mailbox, which the master user `errand` can open."""

import grp
import imaplib
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

import pytest

from tests.support.certificates import loopback_certificate
from tests.support.postgres import free_port
from tests.support.programs import program

_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
first_valid_gid = 0
mail_location = maildir:~/Maildir
mail_fsync = never
auth_master_user_separator = *
auth_failure_delay = 0
passdb {{
  driver = passwd-file
  args = {folder}/masters
  master = yes
}}
passdb {{
  driver = static
  args = password={own_password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u allow_all_users=yes
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class Dovecot:
    """`port` speaks TLS, and `plain_port` offers STARTTLS. Each mailbox's own login takes `own_password`."""

    def __enter__(self):
        server = program("dovecot", "Debian's dovecot-imapd")
        self.port, self.plain_port = free_port(), free_port()
        self.password, self.own_password = secrets.token_hex(8), secrets.token_hex(8)
        self._folder = folder = Path(tempfile.mkdtemp(prefix="errand-dovecot-"))
        self.certificate, _ = loopback_certificate(folder)
        # Dovecot refuses to read mail as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        os.chown(folder, user.pw_uid, user.pw_gid)
        (folder / "masters").write_text(f"errand:{{PLAIN}}{self.password}\n")
        names = {"folder": folder, "user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        (folder / "dovecot.conf").write_text(_CONFIG.format(**names, **vars(self)))
        self._process = subprocess.Popen([server, "-F", "-c", folder / "dovecot.conf"])
        while self._process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.plain_port)):
                    return self
            time.sleep(0.02)
        shutil.rmtree(folder)
        return pytest.fail("Dovecot did not start. Its settings here are those of version 2.3.")

    def __exit__(self, *exception):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def variables(self):
        """For a tool with `login: "{caller_email}*${IMAP_USER}"`. OpenSSL itself reads SSL_CERT_FILE."""
        return {
            "IMAP_HOST": "127.0.0.1",
            "IMAP_PORT": str(self.port),
            "IMAP_USER": "errand",
            "IMAP_PASSWORD": self.password,
            "SSL_CERT_FILE": str(self.certificate),
        }

    def deliver(self, to, subject, files, *, at=None, mailbox=None, folder="INBOX", headers=None):
        """`files` maps names to contents. It lands in the mailbox of `to`, unless another is named."""
        message = EmailMessage()
        for name, value in (
            {"From": "tickets@airline.example", "To": to, "Subject": subject} | (headers or {})
        ).items():
            message[name] = value
        message.set_content("See the attachment.")
        for name, content in files.items():
            message.add_attachment(content, "application", "octet-stream", filename=name)
        self.deliver_raw(mailbox or to, message.as_bytes(), at=at, folder=folder)

    def deliver_raw(self, mailbox, message, *, at=None, folder="INBOX"):
        with self.open(mailbox) as client:
            if folder != "INBOX":
                client.create(folder)
            assert client.append(folder, None, at or datetime.now(UTC), message)[0] == "OK"

    def open(self, mailbox):
        client = imaplib.IMAP4("127.0.0.1", self.plain_port, timeout=30)
        # Or each message waits out a delayed acknowledgement.
        client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.login(mailbox, self.own_password)
        return client
