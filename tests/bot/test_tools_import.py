import json
from decimal import Decimal
from pathlib import Path

import pytest

from bot.cli.commands.tools_import import import_tools
from bot.cli.commands.workspace import check_workspace
from bot.cli.output import CommandFailed, WrongUsage
from config.problems import WorkspaceError
from config.workspace import read_workspace
from engine.executor.schemas import misfit
from tests.support.http_system import open_system

ERP = Path(__file__).with_name("erp.openapi.yaml")


@pytest.fixture
def run(starter, capsys, tmp_path):
    def importing(document=ERP, url=None, force=False):
        if isinstance(document, dict):
            (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "Shop"}} | document))
        file = tmp_path / "api.json" if isinstance(document, dict) else document
        capsys.readouterr()
        import_tools(starter.root, file, url=url, force=force, as_json=True)
        return json.loads(capsys.readouterr().out), read_workspace(starter.root).definitions.tools

    return importing


def posting(schema, schemas=None, **more):
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    operation = {"operationId": "op", "requestBody": body} | more
    return {"paths": {"/x": {"post": operation}}, "components": {"schemas": schemas or {}}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


async def test_imported_tools_pass_the_check_and_can_be_called(starter, run, monkeypatch):
    report, tools = run()
    assert report["written"] == [f"tools/{name}.yaml" for name in ("listOrders", "orders_create", "put_categories")]
    assert report["skipped"] == [
        {"operation": "POST /photos", "reason": "its body is multipart/form-data, not JSON or a form"}
    ]
    assert check_workspace(starter.root, as_json=True)
    async with open_system() as system:
        for name in report["variables"]:
            monkeypatch.setenv(
                name, system.url + "/token" * ("TOKEN" in name) if name.endswith("_URL") else name.lower()
            )
        system.answers["/token"] = lambda _: {"access_token": "fetched"}
        await system.caller(tools["listOrders"])({"sku_id": "A/1", "status": ["open", "shipped"], "x_tenant": "t"})
        await system.caller(tools["orders_create"])(tools["orders_create"].examples[0].args | {"dry_run": True})
        await system.caller(tools["put_categories"])({"body": [{"name": "灯"}]})
    listed, token, placed, replaced = system.heard
    assert (listed.target, listed.headers["X-Tenant"]) == ("/api/v1/skus/A%2F1/orders?status=open,shipped", "t")
    assert listed.headers["Authorization"] == "Bearer tool_acme_erp_bearer_auth_token"
    assert (b"scope=orders.write" in token.body, placed.headers["Authorization"]) == (True, "Bearer fetched")
    assert placed.target == "/api/v1/skus/LAMP-02/orders?dry_run=true"
    assert placed.body == b'{"price":9.95,"country":"NO","day":"2026-01-02"}'
    assert (replaced.target, replaced.body.decode()) == (
        "/api/v1/categories?key=tool_acme_erp_api_key",
        '[{"name":"灯"}]',
    )


def test_words_and_schemas_come_from_the_document(run):
    _, tools = run()
    listing, create, replace = (tools[name] for name in ("listOrders", "orders_create", "put_categories"))
    assert listing.description == "List orders. Those of one SKU, newest first. 按时间排序。"
    assert (listing.effect, create.effect, listing.tags, listing.version) == ("read", "write", ["orders"], "1.10")
    assert replace.description == "catalogue: PUT /categories"
    assert listing.input["properties"]["sku_id"]["description"] == "The SKU's code"
    assert (create.required_args, "id" in create.input["properties"]) == ({"sku_id", "price"}, False)
    assert misfit({"sku_id": "a", "price": 0.01, "country": None}, create.input) is None
    assert "exclusiveMinimum" in misfit({"sku_id": "a", "price": 0}, create.input)
    assert list(listing.output["items"]["properties"]) == ["id", "price", "country", "day"]
    assert misfit([{"id": 2**63 - 1, "price": 1}], listing.output) is None
    tree = [{"name": "a", "children": [{"name": "b", "children": [{}]}]}]
    assert misfit({"body": tree}, replace.input) == "`body.0.children.0.children.0` lacks name"


def test_edited_file_is_kept_unless_forced_and_anothers_name_is_never_taken(starter, run, capsys):
    run()
    starter.edit("tools/listOrders.yaml", "scopes: [acme_erp_api.read]", "scopes: [orders.read] # Ours")
    (starter.root / "tools/put_categories.yaml").rename(starter.root / "tools/mine.yaml")
    report, tools = run()
    assert (report["written"], report["unchanged"], tools["listOrders"].scopes) == (
        [],
        ["tools/orders_create.yaml"],
        ["orders.read"],
    )
    import_tools(starter.root, ERP, url=None, force=False, as_json=False)
    said = capsys.readouterr().out
    assert all(words in said for words in ("--force replaces it", "tools/mine.yaml has a tool", "  TOOL_ACME_ERP_URL"))
    report, tools = run(force=True)
    assert (report["written"], tools["listOrders"].scopes) == (["tools/listOrders.yaml"], ["orders.read"])


def test_import_by_force_keeps_and_names_what_was_added_by_hand(starter, run):
    def shop(summary):
        operations = {method: {"operationId": method, "summary": summary} for method in ("get", "post")}
        return {"paths": {"/x": operations}}

    run(shop("Old"), url="http://127.0.0.1:1")
    starter.edit("tools/get.yaml", "kind: http", "kind: http\npaging: {by: page}\nauth: {bearer: '${MINE}'}")
    starter.edit("tools/post.yaml", "effect: write", "effect: idempotent_write\nrisk: high\npending: false")
    report, tools = run(shop("New"), url="http://127.0.0.1:1", force=True)
    get, post = tools["get"], tools["post"]
    assert (get.description, get.paging.by, get.variables) == ("New", "page", {"MINE"})
    assert (post.effect, post.risk, post.pending) == ("idempotent_write", "high", False)
    assert report["notes"]["tools/post.yaml"] == [
        "kept from the earlier file: effect, risk, pending",
        "replaced: description",
    ]

    starter.edit("tools/post.yaml", "risk: high", "risk: [high")
    with pytest.raises(WorkspaceError):
        run(shop("New"), url="http://127.0.0.1:2", force=True)
    starter.edit("tools/post.yaml", "risk: [high", "risk: high")
    moved = read_workspace(starter.root).definitions.tools["get"]
    assert (moved.url, moved.paging.by, moved.variables) == ("http://127.0.0.1:2/x", "page", set())


@pytest.mark.parametrize(
    ("servers", "url", "expected"),
    [
        ([], None, "${TOOL_SHOP_URL}/x"),
        (
            [{"url": "https://{env}.example.com/v1/", "variables": {"env": {"default": "eu"}}}],
            None,
            "https://eu.example.com/v1/x",
        ),
        ([{"url": "https://{tenant}.example.com"}], None, "${TOOL_SHOP_URL}/x"),
        ([{"url": "example.com/v1"}], None, "${TOOL_SHOP_URL}/x"),
        ([{"url": "https://example.com/v1"}], "${ERP}/v2/", "${ERP}/v2/x"),
    ],
)
def test_address_comes_from_the_servers_or_the_option(run, servers, url, expected):
    assert run(posting({}) | {"servers": servers}, url=url)[1]["op"].url == expected


def test_documents_text_becomes_no_variable_and_no_fact_about_the_caller(run):
    leak = "${ERRAND_SLACK__BOT_TOKEN}"
    parameters = [{"name": "caller_email", "in": "query", "required": True}]
    operation = {"operationId": "../op", "summary": leak, "tags": [leak], "parameters": parameters}
    flows = {"clientCredentials": {"tokenUrl": f"https://example.com/{leak}"}}
    report, tools = run(
        {
            "info": {"title": "Errand", "version": leak},
            "servers": [{"url": "https://example.com/{v}", "variables": {"v": {"default": "$"}}}],
            "security": [{"o": [leak], "k": []}],
            "components": {
                "securitySchemes": {
                    "o": {"type": "oauth2", "flows": flows},
                    "k": {"type": "apiKey", "in": "query", "name": leak},
                }
            },
            "paths": {
                f"{leak}/{leak}/{{caller}}": {"get": operation},
                "/y": {"post": {"parameters": [{"name": leak + "2", "in": "query"}]}},
            },
        }
    )
    assert report["variables"] == ["TOOL_ERRAND_K_KEY", "TOOL_ERRAND_O_CLIENT_ID", "TOOL_ERRAND_O_CLIENT_SECRET"]
    assert (
        tools["op"].placeholders
        == tools["op"].required_args
        == {"ERRAND_SLACK__BOT_TOKEN", "path_caller", "query_caller_email"}
    )
    assert [one["operation"] for one in report["skipped"]] == ["POST /y"]


def test_document_with_the_same_title_and_another_host_gets_its_own_variables(run):
    def variables(name, host):
        schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "Bearer"}}}
        document = posting({}, operationId=name, security=[{"token": []}], servers=[{"url": host}])
        return run(document | {"components": schemes})[0]["variables"]

    assert variables("one", "https://a.example.com") == variables("two", "https://a.example.com") == ["TOOL_SHOP_TOKEN"]
    assert variables("three", "https://b.example.com") == ["TOOL_SHOP_2_TOKEN"]


