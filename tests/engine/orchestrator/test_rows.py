"""A list is filled from sentences and tables, and changed by typing. What is unsure is asked about, by its line."""

import random
from decimal import Decimal

import pytest

from bot.company import load_company
from config.problems import WorkspaceError
from config.scaffold import create_workspace
from engine.contracts.base import to_plain
from engine.contracts.draft import Draft, Turn
from engine.orchestrator.inputs.types import TYPES
from tests.support.office import NOW, Files
from tests.support.planning import PREFIXES

WORKFLOWS = {
    "order": """
keywords: [buy, order, 采购]
inputs:
  items:
    type: list
    label: Items
    columns:
      item: {type: text, label: Item}
      quantity: {type: number, label: Quantity, min: 1}
      price: {type: money, label: Unit price}
      subtotal: {type: money, label: Subtotal, computed: quantity * price}
  total: {type: money, label: Total, computed: sum(items.subtotal)}
  kind: {type: term, of: City, optional: true, label: Kind}
  supplier: {type: text, optional: true, cues: [from *, 供应商*], label: Supplier}
""",
    "lend": """
keywords: [borrow]
inputs:
  items:
    type: list
    label: Kit
    max_rows: 3
    columns: {item: {type: term, of: ExpenseCategory, label: Item}, quantity: {type: number, label: Quantity}}
  back: {type: date, looks: future, optional: true, label: Back}
""",
    "visits": """
keywords: [log, 登记]
inputs:
  items:
    type: list
    label: Visits
    columns:
      day: {type: date, looks: past, label: Date}
      place: {type: text, label: Place}
      cost: {type: money, label: Cost, sensitive: true}
""",
    "chairs": """
inputs:
  quantity: {type: number, label: Quantity}
  price: {type: money, label: Price}
  total: {type: money, label: Total, computed: quantity * price / 7}
""",
}
RULE = """:Dear a er:Rule ; er:workflow "order" ; er:because "Dear." ;
    er:when [ er:input "items.price" ; er:above 5000 ] ; er:adds [ er:task "dear" ; er:approver "finance" ] ."""
ORDER = "buy 20 monitors at £180 each and 2 docks at £90 each"
MONITORS, DOCKS = "monitors 20 180", "docks 2 90"


def workspace(root, **workflows):
    create_workspace(root, NOW)
    files = Files(root)
    files.remove_workflows(but=("expense", "trip"))
    for name, text in workflows.items():
        head = f"name: {name}\ntitle: {name}\nexamples: [{name} one, {name} two, {name} three]"
        files.write(f"workflows/{name}.yaml", f"{head}{text}tasks:\n  boss: {{approver: manager}}\n")
    return files


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    files = workspace(tmp_path_factory.mktemp("rows") / "workspace", **WORKFLOWS)
    files.write("rules/order.ttl", PREFIXES + RULE)
    return load_company(files.root)


def after(company, workflow, *messages):
    """A number presses that button of the question."""
    person = company.workspace.directory.get("tom" if messages[0].replace("£", "").isascii() else "mei")
    turns, ask = [], None
    for message in messages:
        said = {"text": message} if isinstance(message, str) else {"chosen": ask.choices[message]}
        turns.append(Turn(at=NOW, asked=ask and ask.input, **said))
        proposal = company.planner.propose(Draft(workflow=workflow, turns=turns), person)
        ask = proposal.ask
    return proposal


def rows(proposal, name="items"):
    def short(cell):
        return f"{cell['amount'].normalize():f}" if isinstance(cell, dict) else str(to_plain(cell))

    assert proposal.plan, proposal.ask.question.en if proposal.ask else proposal.reason.en
    return [" ".join(map(short, list(row.values())[:3])) for row in proposal.inputs[name].value]


