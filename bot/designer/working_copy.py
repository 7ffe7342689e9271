"""One person's edits, laid over the live workspace."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from bot.company import Company
from bot.designer import disk
from bot.designer.editing.merging import Clash, Side, merged
from bot.designer.grants import Grant, grant_of
from bot.designer.loading import load
from config import kept_answers
from config.approvers import person_in
from config.definitions import is_source
from config.people import Person
from config.text import Text
from engine.contracts.workspace_change import Edit

if TYPE_CHECKING:
    from bot.designer.files import Files
    from bot.designer.panel import Panel


class Invalid(Exception):
    """Something that the designer does not take, with the cause and the fix in the reader's language."""

    def __init__(self, words: Text, key: str = "") -> None:
        """`key` is the one in the file that is at fault, where that is known."""
        super().__init__(words.en)
        self.words, self.key = words, key


@dataclass(frozen=True)
class Subject(ABC):
    """What a change is about, such as one workflow. It has one set of owners, and one history."""

    kind: ClassVar[str]
    name: str

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.name}"

    @classmethod
    @abstractmethod
    def all_in(cls, company: Company) -> list[Subject]: ...

    @abstractmethod
    def title(self, company: Company) -> Text | None:
        """None if that version does not have it."""

    @abstractmethod
    def owners(self, company: Company) -> list[str]:
        """Who may change it, as a task names people: roles, and `person:ID`."""

    @abstractmethod
    def parts(self, files: Files) -> list[str]:
        """The key of each panel that edits something which is there."""

    @abstractmethod
    def panel(self, files: Files, key: str) -> Panel | None:
        """A key with a `+` is of a panel that adds something."""

    @abstractmethod
    def files(self, files: Files) -> list[str]:
        """Those that say what it is."""

    @abstractmethod
    def guard(self, copy: WorkingCopy) -> None:
        """Raises Invalid if the edits go beyond their author's grant. It runs before anything of them is compiled."""

    def other_changes(self, copy: WorkingCopy) -> Iterator[Text]:
        """In plain words, those that no panel shows."""
        return iter(())

    def shows(self, person: Person, company: Company, file: str, edit: Edit) -> bool:
        """Whether someone who may look at a change may also read this file of it."""
        return True

    def as_shown(self, text: str | None) -> str | None:
        """One of its files, without what its owners may not see."""
        return text

    def is_owned_by(self, person: Person, company: Company) -> bool:
        return any(owner in person.roles or person_in(owner) == person.id for owner in self.owners(company))

    def people_owning(self, company: Company) -> list[Person]:
        directory = company.workspace.directory
        named = (directory.get(person_in(owner)) for owner in self.owners(company))
        return [*filter(None, named), *(person for role in self.owners(company) for person in directory.holders(role))]


@dataclass(frozen=True)
class WorkingCopy:
    live: Company
    subject: Subject
    author: Person
    edits: Mapping[str, Edit] = field(default_factory=dict)
    # True if it puts back what was live before, which needs no grant.
    restores: bool = False

    @property
    def texts(self) -> dict[str, str | None]:
        return {file: edit.text for file, edit in self.edits.items()}

    @property
    def grant(self) -> Grant:
        return grant_of(self.live, self.author)

    @cached_property
    def company(self) -> Company:
        """Raises Invalid or WorkspaceError. The first use can take seconds, so make it from a thread."""
        if self.edits and not self.restores:
            self.subject.guard(self)
        return load(self.live, self.texts)

    @property
    def unedited(self) -> WorkingCopy:
        return replace(self, edits={})

    def text(self, file: str) -> str | None:
        return self.edits[file].text if file in self.edits else self._live_text(file)

    def with_texts(self, texts: Mapping[str, str | None]) -> WorkingCopy:
        edits = dict(self.edits)
        for file, text in texts.items():
            edits[file] = Edit(base=edits[file].base if file in edits else self._live_text(file), text=text)
        return replace(self, edits={file: edit for file, edit in edits.items() if edit.base != edit.text})

    def rebased(self, preferred: Mapping[str, Side] = {}) -> tuple[WorkingCopy, dict[str, list[Clash]]]:
        """On the files as they are now, with the clashes of each file for which no side is `preferred`."""
        edits, clashes = dict(self.edits), {}
        for file, edit in self.edits.items():
            if (theirs := self._live_text(file)) == edit.base:
                continue
            text, found = _merged(file, edit, theirs, preferred.get(file, "mine"))
            if found and file not in preferred:
                clashes[file] = self._clashes_shown(file, edit, theirs)
            else:
                edits[file] = Edit(base=theirs, text=text)
        return replace(self, edits={file: edit for file, edit in edits.items() if edit.base != edit.text}), clashes

    def _clashes_shown(self, file: str, edit: Edit, theirs: str | None) -> list[Clash]:
        base, mine, theirs = map(self.subject.as_shown, (edit.base, edit.text, theirs))
        return _merged(file, Edit(base=base, text=mine), theirs, "mine")[1] or [Clash("…", "…")]

    def _live_text(self, file: str) -> str | None:
        workspace = self.live.workspace
        return workspace.definitions.sources.get(file) if is_source(file) else disk.read(workspace.root, file)


def _merged(file: str, edit: Edit, theirs: str | None, preferred: Side) -> tuple[str | None, list[Clash]]:
    if theirs == edit.text:
        return theirs, []
    if disk.is_text(file) and edit.base is not None and edit.text is not None and theirs is not None:
        return merged(edit.base, edit.text, theirs, preferred)
    if kept_answers.is_a_sheet_of_answers(file) and edit.text and theirs:
        versions = (disk.as_bytes(file, text or "") for text in (edit.base, edit.text, theirs))
        if both := kept_answers.merged_answers(*versions):
            return disk.as_text(file, both), []
    # One of the two has made it or removed it, or it has no lines.
    whole = Clash(edit.text or "", theirs or "") if disk.is_text(file) else Clash("…", "…")
    return edit.text if preferred == "mine" else theirs, [whole]
