"""What `errand check` says of the documents. Each is a warning, since one file never stops the rest."""

from collections.abc import Iterator
from dataclasses import replace

from config.knowledge import FOLDER
from config.people import EVERYONE
from config.problems import Problem, suggest
from config.workspace import Workspace
from engine.answers.documents.library import Shelf


def document_problems(workspace: Workspace, shelf: Shelf) -> list[Problem]:
    problems = [*unread_files(shelf), *_unknown_readers(workspace, shelf)]
    return [replace(problem, file=f"{FOLDER}/{problem.file}") for problem in problems]


def unread_files(shelf: Shelf) -> Iterator[Problem]:
    yield from (replace(problem, severity="warning") for problem in shelf.listing.problems)
    for file, document in shelf.index.documents.items():
        for problem in document.problems:
            yield replace(problem, message=f"This file is not read. {problem.message}", severity="warning")
        yield from (Problem(file, None, cause, fix, "warning") for cause, fix in document.content.gaps)


def _unknown_readers(workspace: Workspace, shelf: Shelf) -> Iterator[Problem]:
    roles = {EVERYONE, *(role.lower() for person in workspace.directory for role in person.roles)}
    offices = {office.lower() for office in workspace.settings.offices}
    for file in filter(shelf.listing.entries.__contains__, shelf.index.documents):
        for limit in shelf.limits_of(file):
            for role in sorted(set(limit.roles) - roles):
                message = f"It is limited to the role `{role}`, which nobody holds."
                yield Problem(file, None, message, suggest(role, roles), "warning")
            for office in sorted(set(limit.offices) - offices):
                message = f"It is limited to the office `{office}`, and there is none of that name."
                yield Problem(file, None, message, suggest(office, offices), "warning")
