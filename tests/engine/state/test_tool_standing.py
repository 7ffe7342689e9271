from datetime import timedelta

from engine.contracts.envelope import Passage
from tests.support.office import NOW


async def test_tool_is_not_healed_by_time_but_by_a_call_that_succeeds(store):
    async def standing_after(error_code):
        call = {"tool": "pay", "sender": "", "principal": "", "trace_id": "", "hops": 0, "milliseconds": 9, "size": 0}
        store.calls.note(Passage(at=NOW - timedelta(hours=5), error_code=error_code, **call))
        await store.calls.save()
        return (await store.calls.standing_of("pay", NOW - timedelta(days=1)))[0]

    codes = ["timeout", "timeout", "timeout", "held_back", None]
    assert [await standing_after(code) for code in codes] == ["last_failed", "last_failed", "sick", "sick", "healthy"]