SAID = [
    (["采购3台示波器，45000元一台"], ["示波器 3 45000"]),
    (["采购二十一台电脑，4.5万一台，鼠标5个，五十一个"], ["电脑 21 45000", "鼠标 5 50"]),
    (["采购5块硬盘，500元一块，10箱A4纸共1200元"], ["硬盘 5 500", "A4纸（箱） 10 120"]),
    (["raise an order for the expo stand, £12.5k all in"], ["expo stand 1 12500"]),
    (["buy a £900 test rig", "price has gone up to £950"], ["test rig 1 950"]),
    (["采购显示器和键盘各10个，单价分别是1000和200"], ["显示器 10 1000", "键盘 10 200"]),
    (["采购小米14 3台，3999一台，不对，4台"], ["小米14 4 3999"]),
    (["采购\n显示器 3 1200\n键盘 5 200"], ["显示器 3 1200", "键盘 5 200"]),
    (
        ["order 3 27 inch monitors at £250 each, two iPhone 15 for £1,400 in all"],
        ["27 inch monitors 3 250", "iPhone 15 2 700"],
    ),
    (["buy 2 TVs, 55 inch, at £400 each and a ThinkPad X1 for £900"], ["TVs, 55 inch 2 400", "ThinkPad X1 1 900"]),
    (
        ["Qty\tItem\tPrice\tTotal\n2\tDesk\t£150\t£300\n4\tChair\t£60\t£240\nTotal\t\t\t£540"],
        ["Desk 2 150", "Chair 4 60"],
    ),
    (["采购，纸快没了 进20箱 一箱115块"], ["纸（箱） 20 115"]),
    (["老板让搞一台投影仪，四千五，再配个幕布六百八"], ["投影仪 1 4500", "幕布 1 680"]),
    (["买扫码枪4把，4把一共1560，电池100节，每节8毛，运费20"], ["扫码枪 4 390", "电池 100 0.8", "运费 1 20"]),
    (["来了3个新人，要买6块2T硬盘，供应商报价一块899"], ["2T硬盘 6 899"]),
    (["采购 1. 显示器 1299*3 2. 键盘 5*199"], ["显示器 3 1299", "键盘 5 199"]),
    (["For the team: 2 cables at a tenner each / 500 pens at 60p and it's urgent"], ["cables 2 10", "pens 500 0.6"]),
    (["we're out of A4 again. 15 boxes, twenty-two quid a box"], ["A4 (boxes) 15 22"]),
    (["We're moving and need 2 meters 64.00 each; 1 power supply 310"], ["meters 2 64", "power supply 1 310"]),
    (["想入一台3D打印机 价格5999 硬盘四块每块1150"], ["3D打印机 1 5999", "硬盘 4 1150"]),
    (["采购 Mate 60一台 6999元"], ["Mate 60 1 6999"]),
    (["we could do with 4 fans, £24 each"], ["fans 4 24"]),
    (["buy laptop £950, monitor £180, one of each"], ["laptop 1 950", "monitor 1 180"]),
    (["buy monitors and docks", "20", "£180", "two", "£180 in total"], [MONITORS, DOCKS]),
    (["buy 20 monitors £180 and 2 docks £90", 0], [MONITORS, DOCKS]),
    ([ORDER, "add 2 mice at £10 each and remove the docks"], [MONITORS, "mice 2 10"]),
    ([ORDER, "make it 25 monitors", "the docks are £95 each"], ["monitors 25 180", "docks 2 95"]),
    ([ORDER, "第2行数量改成5", "add 5 more monitors", "remove line 2"], ["monitors 25 180"]),
    (["采购3台示波器，45000元一台", "再加5个鼠标，50元一个", "示波器不要了"], ["鼠标 5 50"]),
]
UNSURE = [
    ("buy 3 monitors and 2 docks at £90 each", "Line 1 (“monitors, 3”): Unit price?"),
    ("buy iPhone 15 at £700 each", "Quantity?"),
    ("采购3台示波器45000元", "of one, or of all 3"),
    ("买3台显示器每台900，鼠标也要", "Line 2"),
    ("买两台电脑，一台5000，一台6000", "Line 2"),
    ("buy 1 RTX 4090 and 2 docks at 90 each", "Line 1 (“RTX 4090, 1”)"),
    ("buy 3 chairs at £50 each, including £20 delivery", "Line 2"),
    ("buy 3 chairs for £100", "cannot be divided"),
    ("buy 3 chairs at £50 each, £200 in total", "is not the £200.00"),
    (f"{ORDER}, total £3,700", "comes to £3,780.00"),
    ("buy 3 boxes of pens at £1 per pen", "not for one of the things"),
    ("buy a pair of speakers at £89 each", "not for one of the things"),
    ("采购一对音箱，每个300元", "not for one of the things"),
    ("采购 Pixel 9一部，4999", "could not read that for certain"),
    ("buy 3 chairs at about £50 each", "exact amount"),
    ("buy 3 chairs at £50 each and 2 desks at 900 CNY each", "different currencies"),
]


def test_rows_are_read_however_they_are_put(company):
    assert [(messages, rows(after(company, "order", *messages))) for messages, _ in SAID] == SAID


def test_what_is_unsure_is_asked_about(company):
    asked = [(text, words, after(company, "order", text).ask) for text, words in UNSURE]
    assert [text for text, words, ask in asked if not ask or words not in ask.question.en] == []


def test_rows_and_other_inputs_keep_their_words_apart_and_the_rest_is_named(company):
    proposal = after(company, "order", "buy 3 coffee machines from Acme Ltd at £600 each, for the new kitchen")
    given = {name: given.shown.en for name, given in proposal.inputs.items() if name != "items"}
    assert (rows(proposal), given) == (["coffee machines 3 600"], {"total": "£1,800.00", "supplier": "Acme Ltd"})
    assert "for the new kitchen" in proposal.warnings[0].en
    assert "dear" in [task.task_id for task in proposal.plan.tasks]


@pytest.mark.parametrize("edit", ["remove line 7", "remove the printers", "make it 25", "change the monitors to 170"])
def test_an_edit_that_is_not_sure_changes_nothing_and_says_so(company, edit):
    proposal = after(company, "order", ORDER, edit)
    assert (rows(proposal), edit in proposal.hints[0].en) == ([MONITORS, DOCKS], True)


