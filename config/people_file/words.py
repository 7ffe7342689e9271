"""The headings, languages and statuses that a people file may use."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal

from config import messengers
from config.text import Language, is_language

REQUIRED = ("id", "name", "office", "manager")
LEFT = "left"
CHINESE = re.compile("[\u4e00-\u9fff]")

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
# The headings of HR systems' exports. Of several that a file has, the first counts.
_IN_EXPORTS = {
    "id": "employeenumber employeeno employeecode empid empno workerid personnumber personnelnumber staffnumber "
    "staffno associateid 员工工号 员工编码 人员编号 人员编码 职工号 职工编号 职员编号",
    "name": "employeename legalname displayname workername worker staffname preferredname 人员姓名 职工姓名 中文名",
    "given_name": "firstname givenname forename legalfirstname 名",
    "family_name": "lastname surname familyname legallastname 姓",
    "email": "businessemail companyemail primaryworkemail emailwork workemailaddress 公司邮箱 办公邮箱 邮箱地址",
    "office": "officelocation worklocation location site 工作城市 办公城市 常驻地 常驻城市 工作所在地",
    "manager": "managerid manageremployeeid manageremployeenumber managernumber managerno linemanagerid supervisorid "
    "supervisoremployeeid reportstoid 直属上级工号 直接上级工号 上级工号 直属领导工号 直属主管工号 直接主管工号 "
    "主管工号 汇报对象工号 汇报上级工号 直线经理工号 manageremail managersemail manageremailaddress linemanageremail "
    "supervisoremail 直属上级邮箱 上级邮箱 manager linemanager reportsto 直属上级 直接上级 上级 直属领导 汇报对象 "
    "supervisor managername supervisorname reportingto 直属主管 直接主管 汇报上级 直线经理 上级领导",
    "manager_name": "othermanager managername linemanager linemanagername reportsto supervisor supervisorname "
    "直属上级 直接上级 上级 直属领导 汇报对象 直属主管 直接主管 直属上级姓名 上级姓名",
    "status": "workerstatus personstatus assignmentstatus positionstatus 雇佣状态 聘用状态 在岗状态 工作状态",
    "department": "departmentname dept orgunit organisationalunit organizationalunit 所属部门 所在部门 部门名称 主部门",
    "department_path": "departmentpath departmentfullpath 部门全路径 部门路径 组织全路径 组织路径",
    "department_head": "isdepartmenthead departmenthead headofdepartment ishead 是否部门负责人 是否为部门负责人 "
    "是否负责人 是否部门主管 是否此部门主管 部门负责人工号 部门负责人 部门主管",
}
_LEVEL = re.compile(
    r"([1-9一二三四五六七八九])级(?:部门|组织)|(?:department|dept|org)(?:level|l)([1-9])|l(?:evel)?([1-9])department"
)
_BLANKS = {"", "-", "--", "—", "/", "n/a", "none", "null", "无"}
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("en", "english", "英文", "英语"), "en"),
    **dict.fromkeys(("zh", "chinese", "中文", "简体中文", "汉语"), "zh"),
}
_ACTIVE = (
    "active employed probation intern onleave leaveofabsence "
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
    return {heading: column for column, aliases in headings.items() for heading in (bare(column), *aliases)}


@lru_cache(maxsize=1024)
def bare(heading: str) -> str:
    """Templates mark headings with stars and hints, as in `*姓名（必填）`."""
    return re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", heading).lower())


def column_called(heading: str) -> str | None:
    return _columns_by_heading().get(bare(heading))


@cache
def preferred_headings(column: str) -> tuple[str, ...]:
    return tuple(_IN_EXPORTS[column].split())


def level_of(heading: str) -> int | None:
    """Of a column such as 二级部门."""
    found = _LEVEL.fullmatch(bare(heading))
    return int(unicodedata.numeric(found[1] or found[2] or found[3])) if found else None


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def flags_a_leaver(heading: str, cell: str) -> bool:
    return cell.lower() in _FLAGS.get(bare(heading), ())


def yes_or_no(cell: str) -> bool | None:
    return True if cell.lower() in _YES else False if cell.lower() in _NO else None


def is_leaving_date(heading: str) -> bool:
    return bool(_LEAVING_DATE.fullmatch(bare(heading)))


def language_called(written: str) -> Language | None:
    name = re.split("[-_]", written.lower())[0]
    return _LANGUAGES.get(name) or (name if is_language(name) else None)


def status_called(written: str) -> Status | None:
    return _STATUSES.get(re.sub(r"(?<=\w)[\s-]+(?=\w)", "", written.lower()))


def roles_in(cell: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w-]+", cell.lower()))
