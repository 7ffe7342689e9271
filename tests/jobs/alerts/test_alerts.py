"""Alerts from the rows to the chat, on the real engine and a clock that the test moves."""

import asyncio
import contextlib
from datetime import date, datetime, timedelta

import pytest

from bot.company import load_company
from bot.server.unattended import watcher_of
from bot.testing.dry_run_chat import dry_run_chat
from engine.contracts.delivery import DeliveryFailed
from engine.state.db import tables
from engine.state.verifying import read_everything
from jobs.alerts.overview import alert_standings
from jobs.alerts.watcher import Watcher
from jobs.reports.chart import Chart
from tests.benchmarks.unusual import measured
from tests.support.alerting import REPORT, add_calls
from tests.support.office import NOW, Heard, Office


class Watched(Office):
    @property
    def running(self):
        return self.chat.dry_run.running

    async def at(self, minute):
        """One check at that minute from NOW, by a server that has just started."""
        before, dry_run = len(self.chat.terminal.posts), self.chat.dry_run
        dry_run.clock._now = NOW + timedelta(minutes=minute)
        await watcher_of(self.running).settle(dry_run.settle, may_check=True)
        await dry_run.settle()
        return Heard(self.chat.terminal.posts[before:])

    async def standing(self):
        (alert,) = await alert_standings(self.running.company.workspace, self.running.store, self.running.clock.now())
        return alert.standing, {"/".join(one.reading.group): one.standing for one in alert.groups}


def titles(heard):
    return sorted((post.to, post.message.title) for post in heard if not post.is_update)


@pytest.fixture
def watching(starter, monkeypatch):
    """Opens the starter with these lines in its alert. Charts are slow, and are noted instead of drawn."""
    starter.remove_workflows(but=["it_ticket", "service-health"])
    starter.edit(REPORT, "schedule: every day at 09:15\n", "")
    charts = []
    monkeypatch.setattr(Chart, "png", lambda chart: charts.append(chart) or b"\x89PNG\r\n\x1a\n")

    @contextlib.asynccontextmanager
    async def opened(*edits):
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            starter.edit(REPORT, old, new)
        async with dry_run_chat(load_company(starter.root), NOW, lambda post: None) as chat:
            office = Watched(chat)
            office.charts = charts
            yield office

    return opened


async def test_it_fires_once_goes_to_the_next_person_and_recovers_once(starter, watching):
    add_calls(starter, "search", -15, 60)
    add_calls(starter, "billing", -15, 20, errors=1)
    add_calls(starter, "billing", 20, 60)
    async with watching() as office:
        (card,) = await office.wait("2m")
        assert (card.to, card.message.title) == ("sam", "Alert: Error rate · billing")
        assert card.message.body == "Error rate stood at 10.0%, above the limit of 5.0%."
        assert card.message.fields == [("Period", "Tue 15 Dec 2026 01:45–02:00 (Europe/London)")]
        assert [action.id for action in card.message.card.actions] == ["acknowledge", "snooze", "start"]
        assert card.message.attachments[0].is_image
        assert await office.standing() == ("firing", {"billing": "firing", "search": "ok"})
        assert await office.at(14) == []
        assert titles(await office.at(15)) == [("jun", "告警：错误率 · 计费")]

        assert (await office.click("jun", "acknowledge")).outcomes() == {
            "sam": "Acknowledged by 周军.",
            "jun": "周军已确认。",
        }
        assert "Acknowledged by 周军" in (await office.click("sam", "acknowledge")).text("sam")
        draft = await office.click("sam", "start")
        assert "Error rate stood at 10.0%" in draft.cards("confirmation")["sam"].text
        # Just under the limit, it may well cross it again.
        assert await office.at(28) == []
        heard = await office.at(35)
        assert titles(heard) == [("jun", "已恢复：错误率 · 计费"), ("sam", "Recovered: Error rate · billing")]
        assert heard.outcomes()["sam"] == "It ended at 02:35. Acknowledged by 周军."
        assert await office.at(50) == []
        assert "closed" in (await office.click("sam", "snooze")).text("sam")

        store = office.running.store
        audit = await store.database.read(tables.audit.select().where(tables.audit.c.kind.like("alert_%")))
        kinds = ["fired", "sent", "sent", "acknowledged", "workflow_started", "recovered"]
        assert [row.kind.removeprefix("alert_") for row in audit] == kinds
        assert await read_everything(store)
        assert not store.documents.set_aside


