"""A change to documents, in plain words."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from bot.designer.controls import in_quotes
from bot.designer.documents import readers
from bot.designer.working_copy import WorkingCopy
from config.problems import WorkspaceError
from config.text import Text
from engine.answers.documents.formats import Content
from engine.contracts.workspace_change import Edit
from engine.i18n import _
from engine.i18n.punctuation import COMMA, SENTENCES

_NEW, _REMOVED = _("New document “{name}”, for {readers}."), _("The document “{name}” is removed.")
_REPLACED = _("The document “{name}” is changed.")
_WIDER = _("More people may read “{name}”: {after}, and no longer only {before}.")
_NARROWER = _("Fewer people may read “{name}”: only {after}.")
_ADDED, _REWORDED, _DROPPED = _("New sections: {names}."), _("Changed sections: {names}."), _("Sections gone: {names}.")
_ANSWER, _NO_ANSWER = _("“{question}” is answered with: {answer}"), _("“{question}” is no longer answered.")
_MORE = _("{count} more")
_MOST_NAMED = 8


def changes_of(copy: WorkingCopy) -> Iterator[Text]:
    """Who may read comes first, since a card has room for only a few lines."""
    root = copy.live.workspace.root
    yield from filter(None, (widening(root, file, edit) for file, edit in copy.edits.items()))
    for file, edit in copy.edits.items():
        try:
            yield from list(_change(root, file, edit))
        except WorkspaceError:
            # Going back may meet a version that can no longer be read.
            yield _REPLACED.format(name=PurePosixPath(file).name)


def widening(root: Path, file: str, edit: Edit) -> Text | None:
    if edit.base is None or edit.text is None:
        return None
    try:
        before, after = (readers.limits_of(root, file, text) for text in (edit.base, edit.text))
    except WorkspaceError:
        return None
    words = {"before": readers.in_words(before), "after": readers.in_words(after)}
    return _WIDER.format(name=PurePosixPath(file).name, **words) if readers.widens(before, after) else None


def _change(root: Path, file: str, edit: Edit) -> Iterator[Text]:
    name = PurePosixPath(file).name
    if edit.text is None:
        yield _REMOVED.format(name=name)
        return
    before, after = (readers.limits_of(root, file, text) for text in (edit.base, edit.text))
    old = Content() if edit.base is None else readers.content_of(file, edit.base)
    new = readers.content_of(file, edit.text)
    line = (_NEW if edit.base is None else _REPLACED).format(name=name, readers=readers.in_words(after))
    if edit.base is not None and readers.widens(after, before) and not readers.widens(before, after):
        yield _NARROWER.format(name=name, after=readers.in_words(after))
    # The summary stays in the history, which those who may not read the document see too.
    if before or after:
        yield line
    elif new.is_sheet:
        yield line
        yield from _rows(_sections(old), _sections(new))
    else:
        yield SENTENCES.join([line, *_headings(_sections(old), _sections(new))])


def _sections(content: Content) -> dict[str, str]:
    sections: dict[str, list[str]] = {}
    for passage in content.passages:
        sections.setdefault((content.title, *passage.headings)[-1], []).append(passage.text)
    return {heading: "\n".join(texts) for heading, texts in sections.items()}


def _headings(old: dict[str, str], new: dict[str, str]) -> Iterator[Text]:
    added, dropped = [name for name in new if name not in old], [name for name in old if name not in new]
    reworded = [name for name in new if old.get(name, new[name]) != new[name]]
    for words, names in ((_ADDED, added), (_REWORDED, reworded), (_DROPPED, dropped)):
        if names:
            yield words.format(names=COMMA.join(_first_few(list(map(in_quotes, names)))))


def _rows(old: dict[str, str], new: dict[str, str]) -> list[Text]:
    answered = [_ANSWER.format(question=asked, answer=said) for asked, said in new.items() if old.get(asked) != said]
    return _first_few([*answered, *(_NO_ANSWER.format(question=asked) for asked in old if asked not in new)])


def _first_few(items: list[Text]) -> list[Text]:
    more = [_MORE.format(count=len(items) - _MOST_NAMED)] if items[_MOST_NAMED:] else []
    return [*items[:_MOST_NAMED], *more]
