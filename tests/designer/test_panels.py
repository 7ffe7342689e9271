"""What each panel writes, and what it refuses."""

import difflib
from datetime import UTC, datetime

import pytest

from bot.company import load_company
from bot.designer import disk
from bot.designer.editing.yaml_text import data_in, with_data
from bot.designer.files import Files
from bot.designer.panel import Rejected, act, save
from bot.designer.starting import new_workflow, templates
from bot.designer.summary import summary_of
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Invalid, WorkingCopy
from config.scaffold import create_workspace
from engine.contracts.draft import Draft, Turn
from tests.support.designer import condition
from tests.support.office import open_office

NOW = datetime(2027, 1, 12, 2, tzinfo=UTC)


def steps_for(copy, text, person="mei"):
    draft = Draft(workflow=copy.subject.name, turns=[Turn(at=NOW, text=text)])
    proposal = copy.company.planner.propose(draft, copy.live.workspace.directory.get(person))
    assert proposal.plan, proposal
    return [task.required_role or task.task_id for task in proposal.plan.tasks if task.is_for_people or task.is_write]


def changed_lines(copy):
    lines = (
        line
        for edit in copy.edits.values()
        for line in difflib.ndiff((edit.base or "").split("\n"), (edit.text or "").split("\n"))
    )
    return [line for line in lines if line[0] in "+-"]


def refusal(action, *arguments, **values):
    with pytest.raises(Rejected) as raised:
        action(*arguments, **values)
    return {name: words.en for name, words in raised.value.errors.items()}


def pressed(copy, key, button):
    files = Files(copy)
    return act(files, copy.subject.panel(files, key).actions[button])


def test_limit_moves_in_its_sister_rule_too_unless_that_is_unticked(copy_of, saved):
    form = condition("when", ("input:amount", "above", "０.８万"))
    both = saved(copy_of("expense"), "rules/LargeClaim", form)
    assert [line.count("8000") for line in changed_lines(both) if line[0] == "+"] == [1, 2]
    assert len(changed_lines(saved(both.unedited, "rules/LargeClaim", form, alike=False))) == 2
    assert steps_for(both, "报销酒店8000元") == ["manager", "pay"]
    assert steps_for(both, "报销酒店8000.01元") == ["manager", "finance", "pay"]


@pytest.mark.parametrize("typed", ["£500", "9,2", "", "5000 or so", "1e3"])
def test_limit_that_could_mean_something_else_is_refused_beside_its_field(copy_of, saved, typed):
    form = condition("when", ("input:amount", "above", typed))
    assert list(refusal(saved, copy_of("expense"), "rules/LargeClaim", form)) == ["when"]


def test_new_rule_is_worded_for_its_conditions_and_the_wording_follows_them(copy_of, saved):
    rows = [("input:category", "equals", "cab, 住宿"), ("input:amount", "atLeast", "300")]
    copy = saved(copy_of("expense"), "rules/+", condition("when", *rows), approver=["legal"])
    assert steps_for(copy, "报销打车费300元") == ["manager", "legal", "pay"]
    assert steps_for(copy, "报销午餐300元") == ["manager", "pay"]
    assert steps_for(copy, "报销酒店6000元") == ["manager", "finance", "legal", "pay"]
    copy = saved(
        copy,
        "rules/ExpenseLegalApprovalCategoryTaxiHotelAmount300",
        condition("when", ("requester:department", "within", "Sales")),
    )
    (rule,) = (rule for rule in copy.company.rulebook.rules["expense"] if "Legal" in rule.node)
    assert rule.additions[0].task.because.en == "This is needed if the requester's department is Sales, or below it."
    assert not pressed(copy, "rules/ExpenseLegalApprovalCategoryTaxiHotelAmount300", "remove").edits


def test_one_of_two_rules_for_a_step_can_ask_someone_else(copy_of, saved):
    copy = saved(copy_of("expense"), "rules/LargeClaim", {"approver.names": "陈华"})
    assert steps_for(copy, "报销酒店60000元") == ["manager", "person:hua", "ceo", "pay"]