async def test_untouched_starter_is_silent_and_no_data_is_said_once_and_is_no_recovery(starter, watching):
    async with watching() as office:
        assert [await office.at(minute) for minute in (-200, -100, 0)] == [[], [], []]
        assert await office.standing() == ("no_rows_yet", {})
        add_calls(starter, "billing", 0, 5, errors=1)
        add_calls(starter, "search", 0, 5)
        await office.at(5)
        await office.click("sam", "acknowledge")
        (told,) = await office.at(21)
        assert (told.message.title, told.message.notes) == ("No data: Error rate · 2 groups", ["billing, search"])
        assert "stays open" in told.message.body
        assert await office.at(40) == []
        assert await office.standing() == ("firing", {"billing": "firing", "search": "no_data"})

        starter.sql("ALTER TABLE service_calls RENAME TO moved")
        (told,) = await office.at(41)
        assert "cannot be read" in told.message.body
        assert "service_calls" in told.message.body
        assert await office.at(42) == []
        starter.sql("ALTER TABLE moved RENAME TO service_calls")
        add_calls(starter, "search", 42, 43)
        assert titles(await office.at(43)) == [
            ("sam", "Data is back: Error rate"),
            ("sam", "Data is back: Error rate · search"),
        ]
        assert "not known how it ended" in (await office.at(8 * 24 * 60)).text("sam")
        assert await office.standing() == ("no_rows_yet", {})


async def test_a_source_that_never_worked_reaches_the_owner_and_only_they_learn_why(starter, watching):
    async with watching("FROM service_calls", "FROM nowhere", "to: [ops]", "to: [tom]") as office:
        heard = await office.at(0)
        assert "nowhere" in heard.text("sam")
        assert "cannot be read" in heard.text("tom")
        assert "nowhere" not in heard.text("tom")
        assert await office.at(1) == []


async def test_snooze_runs_out_and_whoever_cannot_be_reached_is_skipped_at_once(starter, watching, monkeypatch):
    add_calls(starter, "billing", -15, 100, errors=1)
    async with watching("to: [ops]", "to: [nobody]", "then: [jun]", "then: [tom, sales_london, priya]") as office:
        send = office.chat.terminal.send

        async def refusing(outbound):
            if outbound.address in ("tom", "priya"):
                raise DeliveryFailed("no such account")
            return await send(outbound)

        monkeypatch.setattr(office.chat.terminal, "send", refusing)
        (card,) = await office.at(0)
        assert card.to == "sales_london"
        snoozed = await office.say("oliver", f"Snooze {card.message.card.id[-6:]}")
        assert snoozed.outcomes() == {"sales_london": "Snoozed by Oliver Reed until 11:00."}
        assert await office.at(59) == []
        assert "snooze has run out" in (await office.at(60)).text("sales_london")
        assert "Nobody else is left" in (await office.at(75)).cards("alert")["sam"].text
        assert await office.at(95) == []


async def test_a_storm_is_one_card_and_own_rows_hold(starter, watching):
    for number in range(200):
        add_calls(starter, f"s{number:03}", -1, 0, errors=1 + (number == 7))
    rows = "readers: [tom, priya]\nown_rows: {column: service, values: {tom: [s001], priya: [search]}}"
    async with watching("readers: everyone", rows, "to: [ops]", "to: [ops, tom, priya]") as office:
        cards = (await office.at(0)).cards("alert")
        assert {who: card.title for who, card in cards.items()} == {
            "sam": "Alert: Error rate · 200 groups",
            "tom": "Alert: Error rate · s001",
        }
        assert "The worst is s007" in cards["sam"].body
        assert "and 194 more" in cards["sam"].notes
        assert [bar.name for bar in office.charts[-1].bars] == ["s001"]
        for who in ("tom", "priya", "mei"):
            heard = await office.click(who, "acknowledge", "a1")
            assert "Sam Cole" in heard.text(who)
            assert not heard.outcomes()

        add_calls(starter, "late", 0, 1, errors=5)
        assert await office.at(1) == []
        assert titles(await office.at(5)) == [("sam", "Alert: Error rate · late")]
        assert office.charts[-1].has_bars


