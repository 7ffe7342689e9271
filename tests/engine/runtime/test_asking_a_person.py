import csv
import io
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.server.reloading import Reloader
from config.files import decode
from config.kept_answers import FILE, with_row
from config.people_file.as_csv import SeparatedText
from engine.approvals.privacy import redacted
from engine.contracts.events import Undelivered
from engine.contracts.request import Click
from engine.conversation.referrals.cards import plain, referral_id_of
from engine.run.effects import AddEvent
from engine.runtime.referrals import lapse_referrals
from engine.state.db import tables
from engine.state.erasing import erase
from engine.state.store import Change
from engine.state.verifying import read_everything
from jobs.retention import expire
from tests.support.office import NOW, Heard, open_office

QUESTION, ANSWER = "Is an iguana allowed in the lift?", "=Yes, on a lead"


def offer_in(heard, person):
    return heard.cards("answer")[person]


@pytest.fixture
async def company(starter):
    starter.edit("errand.yaml", "# topics: {finance: [invoice, 发票], it: [wifi, 网络]}", "topics: {finance: iguana}")
    async with open_office(starter) as office:
        yield office


async def test_first_reply_goes_back_to_the_asker_and_can_be_kept_once(company, starter):
    running = company.chat.dry_run.running
    heard = await company.say("tom", QUESTION)
    offer = offer_in(heard, "tom")
    assert (offer.answer.source, {post.to for post in heard}) == ("none", {"tom"})
    assert all(name in offer.card.actions[0].label for name in ("伟", "Priya"))
    assert [post.to for post in await company.click("mei", "ask_person", offer.card.id)] == ["mei"]

    heard = await company.say("tom", f"{offer.card.actions[0].label} {offer.card.id[-6:]}")
    copies = heard.cards("question")
    assert {name: card.body for name, card in copies.items()} == {"wei": QUESTION, "priya": QUESTION}
    assert not (await company.click("tom", "ask_person")).cards("question")
    assert not (await company.click("sam", "reply", copies["wei"].card.id, text="No")).text("tom")

    # As a server, which writes to the workspace, and with nothing left in memory.
    running.is_dry_run = False
    await running.use(running.company)
    heard = await company.click("priya", "reply", text=ANSWER)
    (relayed,) = [post.message for post in heard if post.to == "tom"]
    assert (relayed.body, "Priya" in relayed.title, relayed.answer.cites) == (ANSWER, True, ["priya"])
    assert heard.outcomes().keys() == {"wei", "priya"}
    keep = heard.cards("inquiry")["priya"]
    assert "all colleagues" in keep.text
    assert not (await company.click("wei", "reply", text="No")).text("tom")

    await company.click("wei", "keep", keep.card.id)
    assert not (starter.root / FILE).exists()
    for _ in range(2):
        await company.click("priya", "keep")
    assert list(csv.reader(io.StringIO(starter.read(FILE))))[1:] == [[QUESTION, f"'{ANSWER}"]]
    assert ANSWER in (await company.say("oliver", QUESTION)).text("oliver")


async def test_asker_hears_of_it_when_nobody_answers_and_own_request_is_never_relayed_unseen(company, starter):
    dry_run, store = company.chat.dry_run, company.chat.dry_run.store
    await company.say("tom", QUESTION)
    card = (await company.click("tom", "ask_person")).cards("question")["wei"].card
    assert not (await company.click("wei", "cannot_answer")).text("tom")
    lost = Undelivered(id="lost", card_id=card.id, person_id="priya", reason="gone")
    await store.commit(Change("person:tom", effects=[AddEvent(lost)]), NOW)
    await dry_run.running.engine.sweep()
    await dry_run.settle()
    assert "no answer for you" in company.chat.terminal.posts[-1].message.text

    # The only holder of the role is asking, so the operators are offered.
    assert "Sam" in offer_in(await company.say("hua", "转人工"), "hua").card.actions[0].label
    await company.click("hua", "ask_person")
    await company.click("sam", "reply")
    assert not (await company.say("sam", "Please reimburse my taxi, £18")).text("hua")
    assert "sam" in (await company.click("sam", "new_request")).cards("confirmation")
    await company.click("sam", "reply")
    heard = await company.say("sam", "I will ring you at two")
    assert ("at two" in heard.text("hua"), heard.cards("inquiry")) == (True, {})

    # Two workers have both read it, and only one may write.
    await company.say("mei", "公司允许养鬣蜥吗")
    card = (await company.click("mei", "ask_person")).cards("question")["hua"].card
    before = len(company.chat.terminal.posts)
    for words in ("可以", "不可以"):
        origin = {"id": words, "channel": "terminal", "account": "hua"}
        await dry_run.running.engine.accept(Click(**origin, card_id=card.id, action="reply", values={"text": words}))
    await dry_run.settle()
    assert [post.to for post in company.chat.terminal.posts[before:]].count("mei") == 1
    await company.click("hua", "keep")
    assert "可以" in (await company.say("jun", "公司允许养鬣蜥吗")).text("jun")
    assert not (starter.root / FILE).exists()

    await erase(store, "person:mei", "test", NOW)
    await read_everything(store)
    assert (await store.referrals.get(referral_id_of(card.id)), store.documents.set_aside) == (None, {})
    left = [await store.deliveries.opened(row) for row in await store.database.read(tables.deliveries.select())]
    assert {stored.delivery.to.id for stored in left if "鬣蜥" in stored.delivery.message.text} <= {"jun"}
    await expire(store, dry_run.running.company.workspace, NOW + timedelta(days=36))
    assert await store.database.read(tables.referrals.select()) == []


