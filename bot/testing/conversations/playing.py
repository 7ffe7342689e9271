"""Playing one conversation on state and databases of its own, and noting what its last turn brought about."""

import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from adapters.terminal import Post
from bot.cli.commands.plan import as_data
from bot.company import Company
from bot.testing.conversations.rows import Conversation
from bot.testing.dry_run_chat import BadLine, DryRunChat, Line, NoSuchCard, dry_run_chat
from bot.testing.scenarios.databases import Copies
from bot.testing.scenarios.playing import isolated
from bot.testing.scenarios.stand_ins import Script, ScriptedBus
from engine.contracts.events import MakePlan, Planned
from engine.contracts.plan import Proposal
from engine.run.state.run import Run

_MOST_RUNS = 1000


@dataclass(frozen=True)
class RunState:
    # None while it asks which job is meant.
    workflow: str | None
    status: str
    turns: int
    # As `errand plan --json` gives them.
    inputs: dict[str, Any]
    is_asking: bool
    # The votes in favour, and the approvals that have been shown back for a confirming click.
    approvals: int


@dataclass
class Played:
    # Each turn that was taken, with what it made Errand send to anyone.
    turns: list[tuple[Line, list[Post]]] = field(default_factory=list)
    # Why a turn could not be taken.
    obstacle: str | None = None
    # By id, around the last turn.
    before: dict[str, RunState] = field(default_factory=dict)
    after: dict[str, RunState] = field(default_factory=dict)
    was_understood: bool = True

    @property
    def replies(self) -> list[Post]:
        """What whoever took the last turn can read because of it."""
        last, posts = self.turns[-1]
        return [post for post in posts if post.to in ((last.who or "").lower(), last.group)]


async def play(company: Company, conversation: Conversation, now: datetime) -> Played:
    played = Played()
    with tempfile.TemporaryDirectory(prefix="errand-") as folder:
        copies = Copies(company.workspace, Path(folder))
        copies.make()
        new_bus = partial(ScriptedBus, Script(copies.files))
        async with dry_run_chat(isolated(company, copies), now, lambda _: None, new_bus) as chat:
            chat.runs_reports = False
            *scene, last = conversation.turns
            try:
                for turn in scene:
                    played.turns.append((turn, await _take(chat, turn)))
                played.before = await _run_states(chat)
                played.turns.append((last, await _take(chat, last)))
            except BadLine as error:
                played.obstacle = f"turn {len(played.turns) + 1}: {error}"
                return played
            played.after = await _run_states(chat)
            (arrival,) = await chat.dry_run.store.events.newest(1)
            played.was_understood = not arrival.outcome.startswith("not_understood")
    return played


async def _take(chat: DryRunChat, turn: Line) -> list[Post]:
    posts = chat.terminal.posts
    if turn.click and not turn.card:
        turn = _on_an_open_card(turn, posts)
    earlier = len(posts)
    await chat.take(turn)
    return posts[earlier:]


def _on_an_open_card(click: Line, posts: list[Post]) -> Line:
    """An action such as `choose` stands for the first of `choose:KEY`."""
    theirs = [post.message.card for post in posts if post.to == (click.who or "").lower()]
    latest_versions = {card.id: card for card in theirs if card}
    for card in reversed(latest_versions.values()):
        for action in card.actions:
            if not card.outcome and click.click in (action.id, action.id.partition(":")[0]):
                return click.model_copy(update={"card": card.id, "click": action.id})
    raise NoSuchCard(f"{click.who} has no open card with `{click.click}`")


async def _run_states(chat: DryRunChat) -> dict[str, RunState]:
    return {run.id: await _state_of(run, chat) for run in await chat.dry_run.store.runs.search(_MOST_RUNS)}


async def _state_of(run: Run, chat: DryRunChat) -> RunState:
    proposal = Proposal(outcome="plan", inputs=run.plan.inputs if run.plan else {})
    if run.status == "draft" and run.draft and not run.plan:
        # A run that still asks keeps only the words of its inputs.
        resolver = chat.dry_run.running.engine.services.resolver
        planned = await resolver.answer(run, MakePlan(draft=run.draft), chat.dry_run.clock.now())
        assert isinstance(planned, Planned)
        proposal = planned.proposal
    votes = sum(len(state.ballot.yeses) for state in run.tasks.values())
    return RunState(
        workflow=run.workflow,
        status="refused" if run.status == "rejected" and not run.plan else run.status,
        turns=len(run.draft.turns) if run.draft else 0,
        inputs={
            name: value for name, value in as_data(proposal, "en")["inputs"].items() if name not in proposal.missing
        },
        is_asking=proposal.outcome == "ask",
        approvals=votes + sum(read_back.action == "approve" for read_back in run.read_backs),
    )
