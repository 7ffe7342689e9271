"""A small bot made only of Feishu's official SDK. It runs in the SDK's own environment, so it imports nothing of ours.

Its argument is the emulator's settings as JSON. With an Encrypt Key it prints its callback address and takes HTTP, and
without one it opens the long connection.
"""

import io
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import lark_oapi as lark
from lark_oapi.api.contact import v3 as contact
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

SETTINGS = {name.removeprefix("ERRAND_FEISHU__"): value for name, value in json.loads(sys.argv[1]).items()}
DOMAIN = SETTINGS["API_URL"].removesuffix("/open-apis/")
assert DOMAIN.startswith("http://127.0.0.1:")
client = lark.Client.builder().app_id(SETTINGS["APP_ID"]).app_secret(SETTINGS["APP_SECRET"]).domain(DOMAIN).build()


def built(model, body=None, **fields):
    builder = model.builder()
    for name, value in (fields | ({"request_body": body} if body else {})).items():
        getattr(builder, name)(value)
    return builder.build()


def plain(text):
    return {"tag": "plain_text", "content": text}


def card(*elements):
    return {"schema": "2.0", "config": {"update_multi": True}, "body": {"elements": list(elements)}}


def words(text):
    return {"tag": "div", "text": plain(text)}


APPROVE = {"tag": "button", "text": plain("Approve"), "behaviors": [{"type": "callback", "value": {"do": "yes"}}]}
REJECT = {"tag": "button", "text": plain("Reject"), "name": "no", "form_action_type": "submit"}
FORM = {"tag": "form", "name": "f", "elements": [{"tag": "input", "name": "reason", "label": plain("Why")}, REJECT]}


def send(open_id, kind, content):
    body = built(im.CreateMessageRequestBody, receive_id=open_id, msg_type=kind, content=json.dumps(content))
    return client.im.v1.message.create(built(im.CreateMessageRequest, body, receive_id_type="open_id"))


def reply(message, said):
    body = built(im.ReplyMessageRequestBody, msg_type="text", content=json.dumps({"text": json.dumps(said)}))
    client.im.v1.message.reply(built(im.ReplyMessageRequest, body, message_id=message.message_id))


def send_back(open_id, message):
    kind = message.message_type
    key = json.loads(message.content)[f"{kind}_key"]
    request = built(im.GetMessageResourceRequest, message_id=message.message_id, file_key=key, type=kind)
    download = client.im.v1.message_resource.get(request)
    data = io.BytesIO(download.file.read())
    if kind == "image":
        body = built(im.CreateImageRequestBody, image_type="message", image=data)
        send(open_id, kind, {"image_key": client.im.v1.image.create(built(im.CreateImageRequest, body)).data.image_key})
    else:
        body = built(im.CreateFileRequestBody, file_type="stream", file_name=download.file_name, file=data)
        send(open_id, kind, {"file_key": client.im.v1.file.create(built(im.CreateFileRequest, body)).data.file_key})


def directory(open_id):
    api = client.contact.v3
    user = api.user.get(built(contact.GetUserRequest, user_id=open_id)).data.user
    below = api.department.children(built(contact.ChildrenDepartmentRequest, department_id="0", fetch_child=True))
    own = api.department.get(built(contact.GetDepartmentRequest, department_id=user.department_ids[0]))
    names, query = [], {"department_id": user.department_ids[0], "page_size": 1}
    while True:
        page = api.user.find_by_department(built(contact.FindByDepartmentUserRequest, **query)).data
        names += [member.name for member in page.items]
        if not page.has_more:
            break
        query["page_token"] = page.page_token
    return {
        "user": [user.name, user.email, user.leader_user_id, user.status.is_resigned, own.data.department.name],
        "departments": [department.name for department in below.data.items],
        "colleagues": names,
        "range": api.scope.list(built(contact.ListScopeRequest)).data.department_ids,
    }


def on_message(data):
    message, open_id = data.event.message, data.event.sender.sender_id.open_id
    match json.loads(message.content).get("text"):
        case None:
            send_back(open_id, message)
        case "card":
            sent = send(open_id, "interactive", card(words("Draft"))).data
            body = built(im.PatchMessageRequestBody, content=json.dumps(card(words("Taxi"), APPROVE, FORM)))
            client.im.v1.message.patch(built(im.PatchMessageRequest, body, message_id=sent.message_id))
        case "old card":
            reply(message, send(open_id, "interactive", card({"tag": "action", "actions": [APPROVE]})).code)
        case "directory":
            reply(message, directory(open_id))
        case "fail":
            raise RuntimeError("asked to fail")
        case text:
            chat = client.im.v1.chat.get(built(im.GetChatRequest, chat_id=message.chat_id)).data
            mentions = {mention.key: mention.id.open_id for mention in message.mentions}
            reply(message, {"text": text, "mentions": mentions, "chat": [chat.name, chat.chat_mode, chat.external]})


def on_click(data):
    action = data.event.action
    toast = {"type": "info", "content": json.dumps([data.event.operator.open_id, action.value, action.form_value])}
    closed = {"card": {"type": "raw", "data": card(words("Rejected"))}} if action.name == "no" else {}
    return P2CardActionTriggerResponse({"toast": toast, **closed})


dispatcher = (
    lark.EventDispatcherHandler.builder(SETTINGS.get("ENCRYPT_KEY", ""), SETTINGS.get("VERIFICATION_TOKEN", ""))
    .register_p2_im_message_receive_v1(on_message)
    .register_p2_card_action_trigger(on_click)
    .build()
)


class Callbacks(BaseHTTPRequestHandler):
    def do_POST(self):
        request = lark.RawRequest()
        request.uri, request.headers = self.path, dict(self.headers)
        request.body = self.rfile.read(int(self.headers["Content-Length"]))
        response = dispatcher.do(request)
        self.send_response(response.status_code)
        self.end_headers()
        self.wfile.write(response.content)


if "ENCRYPT_KEY" in SETTINGS:
    server = HTTPServer(("127.0.0.1", 0), Callbacks)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)
    server.serve_forever()
else:
    lark.ws.Client(SETTINGS["APP_ID"], SETTINGS["APP_SECRET"], event_handler=dispatcher, domain=DOMAIN).start()
