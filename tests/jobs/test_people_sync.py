"""`errand people sync` against both emulators, which start out agreeing with the starter's file."""

import asyncio
import csv
import json
import re
import time

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from bot.cli.commands.people import run_sync
from bot.cli.output import CommandFailed
from config.problems import WorkspaceError
from config.workspace import read_workspace
from jobs.people_sync import sync as sync_module
from tests.support.forked import ForkedStage, errand

FORMULAS = ["=1+1", "@Person 2", "'=Person 3", '-Person;=1+1, "4"']


@pytest.fixture
async def stage(starter, monkeypatch):
    async with ForkedStage(starter.root) as opened:
        for name, value in (opened.slack.env | opened.wecom.env).items():
            monkeypatch.setenv(name, value)
        yield opened


@pytest.fixture
def sync(stage, capsys):
    async def run(*, apply=True, force=False):
        ok = await run_sync(stage.root, apply=apply, force=force, as_json=True)
        printed = json.loads(capsys.readouterr().out)
        assert printed["ok"] == ok
        return printed

    return run


def changes(printed):
    return {change["id"]: change["cells"] for change in printed["changes"]}


def errors(printed):
    return [problem["message"] for problem in printed["problems"] if problem["severity"] == "error"]


def directory(files):
    return read_workspace(files.root).directory


def add_settings(files, text):
    files.write("errand.yaml", f"{files.read('errand.yaml')}people_sync: {text}\n")


def as_workbook(files):
    book = openpyxl.Workbook()
    book.active["A1"] = "Cover"
    sheet = book.create_sheet("Staff")
    for row in csv.reader(files.read("people.csv").splitlines()):
        sheet.append([cell or None for cell in row])
    (files.root / "people.csv").unlink()
    return book, sheet


async def test_command_previews_and_writes_only_when_told(stage, starter):
    stage.wecom.add_user("Person1", "Person 1", leader="demo-jun")
    stage.slack.user("U0TOM0001").profile.deleted = True
    before = starter.read("people.csv")
    preview = await asyncio.to_thread(errand, "people", "sync", "-w", starter.root, env=stage.env)
    assert (preview.returncode, starter.read("people.csv")) == (0, before)
    assert preview.stdout.startswith(
        "leave   tom (Tom Price): status left\n"
        "add     person1 (Person 1): office shenzhen, language zh, department Company, wecom Person1, manager jun\n"
    )
    assert preview.stdout.endswith("Preview: 1 added, 0 updated, 1 marked left. Add --apply to write people.csv.\n")
    done = await asyncio.to_thread(errand, "people", "sync", "--apply", "--json", "-w", starter.root, env=stage.env)
    assert json.loads(done.stdout)["written"]
    assert "U0TOM0001,Company/Engineering,,,left\n" in starter.read("people.csv")
    assert starter.read("people.csv").endswith("\nperson1,Person 1,,shenzhen,zh,jun,,Person1,,Company,,,\n")


async def test_people_are_matched_by_email_and_never_by_name(stage, starter, sync):
    stage.slack.add_user("U0MEI0001", "Person 1", email="MEI@example.com", tz="Europe/London")
    stage.wecom.add_user("other-wei", "张伟")
    stage.wecom.add_user("p2", "Person 2", email="p2@example.com").profile.shares_email = True
    stage.slack.add_user("U0PERSON2", "p2", email="p2@example.com")
    printed, people = await sync(), directory(starter)
    assert list(changes(printed)) == ["mei", "other-wei", "p2"]
    assert changes(printed)["mei"] == {"slack": "U0MEI0001"}
    assert (people.get("other-wei").roles, people.get("wei").accounts) == ((), {"wecom": "demo-wei"})
    assert (people.get("p2").name, people.get("p2").accounts) == ("Person 2", {"wecom": "p2", "slack": "U0PERSON2"})
    assert "`other-wei` is new, and has the same name as `wei`" in printed["notes"][0]
    assert changes(await sync()) == {}


