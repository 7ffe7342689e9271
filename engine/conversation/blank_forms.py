"""A request that begins on a form instead of with words. Nothing is stored until the form is handed in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.workflows import Workflow
from config.workspace import Workspace
from engine.contracts.draft import Draft, Turn
from engine.contracts.events import Drafted
from engine.contracts.form import SUBMIT
from engine.contracts.ports import Channel
from engine.contracts.request import BLANK_FORM, Click
from engine.conversation import uploads
from engine.conversation.entries import Entries
from engine.conversation.routed import RoutedEvent, for_run, new_run, principal_of, reply
from engine.i18n import step_wording, wording
from engine.orchestrator.inputs.values import Unusable
from engine.run.state.question import Notice, Question
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store


def startable_by(person: Person, workspace: Workspace) -> dict[str, Workflow]:
    workflows = workspace.definitions.workflows
    return {name: workflow for name, workflow in workflows.items() if workflow.may_be_started_by(person.roles)}


def blank_form(card_id: str, person: Person, workspace: Workspace, now: datetime) -> tuple[Run, Question] | None:
    """An empty draft and the card of its form. None unless it is of a workflow that they may start."""
    if (workflow := startable_by(person, workspace).get(card_id.removeprefix(BLANK_FORM))) is None:
        return None
    run = new_run(principal_of(person), person, now).run
    run.title = workflow.title
    run.draft = Draft(workflow=workflow.name, turns=[Turn(at=now)], is_private=workflow.is_sensitive)
    card = Question(
        id=card_id,
        kind="form",
        notice=Notice(title=workflow.title),
        actions={SUBMIT: step_wording.SUBMIT},
        forms=[SUBMIT],
        recipients=[person],
        opened_at=now,
        expires_at=now,
    )
    return run, card


@dataclass(frozen=True)
class BlankForms:
    workspace: Workspace
    store: Store
    entries: Entries
    channels: Mapping[str, Channel]

    async def route(self, click: Click, person: Person, now: datetime) -> RoutedEvent:
        """From here on it is a draft like one from chat: it is planned, checked and confirmed in the same way."""
        blank = blank_form(click.card_id, person, self.workspace, now)
        if blank is None or click.action != SUBMIT:
            return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])
        run, card = blank
        try:
            files = await uploads.fetched(click, run, self.channels[click.channel], self.store.artifacts)
            entered = (await self.entries.filling(run, card, click, person, files, now)).entered.so_far
        except Unusable as unusable:
            return RoutedEvent("refused", [reply(click, person, unusable.reason)])
        assert run.draft
        draft = run.draft.model_copy(update={"turns": [*run.draft.turns, *entered.turns]})
        run.draft, run.attachments = None, entered.files
        run.via = await self.store.profiles.last_channel(person.id)
        return for_run(StoredRun(run), Drafted(draft=draft))
