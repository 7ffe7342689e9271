"""When each problem began and ended. Every worker keeps its own account, and they are joined when they are read."""

import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from engine.contracts.status import Episode, Problem
from engine.state.store import Store

DAY = timedelta(days=1)
_SAVED_EVERY = timedelta(seconds=30)


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[tuple[str, str] | None, Episode] = {}
        # They wait in memory, since the database's own outage must be among them.
        self._unsaved: dict[str, Episode] = {}
        self._saved_at: datetime | None = None

    def note(self, problems: Iterable[Problem], now: datetime) -> None:
        seen = {_name_of(problem): problem for problem in (None, *problems)}
        for name in self._open.keys() - seen.keys():
            ended = self._open.pop(name).model_copy(update={"until": now})
            self._unsaved[ended.id] = ended
        for name, problem in seen.items():
            if known := self._open.get(name):
                self._open[name] = Episode(id=known.id, since=known.since, until=now, problem=problem)
            else:
                self._open[name] = begun = Episode(id=secrets.token_hex(8), since=now, until=now, problem=problem)
                self._unsaved[begun.id] = begun

    async def save(self, now: datetime, *, is_last: bool = False) -> None:
        is_due = is_last or self._saved_at is None or abs(now - self._saved_at) >= _SAVED_EVERY
        if not ((is_due or self._unsaved) and (saving := self._in_memory())):
            return
        unsaved = dict(self._unsaved)
        await self._store.episodes.save(saving.values())
        self._unsaved = {key: episode for key, episode in self._unsaved.items() if unsaved.get(key) is not episode}
        self._saved_at = now

    async def last_day(self, now: datetime) -> list[Episode]:
        """The newest first."""
        stored = {episode.id: episode for episode in await self._store.episodes.after(now - DAY)}
        episodes = [episode for episode in (stored | self._in_memory()).values() if episode.since <= now]
        return sorted(_joined(episodes), key=lambda episode: episode.since, reverse=True)

    def _in_memory(self) -> dict[str, Episode]:
        return self._unsaved | {episode.id: episode for episode in self._open.values()}


def _name_of(problem: Problem | None) -> tuple[str, str] | None:
    return (problem.key, problem.severity) if problem else None


def _joined(episodes: Iterable[Episode]) -> list[Episode]:
    by_name: dict[tuple[str, str] | None, list[Episode]] = {}
    for episode in sorted(episodes, key=lambda episode: episode.since):
        alike = by_name.setdefault(_name_of(episode.problem), [])
        if not alike or not alike[-1].lasts_until(episode.since):
            alike.append(episode)
        elif episode.until > alike[-1].until:
            alike[-1] = episode.model_copy(update={"since": alike[-1].since})
    return [episode for alike in by_name.values() for episode in alike]
