import asyncio
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

import pytest

from bot.cli.doctor.databases import check_databases
from config.problems import WorkspaceError
from config.workspace import read_workspace
from tests.support.calling import calling
from tests.support.mariadb import MariaDb, write_certificate
from tests.support.postgres import free_port

TABLE = "CREATE TABLE ledger (k VARCHAR(20) UNIQUE, who VARCHAR(99), amount DECIMAL(9,2) CHECK (amount > 0), day DATE)"
ROWS = "INSERT INTO ledger (k, who, amount) VALUES ('a', 'mei', 1), ('b', 'tom', 2), ('c', 'tom@example.com', 3)"
on_mysql = pytest.mark.parametrize("db", ["mariadb"], indirect=True)


@pytest.fixture(scope="session")
def mariadb():
    with MariaDb() as server:
        yield server


@dataclass
class Database:
    kind: str
    files: object
    sql: object
    url: str = ""

    def tool(self, name, sql, effect="read", more=""):
        head = f"name: {name}\ndescription: d\nkind: sql\neffect: {effect}\ndatabase: company\n{more}"
        self.files.write(f"tools/{name}.yaml", f"{head}\nsql: |\n  {sql}")


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def db(request, starter, monkeypatch):
    database = Database(request.param, starter, starter.sql)
    if request.param != "sqlite":
        server = request.getfixturevalue(request.param)
        monkeypatch.setenv("ERRAND_DATABASES__COMPANY", url := server.new_database())
        database = Database(request.param, starter, partial(server.sql, url), url)
    database.sql(TABLE)
    database.sql(ROWS)
    return database


async def test_rows_are_limited_to_the_verified_caller_whatever_the_arguments_say(db):
    db.tool("mine", "SELECT k FROM ledger WHERE who IN (:caller, :caller_email) ORDER BY k DESC; -- newest first")
    db.tool("office", "SELECT k FROM ledger WHERE who = :caller_office")
    async with calling(db.files) as call:
        assert (await call("mine", who="tom")).data == [{"k": "c"}, {"k": "b"}]
        assert (await call("mine", caller="tom", caller_email="tom@example.com")).data == [{"k": "a"}]
        assert (await call("office", caller_office="tom")).data == []


NOT_READS = {
    "sqlite": ["PRAGMA query_only = OFF", "PRAGMA journal_mode = WAL", "ATTACH '{file}' AS o", "VACUUM INTO '{file}'"],
    "postgres": [
        "SET default_transaction_read_only = off",
        "COPY ledger TO '{file}'",
        "DO $$ BEGIN RESET transaction_read_only; DELETE FROM ledger; END $$",
        "WITH gone AS (DELETE FROM ledger RETURNING k) SELECT * FROM gone",
        "SELECT * INTO copied FROM ledger",
    ],
    "mariadb": [
        "SET SESSION TRANSACTION READ WRITE",
        "SET GLOBAL max_connections = 99",
        "SET STATEMENT tx_read_only = 0 FOR TRUNCATE ledger",
        "SELECT * FROM ledger INTO OUTFILE '{file}'",
        "SELECT 1 /*! INTO DUMPFILE '{file}' */",
        r"SELECT '\''; DROP TABLE ledger; -- '",
        "SELECT wipe()",
    ],
}


async def test_read_tool_changes_no_table_setting_or_file(db, tmp_path):
    if db.kind == "mariadb":
        db.sql("CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM ledger; RETURN 1; END")
    statements = [*NOT_READS[db.kind], "DELETE FROM ledger", "DROP TABLE ledger", "CREATE TABLE more (n INT)"]
    for index, statement in enumerate(statements):
        db.tool(f"try{index}", statement.format(file=tmp_path / "out"))
    db.tool("count", "WITH one AS (SELECT k FROM ledger LIMIT 9) SELECT COUNT(*) AS n FROM one", more="returns: row")
    async with calling(db.files) as call:
        codes = {statement: (await call(f"try{index}")).error_code for index, statement in enumerate(statements)}
        assert codes == dict.fromkeys(statements, "bad_statement")
        assert (await call("count")).data == {"n": 3}
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
async def test_setting_that_a_query_changes_does_not_reach_the_next_call(db):
    db.tool("change", "SELECT set_config('search_path', 'nowhere', false)")
    db.tool("all", "SELECT k FROM ledger")
    async with calling(db.files) as call:
        assert [(await call(name)).status for name in ("change", "all")] == ["success", "success"]


@pytest.mark.parametrize("db", ["postgres", "mariadb"], indirect=True)
async def test_statement_that_times_out_stops_in_the_server(db):
    slow, running = {
        "postgres": ("pg_sleep(900)::text", "pg_stat_activity WHERE state = 'active' AND query"),
        "mariadb": ("BENCHMARK(99999999999, MD5(k))", "information_schema.processlist WHERE info"),
    }[db.kind]
    db.tool("look", f"SELECT {slow} AS slow FROM ledger", more="timeout: 400ms")
    db.tool("change", f"UPDATE ledger SET who = {slow} /* slow */", "write", more="timeout: 400ms")
    db.tool("all", "SELECT who FROM ledger WHERE k = 'a'")
    async with calling(db.files) as call:
        assert [(await call(name)).error_code for name in ("look", "change")] == ["timeout", "timeout"]
        async with asyncio.timeout(20):
            while db.sql(f"SELECT COUNT(*) FROM {running} LIKE CONCAT('%sl', 'ow%')") != "0":  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        assert (await call("all")).data == [{"who": "mei"}]


