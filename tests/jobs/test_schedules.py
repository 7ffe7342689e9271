from datetime import date, datetime
from itertools import islice

import pytest
from pydantic import TypeAdapter, ValidationError

from config.schedules import WrittenSchedule
from config.settings import Office
from jobs.scheduler import Scheduler
from jobs.schedules import Timetable
from tests.support.office import open_office

REPORT = "reports/daily-sales.yaml"
SHENZHEN = {"timezone": "Asia/Shanghai", "currency": "CNY", "calendar": "CN"}


def times(written, after, count=3, **office):
    schedule = TypeAdapter(WrittenSchedule).validate_python(written)
    timetable = Timetable(schedule, Office(**SHENZHEN | office).under(schedule))
    found = islice(timetable.after(datetime.fromisoformat(after)), count)
    return [f"{one.at.astimezone(timetable.office.zone):%a %m-%d %H:%M}" for one in found]


# New Year 2026 ran from Thursday to Saturday, and Sunday 4 January was worked in its place.
@pytest.mark.parametrize(
    ("ways", "expected"),
    [
        (
            ["every working day at 09:00", "每个工作日 9点", {"at": "9:00"}, {"cron": "0 9 * * *", "days": "working"}],
            ["Sun 01-04 09:00", "Mon 01-05 09:00", "Tue 01-06 09:00"],
        ),
        (
            ["0 9 * * 1-5", "0 9 * * MON-FRI", "every weekday at 9am"],
            ["Thu 01-01 09:00", "Fri 01-02 09:00", "Mon 01-05 09:00"],
        ),
        (
            ["0 9 * * 0", "0 9 * * 7", "Sundays at 9am", "每周日 09:00"],
            ["Sun 01-04 09:00", "Sun 01-11 09:00", "Sun 01-18 09:00"],
        ),
        (["0 9 1 * mon"], ["Thu 01-01 09:00", "Mon 01-05 09:00", "Mon 01-12 09:00"]),
        (["every day at 5:30pm", "每天下午5点半"], ["Wed 12-31 17:30", "Thu 01-01 17:30", "Fri 01-02 17:30"]),
        (["每天上午12点半", "每天下午12:30"], ["Wed 12-31 12:30", "Thu 01-01 12:30", "Fri 01-02 12:30"]),
        (["every Monday and Thursday at 08:00"], ["Thu 01-01 08:00", "Mon 01-05 08:00", "Thu 01-08 08:00"]),
        (
            ["first working day of the month at 09:00", "每月第一个工作日 09:00"],
            ["Sun 01-04 09:00", "Mon 02-02 09:00", "Mon 03-02 09:00"],
        ),
        (["the last working day of the month at 09:00"], ["Fri 01-30 09:00", "Sat 02-28 09:00", "Tue 03-31 09:00"]),
        (["15th of the month at 09:00", "每月15号 9:00"], ["Thu 01-15 09:00", "Sun 02-15 09:00", "Sun 03-15 09:00"]),
        ([{"at": "09:00", "calendar": "GB-ENG"}], ["Fri 01-02 09:00", "Mon 01-05 09:00", "Tue 01-06 09:00"]),
    ],
)
def test_a_schedule_means_what_it_says(ways, expected):
    for written in ways:
        assert times(written, "2025-12-31T12:00+08:00") == expected, written


@pytest.mark.parametrize(
    "written", ["every working day", "now and then at 09:00", "0 9 * * 8", "0 9 30 2 *", "25:00", "每天晚上12点", {}]
)
def test_what_is_no_schedule_is_refused_with_examples(written):
    with pytest.raises(ValidationError, match="09:00"):
        times(written, "2026-01-01T00:00Z")


def test_the_administrators_days_win_over_the_calendar():
    own = {"workdays": [date(2026, 1, 2)], "days_off": [date(2026, 1, 4)]}
    assert times({"at": "09:00"}, "2026-01-01T00:00Z", 2, **own) == ["Fri 01-02 09:00", "Mon 01-05 09:00"]


