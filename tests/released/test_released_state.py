"""What a release stored opens in today's code, and every request in it is carried to its end. See record.py."""

import asyncio
import csv
import io
import shutil
from datetime import timedelta
from unittest import mock

import pytest

from bot.cli.commands import backups
from tests.released.recordings import FORMATS, Recording
from tests.support.console import tabs
from tests.support.forked import ForkedStage
from tests.support.stories import PATIENCE, click_until_taken, command, history, until

PAYMENTS = [
    ("hua", 120, "CNY"),
    ("jun", 268, "CNY"),
    ("mei", 86, "CNY"),
    ("oliver", 9, "GBP"),
    ("sam", 57, "GBP"),
    ("tom", 31, "GBP"),
    ("wei", 41, "CNY"),
    ("wei", 42, "CNY"),
]
YES = ("Confirm", "确认", "Approve", "同意")


class Afterwards:
    """The people of the recording, going on where it ended."""

    def __init__(self, stage, recording):
        self.stage, self.files, self.people = stage, recording.files, stage.people
        self.old, self.invoice = recording.put_cards_on(stage), recording.invoice

    async def click_old(self, who, name, button=0):
        assert (await self.people[who].clicks(self.old[name], button, stale=True)).acknowledged

    async def card_for(self, who, containing):
        def found():
            return [shown for shown in self.people[who].messages if shown.buttons and containing in shown.text]

        await self.people[who].until(found, PATIENCE)
        return found()[-1]

    async def agree(self, who, containing):
        await click_until_taken(self.people[who], await self.card_for(who, containing))

    async def hears(self, who, words):
        await self.people[who].next_message(words, PATIENCE)

    async def finish_the_claims(self):
        await self.click_old("priya", "delegated")
        await self.hears("mei", "¥86.00 已付款")
        await self.click_old("grace", "digest")
        await self.hears("wei", "¥41.00 已付款")
        await self.hears("wei", "¥42.00 已付款")
        await self.click_old("priya", "status", "Withdraw")
        await self.hears("priya", "You withdrew it")
        # The card that had not been sent, with its file.
        await self.agree("grace", "268.00")
        await self.hears("jun", "¥268.00 已付款")
        assert [file.data for shown in self.people["grace"].messages for file in shown.files] == [self.invoice]
        # The message that had not been read.
        await self.agree("sam", "£57.00")
        await self.agree("grace", "£57.00")
        await self.hears("sam", "£57.00 has been paid. Cheers!")

    async def finish_the_drafts(self):
        await self.click_old("tom", "confirmation")
        await self.agree("jun", "31.00")
        await self.hears("tom", "£31.00 has been paid. Cheers!")
        await self.click_old("hua", "clarification")
        await self.agree("hua", "请确认")
        await self.agree("grace", "120.00")
        await self.hears("hua", "¥120.00 已付款")

    async def finish_the_rest(self):
        await self.click_old("hua", "quorum")
        await self.hears("sam", "10441 has been erased")
        await self.click_old("sam", "ticket")
        await self.hears("mei", "请假：已完成")
        await self.click_old("sam", "doubt", "It went through")
        await self.hears("tom", "Your badge is ordered")

    async def three_days_later(self, now):
        await self.stage.stop()
        await self.stage.start(now + timedelta(days=3))
        await self.hears("tom", "access has been revoked")
        # The write that was under way when the server died.
        await self.agree("sam", "张伟")
        await self.hears("wei", "Your badge is ordered")

    async def agree_to_whatever_comes(self):
        """After a restore, people are asked again. Of the writes in doubt, only the badges were made."""
        clicked = set()
        while True:
            for person in self.people.values():
                for card in [shown for shown in person.messages if shown.buttons and shown not in clicked]:
                    was_made = "Door badge" in card.text
                    wanted = ["It went through"] if was_made else ["It did not: run it", "Try again", *YES]
                    if label := next((label for label in wanted if label in card.buttons), None):
                        clicked.add(card)
                        await person.clicks(card, label)
                        # A ticket that is being tried just then asks for another click.
                        if label == "Try again":
                            clicked.discard(card)
            await asyncio.sleep(0.3)

    async def check_that_all_is_done_once(self):
        assert sorted(self.files.payments) == PAYMENTS
        assert self.files.sql("SELECT person, days FROM leave_bookings") == [("mei", 1)]
        assert self.files.sql("SELECT person, revoked_by IS NOT NULL FROM access_grants") == [("tom", 1)]
        assert self.files.sql("SELECT id FROM customers WHERE name IS NULL") == [(10441,)]
        statuses = [run["status"] for run in await history(self.stage, "runs") if run["principal"].startswith("person")]
        assert (statuses.count("withdrawn"), {"draft", "running", "failed"} & {*statuses}) == (1, set())
        await command(self.stage, "audit", "verify")


