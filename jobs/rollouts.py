"""Judging a rollout by its runs: on to the next step, back, or wait for more."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from statistics import median
from typing import NamedTuple

from scipy.special import bdtrc

from config.text import Text
from engine.contracts.rollout import STEPS, Rollout
from engine.contracts.run_stats import RunStats
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.state.db.tables import tallies
from engine.state.store import Store

USUAL_SPAN = timedelta(days=14)
DEFAULT_TOLERANCE = 0.05
_MOST_READ = 2000
# So rare by chance that there is no need to see a whole step's runs.
_BEYOND_DOUBT = 0.001
_FEW = 5
_SLOWER, _SLOWER_BY_SECONDS = 2, 0.5
_LESS_SURE = 0.15
# A step that is neither good nor clearly bad is given up after this many times its runs.
_PATIENCE = 3
_ERRORS = _("{count} of {total} runs failed, were refused or needed a ticket; {allowed:.0%} is allowed.")
_CALLS = _("{count} of {total} calls to tools failed; {allowed:.0%} is allowed.")
_SLOW = _("Its tools take {new:.1f} s for a run, against {usual:.1f} s.")
_UNSURE = _("The reflector's confidence is {new:.2f}, against {usual:.2f}.")


class Doubt(NamedTuple):
    words: Text
    is_certain: bool


class Evidence(NamedTuple):
    new: list[RunStats]
    usual: list[RunStats]


async def evidence_on(rollout: Rollout, store: Store, now: datetime) -> Evidence:
    name, column = rollout.workflow, tallies.c.rollout
    most = max(_MOST_READ, _PATIENCE * rollout.runs_per_step)
    both = (
        await store.run_stats.newest(most, name, rollout.step_began, column == rollout.id),
        await store.run_stats.newest(_MOST_READ, name, min(now, rollout.step_began) - USUAL_SPAN, column.is_(None)),
    )
    # A draft that its requester dropped has tried nothing.
    return Evidence(
        *([run for run in some if run.counts.calls or run.went_wrong or run.status == "done"] for some in both)
    )


def doubts_in(evidence: Evidence, tolerance: float) -> Iterator[Doubt]:
    new, usual = evidence
    for words, counted in ((_ERRORS, _runs_gone_wrong), (_CALLS, _calls_failed)):
        (count, total), (count_before, total_before) = counted(new), counted(usual)
        allowed = min(1, count_before / max(total_before, _FEW) + tolerance)
        if count > allowed * total:
            # One run's retries are not so many pieces of evidence.
            is_certain = bdtrc(count - 1, total, allowed) < _BEYOND_DOUBT and _runs_with_trouble(new) >= 3
            yield Doubt(words.format(count=count, total=total, allowed=allowed), is_certain)
    times, times_before = ([run.counts.tool_seconds for run in some if run.status == "done"] for some in evidence)
    if (
        min(len(times), len(times_before)) >= _FEW
        and median(times) > _SLOWER * median(times_before) + _SLOWER_BY_SECONDS
    ):
        yield Doubt(_SLOW.format(new=median(times), usual=median(times_before)), len(times) >= 2 * _FEW)
    sure, sure_before = map(_confidence, evidence)
    if sure is not None and sure_before is not None and sure < sure_before - _LESS_SURE:
        yield Doubt(_UNSURE.format(new=sure, usual=sure_before), is_certain=False)


def judged(rollout: Rollout, evidence: Evidence, tolerance: float, now: datetime) -> Rollout:
    doubts, seen = list(doubts_in(evidence, tolerance)), len(evidence.new)
    if doubts and (any(doubt.is_certain for doubt in doubts) or seen >= _PATIENCE * rollout.runs_per_step):
        return rollout.model_copy(
            update={"state": "rolled_back", "reason": SENTENCES.join(doubt.words for doubt in doubts)}
        )
    if not doubts and seen >= rollout.runs_per_step and rollout.percent < STEPS[-1]:
        percent = next(step for step in STEPS if step > rollout.percent)
        return rollout.model_copy(update={"percent": percent, "step_began": now})
    return rollout


def _runs_gone_wrong(runs: Sequence[RunStats]) -> tuple[int, int]:
    return sum(run.went_wrong for run in runs), len(runs)


def _runs_with_trouble(runs: Sequence[RunStats]) -> int:
    return sum(run.went_wrong or run.counts.failed_calls > 0 for run in runs)


def _calls_failed(runs: Sequence[RunStats]) -> tuple[int, int]:
    return sum(run.counts.failed_calls for run in runs), sum(run.counts.calls for run in runs)


def _confidence(runs: Sequence[RunStats]) -> float | None:
    diagnoses = sum(run.counts.diagnoses for run in runs)
    return sum(run.counts.confidence for run in runs) / diagnoses if diagnoses >= _FEW else None
