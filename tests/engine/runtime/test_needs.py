"""Tasks that say what they need, and questions that no workflow covers."""

import json

import pytest

from tests.support.language_model import assisted
from tests.support.office import open_office

ASK = "run the warehouse errand"
TOOLS = {
    "stock": ("Current stock level of a product in the warehouse", "read", "[stock]"),
    "weather": ("Weather forecast for a city", "read", "[]"),
    "order_a": ("Places a purchase order with supplier A", "write", "[order]"),
    "order_b": ("Places a purchase order with supplier B", "write", "[order]"),
}


@pytest.fixture
def workflow(starter, backend):
    for name, (description, effect, tags) in TOOLS.items():
        starter.http_tool(name, f"{backend.url}/{name}", effect, tags=tags)
        starter.edit(f"tools/{name}.yaml", "A test's tool", description)

    def written(tasks):
        examples = f"[{ASK}, do the warehouse errand, warehouse errand please]"
        starter.write("workflows/job.yaml", f"name: job\ntitle: Job\nexamples: {examples}\ntasks: {{{tasks}}}")
        return starter

    return written


async def routed(office):
    (run,) = await office.runs()
    return [record.detail for _, record in await office.chat.dry_run.store.audit.of_run(run) if record.kind == "routed"]


@pytest.mark.parametrize(
    ("task", "decided_by"),
    [("needs: anything, tags: stock, routing: rules", "tag"), ("needs: stock level of a product", "weights")],
)
async def test_tool_is_found_and_the_trace_and_the_lessons_say_how(workflow, backend, task, decided_by):
    async with open_office(workflow(f"look: {{{task}}}")) as office:
        assert "Job: done" in (await office.say("tom", ASK)).text("tom")
        (trace,), (lesson,) = await routed(office), await office.chat.dry_run.store.lessons.recent()
        assert await office.activity("routed", "routed_well", "hops") == [1, 1, 1]
    assert [one.path for one in backend.received] == ["/stock"]
    assert (trace["decided_by"], trace["candidates"][0].startswith("stock ")) == (decided_by, True)
    assert (lesson.chosen.tool, lesson.succeeded) == ("stock", True)


@pytest.mark.parametrize("unfit", ["scopes: [secret]", "risk: high", "input: {required: [sku]}"])
async def test_tool_that_is_not_permitted_or_does_not_fit_is_never_called(workflow, backend, unfit):
    files = workflow("look: {needs: stock level of a product, tags: stock}")
    files.edit("tools/stock.yaml", "kind:", f"{unfit}\nkind:")
    async with open_office(files) as office:
        assert "Job: done" not in (await office.say("tom", ASK)).text("tom")
    assert backend.received == []


async def test_person_chooses_and_pinned_needs_no_choice(workflow, backend):
    tasks = "one: {needs: stock level, routing: person},"
    tasks += " two: {needs: stock level, tool: weather, routing: pinned, after: one}"
    async with open_office(workflow(tasks)) as office:
        card = (await office.say("tom", ASK)).cards("clarification")["tom"]
        assert (card.card.actions[0].id, backend.received) == ("choose:stock", [])
        assert "Job: done" in (await office.click("tom", "choose:stock")).text("tom")
    assert [one.path for one in backend.received] == ["/stock", "/weather"]


async def test_write_tool_is_fixed_before_the_confirmation_and_the_approval(workflow, backend):
    tasks = "ok: {approver: manager}, buy: {needs: place an order, tags: order, writes: true, routing: rules}"
    async with open_office(workflow(tasks)) as office:
        assert "Which system" in (await office.say("tom", ASK)).cards("clarification")["tom"].text
        await office.click("tom", "choose:order_b")
        assert "order_b" in (await office.click("tom", "confirm")).cards("approval")["jun"].text
        assert ((await office.runs())[0].plan.task("buy").required_tools, backend.received) == (["order_b"], [])
        await office.click("jun", "approve")
        assert [(one["tool"], one["decided_by"]) for one in await routed(office)] == [("order_b", "person")]
    assert [one.path for one in backend.received] == ["/order_b"]


def steps(*calls):
    return {"steps": [{"tool": tool, "args": json.dumps(args)} for tool, args in calls]}


async def test_model_may_propose_reads_which_are_confirmed_and_answered_from_the_tools(workflow, backend, monkeypatch):
    backend.script("/stock", [{"city": "Leeds", "level": 3}])
    backend.script("/weather", {"sky": "grey"})
    proposed = steps(("stock", {"sku": "{{ 7 * 7 }}"}), ("weather", {"city": "$1.0.city"}))
    async with assisted(workflow("one: {tool: stock}"), monkeypatch, proposed) as (office, model):
        told = (await office.submit("tom", "What is the sky like where the fans are kept?")).text("tom")
        offered = model.asked[0].fields["steps"]["items"]["properties"]["tool"]["enum"]
    assert "sky: grey" in told
    assert [one.query for one in backend.received] == [[("sku", "{{ 7 * 7 }}")], [("city", "Leeds")]]
    assert sorted(offered) == ["sales_by_day", "sales_targets", "stock", "weather"]


@pytest.mark.parametrize(
    "proposed",
    [
        steps(("order_a", {})),
        steps(("stock", {}), ("payee_status", {"person": "mei"})),
        steps(("sales_by_day", {})),
        steps(("stock", {"sku": "$1.id"})),
        steps(("stock", {"file": {"name": "x", "file_ref": "y"}})),
        steps(*[("stock", {})] * 6),
        {"steps": "stock"},
        {"steps": [{"tool": "stock", "args": "["}]},
    ],
)
async def test_proposal_that_writes_oversteps_or_is_malformed_is_dropped_whole(
    workflow, backend, monkeypatch, proposed
):
    async with assisted(workflow("one: {tool: stock}"), monkeypatch, proposed) as (office, model):
        assert "I do not know" in (await office.say("tom", "Who has the most umbrellas?")).text("tom")
        assert (len(model.asked), await office.runs(), backend.received) == (1, [], [])
