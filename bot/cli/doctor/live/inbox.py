"""Stands in for the engine during a live check. It takes what answers the check, and nothing else."""

import contextlib
from collections import defaultdict

from bot.cli.doctor.live.record import Record
from bot.cli.doctor.live.samples import NOT_TAKEN
from bot.cli.doctor.live.trial import SENDING_TROUBLES, Trial
from config.catalogues import SOURCE_LANGUAGE
from engine.contracts.delivery import Message
from engine.contracts.form import Form, Option
from engine.contracts.ports import Channel, FormRefused, NotStored, Receipt
from engine.contracts.request import Arrival, Click, Request


class LiveInbox:
    def __init__(self, channels: list[Channel], trials: list[Trial], record: Record) -> None:
        self._channels = {channel.name: channel for channel in channels}
        self._trials, self._record = {trial.channel.name: trial for trial in trials}, record
        # The ids of the messages and clicks that were meant for a server, by their sender.
        self.turned_away: dict[str, set[str]] = defaultdict(set)

    @property
    def forms(self) -> "LiveInbox":
        return self

    async def accept(self, event: Arrival) -> None:
        if not isinstance(event, Click | Request):
            raise NotStored
        if (trial := self._trials.get(event.channel)) and await trial.takes(event):
            return
        channel = self._channels[event.channel]
        sender = channel.identify(event.account)
        self.turned_away[sender.id if sender else f"the unknown account {event.account}"].add(event.id)
        if not (trial and channel.is_the_leaders):
            raise NotStored
        # Nobody else can have this connection, so its adapter would hold up the rest and offer this again for ever.
        if sender and (address := channel.address_of(sender.id, sender)):
            with contextlib.suppress(*SENDING_TROUBLES):
                await trial.post(Message(body=NOT_TAKEN.of(sender.language)), address)

    def note(self, channel: str, kind: str, outcome: str) -> None:
        self._record.note(channel, outcome)

    async def open(self, click: Click) -> Form:
        if (trial := self._trials.get(click.channel)) and trial.shown(click):
            return trial.samples.form(click.card_id)
        sender = self._channels[click.channel].identify(click.account)
        raise FormRefused(NOT_TAKEN.of(sender.language if sender else SOURCE_LANGUAGE))

    async def check(self, click: Click) -> dict[str, str]:
        # A real form passes too. `accept` then refuses it, which leaves it open with all that was typed.
        return {}

    async def search(self, click: Click, field: str, words: str) -> list[Option]:
        return []

    async def shown(self, click: Click, receipt: Receipt) -> Message | None:
        trial = self._trials.get(click.channel)
        return trial.shown(click) if trial else None
