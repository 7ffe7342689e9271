"""Making a YAML file say something else, by changing as little of it as a person would.

A library that keeps comments still writes the whole file anew, in its own layout.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import yaml

from bot.designer.editing.splicing import (
    LINE_WIDTH,
    NotEditable,
    Piece,
    aligned,
    column_of,
    end_of_line,
    indent_of,
    quoted,
    rejoined,
    width_of,
)
from config.problems import WorkspaceError
from config.text import is_language
from config.yaml_files import parse_yaml, plain_scalar

Data = dict[str, Any]
_PLAIN = re.compile(r"[^\W_][\w .'()/+%£$¥=<>*。-]*(?<! )")
# Other programs read YAML 1.1, in which these are no text.
_NOT_TEXT = re.compile(r"(?i)y|n|yes|no|on|off|[\d._+-]+")
_KEEPS_EMPTY = ("where", "dimensions")
_SHORT_ITEM = 24


class _Loader(yaml.BaseLoader):
    """An alias is a node of its own, since the node that it names stands elsewhere in the text."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("", "", alias.start_mark, alias.end_mark)


def data_in(text: str) -> Data:
    """A copy, which may be changed. Raises WorkspaceError."""
    return parse_yaml("", text, _KEEPS_EMPTY)[0]


def with_data(text: str, new: Data) -> str:
    """Raises NotEditable."""
    old, root = data_in(text), yaml.compose(text, _Loader)
    if _is_same(old, new):
        return text
    if root is None:
        edited = text + _block(new, 0).lstrip("\n") + "\n"
    else:
        editor, start = _Editor(text), root.start_mark.index
        edited = text[:start] + editor.value(root, old, new, start) + text[editor.end_of(root) :]
    try:
        if _is_same(data_in(edited), new):
            return edited
    except WorkspaceError:
        pass
    raise NotEditable


def _is_same(old: object, new: object) -> bool:
    """With the order of keys, and with true apart from 1."""
    return repr(old) == repr(new)


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


class _Entry(NamedTuple):
    """Of a block. Its lead is the blank lines and comments above it, each after its line break."""

    lead: str
    body: str


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text

    def end_of(self, node: yaml.Node) -> int:
        """A block ends with the line of its last value, so that a comment there stays with that value."""
        if _is_block(node):
            last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
            return end_of_line(self._text, self.end_of(last))
        start: int = node.start_mark.index
        return start + len(self._text[start : node.end_mark.index].rstrip())

    def value(self, node: yaml.Node, old: Any, new: Any, start: int) -> str:
        """The new text from `start` to the node's end. Only a block starts before its node does."""
        if _is_same(old, new):
            return self._text[start : self.end_of(node)]
        if not (isinstance(node, yaml.CollectionNode) and _can_be_patched(node, old, new)):
            return _inline(new, getattr(node, "style", None))
        return self._in_block(node, old, new, start) if _is_block(node) else self._in_flow(node, old, new)

    def _in_flow(self, node: yaml.CollectionNode, old: Any, new: Any) -> str:
        text, is_mapping = self._text, isinstance(node, yaml.MappingNode)
        items = node.value if is_mapping else [(item, item) for item in node.value]
        spans = [(first.start_mark.index, self.end_of(last)) for first, last in items]
        pieces = []
        for was, key, value in _matched(node, old, new):
            if was is None:
                pieces.append(Piece(None, f"{_scalar(key)}: {_inline(value)}" if is_mapping else _inline(value)))
                continue
            inner, before = items[was][1], old.get(key) if is_mapping else old[was]
            at = inner.start_mark.index
            pieces.append(Piece(was, text[spans[was][0] : at] + self.value(inner, before, value, at)))
        is_broken = "\n" in text[node.start_mark.index : spans[0][0]]
        indent = column_of(text, spans[0][0]) if is_broken or not is_mapping else indent_of(text, spans[0][0]) + 2
        inside = rejoined(text, spans, pieces, ", ", indent)
        return text[node.start_mark.index : spans[0][0]] + inside + text[spans[-1][1] : self.end_of(node)]

    def _in_block(self, node: yaml.CollectionNode, old: Any, new: Any, start: int) -> str:
        text, is_mapping = self._text, isinstance(node, yaml.MappingNode)
        values = [pair[1] for pair in node.value] if is_mapping else node.value
        ends = [end_of_line(text, self.end_of(value)) for value in values]
        begins = [self._next_content(at) for at in (start, *ends[:-1])]
        indent = column_of(text, begins[0])
        leads = [text[at:begin].rpartition("\n")[0] for at, begin in zip((start, *ends), begins, strict=False)]
        # Where most entries have a blank line above them, a new one gets one too.
        is_spaced = sum(lead.startswith("\n") and not lead.split("\n")[1] for lead in leads[1:]) * 2 > len(leads) - 1
        entries = []
        for place, (was, key, value) in enumerate(_matched(node, old, new)):
            if was is None:
                body = _entry(key, value, indent) if is_mapping else _item(value, indent)
                is_apart = "\n" in body and (is_spaced or (is_mapping and (not indent or _holds_steps(new))))
                entries.append(_Entry("\n" if is_apart else "", body))
                continue
            before = old.get(key) if is_mapping else old[was]
            body = self._changed_entry(values[was], key if is_mapping else None, before, value, begins[was], ends[was])
            entries.append(_Entry("\n" * bool(is_spaced and place and not was) + leads[was], body))
        first, *rest = entries
        lead = first.lead if first.lead == leads[0] else re.sub(r"^\n+(?=\n|$)", "", first.lead)
        is_on_own_line = "\n" in text[start : begins[0]]
        opening = f"{lead}\n{' ' * indent}" if is_on_own_line else lead.lstrip() + f"\n{' ' * indent}" * bool(lead)
        return opening + first.body + "".join(f"{entry.lead}\n{' ' * indent}{entry.body}" for entry in rest)

    def _changed_entry(self, node: yaml.Node, key: str | None, old: Any, new: Any, begin: int, end: int) -> str:
        text, indent = self._text, column_of(self._text, begin)
        if _is_same(old, new):
            return text[begin:end]
        if _can_be_patched(node, old, new) or not (isinstance(new, dict | list) or _is_block(node) or old is None):
            is_below = _is_block(node) and (key is not None or "\n" in text[begin : node.start_mark.index])
            at = end_of_line(text, begin) if is_below else node.start_mark.index
            return text[begin:at] + self.value(node, old, new, at) + text[self.end_of(node) : end]
        first, *rest = (_item(new, indent) if key is None else _entry(key, new, indent)).split("\n")
        comment = "" if _is_block(node) else text[self.end_of(node) : end]
        return "\n".join([first + comment, *rest])

    def _next_content(self, at: int) -> int:
        found = re.compile(r"(?:\s|#.*)*").match(self._text, at)
        return found.end() if found else at


