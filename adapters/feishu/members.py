"""The members in the app's contact range."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from adapters.feishu.api import FeishuApi, Json
from adapters.feishu.errors import NO_SUCH_PERSON, OUTSIDE_CONTACT_RANGE, FeishuRefused
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.members import Listing, Member, with_retries

_ROOT = "0"
_GONE = ("is_resigned", "is_frozen", "is_exited")
# Feishu leaves out a field whose scope is missing, and says nothing.
_SCOPE_OF = {"name": "user.base", "department_ids": "user.department", "status": "user.employee"}


async def look_up(api: FeishuApi, account: str) -> Json | None:
    """None for someone whom the app cannot see, who may only be outside its contact range."""
    try:
        user: Json = (await api.get(f"contact/v3/users/{quote(account, safe='')}"))["user"]
    except FeishuRefused as refusal:
        if refusal.code not in (*NO_SUCH_PERSON, *OUTSIDE_CONTACT_RANGE):
            raise
        return None
    return user


def is_gone(user: Json) -> bool:
    return any(user.get("status", {}).get(flag) for flag in _GONE)


class FeishuMembers:
    platform = "feishu"

    def __init__(self, api: FeishuApi) -> None:
        self._api = api

    async def listing(self, known: Collection[str]) -> Listing:
        departments, singly = await self._contact_range()
        users: dict[str, Json] = {}
        for department_id in departments:
            listed = await self._all("contact/v3/users/find_by_department", department_id=department_id)
            users |= {user["open_id"]: user for user in listed["items"]}
        # Someone who has left is in no department.
        for account in sorted({*known, *singly} - users.keys()):
            if user := await with_retries(partial(look_up, self._api, account)):
                users[account] = user
        gone = {account for account, user in users.items() if is_gone(user)}
        present = [user for account, user in users.items() if account not in gone]
        for field, scope in _SCOPE_OF.items():
            if present and not any(field in user for user in present):
                raise DeliveryFailed(
                    f"Feishu left out everyone's `{field}`. "
                    f"Give the app the scope contact:{scope}:readonly, and then publish a new version of it."
                )
        return Listing([_member(user, departments) for user in present], gone)

    async def _contact_range(self) -> tuple[dict[str, Json], list[str]]:
        """The departments by id, and the people who were added one by one."""
        try:
            return {_ROOT: {}} | await self._below(_ROOT), []
        except FeishuRefused as refusal:
            if refusal.code not in OUTSIDE_CONTACT_RANGE:
                raise
        granted, departments = await self._all("contact/v3/scopes"), dict[str, Json]()
        for top in granted["department_ids"]:
            found = await with_retries(partial(self._api.get, f"contact/v3/departments/{top}"))
            departments[top] = found["department"]
            departments |= await self._below(top)
        return departments, granted["user_ids"]

    async def _below(self, top: str) -> dict[str, Json]:
        found = await self._all(f"contact/v3/departments/{top}/children", fetch_child="true")
        return {department["open_department_id"]: department for department in found["items"]}

    async def _all(self, path: str, **query: str) -> dict[str, list[Any]]:
        """Each of the answer's lists, over all its pages."""
        lists, seen = defaultdict[str, list[Any]](list), set[str]()
        while True:
            page = await with_retries(partial(self._api.get, path, page_size="50", **query))
            for name, items in page.items():
                lists[name] += items if isinstance(items, list) else []
            if not page.get("has_more"):
                return lists
            if page["page_token"] in seen:
                raise TryLater("Feishu gave the same page twice")
            seen.add(page["page_token"])
            query["page_token"] = page["page_token"]


def _member(user: Json, departments: Mapping[str, Json]) -> Member:
    own = [each for each in user.get("department_ids") or () if departments.get(each)]
    upwards = list(_upwards(own[0], departments)) if own else []
    names = [department["name"] for department in upwards if department.get("name")]
    return Member(
        account=user["open_id"],
        name=user.get("name") or "",
        email=user.get("enterprise_email") or user.get("email") or "",
        manager=user.get("leader_user_id") or "",
        department=next(iter(names), ""),
        places=(*names, *filter(None, [user.get("city")])),
    )


def _upwards(department_id: str, departments: Mapping[str, Json]) -> Iterator[Json]:
    seen = set()
    while departments.get(department_id) and department_id not in seen:
        seen.add(department_id)
        yield departments[department_id]
        department_id = departments[department_id].get("parent_department_id", _ROOT)
