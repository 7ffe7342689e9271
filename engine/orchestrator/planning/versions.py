"""Which version of a workflow plans a person's request, while one is being rolled out."""

from collections.abc import Collection
from dataclasses import dataclass, field

from engine.orchestrator.planning.planner import Planner


@dataclass(frozen=True)
class Version:
    planner: Planner
    # None for the workspace's own.
    rollout: str | None = None
    people: Collection[str] = ()


@dataclass
class Versions:
    usual: Version
    new: dict[str, Version] = field(default_factory=dict)

    def of(self, workflow: str | None, person_id: str) -> Version:
        new = self.new.get(workflow or "")
        return new if new and person_id in new.people else self.usual
