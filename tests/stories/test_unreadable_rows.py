import json
from datetime import timedelta

from bot.cli.stores import store_of
from engine.state.db import tables
from engine.state.db.documents import FORMAT
from tests.support.office import NOW
from tests.support.states import a_run, saving
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command, history, ref_of

STATE = ".errand/state.db"


async def rewrite(store, run_id, owner, change):
    """Sealed as Errand would, so that only its content is wrong."""
    (row,) = await store.database.read(tables.runs.select().filter_by(id=run_id))
    changed = await store.keyring.encrypt(owner, change(await store.keyring.decrypt(owner, row.sealed, run_id)), run_id)
    await store.database.write(tables.runs.update().filter_by(id=run_id).values(sealed=changed))
    return row.sealed


async def test_rows_that_cannot_be_read_are_reported_and_hold_nothing_else_up(stage, starter):
    starter.without_reports()
    tom, sam, jun = (stage.people[name] for name in ("tom", "sam", "jun"))
    await stage.start(NOW)
    cards = [await claim_awaiting(stage, "tom", f"Reimburse my taxi, £{pounds}", "jun") for pounds in (11, 12, 13, 14)]
    damaged, renamed, newer, sound = map(ref_of, cards)
    await stage.stop()
    starter.sql("UPDATE runs SET sealed = x'0001deadbeef' WHERE id = ?", damaged, file=STATE)
    starter.sql("UPDATE events SET sealed = randomblob(80), outcome = NULL WHERE seq = 1", file=STATE)
    starter.sql("UPDATE deliveries SET sealed = x'00', status = 'pending' WHERE seq = 1", file=STATE)
    starter.sql("UPDATE people SET sealed = x'0001' WHERE id = 'jun'", file=STATE)
    async with store_of(starter.root) as store:
        whole = await rewrite(store, renamed, "person:tom", lambda run: run.replace(b'"seed"', b'"salt"'))
        await rewrite(store, newer, "person:tom", lambda run: run.replace(b"errand/%d" % FORMAT, b"errand/99"))

    found = json.loads((await command(stage, "verify", "--json", code=1)).partition("\n}")[0] + "}")["unreadable"]
    assert sorted(row["table"] for row in found) == ["deliveries", "events", "people", "runs", "runs", "runs"]
    assert "a newer Errand wrote it" in next(row["cause"] for row in found if row["key"] == newer)
    assert [run["id"] for run in await history(stage, "runs")] == [sound]

    # The reminder's timer fires, and the digest lists what can be read.
    await stage.start(NOW + timedelta(days=2))
    assert sound in (await jun.next_message("待你处理：1 项", PATIENCE)).text
    await sam.next_message("cannot be read", PATIENCE)
    await tom.next_message(f"I cannot read request {renamed}", PATIENCE)
    await click_until_taken(jun, cards[0])
    await jun.next_message(f"单号 {damaged} 的记录无法读取", PATIENCE)
    await click_until_taken(jun, cards[3])
    await tom.next_message("£14.00 has been paid", PATIENCE)
    await click_until_taken(jun, await claim_after(stage, "Reimburse my taxi, £15"))
    await tom.next_message("£15.00 has been paid", PATIENCE)

    # Its row was left as it was, so it goes on once that is mended.
    starter.sql("UPDATE runs SET sealed = ? WHERE id = ?", whole, renamed, file=STATE)
    await click_until_taken(jun, cards[1])
    await tom.next_message("£12.00 has been paid", PATIENCE)
    assert starter.payments == [("tom", 14, "GBP"), ("tom", 15, "GBP"), ("tom", 12, "GBP")]


async def claim_after(stage, text):
    card = await claim_awaiting(stage, "tom", text, "jun")
    while "15.00" not in card.text:
        card = await stage.people["jun"].next_card(PATIENCE)
    return card


async def test_any_number_of_unreadable_runs_leaves_room_for_a_later_timer(starter):
    async with store_of(starter.root) as store:
        await store.commit(saving(a_run(seeking_since=NOW), 0, "a"), NOW)
        (row,) = await store.database.read(tables.runs.select())
        earlier = row._asdict() | {"wake_at": NOW - timedelta(hours=1)}
        await store.database.write(tables.runs.insert().values([earlier | {"id": f"bad{n}"} for n in range(450)]))
        for _ in range(3):
            due = await store.runs.overdue(NOW)
            readable = [run_id for run_id in due if await store.runs.get(run_id)]
        assert readable == ["runmei"]
