import base64
import hashlib

import pytest
from yarl import URL

from adapters.emulators import FeishuEmulator, ShownFile
from adapters.emulators.limits import DAY, HOUR, MINUTE
from adapters.feishu.emulator.sign_in import USER_AGENT
from tests.support.feishu_client import APPROVE, SUBMIT, FeishuClient, card, form, plain, words

INPUT = {"tag": "input", "name": "reason"}
MENU = {"tag": "select_static", "name": "kind", "options": [{"text": plain("Taxi"), "value": "taxi"}]}


def nested(depth):
    return {"tag": "column_set", "columns": [{"tag": "column", "elements": [nested(depth - 1)]}]} if depth else APPROVE


async def test_a_token_is_reused_then_overlaps_with_the_next_and_then_expires(feishu, lark):
    first = lark.token
    assert (await lark.log_in())["tenant_access_token"] == first
    feishu.clock.advance(91 * MINUTE)
    assert (await lark.log_in())["tenant_access_token"] != first
    lark.token = first
    assert (await lark.call("GET", "bot/v3/info"))["bot"]["open_id"] == feishu.bot_open_id
    feishu.clock.advance(30 * MINUTE)
    assert (await lark.call("GET", "bot/v3/info"))["code"] == 99991663
    assert (await lark.log_in(app_secret="wrong"))["code"] == 10015
    assert (await lark.call("GET", "bot/v3/info"))["code"] == 99991661
    assert feishu.app_secret not in str(feishu.calls)


async def test_a_message_that_feishu_would_refuse_is_never_shown(feishu, lark):
    feishu.add_group("oc_other", "Other", has_bot=False)
    feishu.user("ou_jun").resign()
    for receiver, code in {"ou_nobody": 99992361, "mei": 230034, "oc_other": 230002, "ou_jun": 230013}.items():
        assert (await lark.send("text", {"text": "hi"}, receiver))["code"] == code
    assert (await lark.send("text", {}, content={"text": "not a string"}))["code"] == 230001
    assert (await lark.send("text", {"text": "hi"}, uuid="u" * 51))["code"] == 99992402
    assert (await lark.send("text", {"text": "长" * 52_000}))["code"] == 230025
    assert (await lark.send("interactive", card(words('"' * 8000))))["code"] == 230025
    assert (await lark.send("image", {"image_key": "img_unknown"}))["code"] == 230001
    feishu.scopes.remove("im:message:send_as_bot")
    assert (await lark.send("text", {"text": "hi"}))["code"] == 99991672
    assert feishu.user("ou_mei").messages == []


async def test_one_fault_loses_the_whole_card(lark):
    faulty = {
        "unsupported tag action": card({"tag": "action", "actions": [APPROVE]}),
        "unknown property colour": card(APPROVE | {"colour": "red"}),
        "unknown property label": card(form(MENU | {"label": plain("Kind")})),
        "update_multi": card() | {"config": {"update_multi": False}},
        "exceeds the limit": card(*[words("x")] * 101),
        "5 deep": card(nested(6)),
        "only columns": card({"tag": "column_set", "columns": [APPROVE]}),
        "only at the root": card(form(form(INPUT))),
        "no submit button": card({"tag": "form", "name": "f", "elements": [INPUT]}),
        "needs a name": card(form({"tag": "input"})),
        "needs form_action_type": card(form(APPROVE | {"name": "yes"})),
        "only in a form": card(SUBMIT),
        "duplicated": card(form(INPUT, INPUT)),
        "max_length": card(form(INPUT | {"max_length": 1001})),
        "default_value": card(form(INPUT | {"default_value": "x" * 1001})),
        "placeholder": card(form({"tag": "date_picker", "name": "day"})),
        "initial_time": card(form({"tag": "picker_time", "name": "at", "initial_time": "18:30:00"})),
        "among its options": card(form(MENU | {"initial_option": "bus"})),
        "100290": card({"tag": "select_person", "options": [{"value": "ou_nobody"}]}),
        "behaviors.value": card(APPROVE | {"behaviors": [{"type": "callback", "value": "yes"}]}),
    }
    for reason, content in faulty.items():
        answer = await lark.send("interactive", content)
        assert (answer["code"], reason in answer["msg"]) == (230099, True), answer
    for content in (card(*[words("x")] * 100), card(nested(5), form(INPUT, MENU))):
        assert (await lark.send("interactive", content))["code"] == 0


async def test_text_is_markup_and_plain_text_is_not(feishu, lark):
    markup = '<at user_id="all"></at> <b>pay</b> [here](http://127.0.0.1/)'
    await lark.send("interactive", card(words(markup), words("small", text_size="notation")))
    assert feishu.warnings == []
    await lark.send("text", {"text": markup})
    safe, text = feishu.user("ou_mei").messages
    assert (safe.body, safe.notes, safe.mentions) == (markup, ["small"], [])
    assert (text.body, text.mentions, len(feishu.warnings)) == ("@all pay here", ["@all"], 2)


async def test_a_uuid_holds_for_an_hour(feishu, lark):
    first, second = [(await lark.send("text", {"text": "hi"}, uuid="u"))["data"]["message_id"] for _ in range(2)]
    assert first == second
    feishu.clock.advance(HOUR)
    await lark.send("text", {"text": "hi"}, uuid="u")
    assert len(feishu.user("ou_mei").messages) == 2


