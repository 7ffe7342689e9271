"""A working copy's files as data, for one edit."""

from functools import cached_property, lru_cache
from typing import Any

from bot.company import Company
from bot.designer.editing.turtle_text import Statements, TurtleText
from bot.designer.editing.yaml_text import Data, data_in, with_data
from bot.designer.working_copy import WorkingCopy

turtle_in = lru_cache(512)(TurtleText)


class Files:
    """What `yaml` and `turtle` give is changed in place, and `edited` then writes the difference."""

    def __init__(self, copy: WorkingCopy) -> None:
        self.copy = copy
        self._yaml: dict[str, Data] = {}
        self._turtle: dict[str, Statements] = {}
        self._texts: dict[str, str | None] = {}
        # For what several panels of one page would each work out.
        self.memo: dict[object, Any] = {}

    @cached_property
    def company(self) -> Company:
        """Before this edit."""
        return self.copy.company

    def yaml(self, file: str) -> Data:
        if file not in self._yaml:
            self._yaml[file] = data_in(self.text(file) or "")
        return self._yaml[file]

    def turtle(self, file: str) -> Statements:
        if file not in self._turtle:
            self._turtle[file] = turtle_in(self.text(file) or "").statements
        return self._turtle[file]

    def text(self, file: str) -> str | None:
        return self._texts[file] if file in self._texts else self.copy.text(file)

    def set_text(self, file: str, text: str | None) -> None:
        """None removes the file."""
        self._texts[file] = text

    def edited(self) -> WorkingCopy:
        """Raises NotEditable."""
        texts = dict(self._texts)
        for file, data in self._yaml.items():
            texts[file] = with_data(self.text(file) or "", data) or None
        for file, statements in self._turtle.items():
            before = turtle_in(self.text(file) or "")
            if statements != before.statements:
                # A rules file with nothing in it is an error.
                texts[file] = before.with_statements(statements) if statements or before.has_others else None
        return self.copy.with_texts(texts)
