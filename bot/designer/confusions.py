"""Which of a workflow's phrases would go elsewhere.

A router knows the phrases that it was trained on. So each is put to one that was trained without it.
"""

import asyncio
from collections.abc import Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

from bot.company import Company
from bot.designer.loading import Recent
from engine.nlp.spans import normalise
from engine.orchestrator.routing.router import Route, Router

# Each costs one training of the router.
_FOLDS = 3
_FOUND: Recent[tuple[str, bytes], "Confusions"] = Recent(32)
# A page that is asked for again waits here for the first result, and takes no thread that chat needs.
_ONE_AT_A_TIME = ThreadPoolExecutor(1, "confusions")


@dataclass(frozen=True)
class Confusions:
    tried: int
    # By the other workflow that they would start, or that would be offered too.
    with_others: dict[str, list[str]]
    # They would start nothing.
    missed: list[str]
    # They must not start it, and would.
    intruding: list[str]

    @property
    def clear(self) -> int:
        return self.tried - len({*self.missed, *self.intruding, *chain(*self.with_others.values())})


async def confusions_of(company: Company, name: str) -> Confusions:
    """The first time takes seconds."""
    key = name, await asyncio.to_thread(lambda: company.dialogue.router.material)

    def work_out() -> Confusions:
        return _FOUND.get(key) or _FOUND.put(key, _worked_out(company, name))

    if known := _FOUND.get(key):
        return known
    return await asyncio.wrap_future(_ONE_AT_A_TIME.submit(work_out))


def _worked_out(company: Company, name: str) -> Confusions:
    workflow, phrases = company.planner.workflows[name], company.workspace.phrases.get(name, [])
    unwanted = [*workflow.not_examples, *(phrase.text for phrase in phrases if phrase.is_unwanted)]
    wanted = [*workflow.examples, *(phrase.text for phrase in phrases if not phrase.is_unwanted)]
    routes = dict(_held_out_routes(company, name, [*wanted, *unwanted]))
    with_others: dict[str, list[str]] = {}
    for text in dict.fromkeys(wanted):
        if other := next((other for other in routes[text].workflows if other != name), None):
            with_others.setdefault(other, []).append(text)
    return Confusions(
        tried=len(routes),
        with_others=dict(sorted(with_others.items(), key=lambda pair: -len(pair[1]))),
        missed=[text for text in dict.fromkeys(wanted) if not routes[text].workflows],
        intruding=[text for text in dict.fromkeys(unwanted) if name in routes[text].workflows],
    )


def _held_out_routes(company: Company, name: str, texts: list[str]) -> Iterator[tuple[str, Route]]:
    # Two spellings of one phrase are left out together.
    spellings = list(dict.fromkeys(map(_spelling, texts)))
    for fold in range(_FOLDS):
        left_out = set(spellings[fold::_FOLDS])
        asked = [text for text in texts if _spelling(text) in left_out]
        yield from zip(asked, _router_without(company, name, left_out).route_all(asked), strict=True)


def _router_without(company: Company, name: str, left_out: Set[str]) -> Router:
    workflows, phrases = dict(company.planner.workflows), dict(company.workspace.phrases)
    workflow = workflows[name]
    examples, not_examples = (
        [text for text in texts if _spelling(text) not in left_out]
        for texts in (workflow.examples, workflow.not_examples)
    )
    kept = {"examples": examples or [workflow.title.en], "not_examples": not_examples}
    workflows[name] = workflow.model_copy(update=kept)
    phrases[name] = [phrase for phrase in phrases.get(name, []) if _spelling(phrase.text) not in left_out]
    return Router(workflows, company.rulebook, company.embedder, phrases=phrases)


def _spelling(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text)))
