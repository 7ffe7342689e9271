"""Messages that have not arrived: those that are queued, and those that failed."""

import asyncio
import contextlib

from aiohttp import web

from bot.console import wording
from bot.console.visitor import Refused, Visitor, not_found
from bot.status.monitor import MONITOR
from engine.i18n import _
from engine.state.db.statements import Conflict
from engine.state.repositories.deliveries import AGAIN, StoredDelivery
from engine.state.repositories.switches import FAILURES_SEEN

_PAGE = "/console/deliveries"
_SHOWN = 100
_WAIT_SECONDS, _POLL_SECONDS = 2, 0.1
_SENT = _("It has been sent again.")
_QUEUED = _("It is queued, and has not been sent yet.")
_FAILED_AGAIN = _("It was tried again, and is not known to have arrived: {reason}")
_SEEN = _("The status no longer counts these messages. They stay listed here.")


def is_resendable(stored: StoredDelivery) -> bool:
    """A run's card is sent again from the run, which knows who should have it now."""
    asks = stored.run_id and (card := stored.delivery.message.card) and card.actions and not card.is_an_extra
    return stored.status in ("failed", "unknown") and not asks and stored.delivery.purpose in ("message", "milestone")


async def page(visitor: Visitor) -> web.Response:
    outbox, monitor = visitor.store.deliveries, visitor.request.app[MONITOR]
    await monitor.survey.take()
    troubled, problems = await outbox.troubled(_SHOWN), monitor.status.problems
    return visitor.page(
        "operations/deliveries",
        queued=await outbox.queued(_SHOWN),
        backlog=await outbox.backlog(),
        troubled=troubled,
        copies={stored.delivery.id: await outbox.get(stored.delivery.id + AGAIN) for stored in troubled},
        outages=[problem for problem in problems if problem.area == "messengers"],
        has_unseen=any(problem.key == "undelivered" for problem in problems),
        is_resendable=is_resendable,
    )


async def resend(visitor: Visitor) -> web.Response:
    """A copy, so that the first one keeps its true status. Asked for twice, it is made once."""
    outbox = visitor.store.deliveries
    if (stored := await outbox.get(visitor.given.get("delivery", ""))) is None:
        raise not_found()
    if not is_resendable(stored):
        raise Refused(409, wording.NOT_POSSIBLE)
    copy = stored.delivery.model_copy(update={"id": stored.delivery.id + AGAIN, "unique": False, "update_token": None})
    _ref, insertion = await outbox.insertion(copy, stored.run_id, stored.owner, visitor.now)
    with contextlib.suppress(Conflict):
        await visitor.administer("resent", insertion._replace(is_guard=True), delivery=stored.delivery.id)
    await visitor.running.engine.outbox.dispatch()
    for _look in range(round(_WAIT_SECONDS / _POLL_SECONDS)):
        if (again := await outbox.get(copy.id)) and again.status == "sent":
            return visitor.redirect(_PAGE, _SENT)
        if again and again.status not in ("pending", "sending"):
            return visitor.redirect(_PAGE, _FAILED_AGAIN.format(reason=again.reason or ""), "bad")
        await asyncio.sleep(_POLL_SECONDS)
    return visitor.redirect(_PAGE, _QUEUED, "warn")


async def mark_seen(visitor: Visitor) -> web.Response:
    await visitor.administer("failures_seen", visitor.store.switches.setting(FAILURES_SEEN, visitor.now.isoformat()))
    return visitor.redirect(_PAGE, _SEEN, "info")
