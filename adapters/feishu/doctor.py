"""Trying Feishu's credentials, bot, groups and members, without posting."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from adapters.feishu import members
from adapters.feishu.api import FeishuApi
from adapters.feishu.socket import endpoint
from adapters.findings import Checkup, Verdict, look_up, verdict_of
from config.people import Person
from config.settings import Group

# Each look-up may count against the company's monthly quota.
MAX_LOOKUPS = 100
_BOT_IS_ON = 2
_CALLBACKS = Verdict(
    "untested",
    "Only a request from Feishu can prove them.",
    "With the server running, write to the bot: `errand callbacks` lists a wrong key as not_decrypted.",
)
_TOO_MANY = Verdict("untested", f"Only {MAX_LOOKUPS} are looked up on Feishu.", "`errand people sync` reads them all.")


async def check_feishu(api: FeishuApi, groups: Mapping[str, Group], people: Sequence[Person]) -> Checkup:
    chats = {name: group for name, group in groups.items() if "feishu_chat" in group.addresses}
    accounts = {person.id: person.accounts["feishu"] for person in people if "feishu" in person.accounts}
    findings = [(await verdict_of(_app(api))).on("Feishu app")]
    if findings[0].status == "failed":
        blocked = Verdict("untested", "Not looked up, because Feishu's app does not work.")
        return Checkup(findings, dict.fromkeys(accounts, blocked), dict.fromkeys(chats, blocked))
    if api.settings.needs_callbacks:
        findings.append(_CALLBACKS.on("Feishu encrypt key and verification token"))
    else:
        findings.append((await verdict_of(_long_connection(api))).on("Feishu long connection"))
    of_chats = await asyncio.gather(*(verdict_of(_chat(api, group)) for group in chats.values()))
    of_accounts = await look_up(list(accounts.values())[:MAX_LOOKUPS], partial(_member, api))
    of_people = {person: of_accounts.get(account, _TOO_MANY) for person, account in accounts.items()}
    return Checkup(findings, of_people, dict(zip(chats, of_chats, strict=True)))


async def _app(api: FeishuApi) -> Verdict:
    bot = await api.bot()
    if bot.get("activate_status", _BOT_IS_ON) != _BOT_IS_ON:
        fix = "Publish a version of it (版本管理与发布), and have an administrator approve that."
        return Verdict("failed", "The app is not turned on in this company.", fix)
    return Verdict("ok", f"Its bot is {bot.get('app_name') or bot['open_id']}.")


async def _long_connection(api: FeishuApi) -> Verdict:
    """The address is not opened: each socket takes a share of the events from a running server."""
    await endpoint(api)
    return Verdict("ok", "Feishu offers a socket.")


async def _chat(api: FeishuApi, group: Group) -> Verdict:
    chat_id = group.addresses["feishu_chat"]
    chat = await api.get(f"im/v1/chats/{chat_id}")
    name = chat.get("name") or chat_id
    # To a bot that is not in the group, Feishu may give only its name and its size.
    if "external" not in chat:
        return Verdict("failed", f"The bot is not in {name}.", "Add it in the group's settings (设置, 群机器人).")
    if chat.get("external") and not group.allow_outsiders:
        fix = "Its posts are withheld. If they are meant to read them, give the group `allow_outsiders: true`."
        return Verdict("warning", f"{name} is shared with people outside the company.", fix)
    return Verdict("ok", f"The bot is in {name}.")


async def _member(api: FeishuApi, account: str) -> Verdict:
    if (user := await members.look_up(api, account)) is None:
        fix = "Check the app's contact range (通讯录权限范围). An open id from another app does not work."
        return Verdict("failed", "The app sees nobody with their Feishu id.", fix)
    if members.is_gone(user):
        return Verdict("failed", "Their Feishu account is frozen or has left.", "Give their duties to someone else.")
    return Verdict("ok", "They are a member on Feishu.")
