"""One message that asks for several things."""

import json

from tests.support.office import NOW


def drafts(heard):
    return [post.message.text for post in heard if post.message.card and not post.is_update]


async def check(office, cases):
    """Each case is a person, a message, and for each draft the words that it has, and after `!` those it has not."""
    for who, message, *expected in cases:
        found = drafts(await office.say(who, message))
        assert len(found) == len(expected), (message, found)
        for text, all_words in zip(found, expected, strict=True):
            for words in all_words:
                assert (words.removeprefix("!") in text) != words.startswith("!"), (message, words, text)
            await office.say(who, "cancel")


async def test_each_request_gets_its_own_draft_and_its_own_values(office):
    await check(
        office,
        [
            ("tom", "book Friday off and also my VPN is broken", ["Leave", "18 Dec"], ["VPN is broken", "!Friday"]),
            (
                "mei",
                "周五请假一天，另外今晚7点到9点加班",
                ["请假", "12月18日", "!19:00"],
                ["加班", "12月15日", "19:00"],
            ),
            ("mei", "1. 报销打车费86元 2. 下周三请年假", ["86.00", "!12月23日"], ["请假", "12月23日"]),
            # The week or the day is said once, for both.
            ("mei", "下周一到周三去上海出差，周四请假一天", ["12月21日"], ["请假", "12月24日"]),
            ("tom", "log overtime 6-9pm yesterday + £24 taxi home that night", ["18:00"], ["£24.00", "14 Dec"]),
        ],
    )


async def test_listed_days_are_one_request_each_unless_they_touch_or_are_unclear(office):
    await check(
        office,
        [
            ("tom", "annual leave mon and wed next week", ["Mon 21 Dec", "!23 Dec"], ["Wed 23 Dec", "!21 Dec"]),
            ("mei", "下周一、三请年假", ["12月21日"], ["12月23日"]),
            ("tom", "overtime wed and thu 6-8pm", ["16 Dec 2026 18:00–20:00"], ["17 Dec 2026 18:00–20:00"]),
            ("tom", "annual leave Thursday and Friday", ["working days: 2"]),
            ("mei", "周三和周五下午请假", ["请哪几天"]),
        ],
    )


async def test_the_clauses_of_one_request_stay_together(office):
    await check(
        office,
        [
            ("mei", "头疼得厉害，今天去不了了，请个病假", ["病假", "12月15日"]),
            ("mei", "明天下午2点到3点有供应商来，5个人，订个会议室", ["14:00–15:00", "人数：5"]),
            ("mei", "下周一从深圳去成都见供应商，周三回，提个出差", ["12月21日", "12月23日"]),
            ("tom", "claim taxi £10 and train £32.50 for yesterday", ["£42.50"]),
            ("tom", "record two hours' overtime on Thursday, starting at 7pm, for the release", ["19:00–21:00"]),
        ],
    )


async def test_a_question_beside_a_request_is_answered_and_a_part_that_starts_nothing_is_named(office):
    heard = await office.say("tom", "claim £18 for a taxi today. Also, who is my manager?")
    assert "£18.00" in heard.cards("confirmation")["tom"].text
    assert [post.message.answer.source for post in heard if post.message.answer] == ["directory"]

    assert "25th" in (await office.say("sam", "When is pay day? And book Friday as annual leave")).text("sam")

    heard = await office.say("priya", "annual leave on Friday, and also please water my plants")
    assert "18 Dec" in heard.cards("confirmation")["priya"].text
    assert "“please water my plants”" in heard.text("priya")


async def test_each_of_two_drafts_takes_the_answer_that_fits_it(office):
    await office.say("tom", "I need some annual leave, and also reimburse my taxi")
    assert "£31.00" in (await office.say("tom", "£31")).cards("confirmation")["tom"].text
    assert "18 Dec" in (await office.say("tom", "Friday")).cards("confirmation")["tom"].text


def test_a_plan_lists_the_further_requests(starter):
    message = "annual leave on Friday, also claim £9 for lunch today, also order me a pony"
    plan = json.loads(starter.errand("plan", message, "--as", "tom", "--now", NOW.isoformat(), "--json").stdout)
    assert [one["workflow"] for one in [plan, *plan["also"]]] == ["leave", "expense"]
    assert plan["unused"] == ["order me a pony"]
