"""The people file as HR saves it gives the same directory as a clean one, or a message that names the cause."""

import csv
import zipfile

import openpyxl
import pytest
import xlsxwriter

from bot.company import load_company
from config.problems import WorkspaceError
from config.workspace import read_workspace

CHINESE_HEADER = "工号,*姓名（必填）,邮箱,办公地点,语言,直属上级,角色,企业微信账号,Slack ID,部门,department_head,飞书"
HEADER = ["id", "name", "office", "language", "manager"]


def people(files):
    return list(read_workspace(files.root).directory)


def problems(files):
    with pytest.raises(WorkspaceError) as raised:
        load_company(files.root)
    return [(problem.file, problem.line, f"{problem.message} {problem.fix}") for problem in raised.value.problems]


def warnings(files):
    return [
        (warning.line, warning.message) for warning in load_company(files.root).warnings if "people" in warning.file
    ]


def rows_of(files):
    return list(csv.reader(files.read("people.csv").splitlines()))


def save_workbook(files, *, finish=lambda book, sheet: None, **sheets):
    (files.root / "people.csv").unlink()
    with xlsxwriter.Workbook(files.root / "people.xlsx") as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
        finish(book, sheet)


def set_statuses(files, **statuses):
    header, *rows = files.read("people.csv").splitlines()
    rows = [f"{row},{statuses.get(row.partition(',')[0], '')}" for row in rows]
    files.write("people.csv", "\n".join([f"{header},status", *rows, ""]))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeffsep=;\r\n" + text.replace(",", ";").replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "员工花名册\n姓名,张伟\n\n" + CHINESE_HEADER + text[text.index("\n") :].replace(",zh,", ",中文,"),
        lambda text: text.replace("manager", '"Reports to\n(id)"').replace("email", "E-mail"),
        lambda text: text.replace("\ntom", f"\n{text.splitlines()[0]}\ntom"),
        lambda text: text.replace("demo-mei", "\u200bdemo-mei\xa0"),
    ],
    ids=["sep", "carriage returns", "Chinese", "wrapped heading", "repeated header", "pasted"],
)
def test_csv_as_it_is_saved_gives_the_same_directory(starter, saved):
    clean = people(starter)
    (starter.root / "people.csv").write_bytes(saved(starter.read("people.csv")).encode())
    assert people(starter) == clean


@pytest.mark.parametrize(
    ("name", "encoding", "separator"),
    [("people.csv", "gbk", ","), ("people.CSV", "utf-16", "\t"), ("People.csv", "utf-8-sig", ";")],
)
def test_leaver_is_read_as_one_however_windows_saves_the_file(starter, name, encoding, separator):
    set_statuses(starter, oliver="离职")
    clean, text = people(starter), starter.read("people.csv")
    (starter.root / "people.csv").unlink()
    (starter.root / name).write_bytes(text.replace(",", separator).replace("\n", "\r\n").encode(encoding))
    assert (people(starter), len(clean)) == (clean, 8)


def test_export_of_an_hr_system_is_read_as_it_comes(starter):
    rows = [
        ["工号", "姓名", "直属上级", "直属上级工号", "工作地点", "员工状态"],
        ["001", "员工1", "", "", "深圳", "停薪留职"],
        ["2.0", "Zoe\u0308", "员工1", "００１", "伦敦", "On leave"],
        ["003", "员工3", "员工1", "001", "London", "已离职"],
        ["", "员工4", "员工1", "001", "", "待入职"],
    ]
    save_workbook(starter, Staff=rows)
    assert [(p.id, p.name, p.office, p.language, p.manager) for p in people(starter)] == [
        ("001", "员工1", "shenzhen", "zh", None),
        ("2", "Zo\xeb", "london", "en", "001"),
    ]


def test_leaver_under_an_unknown_heading_is_pointed_out(starter):
    set_statuses(starter, tom="离职")
    starter.edit("people.csv", "status", "在离职")
    assert warnings(starter) == [(6, "`tom` counts as active, though the column `在离职` says `离职`.")]