async def test_damping_flapping_and_a_clock_that_goes_back(starter, watching):
    for first, last, errors in [(0, 2, 1), (2, 4, 0), (4, 8, 1), (8, 10, 0), (10, 14, 1), (14, 60, 0)]:
        add_calls(starter, "billing", first, last, errors=errors)
    async with watching("window: 15m", "window: 1m\n    for: 2m", "    then: [jun]\n", "") as office:
        said = {minute: titles(await office.at(minute)) for minute in (1, 2, 3, 5, 7, 9, 11, 13, 15, 44, 45)}
        assert {minute: told[0][1].partition(":")[0] for minute, told in said.items() if told} == {
            7: "Alert",
            9: "Recovered",
            13: "Alert",
            45: "Recovered",
        }
        add_calls(starter, "search", 40, 44, errors=5)
        assert [await office.at(minute) for minute in (41, 43)] == [[], []]
        # Far back, the clock was wrong, and nothing waits for it to catch up.
        assert [len(await office.at(minute)) for minute in (5, 7)] == [0, 1]


async def test_an_edit_or_a_removal_closes_it_without_calling_that_a_recovery(starter, watching):
    add_calls(starter, "billing", -15, 15, errors=1)
    async with watching() as office:

        async def after(old, new, minute):
            starter.edit(REPORT, old, new)
            await office.running.use(load_company(starter.root))
            return await office.at(minute)

        await office.at(0)
        assert await after("then: [jun]", "then: [tom]", 1) == []
        heard = await after("    above: 5%", "    above: 8%", 2)
        assert "definition was changed" in heard.outcomes()["sam"]
        assert "limit of 8.0%" in heard.text("sam")
        heard = await after("\nalerts:" + starter.read(REPORT).partition("\nalerts:")[2].partition("\n\n")[0], "", 3)
        assert titles(heard) == [("sam", "Closed: Error rate · billing")]
        assert "removed" in heard.text("sam")


async def test_two_that_check_at_once_post_once_and_a_slow_source_holds_up_no_other(starter, watching):
    add_calls(starter, "billing", -15, 0, errors=1)
    starter.write("reports/slow.yaml", starter.read(REPORT).replace("name: service-health", "name: slow"))
    async with watching() as office:
        running, dry_run = office.running, office.chat.dry_run

        async def call(one):
            if one.tool.startswith("slow"):
                await asyncio.Event().wait()
            return await running.tools.call(one)

        parts = running.company.workspace, running.store, running.clock, call, running.engine.outbox.post
        async with Watcher(*parts).watching() as one, Watcher(*parts).watching() as other:
            await asyncio.gather(one(), other())
            while not office.chat.terminal.posts:
                await asyncio.sleep(0.05)
                await dry_run.settle()
            await asyncio.sleep(0.3)
        await dry_run.settle()
        assert titles(office.chat.terminal.posts) == [("sam", "Alert: Error rate · billing")]


SALES = """
name: sales
title: Sales
owner: sam
office: shenzhen
currency: CNY
source: {database: company, sql: "SELECT day, warehouse, amount FROM sales WHERE day >= :start AND day < :end"}
date: day
measures: {sales: {sum: amount, unit: money, good: up, label: Sales}}
alerts: {drop: {measure: sales, by: warehouse, window: yesterday, unusual: true}}
"""


async def test_unusual_knows_holidays_and_make_up_days_and_says_when_history_is_short(starter, watching):
    starter.write(REPORT, SALES)
    starter.sql("DELETE FROM sales")
    days = [date(2026, 7, 1) + timedelta(days=n) for n in range(110)]
    off = {day for day in days if day.weekday() > 4} - {date(2026, 9, 20), date(2026, 10, 10)}
    off |= {date(2026, 9, 25), *(date(2026, 10, n) for n in range(1, 8))}
    amounts = {day: (300 if day in off else 1000) + day.day * 7 % 40 + 0.5 for day in days}
    amounts |= {date(2026, 10, 10): 300.5, date(2026, 10, 12): 3000.5}
    rows = [(str(day), "Wuhan", amount) for day, amount in amounts.items()]
    starter.sql_many("INSERT INTO sales VALUES (?, ?, '', ?)", [*rows, *((str(day), "New", 5) for day in days[-18:])])

    async with watching() as office:

        async def on(day):
            return await office.at((datetime.fromisoformat(f"2026-10-{day}+08:00") - NOW) / timedelta(minutes=1))

        assert titles(await on("02T09:00")) == [("sam", "Too little history: Sales")]
        # A Saturday that is worked had only a Saturday's sales. It is judged once the office opens.
        assert await on("11T08:59") == []
        (card,) = await on("11T09:00")
        assert "CN¥300.50, unusually low. About CN¥1,0" in card.message.body
        assert min(column.amount for column in office.charts[-1].trend[:-1]) > 1000
        assert titles(await on("13T09:00")) == [("sam", "Recovered: Sales · Wuhan")]

        starter.edit(REPORT, "window: yesterday", "window: 1h")
        await office.running.use(load_company(starter.root))
        assert "dates but no times" in (await on("14T09:00")).text("sam")


