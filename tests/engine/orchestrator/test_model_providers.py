import pytest

from config.language_model import LanguageModelSettings
from engine.orchestrator.llm.dialects import Dialect
from engine.orchestrator.llm.language_model import LanguageModel
from engine.runtime.clocks import SystemClock
from tests.support.language_model import ScriptedModel
from tests.support.model_providers import OK, deepseek, gateway, ollama, openai, qwen, refusal, vllm

EFFORTS = ("low", "medium", "high")
pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")


async def checked(*answers, times=1, **settings):
    """The last check's problem, what an operator is told otherwise, and the bodies of the calls."""
    async with ScriptedModel() as server:
        server.script(*answers)
        model = LanguageModel(server.settings(timeout="1m", **settings), SystemClock())
        problems = [await model.check() for _ in range(times)]
        await model.close()
    return problems[-1], model.dialect.described(), [one.body for one in server.asked]


@pytest.mark.parametrize(
    ("endpoint", "model", "provider", "wasted_calls"),
    [
        (openai(), "gpt-4o-mini", None, 0),
        (openai(), "gpt-4.1", "openai", 0),
        (openai(EFFORTS), "o4-mini", None, 0),
        (openai(("minimal", *EFFORTS)), "gpt-5-mini", None, 0),
        (openai(("none", *EFFORTS)), "gpt-5.2", None, 0),
        (openai(EFFORTS), "our-deployment", None, 3),
        (deepseek, "deepseek-chat", None, 0),
        (deepseek, "deepseek-reasoner", None, 0),
        (deepseek, "deepseek-v4-flash", None, 0),
        (deepseek, "our-deployment", None, 2),
        (qwen, "qwen-plus", None, 0),
        (qwen, "qwen3-32b", None, 0),
        (qwen, "qwen3-235b-a22b-thinking-2507", "qwen", 3),
        (ollama, "qwen3:8b", None, 0),
        (ollama, "qwen3", None, 0),
        (ollama, "gemma4", "ollama", 0),
        (vllm, "Qwen/Qwen3-8B", "vllm", 0),
        (vllm, "Qwen/Qwen3-8B", None, 1),
        (vllm, "our-deployment", None, 1),
        (gateway, "qwen3-32b", None, 1),
    ],
)
async def test_each_provider_answers_and_what_it_refused_is_not_tried_again(endpoint, model, provider, wasted_calls):
    problem, _, bodies = await checked(*[endpoint] * 9, times=2, model=model, provider=provider)
    assert (problem, len(bodies)) == (None, 2 + wasted_calls)
    assert "enum" in str(bodies[-1]), "the model is shown the schema, in one way or another"


@pytest.mark.parametrize(
    ("url", "model", "provider"),
    [
        ("https://api.openai.com/v1", "gpt-4o", "openai"),
        ("https://api.deepseek.com", "next", "deepseek"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "deepseek-v4-pro", "qwen"),
        ("http://127.0.0.1:11434/v1", "gpt-oss", "ollama"),
        ("http://127.0.0.1:8000/v1", "openchat", "other"),
        ("https://api.openai.com.example/v1", "deepseek-ai/DeepSeek-V3", "other"),
    ],
)
def test_the_address_says_more_than_the_name(url, model, provider):
    assert Dialect.of(LanguageModelSettings(url=url, model=model)).provider == provider


async def test_an_operator_is_told_which_parameter_was_refused():
    _, told, _ = await checked(refusal("hunter2 does not support temperature"), OK)
    assert "refused temperature" in told
    limits = [refusal("hunter2: too large", name) for name in ("max_tokens", "max_completion_tokens")]
    problem, _, bodies = await checked(*limits, OK)
    assert "refused the parameter max_completion_tokens" in problem
    assert ("hunter2" in told + problem, len(bodies)) == (False, 2)


async def test_a_refusal_of_one_message_does_not_switch_thinking_on():
    _, _, bodies = await checked(refusal("Unsuitable content"), refusal("Again"), OK, times=2, model="qwen-plus")
    assert bodies[-1]["enable_thinking"] is False


@pytest.mark.parametrize("said", ['Hmm {"status": "no"}</think>{"status": "ok"}', '```json\n{"status": "ok"}\n```'])
async def test_thoughts_and_fences_are_no_part_of_the_answer(said):
    assert (await checked(said))[0] is None


async def test_what_is_only_thought_is_not_believed():
    assert "not the JSON" in (await checked('<think>{"status": "ok"}</think>'))[0]
