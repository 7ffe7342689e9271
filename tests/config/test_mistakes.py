"""Each mistake is reported with its file, its line and its fix."""

import pytest

from bot.company import load_company
from config.problems import WorkspaceError
from config.workspace import read_workspace

EXPENSE, RULES, PAY, REPORT = (
    "workflows/expense.yaml",
    "rules/expense.ttl",
    "tools/pay.yaml",
    "reports/daily-sales.yaml",
)


def problems(files):
    with pytest.raises(WorkspaceError) as raised:
        load_company(files.root)
    return raised.value.problems


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("errand.yaml", "Asia/Shanghai", "Asia/Shenzhen", "not a time zone"),
        ("errand.yaml", "calendar: CN", "calendar: China1", "not a calendar"),
        ("errand.yaml", "operators:", "operator:", "Did you mean `operators`?"),
        ("errand.yaml", "GBP: 9.2", "GBP: -1", "greater than 0"),
        ("errand.yaml", "currency: GBP", "currency: EUR", "EUR has no rate"),
        ("errand.yaml", "data/company.db", "data/compnay.db", "no database file"),
        ("errand.yaml", "C0SALES01", '"#sales"', "not a channel id"),
        ("people.csv", "zh,oliver", "zh,olivier", "Did you mean `oliver`?"),
        ("people.csv", "london,en,,ceo", "london,en,mei,ceo", "grace > mei > oliver > grace"),
        ("people.csv", "shenzhen,zh,oliver", "shenzen,zh,oliver", "Did you mean `shenzhen`?"),
        ("people.csv", "demo-hua", "DEMO-MEI", "on line 4 too"),
        ("people.csv", "U0TOM0001", "@tom", "Copy member ID"),
        ("people.csv", "周军", "Zhou, Jun", "more cells than the header"),
        ("people.csv", "manager,", "boss,", "lacks the column `manager`"),
        (EXPENSE, "    tool: pay\n", "    tool: pai\n", "Did you mean `pay`?"),
        (EXPENSE, "    after: [manager_approval]", "    afer: [manager_approval]", "Did you mean `after`?"),
        (EXPENSE, "after: [manager_approval]", "after: [manager]", "no task `manager`"),
        (EXPENSE, "after: [manager_approval]", "after: [manager_approval", "close every bracket"),
        (EXPENSE, "    approver: manager", "\tapprover: manager", "Indent with spaces"),
        (EXPENSE, "approver: manager", "approver: finanse", "Did you mean `finance`?"),
        (EXPENSE, "    looks: past", "    type: date", "given twice"),
        (EXPENSE, "type: money", "type: cash", "money, name"),
        (EXPENSE, "of: ExpenseCategory", "of: ExpenseCategories", "Did you mean `ExpenseCategory`?"),
        (EXPENSE, '"{{ category }}"', '"{{ categry }}"', "Did you mean `category`?"),
        (EXPENSE, '"{{ category }}"', "{{ category }}", "Quote it"),
        (EXPENSE, '"{{ category }}"', '"{{ category"', "cannot be worked out"),
        (EXPENSE, "{{ amount.base |", "{{ amount.cny |", "`amount` has no `cny`"),
        (EXPENSE, "{{ requester.office }}", "{{ tasks.pay.id }}", "only those that it comes after"),
        (EXPENSE, "not result.on_hold", "not reslt.on_hold", "Did you mean `result`?"),
        (EXPENSE, 'args: {person: "{{ requester.id }}"}', "args: {}", "needs the argument `person`"),
        (EXPENSE, '"{{ amount.base | round(2) }}"', '"{ amount.base }"', "Use two braces"),
        (EXPENSE, "amount.base <=", "amount <=", "Use amount.amount"),
        (EXPENSE, "{{ category }}", "{{ category.code }}", "has no `code`"),
        (RULES, "er:above 5000 ", "er:above 5000 ; er:below 100 ", "can never be both"),
        ("errand.yaml", "sqlite:///data/company.db", "postgresql://erp:p@ss:word@host/erp", "%40"),
        (EXPENSE, "[amount, date]", "[amount, day]", "no input `day`"),
        (RULES, "er:above 5000 ", "er:abvoe 5000 ", "Did you mean `er:above`?"),
        (RULES, "er:above 50000 ", "er:above 50,000 ", "without quotes or commas"),
        (RULES, "er:above 5000 ", 'er:above "5000" ', "without quotes or commas"),
        (RULES, "er:above 5000 ", ":above 5000 ; er:below 1 ", "start with er:"),
        (RULES, "er:above 5000 ", 'er:above 1 ; er:task "a" ', "does not belong in a condition"),
        (RULES, 'er:input "amount"', 'er:input "amout"', "Did you mean `amount`?"),
        (RULES, 'er:input "amount"', 'er:input "category"', "cannot be tested with er:above"),
        (RULES, 'er:workflow "expense"', 'er:workflow "expenses"', "Did you mean `expense`?"),
        (RULES, 'er:approver "ceo"', 'er:approver "cfo"', "Nobody holds the role `cfo`"),
        (RULES, 'er:before "pay"', 'er:before "payment"', "no task `payment`"),
        (RULES, 'er:task "ceo_approval"', 'er:task "pay"', "Another task is called `pay`"),
        (RULES, ":LargeClaim a er:Rule ;", ":LargeClaim", "a er:Rule"),
        (RULES, 'er:approver "ceo" ;', "er:approver “ceo” ;", "straight quotes"),
        (RULES, 'er:approver "ceo" ;', 'erx:approver "ceo" ;', "not bound"),
        (RULES, 'er:input "amount"', 'er:result "verify.score"', "verify_identity.score"),
        (RULES, 'er:workflow "expense" ;', 'er:workflow "expense" ; er:validFrom "2027-02-30" ;', "no day"),
        ("rules/onboarding.ttl", "days_left_in_quarter", "days_left_in_quater", "Did you mean"),
        ("workflows/leave.yaml", '"{{ period.days }}"', '"{{ period }}"', "period.start"),
        (EXPENSE, "default: today", "default: soon", "cannot be read"),
        (PAY, "kind: sql", "kind: sqll", "Did you mean `sql`?"),
        (PAY, "database: company", "database: compny", "Did you mean `company`?"),
        (PAY, "sandbox: true", "timeout: 5", "a number and a unit"),
        (PAY, "sandbox: true", "owner: nobody", "neither a person nor a role"),
        (REPORT, "day at 09:00", "day at nine", "09:00"),
        (REPORT, "10%", "0.1", "10%"),
        (REPORT, "sales_london", "sales_paris", "no group `sales_paris`"),
        (REPORT, "source: sales_by_day", "source: pay", "a report only reads"),
        (REPORT, "owner: sam", "owner: samm", "Did you mean `sam`?"),
    ],
)
def test_mistake_is_placed_and_explained(starter, file, old, new, said):
    line = starter.edit(file, old, new)
    found = [(one.file, one.line) for one in problems(starter) if said in f"{one.message} {one.fix}"]
    assert (file, line) in found, problems(starter)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (EXPENSE, ", payments.write,", ",", "needs the scope `payments.write`"),
        (EXPENSE, "    tool: payee_status", "    tool: payee_status\n    after: pay", "wait for each other"),
        (
            EXPENSE,
            "    approver: manager",
            "    approver: manager\n    on_failure: ignore",
            "an approval always blocks",
        ),
        (RULES, 'er:before "pay"', 'er:before "check_budget"', "wait for each other"),
        (RULES, "er:secondPerson true", 'er:onFailure "ignore"', "an approval always blocks"),
        (RULES, "<urn:errand:vocabulary#>", "<urn:errand#>", "has a wrong address"),
        (RULES, '"杂费",', '"杂费,', "not Turtle"),
        (PAY, ":idempotency_key,", "'k',", "must use :idempotency_key"),
        (PAY, "AS payment_id", "AS payment_id; SELECT 1", "more than one statement"),
        (PAY, "name: pay", "name: payee_status", "is named `payee_status` too"),
    ],
)
def test_disagreement_between_places_is_explained(starter, file, old, new, said):
    starter.edit(file, old, new)
    assert any(said in one.message and one.line and one.fix for one in problems(starter)), problems(starter)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a: " + "[" * 5000, "nests deeper"),
        ("a: &a [*a]", "nests deeper"),
        (
            "l0: &l0 [x, x]\n" + "\n".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]" for n in range(12)),
            "more than 50,000",
        ),
        ("#" * 5_000_001, "larger than 5 MB"),
        ("- a list", "not a set of keys"),
        ("name: a\0", "control character"),
    ],
    ids=lambda value: value[:12],
)
def test_file_past_a_limit_is_refused(starter, content, said):
    starter.write("tools/odd.yaml", content)
    assert said in problems(starter)[0].message


