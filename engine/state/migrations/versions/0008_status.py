"""Workers' reports, the history of problems, who labelled an example, and the indexes of the operator's pages."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "episodes",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False, index=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.add_column("examples", sa.Column("labelled_by", sa.Text))
    op.create_index("ix_calls_tool_seq", "calls", ["tool", "seq"])
    unclear = sa.text("outcome IN ('not_understood', 'labelled')")
    op.create_index("ix_events_unclear", "events", ["seq"], sqlite_where=unclear, postgresql_where=unclear)
