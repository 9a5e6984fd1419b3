"""Published rows that leave the source, and may come back, are still known to a reader."""

import subprocess

import pytest

import pgveil
from pgveil import InputError
from pgveil.release import change_log
from support import postgres
from support.jobs import LINES, PAPER, SECRET, merge, shoppers, support

ORDERS = shoppers(0, range(900))
NEW_ORDERS = shoppers(1, range(900, 990))


def dump(job):
    command = [postgres.client_program("pg_dump"), "--schema=pgveil", job.database.url]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("kept", [90, 750])
def test_orders_that_are_missing_for_a_night_leave_no_room(job, kept):
    job.table(ORDERS).hide(SECRET, below=100).run()
    copies = [job.release()]
    job.table({key: ORDERS[key] for key in range(kept)} | NEW_ORDERS).approved()
    copies.append(job.release())
    summary = job.table(ORDERS | NEW_ORDERS).run()
    assert (summary.new_deletions, summary.already_out) == (0, 0)
    assert job.release() == merge(*copies)
    assert support(job.release(), SECRET) == 99


@pytest.mark.parametrize(
    "by_hand",
    [
        "SELECT",
        "DELETE FROM released.shop WHERE id = 1",
        "UPDATE released.shop SET item = 'B' WHERE id = 1",
        "TRUNCATE {release}",
    ],
)
@pytest.mark.parametrize("between", [{}, {1: "B"}, None])
def test_a_row_that_comes_back_is_known(job, by_hand, between):
    others = {2: "AC", 3: "B"}
    job.table({1: "C"} | others).hide("AC", sensitivity={"C": 9}).run()
    job.edit(by_hand.format(release=job.private("release")))
    if between is not None:
        job.table(between | others).run()
    job.table({1: "AC"} | others).run()
    assert job.release() == {1: {"C"}, 2: {"A"}, 3: {"B"}}


def test_a_line_that_replaces_another_does_not_complete_the_pattern(job):
    job.table({1: "AB", 2: "AC"}).hide("AC").run()
    summary = job.table({1: "BC", 2: "AC"}).run()
    assert job.release()[1] == {"B"}
    assert summary.patterns[0].support_before == 1


def test_a_departed_order_is_found_again_after_its_key_changes_type(job):
    job.table({1: "C", 2: "AC"}).hide("AC", sensitivity={"C": 9}).run()
    job.table({2: "AC"}).run()
    job.table({1: "AC", 2: "AC"}).database.query("ALTER TABLE lines ALTER id TYPE numeric(5, 1)")
    job.run()
    assert job.release()[1] == {"C"}


@pytest.fixture
def erased(job):
    """Two orders have been erased, and one of them had a victim."""
    rows = "id,item,note\nkept,A,\nkept,C,\n"
    source = {"transaction": "id", "item": "item"}
    job.file("o.csv", rows + "plain-order,B,a-note\nsecret-order,A,\nsecret-order,C,\n", **source)
    job.hide("AC", sensitivity={"A": 0}).set(release={"columns": ["note"]}).run()
    job.file("o.csv", rows, **source).run()
    return job


def test_of_an_erased_order_only_its_victims_keep_their_key_for_long(erased, monkeypatch):
    assert "a-note" not in dump(erased)
    monkeypatch.setattr(change_log, "DAYS", 0)
    erased.file("o.csv", "id,item,note\nkept,A,\nkept,C,\nnew,B,\n", transaction="id", item="item")
    erased.run()
    text = dump(erased)
    assert "plain-order" not in text
    assert text.count("secret-order") == 1


def test_purge_erases_the_rest_and_keeps_the_ledger_of_the_others(erased):
    purged = pgveil.purge(erased.path)
    assert (purged.transactions, purged.victims, purged.warnings) == (2, 1, [])
    assert "-order" not in dump(erased)
    assert (
        erased.database.query("SELECT 1 FROM pg_stats s WHERE s::text LIKE '%secret-order%'") == []
    )
    assert erased.database.query(f"TABLE {erased.private('departed')}") == []
    assert erased.set(sensitivity={"A": 9}).run().outcome == "unchanged"
    assert erased.release() == {"kept": {"A"}}


def test_purge_on_a_half_loaded_source_spares_what_is_still_released(job):
    job.table(ORDERS).hide(SECRET).run()
    job.table({0: ORDERS[0]})
    purged = pgveil.purge(job.path)
    assert purged.transactions == 0 and "899 transactions" in purged.warnings[0]
    assert job.table(ORDERS).run().outcome == "unchanged"


