import json
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from bot.cli.commands.workspace import check_workspace
from bot.cli.output import CommandFailed, WrongUsage
from bot.company import load_company
from bot.server.reloading import files_stamp
from bot.testing.scenarios.command import run_scenarios

NOW = "now: 2026-12-15T10:00+08:00\n"
CLAIM = """\
- {as: mei, say: 报销打车费86元}
- {as: mei, click: confirm}
"""
PAID = CLAIM + "- {as: oliver, click: approve}\n"


@pytest.fixture
def write(starter):
    shutil.rmtree(starter.root / "scenarios")
    (starter.root / "scenarios").mkdir()

    def scenario(name, *steps, head=""):
        """Without a head, the first step is on line 3."""
        starter.write(f"scenarios/{name}.yaml", f"{NOW}{head}steps:\n{''.join(map(textwrap.dedent, steps))}")

    return scenario


@pytest.fixture
def play(starter, capsys):
    async def verdicts(*names):
        await run_scenarios(starter.root, names, as_json=True)
        return {one["name"]: one for one in json.loads(capsys.readouterr().out)["scenarios"]}

    return verdicts


def failing(verdicts):
    return {name: one["problems"] or one["failure"] for name, one in verdicts.items() if not one["ok"]}


async def test_starter_and_manual_pass_on_used_data_and_leave_it_alone(starter, play):
    manual = (Path(__file__).parents[2] / "docs/guides/scenarios.md").read_text(encoding="utf-8")
    starter.write("scenarios/manual.yaml", re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0])
    starter.sql("INSERT INTO payments (idempotency_key, person, amount, currency) VALUES ('k', 'mei', 86, 'CNY')")
    starter.sql("INSERT INTO payment_holds (person) VALUES ('mei')")
    starter.sql("INSERT INTO accounts VALUES ('k', '王磊', '2027-01-11')")

    def files():
        return {
            path: path.read_bytes() for path in starter.root.rglob("*") if path.is_file() and path.suffix != ".cache"
        }

    before, verdicts = files(), await play()
    assert len(verdicts) > 10
    assert failing(verdicts) == {}
    assert files() == before


def test_failure_shows_its_place_and_difference_and_the_others_go_on(starter, write):
    write("a", PAID, "  # a remark\n- expect:\n  - status: done\n  - {called: pay, with: {amount: 68}}\n")
    write("b", "- {as: mia, say: hi, expect: {status: done}}\n")
    write("c", CLAIM, "- expect: {status: running}\n")
    done = starter.errand("test")
    assert done.returncode == 1
    for words in (
        "FAIL  a\nscenarios/a.yaml:9: step 4 (expect)\n    - called: pay, with: {amount: 68}\n",
        "+ with: {person: mei, office: shenzhen, amount: 86",
        "已付款",
        "FAIL  b\nscenarios/b.yaml:3: error: There is no `mia` in people.csv.",
        "ok    c\n\n1 passed, 2 failed.",
    ):
        assert words in done.stdout


async def test_each_kind_of_expectation_can_fail(write, play):
    wrong = {
        "{to: mei, text: [已付款, nonsense]}": '(lacks "nonsense")',
        # Only the outcome of a closed card is news.
        "{to: oliver, text: '86.00'}": '(lacks "86.00")',
        "{to: oliver, card: approval}": "lacks a new approval card",
        "{to: mei, actions: approve}": "lacks the action approve",
        "{to: mei, text: 已付款, times: 0}": "+ 1 such:",
        "{to: wei}": "+ wei heard nothing",
        "{hears_nothing: [wei, mei]}": "+ to mei",
        "{status: rejected}": "+ status: done",
        "{status: done, of: tom}": "+ tom has made no request",
        "{called: pay, times: 2}": "+ called: pay, times: 1",
        "{called: pay, with: {person: null}}": "of which 0 fit",
        "{called: book_leave}": "times: 0",
        "{sql: SELECT person FROM payments, rows: []}": "- no row\n+ {person: mei}",
        "{sql: SELECT person FROM payments, rows: [{person: mei}, {person: tom}]}": "- {person: tom}\n+ no row",
        "{sql: SELECT person FROM payments, rows: [{preson: mei}]}": "- {preson: mei}",
        "{sql: DELETE FROM payments, rows: []}": "readonly",
        "{sql: SELECT * FROM sales, rows: []}": "more than 1,000 rows",
    }
    write("all", PAID + "- expect:\n" + "".join(f"  - {one}\n" for one in wrong))
    write("click", CLAIM, "- {as: oliver, click: aprove, expect: {status: done}}\n")
    verdicts = await play()
    differences = verdicts["all"]["failure"]["differences"]
    assert [one["line"] for one in differences] == list(range(7, 7 + len(wrong)))
    for one, words in zip(differences, wrong.values(), strict=True):
        assert words in "\n".join(one["diff"])
    assert "their cards have [approve" in verdicts["click"]["failure"]["differences"][0]["diff"][1]


async def test_other_writes_are_simulated_and_can_still_fail_answer_and_be_expected(starter, write, play, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "write", sandbox="false")
    write("simulated", PAID, "- expect: [{status: done}, {called: pay, with: {amount: 86, spent_on: 2026-12-15}}]\n")
    write(
        "lost", "- {tool: pay, fails: timeout, went_through: true}\n", PAID, "- expect: {to: sam, card: escalation}\n"
    )
    cues = "- {tool: pay, fails: busy, times: 2}\n- {tool: pay, answers: null}\n"
    write("in-turn", cues, PAID, "- {wait: 1h, expect: [{status: done}, {called: pay, times: 3}]}\n")
    assert failing(await play()) == {}
    assert backend.received == []
    starter.http_tool("pay", f"{backend.url}/pay", "write", sandbox="true")
    assert failing(await play("simulated")) == {}
    assert [one.path for one in backend.received] == ["/pay"]


