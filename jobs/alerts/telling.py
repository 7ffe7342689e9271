"""Telling people what a check has found, and taking a card further while nobody acknowledges it."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import datetime

from config.text import Text
from engine.contracts.alert import Copy, Firing, Group, Reading
from engine.contracts.delivery import Attachment
from engine.contracts.hashes import short_hash
from engine.contracts.ports import Artifacts
from engine.faults import describe_fault
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.state.crypto.keyring import SYSTEM
from jobs.alerts.audience import Listener, each_once, holder_of, listeners_at, owners, visible_to
from jobs.alerts.machine import FORGOTTEN_AFTER, News
from jobs.alerts.posts import Posts, time_for
from jobs.alerts.unusual import FEWEST_WEEKS
from jobs.alerts.watch import Watch
from jobs.alerts.wording import AlertWording

log = logging.getLogger(__name__)

_NO_DATA, _DATA_BACK = _("No data: {subject}"), _("Data is back: {subject}")
_MISSING = _("There is no figure for this period, so I cannot tell whether all is well.")
_FAILED = _("The source cannot be read, so I cannot tell whether all is well.")
_STAYS_OPEN = _("The alert stays open.")
_WATCHED_AGAIN = _("It is being watched again.")
_CAUSE = _("The cause: {cause}")
_NOT_WATCHED = _("Too little history: {subject}")
_NEEDS_HISTORY = _("To tell what is unusual I need figures from {count} comparable days. Until then it cannot fire.")
_GIVEN_UP = _("It has had no data for {days} days. It is not known how it ended.")
_ENDED = _("It ended at {time}.")
_SNOOZE_OVER = _("The snooze has run out, and the alert is still open.")
_SEE_BELOW = _("A newer card has taken this one's place.")
_UNANSWERED = _("It was not acknowledged in time.")
_UNREACHED = _("Those before you could not be reached.")
_NOBODY_LEFT = _("Nobody else is left to tell, and you answer for this report.")


@dataclass
class Telling:
    watch: Watch
    posts: Posts
    artifacts: Artifacts
    # By their refs, since many readers share one.
    _charts: dict[str, list[Attachment]] = field(default_factory=dict)

    async def tell(self, news: News, end: datetime) -> None:
        posts = self.posts
        if news.source_is_back:
            self._of_the_source(_DATA_BACK, _WATCHED_AGAIN, end)
        for firing in news.recovered:
            self._recovered(firing, end)
        for firing in news.abandoned:
            posts.withdraw(firing, _GIVEN_UP.format(days=FORGOTTEN_AFTER.days))
        for firing in news.shrunk:
            for copy in firing.copies:
                posts.update(firing, copy, is_news=False)
        for firing in news.fired:
            posts.record("fired", firing, groups=len(firing.readings))
            await self._take_further(firing)
        self._of_groups(news.missing, _NO_DATA, _MISSING, end)
        self._of_groups(news.back, _DATA_BACK, _WATCHED_AGAIN, end)
        if news.source_failed:
            self._of_the_source(_NO_DATA, _FAILED, end)
        for owner in owners(self.watch) if news.lacks_history else []:
            body = _NEEDS_HISTORY.format(count=FEWEST_WEEKS)
            posts.send(owner.to, AlertWording(self.watch, owner).notice(_NOT_WATCHED, body, end))

    async def follow_up(self) -> None:
        """After downtime each card takes one step, so that the next person has their time too."""
        for firing in self.posts.state.firings:
            if firing.due_at and firing.due_at <= self.posts.now:
                await (self._remind(firing) if firing.snoozed_by else self._take_further(firing))

    async def _take_further(self, firing: Firing) -> None:
        """A level with nobody new who can answer for the card is passed at once."""
        alert, was_reached = self.watch.alert, _was_reached(firing)
        why = _UNANSWERED if was_reached else _UNREACHED
        while firing.level < len(alert.then):
            firing.level += 1
            if await self._send_cards(firing, listeners_at(self.watch, firing.level), why if firing.level else None):
                firing.due_at = self.posts.now + alert.escalate_after if alert.then else None
                return
        firing.due_at = None
        # Without `then`, nobody was meant to be chased.
        if firing.level == len(alert.then) and (alert.then or not was_reached):
            firing.level += 1
            await self._tell_owner(firing, SENTENCES.join([why, _NOBODY_LEFT]))

    async def _tell_owner(self, firing: Firing, why: Text) -> None:
        listeners = owners(self.watch)
        for copy in firing.copies:
            if not copy.has_failed and any(copy.to == owner.to for owner in listeners):
                title = _("Still open: {subject}").format(subject=copy.subject).of(copy.style.language)
                words = {"title": title, "body": why.of(copy.style.language), "fields": [], "notes": []}
                self.posts.send(copy.to, copy.message.model_copy(update=words))
        await self._send_cards(firing, listeners, why)

    async def _remind(self, firing: Firing) -> None:
        copies, firing.copies, firing.snoozed_by = firing.copies, [], None
        for copy in copies:
            self.posts.close(firing, copy, _SEE_BELOW)
        await self._send_cards(firing, [holder_of(copy) for copy in copies], _SNOOZE_OVER)
        firing.due_at = self.posts.now + self.watch.alert.escalate_after if self.watch.alert.then else None
        if not _was_reached(firing):
            await self._take_further(firing)

    async def _send_cards(self, firing: Firing, listeners: list[Listener], why: Text | None) -> bool:
        """True if one went to someone who can answer for it."""
        told, sent = {str(copy.to) for copy in firing.copies}, list[Copy]()
        for listener in (listener for listener in listeners if str(listener.to) not in told):
            groups = {*visible_to(listener.to, self.watch, firing.open_groups)}
            if not (readings := [reading for reading in firing.readings if reading.group in groups]):
                continue
            wording, is_whole = AlertWording(self.watch, listener), len(groups) == len(firing.open_groups)
            message, subject = wording.card(firing, readings), wording.subject([one.group for one in readings])
            message = message.model_copy(update={"notes": [*message.notes, *([wording.say(why)] if why else [])]})
            copy = Copy(listener.to, listener.style, listener.zone, "", subject, message, is_whole, firing.level)
            extras = {
                "card": self.posts.card(firing, copy),
                "attachments": await self._chart(wording, firing, readings),
            }
            copy.delivery_id = self.posts.send(copy.to, message.model_copy(update=extras), slot=firing.id)
            sent.append(copy)
        firing.copies += sent
        if sent:
            self.posts.record("sent", firing, to=[str(copy.to) for copy in sent])
        return any(copy.is_whole for copy in sent)

    async def _chart(self, wording: AlertWording, firing: Firing, readings: list[Reading]) -> list[Attachment]:
        chart = wording.chart(firing, readings)
        ref = f"alerts/{firing.id}/{short_hash(repr(chart))}"
        if ref not in self._charts:
            try:
                png, name = await asyncio.to_thread(chart.png), f"{self.watch.name}-{ref[-6:]}.png"
                self._charts[ref] = [await self.artifacts.save(ref, name, png, SYSTEM)] if png else []
            except Exception as error:  # noqa: BLE001 - The card matters more than its chart.
                log.error("The alert %s goes without its chart: %s", self.watch.name, describe_fault(error))
                self._charts[ref] = []
        return self._charts[ref]

    def _recovered(self, firing: Firing, end: datetime) -> None:
        posts, latest = self.posts, {one.reading.group: one.reading for one in self.posts.state.groups}
        posts.record("recovered", firing)
        for copy in firing.copies:
            posts.close(firing, copy, _ENDED.format(time=time_for(copy, posts.now, posts.now)))
            groups = visible_to(copy.to, self.watch, [reading.group for reading in firing.readings])
            if groups:
                readings = [latest.get(group) or Reading(group, "no_data") for group in groups]
                posts.send(copy.to, AlertWording(self.watch, holder_of(copy)).recovery(end, readings))

    def _concerned(self, firings: list[Firing]) -> list[Listener]:
        holders = [holder_of(copy) for firing in firings for copy in firing.copies if not copy.has_failed]
        return each_once([*listeners_at(self.watch, 0), *holders])

    def _of_groups(self, groups: list[Group], title: Text, body: Text, end: datetime) -> None:
        if not groups:
            return
        firings = [firing for firing in self.posts.state.firings if {*groups} & {*firing.open_groups}]
        firing_groups = {group for firing in firings for group in firing.open_groups}
        seen = [(one, visible_to(one.to, self.watch, groups)) for one in self._concerned(firings)]
        # What none of them may see must still reach somebody.
        if not {*groups} <= {group for _listener, theirs in seen for group in theirs}:
            seen += [(owner, visible_to(owner.to, self.watch, groups)) for owner in owners(self.watch)]
        for listener, theirs in seen:
            if theirs:
                words = SENTENCES.join([body, _STAYS_OPEN]) if firing_groups & {*theirs} else body
                self.posts.send(listener.to, AlertWording(self.watch, listener).notice(title, words, end, theirs))

    def _of_the_source(self, title: Text, body: Text, end: datetime) -> None:
        state, answerable = self.posts.state, owners(self.watch)
        for listener in each_once([*self._concerned(state.firings), *answerable]):
            has_card = any(copy.to == listener.to for firing in state.firings for copy in firing.copies)
            sentences = [body, _STAYS_OPEN] if has_card else [body]
            if state.fault and listener in answerable:
                sentences.append(_CAUSE.format(cause=state.fault))
            self.posts.send(
                listener.to, AlertWording(self.watch, listener).notice(title, SENTENCES.join(sentences), end)
            )


def _was_reached(firing: Firing) -> bool:
    return any(copy.is_whole and not copy.has_failed for copy in firing.copies)
