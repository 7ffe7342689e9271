"""Every file and every statement of a workspace is used, or reported with its fix."""

import random

import pytest

from bot.cli.commands.rollout import sources_in
from bot.company import load_company
from config.definitions import parse_definitions, read_sources
from config.problems import WorkspaceError
from config.workspace import read_workspace
from tests.support import mutations
from tests.support.planning import PREFIXES, plan

EXPENSE, RULES = "workflows/expense.yaml", "rules/expense.ttl"
PAYEE, LIMIT = '"{{ requester.id }}"}', "er:above 5000 "


def reported(files):
    """Errors, or else warnings, about anything but the starter's unset address."""
    try:
        problems = load_company(files.root).warnings
    except WorkspaceError as error:
        problems = error.problems
    return [str(problem) for problem in problems if "no address yet" not in problem.message]


def says(problems, start, words):
    return any(problem.startswith(start) and words in problem for problem in problems)


def add_rule(files, when, because="So."):
    rule = f':Extra a er:Rule ; er:workflow "expense" ; er:because "{because}" ; er:when {when} ;'
    files.write("rules/extra.ttl", f'{PREFIXES}{rule} er:adds [ er:task "extra" ; er:approver "hr" ] .')


@pytest.mark.slow
def test_a_slip_is_reported_or_changes_no_approver_and_no_argument(starter):
    company, chance = load_company(starter.root), random.Random(14)
    clean, files = mutations.outcomes(company), mutations.files_of(starter.root)
    assert sum(map(bool, clean)) == len(clean) - 1
    deciding = [file for file in files if not file.startswith("tools/")]
    slips = [mutations.slip_in_text(chance, starter.root, chance.choice(deciding)) for _ in range(70)]
    slips += [mutations.slip_in_text(chance, starter.root, chance.choice(files)) for _ in range(20)]
    slips += [mutations.slip_in_name(chance, starter.root, chance.choice(files)) for _ in range(30)]
    assert [slip.shown for slip in slips if mutations.goes_unnoticed(slip, starter.root, company.warnings, clean)] == []


def test_a_definition_that_is_not_read_is_an_error(starter):
    rule, workflow = starter.read(RULES).replace("Large", "Big"), starter.read(EXPENSE)
    lost = {
        **dict.fromkeys(("rules/limits.ttl.txt", "rules/limits", "rules/.limits.ttl", "rules/a.ttl.bak"), rule),
        **dict.fromkeys(("limits.ttl", "rule/limits.ttl", "data/limits.ttl", "workflows/a.ttl", "rules/a.md"), rule),
        **dict.fromkeys(("travel.yaml", "Workflow/travel.yml", "rules/travel.yaml", "scenarios/travel.yaml"), workflow),
        **dict.fromkeys(("rules/limits.docx", "causes/codes.yml", "tools/pay.yaml.txt", "people.csv.txt"), "x"),
    }
    for file, text in lost.items():
        (starter.root / file).parent.mkdir(exist_ok=True)
        starter.write(file, text)
    with pytest.raises(WorkspaceError) as raised:
        read_workspace(starter.root)
    assert {problem.file for problem in raised.value.problems} == lost.keys()
    with pytest.raises(WorkspaceError, match=r"limits\.ttl\.txt"):
        sources_in(starter.root)