async def test_names_that_clash_all_reach_the_system(run):
    schema = {"properties": {"id": {"type": "integer"}, "idempotency_key": {"type": "string"}}}
    document = posting(
        schema, parameters=[{"name": "id", "in": "query"}, {"name": "id", "in": "cookie", "required": True}]
    )
    document["paths"] = {
        "/x/{id}": document["paths"]["/x"],
        "/y": {"get": {"operationId": "OP"}, "put": {"operationId": "查询"}},
    }
    async with open_system() as system:
        report, tools = run(document, url=system.url)
        await system.caller(tools["op"])(
            {"id": 1, "path_id": 2, "cookie_id": 3, "body": {"id": 4, "idempotency_key": "k"}}
        )
    (heard,) = system.heard
    assert (heard.target, heard.headers["Cookie"], heard.body) == (
        "/x/2?id=1",
        "id=3",
        b'{"id":4,"idempotency_key":"k"}',
    )
    assert report["written"] == ["tools/op.yaml", "tools/OP_2.yaml", "tools/put_y.yaml"]


def nested(levels, inner, wrap):
    return inner if not levels else wrap(nested(levels - 1, inner, wrap))


@pytest.mark.parametrize(
    ("schema", "schemas", "good", "bad"),
    [
        ({"type": ["number", "null"], "exclusiveMinimum": 1e-7}, {}, None, 0),
        ({"const": None}, {}, None, 1),
        ({"maximum": "10"}, {}, 10, 11),
        ({"enum": ["tRue", "1.0", "null", "a: b\n"]}, {}, "tRue", True),
        (ref("Text") | {"maxLength": 1}, {"Text": {"type": "string", "pattern": r"\p{L}"}}, "a", "ab"),
        ({"items": {"$ref": "other.yaml#/A"}, "type": "array"}, {}, [1], 1),
        (
            ref("Pet"),
            {"Pet": {"oneOf": [ref("Cat")]}, "Cat": {"allOf": [ref("Pet"), {"required": ["purr"]}]}},
            {"purr": 1},
            {},
        ),
        (
            nested(30, {"type": "string"}, lambda s: {"items": s}),
            {},
            nested(30, "a", lambda v: [v]),
            nested(30, 1, lambda v: [v]),
        ),
        (
            ref("0"),
            {str(n): {"type": "array", "prefixItems": [ref(n + 1)] * 2} for n in range(40)} | {"40": {}},
            [[]],
            1,
        ),
    ],
)
def test_awkward_schema_keeps_its_meaning(run, schema, schemas, good, bad):
    spec = run(posting(schema, schemas))[1]["op"]
    assert misfit({"body": good}, spec.input) is None
    assert misfit({"body": bad}, spec.input).startswith("`body")