async def test_email_that_is_not_one_accounts_alone_joins_nothing(stage, sync):
    stage.slack.add_user("U0PERSON1", "Person 1", email="mei@example.com")
    stage.slack.add_user("U0PERSON2", "Person 2", email="mei@example.com")
    stage.slack.add_user("U0PERSON3", "Person 3", email="grace@example.com")
    printed = await sync()
    assert (changes(printed), len(printed["notes"])) == ({}, 3)


async def test_new_people_get_an_id_an_office_and_a_language(stage, starter, sync):
    add_settings(starter, "{offices: {海外部: london, Europe/Paris: london}, default_office: shenzhen}")
    stage.wecom.add_department(2, "海外部")
    stage.wecom.add_department(3, "Sales", parentid=2)
    stage.wecom.add_user("p1", "Person 1", departments=[3], leader="p2")
    stage.wecom.add_user("p2", "Person 2", departments=[])
    stage.slack.add_user("U0PERSON3", "Person 3", email="tom@other.example", tz="Europe/Paris", locale="fr-FR")
    stage.slack.add_user("U0PERSON4", "Person 4", email="finance@example.com", tz="Europe/London", locale="zh-CN")
    stage.slack.add_user("U0PERSON5", "Person 5")
    await sync()
    assert [(one.id, one.office, one.language, one.manager) for one in directory(starter)][9:] == [
        ("p1", "london", "zh", "p2"),
        ("p2", "shenzhen", "zh", None),
        ("tom-2", "london", "en", None),
        ("finance-2", "london", "zh", None),
        ("u0person5", "shenzhen", "en", None),
    ]


async def test_what_was_set_by_hand_stays(stage, starter, sync):
    starter.edit("people.csv", "zh,grace,hr", "zh,,hr")
    starter.write("people.csv", starter.read("people.csv") + "p1,Person 1,,london,en,,,,\n")
    for account in ("demo-mei", "demo-hua"):
        stage.wecom.user(account).profile.leader, stage.wecom.user(account).profile.name = "demo-jun", "Person 2"
    assert changes(await sync()) == {"hua": {"manager": "jun"}}


async def test_bots_guests_outsiders_and_deactivated_accounts_are_never_added(stage, sync):
    for number, flag in enumerate([{"bot": True}, {"guest": True}, {"deleted": True}, {"team_id": "T0OTHER"}]):
        stage.slack.add_user(f"U0PERSON{number}", f"Person {number}", **flag)
    for status in (2, 5):
        stage.wecom.add_user(f"p{status}", f"Person {status}", status=status)
    assert changes(await sync()) == {}


async def test_leaver_has_lost_every_account_and_is_never_revived(stage, starter, sync):
    starter.edit("people.csv", "it ops", "it ops hr legal")
    starter.edit("people.csv", "demo-mei,", "demo-mei,U0DELETED")
    stage.wecom.user("demo-hua").profile.status = 5
    stage.slack.user("U0TOM0001").profile.guest = True
    assert changes(await sync()) == {"tom": {"status": "left"}, "hua": {"status": "left"}}
    stage.slack.user("U0TOM0001").profile.guest = False
    stage.slack.add_user("U0PERSON1", "Person 1", email="hua@example.com")
    again = await sync()
    assert (changes(again), sum("stays left" in note for note in again["notes"])) == ({}, 2)


async def test_platform_that_is_not_configured_is_left_alone(stage, starter, sync, monkeypatch):
    for name in [*stage.slack.env, "ERRAND_WECOM__AGENT_ID", "ERRAND_WECOM__TOKEN", "ERRAND_WECOM__AES_KEY"]:
        if not name.endswith("API_URL"):
            monkeypatch.delenv(name)
    stage.slack.user("U0TOM0001").profile.deleted = True
    stage.wecom.user("demo-mei").profile.status = 2
    printed = await sync()
    assert (printed["platforms"], changes(printed)) == (["wecom"], {"mei": {"status": "left"}})


