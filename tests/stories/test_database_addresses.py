"""A PostgreSQL or Redis address works as it is written, or is refused with its cause and its fix."""

import asyncio
import shutil

import pytest

from bot.cli.doctor.databases import check_databases, check_state
from config.problems import WorkspaceError
from config.workspace import read_workspace
from tests.support.calling import calling
from tests.support.certificates import loopback_certificate
from tests.support.postgres import Postgres, free_port
from tests.support.services import PgBouncer, Redis, Sentinel
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken

SESSION = """
name: session
description: Describes its own session
kind: sql
effect: read
database: erp
returns: row
sql: >
  SELECT current_setting('application_name') AS name, current_setting('search_path') AS path, ssl, client_dn
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()
"""


@pytest.fixture
def verdicts(starter, monkeypatch):
    async def of(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"ERRAND_{name}", value)
        workspace = read_workspace(starter.root)
        found = [*await check_state(workspace), *await check_databases(workspace)]
        return {finding.subject: f"{finding.status}: {finding.message} {finding.fix}" for finding in found}

    return of


@pytest.fixture
def secured(starter):
    """A server that demands TLS and a client certificate. The workspace has that, in cert.pem and key.pem."""
    with Postgres() as server:
        url = server.new_database()
        data = server.sql(url, "SHOW data_directory")
        for file in loopback_certificate(starter.root):
            file.chmod(0o600)
            shutil.chown(shutil.copy(file, data), (starter.root / data).owner())
        for setting in (
            "ssl = on",
            "ssl_cert_file = 'cert.pem'",
            "ssl_key_file = 'key.pem'",
            "ssl_ca_file = 'cert.pem'",
        ):
            server.sql(url, f"ALTER SYSTEM SET {setting}")
        (starter.root / data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust clientcert=verify-ca\n")
        server.stop()
        server.start()
        yield url


async def refusal_to_serve(starter):
    done = await asyncio.to_thread(starter.errand, "serve")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    return done.stderr


async def test_libpqs_options_reach_the_server_for_the_state_and_for_tools(stage, starter, secured, verdicts):
    tls = f"{secured}?sslmode=verify-full&sslrootcert=cert.pem&sslcert=cert.pem&sslkey=key.pem"
    url = f"{tls}&channel_binding=prefer&connect_timeout=20&application_name=errand&options=-c%20search_path%3Dpublic"
    stage.env["ERRAND_DATABASE_URL"] = url
    await stage.start()
    await click_until_taken(stage.people["jun"], await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun"))
    await stage.people["tom"].next_message("has been paid", PATIENCE)

    assert (await verdicts(DATABASES__ERP=url))["Database erp"].startswith("ok")
    starter.write("tools/session.yaml", SESSION)
    async with calling(starter) as call:
        session = (await call("session")).data
    assert session == {"name": "errand", "path": "public", "ssl": True, "client_dn": "/CN=Errand tests"}

    causes = {
        tls.replace("sslrootcert=cert.pem", "sslrootcert=system"): "its certificate fails `sslmode` and `sslrootcert`",
        tls.replace("127.0.0.1", "localhost"): "its certificate fails `sslmode` and `sslrootcert`",
        tls.replace("sslrootcert=cert.pem&", ""): "add sslrootcert=FILE",
        tls.replace("sslkey=key.pem", "sslkey=lost.pem"): "`sslkey` names",
        tls.replace("sslrootcert=cert.pem", "sslrootcert=people.csv"): "TLS failed",
        f"{tls}&options=-c%20nothing%3D1": 'unrecognized configuration parameter "nothing"',
    }
    for wrong, cause in causes.items():
        found = await verdicts(DATABASE_URL=wrong, DATABASES__ERP=wrong)
        assert (cause in found["State database"], cause in found["Database erp"]) == (True, True), found
    (starter.root / "key.pem").chmod(0o644)
    assert "chmod 600" in (await verdicts(DATABASE_URL=tls))["State database"]


@pytest.mark.parametrize("variable", ["ERRAND_DATABASE_URL", "ERRAND_DATABASES__ERP"])
def test_an_option_that_cannot_be_honoured_is_refused_by_name(starter, monkeypatch, variable):
    refusals = {
        "sslmode=require&channel_binding=require": "fix: Replace it and `sslmode` with sslmode=verify-full",
        "gssencmode=require": "`gssencmode` cannot have this value",
        "sslmod=require": "Did you mean `sslmode`?",
        "sslmode=verify_ful": "`sslmode` cannot have this value",
        "pgbouncer=true": "option `pgbouncer`",
        "connect_timeout=5s": "`connect_timeout` is not a number",
        "sslmode=require&sslrootcert=system": "Use it with sslmode=verify-full",
    }
    for options, refusal in refusals.items():
        monkeypatch.setenv(variable, f"postgresql://errand:hunter2@127.0.0.1:9/errand?{options}")
        with pytest.raises(WorkspaceError) as refused:
            read_workspace(starter.root)
        assert (refusal in str(refused.value), "hunter2" in str(refused.value)) == (True, False), refused.value


async def test_tools_work_through_a_transaction_pooler_and_the_state_needs_a_session_pool(starter, postgres, verdicts):
    direct = postgres.new_database()
    postgres.sql(direct, "CREATE TYPE size AS ENUM ('s', 'm'); CREATE TABLE boxes (n integer, sizes size[])")
    head = "description: Boxes\nkind: sql\ndatabase: erp\n"
    starter.write("tools/add.yaml", f"name: add\n{head}sql: INSERT INTO boxes VALUES (:n, :sizes)")
    starter.write("tools/find.yaml", f"name: find\n{head}effect: read\nsql: SELECT * FROM boxes WHERE n = :n")
    with PgBouncer(postgres, "transaction") as pooler, PgBouncer(postgres, "session") as sessions:
        assert (await verdicts(DATABASE_URL=sessions.to(direct)))["State database"].startswith("ok")
        found = await verdicts(DATABASE_URL=pooler.to(direct), DATABASES__ERP=pooler.to(direct))
        assert "transaction mode" in found["State database"]
        assert found["Database erp"].startswith("ok")
        assert "`pool_mode = session`" in await refusal_to_serve(starter)

        async with calling(starter) as call:
            added = await asyncio.gather(*(call("add", n=n, sizes=["m"]) for n in range(30)))
            read = await asyncio.gather(*(call("find", n=n) for n in range(30)))
        assert [result.data for result in added] == [{"changed": 1}] * 30
        assert [result.data for result in read] == [[{"n": n, "sizes": ["m"]}] for n in range(30)]


async def test_a_redis_that_could_share_nothing_is_refused_at_start_and_by_doctor(starter, redis, verdicts):
    with (
        Redis("--cluster-enabled", "yes", "--cluster-port", str(free_port())) as cluster,
        Redis("--replicaof", "127.0.0.1", str(redis.port)) as replica,
        Sentinel() as sentinel,
    ):
        redis.ask("ACL", "SETUSER", "plain", "on", "nopass", "~*", "+@all", "-@scripting")
        cluster.ask("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        causes = {
            cluster.url: "is a cluster",
            cluster.url.replace("/0", "/2"): "is a cluster",
            replica.url: "is a read-only replica",
            sentinel.url: "that of a Sentinel",
            sentinel.url.replace("/0", "/2"): "that of a Sentinel",
            redis.url.replace("//", "//plain:x@"): "run scripts",
            f"{redis.url}?master=main": "'master'",
            redis.url: "ok: ",
        }
        for url, cause in causes.items():
            assert cause in (await verdicts(REDIS_URL=url))["Redis"], url
        await verdicts(REDIS_URL=sentinel.url)
        assert "fix: Point ERRAND_REDIS_URL at a single primary" in await refusal_to_serve(starter)
