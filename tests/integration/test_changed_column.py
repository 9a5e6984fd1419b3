"""`source.changed`: a night reads what was written, and a full comparison finds the rest."""

import re

import pytest

import pgveil
from pgveil import InputError
from support.jobs import LINES, SECRET, support

SOURCE = LINES | {"changed": "at"}


@pytest.fixture
def shop(job):
    """Order n was written n hours into a day last month."""
    job.database.query("""
        CREATE TABLE lines (id integer, item text, at timestamptz DEFAULT now());
        INSERT INTO lines SELECT id, item, now() - interval '30 days' + id * interval '1 hour'
        FROM generate_series(1, 20) AS id, unnest(ARRAY['beer', 'diapers', 'milk ' || id]) AS item;
        CREATE INDEX ON lines (at); CREATE INDEX ON lines (id)""")
    return job.set(source=SOURCE).hide(SECRET)


def missed(summary):
    return [warning for warning in summary.warnings if "had missed" in warning]


@pytest.mark.parametrize("source", [SOURCE, {**SOURCE, "table": None, "query": "TABLE lines"}])
def test_a_night_reads_whole_transactions_that_were_written_to(shop, source):
    shop.set(source={key: value for key, value in source.items() if value}).run()
    shop.database.query("""
        INSERT INTO lines VALUES (21, 'beer'), (21, 'diapers'), (3, 'gin');
        DELETE FROM lines WHERE item IN ('milk 3', 'milk 4') OR id = 5;
        UPDATE lines SET item = 'rum' WHERE item = 'milk 6'""")
    night, release = shop.run(), shop.release()
    assert (night.transactions, len(release[21]), support(release, SECRET)) == (21, 1, 0)
    assert "gin" in release[3] and "milk 3" not in release[3]
    assert "milk 4" in release[4] and 5 in release and "milk 6" in release[6]
    assert not night.warnings
    (warning,) = missed(shop.run(full=True))
    assert re.search(r"3 transactions.* 1 left the source, and 2 came or changed", warning)
    release = shop.release()
    assert "milk 4" not in release[4] and 5 not in release and "rum" in release[6]
    assert not missed(shop.run(full=True))


@pytest.mark.parametrize(
    ("lookback", "stamp", "is_seen"),
    [
        (None, "max(at) - interval '59 minutes'", True),
        (None, "max(at) - interval '61 minutes'", False),
        ("2 days", "max(at) - interval '47 hours'", True),
        ("0 hours", "max(at)", True),
        (None, "NULL", True),
    ],
)
def test_the_lookback_catches_a_late_commit(shop, lookback, stamp, is_seen):
    shop.set(source=SOURCE | ({"lookback": lookback} if lookback else {})).run()
    shop.database.query(f"INSERT INTO lines SELECT 99, 'gin', {stamp} FROM lines LIMIT 1")
    shop.run()
    assert (99 in shop.release()) == is_seen


@pytest.mark.parametrize(
    ("kind", "value", "lookback"),
    [
        ("smallint", "id", 5),
        ("numeric", "id / 2.0", 2.5),
        ("date", "date '2020-01-01' + id", "5 days"),
        ("timestamp", "timestamp '2020-01-01' + id * interval '1 hour'", "5 hours"),
    ],
)
def test_numbers_and_dates_will_do(shop, kind, value, lookback):
    shop.database.query(f"ALTER TABLE lines ADD version {kind}; UPDATE lines SET version = {value}")
    shop.set(source=SOURCE | {"changed": "version", "lookback": lookback}).run()
    shop.database.query("UPDATE lines SET item = 'gin' WHERE item IN ('milk 14', 'milk 15')")
    assert any("CREATE INDEX ON public.lines" in warning for warning in shop.run().warnings)
    assert [key for key, items in shop.release().items() if "gin" in items] == [15]


def test_a_line_from_the_future_hides_no_other(shop):
    shop.database.query("UPDATE lines SET at = '2999-01-01' WHERE id = 1")
    shop.run()
    shop.database.query("INSERT INTO lines VALUES (21, 'gin')")
    assert shop.run().inserted == 1


def test_the_full_comparison_comes_round_by_itself(shop):
    shop.run()
    first = pgveil.status(shop.path).jobs[0].source.compared_at
    shop.database.query("DELETE FROM lines WHERE id = 2")
    assert shop.run().outcome == "unchanged"
    assert pgveil.status(shop.path).jobs[0].source.compared_at == first
    shop.database.query(
        "UPDATE pgveil.sources SET compared_at = compared_at - interval '167 hours'"
    )
    assert missed(shop.run()) and 2 not in shop.release()
    assert pgveil.status(shop.path).jobs[0].source.compared_at > first
    assert "Last full comparison: " in shop.command("status").stdout


def test_a_full_comparison_recounts_everything(shop):
    shop.run()
    shop.database.query(
        f"UPDATE {shop.private('recounts')} SET support = 1000 WHERE items = '{{}}'"
    )
    shop.run(full=True)
    assert shop.database.query(f"SELECT support FROM {shop.private('recounts')}") == [(20,)]


def test_a_changed_source_is_compared_in_full(shop):
    shop.run()
    assert shop.set(source=SOURCE | {"ignore": ["milk 1"]}).run().removed == 1


def test_a_table_that_is_reloaded_under_new_keys_is_refused(shop):
    shop.run()
    shop.database.query("UPDATE lines SET id = id + 100, at = now()")
    with pytest.raises(InputError, match="back under other keys"):
        shop.run()


def test_a_night_does_not_read_the_old_lines(shop):
    shop.database.query("""
        INSERT INTO lines SELECT id, 'food ' || id % 50, now() - id * interval '1 day'
        FROM generate_series(100, 30000) AS id;
        ANALYZE lines""")
    shop.run()
    tables = ["lines", *map(shop.private, ("transaction_items", "transactions", "release"))]

    def rows_read():
        shop.database.query("SELECT pg_sleep(0.6)")  # before PostgreSQL 15, the counts come late
        read = "pg_stat_get_tuples_returned(t) + pg_stat_get_tuples_fetched(t)"
        return shop.database.query(f"SELECT sum({read}) FROM unnest(%s::regclass[]) t", [tables])[
            0
        ][0]

    before = rows_read()
    shop.database.query("INSERT INTO lines VALUES (21, 'beer'), (21, 'diapers'), (2, 'gin')")
    assert shop.run().inserted == 2
    assert 0 < rows_read() - before < 3_000


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"changed": "item"}, "must be a timestamp, a date or a number"),
        ({"changed": "att"}, 'Did you mean "at"'),
        ({"lookback": 5}, 'must be a time, such as "1 hour"'),
        ({"changed": "id", "lookback": "1 hour"}, "must be a number"),
        ({"lookback": -1}, "from 0 up"),
        ({"full_every": 7}, 'such as "7 days"'),
        ({"full_every": "1 fortnight"}, 'such as "7 days"'),
    ],
)
def test_faulty_settings_are_refused(shop, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        shop.set(source=SOURCE | keys).run()
