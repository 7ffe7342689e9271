"""A message that someone wrote, as a request."""

import json
import re
import time
from collections.abc import Iterator
from datetime import timedelta
from hashlib import sha256

from adapters.feishu.api import Json
from config.people import Directory
from engine.contracts.base import storable
from engine.contracts.request import RemoteFile, Request

# Feishu sends a missed event again after 15 s, 5 min, 1 h and 6 h. A smaller gap may be between the two clocks.
_LATE_SECONDS = 10
_MENTION = re.compile(r"@_user_\d+|@_all")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\(((?:https?://|mailto:)[^\s()]+)\)")


def is_in_a_group(event: Json) -> bool:
    return bool(event["message"]["chat_type"] != "p2p")


def request_of(event: Json, directory: Directory, bot_id: str) -> Request | None:
    """None for what is not addressed to the bot by a person."""
    message, account = event["message"], event["sender"]["sender_id"].get("open_id")
    mentions = {mention["key"]: _name_of(mention, directory, bot_id) for mention in message.get("mentions") or []}
    if event["sender"].get("sender_type") != "user" or (is_in_a_group(event) and "" not in mentions.values()):
        return None
    pieces = list(_pieces(message))
    files = [piece for piece in pieces if isinstance(piece, RemoteFile)]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    text = _MENTION.sub(lambda key: mentions.get(key[0], key[0].replace("_all", "all")), text)
    # A message can come again with a new id, so it is known by all the rest.
    identity = [account, message["chat_id"], message["create_time"], message["content"]]
    delay = time.time() - int(message["create_time"]) / 1000
    return Request(
        id=f"feishu:{sha256(json.dumps(identity).encode()).hexdigest()}",
        channel="feishu",
        account=account,
        text=storable(text.strip()),
        files=files,
        unreadable=not pieces,
        # In a thread, every message answers the first.
        has_unread_quote=bool(message.get("parent_id") and not message.get("thread_id")),
        place=f"{message['chat_id']} {message['message_id']}" if is_in_a_group(event) else None,
        delay=timedelta(seconds=delay if delay >= _LATE_SECONDS else 0),
    )


def _name_of(mention: Json, directory: Directory, bot_id: str) -> str:
    """Empty for the bot."""
    account = mention["id"].get("open_id") or ""
    person = directory.with_account("feishu", account)
    return "" if bot_id and account == bot_id else f"@{person.name if person else mention['name']}"


def _pieces(message: Json) -> Iterator[str | RemoteFile]:
    def remote(kind: str, key: str, name: str = "") -> RemoteFile:
        locator = {"message_id": message["message_id"], "key": key, "type": kind}
        return RemoteFile(name=storable(name), locator=locator)

    kind = message["message_type"]
    content = json.loads(message["content"]) if kind in ("text", "post", "image", "file") else {}
    if kind == "text":
        yield _LINK.sub(lambda link: _link(link[1], link[2]), content["text"])
    elif kind == "image":
        yield remote("image", content["image_key"])
    elif kind == "file":
        yield remote("file", content["file_key"], content.get("file_name") or "")
    elif kind == "post":
        yield content.get("title") or ""
        for line in content["content"]:
            yield "\n"
            for part in line:
                if part["tag"] == "img":
                    yield remote("image", part["image_key"])
                elif part["tag"] == "media":
                    yield remote("file", part["file_key"], part.get("file_name") or "")
                elif part["tag"] == "a":
                    yield _link(part.get("text") or "", part.get("href") or "")
                else:
                    yield part["user_id"] if part["tag"] == "at" else part.get("text") or ""


def _link(words: str, url: str) -> str:
    """An address that was typed out comes as a link to itself."""
    return words if words and url.rstrip("/").endswith(words.rstrip("/")) else f"{words} {url}".strip()
