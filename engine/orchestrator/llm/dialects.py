"""Which provider an endpoint is, and what has been learnt of the parameters that it takes."""

import re
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from config.language_model import LanguageModelSettings, Provider

# Added to `max_tokens` for a model that thinks whatever it is told, since its thoughts count against that limit.
ROOM_TO_THINK = 4096

_BY_ADDRESS: dict[Provider, str] = {
    "openai": r"api\.openai\.com|.+\.openai\.azure\.com",
    "deepseek": r"api\.deepseek\.com",
    "qwen": r"(?:.*dashscope.*|.+\.maas)\.aliyuncs\.com",
    "ollama": r"ollama\.com|.+:11434",
}
# Only the names that a provider gives to what it serves itself. Open weights may be served by anything.
_BY_MODEL: dict[Provider, str] = {
    "openai": r"(?:gpt-[5-9]|o[1-9])(?:[.-][\w.-]+)?",
    "deepseek": r"deepseek-(?:chat|reasoner|(?:v[\d.]+-)?(?:flash|pro))",
    "qwen": r"qwen[\d.]*-(?:max|plus|flash|turbo|long)[\w-]*",
    "ollama": r"[\w.-]+:[\w.-]+",
}
_THINKS_BY_DEFAULT = re.compile(r"qwen-?[3-9]|deepseek-v[4-9]|glm-?(?:4\.[5-9]|[5-9])")
# Pydantic AI switches thinking off for OpenAI's models. It does not for these.
_THINKING_OFF: dict[Provider, dict[str, object]] = {
    "deepseek": {"thinking": {"type": "disabled"}},
    "qwen": {"enable_thinking": False},
    "ollama": {"reasoning_effort": "none"},
    "vllm": {"chat_template_kwargs": {"enable_thinking": False}},
}


@dataclass(frozen=True)
class Dialect:
    provider: Provider
    model: str
    # The parameters that the endpoint has refused, which are no longer sent.
    refused: tuple[str, ...] = ()
    # Whether it has been seen to think all the same.
    thinks: bool = False

    @classmethod
    def of(cls, settings: LanguageModelSettings) -> Self:
        address, model = urlsplit(settings.url or "").netloc.lower().removesuffix(":443"), settings.model.lower()
        guesses = [name for name, pattern in _BY_ADDRESS.items() if re.fullmatch(pattern, address)]
        guesses += [name for name, pattern in _BY_MODEL.items() if re.fullmatch(pattern, model)]
        return cls(settings.provider or next(iter(guesses), "other"), model)

    @property
    def thinking_off(self) -> dict[str, object]:
        """The parameters that say so. An unknown server of a model that thinks is told in each way."""
        switches = _THINKING_OFF.get(self.provider, {})
        if self.provider == "other" and _THINKS_BY_DEFAULT.search(self.model):
            switches = _THINKING_OFF["qwen"] | _THINKING_OFF["ollama"] | _THINKING_OFF["vllm"]
        return {name: value for name, value in switches.items() if name not in self.refused}

    def described(self) -> str:
        """For an operator."""
        sentences = [f"Its provider is taken to be {self.provider}."]
        if self.refused:
            sentences.append(f"It refused {' and '.join(self.refused)}, which Errand therefore leaves out.")
        if self.thinks:
            sentences.append(f"It thinks before it answers, so each call is given {ROOM_TO_THINK} more tokens.")
        return " ".join(sentences)

    def without(self, *parameters: str) -> Self:
        return replace(self, refused=(*self.refused, *parameters))