def test_notes_backups_and_other_peoples_files_stop_nothing(starter):
    rule = starter.read(RULES)
    harmless = {
        **dict.fromkeys(("rules/expense.ttl~", "rules/expense.ttl.bak", "rules/.expense.ttl.swp"), rule),
        **dict.fromkeys(("rules/..2027_01_04/expense.ttl", "archive/old.ttl", "trial/rules/expense.ttl"), rule),
        **dict.fromkeys(("rules/.DS_Store", "rules/.gitkeep", "workflows/Thumbs.db", "trial/errand.yaml"), ""),
        "rules/README.md": f"# Rules\n```turtle\n{rule}```",
        "compose.yaml": "name: errand\nservices: {}",
        "data/erp.yaml": "openapi: 3.0.0\npaths: {}",
        "tools/rates.json": "{}",
        "rules/notes.ttl": f'{PREFIXES}:LargeClaim rdfs:comment "Agreed in May." . :ExpenseCategory a rdfs:Class .',
    }
    for file, text in harmless.items():
        (starter.root / file).parent.mkdir(parents=True, exist_ok=True)
        starter.write(file, text)
    assert [problem.partition(": This")[0] for problem in reported(starter)] == ["tools/rates.json: warning"]


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (RULES, "vocabulary#", "vocabulary", "Write @prefix er: <urn:errand:vocabulary#> ."),
        (RULES, "http://www.w3.org/2004", "https://www.w3.org/2004", "Write @prefix skos: <http://www"),
        (RULES, ":Taxi rdfs:subClassOf", ":Taxi rdfs:subclassOf", "Did you mean `rdfs:subClassOf`?"),
        (RULES, ":Meal rdfs:subClassOf :ExpenseCategory", ":Meal rdfs:subClassOf :ExpenseCatgory", "ExpenseCategory"),
        (RULES, ":VeryLargeClaim", ":LargeClaim", "is named `:LargeClaim` too"),
        (RULES, 'skos:notation "hotel"', 'skos:notation "hotel" ; er:approver "ceo"', "No rule reaches"),
        (RULES, "# Categories.", ':Big er:input "amount" ; er:above 9 .\n#', "No rule reaches"),
        (RULES, "above {{ above }}", "above {{ below }}", "{{ above }}"),
        (RULES, 'er:approver "ceo" ;', 'er:approver "ceo" ；', "Type `;` instead of `；`"),
        (RULES, "er:secondPerson", "er：secondPerson", "instead of `：`"),
        ("errand.yaml", "GBP: 9.2", "GBP: 9,2", "as 9.2"),
        ("errand.yaml", "GBP: 9.2", "GBP:9.2", "a space after the colon"),
        ("errand.yaml", "GBP: 9.2", "GBP：9.2", "instead of `：`"),
        ("errand.yaml", "GBP: 9.2", "GBP: 9。2", "Type `.` instead of `。`"),
        (EXPENSE, "    approver: manager", "    approver：manager", "instead of `：`"),
        (EXPENSE, "{en: Amount, zh: 金额}", "{en: Amount, with tax, zh: 金额}", "in quotes"),
        (EXPENSE, "{en: Amount, zh: 金额}", "{en: Amount，zh：金额}", "instead of `，`"),
        (EXPENSE, "[报销, 报消,", "[报销，报消,", "instead of `，`"),
        (EXPENSE, "    tool: pay\n", "    \u3000tool: pay\n", "ordinary spaces"),
        (EXPENSE, PAYEE, "“{{ requester.id }}”}", "straight quotes"),
        (EXPENSE, '"{{ category }}"', "“{{ category }}”", "straight quotes"),
        (EXPENSE, '"{{ category }}"', "‘taxi’", "straight quotes"),
        (EXPENSE, '"{{ category }}"', '"“{{ category }}”"', "straight quotes"),
        (EXPENSE, PAYEE, '"{ requester.id }}"}', "brace is missing"),
        (EXPENSE, PAYEE, '"｛｛ requester.id ｝｝"}', "instead of `｛`"),
        (EXPENSE, PAYEE, "requester.id}", '"{{ requester.id }}"'),
        (EXPENSE, "{{ category }}", "{{ category, }}", "makes it a list"),
        ("tools/payee_status.yaml", "= :person)", "= :person）", "Type `)` instead of `）`"),
        (EXPENSE, '"{{ category }}"', '2{{ category }}"', "straight quotes"),
        (EXPENSE, '"{{ category }}"', '2"{{ category }}"', "straight quotes"),
        ("tools/grant_access.yaml", "{{ idempotency_key }}", "{ idempotency_key }}", "brace is missing"),
    ],
)
def test_a_slip_is_an_error_with_its_line_and_fix(starter, file, old, new, said):
    line = starter.edit(file, old, new)
    assert says(problems := reported(starter), f"{file}:{line}: error", said), problems


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("rules/limits.ttl", "", "no rule and no term"),
        ("rules/limits.ttl", f"{PREFIXES}# To do", "no rule and no term"),
        ("causes/erp.ttl", "@prefix er: <urn:errand:vocabulary> . <urn:errand:causes#x> a er:Cause .", "wrong address"),
    ],
)
def test_a_graph_of_which_nothing_is_read_is_an_error(starter, file, text, said):
    (starter.root / "causes").mkdir()
    starter.write(file, text)
    assert says(reported(starter), f"{file}:1: error", said)


def test_upper_case_endings_are_read(starter):
    clean = mutations.outcomes(load_company(starter.root))
    for path in map(starter.root.joinpath, ("errand.yaml", EXPENSE, RULES)):
        path.rename(path.with_suffix(path.suffix.upper()))
    assert (mutations.outcomes(load_company(starter.root)), reported(starter)) == (clean, [])


def test_a_misspelt_role_is_a_warning_although_a_colleague_holds_the_right_one(starter):
    starter.edit("people.csv", ",finance,", ",finanse,")
    assert says(reported(starter), "people.csv: warning", "Did you mean `finance`?")


