"""After a write: looking its outcome up, waiting for it to finish, and undoing it."""

import pytest
from aiohttp import web

from tests.support.office import open_office
from tests.support.paying import paying

LOOKUP = "{tool: find, args: {key: '{{ idempotency_key }}'}, found: result.id}"
PENDING = (
    "{poll: {tool: find, args: {id: '{{ result.id }}'}}, every: 1h, give_up_after: 3d,"
    " done: result.state == 'paid', failed: result.state == 'bounced'}"
)
HIRE = "帮新员工王磊办入职，设计师，3月29日到岗"


def accepted():
    return web.json_response({"id": 7}, status=202)


@pytest.fixture(autouse=True)
def _find(starter, backend):
    starter.http_tool("find", f"{backend.url}/find")


@pytest.mark.parametrize(("found", "payments"), [({"id": 7}, 1), ({"id": None}, 2)])
async def test_lost_answer_is_looked_up_and_the_write_repeated_only_if_it_was_not_made(
    starter, backend, found, payments
):
    backend.script("/find", found)
    async with paying(starter, backend, "write", "drop", lookup=LOOKUP) as (office, _):
        assert (await office.wait("59s"), backend.calls("/find")) == ([], [])
        assert "has been paid" in (await office.wait("4s")).text("tom")
    assert len(backend.calls("/pay")) == payments
    assert backend.calls("/find")[0].query == [("key", backend.received[0].headers["Idempotency-Key"])]


@pytest.mark.parametrize("answer", [500, 404, {}])
async def test_look_up_that_cannot_say_leaves_it_to_a_person(starter, backend, answer):
    backend.script("/find", *[answer] * 9)
    async with paying(starter, backend, "write", "drop", lookup=LOOKUP) as (office, _):
        assert "It is not known" in (await office.wait("1h")).cards("escalation")["sam"].text
    assert len(backend.calls("/pay")) == 1


async def test_accepted_payment_is_submitted_and_never_paid_until_a_poll_says_done(starter, backend):
    backend.script("/find", {"state": "queued"}, 500, {}, {"state": "paid"})
    async with paying(starter, backend, "write", accepted(), pending=PENDING) as (office, heard):
        told = [post.message.text for post in (*heard, *await office.wait("3h")) if post.to == "tom"]
        assert "“Payment” is submitted, and not finished yet" in told[-1]
        assert "paid" not in str(told)
        assert "has been paid" in (await office.wait("1h")).text("tom")
    assert [one.query for one in backend.calls("/find")] == [[("id", "7")]] * 4
    assert len(backend.calls("/pay")) == 1


async def test_accepted_inside_a_200_that_later_bounces_fails_the_run(starter, backend):
    backend.script("/find", {"state": "bounced"})
    pending = PENDING.replace("every:", "when: result.state == 'queued', every:")
    async with paying(starter, backend, "write", {"id": 7, "state": "queued"}, pending=pending) as (office, _):
        assert "Expense claim: failed" in (await office.wait("1h")).text("tom")


async def test_write_that_never_finishes_goes_to_its_owner(starter, backend):
    async with paying(starter, backend, "write", accepted(), pending=PENDING) as (office, _):
        assert (await office.wait("71h")).cards("escalation") == {}
        assert "has not said in time" in (await office.wait("1h")).cards("escalation")["sam"].text
        assert "has been paid" in (await office.click("sam", "went_through")).text("tom")


@pytest.mark.parametrize(("more", "is_paid"), [({}, False), ({"pending": "false"}, True)])
async def test_202_is_not_done_unless_the_tool_says_so(starter, backend, more, is_paid):
    async with paying(starter, backend, "write", accepted(), **more) as (_, heard):
        assert ("has been paid" in heard.text("tom"), "sam" in heard.cards("escalation")) == (is_paid, not is_paid)


async def test_starters_account_is_undone_when_a_later_step_fails_and_not_for_the_welcome_letter(office, starter):
    refuse = "CREATE TRIGGER no_{0} BEFORE INSERT ON {0} BEGIN SELECT RAISE(ABORT, 'no'); END"
    starter.sql(refuse.format("welcome_letters"))
    assert "部分完成" in (await office.submit("hua", HIRE)).text("hua")
    starter.sql(refuse.format("hr_cases"))
    told = (await office.submit("hua", HIRE.replace("王磊", "李雷"))).text("hua")
    assert "未能完成" in told
    assert "已撤销：开通账号" in told
    assert starter.sql("SELECT name FROM accounts") == [("王磊",)]