@pytest.mark.parametrize("code", [60011, 60111, 60021, 50002])
async def test_narrower_visible_range_makes_no_leavers(stage, sync, code):
    profile = stage.wecom.user("demo-mei").profile
    profile.visible, profile.hidden_code = False, code
    printed = await sync()
    assert changes(printed) == {}
    (note,) = printed["notes"]
    assert note.startswith("`mei` stays, though their wecom account demo-mei is outside the visible range")


async def test_members_who_are_visible_through_a_tag_are_added(stage, sync):
    stage.wecom.department(1).visible = False
    stage.wecom.add_user("p1", "Person 1").profile.tag = 7
    assert list(changes(await sync())) == ["p1"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
async def test_file_is_written_back_in_its_own_encoding(stage, starter, sync, encoding):
    before = starter.read("people.csv")
    (starter.root / "people.csv").unlink()
    (starter.root / "people.CSV").write_bytes(before.encode(encoding))
    stage.wecom.add_user("p1", "王喆")
    await sync()
    assert (starter.root / "people.CSV").read_bytes() == f"{before}p1,王喆,,shenzhen,zh,,,p1,,Company,,\n".encode(
        encoding
    )


async def test_name_that_the_files_encoding_cannot_hold_is_kept_whole(stage, starter, sync):
    text = starter.read("people.csv").replace("Grace Hall", "Grâce Hélène")
    (starter.root / "people.csv").write_bytes(re.sub("[一-龥]+", "Zoë Müller", text).encode("cp1252"))
    stage.wecom.add_user("p1", "王喆")
    await sync()
    assert [directory(starter).get(name).name for name in ("grace", "p1")] == ["Grâce Hélène", "王喆"]


@pytest.mark.parametrize("allowed_by", ["force", "{max_leavers: 3}", "{max_leavers_percent: 34}"])
async def test_mass_deactivation_stops_unless_it_is_allowed(stage, starter, sync, allowed_by):
    starter.edit("people.csv", "it ops", "it ops hr legal")
    for account in ("demo-mei", "demo-hua", "demo-wei"):
        stage.wecom.user(account).profile.status = 5
    assert errors(await sync()) == ["3 of 9 people would be marked left: mei, wei, hua."]
    assert len(directory(starter)) == 9
    if allowed_by != "force":
        add_settings(starter, allowed_by)
    await sync(force=allowed_by == "force")
    assert len(directory(starter)) == 6


async def test_file_that_would_fail_check_is_not_written_even_by_force(stage, starter, sync):
    starter.edit("people.csv", "zh,grace,hr", "zh,,hr")
    starter.edit("people.csv", "zh,oliver", "zh,hua")
    before = starter.read("people.csv")
    stage.wecom.user("demo-hua").profile.leader = "demo-mei"
    assert "The reporting line loops: mei > hua > mei." in errors(await sync(force=True))
    stage.wecom.user("demo-hua").profile.leader = None
    stage.slack.user("U0GRACE01").profile.deleted = True
    assert "Nobody holds the role `ceo`." in errors(await sync(force=True))
    assert starter.read("people.csv") == before


async def test_failed_listing_changes_nothing(stage, starter, sync):
    stage.wecom.user("demo-mei").profile.status = 5
    stage.slack.scopes -= {"users:read"}
    with pytest.raises(CommandFailed, match=r"slack members could not be listed.*missing_scope"):
        await sync(force=True)
    stage.wecom.faults.inject("user/get", "server_error", times=100)
    with pytest.raises(CommandFailed, match="wecom members could not be listed"):
        await sync(force=True)
    assert len(directory(starter)) == 9


async def test_every_page_is_read_and_a_429_is_waited_out(stage, starter, sync):
    for number in range(450):
        stage.slack.add_user(f"U0P{number:06}", f"Person {number}")
    stage.slack.faults.inject("users.list", "rate_limited")
    stage.wecom.faults.inject("user/get", "busy")
    started = time.monotonic()
    await sync()
    assert (len(directory(starter)), time.monotonic() - started > 1.5) == (459, True)


async def test_edit_made_during_a_sync_is_kept(stage, starter, sync, monkeypatch):
    def compare_while_hr_saves(*arguments, compare=sync_module.compare):
        starter.edit("people.csv", "it ops", "it ops hr")
        return compare(*arguments)

    monkeypatch.setattr(sync_module, "compare", compare_while_hr_saves)
    stage.wecom.add_user("p1", "Person 1")
    with pytest.raises(WorkspaceError, match="edited meanwhile"):
        await sync()
    assert directory(starter).get("sam").roles == ("it", "ops", "hr")
    assert list(starter.root.glob(".people*")) == []


async def test_csv_keeps_its_shape(stage, starter, sync):
    starter.remove_workflows()
    head = "\ufeffsep=;\r\n花名册\r\n姓名;工号;部门;办公地点;语言;直属上级;wecom;状态;备注\r\n"
    rows = [f'"{id_}";{id_};;Shenzhen;中文;;demo-{id_};在职;"a;b"\r\n' for id_ in ("mei", "jun", "wei", "hua")]
    (starter.root / "people.csv").write_bytes((head + "".join(rows).rstrip()).encode())
    (starter.root / "people.csv").chmod(0o640)
    for person in stage.people.values():
        if stage.platforms[person] == "Slack":
            person.profile.deleted = True
    stage.wecom.user("demo-jun").profile.status = 5
    stage.wecom.add_user("p1", "Person 1")
    assert errors(await sync()) == []
    rows[1] = 'jun;jun;;Shenzhen;中文;;demo-jun;left;"a;b"\r\n'
    assert (starter.root / "people.csv").read_bytes().decode() == (
        head + "".join(rows) + "Person 1;p1;Company;shenzhen;zh;;p1;;\r\n"
    )
    assert (starter.root / "people.csv").stat().st_mode & 0o777 == 0o640


async def test_names_stay_text_in_csv_and_read_back_the_same(stage, starter, sync):
    for number, name in enumerate([*FORMULAS, "Person\x00\n5"]):
        stage.slack.add_user(f"U0PERSON{number}", name)
    await sync()
    assert [one.name for one in directory(starter)][9:] == [*FORMULAS, "Person 5"]
    for separator in ",;":
        cells = [
            cell for row in csv.reader(starter.read("people.csv").splitlines(), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


async def test_workbook_keeps_its_sheets_and_names_stay_text(stage, starter, sync):
    book, sheet = as_workbook(starter)
    sheet.add_table(Table(displayName="Staff", ref="A1:I10"))
    book.save(starter.root / "people.xlsx")
    stage.slack.user("U0TOM0001").profile.deleted = True
    for number, name in enumerate(FORMULAS):
        stage.slack.add_user(f"U0PERSON{number}", name)
    assert (await sync())["file"] == "people.xlsx"
    assert [one.name for one in directory(starter)][8:] == FORMULAS
    book = openpyxl.load_workbook(starter.root / "people.xlsx")
    sheet = book["Staff"]
    assert (book.active["A1"].value, sheet["M1"].value, sheet["M6"].value) == ("Cover", "status", "left")
    assert ({cell.data_type for cell in sheet["B"]}, sheet.tables["Staff"].ref) == ({"s"}, "A1:I14")


async def test_merged_cell_is_not_written_for_a_whole_team(stage, starter, sync):
    book, sheet = as_workbook(starter)
    sheet["M1"] = "status"
    sheet.merge_cells("M6:M7")
    book.save(starter.root / "people.xlsx")
    stage.slack.user("U0TOM0001").profile.deleted = True
    assert errors(await sync()) == ["M6 must change, but is merged."]


def test_without_credentials_the_command_names_them(starter):
    done = starter.errand("people", "sync")
    assert (done.returncode, "ERRAND_WECOM__CORP_ID" in done.stderr) == (1, True)
