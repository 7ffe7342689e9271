"""The smart bot's credentials, tried only when asked for, since that takes its one connection from whoever has it."""

from pathlib import Path

import aiohttp
from filelock import FileLock
from yarl import URL

from adapters import findings
from adapters.findings import Finding, Verdict, verdict_of
from adapters.wecom.api import WeComApi
from adapters.wecom.bot_inbound import CHANNEL
from adapters.wecom.bot_socket import BotSocket
from config.settings import Http
from config.workspace import Workspace

_LOOPBACK = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}
_NOT_ASKED_FOR = Verdict(
    "untested",
    "Trying would take the bot's one connection from a server on any other machine, which would then lose messages.",
    "Read that server's /readyz. If none is running, run `errand doctor --connect-bot`.",
)
_NOT_TRIED = Verdict(
    "untested",
    "A server is running, and trying would take the bot's one connection from it. Its /readyz did not say.",
    "Read the server's log, or stop it and run this again.",
)


async def check_smart_bot(workspace: Workspace, api: WeComApi, *, connect: bool) -> list[Finding]:
    if not api.settings.bot_enabled:
        return []
    if any(map(_is_held, workspace.workers_folder.glob("*.lock"))):
        verdict = await _ask_server(workspace.settings.http)
    else:
        verdict = await verdict_of(_subscribe(api)) if connect else _NOT_ASKED_FOR
    return [verdict.on("WeCom smart bot")]


async def _subscribe(api: WeComApi) -> Verdict:
    async with BotSocket(api.settings, api.session).subscribed(lambda frame: None):
        return Verdict("ok", "WeCom accepts its id and secret.")


def _is_held(lock: Path) -> bool:
    try:
        if lock.exists():
            with FileLock(lock, timeout=0):
                pass
    except OSError:
        # Its Timeout is one. So is a lock that belongs to another user, who may well be serving.
        return True
    return False


async def _ask_server(http: Http) -> Verdict:
    if not (http.enabled and http.port):
        return _NOT_TRIED
    url = URL.build(scheme="http", host=_LOOPBACK.get(http.host, http.host), port=http.port, path="/readyz")
    timeout = aiohttp.ClientTimeout(total=findings.DEADLINE_SECONDS)
    try:
        async with aiohttp.request("GET", url, timeout=timeout) as response:
            state = (await response.json())[CHANNEL]
    except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError):
        return _NOT_TRIED
    if state == "ok":
        return Verdict("ok", "The running server is connected as it.")
    fix = "Mend that. The server keeps trying, but needs a restart to read new credentials."
    return Verdict("failed", f"The running server is not connected as it: {str(state).rstrip('.')}.", fix)
