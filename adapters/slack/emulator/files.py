"""Files: the bot's three-step upload with the processing that follows it, what people attach, and downloads."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.emulators.server import random_text
from adapters.slack.emulator import chat
from adapters.slack.emulator.access import Access
from adapters.slack.emulator.arguments import count_argument, text_argument
from adapters.slack.emulator.workspace import Channel, File, Message, Workspace

# A download is not a Web API method. This is its name in calls and faults.
DOWNLOAD = "download"
LOGIN_PAGE = "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to your workspace</body></html>"


class Uploads:
    def __init__(self, workspace: Workspace, origin: Callable[[], str], processing_seconds: float) -> None:
        self._workspace = workspace
        self._origin = origin
        self._processing_seconds = processing_seconds

    def get_upload_url(self, arguments: Json) -> Json:
        name, length = text_argument(arguments, "filename", required=True), count_argument(arguments, "length")
        file = self._new_file(name, length)
        return {"file_id": file.id, "upload_url": f"{self._origin()}/upload/v1/{file.id}"}

    def attach(self, name: str, data: bytes, message: Message | None = None) -> File:
        file = self._new_file(name, len(data))
        file.title, file.data, file.shares = name, data, [message] if message else []
        file.is_completed = file.is_processed = True
        return file

    def receive(self, file_id: str, data: bytes) -> None:
        file = self._workspace.files.get(file_id)
        if file is None or file.is_completed:
            raise Refused("upload_failed", f"{file_id} is unknown or already complete")
        # Whether Slack checks the announced length is unconfirmed, so it is checked.
        if len(data) != file.length:
            raise Refused("upload_failed", f"{len(data)} bytes arrived for an announced length of {file.length}")
        file.data = data

    def complete(self, arguments: Json) -> Json:
        entries = arguments.get("files")
        if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
            raise Refused("invalid_arguments", "files must be a JSON array of objects")
        if arguments.get("blocks"):
            raise Refused("invalid_arguments", "the emulator takes an initial_comment, not blocks")
        if "channels" in arguments:
            raise Refused("invalid_arguments", "the emulator shares to one channel_id, not to channels")
        files = [self._file(entry.get("id")) for entry in entries]
        for file in files:
            if file.data is None or file.is_completed:
                raise Refused("file_not_found", f"{file.id} has no bytes yet, or was completed before")
        channel = self._workspace.writable_channel(arguments["channel_id"]) if arguments.get("channel_id") else None
        parts = (
            {"text": text_argument(arguments, "initial_comment")} | chat.thread_of(channel, arguments)
            if channel
            else {}
        )
        for file, entry in zip(files, entries, strict=True):
            file.is_completed = True
            file.title = str(entry.get("title") or file.name)
        # Until then the file cannot go in an image block, and later messages overtake it.
        asyncio.get_running_loop().call_later(self._processing_seconds, self._process, files, channel, parts, arguments)
        return {"files": [{"id": file.id, "title": file.title} for file in files]}

    def info(self, arguments: Json) -> Json:
        file = self._file(arguments.get("file"))
        if not file.is_completed:
            raise Refused("file_not_found", f"the upload of {file.id} was not completed")
        shares: Json = {}
        for message in file.shares:
            visibility = "public" if message.channel.event_type == "channel" else "private"
            place = {key: message.wire[key] for key in ("ts", "thread_ts") if key in message.wire}
            shares.setdefault(visibility, {})[message.channel.id] = [place]
        return {"file": {**describe(file), "shares": shares}}

    def _new_file(self, name: str, length: int) -> File:
        file_id = "F" + random_text(10)
        file = self._workspace.files[file_id] = File(file_id, name, length, f"{self._origin()}/files-pri/{file_id}")
        return file

    def _process(self, files: list[File], channel: Channel | None, parts: Json, raw: Json) -> None:
        for file in files:
            file.is_processed = True
        if channel is not None:
            message = chat.publish(self._workspace, channel, {**parts, "files": list(map(describe, files))}, raw)
            for file in files:
                file.shares.append(message)

    def _file(self, file_id: object) -> File:
        if not isinstance(file_id, str) or file_id not in self._workspace.files:
            raise Refused("file_not_found", f"no file has the id {file_id!r}")
        return self._workspace.files[file_id]


def describe(file: File) -> Json:
    return {
        "id": file.id,
        "name": file.name,
        "title": file.title,
        "size": file.length,
        "mimetype": file.mimetype if file.is_processed else "",
        "file_access": "visible",
        "url_private": file.url,
        "url_private_download": file.download_url,
    }


def describe_as_stub(file: File) -> Json:
    return {"id": file.id, "mode": "file_access", "file_access": "check_file_info"}


class Downloads:
    def __init__(self, workspace: Workspace, access: Access) -> None:
        self.broken = False
        self._workspace = workspace
        self._access = access

    async def read(self, request: web.Request) -> Json:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return {"file": request.match_info["file"], "token": token if scheme == "Bearer" else ""}

    def perform(self, arguments: Json) -> web.Response:
        if self.broken:
            return _login_page()
        try:
            self._access.check_token(arguments["token"])
            self._access.require("files:read")
        except Refused as refusal:
            self._workspace.ledger.refuse(DOWNLOAD, refusal)
            return _login_page()
        file = self._workspace.files.get(arguments["file"])
        if file is None or not file.is_completed:
            raise Refused("file_not_found", f"no file has the id {arguments['file']!r}")
        return web.Response(body=file.data, content_type=file.mimetype, headers={"Content-Disposition": "attachment"})


def _login_page() -> web.Response:
    return web.Response(text=LOGIN_PAGE, content_type="text/html")
