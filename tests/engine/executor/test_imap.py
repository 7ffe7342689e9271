import asyncio
import base64
import secrets
from datetime import UTC, date, datetime

import pytest
from pydantic import ValidationError

from config.tools.mail import ImapToolSpec
from engine.contracts.result import ToolFailure
from engine.executor.kinds.mail.checking import check_mail
from engine.executor.kinds.mail.imap import ImapTool
from engine.executor.schemas import as_json, misfit
from tests.support.calling import call_of
from tests.support.dovecot import Dovecot
from tests.support.postgres import free_port


@pytest.fixture(scope="module")
def server():
    with Dovecot() as running:
        yield running


@pytest.fixture
def dovecot(server, monkeypatch):
    for name, value in (server.variables | {"OWN_PASSWORD": server.own_password}).items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def me():
    return f"u{secrets.token_hex(4)}@example.com"


def spec_of(**changes):
    server = {"host": "${IMAP_HOST}", "port": "${IMAP_PORT}", "password": "${IMAP_PASSWORD}"}
    tool = {"name": "find", "description": "Finds", "kind": "imap", "login": "{caller_email}*${IMAP_USER}"}
    return ImapToolSpec.model_validate(tool | server | changes)


async def search(email, spec=None, **args):
    return await ImapTool(spec or spec_of())(call_of("find", args, who=email.partition("@")[0]))


async def names(email, spec=None, **args):
    return [one["file"]["name"] for one in await search(email, spec, **args)]


async def error_of(searching):
    with pytest.raises(ToolFailure) as failure:
        await searching
    return failure.value.result.error_code


def march(day):
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def with_part(headers, body=b"JVBERg==", subject=b"x"):
    top = b"Subject: " + subject + b'\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="b"\n\n'
    return top + b"--b\n\nHello\n--b\n" + headers + b"\n\n" + body + b"\n--b--\n"


@pytest.mark.parametrize("login", [{}, {"login": "errand", "act_as": "{caller_email}"}])
async def test_master_login_finds_the_callers_file_and_leaves_it_unread(dovecot, me, login):
    dovecot.deliver(me, "您的电子行程单", {"行程单.pdf": bytes(range(256))}, at=march(3))
    dovecot.deliver(f"a{me}", "您的电子行程单", {"other.pdf": b"other"})
    file = {"name": "行程单.pdf", "content_base64": base64.b64encode(bytes(range(256))).decode()}
    assert await search(me, spec_of(**login), words=["行程单"]) == [
        {"subject": "您的电子行程单", "from": "tickets@airline.example", "date": march(3), "file": file}
    ]
    with dovecot.open(me) as client:
        client.select(readonly=True)
        assert client.search(None, "UNSEEN", "RECENT")[1] == [b"1"]


async def test_shared_mailbox_shows_only_mail_to_exactly_the_caller(dovecot, me):
    for name, to, headers in [
        ("to", "Tom <TOM@example.com>", {}),
        ("cc", "atom@example.com", {"Cc": "x@example.com, tom@example.com"}),
        ("delivered", "list@example.com", {"Delivered-To": "tom@example.com"}),
        ("atom", "atom@example.com", {}),
        ("longer", "tom@example.com.cn", {}),
        ("named", '"tom@example.com" <atom@example.com>', {}),
        ("from", "atom@example.com", {"From": "tom@example.com"}),
    ]:
        dovecot.deliver(to, "Ticket", {name: b"x"}, mailbox=me, headers=headers)
    shared = spec_of(login=me, password="${OWN_PASSWORD}")
    assert await names("tom@example.com", shared, limit=20) == ["delivered", "cc", "to"]


async def test_newest_first_within_words_dates_and_limit(dovecot, me):
    for day in (5, 1, 9, 3, 7, 2):
        dovecot.deliver(me, "Your ITINERARY", {f"{day}.pdf": b"x"}, at=march(day))
    dovecot.deliver(me, "Booking", {"机票发票.pdf": b"x", "terms.pdf": b"x"}, at=march(4))
    dovecot.deliver(me, "Your itinerary", {}, at=march(10))
    assert await names(me, words="itinerary") == ["9.pdf", "7.pdf", "5.pdf", "3.pdf", "2.pdf"]
    between = {"since": date(2026, 3, 3), "until": "2026-03-05"}
    assert await names(me, words=["itinerary", "发票"], **between) == ["5.pdf", "机票发票.pdf", "3.pdf"]
    assert await names(me, limit=1, since=date.min, until=date.max) == ["9.pdf"]
    assert await names(me, words=["hotel"]) == []


GBK = "行程单镕.pdf".encode("gbk")


@pytest.mark.parametrize(
    "header",
    [
        b'Content-Type: application/pdf; name="=?gb2312?B?' + base64.b64encode(GBK) + b'?="',
        b'Content-Disposition: attachment; filename="' + GBK + b'"',
        'Content-Disposition: inline; filename="../../行程单镕.pdf"'.encode(),
        b"Content-Disposition: attachment; filename*=GBK''" + "".join(f"%{byte:X}" for byte in GBK).encode(),
        b"Content-Disposition: attachment; filename*0*=utf-8''%E8%A1%8C%E7%A8;\n"
        b" filename*1*=%8B%E5%8D%95%E9%95%95; filename*2=.pdf",
        b'Content-Disposition: attachment; filename="=?GBK?B?%b?=\n =?GBK?B?%b?="'
        % (base64.b64encode(GBK[:3]), base64.b64encode(GBK[3:])),
    ],
)
async def test_file_names_are_read_in_every_encoding(dovecot, me, header):
    dovecot.deliver_raw(me, with_part(header + b"\nContent-Transfer-Encoding: base64", subject="机票".encode("gbk")))
    [found] = await search(me, words=["行程单"])
    assert (found["subject"], found["file"]) == ("机票", {"name": "行程单镕.pdf", "content_base64": "JVBERg=="})


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("Fw: 全部 =?utf-8?q?=E6=9C=BA=E7=A5=A8?= café".encode(), "Fw: 全部 机票 café"),
        (b"=?unknown-8bit?b?5py656Wo?=\n =?ISO-8859-1*fr?Q?_caf=E9?=", "机票 café"),
        (b"=?utf-8?B?x?=", "=?utf-8?B?x?="),
    ],
)
async def test_mixed_or_damaged_subject_is_read_as_far_as_it_can_be(dovecot, me, written, subject):
    dovecot.deliver_raw(me, with_part(b"Content-Type: application/pdf; name=a.pdf", subject=written))
    dovecot.deliver_raw(me, with_part(b"Content-Type: application/pdf; name*=x; name*1=y; name*1*=z"))
    assert subject in [found["subject"] for found in await search(me)]


