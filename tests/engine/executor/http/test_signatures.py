import base64
import hashlib
import hmac
import json
from dataclasses import replace

import pytest

from engine.executor.kinds.http import self_check
from engine.executor.kinds.http.self_check import signature_check

ARGS = {"to": "梅", "amount": 5}
COMPACT = '{"to":"梅","amount":5}'


def signing(**settings):
    return "auth: " + json.dumps({"hmac": {"secret": "${SECRET}", **settings}}, ensure_ascii=False)


def vendors(body, algorithm="sha256"):
    return hmac.new(b"sample", body.encode(), algorithm)


async def test_signature_covers_the_compact_utf8_bytes_that_arrive(system):
    await system.tool(signing())(ARGS)
    (heard,) = system.heard
    assert heard.body == COMPACT.encode()
    assert heard.headers["X-Signature"] == hmac.new(b"s3cret/+value", heard.body, "sha256").hexdigest()


async def test_every_part_of_the_message_is_signed_as_it_arrives(system):
    keys = signing(
        header="Authorization",
        algorithm="sha512",
        encoding="base64",
        prefix="HMAC ",
        timestamp_header="X-Time",
        timestamp_format="unix_ms",
        nonce_header="X-Nonce",
        sort_keys=True,
        escape_unicode=True,
        message="{method}\n{path}\n{query}\n{timestamp}\n{nonce}\n{body_sha256}",
    )
    tool = system.tool(keys + "\nquery: [z, a]", "/pay/{id}")
    for _ in range(2):
        await tool(ARGS | {"id": "甲 ;1", "z": "a+b {body}", "a": "/"})
    heard, again = system.heard
    path, query = heard.target.split("?")
    stamp, nonce = heard.headers["X-Time"], heard.headers["X-Nonce"]
    message = "\n".join(["POST", path, query, stamp, nonce, hashlib.sha256(heard.body).hexdigest()])
    digest = hmac.digest(b"s3cret/+value", message.encode(), "sha512")
    assert heard.headers["Authorization"] == "HMAC " + base64.b64encode(digest).decode()
    assert (heard.body, list(heard.query), len(stamp)) == (rb'{"amount":5,"to":"\u6885"}', ["a", "z"], 13)
    assert nonce != again.headers["X-Nonce"]


async def test_self_check_agrees_with_rfc_4231_and_never_reaches_the_system(system):
    sample = {
        "secret": "Jefe",
        "body": "what do ya want for nothing?",
        "signature": "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
    }
    findings = await signature_check(system.tool(signing(sample=sample), "/{caller}/付").spec, ARGS)
    assert [(one.subject, one.status) for one in findings] == [("bytes sent", "ok"), ("sample", "ok")]
    assert (system.heard, await signature_check(system.tool().spec, ARGS)) == ([], [])


async def test_self_check_shows_a_body_that_changed_on_its_way_but_no_secret(system, monkeypatch):
    transmit = self_check.transmit

    async def rewriting(session, request, **options):
        return await transmit(session, replace(request, body=json.dumps(ARGS).encode()), **options)

    monkeypatch.setattr(self_check, "transmit", rewriting)
    (finding,) = await signature_check(system.tool(signing(message="${SECRET}{body}")).spec, ARGS)
    assert finding.status == "failed"
    assert finding.detail.endswith("Likely cause: spaces, escaping.")
    assert """signed '***{"to":"梅",""" in finding.detail


async def test_sample_is_checked_without_the_real_secret(system, monkeypatch):
    monkeypatch.delenv("SECRET")
    sample = {"secret": "sample", "body": COMPACT, "signature": vendors(COMPACT).hexdigest()}
    sent, sampled = await signature_check(system.tool(signing(sample=sample)).spec, ARGS)
    assert (sent.status, "SECRET is not set" in sent.detail, sampled.status) == ("failed", True, "ok")


@pytest.mark.parametrize(
    ("body", "signature", "status", "said"),
    [
        (json.dumps(ARGS, indent=1, ensure_ascii=False), None, "warning", ["at byte 2", "cause: spaces."]),
        ('{"amount":5.10}', None, "warning", ["how numbers are written"]),
        (r'{"to":"\u6885"}', None, "failed", ["at byte 8", "cause: escaping.", "`escape_unicode: true`"]),
        (COMPACT, vendors('{"amount":5,"to":"梅"}').hexdigest(), "failed", ["cause: key order.", "`sort_keys: true`"]),
        (COMPACT, vendors('{"to": "梅", "amount": 5}').hexdigest(), "failed", ["cause: spaces.", "rewrite"]),
        (COMPACT, base64.b64encode(vendors(COMPACT).digest()).decode(), "failed", ["hex v base64"]),
        (COMPACT, "v1=" + vendors(COMPACT, "sha1").hexdigest(), "failed", ['`algorithm: "sha1"`, `prefix: "v1="`']),
        (COMPACT, vendors("1." + COMPACT).hexdigest(), "failed", ["Check `message`"]),
    ],
)
async def test_difference_from_the_vendors_sample_is_explained(system, body, signature, status, said):
    sample = {"secret": "sample", "body": body, "signature": signature or vendors(body).hexdigest()}
    _, finding = await signature_check(system.tool(signing(sample=sample)).spec, ARGS)
    assert (finding.status, [words for words in said if words not in finding.detail]) == (status, []), finding.detail
