"""Other systems' webhooks, signed and shaped as those systems send them."""

import base64
import hmac
import json
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest

from bot.company import load_company
from config.problems import WorkspaceError
from config.webhooks import Webhook
from tests.support.office import NOW
from tests.support.stories import history, until

SECRET = "a secret of the tests"
SECONDS = str(int(NOW.timestamp()))
MORE_WEBHOOKS = """
webhooks:
  cards:
    workflow: expense
    owner: priya
    acts_for: "{{ event.holder }}"
    signature: stripe
    each: body.charges
    when: event.state == "settled"
    id: "{{ event.id }}"
    inputs:
      amount: {amount: "{{ (event.pence | decimal) / 100 }}", currency: GBP}
      category: "{{ event.kind }}"
    handshake: {when: query.challenge, answer: "{{ query.challenge }}", unsigned: true}
  unset: {workflow: access, owner: tom, token: {query: token}, id: "{{ event.id }}", optional: true}
  portal:
    workflow: access
    owner: tom
    token: {header: Authorization, prefix: "Bearer "}
    id: "{{ headers['X-Delivery'] }}"
    inputs: {system: "{{ event.system }}", duration: "{{ event.hours }} hours"}
"""


def mac(message, algorithm="sha256"):
    return hmac.digest(SECRET.encode(), message, algorithm)


def with_webhooks(starter, text=MORE_WEBHOOKS):
    starter.without_reports().edit("errand.yaml", "\nwebhooks:\n", text)


