"""One read-only visit to an IMAP mailbox. imaplib blocks, so the visit is in a thread, which a cancel cuts off."""

import asyncio
import base64
import contextlib
import imaplib
import re
import socket
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from config.secrets import expand
from config.tools.addresses import PLACEHOLDER
from config.tools.mail import ImapToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.mail.server import Server

Found = TypeVar("Found")
_MAX_BYTES_READ = 150_000_000


class _Line:
    """A second handle on the thread's socket. Shutting it down wakes the thread, even in a TLS handshake."""

    def __init__(self) -> None:
        self._lock, self._is_cut = threading.Lock(), False
        self._socket: socket.socket | None = None

    def hold(self, connected: socket.socket) -> None:
        with self._lock:
            if self._is_cut:
                connected.close()
                raise ConnectionAbortedError
            self._socket = connected.dup()

    def cut(self) -> None:
        with self._lock:
            self._is_cut = True
            if self._socket:
                with self._socket, contextlib.suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                self._socket = None


class _Client(imaplib.IMAP4):
    def __init__(self, server: Server, line: _Line, seconds: float) -> None:
        self._server, self._line, self._bytes_read = server, line, 0
        super().__init__(server.host, server.port, seconds)

    def _create_socket(self, timeout: float) -> socket.socket:
        server = self._server
        connected = socket.create_connection((server.host, server.port), timeout)
        self._line.hold(connected)
        if server.tls and server.security == "tls":
            return server.tls.wrap_socket(connected, server_hostname=server.host)
        return connected

    def read(self, size: int) -> bytes:
        self._bytes_read += size
        if self._bytes_read > _MAX_BYTES_READ:
            raise ToolFailure(ErrorCode.TOO_LARGE, "the search read more than 150 MB: narrow it")
        return super().read(size)


async def visit(
    spec: ImapToolSpec, email: str | None, work: Callable[[imaplib.IMAP4], Found], token: str | None
) -> Found:
    """Do `work` in the folder that `email` may search. With None, only connect."""
    line = _Line()

    def in_thread() -> Found:
        with _connected(spec, line) as client:
            if email is not None:
                _log_in(client, spec, email, token)
                _introduce(client)
                if client.select(quoted(_folder_name(expand(spec.folder))), readonly=True)[0] != "OK":
                    raise ToolFailure(ErrorCode.NOT_FOUND, "the server would not open the folder: check `folder`")
            return work(client)

    try:
        return await asyncio.to_thread(in_thread)
    finally:
        line.cut()


def quoted(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ToolFailure(ErrorCode.MISCONFIGURED, "`login` and `password` must be printable ASCII")
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


@contextlib.contextmanager
def _connected(spec: ImapToolSpec, line: _Line) -> Iterator[imaplib.IMAP4]:
    """The server's own words can quote a login, so none of them is passed on."""
    server = Server.of(spec)
    try:
        client = _Client(server, line, spec.timeout.total_seconds())
    except (OSError, imaplib.IMAP4.error) as error:
        raise server.unreachable(error) from None
    try:
        if server.security == "starttls":
            _start_tls(client, server)
        yield client
        with contextlib.suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    except (OSError, imaplib.IMAP4.abort):
        raise ToolFailure(ErrorCode.CONNECTION_LOST, "the connection to the mail server broke") from None
    except imaplib.IMAP4.error:
        raise ToolFailure(ErrorCode.BAD_REPLY, "the mail server did not understand the search") from None
    finally:
        with contextlib.suppress(OSError):
            client.shutdown()


def _start_tls(client: imaplib.IMAP4, server: Server) -> None:
    try:
        client.starttls(server.tls)
    except OSError as error:
        raise server.unreachable(error) from None
    except imaplib.IMAP4.error:
        raise server.lacks_starttls() from None


def _log_in(client: imaplib.IMAP4, spec: ImapToolSpec, email: str, token: str | None) -> None:
    login, act_as = (expand(PLACEHOLDER.sub(lambda _: email, written)) for written in (spec.login, spec.act_as or ""))
    password = expand(spec.password or "")
    try:
        if token:
            # A refusal comes as a second challenge, which takes an empty answer.
            answers = iter([f"user={login}\x01auth=Bearer {token}\x01\x01".encode()])
            client.authenticate("XOAUTH2", lambda _: next(answers, b""))
        elif act_as:
            client.authenticate("PLAIN", lambda _: f"{act_as}\0{login}\0{password}".encode())
        else:
            # imaplib quotes the password, and not the name.
            quoted(password)
            client.login(quoted(login), password)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        if "[UNAVAILABLE]" in str(error):
            raise ToolFailure(ErrorCode.BUSY, "the mail server cannot check logins at the moment") from None
        hint = "" if spec.is_shared else ", and that this person has a mailbox"
        message = f"the mail server refused the login: check `login` and `{'auth' if token else 'password'}`{hint}"
        raise ToolFailure(ErrorCode.UNAUTHORIZED, message) from None


def _introduce(client: imaplib.IMAP4) -> None:
    """163 and 126 open no folder for a client that has not given its name (RFC 2971)."""
    _, offered = client.capability()
    if "ID" in (*client.capabilities, *(offered[-1] or b"").decode("latin-1").upper().split()):
        client.xatom("ID", '("name" "Errand" "version" "1" "vendor" "Errand")')


def _folder_name(name: str) -> str:
    """IMAP's own variant of UTF-7."""

    def shifted(run: re.Match[str]) -> str:
        return "&" + base64.b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    return re.sub(r"[^ -~]+", shifted, name.replace("&", "&-"))
