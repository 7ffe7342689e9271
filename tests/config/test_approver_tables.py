"""A table of approvers gives those of its one best row, or nobody, and `errand check` says what is wrong with it."""

import random
from decimal import Decimal

import pytest
import xlsxwriter

from bot.company import load_company
from bot.server.reloading import Reloader
from config.approver_tables import ApproverTable, look_up
from config.departments import Department, Departments
from config.people import Directory, Person
from config.problems import WorkspaceError
from tests.support.office import open_office
from tests.support.processes import company

NAMES = {"jun": "周军", "mei": "林梅", "wei": "张伟", "wei2": "张伟", "tom": "Tom Price"}
DIRECTORY = Directory(
    (Person(id=key, name=name, email=f"{key}@example.com", office="x", language="zh") for key, name in NAMES.items()),
    departments=Departments([Department("研发中心", also_called=("R&D",)), Department("算法部", parent="研发中心")]),
)
LIMITS = """审批权限表
序号,部门,金额上限（元）,审批人
1,R&D,"￥5,000",周军(jun)
2,研发中心,10万,tom
3,算法部,1万以内,林梅、wei
4,,不限,"Price, Tom"
5,财务部,,
"""


def approvers(root, department, amount, file="limits.csv"):
    table = ApproverTable(file=file, gives="审批人", same={"部门": department}, up_to={"金额上限": amount})
    return [DIRECTORY.find(cell).id for cell in look_up(root, table, DIRECTORY)]


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        *((cell, "jun") for cell in ("JUN", "jun@example.com", "周　军", "周军（jun）", "jun - 周军", "周军jun")),
        ("Tom Price <tom@example.com>", "tom"),
        ("张伟(wei2)", "wei2"),
        *((cell, None) for cell in ("张伟", "林梅(jun)", "", "jun, mei")),
    ],
)
def test_a_cell_names_one_person_or_nobody(cell, found):
    assert getattr(DIRECTORY.find(cell), "id", None) == found


def test_the_nearest_department_wins_and_then_the_tightest_limit(tmp_path):
    (tmp_path / "limits.csv").write_bytes(LIMITS.encode("gbk"))
    for department, amount, expected in [
        ("研发中心/算法部", "10000", ["mei", "wei"]),
        ("算法部", "10000.01", ["tom"]),
        ("研发中心", 5000, ["jun"]),
        ("市场部", Decimal("1e9"), ["tom"]),
        ("财务部", 1, []),
        ("算法部", None, []),
    ]:
        assert approvers(tmp_path, department, amount) == expected


def test_a_unit_above_the_header_scales_the_limits(tmp_path):
    (tmp_path / "limits.csv").write_text("单位：万元\n部门,金额上限,审批人\n,2,mei\n,,jun", encoding="utf-8")
    assert [approvers(tmp_path, "", amount) for amount in (20000, 20001)] == [["mei"], ["jun"]]


def test_workbook_with_merged_cells_and_a_scale_in_its_heading(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "limits.xlsx") as book:
        book.add_worksheet("说明").write(0, 0, "部门")
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["部门", "*金额上限\n（万元）", "审批人"])
        sheet.merge_range("B4:B5", "研发中心")
        sheet.write_column("C4", [0.5, 10])
        sheet.write_column("D4", ["mei", "jun"])
    cases = [("算法部", 5000), ("算法部", 5001), ("算法部", 100001), ("市场部", 6000)]
    assert [approvers(tmp_path, *case, "limits.xlsx") for case in cases] == [["mei"], ["jun"], [], []]


@pytest.mark.parametrize("row", ["6,研发中心,5000,mei", "6,市场部,五千多,mei", "6,市场部,5.000,mei", '6,"市场部,1,mei'])
def test_a_tie_or_a_row_that_cannot_be_read_gives_nobody(tmp_path, row):
    (tmp_path / "limits.csv").write_text(LIMITS, encoding="utf-8")
    assert approvers(tmp_path, "研发中心", 1) == ["jun"]
    (tmp_path / "limits.csv").write_text(LIMITS + row, encoding="utf-8")
    assert approvers(tmp_path, "研发中心", 1) == []


