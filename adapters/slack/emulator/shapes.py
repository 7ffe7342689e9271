"""The checks from which Block Kit's validation is made. `path` is a JSON pointer to the value."""

from collections.abc import Callable, Mapping
from typing import Any

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json

MAX_ID_CHARACTERS = 255


def check_kind(value: Any, path: str, kinds: Mapping[str, Callable[[Json, str], None]]) -> None:
    kind = str(value.get("type") if isinstance(value, dict) else None)
    if kind not in kinds:
        raise invalid(f"{path}/type", f"is {kind}; the emulator knows {', '.join(kinds)}")
    kinds[kind](value, path)


def check_text(value: Any, path: str, limit: int, *, plain: bool = False) -> None:
    kinds = ("plain_text",) if plain else ("plain_text", "mrkdwn")
    if not isinstance(value, dict) or value.get("type") not in kinds:
        raise invalid(path, f"must be a text object of type {' or '.join(kinds)}")
    check_object(value, path, {"type", "text", "verbatim" if value["type"] == "mrkdwn" else "emoji"})
    check_string(value.get("text"), f"{path}/text", limit)


def check_object(value: Any, path: str, allowed: set[str]) -> Json:
    if not isinstance(value, dict):
        raise invalid(path, "must be an object")
    if unknown := value.keys() - allowed:
        raise invalid(path, f"has the unknown property {min(unknown)}")
    return value


def check_array(value: Any, path: str, limit: int) -> list[Any]:
    if not isinstance(value, list) or not 1 <= len(value) <= limit:
        raise invalid(path, f"must have 1 to {limit} items")
    return value


def check_string(value: Any, path: str, limit: int) -> None:
    if not isinstance(value, str) or not 1 <= len(value) <= limit:
        raise invalid(path, f"must have 1 to {limit} characters")


def check_flags(value: Json, path: str, *keys: str) -> None:
    for key in keys:
        if not isinstance(value.get(key, False), bool):
            raise invalid(f"{path}/{key}", "must be true or false")


def check_unique(ids: list[str], path: str, name: str) -> None:
    if len(set(ids)) != len(ids):
        raise invalid(path, f"repeats its {name}")


def invalid(path: str, problem: str) -> Refused:
    return Refused("invalid_blocks", f"{problem} [json-pointer:{path}]")