@pytest.mark.parametrize(
    "pasted",
    [
        "序号\t金额（万元）\t类别\t一级审批\t二级审批\n1\t0.3-2\t\t财务\t\n2\t2<X≤9\t\t财务\tCEO\n3\t0.05(不含)-9\t打车\t法务",
        "Amount (CNY)\tCategory\tApprover\n¥3,000.00 – ¥20,000\t\tManager, Finance\n"
        "> 20000\tany\tfinance → CEO\nover 500\tTaxi\tlegal\n",
        "\ufeff金额（元）,类别,审批人\r\n3000至2万,不限,主管、财务\r\n超过2万元,,财务、CEO\r\n＞500,打车,legal\r\n,,\r\n",
        "| amount | category | who |\n|---|---|---|\n"
        "| >=3000, <=20,000 | - | finance |\n| >20k | | finance + ceo |\n| > 500 | cab | legal |",
    ],
)
def test_table_pasted_from_a_spreadsheet_replaces_the_rules(copy_of, saved, pasted):
    copy = saved(copy_of("expense"), "table", {"pasted": pasted})
    assert {amount: steps_for(copy, f"报销酒店{amount}元")[1:-1] for amount in (2999, 3000, 20000, 20001)} == {
        2999: [],
        3000: ["finance"],
        20000: ["finance"],
        20001: ["finance", "ceo"],
    }
    assert steps_for(copy, "报销打车费501元") == ["manager", "legal", "pay"]
    assert (
        copy.text("rules/expense.ttl").partition("# Categories")[2]
        == copy.unedited.text("rules/expense.ttl").partition("# Categories")[2]
    )


@pytest.mark.parametrize(
    ("pasted", "said"),
    [
        ("Amount\tApprover\n5000\tfinance", "Row 1: “5000” does not say above or below"),
        ("Amount (GBP)\tApprover\n>5\tfinance", "are in CNY"),
        ("Amount\tApprover", "no row under the headings"),
        ("Amount\tApprover\n>5\tit, hr\n>9\thr, it", "opposite orders"),
        ("Amount\tApprover\n>5\tnobody", "“nobody” is no role"),
        ("Amount\tApprover\n>5\tfinance\tstray", "“stray”"),
        (">5\tfinance", "No field is called “>5”"),
    ],
)
def test_table_that_cannot_be_read_says_where(copy_of, saved, pasted, said):
    assert said in refusal(saved, copy_of("expense"), "table", {"pasted": pasted})["pasted"]


def test_step_goes_between_two_others_whether_or_not_a_rule_adds_them(copy_of, saved):
    step = {"title": {"en": "Audit"}, "approver": ["legal"]}
    for place, large in (
        ("manager_approval/finance_approval", ["legal", "finance"]),
        ("ceo_approval/pay", ["finance", "legal"]),
    ):
        copy = saved(copy_of("expense"), f"tasks/+/approval/{place}", **step)
        assert steps_for(copy, "报销酒店6000元") == ["manager", *large, "pay"]
        assert steps_for(copy, "报销酒店60元") == ["manager", "legal", "pay"]
    assert steps_for(pressed(copy, "tasks/manager_approval", "remove"), "报销酒店6000元") == ["finance", "legal", "pay"]


