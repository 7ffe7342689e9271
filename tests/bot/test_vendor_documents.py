"""Importing documents as vendors really write them, and calling systems that do not keep to them."""

import json
from decimal import Decimal

import pytest

from bot.cli.commands.tools_import import import_tools
from bot.cli.output import CommandFailed, WrongUsage
from config.problems import WorkspaceError
from config.workspace import read_workspace
from tests.support.calling import calling
from tests.support.http_system import open_system, spec_of
from tests.support.openapi import carrying, document_of, linked_records, ref

SCOPES = ["hr_api.read", "hr_api.write"]
BALANCE = {
    "type": "object",
    "required": ["days", "kind"],
    "additionalProperties": False,
    "properties": {
        "days": {"type": "number"},
        "kind": {"type": "string", "enum": ["annual"]},
        "since": {"type": "string", "format": "date", "pattern": "^[0-9-]{10}$"},
        "error": {"type": "object"},
        "data": {"allOf": [{"type": "object"}, {"type": "array"}]},
    },
}


@pytest.fixture
async def system():
    async with open_system() as opened:
        yield opened


@pytest.fixture
def imported(starter, tmp_path, capsys):
    def importing(document, **options):
        (tmp_path / "api.json").write_text(json.dumps(document))
        import_tools(starter.root, tmp_path / "api.json", url=None, force=False, as_json=True, **options)
        return json.loads(capsys.readouterr().out)

    return importing


def balances(url, name="balance", title="Hr"):
    replies = {"responses": {"200": carrying(BALANCE)}}
    operations = {"get": {"operationId": name} | replies, "post": {"operationId": f"set_{name}"} | replies}
    return document_of({"/x": operations}, url=url, title=title)


async def test_reply_that_departs_from_its_document_is_passed_on_as_it_came(starter, system, imported):
    imported(balances(system.url))
    departures = [{"error": None}, {"kind": None}, {"kind": "unpaid"}, {"new": 1}, {"since": "/Date(1)/"}]
    departures += [{"days": "12"}, {"data": [{"id": 1}]}]
    async with calling(starter) as call:
        for reply in ({"days": 12} | departure for departure in departures):
            system.answers["/x"] = lambda _, reply=reply: reply
            assert [(await call(tool, SCOPES)).data for tool in ("balance", "set_balance")] == [reply, reply]


async def test_reply_that_is_something_else_fails_a_read_but_casts_no_doubt_on_a_write(starter, system, imported):
    imported(balances(system.url))
    async with calling(starter) as call:
        for reply in ({}, {"welcome": "Please log in"}, "OK"):
            system.answers["/x"] = lambda _, reply=reply: reply
            codes = [(await call(tool, SCOPES)).error_code for tool in ("balance", "set_balance")]
            assert codes == ["bad_reply", None]
        system.answers["/x"] = lambda _: {"errcode": 40001}
        assert (await call("set_balance", SCOPES)).error_code == "error_in_reply"


async def test_strict_output_takes_a_null_for_a_field_left_out_and_nothing_else(starter, system):
    rows = {"type": "array", "items": {"properties": {"to": {"type": "string"}, "note": {"type": ["string", "null"]}}}}
    output = BALANCE | {"properties": BALANCE["properties"] | {"rows": rows}}
    starter.http_tool("balance", f"{system.url}/x", output=json.dumps(output))
    good = {"days": 12, "kind": "annual"}
    async with calling(starter) as call:
        system.answers["/x"] = lambda _: good | {"error": None, "rows": [{"to": None, "note": None}]}
        assert (await call("balance")).data == good | {"rows": [{"note": None}]}
        for departure in ({"days": None}, {"days": "12"}, {"kind": "unpaid"}, {"new": 1}):
            system.answers["/x"] = lambda _, departure=departure: good | departure
            assert (await call("balance")).error_code == "bad_reply"


