"""A folder's documents: the list, uploads, trying a question, and the questions that nothing answers."""

import asyncio
import unicodedata
from pathlib import PurePosixPath
from typing import Any

from aiohttp import web

from bot.console.designer.editing import NOT_SAVED, SAVED, UNCHANGED
from bot.console.designer.frame import address_of, at_desk, framed
from bot.console.designer.phrases import typed_in
from bot.console.downloads import download
from bot.console.gate import Route
from bot.console.visitor import Visitor, not_found
from bot.designer import disk
from bot.designer.desk import Desk
from bot.designer.documents import placing, readers, shelves, unanswered
from bot.designer.documents.folders import FolderSubject
from bot.designer.working_copy import Invalid, WorkingCopy
from config.files import MAX_FILE_BYTES
from config.text import Text
from engine.answers.documents.formats import ENDINGS
from engine.answers.documents.terms import letters_of
from engine.contracts.base import storable
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.conversation.referrals.cards import plain
from engine.i18n import _

_MOST_FILES, _MOST_BYTES, _MOST_QUESTIONS = 20, 64 * 2**20, 50
_NONE_CHOSEN, _TOO_MANY = _("Choose a file first."), _("Upload at most {count} files at once.")
_TWICE = _("Two of the files have this name. Rename one.")
_OF_FILE = _("“{name}”: {problem}")
_NO_QUESTION = _("Write or tick at least one question.")
_TOO_MANY_QUESTIONS = _("Give at most {count} wordings, each of at most {characters:,} characters.")
_REMOVED = _("“{name}” is removed in your draft.")
_PUT_BACK = _("“{name}” is as in the live version again.")


def _folder(desk: Desk) -> str:
    return FolderSubject(desk.copy.subject.name).path


async def listing(visitor: Visitor, desk: Desk, status: int = 200, **values: Any) -> web.Response:
    shelf = await asyncio.to_thread(visitor.running.documents.library.shelf, waits=False)
    documents, others = await asyncio.to_thread(shelves.listed, desk.copy, shelf)
    shown = {"documents": documents, "others": others, "endings": ENDINGS, "megabytes": placing.MEGABYTES}
    blank: dict[str, Any] = {"errors": [], "refusal": None, "typed": "", "error": None, "answers": None}
    return framed(visitor, desk, "documents", "list", status, **shown, **(blank | values))


async def post(visitor: Visitor, desk: Desk) -> web.Response:
    actions = {"upload": _upload, "remove": _remove, "undo": _undo, "try": _try}
    if (action := actions.get(visitor.given.get("action", ""))) is None:
        raise not_found()
    return await action(visitor, desk)


async def _saved(visitor: Visitor, desk: Desk, copy: WorkingCopy, page: str, words: Text) -> web.Response:
    """Raises Invalid."""
    address = address_of(copy.subject, page)
    if copy.edits == desk.copy.edits:
        return visitor.redirect(address, UNCHANGED, "info")
    await asyncio.to_thread(lambda: copy.company)
    await desk.save(copy, page)
    return visitor.redirect(address, words)


async def _upload(visitor: Visitor, desk: Desk) -> web.Response:
    """All of the files, or none."""
    copy, errors = await asyncio.to_thread(_with_uploads, desk.copy, _folder(desk), visitor.uploads)
    try:
        if not errors:
            return await _saved(visitor, desk, copy, "list", SAVED)
    except Invalid as invalid:
        errors = [invalid.words]
    return await listing(visitor, desk, 422, errors=errors, alert=NOT_SAVED)


def _with_uploads(copy: WorkingCopy, folder: str, uploads: list[web.FileField]) -> tuple[WorkingCopy, list[Text]]:
    if not uploads or len(uploads) > _MOST_FILES:
        return copy, [_TOO_MANY.format(count=_MOST_FILES) if uploads else _NONE_CHOSEN]
    names = [unicodedata.normalize("NFC", storable(upload.filename)) for upload in uploads]
    errors = []
    for at, (name, upload) in enumerate(zip(names, uploads, strict=True)):
        try:
            if name in names[:at]:
                raise Invalid(_TWICE)
            # It is read again if the draft was saved from another window meanwhile.
            upload.file.seek(0)
            copy = placing.with_content(copy, placing.file_called(folder, name), upload.file.read(MAX_FILE_BYTES + 1))
        except Invalid as invalid:
            errors.append(_OF_FILE.format(name=name[:80], problem=invalid.words))
    return copy, errors


