"""Every kind of thing that the designer changes."""

from bot.company import Company
from bot.designer.documents.folders import FolderSubject
from bot.designer.reports.subject import ReportSubject
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Subject
from config.people import Person

KINDS: dict[str, type[Subject]] = {kind.kind: kind for kind in (WorkflowSubject, ReportSubject, FolderSubject)}


def subject_called(key: str) -> Subject:
    kind, _, name = key.partition("/")
    return KINDS[kind](name)


def owned_by(person: Person, company: Company) -> list[Subject]:
    return [
        subject for kind in KINDS.values() for subject in kind.all_in(company) if subject.is_owned_by(person, company)
    ]
