import psycopg
import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from pgveil import DatabaseError
from pgveil.catalogue import migrate
from pgveil.catalogue.schema import metadata
from support.jobs import command


def test_the_reviewed_ddl_gives_the_declared_schema_and_is_all_that_a_run_needs(job):
    job.database.query(command("db", "upgrade", "--sql").stdout)
    assert job.database.query("TABLE pgveil.alembic_version") == [(migrate.HEAD,)]
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(job.database.url)
    )
    options = {"include_schemas": True, "version_table_schema": "pgveil", "compare_type": True}
    with engine.connect() as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )
    engine.dispose()
    checks = job.database.query(
        "SELECT conname FROM pg_constraint "
        "WHERE contype = 'c' AND connamespace = 'pgveil'::regnamespace"
    )
    assert {name for (name,) in checks} == {
        check.name
        for table in metadata.tables.values()
        for check in table.constraints
        if isinstance(check, sqlalchemy.CheckConstraint)
    }
    assert job.run().deletions == 5


def test_a_database_from_a_newer_pgveil_is_refused(job):
    job.run()
    job.database.query("UPDATE pgveil.alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer pgveil"):
        job.run()
    assert job.command("status").returncode == 1


def test_owning_the_two_schemas_is_enough(job):
    role = job.database.role()
    with pytest.raises(DatabaseError, match="CREATE on the database"):
        job.run(database=role.url)
    for schema in ("pgveil", "released"):
        job.database.admin(f"CREATE SCHEMA {schema} AUTHORIZATION {role.name}")
    assert job.run(database=role.url).deletions == 5


def test_status_leaves_a_new_database_untouched(job):
    assert "has not run here" in job.command("status").stdout
    assert job.database.query("SELECT to_regnamespace('pgveil')") == [(None,)]
