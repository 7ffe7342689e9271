"""What a report's owner may change and see. Whatever is not listed here is the operators'."""

from bot.designer.editing.yaml_text import Data, data_in, with_data
from bot.designer.keys import Keys
from bot.designer.sandbox import check_template
from bot.designer.working_copy import Invalid, WorkingCopy
from config.reports import ANYWHERE
from engine.i18n import _

_EDITABLE = {
    *("title", "schedule", "office", "covers", "post", "to", "readers"),
    *("measures", "dimensions", "value", "figures", "labels", "alerts"),
    *("headline", "table", "chart_by", "chart_of", "trend_days", "trend_of", "granularity", "top", "limits"),
}
_THRESHOLDS = {"under_by", "over_by"}
_SHOWN = {*_EDITABLE, "name", "editors", "places", "date", "currency", "loaded_at", "no_rows", "days", "reword"}
_NOT_YOURS = _("Only an operator can change `{key}`, in the report's file.")
_ONLY_ITS_FILE = _("A change to a report can only edit that report's file.")
_WOULD_SEE_ALL = _("Readers see only their own rows, and the group “{name}” would see everyone's. Ask an operator.")


def check_edits(copy: WorkingCopy, file: str | None) -> None:
    """Raises Invalid. `file` is the report's."""
    edit = copy.edits.get(file or "")
    if len(copy.edits) > 1 or not (edit and edit.base and edit.text):
        raise Invalid(_ONLY_ITS_FILE)
    before, after = data_in(edit.base), data_in(edit.text)
    old, new = _fixed(before), _fixed(after)
    for key in (key for key in (*old, *new) if old.get(key) != new.get(key)):
        raise Invalid(_NOT_YOURS.format(key=key))
    allowed = [*Keys(before).names("to"), *Keys(before).names("places")]
    if "own_rows" in before and ANYWHERE not in allowed:
        for group in (group for group in Keys(after).names("to") if group not in allowed):
            raise Invalid(_WOULD_SEE_ALL.format(name=group), "to")
    for name, template in sorted(_templates(after) - _templates(before)):
        check_template(template, copy.grant.columns, f"inputs-{name}")


def as_shown(text: str) -> str:
    """Written anew from its data, since a comment may hold an old query or an address."""
    shown = {
        key: {name: one for name, one in value.items() if name != "source"} if key == "targets" else value
        for key, value in data_in(text).items()
        if key in _SHOWN or key == "targets"
    }
    return with_data("", shown)


def _fixed(data: Data) -> Data:
    fixed = {key: value for key, value in data.items() if key not in _EDITABLE}
    if isinstance(targets := fixed.get("targets"), dict):
        fixed["targets"] = {key: value for key, value in targets.items() if key not in _THRESHOLDS}
    return fixed


def _templates(data: Data) -> set[tuple[str, str]]:
    """An alert's inputs are the only texts of a report that are compiled."""
    alerts = data.get("alerts", {}).values()
    return {(name, str(template)) for alert in alerts for name, template in alert.get("inputs", {}).items()}