def test_other_columns_make_other_lists(company):
    lent = after(company, "lend", "borrow 2 cabs and a train on 20 Dec")
    assert (rows(lent), lent.inputs["back"].typed) == (["taxi 2", "train 1"], "2026-12-20")
    assert "at most 3 lines" in after(company, "lend", "borrow 1 cab, 2 trains, 3 planes, 4 hotels").reason.en
    visits = after(company, "visits", "登记12月3日去上海花了300元，12月5日在杭州", "200")
    assert (rows(visits), visits.inputs["items"].is_sensitive) == (["2026-12-03 上海 300", "2026-12-05 杭州 200"], True)


def test_a_computed_amount_is_rounded_once_and_compared_with_one_that_was_said(company):
    assert after(company, "chairs", "chairs at £50 each", "3").inputs["total"].typed == "GBP 21.43"
    assert "comes to £21.43" in after(company, "chairs", "chairs at £50 each, £150 in total", "3").ask.question.en


def test_a_claim_has_lines_only_when_there_are_several(company):
    claim = after(company, "expense", "taxi £18 and lunch £12.50 yesterday")
    assert rows(claim, "lines") == ["taxi 18 2026-12-14", "meal 12.5 2026-12-14"]
    assert [claim.inputs[name].typed for name in ("amount", "category")] == ["GBP 30.50", "other"]
    single = after(company, "expense", "打车86元，午餐120元", "去掉午餐", "改成68元")
    assert [given.typed for given in single.inputs.values()] == ["CNY 68.00", "taxi", "2026-12-15"]
    assert after(company, "expense", "酒店1200元，其中早餐100元").ask.input == "amount"


CLAIMS = {
    "a fiver for coffee and twenty on the cab": "GBP 25.00",
    "Sorry it's late but hotel 2 nights at £89 a night, dinner for 4 £60": "GBP 238.00",
    "flight 210 / hotel 340": "GBP 550.00",
    "出差三天，住宿两晚，每晚420，去程高铁二等座553，返程553": "CNY 1946.00",
    "机票1200 打车30 晚饭85": "CNY 1315.00",
    "打车去酒店35，宾馆两晚一晚320": "CNY 675.00",
    "3 people, hotel £90 a night, taxi £20": None,
    "hotel £90 / night, taxi £20": None,
    "酒店两间房两晚每晚300，打车40": None,
    "taxi £18, lunch twelve fifty": None,
}


def test_a_claims_lines_add_up_unless_one_is_unsure(company):
    amounts = {text: after(company, "expense", text).inputs.get("amount") for text in CLAIMS}
    assert {text: amount and amount.typed for text, amount in amounts.items()} == CLAIMS


def test_any_rows_come_back_from_a_sentence_a_form_a_button_and_a_program(company):
    chance, tom = random.Random(16), company.workspace.directory.get("tom")
    kind = company.planner.reader(company.planner.workflow("order"), tom).inputs["items"]
    names = ["USB-C hubs", "27 inch monitors", "iPhone 15 cases", "A4 pads", "4K webcams", "office chairs"]
    forms = ["{1} {0} at £{2} each", "{0} x {1} @ £{2}", "{1} {0} for £{3} in all", "{0}, qty {1}, unit price {2} GBP"]
    for _ in range(25):
        wanted = [
            (name, chance.randint(2, 300), Decimal(chance.randint(1, 99999)) / 100) for name in chance.sample(names, 3)
        ]
        clauses = [chance.choice(forms).format(*row, row[1] * row[2]) for row in wanted]
        said = after(company, "order", "buy " + chance.choice([", ", " and ", "\n"]).join(clauses))
        assert said.plan, clauses
        assert rows(said) == [f"{name} {count} {price.normalize():f}" for name, count, price in wanted], clauses
        assert said.inputs["total"].value["amount"] == sum(count * price for _, count, price in wanted)
        items = said.inputs["items"]
        sent = [
            {"item": name, "quantity": count, "price": {"amount": price, "currency": "GBP"}}
            for name, count, price in wanted
        ]
        drafts = [
            Draft(workflow="order", turns=[Turn(at=NOW, entries={"items": kind.form_field(items.typed, "en").entry})]),
            Draft(workflow="order", turns=[Turn(at=NOW)], inherited={"items": items.typed}),
            Draft(workflow="order", turns=[Turn(at=NOW)], inherited={"items": TYPES["list"].from_json(sent).words}),
        ]
        assert [company.planner.propose(draft, tom).inputs["items"] for draft in drafts] == [items] * 3


def test_faults_in_formulas_are_named(tmp_path):
    formulas = {
        "quantity *": "is not a formula",
        "quantty * price": "Nothing here is called `quantty`",
        "price + quantity": "do not go together",
        "price.__class__": "has no `__class__`",
        "price ** 2": "cannot be used",
        "price + extra": "optional input is left out",
    }
    inputs = "".join(f"  t{at}: {{type: money, label: T, computed: '{text}'}}\n" for at, text in enumerate(formulas))
    files = workspace(
        tmp_path / "w", chairs=WORKFLOWS["chairs"] + "  extra: {type: money, label: E, optional: true}\n" + inputs
    )
    with pytest.raises(WorkspaceError) as raised:
        load_company(files.root)
    assert [words for words in formulas.values() if words not in str(raised.value)] == []
