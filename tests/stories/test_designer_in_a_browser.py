"""Two owners change what they own in a real browser, and open no file."""

import os
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.browser import PATIENCE_MILLISECONDS, chromium
from tests.support.console import link_of
from tests.support.designer import card_about
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command, confirmation_for

pytestmark = pytest.mark.service
expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture
async def page_of(stage):
    complaints = []
    async with chromium() as browser:

        async def opened(person):
            page = await (await browser.new_context(viewport={"width": 1360, "height": 860})).new_page()
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
            await page.goto(f"{stage.address}/console{await link_of(stage, person)}")
            await page.locator("main button").click()
            await press(page, "English")
            await follow(page, "Designer")
            return page

        yield opened
    assert not complaints


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).locator("visible=true").last.click()


async def follow(page, name):
    await page.get_by_role("link", name=name, exact=isinstance(name, str)).locator("visible=true").first.click()


async def tab(page, name):
    await page.locator(".tabs").get_by_role("link", name=name).click()


async def name_it(page, control, english, chinese):
    await page.locator(f'[name="{control}.en"]').fill(english)
    await page.locator(f'[name="{control}.zh"]').fill(chinese)


async def picture(page, name):
    """For the docs, and for looking at the pages."""
    if folder := os.environ.get("PICTURES"):
        await expect(page.locator("aside:not(:has(.talk))")).to_have_count(0)
        await page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


async def approved(stage, approver, requester, words):
    await click_until_taken(stage.people[approver], card := await card_about(stage.people[approver], words))
    await stage.people[requester].next_message("变更已生效", PATIENCE)
    return card


async def test_finance_moves_a_threshold_sees_the_replay_and_the_next_claim_follows_it(stage, starter, page_of):
    await stage.start()
    for text in ("Claim £400 for a hotel", "Claim £350 for a flight", "Claim £20 for a taxi"):
        await claim_awaiting(stage, "tom", text, "jun")
    rules, page = starter.read("rules/expense.ttl"), await page_of("wei")
    await picture(page, "home")
    await follow(page, "Expense claim")
    await tab(page, "Rules")
    await picture(page, "rules")
    await follow(page, re.compile("^A claim above 5,000"))
    await page.get_by_label("The value").first.fill("3,000")
    await picture(page, "rule")
    await press(page, "Save")
    await follow(page, "Review and publish")
    await expect(page.get_by_text("Expense claim: 2 of 3 would now need finance")).to_be_visible()
    await expect(page.get_by_text("“Amount” is above 5,000 CNY → “Amount” is above 3,000 CNY")).to_be_visible()
    await expect(page.get_by_role("button", name="Send for approval")).to_be_disabled()
    await picture(page, "publish")
    while await page.get_by_role("button", name="Expect what happens now").count():
        await page.get_by_label("What it now shows").last.fill("Finance is asked above 3,000 CNY")
        await press(page, "Expect what happens now")
        await expect(page.get_by_role("heading", name="What changes")).to_be_visible()
    await press(page, "Send for approval")
    await expect(page.get_by_text("Waiting for approval", exact=True)).to_be_visible()
    assert starter.read("rules/expense.ttl") == rules

    card = await approved(stage, "priya", "wei", "Change to “Expense claim”")
    assert "2 of 3 would now need finance" in card.text
    assert starter.read("rules/expense.ttl") == re.sub(r" 5000 \]", " 3000 ]", rules)
    await stage.people["mei"].says("报销酒店4000元")
    assert "财务审批" in (await confirmation_for(stage.people["mei"])).text
    assert "0 failed" in await command(stage, "test", "expense")

    await page.reload()
    await picture(page, "change")
    await press(page, "Go back to the version before")
    await expect(page.get_by_text("The version before that change is live again.")).to_be_visible()
    assert starter.read("rules/expense.ttl") == rules
    await stage.people["priya"].next_message("took back the last change", PATIENCE)


async def test_hr_builds_a_workflow_tries_it_and_an_employee_uses_it(stage, starter, page_of):
    await stage.start()
    page = await page_of("hua")
    await follow(page, "A new workflow")
    await name_it(page, "title", "Training", "培训申请")
    phrases = [
        "I want to take a training course",
        "Sign me up for a course",
        "Enrol me in training",
        "我想报名参加培训",
        "申请参加培训课程",
    ]
    await page.get_by_label("How people ask for it").fill("\n".join(phrases))
    await picture(page, "new")
    await press(page, "Add")

    await follow(page, "List")
    await name_it(page, "label", "Courses", "课程")
    await name_it(page, "columns.0", "Course", "课程名称")
    await name_it(page, "columns.1", "Fee", "费用")
    await page.get_by_label("Kind of column 2").select_option(label="Money")
    await picture(page, "list")
    await press(page, "Add")
    await follow(page, "Money")
    await name_it(page, "label", "Total", "合计")
    await page.get_by_label("Work it out as").fill("sum(courses.fees)")
    await press(page, "Add")
    await expect(page.locator('[data-control="computed"] .error')).to_contain_text("fees")
    await page.get_by_label("Work it out as").fill("sum(courses.fee)")
    await press(page, "Add")
    await picture(page, "form")

    await tab(page, "Flow")
    await follow(page, "Add a step between “Manager's approval” and “Done”")
    await name_it(page, "title", "Finance's approval", "财务审批")
    await page.locator('[data-control="approver"]').get_by_label("the role “finance”").check()
    await page.get_by_label("What is tested").select_option(label="“Total”")
    await page.get_by_label("The value").first.fill("2000")
    await picture(page, "step")
    await press(page, "Add")
    await follow(page, "Add a step between “Finance's approval” and “Done”")
    await follow(page, "Make it a person's task")
    await name_it(page, "title", "Book the places", "报名")
    await page.get_by_label("the role “hr”").check()
    await press(page, "Add")
    await follow(page, "Text")
    await name_it(page, "label", "Booking number", "报名号")
    await press(page, "Add")
    await tab(page, "Flow")

    chat = page.get_by_role("complementary", name="Try it")
    await chat.get_by_label("As", exact=True).fill("Tom Price")
    await chat.get_by_label("Message").fill("Sign me up for a course: First aid £90")
    await press(chat, "Send")
    await press(chat, "Confirm")
    await picture(page, "flow")
    await press(chat, "同意")
    await chat.get_by_label("报名号").fill("B-1")
    await press(chat, "完成")
    await expect(chat.get_by_text("Training: done")).to_be_visible()
    await press(chat, "Save as a scenario")
    await expect(chat.get_by_text("in your draft as a scenario")).to_be_visible()
    assert not [card for card in stage.people["jun"].messages if card.buttons]

    await follow(page, "Review and publish")
    await press(page, "Send for approval")
    await approved(stage, "grace", "hua", "Change to “Training”")
    assert "in order" in await command(stage, "check")
    assert "1 passed" in await command(stage, "test", "training")

    await click_until_taken(
        stage.people["jun"],
        await claim_awaiting(stage, "tom", "I'd like to take a training course: Kubernetes £400, Excel £50", "jun"),
    )
    await click_until_taken(stage.people["priya"], await card_about(stage.people["priya"], "£450.00"))
    assert "Kubernetes" in (await card_about(stage.people["hua"], "报名")).text or await stage.people[
        "hua"
    ].next_message("Kubernetes")
