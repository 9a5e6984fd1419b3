"""`export --since`: a partner who applies each file of changes has what the view has."""

import csv
import gzip
import io
import random
from collections import Counter

import pytest

import pgveil
from pgveil import InputError
from support.chains import open_chain, orders, sell, together

NORTH = {"name": "north", "columns": ["quantity"], "where": {"store": [1, 2]}, "holding": ["beer"]}


@pytest.fixture
def chain(job):
    return open_chain(job, orders(0, range(60))).set(release={"columns": ["quantity"]})


def exported(job, **options):
    file = job.folder / "out.csv"
    pgveil.export(job.path, file, **options)
    return [tuple(row) for row in csv.reader(file.read_text().splitlines()[1:])]


def applied(copy, changes):
    copy = list(copy)
    for *row, change in changes:
        if change == "remove":
            assert not any(row[2:])
            assert tuple(row[:2]) in {line[:2] for line in copy}
            copy = [line for line in copy if list(line[:2]) != row[:2]]
        else:
            copy.append(tuple(row))
    return Counter(copy)


@pytest.mark.parametrize("partner", [None, "north"])
def test_the_changes_since_any_run_lead_to_the_view(chain, partner):
    draw, copies = random.Random(0), {}
    chain.set(**{"release": None, "partners": [NORTH]} if partner else {})
    for night in range(1, 7):
        run = chain.run().run
        now = copies[run] = exported(chain, partner=partner)
        for since, copy in copies.items():
            changes = exported(chain, partner=partner, since=since)
            assert applied(copy, changes) == Counter(now)
            assert {row[:2] for row in changes} <= {row[:2] for row in (*copy, *now)}
            assert together([*copy, *changes]) == 0
            assert bool(changes) == (since != run)
        sell(
            chain, orders(night, [*range(60 * night, 60 * night + 60), *draw.sample(range(60), 9)])
        )
        chain.database.query("DELETE FROM lines WHERE id %% 11 = %s", [night])
        chain.database.query("UPDATE lines SET quantity = 3 - quantity WHERE id % 7 = 0")


def test_a_row_that_came_and_went_or_went_and_came_is_not_shown(chain):
    first = chain.set(release=None).run().run
    chain.database.query("DELETE FROM lines WHERE id = 7")
    sell(chain, {100: {"food 1"}})
    chain.run()
    chain.database.query("DELETE FROM lines WHERE id = 100")
    sell(chain, {7: orders(0, range(60))[7]})
    chain.run()
    assert exported(chain, since=first) == []


def test_an_erasure_is_carried_until_it_is_purged(chain):
    first, gone = chain.run().run, [row for row in exported(chain) if row[0] == "7"]
    chain.database.query("DELETE FROM lines WHERE id = 7")
    second = chain.run().run
    pgveil.purge(chain.path, older_than=3)
    assert exported(chain, since=first) == [(*row[:2], "", "remove") for row in gone] != []
    pgveil.purge(chain.path)
    assert chain.database.query(f"TABLE {chain.private('changes')}") == []
    with pytest.raises(InputError, match=f"known only from run {second} on"):
        exported(chain, since=first)
    assert exported(chain, since=second) == []


@pytest.mark.parametrize("event", ["start over", "column", "by hand", "age", "partner"])
def test_changes_that_are_not_all_known_are_refused(chain, event):
    first = chain.run().run
    sell(chain, orders(1, range(60, 90)))
    chain.run()
    if event == "column":
        chain.set(release=None)
    elif event == "partner":
        chain.set(release=None, partners=[NORTH | {"name": "shop"}])
    elif event == "by hand":
        chain.edit("DELETE FROM released.shop WHERE id = 7")
        chain.database.query("DELETE FROM lines WHERE id = 7")
        with pytest.raises(InputError, match="edited"):
            exported(chain, since=first)
    elif event == "age":
        chain.database.query("UPDATE pgveil.runs SET finished_at = now() - interval '36 days'")
        sell(chain, {100: {"food 1"}})
    last = chain.approved(start_over=event == "start over").run
    partner = "shop" if event == "partner" else None
    with pytest.raises(InputError, match="Send a whole export"):
        exported(chain, since=first, partner=partner)
    assert exported(chain, since=last, partner=partner) == []


@pytest.mark.parametrize(
    ("file", "since", "message"),
    [
        ("a.csv", 99, "no finished run 99"),
        ("a.csv", 10**30, "no finished"),
        ("a.dat", 1, "no keys"),
    ],
)
def test_a_faulty_request_is_refused(chain, file, since, message):
    chain.run()
    with pytest.raises(InputError, match=message):
        pgveil.export(chain.path, chain.folder / file, since=since)


def test_zipped_and_piped_exports_are_the_plain_one(chain):
    chain.run()
    plain, zipped = chain.folder / "a.csv", chain.folder / "a.csv.gz"
    assert pgveil.export(chain.path, plain).rows == pgveil.export(chain.path, zipped).rows
    piped = chain.command("export", "-")
    assert gzip.decompress(zipped.read_bytes()).decode() == piped.stdout == plain.read_text()
    assert "standard output" in piped.stderr


def test_changes_as_parquet(chain):
    from pyarrow import parquet

    first = chain.run().run
    sell(chain, {100: {"food 1"}})
    chain.run()
    pgveil.export(chain.path, chain.folder / "a.parquet", since=first)
    table = parquet.read_table(io.BytesIO((chain.folder / "a.parquet").read_bytes()))
    assert table.to_pylist() == [{"id": 100, "item": "food 1", "quantity": 2, "change": "add"}]
