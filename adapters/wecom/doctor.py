"""Trying WeCom's app, smart bot, webhooks and members, without posting."""

import asyncio
import contextlib
import re
from collections.abc import Mapping, Sequence
from functools import partial

import aiohttp
from yarl import URL

from adapters import findings
from adapters.findings import TROUBLES, Checkup, Finding, Verdict, failure, in_time, look_up, verdict_of
from adapters.wecom.api import DISABLED, LEFT, NO_SUCH_MEMBER, NOT_ACTIVATED, WeComApi, WeComRefused, file_body
from adapters.wecom.bot_inbound import CHANNEL
from adapters.wecom.bot_socket import BotSocket
from adapters.wecom.settings import WeCom
from config.people import Person
from config.settings import Group, Http
from config.workspace import Workspace, is_being_served

_UNTRUSTED_IP = 60020
_NOT_VISIBLE = 60011
_OUT_OF_RANGE = Verdict(
    "failed", "They are outside the WeCom app's visible range.", "Add them to the app's visible range (可见范围)."
)
_ONLY_THE_BOT = Verdict(
    "warning",
    "In WeCom only the smart bot reaches them, and it cannot write first.",
    "Have them write to the bot once, or put them in a self-built app's visible range (可见范围).",
)
_CALLBACK_KEYS = Verdict(
    "untested",
    "Only a callback from WeCom can prove them.",
    "With the server running, write to the app: `errand callbacks` lists wrong_signature or not_decrypted.",
)
_BOT_GROUP = Verdict(
    "untested",
    "Only a post can show whether the smart bot may write there.",
    "Mention the bot there once. If `errand trace` then shows a report failing, give the group a `wecom_webhook`.",
)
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


async def check_wecom(api: WeComApi, groups: Mapping[str, Group], people: Sequence[Person]) -> Checkup:
    """All but the smart bot's credentials, which `check_smart_bot` tries."""
    (findings, members), of_groups = await asyncio.gather(_app(api, people), _groups(api, groups))
    reached = {person.id: _reach(api.settings, person, members.get(person.id)) for person in people}
    return Checkup(findings, {person: verdict for person, verdict in reached.items() if verdict}, of_groups)


async def _app(api: WeComApi, people: Sequence[Person]) -> tuple[list[Finding], dict[str, Verdict]]:
    if not api.settings.directory_enabled:
        return [], {}
    accounts = {person.id: person.accounts["wecom"] for person in people if "wecom" in person.accounts}
    findings = await _access(api)
    if api.settings.app_enabled:
        findings.append(_CALLBACK_KEYS.on("WeCom token and AES key"))
    if any(finding.status == "failed" for finding in findings):
        blocked = Verdict("untested", "Not looked up, because the WeCom app does not work.")
        return findings, dict.fromkeys(accounts, blocked)
    verdicts = await look_up(accounts.values(), partial(_member, api))
    return findings, {person: verdicts[account] for person, account in accounts.items()}


async def _access(api: WeComApi) -> list[Finding]:
    try:
        await in_time(api.access_token())
    except TROUBLES as trouble:
        return [failure(trouble).on("WeCom secret")]
    secret = Finding("WeCom secret", "ok", "WeCom issues a token for it.")
    # A token is issued even to an address that is not trusted, so it must be used.
    is_app = api.settings.app_enabled
    method, query = ("agent/get", {"agentid": str(api.settings.agent_id)}) if is_app else ("department/simplelist", {})
    try:
        answer = await in_time(api.call_as_app(method, None, posts=False, **query))
    except TROUBLES as trouble:
        if isinstance(trouble, WeComRefused) and trouble.code == _UNTRUSTED_IP:
            return [secret, (await _untrusted(api, method, query)).on("WeCom trusted IP")]
        return [secret, failure(trouble).on("WeCom agent id" if is_app else "WeCom directory")]
    findings = [secret, Finding("WeCom trusted IP", "ok", "WeCom takes calls from this machine.")]
    if answer.get("close"):
        findings.append(Finding("WeCom agent id", "failed", "The app is turned off.", "Turn it on under 应用管理."))
    elif is_app:
        findings.append(Finding("WeCom agent id", "ok", f"It is the app {answer.get('name')}."))
    return findings


