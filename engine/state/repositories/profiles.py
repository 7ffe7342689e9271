"""Each person's profile and active runs, in the shared tier. Commits keep it up, and it only ever points at rows."""

import time

from engine.local_tier import LocalTier
from engine.run.state.run import Run
from engine.state.repositories.runs import Runs

KEPT_SECONDS = 7 * 86_400
# A worker that died between a commit and its note leaves the hash short, so now and then it is rebuilt.
_TRUSTED_SECONDS = 3600
_RUN = "run:"


class Profiles:
    def __init__(self, tier: LocalTier, runs: Runs) -> None:
        self._tier, self._runs = tier, runs

    async def note(self, run: Run) -> None:
        """When it begins, and when it concludes."""
        fields = {_RUN + run.id: None if run.concluded else run.workflow or ""}
        if run.contact and not run.concluded:
            fields |= {"via": run.via, "language": run.contact.language, "office": run.contact.office}
        await self._tier.put(f"person {run.principal.id}", fields, KEPT_SECONDS)

    async def last_channel(self, person_id: str) -> str | None:
        return (await self._tier.fields(f"person {person_id}")).get("via")

    async def active_runs(self, person_id: str) -> list[str]:
        # A tier of this worker's own does not hear of the runs that other workers begin.
        if not self._tier.is_shared:
            return list(await self._runs.active_of(person_id))
        known = await self._tier.fields(key := f"person {person_id}")
        if float(known.get("checked", 0)) < time.time() - _TRUSTED_SECONDS:
            gone: dict[str, str | None] = {name: None for name in known if name.startswith(_RUN)}
            known = {_RUN + run_id: workflow for run_id, workflow in (await self._runs.active_of(person_id)).items()}
            await self._tier.put(key, {**gone, **known, "checked": str(time.time())}, KEPT_SECONDS)
        return [name.removeprefix(_RUN) for name in known if name.startswith(_RUN)]

    async def forget(self, person_id: str) -> None:
        await self._tier.drop(f"person {person_id}")
