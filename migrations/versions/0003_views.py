"""A table of views, so that a job can have several."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    job = sa.ForeignKey("pgveil.jobs.id", ondelete="CASCADE")
    views = op.create_table(
        "views",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("job_id", sa.Integer, job, nullable=False),
        sa.Column("definition", sa.Text, nullable=False),
        sa.Column("readers", ARRAY(sa.Text), nullable=False),
        schema="pgveil",
    )
    jobs = sa.table("jobs", *map(sa.column, ("id", "name")), schema="pgveil")
    moved = ("view_definition", "readers")
    releases = sa.table("releases", *map(sa.column, ("job_id", *moved)), schema="pgveil")
    old = sa.select(jobs.c.name, *releases.c).where(jobs.c.id == releases.c.job_id)
    op.execute(views.insert().from_select(["name", "job_id", "definition", "readers"], old))
    for column in moved:
        op.drop_column("releases", column, schema="pgveil")
