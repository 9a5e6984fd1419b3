"""A nightly run writes little and gets in nobody's way."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import pgveil
from pgveil import AlreadyRunningError, DatabaseError
from pgveil.database import session
from pgveil.operations.drop import drop
from pgveil.release import change_log
from pgveil.sources import writer
from support.jobs import PAPER, Job, command

BASKETS = {1: "AC", 2: "CD", 3: "BE"}


def versions(job, table):
    return set(job.database.query(f"SELECT xmin::text, ctid::text FROM {job.private(table)}"))


def test_with_nothing_changed_nothing_is_rewritten(job):
    first = job.table(BASKETS).run()
    names = ("release", "ledger", "transaction_items", "sensitive_transactions")
    before = [versions(job, name) for name in names]
    second = job.table(BASKETS).run()
    assert [versions(job, name) for name in names] == before
    assert (second.outcome, second.deletions, second.new_deletions) == ("unchanged", 2, 0)
    assert second.victims == first.victims


def test_only_the_difference_is_written(job):
    job.table(BASKETS).run()
    before = versions(job, "release")
    summary = job.table({1: "AC", 3: "BEF", 4: "ACB"}).run()
    after = versions(job, "release")
    assert (
        (len(after - before), len(before - after)) == (summary.inserted, summary.removed) == (3, 1)
    )


def test_changes_that_a_plan_loaded_are_still_published(job):
    job.table(BASKETS).run()
    job.table({1: "AC", 2: "CD", 4: "F"}).plan()
    job.table({1: "AC", 2: "CD", 4: "F", 5: "B"}).run()
    assert job.release() == {1: {"A"}, 2: {"D"}, 4: {"F"}, 5: {"B"}}


@pytest.mark.parametrize("positional", [True, False])
def test_a_large_change_rebuilds_the_foreign_keys(job, monkeypatch, positional):
    monkeypatch.setattr(writer, "_BULK_ROWS", 0)
    keys = "SELECT oid FROM pg_constraint WHERE contype = 'f' AND conrelid = %s::regclass"
    (job if positional else job.table(BASKETS)).run()
    before = job.database.query(keys, [job.private("transaction_items")])
    (job.baskets(PAPER * 2) if positional else job.table(BASKETS | {4: "XYZ"})).run()
    after = job.database.query(keys, [job.private("transaction_items")])
    assert len(after) == 2
    assert not set(before) & set(after)


def test_an_open_reader_or_backup_neither_waits_nor_blocks(job, monkeypatch):
    monkeypatch.setattr(writer, "_BULK_ROWS", 0)
    job.approved()
    job.database.query("CREATE VIEW built_on_it AS SELECT count(*) FROM released.shop")
    with psycopg.connect(job.database.url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for (table,) in reader.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'pgveil'"
        ):
            reader.execute(f"LOCK pgveil.{table} IN ACCESS SHARE MODE")
        assert reader.execute("TABLE built_on_it").fetchall() == [(17,)]
        job.baskets([*PAPER, "B E F"]).hide("AC", "CD", "BE").approved()
        assert reader.execute("TABLE built_on_it").fetchall() == [(17,)]
    assert job.database.query("TABLE built_on_it") == [(17 + 3 - 3,)]


def test_the_database_does_not_grow_on_steady_data(job, monkeypatch):
    monkeypatch.setattr(change_log, "DAYS", 0)
    size = (
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' "
        "AND relnamespace = 'pgveil'::regnamespace"
    )
    sizes = []
    for night in range(14):
        baskets = {key: "ACDE" if key % 2 else "BE" for key in range(1500)}
        job.table(baskets | dict.fromkeys(range(2000, 2500), "XY" if night % 2 else "YZ")).run()
        sizes += job.database.query(size)[0]
    assert sizes[-1] <= max(sizes[:7]) * 105 / 100


@pytest.mark.parametrize(
    "edit",
    [
        "INSERT INTO released.shop VALUES (1, 'C'), (9, 'Z')",
        "DELETE FROM released.shop WHERE item = 'E'",
        "DROP VIEW released.shop",
        "CREATE OR REPLACE VIEW released.shop AS "
        "SELECT 1::bigint AS transaction_id, 'C' COLLATE \"C\" AS item",
        "DROP VIEW released.shop; CREATE VIEW released.shop AS SELECT 1 AS other",
    ],
)
def test_a_run_mends_an_edited_release(job, edit):
    job.run()
    before = job.release()
    job.edit(edit)
    job.run()
    assert job.release() == before
    assert job.run().outcome == "unchanged"


def test_a_second_run_of_a_job_is_refused_while_another_job_goes_on(job, tmp_path):
    other = Job(tmp_path, job.database, "other")
    seen = []

    def meanwhile(phase, done):
        if phase == "publish":
            with pytest.raises(AlreadyRunningError):
                job.run()
            seen.extend([job.command("run").returncode, other.run().outcome, job.outcomes()])

    job.run(progress=meanwhile)
    assert seen == [4, "published", ["running"]]


def test_jobs_start_side_by_side_on_a_new_database(tmp_path, database):
    readers = [database.role() for _ in range(4)]
    jobs = [Job(tmp_path, database, f"job_{number}") for number in range(4)]
    together = threading.Barrier(4, timeout=60)

    def run(job, reader):
        job.set(release={"grant": [reader.name]})
        job.run(progress=lambda phase, done: phase == "publish" and together.wait())
        return len(job.rows(reader.url))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, jobs, readers)) == [17] * 4


def test_ddl_gives_way_to_a_reader(job, monkeypatch):
    monkeypatch.setattr(session, "LOCK_ATTEMPTS", 2)
    job.run()
    with psycopg.connect(job.database.url) as reader:
        reader.execute("TABLE released.shop")
        with pytest.raises(DatabaseError, match="holds a lock"):
            drop(job.path, database=None, confirm=lambda question: True)
        assert reader.execute("TABLE released.shop").rowcount == 17


def test_drop_never_takes_what_others_built(job):
    job.run()
    job.database.query("CREATE VIEW built_on_it AS TABLE released.shop")
    with pytest.raises(DatabaseError, match="built_on_it depends"):
        drop(job.path, database=None, confirm=lambda question: True)
    assert len(job.rows()) == 17


def test_the_history_has_counts_times_and_a_salted_hash(job, tmp_path):
    other = Job(tmp_path, job.database, "other")
    job.run(), job.run(), other.run()
    with pytest.raises(pgveil.InputError):
        job.hide(["A", "secret"]).run()
    theirs, ours = pgveil.status(database=job.database.url).jobs
    failed, unchanged, published = ours.runs
    assert job.outcomes() == ["published", "unchanged", "failed"]
    assert published.counts["deletions"] == 5
    assert list(published.phases) == ["load", "look up", "choose", "delete", "verify", "publish"]
    assert published.policy_hash == unchanged.policy_hash != failed.policy_hash
    assert published.policy_hash != theirs.runs[0].policy_hash
    assert "hide.patterns[0][1]" in failed.error
    assert "secret" not in failed.error


@pytest.mark.parametrize("arguments", [["status"], ["drop", "--yes"]])
def test_a_mistyped_name_gets_a_suggestion(job, arguments):
    job.run()
    result = command(*arguments, "shpo", "--database", job.database.url)
    assert 'Did you mean "shop"?' in result.stdout + result.stderr
