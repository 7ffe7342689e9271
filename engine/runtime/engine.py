"""The engine as the application sees it: hand it events, and it does the rest."""

import asyncio
import contextlib
import logging
import weakref
from collections import deque
from collections.abc import Coroutine, Iterator
from datetime import timedelta

from engine.contracts.delivery import TryLater
from engine.contracts.ports import Forms, NotStored
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Arrival, Click, FromAccount, Job, Request
from engine.conversation.routed import reply
from engine.faults import describe_fault
from engine.i18n import wording
from engine.run.effects import Deliver
from engine.runtime.outbox.sender import OutboxSender
from engine.runtime.processor import RunProcessor
from engine.runtime.queues.work import Work, wake_now
from engine.runtime.referrals import lapse_referrals
from engine.runtime.services import Services
from engine.state.crypto.keyring import SYSTEM
from engine.state.db.statements import Conflict
from engine.state.repositories.deliveries import DeliveryRef
from engine.state.repositories.events import EventRef
from engine.state.store import Change

log = logging.getLogger(__name__)

# The strictest messenger allows 3 s for an acknowledgement.
STORE_DEADLINE_SECONDS = 2.5
MAX_WAITING_EVENTS = 1000
_LONGEST_PAUSE_SECONDS = 15


class Engine:
    def __init__(self, services: Services) -> None:
        self.services = services
        self._recovering: asyncio.Task[None] | None = None
        self._accepting: set[asyncio.Task[None]] = set()
        self._partitions: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()

    @property
    def outbox(self) -> OutboxSender:
        return self.services.outbox

    @property
    def forms(self) -> Forms:
        return self.services.forms

    def rewire(self, services: Services) -> None:
        """For work from now on. Work in hand finishes with what it has."""
        self.services = services

    async def start(self) -> None:
        await self.services.queue.start(self._handle)
        await self.sweep(nonce=self.services.worker.id)
        # It reads each run that may be in a call, and thousands may be, so the start does not wait for it.
        self._recovering = asyncio.create_task(self._recover_calls())
        await self.outbox.dispatch()
        await self.outbox.retry_waiting()

    async def sweep(self, after: timedelta | None = None, nonce: str = "") -> None:
        """Queues the events that are stored and not handled. Queueing one twice does no harm."""
        unhandled = await self.services.store.events.unhandled(self.services.clock.now() - after if after else None)
        await self.services.queue.enqueue([Work("event", ref.key, ref.partition_key, nonce=nonce) for ref in unhandled])

    async def _recover_calls(self) -> None:
        """Those that this worker's predecessors had begun. The queue would hand them out only after a long silence."""
        services = self.services
        try:
            for run_id in await services.store.runs.perhaps_calling(services.clock.now()):
                stored = await services.store.runs.get(run_id)
                callers = {owner.worker for owner in stored.run.call_owners.values()} if stored else set()
                stopped = filter(services.worker.has_outlived, callers)
                await services.queue.enqueue([Work("recover", run_id, nonce=worker) for worker in stopped])
        except Exception as error:  # noqa: BLE001 - Nobody awaits this task.
            log.error("Interrupted calls could not be looked up, so they resume later: %s", describe_fault(error))

    async def review(self, *, only_leavers: bool = False) -> None:
        """After a change to the directory: approvals move to whoever should have them now."""
        present = self.services.resolver.people_present if only_leavers else set()
        await wake_now(self.services.queue, await self.services.store.waits.runs_with_others_than(present))

    async def stop(self) -> None:
        tasks = [*self._accepting, self._recovering] if self._recovering else [*self._accepting]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.services.queue.stop()

    async def accept(self, event: Arrival) -> None:
        if len(self._accepting) >= MAX_WAITING_EVENTS:
            raise NotStored
        # The write goes on after the deadline. If it lands, the platform's redelivery is dropped as a repeat.
        self._accepting.add(task := asyncio.create_task(self._store(event)))
        task.add_done_callback(self._accepting.discard)
        await asyncio.wait([task], timeout=STORE_DEADLINE_SECONDS)
        if not task.done() or task.cancelled():
            raise NotStored
        if error := task.exception():
            log.error("An event could not be stored: %s", describe_fault(error))
            raise NotStored

    async def accepted(self) -> None:
        """Wait until everything that is being accepted is stored and queued."""
        await asyncio.gather(*self._accepting)

    def note(self, channel: str, kind: str, outcome: str) -> None:
        self.services.store.callbacks.note(channel, kind, outcome, self.services.clock.now())

    async def _store(self, event: Arrival) -> None:
        owner, queue = self.services.inbound.owner(event), self.services.queue
        if isinstance(event, FromAccount):
            self.services.store.callbacks.note_accepted(event.channel)
        if isinstance(event, Request):
            # Enough is kept to see that it is too long, and nothing of what a stranger sent.
            kept = {"text": event.text[: MAX_MESSAGE_CHARACTERS + 1]}
            event = event.model_copy(update={"text": "", "files": []} if owner == SYSTEM else kept)
        # Over a socket one person's messages arrive together, and must be numbered as they came.
        async with self._in_order(f"storing {owner}" if isinstance(event, FromAccount) else None):
            ref, is_new = await self.services.store.events.add(
                event, owner, self.services.clock.now(), lambda ref: queue.insertions([_work_for(ref)])
            )
        # A repeat too, since it may be this very commit, made again after its answer was lost.
        queue.committed([_work_for(ref)])
        if not is_new and isinstance(event, FromAccount):
            self.note(event.channel, event.type, "repeat")

    def _in_order(self, key: str | None) -> asyncio.Lock:
        return self._partitions.setdefault(key, asyncio.Lock()) if key else asyncio.Lock()

    async def _handle(self, work: Work) -> None:
        with _logged(work):
            match work.kind:
                case "event":
                    await self._handle_event(work)
                case "wake":
                    await RunProcessor(self.services, work).wake(work.subject, work.due)
                case "recover":
                    await RunProcessor(self.services, work).recover(work.subject, work.nonce)
                case "lapse":
                    await lapse_referrals(self.services)
                case "deliver":
                    async with self._in_order(work.partition_key):
                        await self.services.outbox.send_up_to(DeliveryRef(work.subject, work.partition_key or ""))

    async def _handle_event(self, work: Work) -> None:
        """One person's messages are understood in order. The calls that follow hold up nobody's next message."""
        async with asyncio.TaskGroup() as calls, self._in_order(work.partition_key):
            # An earlier message may have gone to another worker. The table knows.
            inbox = self.services.store.events
            keys = deque([*await inbox.unhandled_before(EventRef(work.subject, work.partition_key)), work.subject])
            while keys:
                if rest := await self._understand(work, key := keys.popleft()):
                    calls.create_task(_finish(work, rest))
                # If it has been cut into parts, they come before the next message.
                if keys:
                    keys.extendleft(reversed(await inbox.unhandled_parts(key)))

    async def _understand(self, work: Work, key: str) -> Coroutine[None, None, None] | None:
        """While the platform cannot say whether the sender is a member, their event waits, and their next ones too."""
        pause = 0.5
        while True:
            processor = RunProcessor(self.services, work)
            try:
                handled = await processor.handle_event(key)
            except TryLater as later:
                await asyncio.sleep(max(pause, later.retry_after))
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            except Exception as error:  # noqa: BLE001 - Its sender must be told, and their next message read.
                log.error("Event %s failed unexpectedly: %s", key, describe_fault(error))
                await self._apologise(key)
                return None
            else:
                return processor.follow_up(handled) if handled else None

    async def _apologise(self, key: str) -> None:
        if (stored := await self.services.store.events.get(key)) is None:
            return
        change = Change(stored.owner, event_key=key, outcome="fault")
        if isinstance(stored.event, Request | Click) and (person := self.services.inbound.sender(stored.event)):
            change.effects = [Deliver(reply(stored.event, person, wording.INTERNAL_FAULT))]
        # A job that could not be started stays unhandled, so that the sweep tries it again.
        if not isinstance(stored.event, Job):
            with contextlib.suppress(Conflict):
                await self.services.store.commit(change, self.services.clock.now())
        await self.services.outbox.dispatch()


def _work_for(ref: EventRef) -> Work:
    return Work("event", ref.key, ref.partition_key)


async def _finish(work: Work, rest: Coroutine[None, None, None]) -> None:
    with _logged(work):
        await rest


@contextlib.contextmanager
def _logged(work: Work) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - Work that raises is never queued again, so it must be seen.
        log.error("%s failed unexpectedly: %s", work.id, describe_fault(error))
