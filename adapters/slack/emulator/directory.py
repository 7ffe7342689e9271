"""Who is in the workspace: the bot, Slackbot and everyone added."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.slack.emulator.access import Access
from adapters.slack.emulator.arguments import count_argument, flag_argument, text_argument
from adapters.slack.emulator.workspace import Profile, Workspace

BOT_NAME = "errand"
SLACKBOT_ID = "USLACKBOT"
# A page may hold fewer users than were asked for, so only the cursor tells that a listing has ended.
MAX_PAGE = 200


def auth_test(workspace: Workspace, arguments: Json) -> Json:
    return {
        "team": "Emulated workspace",
        "team_id": workspace.team_id,
        "user": BOT_NAME,
        "user_id": workspace.bot_user_id,
        "bot_id": workspace.bot_id,
        "is_enterprise_install": False,
    }


def user_info(workspace: Workspace, access: Access, arguments: Json) -> Json:
    user_id = text_argument(arguments, "user")
    profile = _built_in(workspace).get(user_id) or workspace.member(user_id).profile
    return {"user": _describe(user_id, profile, workspace, access, arguments)}


def user_list(workspace: Workspace, access: Access, arguments: Json) -> Json:
    profiles = _built_in(workspace) | {member.id: member.profile for member in workspace.members.values()}
    ids = [user_id for user_id, profile in profiles.items() if profile.team_id == workspace.team_id]
    if cursor := text_argument(arguments, "cursor"):
        cursors = list(map(_cursor, ids))
        if cursor not in cursors:
            raise Refused("invalid_cursor", f"{cursor!r} was not given out for this listing")
        ids = ids[cursors.index(cursor) :]
    limit = min(count_argument(arguments, "limit", MAX_PAGE), MAX_PAGE)
    page, rest = ids[:limit], ids[limit:]
    return {
        "members": [_describe(user_id, profiles[user_id], workspace, access, arguments) for user_id in page],
        "response_metadata": {"next_cursor": _cursor(rest[0]) if rest else ""},
    }


def _built_in(workspace: Workspace) -> dict[str, Profile]:
    return {
        # Slack does not flag Slackbot as a bot: only its id gives it away.
        SLACKBOT_ID: Profile("slackbot", workspace.team_id),
        workspace.bot_user_id: Profile(BOT_NAME, workspace.team_id, bot=True),
    }


def _describe(user_id: str, profile: Profile, workspace: Workspace, access: Access, arguments: Json) -> Json:
    offset = datetime.now(ZoneInfo(profile.tz)).utcoffset() or timedelta()
    user: Json = {
        "id": user_id,
        "team_id": profile.team_id,
        "name": profile.name,
        "real_name": profile.name,
        "profile": {"display_name": profile.name, "real_name": profile.name},
        "tz": profile.tz,
        "tz_offset": int(offset.total_seconds()),
        "deleted": profile.deleted,
        "is_bot": profile.bot,
        "is_restricted": profile.guest,
        "is_ultra_restricted": False,
    }
    if profile.email and "users:read.email" in access.scopes:
        user["profile"]["email"] = profile.email
    if profile.team_id != workspace.team_id:
        user["is_stranger"] = True
    elif flag_argument(arguments, "include_locale"):
        user["locale"] = profile.locale
    return user


def _cursor(user_id: str) -> str:
    return f"user:{user_id}".encode().hex()
