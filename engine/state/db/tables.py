"""The schema. Whatever people wrote or are told is in a `sealed` column, encrypted under its `owner`'s key."""

from collections.abc import Callable
from datetime import UTC, datetime

import sqlalchemy as sa


class Instant(sa.TypeDecorator[datetime]):
    """A zone-aware time on SQLite too, which keeps no zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[datetime | None], object]:
        if dialect.name != "sqlite":
            return lambda time: time and time.astimezone(UTC)
        # The text that SQLAlchemy would write, in a fifth of the time.
        return lambda time: time and time.astimezone(UTC).isoformat(" ", "microseconds").removesuffix("+00:00")

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC)


# SQLite numbers rows only through a plain INTEGER key.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
metadata = sa.MetaData()


def _index_of(name: str, *columns: str, where: str) -> sa.Index:
    return sa.Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


keys = sa.Table(
    "keys",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    # Null once it is destroyed.
    sa.Column("wrapped", sa.LargeBinary),
)

snapshots = sa.Table(
    "snapshots",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    sa.Column("used_at", Instant, nullable=False),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    # A hash of the event's own id.
    sa.Column("key", sa.Text, nullable=False, unique=True),
    # Its partition key: rows with the same one are handled in order.
    sa.Column("lane", sa.Text),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    sa.Column("received_at", Instant, nullable=False),
    # Null until it is handled.
    sa.Column("outcome", sa.Text),
    sa.Column("run_id", sa.Text, index=True),
    # The `seq` of the message that it was cut from. It takes that one's place in the lane.
    sa.Column("part_of", sa.BigInteger),
    _index_of("ix_events_unhandled", "seq", where="outcome IS NULL"),
    _index_of("ix_events_unclear", "seq", where="outcome IN ('not_understood', 'labelled')"),
    sa.Index("ix_events_lane_received_at", "lane", "received_at"),
    sa.Index("ix_events_owner_seq", "owner", "seq"),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("trace_id", sa.Text, nullable=False, index=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("workflow", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    # A keyed hash of the inputs that make two requests likely duplicates.
    sa.Column("fingerprint", sa.Text),
    sa.Column("snapshot", sa.Text),
    sa.Column("created_at", Instant, nullable=False, index=True),
    sa.Column("updated_at", Instant, nullable=False),
    sa.Column("wake_at", Instant),
    # Last, so that SQLite can read the other columns without passing through it.
    sa.Column("sealed", sa.LargeBinary),
    _index_of("ix_runs_fingerprint", "fingerprint", where="fingerprint IS NOT NULL"),
    _index_of("ix_runs_wake_at", "wake_at", where="wake_at IS NOT NULL"),
    sa.Index("ix_runs_status_owner", "status", "owner"),
    sa.Index("ix_runs_owner_created_at", "owner", "created_at"),
    sa.Index("ix_runs_workflow_created_at", "workflow", "created_at"),
)

# A compact copy of each run, for reading many at once. See `engine.records`.
records = sa.Table(
    "records",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    # Of the run that it was made from, and of the code that made it.
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("layout", sa.Integer, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("run_id", sa.Text, index=True),
    sa.Column("slot", sa.Text),
    # Its partition key, which stands for the recipient.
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
    # Who is sending it.
    sa.Column("worker", sa.Text),
    sa.Column("leased_until", Instant),
    sa.Index("ix_deliveries_status_lane", "status", "lane"),
    sa.Index("ix_deliveries_lane_slot", "lane", "slot"),
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("at", Instant, nullable=False),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("trace_id", sa.Text, nullable=False),
    sa.Column("task_id", sa.Text),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("operator", sa.Text, nullable=False),
    # The version of the rules.
    sa.Column("snapshot", sa.Text),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    sa.Column("mac", sa.LargeBinary, nullable=False),
    # Null until it is chained.
    sa.Column("seal", sa.BigInteger),
    sa.Index("ix_audit_seal_seq", "seal", "seq"),
)

seals = sa.Table(
    "seals",
    metadata,
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
)

leases = sa.Table(
    "leases",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    # None once its owner has stopped.
    sa.Column("owner", sa.Text),
    sa.Column("renewals", sa.BigInteger, nullable=False),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", Instant, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

episodes = sa.Table(
    "episodes",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("until", Instant, nullable=False, index=True),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

switches = sa.Table(
    "switches",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("timetable", sa.Text, nullable=False),
    sa.Column("since", Instant, nullable=False),
)

callbacks = sa.Table(
    "callbacks",
    metadata,
    sa.Column("minute", Instant, primary_key=True),
    sa.Column("channel", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("outcome", sa.Text, primary_key=True),
    sa.Column("times", sa.Integer, nullable=False),
)

examples = sa.Table(
    "examples",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("workflow", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    # The operator, if it was not learnt from a choice on a card.
    sa.Column("labelled_by", sa.Text),
)

calls = sa.Table(
    "calls",
    metadata,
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
    sa.Index("ix_calls_tool_seq", "tool", "seq"),
)

agents = sa.Table(
    "agents",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    sa.Column("seen_at", Instant, nullable=False),
    sa.Column("progress", sa.LargeBinary),
)

answers = sa.Table(
    "answers",
    metadata,
    sa.Column("msg_id", sa.Text, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    # Null while the call is under way.
    sa.Column("sealed", sa.LargeBinary),
)

reservations = sa.Table(
    "invoices",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("at", Instant, nullable=False),
)

lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

waits = sa.Table(
    "waits",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    # A person's id, or a keyed hash of a lock's name.
    sa.Column("name", sa.Text, primary_key=True, index=True),
)

locks = sa.Table(
    "locks",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False),
)

delegations = sa.Table(
    "delegations",
    metadata,
    sa.Column("person", sa.Text, primary_key=True),
    sa.Column("starts", Instant, primary_key=True),
    sa.Column("ends", Instant, nullable=False),
    sa.Column("delegate", sa.Text, nullable=False),
)

inquiries = sa.Table(
    "inquiries",
    metadata,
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

referrals = sa.Table(
    "referrals",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("is_waiting", sa.Boolean, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, nullable=False, index=True),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("at", Instant, nullable=False),
    sa.Column("due_at", Instant),
    sa.Column("terms", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)

advice = sa.Table(
    "advice",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("tool", sa.Text, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("since", Instant, nullable=False),
    sa.Column("until", Instant, nullable=False, index=True),
    *(sa.Column(name, sa.Integer, nullable=False, server_default="0") for name in ("taken", "declined", "helped")),
)

issues = sa.Table(
    "issues",
    metadata,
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

# The last post of each report to each of its destinations.
postings = sa.Table(
    "postings",
    metadata,
    sa.Column("report", sa.Text, primary_key=True),
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("issue_id", sa.Text, nullable=False),
    sa.Column("delivery_id", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
)

subscriptions = sa.Table(
    "subscriptions",
    metadata,
    sa.Column("report", sa.Text, primary_key=True),
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("terms", sa.Text, nullable=False),
)

tallies = sa.Table(
    "tallies",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("at", Instant, nullable=False, index=True),
    sa.Column("workflow", sa.Text, nullable=False),
    sa.Column("rollout", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("numbers", sa.Text, nullable=False),
    _index_of("ix_tallies_running", "run_id", where="status = 'running'"),
)

sessions = sa.Table(
    "sessions",
    metadata,
    # The name of the link that it used up, and a hash of its cookie.
    sa.Column("link", sa.Text, primary_key=True),
    sa.Column("token", sa.Text, nullable=False, unique=True),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("ends", Instant, nullable=False),
)

people = sa.Table(
    "people",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # `present`, `missing` or `left`, and since when.
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("since", Instant, nullable=False),
    # Their last row in the people file. Null once they are erased.
    sa.Column("sealed", sa.LargeBinary),
)
