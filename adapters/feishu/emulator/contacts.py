"""The directory, as far as the app's contact range and scopes show it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import choice, text
from adapters.feishu.emulator.tenant import ROOT, Department, Person, Tenant, contact_scope, new_id

Item = TypeVar("Item")


class Contacts:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._offsets: dict[str, int] = {"": 0}

    def user(self, arguments: Json) -> Json:
        kind = _id_kind(arguments)
        person = self._tenant.find_person(kind, arguments["user_id"], errors.BAD_OPEN_ID)
        if not self._is_in_range(person.open_id, *self._upwards(person.department)):
            raise Refused(errors.USER_OUT_OF_RANGE, "no user authority error")
        return {"user": self._user(person, kind)}

    def users(self, arguments: Json) -> Json:
        people, more = self._page(self._members(self._visible(arguments)), arguments)
        return more | _unless_empty(items=[self._user(person, _id_kind(arguments)) for person in people])

    def department(self, arguments: Json) -> Json:
        found = self._tenant.departments.get(self._visible(arguments), Department(ROOT, "", ""))
        return {"department": self._department(found)}

    def departments(self, arguments: Json) -> Json:
        top, everything = self._visible(arguments), self._tenant.departments.values()
        if choice(arguments, "fetch_child", ("true", "false", "True", "False"), "false").lower() == "true":
            below = [each for each in everything if top in self._upwards(each.parent)]
        else:
            below = [each for each in everything if each.parent == top]
        page, more = self._page(below, arguments)
        return more | _unless_empty(items=[self._department(each) for each in page])

    def scopes(self, arguments: Json) -> Json:
        tenant, granted = self._tenant, self._tenant.contact_range
        if granted is None:
            granted = {each.id for each in tenant.departments.values() if each.parent == ROOT}
            granted |= {person.open_id for person in self._members(ROOT)}
        page, more = self._page(sorted(granted), arguments, default=50, limit=100)
        users = [tenant.people[each].ids[_id_kind(arguments)] for each in page if each in tenant.people]
        return more | _unless_empty(
            user_ids=users, department_ids=[each for each in page if each in tenant.departments]
        )

    def _members(self, department_id: str) -> list[Person]:
        return [
            each for each in self._tenant.people.values() if each.department == department_id and not each.is_resigned
        ]

    def _upwards(self, department_id: str) -> Iterator[str]:
        while department_id != ROOT:
            yield department_id
            department_id = self._tenant.departments[department_id].parent
        yield ROOT

    def _is_in_range(self, *ids: str) -> bool:
        return self._tenant.contact_range is None or not self._tenant.contact_range.isdisjoint(ids)

    def _visible(self, arguments: Json) -> str:
        department_id = text(arguments, "department_id")
        exists = department_id == ROOT or department_id in self._tenant.departments
        if not exists or not self._is_in_range(*self._upwards(department_id)):
            raise Refused(errors.DEPARTMENT_OUT_OF_RANGE, "no dept authority error")
        return department_id

    def _page(
        self, items: Sequence[Item], arguments: Json, default: int = 10, limit: int = 50
    ) -> tuple[Sequence[Item], Json]:
        size = arguments.get("page_size", str(default))
        if not size.isdecimal() or not 1 <= int(size) <= limit:
            raise Refused(errors.BAD_FIELD, f"page_size must be from 1 to {limit}")
        start = self._offsets.get(arguments.get("page_token", ""))
        if start is None:
            raise Refused(errors.BAD_PAGE_TOKEN, "page token is invalid")
        end = start + int(size)
        if end >= len(items):
            return items[start:], {"has_more": False}
        token = new_id("AQD9/") + "=="
        self._offsets[token] = end
        return items[start:end], {"has_more": True, "page_token": token}

    def _user(self, person: Person, id_kind: str) -> Json:
        manager = self._tenant.people.get(person.manager)
        leader = manager.ids[id_kind] if manager else person.manager
        status = {"is_resigned": person.is_resigned, "is_frozen": person.is_frozen, "is_activated": True}
        by_scope: dict[str, Json] = {
            "user.base": {"name": person.name, "en_name": ""},
            "user.email": {"email": person.email},
            "user.department": {"department_ids": [person.department]} | _unless_empty(leader_user_id=leader),
            "user.employee": {"status": status | {"is_exited": False, "is_unjoin": False}},
        }
        return self._tenant.ids_of(person) | self._granted(by_scope)

    def _department(self, department: Department) -> Json:
        by_scope: dict[str, Json] = {
            "department.base": {"name": department.name, "department_id": department.id},
            "department.organize": {"parent_department_id": department.parent},
        }
        return {"open_department_id": department.id} | self._granted(by_scope)

    def _granted(self, by_scope: dict[str, Json]) -> Json:
        """A field without its scope is left out, and nothing says so."""
        granted = [fields for scope, fields in by_scope.items() if contact_scope(scope) in self._tenant.scopes]
        return {name: value for fields in granted for name, value in fields.items()}


def _id_kind(arguments: Json) -> str:
    return choice(arguments, "user_id_type", ("open_id", "union_id", "user_id"), "open_id")


def _unless_empty(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
