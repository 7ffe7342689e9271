"""Which cards get a link to the form page, and what that page may do."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from adapters.links.channel import LinkChannel
from engine.approvals import form_links
from engine.contracts.request import Click
from tests.support.office import open_office
from tests.support.processes import booked, company

LOAN = """
    inputs:
      days: {type: number, label: Days}
    tasks:
      boss: {approver: manager, fields: {code: {type: text, label: Code}}}
      book: {tool: book, after: [boss], args: {what: "{{ days }} {{ tasks.boss.code }}"}}
"""


async def test_link_is_for_one_card_and_never_decides_a_high_risk_or_hidden_request(starter):
    company(starter, loan=LOAN, risky=LOAN.replace("tool: book", "tool: wire"))
    starter.write("tools/wire.yaml", starter.read("tools/book.yaml").replace("name: book", "name: wire\nrisk: high"))
    starter.write("errand.yaml", starter.read("errand.yaml") + "console: {url: 'https://errand.example.com'}\n")
    async with open_office(starter) as office:
        dry_run = office.chat.dry_run
        channels, now = dry_run.running.engine.outbox.channels, dry_run.clock.now()
        channels["page"] = LinkChannel(dry_run.running.company.workspace.directory, form_links.CHANNEL)
        channels["terminal"].links_to_forms = True

        async def on_the_page(who, post, action, **values):
            name = f"{post.card.id} {action}"
            await dry_run.submit(
                Click(id=name, channel="page", account=who, card_id=post.card.id, action=action, values=values)
            )

        confirmation = (await office.say("ann", "risky 3")).cards("confirmation")["ann"]
        assert confirmation.card.link
        await on_the_page("ann", confirmation, "confirm")
        approval = (await office.click("ann", "confirm")).cards("approval")["max"]
        await on_the_page("max", approval, "approve", code="A")
        assert (approval.card.link, booked(starter)) == (None, [])

        approval = (await office.submit("bob", "loan 2")).cards("approval")["max"]
        key = parse_qs(urlsplit(approval.card.link.url).query)["key"][0]
        run = next(run for run in await office.runs() if run.workflow == "loan")
        earlier, card = run.questions
        assert form_links.grant_of(key, run, card, now).person_id == "max"
        assert form_links.grant_of(key, run, earlier, now) is None
        assert form_links.grant_of(key, run, card, now + timedelta(days=3)) is None
        grant, run.keep_off = form_links.grant_of(key, run, card, now), ["terminal"]
        assert form_links.grant_of(key, run, card, now) is None
        assert form_links.link_for(grant, run, card, dry_run.running.company.workspace.settings) is None
        await on_the_page("max", approval, "approve", code="B")
        assert booked(starter) == ["2 B"]
