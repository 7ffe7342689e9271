from dataclasses import replace
from datetime import timedelta

import pytest

from bot.server.unattended import scheduler_of
from config.workspace import read_workspace
from tests.support.language_model import assisted
from tests.support.office import open_office

REPORT = "reports/daily-sales.yaml"


@pytest.fixture
async def office(starter):
    for day in range(15, 20):
        starter.sql(f"INSERT INTO sales SELECT '2026-12-{day}', * FROM targets")
    async with open_office(starter, reports=True) as opened:
        yield opened


async def in_group(office, who, words, group="ops_room"):
    return await office.do({"as": who, "say": words, "in": group})


async def change(office, words, who="sam", group="ops_room"):
    heard = await in_group(office, who, words, group)
    assert who in heard.cards("confirmation"), heard.text(who)
    return await office.click(who, "confirm")


def reached(heard):
    return sorted(post.to for post in heard if post.message.attachments)


async def test_report_is_answered_where_it_was_asked_in_the_askers_language(office):
    (post,) = await in_group(office, "mei", "生成昨天的日报")
    assert (post.to, post.message.title) == ("ops_room", "销售日报 · 2026年12月14日周一")
    assert [file.name.rpartition(".")[2] for file in post.message.attachments] == ["png", "xlsx"]
    assert "销售日报 · 2026年12月14日" in (await office.say("mei", "重发昨天的日报")).text("mei")
    assert "7 – 13 Dec 2026" in (await office.say("tom", "sales for last week")).text("tom")
    assert "Today is not over, so it is left out" in (await office.say("tom", "sales for this month")).text("tom")
    assert "So far" in (await office.say("tom", "sales for today")).text("tom")


async def test_only_its_readers_see_it_and_only_in_its_places(starter):
    starter.edit(REPORT, "readers: everyone", "readers: finance")
    starter.edit(REPORT, "places: anywhere", "places: []")
    async with open_office(starter, reports=True) as office:
        heard = await in_group(office, "tom", "sales for last week", "sales_london")
        assert "You may not see this report" in heard.text("tom")
        assert reached(heard) == []
        assert reached(await in_group(office, "priya", "sales for last week")) == ["priya"]
        assert reached(await in_group(office, "priya", "sales for last week", "sales_london")) == ["sales_london"]
        assert "may not be posted" in (await in_group(office, "sam", "subscribe this group to daily sales")).text("sam")


async def test_group_is_subscribed_moved_paused_resumed_and_unsubscribed(office):
    assert "gets “Daily sales” from now on" in (await change(office, "subscribe this group to daily sales")).text(
        "ops_room"
    )
    assert reached(await office.wait("23h30m")) == ["ops_room", "sales_london", "sales_shenzhen"]

    # It has had today's, at 09:00.
    await change(office, "move the daily sales report to 11am")
    assert reached(await office.wait("24h")) == ["sales_london", "sales_shenzhen"]
    # It has not had today's, and the new time has passed.
    await change(office, "销售日报改到8点半")
    assert reached(await office.wait("1m")) == ["ops_room"]

    await change(office, "暂停销售日报")
    await change(office, "unsubscribe sales_london from daily-sales", "grace")
    assert reached(await office.wait("24h")) == ["sales_shenzhen"]
    await change(office, "resume daily sales")
    assert reached(await office.wait("1h")) == []
    assert reached(await office.wait("3d")) == ["ops_room", "sales_shenzhen"]


@pytest.mark.parametrize(
    ("who", "words", "said"),
    [
        ("tom", "pause daily sales", "You may not do that"),
        ("tom", "preview daily sales", "You may not do that"),
        ("grace", "reissue daily sales", "You may not do that"),
        ("sam", "don't pause daily sales", "I did not follow that"),
        ("sam", "pause daily sales until Friday", "I did not follow that"),
        ("sam", "move daily sales to 10", "I did not follow that"),
        ("sam", "pause daily sales", "not subscribed"),
        ("sam", "reissue daily sales for yesterday", "No issue of this report"),
    ],
)
async def test_command_without_the_right_or_with_more_words_changes_nothing(office, who, words, said):
    assert said in (await in_group(office, who, words)).text(who)
    assert await office.runs() == []