async def test_forwarded_and_bare_files_are_found_but_not_logos_or_oversized_ones(dovecot, me):
    inner = with_part(b"Content-Type: application/pdf; name=inner.pdf", b"inner").replace(b"--b", b"--c")
    dovecot.deliver_raw(me, with_part(b"Content-Type: message/rfc822", inner.replace(b'"b"', b'"c"')))
    dovecot.deliver_raw(me, b"MIME-Version: 1.0\nContent-Type: application/pdf; name=bare.pdf\n\nbare")
    dovecot.deliver_raw(me, with_part(b"Content-Type: image/png; name=logo.png\nContent-ID: <logo>"))
    dovecot.deliver_raw(me, with_part(b"Content-Type: application/pdf; name=big.pdf", (b"x" * 998 + b"\n") * 20_001))
    dovecot.deliver_raw(me, b'Subject: =?nonsense?B?x?=\nContent-Type: multipart/mixed; boundary="none"\n\nbroken')
    found = {one["file"]["name"]: base64.b64decode(one["file"]["content_base64"]) for one in await search(me)}
    assert found == {"bare.pdf": b"bare", "inner.pdf": b"inner"}


async def test_words_stay_text_and_no_argument_picks_the_mailbox(dovecot, me):
    dovecot.deliver(me, 'A "quoted" (word) {3}', {"a.pdf": b"x"})
    assert await names(me, words=['x"\r\nA1 DELETE INBOX', "*"]) == []
    assert await names(me, words=['"quoted" (word) {3}']) == ["a.pdf"]
    backwards = {"since": "2026-03-02", "until": "2026-03-01"}
    for bad in ({"caller_email": me}, {"since": "1-Jan-2026 ALL"}, {"limit": 21}, backwards):
        assert await error_of(search("tom@example.com", **bad)) == "bad_arguments"


@pytest.mark.parametrize("caller", [{}, {"email": ""}, {"email": "a@example.com*errand"}, {"email": "${HOME}@x.com"}])
async def test_caller_without_a_usable_address_is_forbidden(dovecot, caller):
    assert await error_of(ImapTool(spec_of())(call_of("find", {}).model_copy(update={"caller": caller}))) == "forbidden"


async def test_chinese_folder_over_starttls(dovecot, me):
    dovecot.deliver(me, "x", {"a.pdf": b"x"}, folder="&U9F5aA-")
    assert await names(me, spec_of(folder="发票", security="starttls", port=dovecot.plain_port)) == ["a.pdf"]


async def test_check_names_what_is_wrong(dovecot, me, monkeypatch):
    async def outcome(email=me, **changes):
        result = await check_mail(spec_of(**changes), email)
        assert dovecot.password not in str(result.data)
        return result.error_code or result.data

    assert await outcome() == {"login_tried": True}
    assert await outcome(None) == {"login_tried": False}
    assert await outcome(password="${OWN_PASSWORD}") == "unauthorized"
    assert await outcome(password="${NO_SUCH_PASSWORD}") == "misconfigured"
    assert await outcome(folder="Nowhere") == "not_found"
    assert await outcome(port=free_port()) == "unreachable"
    assert await outcome(port=dovecot.plain_port) == "tls"
    assert await outcome(host="localhost") == "tls"
    monkeypatch.delenv("SSL_CERT_FILE")
    assert await outcome() == "tls"
    assert await outcome(security="starttls", port=dovecot.plain_port) == "tls"
    assert await outcome(ca_file=str(dovecot.certificate)) == {"login_tried": True}


@pytest.mark.parametrize("security", ["none", "tls"])
async def test_cancelled_search_hangs_up_on_a_silent_server(dovecot, me, security):
    visitors = asyncio.Queue()
    async with await asyncio.start_server(lambda *ends: visitors.put_nowait(ends), "127.0.0.1", 0) as silent:
        spec = spec_of(port=silent.sockets[0].getsockname()[1], security=security, timeout="1h")
        searching = asyncio.create_task(search(me, spec))
        reader, writer = await visitors.get()
        searching.cancel()
        await asyncio.wait_for(reader.read(), 20)
        assert reader.at_eof()
        writer.close()


@pytest.mark.parametrize(
    "changes",
    [
        {"login": "{person}*errand"},
        {"act_as": "boss@example.com"},
        {"effect": "write"},
        {"password": "written-out"},
        {"security": "ssl"},
        {"host": "imap.example.com:993"},
        {"port": 0},
    ],
)
def test_unsafe_or_mistyped_file_is_refused(changes):
    with pytest.raises(ValidationError):
        spec_of(**changes)


def test_built_in_schema_describes_the_arguments():
    schema = spec_of().input
    assert misfit(as_json({"words": ["发票"], "since": date(2026, 3, 1), "until": None}, schema), schema) is None
    assert misfit({"mailbox": "boss"}, schema)
