"""An OpenAPI document, and the references within it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bot.cli.openapi.reading import read_values
from config.problems import Problem, WorkspaceError

Keys = dict[str, Any]
_MAX_HOPS = 20


class Unusable(Exception):
    """An operation cannot become a tool. The text says why."""


def keys(value: Any, what: str) -> Keys:
    if not isinstance(value, dict | None):
        raise Unusable(f"`{what}` is not a set of keys")
    return value or {}


def listed(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise Unusable(f"`{what}` is not a list")
    return value or []


def prose(value: Any) -> str:
    """On one line, and with nothing that reads as a ${VARIABLE}."""
    text = "" if isinstance(value, dict | list | None) else str(value)
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()).replace("${", "$ {")


@dataclass(frozen=True)
class Document:
    root: Keys

    @property
    def is_3_0(self) -> bool:
        return str(self.root["openapi"]).startswith("3.0")

    def info(self, key: str) -> str:
        info = self.root.get("info")
        return prose(info.get(key)) if isinstance(info, dict) else ""

    def target(self, reference: str) -> Any:
        if not reference.startswith("#/"):
            raise Unusable(f"`{reference}` is outside the document, and is not fetched; bundle the document first")
        found: Any = self.root
        for step in unquote(reference[2:]).split("/"):
            step = step.replace("~1", "/").replace("~0", "~")
            if isinstance(found, list):
                found = {str(index): item for index, item in enumerate(found)}
            if not (isinstance(found, dict) and step in found):
                raise Unusable(f"`{reference}` leads nowhere")
            found = found[step]
        return found

    def resolved(self, value: Any, what: str) -> Keys:
        """A parameter, body, response or the like, whether it is written in place or referred to."""
        found = keys(value, what)
        for _ in range(_MAX_HOPS):
            if "$ref" not in found:
                return found
            beside = {key: item for key, item in found.items() if key != "$ref"}
            found = keys(self.target(str(found["$ref"])), what) | beside
        raise Unusable(f"a `$ref` in `{what}` leads back to itself")


def read_document(path: Path) -> Document:
    def refusal(message: str, fix: str) -> WorkspaceError:
        return WorkspaceError(Problem(str(path), None, message, fix))

    root = read_values(path)
    if isinstance(root, dict) and "swagger" in root:
        raise refusal("This is Swagger 2.0.", "Convert it to OpenAPI 3.0 or 3.1, for example with swagger2openapi.")
    if not (isinstance(root, dict) and "openapi" in root):
        raise refusal(
            "This is not an OpenAPI document.", "Give a JSON or YAML file that has `openapi: 3.x` at its top."
        )
    if not re.match(r"3\.[01](\.|$)", version := prose(root["openapi"])):
        raise refusal(f"This is OpenAPI `{version[:20]}`.", "Export it as OpenAPI 3.0 or 3.1.")
    if not (isinstance(root.get("paths"), dict) and root["paths"]):
        raise refusal("The document has no operations.", "Give one that lists them under `paths`.")
    return Document(root)
