"""Reminders, digests, escalation and expiry, in the approver's own working time."""

import random
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from config.calendars import Calendar
from tests.support.office import open_office

HOURS = (time(9), time(18))


@pytest.mark.parametrize(
    ("calendar", "start", "days", "expected"),
    [
        ("GB-ENG", "2026-12-15T10:00", 1, "2026-12-16T10:00"),
        ("GB-ENG", "2026-12-15T02:00", 1, "2026-12-16T09:00"),
        ("GB-ENG", "2026-12-15T16:00", 0.5, "2026-12-16T11:30"),
        # Christmas Day, a weekend, and Boxing Day's bank holiday.
        ("GB-ENG", "2026-12-24T17:00", 1, "2026-12-29T17:00"),
        # Saturday the 10th is worked, to make up for National Day.
        ("CN", "2026-10-09T10:00", 1, "2026-10-10T10:00"),
        ("GB-ENG", "2026-10-09T10:00", 1, "2026-10-12T10:00"),
    ],
)
def test_working_time(calendar, start, days, expected):
    assert Calendar(calendar).after(HOURS, datetime.fromisoformat(start), days) == datetime.fromisoformat(expected)


def test_working_time_adds_up_and_ends_in_working_hours():
    dice = random.Random(0)
    for _ in range(200):
        start = datetime(2026, 1, 1, tzinfo=ZoneInfo("Europe/London")) + timedelta(minutes=dice.randrange(10**6))
        calendar, first, second = dice.choice(["CN", "GB-ENG"]), dice.randrange(1, 9) / 2, dice.randrange(1, 9) / 2
        end = Calendar(calendar).after(HOURS, Calendar(calendar).after(HOURS, start, first), second)
        assert end == Calendar(calendar).after(HOURS, start, first + second)
        assert (Calendar(calendar).is_working(end.date()), HOURS[0] <= end.time() < HOURS[1]) == (True, True)


async def test_reminder_then_the_next_manager_up_then_expiry(office, starter):
    # 02:00 on Tuesday 15 December in London.
    await office.submit("mei", "报销打车费86元")
    assert await office.wait("30h") == []
    assert list((await office.wait("1h")).cards("digest")) == ["oliver"]
    assert (await office.wait("5d 23h")).cards("approval") == {}
    heard = await office.wait("1h")
    assert ("overdue" in heard.text("grace"), list(heard.cards("approval"))) == (True, ["grace"])
    assert (await office.wait("8d 23h")).outcomes() == {}
    heard = await office.wait("1h")
    assert heard.outcomes() == {"oliver": "Expired", "grace": "Expired"}
    assert ("这不是驳回" in heard.text("mei"), starter.payments) == (True, [])


async def test_a_roles_say_does_not_pass_up_the_line(starter):
    starter.edit("workflows/expense.yaml", "approver: manager", "approver: hr")
    async with open_office(starter) as office:
        await office.submit("tom", "Reimburse my taxi, £18")
        heard = await office.wait("8d")
    assert ("overdue" in heard.text("grace"), heard.cards("approval")) == (True, {})


async def test_forty_requests_make_one_digest_a_day_and_each_decision_is_bound_to_its_own_inputs(office, starter):
    for amount in [*range(1, 40), 1]:
        await office.submit("mei", f"报销打车费{amount}元")
        await office.wait("20m")
    digests = [post.message for post in await office.wait("1d 12h") if post.to == "oliver"]
    assert [(one.title, len(one.card.items)) for one in digests] == [("Waiting on you: 40", 39)]
    assert "duplicate" in digests[0].notes[-1]

    changed = (await office.runs())[-3]
    await office.say("mei", f"修改申请 {changed.id}")
    await office.submit("mei", "3000元")
    assert "Which?" in (await office.click("oliver", "approve_some", selection="1, 40")).text("oliver")
    assert "Which?" in (await office.say("oliver", "1-5 but not 2")).text("oliver")
    assert "Approving 3. 1 had been" in (await office.say("oliver", "1, 3-5")).text("oliver")
    assert sorted(amount for _, amount, _ in starter.payments) == [1, 4, 5]

    code = digests[0].card.id[-6:]
    assert "too dear" in (await office.say("oliver", f"Reject {code} 6-39 too dear")).text("mei")
    assert "not yours" in (await office.click("grace", "approve", digests[0].card.id)).text("grace")
    await office.click("oliver", "approve", digests[0].card.id)
    assert sorted(amount for _, amount, _ in starter.payments) == [1, 2, 4, 5]


async def test_high_risk_request_is_listed_without_a_button(office):
    await office.submit("sam", "删除用户 10442 的主数据")
    (post,) = await office.say("grace", "waiting on me")
    assert (post.message.card, "own cards" in post.message.text) == (None, True)
