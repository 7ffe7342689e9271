"""Who is in the workspace: the bot, Slackbot and everyone added."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from adapters.emulators.screen import Json
from adapters.slack.emulator.access import Access
from adapters.slack.emulator.arguments import flag_argument, paged, text_argument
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
    users = [{"id": user_id} for user_id, profile in profiles.items() if profile.team_id == workspace.team_id]
    page, metadata = paged(users, "id", arguments, usual=MAX_PAGE, most=MAX_PAGE)
    members = [_describe(user["id"], profiles[user["id"]], workspace, access, arguments) for user in page]
    return {"members": members, "response_metadata": metadata}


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
