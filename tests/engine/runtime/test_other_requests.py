"""Cancelling a finished request, linking to an earlier one, and totals over several."""

import random
from datetime import timedelta

import pytest

from bot.company import load_company
from bot.server.json_routes import Refused
from bot.server.unattended import plan_for
from config.problems import WorkspaceError
from engine.contracts.request import Job, Principal
from engine.runtime.recounting import StillAll
from engine.state.db.statements import Conflict
from engine.state.store import Change
from tests.support.office import NOW, open_office


def reference(heard, person, kind="confirmation"):
    return heard.cards(kind)[person].card.id.partition("-")[0]


async def finished(office, who, text, *clicks):
    run_id = (heard := await office.say(who, text))[-1].message.card.id.partition("-")[0]
    for person, action in clicks:
        heard = await office.click(person, action)
    return run_id, heard


async def book(office, when, room="camden"):
    return await finished(
        office, "tom", f"book a meeting room {when} for 2 people", ("tom", f"choose:{room}"), ("tom", "confirm")
    )


async def run_of(office, run_id):
    return (await office.chat.dry_run.store.runs.get(run_id)).run


def needs_finance(plan):
    return any(task.task_id == "finance_approval" for task in plan.tasks)


async def by_api(office, name, who, **inputs):
    running, principal = office.chat.dry_run.running, Principal(kind="api", id="erp", owner=who)
    owner, workflow = running.company.workspace.directory.get(who), running.company.planner.workflows["expense"]
    return Job(id=name, principal=principal, plan=await plan_for(running, principal, owner, workflow, inputs))


async def test_only_its_requester_cancels_a_booking_and_only_once_and_in_time(starter, office):
    first, done = await book(office, "tomorrow 3-4pm", "thames")
    second, _ = await book(office, "on Friday 9-10am")
    assert [action.id for action in done.cards("status")["tom"].card.actions] == ["cancel"]
    for words in (
        "cancel the 3pm room",
        "取消明天的会议室",
        "I don't need the Thames room any more",
        f"withdraw {first}",
    ):
        assert first in (await office.say("tom", words)).cards("confirmation")["tom"].text, words
        await office.click("tom", "cancel")
    assert not (await office.say("jun", f"cancel {first}")).cards("confirmation")
    assert "no such request" in (await office.say("tom", "cancel my room on Thursday")).text("tom")

    assert "Which one" in (await office.say("tom", "cancel my room booking")).text("tom")
    one = (await office.say("tom", "the Wednesday one")).cards("confirmation")["tom"].card.id
    other = (await office.say("tom", f"cancel {first}")).cards("confirmation")["tom"].card.id
    heard = await office.click("tom", "confirm", one)
    assert any(post.is_update and "Meeting room: cancelled" in post.message.text for post in heard)
    assert "nothing to cancel" in (await office.click("tom", "confirm", other)).text("tom")
    assert starter.sql("SELECT idempotency_key FROM room_bookings") == [(f"{second}-book_room",)]
    assert "cancelled" in (await office.say("tom", f"status {first}")).text("tom")

    await office.say("tom", f"cancel {second}")
    await office.wait("4d")
    assert (await run_of(office, second)).status == "done"
    assert "too late" in (await office.click("tom", "cancel", f"{second}-done")).text("tom")


async def test_cancelling_leave_needs_the_manager_and_can_be_asked_for_again(starter, office):
    leave, _ = await finished(office, "mei", "下周一请一天年假", ("mei", "confirm"), ("oliver", "approve"))
    for words in ("会议取消了，明天请假一天", "怎么销假", "别取消请假", "报销取消航班的手续费200元"):
        await office.say("mei", words)
    assert not [run for run in await office.runs() if run.workflow == "leave:cancel"]
    await office.submit("mei", f"取消 {leave}")
    assert "已有一份取消申请" in (await office.say("mei", "我要取消下周一的假")).text("mei")
    await office.click("oliver", "reject")
    assert len(starter.sql("SELECT * FROM leave_bookings")) == 1
    await office.submit("mei", "下周一的年假销假")
    await office.click("oliver", "approve")
    assert starter.sql("SELECT * FROM leave_bookings") == []
    assert "⚠" not in (await office.say("mei", "下周一请一天年假")).cards("confirmation")["mei"].text