def test_alias_beside_the_columns_own_name_is_a_further_column(starter):
    starter.write("people.csv", "id,工号,姓名,office,language,manager,部门\nmei,0042,林梅,shenzhen,zh,,销售\n")
    assert [(one.id, one.columns) for one in people(starter)] == [("mei", {"工号": "0042", "department": "销售"})]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("zh,oliver", "zh,Oliver Reed (jun)", "is not an id in this file"),
        ("U0TOM0001", '"U0TOM0001', "never closed"),
        ("tom,Tom", "1.10101E+17,Tom", "Excel has rounded"),
        ("it ops", "#N/A", "holds the error"),
        ("grace,Grace", ",Note,,london,en,,,,\ngrace,Grace", "This row has no id"),
        ("id,name,email", "工号,name,员工编号", "twice, as `工号` and `员工编号`"),
        ("tom,Tom", "合计,,\ntom,Tom", "a note or a total"),
    ],
)
def test_mistake_is_named_with_its_line(starter, old, new, said):
    line = starter.edit("people.csv", old, new)
    assert [(file, at, said in words) for file, at, words in problems(starter)] == [("people.csv", line, True)]


def test_workbook_with_a_cover_a_title_and_gaps_gives_the_same_directory(starter):
    clean, (_, *rows) = people(starter), rows_of(starter)
    staff = [["员工花名册"], [], CHINESE_HEADER.split(","), *rows[:3], [], *rows[3:]]
    save_workbook(
        starter,
        Cover=[["Staff list"], ["姓名", "邮箱"], ["id", "The number on their badge"]],
        Staff=[["", *row] for row in staff],
        finish=lambda book, sheet: sheet.write_blank("XFD1048576", None, book.add_format({"bold": True})),
    )
    assert people(starter) == clean


def test_numbers_formulas_and_merged_cells_read_as_excel_shows_them(starter):
    def finish(book, sheet):
        sheet.write_number("A3", 42, book.add_format({"num_format": "00000"}))
        sheet.write_formula("B3", '="Person "&2', value="Person 2")
        sheet.merge_range("E3:E4", "1001")

    rows = [[1001.0, "Person 1", "london", "en"], ["", "", "london", "en"], [13800138000, "Person 3", "london", "en"]]
    save_workbook(starter, Staff=[HEADER, *rows], finish=finish)
    assert [(one.id, one.name, one.manager) for one in people(starter)] == [
        ("1001", "Person 1", None),
        ("00042", "Person 2", "1001"),
        ("13800138000", "Person 3", "1001"),
    ]


def test_mistakes_name_the_workbook_when_it_is_the_file_in_use(starter):
    starter.edit("people.csv", "shenzhen,zh,oliver", "shenzen,zh,oliver")
    save_workbook(starter, Staff=[["Title"], *rows_of(starter)])
    assert problems(starter) == [
        ("people.xlsx", 5, "`shenzen` is not an office in errand.yaml. Did you mean `shenzhen`?")
    ]


def test_other_files_mistakes_point_to_the_workbook_too(starter):
    save_workbook(starter, Staff=rows_of(starter)[:-1])
    assert "There is no person `sam` in people.xlsx." in problems(starter)[0][2]


def test_both_formats_at_once_are_refused(starter):
    (starter.root / "people.xlsx").write_bytes(b"")
    assert problems(starter) == [("people.xlsx", None, "people.csv is there too. Keep only one of them.")]


def test_second_sheet_of_people_is_not_silently_dropped(starter):
    header, *rows = rows_of(starter)
    save_workbook(starter, One=[header, *rows[:5]], Two=[header, *rows[5:]])
    assert "`One` and `Two` both have the header" in problems(starter)[0][2]


def test_formula_that_was_never_worked_out_is_not_read_as_empty(starter):
    save_workbook(starter, Staff=rows_of(starter))
    book = openpyxl.load_workbook(starter.root / "people.xlsx")
    book.active["F4"] = "=A3"
    book.save(starter.root / "people.xlsx")
    assert [(line, "F4 has no saved value" in words) for _, line, words in problems(starter)] == [(4, True)]


