"""One read-only visit to an IMAP mailbox. IMAPClient blocks, so it runs in a thread, which a cancel cuts off."""

import asyncio
import contextlib
import imaplib
import re
import socket
import threading
from collections.abc import Callable, Iterator
from email.utils import quote
from typing import TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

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


class _Connection(imaplib.IMAP4):
    """One that can be cut off, and that reads only so much."""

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


class _Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, connection: _Connection, seconds: float) -> None:
        self._connection = connection
        super().__init__(connection.host, connection.port, ssl=False, timeout=seconds)
        self.normalise_times = False
        # IMAPClient would offer every line to the debug log, tokens and mail included.
        connection.debug = 0

    def _create_IMAP4(self) -> _Connection:  # noqa: N802
        return self._connection


async def visit(spec: ImapToolSpec, email: str | None, work: Callable[[IMAPClient], Found], token: str | None) -> Found:
    """Do `work` in the folder that `email` may search. With None, only connect."""
    line = _Line()

    def in_thread() -> Found:
        with _connected(spec, line) as client:
            if email is not None:
                _log_in(client, spec, email, token)
                _open_folder(client, expand(spec.folder))
            return work(client)

    try:
        return await asyncio.to_thread(in_thread)
    finally:
        line.cut()


@contextlib.contextmanager
def _connected(spec: ImapToolSpec, line: _Line) -> Iterator[IMAPClient]:
    """The server's own words can quote a login, so none of them is passed on."""
    server, seconds = Server.of(spec), spec.timeout.total_seconds()
    try:
        client = _Client(_Connection(server, line, seconds), seconds)
    except (OSError, IMAPClientError) as error:
        raise server.unreachable(error) from None
    try:
        if server.security == "starttls":
            _start_tls(client, server)
        yield client
        with contextlib.suppress(OSError, IMAPClientError):
            client.logout()
    except (OSError, IMAPClientAbortError):
        raise ToolFailure(ErrorCode.CONNECTION_LOST, "the connection to the mail server broke") from None
    except IMAPClientError as error:
        # IMAPClient words a NO in this way, and has no class for it.
        if re.match(r"\w+ failed: ", str(error)):
            raise ToolFailure(ErrorCode.SERVER_ERROR, "the mail server could not carry out the search") from None
        raise ToolFailure(ErrorCode.BAD_REPLY, "the mail server did not understand the search") from None
    finally:
        with contextlib.suppress(OSError):
            client.shutdown()


def _start_tls(client: IMAPClient, server: Server) -> None:
    try:
        client.starttls(server.tls)
    except OSError as error:
        raise server.unreachable(error) from None
    except IMAPClientError:
        raise server.lacks_starttls() from None


def _log_in(client: IMAPClient, spec: ImapToolSpec, email: str, token: str | None) -> None:
    login, act_as = (expand(PLACEHOLDER.sub(lambda _: email, written)) for written in (spec.login, spec.act_as or ""))
    password = expand(spec.password or "")
    try:
        if token:
            # A refusal comes as a second challenge, which takes an empty answer.
            answers = iter([f"user={login}\x01auth=Bearer {token}\x01\x01".encode()])
            client.sasl_login("XOAUTH2", lambda _: next(answers, b""))
        elif act_as:
            client.plain_login(login, password, act_as)
        elif not all(text.isascii() and text.isprintable() for text in (login, password)):
            raise ToolFailure(ErrorCode.MISCONFIGURED, "`login` and `password` must be printable ASCII")
        else:
            # IMAPClient quotes the password, and not the name.
            client.login(f'"{quote(login)}"', password)
    except LoginError as error:
        if isinstance(error.__context__, IMAPClientAbortError):
            raise error.__context__ from None
        if "[UNAVAILABLE]" in str(error):
            raise ToolFailure(ErrorCode.BUSY, "the mail server cannot check logins at the moment") from None
        hint = "" if spec.is_shared else ", and that this person has a mailbox"
        message = f"the mail server refused the login: check `login` and `{'auth' if token else 'password'}`{hint}"
        raise ToolFailure(ErrorCode.UNAUTHORIZED, message) from None


def _open_folder(client: IMAPClient, folder: str) -> None:
    # 163 and 126 open no folder for a client that has not given its name (RFC 2971).
    if client.has_capability("ID"):
        client.id_({"name": "Errand", "version": "1", "vendor": "Errand"})
    try:
        client.select_folder(folder, readonly=True)
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        raise ToolFailure(ErrorCode.NOT_FOUND, "the server would not open the folder: check `folder`") from None
