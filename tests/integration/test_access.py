import psycopg
import pytest

import pgveil
from pgveil import GuaranteeError, InputError
from support.jobs import Job

BASKETS = {1: "AC", 2: "CD", 3: "B"}
OPEN_TABLES = """
SELECT relname FROM pg_class WHERE relnamespace = 'pgveil'::regnamespace AND relkind = 'r'
AND has_table_privilege(%s, oid, 'SELECT, INSERT, UPDATE, DELETE')
"""
OPEN_SCHEMA = "SELECT has_schema_privilege(%s, 'pgveil', 'USAGE, CREATE')"


@pytest.fixture
def reader(job):
    role = job.database.role()
    job.table(BASKETS).set(release={"grant": [role.name]})
    return role


@pytest.mark.parametrize(
    "opening",
    [
        "GRANT SELECT ON lines TO {reader}",
        "GRANT SELECT (item) ON lines TO {reader}",
        "GRANT SELECT ON lines TO PUBLIC",
        "GRANT SELECT ON lines TO {group}; GRANT {group} TO {reader}",
        "GRANT ALL ON lines TO {group}; ALTER ROLE {reader} NOINHERIT; GRANT {group} TO {reader}",
        "GRANT {owner} TO {reader}",
        "ALTER ROLE {reader} SUPERUSER",
        "ALTER ROLE {group} SUPERUSER; GRANT {group} TO {reader}",
        "ALTER ROLE {reader} REPLICATION",
        "GRANT pg_read_all_data TO {reader}",
        "GRANT pg_read_server_files TO {reader}",
        "GRANT pg_write_server_files TO {reader}",
        "GRANT pg_write_all_data TO {reader}",
        "GRANT DELETE ON {ledger} TO {reader}",
        "CREATE VIEW copy AS TABLE lines; GRANT SELECT ON copy TO {reader}",
        "GRANT SELECT ON pgveil.sensitivities TO {reader}",
        "GRANT SELECT ON {ledger} TO {reader}",
    ],
)
def test_a_reader_that_can_read_around_the_view_stops_the_run(job, reader, opening):
    job.run()
    before = job.rows()
    names = {"reader": reader.name, "group": job.database.role().name, "owner": job.database.owner}
    job.database.admin(opening.format(**names, ledger=job.private("ledger")))
    with pytest.raises(GuaranteeError, match=reader.name):
        job.run()  # even with nothing to publish
    with pytest.raises(GuaranteeError, match=reader.name):
        job.table(BASKETS | {4: "B"}).run()
    assert job.rows() == before


@pytest.mark.parametrize("operation", [pgveil.plan, pgveil.mine, pgveil.run])
@pytest.mark.parametrize("grantee", ["{reader}", "PUBLIC"])
def test_private_tables_are_private_from_their_creation(job, reader, operation, grantee):
    for kind in ("TABLES", "SCHEMAS", "SEQUENCES"):
        grant = f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {grantee}"
        job.database.query(grant.format(reader=reader.name))
    job.set(mining={"min_support": 1})
    needs_schema = bool(job.database.workers) and operation is pgveil.run
    for _ in range(2):
        operation(job.path)
        assert job.database.query(OPEN_TABLES, [reader.name]) == []
        assert job.database.query(OPEN_SCHEMA, [reader.name]) == [(needs_schema,)]
        job.table(BASKETS | {4: "B"})


def test_default_privileges_do_not_open_the_view(job, reader):
    job.plan()
    stranger = job.database.role()
    job.database.query("ALTER DEFAULT PRIVILEGES IN SCHEMA released GRANT ALL ON TABLES TO PUBLIC")
    job.database.query("GRANT USAGE ON SCHEMA released TO PUBLIC")
    job.run()
    assert job.rows(reader.url)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        job.rows(stranger.url)


def test_a_partition_counts_as_the_source(job, reader):
    job.database.query(
        "CREATE TABLE parts (LIKE lines) PARTITION BY HASH (id);"
        "CREATE TABLE part PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0);"
        f"INSERT INTO parts TABLE lines; GRANT SELECT ON part TO {reader.name}"
    )
    with pytest.raises(GuaranteeError, match="can read part,"):
        job.set(source={"table": "parts", "transaction": "id", "item": "item"}).run()


def test_the_tables_of_a_query_count_unless_the_job_clears_them(job, reader):
    job.database.query(
        "CREATE TABLE products AS SELECT DISTINCT item FROM lines;"
        f"GRANT SELECT ON products TO {reader.name}"
    )
    query = "SELECT * FROM lines JOIN products USING (item)"
    job.set(source={"query": query, "transaction": "id", "item": "item"})
    with pytest.raises(GuaranteeError, match="can read products"):
        job.run()
    job.set(release={"grant": [reader.name], "may_read": ["products"]}).run()
    job.database.query(f"GRANT SELECT ON lines TO {reader.name}")
    with pytest.raises(GuaranteeError, match="can read lines"):
        job.run()


def test_a_role_dropped_from_grant_loses_the_view_and_others_keep_it(job, reader):
    job.run()
    friend = job.database.role()
    job.database.query(
        f"GRANT USAGE ON SCHEMA released TO {friend.name};"
        f"GRANT SELECT ON released.shop TO {friend.name}"
    )
    job.set(release={"grant": []}).run()
    assert job.rows(friend.url)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        job.rows(reader.url)


def test_a_reader_of_two_releases_is_pointed_out(job, reader, tmp_path):
    job.run()
    other = Job(tmp_path, job.database, "other").set(release={"grant": [reader.name]})
    assert any('the job "shop"' in warning for warning in other.run().warnings)


def test_an_unknown_role_is_refused(job):
    with pytest.raises(InputError, match='no role "public"'):
        job.set(release={"grant": ["public"]}).run()


def test_a_table_read_through_a_function_counts(job, reader):
    job.database.query(
        "CREATE FUNCTION orders() RETURNS SETOF lines LANGUAGE plpgsql "
        f"AS 'BEGIN RETURN QUERY TABLE lines; END'; GRANT SELECT ON lines TO {reader.name}"
    )
    job.set(source={"query": "SELECT * FROM orders()", "transaction": "id", "item": "item"})
    with pytest.raises(GuaranteeError, match="can read lines"):
        job.run()


def test_a_view_pointed_at_the_source_is_restored(job, reader):
    job.run()
    before = job.rows()
    job.edit('CREATE OR REPLACE VIEW released.shop AS SELECT id, item COLLATE "C" FROM lines')
    assert "changed or dropped the view" in job.run().warnings[0]
    assert job.rows(reader.url) == before