def test_a_file_outside_the_workspace_is_never_read(tmp_path):
    (tmp_path / "limits.csv").write_text(LIMITS, encoding="utf-8")
    (root := tmp_path / "workspace").mkdir()
    (root / "limits.csv").symlink_to(tmp_path / "limits.csv")
    assert approvers(root, "研发中心", 1) == []
    with pytest.raises(ValueError, match="outside the workspace"):
        approvers(root, "研发中心", 1, "../limits.csv")


def test_the_order_of_the_rows_never_matters(tmp_path):
    dice, cells = random.Random(3), [(name, limit) for name in ("算法部", "研发中心", "") for limit in (10, 20, "")]
    for number in range(40):
        rows = [(*cell, dice.choice(list(NAMES))) for cell in dice.sample(cells, 5)]
        lines = [",".join(map(str, row)) for row in [("部门", "金额上限", "审批人"), *rows]]
        (tmp_path / f"{number}.csv").write_text("\n".join(lines), encoding="utf-8")
        amount = dice.choice([10, 11, 21])
        fitting = sorted((cells.index(row[:2]), row[2]) for row in rows if amount <= (row[1] or amount))
        assert approvers(tmp_path, "算法部", amount, f"{number}.csv") == [name for _, name in fitting[:1]]


SPEND = """
inputs: {cost: {type: money, label: Cost}}
tasks: {ok: {approver: "table:limits"}}
tables:
  limits:
    file: data/limits.csv
    gives: Who
    same: {Team: "{{ requester.department }}", Office: "{{ requester.office }}"}
    up_to: {Limit: "{{ cost.base }}"}
"""


def spending(files):
    company(files, spend=SPEND).write("data/limits.csv", "Team,Office,Limit,Who\n,,,max")
    files.write("errand.yaml", files.read("errand.yaml") + "departments: {Sales: {head: vee}}\n")
    files.edit("people.csv", "partner", "department")


def test_check_names_each_fault_of_a_table(starter):
    spending(starter)
    rows = ["Team,Office,Limit,Who", ",,1,gus", ",,2,Asker", "Sails,,,max", ",Lodnon,1,max", ",,1,vee", ",,3,"]
    starter.write("data/limits.csv", "\n".join([*rows, "Sales,,,max", ",london,,vee"]))
    found = "\n".join(map(str, load_company(starter.root).warnings))
    for words in (
        "limits.csv:2: warning: `gus` in row 2 has left",
        "`Asker` in row 3 is not one person",
        "`Sails` in row 4 is not one department, so it fits nothing.\n  fix: Did you mean `Sales`?",
        "`Lodnon` in row 5 is not anyone's `office`",
        "Rows 2 and 6 can fit equally",
        "Row 7 names no approver",
        "Rows 8 and 9 can fit equally",
    ):
        assert words in found
    for text, words in [("Team,Office,Limits,Who", "no column `Limit`"), (f"{rows[0]}\n,,$5,max", "compared in GBP")]:
        starter.write("data/limits.csv", text)
        with pytest.raises(WorkspaceError, match=words):
            load_company(starter.root)


async def test_a_server_follows_an_edited_table_and_an_export_of_any_name(starter):
    spending(starter)
    async with open_office(starter) as office:
        running = office.chat.dry_run.running
        reloader, directory = Reloader(running, [], lambda: None), running.company.workspace.directory
        await reloader.reload()
        await office.submit("ann", "spend £5")
        reloader.people_changed.clear()
        starter.edit("data/limits.csv", "max", "pat")
        await reloader.reload()
        assert reloader.people_changed.is_set()
        await running.engine.review()
        await office.wait("1s")
        assert "ann" in [post.to for post in await office.click("pat", "approve")]

        # An export that has lost most of its rows is held back, and the departments stay.
        starter.write("data/export.csv", "\n".join(starter.read("people.csv").splitlines()[:2]))
        starter.write("errand.yaml", starter.read("errand.yaml") + "people: {file: data/export.csv}\n")
        await reloader.reload()
        await reloader.reload()
        assert "held back" in reloader.problem
        assert starter.root / "data/export.csv" in [path for path, _, _ in reloader.stamp]
        assert directory.with_missing.departments.chain("sales") == [Department("Sales", "vee")]
