"""Mail servers that want a token or a client's name, or that ignore what they are asked to search for."""

import asyncio
import base64
import contextlib
import itertools
import re
from datetime import date

import pytest
from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from config.problems import WorkspaceError
from config.workspace import read_workspace
from engine.executor.kinds.mail.checking import check_mail
from tests.support.calling import calling
from tests.support.http_system import open_system

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd", "ignore:Requiring AUTH")
# By UID: whom it is for, its day in March, and its flags.
MESSAGES = {1: ("mei", 1, ""), 2: ("mei", 10, ""), 3: ("tom", 10, ""), 4: ("mei", 10, r"\Deleted"), 5: ("mei", 20, "")}
PDF = '("application" "pdf" ("name" "{uid}.pdf") NIL NIL "base64" 8)'


class Provider:
    """Its tokens are t1, t2 and so on. Its IMAP server answers every search with every message."""

    def __init__(self):
        self.good_token, self.needs_id, self.search_refusal = "t1", False, None
        self.logins, self.sent, self.commands = [], [], []

    def admits(self, encoded):
        user, token = re.fullmatch("user=(.*)\x01auth=Bearer (.*)\x01\x01", base64.b64decode(encoded).decode()).groups()
        self.logins.append((user, token))
        return token == self.good_token

    async def auth_XOAUTH2(self, server, arguments):  # noqa: N802
        return AuthResult(success=self.admits(arguments[1]), handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.sent.append(envelope.rcpt_tos)
        return "250 OK"

    async def imap(self, reader, writer):
        async def challenge(text):
            writer.write(f"+ {text}\r\n".encode())
            return await reader.readline()

        with contextlib.closing(writer):
            writer.write(b"* OK ready\r\n")
            while line := (await reader.readline()).decode().strip():
                tag, command = line.split(" ", 1)
                lines, status = self.answer(command)
                if command.startswith("AUTHENTICATE") and not self.admits(await challenge("")):
                    await challenge("e30=")
                    status = "NO refused"
                self.commands.append(command.split()[0])
                writer.write("".join(f"{text}\r\n" for text in (*lines, f"{tag} {status}")).encode())

    def answer(self, command):
        match command.split():
            case ["CAPABILITY"]:
                return ["* CAPABILITY IMAP4rev1 AUTH=XOAUTH2" + " ID" * self.needs_id], "OK done"
            case ["EXAMINE", _] if self.needs_id and "ID" not in self.commands:
                return [], "NO Unsafe Login"
            case ["UID", "SEARCH", *criteria]:
                if self.search_refusal and criteria != ["ALL"]:
                    return [], self.search_refusal
                return [f"* SEARCH {' '.join(map(str, MESSAGES))}"], "OK done"
            case ["UID", "FETCH", uids, *_]:
                return [f"* {uid} FETCH (UID {uid} {items(int(uid), command)})" for uid in uids.split(",")], "OK done"
        return [], "OK done"


def items(uid, command):
    owner, day, flags = MESSAGES[uid]
    if "INTERNALDATE" in command:
        return f'INTERNALDATE "{day:2}-Mar-2026 00:30:00 +0800" FLAGS ({flags})'
    if "BODYSTRUCTURE" in command:
        return f'BODYSTRUCTURE {PDF.format(uid=uid)} BODY[HEADER] "To: {owner}@example.com"'
    return 'BODY[1] "JVBERg=="'


@pytest.fixture
async def provider(starter, monkeypatch):
    monkeypatch.setenv("MAIL_SECRET", "s3cret")
    provider, numbers = Provider(), itertools.count(1)

    def session():
        return SMTP(provider, hostname="test", auth_required=True, auth_require_tls=False)

    smtp = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
    imap = await asyncio.start_server(provider.imap, "127.0.0.1", 0)
    async with smtp, imap, open_system() as provider.tokens:
        provider.tokens.answers["/token"] = lambda _: {"access_token": f"t{next(numbers)}", "expires_in": 3600}
        grant = f"{{token_url: '{provider.tokens.url}/token', client_id: errand, client_secret: '${{MAIL_SECRET}}'}}"
        auth = f"auth: {{oauth2: {grant}}}"
        for name, kind, server, login in (
            ("send", "smtp", smtp, f"from: errand@example.com\nusername: errand@example.com\n{auth}"),
            ("find", "imap", imap, f"login: '{{caller_email}}'\n{auth}"),
            ("shared", "imap", imap, "login: receipts@example.com\npassword: ${MAIL_SECRET}"),
        ):
            way = f"host: 127.0.0.1\nport: {server.sockets[0].getsockname()[1]}\nsecurity: none"
            starter.write(f"tools/{name}.yaml", f"name: {name}\ndescription: d\nkind: {kind}\n{way}\n{login}\n")
        yield provider


def names(result):
    assert result.status == "success", result
    return [found["file"]["name"] for found in result.data]


async def test_one_token_sends_and_reads_mail_and_is_renewed_when_refused(starter, provider):
    async with calling(starter) as call:
        assert (await call("send", to="tom@example.com", subject="s")).status == "success"
        assert names(await call("find"))
        assert provider.logins == [("errand@example.com", "t1"), ("mei@example.com", "t1")]
        provider.good_token = "t2"
        assert names(await call("find"))
        provider.good_token = "t3"
        assert (await call("send", to="wei@example.com", subject="s")).status == "success"
    assert (provider.sent, len(provider.tokens.heard)) == ([["tom@example.com"], ["wei@example.com"]], 3)


async def test_refused_token_or_none_means_that_nothing_was_sent(starter, provider):
    provider.good_token = None
    async with calling(starter) as call:
        results = [await call("send", to="tom@example.com", subject="s"), await call("find")]
        provider.tokens.answers["/token"] = lambda _: web.Response(status=500)
        results.append(await call("send", to="tom@example.com", subject="s"))
    assert [result.error_code for result in results] == ["unauthorized", "unauthorized", "busy"]
    assert (provider.sent, any(result.outcome_unknown for result in results)) == ([], False)


@pytest.mark.parametrize("tool", ["send", "find"])
async def test_doctor_tries_the_token(starter, provider, tool):
    result = await check_mail(read_workspace(starter.root).definitions.tools[tool], "mei@example.com")
    assert (result.data, len(provider.logins), provider.sent) == ({"login_tried": True}, 1, [])


@pytest.mark.parametrize(("more", "said"), [("password: ${A}", "two ways"), ("act_as: '{caller_email}'", "needs a")])
async def test_token_goes_with_no_other_login(starter, provider, more, said):
    starter.edit("tools/find.yaml", "kind: imap", f"kind: imap\n{more}")
    with pytest.raises(WorkspaceError, match=said):
        read_workspace(starter.root)


@pytest.mark.parametrize("needs_id", [True, False])
async def test_client_gives_its_name_only_to_a_server_that_offers_to_take_it(starter, provider, needs_id):
    provider.needs_id = needs_id
    async with calling(starter) as call:
        assert names(await call("shared"))
    assert ("ID" in provider.commands) == needs_id


@pytest.mark.parametrize("refusal", [None, "NO unsupported", "BAD unknown key"])
async def test_server_that_ignores_or_refuses_criteria_gives_only_what_was_asked_for(starter, provider, refusal):
    provider.search_refusal = refusal
    async with calling(starter) as call:
        assert names(await call("shared")) == ["5.pdf", "2.pdf", "1.pdf"]
        assert names(await call("shared", since=date(2026, 3, 10))) == ["5.pdf", "2.pdf"]
        assert names(await call("shared", since=date(2026, 3, 2), until=date(2026, 3, 19))) == ["2.pdf"]
        assert names(await call("shared", who="tom", until=date(2026, 3, 10))) == ["3.pdf"]
