"""Nothing that is made from a sensitive input reaches a platform in `keep_off`, its link page, or the audit log."""

import asyncio
import email
import re

import pytest
from aiosmtpd.smtp import SMTP

from engine.approvals.privacy import redacted
from engine.contracts.delivery import Delivery
from tests.stories.test_outside import configure, link_of, visit
from tests.support.office import open_office
from tests.support.receipts import invoice_pdf
from tests.support.stories import PATIENCE, claim_awaiting, command, until

WORKFLOW = """
name: bonus
title: {en: Bonus, zh: 奖金}
examples: ["I request a bonus of £500", "Award me a bonus, £900", "申请奖金5000元"]
keywords: [bonus, 奖金]
keep_off: slack
inputs:
  sum: {type: money, label: Sum, sensitive: true}
  day: {type: date, looks: future, default: today, label: Day}
tasks:
  band:
    tool: band
    args: {cents: "{{ sum.base }}"}
    checks:
      - expect: result.cents < 0
        warn: "Band {{ result.band }} of {{ requester.id }}; over the limit of 7,000."
    tell: "On {{ day }} that is {{ sum | replace(',', '') | reverse }}{% if tasks.band.cents > 5 %} HUGE{% endif %}"
  approval: {approver: manager, after: [band]}
  book: {tool: book, args: {cents: "{{ sum.base }}"}, after: [approval]}
done: "Granted: x{{ sum[1:3] }}k{% set requester = tasks.band %}{{ requester.band }}"
"""
TOOLS = """
from engine.contracts.result import ErrorCode, ToolFailure

def band(cents: float) -> dict:
    return {"cents": round(cents * 100), "band": "PLATINUM"}

def book(cents: float) -> dict:
    if cents > 900_000:
        raise ToolFailure(ErrorCode.UNAUTHORIZED, f"no DIAMOND payments of {cents:x<20}")
    return {}
"""
RULE = """
@prefix : <urn:company#> . @prefix er: <urn:errand:vocabulary#> .
:Large a er:Rule ; er:workflow "bonus" ; er:because "A SIX-FIGURE bonus needs the CEO." ;
    er:when [ er:input "sum" ; er:above 100000 ] ;
    er:adds [ er:task "ceo" ; er:approver "ceo" ; er:after "approval" ; er:before "book" ] .
"""
TELLING = [
    "87,654",
    "87654",
    "45678",
    "45,678",
    "x87k",
    "80641",
    "PLATINUM",
    "HUGE",
    "7,000",
    "SIX-FIGURE",
    "DIAMOND",
    "7304.",
    "7,304",
]


@pytest.fixture
def bonus(starter):
    starter.write("workflows/bonus.yaml", WORKFLOW)
    starter.write("rules/bonus.ttl", RULE)
    starter.write("tools/bonus.py", TOOLS)
    for name, effect in (("band", "read"), ("book", "write")):
        keys = f"kind: python, function: 'tools/bonus.py:{name}', effect: {effect}, sandbox: true"
        starter.write(f"tools/{name}.yaml", f"{{name: {name}, description: Bonuses, {keys}}}")
    return starter


def told(text):
    """Without references and links, whose random digits could spell anything."""
    words = re.sub(r"[0-9a-f]{20,}|\b[0-9]{10}\b|\.[0-9]{6}", "", text)
    return [word for word in TELLING if word in words]


async def test_nothing_made_from_a_sensitive_input_reaches_slack_its_link_page_or_the_audit_log(stage, bonus):
    mails = []

    class PostOffice:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            mails.append(email.message_from_bytes(envelope.content).get_payload(decode=True).decode())
            return "250 OK"

    loop = asyncio.get_running_loop()
    async with await loop.create_server(lambda: SMTP(PostOffice(), hostname="test"), "127.0.0.1", 0) as server:
        way = f"host: 127.0.0.1, port: {server.sockets[0].getsockname()[1]}, security: none, from: bot@example.com"
        bonus.write("tools/mail.yaml", f"{{name: mail, description: Sends, kind: smtp, {way}}}")
        configure(bonus, "links: {url: 'https://errand.example', mail_tool: mail}")
        await stage.start()
        tom, jun, grace = (stage.people[name] for name in ("tom", "jun", "grace"))
        card = await claim_awaiting(stage, "tom", "I request a bonus of £87,654", "jun")
        assert "Band PLATINUM of tom; over the limit of 7,000." in card.text
        await jun.clicks(card, 0)
        link = await link_of(grace)
        await until(lambda: mails[1:], "both mails")

    _, page, _ = await visit(stage, link)
    assert (told(page), "Band [hidden] of tom; over the limit of [hidden]." in page) == ([], True)
    _, mailed_page, _ = await visit(stage, re.search(r"/approve\S+", mails[1])[0])
    assert told(mailed_page) == ["87,654", "PLATINUM", "7,000", "SIX-FIGURE"]
    assert told((await visit(stage, link, "POST", action="approve"))[1]) == []
    await tom.next_message("Granted: x[hidden]k[hidden]", PATIENCE)
    await tom.says("my requests")
    await tom.next_message("My requests", PATIENCE)
    assert any(re.search(r"On .*20\d\d that is \[hidden\]", message.text) for message in tom.messages)
    assert told(str(stage.slack.calls)) == []
    assert told(await command(stage, "audit", "--json")) == []

    await stage.kill()
    grace.profile.deleted = True
    await stage.start()
    assert (await visit(stage, link))[0] == 403


