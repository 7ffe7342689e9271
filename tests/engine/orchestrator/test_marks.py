"""Learning where values stand from the marks in a workflow's phrases."""

from bot.cli.commands.plan import as_data
from bot.company import load_company
from engine.contracts.draft import Draft, Turn
from tests.support.office import NOW


def read(company, workflow, text, who="tom"):
    draft = Draft(workflow=workflow, turns=[Turn(at=NOW, text=text)])
    return as_data(company.planner.propose(draft, company.workspace.directory.get(who)), "en")["inputs"]


def test_values_are_found_in_wordings_that_no_cue_covers(starter):
    company = load_company(starter.root)
    stored = starter.root / ".errand" / "tagger-trip.cache"
    assert not stored.exists()

    trip = read(company, "trip", "visiting Porto 2-4 Feb for a user conference")
    assert (trip["from_city"], trip["to_city"], trip["reason"]) == ("london", "Porto", "a user conference")
    assert stored.exists()
    trip = read(company, "trip", "老板安排我周五去湛江验收设备", "mei")
    assert (trip["from_city"], trip["to_city"], trip["reason"]) == ("shenzhen", "湛江", "验收设备")
    order = read(company, "purchase", "raise a PO to Farnell for 100 relays at £3 each")
    assert (order["supplier"], order["total"]["amount"]) == ("Farnell", "300.00")
    assert "supplier" not in read(company, "purchase", "buy 2 Samsung monitors at £210 each")


def test_marks_that_teach_nothing_get_one_warning_each_and_the_cues_go_on(starter):
    phrases = (starter.root / "phrases/trip.txt").read_text(encoding="utf-8")
    starter.write("phrases/trip.txt", phrases.replace("(to_city)", "(city)") + "a trip on [Monday](period)\n")
    company = load_company(starter.root)

    causes = [problem.message.partition(": ")[2] for problem in company.warnings if problem.file == "phrases/trip.txt"]
    assert sorted(causes) == ["a `period` is read without examples.", "the workflow has no input `city`."]
    assert read(company, "trip", "trip to Leeds on Friday for training")["to_city"] == "Leeds"
