"""Runs that a restore has put in doubt."""

from engine.state.runs import StoredRun
from engine.state.store import Change
from tests.support.office import NOW, open_office


async def restored_claim(office):
    await office.submit("mei", "报销打车费86元")
    store, (run,) = office.chat.rehearsal.store, await office.runs()
    version = (await store.runs.get(run.id)).version
    await store.commit(Change("person:mei", run.id, StoredRun(run.model_copy(update={"doubted": []}), version)), NOW)


async def test_write_that_either_of_two_systems_may_have_goes_to_a_person(starter, backend):
    starter.http_tool("pay", f"{backend.url}/pay", "idempotent_write", fallback="other_bank")
    starter.http_tool("other_bank", f"{backend.url}/other", "idempotent_write")
    async with open_office(starter) as office:
        await restored_claim(office)
        assert "either of pay / other_bank" in (await office.click("oliver", "approve")).text("sam")
        await office.wait("2h")
        assert "已付款" in (await office.click("sam", "went_through")).text("mei")
        assert backend.received == []


async def test_operators_hear_of_a_request_that_ends_and_may_have_been_paid(office):
    await restored_claim(office)
    assert "“Payment”, which may have been done" in (await office.click("oliver", "reject")).text("sam")
