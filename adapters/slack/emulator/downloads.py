"""Fetching a file's bytes from its private URL."""

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.slack.emulator.access import Access
from adapters.slack.emulator.workspace import Workspace

# A download is not a Web API method. This is its name in calls and faults.
DOWNLOAD = "download"
LOGIN_PAGE = "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to your workspace</body></html>"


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
