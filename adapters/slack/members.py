"""The members of the Slack workspace."""

from collections.abc import Collection
from typing import Any

from adapters.slack.api import Json, SlackApi, SlackRefused
from adapters.slack.channel import is_member
from engine.contracts.delivery import TryLater
from engine.contracts.members import Listing, Member, with_retries

_PAGE = 200
# Slack does not flag it as a bot.
_SLACKBOT = "USLACKBOT"


class SlackMembers:
    platform = "slack"

    def __init__(self, api: SlackApi) -> None:
        self._api = api

    async def listing(self, known: Collection[str]) -> Listing:
        installation = await with_retries(self._api.installation)
        users = await self._all_users()
        # In a Grid organisation, colleagues from its other workspaces are not listed.
        for account in sorted({account.upper() for account in known} - users.keys()):
            users[account] = await self._user(account)
        members = {
            account: _member(user)
            for account, user in users.items()
            if account != _SLACKBOT and not user.get("is_app_user") and is_member(user, installation)
        }
        return Listing(list(members.values()), users.keys() - members.keys())

    async def _all_users(self) -> dict[str, Json]:
        users: dict[str, Json] = {}
        cursors: list[str | None] = [None]
        while True:
            page = await self._call("users.list", limit=_PAGE, cursor=cursors[-1])
            users |= {user["id"]: user for user in page["members"]}
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return users
            if cursor in cursors:
                raise TryLater("Slack gave the same page of members twice")
            cursors.append(cursor)

    async def _user(self, account: str) -> Json:
        try:
            user: Json = (await self._call("users.info", user=account))["user"]
        except SlackRefused as refusal:
            if refusal.error != "user_not_found":
                raise
            return {"deleted": True}
        return user

    async def _call(self, method: str, **query: str | int | None) -> Any:
        async def once() -> Any:
            with self._api.guard(posts=False):
                return await self._api.client.api_call(method, http_verb="GET", params=query | {"include_locale": 1})

        return await with_retries(once)


def _member(user: Json) -> Member:
    profile = user.get("profile") or {}
    return Member(
        account=user["id"],
        name=profile.get("real_name") or user.get("real_name") or user.get("name") or "",
        email=profile.get("email") or "",
        places=(user["tz"],) if user.get("tz") else (),
        locale=user.get("locale") or "",
    )