async def test_scenarios_share_no_data_and_sql_reaches_only_the_copy(starter, write, play):
    starter.edit("tools/pay.yaml", "sandbox: true", "")
    for name in "ab":
        write(name, PAID, "- expect: {sql: SELECT amount FROM payments, rows: [{amount: 86.00}]}\n")
    attach = f"ATTACH '{starter.root}/data/company.db' AS real; DELETE FROM real.budgets"
    write("attach", "- expect: {hears_nothing: mei}\n", head=f"setup:\n  company: {attach}\n")
    ((name, [problem]),) = failing(await play()).items()
    assert (name, problem["line"]) == ("attach", 3)
    assert starter.payments == []
    assert len(starter.sql("SELECT * FROM budgets")) == 2


async def test_language_model_is_never_called(write, play, backend, monkeypatch):
    monkeypatch.setenv("ERRAND_LLM__URL", f"{backend.url}/v1")
    monkeypatch.setenv("ERRAND_LLM__MODEL", "any")
    write(
        "a", "- {as: tom, say: 'Which warehouse sold most yesterday?'}\n- {as: mei, say: 我要报销, expect: {to: mei}}\n"
    )
    assert failing(await play()) == {}
    assert backend.received == []


async def test_files_groups_reports_and_the_newest_of_several_requests(starter, write, play):
    starter.write("scenarios/note.txt", "a note")
    write(
        "a",
        """\
        - {as: mei, say: 报销打车费86元, files: note.txt, in: lobby, expect: [{to: lobby}, {to: mei, text: note.txt}]}
        - {as: mei, click: confirm}
        - {as: Tom, say: I need £42.50 back for lunch, expect: [{status: draft}, {status: running, of: mei}]}
        - {wait: 1d, expect: {called: sales_by_day, times: 0}}
        """,
    )
    steps = "- {tool: sales_by_day, fails: rejected}\n- {wait: 1d, expect: {called: sales_by_day}}\n"
    write("b", steps, head="reports: true\n")
    assert failing(await play()) == {}


MISTAKES = {
    "- {as: mei, say: hi}": (1, "expects nothing", "Add `expect:`"),
    "- {ass: mei, say: hi}": (3, "`ass` is not a known key", "`as`"),
    "- expect:\n  - called: pay\n    wiht: {a: 1}": (5, "`wiht` is not a known key", "`with`"),
    "- expect: {too: mei}": (3, "`too` is not a known key", "`to`"),
    "- expect:\n  - to: mei\n    text: #1": (5, "`text` has no value", "Quote"),
    "- expect: {to: mei, status: done}": (3, "two things", "of its own"),
    "- expect: {status: done, text: paid}": (3, "`text` does not go with `status`", "`to`"),
    "- expect: {sql: SELECT 1}": (3, "no `rows`", "rows: []"),
    "- expect: {called: pya}": (3, "no tool `pya`", "`pay`"),
    "- expect: {status: Done}": (3, "no status `Done`", "`done`"),
    "- expect: {to: mei, card: aproval}": (3, "no kind of card", "`approval`"),
    "- expect: {sql: SELECT 1, rows: [], database: erp}": (3, "no SQLite database `erp`", "company"),
    "- expect:\n    hears_nothing: olivr": (4, "no `olivr`", "`oliver`"),
    "- {say: hi, expect: {to: mei}}": (3, "`say` needs `as`", "Add `as:`"),
    "- {as: mei, expect: {to: mei}}": (3, "lacks its main key", "say"),
    "- {tool: pay, fails: time_out, expect: {to: mei}}": (3, "no error code", "`timeout`"),
    "- {wait: 400d, expect: {to: mei}}": (3, "too long", "366d"),
    "- {as: mei, files: a.pdf, expect: {to: mei}}": (3, "no file `a.pdf`", "beside"),
    "- {as: mei, say: [": (3, "not YAML", "bracket"),
}


async def test_mistakes_get_file_line_and_fix(write, play):
    for number, steps in enumerate(MISTAKES):
        write(f"{number:02}", steps)
    for verdict, (line, cause, fix) in zip((await play()).values(), MISTAKES.values(), strict=True):
        (problem,) = verdict["problems"]
        assert (problem["file"], problem["line"]) == (verdict["file"], line), problem
        assert cause in problem["message"]
        assert fix in problem["fix"]


def test_check_reports_a_broken_scenario_that_the_server_never_sees(starter, write, capsys):
    def seen_by_server():
        return load_company(starter.root).workspace.definitions.snapshot, files_stamp(starter.root)

    starter.write("workflows/expense.yaml", starter.read("workflows/expense.yaml").partition("\nrequirement:")[0])
    before = seen_by_server()
    write("leaver", "- expect: {hears_nothing: someone}")
    assert check_workspace(starter.root, as_json=False)
    assert "scenarios/leaver.yaml:3: warning" in capsys.readouterr().out
    write("broken", "- expect: {called: pya}")
    assert not check_workspace(starter.root, as_json=False)
    assert "scenarios/broken.yaml:3: error" in capsys.readouterr().out
    assert seen_by_server() == before


async def test_scenarios_are_chosen_by_name_start_or_path(write, play):
    with pytest.raises(CommandFailed, match="no scenarios"):
        await play()
    for name in ("pay", "pay-late", "leave"):
        write(name, "- {}")
    assert [*await play("pay", "scenarios/leave.yaml")] == ["pay", "leave"]
    assert {*await play("pa")} == {"pay", "pay-late"}
    with pytest.raises(WrongUsage, match="Did you mean `leave`"):
        await play("laeve")
