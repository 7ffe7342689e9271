"""Where an operation is sent."""

import re
from typing import Any
from urllib.parse import quote, urljoin

from bot.cli.openapi.document import keys, listed

_ABSOLUTE = re.compile(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(?=[/?#]|$)", re.IGNORECASE)


def literal(text: str) -> str:
    """Part of an address, without the $ and braces that would make a variable or a placeholder of it."""
    return re.sub(r"\$$", "%24", quote(text, safe="%/:?@!$&'()*+,;="))


def absolute(url: str) -> str | None:
    origin = _ABSOLUTE.match(url)
    return origin and origin[0].lower() + literal(url[origin.end() :].partition("#")[0])


def base_address(servers: Any, prefix: str) -> str:
    """The first server. Where the document names no host, a variable stands for it."""
    server = keys(next(iter(listed(servers, "servers")), None), "servers")
    variables = keys(server.get("variables"), "variables")

    def default(slot: re.Match[str]) -> str:
        value = keys(variables.get(slot[1]), "variables").get("default")
        return slot[0] if value is None else str(value)

    url = re.sub(r"\{([^{}]*)\}", default, str(server.get("url") or "").strip()).partition("?")[0]
    variable = f"${{{prefix}_URL}}"
    if "{" in url:
        return variable
    if address := absolute(url):
        return address.rstrip("/")
    # `api.example.com/v1` is a host without its scheme, not a path.
    if "//" in url or re.match(r"[^/.]+[.:]", url):
        return variable
    return variable + literal(urljoin("/", url)).rstrip("/")
