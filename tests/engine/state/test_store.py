import asyncio
import base64
from datetime import UTC, timedelta

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from config.problems import WorkspaceError
from config.workspace import read_settings, read_workspace
from engine.contracts.diagnosis import Advice
from engine.contracts.envelope import Passage
from engine.contracts.inquiry import Inquiry
from engine.contracts.request import Request
from engine.run.effects import Advise, AnswerInquiry, CountAdvice, Inquire
from engine.run.state.task import TaskState
from engine.state.db import tables
from engine.state.db.statements import Conflict
from engine.state.store import Change, Store
from tests.support.office import NOW
from tests.support.postgres import free_port
from tests.support.states import a_run, saving


async def test_migrations_give_the_schema_that_the_code_uses(store):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), tables.metadata)

    assert await store.database.transact(lambda connection: connection.run_sync(differences)) == []


async def test_of_twenty_simultaneous_saves_one_wins_and_the_rest_leave_nothing(store):
    run = a_run()
    await store.commit(saving(run, 0, "first"), NOW)
    outcomes = await asyncio.gather(
        *(store.commit(saving(run, 1, f"try{n}"), NOW) for n in range(20)), return_exceptions=True
    )
    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 19
    kept = ["first", f"try{[isinstance(outcome, Conflict) for outcome in outcomes].index(False)}"]
    assert [record.kind for _, record in await store.audit.of_run(run)] == kept
    assert [stored.delivery.id for stored in await store.deliveries.of_run(run.id)] == kept
    assert (await store.runs.get(run.id)).version == 2


async def test_saves_that_share_a_commit_do_not_share_a_conflict(store):
    people = [f"p{number}" for number in range(30)]
    await asyncio.gather(*(store.commit(saving(a_run(person), 0, f"{person} 0"), NOW) for person in people))
    versions = [7 if number % 4 == 1 else 1 for number in range(30)]
    saves = (store.commit(saving(a_run(one), was, f"{one} 1"), NOW) for one, was in zip(people, versions, strict=True))
    outcomes = await asyncio.gather(*saves, return_exceptions=True)
    assert [isinstance(one, Conflict) for one in outcomes] == [was == 7 for was in versions]
    assert [len(await store.deliveries.of_run(f"run{one}")) for one in people] == [1 + (was == 1) for was in versions]


async def test_event_is_stored_once_and_handled_once(store):
    request = Request(id="slack:D1:1.0", channel="slack", account="U1", text="报销\0")
    refs, are_new = zip(
        *await asyncio.gather(*(store.events.add(request, "person:mei", NOW) for _ in range(5))), strict=True
    )
    assert (await store.events.unhandled(), sum(are_new)) == ([refs[0]], 1)
    await store.commit(saving(a_run("mei"), 0, "a", event_key=refs[0].key), NOW)
    with pytest.raises(Conflict):
        await store.commit(saving(a_run("tom"), 0, "b", event_key=refs[0].key), NOW)
    stored = await store.events.get(refs[0].key)
    assert (stored.event, stored.run_id, await store.runs.get("runtom")) == (request, "runmei", None)


async def test_pause_that_ends_before_anyone_looks_again_still_counts_as_lifted(store):
    for value, lifted in (("sam", 0), (None, 1), (None, 1)):
        await store.administer("sam", "switched", NOW, store.switches.setting("pause:expense", value))
        assert store.switches.pauses_lifted == lifted


async def test_wake_times_compare_across_time_zones(store):
    await store.commit(saving(a_run(tasks={"t": TaskState(status="retrying", due=NOW)}), 0, "a"), NOW)
    in_london = NOW.astimezone(UTC)
    assert await store.runs.overdue(in_london - timedelta(seconds=1)) == {}
    assert await store.runs.overdue(in_london) == {"runmei": NOW}


async def test_each_person_has_a_key_that_opens_their_rows_alone(store, reopen):
    for person in ("mei", "tom"):
        await store.commit(saving(a_run(person), 0, person), NOW)
    await store.database.write(tables.keys.delete().where(tables.keys.c.owner == "person:mei"))
    later = await reopen()
    assert (await later.runs.get("runtom")).run == a_run("tom")
    assert (await later.runs.get("runmei"), later.runs.is_set_aside("runmei")) == (None, True)
    await later.close()


async def test_snapshot_outlives_its_files(store, reopen, starter):
    definitions = read_workspace(starter.root).definitions
    await store.snapshots.add(definitions, NOW)
    starter.edit("tools/pay.yaml", "Pays a person", "Edited")
    assert read_workspace(starter.root).definitions.snapshot != definitions.snapshot
    later = await reopen()
    assert (await later.snapshots.get(definitions.snapshot)).tools["pay"].description == "Pays a person"
    await later.close()


