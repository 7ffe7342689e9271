"""How a run went, in numbers. Nothing here says who asked, or for what."""

from datetime import datetime

from engine.contracts.base import Contract

FAILURES = ("failed", "partly_done")


class Counts(Contract):
    """What a run counts as it goes, since its state would not show it afterwards."""

    calls: int = 0
    failed_calls: int = 0
    tool_seconds: float = 0
    retries: int = 0
    tickets: int = 0
    diagnoses: int = 0
    # The sum over those diagnoses.
    confidence: float = 0
    advised: int = 0
    helped: int = 0
    incidents: int = 0
    incident_seconds: float = 0


class RunStats(Contract):
    """Written when a run concludes, and before that if it needs a ticket."""

    run_id: str
    at: datetime
    workflow: str
    rollout: str | None
    status: str
    seconds: float
    # Errand turned it down, and no approver did.
    is_refused: bool
    is_degraded: bool
    # None if its requester answered no confirmation.
    was_understood: bool | None
    approvals: int
    approval_seconds: float
    # Tasks whose tool was chosen by their need, and those for which one of the best three worked.
    routed: int
    routed_well: int
    counts: Counts

    @property
    def has_failed(self) -> bool:
        return self.status in FAILURES

    @property
    def went_wrong(self) -> bool:
        return self.has_failed or self.is_refused or self.counts.tickets > 0
