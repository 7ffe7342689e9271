"""Finding the tool for a task that only says what it needs."""

import threading
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from config.tools.base import ToolSpec
from engine.contracts.result import ToolFailure
from engine.contracts.selection import Lesson, Need, Selection
from engine.executor.exchange import checked_args
from engine.executor.health import RecentCalls
from engine.executor.registry import Registry
from engine.executor.routing.chooser import Chooser
from engine.nlp.embeddings import Embedder


class ToolFinder:
    """It may train and embed, so call it from a thread."""

    def __init__(self, registry: Registry, health: RecentCalls, embedder: Embedder | None) -> None:
        self._registry, self._health = registry, health
        self._specs: list[ToolSpec] = []
        self._chooser = Chooser([], embedder)
        self._taught: Sequence[Lesson] = ()
        self._renewing = threading.Lock()
        self.lessons: Sequence[Lesson] = ()

    def select(
        self,
        need: Need,
        args: Mapping[str, Any],
        scopes: Collection[str],
        *,
        writes: bool,
        to_come: Collection[str] = (),
    ) -> Selection:
        """`to_come` names the arguments whose values are not known yet."""
        # Which tool a high-risk step calls is for the workflow to say.
        usable = {spec.name: spec for spec in self._registry.usable(scopes) if spec.risk != "high"}
        fitting = {
            spec.name: self._health.window(spec.name)
            for spec in usable.values()
            if (spec.effect != "read") == writes and _takes(spec, args, to_come)
            # A write must not be begun that could not be followed up.
            if not writes or {*spec.helpers.values()} <= usable.keys()
        }
        chooser = self._current()
        healthy = {name: window.success_rate for name, window in fitting.items() if window.is_healthy}
        selection = chooser.choose(need, healthy)
        # If the only tool for the job is sick, its retries and its owner are the way on.
        if selection.decided_by == "nothing_fits" and len(healthy) < len(fitting):
            return chooser.choose(need, {name: window.success_rate for name, window in fitting.items()})
        return selection

    def search(self, text: str, scopes: Collection[str]) -> list[ToolSpec]:
        """The few tools within these scopes that are most like the text."""
        usable = {spec.name: spec for spec in self._registry.usable(scopes)}
        found = self._current().choose(Need(text=text, mode="person"), dict.fromkeys(usable, 1.0))
        return [usable[candidate.tool] for candidate in found.candidates]

    def warm_up(self) -> None:
        self.search("warming up", {scope for spec in self._registry.specs() for scope in spec.scopes})

    def _current(self) -> Chooser:
        with self._renewing:
            specs, lessons = self._registry.specs(), self.lessons
            if specs != self._specs:
                self._chooser = self._chooser.with_tools(specs)
            if lessons is not self._taught:
                self._chooser = self._chooser.with_lessons(lessons)
            self._specs, self._taught = specs, lessons
            return self._chooser


def _takes(spec: ToolSpec, args: Mapping[str, Any], to_come: Collection[str]) -> bool:
    if to_come or "_ref'" in repr(args):
        return spec.required_args <= {*args, *to_come}
    try:
        checked_args(spec, dict(args))
    except ToolFailure:
        return False
    return True
