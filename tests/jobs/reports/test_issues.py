"""A scheduled report whose data is late, half loaded or wrong."""

import os
from datetime import datetime

import pytest

from jobs.reports import build
from tests.support.office import open_office

REPORT = "reports/daily-sales.yaml"
SALE = "INSERT INTO sales VALUES ('2026-12-15', 'Wuhan', 'FAN-03', ?)"


def titles(heard, group="sales_london"):
    return [post.message.title for post in heard if post.to == group]


async def test_day_with_no_rows_is_posted_as_missing_and_followed_up_once_when_they_come(starter):
    async with open_office(starter, reports=True) as office:
        assert await office.wait("22h") == []
        heard = await office.wait("1h")
        assert "no data" in heard.text("sales_london").lower()
        assert "0.00" not in heard.text("sales_london")
        assert "15 Dec" in heard.text("sam")

        assert await office.wait("1h") == []
        starter.sql(SALE, 777)
        heard = await office.wait("10h")
    assert titles(heard) == ["Update: Daily sales · Tue 15 Dec 2026"]
    assert "Total: CN¥777.00" in heard.text("sales_london")
    assert titles(heard, "sales_shenzhen") == ["【补发】销售日报 · 2026年12月15日周二"]


async def test_several_issues_for_one_day_are_followed_up_once(starter):
    starter.edit(REPORT, "every working day at 09:00", '"0 9,10,11 * * *"')
    async with open_office(starter, reports=True) as office:
        await office.wait("25h1m")
        starter.sql(SALE, 777)
        assert titles(await office.wait("5h")) == ["Update: Daily sales · Tue 15 Dec 2026"]


async def test_failed_source_gives_a_report_on_time_an_alert_and_a_follow_up(starter):
    starter.sql(SALE, 777)
    starter.sql("ALTER TABLE sales RENAME TO away")
    async with open_office(starter, reports=True) as office:
        heard = await office.wait("23h2m")
        assert "The data source failed" in heard.text("sales_london")
        assert "late" not in heard.text("sales_london")
        assert "no such table: sales" in heard.text("sam")
        assert "no such table" not in heard.text("sales_london")
        assert await office.wait("30m") == []
        starter.sql("ALTER TABLE away RENAME TO sales")
        assert "Total: CN¥777.00" in (await office.wait("1h")).text("sales_london")


@pytest.mark.parametrize(("saved", "is_told"), [("2026-12-14T18:00Z", True), ("2026-12-15T18:00Z", False)])
async def test_owner_is_told_of_a_file_saved_before_the_last_day_began(starter, saved, is_told):
    starter.without_reports().write("data/calls.csv", "day,calls\n2026-12-14,4\n")
    os.utime(starter.root / "data/calls.csv", (0, datetime.fromisoformat(saved).timestamp()))
    starter.write(
        "reports/calls.yaml",
        "{name: calls, title: Calls, owner: sam, office: london, schedule: every day at 09:00, to: sales_london,"
        " source: data/calls.csv, date: day, value: calls, no_rows: zero}",
    )
    async with open_office(starter, reports=True) as office:
        await office.wait("12h")
        heard = await office.wait("24h")
    assert "before the period ended" in heard.text("sales_london")
    assert ("before the period ended" in heard.text("sam")) is is_told


async def test_half_loaded_table_is_waited_for_and_never_shown(starter):
    starter.sql("CREATE TABLE loads (day)")
    ready = "ready: {source: {database: company, sql: SELECT count(*) FROM loads WHERE day = :start}}\n"
    starter.write(REPORT, starter.read(REPORT) + ready)
    starter.sql(SALE, 700)
    async with open_office(starter, reports=True) as office:
        assert await office.wait("23h22m") == []
        starter.sql(SALE, 77)
        starter.sql("INSERT INTO loads VALUES ('2026-12-15')")
        heard = await office.wait("5m")
        assert titles(heard) == ["Daily sales · Tue 15 Dec 2026"]
        assert "sent late" in heard.text("sales_london")
        assert "Total: CN¥777.00" in heard.text("sales_london")

        starter.sql("INSERT INTO sales VALUES ('2026-12-16', 'Wuhan', 'FAN-03', 123)")
        assert await office.wait("24h30m") == []
        heard = await office.wait("10m")
        assert "not fully loaded" in heard.text("sales_london")
        assert "not fully loaded" in heard.text("sam")
        assert "123" not in heard.text("sales_london")
        starter.sql("INSERT INTO loads VALUES ('2026-12-16')")
        assert titles(await office.wait("1h")) == ["Update: Daily sales · Wed 16 Dec 2026"]


async def test_report_for_exceptions_only_is_silent_without_them_but_not_without_data(starter):
    starter.write(REPORT, starter.read(REPORT) + "post: exceptions\n")
    starter.sql("INSERT INTO sales SELECT '2026-12-15', * FROM targets")
    starter.sql("INSERT INTO sales SELECT '2026-12-16', * FROM targets WHERE sku != 'FAN-03'")
    async with open_office(starter, reports=True) as office:
        assert await office.wait("24h") == []
        assert "under target: 5 of 20" in (await office.wait("24h")).text("sales_london")
        assert "No data for" in (await office.wait("24h")).text("sales_london")


async def test_moment_with_an_offset_counts_on_the_offices_own_day(starter):
    starter.sql("INSERT INTO sales VALUES ('2026-12-14T23:00:00+00:00', 'Wuhan', 'FAN-03', 777)")
    async with open_office(starter, reports=True) as office:
        assert "Total: CN¥777.00" in (await office.wait("23h")).text("sales_london")


async def test_any_read_tool_is_a_source(starter, backend):
    starter.http_tool("sales_by_day", f"{backend.url}/sales")
    backend.script("/sales", {"count": 1, "items": [{"day": "2026-12-14", "warehouse": "N", "sku": "A", "amount": 5}]})
    async with open_office(starter) as office:
        assert "Total: CN¥5.00" in (await office.say("tom", "sales for yesterday")).text("tom")
    assert dict(backend.received[0].query) == {"start": "2026-11-30", "end": "2026-12-16"}


async def test_update_is_not_posted_to_a_group_that_has_unsubscribed(starter):
    async with open_office(starter, reports=True) as office:
        await office.wait("23h10m")
        await office.say("sam", "unsubscribe sales_london from daily sales")
        await office.click("sam", "confirm")
        starter.sql(SALE, 777)
        assert [post.to for post in await office.wait("1h")] == ["sales_shenzhen"]


async def test_update_that_could_not_be_built_is_tried_again(starter, monkeypatch):
    async with open_office(starter, reports=True) as office:
        await office.wait("23h2m")
        starter.sql(SALE, 777)
        with monkeypatch.context() as patch:
            patch.setattr(build, "build_report", lambda *_: 1 / 0)
            assert titles(await office.wait("10m")) == []
        assert titles(await office.wait("1h")) == ["Update: Daily sales · Tue 15 Dec 2026"]


async def test_correction_of_a_withheld_report_does_not_claim_to_replace_a_post(starter):
    starter.write(REPORT, starter.read(REPORT) + "post: exceptions\n")
    starter.sql("INSERT INTO sales SELECT '2026-12-15', * FROM targets")
    async with open_office(starter, reports=True) as office:
        assert await office.wait("24h") == []
        await office.say("sam", "reissue daily sales for yesterday")
        said = (await office.click("sam", "confirm")).text("sales_london")
    assert "was not posted" in said
    assert "replaces" not in said
