"""What is particular to Feishu: the traps that others have fallen into, and its directory."""

import asyncio
import json
from dataclasses import replace

import aiohttp
import pytest

from adapters.feishu import frames
from adapters.feishu.api import FeishuApi
from adapters.feishu.members import FeishuMembers
from adapters.feishu.receiver import decrypt
from adapters.feishu.settings import Feishu
from adapters.pickers import entered_as
from engine.contracts.card import Action, Card
from engine.contracts.delivery import CannotTell, DeliveryFailed, Message
from engine.contracts.form import Field
from engine.contracts.ports import Outage
from tests.adapters.test_contract import CARD, MARKUP, PNG
from tests.support.stories import until

OPEN = Message(title="审批", body="打车费", card=CARD)
CLOSED = OPEN.model_copy(update={"card": Card(id=CARD.id, kind="approval", outcome="已通过")})
DAY = 86_400


def test_cipher_and_ping_match_the_official_ones():
    assert decrypt("P37w+VZImNgPEO1RBhJ6RtKl7n6zymIbEG1pReEzghk=", "test key") == b"hello world"
    assert frames.ping(7).hex() == "08001000180720002a0c0a0474797065120470696e67"


async def test_check_of_the_address_needs_no_signature_but_an_event_does(line_to):
    line = await line_to("feishu")
    checked = await line.platform.verify_url()
    assert (checked.status, list(json.loads(checked.body))) == (200, ["challenge"])
    captured = []

    async def unsigned(verb, *, body, **options):
        captured.append(body)
        return await send(verb, body=body, **options)

    send, line.platform._courier.send = line.platform._courier.send, unsigned
    await line.screen.says("hello")
    answers = set()
    for body in (captured[0], captured[0][:-12] + b'"}', b"[]", b'{"type": "url_verification", "challenge": "x"}'):
        async with aiohttp.request("POST", line.platform.callback_url, data=body) as response:
            answers.add((response.status, await response.text()))
    assert ([status for status, _ in answers], len(line.inbox.events)) == ([403], 1)


@pytest.mark.parametrize(
    ("setting", "outcome"), [("ENCRYPT_KEY", "not_decrypted"), ("VERIFICATION_TOKEN", "wrong_token")]
)
async def test_wrong_key_or_token_is_named(line_to, caplog, setting, outcome):
    line = await line_to("feishu", **{f"ERRAND_FEISHU__{setting}": "other"})
    assert (await line.platform.verify_url()).status == 403
    assert (("unread", outcome) in line.inbox.notes, f"ERRAND_FEISHU__{setting}" in caplog.text) == (True, True)


async def test_socket_takes_clicks_of_either_type_and_in_parts_and_comes_back_after_a_drop(line_to):
    line = await line_to("feishu_socket")
    await line.send(OPEN)
    line.platform.frame_bytes = 100
    for kind in ("event", "card"):
        line.platform.click_frame_type = kind
        assert (await line.screen.clicks(line.screen.messages[0], "Yes")).acknowledged
        assert (await line.inbox.next()).action == "approve"
        await line.platform.drop_connections()
        await line.platform.until_connected(30)
    assert line.platform.refusals == []


@pytest.mark.parametrize("trouble", [{"is_away": True}, {"forms": None}])
async def test_click_that_cannot_be_stored_says_to_try_again(line_to, trouble):
    line = await line_to("feishu_socket")
    await line.send(OPEN)
    vars(line.inbox).update(trouble)
    await line.screen.clicks(line.screen.messages[0], "Yes")
    assert (line.screen.toasts, line.screen.messages[0].buttons) == (
        ["可能没有保存成功。如果这里没有变化，请再试一次。"],
        ["Yes", "No"],
    )


async def test_change_waits_for_the_answer_to_the_click_so_the_card_does_not_revert(line_to):
    line = await line_to("feishu")
    receipt, updates = await line.send(OPEN), []

    async def accept_slowly(click):
        updates.append(asyncio.create_task(line.channel.update(line.outbound(CLOSED), receipt, None)))
        await asyncio.sleep(0.3)

    line.inbox.accept = accept_slowly
    await line.screen.clicks(card := line.screen.messages[0], "Yes")
    await updates[0]
    assert ("已通过" in card.text, card.buttons, line.platform.warnings) == (True, [], [])
    assert [call.method for call in line.platform.calls if call.method in ("patch", "put")] == ["patch"]


async def test_outcome_of_a_card_that_has_died_is_posted_anew_and_does_not_swallow_the_next_post(line_to):
    line = await line_to("feishu")
    receipt = await line.send(OPEN)
    line.platform.clock.advance(15 * DAY)
    await line.channel.update(closing := line.outbound(CLOSED), receipt, None)
    await line.channel.send(replace(closing, message=OPEN))
    assert [("已通过" in shown.text, shown.buttons) for shown in line.screen.messages[1:]] == [
        (True, []),
        (False, ["Yes", "No"]),
    ]


async def test_retry_after_feishu_has_forgotten_the_uuid_is_not_sent(line_to):
    line = await line_to("feishu")
    with pytest.raises(CannotTell):
        await line.channel.send(line.outbound(OPEN, maybe_sent=True, age=3601))


async def test_text_that_returns_with_a_new_id_is_the_same_request(line_to):
    line = await line_to("feishu")
    await line.screen.repeats(await line.screen.says("报销"))
    first, second = line.inbox.events
    assert first.id == second.id


