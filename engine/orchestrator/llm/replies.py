"""Reading a model's reply, of which nothing can be taken for granted."""

import json
from typing import Any

MAX_REPLY_BYTES = 128 * 1024


class NoAnswer(Exception):
    """The problem and its fix. It never quotes the endpoint, whose errors may echo the key or the message."""

    def __init__(self, problem: str, *, may_be_billed: bool = False) -> None:
        super().__init__(problem)
        self.may_be_billed = may_be_billed


def tokens_in(body: bytes) -> int:
    """0 if the reply does not say."""
    match _parsed(body):
        case {"usage": {"total_tokens": used}} if type(used) is int:
            return used
    return 0


def answer_in(body: bytes) -> dict[str, Any]:
    match _parsed(body):
        case {"choices": [{"message": {"content": str(content)}}, *_]} if isinstance(answer := _parsed(content), dict):
            return answer
        case {"choices": [{"finish_reason": "length"}, *_]}:
            fix = "Raise ERRAND_LLM__MAX_TOKENS, or use a model that answers directly."
            raise NoAnswer(f"The reply was cut short. {fix}")
    raise NoAnswer("The reply is not the JSON asked for. Use an endpoint and a model that support json_schema replies.")


def _parsed(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