BODY = b'{"id": 1}'
STYLES = {
    # The example in GitHub's documentation.
    "github": (
        "github",
        "It's a Secret to Everybody",
        b"Hello, World!",
        {"X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
        None,
    ),
    # The example in the libraries of Standard Webhooks, after the signature of an older secret.
    "standard": (
        "standard",
        "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
        b'{"test": 2432232314}',
        {
            "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
            "webhook-timestamp": "1614265330",
            "webhook-signature": "v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
        },
        datetime.fromtimestamp(1614265330, UTC),
    ),
    "stripe": (
        "stripe",
        SECRET,
        BODY,
        {"Stripe-Signature": f"t={SECONDS},v1={mac(f'{SECONDS}.'.encode() + BODY).hex()},v0=00"},
        NOW,
    ),
    "bamboohr": (
        "bamboohr",
        SECRET,
        BODY,
        {"X-BambooHR-Timestamp": NOW.isoformat(), "X-BambooHR-Signature": mac(BODY + NOW.isoformat().encode()).hex()},
        NOW,
    ),
    "declared": (
        {"header": "Sig", "signs": "v0:{timestamp}:{body}", "timestamp_header": "At", "algorithm": "sha512"}
        | {"encoding": "base64"},
        SECRET,
        BODY,
        {
            "At": f"{SECONDS}000",
            "Sig": base64.b64encode(mac(f"v0:{SECONDS}000:".encode() + BODY, algorithm="sha512")).decode(),
        },
        NOW,
    ),
}


@pytest.mark.parametrize(("signature", "secret", "body", "headers", "sent_at"), STYLES.values(), ids=STYLES)
def test_only_a_whole_and_fresh_signature_is_taken(signature, secret, body, headers, sent_at):
    webhook, now = Webhook(workflow="any", owner="any", id="any", signature=signature, secret=secret), sent_at or NOW
    assert webhook.is_authentic(body, headers, {}, now)
    assert not webhook.is_authentic(body + b" ", headers, {}, now)
    assert webhook.is_authentic(body, headers, {}, now + timedelta(hours=3)) == (sent_at is None)
    for name in headers:
        for damaged in ("", "²", "9" * 5000, "\udcff", headers[name].replace("1", "2").replace("g", "h")):
            assert not webhook.is_authentic(body, headers | {name: damaged}, {}, now)


@pytest.mark.service
async def test_events_start_requests_once_for_the_people_whom_they_name(stage, starter):
    with_webhooks(starter)
    header, *rows = starter.read("people.csv").splitlines()
    rows = [row + (",left" if row.startswith("mei,") else ",") for row in rows]
    starter.write("people.csv", "\n".join([f"{header},status", *rows]))
    stage.env |= {f"ERRAND_WEBHOOKS__{name}__SECRET": SECRET for name in ("CARDS", "PORTAL")}
    stage.env["ERRAND_WEBHOOKS__HR_SYSTEM__SECRET"] = "whsec_" + base64.b64encode(SECRET.encode()).decode()
    await stage.start(NOW)
    tom, jun, priya, oliver = (stage.people[name] for name in ("tom", "jun", "priya", "oliver"))

    async def post(path, method="POST", **request):
        async with aiohttp.ClientSession(stage.address) as session:
            response = await session.request(method, f"/webhooks/{path}", **request)
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.text())

    async def charge(*changes):
        usual = {"id": "ch_1", "state": "settled", "holder": "Tom@example.com", "pence": 1850, "kind": "taxi"}
        body = json.dumps({"charges": [usual | change for change in changes]}).encode()
        signature = f"t={SECONDS},v1={mac(f'{SECONDS}.'.encode() + body).hex()}"
        status, answer = await post("cards", data=body, headers={"Stripe-Signature": signature})
        return status, [event.get("code", event.get("outcome")) for event in answer.get("events", [answer])]

    assert await post("cards?challenge=<b>", "GET") == (200, "<b>")
    assert (await post("cards", json={"charges": []}))[0] == 401
    assert (await post("cards", data=b" " * 2**20 + b"{}"))[0] == 413
    assert (await post("unset", json={}))[0] == 404
    assert await charge(*[{}] * 101) == (413, ["too_many_events"])
    stranger = {"id": "ch_2", "holder": "tom@elsewhere.example"}
    others = [{"state": "pending"}, stranger, {"id": None}, {"id": "ch_3", "kind": "yacht"}]
    assert await charge({}, *others) == (422, ["started", "ignored", "unknown_person", "bad_event", "bad_inputs"])
    await priya.next_message("ch_2: Nobody in the directory")
    assert await charge({"id": "ch_4", "holder": "mei"}) == (403, ["forbidden"])
    assert await charge({}) == (200, ["repeat"])
    assert await charge({"pence": 1900}) == await charge({"holder": "sam"}) == (409, ["key_reused"])

    # It is Tom's own request: he follows it, and his manager decides.
    await tom.next_message("周军")
    await tom.says("my requests")
    await tom.next_message("18.50")
    await jun.clicks(await jun.next_card(), 0)
    await tom.next_message("has been paid")
    assert await until(lambda: starter.payments) == [("tom", 18.5, "GBP")]

    form, headers = {"system": "crm", "hours": "4"}, {"x-delivery": "d1", "Authorization": f"Bearer {SECRET}"}
    assert (await post("portal", data=form, headers=headers | {"Authorization": "Bearer "}))[0] == 401
    assert (await post("portal", "GET", data=form, headers=headers))[0] == 405
    assert (await post("portal", data=form, headers=headers))[1]["outcome"] == "started"
    assert {run["principal"] for run in await history(stage, "runs")} == {"webhook:cards", "webhook:portal"}

    # The starter's own, about someone who has left already.
    data = {"email": "mei@example.com", "last_day": "2026-12-11T00:00:00Z"}
    body = json.dumps({"type": "employee.terminated", "data": data}).encode()
    signature = base64.b64encode(mac(f"msg_1.{SECONDS}.".encode() + body)).decode()
    headers = {"webhook-id": "msg_1", "webhook-timestamp": SECONDS, "webhook-signature": f"v1,{signature}"}
    assert (await post("hr_system", data=body, headers=headers))[1]["outcome"] == "started"
    await oliver.clicks(await oliver.next_card(), 0)
    assert await until(lambda: starter.sql("SELECT person, last_day FROM closed_accounts")) == [("mei", "2026-12-11")]


def test_check_finds_mistakes_in_a_mapping(starter):
    mistakes = """
webhooks:
  first:
    workflow: access
    owner: tom
    signature: github
    id: always
    inputs: {sistem: "{{ payload.system }}", duration: "{{ event.hours"}
  second:
    workflow: erase_user
    owner: sam
    token: {query: token}
    id: "{{ event.id }}"
    inputs: {user_id: "{{ event.user }}"}
    sample: {body: {id: 1, user_id: 7}}
"""
    with_webhooks(starter, mistakes)
    with pytest.raises(WorkspaceError) as raised:
        load_company(starter.root)
    expected = ["no `payload`", "cannot be worked out", "same id", "no input `sistem`", "needs the input `system`"]
    for words in (*expected, "does not fit the mapping"):
        assert sum(words in problem.message for problem in raised.value.problems) >= 1, words