@pytest.mark.parametrize(
    "body",
    [
        {
            "content": {
                "application/x-www-form-urlencoded": {"schema": {"properties": {}, "additionalProperties": False}}
            }
        },
        {"required": True} | carrying(ref("Nothing")),
        carrying({"properties": {"filter": {"type": "string"}}}),
        {"content": {"multipart/form-data": {}}},
    ],
)
async def test_get_is_imported_without_a_body_that_it_does_not_need(starter, system, imported, body):
    paths = {"/payouts/{id}": {"get": {"operationId": "payout", "requestBody": body}}}
    imported(document_of(paths, {"Nothing": {"type": "object"}}, url=system.url))
    async with calling(starter) as call:
        assert (await call("payout", SCOPES, id="po_1")).status == "success"
    assert [(heard.method, heard.target, heard.body) for heard in system.heard] == [("GET", "/payouts/po_1", b"")]


def test_get_that_needs_a_body_is_skipped(imported):
    body = {"required": True} | carrying({"properties": {"query": {"type": "string"}}})
    with pytest.raises(CommandFailed):
        imported(document_of({"/search": {"get": {"requestBody": body}}}))


async def test_imported_tool_is_closed_to_all_but_those_given_its_scope(starter, system, imported):
    assert imported(balances(system.url))["scopes"] == SCOPES
    async with calling(starter) as call:
        refused = [await call("balance"), await call("set_balance", ["hr_api.read"])]
    assert ([result.error_code for result in refused], system.heard) == (["forbidden"] * 2, [])


def test_document_cannot_take_a_scope_that_was_granted_for_another_system(imported):
    def scope(name, host, title, **options):
        return imported(balances(f"https://{host}.example.com", name, title), **options)["scopes"][0]

    assert scope("first", "a", "Sales") == scope("second", "a", "Sales API") == "sales_api.read"
    assert scope("third", "b", "Sales") == "sales_api_2.read"
    assert scope("fourth", "c", "人事") == "人事_api.read"
    assert scope("fifth", "d", "Sales", scopes=["crm"]) == "crm"


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ({"tags": ["group 1"]}, ["get_r1", "add_r1", "get_r4", "add_r4"]),
        ({"names": ["add_r2", "GET_R0"]}, ["get_r0", "add_r2"]),
        ({"names": ["*_r3"], "tags": ["Group 2"]}, ["get_r2", "add_r2", "get_r3", "add_r3"]),
    ],
)
def test_operations_are_chosen_by_tag_or_name(imported, choice, names):
    assert imported(linked_records(5, writes=True), **choice)["written"] == [f"tools/{name}.yaml" for name in names]


def test_misspelt_choice_imports_nothing(starter, imported):
    with pytest.raises(WrongUsage, match="Did you mean `Group 1`"):
        imported(linked_records(2), tags=["Group 0", "Gruop 1"])
    assert "get_r0" not in read_workspace(starter.root).definitions.tools


async def test_shared_schemas_are_not_copied_into_every_tool_and_deep_arguments_still_arrive(starter, system, tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(linked_records(16, writes=True, url=system.url)))
    done = starter.errand("tools", "import", str(tmp_path / "api.json"), "--json")
    assert "10 of 32" in done.stderr
    assert max(len(starter.read(file)) for file in json.loads(done.stdout)["written"]) < 10_000
    deep = {"link2": {"link3": {"f0": "a", "lines": [{"price": Decimal("9.95")}]}}}
    async with calling(starter) as call:
        assert (await call("add_r0", ["big_api.write"], link1=deep)).status == "success"
        assert (await call("add_r0", ["big_api.write"], f0=1)).error_code == "bad_arguments"
    assert system.heard[0].body == b'{"link1":{"link2":{"link3":{"f0":"a","lines":[{"price":9.95}]}}}}'


@pytest.mark.parametrize(
    ("schema", "place"),
    [
        ("{properties: {a: {items: {type: text}}}}", "properties.a.items.type"),
        ("{anyOf: [{type: string}, {enum: a}]}", "anyOf.1.enum"),
        ("{$defs: {a: {not: {pattern: '('}}}}", "$defs.a.not.pattern"),
        ("{properties: {a: string}}", "properties.a"),
    ],
)
def test_mistake_deep_in_a_schema_is_named_by_its_place(schema, place):
    with pytest.raises(WorkspaceError) as caught:
        spec_of(f"input: {schema}")
    assert f"Mend `{place}`" in str(caught.value)
