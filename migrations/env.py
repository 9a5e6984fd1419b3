"""Alembic's entry point. It only renders SQL, so what a DBA reviews is what pgveil runs."""

from alembic import context

# CREATE SCHEMA IF NOT EXISTS needs CREATE on the database even where a DBA has made the schema.
_SCHEMAS = """
DO $$ BEGIN
    IF to_regnamespace('pgveil') IS NULL THEN CREATE SCHEMA pgveil; END IF;
    IF to_regnamespace('released') IS NULL THEN CREATE SCHEMA released; END IF;
END $$
"""

context.configure(
    dialect_name="postgresql",
    version_table_schema="pgveil",
    literal_binds=True,
    dialect_opts={"paramstyle": "named"},  # any other would double each %
    transactional_ddl=False,  # the caller wraps the script in one transaction
)
context.execute("SET LOCAL search_path = pg_catalog, pg_temp")
context.execute(_SCHEMAS)
context.run_migrations()
context.execute("CALL pgveil.make_private()")
