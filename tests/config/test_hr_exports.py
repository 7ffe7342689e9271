"""An HR system's export loads as it is, with departments and roles kept beside it."""

import csv
import io
import random

import pytest
import xlsxwriter

from config.people_file.reading import read_people_file, read_statuses
from config.problems import WorkspaceError
from config.settings import parse_settings

SETTINGS = """
offices:
  shenzhen: {timezone: Asia/Shanghai, currency: CNY, calendar: CN, also_called: [深圳]}
  london: {timezone: Europe/London, currency: GBP, calendar: GB-ENG, also_called: [伦敦], language: en}
currencies: {base: CNY}
"""
ROSTER = """员工花名册（导出时间 2027-01-02）
工号,姓名,一级部门,二级部门,岗位,直属上级,直属上级工号,虚线上级工号,工作地点,员工状态
001,高远,总经办,,CEO,,,,深圳,在职
002,周军,研发中心,,副总裁,高远,001,,深圳,在职
003,林梅,研发中心,综合部,经理,周军,002,005,深圳,试用期
004,张伟,研发中心,综合部,工程师,林梅,003,,深圳,外派
005,陈华,海外部,综合部,经理,高远,001,,伦敦,在职
006,王芳,海外部,综合部,专员,陈华,005,,London,已解约
007,李强,海外部,,专员,陈华,005,,伦敦,待入职
合计：7人
"""
STATUSES = "people:\n  file: export.csv\n  statuses: {active: 外派, left: [已解约]}\n"


@pytest.fixture
def load(tmp_path):
    def directory(text=ROSTER, more=STATUSES, encoding="utf-8"):
        (tmp_path / "export.csv").write_bytes(text.encode(encoding))
        settings, origin = parse_settings(SETTINGS + more)
        return read_people_file(tmp_path, settings.people).directory(tmp_path, settings, origin)

    return directory


def chain(directory, name):
    return [(department.name, department.head) for department in directory.departments.chain(name)]


def said(problems):
    return " ".join(f"{problem.file}:{problem.line} {problem.message} {problem.fix}" for problem in problems)


def test_every_row_of_a_workbook_is_used_or_named_as_unused(tmp_path, load):
    with xlsxwriter.Workbook(tmp_path / "花名册.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(csv.reader(io.StringIO(ROSTER))):
            sheet.write_row(line, 0, row)
    more = STATUSES.replace("export.csv", "花名册.xlsx") + "  columns: {dotted_line: 虚线上级工号}\n"
    directory = load("", more)
    assert [(person.id, person.manager, person.office, person.language) for person in directory][2:] == [
        ("003", "002", "shenzhen", "zh"),
        ("004", "003", "shenzhen", "zh"),
        ("005", "001", "london", "en"),
    ]
    assert (directory.get("003").facts["dotted_line"], list(directory.left)) == ("005", ["006"])
    assert [warning.message for warning in directory.warnings] == [
        "These rows are notes or totals, and are not used: 10.",
        "These rows are of people who have not started, and are not used: 9.",
    ]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (
            "Employee Number,First Name,Last Name,Work Email,Location,Supervisor,Worker Status\n"
            "e1,Ada,King,ada@example.com,London,Ada King,Active\n"
            'e2,Bo,Lund,bo@example.com,London,"King, Ada",Leave of Absence\n'
            "e3,Cy,Moss,cy@example.com,London,Bo Lund (e2),Terminated\n",
            "{}",
        ),
        (
            "Pers.No.;Surname;Called;Base;Boss;State\n"
            "e1;King;Ada;London;-;Active\ne2;Lund;Bo;伦敦;e1 - Ada King;\ne3;Moss;Cy;London;e2;left\n",
            "{id: Pers.No., name: [Called, Surname], office: Base, manager: Boss, status: State}",
        ),
        (
            "Staff ID,Name,Email,Site,Manager,Manager Email,Status\n"
            "e1,Ada King,ada@example.com,London,,,\ne2,Bo Lund,bo@example.com,London,Addie,ADA@example.com,\n"
            "e3,Cy Moss,,London,Bo,bo@example.com,Resigned\n",
            "{}",
        ),
    ],
)
def test_other_systems_headings_and_managers_give_the_same_people(tmp_path, load, text, columns):
    more = f"people: {{file: export.csv, columns: {columns}}}"
    directory = load(text, more)
    found = [(person.id, person.name, person.manager) for person in directory.ever_known]
    assert found == [("e1", "Ada King", None), ("e2", "Bo Lund", "e1"), ("e3", "Cy Moss", "e2")]
    (tmp_path / "export.csv").write_text(text + '"broken')
    assert read_statuses(tmp_path, parse_settings(SETTINGS + more)[0].people)["e3"] == "left"