@pytest.mark.parametrize(
    ("part", "times", "said"),
    [
        (b" ", 30_000_001, "unpacks to more than 30 MB"),
        (b'<mergeCell ref="A1:XFD1048576"/>', 1, "More than 200,000 cells are merged"),
        (b"anything else", 1, "not a workbook that can be read"),
    ],
)
def test_workbook_past_a_limit_or_damaged_is_refused(starter, part, times, said):
    (starter.root / "people.csv").unlink()
    with zipfile.ZipFile(starter.root / "people.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", part * times)
    assert [(file, said in words) for file, _, words in problems(starter)] == [("people.xlsx", True)]


def test_leaver_is_out_of_the_directory_and_their_account_can_be_handed_on(starter):
    set_statuses(starter, wei="离职", mei="Active", jun="在职")
    starter.edit("people.csv", "demo-mei", "demo-wei")
    starter.edit("people.csv", "wei@example.com,shenzhen", "wei@example.com,closed_office")
    directory = load_company(starter.root).workspace.directory
    assert (directory.get("wei"), directory.with_account("wecom", "demo-wei").id) == (None, "mei")
    assert [one.id for one in directory.holders("finance")] == ["priya"]


def test_team_of_a_leaver_reports_to_the_next_active_person(starter):
    starter.edit("people.csv", "zh,grace,tech_director", "zh,oliver,")
    starter.edit("people.csv", "it ops", "it ops tech_director")
    set_statuses(starter, jun="left", oliver="Inactive")
    assert {one.id: one.manager for one in people(starter)}.items() >= {"tom": "grace", "mei": "grace"}.items()
    assert warnings(starter) == [
        (5, "`jun` has left, so `grace` now stands as the manager of tom."),
        (3, "`oliver` has left, so `grace` now stands as the manager of mei."),
    ]


def test_loop_through_a_leaver_is_a_loop(starter):
    starter.edit("people.csv", "zh,grace,tech_director", "zh,tom,tech_director")
    set_statuses(starter, jun="left")
    assert [(line, "tom > jun > tom" in words) for _, line, words in problems(starter)] == [(6, True)]


def test_unknown_status_is_not_guessed(starter):
    set_statuses(starter, tom="gone?")
    assert [(line, "`gone?` is not a status" in words) for _, line, words in problems(starter)] == [(6, True)]


def test_sample_people_are_warned_of_only_beside_real_ones(starter):
    assert warnings(starter) == []
    starter.edit("people.csv", "wei@example.com,shenzhen,zh,grace,finance,demo-wei", ",shenzhen,zh,grace,finance,w")
    said = (
        "The starter's sample people are still here, beside real ones: grace, oliver, mei, jun, tom, priya, hua, sam."
    )
    assert warnings(starter) == [(None, said)]


def test_sync_settings_must_name_offices_that_exist(starter):
    starter.write("errand.yaml", starter.read("errand.yaml") + "people_sync: {offices: {Europe/Paris: londn}}\n")
    assert [words for *_, words in problems(starter)] == ["There is no office `londn`. Did you mean `london`?"]


@pytest.mark.parametrize(
    ("heading", "stays", "goes"), [("是否在职", "是", "否"), ("Active", "TRUE", "FALSE"), ("Has left?", "", "Y")]
)
def test_yes_or_no_column_tells_who_has_left(starter, heading, stays, goes):
    header, *rows = starter.read("people.csv").splitlines()
    marked = [f"{row},{goes if row.startswith('tom,') else stays}" for row in rows]
    starter.write("people.csv", "\n".join([f"{header},{heading}", *marked]))
    directory = read_workspace(starter.root).directory
    assert (len(directory), list(directory.left)) == (len(rows) - 1, ["tom"])


def test_leaving_date_of_someone_active_is_warned_of(starter):
    starter.edit("people.csv", "feishu\n", "feishu,离职日期\n")
    starter.edit("people.csv", "Engineering,,\n", "Engineering,,,2026/12/1\n")
    assert warnings(starter) == [(6, "The column `离职日期` has a date for tom, who count as active.")]