async def test_a_chat_takes_five_messages_a_second(http, monkeypatch):
    async with FeishuEmulator() as feishu:
        monkeypatch.setattr(feishu.clock, "now", lambda: 0)
        feishu.add_user("ou_mei", "Mei")
        lark = FeishuClient(feishu, http)
        await lark.log_in()
        codes = [(await lark.send("text", {"text": "hi"}))["code"] for _ in range(51)]
        assert codes == [0] * 5 + [230020] * 45 + [99991400]


async def test_only_a_card_is_patched_and_only_for_fourteen_days(feishu, lark):
    text, shown = await lark.shown("text", {"text": "hi"}), await lark.shown("interactive", card(APPROVE))
    assert (await lark.patch(text, card()))["code"] == 230001
    edit = {"msg_type": "text", "content": '{"text": "bye"}'}
    assert (await lark.call("PUT", f"im/v1/messages/{shown.id}", json=edit))["code"] == 230001
    codes = [(await lark.call("PUT", f"im/v1/messages/{text.id}", json=edit))["code"] for _ in range(21)]
    assert (codes, text.body) == ([0] * 20 + [230072], "bye")
    await lark.patch(shown, card(words("Approved")))
    feishu.clock.advance(14 * DAY + 1)
    await lark.log_in()
    assert (await lark.patch(shown, card(words("Late"))))["code"] == 230031
    assert shown.text == "Approved"


async def test_files_are_judged_by_their_bytes_and_belong_to_their_message(feishu, lark, png):
    for data, code in ((b"", 234010), (b"words", 234011), (png + bytes(10 * 1024 * 1024), 234006)):
        assert (await lark.upload("image", data, image_type="message"))["code"] == code
    uploaded = await lark.upload("file", b"a,b", file_type="stream", file_name="报表.csv")
    assert (await lark.shown("file", uploaded["data"])).files == [ShownFile("报表.csv", b"a,b", is_image=False)]
    message = (await feishu.user("ou_mei").sends_image(png)).payload["event"]["message"]
    path = f"im/v1/messages/{message['message_id']}/resources/{uploaded['data']['file_key']}?type=file"
    assert (await lark.call("GET", path))["code"] == 234003


async def test_the_directory_shows_only_what_the_range_and_the_scopes_allow(feishu, lark):
    feishu.add_department("od-sales", "Sales")
    feishu.add_department("od-east", "East", "od-sales")
    feishu.add_user("ou_tom", "Tom", manager="ou_mei", department="od-east")
    feishu.add_user("ou_ann", "Ann", department="od-east").resign()
    feishu.contact_range = {"od-sales", "ou_jun"}
    members = "users/find_by_department?department_id="
    refused = {"departments/0/children": 40004, "users/ou_mei": 41050, f"{members}od-east&page_size=51": 99992402}
    for path, code in refused.items():
        assert (await lark.call("GET", f"contact/v3/{path}"))["code"] == code

    async def data(path):
        return (await lark.call("GET", f"contact/v3/{path}"))["data"]

    assert await data("scopes") == {"has_more": False, "user_ids": ["ou_jun"], "department_ids": ["od-sales"]}
    assert await data(f"{members}od-sales") == {"has_more": False}
    assert [user["leader_user_id"] for user in (await data(f"{members}od-east"))["items"]] == ["ou_mei"]
    assert (await data("users/ou_ann"))["user"]["status"]["is_resigned"]
    feishu.scopes -= {"contact:user.department:readonly", "contact:user.employee:readonly"}
    assert (await data("users/ou_tom"))["user"].keys() == {"open_id", "union_id", "name", "en_name", "email"}


async def test_a_sign_in_code_works_once_for_five_minutes_with_its_verifier(feishu, lark, http):
    back, verifier = "http://127.0.0.1/back", "v" * 43
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    client = {"client_id": feishu.app_id, "redirect_uri": back}
    feishu.signed_in = feishu.user("ou_mei")

    async def authorize():
        query = client | {"response_type": "code", "code_challenge": challenge, "code_challenge_method": "S256"}
        url, headers = f"{feishu.api_url}authen/v1/authorize", {"User-Agent": USER_AGENT}
        async with http.get(url, params=query, headers=headers, allow_redirects=False) as response:
            return URL(response.headers.get("Location", "")).query.get("code")

    async def exchange(code, **changes):
        body = {"grant_type": "authorization_code", "client_secret": feishu.app_secret, "code_verifier": verifier}
        return await lark.call("POST", "authen/v2/oauth/token", json=client | body | {"code": code} | changes)

    assert await authorize() is None
    feishu.redirect_uris.append(back)
    assert (await exchange("unknown"))["code"] == 20003
    assert (await exchange(await authorize(), code_verifier="w" * 43))["code"] == 20049
    assert (await exchange(await authorize(), redirect_uri=f"{back}/other"))["code"] == 20071
    old = await authorize()
    feishu.clock.advance(5 * MINUTE)
    assert (await exchange(old))["code"] == 20004
    assert (await lark.call("GET", "authen/v1/user_info"))["code"] == 20005
    code = await authorize()
    lark.token = (await exchange(code))["access_token"]
    assert (await exchange(code))["code"] == 20065
    assert (await lark.call("GET", "authen/v1/user_info"))["data"]["open_id"] == "ou_mei"
    feishu.signed_in.freeze()
    assert (await lark.call("GET", "authen/v1/user_info"))["code"] == 20022


@pytest.mark.parametrize(("fault", "code"), [("rate_limited", 99991400), ("busy", 2200)])
async def test_an_injected_fault_has_feishus_code(feishu, lark, fault, code):
    feishu.faults.inject("send", fault)
    assert [(await lark.send("text", {"text": "hi"}))["code"] for _ in range(2)] == [code, 0]