@pytest.mark.parametrize(
    ("header", "cells", "columns"), [("名,姓", "梅,林", "{}"), ("甲,乙", "林,梅", "{name: [甲, 乙]}")]
)
def test_chinese_name_is_joined_with_the_family_name_first(load, header, cells, columns):
    more = f"people: {{file: export.csv, default_office: london, columns: {columns}}}"
    assert load(f"工号,{header},上级\n1,{cells},\n", more, "gbk").get("1").name == "林梅"


@pytest.mark.parametrize(
    "heads",
    [
        "  heads_from_managers: true",
        "  columns: {department_head: 岗位}\n  head_marks: [CEO, 副总裁, 经理]",
        "departments:\n  研发中心: {head: 周军}\n  研发中心/综合部: {head: 003}",
        "  departments_file: departments.csv",
    ],
)
def test_departments_of_one_name_keep_their_own_heads(tmp_path, load, heads):
    (tmp_path / "departments.csv").write_bytes(
        "部门名称,上级部门,负责人\n研发中心,,周军(002)\n综合部,研发中心,林梅".encode("gbk")
    )
    directory = load(more=STATUSES + heads)
    own = directory.get("004").facts["department"]
    assert (
        chain(directory, own)
        == chain(directory, "研发中心 > 综合部")
        == [("研发中心/综合部", "003"), ("研发中心", "002")]
    )
    assert chain(directory, "综合部") == []


def test_declared_parents_and_aliases_hold_for_plain_names(load):
    text = "id,name,office,manager,department,是否部门负责人\na,A,london,,Board,是\nb,B,london,a,r&d,否\n"
    directory = load(text, STATUSES + "departments:\n  R&D: {parent: Board, also_called: 研发}")
    assert chain(directory, "研发") == [("R&D", None), ("Board", "a")]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("departments:\n  研发中心: {parent: 研发中心/综合部}", "loop: 研发中心 > 综合部 > 研发中心"),
        ("departments:\n  A: {parent: B}\n  B: {parent: A}", "errand.yaml:11 The departments loop: B > A > B"),
        ("departments:\n  海外部: {parent: 总经办公室}", "is not a department. Did you mean `总经办`?"),
        ("departments:\n  综合部: {head: 003}", "may be `研发中心/综合部` or `海外部/综合部`"),
        ("roles: {finance: 林梅}", "only a name"),
        ("  columns: {grade: 岗位名}", "export.csv:2 There is no column `岗位名`"),
        ("  departments_file: ../departments.csv", "outside the workspace"),
    ],
)
def test_mistake_in_the_mapping_is_refused_with_its_cause(load, more, words):
    with pytest.raises(WorkspaceError) as raised:
        load(more=STATUSES + more)
    assert words in said(raised.value.problems)


def test_a_managers_name_is_never_guessed_at(load):
    assert "says `高远`" in said(load(ROSTER.replace("林梅,003", "高远,003")).warnings)
    with pytest.raises(WorkspaceError, match="the name of several people"):
        load("工号,姓名,上级,工作地点\n1,张伟,,深圳\n2,张伟,1,深圳\n3,林梅,张伟,深圳\n")


def test_roles_and_heads_outlive_a_new_export_and_those_who_have_gone_are_named(load):
    more = STATUSES + "roles:\n  Finance: [003, 陈华(005), 006, 099]\ndepartments:\n  海外部: {head: 006}"
    directory = load(ROSTER.replace("经理", "总监"), more)
    assert [person.id for person in directory.holders("finance")] == ["003", "005"]
    for words in ("`006` has left, and so", "`099` is not one person", "`海外部`, `006`, has left"):
        assert words in said(directory.warnings)


def test_any_tree_is_read_back_from_its_paths_in_any_order(load):
    dice = random.Random(7)
    for _ in range(30):
        paths = sorted({tuple(dice.choices("ABC", k=dice.randint(1, 4))) for _ in range(8)})
        rows = [f"p{n},P{n},london,,{dice.choice(['/', ' > ']).join(path)},yes" for n, path in enumerate(paths)]
        dice.shuffle(rows)
        directory = load("\n".join(["id,name,office,manager,department,department_head", *rows]))
        heads = {path: f"p{n}" for n, path in enumerate(paths)}
        for path, head in heads.items():
            found = [head for _, head in chain(directory, directory.get(head).facts["department"])]
            assert found == [heads.get(path[:end]) for end in range(len(path), 0, -1)]
