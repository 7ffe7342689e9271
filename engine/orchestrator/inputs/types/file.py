"""`type: file`: one or more of the files that came with the request."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from config.fields import as_list
from config.text import Language, Text
from config.workflows import InputSpec
from engine.contracts.delivery import ENDINGS, Attachment
from engine.contracts.form import Entry, Field
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.values import Given, Reading, Testable, Unusable, Utterance

_ALSO_CALLED = {"word": "document", "excel": "spreadsheet", "photo": "image", "picture": "image"}
_WRONG_KIND = _("“{name}” will not do: it must be one of {endings}.")
_SEND_IT = _("Please send the file “{label}” here.")


def _kinds(written: list[str]) -> list[str]:
    kinds = [_ALSO_CALLED.get(kind.lower(), kind.lower().removeprefix(".")) for kind in written]
    for kind in kinds:
        if kind not in ENDINGS and not (kind.isalnum() and len(kind) <= 4):
            raise ValueError(f"`{kind}` is no kind of file. Write {', '.join(ENDINGS)}, or an ending such as zip.")
    return kinds


class FileInput(InputType, name="file"):
    class Spec(InputSpec):
        kinds: Annotated[
            list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str]), AfterValidator(_kinds)
        ] = []

    spec: Spec
    widget = "file"
    takes_files = True
    takes_whole_answer = True
    is_repeatable = False

    @property
    def endings(self) -> list[str]:
        return [ending for kind in self.spec.kinds for ending in ENDINGS.get(kind, [kind])]

    @property
    def is_answerable(self) -> bool:
        return False

    @property
    def question(self) -> Text:
        return self.spec.ask or _SEND_IT.format(label=self.spec.label)

    def hear(self, said: Utterance) -> list[Any]:
        return []

    def takes(self, file: Attachment) -> bool:
        return not self.spec.kinds or file.type in self.spec.kinds or file.ending in self.endings

    def accept(self, candidate: Sequence[Attachment], today: date) -> Reading:
        for file in candidate:
            if not self.takes(file):
                raise Unusable(_WRONG_KIND.format(name=file.name, endings=COMMA.join(map(Text.same, self.endings))))
        names = [file.name for file in candidate]
        return Reading([file.for_tools for file in candidate], COMMA.join(map(Text.same, names)), "\n".join(names))

    def form_field(self, typed: str, language: Language) -> Field:
        entry: Entry = typed.splitlines()
        return super().form_field("", language).model_copy(update={"entry": entry, "endings": self.endings})

    @classmethod
    def from_json(cls, value: Any) -> Given | None:
        return None

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        return None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {}
