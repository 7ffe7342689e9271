"""Writing a Markdown or text page."""

from pathlib import PurePosixPath

from bot.designer.controls import Control, WholeFile
from bot.designer.documents.placing import check, check_place, file_called
from bot.designer.files import Files
from bot.designer.panel import Panel
from bot.designer.working_copy import Invalid
from config.text import Text
from engine.i18n import _, pgettext

ENDINGS = (".md", ".txt")
_NEW, _NAME, _TEXT = _("A new page"), pgettext("document", "Name"), pgettext("document", "Text")
_HINT = _("A line that starts with ## is a heading. Give each subject its own heading, in the words that people use.")
_TAKEN = _("There is a page of that name already. Edit that one, or choose another name.")


def editing(files: Files, file: str) -> Panel | None:
    try:
        check_place(files.copy, file)
    except Invalid:
        return None
    if not file.lower().endswith(ENDINGS) or (text := files.text(file)) is None:
        return None

    def write(new: str) -> None:
        check(files.copy, file, new)
        files.set_text(file, new)

    control = WholeFile("text", _TEXT, text, write, hint=_HINT, is_required=True)
    return Panel(Text.same(PurePosixPath(file).name), [control], "list")


def adding(files: Files, folder: str) -> Panel:
    entered: dict[str, str] = {}

    def name_it(name: str) -> None:
        file = file_called(folder, name if name.lower().endswith(ENDINGS) else f"{name}.md")
        check_place(files.copy, file)
        if files.text(file) is not None:
            raise Invalid(_TAKEN)
        entered["file"] = file

    def write(text: str) -> None:
        if file := entered.get("file"):
            check(files.copy, file, text)
            files.set_text(file, text)

    controls = [
        Control("name", _NAME, "", name_it, is_required=True),
        WholeFile("text", _TEXT, "", write, hint=_HINT, is_required=True),
    ]
    return Panel(_NEW, controls, "list", add=lambda: None)
