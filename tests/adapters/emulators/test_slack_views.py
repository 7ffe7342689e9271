import pytest
from aiohttp import web
from slack_sdk.errors import SlackApiError

from adapters.emulators import NoSuchButton
from adapters.slack.emulator import FormRefused


def plain(text):
    return {"type": "plain_text", "text": text}


def field(label, optional=False, **element):
    element = {"type": "plain_text_input", "action_id": "text", **element}
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "optional": optional, "element": element}


def modal_view(**changes):
    view = {"type": "modal", "title": plain("Reject"), "submit": plain("Send"), "private_metadata": "req7"}
    view |= {"blocks": [field("Why", max_length=20), field("Note", optional=True)], **changes}
    return {key: value for key, value in view.items() if value is not None}


BUTTONS = {"type": "actions", "elements": [{"type": "button", "text": plain("Reject"), "value": "req7"}]}


@pytest.fixture
def tom(slack):
    return slack.user("UTOM")


@pytest.fixture
async def trigger(tom, client):
    await client.chat_postMessage(channel="UTOM", text="Claim", blocks=[BUTTONS])
    return (await tom.clicks(await tom.next_card(), "Reject")).payload["trigger_id"]


@pytest.fixture
async def modal(tom, client, trigger):
    await client.views_open(trigger_id=trigger, view=modal_view())
    return await tom.next_modal()


def answer_with(bot, **response):
    async def answer(request):
        return web.json_response(**response)

    bot.answer = answer


async def test_submission_carries_the_answers_and_closes_the_modal(tom, modal):
    assert (modal.title, modal.fields, tom.open_modal) == ("Reject", [("Why", ""), ("Note", "")], modal)
    payload = (await tom.submits(modal, {"Why": "R&D <pays>"})).payload
    assert (payload["type"], payload["view"]["private_metadata"]) == ("view_submission", "req7")
    assert payload["view"]["state"]["values"] == {
        "why": {"text": {"type": "plain_text_input", "value": "R&D <pays>"}},
        "note": {"text": {"type": "plain_text_input", "value": None}},
    }
    assert (payload.keys() & {"channel", "message"}, tom.open_modal) == (set(), None)
    with pytest.raises(FormRefused, match="not open"):
        await tom.submits(modal, {"Why": "again"})


@pytest.mark.parametrize(
    ("answers", "complaint"),
    [({"Why": ""}, "required"), ({"Why": "x" * 21}, "to 20"), ({"How": "x"}, "No input"), ("x", "by label")],
)
async def test_client_refuses_a_bad_form_without_telling_the_bot(tom, modal, bot, answers, complaint):
    bot.requests.clear()
    with pytest.raises(FormRefused, match=complaint):
        await tom.submits(modal, answers)
    assert (bot.requests, tom.open_modal) == ([], modal)


async def test_errors_keep_the_modal_open_and_replace_earlier_ones(tom, modal, bot):
    for error in ("Say more", "Still too short"):
        answer_with(bot, data={"response_action": "errors", "errors": {"why": error}})
        await tom.submits(modal, {"Why": "no"})
        assert tom.open_modal.notes == [error]


@pytest.mark.parametrize(
    ("response", "refusals"),
    [({"status": 500}, 0), ({"text": "OK"}, 1), ({"data": {"response_action": "errors", "errors": {"text": "x"}}}, 1)],
)
async def test_bad_answer_leaves_the_modal_open(slack, tom, modal, bot, response, refusals):
    answer_with(bot, **response)
    await tom.submits(modal, {"Why": "no"})
    assert (tom.open_modal.notes, len(slack.refusals)) == (["The app did not answer properly. Try again."], refusals)


async def test_answer_can_replace_the_modal(tom, modal, bot):
    answer_with(bot, data={"response_action": "update", "view": modal_view(title=plain("Sent"), blocks=[])})
    await tom.submits(modal, {"Why": "no"})
    assert (tom.open_modal, modal.text) == (modal, "Sent")


async def test_trigger_works_once(client, trigger, modal):
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await client.views_open(trigger_id=trigger, view=modal_view())
    with pytest.raises(SlackApiError, match="invalid_trigger_id"):
        await client.views_open(trigger_id="1.2.abc", view=modal_view())


