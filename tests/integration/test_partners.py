"""Several partners on one ledger, each with a slice of the release."""

import re

import psycopg
import pytest

import pgveil
from pgveil import GuaranteeError, InputError
from support.chains import holders, list_products, open_chain, orders, rows_of, sell, together
from support.jobs import reasons
from support.postgres import execute

pytestmark = pytest.mark.usefixtures("fixed_seed")

ORDERS = orders(0, range(400))
BREWERY = {"name": "brewery", "holding": ["beer"]}
NORTH = {"name": "north", "columns": ["quantity"], "where": {"store": [1, 2]}}


@pytest.fixture
def chain(job):
    return open_chain(job, ORDERS).set(partners=[BREWERY, NORTH])


def view(job, name, url=None):
    return job.rows(url, name)


def whole(job):
    return set(job.database.query(f"SELECT key_1, item FROM {job.private('release')}"))


def views(job):
    found = job.database.query("SELECT viewname FROM pg_views WHERE schemaname = 'released'")
    return {name for (name,) in found}


def check_slices(job):
    rows = whole(job)
    with_beer = holders(rows, "beer")
    assert sorted(view(job, "brewery")) == sorted(row for row in rows if row[0] in with_beer)
    assert sorted(view(job, "north")) == sorted((*row, 2) for row in rows if row[0] % 4 in (1, 2))


def test_each_view_is_a_slice_of_one_release_night_after_night(chain):
    planned = chain.plan()
    summary = chain.run()
    assert views(chain) == {"brewery", "north"}
    counts = [len(view(chain, name)) for name in ("brewery", "north")]
    assert [p.rows for p in planned.partners] == [p.inserted for p in summary.partners] == counts
    pool = view(chain, "brewery") + view(chain, "north")
    assert chain.run().outcome == "unchanged"
    sell(chain, orders(1, range(400, 450)) | {1: {"beer 0"}})
    chain.database.query("DELETE FROM lines WHERE id BETWEEN 10 AND 20")
    chain.run()
    check_slices(chain)
    assert together(pool + view(chain, "brewery") + view(chain, "north")) == 0


def test_a_product_that_joins_the_held_group_brings_its_transactions(chain):
    chain.set(hide={"below": 1, "patterns": [["food 1", "food 2"]]}).run()
    list_products(chain, {"food 7": ("beer", "Farm")})
    assert chain.run().outcome == "published"
    assert holders(view(chain, "brewery"), "food 7") == holders(rows_of(ORDERS), "food 7")


def plan_of(reader, query):
    """What EXPLAIN ANALYZE shows, without its times."""
    options = "ANALYZE, VERBOSE, BUFFERS, TIMING false, SUMMARY false"
    with psycopg.connect(reader.url) as connection:
        connection.execute("SET citus.explain_all_tasks = on")
        connection.execute("SET citus.explain_analyze_sort_method = taskId")
        lines = connection.execute(f"EXPLAIN ({options}) {query}")
        return "\n".join(line for (line,) in lines if not re.search("Planning:|Buffers:", line))


def test_a_partner_learns_nothing_outside_its_slice(chain):
    """Whatever happens outside it, all that the partner can observe of its view stays the same."""
    north, brewery = chain.database.role(), chain.database.role()
    chain.set(partners=[BREWERY | {"grant": [brewery.name]}, NORTH | {"grant": [north.name]}]).run()
    queries = [
        f"SELECT * FROM released.north {condition}"
        for condition in ("", "WHERE id = 3", "WHERE id = 1000", "WHERE item = 'food 3'")
    ]

    def observe():
        return [(sorted(execute(north.url, query)), plan_of(north, query)) for query in queries]

    before = observe()
    assert before[0][0]
    scanned = re.findall(r"Seq Scan .*actual rows=(\d+)", before[0][1])
    assert sum(map(int, scanned)) == len(before[0][0]) and "Removed" not in before[0][1]
    sell(chain, orders(2, range(1000, 2000, 4)))
    chain.database.query("DELETE FROM lines WHERE id = 3")
    assert chain.run().partners[0].inserted
    assert observe() == before
    seen = "".join(plan for _, plan in before) + str(execute(north.url, DEFINITIONS))
    assert not re.search("store|beer", seen)
    tables = chain.database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'pgveil'")
    own = chain.database.workers and chain.table_under("released.north")
    for relation in ["released.brewery", "lines", *(f"pgveil.{name}" for (name,) in tables)]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            execute(north.url, f"SELECT {'ctid' * (relation == own)} FROM {relation}")
    assert execute(north.url, "SELECT 1 FROM pg_stats WHERE schemaname = 'pgveil'") == []


