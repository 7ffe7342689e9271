import json
import subprocess
import sys

import pytest

from tests.support.forked import errand
from tests.support.office import NOW, Files

AT = ("--now", NOW.isoformat())


def chat(files, *lines):
    """What was printed after each line."""
    typed = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    done, answers = files.errand("chat", "--json", *AT, stdin=typed), [[]]
    assert (done.returncode, done.stderr) == (0, "")
    for printed in map(json.loads, done.stdout.splitlines()):
        answers.append([]) if printed == {"idle": True} else answers[-1].append(printed)
    assert answers.pop() == []
    return answers


def test_init_writes_the_starter_and_never_overwrites(tmp_path):
    assert errand("init", tmp_path / "公司 one", *AT).returncode == 0
    files = Files(tmp_path / "公司 one")
    assert files.sql("SELECT COUNT(DISTINCT day), MAX(day) FROM sales") == [(90, "2026-12-14")]
    assert ".errand/" in files.read(".gitignore")
    assert "9 people, 14 workflows" in files.errand("check").stdout
    assert files.errand("report", "run", "daily-sales", "--out", tmp_path / "out", *AT).returncode == 0
    key, again = files.read(".errand/key"), errand("init", files.root)
    assert (again.returncode, "not empty" in again.stderr, files.read(".errand/key")) == (1, True, key)


def test_blank_workspace_is_in_order_and_has_no_fictional_company(tmp_path):
    assert errand("init", "--blank", tmp_path).returncode == 0
    files = Files(tmp_path)
    assert "0 people, 0 workflows" in files.errand("check").stdout
    files.write("people.csv", files.read("people.csv") + "mei,林梅,,main,zh,,admin,,\n")
    assert "还没有" in chat(files, {"as": "mei", "say": "报销打车费86元"})[0][0]["text"]


def test_mistake_fails_check_and_keeps_serve_from_starting(starter):
    line = starter.edit("workflows/expense.yaml", "tool: pay\n", "tool: pai\n")
    check, serve = starter.errand("check", "--json"), starter.errand("serve")
    (problem,) = json.loads(check.stdout)["problems"]
    assert (check.returncode, problem["file"], problem["line"]) == (1, "workflows/expense.yaml", line)
    assert (serve.returncode, serve.stdout) == (1, "")
    assert (
        serve.stderr == f"workflows/expense.yaml:{line}: error: There is no tool `pai`.\n  fix: Did you mean `pay`?\n"
    )


def test_plan_gives_its_documented_json_and_does_nothing(starter):
    before = sorted(path for path in starter.root.rglob("*") if path.suffix != ".cache")
    plan = json.loads(
        starter.errand("plan", "I need £600.5 back for a hotel yesterday", "--as", "tom", "--json", *AT).stdout
    )
    assert (plan["outcome"], plan["workflow"], plan["missing"]) == ("plan", "expense", [])
    assert plan["inputs"] == {
        "amount": {"amount": "600.50", "currency": "GBP"},
        "category": "hotel",
        "date": "2026-12-14",
    }
    assert plan["tasks"][3] == {
        "task_id": "finance_approval",
        "depends_on": ["manager_approval"],
        "required_tools": [],
        "required_role": "finance",
        "failure_tolerance_level": "block",
        "because": "A claim above 5,000 CNY also needs finance.",
    }
    asked = json.loads(starter.errand("plan", "我要报销", "--as", "mei", "--json").stdout)
    assert (asked["outcome"], asked["missing"], asked["tasks"]) == ("ask", ["amount", "category"], [])
    assert "would refuse" in starter.errand("plan", "hello", "--as", "tom").stdout
    assert sorted(path for path in starter.root.rglob("*") if path.suffix != ".cache") == before


