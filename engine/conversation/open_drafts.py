"""Which of a person's open drafts their words are for, when one message has opened several."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from config.people import Person
from engine.contracts.draft import Turn
from engine.conversation.continuing import open_ask
from engine.conversation.dialogue import Dialogue
from engine.nlp.fillers import CORRECTS
from engine.nlp.spans import normalise
from engine.orchestrator.planning.planner import Planner
from engine.state.repositories.runs import StoredRun

# Drafts that were opened this close together are all in view.
TOGETHER = timedelta(seconds=30)


def draft_meant(
    text: str, drafts: Sequence[StoredRun], dialogue: Dialogue, planner: Planner, person: Person, now: datetime
) -> StoredRun:
    """The first is the one that they last dealt with, and is meant unless the words fit another better."""
    named, corrects = dialogue.router.named_in(text), bool(CORRECTS.search(normalise(text)))

    def fit(stored: StoredRun) -> tuple[bool, ...]:
        workflow, ask = planner.workflow(stored.run.workflow), open_ask(stored.run)
        asked = ask.input if ask else None
        heard = planner.reader(workflow, person).read_turn(Turn(at=now, text=text)) if workflow else {}
        return stored.run.workflow in named, asked in heard and not corrects, bool(heard), asked is not None

    return max(drafts, key=fit)