def test_choice_field_and_a_branch_on_it(copy_of, saved):
    copy = saved(
        copy_of("overtime"),
        "inputs/+term",
        {"choices": "Time off / 调休\nPay/加班费"},
        label={"en": "Reward", "zh": "补偿"},
    )
    when = condition("when", ("reward", "equals", "加班费"), ("span.hours", "above", "2.5"))
    copy = saved(copy, "tasks/+branch/approval/manager_approval/", when, title={"zh": "财务审批"}, approver=["finance"])
    assert (
        data_in(copy.text("workflows/overtime.yaml"))["tasks"]["cai_wu_shen_pi"]["when"]
        == "reward == \"pay\" and span.hours > '2.5' | decimal"
    )
    assert sorted(steps_for(copy, "今晚7点到10点加班，要加班费")) == ["finance", "manager", "record_overtime"]
    assert steps_for(copy, "今晚7点到10点加班，调休") == ["manager", "record_overtime"]
    assert "only if: “Reward” is Pay and " in " ".join(line.en for line in summary_of(copy))
    assert "still used by: 财务审批" in refusal(pressed, copy, "inputs/reward", "remove")[""]
    assert (
        "rules/overtime.ttl"
        not in pressed(pressed(copy, "tasks/cai_wu_shen_pi", "remove"), "inputs/reward", "remove").edits
    )


def test_terms_take_synonyms_and_children_but_no_word_of_another(copy_of, saved):
    copy = saved(
        copy_of("leave"),
        "terms/LeaveKind/+Special",
        {"synonyms": "wedding\n"},
        label={"en": "Marriage leave", "zh": "结婚假"},
    )
    assert '+ :MarriageLeave rdfs:subClassOf :Special ; skos:notation "marriage_leave" ;' in changed_lines(copy)
    assert len(changed_lines(copy)) == 4
    assert (
        "wedding"
        in next(term for term in copy.company.rulebook.terms("LeaveKind") if term.code == "marriage_leave").words
    )
    assert "already means “Sick leave”" in refusal(saved, copy, "terms/LeaveKind/Annual", synonyms=["Flu"])["synonyms"]
    assert "under this one" in refusal(pressed, copy, "terms/LeaveKind/Special", "remove")[""]


@pytest.mark.parametrize(
    "template",
    [
        "{{ 9 ** 9 ** 9 }}",
        "{{ amount.__class__ }}",
        "{{ 'a'.center(999999999) }}",
        "{{ 'a' | center(999999999) }}",
        "{% for a in lines %}{% endfor %}",
        "{{ requester }}",
        "{{ requester['salary'] }}",
        "{{ requester.salary }}",
        "{{ '%999999999s' % 1 }}",
        "{{ 'a'" + " | json" * 30 + " }}",
        "{{ " + "(" * 400 + "1" + ")" * 400 + " }}",
    ],
)
def test_template_that_could_loop_call_or_read_a_private_column_is_refused(starter, copy_of, saved, template):
    starter.write(
        "people.csv",
        "".join(
            f"{line},{'salary' if not at else 9}\n" for at, line in enumerate(starter.read("people.csv").splitlines())
        ),
    )
    copy = copy_of("expense")
    assert list(refusal(saved, copy, "settings", done={"en": template})) == ["done"]
    assert list(refusal(saved, copy, "tasks/pay", **{"args.category": template})) == ["args.category"]
    assert list(refusal(saved, copy, "tasks/pay", when={"formula": template.strip("{}")})) == ["when"]


def test_only_granted_tools_can_be_called_and_their_scopes_come_along(starter, copy_of, saved):
    starter.edit("errand.yaml", "cost_centre, pay,", "cost_centre,")
    copy = copy_of("expense")
    files = Files(copy)
    assert copy.subject.panel(files, "tasks/+/tool:erase_customer//") is None
    assert not [name for name in copy.subject.panel(files, "tasks/pay").values if name.startswith("args")]
    copy = saved(copy, "tasks/+/tool:cost_centre//", title={"en": "Look"}, **{"args.code": "CC100"})
    assert "cost_centres.read" in copy.company.planner.workflows["expense"].scopes
    for change in (
        lambda data: data["tasks"]["pay"]["args"].update(person="wei"),
        lambda data: data["tasks"].update(again=dict(data["tasks"]["pay"])),
        lambda data: data["scopes"].append("customers.erase"),
        lambda data: data.update(owner="hr"),
    ):
        change(data := data_in(text := copy.text("workflows/expense.yaml")))
        with pytest.raises(Invalid):
            assert copy.with_texts({"workflows/expense.yaml": with_data(text, data)}).company


