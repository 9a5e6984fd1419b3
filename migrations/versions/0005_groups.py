"""Groups, of which an item can be in several, and partners' slices."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.rename_table("spellings", "members", schema="pgveil")
    op.drop_constraint("spellings_pkey", "members", schema="pgveil")
    op.create_primary_key("members_pkey", "members", ["job_id", "name", "item"], schema="pgveil")
    op.add_column("sensitivities", sa.Column("definition", sa.Text), schema="pgveil")
    op.add_column("releases", sa.Column("products_digest", sa.Text), schema="pgveil")
    op.add_column("views", sa.Column("slice", JSONB), schema="pgveil")
