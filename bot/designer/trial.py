"""Trying a draft in a chat. The conversation is kept as a scenario's steps, and played from its start each time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from adapters.terminal import Post
from bot.designer.editing.yaml_text import Data, data_in, with_data
from bot.designer.panels.context import free_name, identifier
from bot.designer.working_copy import WorkingCopy
from bot.testing.scenarios.playing import Player, player_for
from bot.testing.scenarios.stand_ins import Limits
from config.problems import Origin
from config.scenarios import SCENARIO_FOLDER, Scenario, ScenarioStep, scenario_files
from config.text import Text
from engine.contracts.delivery import Message
from engine.contracts.form import Form
from engine.contracts.plan import CANCELLING
from engine.contracts.ports import FormRefused
from engine.contracts.request import Click
from engine.contracts.workspace_change import Trial
from engine.i18n import _

MAX_STEPS = 40
# Other answers come from documents and data that are for the person who is played, and not for whoever plays them.
_OPEN_SOURCES = ("rules", "requests", "none")
_ASKING_CARDS = ("confirmation", "clarification", "approval", "task", "escalation")
_HEADER = "# yaml-language-server: $schema=../.schemas/scenario.json\n"
_ANOTHER = _("This would start “{title}” instead. If it should not, add it to this workflow's phrases.")
_A_QUESTION = _("This is taken for a question, and the answer is not shown here.")
_NO_CARD = _("With the draft as it is now, there is no such card, so this step is left out.")
_WITHHELD = _("The tool {name} is not granted to you, so it is not called here.")


@dataclass
class Bubble:
    to: str
    message: Message
    # The buttons that a step can press now, and the form that goes with one of them.
    actions: list[str] = field(default_factory=list)
    form: Form | None = None


@dataclass
class Exchange:
    step: ScenarioStep
    # Of the button that it pressed.
    label: str = ""
    bubbles: list[Bubble] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    # True if it would have gone otherwise with a tool that is not granted.
    is_cut_short: bool = False
    # None if the step is no part of a scenario for this workflow.
    expect: list[Data] | None = None


def limits_for(copy: WorkingCopy) -> Limits:
    return Limits(uses_sandboxes=False, tools=copy.grant.callable)


async def played(copy: WorkingCopy, trial: Trial) -> list[Exchange]:
    """Raises WorkspaceError if a database cannot be copied."""
    steps = [ScenarioStep.model_validate(step) for step in trial.steps]
    scenario = Scenario.model_construct(now=trial.began, steps=steps)
    return await exchanges_of(copy, scenario, Origin(f"{SCENARIO_FOLDER}/trial.yaml", {}), limits_for(copy))


async def exchanges_of(copy: WorkingCopy, scenario: Scenario, origin: Origin, limits: Limits) -> list[Exchange]:
    """What it expects is not looked at."""
    async with player_for(copy.company, scenario, origin, limits) as player:
        steps = [step.model_copy(update={"expect": []}) for step in scenario.steps if {*step.written} - {"expect"}]
        recorder = _Recorder(copy, player)
        exchanges = [await recorder.take(step) for step in steps]
        await recorder.open_cards()
    return exchanges


@dataclass
class _Recorder:
    copy: WorkingCopy
    player: Player
    # The runs that there were before this step.
    _earlier: set[str] = field(default_factory=set)
    # By card and recipient.
    _bubbles: dict[tuple[str, str], Bubble] = field(default_factory=dict)

    async def take(self, step: ScenarioStep) -> Exchange:
        player, directory = self.player, self.copy.company.workspace.directory
        exchange = Exchange(step, self._label_of(step))
        calls = {tool: len(made) for tool, made in player.script.calls.items()}
        player.heard, player.script.withheld, self._earlier = [], [], set(player.runs)
        if (
            (step.who and not directory.get(step.who))
            or (step.click and not self._is_open(step))
            or await player.take((), step)
        ):
            exchange.notes.append(_NO_CARD)
            return exchange
        exchange.bubbles = [bubble for post in player.heard if (bubble := self._shown(post, exchange.notes))]
        exchange.notes[:] = dict.fromkeys(exchange.notes)
        exchange.is_cut_short = bool(player.script.withheld)
        if not exchange.notes:
            exchange.notes += [_WITHHELD.format(name=name) for name in dict.fromkeys(player.script.withheld)]
            exchange.expect = list(self._expectations(exchange, calls)) if player.heard else []
        return exchange

    def _is_open(self, step: ScenarioStep) -> bool:
        holder = step.card_of or step.who or ""
        card_id = self.player.chat.terminal.newest_card(holder, step.click or "")
        return bool(step.card_of or step.group) or (card_id or "", holder) in self._bubbles

    def _label_of(self, step: ScenarioStep) -> str:
        cards = (post.message.card for post in reversed(self.player.chat.terminal.posts) if post.to == step.who)
        labels = (action.label for card in cards if card for action in card.actions if action.id == step.click)
        return next(labels, step.click or "")

    def _shown(self, post: Post, notes: list[Text]) -> Bubble | None:
        """None for an update, and for what is kept from the author."""
        card, answer = post.message.card, post.message.answer
        if answer and answer.source not in _OPEN_SOURCES:
            notes.append(_A_QUESTION)
        elif title := self._other_workflow(post):
            notes.append(_ANOTHER.format(title=title))
        elif card and (earlier := self._bubbles.get((card.id, post.to))) and post.is_update:
            earlier.message = post.message
        elif not post.is_update:
            bubble = Bubble(post.to, post.message)
            return self._bubbles.setdefault((card.id, post.to), bubble) and bubble if card else bubble
        return None

    def _other_workflow(self, post: Post) -> Text | None:
        """That of the message's request, unless the author owns it too."""
        company, card = self.copy.company, post.message.card
        own = company.workspace.owned_by(self.copy.author)
        others = [
            run
            for run in self.player.runs.values()
            if run.workflow and run.workflow.removesuffix(CANCELLING) not in own
        ]
        for run in others:
            if run.id in (card.id if card else "") + post.message.text or run.id not in self._earlier:
                return run.title or Text.same(run.workflow or "")
        return None

    def _expectations(self, exchange: Exchange, calls_before: dict[str, int]) -> Iterator[Data]:
        runs, registry = list(self.player.runs.values()), self.copy.company.registry
        for bubble in exchange.bubbles:
            if (card := bubble.message.card) and card.kind in _ASKING_CARDS:
                shown = [value.partition("\n")[0] for _label, value in bubble.message.fields]
                texts = [words for words in shown if words.strip() and not any(run.id in words for run in runs)]
                is_telling = card.kind == "confirmation" and texts
                yield {"to": bubble.to, "card": card.kind} | ({"text": texts} if is_telling else {})
        for tool, made in self.player.script.calls.items():
            if len(made) > calls_before.get(tool, 0) and (spec := registry.describe(tool)) and spec.effect != "read":
                yield {"called": tool, "times": len(made)}
        if runs:
            yield {"status": runs[-1].status}

    async def open_cards(self) -> None:
        chat = self.player.chat
        for (card_id, person_id), bubble in self._bubbles.items():
            card = bubble.message.card
            for action in card.actions if card and not card.outcome else []:
                if chat.terminal.newest_card(person_id, action.id) != card_id:
                    continue
                bubble.actions.append(action.id)
                if action.opens_form and not bubble.form:
                    click = Click(
                        id="form", channel=chat.terminal.name, account=person_id, card_id=card_id, action=action.id
                    )
                    with suppress(FormRefused):
                        bubble.form = await chat.dry_run.running.engine.services.forms.open(click)


