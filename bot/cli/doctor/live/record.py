"""The record of a live check's traffic, which is safe to send to strangers.

Nothing is copied into it but the names of API methods and of JSON keys, the types of values, and the platform's codes.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import aiohttp

from engine.contracts.request import Click

FORMAT = 1
# What a programmer would call something. An id or a token has digits, starts with a capital, or is longer.
_NAME = re.compile(r"v\d|(?=.{1,30}$)[a-z]+([._][a-z]+([A-Z]+[a-z]+)*)*")
_CODE_KEYS = ("code", "errcode", "error")


class Record:
    def __init__(self) -> None:
        # By messenger.
        self._traffic: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._callbacks: dict[str, bool] = {}

    def as_json(self) -> str:
        messengers = {name: {"callbacks": way, "traffic": self._traffic[name]} for name, way in self._callbacks.items()}
        return json.dumps({"format": FORMAT, "messengers": messengers}, indent=1) + "\n"

    def begin(self, messenger: str, *, has_callbacks: bool) -> None:
        self._callbacks[messenger] = has_callbacks

    def click(self, click: Click, kind: str) -> None:
        values = _shape(click.values)
        self._add(click.channel, event=f"{kind} {_name(click.action)}", values=values, token=bool(click.update_token))

    def file(self, channel: str, *, is_named: bool, is_whole: bool) -> None:
        self._add(channel, event="file", named=is_named, whole=is_whole)

    def note(self, channel: str, outcome: str) -> None:
        self._add(channel, note=_name(outcome))

    def trace(self, messenger: str, api_urls: Sequence[str]) -> aiohttp.TraceConfig:
        """For the session of one messenger's adapter."""

        async def on_sent(_: object, call: SimpleNamespace, sent: aiohttp.TraceRequestChunkSentParams) -> None:
            call.body = getattr(call, "body", b"") + bytes(sent.chunk)

        async def on_end(_: object, call: SimpleNamespace, end: aiohttp.TraceRequestEndParams) -> None:
            url = str(end.url.with_query(None))
            api = next((api for api in api_urls if url.startswith(api)), None)
            # A file's address may be its only protection, and may hold its name.
            path = "/".join(map(_name, url.removeprefix(api).split("/"))) if api else "*"
            call.is_of_the_api = api is not None
            call.entry = {"call": f"{end.method} {path}", "status": end.response.status}
            call.entry["sent"] = _shape(_parsed(getattr(call, "body", b""))) if api else None
            self._traffic[messenger].append(call.entry)

        async def on_read(_: object, call: SimpleNamespace, read: aiohttp.TraceResponseChunkReceivedParams) -> None:
            if call.is_of_the_api and (answer := _parsed(read.chunk)):
                code = next((answer[key] for key in _CODE_KEYS if key in answer), 0)
                call.entry |= {"code": code if isinstance(code, int) else _name(code), "answer": _shape(answer)}

        trace = aiohttp.TraceConfig()
        trace.on_request_chunk_sent.append(on_sent)
        trace.on_request_end.append(on_end)
        trace.on_response_chunk_received.append(on_read)
        return trace

    def _add(self, channel: str, **entry: object) -> None:
        messenger = next(name for name in self._callbacks if f"{channel}_".startswith(f"{name}_"))
        self._traffic[messenger].append(entry)


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _name(word: object) -> str:
    return word if isinstance(word, str) and _NAME.fullmatch(word) else "*"


def _shape(value: object) -> object:
    if isinstance(value, dict):
        return {_name(key): _shape(item) for key, item in value.items()}
    return list(map(_shape, value)) if isinstance(value, list) else type(value).__name__
