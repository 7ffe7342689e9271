"""Bare calls to the Feishu emulator, and pieces of cards, for the tests of the emulator itself."""

import io
import json

import aiohttp


def plain(text):
    return {"tag": "plain_text", "content": text}


def words(text, **look):
    return {"tag": "div", "text": plain(text) | look}


def card(*elements):
    return {"schema": "2.0", "config": {"update_multi": True}, "body": {"elements": list(elements)}}


def form(*controls):
    return {"tag": "form", "name": "f", "elements": [*controls, SUBMIT]}


APPROVE = {"tag": "button", "text": plain("Approve"), "behaviors": [{"type": "callback", "value": {"do": "yes"}}]}
SUBMIT = {"tag": "button", "text": plain("Submit"), "name": "go", "form_action_type": "submit"}


class FeishuClient:
    def __init__(self, feishu, http):
        self.feishu, self.http, self.token = feishu, http, None

    async def call(self, verb, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        async with self.http.request(verb, self.feishu.api_url + path, headers=headers, **options) as response:
            return await response.json()

    async def log_in(self, **changes):
        credentials = {"app_id": self.feishu.app_id, "app_secret": self.feishu.app_secret} | changes
        answer = await self.call("POST", "auth/v3/tenant_access_token/internal", json=credentials)
        self.token = answer.get("tenant_access_token")
        return answer

    async def send(self, kind, sent, receiver="ou_mei", **changes):
        body = {"receive_id": receiver, "msg_type": kind, "content": json.dumps(sent)} | changes
        id_type = "chat_id" if receiver.startswith("oc_") else "open_id"
        return await self.call("POST", f"im/v1/messages?receive_id_type={id_type}", json=body)

    async def shown(self, kind, content):
        answer = await self.send(kind, content)
        assert answer["code"] == 0, answer
        return self.feishu.user("ou_mei").messages[-1]

    async def patch(self, shown, content):
        return await self.call("PATCH", f"im/v1/messages/{shown.id}", json={"content": json.dumps(content)})

    async def upload(self, kind, data, **fields):
        body = aiohttp.FormData(fields)
        body.add_field(kind, io.BytesIO(data), filename="upload")
        return await self.call("POST", f"im/v1/{kind}s", data=body)
