"""What workers share, in Redis. Names are hashed and values encrypted. While it is away, each keeps its own."""

import contextlib
import logging
import math
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from cryptography.exceptions import InvalidTag
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import (
    AskError,
    ClusterCrossSlotError,
    ClusterError,
    NoPermissionError,
    ReadOnlyError,
    RedisError,
    ResponseError,
)

from config.problems import Problem, WorkspaceError
from engine.local_tier import PACE_MARGIN_SECONDS, LocalTier
from engine.state.crypto.keyring import SYSTEM, KeyGone, Keyring

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 0.5
_TRY_AGAIN_SECONDS = 2
_AWAY = object()
_USE_A_PRIMARY = "Point ERRAND_REDIS_URL at a single primary, or at an address that always leads to the primary."
# The list holds the times of the latest turns, the newest first. The arguments are a margin, then spans and counts.
_TAKE_TURN = """
local clock = redis.call('TIME')
local now, wait, longest, most = clock[1] + clock[2] / 1e6, 0, 0, 0
for at = 2, #ARGV, 2 do
  local span, count = ARGV[at] + ARGV[1], tonumber(ARGV[at + 1])
  local oldest = redis.call('LINDEX', KEYS[1], count - 1)
  if oldest then wait = math.max(wait, oldest + span - now) end
  longest, most = math.max(longest, span), math.max(most, count)
end
if wait <= 0 then
  redis.call('LPUSH', KEYS[1], string.format('%.6f', now))
  redis.call('LTRIM', KEYS[1], 0, most - 1)
  redis.call('EXPIRE', KEYS[1], math.ceil(longest))
end
return tostring(wait)
"""


def connect(url: str) -> Redis:
    limits: dict[str, Any] = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
    try:
        client: Redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **limits)
        # The client would look at the address's options only when it is first used.
        client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, ValueError, RedisError) as error:
        raise _refusal(f"An option of the Redis address cannot be used ({error}).", "Remove it.") from None
    return client


async def try_out(client: Redis) -> None:
    """Raises WorkspaceError for a server that answers PING and still could not share anything. It changes nothing."""
    try:
        # The two keys are in different slots of a cluster.
        await client.delete("errand:probe:a", "errand:probe:b")
        await client.execute_command("EVAL", "return redis.call('TIME')", 0)  # type: ignore[no-untyped-call]
    except ResponseError as error:
        if isinstance(error, ClusterError | ClusterCrossSlotError | AskError) or "cluster" in str(error).lower():
            raise _refusal("Redis is a cluster, which Errand does not support.", _USE_A_PRIMARY) from None
        if isinstance(error, ReadOnlyError):
            raise _refusal("Redis is a read-only replica.", _USE_A_PRIMARY) from None
        if re.search(r"unknown command\W+(del|select)", str(error), re.IGNORECASE):
            raise _refusal("The Redis address is that of a Sentinel, which stores nothing.", _USE_A_PRIMARY) from None
        if isinstance(error, NoPermissionError) or "unknown command" in str(error):
            fix = "Allow it the keys `errand:*`, and the commands that read, write, and run scripts and transactions."
            raise _refusal("Redis does not let Errand's user write or run scripts.", fix) from None
        raise


def _refusal(message: str, fix: str) -> WorkspaceError:
    return WorkspaceError(Problem("redis_url", None, message, fix))


class RedisTier(LocalTier):
    is_shared = True

    def __init__(self, url: str, keyring: Keyring) -> None:
        super().__init__()
        self._redis, self._keyring = connect(url), keyring
        self._away_until: float | None = None
        # What was changed while it was away, and so is out of date there.
        self._missed: set[str] = set()

    @property
    def is_away(self) -> bool:
        return self._away_until is not None

    async def check(self) -> None:
        # One that is only away holds up no start.
        with contextlib.suppress(RedisError, OSError):
            await try_out(self._redis)

    async def fields(self, key: str) -> dict[str, str]:
        if (found := await self._tried(key, self._redis.hgetall)) is _AWAY:
            return await super().fields(key)
        try:
            opened = {
                name: await self._keyring.decrypt(SYSTEM, value, f"{key} {name.decode()}")
                for name, value in found.items()
            }
        except (InvalidTag, KeyGone):
            await self.drop(key)
            return {}
        return {name.decode(): value.decode() for name, value in opened.items()}

    async def put(self, key: str, fields: Mapping[str, str | None], seconds: float) -> None:
        async def write(name: str) -> object:
            pipeline: Any = self._redis.pipeline()
            for field, value in fields.items():
                if value is None:
                    pipeline.hdel(name, field)
                else:
                    pipeline.hset(
                        name, mapping={field: await self._keyring.encrypt(SYSTEM, value.encode(), f"{key} {field}")}
                    )
            return await pipeline.expire(name, math.ceil(seconds)).execute()

        if await self._tried(key, write, changes=True) is _AWAY:
            await super().put(key, fields, seconds)

    async def drop(self, key: str) -> None:
        await self._tried(key, self._redis.delete, changes=True)
        await super().drop(key)

    async def add(self, key: str, amount: int, seconds: float) -> int:
        def count(name: str) -> Any:
            pipeline: Any = self._redis.pipeline()
            return pipeline.incrby(name, amount).expire(name, math.ceil(seconds)).execute()

        own, found = await super().add(key, amount, seconds), await self._tried(key, count)
        return own if found is _AWAY else max(own, int(found[0]))

    async def take_turn(self, key: str, limits: Mapping[int, int]) -> float:
        numbers = [PACE_MARGIN_SECONDS, *(number for limit in limits.items() for number in limit)]
        wait = await self._tried(key, lambda name: self._redis.eval(_TAKE_TURN, 1, name, *numbers))
        if wait is not _AWAY and float(wait) > 0:
            return float(wait)
        # Counted here too, so that a flush does not start the count again.
        return await super().take_turn(key, limits)

    async def close(self) -> None:
        await self._redis.aclose()

    async def _tried(self, key: str, act: Callable[[str], Awaitable[Any] | Any], *, changes: bool = False) -> Any:
        name = f"errand:{key.partition(' ')[0]}:{await self._keyring.blind_index(SYSTEM, key)}"
        try:
            if self._away_until is None or time.monotonic() >= self._away_until:
                if missed := list(self._missed):
                    await self._redis.delete(*missed)
                    self._missed.difference_update(missed)
                answer = await act(name)
                if self.is_away:
                    log.info("Redis is back.")
                    self._hashes = {key: kept for key, kept in self._hashes.items() if "count" in kept}
                self._away_until = None
                return answer
        except (RedisError, OSError) as error:
            if not self.is_away:
                log.warning("Redis is unavailable (%s). This worker goes on without it.", type(error).__name__)
            if isinstance(error, ReadOnlyError):
                # After a failover, only a new connection leads to the new primary.
                await self._redis.connection_pool.disconnect(inuse_connections=False)
            self._away_until = time.monotonic() + _TRY_AGAIN_SECONDS
        self._missed.update([name] if changes else [])
        return _AWAY
