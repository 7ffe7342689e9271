"""Handlers for the scripted model that refuse what each provider is documented or reported to refuse."""

import json

from aiohttp import web

from tests.support.language_model import completion

OK = {"status": "ok"}
_STANDARD = {"model", "messages", "stream", "temperature", "max_tokens", "response_format"}
_THOUGHTS = 1000


def refusal(message, param=None):
    return web.json_response({"error": {"message": message, "param": param}}, status=400)


def _answer(limit, *, thinks, in_tags=False):
    assert limit, "the reply has no limit"
    if thinks and limit < _THOUGHTS:
        return completion("<think>Let me see" if in_tags else "", finish_reason="length")
    return completion(f"<think>{{not this}}</think>\n{json.dumps(OK)}" if thinks and in_tags else OK)


def _format(body):
    return body.get("response_format", {}).get("type")


def _says_json(body):
    return _format(body) != "json_object" or "json" in json.dumps(body["messages"]).lower()


def openai(efforts=()):
    """A reasoning model takes these `efforts`."""

    async def handle(request):
        body = await request.json()
        known = _STANDARD | {"max_completion_tokens"} | ({"reasoning_effort"} if efforts else set())
        if unknown := body.keys() - known:
            return refusal(f"Unknown parameter: '{min(unknown)}'.", min(unknown))
        effort = body.get("reasoning_effort")
        if efforts and "max_tokens" in body:
            return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "max_tokens")
        if efforts and effort != "none" and body.get("temperature", 1) != 1:
            return refusal("Unsupported value: 'temperature' does not support 0 with this model.", "temperature")
        if effort not in (None, *efforts):
            return refusal(f"Unsupported value: 'reasoning_effort' does not support '{effort}'.", "reasoning_effort")
        limit = body.get("max_completion_tokens") or body.get("max_tokens")
        return _answer(limit, thinks=bool(efforts) and effort != "none")

    return handle


async def deepseek(request):
    body = await request.json()
    if _format(body) == "json_schema":
        return refusal("This response_format type is unavailable now")
    if not _says_json(body):
        return refusal("Prompt must contain the word 'json' in some form")
    is_off = body.get("thinking") == {"type": "disabled"} and body["model"] != "deepseek-reasoner"
    return _answer(body.get("max_tokens"), thinks=not is_off)


async def qwen(request):
    body = await request.json()
    always = "thinking" in body["model"]
    if always and body.get("enable_thinking") is False:
        return refusal("The value of the enable_thinking parameter is restricted to True.")
    if always and _format(body):
        return refusal("Json mode response is not supported when enable_thinking is true")
    if not always and body.get("enable_thinking") is not False:
        return refusal("parameter.enable_thinking must be set to false for non-streaming calls")
    if not _says_json(body):
        return refusal("'messages' must contain the word 'json' in some form")
    return _answer(body.get("max_tokens"), thinks=always)


async def ollama(request):
    body = await request.json()
    return _answer(body.get("max_tokens"), thinks=body.get("reasoning_effort") != "none")


async def vllm(request):
    """An older one, started without a parser of thoughts."""
    body = await request.json()
    if body.get("reasoning_effort") not in (None, "low", "medium", "high"):
        return refusal("{'loc': ('body', 'reasoning_effort'), 'msg': \"Input should be 'low', 'medium' or 'high'\"}")
    is_off = body.get("chat_template_kwargs") == {"enable_thinking": False} and "qwen3" in body["model"].lower()
    return _answer(body.get("max_tokens"), thinks=not is_off, in_tags=True)


async def gateway(request):
    """It takes nothing but the standard parameters, and does not say so."""
    body = await request.json()
    return refusal("Bad request") if body.keys() - _STANDARD else _answer(body["max_tokens"], thinks=False)
