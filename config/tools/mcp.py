"""A tool that an MCP server offers."""

import re
import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from config.fields import Spec
from config.secrets import VARIABLE
from config.tools.base import ToolSpec, is_supplied


def _words(written: object) -> object:
    try:
        return shlex.split(written) if isinstance(written, str) else written
    except ValueError:
        raise ValueError("a quote is not closed. Close it, or write the command as a list.") from None


def _not_errands_own(text: str) -> str:
    for name in VARIABLE.findall(text):
        if name.upper().startswith("ERRAND_"):
            raise ValueError(f"{name} is one of Errand's own settings. Give the server a variable of its own.")
    return text


def _supplied(name: str) -> str:
    if not is_supplied(name):
        raise ValueError(f"Errand does not supply `{name}`. Use caller, caller_COLUMN or idempotency_key.")
    return name


def _flag_as_text(written: object) -> object:
    return str(written).lower() if isinstance(written, bool) else written


_Given = Annotated[str, BeforeValidator(_flag_as_text), AfterValidator(_not_errands_own)]


class McpServer(Spec):
    """A program to start, or an address."""

    command: Annotated[list[_Given], BeforeValidator(_words, json_schema_input_type=str | list[str])] = []
    env: dict[str, _Given] = {}
    url: _Given | None = None
    headers: dict[str, _Given] = {}

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"https?://[^/]|\$\{\w+\}", url):
            raise ValueError("this is not a web address. Start it with http://, https:// or a ${VARIABLE}.")
        return url

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("an MCP server has either a `command` or a `url`. Give one of them.")
        if self.headers if self.command else self.env:
            raise ValueError("`env` goes with `command`, and `headers` with `url`. Remove the one that does not fit.")
        return self


class McpToolSpec(McpServer, ToolSpec):
    kind: Literal["mcp"]
    # The server's name for it, if that is not `name`.
    tool: str | None = None
    # Arguments that Errand fills in.
    bind: dict[str, Annotated[str, AfterValidator(_supplied)]] = {}

    @property
    def remote_name(self) -> str:
        return self.tool or self.name

    @model_validator(mode="before")
    @classmethod
    def _ask_for_no_bound_argument(cls, written: Any) -> Any:
        match written:
            case {"bind": dict(bound), "input": dict(schema)}:
                schema = dict(schema)
                if isinstance(required := schema.get("required"), list):
                    schema["required"] = [name for name in required if name not in list(bound)]
                if isinstance(properties := schema.get("properties"), dict):
                    schema["properties"] = {
                        name: described for name, described in properties.items() if name not in bound
                    }
                return {**written, "input": schema}
        return written
