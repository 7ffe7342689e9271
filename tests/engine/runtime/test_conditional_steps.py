"""Steps with a `when`, and fields that decide them: none is a way past an approval."""

import pytest

from bot.company import load_company
from bot.server.unattended import plan_for
from config.problems import WorkspaceError
from engine.contracts.request import Job, Principal
from tests.support.office import open_office
from tests.support.processes import booked, company

WORKFLOWS = {
    "repair": """
        tasks:
          boss: {approver: manager}
          quote: {assignee: requester, after: boss, fields: {price: {type: money, label: Price}}}
          price_ok: {approver: manager, when: tasks.quote.price.base > 100}
          book: {tool: book, args: {what: "{{ tasks.quote.price.amount }}"}}
    """,
    "refund": """
        tasks:
          inspect: {assignee: it, on_failure: degrade, fields: {intact: {type: boolean, label: Intact}}}
          book: {tool: book, when: tasks.inspect.intact, args: {what: refund}}
    """,
    "grant": """
        tasks:
          look: {tool: owner_of, args: {code: 7}, checks: [{expect: "result[0].owner == 'pat'", warn: A new owner.}]}
          review: {approver: finance, quorum: all, after: look, fields: {sum: {type: money, label: Sum}}}
          top: {approver: ceo, when: tasks.review.sum.base > 1000}
          book: {tool: book, args: {what: "{{ tasks.review.sum.amount }}"}}
    """,
    "handout": """
        inputs: {who: {type: person, label: Who}}
        tasks:
          look: {tool: owner_of, args: {code: 7}, checks: [{expect: "result[0].owner == 'pat'", warn: A new owner.}]}
          boss: {approver: manager of who, after: look}
          money: {approver: finance, after: boss, may_change: who}
          hand_over: {assignee: it}
          book: {tool: book, args: {what: "{{ who }}"}}
    """,
    "order": """
        inputs: {cost: {type: money, label: Cost}}
        checks: [{expect: cost.base < 2000, warn: "{{ cost }} is over the guideline."}]
        tasks:
          boss: {approver: manager}
          review: {approver: "person:fin", after: boss, may_lower: cost}
          top: {approver: ceo, after: review}
          no_paper: {approver: "person:pat", when: not files}
          by_order: {tool: book, when: cost.base > 500, args: {what: order}}
          in_cash: {tool: book, when: cost.base <= 500, args: {what: cash}}
    """,
}


@pytest.fixture
async def office(starter):
    company(starter, **WORKFLOWS).sql("INSERT INTO owners VALUES (7, 'pat')")
    async with open_office(starter) as opened:
        yield opened


async def test_a_yes_from_before_a_field_was_filled_in_does_not_count_after_it(office, starter):
    await office.submit("ann", "repair")
    await office.click("max", "approve")
    heard = await office.click("ann", "done", price="90000")
    assert (("Price", "£90,000.00") in heard.cards("approval")["max"].fields, booked(starter)) == (True, [])


async def test_a_write_whose_condition_cannot_be_judged_is_not_made(office, starter):
    await office.submit("ann", "refund")
    heard = await office.click("ian", "cannot", reason="never returned")
    assert all("condition could not be worked out" in heard.text(person) for person in ("ann", "op"))
    assert booked(starter) == []


async def test_fields_are_filled_in_once_for_all_who_approve_them(office, starter):
    await office.submit("ann", "grant")
    await office.click("fin", "approve")
    await office.say("fin", "111")
    heard = await office.click("fay", "approve", sum="500")
    assert "Sum: £500.00" in heard.text("fin")
    assert "closed" in (await office.click("fin", "confirm")).text("fin")
    starter.sql("UPDATE owners SET owner = 'bob'")
    assert set((await office.click("fin", "approve")).cards("approval")) == {"fin", "fay"}
    assert "nothing has changed" in (await office.click("fin", "approve", sum="50000")).text("fin")
    for person in ("fin", "fay"):
        await office.click(person, "approve")
    assert booked(starter) == [500]


async def test_a_lowering_drops_old_warnings_and_one_that_swaps_the_write_is_approved_anew(office, starter, tmp_path):
    (tmp_path / "q.txt").write_text("A quote")
    for lowered, asked in (("600", "ceo"), ("400", "max")):
        await office.do({"as": "ann", "say": "order £3000", "files": [str(tmp_path / "q.txt")]})
        await office.click("ann", "confirm")
        await office.click("max", "approve")
        heard = await office.click("fin", "approve", cost=lowered)
        cards = (await office.click("ann", "confirm") if heard.cards("confirmation") else heard).cards("approval")
        assert (list(cards), "guideline" in cards[asked].text) == ([asked], False)


