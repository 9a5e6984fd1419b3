import random

import pytest

from pgveil import GuaranteeError, InputError
from support.jobs import PAPER, merge, support


def warned(summary, text):
    return any(text in warning for warning in summary.warnings)


def test_a_new_ledger_is_announced_once(job):
    assert warned(job.run(), "new ledger")
    assert job.baskets([*PAPER, "B"]).run().warnings == []


@pytest.mark.parametrize("below", [1, 20, "3%", "chance"])
def test_growing_releases_merge_to_the_last(job, below):
    draw = random.Random(5)
    baskets = [
        draw.sample("ABCDEFGHIJKL", 3) + ["M", "N"] * (draw.random() < 0.2) for _ in range(600)
    ]
    job.hide("MN", "AB", "BC", below=below)
    releases = []
    for size in (540, 594, 600):
        summary = job.baskets(map(" ".join, baskets[:size])).run()
        assert summary.already_out == 0
        releases.append(job.release())
    assert merge(*releases) == releases[-1]
    assert summary.new_deletions < summary.deletions


def test_an_item_added_to_a_released_transaction_is_the_victim(job):
    job.table({1: "C", 2: "D"}).hide("CD").approved()
    summary = job.table({1: "CD", 2: "CD"}).approved()
    assert job.release() == {1: {"C"}, 2: {"D"}}
    assert summary.already_out == 0


def test_a_new_row_of_sensitivity_0_is_withheld_if_nothing_else_can_hide_the_pattern(job):
    job.table({1: "C", 2: "A"}).hide("AC", sensitivity={"A": 0}).approved()
    summary = job.table({1: "AC", 2: "A"}).approved()
    assert job.release() == {1: {"C"}, 2: {"A"}}
    assert summary.protected_deletions == 1
    assert warned(summary, "1 rows of sensitivity 0 are withheld")


def test_a_victim_stays_deleted_when_its_partner_leaves(job):
    job.table({1: "AC", 2: "B"}).hide("AC", sensitivity={"A": 0}).run()
    job.table({1: "BC", 2: "B"}).run()
    assert job.release() == {1: {"B"}, 2: {"B"}}


def test_a_transaction_that_comes_back_has_the_same_victim(job):
    job.table({1: "CD", 2: "B"}).hide("CD").run()
    first = job.release()
    assert job.table({2: "B"}).run().deletions == 0
    assert job.release() == {2: {"B"}}
    job.table({1: "CD", 2: "B"}).hide("CD", sensitivity={"C": 1, "D": 9}).run()
    assert job.release() == first == {1: {"D"}, 2: {"B"}}


def test_a_loosened_or_removed_pattern_gives_no_hidden_row_back(job):
    job.approved()
    first = job.release()
    job.hide("CD", below=4).approved()
    assert job.release() == first


def test_a_new_pattern_takes_back_as_few_rows_as_it_can(job):
    job.table({1: "XYZ", 2: "XYZ", 3: "XY", 4: "AB"}).hide("AB").approved()
    summary = job.hide("AB", {"items": ["X", "Y"], "below": 2}, "YZ").approved()
    assert [pattern.already_out for pattern in summary.patterns] == [0, 2, 2]
    assert (summary.already_out, summary.removed) == (2, 2)
    assert warned(summary, "hide.patterns[1]: 2, hide.patterns[2]: 2")


def test_a_row_taken_back_still_counts_as_known(job):
    job.table({1: "XY", 2: "Z"}).hide("XZ").approved()
    first = job.release()
    job.hide("XZ", "X").approved()
    job.table({1: "XYZ", 2: "Z"}).approved()
    assert support(merge(first, job.release()), "XZ") == 0


def test_an_earlier_victim_of_sensitivity_0_stays_deleted_and_is_reported(job):
    job.run()
    first = job.release()
    summary = job.set(sensitivity={"C": 0}).run()
    assert job.release() == first
    assert warned(summary, "4 earlier victims have sensitivity 0")


