"""The server keeps its directory in step with the platforms."""

from tests.support.office import NOW
from tests.support.stories import PATIENCE, claim_awaiting, say_until_taken, until


async def start_syncing(stage):
    stage.env["ERRAND_PEOPLE_SYNC__EVERY"] = "2s"
    await stage.start(NOW)


async def test_leaver_is_refused_and_a_newcomer_is_served_without_a_restart(stage, starter):
    starter.without_reports()
    await start_syncing(stage)
    stage.people["new"] = stage.wecom.add_user("p1", "Person 1", leader="demo-mei")
    await until(lambda: "People sync: add p1." in stage.log.read_text())
    stage.wecom.user("demo-mei").profile.status = 5
    await until(lambda: "People sync: leave mei." in stage.log.read_text())
    await say_until_taken(stage.people["mei"], "报销打车费86元")
    await until(lambda: "Refused the wecom account 'demo-mei'" in stage.log.read_text())
    assert "Person 1" in (await claim_awaiting(stage, "new", "报销打车费86元", "oliver")).text
    assert "demo-mei,,Company/Sales,,ou_demo_mei,left" in starter.read("people.csv")


async def test_failure_and_stop_change_nothing_and_operators_hear_of_a_stop_once(stage, starter):
    starter.without_reports()
    before = starter.read("people.csv")
    for account in ("demo-mei", "demo-hua", "demo-wei"):
        stage.wecom.user(account).profile.status = 5
    stage.wecom.ip_is_trusted = False
    await start_syncing(stage)
    await until(lambda: "The people sync failed" in stage.log.read_text())
    stage.wecom.ip_is_trusted = True
    alert = await stage.people["sam"].next_message(timeout=PATIENCE)
    assert "3 of 9 people would be marked left: mei, wei, hua." in alert.text
    await until(lambda: stage.log.read_text().count("The people sync stopped") >= 3)
    assert (len(stage.people["sam"].messages), starter.read("people.csv")) == (1, before)
    assert await stage.stop() == 0
