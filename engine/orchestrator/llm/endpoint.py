"""The language model's endpoint, through Pydantic AI. Importing that takes over a second."""

from typing import Any

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.exceptions import AgentRunError, ModelHTTPError
from pydantic_ai.messages import InstructionPart, ModelRequest, TextPart, ThinkingPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIChatModelSettings
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.alibaba import AlibabaProvider
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.vllm import VLLMProvider

from config.language_model import LanguageModelSettings
from engine.orchestrator.llm.dialects import ROOM_TO_THINK, Dialect
from engine.orchestrator.llm.replies import NoAnswer, Refused, Reply, parameter_in
from engine.orchestrator.llm.transport import Transport

_PROVIDERS = {
    "openai": OpenAIProvider,
    "deepseek": DeepSeekProvider,
    "qwen": AlibabaProvider,
    "ollama": OllamaProvider,
    "vllm": VLLMProvider,
    # What suits vLLM suits most servers: one system message, which also holds the schema.
    "other": VLLMProvider,
}


class Endpoint:
    def __init__(self, settings: LanguageModelSettings, dialect: Dialect) -> None:
        self._settings = settings
        http_client = httpx2.AsyncClient(transport=Transport(settings.api_key.get_secret_value()), trust_env=False)
        try:
            self._client = AsyncOpenAI(
                base_url=settings.url, api_key="unused", http_client=http_client, max_retries=0, timeout=None
            )
        except httpx2.InvalidURL:
            raise NoAnswer("The address is not valid. Check ERRAND_LLM__URL.") from None
        self._provider = _PROVIDERS[dialect.provider](openai_client=self._client)
        self._known = OpenAIChatModel(settings.model, provider=self._provider).profile

    async def close(self) -> None:
        await self._client.close()

    def most_tokens(self, dialect: Dialect) -> int:
        thinks = dialect.thinks or self._known.get("thinking_always_enabled")
        return self._settings.max_tokens + (ROOM_TO_THINK if thinks else 0)

    def parameters(self, dialect: Dialect) -> list[str]:
        """Those that a request carries and an endpoint may refuse. A reply format goes by the name of its type."""
        limits = ["max_tokens", "max_completion_tokens"]
        formats = ["json_schema", "json_object"] if self._known.get("supports_json_schema_output") else ["json_object"]
        steering = "reasoning_effort" if self._known.get("openai_supports_reasoning") else "temperature"
        # Of each group, the first that has not been refused.
        groups = [limits[::-1] if dialect.provider == "openai" else limits, formats, [steering]]
        taken = (next((name for name in group if name not in dialect.refused), None) for group in groups)
        return [*filter(None, taken), *dialect.thinking_off]

    async def complete(self, dialect: Dialect, instructions: str, message: str, schema: dict[str, Any]) -> Reply:
        sent = self.parameters(dialect)
        profile = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens="max_completion_tokens" in sent,
            supports_json_object_output="json_object" in sent,
        )
        model = OpenAIChatModel(self._settings.model, provider=self._provider, profile=profile)
        wanted = ModelRequestParameters(
            output_mode="native" if "json_schema" in sent else "prompted",
            output_object=OutputObjectDefinition(schema, name="answer", strict=True),
            instruction_parts=[InstructionPart(instructions)],
        )
        try:
            response = await model.request([ModelRequest([UserPromptPart(message)])], self._tuning(dialect), wanted)
        except ModelHTTPError as error:
            raise Refused(error.status_code, parameter_in(error.body, sent)) from None
        except (AgentRunError, OSError, ValueError, ExceptionGroup) as error:
            cause = type(error.__cause__ or error).__name__
            raise NoAnswer(
                f"The connection failed ({cause}). Check ERRAND_LLM__URL, and that the server is up."
            ) from None
        text = "".join(part.content for part in response.parts if isinstance(part, TextPart))
        has_thought = any(isinstance(part, ThinkingPart) for part in response.parts)
        return Reply(text, response.usage.total_tokens, response.finish_reason == "length", has_thought)

    def _tuning(self, dialect: Dialect) -> OpenAIChatModelSettings:
        sent = self.parameters(dialect)
        tuning = OpenAIChatModelSettings(max_tokens=self.most_tokens(dialect), extra_body=dialect.thinking_off)
        if "temperature" in sent:
            tuning["temperature"] = 0
        elif "reasoning_effort" in sent and dialect.provider == "openai":
            tuning["thinking"] = "minimal" if self._known.get("thinking_always_enabled") else False
        return tuning
