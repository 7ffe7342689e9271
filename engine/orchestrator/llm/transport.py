"""What goes to the language model's endpoint and comes back, kept within Errand's own limits."""

import ssl

import httpx2

from engine.orchestrator.llm.replies import MAX_REPLY_BYTES, NoAnswer, as_completion

# These are about the request's parameters, and their bodies say which.
_REFUSALS = (400, 422)
_FIX_BY_STATUS = {
    **dict.fromkeys(range(300, 400), "Redirects are not followed, so set ERRAND_LLM__URL to the final address."),
    401: "Check ERRAND_LLM__API_KEY.",
    402: "Check the account's balance.",
    403: "Check ERRAND_LLM__API_KEY, and that the key may use this model.",
    404: "Check ERRAND_LLM__MODEL, and ERRAND_LLM__URL, which usually ends in /v1.",
    429: "Check the account's quota and rate limit.",
}


class Transport(httpx2.AsyncHTTPTransport):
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
            if not response.is_success and response.status_code not in _REFUSALS:
                fix = _FIX_BY_STATUS.get(response.status_code, "Look in the endpoint's own log.")
                raise NoAnswer(f"The endpoint answered HTTP {response.status_code}. {fix}")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    fix = "Check that ERRAND_LLM__URL is an OpenAI-compatible API."
                    raise NoAnswer(f"The reply is far too long. {fix}", may_be_billed=response.is_success)
        finally:
            await response.aclose()
        if not response.is_success:
            return httpx2.Response(response.status_code, content=body)
        return httpx2.Response(200, content=as_completion(body), headers={"Content-Type": "application/json"})
