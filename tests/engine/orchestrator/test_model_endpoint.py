import pytest

from engine.orchestrator.llm.language_model import LanguageModel
from engine.runtime.clocks import SystemClock
from tests.support.language_model import API_KEY, ScriptedModel, endless


@pytest.fixture
async def server():
    async with ScriptedModel() as scripted:
        yield scripted


async def problem_with(settings):
    model = LanguageModel(settings, SystemClock())
    problem = await model.check()
    await model.close()
    return problem


@pytest.mark.parametrize("key", [API_KEY, ""])
async def test_only_errands_settings_say_where_a_call_goes_and_what_it_carries(server, monkeypatch, key):
    async with ScriptedModel() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Team: ambient")
        assert await problem_with(server.settings(api_key=key)) is None
    [asked] = server.asked
    assert (other.asked, "ambient" in str(asked.headers)) == ([], False)
    assert asked.headers.get("Authorization") == (f"Bearer {key}" if key else None)


async def test_reply_without_an_end_is_cut_off(server):
    server.script(endless)
    assert "far too long" in await problem_with(server.settings(timeout="1h"))


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999/v1", "http://127.0.0.999/v1"])
async def test_impossible_address_is_named_as_the_problem(server, url):
    assert "ERRAND_LLM__URL" in await problem_with(server.settings(url=url))
