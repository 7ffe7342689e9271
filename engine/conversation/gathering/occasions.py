"""The earlier requests that a draft is for, when it says nothing else."""

from dataclasses import dataclass
from datetime import date, timedelta

from config.gathering import Gather
from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.contracts.draft import Draft
from engine.conversation.earlier import EarlierRequests
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.descriptions import described, times_in
from engine.orchestrator.inputs.links import Link, links_of


@dataclass(frozen=True)
class Occasion:
    """An earlier request, and its days."""

    id: str
    label: Text
    first: date
    last: date

    def days_from(self, day: date) -> int:
        return max(0, (self.first - day).days, (day - self.last).days)


@dataclass(frozen=True)
class Occasions:
    workflow: Workflow
    gather: Gather
    # The title of the earlier requests' workflow.
    kind: Text
    # The oldest first.
    meant: list[Occasion]
    others: list[Occasion]
    # False if the words do not say which, so that the latest is only a guess.
    are_described: bool


async def occasions_of(draft: Draft, person: Person, earlier: EarlierRequests) -> Occasions | None:
    """None unless its workflow gathers receipts, and it gives no more than a link and a time."""
    planner, first = earlier.planner, draft.turns[0]
    workflow = planner.workflows.get(draft.workflow or "")
    if not (workflow and workflow.gather and workflow.receipts and workflow.may_be_started_by(person.roles)):
        return None
    gather, text = workflow.gather, normalise(first.text)
    spec = links_of(workflow)[gather.link]
    if draft.inherited or spec.of not in planner.workflows or not spec.is_mentioned_in(text):
        return None
    reader = planner.reader(workflow, person)
    given = {name for turn in draft.turns for name, found in reader.read_turn(turn).items() if found}
    if given - {gather.link, workflow.receipts.date}:
        return None
    links = [link for link in (await earlier.links(draft, person)).get(gather.link, []) if isinstance(link, Link)]
    linked, today = planner.workflows[spec.of], planner.today(person, first.at)
    fitting = described(text, [link.request for link in links], planner.reader(linked, person).inputs, today)
    every = sorted(map(_occasion, links), key=lambda one: one.first)
    if fitting is None:
        meant = [one for one in every if one.first <= today][-1:]
    else:
        meant = [one for one in every if one.id in {request.id for request in fitting}]
        # Of two that fit, the one that is still to come has had no costs.
        meant = [one for one in meant if one.first <= today] or meant
    others = [one for one in every if one not in meant]
    return Occasions(workflow, gather, linked.title, meant, others, are_described=fitting is not None)


def _occasion(link: Link) -> Occasion:
    request = link.request
    times = list(times_in(request.values)) or [(request.made_at, request.made_at + timedelta(seconds=1))]
    last_moment = max(end for _, end in times) - timedelta(seconds=1)
    return Occasion(request.id, link.label, min(start for start, _ in times).date(), last_moment.date())
