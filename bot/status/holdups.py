"""The requests that will not go on until someone does something."""

from collections import Counter
from typing import Literal, NamedTuple

from config.text import Text
from engine.contracts.diagnosis import UNKNOWN
from engine.contracts.status import Problem
from engine.i18n import _
from engine.run.state.question import Question
from engine.run.state.run import Run
from engine.state.store import Store

LIKELY_CAUSE = _("The likely cause: {cause}.")
Kind = Literal["in_doubt", "held_up", "turned_down"]
# Its title, its fix, and the page that lists them.
_WORDS: dict[Kind, tuple[Text, Text, str]] = {
    "in_doubt": (
        _("Writes that may or may not have been made: {count:,}"),
        _("Look each up in its system, and say on its request's page whether it went through. It waits until then."),
        "/console/incidents",
    ),
    "held_up": (
        _("Requests held up by a fault: {count:,}"),
        _("Mend the cause that the ticket names, and then try again from the request's page."),
        "/console/incidents",
    ),
    "turned_down": (
        _("Requests that a system has turned down: {count:,}"),
        _("Each waits for its requester to change it or to give it up. Read the system's reason."),
        "/console/runs?status=stuck",
    ),
}


class Holdup(NamedTuple):
    kind: Kind
    causes: list[Text]


def is_in_doubt(ticket: Question) -> bool:
    return "went_through" in ticket.actions


class Holdups:
    def __init__(self, store: Store) -> None:
        self._store = store
        # By run and version, so that thousands behind one incident are not decrypted again every time.
        self._known: dict[tuple[str, int], Holdup | None] = {}

    async def problems(self) -> list[Problem]:
        known: dict[tuple[str, int], Holdup | None] = {}
        for key in await self._store.runs.troubled_versions():
            if key in self._known:
                known[key] = self._known[key]
            elif stored := await self._store.runs.get(key[0]):
                known[key] = self._known[key] = _holdup_of(stored.run)
        self._known = known
        found = []
        for kind, (title, fix, listing) in _WORDS.items():
            held = {run_id: holdup for (run_id, _version), holdup in known.items() if holdup and holdup.kind == kind}
            if not held:
                continue
            causes = Counter(cause for holdup in held.values() for cause in holdup.causes)
            found.append(
                Problem(
                    key=kind,
                    area="incidents",
                    severity="attention",
                    title=title.format(count=len(held)),
                    fix=fix,
                    details=[LIKELY_CAUSE.format(cause=cause) for cause, _count in causes.most_common(3)],
                    link=f"/console/runs/{next(iter(held))}" if len(held) == 1 else listing,
                )
            )
        return found


def _holdup_of(run: Run) -> Holdup | None:
    """The causes' names alone, since a diagnosis may quote the request."""
    if not run.is_stuck:
        return None
    if run.status == "draft":
        return Holdup("turned_down", [])
    tickets = [question for question in run.open_questions if question.kind == "escalation"]
    diagnoses = [run.tasks[ticket.task_id].recovery.diagnosis for ticket in tickets if ticket.task_id]
    causes = [one.suspects[0].label for one in diagnoses if one and one.suspects and one.root_cause != UNKNOWN]
    return Holdup("in_doubt" if any(map(is_in_doubt, tickets)) else "held_up", causes)
