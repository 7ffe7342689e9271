"""Restores after which a run takes another course than it did in the lost time."""

import contextlib
import io
from zipfile import ZipFile

import pytest
import sqlalchemy as sa

from engine.contracts.request import Intervention
from engine.runtime.queues.work import wake_now
from engine.state.backups import restore_backup, write_backup
from engine.state.db import tables
from engine.state.repositories.switches import PAUSE
from tests.support.office import Heard, open_office

CLAIM = "Reimburse my taxi, £18"


async def back_up(dry_run, file):
    # A dry run's database is made without migrations, and a backup names the latest one.
    stamp = sa.text("CREATE TABLE IF NOT EXISTS alembic_version AS SELECT '0001' AS version_num")
    await dry_run.store.database.write(stamp)
    with ZipFile(file, "w") as archive:
        await write_backup(dry_run.store, archive, dry_run.clock.now())


@contextlib.asynccontextmanager
async def lost(office):
    """What happens inside is lost to a restore. It gives what people hear once writes are resumed."""
    dry_run, file, heard = office.chat.dry_run, io.BytesIO(), Heard()
    store = dry_run.store
    await back_up(dry_run, file)
    yield heard
    await office.wait("1s")
    with ZipFile(file) as archive:
        await restore_backup(store, archive, "command", dry_run.clock.now())
    await store.administer("command", "resumed", dry_run.clock.now(), store.switches.setting(PAUSE, None))
    before = len(office.chat.terminal.posts)
    await wake_now(dry_run.queue, [run.id for run in await office.runs()])
    await office.wait("1s")
    heard += office.chat.terminal.posts[before:]


async def in_the_console(office, action, **more):
    run, dry_run = (await office.runs())[-1], office.chat.dry_run
    before = len(office.chat.terminal.posts)
    await dry_run.submit(Intervention(id=f"{action}{before}", person_id="sam", run_id=run.id, action=action, **more))
    return Heard(office.chat.terminal.posts[before:])


async def test_card_from_the_lost_time_approves_nothing_and_the_open_question_is_asked_again(office, starter):
    await office.say("tom", "Please reimburse my taxi")
    async with lost(office) as afterwards:
        await office.submit("tom", "£18")
        old = (await office.runs())[0].open_questions[0].id
    assert "tom" in afterwards.cards("clarification")
    await office.submit("tom", "£180")
    (run,) = await office.runs()
    assert old not in [question.id for question in run.questions]
    assert "details may have been others" in (await office.click("jun", "approve")).text("sam")
    assert starter.payments == []


async def test_approver_is_told_what_waits_again_and_it_is_paid_once(office, starter):
    await office.submit("tom", CLAIM)
    async with lost(office) as afterwards:
        await office.click("jun", "approve")
    assert "£18.00" in afterwards.cards("digest")["jun"].text
    assert "has been paid" in (await office.click("jun", "approve")).text("tom")
    assert starter.payments == [("tom", 18, "GBP")]


@pytest.mark.parametrize("in_the_lost_time", [False, True])
async def test_amended_claim_is_not_said_to_be_paid_at_another_amount(office, in_the_lost_time):
    async def amend():
        await office.click("tom", "amend")
        await office.submit("tom", "£28")

    await office.submit("tom", CLAIM)
    async with lost(office):
        if in_the_lost_time:
            await amend()
        await office.click("jun", "approve")
    if not in_the_lost_time:
        await amend()
    heard = await office.click("jun", "approve")
    assert ("has been paid" in heard.text("tom"), "compare them too" in heard.text("sam")) == (False, True)


@pytest.mark.parametrize(("answer", "conclusion"), [("went_through", "done"), ("retry", "rejected")])
async def test_write_that_now_fails_its_own_check_goes_to_a_person(office, starter, answer, conclusion):
    await office.submit("tom", "I'd like annual leave next Wednesday")
    async with lost(office):
        await office.click("jun", "approve")
    assert "a check now says" in (await office.click("jun", "approve")).text("sam")
    await office.click("sam", answer)
    assert [run.status for run in await office.runs()] == [conclusion]
    assert starter.sql("SELECT count(*) FROM leave_bookings WHERE starts = '2026-12-23'") == [(1,)]