def scenario_text(title: str, now: datetime, exchanges: Sequence[Exchange], earlier: str | None = None) -> str | None:
    """It expects what happened, and keeps all else of an `earlier` text. None if nothing happened."""
    steps: list[dict[str, Any]] = []
    for exchange in (exchange for exchange in exchanges if exchange.expect is not None):
        step = {
            key: value
            for key, value in exchange.step.model_dump(mode="json", by_alias=True, exclude_unset=True).items()
            if value not in ([], {})
        }
        steps.append(step | ({"expect": exchange.expect} if exchange.expect else {}))
    if not any("expect" in step for step in steps):
        return None
    first = next((step["say"] for step in steps if "say" in step), "")
    data = data_in(earlier) if earlier else {"title": "", "now": now.isoformat(timespec="minutes")}
    return with_data(earlier or _HEADER, data | {"title": title or " ".join(first.split())[:80], "steps": steps})


def scenario_file_for(copy: WorkingCopy, title: str) -> str:
    name = f"{copy.subject.name}_{identifier({'': title}, 'tried', ())}".replace("_", "-").lower()
    taken = [
        file.lower().removeprefix(f"{SCENARIO_FOLDER}/").rpartition(".")[0]
        for file in (*scenario_files(copy.live.workspace.root), *copy.edits)
    ]
    return f"{SCENARIO_FOLDER}/{free_name(name, taken, '-')}.yaml"
