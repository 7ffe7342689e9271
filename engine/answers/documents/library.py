"""A folder of documents, and an index that follows its edits. Nothing is read until it is asked for."""

import logging
import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from config.knowledge import Entry, Limits, Listing, list_documents
from config.people import Person
from engine.answers.documents.cache import DocumentCache
from engine.answers.documents.formats import sheet_content
from engine.answers.documents.index import Document, Index, document_of, index_document
from engine.answers.documents.meanings import Embeddings
from engine.answers.documents.reranker import Reranker
from engine.nlp.embeddings import Embedder

log = logging.getLogger(__name__)

# In a server, a question waits for edits of up to this size, and for no longer than this.
_SMALL_EDIT_BYTES, _PATIENCE_SECONDS = 500_000, 3


@dataclass(frozen=True)
class Shelf:
    """The index, and the folder as it is now. A file that has changed since it was read is not used."""

    index: Index
    listing: Listing

    def limits_of(self, file: str) -> Limits:
        return (*self.listing.entries[file].limits, *self.index.documents[file].content.limits)

    def open_to(self, person: Person | None) -> NDArray[np.bool_]:
        """For each passage. Without a person, only what has no limit."""
        is_open = np.zeros(len(self.index.documents), bool)
        for limits, numbers in self._by_limits.items():
            is_open[numbers] = admit(limits, person)
        return is_open[self.index.owners]

    def is_behind_for(self, person: Person) -> bool:
        """Whether something that they may read is still being read."""
        if not self.index.documents:
            return bool(self.listing.entries)
        return any(admit(self.limits_of(file), person) for file in self.changed if file in self.index.documents)

    def with_answers(self, file: str, pairs: Iterable[tuple[str, str]]) -> "Shelf":
        """As if a sheet had these further rows. A command that only pretends writes none."""
        entry = self.listing.entries.get(file, Entry(0, 0, ()))
        written = self.index.documents[file].content.passages if file in self.index.documents else []
        content = sheet_content(file, [*((row.headings[0], row.text) for row in written), *pairs])
        documents = {**self.index.documents, file: document_of(file, entry.stamp, content)}
        return Shelf(Index(documents), Listing({**self.listing.entries, file: entry}))

    @cached_property
    def changed(self) -> dict[str, Entry]:
        """The files that are new, or no longer as they were read."""
        known, entries = self.index.documents, self.listing.entries.items()
        return {file: entry for file, entry in entries if file not in known or known[file].stamp != entry.stamp}

    @cached_property
    def _by_limits(self) -> dict[Limits, list[int]]:
        """The numbers of the documents that may be used."""
        numbers: dict[Limits, list[int]] = {}
        for number, file in enumerate(self.index.documents):
            if file in self.listing.entries and file not in self.changed:
                numbers.setdefault(self.limits_of(file), []).append(number)
        return numbers


def admit(limits: Limits, person: Person | None) -> bool:
    return all(person and limit.admits(person) for limit in limits)


class _Background:
    """Does a job in a thread, and again if it is asked to meanwhile. A command may end without waiting for it."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job = job
        self._lock = threading.Lock()
        self._is_wanted = False
        self.idle = threading.Event()
        self.idle.set()

    def start(self) -> None:
        with self._lock:
            self._is_wanted = True
            if self.idle.is_set():
                self.idle.clear()
                threading.Thread(target=self._work, name="knowledge", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._is_wanted:
                    self.idle.set()
                    return
                self._is_wanted = False
            try:
                self._job()
            except Exception:
                log.exception("The documents could not be indexed.")


class Library:
    def __init__(
        self,
        folder: Path,
        state_folder: Path | None = None,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        self._folder = folder
        self._cache = state_folder and DocumentCache(state_folder / "knowledge.db")
        self._embeddings = embedder and Embeddings(embedder, reranker, state_folder and state_folder / "knowledge.npz")
        self._index = Index({})
        self._last = Shelf(self._index, Listing())
        self._has_read = False
        self._reading, self._embedding = _Background(self._read), _Background(self._embed)

    def shelf(self, *, waits: bool = True) -> Shelf:
        """It blocks, so call it from a thread. Unless it `waits`, only a small edit is waited for."""
        shelf = self._shelf_of(listing := list_documents(self._folder))
        if shelf.changed or len(shelf.index.documents) != len(listing.entries) or not self._has_read:
            is_small = sum(entry.size for entry in shelf.changed.values()) <= _SMALL_EDIT_BYTES
            self._reading.start()
            self._reading.idle.wait(None if waits else _PATIENCE_SECONDS * is_small)
        if waits:
            self._embedding.idle.wait()
        return self._shelf_of(listing)

    def supposing(self, shelf: Shelf, fresh: Collection[tuple[Document, Entry]], without: Collection[str]) -> Shelf:
        """Another shelf, with and without some files. Nothing of it is kept, in memory or on disk. It blocks."""
        documents = {file: document for file, document in shelf.index.documents.items() if file not in without}
        entries = {file: entry for file, entry in shelf.listing.entries.items() if file not in without}
        for document, entry in fresh:
            documents[document.file], entries[document.file] = document, entry
        index = Index(dict(sorted(documents.items())))
        if self._embeddings and shelf.index.meanings:
            index.meanings = self._embeddings.detached().of(index, lambda: True)
        return Shelf(index, Listing(entries))

    def _shelf_of(self, listing: Listing) -> Shelf:
        """The last one while nothing has changed, since it has worked out who may read what."""
        shelf = self._last
        if shelf.index is not self._index or shelf.listing != listing:
            shelf = self._last = Shelf(self._index, listing)
        return shelf

    def _read(self) -> None:
        known = self._index.documents if self._has_read or not self._cache else self._cache.read()
        stamps = {file: entry.stamp for file, entry in list_documents(self._folder).entries.items()}
        kept = {file: known[file] for file, stamp in stamps.items() if file in known and known[file].stamp == stamp}
        if self._has_read and len(kept) == len(known) == len(stamps):
            return
        fresh = {file: index_document(self._folder, file, stamp) for file, stamp in stamps.items() if file not in kept}
        self._index, self._has_read = Index(dict(sorted((kept | fresh).items()))), True
        if self._embeddings:
            self._embedding.start()
        if self._cache:
            self._cache.write([document for document in fresh.values() if not document.problems], kept)

    def _embed(self) -> None:
        index = self._index
        if self._embeddings:
            index.meanings = self._embeddings.of(index, lambda: index is self._index)
