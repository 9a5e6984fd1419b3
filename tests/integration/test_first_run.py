"""A first run commits as it goes, so that a second connection can share its work."""

import threading

import psycopg
import pytest

from pgveil import DatabaseError
from pgveil.database.statements import Statements
from support.jobs import PAPER
from support.postgres import wait_until

RULES = """
    SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'pgveil'::regnamespace
    UNION ALL SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'pgveil'
    ORDER BY 1, 2"""
OPEN = """
    SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text IN ('pgveil', 'released')
    AND relkind IN ('r', 'v') AND has_table_privilege(%s, oid, 'SELECT')"""
BACKENDS = """
    SELECT 1 FROM pg_stat_activity
    WHERE application_name = 'pgveil' AND datname = current_database()"""


@pytest.fixture
def before(monkeypatch):
    """`before(name, action)` calls the action with the connection about to run a statement."""
    actions, execute = {}, Statements.execute

    def watched(self, name, *arguments, **fields):
        actions.pop(name, lambda connection: None)(self.connection)
        return execute(self, name, *arguments, **fields)

    monkeypatch.setattr(Statements, "execute", watched)
    return actions.__setitem__


def fail(connection):
    connection.execute("SELECT 1 / 0")


def test_the_two_indexes_are_built_at_the_same_time(job, before):
    both = threading.Barrier(2, timeout=30)
    for statement in ("release.add_item_index", "release.add_row_index"):
        before(statement, lambda _: both.wait())
    assert job.run().inserted == 17


def test_a_role_with_one_connection_gets_the_same_tables(job, new_database, monkeypatch):
    if job.database.workers:
        pytest.skip("Citus itself connects to the coordinator")
    job.run()
    rows, rules = job.rows(), job.database.query(RULES)
    assert not [rule for rule in rules if "NOT VALID" in rule[1]]
    with new_database() as limited:
        limited.admin(f"ALTER ROLE {limited.owner} CONNECTION LIMIT 1")
        monkeypatch.setenv("PGVEIL_HOME", str(job.folder / "home"))
        job.set(database=limited.url).run()
        limited.admin(f"ALTER ROLE {limited.owner} CONNECTION LIMIT -1")
        assert (job.rows(limited.url), limited.query(RULES)) == (rows, rules)


def test_rows_that_break_a_foreign_key_are_not_published(job):
    job.plan()
    insert = f"INSERT INTO {job.private('transaction_items')} VALUES (99, 1)"
    if job.database.workers:  # where the load itself validates the keys
        with pytest.raises(psycopg.errors.ForeignKeyViolation):
            job.database.admin(insert)
        return
    job.database.admin(f"SET session_replication_role = replica; {insert}")
    with pytest.raises(DatabaseError, match="ForeignKeyViolation"):
        job.run()
    assert job.database.query("SELECT to_regclass('released.shop')") == [(None,)]


@pytest.mark.parametrize(
    "statement",
    ["load.validate", "release.create", "release.add_item_index", "lookup.keep", "view.grant"],
)
def test_one_that_fails_shows_nothing_and_the_next_starts_afresh(job, before, statement):
    reader = job.database.role().name
    job.database.query(f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {reader}")
    before(statement, fail)
    with pytest.raises(DatabaseError):
        job.set(release={"grant": [reader]}).run()
    assert job.database.query(OPEN, [reader]) == []
    job.baskets([*PAPER, "B E"]).hide("BE", sensitivity={"B": 0})
    assert job.plan().deletions == job.run().deletions == 3
    assert job.rows() == sorted(
        (key, item)
        for key, basket in enumerate([*PAPER, "B E"], 1)
        for item in basket.split()
        if not (item == "E" and "B" in basket)
    )
    assert job.outcomes() == ["failed", "published"]


def test_a_failure_cancels_the_work_on_the_second_connection(job, before):
    def fail_later(connection):
        wait_until(lambda: job.database.admin(BACKENDS + " AND wait_event = 'PgSleep'"))
        fail(connection)

    before("load.validate", lambda connection: connection.execute("SELECT pg_sleep(3600)"))
    before("release.create", fail_later)
    with pytest.raises(DatabaseError, match="DivisionByZero"):
        job.run()
    wait_until(lambda: not job.database.admin(BACKENDS))


def test_a_later_run_that_fails_commits_nothing(job, before):
    job.run()
    rows, rules = job.rows(), job.database.query(RULES)
    before("lookup.keep", fail)
    with pytest.raises(DatabaseError):
        job.hide("BE").run(start_over=True)
    assert (job.rows(), job.database.query(RULES)) == (rows, rules)


def test_starting_over_keeps_the_indexes_and_shows_an_older_snapshot_whole_rows(job):
    job.run()
    rules = job.database.query(RULES)
    with psycopg.connect(job.database.url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        summary = job.hide("BE").run(start_over=True)
        assert sorted(reader.execute("TABLE released.shop")) == job.rows()
    assert (summary.removed, summary.inserted, len(job.rows())) == (17, 20, 20)
    assert job.database.query(RULES) == rules


def test_starting_over_gives_way_to_a_reader_in_a_transaction(job):
    job.run()
    with psycopg.connect(job.database.url) as reader:
        rows = sorted(reader.execute("TABLE released.shop"))
        with pytest.raises(DatabaseError, match="holds a lock"):
            job.hide("BE").run(start_over=True)
    assert job.rows() == rows