def test_file_that_is_not_text_is_refused(starter):
    (starter.root / "rules/limits.ttl").write_bytes(bytes(range(256)))
    assert [(found.file, "UTF-8" in found.fix) for found in problems(starter)] == [("rules/limits.ttl", True)]


def test_mistake_in_the_environment_names_its_variable_and_never_its_value(starter, monkeypatch):
    monkeypatch.setenv("ERRAND_HTTP__PORT", "eighty")
    monkeypatch.setenv("ERRAND_SLACK__BOT_TOKEN", "xoxb-s3cret")
    monkeypatch.setenv("ERRAND_WECOM__AES_KEY", "s3cret")
    said = "\n".join(map(str, problems(starter)))
    assert all(name in said for name in ("ERRAND_HTTP__PORT", "ERRAND_SLACK__SIGNING_SECRET", "ERRAND_WECOM__AES_KEY"))
    assert "s3cret" not in said


def test_environment_overrides_one_setting_and_leaves_its_neighbours(starter, monkeypatch):
    monkeypatch.setenv("ERRAND_CURRENCIES__RATES__GBP", "9.5")
    monkeypatch.setenv("ERRAND_GROUPS__SALES_SHENZHEN__WECOM_WEBHOOK", "https://wecom.example/webhook/send?key=k-1")
    settings = read_workspace(starter.root).settings
    group = settings.groups["sales_shenzhen"]
    assert (str(settings.currencies.rates["GBP"]), settings.currencies.base) == ("9.5", "CNY")
    assert (group.language, group.wecom_webhook.get_secret_value(), settings.http.host) == ("zh", "k-1", "127.0.0.1")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: "Staff list,,,\n\n" + text.replace("\ntom", "\n,,,,,,,,\ntom") + "\n\n",
        lambda text: (
            text.replace("id,name", "ID,Name")
            .replace("london,en,grace", "London,EN,Grace")
            .replace("finance", "Finance")
        ),
        lambda text: "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in text.splitlines()),
    ],
)
def test_people_file_as_people_save_it_gives_the_same_directory(starter, saved):
    clean = list(read_workspace(starter.root).directory)
    (starter.root / "people.csv").write_bytes(saved(starter.read("people.csv")).encode())
    assert list(read_workspace(starter.root).directory) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_files_saved_on_windows_are_the_same_workspace(starter, encoding):
    clean = read_workspace(starter.root)
    for file in ("errand.yaml", "people.csv", *clean.definitions.sources):
        (starter.root / file).write_bytes(starter.read(file).replace("\n", "\r\n").encode(encoding))
    saved = read_workspace(starter.root)
    assert saved.definitions.sources == clean.definitions.sources
    assert (saved.settings, list(saved.directory)) == (clean.settings, list(clean.directory))
