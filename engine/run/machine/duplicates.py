"""Keeping a run's warning of likely duplicates true."""

from config.text import Text
from engine.contracts.events import Twin
from engine.i18n import wording
from engine.run.machine.step import Step


def _warning(run_id: str) -> Text:
    return wording.DUPLICATE.format(id=run_id)


def warn_of_any(step: Step, twins: list[Twin]) -> None:
    """For a card that nobody has seen yet."""
    _forget_ended(step, twins)
    if twins and not _is_flagged(step, twins):
        _warn(step, twins[0])


def news_in(step: Step, twins: list[Twin]) -> Text | None:
    """The new warning, if there is one. The first of two requests is suspect only once the second has been written."""
    _forget_ended(step, twins)
    written = next((twin for twin in twins if twin.has_written), None)
    if written is None or _is_flagged(step, twins):
        return None
    _warn(step, written)
    return _warning(written.run_id)


def _is_flagged(step: Step, twins: list[Twin]) -> bool:
    return any(_warning(twin.run_id) in step.run.warnings for twin in twins)


def _warn(step: Step, twin: Twin) -> None:
    step.warn(_warning(twin.run_id))
    step.run.twins = [twin.run_id]


def _forget_ended(step: Step, twins: list[Twin]) -> None:
    run = step.run
    for run_id in {*run.twins} - {twin.run_id for twin in twins}:
        run.twins.remove(run_id)
        run.warnings = [warning for warning in run.warnings if warning != _warning(run_id)]