async def _untrusted(api: WeComApi, method: str, query: dict[str, str]) -> Verdict:
    """Only the refusal's own words name the address that WeCom saw, and WeComApi passes none of them on."""
    words = ""
    with contextlib.suppress(aiohttp.ClientError, ValueError, *TROUBLES):
        signed = query | {"access_token": await in_time(api.access_token())}
        async with await in_time(api.session.get(api.settings.api_url + method, params=signed)) as response:
            words = await in_time(response.text())
    seen = re.search(r"from ip: ?([0-9a-fA-F.:]*[0-9a-fA-F])", words)
    address = seen[1] if seen else "this machine's outbound address"
    fix = f"Add {address} to the app's trusted IPs (企业可信IP), and wait a minute."
    return Verdict("failed", f"WeCom refuses calls from {address} (error {_UNTRUSTED_IP}).", fix)


async def _member(api: WeComApi, userid: str) -> Verdict:
    try:
        status = (await api.call_as_app("user/get", None, posts=False, userid=userid)).get("status")
    except WeComRefused as refusal:
        if refusal.code == _NOT_VISIBLE:
            return _OUT_OF_RANGE
        if refusal.code not in NO_SUCH_MEMBER:
            raise
        fix = "Put their account (账号) from WeCom's contacts into people.csv."
        return Verdict("failed", "WeCom knows nobody with their userid.", fix)
    if status in (DISABLED, LEFT):
        message = "Their WeCom account is disabled, or they have left."
        return Verdict("failed", message, "Give their duties to someone in people.csv.")
    if status == NOT_ACTIVATED:
        return Verdict("warning", "They have not activated WeCom.", "Ask them to sign in to it.")
    return Verdict("ok", "They are in the WeCom app's visible range.")


def _reach(settings: WeCom, person: Person, member: Verdict | None) -> Verdict | None:
    by_bot = settings.bot_enabled and not person.accounts.keys().isdisjoint(("wecom", CHANNEL))
    if member and settings.app_enabled and not (by_bot and member is _OUT_OF_RANGE):
        return member
    if not by_bot:
        return None
    # The bot has a visible range of its own, but it cannot reach someone who is gone.
    return member if member and member.status == "failed" and member is not _OUT_OF_RANGE else _ONLY_THE_BOT


async def _groups(api: WeComApi, groups: Mapping[str, Group]) -> dict[str, Verdict]:
    keys = {
        name: group.addresses["wecom_webhook"] for name, group in groups.items() if "wecom_webhook" in group.addresses
    }
    verdicts = await asyncio.gather(*(verdict_of(_webhook(api, key)) for key in keys.values()))
    by_bot = [name for name, group in groups.items() if "wecom_chat" in group.addresses and api.settings.bot_enabled]
    return dict.fromkeys(by_bot, _BOT_GROUP) | dict(zip(keys, verdicts, strict=True))


async def _webhook(api: WeComApi, key: str) -> Verdict:
    """An upload needs the key, and the group sees nothing of it."""
    body = file_body("errand-doctor.txt", b"errand doctor")
    await api.call("webhook/upload_media", {"key": key, "type": "file"}, body, posts=False)
    return Verdict("ok", "WeCom accepts its webhook's key.")


async def check_smart_bot(workspace: Workspace, api: WeComApi, *, connect: bool) -> list[Finding]:
    """Its credentials are tried only when asked for, since that takes its one connection from whoever has it."""
    if not api.settings.bot_enabled:
        return []
    if is_being_served(workspace.root):
        verdict = await _ask_server(workspace.settings.http)
    else:
        verdict = await verdict_of(_subscribe(api)) if connect else _NOT_ASKED_FOR
    return [verdict.on("WeCom smart bot")]


async def _subscribe(api: WeComApi) -> Verdict:
    async with BotSocket(api.settings, api.session).subscribed(lambda frame: None):
        return Verdict("ok", "WeCom accepts its id and secret.")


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
