"""Whether a way to a platform works, for the status and for choosing among channels."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import GatewayFailed

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 30
_UNTRIED = "connecting"
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 30
# Longer than the pause between two attempts at a message, so a problem shows for as long as one waits on it.
_FAILING_SECONDS = 90


def error_page(platform: str, status: int, *, posts: bool) -> TryLater | GatewayFailed:
    """For an answer that is not the platform's own, such as a proxy's or a firewall's."""
    prefix = f"ERRAND_{platform.upper()}__"
    problem = (
        f"{platform} gave no clear answer, only an HTTP {status} page. "
        f"Check the firewall, {prefix}PROXY and {prefix}API_URL."
    )
    was_turned_away = 400 <= status < 500 or status == 503
    return GatewayFailed(problem) if posts and not was_turned_away else TryLater(problem)


class Connection:
    """An outage is logged once, and so is its end."""

    def __init__(self, name: str, *, has_heartbeat: bool = True) -> None:
        self.name = name
        # True if the platform said, on connecting, that other programs get a share of the events.
        self.is_shared = False
        self._problem = _UNTRIED if has_heartbeat else None
        # The calls that fail, each with its problem and the time at which that is forgotten.
        self._failing: dict[str, tuple[str, float]] = {}
        self._logged = False
        self._pause = _FIRST_PAUSE_SECONDS

    @property
    def problem(self) -> str | None:
        if self._problem in (None, _UNTRIED):
            for problem, until in self._failing.values():
                if time.monotonic() < until:
                    return problem
        return self._problem

    @property
    def is_connecting(self) -> bool:
        return self.problem == _UNTRIED

    def up(self, call: str | None = None) -> None:
        self._problem = None
        self._failing.pop(call or "", None)
        if self.problem:
            return
        if self._logged:
            log.info("%s works again.", self.name)
        self._logged, self._pause = False, _FIRST_PAUSE_SECONDS

    def down(self, problem: str, call: str | None = None) -> None:
        """A problem with one `call` is ended by that call alone, since a heartbeat may pass while every post fails."""
        if not self._logged:
            log.warning("%s is down: %s", self.name, problem)
        self._logged = True
        if call:
            self._failing[call] = problem, time.monotonic() + _FAILING_SECONDS
        else:
            self._problem = problem

    async def pause(self) -> None:
        """Before connecting again. It grows for as long as the outage lasts."""
        await asyncio.sleep(self._pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)

    async def keep_checking(self, probe: Callable[[], Awaitable[object]]) -> None:
        """The probe's own call reports success, and credentials that are refused."""
        while True:
            try:
                await probe()
            except (DeliveryFailed, TryLater) as error:
                if isinstance(error, TryLater) and not error.retry_after:
                    self.down(str(error))
                elif self._problem == _UNTRIED:
                    # A rate limit, or a refusal of this one call, still shows that the platform knows us.
                    self.up()
            await (self.pause() if self._problem else asyncio.sleep(HEARTBEAT_SECONDS))