async def test_taking_the_file_off_brings_back_the_approval_that_it_spared(office, starter, tmp_path):
    (tmp_path / "q.txt").write_text("A quote")
    await office.do({"as": "ann", "say": "order £600", "files": [str(tmp_path / "q.txt")]})
    await office.click("ann", "confirm")
    await office.say("ann", "remove q.txt")
    assert list((await office.click("max", "approve")).cards("approval")) == ["pat"]
    card = (await office.click("pat", "approve")).cards("approval")["fin"].card
    # Words that change no value are a comment.
    await office.say("fin", f"Approve {card.id[-6:]} if it is under warranty")
    assert "under warranty" in (await office.click("fin", "confirm")).cards("approval")["ceo"].text


async def test_its_subject_decides_no_step_and_a_task_stops_while_its_approvals_are_void(office, starter):
    await office.say("ann", "handout")
    await office.submit("ann", "Fin One")
    assert list((await office.click("ceo", "approve")).cards("approval")) == ["fay"]
    starter.sql("UPDATE owners SET owner = 'bob'")
    assert list((await office.click("fay", "approve")).cards("approval")) == ["ceo"]
    assert not [card for run in await office.runs() for card in run.open_questions if card.kind == "task"]


async def test_a_change_to_a_request_that_a_system_made_is_confirmed_by_its_person(office, starter):
    running = office.chat.dry_run.running
    principal, ann = (
        Principal(kind="webhook", id="hr", owner="op", acts_for="ann"),
        running.company.workspace.directory.get("ann"),
    )
    plan = await plan_for(running, principal, ann, running.company.planner.workflows["handout"], {"who": "bob"})
    await office.chat.dry_run.submit(Job(id="1", principal=principal, plan=plan))
    await office.click("max", "approve")
    await office.do({"as": "fin", "click": "approve", "values": {"who": "ivy"}})
    assert not [card for run in await office.runs() for card in run.open_questions if card.kind == "approval"]
    await office.click("ann", "confirm")
    for person in ("vee", "fin"):
        await office.click(person, "approve")
    assert booked(starter) == ["ivy"]


def test_a_condition_that_can_never_hold_is_an_error(starter):
    slips = {
        'tasks.legal.risk == "Taxi"': 'Write its code, "taxi"',
        'tasks.legal.risk in ["taxi", "tram"]': "can never be `tram`",
        'tasks.legal.level == "taxi"': "has no field `level`",
        'kinds == "taxi"': "is a list",
        'urgent == "yes"': "true or false",
        "tasks.legal.copy.name": "list of files",
    }
    terms, of = starter.read("rules/expense.ttl"), "type: term, of: ExpenseCategory"
    inputs = f"kinds: {{{of}, label: K, several: true}}, urgent: {{type: boolean, label: U}}"
    legal = f"legal: {{approver: legal, fields: {{risk: {{{of}, label: R}}, copy: {{type: file, label: C}}}}}}"
    steps = [f"s{at}: {{approver: ceo, when: '{slip}'}}" for at, slip in enumerate([*slips, '"taxi" in kinds'])]
    company(starter, deal=f"inputs: {{{inputs}}}\ntasks:\n  " + "\n  ".join([legal, *steps]))
    starter.write("rules/terms.ttl", terms[: terms.index("# Rules")] + terms[terms.index("# Categories") :])
    with pytest.raises(WorkspaceError) as raised:
        load_company(starter.root)
    problems = list(map(str, raised.value.problems))
    assert [told in problem for told, problem in zip(slips.values(), problems, strict=True)] == [True] * len(slips)


def test_what_is_worked_out_from_a_sensitive_input_must_be_sensitive(starter):
    salary = "salary: {type: money, label: Salary, sensitive: true}"
    yearly = "yearly: {type: money, label: Yearly, default: '{{ salary.amount * 12 }}'}"
    company(starter, pay=f"inputs: {{{salary}, {yearly}}}\ntasks: {{ok: {{approver: manager}}}}")
    with pytest.raises(WorkspaceError, match="would give the sensitive `salary` away"):
        load_company(starter.root)