@pytest.fixture
def trip(starter, backend):
    for step in ("flight", "hotel"):
        undo = f"{{tool: cancel_{step}, args: {{booking: '{{{{ result.id }}}}', who: '{{{{ args.who }}}}'}}}}"
        starter.http_tool(step, f"{backend.url}/{step}", "write", undo=undo)
        starter.http_tool(f"cancel_{step}", f"{backend.url}/cancel_{step}", "write")
        backend.script(f"/{step}", {"id": step[0]})
    starter.http_tool("car", f"{backend.url}/car", "write")
    backend.script("/car", 422)
    starter.replace_workflow(
        "trip",
        """
        name: trip
        title: Trip
        examples: [arrange a business trip, organise my travel, plan the trip]
        tasks:
          flight: {tool: flight, args: {who: "{{ requester.id }}"}}
          hotel: {tool: hotel, after: flight, args: {who: "{{ requester.id }}"}}
          car: {tool: car, after: hotel, on_failure: block}
        """,
    )
    return starter


async def test_finished_writes_are_undone_last_first_each_under_its_own_key(trip, backend):
    async with open_office(trip) as office:
        told = (await office.submit("tom", "arrange a business trip")).text("tom")
    assert [(one.path, one.body) for one in backend.received[3:]] == [
        ("/cancel_hotel", {"booking": "h", "who": "tom"}),
        ("/cancel_flight", {"booking": "f", "who": "tom"}),
    ]
    assert len({one.headers["Idempotency-Key"] for one in backend.received}) == 5
    assert "Undone: Flight.\nUndone: Hotel." in told


async def test_rejection_after_a_write_undoes_it(trip, backend):
    trip.edit("workflows/trip.yaml", "tool: car,", "approver: manager,")
    async with open_office(trip) as office:
        await office.submit("tom", "arrange a business trip")
        assert "Undone: Hotel" in (await office.click("jun", "reject")).text("tom")


async def test_failed_notification_undoes_nothing_even_if_it_blocks(trip, backend):
    trip.http_tool("car", f"{backend.url}/car", "write", notifies="true")
    async with open_office(trip) as office:
        assert "Already done: Hotel" in (await office.submit("tom", "arrange a business trip")).text("tom")
    assert len(backend.received) == 3


@pytest.mark.parametrize(
    ("action", "note"),
    [("retry", "Undone: Hotel"), ("went_through", "Undone: Hotel"), ("abort", "could not be undone: Hotel")],
)
async def test_failed_undo_is_escalated_and_the_rest_follow_it(trip, backend, action, note):
    backend.script("/cancel_hotel", 409)
    async with open_office(trip) as office:
        assert (
            "Undoing “Hotel”" in (await office.submit("tom", "arrange a business trip")).cards("escalation")["sam"].text
        )
        await office.wait("1h")
        assert backend.calls("/cancel_flight") == []
        told = (await office.click("sam", action)).text("tom")
    assert note in told
    assert "Undone: Flight" in told


@pytest.mark.parametrize(
    ("state", "ending"), [("processing", "is submitted"), ("bounced", "failed"), ("paid", "been paid")]
)
async def test_reply_of_any_status_is_judged_by_what_it_says(starter, backend, state, ending):
    async with paying(starter, backend, "write", {"id": 7, "state": state}, pending=PENDING) as (_, heard):
        assert ending in heard.text("tom")


async def test_polls_that_keep_failing_are_reported_once(starter, backend):
    backend.script("/find", *[401] * 9)
    async with paying(starter, backend, "write", accepted(), pending=PENDING) as (office, _):
        assert (await office.wait("6h")).text("sam").count("keeps failing: HTTP 401") == 1


async def test_look_up_never_believes_a_backup(starter, backend):
    starter.http_tool("find", f"{backend.url}/find", fallback="replica")
    starter.http_tool("replica", f"{backend.url}/replica")
    backend.script("/find", *[500] * 9)
    async with paying(starter, backend, "write", 500, lookup=LOOKUP) as (office, _):
        assert "could not say" in (await office.wait("1h")).cards("escalation")["sam"].text
    assert (len(backend.calls("/pay")), backend.calls("/replica")) == (1, [])


async def test_write_that_its_own_check_refuses_is_undone(trip, backend):
    trip.edit("workflows/trip.yaml", "{tool: hotel,", "{tool: hotel, checks: [{expect: result.id == 1, refuse: No.}],")
    async with open_office(trip) as office:
        assert "Undone: Hotel" in (await office.submit("tom", "arrange a business trip")).text("tom")


async def test_write_in_doubt_is_settled_by_its_owner_though_another_task_has_ended_the_run(trip, backend):
    trip.edit("workflows/trip.yaml", "after: hotel", "after: flight")
    backend.script("/hotel", 500)
    async with open_office(trip) as office:
        assert (
            "failed" not in (await office.submit("tom", "arrange a business trip")).text("tom").partition("held up")[0]
        )
        assert "Undone: Flight" in (await office.click("sam", "retry")).text("tom")
    assert len(backend.calls("/hotel")) == 1