def test_chat_json_plays_a_claim_on_scratch_state(starter):
    asked, confirmed, waited, approved, *mistakes = chat(
        starter.without_reports(),
        {"as": "mei", "say": "报销打车费86元"},
        {"as": "mei", "click": "confirm"},
        {"wait": "48h"},
        {"as": "oliver", "click": "approve", "card": "c2"},
        "not json",
        {"as": "tom", "click": "approve"},
        {"wait": "soon"},
        {"say": "hello"},
    )
    assert asked[0]["card"] == {"id": "c1", "kind": "confirmation", "actions": ["confirm", "edit", "cancel"]}
    assert {line["to"]: line["card"]["id"] for line in confirmed if "card" in line} == {"oliver": "c2", "mei": "s1"}
    assert [(line["to"], line["card"]["kind"]) for line in waited] == [("oliver", "digest")]
    assert {("oliver", "c2"), ("mei", None)} <= {(line["to"], line.get("updates")) for line in approved}
    assert [list(lines[0]) for lines in mistakes] == [["error"]] * 4
    assert starter.payments == [("mei", 86, "CNY")]
    assert json.loads(starter.errand("runs", "--json").stdout) == []


def test_chat_draws_cards_for_a_person(starter):
    done = starter.errand(
        "chat", "--as", "tom", stdin="Reimburse my taxi, £18\n/confirm\n/as jun\n/reject [red]no receipt\n"
    )
    assert "[ Confirm /confirm ]" in done.stdout
    assert "Reason: [red]no receipt" in done.stdout


def test_report_run_writes_the_files_of_that_day(starter, tmp_path):
    starter.sql("DELETE FROM sales WHERE day = '2026-12-01'")
    starter.sql(
        "INSERT INTO sales VALUES ('2026-12-01', 'Wuhan', 'FAN-03', 1234.56), ('2026-12-01', 'Wuhan', 'FAN-03', 0.01)"
    )
    out = tmp_path / "out"
    assert starter.errand("report", "run", "daily-sales", "--date", "2026-12-01", "--out", out).returncode == 0
    assert sorted(path.name for path in out.iterdir()) == ["chart.png", "report.html", "report.md", "report.xlsx"]
    assert "1,234.57" in (out / "report.md").read_text(encoding="utf-8")

    starter.sql("DROP TABLE sales")
    failed = starter.errand("report", "run", "daily-sales", "--out", out, "--language", "zh")
    assert (failed.returncode, "no such table: sales" in failed.stderr) == (1, True)
    assert "销售日报" in (out / "report.md").read_text(encoding="utf-8")
    assert not (out / "chart.png").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["plan", "x", "--as", "mie"], 2, "Did you mean `mei`?"),
        (["plan", "x", "--as", "mei", "--now", "2026-12-15T10:00"], 2, "offset"),
        (["report", "run", "daily-sale", "--send"], 2, "Did you mean `daily-sales`?"),
        (["report", "run", "daily-sales"], 2, "--out"),
        (["runs", "--status", "don"], 2, "Did you mean `done`?"),
        (["trace", "nothing"], 1, "no run `nothing`"),
    ],
)
def test_wrong_command_says_why(starter, arguments, code, said):
    done = starter.errand(*arguments)
    assert (done.returncode, done.stdout, said in done.stderr) == (code, "", True)


def test_explain_gives_the_rules_in_plain_words(starter):
    english = starter.errand("explain", "onboarding").stdout
    assert "If “Position” is Senior algorithm engineer, add: Interview confirmation, by anyone with the role" in english
    assert "the number of days left in the quarter from “Starts” is at most 10" in english
    assert "er:" not in english.replace("er: ", "")
    rules = json.loads(starter.errand("explain", "expense", "--language", "zh", "--json").stdout)["rules"]
    assert "如果“金额”大于 5,000 CNY，则增加：财务审批" in rules[0]


def test_help_does_not_import_the_engine():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bot", "--help"], capture_output=True, text=True, check=True
    )
    assert "bot.cli.app" in done.stderr
    assert " engine" not in done.stderr