async def test_history_is_loaded_for_its_own_hours_and_not_at_every_check(starter, watching):
    for week in range(1, 9):
        add_calls(starter, "billing", -week * 10080 - 15, -week * 10080 + 15)
    add_calls(starter, "billing", -15, 0)
    add_calls(starter, "billing", 0, 15, errors=3)
    starter.sql("DELETE FROM service_calls WHERE latency_ms != 50")
    async with watching("    above: 5%", "    unusual: true") as office:
        heard = await office.wait("10m")
        assert "unusually high" in heard.cards("alert")["sam"].body
        assert len(await office.running.store.database.read(tables.calls.select())) <= 8 + 3


def test_unusual_finds_more_breaks_than_a_threshold_on_the_change():
    found = measured(seed=0, count=24)["all"]
    assert found["unusual"]["found"] >= 0.85 > found["change over the best threshold"]["found"]
    assert found["unusual"]["false_alarms"] <= 0.02 < found["change over 25%"]["false_alarms"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    above: 5%\n", "", "one kind of condition"),
        ("window: 15m", "window: 90s", "whole minutes"),
        ("window: 15m", "window: 15m\n    every: 1h", "never be looked at"),
        ("{problem:", "{problm:", "no input `problm`"),
        ("{{ alert }}", "{{ group.host }}", "no `host`"),
        ("then: [jun]", "then: [june]", "no group, person or role"),
        ("    above: 5%", "    above: 5", "500%"),
    ],
)
def test_a_mistake_in_an_alert_is_named(starter, old, new, said):
    starter.remove_workflows(but=["it_ticket", "service-health"])
    starter.edit(REPORT, old, new)
    done = starter.errand("check")
    assert said in " ".join((done.stdout + done.stderr).split())


async def test_blank_rows_and_a_feed_that_has_stalled_are_no_recovery(starter, watching):
    add_calls(starter, "billing", -15, 0, errors=1)
    async with watching() as office:
        assert titles(await office.at(0)) == [("sam", "Alert: Error rate · billing")]
        add_calls(starter, "billing", 0, 16)
        starter.sql("UPDATE service_calls SET status = NULL")
        assert not [title for _, title in titles(await office.at(14)) if "Recovered" in title]
    starter.sql("DELETE FROM service_calls")
    add_calls(starter, "billing", -15, 0)
    counted = ("measure: error_rate\n    by", "measure: calls\n    by", "above: 5%\n    min_rows: 10", "above: 100")
    async with watching(*counted, "date: at\n", "date: at\nloaded_at: at\n") as office:
        assert titles(await office.at(0)) == [("sam", "Alert: Calls · billing")]
        assert await office.at(12) == []


async def test_a_group_of_a_file_is_the_same_in_other_capitals(starter, watching):
    def write(*names):
        rows = (f"{NOW - timedelta(minutes=1):%Y-%m-%dT%H:%M%z},{name},500,1\n" for name in names)
        starter.write("data/calls.csv", "at,service,status,latency_ms\n" + "".join(rows))

    write(*["billing"] * 10)
    query = starter.read(REPORT).partition("source:")[2].partition("date: at")[0]
    async with watching(query, " data/calls.csv\n") as office:
        assert titles(await office.at(0)) == [("sam", "Alert: Error rate · billing")]
        write("Billing", *["billing"] * 10)
        assert await office.at(1) == []


async def test_the_limit_on_groups_counts_those_with_rows_and_not_those_that_have_gone(starter, watching, monkeypatch):
    monkeypatch.setattr("jobs.alerts.reader.MOST_GROUPS", 2)
    for service in ("billing", "search"):
        add_calls(starter, service, -15, 0, errors=1)
    add_calls(starter, "login", 15, 30, errors=1)
    add_calls(starter, "login", 45, 60)
    for service in ("billing", "search"):
        add_calls(starter, service, 45, 60)
    async with watching() as office:
        await office.at(1)
        assert ("sam", "Alert: Error rate · login") in titles(await office.at(31))
        assert "more than 2 groups" in (await office.at(61)).text("sam")
