"""A tool that is an HTTP request, and how a list that comes in pages is read to its end."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from config.fields import Names, Spec
from config.tools.addresses import PLACEHOLDER, Address, HeaderName, system_at
from config.tools.base import ToolSpec, is_supplied
from config.tools.http_auth import Auth

_KEYS_OF = {
    "page": {"param", "start"},
    "offset": {"param", "start"},
    "cursor": {"param", "next"},
    "next_url": {"next"},
    "link": set(),
}
# How a list or an object is spelt in a query or a form.
Style = Literal["comma", "space", "pipe", "brackets", "flat"]


class Paging(Spec):
    """`items`, `next`, `total` and `more` are places in a reply, with a dot between the steps."""

    by: Literal["page", "offset", "cursor", "next_url", "link"]
    # Left out, the reply itself is the list.
    items: str = ""
    param: str | None = None
    start: int | None = Field(default=None, ge=0)
    next: str | None = None
    # Left out, a total under one of the usual names must be reached too. False if that counts something else.
    total: str | Literal[False] | None = None
    more: str | None = None
    # How many items a full page has, if neither the request nor the reply says so.
    size: int | None = Field(default=None, ge=1)
    # True if the system is known to end a list by giving no cursor or link, even after a full page.
    trust_end: bool = False
    max_pages: int = Field(default=100, ge=1, le=10_000)
    max_items: int = Field(default=50_000, ge=1)

    @property
    def parameter(self) -> str | None:
        """The one that asks for a page, unless the system gives whole addresses."""
        return (self.param or self.by) if "param" in _KEYS_OF[self.by] else None

    @property
    def first(self) -> int | None:
        return {"page": 1, "offset": 0}.get(self.by) if self.start is None else self.start

    @model_validator(mode="after")
    def _fits_its_way(self) -> Self:
        for key in sorted(self.model_fields_set & {"param", "start", "next"} - _KEYS_OF[self.by]):
            raise ValueError(f"paging by {self.by} has no `{key}`. Remove it.")
        if "next" in _KEYS_OF[self.by] and not self.next:
            raise ValueError("nothing says where a reply names the next page. Add `next`, such as `next: meta.next`.")
        return self


class HttpToolSpec(ToolSpec):
    kind: Literal["http"]
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    url: Address
    headers: dict[HeaderName, str] = {}
    auth: Auth = Auth()
    # The arguments that go in the query although there is a body.
    query: Names = []
    # The argument that is the whole body. The others are then the query.
    body: str | None = None
    encoding: Literal["json", "form"] = "json"
    styles: dict[str, Style] = {}
    paging: Paging | None = None
    # True says that one reply is the whole list, whatever else it states.
    unpaged: bool = False
    # True if `output` is the vendor's description of its replies, and not a rule that they must keep to.
    loose_output: bool = False

    @property
    def placeholders(self) -> set[str]:
        return {name for text in (self.url, *self.headers.values()) for name in PLACEHOLDER.findall(text)}

    @property
    def system(self) -> str:
        return system_at(self.url)

    @property
    def needed_args(self) -> set[str]:
        """A header or the body may be left out only if `input` describes its argument as optional."""
        schema = self.input or {}
        optional = set(schema.get("properties", ())) - set(schema.get("required", ()))
        used = self.placeholders | ({self.body} if self.body else set())
        return {name for name in used - optional | set(PLACEHOLDER.findall(self.url)) if not is_supplied(name)}

    @field_validator("method", mode="before")
    @classmethod
    def _any_case(cls, method: object) -> str:
        return str(method).upper()

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if re.search(r"[\x00-\x1f\x7f]", value):
                raise ValueError(f"`{name}` holds a line break or a control character. Write it on one line.")
            if name.lower() == "host" and PLACEHOLDER.search(value):
                raise ValueError("an argument must not choose the host. Write `Host` out, or remove it.")
        return headers

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.auth.authorizations + sum(name.lower() == "authorization" for name in self.headers) > 1:
            raise ValueError("the Authorization header is set twice. Keep one way to set it, in `auth` or `headers`.")
        if self.paging and self.effect != "read":
            raise ValueError("only a read has `paging`. Remove it, or declare `effect: read`.")
        if self.body and self.method == "GET":
            raise ValueError("a GET has no body. Remove `body`, or change the method.")
        for name in filter(is_supplied, [*self.query, self.body or ""]):
            raise ValueError(f"no argument can be called `{name}`. Write {{{name}}} in `url` or `headers`.")
        return self