def test_text_that_a_waiting_run_has_pinned_is_still_read(starter):
    starter.edit(EXPENSE, "{en: Amount, zh: 金额}", "{en: Amount, with tax, zh: 金额}")
    starter.edit(EXPENSE, '"{{ category }}"', "“{{ category }}”")
    assert "expense" in parse_definitions(read_sources(starter.root)).workflows


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (RULES, "above {{ above }} CNY also needs finance", "above 8,000 CNY also needs finance", "says 8,000"),
        (RULES, "超过 {{ above }} 元的报销还需要财务", "超过八千元的报销还需要财务", "says 八千"),
        (RULES, "超过 {{ above }} 元的报销还需要 CEO", "8万以上的报销还需要 CEO", "Write {{ above }}"),
        (RULES, "er:secondPerson", "# er:secondPerson", "commented out"),
        ("workflows/erase_user.yaml", "quorum: all", "# quorum: all", "commented out"),
        ("workflows/erase_user.yaml", "role: it", "role:", "has no value"),
        ("workflows/access.yaml", "tasks.grant.id", "tasks.grant.Id", "gives no `Id`"),
        (EXPENSE, "result.on_hold", "result.on_hod", "Did you mean `on_hold`?"),
        (EXPENSE, "{{ category }}", "{{ category }}.", "is sent too"),
        (EXPENSE, "      category: ", "      note: x\n      category: ", "does not use the argument `note`"),
    ],
)
def test_a_likely_slip_is_a_warning(starter, file, old, new, said):
    line = starter.edit(file, old, new)
    assert says(problems := reported(starter), f"{file}:{line}: warning", said), problems


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ('[ er:requester "department" ; er:equals "Sales", "Finanse" ]', "Did you mean `finance`?"),
        ('[ er:requester "grade" ; er:above 7 ]', "Nobody in people.csv"),
        ('[ er:requester "grade" ; er:above 5 ], [ er:requester "department" ; er:equals "Sales" ]', "Nobody in"),
        ('[ er:input "category" ; er:isA :Taxi ], [ er:input "category" ; er:isA :Train ]', "No `category` meets"),
        ('[ er:input "amount" ; er:above 900 ], [ er:input "amount" ; er:atMost 900 ]', "No possible `amount`"),
        ('[ er:input "date.days_left_in_month" ; er:above 31 ]', "No possible"),
        ('[ er:requester "grade" ; er:atLeast 7 ], [ er:requester "department" ; er:equals "FINANCE" ]', None),
        ('[ er:input "amount" ; er:above 900 ], [ er:input "amount" ; er:below 900.5 ]', None),
    ],
)
def test_a_rule_that_cannot_apply_today_is_a_warning(starter, when, said):
    header, *rows = starter.read("people.csv").splitlines()
    rows = [row + (",7" if ",finance," in row else ",3") for row in rows]
    starter.write("people.csv", "\n".join([f"{header},grade", *rows]))
    add_rule(starter, when)
    problems = reported(starter)
    assert says(problems, "rules/extra.ttl:3: warning", said) if said else problems == [], problems


@pytest.mark.parametrize("because", ["Above 9.2k, by clause 4.2 of 2026.", "Claims over £1,000.", "超过九千二的报销"])
def test_wording_that_agrees_with_its_condition_is_left_alone(starter, because):
    add_rule(starter, '[ er:input "amount" ; er:above 9200 ]', because)
    assert reported(starter) == []


async def test_wording_takes_its_figures_from_the_condition(starter):
    starter.edit(RULES, LIMIT, "er:above 8000 ")
    when = '[ er:input "amount" ; er:above 0.5 ; er:atMost 20000 ], [ er:input "date.days_ahead" ; er:atMost 0 ]'
    add_rule(starter, when, "From {{above}} to {{ amount.atMost }}.")
    proposal = await plan(load_company(starter.root), "报销酒店费9000元")
    because = {task.task_id: task.because for task in proposal.plan.tasks}
    assert because["finance_approval"].of("zh") == "超过 8,000 元的报销还需要财务审批。"
    assert because["extra"].en == "From 0.5 to 20,000."


@pytest.mark.parametrize(
    "pasted",
    [
        lambda line: line.replace(" ", "\u00a0"),
        lambda line: line.replace(": ", ":\u3000").replace(" ;", "\u3000;") + "\u3000",
        lambda line: "\u200b" + line,
    ],
)
def test_spaces_from_a_web_page_or_an_input_method_are_spaces(starter, pasted):
    clean = load_company(starter.root)
    for file in ("errand.yaml", EXPENSE, RULES, "tools/pay.yaml"):
        starter.write(file, "\n".join(map(pasted, starter.read(file).split("\n"))))
    company = load_company(starter.root)
    assert (mutations.outcomes(company), company.warnings) == (mutations.outcomes(clean), clean.warnings)
    assert company.workspace.definitions.tools["pay"].sql.isascii()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("errand.yaml", "{GBP: 9.2}", "{GBP: 9.2, gbp: 0.92}", "GBP is given twice"),
        (EXPENSE, "expect: not result.on_hold", """expect: '"not result.on_hold"'""", "always true"),
        (RULES, 'er:workflow "expense" ;', 'er:workflow "expense" ; er:validUntil "2020-12-31" ;', "rule ended on"),
    ],
)
def test_slip_that_would_quietly_drop_a_check_or_an_approval_is_reported(starter, file, old, new, words):
    starter.edit(file, old, new)
    assert says(reported(starter), file, words)
