"""Databases as DBAs set them up, and what others do in them meanwhile."""

import threading

import psycopg
import pytest

import pgveil
from pgveil import GuaranteeError
from support.jobs import Job
from support.postgres import execute, wait_until

BASKETS = {1: "AC", 2: "CD", 3: "BE"}
RELEASE = {1: {"A"}, 2: {"D"}, 3: {"B", "E"}}
PLANT = "CREATE FUNCTION public.{} RETURNS {} LANGUAGE plpgsql AS 'BEGIN RAISE ''planted''; END'"


@pytest.fixture
def reader(job):
    role = job.database.role()
    job.table(BASKETS).set(release={"grant": [role.name]})
    job.database.admin(f"GRANT CREATE ON SCHEMA public TO {role.name}")
    return role


def test_a_readers_functions_are_never_called(job, reader):
    for signature, result in [
        ("array_send(integer[])", "bytea"),
        ("unnest(integer[])", "SETOF integer"),
        ("cardinality(integer[])", "integer"),
        ("format(text, text)", "text"),
        ("starts_with(name, text)", "boolean"),
    ]:
        execute(reader.url, PLANT.format(signature, result))
    job.plan()
    job.run()
    assert job.rows(reader.url) and pgveil.audit(job.path).findings.passed


def test_a_readers_function_in_the_jobs_query_is_refused(job, reader):
    execute(reader.url, PLANT.format("upper(integer)", "text") + " IMMUTABLE")
    query = "SELECT upper(id) AS id, item FROM lines"
    with pytest.raises(GuaranteeError, match=r"function public.upper\(integer\)"):
        job.set(source={"query": query, "transaction": "id", "item": "item"}).plan()


def test_the_users_search_path_finds_the_source(job):
    job.table(BASKETS).database.query(
        "CREATE SCHEMA sales; ALTER TABLE lines SET SCHEMA sales;"
        "ALTER ROLE CURRENT_USER SET search_path = sales"
    )
    job.run()
    assert job.release() == RELEASE
    assert "6" in job.command("sql", "-c", "SELECT count(*) FROM lines").stdout


def test_a_publication_of_all_tables_is_named_and_stops_nothing(job):
    job.database.admin("CREATE PUBLICATION warehouse FOR ALL TABLES")
    source = {"transaction": "id", "item": "item"}
    job.file("o.csv", "id,item,n\n1,A,1\n1,C,1\n2,D,1\n2,D,2\n", **source)
    for summary in (job.plan(), job.run()):
        assert any('"warehouse" carries' in warning for warning in summary.warnings)
    assert job.set(release={"columns": ["n"]}).approved().inserted == 3
    assert job.set(release=None).run().outcome == "published"
    assert job.run(start_over=True).inserted == 2


def test_a_publication_of_the_release_alone_is_no_cause_for_a_warning(job):
    job.run()
    job.database.admin(f"CREATE PUBLICATION partner FOR TABLE {job.private('release')}")
    assert job.run().warnings == []


def test_a_member_of_rds_replication_is_no_reader(job, reader):
    job.database.admin(f"CREATE ROLE rds_replication ROLE {reader.name}")
    job.database.roles.append("rds_replication")
    with pytest.raises(GuaranteeError, match="rds_replication"):
        job.run()


def test_a_reader_cannot_keep_the_job_from_running(job, reader):
    locks = []
    seen = "SELECT classid::int, objid::int FROM pg_locks WHERE locktype = 'advisory'"
    mine = " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    job.run(progress=lambda phase, done: locks.extend(execute(reader.url, seen + mine)))
    assert locks
    with psycopg.connect(reader.url, autocommit=True) as connection:
        for lock in locks:
            connection.execute("SELECT pg_advisory_lock(%s, %s)", lock)
        assert job.table(BASKETS | {4: "F"}).run().inserted == 1


def test_backslashes_that_escape_in_the_users_literals_break_nothing(job):
    job.table(BASKETS | {4: ["=x", "y\t"]}).set(mining={"min_support": 1})
    job.database.query("ALTER ROLE CURRENT_USER SET standard_conforming_strings = off")
    query = r"SELECT * FROM lines WHERE item <> 'y\t'"
    job.set(source={"query": query, "transaction": "id", "item": "item"}).run()
    assert job.release() == RELEASE | {4: {"=x"}}
    assert pgveil.audit(job.path).findings.deletions == 2
    assert pgveil.export(job.path, job.folder / "out.csv").guarded_cells == 1


@pytest.mark.parametrize("source", [{"table": "parts"}, {"query": "TABLE parts"}])
@pytest.mark.parametrize(
    "reload",
    [
        "TRUNCATE low; INSERT INTO low SELECT * FROM lines WHERE id < 3",
        "TRUNCATE parts; INSERT INTO parts TABLE lines",
        "DROP TABLE low; INSERT INTO spare SELECT * FROM lines WHERE id < 3;"
        "ALTER TABLE parts ATTACH PARTITION spare FOR VALUES FROM (0) TO (3)",
        "DROP TABLE parts; INSERT INTO spare TABLE lines; ALTER TABLE spare RENAME TO parts",
    ],
)
def test_a_source_that_is_reloaded_as_the_run_starts_is_read_whole(job, source, reload):
    job.table(BASKETS).database.query(
        "CREATE TABLE parts (LIKE lines) PARTITION BY RANGE (id); CREATE TABLE spare (LIKE lines);"
        "CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (3);"
        "CREATE TABLE high PARTITION OF parts DEFAULT; INSERT INTO parts TABLE lines"
    )
    job.set(source=source | {"transaction": "id", "item": "item"}).run()
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"
    with psycopg.connect(job.database.url) as loader:

        def commit():
            wait_until(lambda: job.database.admin(waiting, [job.database.name]))
            loader.commit()

        loader.execute(reload)
        thread = threading.Thread(target=commit)
        thread.start()
        summary = job.run()
        thread.join()
    assert (summary.outcome, job.release()) == ("unchanged", RELEASE)


@pytest.mark.parametrize("start_over", [False, True])
def test_a_reader_with_an_older_snapshot_sees_a_release_whose_key_is_retyped(job, start_over):
    job.table(BASKETS).run()
    job.database.query("ALTER TABLE lines ALTER id TYPE bigint")
    with psycopg.connect(job.database.url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert job.run(start_over=start_over).outcome == "published"
        assert reader.execute("TABLE released.shop").rowcount == 4
    assert job.run().outcome == "unchanged"


def test_many_patterns_beside_a_small_job(tmp_path, job):
    job.run()
    job.database.query("ANALYZE; ALTER ROLE CURRENT_USER SET statement_timeout = '30s'")
    pairs = [f"{number} {number + 1}" for number in range(30_000)]
    (tmp_path / "pairs.txt").write_text("\n".join(pairs))
    large = Job(tmp_path, job.database, "large").baskets(pairs).set(sensitivity=None)
    for below in (3, 2):
        summary = large.set(hide={"below": below, "file": "pairs.txt"}).run()
        assert {pattern.support_after for pattern in summary.patterns} == {1}
