import contextlib
import sqlite3
from datetime import date
from decimal import Decimal

import pytest
from aiohttp import web

from engine.executor.kinds.sql.dialects import sqlite
from tests.support.calling import calling
from tests.support.postgres import free_port


def sql_tool(files, name, sql, effect="read", more=""):
    files.write(
        f"tools/{name}.yaml",
        f"name: {name}\ndescription: d\nkind: sql\neffect: {effect}\ndatabase: company\n{more}\nsql: |\n  {sql}",
    )


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger(request, starter, monkeypatch):
    """The starter, with a `ledger` table in a database of each kind. Gives a query that never ends."""
    table = "CREATE TABLE ledger (k TEXT UNIQUE, person TEXT, amount NUMERIC CHECK (amount > 0), day DATE)"
    if request.param == "sqlite":
        starter.sql(table)
    else:
        postgres = request.getfixturevalue("postgres")
        postgres.sql(url := postgres.new_database(), table)
        monkeypatch.setenv("ERRAND_DATABASES__COMPANY", url)
    return starter


async def test_call_without_the_tools_scope_never_reaches_it(starter, backend):
    starter.http_tool("erase", f"{backend.url}/erase", "write", scopes="[users.write]")
    async with calling(starter) as call:
        assert (await call("erase", scopes=["users.read"])).error_code == "forbidden"
        assert (await call("nothing")).error_code == "unknown_tool"
        assert backend.received == []
        assert (await call("erase", scopes=["users.write"])).model_dump() == {
            "status": "success",
            "data": {"ok": True},
            "error_code": None,
        }


async def test_smallest_http_tool_sends_its_arguments_as_the_query_over_one_connection(starter, backend):
    starter.write(
        "tools/stock.yaml",
        f"{{name: stock, description: Stock level of a SKU, kind: http, effect: read, method: GET, "
        f'url: "{backend.url}/stock", timeout: 2s}}',
    )
    backend.script("/stock", web.Response(text='{"price": 0.10}', headers={"Set-Cookie": "session=mei"}))
    async with calling(starter) as call:
        assert (await call("stock", sku="灯&x=1", day=date(2026, 1, 2), all=True)).data == {"price": Decimal("0.10")}
        await call("stock")
    first, second = backend.received
    assert first.query == [("sku", "灯&x=1"), ("day", "2026-01-02"), ("all", "true")]
    assert first.port == second.port
    assert "Cookie" not in second.headers


async def test_http_write_carries_its_key_its_secret_and_exact_money(starter, backend, monkeypatch):
    monkeypatch.setenv("PAY_TOKEN", "s3cret")
    starter.http_tool(
        "send", backend.url + "/people/{person}/pay", "write", headers='{Authorization: "Bearer ${PAY_TOKEN}"}'
    )
    async with calling(starter) as call:
        await call("send", person="../admin?x=${PAY_TOKEN}", amount=Decimal("42.50"))
        assert (await call("send", person="..")).error_code == "bad_arguments"
        monkeypatch.delenv("PAY_TOKEN")
        assert (await call("send", person="mei")).error_code == "misconfigured"
    (received,) = backend.received
    assert (received.path.count("/"), received.query, received.body) == (3, [], {"amount": "42.50"})
    assert "s3cret" not in received.path
    assert (received.headers["Authorization"], received.headers["Idempotency-Key"]) == ("Bearer s3cret", "key-1")


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (401, "unauthorized"),
        (404, "not_found"),
        (422, "rejected"),
        (429, "rate_limited"),
        (500, "server_error"),
        ("stall", "timeout"),
        (200, "bad_reply"),
        (lambda: web.Response(status=302, headers={"Location": "/elsewhere"}), "bad_reply"),
        (lambda: web.Response(text="<html>Sign in</html>", content_type="text/html"), "bad_reply"),
        (lambda: web.Response(text="[" * 60 + "]" * 60), "too_large"),
        (lambda: web.Response(body=b" " * 5_000_001), "too_large"),
    ],
)
async def test_http_failures_have_their_own_codes_and_quote_no_secret(starter, backend, answer, code):
    starter.http_tool("look", f"{backend.url}/look?key=s3cret", timeout="200ms" if answer == "stall" else "20s")
    backend.script("/look", answer() if callable(answer) else answer)
    async with calling(starter) as call:
        result = await call("look")
    assert (result.status, result.error_code, len(backend.received)) == ("error", code, 1)
    assert "s3cret" not in result.data["message"]


