"""Reading a model's reply, of which nothing can be taken for granted."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

MAX_REPLY_BYTES = 128 * 1024

_NOT_JSON = "The reply is not the JSON asked for. Check ERRAND_LLM__URL, and use a model that can answer in JSON."
_REPLY_FORMAT = r"response_format|json[_ ](?:schema|object|mode)"


class NoAnswer(Exception):
    """The problem and its fix. It never quotes the endpoint, whose errors may echo the key or the message."""

    def __init__(self, problem: str, *, may_be_billed: bool = False) -> None:
        super().__init__(problem)
        self.may_be_billed = may_be_billed


class TooSlow(NoAnswer):
    def __init__(self, seconds: float) -> None:
        problem = f"No answer in {seconds:g} s. Raise ERRAND_LLM__TIMEOUT, or use a faster model."
        super().__init__(problem, may_be_billed=True)


class Refused(NoAnswer):
    """The endpoint does not take the request as it is. `parameter` is the one at fault, if it says which."""

    def __init__(self, status: int, parameter: str | None) -> None:
        what = f"the parameter {parameter}" if parameter else "the request, and named no parameter"
        limit = " and ERRAND_LLM__MAX_TOKENS" if parameter and parameter.endswith("_tokens") else ""
        super().__init__(
            f"The endpoint refused {what} (HTTP {status}). Check ERRAND_LLM__MODEL{limit}, "
            "and set ERRAND_LLM__PROVIDER to openai, deepseek, qwen, ollama, vllm or other."
        )
        self.parameter = parameter


@dataclass(frozen=True)
class Reply:
    text: str
    # 0 if the endpoint does not say.
    tokens: int
    is_cut_short: bool
    has_thought: bool

    @property
    def ran_out_thinking(self) -> bool:
        # Thoughts may be hidden, or lack their tags. Then the reply is cut short before an answer begins.
        return self.is_cut_short and (self.has_thought or not self.text.lstrip().startswith(("{", "`")))

    def answer(self) -> dict[str, Any]:
        # Some chat templates open the thoughts themselves, so that the reply only closes them.
        said = self.text.rpartition("</think>")[2].strip()
        if isinstance(answer := _parsed(said.removeprefix("```json").strip("`")), dict):
            return answer
        if self.is_cut_short:
            fix = "Raise ERRAND_LLM__MAX_TOKENS, or use a model that answers directly."
            raise NoAnswer(f"The reply was cut short. {fix}")
        raise NoAnswer(_NOT_JSON)


def as_completion(body: bytes) -> bytes:
    """Only what Errand reads, in the full form that Pydantic AI insists on and that small servers do not keep to."""
    match reply := _parsed(body):
        case {"choices": [{"message": {**message}} as choice, *_]}:
            said = {name: words for name, words in message.items() if isinstance(words, str)}
        case _:
            raise NoAnswer(_NOT_JSON, may_be_billed=True)
    match reply:
        case {"usage": {"total_tokens": tokens}} if type(tokens) is int and 0 < tokens < 10**9:
            pass
        case _:
            tokens = 0
    thoughts = said.get("reasoning_content") or said.get("reasoning")
    turn = {"role": "assistant", "content": said.get("content", ""), "reasoning": thoughts}
    ending = "length" if choice.get("finish_reason") == "length" else "stop"
    envelope = {"id": "", "object": "chat.completion", "created": 0, "model": ""}
    usage = {"prompt_tokens": 0, "completion_tokens": tokens, "total_tokens": tokens}
    choices = [{"index": 0, "message": turn, "finish_reason": ending}]
    return json.dumps({**envelope, "choices": choices, "usage": usage}).encode()


def parameter_in(error: object, sent: Collection[str]) -> str | None:
    """The one of those sent that an error blames. One that echoes the whole request blames none."""
    blamed = error.get("param") if isinstance(error, dict) else None
    for words in (str(blamed).lower(), str(error).lower()):
        patterns = {name: _REPLY_FORMAT if name.startswith("json_") else rf"\b{name}\b" for name in sent}
        named = [name for name, pattern in patterns.items() if re.search(pattern, words)]
        if len(named) == 1:
            return named[0]
    return None


def _parsed(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
