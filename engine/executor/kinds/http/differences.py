"""Where two texts that should be the same bytes first differ, and the likely reason."""

import json
import re
from collections.abc import Callable
from typing import Any

_AROUND = 20
_STRING = r'"(?:[^"\\]|\\.)*"'


def first_difference(labels: tuple[str, str], first: str, other: str) -> str:
    at = next((index for index, pair in enumerate(zip(first, other, strict=False)) if pair[0] != pair[1]), None)
    at = min(len(first), len(other)) if at is None else at
    shown = [repr(text[max(at - _AROUND, 0) : at + _AROUND]) for text in (first, other)]
    return f"They differ at byte {len(first[:at].encode()) + 1}: {labels[0]} {shown[0]}, {labels[1]} {shown[1]}."


def likely_causes(first: str, other: str) -> list[str]:
    """How two spellings of one JSON value differ."""
    try:
        if json.loads(first) != json.loads(other):
            return ["the content"]
    except (ValueError, RecursionError):
        return ["the content"]
    aspects: dict[str, Callable[[str], Any]] = {
        "spaces": lambda text: re.findall(r"\s", re.sub(_STRING, "", text)),
        "key order": lambda text: json.dumps(json.loads(text, parse_float=lambda _: 0, parse_int=lambda _: 0)),
        "escaping": lambda text: sorted(re.findall(_STRING, text)),
        "how numbers are written": lambda text: sorted(re.findall(r"[-0-9][-+.eE0-9]*", re.sub(_STRING, "", text))),
    }
    return [name for name, aspect in aspects.items() if aspect(first) != aspect(other)]