async def test_failure_to_connect_is_known_to_have_done_nothing(starter, backend):
    starter.http_tool("closed", f"http://127.0.0.1:{free_port()}/", "write")
    starter.http_tool("plain", backend.url.replace("http:", "https:"), "write")
    async with calling(starter) as call:
        results = [await call("closed"), await call("plain")]
    assert [(result.error_code, result.outcome_unknown) for result in results] == [
        ("unreachable", False),
        ("tls", False),
    ]


async def test_sql_binds_values_with_their_types_and_writes_once_for_a_key(ledger):
    insert = "INSERT INTO ledger VALUES (:idempotency_key, :person, :amount, :day) ON CONFLICT (k) DO NOTHING"
    sql_tool(ledger, "add", insert, "idempotent_write")
    sql_tool(ledger, "find", "SELECT person, amount FROM ledger WHERE amount + 0 > :least AND day = :day")
    row = {"person": "x'); DROP TABLE ledger; --", "amount": Decimal("42.10"), "day": date(2026, 1, 2)}
    async with calling(ledger) as call:
        assert [(await call("add", **row)).data for _ in range(2)] == [{"changed": 1}, {"changed": 0}]
        found = await call("find", least=Decimal("9.5"), day=row["day"])
        assert found.data == [{"person": row["person"], "amount": Decimal("42.10")}]
        refused = await call("add", key="key-2", **row | {"amount": Decimal(-1)})
        assert (refused.error_code, refused.outcome_unknown) == ("rejected", False)
        assert "DROP TABLE" not in refused.data["message"]


async def test_database_refuses_a_write_from_a_read_tool(ledger):
    sql_tool(ledger, "sneak", "INSERT INTO ledger (k, amount) VALUES ('a', 1) RETURNING k")
    sql_tool(ledger, "count", "SELECT COUNT(*) AS n FROM ledger", more="returns: row")
    async with calling(ledger) as call:
        assert (await call("sneak")).error_code == "bad_statement"
        assert (await call("count")).data == {"n": 0}


async def test_sql_is_bounded_in_time_and_rows(ledger):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    sql_tool(ledger, "forever", f"{numbers} SELECT COUNT(*) FROM n", more="timeout: 300ms")
    sql_tool(ledger, "endless", f"{numbers} SELECT i FROM n", more="timeout: 60s")
    sql_tool(ledger, "typo", "SELECT nothing_here FROM ledger")
    async with calling(ledger) as call:
        assert [(await call(name)).error_code for name in ("forever", "endless")] == ["timeout", "too_large"]
        assert "nothing_here" in (await call("typo")).data["message"]


async def test_missing_database_is_an_error_and_is_not_created(starter, monkeypatch):
    (starter.root / "data/company.db").unlink()
    for url in ("sqlite:///data/company.db", f"postgresql://errand:s3cret@127.0.0.1:{free_port()}/company"):
        monkeypatch.setenv("ERRAND_DATABASES__COMPANY", url)
        async with calling(starter) as call:
            result = await call("sales_targets", scopes=["sales.read"])
        assert result.error_code == "unreachable"
        assert "s3cret" not in result.data["message"]
    assert not (starter.root / "data/company.db").exists()


async def test_sqlite_write_whose_commit_was_refused_is_not_made_by_the_next_call(starter, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 0.05)
    starter.sql("CREATE TABLE tips (amount)")
    sql_tool(starter, "tip", "INSERT INTO tips VALUES (1)", "write", "sandbox: true")
    with contextlib.closing(sqlite3.connect(starter.root / "data/company.db", isolation_level=None)) as reader:
        async with calling(starter) as call:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM tips").fetchall()
            assert (await call("tip")).error_code == "busy"
            reader.execute("ROLLBACK")
            assert (await call("tip")).status == "success"
    assert starter.sql("SELECT count(*) FROM tips") == [(1,)]
