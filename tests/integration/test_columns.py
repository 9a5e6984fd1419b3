import pytest

from pgveil import DatabaseError
from pgveil.dataset import ledger
from support.jobs import LINES

KEPT = [(1, "A", 1), (2, "B", 4), (2, "B", 4), (2, "E", None)]


@pytest.fixture
def job(job):
    job.database.query(
        "CREATE TABLE lines (id int, item text, quantity int, price numeric, note json);"
        "INSERT INTO lines VALUES (1, 'A', 1, 1.5, '{}'), (1, 'C', 2, 0.25, NULL),"
        "(1, 'C', 3, 0.5, NULL), (2, 'B', 4, 2, '[]'), (2, 'B', 4, 2, '[]'),"
        "(2, 'E', NULL, 7, NULL)"
    )
    return job.hide("AC", sensitivity={"A": 0}).set(source=LINES, release={"columns": ["quantity"]})


def columns(job, *names, **keys):
    return job.set(release={"columns": list(names), **keys})


def test_each_line_is_a_row_and_a_victim_takes_all_its_lines(job):
    summary = job.run()
    assert job.rows() == KEPT
    assert (summary.rows, summary.deletions) == (4, 1)


def test_the_owner_sees_what_the_supplier_will_miss(job):
    columns(job, "quantity", "price", "note")
    for summary in (job.plan(), job.run()):
        (victim,) = summary.victims
        assert (victim.lines, victim.sums) == (2, {"quantity": "5", "quantity x price": "2.00"})


def test_a_changed_or_repeated_line_is_published(job):
    columns(job, "quantity", "note").run()
    job.database.query(
        "UPDATE lines SET quantity = 9 WHERE item = 'E';"
        "INSERT INTO lines SELECT * FROM lines WHERE item IN ('A', 'C')"
    )
    job.run()
    assert sorted(row[:3] for row in job.rows()) == [KEPT[0], *KEPT[:3], (2, "E", 9)]


def test_a_new_column_of_the_source_does_not_show(job):
    job.run()
    job.database.query("ALTER TABLE lines ADD margin int DEFAULT 3")
    assert job.run().outcome == "unchanged"
    assert job.rows() == KEPT


def test_columns_can_come_and_go_while_victims_and_grants_stay(job):
    reader, friend = job.database.role(), job.database.role()
    columns(job, grant=[reader.name]).approved()
    job.database.query(
        f"GRANT USAGE ON SCHEMA released TO {friend.name};"
        f"GRANT SELECT ON released.shop TO {friend.name}"
    )
    job.set(sensitivity={"C": 0})
    columns(job, "quantity", grant=[reader.name]).approved()
    assert sorted(job.rows(reader.url)) == KEPT
    columns(job, "price", grant=[reader.name]).approved()
    assert sorted(job.rows(friend.url)) == [(1, "A", 1.5), (2, "B", 2), (2, "B", 2), (2, "E", 7)]
    columns(job, grant=[reader.name]).approved()
    assert sorted(job.rows(reader.url)) == [(1, "A"), (2, "B"), (2, "E")]


def test_the_release_is_still_indexed_while_its_first_column_is_added(job, monkeypatch):
    """Without the index, each transaction would cost a scan of the whole release."""
    indexed, recall = [], ledger.recall

    def note_and_recall(items, previous):
        indexed.append(items.dataset.has("release_by_row"))
        return recall(items, previous)

    monkeypatch.setattr(ledger, "recall", note_and_recall)
    job.file("lines.csv", "id,item,n\n1,A,1\n1,C,1\n2,D,1\n2,D,1\n", transaction="id", item="item")
    for release in (None, {"columns": ["n"]}, None):
        job.hide("AC").set(release=release).approved()
    assert set(indexed) == {True} and len(job.rows()) == 2


def test_a_dependent_view_survives_a_new_column_and_blocks_the_loss_of_one(job):
    job.approved()
    job.database.query("CREATE VIEW sold AS SELECT sum(quantity) FROM released.shop")
    columns(job, "quantity", "price").approved()
    with pytest.raises(DatabaseError, match="sold depends"):
        columns(job, "price").approved()
    assert job.database.query("TABLE sold") == [(9,)]


def test_telltale_columns_are_named_with_the_reason(job):
    query = (
        "SELECT *, row_number() OVER (PARTITION BY id) AS n, "
        "sum(price) OVER (PARTITION BY id) AS t FROM lines"
    )
    job.set(source={"query": query, "transaction": "id", "item": "item"})
    numbered, total = columns(job, "quantity", "price", "n", "t").plan().warnings
    assert '"n"' in numbered and "numbers the lines" in numbered
    assert '"t"' in total and 'the sum of "price"' in total
