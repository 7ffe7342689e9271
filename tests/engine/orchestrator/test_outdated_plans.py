from bot.company import load_company
from engine.contracts.draft import Draft, Turn
from tests.support.office import NOW


def test_a_new_exchange_rate_outdates_a_plan_only_if_it_changes_the_steps(starter):
    before = load_company(starter.root)
    starter.edit("errand.yaml", "GBP: 9.2", "GBP: 11")
    after, tom = load_company(starter.root), before.workspace.directory.get("tom")
    for text, crosses_a_limit in (("taxi £500", True), ("taxi £50", False)):
        draft = Draft(workflow="expense", turns=[Turn(at=NOW, text=text)])
        plan = before.planner.propose(draft, tom).plan
        assert not before.planner.is_outdated(plan, draft, tom, NOW)
        # The first time, the new planner plans the draft itself. That must not vouch for the old plan.
        assert [after.planner.is_outdated(plan, draft, tom, NOW) for _ in range(2)] == [crosses_a_limit] * 2
