"""What a run leaves so that the next can cost only what has changed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0006"
down_revision = "0005"

_MARK_STALE = """
CREATE OR REPLACE FUNCTION pgveil.mark_stale() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE pgveil.releases SET stale = true, edited = true
    WHERE job_id = TG_ARGV[0]::integer AND NOT edited;
    RETURN NULL;
END $$
"""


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
    op.execute(_MARK_STALE)
