"""`errand add`: a template arrives whole, and nothing of the workspace's own is lost."""

import shutil

import pytest

from bot.cli.commands.add import add_template
from bot.cli.output import CommandFailed
from config.definitions import parse_definitions
from config.scaffold import STARTER, create_workspace
from config.starter.fitting import with_database
from config.starter.templates import template_for, titles
from config.yaml_files import parse_yaml
from tests.support.office import NOW, Files, open_office

PEOPLE = "id,name,office,language,manager,roles,slack\nann,Ann,main,en,,admin,U01\nbo,Bo,main,en,ann,,U02\n"


@pytest.fixture
def blank(tmp_path):
    create_workspace(tmp_path, NOW, blank=True)
    files = Files(tmp_path)
    files.write("people.csv", PEOPLE)
    return files


def add(files, name, capsys):
    add_template(files.root, name, NOW, as_json=False)
    return capsys.readouterr().out


def contents(files):
    return {path: path.read_bytes() for path in files.root.rglob("*") if path.is_file() and path.suffix != ".cache"}


def test_every_file_of_the_starter_belongs_to_a_template():
    copied = {file for name in titles() for file in template_for(name, parse_definitions({}), {}).files}
    files = {path.relative_to(STARTER).as_posix() for path in STARTER.glob("[!_.]*/*")}
    assert {file for file in files - copied if not file.startswith("knowledge/")} == {
        "reports/errand-weekly.yaml",
        "reports/service-health.yaml",
    }


async def test_template_runs_in_a_blank_workspace_and_says_what_is_left(blank, capsys):
    add(blank, "sales_report", capsys)
    add(blank, "overtime", capsys)
    async with open_office(blank) as office:
        await office.submit("bo", "worked 6-9pm yesterday")
        await office.click("ann", "approve")
    assert blank.sql("SELECT person, hours FROM overtime") == [("bo", 3)]

    blank.edit("errand.yaml", "base: CNY\n  rates: {}", "base: EUR\n  rates: {CNY: 0.13}")
    said = add(blank, "expense", capsys)
    for words in ("workflows/trip.yaml", "role `finance`", "base currency is EUR", "none for the office main"):
        assert words in said
    assert "phrases/trip.txt" in said
    assert "questions/budget_left.yaml" in said
    before = contents(blank)
    assert "already" in add(blank, "expense", capsys)
    assert contents(blank) == before


def test_own_files_are_kept_and_a_refusal_changes_nothing(blank, capsys):
    shutil.copy(STARTER / "tools/grant_access.yaml", blank.root / "tools/mine.yaml")
    blank.edit("tools/mine.yaml", ":system)", ":application)")
    blank.write("rules/seal.ttl", (STARTER / "rules/leave.ttl").read_text("utf-8"))
    (blank.root / "phrases").mkdir(exist_ok=True)
    blank.write("phrases/access.txt", "let me in")
    before = contents(blank)
    causes = {"access": "tools/mine.yaml", "seal": "rules/seal.ttl", "acess": "`access`"}
    for name, cause in causes.items():
        with pytest.raises(CommandFailed, match=cause):
            add(blank, name, capsys)
        assert contents(blank) == before

    blank.edit("tools/mine.yaml", ":application)", "upper(:system))")
    assert "tools/mine.yaml" in add(blank, "access", capsys).partition("Kept")[2]
    assert not (blank.root / "tools/grant_access.yaml").exists()
    assert blank.read("phrases/access.txt") == "let me in"


@pytest.mark.parametrize(
    "databases",
    [
        "",
        "databases:\n",
        "databases: {} # None.\n",
        "databases: {erp: x}\n",
        "databases:\r\n  # Ours.\r\n    erp: x\r\n",
    ],
)
def test_the_sandbox_database_is_named_beside_any_others(databases):
    before = f"# Our settings.\n{databases}operators: ops"
    after = with_database(before)
    assert parse_yaml("", after)[0]["databases"].keys() == ({"company", "erp"} if "erp" in before else {"company"})
    assert after.count("#") == before.count("#")
