"""Tables and queries as sources."""

import datetime
import uuid

import psycopg
import pytest

import pgveil
from pgveil import DatabaseError, InputError, limits
from support.jobs import LINES, SECRET, Job, shoppers

BASKETS = {1: "AC", 2: "CD", 3: "BE"}
RELEASE = {1: {"A"}, 2: {"D"}, 3: {"B", "E"}}


def from_query(job, query):
    return job.set(source={"query": query, "transaction": "id", "item": "item"})


@pytest.mark.parametrize(
    ("kind", "expression", "first"),
    [
        ("integer", "id", 1),
        ("character varying(9)", "'o-' || id", "o-1"),
        ("uuid", "lpad(id::text, 32, '0')", uuid.UUID(int=1)),
        ("date", "date '2020-01-01' + id", datetime.date(2020, 1, 2)),
        ("numeric(5,1)", "id", 1),
    ],
)
def test_the_key_keeps_its_type(job, kind, expression, first):
    job.table(BASKETS)
    job.database.query(f"ALTER TABLE lines ALTER id TYPE {kind} USING ({expression})::{kind}")
    job.run()
    job.database.query("INSERT INTO lines SELECT id, 'F' FROM lines WHERE item = 'A'")
    assert job.run().inserted == 1
    assert job.release()[first] == {"A", "F"}
    assert job.database.query(
        "SELECT format_type(atttypid, atttypmod) FROM pg_attribute "
        "WHERE attrelid = 'released.shop'::regclass AND attname = 'id'"
    ) == [(kind,)]


@pytest.mark.parametrize("kind", ["integer", "bigint", "character(4)", "numeric"])
def test_the_item_keeps_its_type(job, kind):
    job.table({1: "12", 2: "13"})
    job.database.query(f"ALTER TABLE lines ALTER item TYPE {kind} USING item::{kind}")
    job.hide([1, 2]).run()
    job.database.query("INSERT INTO lines VALUES (2, '2')")
    job.run()
    expected = "SELECT * FROM lines WHERE (id, item::text) NOT IN ((1, '1'), (2, '2'))"
    assert sorted(job.rows()) == sorted(job.database.query(expected))


@pytest.mark.parametrize("source", [{"table": "lines"}, {"query": "TABLE lines -- 100%s"}])
def test_every_command_takes_percent_signs(job, source):
    job.table(shoppers(1, range(200))).hide(SECRET, below="chance")
    job.database.query("""
        ALTER TABLE lines RENAME id TO "%s"; ALTER TABLE lines RENAME item TO "%(item)s";
        ALTER TABLE lines ADD "vat %" text DEFAULT '7%', ADD "%%" integer DEFAULT 1""")
    names = {"transaction": "%s", "item": "%(item)s", "changed": "%%", "ignore": ["50% off"]}
    partner = {"name": "100%", "columns": ["vat %"], "where": {"vat %": "7%"}}
    job.set(source=source | names, partners=[partner], mining={"min_support": 5})
    planned, first = job.plan(html=job.folder / "plan.html"), job.run()
    job.database.query("INSERT INTO lines VALUES (900, 'tea'), (900, '50% off')")
    assert job.run().inserted == 1
    found = pgveil.audit(job.path, partner="100%", html=job.folder / "audit.html").findings
    assert found.deletions == first.deletions == planned.deletions > 0
    assert pgveil.mine(job.path, partner="100%").findings.itemsets
    assert (
        pgveil.export(job.path, job.folder / "new.csv", partner="100%", since=first.run).rows == 1
    )


@pytest.mark.parametrize("spelling", ['My Shop.Order "Lines" 5%', '"My Shop"."Order ""Lines"" 5%"'])
def test_any_identifier_and_a_key_of_two_columns(tmp_path, database, spelling):
    database.query(
        'CREATE SCHEMA "My Shop"; CREATE TABLE "My Shop"."Order ""Lines"" 5%" '
        '("Till {no}" int, "%(day)s" text, "Item; --" text, "select" int);'
        """INSERT INTO "My Shop"."Order ""Lines"" 5%" VALUES """
        "(1, 'mon', 'A', 1), (1, 'mon', 'C', 2), (1, 'tue', 'C', 3), (2, 'mon', 'D', 4)"
    )
    job = Job(tmp_path, database, 'A "job" 100%')
    source = {"table": spelling, "transaction": ["Till {no}", "%(day)s"], "item": "Item; --"}
    job.set(source=source, release={"columns": ["select"]}).run()
    assert job.rows() == [(1, "mon", "A", 1), (1, "tue", "C", 3), (2, "mon", "D", 4)]
    assert job.command("audit").returncode == 0
    assert job.command("export", tmp_path / "out.csv").returncode == 0
    assert (tmp_path / "out.csv").read_text().startswith("Till {no},%(day)s,Item; --,select\n")


@pytest.mark.parametrize(
    "definition",
    [
        "CREATE VIEW other AS TABLE lines",
        "CREATE MATERIALIZED VIEW other AS TABLE lines",
        "CREATE TABLE other (LIKE lines) PARTITION BY RANGE (id);"
        "CREATE TABLE low PARTITION OF other FOR VALUES FROM (0) TO (2);"
        "CREATE TABLE high PARTITION OF other DEFAULT; INSERT INTO other TABLE lines",
    ],
)
def test_views_and_partitioned_tables(job, definition):
    job.table(BASKETS).database.query(definition)
    job.set(source=LINES | {"table": "other"}).run()
    assert job.release() == RELEASE