def test_save_from_an_old_page_keeps_what_was_changed_meanwhile(copy_of, saved):
    old = (copy := copy_of("leave")).subject.panel(Files(copy), "settings").values
    copy = saved(copy, "settings", role="hr")

    def from_the_old_page(**values):
        return save(files := Files(copy), copy.subject.panel(files, "settings"), old | values, old)[0]

    assert from_the_old_page(done={"en": "Enjoy!"}).company.planner.workflows["leave"].role == "hr"
    assert "was changed to hr after you opened" in refusal(from_the_old_page, role="it")["role"]


def started(copy, template, examples=()):
    panel = new_workflow(files := Files(copy), [])
    entered = {"title": {"en": "Brand new"}, "template": template, "examples": list(examples)}
    return save(files, panel, panel.values | entered, panel.values)[0]


@pytest.mark.parametrize("template", templates())
def test_every_template_starts_a_sound_workflow_in_a_blank_workspace(tmp_path, template):
    create_workspace(root := tmp_path / "blank", NOW, blank=True)
    settings = data_in((root / "errand.yaml").read_text())
    office, role = next(iter(settings["offices"])), settings.get("operators", "admin")
    (root / "people.csv").write_text(f"id,name,office,language,manager,roles\nann,Ann,{office},en,,{role}\n")
    company = load_company(root)
    copy = started(WorkingCopy(company, WorkflowSubject(""), company.workspace.directory.get("ann")), template)
    disk.write(root, {file: (edit.base, edit.text) for file, edit in copy.edits.items()})
    assert load_company(root).planner.workflows["brand_new"].inputs
    assert summary_of(copy)


def test_template_that_is_in_use_needs_phrases_of_its_own_and_shares_no_terms(copy_of):
    assert list(refusal(started, copy_of(""), "expense")) == ["examples"]
    copy = started(copy_of(""), "leave", ["study leave please", "time off to study", "申请学习假"])
    workflow = copy.company.planner.workflows["brand_new"]
    assert (workflow.inputs["kind"].of, workflow.tasks["book_leave"].tool) == ("BrandNewLeaveKind", "book_leave")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_file_keeps_its_encoding_line_ends_and_odd_spaces(starter, copy_of, saved, encoding):
    path = starter.root / "rules/purchase.ttl"
    text = path.read_text().replace("\n", "\r\n").replace("er:adds [", "er:adds\u00a0[")
    path.write_bytes(text.encode(encoding))
    copy = saved(copy_of("purchase"), "rules/LargePurchase", condition("when", ("input:total", "above", "7")))
    disk.write(starter.root, {file: (edit.base, edit.text) for file, edit in copy.edits.items()})
    assert path.read_bytes() == text.replace("100000", "7").encode(encoding)


def test_write_that_was_cut_off_between_two_files_is_finished_at_the_next_start(starter, monkeypatch):
    texts = {
        file: (text := starter.read(file), f"{text}# More.\n") for file in ("rules/leave.ttl", "workflows/leave.yaml")
    }
    journal, left, replace = starter.root / ".errand/publishing.json", {}, disk.replace_file

    def dying(root, file, old, new):
        if file.startswith("workflows"):
            left["journal"] = journal.read_bytes()
            raise KeyboardInterrupt
        replace(root, file, old, new)

    with monkeypatch.context() as patched:
        patched.setattr(disk, "replace_file", dying)
        with pytest.raises(KeyboardInterrupt):
            disk.write(starter.root, texts)
    journal.write_bytes(left["journal"])
    disk.finish_interrupted_write(starter.root)
    assert [starter.read(file) for file in texts] == [after for _, after in texts.values()]
    assert not journal.exists()


