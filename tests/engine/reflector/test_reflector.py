import asyncio
import random
import time
from datetime import timedelta
from statistics import mean

import pytest

from engine.contracts.diagnosis import CauseVerdict
from engine.contracts.plan import Task
from engine.contracts.result import Clues, ErrorCode, Exchange, Result
from engine.executor.health import RecentCalls
from engine.reflector.reflector import Reflector
from engine.runtime.clocks import VirtualClock
from ontology.causes import causal_graph
from tests.benchmarks.faults import run
from tests.support.office import NOW

TASK = Task(task_id="t", required_tools=["erp"], because="b", title="t")
OK = None


def failure(code, status=None, *marks):
    return Result.error(code, "what the tool said", clues=Clues(status=status, marks=list(marks)))


TIMEOUT, UNAVAILABLE = failure(ErrorCode.TIMEOUT), failure(ErrorCode.SERVER_ERROR, 503)
REFUSED_DATA = failure(ErrorCode.REJECTED, 422)


def diagnose(*calls, verdicts=(), later=timedelta(0), causes=None):
    """Each call is a failure or OK, alone or with what sets it apart. The last one is diagnosed."""
    clock = VirtualClock(NOW)
    health = RecentCalls(clock)
    for call in calls:
        result, given = call if isinstance(call, tuple) else (call, {})
        usual = {"system": "erp:443", "caller": "mei", "sent": 50, "seconds": 0.1, "timeout": 10, "at_once": 1}
        exchange = Exchange(**{"tool": "erp"} | usual | given)
        result = (result or Result.success({})).model_copy(update={"exchange": exchange})
        clock.move_to(clock.now() + timedelta(seconds=12))
        health.samples.add(exchange, result)
    clock.move_to(clock.now() + later)
    return Reflector(health, causes).diagnose(TASK, result, verdicts=verdicts)


@pytest.mark.parametrize(
    ("calls", "cause", "evidence"),
    [
        ([OK, *[UNAVAILABLE] * 3], "service_down", "last 3 calls all failed"),
        ([OK, UNAVAILABLE, (OK, {"seconds": 7}), UNAVAILABLE], "overloaded", "7 s, with a timeout of 10 s"),
        ([OK, OK, (UNAVAILABLE, {"at_once": 9})], "burst", "9 calls to the system were under way"),
        ([failure(ErrorCode.SERVER_ERROR, 503, "says_maintenance")], "maintenance", "speaks of maintenance"),
        ([TIMEOUT, OK, failure(ErrorCode.CONNECTION_LOST), OK, TIMEOUT], "network", "others break off"),
        ([OK, (failure(ErrorCode.CONNECTION_LOST), {"sent": 90_000})], "oversized_request", "sent 90,000 bytes"),
        ([REFUSED_DATA, (OK, {"caller": "tom"}), REFUSED_DATA], "bad_data", "this caller only"),
        ([OK, *((REFUSED_DATA, {"caller": who}) for who in "abc")], "changed_schema", "for 3 people in a row"),
        ([UNAVAILABLE, (UNAVAILABLE, {"tool": "stock"}), *[UNAVAILABLE] * 2], "service_down", "fail too: stock"),
    ],
)
def test_one_symptom_has_different_causes_on_different_evidence(calls, cause, evidence):
    diagnosis = diagnose(*calls)
    assert diagnosis.root_cause == cause
    assert any(evidence in line.en for line in diagnosis.evidence), diagnosis.evidence


def test_path_names_the_intermediate_cause():
    assert diagnose(OK, (TIMEOUT, {"at_once": 9})).path == ["burst", "pool_exhausted", "timeout"]


