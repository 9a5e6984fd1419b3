"""What a role that may only select from the view can find out."""

import json
import re
from collections import defaultdict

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


def scans(url, query, *without):
    """The nodes of the query's plan. On a cluster, those of the workers' plans."""

    def walk(part):
        if "Node Type" in part and "Distributed Query" not in part:
            yield part
        for child in part.values() if isinstance(part, dict) else part:
            yield from walk(child) if isinstance(child, dict | list) else ()

    with psycopg.connect(url) as connection:
        connection.execute("SET citus.propagate_set_commands = 'local'")
        connection.execute("SET citus.explain_all_tasks = on")
        for kind in without:
            connection.execute(f"SET LOCAL enable_{kind} = off")
        return list(walk(connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}").fetchone()))


def rows_touched(url, condition):
    """The most rows that any node of a bitmap plan saw, dead index entries included."""
    nodes = scans(url, f"SELECT * FROM released.shop WHERE {condition}", "seqscan", "indexscan")
    assert "Bitmap Index Scan" in json.dumps(nodes)
    return max(node["Actual Rows"] for node in nodes)


def test_explain_shows_no_victim(reader):
    assert rows_touched(reader.url, "item = 'diapers'") == 0
    assert rows_touched(reader.url, "id = 5") == rows_touched(reader.url, "id = 6") == 2


def test_the_view_rests_on_the_release_alone(job, reader):
    nodes = scans(reader.url, "TABLE released.shop")
    tables = {re.sub(r"_\d+$", "", node["Relation Name"]) for node in nodes}  # a shard's number
    assert {f"pgveil.{table}" for table in tables} == {job.private("release")}
    assert not any("Filter" in node or "Plans" in node for node in nodes)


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


def is_in_order(job):
    """As a plain SELECT gives the rows. On a cluster, within each shard."""
    shard = f"get_shard_id_for_distribution_column('{job.private('release')}', %s::bigint)"
    shards = defaultdict(list)
    for row in job.database.query("TABLE released.shop"):
        place = job.database.query(f"SELECT {shard}", row[:1]) if job.database.workers else ""
        shards[str(place)].append(row)
    return all(rows == sorted(rows) for rows in shards.values())


def test_the_order_of_rows_says_nothing(job):
    job.baskets(["Z C D", "Y B", "X D C Z", "D B"]).hide("CD").run()
    assert is_in_order(job)


def test_starting_over_does_not_put_the_old_victims_last(job):
    job.run()
    job.hide("BE").run(start_over=True)
    assert is_in_order(job)


def test_the_private_tables_and_their_statistics_are_closed(job, reader):
    tables = job.database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'pgveil'")
    assert len(tables) > 10
    for (table,) in tables:
        is_shown = job.database.workers and f"pgveil.{table}" == job.private("release")
        for column in ("ctid", "xmin", "xmax", "cmin", "cmax") if is_shown else ("",):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                execute(reader.url, f"SELECT {column} FROM pgveil.{table}")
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