@pytest.mark.parametrize("name", ["Args", "Tasks", "Tool", "When", "Label", "Done"])
def test_step_is_guarded_whatever_it_is_called(copy_of, saved, name):
    step = {"title": {"en": name}, "approver": ["legal"], "when": {"formula": "total.base > 2 ** 10"}}
    assert list(refusal(saved, copy_of("purchase"), "tasks/+/approval//", **step)) == ["when"]


@pytest.mark.parametrize(
    ("rows", "asked"),
    [
        ("> 5000\tlegal, finance", ["legal", "finance"]),
        ("> 5000\tCEO, finance", ["ceo", "finance"]),
        ("> 5000\tlegal", ["legal"]),
        ("1-5万\tlegal\n0.5-1万\tit", ["it"]),
    ],
)
def test_table_can_replace_and_reorder_approvers(copy_of, saved, rows, asked):
    copy = saved(copy_of("expense"), "table", {"pasted": f"Amount\tApprover\n{rows}"})
    assert steps_for(copy, "报销酒店6000元") == ["manager", *asked, "pay"]


def test_sister_rule_follows_when_the_limit_itself_changes_sides(copy_of, saved):
    copy = saved(copy_of("expense"), "rules/LargeClaim", condition("when", ("input:amount", "atLeast", "8000")))
    assert 'er:atLeast 8000 ], [ er:input "amount" ; er:below 8000 ]' in copy.text("rules/expense.ttl")
    assert "above" not in copy.company.rulebook.rules["expense"][0].additions[0].task.because.en


def test_summary_names_tools_conditions_and_what_no_control_shows(copy_of, saved):
    copy = copy_of("expense")
    key = next(key for key in copy.subject.parts(Files(copy)) if key.startswith("tasks/verify_identity/checks/"))
    values = copy.subject.panel(Files(copy), key).values
    copy = saved(pressed(copy, key, "remove"), "tasks/verify_identity/checks/+", **values)
    copy = saved(copy, "tasks/+/tool:cost_centre//", title={"en": "Note"}, **{"args.code": "CC100"})
    said = "\n".join(line.en for line in summary_of(pressed(copy, "rules/VeryLargeClaim", "remove")))
    assert "recheck: {{ requester.id }} → nothing" in said
    assert "Step “Note” (a call to the tool cost_centre)" in said
    assert "Removed: Rule for “CEO's approval” (“Amount” is above 50,000 CNY)" in said


def test_table_comes_back_as_written_and_an_approver_returns_with_their_safeguard(copy_of, saved):
    copy = saved(copy_of("expense", "zh"), "table", {"pasted": "金额\t审批人\n>5000\tlegal"})
    copy = saved(copy, "table", {"pasted": "金额\t审批人\n2,000-10,000\t部门负责人\n1万以上\t部门负责人、财务、CEO"})
    rows = copy.subject.panel(Files(copy), "table").values["table"]
    assert [(row["input:amount"], row["who"]) for row in rows] == [
        ("2000-10000", "部门负责人"),
        ("≥ 10000", "部门负责人, finance, ceo"),
    ]
    text = copy.text("rules/expense.ttl")
    assert (
        text.index("# Rules.")
        < text.index("a er:Rule")
        < text.index("er:secondPerson true")
        < text.index("# Categories.")
    )


async def test_rows_given_in_answer_to_a_new_workflows_question_start_nothing_else(starter, copy_of, saved):
    copy = started(copy_of(""), "", ["我要印名片", "申请名片", "名片用完了，帮我再印"])
    columns = [{"type": "name", "label": {"zh": "姓名"}}, {"type": "number", "label": {"zh": "盒数"}}]
    copy = saved(copy, "inputs/+list", label={"zh": "印制明细"}, columns=columns)
    disk.write(starter.root, {file: (edit.base, edit.text) for file, edit in copy.edits.items()})
    async with open_office(starter) as office:
        await office.say("mei", "我要印名片")
        assert "周军" in (await office.say("mei", "陈华4盒，周军2盒")).cards("confirmation")["mei"].text