@pytest.mark.parametrize("day", ["2026-10-24", "2027-03-27"])
async def test_time_that_the_clocks_repeat_or_skip_comes_once(starter, day):
    starter.edit(REPORT, "every working day at 09:00", '{cron: "30 1 * * *", timezone: Europe/London}')
    starter.edit(REPORT, "date: day", "date: day\nno_rows: zero")
    async with open_office(starter, datetime.fromisoformat(f"{day}T12:00Z"), reports=True) as office:
        assert sum(post.to == "sales_london" for post in await office.wait("24h")) == 1


@pytest.mark.parametrize(
    ("schedule", "start", "wait", "titles"),
    [
        ("every working day at 09:00", "2025-12-31T12:00", "5d", ["31 Dec 2025 – 3 Jan 2026", "Sun 4 Jan 2026"]),
        ("first working day of the month at 09:00", "2025-12-31T12:00", "5d", ["December 2025"]),
        ("every Monday at 09:00", "2026-12-13T12:00", "1d", ["7 – 13 Dec 2026"]),
        ("0 12,18 * * *\ncovers: today", "2026-12-14T10:00", "1d", ["Mon 14 Dec 2026"] * 2),
    ],
)
async def test_a_report_covers_the_days_since_the_last(starter, schedule, start, wait, titles):
    starter.edit(REPORT, "every working day at 09:00", f"{schedule}\nno_rows: zero")
    async with open_office(starter, datetime.fromisoformat(f"{start}+08:00"), reports=True) as office:
        posts = [post for post in await office.wait(wait) if post.to == "sales_london"]
    assert [post.message.title.partition(" · ")[2] for post in posts] == titles


def test_list_warns_before_a_calendar_ends_until_the_days_are_entered(starter):
    last = Office(**SHENZHEN).working_days.known_until
    assert "known only" not in starter.errand("report", "list", "--now", f"{last.year}-10-01T00:00Z").stderr
    assert f"known only until {last}" in starter.errand("report", "list", "--now", f"{last.year}-12-01T00:00Z").stderr
    starter.edit("errand.yaml", "calendar: CN", f"calendar: CN, calendar_entered_until: {last.year + 1}")
    assert starter.errand("report", "list", "--now", f"{last.year}-12-01T00:00Z").stderr == ""


async def test_a_schedule_starts_a_workflow_that_still_needs_its_approvals(starter):
    starter.write(
        "errand.yaml",
        starter.read("errand.yaml")
        + "schedules:\n  parking: {when: every Wednesday at 10:00, workflow: expense, owner: tom,"
        + " inputs: {amount: £40, category: other}}\n"
        + "  broken: {when: every Wednesday at 10:00, workflow: expense, owner: mei,"
        + " inputs: {amount: lots, category: other}}\n",
    )
    async with open_office(starter) as office:
        heard = await office.wait("2d")
        assert "parking（代 Tom Price）" in heard.cards("approval")["jun"].text
        assert "定时任务“broken”未能发起" in heard.text("mei")
        assert starter.payments == []
        await office.click("jun", "approve")
    assert starter.payments == [("tom", 40, "GBP")]


def test_a_report_workflow_on_a_schedule_is_refused(starter):
    scheduled = (
        "schedules:\n  s: {when: every day at 10:00, workflow: sales_report, owner: sam, inputs: {period: yesterday}}\n"
    )
    starter.write("errand.yaml", starter.read("errand.yaml") + scheduled)
    checked = starter.errand("check")
    assert checked.returncode == 1
    assert "nobody would get it" in " ".join((checked.stdout + checked.stderr).split())


async def test_a_schedule_that_cannot_start_holds_up_no_other(starter, monkeypatch):
    async def broken(*_):
        raise KeyError

    monkeypatch.setattr(Scheduler, "_report", broken)
    inputs = "inputs: {amount: £40, category: other}"
    scheduled = f"schedules:\n  parking: {{when: every Wednesday at 10:00, workflow: expense, owner: tom, {inputs}}}\n"
    starter.write("errand.yaml", starter.read("errand.yaml") + scheduled)
    async with open_office(starter, reports=True) as office:
        assert "jun" in (await office.wait("2d")).cards("approval")