@pytest.mark.parametrize(
    "changed",
    [PAPER[1:], PAPER[:-1], ["B D", *PAPER], [*PAPER[:5], "A C D E F"], PAPER[::-1] + PAPER],
)
def test_a_basket_file_may_only_grow_at_its_end(job, changed):
    job.run()
    first = job.release()
    for attempt in (job.baskets(changed).run, job.plan):
        with pytest.raises(InputError, match=r"id column.*--start-over"):
            attempt()
    assert job.release() == first
    assert job.baskets(PAPER).run().outcome == "unchanged"


def test_row_numbers_from_r_or_pandas_are_positions_too(job):
    job.file("r.csv", ",items\n1,A,C\n2,C,D\n3,B,E\n").run()
    assert job.file("r.csv", ",items\n1,A,C\n2,C,D\n3,B,E\n4,B,D\n").run().inserted == 2
    with pytest.raises(InputError, match="only grow"):
        job.file("r.csv", ",items\n1,C,D\n2,B,E\n3,B,D\n4,A,C\n").run()


def test_a_basket_file_saved_another_way_is_unchanged(job):
    job.run()
    text = "\ufeff" + "".join(",".join(line.split()[::-1]) + "\r\n\r\n" for line in PAPER)
    assert job.file("again.csv", text).run().outcome == "unchanged"


def test_a_basket_file_can_gain_its_ids_as_a_column(job):
    job.run()
    first = job.release()
    lines = [f"{n},{item}\n" for n, basket in enumerate(PAPER, 1) for item in basket.split()]
    text = "transaction_id,item\n" + "".join(lines[5:])
    job.file("ids.csv", text, transaction="transaction_id", item="item").run()
    assert job.release() == {str(key): basket for key, basket in first.items() if key != 1}


def test_starting_over_warns_and_forgets(job):
    job.run()
    summary = job.baskets(["A C", "B D"]).hide("BD").run(start_over=True)
    assert warned(summary, "together reveal")
    assert job.release() == {1: {"A", "C"}, 2: {"D"}}


def test_another_key_needs_a_new_start(job):
    reader = job.database.role()
    job.set(release={"grant": [reader.name]}).run()
    job.table({7: "AC", 8: "CD"})
    with pytest.raises(InputError, match="keyed by"):
        job.run()
    job.run(start_over=True)
    assert sorted(job.rows(reader.url)) == [(7, "A"), (8, "D")]


def test_a_ledger_that_has_lost_victims_stops_the_run(job):
    job.run()
    job.database.query(f"DELETE FROM {job.private('ledger')} WHERE key_1 = 1")
    with pytest.raises(GuaranteeError, match="4 victims where the last run left 5"):
        job.run()


def test_a_view_without_its_ledger_is_not_overwritten(job):
    job.database.query("CREATE SCHEMA released; CREATE VIEW released.shop AS SELECT 1")
    with pytest.raises(InputError, match="no ledger"):
        job.run()
    assert job.rows() == [(1,)]


def test_a_job_does_not_fall_back_to_the_embedded_server(job, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", job.database.url)
    job.set(database=None).run()
    monkeypatch.delenv("DATABASE_URL")
    with pytest.raises(InputError, match="last ran on"):
        job.run()
    assert [hold.reason for hold in job.held(database="embedded").holds] == ["ledger"]
    assert warned(job.approved(database="embedded"), "new ledger in the embedded server")


@pytest.mark.parametrize("table", ["ledger", "release"])
def test_a_dropped_table_stops_the_run_until_it_starts_over(job, table):
    job.run()
    job.database.query(f"DROP TABLE {job.private(table)} CASCADE")
    with pytest.raises(GuaranteeError, match="has been dropped"):
        job.run()
    assert job.run(start_over=True).inserted == 17


def test_a_move_to_another_database_is_pointed_out(job, new_database):
    first = job.run().database
    with new_database() as other:
        assert warned(job.approved(database=other.url), f"last ran on {first}")


def test_a_hidden_pattern_is_not_called_left_alone_on_later_nights(job):
    job.run()
    assert [p.left_alone for p in job.baskets([*PAPER, "B"]).run().patterns] == [False, False]
