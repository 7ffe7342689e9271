"""The workspace as it would be with some files changed, checked as `errand check` would."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Generic, TypeVar

from bot.company import Company, company_of
from bot.testing.scenarios.checks import requirement_problems, scenario_problems
from config import phrase_files
from config.cache import Cache
from config.definitions import is_source, parse_definitions
from config.problems import Problem, WorkspaceError
from config.yaml_slips import yaml_slips
from engine.orchestrator.checks.people import VACANCIES

Key = TypeVar("Key")
Value = TypeVar("Value")
Texts = Mapping[str, str | None]


class Recent(Generic[Key, Value]):
    """The last few results, for several threads."""

    def __init__(self, most: int) -> None:
        self._most, self._values, self._lock = most, OrderedDict[Key, Value](), threading.Lock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: Key, value: Value) -> Value:
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._most:
                self._values.popitem(last=False)
            return value


_DERIVED: Recent[bytes, bytes] = Recent(12)
# With the live version, so that its id is not given to another while it is a key here.
_LOADED: Recent[tuple[int, frozenset[tuple[str, str | None]]], tuple[Company, Company]] = Recent(6)


@dataclass(frozen=True)
class _DraftCache(Cache):
    """It writes to memory, so that a draft never displaces what the live version has cached."""

    def read(self, name: str, inputs: bytes) -> bytes | None:
        return _DERIVED.get(hashlib.sha256(inputs).digest()) or super().read(name, inputs)

    def write(self, name: str, inputs: bytes, content: bytes) -> None:
        _DERIVED.put(hashlib.sha256(inputs).digest(), content)


def load(live: Company, texts: Texts) -> Company:
    """Raises WorkspaceError. It can take seconds, so call it from a thread."""
    if not texts:
        return live
    key = id(live), frozenset(texts.items())
    return (_LOADED.get(key) or _LOADED.put(key, (live, _checked(live, texts))))[1]


def _checked(live: Company, texts: Texts) -> Company:
    workspace, phrases = live.workspace, dict(live.workspace.phrases)
    sources = {**workspace.definitions.sources, **{file: text for file, text in texts.items() if is_source(file)}}
    slips: list[Problem] = []
    for file, text in texts.items():
        if file.startswith(f"{phrase_files.FOLDER}/"):
            phrases[PurePosixPath(file).stem] = phrase_files.parse_phrases(file, text or "")
        elif text and is_source(file) and not file.startswith("rules/"):
            slips += yaml_slips(file, text)
    _raise_errors(slips)
    definitions = parse_definitions({file: text for file, text in sources.items() if text is not None})
    phrases = {name: own for name, own in phrases.items() if name in definitions.workflows}
    draft = replace(workspace, definitions=definitions, phrases=phrases, unsaved=texts)
    company = company_of(draft, live, despite_vacancies=True, cache=_DraftCache(workspace.state_folder))
    # What was wrong before is not the draft's fault, and stops no server.
    found = [*scenario_problems(company), *requirement_problems(company)]
    if any(problem.severity == "error" for problem in found):
        _raise_errors([*set(found) - {*scenario_problems(live), *requirement_problems(live)}])
    _raise_errors([replace(problem, severity="error") for problem in _new_vacancies(live, company)])
    return company


def new_warnings(live: Company, draft: Company) -> list[Problem]:
    """One that an edit has only moved to another line is not new."""
    old = {replace(warning, line=None) for warning in live.warnings}
    return [warning for warning in draft.warnings if replace(warning, line=None) not in old]


def _new_vacancies(live: Company, draft: Company) -> list[Problem]:
    return [warning for warning in new_warnings(live, draft) if warning.message.startswith(VACANCIES)]


def _raise_errors(problems: list[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise WorkspaceError(*errors)
