"""Messages that lean on what was said before, and those that ask for nothing."""


def card(heard, who="tom", kind="confirmation"):
    assert who in heard.cards(kind), heard.text(who)
    return heard.cards(kind)[who].text


async def statuses(office):
    return sorted(run.status for run in await office.runs())


async def test_the_same_again_is_a_new_request_with_one_value_changed(office):
    await office.submit("mei", "今晚7点到9点加班")
    assert "12月16日 周三 19:00–21:00" in card(await office.say("mei", "明天也一样"), "mei")

    await office.submit("tom", "sick leave yesterday")
    again = card(await office.say("tom", "and the same for today"))
    assert "Sick leave" in again
    assert "Tue 15 Dec" in again
    assert await statuses(office) == ["draft", "draft", "running", "running"]


async def test_the_same_again_reaches_nobody_elses_request_and_no_old_one(office):
    await office.submit("tom", "annual leave on Thursday")
    assert not (await office.say("priya", "and the same for Friday")).cards("confirmation")
    await office.wait("20h")
    assert not (await office.say("tom", "and the same for Friday")).cards("confirmation")


async def test_taking_back_ends_only_the_request_that_is_named(office):
    await office.submit("mei", "周五请假一天")
    await office.submit("mei", "报销打车费86元")
    await office.say("mei", "刚才那个假不请了")
    ended = {run.workflow: run.status for run in await office.runs()}
    assert ended == {"leave": "withdrawn", "expense": "running"}


async def test_cancelling_a_draft_takes_one_line(office):
    await office.say("tom", "claim £18 for a taxi today")
    assert "\n" not in (await office.say("tom", "oh forget it, too much bother")).text("tom")
    assert await statuses(office) == ["withdrawn"]


async def test_approving_in_words_is_shown_back_and_decides_nothing_until_it_is_confirmed(office, starter):
    await office.submit("tom", "claim £18 for a taxi today")
    assert not (await office.say("priya", "approve it")).cards("confirmation")
    assert "£18.00" in (await office.say("jun", "同意 Tom 的报销")).text("jun")
    assert starter.payments == []
    await office.click("jun", "confirm")
    assert len(starter.payments) == 1


async def test_a_question_in_the_middle_of_a_form_is_answered_and_the_form_goes_on(office):
    await office.say("tom", "I need some annual leave")
    heard = await office.say("tom", "how many days do I have left?")
    assert "20 days" in heard.text("tom")
    assert "Which days?" in heard.text("tom")
    assert "10 days" in (await office.say("tom", "what about sick leave?")).text("tom")
    booked = card(await office.say("tom", "Friday"))
    assert "18 Dec" in booked
    assert "Annual leave" in booked


async def test_greetings_thanks_and_remarks_get_a_short_reply_and_start_nothing(office):
    for who, words in [
        ("mei", "谢谢"),
        ("mei", "早上好"),
        ("tom", "VPN is fine now, thanks"),
        ("tom", "Priya's holiday snaps look amazing"),
        ("mei", "上次出差真是累坏了"),
    ]:
        (post,) = await office.say(who, words)
        assert (post.message.card, post.message.answer) == (None, None), (words, post.message.text)
        assert len(post.message.text.splitlines()) <= 3, words
    assert "Here is what I can do" in (await office.say("tom", "zzkq vvxw")).text("tom")
    assert await office.runs() == []


async def test_a_jobs_title_by_itself_starts_it(office):
    assert "加班申请" in card(await office.say("mei", "加班申请"), "mei", "clarification")


async def test_one_word_confirms_or_cancels_several_drafts_but_never_one_that_is_not_ready(office):
    await office.say("tom", "claim £18 for a taxi today, and also I need some annual leave")
    await office.say("tom", "confirm both")
    assert await statuses(office) == ["draft", "draft"]
    await office.say("tom", "Friday")
    await office.say("tom", "confirm both")
    assert await statuses(office) == ["running", "running"]

    await office.say("mei", "报销打车费86元，另外周五请假")
    await office.say("mei", "两个都不要了")
    assert await statuses(office) == ["running", "running", "withdrawn", "withdrawn"]