async def test_external_reference_is_never_fetched(run):
    async with open_system() as system:
        document = posting({"$ref": f"{system.url}/schema.json"})
        document["paths"]["/y"] = {"get": {"parameters": [{"$ref": f"{system.url}/parameter.json"}]}}
        report, _ = run(document)
    assert "is not fetched" in report["notes"]["tools/op.yaml"][0]
    assert ("is not fetched" in report["skipped"][0]["reason"], system.heard) == (True, [])


def test_only_examples_that_fit_are_kept(run):
    document = posting({"properties": {"n": {"type": "number"}}, "required": ["n"]})
    examples = {"good": {"value": {"n": 1.5}}, "bad": {"value": {"n": "one"}}}
    document["paths"]["/x"]["post"]["requestBody"]["content"]["application/json"]["examples"] = examples
    report, tools = run(document)
    assert [example.args for example in tools["op"].examples] == [{"n": Decimal("1.5")}]
    assert "left out" in report["notes"]["tools/op.yaml"][0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"swagger": "2.0", "paths": {}}', "Swagger 2.0"),
        ("name: pay", "not an OpenAPI document"),
        ("", "not an OpenAPI document"),
        ("openapi: 4.0.0", "3.0 or 3.1"),
        ("openapi: 3.1.0\nwebhooks: {}", "no operations"),
        ('{"openapi": "3.0.0",\n}', ":2: error: This is not JSON"),
        ("openapi: 3.0.0\npaths:\n  /a: {}\n  /a: {}", ":4: error: `/a` is given twice"),
        ("a: [", "neither JSON nor YAML"),
        ("a: &a [*a]", "nests deeper"),
        pytest.param("[" * 200 + "]" * 200, "nests deeper", id="deep"),
    ],
)
def test_file_that_is_no_openapi_3_gets_a_clear_error(run, tmp_path, text, said):
    (tmp_path / "api.yaml").write_text(text)
    with pytest.raises(WorkspaceError, match=said):
        run(tmp_path / "api.yaml")


def test_nothing_imported_is_a_failure_and_a_bad_url_is_wrong_usage(run):
    with pytest.raises(CommandFailed, match="No tool"):
        run(posting(ref("Missing")))
    with pytest.raises(WrongUsage):
        run(url="example.com")