DEFINITIONS = "SELECT definition FROM pg_views WHERE schemaname = 'released'"


@pytest.mark.parametrize(
    "opening",
    [
        "GRANT SELECT ON released.brewery TO {north}",
        "GRANT SELECT (item) ON released.brewery TO PUBLIC",
        "GRANT {brewery} TO {north}",
        "CREATE VIEW copy AS TABLE released.brewery; GRANT SELECT ON copy TO {north}",
        "CREATE VIEW copy AS TABLE {release}; GRANT SELECT ON copy TO {north}",
        "GRANT SELECT ON {slice} TO {north}",
    ],
)
def test_a_reader_that_can_see_another_slice_stops_the_run(chain, opening):
    north, brewery = chain.database.role().name, chain.database.role().name
    chain.set(partners=[BREWERY | {"grant": [brewery]}, NORTH | {"grant": [north]}]).run()
    ((table,), _) = chain.database.query(
        "SELECT 'pgveil.' || tablename FROM pg_tables WHERE tablename ~ '^job_._release_'"
    )
    names = {
        "north": north,
        "brewery": brewery,
        "release": chain.private("release"),
        "slice": table,
    }
    chain.database.admin(opening.format(**names))
    before = view(chain, "north")
    sell(chain, {901: {"food 1"}})
    with pytest.raises(GuaranteeError, match=north):
        chain.run()
    assert view(chain, "north") == before
    warnings = pgveil.audit(chain.path).warnings
    assert any(north in warning for warning in warnings) or "{slice}" in opening


def test_a_job_moves_to_partners_and_back_with_its_ledger(chain):
    reader = chain.database.role()
    chain.set(partners=None, release={"grant": [reader.name]}).run()
    released = whole(chain)
    chain.set(release=None, partners=[BREWERY | {"grant": [reader.name]}, NORTH])
    assert reasons(chain.held()) == ["audience"]
    assert chain.approved().new_deletions == 0
    assert (views(chain), whole(chain)) == ({"brewery", "north"}, released)
    check_slices(chain)
    assert view(chain, "brewery", reader.url)
    assert chain.set(partners=[NORTH]).run().outcome == "published"
    assert views(chain) == {"north"}
    assert len(chain.database.query("SELECT 1 FROM pg_tables WHERE tablename ~ 'release_'")) == 1
    assert reasons(chain.set(partners=None).held()) == ["audience"]
    chain.approved()
    assert (views(chain), set(chain.rows())) == ({"shop"}, released)


@pytest.mark.parametrize(
    ("old", "new", "is_held"),
    [
        (NORTH, NORTH | {"where": {"store": [1, 2, 3]}}, True),
        (NORTH, NORTH | {"where": {"quantity": 2}}, True),
        (NORTH, NORTH | {"columns": ["quantity", "store"]}, True),
        (BREWERY, {"name": "brewery"}, True),
        (BREWERY, BREWERY | {"holding": ["beer", "food 1"]}, True),
        (NORTH, NORTH | {"where": {"store": 1, "id": [1, 5, 6]}}, False),
        (NORTH, NORTH | {"columns": [], "holding": ["own"]}, False),
    ],
)
def test_only_a_wider_slice_is_held(chain, old, new, is_held):
    chain.set(partners=[old]).run()
    before = {row[:2] for row in view(chain, old["name"])}
    summary = chain.set(partners=[new]).approved()
    after = {row[:2] for row in view(chain, old["name"])}
    assert [hold.reason for hold in summary.holds] == ["audience"] * is_held
    assert after >= before if is_held else set() < after < before


def test_a_reader_with_an_older_snapshot_sees_a_replaced_slice(chain):
    chain.run()
    with psycopg.connect(chain.database.url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        chain.set(partners=[BREWERY, NORTH | {"columns": []}]).run()
        assert sorted(reader.execute("TABLE released.north")) == view(chain, "north") != []


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM released.north WHERE id < 50",
        "INSERT INTO released.north VALUES (5000, 'beer 1', 1)",
        "DROP VIEW released.north",
        'CREATE OR REPLACE VIEW released.brewery AS SELECT id, item COLLATE "C" FROM lines',
    ],
)
def test_a_run_mends_an_edited_slice(chain, edit):
    chain.run()
    chain.edit(edit)
    assert not pgveil.status(chain.path).jobs[0].release.current
    chain.run()
    check_slices(chain)


def test_starting_over_rewrites_the_slices(chain):
    chain.run()
    chain.hide(["beer", "diapers"], sensitivity={"beer": 0}).run(start_over=True)
    assert holders(view(chain, "brewery"), "beer") == holders(rows_of(ORDERS), "beer")
    check_slices(chain)


