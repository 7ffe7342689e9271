"""A panel edits one part of a subject, such as a field. Saving it gives a sound working copy, or says what is wrong."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bot.designer.controls import Control
from bot.designer.editing.splicing import NotEditable
from bot.designer.files import Files
from bot.designer.working_copy import Invalid, WorkingCopy
from config.problems import Problem, WorkspaceError
from config.text import Text
from config.yaml_files import parse_yaml
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES

# The name under which a message about the whole panel stands.
WHOLE = ""
_CHANGED_MEANWHILE = _("This was changed to {value} after you opened the page. Save again to replace that with yours.")
_NOT_EDITABLE = _("This part of the file is written in a way that the designer cannot change. Ask an operator.")
_CHECK_SAYS = _("The check says: {problem} {fix}")
_MOST_PROBLEMS = 3


@dataclass
class Panel:
    # What it is, such as: Field “Amount”.
    title: Text
    controls: list[Control]
    # The page that lists it.
    tab: str
    about: Text | None = None
    # Which kind of part it is, or what tells it from others with its title.
    kind: Text | None = None
    # What its file says besides, by key. Removing a part and adding it again loses that, and the summary must say so.
    unshown: Mapping[str, object] = field(default_factory=dict)
    # For one that adds something: it runs once the controls have written, and gives the new part's key. Raises Invalid.
    add: Callable[[], str | None] | None = None
    # After the controls have written.
    finish: Callable[[], None] | None = None
    # By their buttons' names, such as `remove`. Each may raise Invalid.
    actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    # Labels by key: the panels that go with it, and those that are seldom wanted instead of it.
    links: dict[str, Text] = field(default_factory=dict)
    others: dict[str, Text] = field(default_factory=dict)
    # The parts inside it, and the panels that add one: each a heading, the keys of the parts, and labels by key.
    groups: list[tuple[Text, list[str], dict[str, Text]]] = field(default_factory=list)

    @property
    def values(self) -> dict[str, Any]:
        return {control.name: control.value for control in self.controls}


class Rejected(Exception):
    """By the name of the control at fault, or WHOLE."""

    def __init__(self, errors: dict[str, Text]) -> None:
        super().__init__({name: words.en for name, words in errors.items()})
        self.errors = errors


def save(files: Files, panel: Panel, entered: Mapping[str, Any], seen: Mapping[str, Any]) -> tuple[WorkingCopy, str]:
    """Writes only what differs from the values that the page had `seen`. Gives an added part's key. Raises Rejected."""
    errors, changed = {}, []
    for control in panel.controls:
        value, shown = entered[control.name], seen.get(control.name, control.value)
        if value == shown and not panel.add:
            continue
        try:
            if control.value not in (shown, value) and not panel.add:
                raise Invalid(_CHANGED_MEANWHILE.format(value=control.shown(control.value)))
            control.check(value)
            control.write(value)
        except Invalid as invalid:
            errors[control.name] = invalid.words
        if value != shown and control.is_a_setting:
            changed.append(control.name)
    if errors:
        raise Rejected(errors)
    with _blaming(files, changed, panel.values):
        added = panel.add() if panel.add else None
        if panel.finish and (changed or panel.add):
            panel.finish()
        return checked(files), added or ""


def act(files: Files, action: Callable[[], None]) -> WorkingCopy:
    """Raises Rejected."""
    with _blaming(files, []):
        action()
        return checked(files)


def checked(files: Files) -> WorkingCopy:
    """Raises Invalid, NotEditable or WorkspaceError."""
    copy = files.edited()
    assert copy.company
    return copy


def in_words(problem: Problem) -> Text:
    return _CHECK_SAYS.format(problem=problem.message, fix=problem.fix)


@contextmanager
def _blaming(files: Files, changed: list[str], names: Collection[str] = ()) -> Iterator[None]:
    """The copy was sound before, so whatever is wrong now comes from one of the controls that have `changed`."""
    try:
        yield
    except NotEditable:
        raise Rejected({WHOLE: _NOT_EDITABLE}) from None
    except Invalid as invalid:
        named = [name for name in names if name == invalid.key]
        raise Rejected({next(iter(named or changed), WHOLE): invalid.words}) from None
    except WorkspaceError as error:
        found: dict[str, list[Text]] = {}
        for problem in error.problems[:_MOST_PROBLEMS]:
            named = [name for name in changed if name in _keys_at(files, problem)]
            found.setdefault(next(iter(named or changed), WHOLE), []).append(in_words(problem))
        raise Rejected({name: SENTENCES.join(words) for name, words in found.items()}) from None


def _keys_at(files: Files, problem: Problem) -> set[str | int]:
    text = files.edited().text(problem.file) if problem.file.lower().endswith((".yaml", ".yml")) else None
    lines = parse_yaml(problem.file, text or "")[1].lines
    return {key for path, line in lines.items() if line == problem.line for key in path[-2:]}