def test_purge_gives_a_window_its_room_back(job):
    job.table(ORDERS).hide(SECRET, below=100).run()
    window = {key: ORDERS[key] for key in range(200, 900)}
    job.table(window).run()
    pgveil.purge(job.path)
    job.table(window | shoppers(1, range(900, 1400))).run()
    assert support(job.release(), SECRET) == 99


def days(first, last, products=300):
    return merge(*(shoppers(d, range(d * 50, d * 50 + 50), products) for d in range(first, last)))


@pytest.mark.parametrize("products", [8, 300])
@pytest.mark.parametrize("gap", [False, True])
def test_a_window_reloaded_under_new_ids_is_refused(job, products, gap):
    job.table(days(0, 7, products)).hide(SECRET).run()
    if gap:
        job.table({5000: ["tea"]}).approved()
    job.table({key + 1000: basket for key, basket in days(1, 8, products).items()})
    with pytest.raises(InputError, match="under other keys"):
        job.run()


def test_a_week_that_is_missing_for_a_night_comes_back(job):
    job.table(days(0, 21)).hide(SECRET).run()
    first = job.release()
    job.table(days(0, 7) | days(14, 22)).approved()
    job.table(days(0, 23)).run()
    assert job.release().items() >= first.items()


def test_keys_made_from_dates_keep_the_time_zone_of_the_first_run(job):
    job.database.query(
        "CREATE TABLE sales AS SELECT member, timestamptz '2026-03-01 00:30Z' + member * "
        "interval '1 hour' AS at, item FROM generate_series(1, 96) member, "
        "unnest('{A,C,D}'::text[]) item"
    )
    query = "SELECT member, at::date AS day, item FROM sales"
    job.set(source={"query": query, "transaction": ["member", "day"], "item": "item"}).run()
    first = sorted(job.rows())
    job.database.admin(f"ALTER ROLE {job.database.owner} SET TimeZone = '<+0530>-05:30'")
    job.database.query("INSERT INTO sales VALUES (99, '2026-04-01 12:00Z', 'B')")
    assert job.plan().new_deletions == 0
    assert job.run().removed == 0
    assert sorted(job.rows())[:-1] == first


def test_keys_that_the_query_moves_to_another_time_zone_are_refused(job):
    job.table(days(0, 10))
    query = "SELECT id, date '2026-03-01' + (id + {}) / 24 AS day, item FROM lines"
    source = {"transaction": ["id", "day"], "item": "item"}
    job.hide(SECRET).set(source=source | {"query": query.format(0)}).run()
    with pytest.raises(InputError, match="under other keys"):
        job.set(source=source | {"query": query.format(2)}).run()


@pytest.mark.parametrize("written", ["B", "B di", "B diapers", "B diapers be"])
def test_a_last_line_that_was_half_written_may_be_finished(job, written):
    whole = "beer diapers\nB diapers beer\nC\n"
    job.hide(SECRET).file("b.dat", f"beer diapers\n{written}").run()
    first = job.release()
    job.file("b.dat", whole).run()
    assert support(merge(first, job.release()), SECRET) == 0
    assert sorted(map(len, job.release().values())) == [1, 1, 2]


def test_a_last_line_without_a_line_break_may_not_become_another(job):
    job.file("b.dat", "\n".join(PAPER)).run()
    with pytest.raises(InputError, match="only grow"):
        job.file("b.dat", "\n".join([*PAPER[:-1], "B F", PAPER[-1]])).run()


def test_a_source_can_vouch_for_its_keys(job):
    job.table(days(0, 7)).hide(SECRET).run()
    job.table({key + 1000: basket for key, basket in days(1, 8).items()})
    assert job.set(source=LINES | {"stable_keys": True}).approved().outcome == "published"


def test_half_of_a_restrictive_item_is_hidden_like_the_whole(job):
    job.hide(SECRET, sensitivity={"beer": 0}).file("b.dat", "beer diapers\nbeer diape").run()
    assert job.release() == {1: {"beer"}, 2: {"beer"}}
    assert job.file("b.dat", "beer diapers\nbeer diapers tea\n").run().holds == []
    assert job.release() == {1: {"beer"}, 2: {"beer", "tea"}}


def test_purge_can_spare_what_has_only_just_left(job):
    job.table({1: "AC", 2: "AC", 3: "AC"}).hide("AC").run()
    job.table({2: "AC", 3: "AC"}).run()
    job.database.query(f"UPDATE {job.private('departed')} SET left_on = left_on - 30")
    job.table({3: "AC"}).run()
    purged = pgveil.purge(job.path, older_than=7)
    assert (purged.transactions, purged.victims, job.outcomes()[-1]) == (1, 1, "purged")
    assert job.table({2: "AC", 3: "AC"}).run().new_deletions == 0