def test_chance_holds_in_a_slice_by_store_and_in_one_by_holding(job, tmp_path):
    open_chain(job, orders(1, range(4_000)), "chance").set(partners=[BREWERY, NORTH]).run()
    share = len(holders(whole(job), "diapers")) / 4_000
    brewery = view(job, "brewery")
    assert 0.8 * share < together(brewery) / len(holders(brewery, "")) <= share
    for partner in (None, "north", "brewery"):
        found = pgveil.audit(job.path, partner=partner, html=tmp_path / "page.html").findings
        rows = view(job, partner) if partner else whole(job)
        assert (found.verdict, found.invented_rows) == ("hidden", 0)
        assert found.rows - found.deletions == len(rows)
        assert found.patterns[0].support_after == together(rows)
        page = (tmp_path / "page.html").read_text()
        assert ("released.north" in page) == (partner != "brewery")


def test_the_audit_sees_a_secret_that_only_the_pool_shows(chain):
    chain.run()
    key = min(holders(view(chain, "north"), "diapers"))
    chain.edit("INSERT INTO released.brewery VALUES (%s, 'beer 1')", [key])
    for partner in (None, "north"):
        assert pgveil.audit(chain.path, partner=partner).findings.verdict == "failed"


def test_a_slice_in_which_a_pattern_is_over_its_share_is_exposed(chain):
    chain.hide(["beer", "diapers"], below="5%").run()
    (pattern,) = pgveil.audit(chain.path, partner="brewery").findings.patterns
    assert pattern.met
    assert "the slice does not" in pattern.signs[0].sentence
    (pattern,) = pgveil.audit(chain.path).findings.patterns
    assert any(sign.sentence.startswith("In released.brewery: ") for sign in pattern.signs)
    chain.plan(html=chain.folder / "plan.html")
    assert "In released.brewery: " in (chain.folder / "plan.html").read_text()


def test_a_partners_page_counts_the_transactions_that_drop_out_of_its_slice(chain):
    chain.run()
    source, with_beer = rows_of(ORDERS), holders(rows_of(ORDERS), "beer")
    lines = sum(key in with_beer for key, _ in source)
    found = pgveil.audit(chain.path, partner="brewery", html=chain.folder / "page.html").findings
    assert (found.rows, found.deletions) == (lines, lines - len(view(chain, "brewery")))
    assert f"<b>{found.deletions}</b>lines withheld" in (chain.folder / "page.html").read_text()


def test_export_status_and_drop(chain, tmp_path):
    chain.run()
    file = tmp_path / "out.csv"
    with pytest.raises(InputError, match="--partner: brewery, north"):
        pgveil.export(chain.path, file)
    with pytest.raises(InputError, match='Did you mean "north"'):
        pgveil.export(chain.path, file, partner="nort")
    assert chain.command("export", file, "--partner", "north").returncode == 0
    header, *lines = file.read_text().splitlines()
    assert (header, len(lines)) == ("id,item,quantity", len(view(chain, "north")))
    assert re.search("north +none granted +id, item, quantity", chain.command("status").stdout)
    assert chain.command("drop", "--yes").returncode == 0
    assert not views(chain)
    assert not chain.database.query("SELECT 1 FROM pg_tables WHERE tablename ~ '^job_[0-9]'")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"release": {"columns": []}}, "both [release] and [[partners]]"),
        ({"partners": [NORTH, NORTH]}, "two partners of one name"),
        ({"partners": [NORTH | {"where": {"stor": 1}}]}, 'Did you mean "store"'),
        ({"partners": [NORTH | {"where": {"store": "north"}}]}, "cannot hold a value"),
        ({"partners": [NORTH | {"holding": ["bear"]}]}, "partners[0].holding"),
        ({"partners": [NORTH | {"holding": []}]}, "too few items"),
        ({"partners": [NORTH | {"grants": []}]}, 'Did you mean "grant"'),
    ],
)
def test_a_faulty_partner_is_refused(chain, tables, message):
    with pytest.raises(InputError, match=re.escape(message)):
        chain.set(**tables).run()


def test_a_value_that_no_line_has_is_reported_and_stays_text(chain):
    value = "50%'); DROP TABLE lines; --"
    summary = chain.set(partners=[{"name": "a", "where": {"item": [value, "food 1"]}}]).run()
    assert any(f'never has "{value}"' in warning for warning in summary.warnings)
    assert {item for _, item in view(chain, "a")} == {"food 1"}
    assert pgveil.audit(chain.path, partner="a").findings.passed
