"""Bad nights and wrong jobs wait for a person. Ordinary nights do not."""

import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pgveil
from pgveil.operations.drop import drop
from support import postgres
from support.jobs import LINES, PAPER, SECRET, Job, merge, reasons, shoppers, support

ORDERS = shoppers(0, range(900))


@pytest.fixture
def shop(job):
    job.table(ORDERS).hide(SECRET, below=100).run()
    return job


def test_an_extract_that_lacks_most_orders_is_held(shop):
    first, rows = shop.release(), len(shop.rows())
    tenth = {key: ORDERS[key] for key in range(90)}
    held = shop.table(tenth | shoppers(1, range(900, 990))).held()
    leaving = sum(len(first[key]) for key in range(90, 900))
    assert reasons(held) == ["shrinks"]
    assert f"{leaving:,} of the {rows:,} published rows" in str(held)
    assert shop.release() == first
    assert pickle.loads(pickle.dumps(held)).approval == held.approval


@pytest.mark.parametrize(
    ("orders", "kept", "may_lose", "expected"),
    [
        (400, 300, None, []),
        (400, 299, None, ["shrinks"]),
        (400, 299, "26%", []),
        (110, 10, None, []),
        (2000, 1899, "0%", ["shrinks"]),
    ],
)
def test_how_many_rows_may_leave(job, orders, kept, may_lose, expected):
    baskets = {key: [f"item {key}"] for key in range(orders)} | {0: SECRET}
    job.table(baskets).hide(SECRET).run()
    job.table({key: baskets[key] for key in range(kept)})
    job.set(source=LINES | ({"may_lose": may_lose} if may_lose else {}))
    assert reasons(job.plan()) == expected


def test_row_level_security_that_hides_orders_is_held_and_named(shop):
    shop.database.query(
        "CREATE FUNCTION few() RETURNS int LANGUAGE sql AS 'SELECT 90';"
        "CREATE FUNCTION mine(int) RETURNS bool LANGUAGE sql AS 'SELECT $1 < few()';"
        "CREATE POLICY mine ON lines USING (mine(id));"
        "ALTER TABLE lines ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    )
    assert reasons(shop.held()) == ["shrinks"]
    assert "row-level security" in pgveil.status(shop.path).jobs[0].runs[0].warnings[0]


def test_a_pattern_replaced_by_mistake_publishes_nothing(shop):
    first = shop.release()
    shop.table(ORDERS | shoppers(1, range(900, 990))).hide(["beer", "product 1"], below=100)
    held = shop.held()
    assert reasons(held) == ["loosened"]
    assert "diapers" not in str(held) and "beer + diapers" in held.named
    assert shop.release() == first


def test_a_pattern_added_by_mistake_is_held_and_can_be_undone(shop):
    first = shop.release()
    shop.hide(SECRET, {"items": ["product 1"], "below": 1}, below=100)
    held, holders = shop.held(), support(first, ["product 1"])
    assert reasons(held) == ["retracts"]
    assert f"{holders} published rows" in str(held)
    assert shop.run(approve=held.approval).removed == holders
    assert shop.hide(SECRET, below=100).approved().inserted == holders
    assert shop.release() == first


def test_a_change_that_only_hides_more_in_new_rows_is_not_held(job):
    job.run()
    job.baskets([*PAPER, "X Y"]).hide("CD", "XY", "AC", strategy="fewest")
    assert job.run().new_deletions == 1


def test_forgetting_that_two_names_are_one_item_loosens(job):
    job.table({1: "AC", 2: "BC"}).hide("AC", same=[["A", "B"]]).run()
    assert reasons(job.hide("AC").held()) == ["loosened"]


def test_a_new_column_or_reader_is_held_and_losing_one_is_not(job):
    job.table({1: "AC", 2: "CD"}).run()
    job.database.query("ALTER TABLE lines ADD price int")
    reader = job.database.role().name
    for release in ({"columns": ["price"]}, {"columns": ["price"], "grant": [reader]}):
        held = job.set(release=release).held()
        assert reasons(held) == ["audience"]
        assert job.run(approve=held.approval).outcome == "published"
    job.set(release=None).run()
    assert job.set(release=release).held(approve=held.approval).approval != held.approval


def test_a_held_run_gives_the_warnings_that_bear_on_approving_it(job):
    job.table(shoppers(1, range(60))).hide(SECRET).run()
    query = "SELECT *, row_number() OVER (PARTITION BY id ORDER BY item) AS line_no FROM lines"
    job.set(source={"query": query, "transaction": "id", "item": "item"})
    held = job.set(release={"columns": ["line_no"]}).command("run", "--approve", "0", "--json")
    assert held.returncode == 5
    for text in (held.stderr, held.stdout):
        assert "would show where rows were deleted" in text and "not for these holds" in text


@pytest.mark.parametrize(("size", "expected"), [(5, ["source"]), (900, ["source", "shrinks"])])
def test_two_job_files_with_one_name_do_not_overwrite_each_other(tmp_path, job, size, expected):
    job.table(shoppers(1, range(size))).hide(SECRET).run()
    first = job.release()
    job.database.query(
        "CREATE TABLE other AS SELECT id + 1000 AS id, item FROM lines WHERE id % 2 = 0"
    )
    source = LINES | {"table": "other", "stable_keys": True}
    assert reasons(Job(tmp_path, job.database).set(source=source).hide(SECRET).held()) == expected
    assert job.release() == first


def test_a_job_file_can_move(tmp_path, job):
    job.table({1: "AC", 2: "CD"}).run()
    assert Job(tmp_path, job.database).table({1: "AC", 2: "CD", 3: "B"}).run().inserted == 1


@pytest.mark.parametrize("kind", ["table", "query", "file"])
def test_a_second_job_on_one_source_is_held(tmp_path, job, kind):
    if kind != "file":
        job.table({1: "AC", 2: "B"})
    job.hide("AC", sensitivity={"A": 0}).run()
    query = {"query": "SELECT * FROM lines WHERE id > 0", "transaction": "id", "item": "item"}
    other = Job(tmp_path, job.database, "other").hide("AC", sensitivity={"C": 0})
    held = other.set(source=query if kind == "query" else job.keys["source"]).held()
    assert reasons(held) == ["pooling"] and '"shop"' in str(held)
    assert other.plan().approval == held.approval
    other.run(approve=held.approval)
    assert (job.run().outcome, other.run().outcome) == ("unchanged", "unchanged")


def test_of_two_first_runs_at_once_on_one_source_one_is_held(tmp_path, job):
    jobs = [job.table({1: "AC", 2: "CD"}), Job(tmp_path, job.database, "other").set(source=LINES)]
    together = threading.Barrier(2, timeout=60)

    def run(job):
        try:
            return job.run(progress=lambda phase, done: phase == "load" and together.wait()).outcome
        except pgveil.HeldError as held:
            return held.holds[0].reason

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(run, jobs)) == ["pooling", "published"]


