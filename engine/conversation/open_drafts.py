"""Which of a person's open drafts their words are for, when they have several."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from config.lazy import lazy_pattern
from config.people import Person
from engine.contracts.draft import Turn
from engine.contracts.request import Click, Request
from engine.conversation.card_words import card_word
from engine.conversation.continuing import gives_up, open_ask
from engine.conversation.dialogue import Dialogue
from engine.conversation.routed import RoutedEvent
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.spans import normalise
from engine.orchestrator.planning.planner import Planner
from engine.run.effects import AddEvent
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

# Drafts that were opened this close together are all in view.
TOGETHER = timedelta(seconds=30)
_IN_MIND_FOR = timedelta(minutes=30)
_ALL = lazy_pattern(
    r"\b(?:(?:to|for|them) )?(?:(?P<two>both)|all(?: three)?)(?: of (?:them|those|these))?\b"
    r"|(?:(?P<pair>两个)|三个)?(?:全部|全?都)"
)


async def drafts_of(store: Store, person: Person) -> list[StoredRun]:
    active = [await store.runs.get(name) for name in await store.runs.active_of(person.id)]
    return [stored for stored in active if stored and stored.run.status == "draft"]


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


async def for_all_drafts(store: Store, request: Request, person: Person, typed_at: datetime) -> RoutedEvent | None:
    """ "Confirm both" or 都不要了, as a click on each. None unless every recent draft can take it."""
    text = normalise(request.text)
    if request.place or request.files or not (found := _ALL.search(text)):
        return None
    rest = (text[: found.start()].strip() + " " + text[found.end() :].strip()).strip()
    confirms = card_word(rest) in ("confirm", "yes")
    if not (confirms or card_word(rest) == "no" or (gives_up(text) and not says_something(rest, ["scrap", "取消"]))):
        return None
    drafts = [one.run for one in await drafts_of(store, person) if typed_at - one.run.updated_at < _IN_MIND_FOR]
    clicks = [_click_on(run, request, typed_at, confirms=confirms) for run in drafts]
    if len(drafts) < 2 or None in clicks or ((found["two"] or found["pair"]) and len(drafts) != 2):
        return None
    return RoutedEvent("for_all_drafts", effects=[AddEvent(click) for click in clicks if click])


def _click_on(run: Run, request: Request, typed_at: datetime, *, confirms: bool) -> Click | None:
    origin = request.origin | {"id": f"{request.id} for {run.id}"}
    if not confirms:
        return Click(**origin, card_id=run.status_card, action="withdraw")
    seen = [card for card in run.open_questions if card.kind == "confirmation" and card.opened_at <= typed_at]
    return Click(**origin, card_id=seen[0].id, action="confirm") if seen else None