async def test_preview_is_private_and_a_correction_is_confirmed_and_marked(office, starter):
    heard = await in_group(office, "sam", "preview daily sales for 1 December")
    assert reached(heard) == ["sam"]
    assert "Preview: Daily sales · Tue 1 Dec 2026" in heard.text("sam")

    await office.wait("24h")
    starter.sql("UPDATE sales SET amount = 10 WHERE day = '2026-12-15'")
    heard = await office.say("sam", "reissue daily sales for yesterday: returns were missing")
    assert reached(heard) == []
    heard = await office.click("sam", "confirm")
    assert reached(heard) == ["sales_london", "sales_shenzhen"]
    assert heard.text("sales_london").splitlines()[:4] == [
        "Correction: Daily sales · Tue 15 Dec 2026",
        "This replaces the report of Wed 16 Dec 2026 09:00.",
        "That one gave CN¥109,650.00.",
        "Reason: returns were missing",
    ]
    assert "Total: CN¥200.00" in heard.text("sales_london")


async def test_a_models_wording_is_used_only_while_it_matches_the_data(starter, monkeypatch):
    starter.edit(REPORT, "date: day", "date: day\nreword: true")
    starter.sql("DELETE FROM sales")
    starter.sql("INSERT INTO sales VALUES ('2026-12-13', 'Wuhan', 'A', 100), ('2026-12-14', 'Wuhan', 'A', 150)")
    wordings = ["Sales were up 50.0% on the day before.", "Sales were up 5.0% on the day before."]
    async with assisted(starter, monkeypatch, *({"wording": one} for one in wordings)) as (office, _):
        for expected in (wordings[0], "Sales rose 50.0% on the day before."):
            assert expected in (await office.say("sam", "preview daily sales")).text("sam")


async def test_a_word_of_the_reports_title_is_not_taken_for_a_group(starter):
    starter.edit("errand.yaml", "\ngroups:\n", "\ngroups:\n  sales: {language: en}\n")
    async with open_office(starter, reports=True) as office:
        assert "ops_room gets" in (await change(office, "subscribe this group to the daily sales report")).text(
            "ops_room"
        )
        assert "sales gets" in (await change(office, "subscribe sales to daily sales")).text("sam")


async def test_an_answer_says_that_it_is_not_filtered(office):
    assert "Not filtered by Warehouse or SKU." in (
        await office.say("tom", "the sales report for the north, yesterday")
    ).text("tom")


async def test_a_group_that_pauses_and_comes_back_for_later_does_not_get_todays_again(office):
    await change(office, "subscribe this group to daily sales")
    assert "ops_room" in reached(await office.wait("23h5m"))
    await change(office, "pause daily sales")
    await change(office, "subscribe this group to daily sales at 9:30")
    assert reached(await office.wait("2h")) == []
    assert reached(await office.wait("23h")).count("ops_room") == 1


async def test_a_preview_is_of_the_days_that_the_schedule_covers(starter):
    starter.edit(REPORT, "every working day", "every Monday")
    async with open_office(starter, reports=True) as office:
        assert "7 – 13 Dec 2026" in (await office.say("sam", "preview daily sales")).text("sam")


async def test_an_edited_schedule_makes_up_for_nothing_even_when_it_is_edited_back(office, starter):
    await change(office, "subscribe this group to daily sales at 9:30")
    running, posts = office.chat.dry_run.running, office.chat.terminal.posts
    await office.wait("1m")
    before, was = len(posts), "every working day"
    for days in ("every Monday", "every Sunday", was):
        starter.edit(REPORT, f"schedule: {was}", f"schedule: {(was := days)}")
        scheduler = replace(scheduler_of(running), workspace=read_workspace(starter.root))
        await scheduler.start_due(running.clock.now())
        await office.chat.dry_run.queue.run_until(running.clock.now() + timedelta(days=1))
    assert reached(posts[before:]) == []


async def test_a_report_asked_for_in_a_group_is_in_the_groups_language_and_numbers(starter):
    starter.edit("errand.yaml", "\ngroups:\n", "\ngroups:\n  berlin: {language: en, numbers: de_DE}\n")
    starter.sql("DELETE FROM sales")
    starter.sql("INSERT INTO sales VALUES ('2026-12-14', 'Wuhan', 'A', 1234.5)")
    async with open_office(starter) as office:
        for who, group, said in [
            ("tom", "sales_shenzhen", "合计：¥1,234.50"),
            ("mei", "C0SALES01", "Total: CN¥1,234.50"),
            ("mei", "berlin", "Total: 1.234,50"),
        ]:
            assert said in (await in_group(office, who, "生成昨天的日报", group)).text(group)