async def test_a_claim_links_only_to_an_approved_trip_of_ones_own(starter):
    starter.edit("workflows/trip.yaml", "takes: rest", "takes: rest\n    sensitive: true")
    starter.edit("workflows/expense.yaml", '"{{ category }}"\n', '"{{ trip.to_city if trip else category }}"\n')
    starter.edit(
        "rules/expense.ttl", 'er:input "amount" ; er:above 50000', 'er:input "trip.to_city" ; er:equals "beijing"'
    )
    starter.edit(
        "rules/expense.ttl", '"A claim above {{ above }} CNY also needs the CEO."@en, "超过 {{ above }} 元', '"'
    )
    starter.edit("rules/expense.ttl", 'er:after "finance_approval"', 'er:after "manager_approval"')
    async with open_office(starter) as office:
        trip, _ = await finished(office, "mei", "1月20到22号深圳飞北京出差，参加客户验收", ("mei", "confirm"))
        assert trip not in (await office.say("mei", "报销北京出差的打车费40元")).cards("confirmation")["mei"].text
        await office.click("oliver", "approve")
        for reference in (trip, "kzqrwmabxe"):
            assert not (await office.say("tom", f"claim £5 for lunch, trip: {reference}")).cards("confirmation")
            await office.say("tom", "cancel")
        with pytest.raises(Refused):
            await by_api(office, "theirs", "tom", amount=5, category="meal", trip=trip)
        assert (await by_api(office, "own", "mei", amount=5, category="meal", trip=trip)).plan.inputs["trip"]

        assert trip not in (await office.say("mei", "报销在北京的午饭57元")).cards("confirmation")["mei"].text
        heard = await office.say("mei", "是北京出差的")
        assert trip in heard.cards("confirmation")["mei"].text
        for entry, is_linked in (("", False), ("北京", True), ("", False), (trip, True)):
            heard = await office.click("mei", "submit", heard.cards("confirmation")["mei"].card.id, trip=entry)
            assert (trip in heard.cards("confirmation")["mei"].text) == is_linked
        asked = (await office.say("mei", "报销上海出差的酒店600元")).cards("clarification")["mei"].card
        assert f"choose:{trip}" in [action.id for action in asked.actions]
        assert "日期：2026年12月15日" in (await office.say("mei", "1月20号那次")).cards("confirmation")["mei"].text
        card = (await office.click("mei", "confirm")).cards("approval")["oliver"].text
        assert trip in card
        assert "Beijing" in card
        assert "客户验收" not in card

        assert "Beijing" not in (await office.say("grace", f"status {trip}")).text("grace")
        await office.click("oliver", "approve")
        opened = (await office.say("grace", f"status {trip}")).text("grace")
        assert "Beijing" in opened
        assert "客户验收" not in opened
        await office.click("grace", "approve")
        assert starter.sql("SELECT category FROM payments") == [("beijing",)]