async def test_write_that_either_of_two_systems_may_have_goes_to_a_person(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write", fallback="other_bank")
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    async with open_office(starter) as office:
        await office.submit("tom", CLAIM)
        async with lost(office):
            pass
        assert "either of pay / other_bank" in (await office.click("jun", "approve")).text("sam")
        await office.wait("2h")
        assert "has been paid" in (await office.click("sam", "went_through")).text("tom")
        assert backend.received == []


async def test_call_under_way_at_the_backup_is_not_repeated_if_the_other_system_may_have_paid(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write", fallback="other_bank")
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    afterwards = []
    async with open_office(starter) as office, contextlib.AsyncExitStack() as losing:

        async def back_up_and_refuse():
            afterwards.append(await losing.enter_async_context(lost(office)))
            return 429

        backend.script("/pay", back_up_and_refuse, *[429] * 20)
        await office.submit("tom", CLAIM)
        await office.click("jun", "approve")
        await office.wait("10m")
        assert len(backend.calls("/other")) == 1
        backend.received.clear()
        await losing.aclose()
        assert "either of pay / other_bank" in Heard(afterwards[0] + await office.wait("10m")).text("sam")
        assert backend.received == []


@pytest.mark.parametrize(("effect", "is_stopped_first"), [("idempotent_write", False), ("write", True)])
async def test_second_try_in_the_lost_time_is_not_paid_again(starter, backend, effect, is_stopped_first):
    starter.http_tool("pay", f"{backend.url}/pay", effect)
    backend.script("/pay", 403)

    async def try_again():
        await in_the_console(office, "start_again")
        await office.click("tom", "confirm")
        return await office.click("jun", "approve")

    async with open_office(starter) as office:
        await office.submit("tom", CLAIM)
        await office.click("jun", "approve")
        await (office.click("sam", "abort") if is_stopped_first else office.wait("1s"))
        async with lost(office):
            await (office.wait("1s") if is_stopped_first else office.click("sam", "abort"))
            await try_again()
        assert len(backend.received) == 2
        heard = await (try_again() if is_stopped_first else office.click("sam", "retry"))
        assert heard.cards("escalation")["sam"].card.actions[0].id == "went_through"
        assert len(backend.received) == 2


async def test_withdrawn_claim_and_ended_delegation_do_not_come_back_to_life(office, starter):
    await office.submit("jun", "Delegate my approvals to Priya until next Friday")
    await office.submit("tom", CLAIM)
    # Restored twice over.
    async with lost(office), lost(office):
        await office.click("tom", "withdraw")
        await office.say("jun", "Stop delegating")
    assert await office.chat.dry_run.store.delegations.not_over(office.chat.dry_run.clock.now()) == []
    assert "was withdrawn, rejected or given up" in (await office.click("jun", "approve")).text("sam")
    assert starter.payments == []


async def test_delegation_that_still_stands_is_kept_and_operators_hear_of_an_end_in_doubt(office):
    await office.submit("jun", "Delegate my approvals to Priya until next Friday")
    await office.submit("tom", CLAIM)
    async with lost(office):
        pass
    assert "“Payment”, which may have been done" in (await office.click("priya", "reject")).text("sam")


@contextlib.asynccontextmanager
async def restored_elsewhere(office, starter, **options):
    """Into an empty database, which knows nothing of what happens inside."""
    dry_run, file = office.chat.dry_run, io.BytesIO()
    await back_up(dry_run, file)
    yield
    for table in (tables.runs, tables.audit):
        await dry_run.store.database.write(table.delete())
    with ZipFile(file) as archive:
        await restore_backup(dry_run.store, archive, "command", dry_run.clock.now(), **options)
    await dry_run.store.administer("c", "resumed", dry_run.clock.now(), dry_run.store.switches.setting(PAUSE, None))
    await wake_now(dry_run.queue, [run.id for run in await office.runs()])
    await office.wait("1s")


@pytest.mark.parametrize(("who", "action"), [("tom", "withdraw"), ("jun", "reject"), ("tom", "amend")])
async def test_request_restored_into_an_empty_database_is_not_paid_on_an_approval_alone(office, starter, who, action):
    await office.submit("tom", CLAIM)
    card = (await office.runs())[0].open_questions[0].id
    async with restored_elsewhere(office, starter):
        await office.click(who, action)
    await office.click("jun", "approve", card)
    await office.wait("1h")
    assert starter.payments == []
    await office.click("tom", "cancel")
    assert ([run.status for run in await office.runs()], starter.payments) == (["withdrawn"], [])


@pytest.mark.parametrize("is_a_move", [False, True])
async def test_restored_request_that_still_stands_is_paid_once(office, starter, is_a_move):
    await office.submit("tom", CLAIM)
    async with restored_elsewhere(office, starter, is_a_move=is_a_move):
        pass
    await office.click("jun", "approve", (await office.runs())[0].open_questions[0].id)
    if not is_a_move:
        assert "has been paid" in (await office.click("tom", "confirm")).text("tom")
    assert starter.payments == [("tom", 18, "GBP")]


async def test_restored_access_ends_on_time_without_anyones_confirmation(office, starter):
    await office.submit("tom", "give me read access to the billing database for 2 days")
    await office.click("jun", "approve")
    await office.click("sam", "approve")
    async with restored_elsewhere(office, starter):
        pass
    assert "has been revoked" in (await office.wait("3d")).text("tom")


async def test_approval_that_no_digest_can_decide_is_sent_again_after_a_restore(office, starter):
    await office.submit("tom", CLAIM)
    async with restored_elsewhere(office, starter):
        await office.click("jun", "approve")
        before = len(office.chat.terminal.posts)
    assert "jun" in Heard(office.chat.terminal.posts[before:]).cards("approval")
