"""The documents as a draft would have them, and asking them a question."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from bot.designer import disk
from bot.designer.documents import pages, readers, telling
from bot.designer.documents.folders import FolderSubject
from bot.designer.loading import Recent
from bot.designer.working_copy import WorkingCopy
from config.knowledge import FOLDER, Entry
from config.people import Person
from config.text import Text
from engine.answers.base import Query
from engine.answers.documents.index import document_of
from engine.answers.documents.library import Library, Shelf, admit
from engine.contracts.request import Request
from engine.contracts.workspace_change import digest_of
from engine.nlp.acts import Act

# With the live one, so that its id is not given to another while it is a key here.
_DRAFTED: Recent[tuple[int, bool, str], tuple[Shelf, Shelf]] = Recent(2)


@dataclass(frozen=True)
class Listed:
    name: str
    # Empty, or what the draft does to it: `new`, `changed` or `removed`.
    state: str
    readers: Text
    passages: int
    # What is left out of it, each as a cause and a fix.
    gaps: list[tuple[str, str]]
    widening: Text | None

    @property
    def is_a_page(self) -> bool:
        return self.name.lower().endswith(pages.ENDINGS)


def listed(copy: WorkingCopy, live: Shelf) -> tuple[list[Listed], int]:
    """What its author may read of the folder, and how many other files it has."""
    root, folder, found = copy.live.workspace.root, FolderSubject(copy.subject.name), []
    files = sorted({*filter(folder.holds, (f"{FOLDER}/{file}" for file in live.listing.entries)), *copy.edits})
    for file in files:
        if edit := copy.edits.get(file):
            state = "removed" if edit.text is None else "new" if edit.base is None else "changed"
            text = edit.text or edit.base or ""
            content, limits = readers.content_of(file, text), readers.limits_of(root, file, text)
        elif (name := readers.inside(file)) not in live.changed and not live.index.documents[name].problems:
            state, content, limits = "", live.index.documents[name].content, live.limits_of(name)
        else:
            continue
        if admit(limits, copy.author):
            widening = telling.widening(root, file, edit) if edit else None
            about = readers.in_words(limits), len(content.passages), content.gaps, widening
            found.append(Listed(PurePosixPath(file).name, state, *about))
    return found, len(files) - len(found)


def drafted(copy: WorkingCopy, library: Library, live: Shelf) -> Shelf:
    """Call it from a thread."""
    key = id(live), live.index.meanings is None, digest_of(dict(copy.edits))
    if known := _DRAFTED.get(key):
        return known[1]
    root, fresh = copy.live.workspace.root, []
    for file, text in copy.texts.items():
        if text is not None:
            entry = Entry(len(disk.as_bytes(file, text)), 0, readers.limits_of(root, file))
            fresh.append((document_of(readers.inside(file), entry.stamp, readers.content_of(file, text)), entry))
    return _DRAFTED.put(key, (live, library.supposing(live, fresh, set(map(readers.inside, copy.edits)))))[1]


def query_of(text: str, person: Person, now: datetime) -> Query:
    return Query(Request(id="designer", channel="console", account=person.id, text=text), person, now, Act.POLICY)