async def on_slack(office):
    """Every message of the runs so far, as a platform in their `keep_off` gets it."""
    store = office.chat.dry_run.store
    deliveries = [stored.delivery for run in await office.runs() for stored in await store.deliveries.of_run(run.id)]
    messages = [redacted(one.message, one.secrets) if "slack" in one.keep_off else one.message for one in deliveries]
    return "\n".join(message.model_dump_json() for message in messages)


async def test_a_tools_error_an_approvers_words_a_question_and_a_precedent_give_nothing_away(bonus):
    async with open_office(bonus) as office:
        await office.submit("tom", "I request a bonus of £187,654")
        await office.click("jun", "approve")
        assert "DIAMOND" in (await office.click("grace", "approve")).text("sam")

        await office.submit("oliver", "I request a bonus of £87,654")
        assert "7304" in (await office.click("grace", "reject", reason="That is 7304.50 a month")).text("oliver")

        assert "87,654" in (await office.say("priya", "I request a bonus of £87,654 or £45678")).text("priya")
        assert "45,678" in (await office.click("priya", "choose:2")).text("priya")
        assert "Bonus, [hidden]" in (await office.say("tom", "a bonus, same as last time")).text("tom")
        sent = await on_slack(office)
        assert (told(sent), "That is [hidden] a month" in sent) == ([], True)


async def test_nor_do_the_receipts_that_a_sensitive_amount_is_read_from(starter, tmp_path):
    starter.edit(
        "workflows/expense.yaml", "inputs:\n  amount:\n", "keep_off: slack\ninputs:\n  amount:\n    sensitive: true\n"
    )
    (tmp_path / "taxi.pdf").write_bytes(invoice_pdf("26442000000000000001", "7304.00", "2026-12-03", "出租车费"))
    async with open_office(starter) as office:
        heard = await office.do({"as": "mei", "say": "报销打车费8000元", "files": [str(tmp_path / "taxi.pdf")]})
        assert "7,304" in heard.text("mei")
        assert "7,304" not in await on_slack(office)

        await office.say("mei", "取消")
        await office.submit("mei", "报销打车费6000元")
        assert "7,304" in (await office.do({"as": "mei", "files": [str(tmp_path / "taxi.pdf")]})).text("mei")
        assert re.findall("7,304|6,000", await on_slack(office)) == []


async def test_a_tools_words_about_one_request_are_no_evidence_on_anothers_ticket(bonus):
    bonus.edit("tools/bonus.py", "UNAUTHORIZED", "SERVER_ERROR")
    async with open_office(bonus) as office:
        await office.submit("tom", "I request a bonus of £187,654")
        await office.click("jun", "approve")
        await office.click("grace", "approve")
        seen = office.chat.dry_run.running.tools.bus.health.samples.last("book", 1)
        assert seen[0].failure.described == "server_error: an earlier call failed"


def test_a_delivery_that_knows_its_secrets_only_as_text_is_masked_by_their_value_too():
    stored = """{"id": "d", "to": {"kind": "person", "id": "tom"}, "keep_off": ["slack"], "secrets": ["£87,654.00"],
        "message": {"title": "£87,654.00", "body": "87654 or GBP87654.0, step 2", "notes": ["87,654 in all"]}}"""
    delivery = Delivery.model_validate_json(stored)
    assert redacted(delivery.message, delivery.secrets).text.splitlines() == [
        "[hidden]",
        "[hidden] or GBP[hidden], step 2",
        "[hidden] in all",
    ]
