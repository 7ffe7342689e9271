"""A folder of `knowledge/`, without its subfolders, as the subject of a change."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.company import Company
from bot.designer import disk
from bot.designer.documents import pages, placing, readers, telling
from bot.designer.files import Files
from bot.designer.panel import Panel
from bot.designer.working_copy import Invalid, Subject, WorkingCopy
from config.knowledge import FOLDER, folder_called, list_documents
from config.people import Person
from config.text import Text
from engine.contracts.workspace_change import Edit
from engine.i18n import _

_GENERAL, _IN_FOLDER = _("General documents"), _("Documents in {folder}")
_NOT_GRANTED = _("This folder is not granted to you. Ask an operator.")


@dataclass(frozen=True)
class FolderSubject(Subject):
    """Its name is its path with colons, since a browser or a proxy would rewrite a dot or a slash in an address."""

    kind = "documents"

    @property
    def path(self) -> str:
        return self.name.replace(":", "/")

    @classmethod
    def all_in(cls, company: Company) -> list[Subject]:
        return [cls(path.replace("/", ":")) for path in dict.fromkeys(path for _role, path in _granted(company))]

    def title(self, company: Company) -> Text | None:
        if self.path == FOLDER:
            return _GENERAL
        folder = readers.inside(self.path)
        return _IN_FOLDER.format(folder=folder) if folder_called(folder) == self.path and "/" not in self.name else None

    def owners(self, company: Company) -> list[str]:
        return list(dict.fromkeys(role for role, path in _granted(company) if path == self.path))

    def parts(self, files: Files) -> list[str]:
        return []

    def panel(self, files: Files, key: str) -> Panel | None:
        match key.split("/"):
            case ["+page"]:
                return pages.adding(files, self.path)
            case ["pages", name]:
                return pages.editing(files, f"{self.path}/{name}")
        return None

    def files(self, files: Files) -> list[str]:
        root = files.copy.live.workspace.root
        found = (f"{FOLDER}/{file}" for file in list_documents(root / FOLDER).entries)
        texts = (file for file in found if self.holds(file) and disk.is_text(file))
        return [file for file in texts if readers.may_read(files.copy.author, root, file)]

    def holds(self, file: str) -> bool:
        return str(PurePosixPath(file).parent) == self.path

    def guard(self, copy: WorkingCopy) -> None:
        if not (self.is_owned_by(copy.author, copy.live) and all(map(self.holds, copy.edits))):
            raise Invalid(_NOT_GRANTED)
        for file, edit in copy.edits.items():
            placing.check(copy, file, edit.text)

    def shows(self, person: Person, company: Company, file: str, edit: Edit) -> bool:
        return readers.may_read(person, company.workspace.root, file, edit.base, edit.text)

    def other_changes(self, copy: WorkingCopy) -> Iterator[Text]:
        return telling.changes_of(copy)


def _granted(company: Company) -> Iterator[tuple[str, str]]:
    """Each role, with the path of each folder that it has."""
    for role, grant in company.workspace.settings.designer.grants.items():
        yield from ((role.lower(), path) for path in map(folder_called, grant.documents) if path)
