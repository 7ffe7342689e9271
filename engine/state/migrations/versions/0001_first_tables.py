"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.DateTime(timezone=True)


def _index_of(name: str, *columns: str, where: str) -> sa.Index:
    return sa.Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("wrapped", sa.LargeBinary),
    )
    op.create_table(
        "snapshots",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("used_at", Instant, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("lane", sa.Text),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("received_at", Instant, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("run_id", sa.Text, index=True),
        _index_of("ix_events_unhandled", "seq", where="outcome IS NULL"),
        sa.Index("ix_events_lane_received_at", "lane", "received_at"),
        sa.Index("ix_events_owner_seq", "owner", "seq"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("trace_id", sa.Text, nullable=False, index=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("workflow", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text),
        sa.Column("snapshot", sa.Text),
        sa.Column("created_at", Instant, nullable=False, index=True),
        sa.Column("updated_at", Instant, nullable=False),
        sa.Column("wake_at", Instant),
        sa.Column("sealed", sa.LargeBinary),
        _index_of("ix_runs_fingerprint", "fingerprint", where="fingerprint IS NOT NULL"),
        _index_of("ix_runs_wake_at", "wake_at", where="wake_at IS NOT NULL"),
        sa.Index("ix_runs_status_owner", "status", "owner"),
        sa.Index("ix_runs_owner_created_at", "owner", "created_at"),
    )
    op.create_table(
        "deliveries",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("run_id", sa.Text, index=True),
        sa.Column("slot", sa.Text),
        sa.Column("lane", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("created_at", Instant, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("channel", sa.Text),
        sa.Column("as_text", sa.Boolean, nullable=False),
        sa.Column("in_doubt", sa.Boolean, nullable=False),
        sa.Column("parts_sent", sa.Integer, nullable=False),
        sa.Column("attempted_at", Instant),
        sa.Column("sealed_receipt", sa.LargeBinary),
        sa.Column("reason", sa.Text),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("worker", sa.Text),
        sa.Index("ix_deliveries_status_lane", "status", "lane"),
        sa.Index("ix_deliveries_lane_slot", "lane", "slot"),
    )
    op.create_table(
        "audit",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("at", Instant, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False, index=True),
        sa.Column("trace_id", sa.Text, nullable=False),
        sa.Column("task_id", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("operator", sa.Text, nullable=False),
        sa.Column("snapshot", sa.Text),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("mac", sa.LargeBinary, nullable=False),
        sa.Column("seal", sa.BigInteger),
        sa.Index("ix_audit_seal_seq", "seal", "seq"),
    )
    op.create_table(
        "seals",
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("beats", sa.BigInteger, nullable=False),
        sa.Column("is_out", sa.Boolean, nullable=False),
    )
    op.create_table(
        "switches",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "schedules",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("timetable", sa.Text, nullable=False),
        sa.Column("since", Instant, nullable=False),
    )
    op.create_table(
        "callbacks",
        sa.Column("minute", Instant, primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("outcome", sa.Text, primary_key=True),
        sa.Column("times", sa.Integer, nullable=False),
    )
    op.create_table(
        "examples",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("workflow", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "calls",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("at", Instant, nullable=False, index=True),
        sa.Column("tool", sa.Text, nullable=False),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("principal", sa.Text, nullable=False),
        sa.Column("trace_id", sa.Text, nullable=False, index=True),
        sa.Column("hops", sa.Integer, nullable=False),
        sa.Column("error_code", sa.Text),
        sa.Column("code", sa.Text),
        sa.Column("milliseconds", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
    )
    op.create_table(
        "agents",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("seen_at", Instant, nullable=False),
        sa.Column("progress", sa.LargeBinary),
    )
    op.create_table(
        "answers",
        sa.Column("msg_id", sa.Text, primary_key=True),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("sealed", sa.LargeBinary),
    )
    op.create_table(
        "invoices",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, nullable=False, index=True),
        sa.Column("at", Instant, nullable=False),
    )
    op.create_table(
        "lessons",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "waits",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "locks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, nullable=False),
    )
    op.create_table(
        "delegations",
        sa.Column("person", sa.Text, primary_key=True),
        sa.Column("starts", Instant, primary_key=True),
        sa.Column("ends", Instant, nullable=False),
        sa.Column("delegate", sa.Text, nullable=False),
    )
    op.create_table(
        "inquiries",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("tool", sa.Text, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("answered_by", sa.Text),
        sa.Column("answered_at", Instant),
    )
    op.create_table(
        "advice",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("tool", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("since", Instant, nullable=False),
        sa.Column("until", Instant, nullable=False, index=True),
        *(sa.Column(name, sa.Integer, nullable=False, server_default="0") for name in ("taken", "declined", "helped")),
    )
    op.create_table(
        "issues",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("report", sa.Text, nullable=False),
        sa.Column("starts", sa.Date, nullable=False),
        sa.Column("ends", sa.Date, nullable=False),
        sa.Column("at", Instant, nullable=False, index=True),
        sa.Column("is_posted", sa.Boolean, nullable=False),
        sa.Column("replaced_by", sa.Text),
        sa.Column("tries", sa.Integer, nullable=False, server_default="0"),
        sa.Column("next_try_at", Instant, index=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "postings",
        sa.Column("report", sa.Text, primary_key=True),
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("issue_id", sa.Text, nullable=False),
        sa.Column("delivery_id", sa.Text, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
    )
    op.create_table(
        "subscriptions",
        sa.Column("report", sa.Text, primary_key=True),
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("terms", sa.Text, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("at", Instant, nullable=False, index=True),
        sa.Column("workflow", sa.Text, nullable=False),
        sa.Column("rollout", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("numbers", sa.Text, nullable=False),
        _index_of("ix_tallies_running", "run_id", where="status = 'running'"),
    )
    op.create_table(
        "sessions",
        sa.Column("link", sa.Text, primary_key=True),
        sa.Column("token", sa.Text, nullable=False, unique=True),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("ends", Instant, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Ciphertext does not compress, and a row that fits its page is written once instead of in pieces.
        for table in ("runs", "events", "deliveries"):
            op.execute(f"ALTER TABLE {table} SET (toast_tuple_target = 8160), ALTER sealed SET STORAGE EXTERNAL")