def _can_be_patched(node: yaml.Node, old: object, new: object) -> bool:
    return isinstance(node, yaml.CollectionNode) and type(old) is type(new) and bool(old and new)


def _matched(node: yaml.CollectionNode, old: Any, new: Any) -> list[tuple[int | None, str, Any]]:
    """Each entry that it is to have: its old place, its key and its value."""
    if isinstance(new, list):
        return [(was, "", value) for was, value in zip(aligned(old, new), new, strict=True)]
    places = {key.value: at for at, (key, _) in enumerate(node.value)}
    matched: list[tuple[int | None, str, Any]] = [(places.get(key), key, value) for key, value in new.items()]
    # A key with no value is not in the data, and stays all the same.
    for key in (key for key in places if key not in old and key not in new):
        matched.insert(places[key], (places[key], key, None))
    return matched


def _holds_steps(mapping: Data) -> bool:
    return all(isinstance(value, dict) and "title" in value for value in mapping.values())


def _scalar(value: object, style: str | None = None) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    if isinstance(value, int | Decimal):
        return f"{value:f}" if isinstance(value, Decimal) else str(value)
    words = str(value)
    is_plain = _PLAIN.fullmatch(words) and plain_scalar(words) == words and not _NOT_TEXT.fullmatch(words)
    return words if is_plain and style not in ('"', "'") else quoted(words)


def _inline(value: object, style: str | None = None) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key)}: {_inline(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_inline, value)) + "]" if isinstance(value, list) else _scalar(value, style)


def _fits_a_line(value: object, taken: int) -> bool:
    """As the starter is written: wording, short lists and flat records on one line, and all else below its key."""
    if not isinstance(value, dict | list) or not value:
        return True
    if isinstance(value, list):
        is_flat = all(not isinstance(item, dict | list) and width_of(str(item)) <= _SHORT_ITEM for item in value)
        is_flat = is_flat and not any(" " in str(item) for item in value)
    else:
        is_flat = all(map(is_language, value)) or not any(isinstance(item, dict | list) for item in value.values())
    return is_flat and taken + width_of(_inline(value)) <= LINE_WIDTH


def _block(value: Data | Sequence[object], indent: int) -> str:
    if not isinstance(value, dict):
        return "".join(f"\n{' ' * indent}{_item(item, indent)}" for item in value)
    entries = [_entry(key, item, indent) for key, item in value.items()]
    is_spaced = not indent or _holds_steps(value)
    gaps = ["\n" * (is_spaced and at > 0 and "\n" in entry + entries[at - 1]) for at, entry in enumerate(entries)]
    return "".join(f"{gap}\n{' ' * indent}{entry}" for gap, entry in zip(gaps, entries, strict=True))


def _entry(key: str, value: Any, indent: int) -> str:
    start = f"{_scalar(key)}:"
    if _fits_a_line(value, indent + len(start) + 1):
        return f"{start} {_inline(value)}"
    return start + _block(value, indent + 2)


def _item(value: Any, indent: int) -> str:
    return f"- {_inline(value) if _fits_a_line(value, indent + 2) else _block(value, indent + 2).lstrip()}"