async def test_finance_is_asked_exactly_when_a_claim_takes_its_day_and_category_above_the_limit(office):
    dice, claims, drafts = random.Random(16), {}, []

    async def confirm(card_id):
        heard = await office.click("mei", "confirm", card_id)
        if heard.cards("confirmation"):
            await office.click("mei", "confirm")

    def check(run, key, amount):
        total = amount + sum(other for same, other in claims.values() if same == key)
        assert needs_finance(run.plan) == (total > 5000), (key, amount, claims)
        claims[run.id] = key, amount

    for number in range(40):
        key, amount = (dice.choice(["today", "yesterday"]), dice.choice(["taxi", "hotel"])), dice.randrange(900, 3000)
        act = dice.choice(["draft", "draft", "confirm", "confirm", "api", "withdraw", "amend"])
        own = [run_id for run_id in claims if (await run_of(office, run_id)).draft]
        if act == "draft":
            heard = await office.say("mei", f"claim {amount} yuan for a {key[1]} {key[0]}")
            drafts.append((heard.cards("confirmation")["mei"].card.id, key, amount))
        elif act == "confirm" and drafts:
            card_id, key, amount = drafts.pop(dice.randrange(len(drafts)))
            await confirm(card_id)
            check(await run_of(office, card_id.partition("-")[0]), key, amount)
        elif act == "api":
            job = await by_api(office, f"job {number}", "mei", amount=amount, category=key[1], date=key[0])
            known = {run.id for run in await office.runs()}
            await office.chat.dry_run.submit(job)
            check(next(run for run in await office.runs() if run.id not in known), key, amount)
        elif act in ("withdraw", "amend") and own:
            key, _ = claims.pop(run_id := dice.choice(own))
            await office.say("mei", f"{act} {run_id}")
            if act == "amend":
                await confirm((await office.say("mei", f"Amount: {amount}")).cards("confirmation")["mei"].card.id)
                check(await run_of(office, run_id), key, amount)
    assert {needs_finance((await run_of(office, run_id)).plan) for run_id in claims} == {True, False}


async def test_the_card_says_why_finance_is_asked_and_a_count_that_was_overtaken_is_not_saved(office):
    store = office.chat.dry_run.store
    before = await store.summaries.standing("tom", "expense", since=NOW - timedelta(days=1))
    await store.commit(Change("person:tom", "run", effects=[StillAll(before)]), NOW)
    first, _ = await finished(office, "tom", "claim £300 for a hotel", ("tom", "confirm"), ("jun", "approve"))
    with pytest.raises(Conflict):
        await store.commit(Change("person:tom", "run", effects=[StillAll(before)]), NOW)
    _, heard = await finished(office, "tom", "claim £310 for a hotel", ("tom", "confirm"), ("jun", "approve"))
    card = heard.cards("approval")["priya"].text
    assert first in card
    assert "2,760.00" in card
    assert "together are above 5,000" in card
    assert "财务" not in (await office.say("mei", "报销酒店3000元")).text("mei")


async def test_a_claim_with_several_lines_is_counted_line_by_line(office):
    async def asks_finance(text):
        await office.say("mei", text)
        return needs_finance(max(await office.runs(), key=lambda run: run.created_at).plan)

    await office.submit("mei", "报销昨天的酒店3000元，今天的打车1500元")
    for text, is_above in (
        ("报销昨天的酒店2001元", True),
        ("报销昨天的打车3600元", False),
        ("报销今天的午饭90元，今天的打车3501元", True),
    ):
        await office.wait("1m")
        assert await asks_finance(text) == is_above, text


def test_mistakes_in_cancelling_links_and_totals_are_named_on_their_lines(starter):
    starter.edit("tools/release_room.yaml", "kind: sql", "kind: sql\nrisk: high")
    lines = {
        "has no task `book`": starter.edit("workflows/room.yaml", "keys.book_room", "keys.book") - 3,
        "`until` must give a day or a time": starter.edit(
            "workflows/room.yaml", 'until: "{{ span.end }}"', "until: soon"
        ),
        "There is no tool `cancel`": starter.edit("workflows/leave.yaml", "tool: cancel_leave", "tool: cancel"),
        "number `category` to add up": starter.edit("workflows/expense.yaml", "{of: amount", "{of: category"),
        "`trip` has no `city`": starter.edit("workflows/expense.yaml", '"{{ category }}"\n', '"{{ trip.city }}"\n'),
    }
    with pytest.raises(WorkspaceError) as raised:
        load_company(starter.root)
    assert "`release_room` is high risk" in str(raised.value)
    for words, line in lines.items():
        assert [problem.line for problem in raised.value.problems if words in problem.message] == [line], words
