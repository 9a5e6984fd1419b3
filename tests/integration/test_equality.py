"""What the reader's SQL calls equal is one item, or one transaction."""

import pytest

import pgveil
from support.jobs import LINES, SECRET, shoppers

PAIRS = "SELECT count(*) FROM released.shop a JOIN released.shop b USING (id) WHERE "


def create_blind_collation(job):
    if not job.database.query("SELECT 1 FROM pg_collation WHERE collname = 'und-x-icu'"):
        pytest.skip("this server lacks ICU")
    job.database.query(
        "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )


@pytest.fixture(
    params=[
        ("citext", "milk", "Milk", "tea"),
        ("numeric", "1.5", "1.50", "2"),
        ("interval", "1 day", "24:00:00", "2 days"),
        ("text COLLATE blind", "creme", "crème", "tea"),
    ],
    ids=lambda case: case[0],
)
def spellings(job, request):
    kind, *names = request.param
    if kind == "citext":
        job.database.extension("citext")
    if "COLLATE" in kind:
        create_blind_collation(job)
    job.database.query(f"CREATE TABLE lines (id integer, item {kind})")
    return names


def test_a_pattern_holds_for_every_spelling(job, spellings):
    one, same, other = spellings
    job.table({1: [one, other], 2: [same, other], 3: [one, same, other], 4: [one, same]})
    summary = job.hide([same, other], sensitivity={other: 0}).run()
    assert (summary.items, summary.rows, summary.deletions) == (2, 7, 3)
    assert summary.patterns[0].support_before == 3
    assert job.database.query(PAIRS + "a.item <> b.item") == [(0,)]
    assert len(job.rows()) == 4
    audited = pgveil.audit(job.path).findings
    assert (audited.patterns[0].support_before, audited.deletions) == (3, 3)


def test_a_victim_stays_deleted_in_another_spelling(job, spellings):
    one, same, other = spellings
    job.table({1: [one, other]}).hide([one, other], sensitivity={other: 0}).run()
    job.table({2: [other]}).run()
    job.table({1: [same], 2: [other]}).run()
    assert list(job.release()) == [2]


def test_victims_follow_an_item_that_gains_decimals(job):
    job.database.query("CREATE TABLE lines (id integer, item integer)")
    job.table({1: "12", 2: "3"}).hide([1, 2], sensitivity={"2": 0}).run()
    job.database.query("ALTER TABLE lines ALTER item TYPE numeric(4, 1)")
    job.set(sensitivity={"2": 9}).run()
    assert job.release() == {1: {2}, 2: {3}}


@pytest.mark.parametrize("key", [["id"], ["till", "id"]])
def test_a_key_whose_type_is_outside_the_search_path(job, key):
    job.database.query("CREATE SCHEMA ext")
    job.database.extension("citext", "ext")
    job.database.query("CREATE TABLE lines (id ext.citext, item text, till int DEFAULT 1, n int)")
    job.set(source=LINES | {"transaction": key}, release={"columns": ["n"]})
    insert = "INSERT INTO lines (id, item) VALUES "
    job.database.query(insert + "('o1', 'A'), ('O1', 'C'), ('O1', 'B'), ('o2', 'D')")
    assert (job.run().transactions, len(job.rows())) == (2, 3)
    job.database.query(insert + "('O2', 'C'), ('O2', 'E')")
    job.run()
    rows = sorted((row[-3].lower(), row[-2]) for row in job.rows())
    assert rows == [("o1", "A"), ("o1", "B"), ("o2", "D"), ("o2", "E")]
    assert pgveil.audit(job.path).findings.deletions == 2


@pytest.mark.parametrize("kind", ["varchar(20)", "citext"])
def test_every_command_takes_types_that_are_like_text(job, kind):
    job.database.extension("citext")
    job.table(shoppers(1, range(200))).hide(SECRET, below="chance")
    job.database.query(f"""
        ALTER TABLE lines ADD store {kind}, ADD till {kind} DEFAULT 'a',
            ALTER id TYPE {kind}, ALTER item TYPE {kind};
        UPDATE lines SET store = id::integer % 3""")
    source, columns = LINES | {"transaction": ["till", "id"]}, {"columns": ["store"]}
    job.set(source=source, release=columns, mining={"min_support": 5})
    planned, first = job.plan(html=job.folder / "plan.html"), job.run()
    job.database.query("INSERT INTO lines VALUES ('new', 'beer', '1'), ('new', 'tea', '1')")
    assert (planned.deletions, job.run().inserted) == (first.deletions, 2)
    found = pgveil.audit(job.path, html=job.folder / "audit.html").findings
    assert found.deletions == first.deletions > 0
    assert pgveil.mine(job.path, released=True).findings.transactions == 201
    for name, exact in (("out.csv", False), ("exact.csv", True), ("out.parquet", False)):
        assert pgveil.export(job.path, job.folder / name, exact=exact).rows == len(job.rows())


def test_a_type_that_cannot_be_compared_as_text(job):
    job.database.extension("ltree")
    job.database.query("CREATE TABLE lines (id ltree, item ltree)")
    job.table({"a": "AC", "b": "D"}).run()
    job.table({"b": "CD", "c": "B"}).run()
    assert job.release() == {"b": {"D"}, "c": {"B"}}


@pytest.mark.parametrize(
    ("before", "after", "returns_as", "same_order"),
    [
        ("citext", "citext", "WEB", True),
        ("text", "citext", "web", True),
        ("citext", "text", "Web", True),
        ("text", "text", "web", False),
        ("text COLLATE blind", "text COLLATE blind", "WÉB", True),
    ],
)
def test_an_order_that_has_left_is_known_under_an_equal_key(
    job, before, after, returns_as, same_order
):
    create_blind_collation(job) if "blind" in before else job.database.extension("citext")
    job.database.query(f"CREATE TABLE lines (id {before}, item text)")
    job.table({"Web": "AB", "shop": "AC"}).hide("AC").run()
    job.table({"shop": "AC"}).run()
    job.database.query(f"ALTER TABLE lines ALTER id TYPE {after}")
    job.table({returns_as: "BCE", "shop": "AC"}).run()
    assert ("C" not in job.release()[returns_as]) == same_order
