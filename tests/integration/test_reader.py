"""What a role that may only select from the view can find out."""

import json

import psycopg
import pytest

from pgveil import GuaranteeError
from pgveil.dataset.planner_inputs import LookupArrays
from support.jobs import Job
from support.postgres import execute

SECRET = {
    key: {"beer", "diapers", "milk"} if key % 5 == 0 else {"beer", "milk"} for key in range(400)
}


@pytest.fixture
def reader(job):
    role = job.database.role()
    job.table(SECRET).hide(["beer", "diapers"], sensitivity={"beer": 0})
    job.set(release={"grant": [role.name]}).run()
    return role


def rows_touched(url, condition):
    """The most rows that any node of a bitmap plan saw, dead index entries included."""

    def walk(node):
        yield node["Actual Rows"]
        for child in node.get("Plans", ()):
            yield from walk(child)

    with psycopg.connect(url) as connection:
        connection.execute("SET enable_seqscan = off; SET enable_indexscan = off")
        query = f"EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM released.shop WHERE {condition}"
        ((explained,),) = connection.execute(query).fetchall()
    assert "Bitmap Index Scan" in json.dumps(explained)
    return max(walk(explained[0]["Plan"]))


def test_explain_shows_no_victim(reader):
    assert rows_touched(reader.url, "item = 'diapers'") == 0
    assert rows_touched(reader.url, "id = 5") == rows_touched(reader.url, "id = 6") == 2


def test_the_view_rests_on_the_release_alone(job, reader):
    ((explained,),) = execute(reader.url, "EXPLAIN (ANALYZE, FORMAT JSON) TABLE released.shop")
    plan = explained[0]["Plan"]
    assert f"pgveil.{plan['Relation Name']}" == job.private("release")
    assert "Plans" not in plan
    assert "Filter" not in plan


def test_a_routine_run_leaves_no_trace_either(job, reader):
    job.table(SECRET | {500: {"beer", "diapers"}}).run()
    assert rows_touched(reader.url, "item = 'diapers'") == 0


def test_a_refused_release_leaves_no_dead_entries(job, reader, monkeypatch):
    job.table(SECRET | {500: {"beer", "diapers"}})
    monkeypatch.setattr(LookupArrays, "add_victims", lambda *_: None)
    with pytest.raises(GuaranteeError):
        job.run()
    assert rows_touched(reader.url, "item = 'diapers'") == 0


def test_rows_taken_back_leave_no_dead_entries(job, reader):
    job.hide(["beer", "diapers"], ["milk"], sensitivity={"beer": 0}).approved()
    assert rows_touched(reader.url, "item = 'milk'") == 0


def test_only_the_key_and_the_item_are_there(job, reader):
    assert {len(row) for row in job.rows(reader.url)} == {2}
    for column in ("ctid", "xmin", "cmin"):
        with pytest.raises(psycopg.errors.UndefinedColumn):
            execute(reader.url, f"SELECT {column} FROM released.shop")


def test_the_order_of_rows_says_nothing(job):
    job.baskets(["Z C D", "Y B", "X D C Z", "D B"]).hide("CD").run()
    assert job.rows() == sorted(job.rows())


def test_starting_over_does_not_put_the_old_victims_last(job):
    job.run()
    job.hide("BE").run(start_over=True)
    assert job.rows() == sorted(job.rows())


def test_the_private_tables_and_their_statistics_are_closed(job, reader):
    tables = job.database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'pgveil'")
    assert len(tables) > 10
    for (table,) in tables:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            execute(reader.url, f"SELECT FROM pgveil.{table}")
    assert execute(reader.url, "SELECT * FROM pg_stats WHERE schemaname = 'pgveil'") == []


def test_the_catalog_names_no_item(reader):
    for catalog in ("class", "attribute", "constraint", "rewrite", "index", "proc", "description"):
        query = f"SELECT count(*) FROM pg_{catalog} c WHERE c::text LIKE '%diapers%'"
        assert execute(reader.url, query) == [(0,)]


def test_a_reader_cannot_write(reader):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        execute(reader.url, "DELETE FROM released.shop")


def test_readers_of_one_job_cannot_read_another(job, reader, tmp_path):
    other = Job(tmp_path, job.database, "other")
    other.set(release={"grant": [job.database.role().name]}).run()
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        other.rows(reader.url)
