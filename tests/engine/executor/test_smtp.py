import asyncio
import base64
import email
import email.policy
import json
import ssl

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from pydantic import ValidationError

from config.tools.mail import SmtpToolSpec
from engine.contracts.result import Result, ToolFailure
from engine.executor.kinds.mail.checking import check_mail
from engine.executor.kinds.mail.smtp import SmtpTool
from engine.executor.schemas import misfit
from tests.support.calling import call_of
from tests.support.certificates import loopback_certificate
from tests.support.postgres import free_port

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd", "ignore:Requiring AUTH")
TOOL = {
    "name": "mail",
    "description": "Sends",
    "kind": "smtp",
    "host": "127.0.0.1",
    "from": "差事 <errand@example.com>",
}


class PostOffice:
    def __init__(self, folder):
        self.certificate, key = loopback_certificate(folder)
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._tls.load_cert_chain(self.certificate, key)
        self.received, self.servers, self.answer = [], [], "250 OK"

    async def open(self, speaks="tls", **changes):
        def session():
            starttls = self._tls if speaks == "starttls" else None
            return SMTP(self, hostname="test", tls_context=starttls, authenticator=self._admit, auth_require_tls=False)

        tls = self._tls if speaks == "tls" else None
        self.servers.append(await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=tls))
        way = {"port": self.servers[-1].sockets[0].getsockname()[1], "ca_file": str(self.certificate)}
        login = {"username": "errand", "password": "${SMTP_PASSWORD}", "security": speaks}
        return SmtpToolSpec.model_validate(TOOL | way | login | changes)

    def _admit(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"errand", b"s3cret"), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return {"gone": f"550 No {address}", "full": "452 Later"}.get(address.partition("@")[0], "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(envelope)
        if self.answer is None:
            server.transport.abort()
        return self.answer or "250 OK"

    @property
    def messages(self):
        return [email.message_from_bytes(one.content, policy=email.policy.default) for one in self.received]


@pytest.fixture
async def post(tmp_path, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "s3cret")
    office = PostOffice(tmp_path)
    yield office
    for server in office.servers:
        server.close()


async def send(spec, key="key-1", **args):
    try:
        letter = {"to": "mei@example.com", "subject": "Hello"} | args
        return Result.success(await SmtpTool(spec)(call_of("mail", letter, key=key)))
    except ToolFailure as failure:
        return failure.result


def file_of(name, content=b"x"):
    return {"name": name, "content_base64": base64.b64encode(content).decode()}


@pytest.mark.parametrize("security", ["tls", "starttls", "none"])
async def test_chinese_mail_arrives_whole(post, security):
    subject, name, text = "报销已批准：" * 20, "三月的发票" * 15 + ".pdf", "你好\n.\n再见"
    spec, files = await post.open(security), [file_of(name, bytes(range(256)))]
    result = await send(spec, cc=["oliver@example.com"], subject=subject, text=text, attachments=files)
    [message], [envelope] = post.messages, post.received
    [attachment] = message.iter_attachments()
    assert (message["Subject"], message["From"], message["Cc"]) == (subject, TOOL["from"], "oliver@example.com")
    assert message.get_body().get_content() == text
    assert (attachment.get_filename(), attachment.get_content()) == (name, bytes(range(256)))
    assert envelope.rcpt_tos == ["mei@example.com", "oliver@example.com"]
    assert result.data == {"message_id": message["Message-ID"], "recipients": envelope.rcpt_tos}


async def test_message_id_follows_the_idempotency_key(post):
    spec = await post.open()
    first, again, other = [(await send(spec, key)).data["message_id"] for key in ("a", "a", "b")]
    assert first == again != other


async def test_encoded_line_break_stays_text(post):
    smuggled = "=?utf-8?q?x=0D=0ABcc:_other@example.com?="
    await send(await post.open(), subject=smuggled, attachments=[file_of(smuggled)])
    assert post.messages[0]["Subject"] == smuggled
    assert b"\nBcc" not in post.received[0].content


@pytest.mark.parametrize(
    "args",
    [
        {"subject": "x\r\nBcc: other@example.com"},
        {"to": "mei@example.com\n"},
        {"to": "mei@example.com, other@elsewhere.example"},
        {"to": "other%elsewhere.example@example.com"},
        {"to": []},
        {"bcc": "other@example.com"},
        {"attachments": [file_of("a\nb")]},
        {"attachments": [{"name": "a", "content_base64": "not base64!"}]},
        {"attachments": [file_of("a", bytes(10_000_001))] * 2},
    ],
)
async def test_bad_arguments_send_nothing(post, args):
    result = await send(await post.open(), **args)
    assert (result.error_code, post.received) == ("bad_arguments", [])
    assert "other" not in result.data["message"]


async def test_only_to_names_whole_domains(post):
    spec = await post.open(only_to=["Example.com"])
    for outsider in ("a@badexample.com", "a@example.com.cn", "a@sub.example.com"):
        assert (await send(spec, cc=outsider)).error_code == "forbidden"
    assert (await send(spec, to="mei@EXAMPLE.com")).status == "success"


@pytest.mark.parametrize(("who", "code"), [("gone", "rejected"), ("full", "busy")])
async def test_one_refused_recipient_means_that_nobody_gets_it(post, who, code):
    result = await send(await post.open(), cc=f"{who}@example.com")
    assert (result.error_code, post.received) == (code, [])
    assert "recipient 2 of 2" in result.data["message"]
    assert "@" not in result.data["message"]


@pytest.mark.parametrize(
    ("answer", "unknown"), [("554 Spam", False), ("451 Later", False), (None, True), ("what?", True), ("251 Hm", True)]
)
async def test_only_a_plain_refusal_of_the_message_means_that_nothing_happened(post, answer, unknown):
    post.answer = answer
    result = await send(await post.open())
    assert (result.status, result.outcome_unknown) == ("error", unknown)


@pytest.mark.parametrize(
    ("speaks", "changes", "code"),
    [
        ("tls", {"ca_file": None}, "tls"),
        ("starttls", {"ca_file": None}, "tls"),
        ("tls", {"host": "localhost"}, "tls"),
        ("none", {"security": "starttls"}, "tls"),
        ("none", {"security": "tls"}, "tls"),
        ("tls", {"security": "none", "timeout": "200ms"}, "unreachable"),
        ("tls", {"username": "stranger"}, "unauthorized"),
        ("tls", {"ca_file": "/no/such/file"}, "misconfigured"),
    ],
)
async def test_failure_before_the_message_is_sure_and_the_check_sees_it_too(post, speaks, changes, code):
    spec = await post.open(speaks, **changes)
    for result in (await send(spec), await check_mail(spec)):
        assert (result.error_code, result.outcome_unknown, post.received) == (code, False, [])


async def test_server_that_is_down_surely_got_nothing(post):
    assert (await send(await post.open(port=free_port()))).error_code == "unreachable"


async def test_check_logs_in_and_sends_nothing(post):
    assert ((await check_mail(await post.open())).data, post.received) == ({"login_tried": True}, [])


def test_defaults_are_safe_and_survive_storage():
    spec = SmtpToolSpec.model_validate(TOOL)
    assert (spec.security, spec.effect, spec.notifies) == ("tls", "write", True)
    assert spec.required_args == {"to", "subject"}
    assert SmtpToolSpec.model_validate(spec.model_dump(exclude_defaults=True)).sender == TOOL["from"]
    assert misfit({"to": "mei@example.com", "subject": "好", "attachments": [file_of("a")]}, spec.input) is None
    assert misfit({"to": "mei", "subject": "好"}, spec.input)


@pytest.mark.parametrize(
    "changes",
    [{"effect": "idempotent_write"}, {"username": "a"}, {"from": "Errand"}, {"only_to": "@a.com"}, {"only_to": []}],
)
def test_mistyped_file_is_refused(changes):
    with pytest.raises(ValidationError):
        SmtpToolSpec.model_validate(TOOL | changes)


async def test_a_report_is_mailed_with_its_page_chart_and_sheet(post, starter):
    spec = await post.open("none", username=None, password=None)
    starter.write("tools/mail.yaml", json.dumps(TOOL | {"port": spec.port, "security": "none"}))
    starter.edit("errand.yaml", "groups:", "groups:\n  board: {email: [a@example.com, b@example.com], mail_tool: mail}")
    starter.edit("reports/daily-sales.yaml", "[sales_shenzhen, sales_london]", "board")
    done = await asyncio.to_thread(starter.errand, "report", "run", "daily-sales", "--date", "2026-12-01", "--send")
    assert done.stdout == "Sent to board\n", done.stderr
    (message,) = post.messages
    assert (message["Subject"], post.received[0].rcpt_tos) == (
        "Daily sales · Tue 1 Dec 2026",
        ["a@example.com", "b@example.com"],
    )
    assert "Total: CN¥" in message.get_body().get_content()
    assert [part.get_filename().rpartition(".")[2] for part in message.iter_attachments()] == ["html", "png", "xlsx"]
