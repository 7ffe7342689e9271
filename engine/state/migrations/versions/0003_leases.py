"""One lease row, and a lease on each message that is being sent, in place of the list of workers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_table("workers")
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text),
        sa.Column("renewals", sa.BigInteger, nullable=False),
    )
    op.add_column("deliveries", sa.Column("leased_until", sa.DateTime(timezone=True)))
