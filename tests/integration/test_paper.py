import random
from fractions import Fraction

import pytest

from pgveil.hiding.planner import decide as planner
from pgveil.operations import planning
from support.jobs import Job
from support.naive_scs import naive_scs

TABLE_4 = dict(enumerate(map(set, ["ABEF", "BD", "ADF", "AE", "BCE", "ADE"]), 1))


def test_the_example_gives_table_4(job):
    summary = job.run()
    assert job.release() == TABLE_4
    assert (summary.transactions, summary.items, summary.rows, summary.deletions) == (6, 6, 22, 5)
    assert (summary.sanitization_rate, summary.dissimilarity) == (5 / 7, 5 / 22)
    assert [(p.support_before, p.support_after) for p in summary.patterns] == [(3, 0), (4, 0)]
    assert [(v.item, v.deletions) for v in summary.victims] == [("C", 4), ("D", 1)]


def test_a_dba_can_read_the_lookups(job):
    job.run()
    query = job.database.query
    order = "ORDER BY degree DESC, size DESC, key_1"
    ranked = query(
        f"SELECT key_1, degree, size FROM {job.private('sensitive_transactions')} {order}"
    )
    assert ranked == [(3, 2, 4), (6, 2, 4), (1, 1, 5), (5, 1, 4), (2, 1, 3)]
    holders = "SELECT {}, array_agg(key_1 ORDER BY key_1) FROM {} GROUP BY 1 ORDER BY 1".format
    patterns = query(holders("pattern", job.private("pattern_transactions")))
    assert patterns == [(0, [1, 3, 6]), (1, [2, 3, 5, 6])]
    items = f"{job.private('item_transactions')} JOIN {job.private('items')} USING (item_id)"
    assert dict(query(holders("name", items)))["D"] == [2, 3, 5, 6]


def test_the_tables_have_their_keys(job):
    job.run()
    for table, kinds in {"transaction_items": "ffp", "ledger": "fp", "release": "p"}.items():
        found = job.database.query(
            "SELECT contype::text FROM pg_constraint WHERE conrelid = %s::regclass "
            "AND contype IN ('f', 'p') AND convalidated ORDER BY 1",
            [job.private(table)],
        )
        assert "".join(kind for (kind,) in found) == kinds


def test_a_plan_shows_the_run_and_publishes_nothing(job):
    planned = job.plan()
    assert job.database.query("SELECT to_regclass('released.shop')") == [(None,)]
    done = job.run()
    assert (planned.patterns, planned.victims) == (done.patterns, done.victims)


def test_a_plan_leaves_the_ledger_and_the_release_alone(job):
    job.run()
    job.hide("AC", "CD", "BE")
    assert job.plan().already_out == 2
    assert job.release() == TABLE_4
    assert job.database.query(f"SELECT count(*) FROM {job.private('ledger')}") == [(5,)]


def test_a_plan_tries_alternatives(job):
    job.set(mining={"min_support": 2})
    assert job.plan(below=3).deletions == 2
    trials = {trial.strategy: trial for trial in job.plan(compare=True).comparison}
    assert list(trials) == ["scs", "preserve", "fewest", "iga", "swa"]
    assert (trials["scs"].lost_itemsets, trials["preserve"].lost_itemsets) == (7, 5)
    assert job.plan().lost[0].items == ["C"]


def test_percentages_are_exact(job):
    job.baskets(["A B"] * 7 + ["C D"] * 18).hide("AB", below="28%")
    assert job.run().patterns[0].support_after == 6


def test_a_percentage_holds_against_the_transactions_that_are_left(job):
    job.baskets(["A"] * 6 + ["B"] * 4).hide("A", below="50%")
    assert job.run().patterns[0].support_after == 3  # 4 of 8 would still be half


def test_a_duplicate_keeps_the_stricter_target(job):
    job.hide({"items": ["D", "C"], "below": 2}, "CD", below=4)
    assert [pattern.support_after for pattern in job.run().patterns] == [1]


@pytest.fixture(scope="module")
def shared_database(new_database):
    with new_database() as database:
        yield database


@pytest.mark.parametrize("seed", range(30))
def test_scs_agrees_with_the_naive_transcription(tmp_path, shared_database, seed):
    draw = random.Random(seed)
    items = ["2", "10", "007", "7", "B", "a", "é"]
    baskets = [set(draw.sample(items, draw.randint(1, 6))) for _ in range(draw.randint(3, 25))]
    present = sorted(set().union(*baskets))
    sensitivity = {item: draw.choice([0, 1, 1, 1, 0.5, 2]) for item in present}
    sensitivity[present[0]] = 1
    drawn = [draw.sample(present, draw.randint(1, min(3, len(present)))) for _ in range(4)]
    patterns = [p for p in drawn if any(map(sensitivity.get, p))] or [present[:1]]
    below = [draw.choice([1, 1, 2, 4]) for _ in patterns]
    job = Job(tmp_path, shared_database, f"seed_{seed}")
    if seed % 2:
        job.baskets(" ".join(sorted(basket)) for basket in baskets)
    else:
        job.table(dict(reversed(list(enumerate(baskets, 1)))))
    given = [{"items": p, "below": b} for p, b in zip(patterns, below, strict=True)]
    job.hide(*given, sensitivity=sensitivity).approved()

    release = job.release()
    released = [release.get(number, set()) for number in range(1, len(baskets) + 1)]
    exact = {item: Fraction(cost) for item, cost in sensitivity.items()}
    assert released == naive_scs(baskets, patterns, below, exact)
    for pattern, target in zip(patterns, below, strict=True):
        assert sum(set(pattern) <= basket for basket in released) < target
    for before, after in zip(baskets, released, strict=True):
        assert after <= before
        assert all(sensitivity[item] for item in before - after)
        assert after == before or any(set(pattern) <= before for pattern in patterns)


@pytest.mark.parametrize(("min_support", "allows_for_drift"), [(2, False), ("30%", True)])
def test_preserve_is_told_whether_min_support_grows_with_the_data(
    job, monkeypatch, min_support, allows_for_drift
):
    told = []

    def decide(inputs, strategy):
        told.append((inputs.mining.min_support, inputs.mining.is_share))
        return planner.decide(inputs, strategy)

    monkeypatch.setattr(planning, "decide", decide)
    job.set(mining={"min_support": min_support}).plan(strategy="preserve")
    assert told == [(2, allows_for_drift)]