async def test_two_decisions_in_one_message_are_each_shown_back(office):
    await office.submit("mei", "周五请假一天")
    await office.submit("mei", "报销打车费86元")
    shown = (await office.say("oliver", "approve the leave and reject the claim")).text("oliver")
    assert "Approve this? Leave" in shown
    assert "Reject this? Expense claim" in shown


async def test_thanks_confirm_nothing_and_say_so(office):
    await office.say("tom", "annual leave on Friday")
    assert "still waits for your confirmation" in (await office.say("tom", "thanks")).text("tom")
    await office.say("tom", "ok, go ahead")
    assert await statuses(office) == ["running"]


async def test_what_follows_an_answer_takes_up_its_offer_or_its_job(office):
    await office.say("tom", "how do I book annual leave?")
    assert "Which days?" in card(await office.say("tom", "yes"), kind="clarification")
    await office.say("priya", "how many days of annual leave do I have?")
    assert "Fri 18 Dec" in card(await office.say("priya", "ok, book me friday then"), "priya")
    await office.say("sam", "do we have a gym?")
    assert "gym" in card(await office.say("sam", "yes please"), "hua", "question")


async def test_the_day_after_counts_from_the_request_that_is_repeated(office):
    await office.submit("tom", "claim £24 for a taxi on 7 December")
    again = card(await office.say("tom", "same again for the next day, £31"))
    assert ("£31.00" in again, "Tue 8 Dec" in again) == (True, True)


async def test_one_more_is_not_the_other_rows_again(office):
    await office.submit("tom", "claim £18 taxi yesterday and £40 lunch yesterday")
    again = card(await office.say("tom", "one more taxi, £9"))
    assert "Amount: £9.00" in again
    assert "£40" not in again


async def test_asking_for_time_is_no_answer(office):
    await office.say("tom", "business trip to Berlin next Monday")
    for words in ("hang on", "let me check", "等一下"):
        assert (await office.say("tom", words)).text("tom") == "No hurry."
    assert "Reason: client visit" in card(await office.say("tom", "client visit"))


async def test_a_question_about_a_colleague_drafts_nothing_and_gets_no_passage(office):
    for who, words in [
        ("tom", "is Jun off tomorrow?"),
        ("tom", "is Oliver on holiday next week?"),
        ("mei", "周军明天请假吗"),
    ]:
        (post,) = await office.say(who, words)
        assert post.message.answer.source == "none", (words, post.message.text)


async def test_a_correction_under_a_choice_brings_the_choices_that_fit_it(office):
    await office.say("mei", "订明天下午2点到3点的会议室，4个人")
    asked = (await office.say("mei", "来的人比预想的多，有11个")).cards("clarification")["mei"]
    assert "人数：11" in asked.text
    assert [action.id for action in asked.card.actions if "choose" in action.id] == ["choose:dapeng"]
    await office.say("tom", "book a room tomorrow 2-3pm for 4")
    assert "People: 6" in (await office.say("tom", "six people now, the auditors want to sit in")).text("tom")
    both = (await office.say("tom", "8 people, Friday")).text("tom")
    assert ("People: 8" in both, "Fri 18 Dec" in both) == (True, True)


async def test_a_bare_count_or_a_replaced_name_changes_only_its_own_value(office):
    await office.say("tom", "CRM access for 2 days")
    assert "For: 4 days" in card(await office.say("tom", "make it 4"))
    await office.say("mei", "12月21日到22日从深圳去北京出差，见供应商")
    changed = card(await office.say("mei", "不是北京，是成都，其他不变"), "mei")
    assert all(words in changed for words in ("出发地：深圳", "目的地：成都", "12月22日"))
