"""A tool as YAML that the workspace's reader gives back unchanged."""

from decimal import Decimal
from typing import Any

import yaml

from bot.cli.openapi.document import Keys
from config.schemas import SCHEMA_FOLDER


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _number(dumper: _Dumper, number: int | Decimal) -> yaml.Node:
    text = f"{Decimal(number):f}"
    # The reader takes a longer whole number for text, since it is more likely an id.
    if "." not in text and len(text.lstrip("-")) > 18:
        text += ".0"
    return dumper.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", text)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    needs_quotes = text.lower() in ("true", "false") or "${" in text or not text.isprintable()
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"' if needs_quotes else None)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_flat = not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_flat)


_Dumper.add_representer(int, _number)
_Dumper.add_representer(Decimal, _number)
_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def tool_text(tool: Keys) -> str:
    written = yaml.dump(tool, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
    return f"# yaml-language-server: $schema=../{SCHEMA_FOLDER}/tool.json\n{written}"
