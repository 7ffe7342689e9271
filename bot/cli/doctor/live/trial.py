"""The live check on one channel: sending the samples, following each card until it is closed, and the verdicts."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from adapters.findings import Finding, Verdict, failure
from bot.cli.doctor.live import samples
from bot.cli.doctor.live.record import Record
from bot.cli.doctor.live.samples import FILE, MARK, PICTURE, Files, Samples
from bot.cli.output import print_error
from config.people import Person
from engine.contracts.card import Card
from engine.contracts.delivery import (
    CannotTell,
    DeliveryFailed,
    Message,
    NoContact,
    PayloadRefused,
    ReplyLost,
    TryLater,
)
from engine.contracts.form import SUBMIT
from engine.contracts.ports import Channel, FileUnavailable, NothingToChange, OutboundMessage, Receipt
from engine.contracts.request import Click, RemoteFile, Request

SENDING_TROUBLES = (DeliveryFailed, TryLater, ReplyLost, CannotTell)
_ATTEMPTS = 3
# A burst would run into rate limits, which say nothing about the connection.
_BETWEEN_POSTS_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60
# The file may be a little behind the click that says it has been sent.
_FILE_SECONDS = 10
_POLL_SECONDS = 0.05

_REPORT = "Run this again with --record FILE, and report it with that file as a bug in Errand."
_OWN_ACCOUNT = "If it is theirs, put that account in people.csv. Otherwise have them press the buttons themselves."
_NO_FORMS = Verdict(
    "untested",
    "This channel has no forms of its own. People fill them in by typing, or on a page of the server's.",
    "Start `errand serve`, and make a request that has a form.",
)


@dataclass(frozen=True)
class Terms:
    person: Person
    files: Files
    record: Record
    # For how long the person may do nothing.
    timeout: float
    stop: asyncio.Event


class Trial:
    def __init__(self, channel: Channel, title: str, terms: Terms, *, way_back: str) -> None:
        """`way_back` says what to check if nothing comes from the platform."""
        self.channel, self._title, self._terms, self._way_back = channel, title, terms, way_back
        self._prefix = f"check{secrets.token_hex(4)}-"
        self.samples = Samples(terms.person.language, self._prefix, has_link=not channel.opens_forms)
        self._cards = {f"{self._prefix}{kind}": message for kind, message in self.samples.cards.items()}
        self._clicks: dict[str, Click] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._awaits_contact = self._is_sending = self._awaits_file = False
        self._last_news = time.monotonic()

    @property
    def findings(self) -> list[Finding]:
        return [verdict.on(f"{self._title} {step}") for step, verdict in self._verdicts.items()]

    async def run(self) -> None:
        if not await self._begin():
            return
        async with asyncio.TaskGroup() as following:
            self._is_sending = True
            for card_id, message in self._cards.items():
                kind = card_id.removeprefix(self._prefix)
                if kind == "task":
                    await self._send_files()
                if (receipt := await self._send(f"{kind} card", message)) is not None:
                    following.create_task(self._follow(card_id, receipt))
            self._is_sending = False
            print_error(f"{self._title}: waiting for {self._terms.person.name} to answer the cards. Ctrl-C stops.")
        is_answered = f"{self._prefix}task" in self._clicks
        await self._until(lambda: not self._awaits_file, _FILE_SECONDS if is_answered else None)
        self._awaits_file = False
        with contextlib.suppress(*SENDING_TROUBLES):
            await self.post(Message(body=self.samples.say(samples.IS_OVER)))

    async def takes(self, event: Click | Request) -> bool:
        """Whether it answers this check. Anything else is meant for a server."""
        if isinstance(event, Click):
            if is_taken := event.card_id in self._cards:
                self._clicks.setdefault(event.card_id, event)
                self._terms.record.click(event, event.card_id.removeprefix(self._prefix))
        elif event.place or not self._is_theirs(event):
            return False
        elif self._awaits_contact:
            is_taken, self._awaits_contact = True, False
        else:
            is_taken = bool(event.files) and all([await self._takes_file(file) for file in event.files])
        if is_taken:
            self._last_news = time.monotonic()
        return is_taken

    def shown(self, click: Click) -> Message | None:
        return self._cards.get(click.card_id)

    async def post(self, message: Message, address: str | None = None) -> Receipt:
        for part in self.channel.split(message):
            await asyncio.sleep(_BETWEEN_POSTS_SECONDS)
            receipt = await self._patiently(self.channel.send, self._outbound(part, address))
        return receipt

    async def _begin(self) -> bool:
        """Sends the text, and says whether there is any point in sending more."""
        try:
            try:
                await self.post(self.samples.text)
            except NoContact:
                print_error(f"{self._title} cannot write first. Have {self._terms.person.name} say hello to it now.")
                self._awaits_contact = True
                await self._until(lambda: not self._awaits_contact)
                self._awaits_contact = False
                await self.post(self.samples.text)
        except SENDING_TROUBLES as trouble:
            self._verdicts["text"] = _refusal(trouble)
            if not isinstance(trouble, PayloadRefused):
                self._verdicts["cards and files"] = Verdict("untested", "Nothing more is sent until text gets through.")
                return False
        else:
            self._verdicts["text"] = _accepted("confirmation")
        self._last_news = time.monotonic()
        return True

    async def _send_files(self) -> None:
        if await self._send("picture", self.samples.picture) is not None:
            self._verdicts["picture"] = _accepted("task")
        self._awaits_file = True
        if await self._send("file", self.samples.file) is None:
            self._awaits_file = False
            return
        self._verdicts["file"] = _accepted("task")
        fix = "Run this again, and have them send the file back before they answer the last card."
        self._verdicts.setdefault("file sent back", Verdict("untested", "It was not sent back.", fix))

    async def _send(self, step: str, message: Message) -> Receipt | None:
        self._verdicts[step] = Verdict("untested", "The check was stopped first.")
        if self._terms.stop.is_set():
            return None
        try:
            receipt = await self.post(message)
        except SENDING_TROUBLES as trouble:
            self._verdicts[step] = _refusal(trouble)
            return None
        self._last_news = time.monotonic()
        return receipt

    async def _follow(self, card_id: str, receipt: Receipt) -> None:
        kind = card_id.removeprefix(self._prefix)
        await self._until(lambda: card_id in self._clicks)
        click = self._clicks.get(card_id)
        # First, since some platforms allow a change only in the seconds after a click.
        self._verdicts[f"{kind} update"] = await self._close(card_id, receipt, click)
        if click:
            self._verdicts[f"{kind} card"] = await self._verdict_on(click)
            self._note_answer(kind, click)
        elif not self._terms.stop.is_set():
            cause = f"No click came back in {self._terms.timeout:g} s."
            fix = f"If they pressed a button, {self._way_back} If they need longer, raise --timeout."
            self._verdicts[f"{kind} card"] = Verdict("failed", cause, fix)

    async def _close(self, card_id: str, receipt: Receipt, click: Click | None) -> Verdict:
        channel, message = self.channel, self._cards[card_id]
        if not (click or channel.edits_messages or channel.closes_cards):
            return Verdict("warning", "The card keeps its buttons, since only a click lets this channel change it.")
        assert message.card
        outcome = self.samples.say(samples.CAME_BACK if click else samples.CLOSED)
        closed = message.model_copy(update={"card": Card(id=card_id, kind=message.card.kind, outcome=outcome)})
        self._cards[card_id], token = closed, click.update_token if click else None
        try:
            outbound = self._outbound(channel.split(closed)[-1])
            changed = await self._patiently(lambda part: channel.update(part, receipt, token), outbound)
        except NothingToChange:
            return Verdict("failed", "The platform would not change the card, which keeps its buttons.", _REPORT)
        except SENDING_TROUBLES as trouble:
            return _refusal(trouble)
        if changed and changed != receipt:
            return Verdict("failed", "The platform would not change the card, so its outcome was posted anew.", _REPORT)
        return Verdict("ok", "The platform took the card's outcome.")

    async def _verdict_on(self, click: Click) -> Verdict:
        if not self._is_theirs(click):
            return Verdict("failed", f"Its click came from another account, {click.account}.", _OWN_ACCOUNT)
        try:
            if not await self.channel.admits(click.account):
                cause = "Its click came from a guest, an outsider or a deactivated account, which Errand ignores."
                return Verdict("failed", cause, "Name a full member with --as.")
        except TryLater as trouble:
            return failure(trouble)
        return Verdict("ok", "It was shown, and its click came back.")

    def _note_answer(self, kind: str, click: Click) -> None:
        """What the person says of the other samples."""
        if kind == "form":
            self._verdicts["form"] = self._verdict_on_form(click) if self.channel.opens_forms else _NO_FORMS
        for step in {"confirmation": ["text"], "task": ["picture", "file"]}.get(kind, []):
            if self._verdicts[step] != _accepted(kind):
                continue
            if click.action == samples.WRONG:
                self._verdicts[step] = Verdict("failed", "They say that it did not arrive as it should.", _REPORT)
            else:
                self._verdicts[step] = Verdict("ok", "They say that it arrived as it should.")

    def _verdict_on_form(self, click: Click) -> Verdict:
        if click.action != SUBMIT:
            return Verdict("failed", "It could not be opened, so people would have to type instead.", _REPORT)
        fields = self.samples.form(click.card_id).fields
        if changed := [field.name for field in fields if click.values.get(field.name) != field.entry]:
            fix = f"If they did not change them: {_REPORT}"
            return Verdict("warning", f"It came back with other entries for: {', '.join(changed)}.", fix)
        return Verdict("ok", "It opened, and its entries came back unchanged.")

    async def _takes_file(self, file: RemoteFile) -> bool:
        """Some platforms name a file only with its content, so it is fetched before anything is acknowledged."""
        if not (MARK in file.name or (self._awaits_file and not file.name)):
            return False
        try:
            name, content = await self.channel.fetch(file)
        except FileUnavailable as trouble:
            fix = f"Mend that, and check that no firewall or proxy stops the download. Otherwise: {_REPORT}"
            self._verdicts["file sent back"] = Verdict("failed", f"It could not be fetched: {trouble}.", fix)
            self._awaits_file = False
            return MARK in file.name
        sent = self._terms.files.contents
        if name == PICTURE.name or content == sent[PICTURE.ref]:
            return True
        if not (MARK in name or content.startswith(MARK.encode())):
            return False
        self._awaits_file = False
        self._terms.record.file(self.channel.name, is_named=bool(file.name), is_whole=content == sent[FILE.ref])
        if content == sent[FILE.ref]:
            self._verdicts["file sent back"] = Verdict("ok", "It is the same, byte for byte.")
        else:
            cause = f"It was mangled: its {len(content)} bytes differ from the {len(sent[FILE.ref])} that were sent."
            fix = "Check that they did not edit it, and that no proxy or scanner rewrites uploads or downloads."
            self._verdicts["file sent back"] = Verdict("failed", cause, fix)
        return True

    def _is_theirs(self, event: Click | Request) -> bool:
        return self.channel.identify(event.account) == self._terms.person

    def _outbound(self, part: Message, address: str | None = None) -> OutboundMessage:
        person = self._terms.person
        # Asked each time, since a channel may learn a better address when they write.
        address = address or self.channel.address_of(person.id, person)
        assert address
        return OutboundMessage(secrets.token_hex(12), address, part)

    async def _patiently(
        self, call: Callable[[OutboundMessage], Awaitable[Receipt]], outbound: OutboundMessage
    ) -> Receipt:
        """Tries again as the server would, but not for long."""
        for _ in range(_ATTEMPTS):
            try:
                return await call(outbound)
            except TryLater as later:
                if later.retry_after > _LONGEST_PAUSE_SECONDS:
                    raise
                await asyncio.sleep(later.retry_after + _POLL_SECONDS if later.retry_after else 1)
            except ReplyLost:
                outbound = replace(outbound, maybe_sent=True)
        return await call(outbound)

    async def _until(self, condition: Callable[[], bool], at_most: float | None = None) -> None:
        """Or until the check is stopped, or the person has done nothing for too long."""
        patience = min(at_most or self._terms.timeout, self._terms.timeout)
        while not (condition() or self._terms.stop.is_set()):
            if not self._is_sending and time.monotonic() > self._last_news + patience:
                return
            await asyncio.sleep(_POLL_SECONDS)


def _accepted(asked_on: str) -> Verdict:
    return Verdict("untested", "The platform took it, but nobody said how it looks.", f"Answer the {asked_on} card.")


def _refusal(trouble: Exception) -> Verdict:
    verdict = failure(trouble if isinstance(trouble, DeliveryFailed | TryLater) else TryLater(str(trouble)))
    if isinstance(trouble, NoContact):
        return replace(verdict, fix="Have them write to the bot while this runs.")
    return replace(verdict, fix=_REPORT) if isinstance(trouble, PayloadRefused) else verdict
