"""Where TimescaleDB is installed, the audit table is a hypertable: it is split into chunks by `seq`.

Neither Debian nor conda-forge has TimescaleDB, so PostgreSQL's own partitioning stands in for it. That too refuses a
unique index without `seq`. A trigger adds the hypertable's other rule, that no update moves a row to another chunk.
"""

import sqlalchemy as sa
from alembic import command as alembic
from alembic.config import Config
from pydantic import SecretStr
from sqlalchemy.ext.asyncio import create_async_engine

from config.databases import async_url
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command

IN_CHUNKS = """
ALTER TABLE audit RENAME TO whole;
CREATE TABLE audit (LIKE whole INCLUDING ALL) PARTITION BY RANGE (seq);
ALTER SEQUENCE audit_seq_seq OWNED BY audit.seq;
DROP TABLE whole;
CREATE TABLE first_chunk PARTITION OF audit FOR VALUES FROM (MINVALUE) TO (5);
CREATE TABLE second_chunk PARTITION OF audit FOR VALUES FROM (5) TO (MAXVALUE);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a row cannot leave its chunk'; END $$;
CREATE TRIGGER stays BEFORE UPDATE OF seq ON audit FOR EACH ROW EXECUTE FUNCTION refuse();
"""


def first_migration(connection: sa.Connection):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "engine.state:migrations")
    alembic.upgrade(config, "0001")


async def test_later_migrations_a_claim_a_backup_and_a_restore_work_on_an_audit_table_in_chunks(
    stage, starter, postgres, tmp_path
):
    url = stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    engine = create_async_engine(async_url(SecretStr(url), starter.root))
    async with engine.begin() as connection:
        await connection.run_sync(first_migration)
    await engine.dispose()
    postgres.sql(url, IN_CHUNKS)

    starter.without_reports()
    await stage.start()
    card = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
    await stage.stop()
    await command(stage, "backup", tmp_path / "backup.zip")
    await command(stage, "restore", tmp_path / "backup.zip", "--replace")
    await command(stage, "resume")
    await stage.start()
    await click_until_taken(stage.people["jun"], card)
    await stage.people["tom"].next_message("has been paid", PATIENCE)
    await stage.stop()

    await command(stage, "audit", "verify")
    assert starter.payments == [("tom", 18, "GBP")]
    assert postgres.sql(url, "SELECT count(DISTINCT tableoid) FROM audit") == "2"
