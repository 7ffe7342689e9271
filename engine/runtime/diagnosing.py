"""Handing the reflector what it cannot see for itself: people's verdicts, and Prometheus."""

import asyncio
import logging
from collections.abc import Mapping

from config.lazy import aiohttp
from config.prometheus import Prometheus
from config.workspace import Workspace
from engine.contracts.diagnosis import Diagnosis
from engine.contracts.plan import Task
from engine.contracts.ports import Health
from engine.contracts.result import Result
from engine.reflector.reflector import Reflector
from engine.state.store import Store

log = logging.getLogger(__name__)

QUERY_SECONDS = 1


class Diagnostics:
    def __init__(self, workspace: Workspace, store: Store, health: Health) -> None:
        self._reflector, self._store = Reflector(health, workspace.causes), store
        self._prometheus = workspace.settings.prometheus

    async def diagnose(self, task: Task, result: Result, tool: str | None) -> Diagnosis:
        if result.status == "success":
            return self._reflector.diagnose(task, result, tool)
        queries = self._reflector.queries_for(tool, result) if tool and self._prometheus.url else {}
        measured = await _that_hold(self._prometheus, queries) if queries else []
        verdicts = await self._store.inquiries.verdicts()
        return self._reflector.diagnose(task, result, tool, verdicts=verdicts, measured=measured)


async def _that_hold(prometheus: Prometheus, queries: Mapping[str, str]) -> list[str]:
    """One that cannot be asked is no evidence."""
    url, headers = f"{prometheus.url.rstrip('/')}/api/v1/query", prometheus.headers

    async def holds(session: aiohttp.ClientSession, name: str) -> bool:
        try:
            async with session.get(url, params={"query": queries[name]}, allow_redirects=False) as response:
                response.raise_for_status()
                data = (await response.json())["data"]
                return data["resultType"] == "vector" and bool(data["result"])
        except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
            log.warning("Prometheus gave no answer for the sign `%s` (%s).", name, type(error).__name__)
            return False

    async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(QUERY_SECONDS)) as session:
        answers = await asyncio.gather(*(holds(session, name) for name in queries))
    return [name for name, answer in zip(queries, answers, strict=True) if answer]
