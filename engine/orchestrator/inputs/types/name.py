"""`type: name`: the name of someone who is not in the directory."""

import re
from collections.abc import Callable
from typing import Any

from engine.nlp.names import could_be_a_name, read_new_names
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import read_terms
from engine.orchestrator.inputs.types.text import Verbatim
from engine.orchestrator.inputs.values import Heard, Utterance


class NameInput(Verbatim, name="name"):
    names_someone = True
    is_repeatable = False
    equals_words = True

    def hear(self, said: Utterance) -> list[str]:
        return self._names(said.typed) if said.asked is None else []

    def verbatim_in(self, typed: str) -> list[str]:
        return [span.value for span in read_new_names(typed, self.setting.office_names)]

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        """The grammar knows better where a name ends, so a tag counts only for one that it missed."""
        is_known = any(name in typed or typed in name for name in self._names(said.typed))
        return [typed] if could_be_a_name(typed) and not is_known else []

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard:
        """An answer need not look like a name. Beside other inputs, the name is its first part."""
        others, names = others_in(typed), self._names(typed)
        first = re.split(r"[,，、;；\n]", typed)[0].strip()
        if not (names or others_in(first).keys() & others.keys()):
            names = [" ".join((first if others else typed).split())]
        return {**others, self.name: names} if names else others

    def _names(self, typed: str) -> list[str]:
        """Those that are not the words of another input's term."""
        plain = normalise(typed)
        for other in self.siblings.values():
            for span in read_terms(plain, other.terms):
                typed = re.sub(re.escape(plain[span.start : span.end]), "\0", typed, flags=re.IGNORECASE)
        return self.verbatim_in(typed)
