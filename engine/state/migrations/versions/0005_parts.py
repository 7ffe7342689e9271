"""The parts of a message keep that message's place in its sender's order."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("events", sa.Column("part_of", sa.BigInteger))