async def _opened(visitor: Visitor, desk: Desk) -> str:
    """The file that the visitor names. Raises Invalid unless they may read it."""
    file = placing.file_called(_folder(desk), visitor.sent.get("name", ""))
    await asyncio.to_thread(placing.check_place, desk.copy, file)
    return file


async def _remove(visitor: Visitor, desk: Desk) -> web.Response:
    try:
        file = await _opened(visitor, desk)
        words = _REMOVED.format(name=PurePosixPath(file).name)
        return await _saved(visitor, desk, desk.copy.with_texts({file: None}), "list", words)
    except Invalid as invalid:
        return await listing(visitor, desk, 422, refusal=invalid.words, alert=NOT_SAVED)


async def _undo(visitor: Visitor, desk: Desk) -> web.Response:
    name = visitor.sent.get("name", "")
    file = f"{_folder(desk)}/{name}"
    texts = {file: desk.copy.edits[file].base} if file in desk.copy.edits else {}
    return await _saved(visitor, desk, desk.copy.with_texts(texts), "list", _PUT_BACK.format(name=name))


async def _try(visitor: Visitor, desk: Desk) -> web.Response:
    text, error = typed_in(visitor, "question")
    if error:
        return await listing(visitor, desk, 422, typed=text, error=error)
    documents, copy = visitor.running.documents, desk.copy

    def ask() -> dict[str, Any]:
        live, query = documents.library.shelf(waits=False), shelves.query_of(text, copy.author, visitor.now)
        versions = {"draft": shelves.drafted(copy, documents.library, live)} if copy.edits else {}
        return {name: documents.answer_from(shelf, query) for name, shelf in (versions | {"live": live}).items()}

    return await listing(visitor, desk, typed=text, answers=await asyncio.to_thread(ask))


async def document(visitor: Visitor, desk: Desk) -> web.Response:
    try:
        file = await _opened(visitor, desk)
    except Invalid:
        raise not_found() from None
    if (text := await asyncio.to_thread(desk.copy.text, file)) is None:
        raise not_found()
    return download(PurePosixPath(file).name, disk.as_bytes(file, text))


async def questions(visitor: Visitor, desk: Desk, errors: dict[str, Text] | None = None) -> web.Response:
    copy, folder, store = desk.copy, _folder(desk), visitor.store
    await store.examples.by_workflow()
    referrals = await store.referrals.unsatisfied(unanswered.MOST_READ)
    groups = await asyncio.to_thread(unanswered.groups_of, visitor.running, referrals)
    values = {
        "groups": groups,
        "drafted": await asyncio.to_thread(unanswered.answers_in, copy, folder),
        "readers": await asyncio.to_thread(_readers_of_answers, copy, folder),
        "errors": errors or {},
        "alert": NOT_SAVED if errors else None,
    }
    return framed(visitor, desk, "questions", "questions", 422 if errors else 200, **values)


def _readers_of_answers(copy: WorkingCopy, folder: str) -> Text | None:
    """None if the author is not one of them."""
    root, file = copy.live.workspace.root, unanswered.sheet_in(folder)
    return readers.in_words(readers.limits_of(root, file)) if readers.may_read(copy.author, root, file) else None


async def answer(visitor: Visitor, desk: Desk) -> web.Response:
    lines = (plain(line) for typed in visitor.sent.getall("question", []) for line in typed.split("\n"))
    asked = list(dict.fromkeys(filter(letters_of, lines)))
    words, error = typed_in(visitor, "answer")
    errors = {"answer": error} if error else {}
    if not asked:
        errors["question"] = _NO_QUESTION
    elif len(asked) > _MOST_QUESTIONS or max(map(len, asked)) > MAX_MESSAGE_CHARACTERS:
        errors["question"] = _TOO_MANY_QUESTIONS.format(count=_MOST_QUESTIONS, characters=MAX_MESSAGE_CHARACTERS)
    try:
        if not errors:
            copy = await asyncio.to_thread(unanswered.with_answer, desk.copy, _folder(desk), asked, plain(words))
            return await _saved(visitor, desk, copy, "questions", SAVED)
    except Invalid as invalid:
        errors["answer"] = invalid.words
    return await questions(visitor, desk, errors)


_FOLDER = "/designer/documents/{name}"
ROUTES = [
    Route("GET", f"{_FOLDER}/list", at_desk(listing, "documents")),
    Route("POST", f"{_FOLDER}/list", at_desk(post, "documents"), max_bytes=_MOST_BYTES),
    Route("GET", f"{_FOLDER}/document", at_desk(document, "documents")),
    Route("GET", f"{_FOLDER}/questions", at_desk(questions, "documents")),
    Route("POST", f"{_FOLDER}/questions", at_desk(answer, "documents")),
]
