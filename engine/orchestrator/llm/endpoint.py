"""The language model's endpoint, through the OpenAI SDK. Importing the SDK takes most of a second."""

import asyncio
import ssl
from typing import Any

import httpx2
from openai import APIConnectionError, APIStatusError, AsyncOpenAI

from config.language_model import LanguageModelSettings
from engine.orchestrator.llm.replies import MAX_REPLY_BYTES, NoAnswer

_FIX_BY_STATUS = {
    **dict.fromkeys(range(300, 400), "Redirects are not followed, so set ERRAND_LLM__URL to the final address."),
    400: "Check ERRAND_LLM__MODEL, and that the model takes a json_schema response format, temperature and max_tokens.",
    401: "Check ERRAND_LLM__API_KEY.",
    403: "Check ERRAND_LLM__API_KEY, and that the key may use this model.",
    404: "Check ERRAND_LLM__MODEL, and ERRAND_LLM__URL, which usually ends in /v1.",
    429: "Check the account's quota and rate limit.",
}


class Endpoint:
    def __init__(self, settings: LanguageModelSettings) -> None:
        self._seconds = settings.timeout.total_seconds()
        http_client = httpx2.AsyncClient(transport=_Transport(settings.api_key.get_secret_value()), trust_env=False)
        try:
            self._client = AsyncOpenAI(
                base_url=settings.url, api_key="unused", http_client=http_client, max_retries=0, timeout=None
            )
        except httpx2.InvalidURL:
            raise NoAnswer("The address is not valid. Check ERRAND_LLM__URL.") from None
        self._completions = self._client.chat.completions.with_raw_response

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: dict[str, Any]) -> bytes:
        """The reply's body, unparsed, since the SDK does not check its shape."""
        try:
            async with asyncio.timeout(self._seconds):
                return bytes((await self._completions.create(**request)).content)
        except TimeoutError:
            problem = f"No answer in {self._seconds:g} s. Raise ERRAND_LLM__TIMEOUT, or use a faster model."
            raise NoAnswer(problem, may_be_billed=True) from None
        except APIStatusError as error:
            fix = _FIX_BY_STATUS.get(error.status_code, "Look in the endpoint's own log.")
            raise NoAnswer(f"The endpoint answered HTTP {error.status_code}. {fix}") from None
        except (APIConnectionError, OSError, ValueError, ExceptionGroup) as error:
            cause = type(error.__cause__ or error).__name__
            raise NoAnswer(
                f"The connection failed ({cause}). Check ERRAND_LLM__URL, and that the server is up."
            ) from None


class _Transport(httpx2.AsyncHTTPTransport):
    """The SDK adds headers from OPENAI_* variables, and reads a reply of any size. This lets it do neither."""

    def __init__(self, key: str) -> None:
        super().__init__(verify=ssl.create_default_context(), trust_env=False)
        # Uncompressed, so that the limit on what is read also limits memory.
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "Errand"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        request = httpx2.Request(request.method, request.url, headers=self._headers, content=request.content)
        response, body = await super().handle_async_request(request), b""
        try:
            if response.is_success:
                async for chunk in response.aiter_raw():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        fix = "Check that ERRAND_LLM__URL is an OpenAI-compatible API."
                        raise NoAnswer(f"The reply is far too long. {fix}", may_be_billed=True)
        finally:
            await response.aclose()
        return httpx2.Response(response.status_code, content=body)