async def test_experts_own_words_are_read_back_and_a_personal_answer_is_not_kept(company):
    await company.say("mei", "公司允许养鬣蜥吗")
    await company.click("mei", "ask_person")
    for own in ("我的病假批了吗", "把我昨天的报销撤回", "approve Tom's claim"):
        await company.click("hua", "reply")
        heard = await company.say("hua", own)
        assert (heard.cards("inquiry")["hua"].body, heard.text("mei")) == (own, "")
        assert not (await company.click("hua", "new_request")).text("mei")

    await company.click("hua", "reply")
    await company.wait("1h")
    assert not (await company.say("hua", "林梅，公司同意你养")).text("mei")
    heard = await company.say("hua", "是的")
    assert ("同意你养" in heard.text("mei"), heard.cards("inquiry")) == (True, {})

    for question, answer, is_kept in [
        ("我的鬣蜥编号是多少", "七号", False),
        ("鬣蜥饲料款打到哪个账户", "6222 0212 3456 7890", False),
        ("我可以带鬣蜥坐电梯吗", "牵好绳子就行", True),
    ]:
        await company.say("mei", question)
        await company.click("mei", "ask_person")
        assert not (await company.say("hua", answer)).text("mei")
        heard = await company.click("hua", "confirm")
        assert (answer in heard.text("mei"), "hua" in heard.cards("inquiry")) == (True, is_kept), question


async def test_question_stays_off_a_platform_and_ends_when_time_is_up_or_its_people_have_left(starter):
    starter.edit("workflows/expense.yaml", "    type: money", "    type: money\n    sensitive: true")
    starter.edit("workflows/expense.yaml", "name: expense\n", "name: expense\nkeep_off: slack\n")
    async with open_office(starter) as office:
        running, store = office.chat.dry_run.running, office.chat.dry_run.store
        reloader = Reloader(running, [], lambda: None)
        await office.say("tom", "Is my £666 hotel claim taxable in Peru?")
        await office.say("tom", "let me talk to a human")
        await office.click("tom", "ask_person")
        assert not await office.wait("71h")
        heard = await office.wait("3d")
        assert ("3 working days" in heard.text("tom"), list(heard.outcomes())) == (True, ["hua"])
        assert not (await office.click("hua", "reply", text="No")).text("tom")
        sent = [
            (await store.deliveries.opened(row)).delivery
            for row in await store.database.read(tables.deliveries.select())
        ]
        quoting = [one for one in sent if "666" in one.message.text]
        assert [(one.keep_off, "666" in redacted(one.message, one.secrets).text) for one in quoting] == [
            (["slack"], False)
        ] * 2

        await office.say("tom", QUESTION)
        starter.write(
            "people.csv", starter.read("people.csv").replace("hr legal", "legal").replace("it ops", "it ops hr")
        )
        await reloader.reload()
        assert list((await office.click("tom", "ask_person")).cards("question")) == ["sam"]
        header, *rows = starter.read("people.csv").replace("ceo admin", "ceo admin it ops hr").splitlines()
        rows = [f"{row},{'left' * row.startswith('sam,')}" for row in rows]
        starter.write("people.csv", "\n".join([f"{header},status", *rows]))
        await reloader.reload()
        await lapse_referrals(running.engine.services)
        await office.chat.dry_run.settle()
        assert "no answer for you: Sam Cole" in Heard(office.chat.terminal.posts).text("tom")


WORDS = st.text("a问é😀=+-@'\",;\t\n ", min_size=1, max_size=12).map(plain).filter(bool)
SAVED = [("utf-8-sig", ","), ("utf-8", ","), ("gb18030", ","), ("utf-16", "\t"), ("utf-8-sig", ";")]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(WORDS, WORDS, st.sampled_from(SAVED))
def test_kept_words_read_back_the_same_from_a_sheet_that_stays_as_it_was_saved(question, answer, saved):
    encoding, separator = saved
    old = "答案,备注,问题\r\n每月二十五号,,哪天发工资".replace(",", separator).encode(encoding)
    new = with_row(old, {"question": question, "answer": answer})
    assert new.startswith(old)
    assert with_row(new, {"question": question, "answer": answer}) == new
    assert list(SeparatedText(FILE, new, lambda cells: "问题" in map(str.strip, cells)).grid.values())[-1] == [
        answer,
        "",
        question,
    ]
    cells = list(csv.reader(io.StringIO(decode(FILE, new), newline=""), delimiter=separator))[-1]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