@on_mysql
@pytest.mark.parametrize("mode", ["DEFAULT", "'NO_BACKSLASH_ESCAPES'"])
async def test_mysql_keeps_text_as_text_and_writes_once_for_a_key(db, mode, request):
    db.sql(f"SET GLOBAL sql_mode = {mode}")
    request.addfinalizer(lambda: db.sql("SET GLOBAL sql_mode = DEFAULT"))
    insert = "INSERT INTO ledger VALUES (:idempotency_key, :name, :amount, :day) ON DUPLICATE KEY UPDATE k = k"
    db.tool("add", insert, "idempotent_write")
    db.tool("find", "SELECT who, amount, day FROM ledger WHERE who = :name AND k LIKE 'key%' LIMIT :most")
    db.tool("quoted", "SELECT k FROM ledger WHERE who LIKE '%:name%'")
    name, rest = "报销😀\\' OR 1 -- %s :day", {"amount": Decimal("42.10"), "day": date(2026, 1, 2)}
    async with calling(db.files) as call:
        assert [(await call("add", name=name, **rest)).status for _ in range(2)] == ["success", "success"]
        assert (await call("find", name=name, most=5)).data == [{"who": name, **rest}]
        assert (await call("find", name=[name], most=5)).error_code == "bad_arguments"
        assert "stands in quotes" in (await call("quoted", name=" OR 1 OR ")).data["message"]


@on_mysql
async def test_mysql_errors_say_whether_anything_happened_and_quote_no_data(db):
    db.sql("CREATE TABLE old (n INT UNIQUE) ENGINE = MyISAM")
    db.sql("CREATE PROCEDURE refuse(t TEXT) SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = t")
    expected = {
        "INSERT INTO ledger (k) VALUES (:text), (:text)": ("rejected", False),
        "INSERT INTO ledger (who, amount) VALUES (:text, -1)": ("rejected", False),
        "INSERT INTO ledger (amount) VALUES (:text)": ("rejected", False),
        "INSERT INTO ledger (day) VALUES (:text)": ("rejected", False),
        "CALL refuse(:text)": ("server_error", True),
        "INSERT INTO ledger (k) VALUS (:text)": ("bad_statement", False),
        "UPDATE ledger SET nothing_here = :text": ("bad_statement", False),
        r"DO '\''; DROP TABLE ledger; -- '": ("bad_statement", False),
        "INSERT INTO old VALUES (1), (1)": ("server_error", True),
        "KILL CONNECTION_ID()": ("server_error", True),
    }
    for index, statement in enumerate(expected):
        db.tool(f"try{index}", statement, "write")
    async with calling(db.files) as call:
        results = {statement: await call(f"try{index}", text="private") for index, statement in enumerate(expected)}
        assert (await call("try0", text="private")).error_code == "rejected"
    assert {statement: (one.error_code, one.outcome_unknown) for statement, one in results.items()} == expected
    messages = " ".join(one.data["message"] for one in results.values())
    assert ("private" in messages, "nothing_here" in messages) == (False, True)
    assert db.sql("SELECT COUNT(*) FROM ledger") == "3"


@on_mysql
async def test_mysql_result_is_bounded(db):
    db.tool("endless", "SELECT seq FROM seq_1_to_99999999999", more="timeout: 60s")
    db.tool("own_limit", "SELECT seq FROM seq_1_to_99999999999 LIMIT 99999999999", more="timeout: 1s")
    db.tool("one", "SELECT 1 AS n")
    async with calling(db.files) as call:
        assert [(await call(name)).error_code for name in ("endless", "own_limit", "one")] == [
            "too_large",
            "timeout",
            None,
        ]


@on_mysql
async def test_mysql_that_cannot_be_opened_is_explained_at_the_call_and_by_the_doctor(
    db, mariadb, monkeypatch, tmp_path
):
    db.tool("change", "DELETE FROM ledger WHERE k = 'z'", "write")
    for url, code, said in [
        (f"{db.url}?ssl_ca={mariadb.certificate}".replace("mysql:", "mariadb:"), None, "accepts a connection"),
        (f"{db.url}?ssl_ca={write_certificate(tmp_path)}", "tls", "TLS"),
        (f"{db.url}?ssl_ca=absent.pem", "tls", "TLS"),
        (db.url.replace("hunter2", "hunter22"), "unauthorized", "password is refused"),
        (f"{db.url}_absent", "misconfigured", "no database of that name"),
        (db.url.replace(f":{mariadb.port}", f":{free_port()}"), "unreachable", "does not accept a connection"),
    ]:
        monkeypatch.setenv("ERRAND_DATABASES__COMPANY", url)
        async with calling(db.files) as call:
            result = await call("change")
        (finding,) = await check_databases(read_workspace(db.files.root))
        assert (result.error_code, said in finding.message) == (code, True)
        assert "hunter2" not in f"{result} {finding}"


@pytest.mark.parametrize(
    ("variable", "option", "said"),
    [("ERRAND_DATABASE_URL", "", "its own state in MySQL"), ("ERRAND_DATABASES__ERP", "?local_infile=1", "one option")],
)
def test_mysql_is_refused_for_state_and_with_other_options(starter, monkeypatch, variable, option, said):
    monkeypatch.setenv(variable, f"mysql://errand:hunter2@127.0.0.1/erp{option}")
    with pytest.raises(WorkspaceError, match=said) as raised:
        read_workspace(starter.root)
    assert "hunter2" not in str(raised.value)


@on_mysql
async def test_a_reports_query_is_not_cut_off_at_a_tools_limit(db, tmp_path):
    query = "SELECT '2026-03-02' AS day, 1 AS calls FROM seq_1_to_60000"
    keys = "name: calls, title: Calls, owner: tom, date: day, value: calls"
    db.files.write("reports/calls.yaml", f'{{{keys}, source: {{database: company, sql: "{query}"}}}}')
    db.files.errand("report", "run", "calls", "--date", "2026-03-02", "--out", tmp_path)
    assert "60,000" in (tmp_path / "report.md").read_text()
