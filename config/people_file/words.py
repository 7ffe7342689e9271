"""The headings, languages and statuses that a people file may use."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal

from config import messengers
from config.text import Language, is_language

REQUIRED = ("id", "name", "office", "manager")
LEFT = "left"

Status = Literal["active", "left", "not_started"]

# In small letters, and without spaces or punctuation.
_ALIASES = {
    "id": "employeeid staffid 工号 员工号 员工编号 员工id",
    "name": "fullname 姓名 员工姓名",
    "email": "emailaddress workemail 邮箱 电子邮箱 电子邮件 企业邮箱 工作邮箱",
    "office": "办公室 办公地 办公地点 工作地 工作地点",
    "language": "语言",
    "manager": "managerid linemanager reportsto 上级 直属上级 直接上级 直属领导 汇报对象 上级工号 直属上级工号",
    "roles": "角色",
    "status": "employmentstatus employeestatus 状态 在职状态 员工状态 人员状态 任职状态",
    "department": "部门",
}
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("en", "english", "英文", "英语"), "en"),
    **dict.fromkeys(("zh", "chinese", "中文", "简体中文", "汉语"), "zh"),
}
_ACTIVE = (
    "active employed probation intern onleave "
    "在职 在岗 正式 转正 已转正 试用 试用期 实习 实习期 返聘 待离职 休假 产假 病假 停薪留职"
)
_LEFT = "left leaver inactive terminated resigned retired dismissed 离职 已离职 辞职 辞退 退休 已退休 停用"
_NOT_STARTED = "notstarted prehire 待入职"
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("", *_ACTIVE.split()), "active"),
    **dict.fromkeys(_LEFT.split(), "left"),
    **dict.fromkeys(_NOT_STARTED.split(), "not_started"),
}
_YES, _NO = {"yes", "y", "true", "1", "是"}, {"no", "n", "false", "0", "否"}
# Columns that give a status as a yes or a no, each with the answers that mean "left".
_FLAGS = {
    **dict.fromkeys(("active", "isactive", "employed", "在职", "是否在职"), _NO),
    **dict.fromkeys(("left", "hasleft", "leaver", "terminated", "inactive", "离职", "已离职", "是否离职"), _YES),
}
_LEAVING_DATE = re.compile(r"(?:leaving|termination|exit)date|last(?:working)?day|离职(?:日期|时间)|最后工作日")


@cache
def own_columns() -> tuple[str, ...]:
    """Those that mean something to Errand. Any other is one of a person's `columns`."""
    accounts = [column.name for column in messengers.account_columns()]
    return (*REQUIRED, "language", "email", "roles", "status", *accounts)


@cache
def code_columns() -> frozenset[str]:
    """Those that hold an id or a keyword, and never free text."""
    accounts = [column.name for column in messengers.account_columns() if column.pattern]
    return frozenset(("id", "manager", "office", "language", "status", *accounts))


def usual_header() -> str:
    return ",".join(("id", "name", "email", "office", "language", "manager", "roles", *messengers.usual_columns()))


@cache
def _columns_by_heading() -> dict[str, str]:
    headings = {column: aliases.split() for column, aliases in _ALIASES.items()}
    headings |= {column.name: list(column.headings) for column in messengers.account_columns()}
    return {heading: column for column, aliases in headings.items() for heading in (_bare(column), *aliases)}


@lru_cache(maxsize=1024)
def _bare(heading: str) -> str:
    """Templates mark headings with stars and hints, as in `*姓名（必填）`."""
    return re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", heading).lower())


def column_called(heading: str) -> str | None:
    return _columns_by_heading().get(_bare(heading))


def flags_a_leaver(heading: str, cell: str) -> bool:
    return cell.lower() in _FLAGS.get(_bare(heading), ())


def yes_or_no(cell: str) -> bool | None:
    return True if cell.lower() in _YES else False if cell.lower() in _NO else None


def is_leaving_date(heading: str) -> bool:
    return bool(_LEAVING_DATE.fullmatch(_bare(heading)))


def language_called(written: str) -> Language | None:
    name = re.split("[-_]", written.lower())[0]
    return _LANGUAGES.get(name) or (name if is_language(name) else None)


def status_called(written: str) -> Status | None:
    return _STATUSES.get(re.sub(r"(?<=\w)[\s-]+(?=\w)", "", written.lower()))


def roles_in(cell: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w-]+", cell.lower()))
