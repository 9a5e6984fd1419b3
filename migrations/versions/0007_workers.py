"""A function by which a query on a cluster's worker is safe from the search path there."""

from alembic import op

revision = "0007"
down_revision = "0006"

_FIRST_VALUE = """
CREATE FUNCTION pgveil.first_value(query text, OUT value text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE query INTO value;
END $$
"""


def upgrade() -> None:
    op.execute(_FIRST_VALUE)