async def test_wrong_or_missing_master_key_is_refused_and_none_is_made_in_its_place(
    store, reopen, starter, monkeypatch
):
    key = starter.read(".errand/key")
    (starter.root / ".errand/key").unlink()
    with pytest.raises(WorkspaceError, match="is missing"):
        await reopen()
    assert not (starter.root / ".errand/key").exists()
    monkeypatch.setenv("ERRAND_MASTER_KEY", base64.b64encode(b"x" * 32).decode())
    with pytest.raises(WorkspaceError, match="another master key"):
        await reopen()
    monkeypatch.setenv("ERRAND_MASTER_KEY", key)
    await (await reopen()).close()


async def test_workspace_fresh_from_git_gets_a_private_key(reopen, starter):
    (starter.root / ".errand/key").unlink()
    await (await reopen()).close()
    assert (starter.root / ".errand/key").stat().st_mode & 0o777 == 0o600


async def test_database_from_a_newer_release_is_refused(store, reopen):
    await store.database.write(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(WorkspaceError, match="newer Errand"):
        await reopen()


async def test_unreachable_database_is_named_without_its_password(starter, monkeypatch):
    monkeypatch.setenv("ERRAND_DATABASE_URL", f"postgresql://errand:s3cret@127.0.0.1:{free_port()}/errand")
    with pytest.raises(WorkspaceError, match="cannot be opened") as raised:
        await Store.open(starter.root, read_settings(starter.root)[0])
    assert "s3cret" not in str(raised.value)


async def test_advice_is_given_once_until_it_runs_out_and_its_uses_are_counted(store):
    def advising(minute):
        since = NOW + timedelta(minutes=minute)
        return Change(
            "system",
            effects=[Advise(Advice(tool="mail", cause="network", since=since, until=since + timedelta(minutes=15)))],
        )

    for minute in (0, 5):
        await store.commit(advising(minute), NOW)
    number = (await store.advice.in_force(NOW + timedelta(minutes=14)))["mail"]
    await store.commit(Change("system", effects=[CountAdvice(number=number, what="taken")] * 2), NOW)
    assert await store.advice.in_force(NOW + timedelta(minutes=16)) == {}
    await store.commit(advising(16), NOW)
    assert [(one["taken"], one["helped"]) for one in await store.advice.newest(9)] == [(0, 0), (2, 0)]


async def test_codes_are_counted_by_week_and_an_inquiry_is_answered_once(store):
    origin = {
        "tool": "erp",
        "sender": "errand",
        "principal": "p",
        "trace_id": "t",
        "hops": 1,
        "milliseconds": 1,
        "size": 1,
    }
    calls = [
        (1, None, None),
        (1, "error_in_reply", "50012"),
        (2, "held_back", None),
        (8, "timeout", None),
        (15, "tls", None),
    ]
    for days, error_code, code in calls:
        store.calls.note(Passage(at=NOW - timedelta(days=days), error_code=error_code, code=code, **origin))
    await store.calls.save()
    counts = {
        one.code: (one.times, one.calls, one.times_before, one.calls_before)
        for one in await store.calls.code_counts(NOW)
    }
    assert counts == {"50012": (1, 2, 0, 1), "timeout": (0, 2, 1, 1)}

    asked = Inquiry(
        id="i", kind="cause", at=NOW, people=["sam"], title="t", body="b", actions={}, tool="erp", symptom="timeout"
    )
    await store.commit(Change("system", effects=[Inquire(asked)] * 2), NOW)
    await store.commit(Change("system", effects=[AnswerInquiry("i", "network", "sam")]), NOW)
    with pytest.raises(Conflict):
        await store.commit(Change("system", effects=[AnswerInquiry("i", "dns", "sam")]), NOW)
    assert [(one.tool, one.symptom, one.cause) for one in await store.inquiries.verdicts()] == [
        ("erp", "timeout", "network")
    ]


async def test_reads_that_go_together_each_get_their_own_rows(store):
    for person in ("mei", "tom"):
        await store.commit(saving(a_run(person), 0, person), NOW)
    names = ["runmei", "nobody", "runtom"] * 10
    found = await asyncio.gather(*map(store.runs.get, names))
    assert [one.run.id if one else "nobody" for one in found] == names


async def test_call_log_loses_no_line_when_its_saving_is_cancelled(store):
    origin = {"sender": "errand", "principal": "person:mei", "trace_id": "t", "hops": 1, "milliseconds": 1, "size": 1}
    for _ in range(1200):
        store.calls.note(Passage(at=NOW, tool="erp", error_code=None, **origin))
    saving_lines = asyncio.create_task(store.calls.save())
    await asyncio.sleep(0)
    saving_lines.cancel()
    await store.calls.save()
    assert len(await store.calls.newest(9999)) == 1200