def test_a_query_may_hold_anything_that_sql_allows(job):
    query = "SELECT * FROM lines WHERE item NOT LIKE '%s{x}:y;\n' -- the end\n;"
    from_query(job.table(BASKETS), query).run()
    assert job.release() == RELEASE


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM lines RETURNING *",
        "WITH gone AS (DELETE FROM lines RETURNING *) TABLE gone",
        "TABLE lines; DELETE FROM lines",
        "SELECT * FROM lines, wipe()",
    ],
)
def test_a_query_cannot_write(job, query):
    job.table(BASKETS).database.query(
        "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM lines; SELECT 1'"
    )
    with pytest.raises((InputError, DatabaseError)):
        from_query(job, query).run()
    assert job.database.query("SELECT count(*) FROM lines") == [(6,)]


def test_the_source_is_read_from_one_snapshot(job):
    def meanwhile(phase, done):
        job.database.query("INSERT INTO lines VALUES (9, 'A'), (9, 'C')")

    assert job.table(BASKETS).run(progress=meanwhile).rows == 6
    assert job.release() == RELEASE


def test_rows_without_a_key_or_an_item_are_counted_and_left_out(job):
    job.table(BASKETS | {None: "AC", 4: [None, "", "  ", "NONE"]})
    summary = job.set(source=LINES | {"ignore": ["NONE"]}).run()
    assert (summary.transactions, summary.skipped_rows) == (3, 6)
    assert job.release() == RELEASE


def test_a_key_that_grows_wider_keeps_its_ledger(job):
    job.table(BASKETS).run()
    job.database.query("ALTER TABLE lines ALTER id TYPE bigint")
    job.set(sensitivity={"D": 5}).run()
    assert job.release() == RELEASE


def test_select_on_the_named_columns_is_enough(job):
    job.database.admin(
        "CREATE TABLE lines AS SELECT 1 AS id, unnest(ARRAY['A', 'C', 'D']) AS item, 0 AS private"
    )
    with pytest.raises(DatabaseError, match=r"permission denied.*SELECT on the source"):
        job.set(source=LINES).run()
    job.database.admin(f"GRANT SELECT (id, item) ON lines TO {job.database.owner}")
    assert job.run().deletions == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"table": "line"}, 'no table or view line. Did you mean "lines"'),
        ({"table": "a b.c d.e"}, "no table or view"),
        ({"item": "itme"}, 'no column "itme". Did you mean "item"'),
        ({"item": "ID"}, "named twice"),
    ],
)
def test_a_wrong_name_is_explained(job, source, message):
    with pytest.raises(InputError, match=message):
        job.table(BASKETS).set(source=LINES | source).run()


def test_an_emptied_source_leaves_the_release(job):
    job.table(BASKETS).run()
    with pytest.raises(InputError, match="empty"):
        job.table({}).run()
    assert job.release() == RELEASE


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT 1 AS id, repeat('x', {limits.ITEM_LENGTH + 1}) AS item",
        f"SELECT 1 AS id, generate_series(0, {limits.BASKET_SIZE}) AS item",
    ],
)
def test_limits_hold_for_tables_too(job, query):
    with pytest.raises(InputError, match="the limit is"):
        from_query(job, query).run()


def test_the_source_table_can_be_altered_between_runs(job):
    job.table(BASKETS).run()
    with psycopg.connect(job.database.url) as connection:
        connection.execute("DROP TABLE lines")  # nothing of pgveil's depends on it
    assert job.release() == RELEASE


def test_a_key_whose_new_type_cannot_hold_the_ledger(job):
    job.table(BASKETS).database.query(
        "ALTER TABLE lines ALTER id TYPE text; UPDATE lines SET id = 'A1' WHERE id = '1'"
    )
    job.run()
    job.database.query(
        "UPDATE lines SET id = 1 WHERE id = 'A1'; ALTER TABLE lines ALTER id TYPE int USING id::int"
    )
    with pytest.raises(InputError, match="Cast it to its old type"):
        job.run()
    job.run(start_over=True)
    assert job.release() == RELEASE


def test_an_item_that_has_left_need_not_fit_the_new_type(job):
    job.table({1: "12", 2: ["POST"]}).hide([1, 2]).run()
    job.table({1: "12"}).run()
    job.database.query("ALTER TABLE lines ALTER item TYPE int USING item::int")
    job.run()
    assert job.rows() == [(1, 2)]


def test_a_domain_is_released_as_its_base_type(job):
    job.table(BASKETS).approved()
    job.database.query(
        "CREATE DOMAIN amount AS numeric(4, 1) NOT NULL; ALTER TABLE lines ADD n amount DEFAULT 2"
    )
    job.set(release={"columns": ["n"]}).approved()
    assert {str(row[2]) for row in job.rows()} == {"2.0"}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT to_json(id) AS id, item FROM lines", "cannot be a key"),
        ("SELECT id, item::int FROM lines", "query or view fails"),
    ],
)
def test_a_query_that_cannot_work_is_bad_input(job, query, message):
    with pytest.raises(InputError, match=message):
        from_query(job.table(BASKETS), query).run()
