"""An operator holds writes back, and lets them go on."""

from tests.stories.test_protected_data import command
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken


async def test_paused_claim_is_approved_and_is_paid_once_neither_its_workflow_nor_all_are_paused(stage, starter):
    assert "expense" in await command(stage, "pause", "expnese", code=2)
    assert await command(stage, "pause", "expense") == "Paused: the writes of expense.\n"
    await stage.start()
    await click_until_taken(stage.people["oliver"], await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"))
    await stage.people["mei"].next_message("已暂停", PATIENCE)
    assert await command(stage, "pause") == "Paused: all writes, the writes of expense.\n"
    assert "expense" in await command(stage, "resume", "expnese", code=2)
    lifted = await command(stage, "resume", "expense")
    assert lifted == "Lifted the pause on the writes of expense.\nPaused: all writes.\n"

    await stage.stop()
    await stage.start()
    await click_until_taken(stage.people["jun"], await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun"))
    await stage.people["tom"].next_message("paused", PATIENCE)
    assert starter.payments == []

    await command(stage, "pause", "leave")
    assert await command(stage, "resume") == "Lifted the pause on all writes.\nPaused: the writes of leave.\n"
    await stage.people["mei"].next_message("已付款", PATIENCE)
    await stage.people["tom"].next_message("has been paid", PATIENCE)
    assert sorted(starter.payments) == [("mei", 86, "CNY"), ("tom", 18, "GBP")]