def test_a_job_pointed_at_a_new_server_is_held(job, new_database):
    job.run()
    with new_database() as other:
        held = job.held(database=other.url)
        assert reasons(held) == ["ledger"] and job.database.name in str(held)
        assert other.query("SELECT to_regclass('released.shop')") == [(None,)]
        job.run(database=other.url, approve=held.approval)
    assert job.run().outcome == "unchanged"


def test_a_job_that_leaves_the_embedded_server_is_held(job):
    job.run(database="embedded")
    assert reasons(job.held()) == ["ledger"]


def test_a_ledger_restored_from_an_old_dump_is_held(job, new_database):
    job.run()
    script = postgres.dump(job.database.url)
    job.baskets([*PAPER, "C D"]).run()
    with new_database() as restored:
        postgres.restore(restored.url, script)
        assert reasons(job.held(database=restored.url)) == ["ledger"]


@pytest.mark.parametrize("by_name", [False, True])
def test_a_dropped_job_starts_afresh(job, by_name):
    job.run()
    drop("shop" if by_name else job.path, database=job.database.url, confirm=lambda _: True)
    assert job.run().outcome == "published"


def test_a_first_run_in_which_no_pattern_occurs_is_held(job):
    assert reasons(job.table({1: "A", 2: "C", 3: "D"}).held()) == ["unmatched"]
    assert job.table({1: "AC", 3: "D"}).run().deletions == 1


def test_a_code_survives_new_orders_and_approves_nothing_else(shop):
    code = shop.hide(SECRET, below=200).plan().approval
    assert shop.hide(SECRET, below=201).held(approve=code)
    shop.table({key: ORDERS[key] for key in range(90)}).hide(SECRET, below=200)
    assert reasons(shop.held(approve=code)) == ["loosened", "shrinks"]
    summary = shop.table(ORDERS | shoppers(1, [900])).run(approve=code)
    assert (reasons(summary), summary.approval) == (["loosened"], code)
    assert shop.table(ORDERS).run(approve=code).holds == []


def test_the_history_keeps_warnings_holds_and_approvals(shop):
    shop.hide(SECRET, below=200).approved()
    approved, held, first = pgveil.status(shop.path).jobs[0].runs
    assert "new ledger" in first.warnings[0]
    assert (held.outcome, held.approved_by, held.approved_at) == ("held", None, None)
    assert held.holds == approved.holds and held.holds[0]["reason"] == "loosened"
    assert held.approval == approved.approval
    assert approved.approved_by.endswith(f" as {shop.database.owner}")
    assert held.finished_at < approved.approved_at < approved.finished_at


@pytest.mark.parametrize(
    ("window", "below", "products"), [(None, 60, 60), (7, 60, 8), (7, "chance", 60), (7, "5%", 300)]
)
def test_thirty_ordinary_nights_meet_no_hold(job, window, below, products):
    draw, orders, copies = random.Random(3), {}, []
    job.hide(SECRET, below=below)
    for day in range(37):
        orders |= shoppers(day, range(day * 100, day * 100 + draw.randint(60, 100)), products)
        if day < 7:
            continue
        orders = {
            key: basket for key, basket in orders.items() if key // 100 > day - (window or 99)
        }
        erased, cancelled, shortened = draw.sample(sorted(orders), 3)
        del orders[erased]
        orders[day * 100 + 99] = orders.pop(cancelled)  # and entered again
        orders[shortened] = set(sorted(orders[shortened])[:2])
        assert job.table(orders).run().holds == []
        copies.append(job.release())
    merged = merge(*copies)
    if below == "chance":
        beer, diapers = (support(merged, [item]) for item in SECRET)
        assert len(merged) * support(merged, SECRET) <= beer * diapers
    else:
        assert support(merged, SECRET) < (below if below == 60 else len(merged) / 20)


def test_a_code_for_some_loss_does_not_approve_a_far_larger_one(shop):
    def only(orders):
        return shop.table({key: ORDERS[key] for key in range(orders)})

    code = only(500).held().approval
    assert reasons(only(50).held(approve=code)) == ["shrinks"]
    assert reasons(only(620).run(approve=code)) == ["shrinks"]