async def test_trigger_lasts_three_seconds(slack, client, trigger):
    slack.clock.advance(3)
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await client.views_open(trigger_id=trigger, view=modal_view())


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"type": "home"}, "/view/type"),
        ({"title": None}, "/view/title"),
        ({"title": plain("x" * 25)}, "/view/title/text"),
        ({"submit": None}, "/view/submit"),
        ({"close": plain("x" * 25)}, "/view/close/text"),
        ({"private_metadata": "x" * 3001}, "/view/private_metadata"),
        ({"blocks": [{"type": "divider"}] * 101}, "/view/blocks"),
        ({"blocks": [field("Why", max_length=3001)]}, "/view/blocks/0/element/max_length"),
        ({"blocks": [field("Why", placeholder=plain("x" * 151))]}, "/view/blocks/0/element/placeholder/text"),
    ],
)
async def test_invalid_modal_is_refused_with_a_pointer(slack, tom, client, trigger, changes, pointer):
    with pytest.raises(SlackApiError, match="invalid_arguments"):
        await client.views_open(trigger_id=trigger, view=modal_view(**changes))
    assert slack.refusals[0].endswith(f"[json-pointer:{pointer}]")
    assert tom.open_modal is None


async def test_home_is_updated_in_place_and_its_clicks_name_no_message(slack, tom, client):
    event = (await tom.opens_home()).payload["event"]
    assert (event["type"], event["tab"], event["user"], tom.home) == ("app_home_opened", "home", "UTOM", None)
    await client.views_publish(user_id="UTOM", view={"type": "home", "blocks": []})
    home = tom.home
    await client.views_publish(user_id="UTOM", view={"type": "home", "blocks": [BUTTONS]})
    assert (tom.home, home.buttons, tom.messages) == (home, ["Reject"], [])
    payload = (await tom.clicks(home, "Reject")).payload
    assert (payload["view"]["type"], payload["actions"][0]["value"]) == ("home", "req7")
    assert payload.keys() & {"channel", "message"} == set()
    with pytest.raises(NoSuchButton):
        await slack.user("UOLIVER").clicks(home, "Reject")


async def test_home_refuses_a_title_too_many_blocks_and_an_old_hash(client):
    home = {"type": "home", "blocks": [{"type": "divider"}] * 100}
    old_hash = (await client.views_publish(user_id="UTOM", view=home))["view"]["hash"]
    await client.views_publish(user_id="UTOM", view=home, hash=old_hash)
    with pytest.raises(SlackApiError, match="hash_conflict"):
        await client.views_publish(user_id="UTOM", view=home, hash=old_hash)
    for change in ({"title": plain("Home")}, {"blocks": [{"type": "divider"}] * 101}):
        with pytest.raises(SlackApiError, match="invalid_arguments"):
            await client.views_publish(user_id="UTOM", view=home | change)


def option(value, label="A"):
    return {"text": plain(label), "value": value}


def picker(kind, **element):
    return field("Pick") | {"element": {"type": kind, "action_id": "pick", **element}}


async def test_pickers_are_held_to_slacks_limits_and_formats(slack, client, trigger):
    for block, pointer in [
        (picker("datepicker", initial_date="2027-02-30"), "initial_date"),
        (picker("timepicker", initial_time="24:00"), "initial_time"),
        (picker("timepicker", timezone="Mars/Olympus"), "timezone"),
        (picker("number_input"), "is_decimal_allowed"),
        (picker("number_input", is_decimal_allowed=False, initial_value="1.5"), "initial_value"),
        (picker("static_select", options=[]), "options"),
        (picker("static_select", options=[option(str(n)) for n in range(101)]), "options"),
        (picker("static_select", options=[option("a", "x" * 76)]), "options/0/text/text"),
        (picker("static_select", options=[option("a")], initial_option=option("a", "B")), "initial_option"),
        (picker("checkboxes", options=[option(str(n)) for n in range(11)]), "options"),
        (picker("multi_external_select", initial_options=[]), "initial_options"),
        (picker("file_input", max_files=11), "max_files"),
    ]:
        with pytest.raises(SlackApiError, match="invalid_arguments"):
            await client.views_open(trigger_id=trigger, view=modal_view(blocks=[block]))
        assert slack.refusals[-1].endswith(f"/view/blocks/0/element/{pointer}]")


async def test_update_keeps_what_was_typed_under_the_same_ids_and_refuses_an_old_hash(tom, client, modal):
    await tom.fills(modal, {"Why": "typed"})
    seen, view = (
        tom.modal_view["hash"],
        modal_view(blocks=[field(name, initial_value="new") for name in ("Why", "How")]),
    )
    await client.views_update(view_id=modal.id, hash=seen, view=view)
    assert modal.fields == [("Why", "typed"), ("How", "new")]
    with pytest.raises(SlackApiError, match="hash_conflict"):
        await client.views_update(view_id=modal.id, hash=seen, view=view)