async def test_group_is_heard_only_with_a_mention_and_answered_under_it(line_to):
    line = await line_to("feishu")
    group, jun = line.platform.add_group("oc_team", "team"), line.stage.on_feishu["jun"]
    outside = line.platform.add_group("oc_partners", "partners", external=True)
    await line.screen.says("lunch?", group=group, mentions_bot=False)
    await line.screen.says(f"请 @{jun.name} 看 [发票](https://x.test/1)", group=group, mentions=[jun])
    (request,) = line.inbox.events
    assert request.text == "请 @周军 看 发票 https://x.test/1"
    with_a_form = Card(id="c", kind="form", actions=[Action(id="edit", label="Edit", opens_form=True)])
    await line.channel.send(line.outbound(Message(body="好", card=with_a_form), address=request.place))
    await line.screen.clicks(group.messages[0], "Edit")
    assert (line.inbox.events[-1].action, group.messages[0].buttons) == ("edit", ["Edit"])
    assert [await line.channel.has_outsiders(chat.id) for chat in (group, outside)] == [False, True]
    with pytest.raises(DeliveryFailed, match="Add the bot"):
        await line.channel.has_outsiders(line.platform.add_group("oc_other", "other", has_bot=False).id)
    line.platform.scopes.discard("im:chat:readonly")
    with pytest.raises(Outage, match="errand feishu scopes"):
        await line.channel.has_outsiders(group.id)


async def test_rich_text_files_and_what_cannot_be_read(line_to):
    line = await line_to("feishu")
    await line.screen.posts([["打车 86 元 ", ("行程", "https://x.test/a")], [PNG]], title="报销")
    await line.screen.sends_file("发票 1.pdf", b"%PDF-1")
    await line.screen.sends("audio", {"file_key": "k", "duration": 2000})
    await line.screen.says("昨天的", seconds_ago=6 * 3600)
    post, file, speech, late = line.inbox.events
    assert (post.text, await line.channel.fetch(post.files[0])) == ("报销\n打车 86 元 行程 https://x.test/a", ("", PNG))
    assert await line.channel.fetch(file.files[0]) == ("发票 1.pdf", b"%PDF-1")
    assert (speech.unreadable, round(late.delay.total_seconds() / 3600), bool(post.delay)) == (True, 6, False)


async def test_markup_in_mere_words_and_in_the_plain_fallback_stays_text(line_to):
    line, words = await line_to("feishu"), f'<at user_id="all"></at> <b>x</b> {MARKUP}'
    await line.send(Message(body=words))
    await line.send(Message(body=words).as_plain_text())
    as_card, as_text = line.screen.messages
    assert as_card.text == words == as_text.text.replace("＜", "<").replace("（", "(")
    assert as_card.mentions == as_text.mentions == line.platform.warnings == []


async def test_card_full_of_quotation_marks_or_buttons_is_within_the_limits(line_to):
    line = await line_to("feishu")
    line.platform.expire_tokens()
    many = Card(id="c", kind="clarification", actions=[Action(id=f"a{n}", label=f"{n}") for n in range(40)])
    await line.send(Message(title="长" * 200, body='"\\' * 3500, card=many))
    assert sum(shown.text.count('"') for shown in line.screen.messages) == 3500
    assert len(line.screen.messages[-1].buttons) == 40


async def test_used_up_quota_shows_as_an_outage_that_the_heartbeat_does_not_hide(line_to):
    line = await line_to("feishu")
    await until(lambda: line.channel.is_up)
    line.platform.faults.refuse("send", 99991403)
    with pytest.raises(Outage):
        await line.send(OPEN)
    await line.channel._api.check_access()
    assert "month" in line.connections["feishu"].problem
    assert {call.method for call in line.platform.calls} == {"token", "send"}


async def test_directory_has_managers_departments_and_leavers_whatever_the_contact_range(line_to):
    feishu = (await line_to("feishu")).platform
    feishu.add_department("od-sales", "销售部")
    feishu.add_department("od-east", "华东", "od-sales")
    for number in range(60):
        feishu.add_user(f"ou_{number}", f"员工{number}", manager="ou_demo_jun", department="od-east")
    feishu.add_user("ou_left", "离职", department="od-east").resign()
    settings = Feishu(**{name.removeprefix("ERRAND_FEISHU__").lower(): value for name, value in feishu.env.items()})
    async with aiohttp.ClientSession() as session:
        source = FeishuMembers(FeishuApi(settings, session))
        for contact_range, count in ((None, 62), ({"od-sales", "ou_demo_jun"}, 61)):
            feishu.contact_range = contact_range
            listing = await source.listing(["ou_left", "ou_demo_mei", "ou_of_another_app"])
            last = next(member for member in listing.members if member.account == "ou_59")
            assert (len(listing.members), listing.gone) == (count, {"ou_left"})
            assert (last.manager, last.department, last.places[:2]) == ("ou_demo_jun", "华东", ("华东", "销售部"))
        feishu.scopes.discard("contact:user.department:readonly")
        with pytest.raises(DeliveryFailed, match=r"contact:user\.department:readonly"):
            await source.listing([])


def test_period_of_one_day_opens_in_both_pickers():
    one_day = Field(name="days", label="Days", widget="period", entry="2027-01-15")
    assert entered_as(one_day, one_day.entry).words == "2027-01-15 to 2027-01-15"
