"""An operation's parameters and body as one set of arguments, and where each is sent."""

import re
from typing import Any
from urllib.parse import quote

from bot.cli.openapi.document import Document, Keys, Unusable, keys, listed, prose
from bot.cli.openapi.examples import Examples
from bot.cli.openapi.media import FORM, JSON, json_type, media_types
from bot.cli.openapi.schemas import Schemas
from bot.cli.openapi.security import Credentials
from bot.cli.openapi.servers import literal
from config.tools.base import IDEMPOTENCY_KEY, is_supplied

_SET_ELSEWHERE = {
    "accept",
    "authorization",
    "content-length",
    "content-type",
    "host",
    "transfer-encoding",
    "x-errand-caller",
}
_STYLES = {"spaceDelimited": "space", "pipeDelimited": "pipe", "form": "comma"}
_OF_CONTENT = ("properties", "required", "additionalProperties", "items", "allOf", "anyOf", "oneOf")
_OF_FIELDS = {"type", "title", "description", "default", "properties", "required", "additionalProperties"}


class Arguments:
    """A name in the query or the body is the system's own. Any other can be changed when two would clash."""

    def __init__(self, document: Document, credentials: Credentials, notes: set[str], depth: int) -> None:
        self._document, self._notes = document, notes
        self.schemas = Schemas(document, notes, depth)
        self._properties: Keys = {}
        self._required: list[str] = []
        self._others: Keys | bool = False
        self._headers, self._cookies = dict(credentials.headers), dict(credentials.cookies)
        self._in_url = dict(credentials.query)
        self._keys: Keys = {"query": [], "styles": {}}
        self.examples = Examples(document)

    def tool_keys(self, method: str, base: str, path: str, parameters: list[Any], body: Any) -> Keys:
        by_place: dict[str, dict[str, Keys]] = {"path": {}, "query": {}, "header": {}, "cookie": {}}
        for parameter in (self._document.resolved(written, "parameters") for written in parameters):
            place, name = str(parameter.get("in")), str(parameter.get("name") or "")
            if place not in by_place or not name:
                raise Unusable("a parameter has no name, or is not in the path, the query, a header or a cookie")
            # The operation's own come last, and replace the path's.
            by_place[place][name.lower() if place == "header" else name] = parameter | {"name": name}
        fixed = {name.lower() for name in (*self._in_url, *re.findall(r"[?&]([^=&]+)", path))}
        in_query = [
            parameter for name, parameter in by_place["query"].items() if quote(name, safe="").lower() not in fixed
        ]
        for parameter in in_query:
            if not is_supplied(parameter["name"]):
                self._add_to_query(parameter)
        self._add_body(method, self._document.resolved(body, "requestBody"))
        url = base + self._path(path, by_place["path"])
        for parameter in in_query:
            if is_supplied(parameter["name"]):
                self._add_if_required(parameter, self._in_url)
        for parameter in by_place["header"].values():
            self._add_header(parameter, is_read=method == "GET")
        for parameter in by_place["cookie"].values():
            self._add_if_required(parameter, self._cookies)
        if self._in_url:
            url += ("&" if "?" in url else "?") + "&".join(map("=".join, self._in_url.items()))
        if self._cookies:
            self._headers["Cookie"] = "; ".join(map("=".join, self._cookies.items()))
        if method in ("GET", "DELETE") or "body" in self._keys:
            del self._keys["query"]
        return {"url": url, "headers": self._headers, **self._keys, "input": self._input()}

    def _input(self) -> Keys:
        described = {"properties": self._properties, "required": self._required}
        schema = {"type": "object"} | {key: value for key, value in described.items() if value}
        others = {} if self._others is True else {"additionalProperties": self._others}
        return self.schemas.with_definitions(schema | others)

    def _add(self, name: str, parameter: Keys) -> Keys:
        holder = next(iter(media_types(parameter).values()), parameter)
        schema = self.schemas.converted(holder.get("schema"))
        if description := prose(parameter.get("description")):
            schema = schema | {"description": description}
        self._properties[name] = schema
        if is_required := parameter.get("required") is True:
            self._required.append(name)
        self.examples.of_argument(name, parameter | holder, is_required=is_required)
        return schema

    def _free_name(self, name: str, place: str) -> str:
        name = re.sub(r"\W", "_", name.lower() if place == "header" else name)
        while name in self._properties or name in self._required or is_supplied(name):
            name = f"{place}_{name}"
        return name

    def _placeholder(self, parameter: Keys) -> str:
        name = self._free_name(parameter["name"], parameter["in"])
        schema = self._add(name, parameter)
        if parameter.get("style") in ("matrix", "label") or _may_be(schema, "object"):
            raise Unusable(f"the parameter `{parameter['name']}` is an object, or has a style that is not supported")
        return f"{{{name}}}"

    def _path(self, path: str, parameters: dict[str, Keys]) -> str:
        path = "/" + path.partition("#")[0].removeprefix("/")
        if {".", ".."} & set(path.split("/")):
            raise Unusable("its path has a `.` or `..` step")
        pieces = re.split(r"\{([^{}]+)\}", path)
        undeclared = {"in": "path", "schema": {"type": ["string", "integer"]}}
        placeholders = {
            name: self._placeholder(parameters.get(name, undeclared) | {"name": name, "required": True})
            for name in dict.fromkeys(pieces[1::2])
        }
        return "".join(placeholders[piece] if index % 2 else literal(piece) for index, piece in enumerate(pieces))

    def _add_to_query(self, parameter: Keys) -> None:
        schema = self._add(parameter["name"], parameter)
        self._keys["query"].append(parameter["name"])
        if "content" not in parameter:
            self._add_style(parameter["name"], parameter, schema)
        elif _may_be(schema, "array"):
            raise Unusable(f"the parameter `{parameter['name']}` is a JSON list in the query")

    def _add_style(self, name: str, written: Keys, schema: Keys) -> None:
        style = str(written.get("style", "form"))
        if style == "deepObject":
            self._keys["styles"][name] = "brackets"
        elif written.get("explode", style == "form") is False and style in _STYLES:
            if _may_be(schema, "array") or _may_be(schema, "object"):
                self._keys["styles"][name] = _STYLES[style]
        elif _may_be(schema, "object"):
            self._keys["styles"][name] = "flat"

    def _add_header(self, parameter: Keys, *, is_read: bool) -> None:
        name = parameter["name"].lower()
        if name in _SET_ELSEWHERE or name in map(str.lower, self._headers):
            return
        if name not in ("idempotency-key", "x-idempotency-key"):
            self._headers[parameter["name"]] = self._placeholder(parameter)
        elif is_read or name != "idempotency-key":
            self._headers[parameter["name"]] = f"{{{IDEMPOTENCY_KEY}}}"

    def _add_if_required(self, parameter: Keys, pairs: dict[str, str]) -> None:
        name = quote(parameter["name"], safe="")
        if name == IDEMPOTENCY_KEY:
            pairs[name] = f"{{{IDEMPOTENCY_KEY}}}"
        elif name not in pairs and parameter.get("required") is True:
            pairs[name] = self._placeholder(parameter)
        elif name not in pairs:
            self._notes.add(f"the optional {parameter['in']} parameter `{name}` is left out")

    def _leave_out(self, body: Keys, offered: dict[str, Keys]) -> None:
        """Generators give every operation a body, a GET too."""
        schemas = [self._document.resolved(media.get("schema"), "schema") for media in offered.values()]
        if any(schema.get(key) for schema in schemas for key in _OF_CONTENT):
            if body.get("required") is True:
                raise Unusable("it is a GET that needs a body")
            self._notes.add("its optional body is left out, since a GET sends none")

    def _add_body(self, method: str, body: Keys) -> None:
        offered = media_types(body)
        if not offered:
            return
        chosen = json_type(offered) or (FORM if FORM in offered else None)
        if method == "GET":
            self._leave_out(body, offered)
            return
        if not chosen:
            raise Unusable(f"its body is {prose(', '.join(offered))}, not JSON or a form")
        media = offered[chosen]
        schema = self.schemas.converted(media.get("schema"))
        if chosen == FORM:
            self._keys["encoding"] = "form"
            for name, encoding in keys(media.get("encoding"), "encoding").items():
                if keys(encoding, "encoding").keys() & {"style", "explode"}:
                    self._add_style(name, encoding, schema.get("properties", {}).get(name, {}))
        elif chosen != JSON and "*" not in chosen:
            self._headers["Content-Type"] = chosen
        names = {*schema.get("properties", ()), *schema.get("required", ())}
        clashes = any(name in self._properties or is_supplied(name) for name in names)
        if "properties" in schema and schema.keys() <= _OF_FIELDS and not clashes and method != "DELETE":
            self._properties |= schema["properties"]
            self._required += listed(schema.get("required"), "required")
            self._others = schema.get("additionalProperties", True)
            self.examples.of_body(media, fields=set(schema["properties"]))
            return
        name = self._keys["body"] = self._free_name("body", "request")
        self._properties[name] = schema | ({"description": text} if (text := prose(body.get("description"))) else {})
        self._required += [name] if body.get("required") is True else []
        self.examples.of_body(media, whole=name)


def _may_be(schema: Keys, kind: str) -> bool:
    types = schema.get("type", "object" if "properties" in schema else "")
    parts = [*schema.get("anyOf", ()), *schema.get("allOf", ())]
    return kind in (types if isinstance(types, list) else [types]) or any(_may_be(part, kind) for part in parts)