async def check_the_export(stage):
    async with tabs(stage) as tab_of:
        page = await (await tab_of("priya")).post("/export", workflow="expense", status="done", format="csv")
    rows = list(csv.DictReader(io.StringIO(page.body.decode("utf-8-sig"))))
    assert sorted((row["Requester's id"], float(row["Amount"]), row["Amount: currency"]) for row in rows) == PAYMENTS
    assert all(row["Decisions"] and row["Last write made"] for row in rows)


async def check_what_else_was_kept(stage):
    assert [example["workflow"] for example in await history(stage, "examples", "list")] == ["expense"]
    assert [(rollout["workflow"], rollout["state"]) for rollout in await history(stage, "rollout", "status")] == [
        ("expense", "on")
    ]
    (issue,) = await history(stage, "report", "issues", "daily-sales")
    assert "total: 115607.05" in await command(stage, "report", "show", issue["id"])
    await command(stage, "verify")
    await command(stage, "audit", "verify")


@pytest.mark.timeout(400)
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("recorded", FORMATS, ids=lambda path: path.name)
async def test_old_cards_finish_every_stored_request_with_one_write(recorded, database, tmp_path, backend, request):
    recording = Recording(recorded / f"{database}.tar.xz", tmp_path)
    async with ForkedStage(recording.files.root, rate_limits=False) as stage:
        stage.env["BADGES_URL"] = backend.url
        if database == "postgresql":
            postgres = request.getfixturevalue("postgres")
            stage.env["ERRAND_DATABASE_URL"] = postgres.load(recording.dump)
        await check_what_else_was_kept(stage)
        afterwards = Afterwards(stage, recording)
        await stage.start(recording.ends)
        await afterwards.finish_the_rest()
        await afterwards.finish_the_claims()
        await afterwards.finish_the_drafts()
        await until(lambda: not any(card.buttons for card in afterwards.old.values()), "the old cards to close")

        await stage.people["mei"].sends_file("again.pdf", recording.invoice)
        await afterwards.hears("mei", "文件已收到")
        await stage.people["mei"].says("报销打车费")
        await afterwards.hears("mei", "已经报销过了")
        await afterwards.three_days_later(recording.ends)
        await afterwards.check_that_all_is_done_once()
        await check_the_export(stage)
    assert backend.received == []
    assert "Traceback" not in stage.log.read_text()
    assert "unexpectedly" not in stage.log.read_text()


@pytest.mark.timeout(400)
@pytest.mark.parametrize("recorded", FORMATS, ids=lambda path: path.name)
async def test_old_backup_is_restored_and_its_requests_finish_with_one_write(recorded, tmp_path, backend, postgres):
    recording = Recording(recorded / "sqlite.tar.xz", tmp_path)
    for path in recording.files.root.glob(".errand/state*"):
        path.unlink()
    shutil.rmtree(recording.files.root / ".errand/files")
    async with ForkedStage(recording.files.root, rate_limits=False) as stage:
        stage.env |= {"BADGES_URL": backend.url, "ERRAND_DATABASE_URL": postgres.new_database()}
        # On the recording's own day, since by the real one every request has expired.
        with mock.patch.dict("os.environ", stage.env), mock.patch.object(backups, "datetime") as clock:
            clock.now.return_value = recording.ends
            await backups.restore_from(recording.files.root, recorded / "backup.zip", replace=False, as_json=True)
        await check_what_else_was_kept(stage)
        await command(stage, "resume")
        afterwards = Afterwards(stage, recording)
        await stage.start(recording.ends)
        await afterwards.click_old("priya", "status", "Withdraw")
        await afterwards.hears("priya", "You withdrew it")
        for who, name in [("priya", "delegated"), ("hua", "quorum"), ("tom", "confirmation"), ("hua", "clarification")]:
            await afterwards.click_old(who, name)
        for amount in ("41.00", "42.00"):
            await stage.people["grace"].clicks(recording.approval_of(amount), "Approve")
        agreeing = asyncio.create_task(afterwards.agree_to_whatever_comes())
        try:
            await until(lambda: len(recording.files.payments) == len(PAYMENTS), "every claim to be paid")
            for who, words in [("sam", "has been erased"), ("mei", "请假：已完成"), ("tom", "badge is ordered")]:
                await afterwards.hears(who, words)
            await afterwards.hears("wei", "badge is ordered")
            await stage.stop()
            await stage.start(recording.ends + timedelta(days=3))
            await afterwards.hears("tom", "access has been revoked")
        finally:
            agreeing.cancel()
        await afterwards.check_that_all_is_done_once()
    assert backend.received == []
