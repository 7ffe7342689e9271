"""Trying Slack's tokens, scopes, channels and members, without posting."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from adapters.connection import Connection
from adapters.findings import (
    TROUBLES,
    Checkup,
    Finding,
    Verdict,
    failure,
    in_time,
    look_up,
    not_looked_up,
    verdict_of,
)
from adapters.slack.api import Json, SlackApi, SlackRefused
from adapters.slack.channel import NO_SUCH_USER, is_member, is_shared_outside
from adapters.slack.manifest import EMAIL_SCOPE, SCOPES
from config.people import Person
from config.settings import Group
from engine.contracts.delivery import TryLater

# users.info allows 100 calls a minute, which a running server needs too. More people are read from the list.
MAX_SINGLE_LOOKUPS = 50
_PAGE_SIZE = 1000
_LONGEST_WAIT_SECONDS = 60
_COPY_ID = 'Put the id from "Copy member ID" in their profile into people.csv.'
_SIGNING_SECRET = Verdict(
    "untested",
    "Only a request from Slack can prove it.",
    "With the server running, write to the app: `errand callbacks` lists a wrong secret as wrong_signature.",
)


async def check_slack(api: SlackApi, groups: Mapping[str, Group], people: Sequence[Person]) -> Checkup:
    if not api.settings.enabled:
        return Checkup()
    channels = [name for name, group in groups.items() if "slack_channel" in group.addresses]
    accounts = {person.id: person.accounts["slack"] for person in people if "slack" in person.accounts}
    (token, *scopes), receiving = await asyncio.gather(_bot_token(api), _receiving(api))
    findings = [token, *scopes, *receiving]
    if token.status == "failed":
        blocked = Verdict("untested", "Not looked up, because Slack's bot token does not work.")
        return Checkup(findings, dict.fromkeys(accounts, blocked), dict.fromkeys(channels, blocked))
    of_channels = asyncio.gather(*(verdict_of(_channel(api, groups[name])) for name in channels))
    members, verdicts = await asyncio.gather(_members(api, accounts), of_channels)
    return Checkup(findings, members, dict(zip(channels, verdicts, strict=True)))


async def _bot_token(api: SlackApi) -> list[Finding]:
    subject = "Slack bot token"
    try:
        with api.guard(posts=False):
            answer = await in_time(api.client.auth_test())
    except TROUBLES as trouble:
        return [failure(trouble).on(subject)]
    if not answer.get("bot_id"):
        fix = "Set ERRAND_SLACK__BOT_TOKEN to the Bot User OAuth Token, which starts with xoxb-."
        return [Finding(subject, "failed", "It is a person's token, not the bot's.", fix)]
    granted = next((value for name, value in answer.headers.items() if name.lower() == "x-oauth-scopes"), None)
    return [Finding(subject, "ok", f"It is @{answer.get('user')} in {answer.get('team')}."), *_scopes(granted)]


def _scopes(granted: str | None) -> Iterator[Finding]:
    fix = "Paste the output of `errand slack manifest` under App Manifest, and reinstall the app."
    if granted is None:
        yield Finding("Slack scopes", "untested", "The answer did not list them.", fix)
        return
    missing = sorted(SCOPES.keys() - {scope.strip() for scope in granted.split(",")})
    if not missing:
        yield Finding("Slack scopes", "ok", f"All {len(SCOPES)} are granted.")
    for scope in missing:
        message = f"Without it Errand cannot {SCOPES[scope]}."
        yield Finding(f"Slack scope {scope}", "warning" if scope == EMAIL_SCOPE else "failed", message, fix)


async def _receiving(api: SlackApi) -> list[Finding]:
    findings = [_SIGNING_SECRET.on("Slack signing secret")] if api.settings.signing_secret else []
    if api.settings.app_token:
        findings.append((await verdict_of(_app_token(api))).on("Slack app token"))
    return findings


async def _app_token(api: SlackApi) -> Verdict:
    """The address is not opened: each socket takes a share of the events from a running server."""
    try:
        with api.guard(posts=False, connection=Connection("slack_socket"), token="APP_TOKEN"):
            await api.client.apps_connections_open(app_token=api.settings.app_token.get_secret_value())
    except SlackRefused as refusal:
        fix = "Turn Socket Mode on, and set ERRAND_SLACK__APP_TOKEN to an app-level token with connections:write."
        return Verdict("failed", f"Slack refused: {refusal.error}.", fix)
    return Verdict("ok", "Slack offers a socket.")


async def _channel(api: SlackApi, group: Group) -> Verdict:
    channel_id = group.addresses["slack_channel"]
    with api.guard(posts=False):
        channel = (await api.client.conversations_info(channel=channel_id))["channel"]
    name = f"#{channel.get('name', channel_id)}"
    if channel.get("is_archived"):
        return Verdict("failed", f"{name} is archived.", "Unarchive the channel, or name another.")
    if not channel.get("is_member"):
        return Verdict("failed", f"The bot is not in {name}.", f"Type /invite in {name}, and add the app.")
    if is_shared_outside(channel) and not group.allow_outsiders:
        fix = "Its posts are withheld. If they are meant to read them, give the group `allow_outsiders: true`."
        return Verdict("warning", f"{name} is shared with people outside the company.", fix)
    return Verdict("ok", f"The bot is in {name}.")


async def _members(api: SlackApi, accounts: Mapping[str, str]) -> dict[str, Verdict]:
    wanted = set(accounts.values())
    try:
        home = await in_time(api.installation())
        listed = await _listed(api, wanted) if len(wanted) > MAX_SINGLE_LOOKUPS else {}
    except TROUBLES as trouble:
        return dict.fromkeys(accounts, not_looked_up(failure(trouble)))
    verdicts = {account: _standing(user, home) for account, user in listed.items()}
    # The list leaves out the other workspaces of a Grid organisation, whose members are let in.
    verdicts |= await look_up(sorted(wanted - listed.keys())[:MAX_SINGLE_LOOKUPS], partial(_member, api, home))
    unlisted = Verdict("warning", "Their Slack id is not in the workspace's list of members.", _COPY_ID)
    return {person: verdicts.get(account, unlisted) for person, account in accounts.items()}


async def _listed(api: SlackApi, wanted: Collection[str]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    cursor, has_waited = None, False
    while len(found) < len(wanted) and cursor != "":
        try:
            with api.guard(posts=False):
                page = await in_time(api.client.users_list(limit=_PAGE_SIZE, cursor=cursor))
        except TryLater as error:
            if has_waited or not 0 < error.retry_after <= _LONGEST_WAIT_SECONDS:
                raise
            await asyncio.sleep(error.retry_after)
            has_waited = True
        else:
            found |= {user["id"]: user for user in page["members"] if user["id"] in wanted}
            cursor = (page.get("response_metadata") or {}).get("next_cursor") or ""
    return found


async def _member(api: SlackApi, home: Json, account: str) -> Verdict:
    try:
        with api.guard(posts=False):
            return _standing((await api.client.users_info(user=account))["user"], home)
    except SlackRefused as refusal:
        if refusal.error not in NO_SUCH_USER:
            raise
        return Verdict("failed", "Slack knows nobody with their id.", _COPY_ID)


def _standing(user: Json, home: Json) -> Verdict:
    if is_member(user, home):
        return Verdict("ok", "They are a full member on Slack.")
    if user.get("deleted"):
        return Verdict("failed", "Their Slack account is deactivated.", "Give their duties to someone in people.csv.")
    if user.get("is_restricted") or user.get("is_ultra_restricted"):
        fix = "Make them a full member, or give their duties to someone else."
        return Verdict("failed", "They are a guest on Slack, so their clicks are refused.", fix)
    return Verdict("failed", "Their Slack id is a bot's, or from outside this workspace.", _COPY_ID)
