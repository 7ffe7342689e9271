"""Schedules after the server was down, or its clock was wrong."""

from datetime import datetime

import pytest

from bot.server.unattended import scheduler_of
from tests.support.office import Heard, open_office

REPORT = "reports/daily-sales.yaml"
CLAIM = "workflow: expense, owner: tom, inputs: {amount: £40, category: other}"


def at(time):
    return datetime.fromisoformat(f"{time}+08:00")


async def back_at(office, time):
    """What is heard when the server next looks at its schedules, by a clock that has jumped either way."""
    dry_run, posts = office.chat.dry_run, office.chat.terminal.posts
    before = len(posts)
    dry_run.clock._now = at(time)
    await scheduler_of(dry_run.running).start_due(at(time))
    await dry_run.settle()
    return Heard(posts[before:])


def periods(heard, group="sales_london"):
    return [post.message.title.partition(" · ")[2] for post in heard if post.to == group]


@pytest.fixture
def starter(starter):
    """With one report, which has no chart to draw and no gaps to tell of."""
    (starter.root / "reports/errand-weekly.yaml").unlink()
    starter.sql("DELETE FROM sales")
    starter.edit(REPORT, "to: [sales_shenzhen, sales_london]", "to: sales_london\nno_rows: zero")
    return starter


@pytest.mark.parametrize(
    ("schedule", "back", "period", "told"),
    [
        ("every working day at 09:00", "12-15T09:30", "11 – 14 Dec 2026", "Mon 14 Dec 2026 09:00. The issue for 11"),
        ('"0 9,17 * * *"', "12-15T17:30", "11 – 14 Dec 2026", "8 times from Fri 11 Dec 2026 17:00 to Tue 15 Dec"),
        ("every Friday at 09:00", "12-25T09:30", "11 – 24 Dec 2026", "Fri 18 Dec 2026 09:00"),
        (
            "every day at 09:00\ncovers: yesterday",
            "12-14T09:30",
            "Sun 13 Dec 2026",
            "errand report run daily-sales --date 2026-12-11 --to 2026-12-12 --send",
        ),
    ],
)
async def test_after_downtime_every_day_is_covered_or_named(starter, schedule, back, period, told):
    starter.edit(REPORT, "every working day at 09:00", schedule)
    async with open_office(starter, at("2026-12-11T08:00"), reports=True) as office:
        assert (await office.wait("2h")).text("sam") == ""
        heard = await back_at(office, f"2026-{back}")
        assert periods(heard) == [period]
        assert told in heard.text("sam")
        assert await office.wait("10m") == []


async def test_an_owner_hears_of_each_request_that_a_schedule_did_not_make(starter):
    starter.write("errand.yaml", f"{starter.read('errand.yaml')}schedules:\n  parking: {{when: 每天 10:00, {CLAIM}}}\n")
    async with open_office(starter, at("2026-12-11T20:00")) as office:
        await office.wait("1m")
        heard = await back_at(office, "2026-12-14T20:00")
        assert "“parking” came round, so it made no request for: Sat 12 Dec 2026 10:00, Sun 13 Dec" in heard.text("tom")
        assert len(await office.runs()) == 1


async def test_a_request_that_starts_late_is_for_its_own_day(starter):
    claim = CLAIM.replace("other}", "other, date: yesterday}")
    starter.write(
        "errand.yaml", f"{starter.read('errand.yaml')}schedules:\n  parking: {{when: 每周六 10:00, {claim}}}\n"
    )
    async with open_office(starter, at("2026-12-11T20:00")) as office:
        await office.wait("1m")
        await back_at(office, "2026-12-15T20:00")
        (run,) = await office.runs()
    assert str(run.plan.inputs["date"].value) == "2026-12-11"


@pytest.mark.parametrize(
    ("ahead", "back", "at_once"),
    [
        ("2027-01-08T12:00", "2026-12-11T12:00", []),
        ("2027-01-08T12:00", "2026-12-15T09:30", ["11 – 14 Dec 2026"]),
        ("2026-12-16T12:00", "2026-12-15T09:30", ["11 – 14 Dec 2026"]),
    ],
)
async def test_reports_go_on_after_the_clock_was_ahead(starter, ahead, back, at_once):
    async with open_office(starter, at("2026-12-11T08:00"), reports=True) as office:
        await office.wait("2h")
        await back_at(office, ahead)
        heard = await back_at(office, back)
        assert periods(heard) == at_once
        assert "clock has gone back" in heard.text("sam")
        expected = ["11 – 13 Dec 2026", "Mon 14 Dec 2026"] * (not at_once) + ["Tue 15 Dec 2026"]
        assert periods(await office.wait("1d" if at_once else "5d")) == expected


async def test_a_subscription_made_while_the_clock_was_ahead_holds_from_now(starter):
    async with open_office(starter, at("2027-01-08T12:00"), reports=True) as office:
        await office.do({"as": "sam", "say": "subscribe this group to daily sales at 9:30", "in": "ops_room"})
        await office.click("sam", "confirm")
        await office.wait("1m")
        assert periods(await back_at(office, "2026-12-14T12:00")) == []
        assert periods(await office.wait("1d"), "ops_room") == ["Mon 14 Dec 2026"]


async def test_a_request_that_was_made_ahead_of_its_time_is_not_made_again(starter):
    starter.write("errand.yaml", f"{starter.read('errand.yaml')}schedules:\n  parking: {{when: 每天 10:00, {CLAIM}}}\n")
    async with open_office(starter, at("2026-12-14T12:00")) as office:
        await office.wait("1m")
        await back_at(office, "2026-12-16T20:00")
        await back_at(office, "2026-12-14T12:00")
        await office.wait("3d1h")
        assert len(await office.runs()) == 3


async def test_a_small_step_back_repeats_nothing(starter):
    async with open_office(starter, at("2026-12-11T08:00"), reports=True) as office:
        assert len(periods(await office.wait("61m"))) == 1
        assert await back_at(office, "2026-12-11T08:58") == []
        assert await office.wait("1h") == []
