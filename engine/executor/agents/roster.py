"""Which agents have registered, what they offer, and whether they are still there."""

import contextlib
import hmac
import json
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from config.agents import AgentGrant, AgentToolSpec, Registration, unregistered
from engine.contracts.ports import AgentBook, Clock, Presence
from engine.contracts.result import Call
from engine.local_tier import LocalTier

MAX_PROGRESS_CHARACTERS = 200
MAX_PROGRESS_NOTES = 100
_BEATS_KEPT_SECONDS = 3600


class Roster:
    """The book is the truth, so that a restart forgets no agent and a command sees what the server does."""

    def __init__(self, grants: Mapping[str, AgentGrant], clock: Clock) -> None:
        self.clock = clock
        # The calls that agents are working on, by `msg_id`. Only under one of these can an agent act for someone else.
        self.open_calls: dict[str, Call] = {}
        self._book: AgentBook | None = None
        self._shared = LocalTier()
        self._present: dict[str, Presence] = {}
        self.grant(grants)

    def grant(self, grants: Mapping[str, AgentGrant]) -> None:
        self.grants = grants
        self._specs = {
            spec.name: spec
            for name, presence in self._present.items()
            if name in grants
            for spec in presence.registration.specs(name, grants[name])
        }

    async def open(self, book: AgentBook, clock: Clock, shared: LocalTier) -> None:
        self._book, self.clock, self._shared = book, clock, shared
        await self.refresh()

    async def refresh(self) -> None:
        if self._book and self.grants:
            present = {presence.name: presence for presence in await self._book.all()}
            for name, written in (await self._shared.fields("agents")).items():
                seen_at, progress = json.loads(written)
                if name in present and (seen := datetime.fromisoformat(seen_at)) > present[name].seen_at:
                    present[name] = replace(present[name], seen_at=seen, progress=progress)
            self._present = present
            self.grant(self.grants)

    @contextlib.asynccontextmanager
    async def working_on(self, call: Call, seconds: float) -> AsyncIterator[None]:
        """The agent's own calls may come back to any worker."""
        self.open_calls[call.msg_id] = call
        try:
            await self._shared.put(
                f"call {call.msg_id}", {"call": call.model_copy(update={"args": {}}).model_dump_json()}, seconds
            )
            yield
        finally:
            self.open_calls.pop(call.msg_id, None)
            await self._shared.drop(f"call {call.msg_id}")

    async def open_call(self, msg_id: str) -> Call | None:
        written = None if msg_id in self.open_calls else (await self._shared.fields(f"call {msg_id}")).get("call")
        return Call.model_validate_json(written) if written else self.open_calls.get(msg_id)

    def holder_of(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        tokens = {name: grant.token.get_secret_value() for name, grant in self.grants.items() if grant.token}
        return next((name for name, known in tokens.items() if hmac.compare_digest(known.encode(), given)), None)

    async def register(self, name: str, registration: Registration, written: bytes) -> None:
        assert self._book
        await self._book.register(name, written, self.clock.now())
        self._present[name] = Presence(name, registration, self.clock.now(), {})
        self.grant(self.grants)

    async def beat(self, name: str, progress: Mapping[str, str]) -> bool:
        """False if it has not registered."""
        if name not in self._present:
            await self.refresh()
        if not (self._book and (known := self._present.get(name))):
            return False
        notes = {key[:200]: note[:MAX_PROGRESS_CHARACTERS] for key, note in list(progress.items())[:MAX_PROGRESS_NOTES]}
        self._present[name] = Presence(name, known.registration, self.clock.now(), notes)
        await self._shared.put("agents", {name: json.dumps([self.clock.now().isoformat(), notes])}, _BEATS_KEPT_SECONDS)
        await self._book.beat(name, notes, self.clock.now())
        return True

    def presence(self, name: str) -> Presence | None:
        return self._present.get(name)

    def absence(self, name: str) -> str | None:
        """Why the agent gets no calls, if it does not."""
        presence, grant = self._present.get(name), self.grants.get(name)
        if not (presence and grant and grant.token and grant.allows(presence.registration.url)):
            return f"the agent `{name}` is not registered"
        silent = self.clock.now() - presence.seen_at
        if silent > grant.stale_after:
            return f"the agent `{name}` has sent no heartbeat for {silent.total_seconds():.0f} s"
        return None

    def describe(self, tool: str) -> AgentToolSpec | None:
        agent, dot, _ = tool.partition(".")
        if tool in self._specs or not (dot and agent in self.grants) or agent in self._present:
            return self._specs.get(tool)
        return unregistered(tool, self.grants[agent])

    def __iter__(self) -> Iterator[AgentToolSpec]:
        return iter(self._specs.values())
