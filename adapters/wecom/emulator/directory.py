"""The company's members and departments, as far as the app may see them."""

import secrets
from dataclasses import dataclass, field

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json
from adapters.wecom.emulator import errors
from adapters.wecom.emulator.arguments import list_field, text_field

ROOT = 1
DISABLED = 2
LEFT = 5


@dataclass
class Profile:
    """A member's entry. `visible` puts them in the app's range; `shares_email` is their OAuth consent."""

    userid: str
    name: str
    departments: list[int]
    leader: str | None
    status: int
    position: str
    email: str | None
    visible: bool
    shares_email: bool = False
    # The visible range holds them through this tag, and not by name.
    tag: int | None = None
    # WeCom has several codes for a member outside the visible range.
    hidden_code: int = errors.NOT_VISIBLE
    open_userid: str = field(default_factory=lambda: "wo" + secrets.token_urlsafe(22))

    @property
    def has_account(self) -> bool:
        return self.status not in (DISABLED, LEFT)

    @property
    def hears_the_app(self) -> bool:
        return self.visible and self.has_account


@dataclass
class Department:
    id: int
    name: str
    parentid: int
    leaders: list[str] = field(default_factory=list)
    visible: bool = True


class Directory:
    def __init__(self) -> None:
        self.profiles: dict[str, Profile] = {}
        self.departments = {ROOT: Department(ROOT, "Company", parentid=0)}

    def add_department(self, department: Department) -> Department:
        if department.id in self.departments:
            raise ValueError(f"The WeCom department {department.id} already exists.")
        if department.parentid not in self.departments:
            raise ValueError(f"Add the parent department {department.parentid} first.")
        self.departments[department.id] = department
        return department

    def find(self, any_id: str) -> Profile | None:
        """By userid, which ignores case, or by open_userid, which does not."""
        return self.profiles.get(any_id.lower()) or self._by_open_userid().get(any_id)

    def visible_range(self) -> Json:
        """The topmost visible departments, and the visible members outside them all."""
        seen = {each.id for each in self.departments.values() if each.visible}
        apart = [each for each in self.profiles.values() if each.visible and seen.isdisjoint(each.departments)]
        return {
            "allow_userinfos": {"user": [{"userid": each.userid} for each in apart if each.tag is None]},
            "allow_tags": {"tagid": sorted({each.tag for each in apart if each.tag is not None})},
            "allow_partys": {"partyid": sorted(each for each in seen if self.departments[each].parentid not in seen)},
        }

    def get_user(self, arguments: Json) -> Json:
        userid = text_field(arguments, "userid", max_bytes=64, code=errors.BAD_USERID)
        profile = self.profiles.get(userid.lower())
        if profile is None:
            raise Refused(errors.UNKNOWN_USER, f"nobody has the userid {userid!r}")
        if not profile.visible:
            raise Refused(profile.hidden_code, f"{userid!r} is outside the app's visible range")
        led = {each.id for each in self.departments.values() if userid.lower() in map(str.lower, each.leaders)}
        entry = {
            **_summary(profile),
            "main_department": next(iter(profile.departments), ROOT),
            "position": profile.position,
            "is_leader_in_dept": [int(each in led) for each in profile.departments],
            "direct_leader": self._visible_among([profile.leader or ""]),
            "status": profile.status,
        }
        if profile.email and profile.shares_email:
            entry["email"] = profile.email
        return entry

    def list_users(self, arguments: Json) -> Json:
        department = self._department(arguments, "department_id")
        members = [each for each in self.profiles.values() if each.visible and department.id in each.departments]
        return {"userlist": [_summary(each) for each in members]}

    def get_tag(self, arguments: Json) -> Json:
        tag = text_field(arguments, "tagid")
        members = [each for each in self.profiles.values() if each.visible and str(each.tag) == tag]
        userlist = [{"userid": each.userid, "name": each.name} for each in members]
        return {"tagname": f"Tag {tag}", "userlist": userlist, "partylist": []}

    def get_department(self, arguments: Json) -> Json:
        department = self._department(arguments, "id")
        entry = {"id": department.id, "name": department.name, "parentid": department.parentid}
        return {"department": {**entry, "department_leader": self._visible_among(department.leaders)}}

    def list_departments(self, arguments: Json) -> Json:
        top = self._department(arguments, "id") if arguments.get("id") else self.departments[ROOT]
        seen = [each for each in self._subtree(top) if each.visible]
        return {"department_id": [{"id": each.id, "parentid": each.parentid, "order": 0} for each in seen]}

    def convert_open_userids(self, arguments: Json) -> Json:
        asked = list_field(arguments, "open_userid_list", str, at_least=1, at_most=1000)
        known = {key: each.userid for key, each in self._by_open_userid().items() if each.visible}
        return {
            "userid_list": [{"open_userid": each, "userid": known[each]} for each in asked if each in known],
            "invalid_open_userid_list": [each for each in asked if each not in known],
        }

    def _by_open_userid(self) -> dict[str, Profile]:
        return {each.open_userid: each for each in self.profiles.values()}

    def _department(self, arguments: Json, name: str) -> Department:
        wanted = text_field(arguments, name)
        department = next((each for each in self.departments.values() if str(each.id) == wanted), None)
        if department is None:
            raise Refused(errors.UNKNOWN_DEPARTMENT, f"no department has the id {wanted!r}")
        if not department.visible:
            raise Refused(errors.NOT_VISIBLE, f"department {wanted} is outside the app's visible range")
        return department

    def _subtree(self, top: Department) -> list[Department]:
        children = [each for each in self.departments.values() if each.parentid == top.id]
        return [top, *(each for child in children for each in self._subtree(child))]

    def _visible_among(self, userids: list[str]) -> list[str]:
        profiles = [self.profiles.get(userid.lower()) for userid in userids]
        return [each.userid for each in profiles if each and each.visible]


def _summary(profile: Profile) -> Json:
    return {"userid": profile.userid, "name": profile.name, "department": profile.departments}
