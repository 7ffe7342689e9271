"""Questions that Errand could not answer or passed on, and answering them."""

import copy as copying
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from bot.designer import disk
from bot.designer.documents import placing, readers
from bot.designer.documents.shelves import query_of
from bot.designer.panel import in_words
from bot.designer.working_copy import Invalid, WorkingCopy
from bot.wiring import Running
from config import kept_answers
from config.people import Person
from config.problems import WorkspaceError
from engine.answers.documents.library import Shelf
from engine.answers.documents.terms import letters_of, units_of
from engine.contracts.referral import Referral
from engine.conversation.questions import may_be_for_documents
from engine.conversation.referrals.privacy import is_personal
from engine.nlp.people import read_people
from engine.nlp.spans import normalise

MOST_READ = 300
# The share of their words that two questions have in common.
_ALIKE = 0.6
_SHEET = PurePosixPath(kept_answers.FILE).name


@dataclass
class Group:
    """Questions that are alike. It holds nothing of who asked them."""

    words: frozenset[str]
    last_asked: datetime
    # By their letters.
    wordings: dict[str, str] = field(default_factory=dict)
    times: int = 0
    was_passed_on: bool = False


def groups_of(running: Running, referrals: Sequence[tuple[Referral, bool]]) -> list[Group]:
    """The most asked first. Each referral comes with whether Errand did not know. Call it from a thread."""
    groups: list[Group] = []
    for referral in _still_open(running, referrals):
        words = frozenset(units_of(referral.question)) or frozenset([letters_of(referral.question)])
        group = next((one for one in groups if len(one.words & words) >= _ALIKE * len(one.words | words)), None)
        if group is None:
            groups.append(group := Group(words, referral.at))
        group.wordings.setdefault(letters_of(referral.question), " ".join(referral.question.split()))
        group.times += 1
        group.was_passed_on |= referral.status != "offered"
    return sorted(groups, key=lambda group: -group.times)


def _still_open(running: Running, referrals: Sequence[tuple[Referral, bool]]) -> Iterator[Referral]:
    documents, live = running.documents, running.documents.library.shelf(waits=False)
    # By words alone, since a model would take too long over so many.
    index = copying.copy(live.index)
    index.meanings = None
    shelf = Shelf(index, live.listing)
    for referral, was_unknown in referrals:
        asker = running.company.workspace.directory.last_known(referral.asker)
        if not (asker and _is_for_anyone(running, referral, asker)):
            continue
        if shelf.open_to(asker)[index.asked.get(letters_of(referral.question), [])].any():
            continue
        # Otherwise the documents did answer, and the asker said that it was not what they had asked.
        answer = documents.answer_from(shelf, query_of(referral.question, asker, referral.at)) if was_unknown else None
        if not (answer and answer.source == "documents"):
            yield referral


def _is_for_anyone(running: Running, referral: Referral, asker: Person) -> bool:
    """A `settled` one was private, or its answer has been kept or was not worth keeping."""
    text, directory = referral.question, running.company.workspace.directory
    if not referral.is_general or referral.keep_off or referral.status == "settled":
        return False
    if is_personal(referral, asker, directory) or any(read_people(normalise(text), directory)):
        return False
    if running.company.dialogue.is_private(text, None) or running.store.examples.label_of(text):
        return False
    return may_be_for_documents(text)


def sheet_in(folder: str) -> str:
    return f"{folder}/{_SHEET}"


def answers_in(copy: WorkingCopy, folder: str) -> dict[str, str]:
    """Those of the draft's sheet, by the letters of their questions, if the draft has changed it."""
    text = copy.texts.get(file := sheet_in(folder))
    rows = readers.content_of(file, text).passages if text else []
    return {letters_of(row.headings[0]): row.text for row in rows}


def with_answer(copy: WorkingCopy, folder: str, questions: Sequence[str], answer: str) -> WorkingCopy:
    """Raises Invalid."""
    placing.check_place(copy, file := sheet_in(folder))
    try:
        pairs = [(question, answer) for question in questions]
        content = kept_answers.with_answers(disk.as_bytes(file, copy.text(file) or ""), pairs)
    except WorkspaceError as error:
        raise Invalid(in_words(error.problems[0])) from None
    return placing.with_content(copy, file, content)
