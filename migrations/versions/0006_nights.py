"""What a run leaves so that the next can cost only what has changed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    columns = {
        "releases": [
            sa.Column("edited", sa.Boolean, nullable=False, server_default="false"),
            sa.Column("changes_since", JSONB, nullable=False, server_default="{}"),
            sa.Column("recounted_at", sa.DateTime(timezone=True)),
        ],
        "sources": [
            sa.Column("compared_at", sa.DateTime(timezone=True)),
            sa.Column("mark", JSONB),
        ],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column, schema="pgveil")
