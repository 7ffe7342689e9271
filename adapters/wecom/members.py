"""The members in the app's visible range."""

import asyncio
from collections.abc import Collection, Iterator, Mapping

from adapters.wecom.api import NO_SUCH_MEMBER, Json, WeComApi, WeComRefused
from engine.contracts.members import Listing, Member, with_retries

_DISABLED, _LEFT = 2, 5
# WeCom gives even its codes for an unknown member to one who is only outside the visible range.
_UNSEEN = (*NO_SUCH_MEMBER, 50002, 60011, 60021)
_AT_ONCE = 5


class WeComMembers:
    platform = "wecom"

    def __init__(self, api: WeComApi) -> None:
        self._api = api

    async def listing(self, known: Collection[str]) -> Listing:
        departments: dict[int, Json] = {}
        listed, tagged = await self._added_singly_or_by_tag()
        visible = (await self._call("department/simplelist"))["department_id"]
        for department_id in tagged - {entry["id"] for entry in visible}:
            visible += (await self._call("department/simplelist", id=str(department_id)))["department_id"]
        for entry in visible:
            departments[entry["id"]] = (await self._call("department/get", id=str(entry["id"])))["department"]
            listed += (await self._call("user/simplelist", department_id=str(entry["id"])))["userlist"]
        # Known accounts are asked for too: someone who is not listed may only be outside the visible range.
        users = await self._users({userid.lower() for userid in (*known, *(user["userid"] for user in listed))})
        gone = {userid for userid, user in users.items() if user.get("status") in (_DISABLED, _LEFT)}
        return Listing([_member(user, departments) for userid, user in users.items() if userid not in gone], gone)

    async def _added_singly_or_by_tag(self) -> tuple[list[Json], set[int]]:
        """Members, and departments. Only the app's own record names these parts of the visible range."""
        if not self._api.settings.agent_id:
            return [], set()
        app = await self._call("agent/get", agentid=str(self._api.settings.agent_id))
        members = list((app.get("allow_userinfos") or {}).get("user") or [])
        departments: set[int] = set()
        for tag_id in (app.get("allow_tags") or {}).get("tagid") or []:
            tag = await self._call("tag/get", tagid=str(tag_id))
            members += tag.get("userlist") or []
            departments.update(tag.get("partylist") or [])
        return members, departments

    async def _users(self, userids: Collection[str]) -> dict[str, Json]:
        users: dict[str, Json] = {}
        waiting = iter(sorted(userids))

        async def work() -> None:
            for userid in waiting:
                if user := await self._user(userid):
                    users[userid] = user

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(_AT_ONCE):
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return dict(sorted(users.items()))

    async def _user(self, userid: str) -> Json | None:
        try:
            return await self._call("user/get", userid=userid)
        except WeComRefused as refusal:
            if refusal.code in _UNSEEN:
                return None
            raise

    async def _call(self, method: str, **query: str) -> Json:
        return await with_retries(lambda: self._api.call_as_app(method, None, posts=False, **query))


def _member(user: Json, departments: Mapping[int, Json]) -> Member:
    own = [each for each in (user.get("main_department", 0), *user.get("department", ())) if each in departments]
    upwards = list(_upwards(own[0], departments)) if own else []
    return Member(
        account=user["userid"],
        name=user.get("name") or "",
        email=user.get("email") or user.get("biz_mail") or "",
        manager=next(iter(user.get("direct_leader") or ()), ""),
        department=upwards[0]["name"] if upwards else "",
        places=tuple(str(department[key]) for department in upwards for key in ("id", "name")),
    )


def _upwards(department_id: int, departments: Mapping[int, Json]) -> Iterator[Json]:
    seen = set()
    while department_id in departments and department_id not in seen:
        seen.add(department_id)
        yield departments[department_id]
        department_id = departments[department_id].get("parentid", 0)
