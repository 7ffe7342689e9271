"""A change in plain words. It compares the panels, so it names whatever can be edited, in the editor's own words."""

from collections.abc import Collection, Iterator

from bot.designer.controls import BECOMES, NOTHING
from bot.designer.files import Files
from bot.designer.panel import Panel
from bot.designer.working_copy import WorkingCopy
from config.text import Text
from engine.i18n import _, pgettext

_NEW, _REMOVED = _("New: {part}"), _("Removed: {part}")
_NEW_WITH = _("New: {part}. {settings}")
_CHANGED = pgettext("summary", "{part} · {label}: {change}")
_SETTING = pgettext("summary", "{label}: {value}")
_OF_KIND = pgettext("summary", "{title} ({kind})")
_BETWEEN = pgettext("summary", "; ")
_ONLY_THE_FILE = _("The file {file} changes in a way that no page of the designer shows.")


def summary_of(copy: WorkingCopy) -> list[Text]:
    if not copy.edits:
        return []
    before, after = _panels(copy.unedited), _panels(copy)
    lines: list[Text] = []
    for key, panel in after.items():
        lines += _changes(before[key], panel) if key in before else [_as_new(panel)]
    lines += [_REMOVED.format(part=_in_full(panel)) for key, panel in before.items() if key not in after]
    lines += copy.subject.other_changes(copy)
    return lines or [_ONLY_THE_FILE.format(file=file) for file in copy.edits]


def _panels(copy: WorkingCopy) -> dict[str, Panel]:
    files, subject = Files(copy), copy.subject
    keys = subject.parts(files) if subject.title(files.company) else []
    return {key: panel for key in keys if (panel := subject.panel(files, key))}


def _changes(before: Panel, after: Panel) -> Iterator[Text]:
    for key in dict.fromkeys([*before.unshown, *after.unshown]):
        if (was := before.unshown.get(key)) != (now := after.unshown.get(key)):
            change = BECOMES.format(
                before=NOTHING if was is None else str(was), after=NOTHING if now is None else str(now)
            )
            yield _CHANGED.format(part=after.title, label=key, change=change)
    earlier = {control.name: control for control in before.controls}
    for control in (control for control in after.controls if control.is_a_setting):
        old = earlier.get(control.name)
        if old and old.value != control.value:
            yield _CHANGED.format(part=after.title, label=control.label, change=control.change_from(old))
        elif not old and control.value:
            yield _CHANGED.format(part=after.title, label=control.label, change=control.shown(control.value))
    for old in (control for control in before.controls if control.name not in after.values):
        if old.value and old.is_a_setting:
            yield _REMOVED.format(part=_CHANGED.format(part=after.title, label=old.label, change=old.shown(old.value)))


def settings_of(panel: Panel, but: Collection[str] = ()) -> Text:
    """Those that do not go without saying."""
    return _BETWEEN.join(
        _SETTING.format(label=control.label, value=control.shown(control.value))
        for control in panel.controls
        if control.value and control.is_a_setting and control.value != control.usual and control.name not in but
    )


def _as_new(panel: Panel) -> Text:
    settings = settings_of(panel)
    # A rule's kind is its condition, which is among its settings.
    part = panel.title if panel.kind and panel.kind.en in settings.en else _in_full(panel)
    return _NEW_WITH.format(part=part, settings=settings) if settings.en else _NEW.format(part=part)


def _in_full(panel: Panel) -> Text:
    return _OF_KIND.format(title=panel.title, kind=panel.kind) if panel.kind else panel.title
