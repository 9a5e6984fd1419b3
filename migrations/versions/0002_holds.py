"""Holds and approvals, the origins of releases, and a layout version for each job's tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0002"
down_revision = "0001"

# Default privileges apply to every new table, and most of pgveil's hold the unsanitized source.
_MAKE_PRIVATE = """
CREATE PROCEDURE pgveil.make_private() LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    object text;
    role text;
BEGIN
    FOR object, role IN
        SELECT DISTINCT name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM (SELECT oid::regclass::text, relowner, relacl, ARRAY['r', 'S'] FROM pg_class
              WHERE relnamespace = 'pgveil'::regnamespace AND relacl IS NOT NULL
              UNION ALL
              SELECT 'SCHEMA pgveil', nspowner, nspacl, ARRAY['n'] FROM pg_namespace
              WHERE nspname = 'pgveil') AS objects (name, owner, acl, kinds),
             aclexplode(acl)
        WHERE grantee <> owner AND grantee IN (
            SELECT d.grantee FROM pg_default_acl, aclexplode(defaclacl) d
            WHERE defaclrole = owner AND defaclobjtype::text = ANY (kinds)
              AND defaclnamespace IN (0, 'pgveil'::regnamespace))
          -- On a cluster, a view's reader needs the schema of the table under it.
          AND NOT (kinds = ARRAY['n'] AND grantee IN (
              SELECT c.grantee FROM pg_class t, pg_attribute, aclexplode(attacl) c
              WHERE attrelid = t.oid AND relnamespace = 'pgveil'::regnamespace))
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', object, role);
    END LOOP;
END $$
"""

# PostgreSQL has pg_input_is_valid only from version 16.
_IS_VALID = """
CREATE FUNCTION pgveil.is_valid(value text, type regtype) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT $1::%s', format_type(type, -1)) USING value;
    RETURN true;
EXCEPTION WHEN data_exception OR syntax_error THEN
    RETURN false;
END $$
"""

# Fires when someone else writes to a table that a view shows. Readers may have the old rows all the
# same. Its arguments are the job's id, the key's columns, and whether it is the whole release.
# On a cluster it fires on a shard, and can write only to a table that is colocated with that. Citus
# cannot read old_rows in the statement that does so, and gets the rows as JSON.
_NOTE_EDIT = """
CREATE FUNCTION pgveil.note_edit() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    edits text := format('pgveil.job_%s_edits', TG_ARGV[0]);
    part jsonb;
BEGIN
    PERFORM set_config('citus.allow_nested_distributed_execution', 'on', true);
    FOR part IN EXECUTE format(
        'SELECT jsonb_agg(r) FROM (SELECT %s, item::text, row_number() OVER () FROM %s) AS r '
        'GROUP BY row_number >> 14',
        TG_ARGV[1],
        CASE TG_OP WHEN 'INSERT' THEN TG_RELID::regclass::text || ' LIMIT 1'
                   WHEN 'TRUNCATE' THEN TG_RELID::regclass::text ELSE 'old_rows' END)
    LOOP
        EXECUTE format(
            'INSERT INTO %s SELECT %s, item, $2 FROM jsonb_populate_recordset(NULL::%s, $1)',
            edits, TG_ARGV[1], edits)
        USING part, TG_OP <> 'INSERT' AND TG_ARGV[2]::boolean;
    END LOOP;
    RETURN NULL;
END $$
"""


def upgrade() -> None:
    _add("jobs", sa.Column("layout", sa.SmallInteger, nullable=False, server_default="1"))
    _add(
        "runs",
        sa.Column("warnings", ARRAY(sa.Text), nullable=False, server_default="{}"),
        sa.Column("holds", JSONB, nullable=False, server_default="[]"),
        sa.Column("approval", sa.Text),
        sa.Column("approved_by", sa.Text),
        sa.Column("approved_at", sa.DateTime(timezone=True)),
    )
    op.drop_constraint("outcome_is_known", "runs", schema="pgveil")
    op.create_check_constraint(
        "outcome_is_known",
        "runs",
        "outcome IN ('running', 'published', 'unchanged', 'held', 'purged', 'failed', "
        "'interrupted')",
        schema="pgveil",
    )
    _add("sources", sa.Column("unfinished_digest", sa.BigInteger))
    _add(
        "releases",
        sa.Column("unfinished_digest", sa.BigInteger),
        sa.Column("job_file", sa.Text),
        sa.Column("time_zone", sa.Text),
    )
    _create_origins()
    op.execute("ALTER FUNCTION pgveil.mark_stale SET search_path = pg_catalog, pg_temp")
    for routine in (_MAKE_PRIVATE, _IS_VALID, _NOTE_EDIT):
        op.execute(routine)


def _add(table: str, *columns: sa.Column) -> None:  # type: ignore[type-arg]
    for column in columns:
        op.add_column(table, column, schema="pgveil")


def _create_origins() -> None:
    job = sa.ForeignKey("pgveil.jobs.id", ondelete="CASCADE")
    op.create_table(
        "origins",
        sa.Column("job_id", sa.Integer, job, primary_key=True),
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("is_first", sa.Boolean, nullable=False),
        schema="pgveil",
    )
    # Two first runs at the same time cannot see each other's rows, but they collide here.
    op.create_index(
        "one_job_is_first",
        "origins",
        ["origin"],
        unique=True,
        schema="pgveil",
        postgresql_where=sa.text("is_first"),
    )
