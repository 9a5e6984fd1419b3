"""How each job reads its file, as its first load settled it."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    job = sa.ForeignKey("pgveil.jobs.id", ondelete="CASCADE")
    readings = op.create_table(
        "readings",
        sa.Column("job_id", sa.Integer, job, primary_key=True),
        sa.Column("given", JSONB, nullable=False),
        sa.Column("settled", JSONB, nullable=False),
        sa.Column("inherited", sa.Boolean, nullable=False),
        schema="pgveil",
    )
    # A file that is already published is settled at its next load, as it has always been read.
    releases = sa.table("releases", sa.column("job_id"), schema="pgveil")
    sources = sa.table("sources", sa.column("job_id"), sa.column("fingerprint"), schema="pgveil")
    nothing = sa.func.jsonb_build_object()
    published = sa.select(releases.c.job_id, nothing, nothing, sa.true()).where(
        sources.c.job_id == releases.c.job_id, sources.c.fingerprint.is_not(None)
    )
    op.execute(readings.insert().from_select(list(readings.c), published))
