"""Clicks on an alert's card, and word that one did not arrive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.templates import TemplateFault, fill
from config.text import Text
from config.workspace import Workspace
from engine.contracts.alert import Copy, Firing, Reading
from engine.contracts.delivery import Delivery, Message
from engine.contracts.draft import Draft, Turn
from engine.contracts.events import Undelivered
from engine.contracts.ports import Channel
from engine.contracts.request import Click
from engine.conversation.open_cards import CardHandler
from engine.conversation.routed import RoutedEvent, principal_of, reply, started
from engine.i18n import _, wording
from engine.run.machine.step import recipient_for, reply_id
from engine.state.store import Store
from jobs.alerts.audience import is_concerned, listener_for, visible_to
from jobs.alerts.machine import PREFIX, alert_id_of
from jobs.alerts.posts import ACKNOWLEDGE, SNOOZE, START, Posts, labels_for
from jobs.alerts.watch import Watch, watches_of
from jobs.alerts.wording import AlertWording
from jobs.reports.planning import owner_of

_OVER = _("This alert is closed.")
_NOT_FOR_YOU = _("You may not answer this alert. Please ask {owner}.")
_NO_INPUTS = _("The alert's inputs for this request cannot be worked out. Please tell {owner}.")


def input_values(wording: AlertWording, firing: Firing, readings: list[Reading]) -> dict[str, object]:
    """What the templates in `inputs` can read. Of a storm, `value` and `group` are those of the worst."""
    message, worst = wording.card(firing, readings), readings[0]
    return {
        "alert": f"{message.title}. {message.body} ({wording.period(firing.end)})",
        "value": wording.figure(worst.value),
        "period": wording.period(firing.end),
        "group": dict(zip(wording.watch.alert.by, worst.group, strict=True)),
    }


@dataclass(frozen=True)
class AlertClicks(CardHandler):
    workspace: Workspace
    store: Store
    channels: Mapping[str, Channel]
    prefix = PREFIX

    @property
    def labels(self) -> Sequence[tuple[str, Text]]:
        return [both for watch in watches_of(self.workspace).values() for both in labels_for(watch.workflow).items()]

    async def _open(self, card_id: str, now: datetime) -> tuple[Watch, Posts, Firing] | None:
        alert_id = alert_id_of(card_id)
        watch, state = watches_of(self.workspace).get(alert_id), await self.store.alerts.get(alert_id)
        if not (watch and state and state.terms == watch.terms and (firing := state.firing(card_id))):
            return None
        return watch, Posts(state, now, watch.workflow), firing

    async def undelivered(self, event: Undelivered, now: datetime) -> RoutedEvent:
        """Once nobody of those who were told last has it, it is due to go further."""
        if not (found := await self._open(event.card_id, now)):
            return RoutedEvent("unknown_card")
        _watch, posts, firing = found
        for copy in firing.copies:
            if event.id.endswith(copy.delivery_id):
                copy.has_failed = True
                posts.record("undelivered", firing, to=[str(copy.to)])
        last = [copy for copy in firing.copies if copy.level == firing.level and copy.is_whole]
        if all(copy.has_failed for copy in last) and not (firing.acknowledged_by or firing.snoozed_by):
            firing.due_at = now
        return RoutedEvent("applied", records=posts.records, effects=posts.effects)

    async def clicked(self, click: Click, person: Person, now: datetime) -> RoutedEvent:
        if not (found := await self._open(click.card_id, now)):
            return RoutedEvent("refused", [reply(click, person, _OVER)])
        watch, posts, firing = found
        by, to = str(principal_of(person)), recipient_for(person, None)
        may_answer = is_concerned(person, watch) or any(copy.to == to for copy in firing.copies)
        groups = visible_to(to, watch, firing.open_groups) if may_answer else []
        if not groups or (click.action != START and groups != firing.open_groups):
            posts.record("click_refused", firing, by, action=click.action[:20])
            refusal = reply(click, person, _NOT_FOR_YOU.format(owner=owner_of(self.workspace, watch.report)))
            return RoutedEvent("refused", [refusal], records=posts.records)
        if click.action == START and watch.workflow:
            posts.record("workflow_started", firing, by, workflow=watch.workflow.name)
            routed = self._draft(
                click, person, watch, firing, [one for one in firing.readings if one.group in groups], now
            )
            routed.records += posts.records
            return routed
        if click.action not in (ACKNOWLEDGE, SNOOZE):
            return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])
        is_repeat = firing.acknowledged_by or (firing.snoozed_by and click.action == SNOOZE)
        if is_repeat:
            return RoutedEvent(
                "refused", [self._answer(click, person, posts, firing, _copy_for(person, watch, firing))]
            )
        if click.action == ACKNOWLEDGE:
            firing.acknowledged_by, firing.snoozed_by, firing.due_at = person.name, None, None
        else:
            firing.snoozed_by, firing.due_at = person.name, now + watch.alert.snooze
        posts.record("acknowledged" if click.action == ACKNOWLEDGE else "snoozed", firing, by)
        replies = self._show(click, person, watch, posts, firing)
        return RoutedEvent("applied", replies, records=posts.records, effects=posts.effects)

    def _show(self, click: Click, person: Person, watch: Watch, posts: Posts, firing: Firing) -> list[Delivery]:
        """On every copy. Gives what the clicker is sent besides."""
        to = recipient_for(person, None)
        for copy in firing.copies:
            posts.update(firing, copy, is_news=True, token=click.update_token if copy.to == to else None)
        own = next((copy for copy in firing.copies if copy.to == to), None)
        if not (click.update_token or self.channels[click.channel].closes_cards):
            return []
        # There the click has taken all the card's buttons away, so those that are still of use come anew.
        copy = own or _copy_for(person, watch, firing)
        card = posts.card(firing, copy)
        if not (own and card.actions):
            return [] if own else [self._answer(click, person, posts, firing, copy)]
        standing = posts.standing(firing, copy) or Text.same("")
        message = Message(title=copy.message.title, body=standing.of(person.language), card=card)
        posts.send(to, message, slot=firing.id)
        return []

    def _answer(self, click: Click, person: Person, posts: Posts, firing: Firing, copy: Copy) -> Delivery:
        standing = posts.standing(firing, copy) or _OVER
        message = Message(title=copy.message.title, body=standing.of(person.language))
        return Delivery(id=reply_id(click.id), to=recipient_for(person, click.channel), message=message)

    def _draft(
        self, click: Click, person: Person, watch: Watch, firing: Firing, readings: list[Reading], now: datetime
    ) -> RoutedEvent:
        """An ordinary one, which the workflow's own permissions and confirmation apply to."""
        values = input_values(AlertWording(watch, listener_for(person, self.workspace)), firing, readings)
        try:
            inputs = {name: str(fill(template, values)) for name, template in watch.alert.inputs.items()}
        except TemplateFault:
            owner = owner_of(self.workspace, watch.report)
            return RoutedEvent("refused", [reply(click, person, _NO_INPUTS.format(owner=owner))])
        return started(Draft(workflow=watch.alert.workflow, inherited=inputs, turns=[Turn(at=now)]), click, person, now)


def _copy_for(person: Person, watch: Watch, firing: Firing) -> Copy:
    """The card as they would have got it."""
    listener = listener_for(person, watch.workspace)
    message = AlertWording(watch, listener).card(firing, firing.readings)
    return Copy(listener.to, listener.style, listener.zone, "", "", message, True, firing.level)
