"""Errand's report on itself, from runs that really happened."""

import asyncio
from datetime import datetime

from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command, confirmation_for


async def test_weeks_figures_are_those_of_its_runs(stage, starter, backend):
    (starter.root / "reports/daily-sales.yaml").unlink()
    (starter.root / "workflows/sales_report.yaml").unlink()
    starter.edit("reports/errand-weekly.yaml", "places: anywhere", "to: sales_london")
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write")
    backend.script("/pay", {}, 403)
    tom, jun, sam = (stage.people[name] for name in ("tom", "jun", "sam"))

    async def restart(time):
        await asyncio.sleep(0.3)
        await stage.stop()
        await stage.start(datetime.fromisoformat(f"2027-01-{time}+00:00"))

    await stage.start(datetime.fromisoformat("2027-01-12T10:00+00:00"))
    cards = [await claim_awaiting(stage, "tom", f"Reimburse my taxi, £{pounds}", "jun") for pounds in (10, 20, 30)]
    await tom.says("Reimburse my taxi, £40")
    await tom.clicks(await confirmation_for(tom), "Cancel")
    await restart("12T12:00")
    await click_until_taken(jun, cards[0])
    await tom.next_message("has been paid", PATIENCE)
    await click_until_taken(jun, cards[1])
    await sam.next_card(PATIENCE)
    # By then its own next try is due.
    await restart("12T15:00")
    await tom.next_message("has been paid", PATIENCE)
    backend.script("/pay", 403)
    await click_until_taken(jun, cards[2])
    ticket = await sam.next_card(PATIENCE)
    await sam.clicks(ticket, len(ticket.buttons) - 1)
    await tom.next_message("stopped", PATIENCE)
    await restart("18T09:31")

    posted = await stage.groups["sales_london"].next_message("Errand's week", PATIENCE)
    figures = {label: value.split()[0] for label, value in posted.fields}
    assert figures["Runs"] == "4"
    assert [figures[name] for name in ("Success", "Needed a person", "Retried", "Understood at first")] == [
        "75.0%",
        "50.0%",
        "25.0%",
        "75.0%",
    ]
    assert [round(float(figures[name]), 1) for name in ("Time to approve (h)", "Time to close an incident (h)")] == [
        3,
        1.5,
    ]
    assert 0 < float(figures["Reflector's confidence"].rstrip("%")) <= 100
    week = ["--date", "2027-01-11", "--to", "2027-01-17", "--now", "2027-01-18T10:00+00:00"]
    await command(stage, "report", "run", "errand-weekly", *week, "--out", starter.root / "week")
    assert "**Runs**: 4" in starter.read("week/report.md")
