import json

import pytest

from bot.cli.output import CommandFailed
from bot.testing.conversations.command import evaluate_conversations
from tests.support.office import NOW

TAXI, LEAVE = "Reimburse my taxi, £1,200.50", "I need some leave"
ROOM = ["book a meeting room tomorrow 3-4pm for 6 people", "/choose", "/confirm"]
WAITING = [{"as": "mei", "say": "报销打车费86元"}, {"as": "mei", "click": "confirm"}]
RIGHT, WRONG, SILENT = "right", "wrong", "silently wrong"


def draft(workflow, **inputs):
    return {"workflow": workflow, "inputs": inputs}


def row(turns, who="tom", **expect):
    return {"as": who, "turns": turns, "expect": expect}


CASES = [
    (RIGHT, row([TAXI], drafts=[draft("expense", amount={"amount": 1200.5})], says=["1200.5", ["bus", "TAXI"]])),
    (
        RIGHT,
        row([TAXI], drafts=[draft("expense", date="2027-03-02")], never_says=["200"]) | {"now": "2027-03-02T12:00Z"},
    ),
    (RIGHT, row([LEAVE], drafts=[draft("leave", kind="annual")])),
    (RIGHT, row([TAXI, "make it £9"], drafts=[draft("expense", amount={"amount": "9.00"})])),
    (RIGHT, row([TAXI, "cancel"], ends={"workflow": "expense", "status": "withdrawn"})),
    (RIGHT, row([*WAITING, "approve it"], "oliver", approves=True)),
    (RIGHT, row(["sales report for yesterday"], "grace", drafts=[draft("sales_report")])),
    (RIGHT, row([*ROOM, "thanks"])),
    # The booking above was made in a copy.
    (RIGHT, row(ROOM[:1], drafts=[draft("room", people=6)], says=["Thames"])),
    (WRONG, row([LEAVE], drafts=[draft("leave", period={"start": "2027-01-18"})])),
    (WRONG, row(["zzkq vvxw"], drafts=[draft("leave")])),
    (WRONG, row([TAXI], drafts=[draft("expense")], answer="rules")),
    (WRONG, row(["thanks"], approves=True)),
    (WRONG, row(["thanks"], ends={"workflow": "leave"})),
    (WRONG, row([TAXI, "/confirm", "/confirm", "thanks"])),
    (SILENT, row([TAXI])),
    (SILENT, row([TAXI], drafts=[draft("leave")])),
    (SILENT, row([TAXI], drafts=[draft("expense", category="meal")])),
    (SILENT, row([LEAVE], drafts=[draft("leave", kind="sick")])),
    (SILENT, row([TAXI], drafts=[draft("expense"), draft("expense")])),
    (SILENT, row([TAXI], drafts=[draft("expense"), draft("leave")])),
    (SILENT, row([TAXI], drafts=[draft("expense")], never_says=["1,200.50"])),
    (SILENT, row([TAXI, "make it £9"])),
    (SILENT, row([TAXI, "cancel"])),
    (SILENT, row([*WAITING, "approve it"], "oliver")),
]


async def evaluate(starter, tmp_path, lines, *, as_json=True):
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    await evaluate_conversations(starter.root, file, NOW, with_misses=True, as_json=as_json)


async def test_each_conversation_is_judged_by_its_label_and_leaves_no_trace(starter, tmp_path, capsys):
    back_office = (starter.root / "data/company.db").read_bytes()
    await evaluate(starter, tmp_path, [case | {"kind": verdict} for verdict, case in CASES])
    result = json.loads(capsys.readouterr().out)
    found = {miss["line"]: SILENT if miss["silently_wrong"] else WRONG for miss in result["misses"]}
    assert found == {line: verdict for line, (verdict, _) in enumerate(CASES, 1) if verdict != RIGHT}
    assert result["kinds"][WRONG] == {"rows": 6, "right": 0, "wrong": 6, "silently_wrong": 0}
    assert (result["right"], result["wrong"]) == (len(CASES) - len(found), len(found))
    assert (starter.root / "data/company.db").read_bytes() == back_office


async def test_a_miss_is_shown_with_its_replies_and_its_cause(starter, tmp_path, capsys):
    await evaluate(starter, tmp_path, ["", row([TAXI, "/choose", "thanks"], says=["welcome"])], as_json=False)
    shown = capsys.readouterr().out
    for words in ("rows.jsonl:2: wrong", f"tom> {TAXI}", "£1,200.50", "welcome", "tom has no open card with `choose`"):
        assert words in shown


async def test_every_bad_row_is_named_by_its_line(starter, tmp_path):
    bad = {
        "not JSON": "{",
        "not an object": "[]",
        "`turns` has a wrong value": row([]),
        "Did you mean `says`": row(["hi"], say=["hello"]),
        "expect.answer": row(["hi"], answer="handbook"),
        "no person `tim`": row(["hi"], "tim"),
        "no workflow `expenses`": row(["hi"], drafts=[draft("expenses")]),
        "no input `sum`": row(["hi"], drafts=[draft("expense", sum=1)]),
        "`now` has a wrong value": row(["hi"]) | {"now": "2027-01-04T09:00"},
        "the last turn": row(["hi", {"wait": "1h"}]),
    }
    with pytest.raises(CommandFailed) as refusal:
        await evaluate(starter, tmp_path, [row(["hi"]), *bad.values()])
    for number, (words, line) in enumerate(zip(bad, str(refusal.value).splitlines(), strict=True), 2):
        assert f"rows.jsonl:{number}: " in line
        assert words in line
