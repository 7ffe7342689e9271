"""People get by without cards, whether WeCom refuses one or their client shows none."""

import asyncio
import re

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.company import load_company
from bot.messengers import messengers_of, open_platforms
from bot.wiring import start_dry_run
from engine.runtime.outbox import text_copies
from tests.support.forked import ForkedStage
from tests.support.office import NOW
from tests.support.stories import until


@pytest.fixture
async def stage(starter, monkeypatch):
    """The engine in this process, so that the wait for a first click can be short."""
    monkeypatch.setattr(text_copies, "FIRST_CLICK_SECONDS", 0.2)
    async with ForkedStage(starter.without_reports().root) as stage:
        for variable, value in stage.env.items():
            monkeypatch.setenv(variable, value)
        company, application = load_company(starter.root), web.Application()
        async with open_platforms(company.workspace.settings) as platforms:

            def messengers(files):
                return messengers_of(company.workspace, platforms, files)

            async with start_dry_run(company, NOW, lambda files: messengers(files).channels) as dry_run:
                for routes in messengers(None).endpoints:
                    application.add_routes(routes(dry_run.running.engine))
                async with TestServer(application) as server:
                    stage.connect(str(server.make_url("")).rstrip("/"))
                    yield stage


async def answers_by_typing(person, button):
    text = (await person.next_message(f"“{button} ")).text
    await person.says(re.search(f"“({button} \\w+)”", text)[1])


async def test_people_in_the_wechat_plug_in_ask_and_approve_by_text(stage, starter):
    mei, tom, jun, oliver = (stage.people[name] for name in ("mei", "tom", "jun", "oliver"))
    for person in (mei, jun):
        stage.wecom.move_to_plug_in(person.id)
    await mei.says("报销打车费86元")
    await answers_by_typing(mei, "确认")
    await mei.next_message("等待 Oliver Reed")
    await oliver.clicks(await oliver.next_card(), "Approve")
    await mei.next_message("已付款")
    await tom.says("claim £20 for a taxi")
    await tom.clicks(await tom.next_card(), "Confirm")
    await answers_by_typing(jun, "同意")
    await jun.next_message("周军已同意")
    await until(lambda: starter.payments == [("mei", 86, "CNY"), ("tom", 20, "GBP")])


async def test_text_stops_with_the_first_click(stage):
    mei = stage.people["mei"]
    await mei.says("报销打车费86元")
    await mei.next_message("“确认 ")
    await mei.clicks(await mei.next_card(), "取消")
    await mei.next_message("未执行任何操作")
    await mei.says("报销餐费30元")
    await mei.next_card()
    await asyncio.gather(*text_copies._WAITING)
    await mei.says("帮助")
    await mei.next_message("我可以办理")
    assert sum("“确认 " in shown.text for shown in mei.messages) == 1
