"""An operation's security schemes as `auth`, headers and query keys that read variables."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urljoin

from bot.cli.openapi.document import Document, Keys, Unusable, keys, listed, prose
from bot.cli.openapi.servers import absolute


@dataclass
class Credentials:
    auth: Keys = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)


def variable_word(text: str) -> str:
    """Capitals for a variable's name. Two names in another script still give two words."""
    words = re.findall(r"[A-Z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:40]).upper())
    if not (words and text.isascii()):
        words.append(hashlib.sha256(text.encode()).hexdigest()[:4].upper())
    return "_".join(words)


def credentials_for(document: Document, security: Any, base: str, prefix: str) -> Credentials:
    """The best of the ways that the operation accepts: one that Errand can follow, and needs no token by hand."""
    schemes = keys(keys(document.root.get("components"), "components").get("securitySchemes"), "securitySchemes")
    ways, reasons = [], []
    for requirement in listed(security, "security"):
        way = Credentials()
        try:
            for name, scopes in keys(requirement, "security").items():
                if name not in schemes:
                    raise Unusable(f"the security scheme `{name}` is not defined")
                scheme = document.resolved(schemes[name], "securitySchemes")
                _add(way, scheme, listed(scopes, "security"), base, f"{prefix}_{variable_word(name)}")
        except Unusable as reason:
            reasons.append(reason)
        else:
            ways.append(way)
    if reasons and not ways:
        raise reasons[0]
    return min(ways, key=lambda way: (way == Credentials(), bool(way.notes)), default=Credentials())


def _add(way: Credentials, scheme: Keys, scopes: list[Any], base: str, stem: str) -> None:
    def variable(ending: str) -> str:
        return f"${{{stem.removesuffix(f'_{ending}')}_{ending}}}"

    kind = prose(scheme.get("scheme") if scheme.get("type") == "http" else scheme.get("type")).lower()
    name, place = str(scheme.get("name") or ""), scheme.get("in")
    flow = keys(keys(scheme.get("flows"), "flows").get("clientCredentials"), "clientCredentials")
    if kind == "apikey" and name and place == "header":
        way.headers[name] = variable("KEY")
    elif kind == "apikey" and name and place in ("query", "cookie"):
        (way.query if place == "query" else way.cookies)[quote(name, safe="")] = variable("KEY")
    elif kind == "basic":
        way.auth["basic"] = {"username": variable("USERNAME"), "password": variable("PASSWORD")}
    elif kind == "oauth2" and flow:
        way.auth["oauth2"] = {
            "token_url": _token_address(base, flow.get("tokenUrl")) or variable("TOKEN_URL"),
            "client_id": variable("CLIENT_ID"),
            "client_secret": variable("CLIENT_SECRET"),
        } | ({"scopes": [prose(scope) for scope in scopes]} if scopes else {})
    elif kind in ("bearer", "oauth2", "openidconnect"):
        way.auth["bearer"] = variable("TOKEN")
        if kind != "bearer":
            way.notes.add("its sign-in needs a person, so it takes a token that you obtain and renew")
    else:
        raise Unusable(f"its security scheme ({kind or 'of no type'}) is not supported")


def _token_address(base: str, written: Any) -> str | None:
    try:
        return absolute(urljoin(f"{base}/", str(written))) if written else None
    except ValueError:
        return None
