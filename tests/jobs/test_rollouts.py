import random
from types import SimpleNamespace

import pytest

from bot.server.rollouts import with_changes
from config.problems import WorkspaceError
from engine.contracts.rollout import STEPS, Rollout
from engine.contracts.run_stats import Counts, RunStats
from jobs.rollouts import Evidence, judged
from tests.support.office import NOW

ROLLOUT = Rollout(id="a", workflow="w", base="", candidate="", percent=1, runs_per_step=20, step_began=NOW)


def runs(count, status="done", **counts):
    same = {"run_id": "", "at": NOW, "workflow": "w", "rollout": None, "seconds": 1, "was_understood": True}
    same |= {"is_refused": status == "rejected", "is_degraded": False, "approvals": 0, "approval_seconds": 0}
    counted = Counts(**{"calls": 5, "tool_seconds": 0.4} | counts)
    return [RunStats(status=status, routed=0, routed_well=0, counts=counted, **same)] * count


@pytest.mark.parametrize(
    ("new", "state", "percent", "why"),
    [
        (runs(19), "on", 1, ""),
        (runs(20), "on", 5, ""),
        (runs(1, "failed"), "on", 1, ""),
        (runs(17) + runs(3, "failed"), "on", 1, ""),
        (runs(51) + runs(9, "failed"), "rolled_back", 1, "9 of 60 runs"),
        (runs(4, "rejected"), "rolled_back", 1, "4 of 4 runs"),
        (runs(4, "running", tickets=1), "rolled_back", 1, "4 of 4 runs"),
        (runs(1, calls=12, failed_calls=9), "on", 1, ""),
        (runs(6, failed_calls=3), "rolled_back", 1, "18 of 30 calls"),
        (runs(10, tool_seconds=3), "rolled_back", 1, "3.0 s"),
        (runs(15) + runs(5, diagnoses=1, confidence=0.4), "on", 1, ""),
        (runs(55) + runs(5, diagnoses=1, confidence=0.4), "rolled_back", 1, "confidence is 0.40"),
    ],
)
def test_each_signal_holds_a_step_back_or_rolls_it_back(new, state, percent, why):
    usual = runs(90) + runs(8, diagnoses=1, confidence=0.9) + runs(2, "failed")
    after = judged(ROLLOUT, Evidence(new, usual), 0.05, NOW)
    assert (after.state, after.percent) == (state, percent)
    assert why in (after.reason.en if after.reason else "")


@pytest.mark.parametrize(("failing", "least", "most"), [(0.02, 0, 3), (0.3, 100, 100)])
def test_version_as_good_as_the_old_is_seldom_rolled_back_and_a_bad_one_always(failing, least, most):
    dice, usual, (good, bad), rolled_back = (
        random.Random(1),
        runs(49) + runs(1, "failed"),
        runs(1) + runs(1, "failed"),
        0,
    )
    for _ in range(100):
        rollout, seen = ROLLOUT, []
        while rollout.state == "on" and rollout.percent < 100:
            seen.append(bad if dice.random() < failing else good)
            before, rollout = rollout, judged(rollout, Evidence(seen, usual), 0.05, NOW)
            seen = seen if rollout.percent == before.percent else []
        rolled_back += rollout.state == "rolled_back"
    assert least <= rolled_back <= most


def test_shares_grow_without_dropping_anyone_and_keep_to_the_office():
    people = [SimpleNamespace(id=f"p{number}", office="ab"[number % 2]) for number in range(1000)]
    steps = [ROLLOUT.model_copy(update={"percent": percent}).members(people) for percent in STEPS]
    assert list(map(len, steps)) == [10, 50, 250, 500, 1000]
    assert steps[0] < steps[1] < steps[2] < steps[3]
    assert ROLLOUT.model_copy(update={"office": "b"}).members(people[:2]) == {"p1"}


def test_change_is_laid_over_the_workspace_unless_both_edit_one_file():
    base, new = {"a": "1", "b": "1", "c": "1"}, {"a": "2", "b": "1", "d": "2"}
    assert with_changes(base | {"b": "3"}, base, new) == {"a": "2", "b": "3", "d": "2"}
    with pytest.raises(WorkspaceError, match="edited in the workspace too"):
        with_changes(base | {"a": "3"}, base, new)