def test_thin_evidence_gives_unknown_and_is_still_worth_a_retry():
    diagnosis = diagnose(TIMEOUT)
    assert (diagnosis.root_cause, diagnosis.category, diagnosis.transient) == ("unknown", None, True)
    assert diagnosis.summary.en == "the system did not answer in time, and the cause is not known"
    assert len(diagnosis.suspects) == 3
    assert "keeps_failing" not in diagnose(*[TIMEOUT] * 4, later=timedelta(minutes=6)).signs


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ([OK, "it", "it"], "service_down"),
        ([OK, "it", (OK, {"seconds": 8})], "overloaded"),
        (["it", OK, "it", OK], "network"),
    ],
)
def test_one_mapping_line_makes_a_timeout_under_another_code_as_good_as_a_timeout(before, cause):
    disguised = Result.error(ErrorCode.REJECTED, "HTTP 400", clues=Clues(status=400, code="E_UP"))

    def found(failure, causes=None):
        diagnosis = diagnose(*(failure if one == "it" else one for one in before), failure, causes=causes)
        return diagnosis.suspects, diagnosis.transient

    assert found(disguised, {"causes/codes.yaml": "erp/E_UP: timeout"}) == found(TIMEOUT) != found(disguised)
    assert cause in [one.cause for one in found(TIMEOUT)[0][:2]]


def test_verdicts_move_later_diagnoses_and_old_ones_count_for_less():
    first = diagnose(TIMEOUT)

    def after(age, tool="erp"):
        verdict = CauseVerdict(at=NOW - age, tool=tool, symptom="timeout", signs=first.signs, cause="network")
        diagnosis = diagnose(TIMEOUT, verdicts=[verdict])
        return diagnosis.root_cause, next(one.probability for one in diagnosis.suspects if one.cause == "network")

    fresh, old, ancient = (after(timedelta(hours=hours)) for hours in (23, 25, 24 * 90))
    assert fresh[0] == "network"
    assert fresh[1] > old[1] > ancient[1]
    assert after(timedelta(0), "stock")[1] < old[1]


def test_any_failure_on_any_signs_gets_a_whole_diagnosis_and_is_never_taken_for_a_success():
    dice, marks = random.Random(3), sorted(name for name in causal_graph().signs if name.startswith("says_"))
    for code in [*ErrorCode] * 20:
        status = dice.choice([None, 400, 403, 500, 503, 599])
        diagnosis = diagnose(
            *dice.choices([OK, TIMEOUT], k=dice.randrange(5)), failure(code, status, *dice.sample(marks, 2))
        )
        assert diagnosis.impact in ("blocker", "escalate")
        assert diagnosis.suggestion.en != diagnosis.suggestion.of("zh")
        assert diagnosis.evidence[0].en == f"{code}: what the tool said"
        assert diagnosis.confidence <= 0.6 if diagnosis.root_cause == "unknown" else diagnosis.confidence >= 0.5
        assert sum(one.probability for one in diagnosis.suspects) <= 1.02


@pytest.mark.slow
async def test_real_faults_are_told_apart(monkeypatch):
    """The benchmark's own run. The docs give 92.1%, and 91.4% for the worst of three seeds."""
    # A call's duration is evidence, so it too must leave out the time that the machine spent elsewhere.
    monkeypatch.setattr(time, "perf_counter", asyncio.get_running_loop().time)
    outcomes = await run(seed=0, cases=420)
    assert mean(outcome.is_right for outcome in outcomes) >= 0.91


@pytest.mark.parametrize(
    "calls",
    [
        [UNAVAILABLE],
        [OK, OK, UNAVAILABLE],
        [failure(ErrorCode.SERVER_ERROR, 503, "web_page")],
        [failure(ErrorCode.SERVER_ERROR, 504)],
        [failure(ErrorCode.SERVER_ERROR, 502)],
        [failure(ErrorCode.SERVER_ERROR, 521)],
    ],
)
def test_one_bare_refusal_to_serve_is_an_outage_with_modest_confidence(calls):
    diagnosis = diagnose(*calls)
    assert (diagnosis.root_cause, diagnosis.transient) == ("service_down", True)
    assert 0.5 <= diagnosis.confidence < 0.9
