"""Chance through the database: the columns that make cuts, the nights, and the recount."""

from collections import defaultdict
from datetime import date, timedelta

import pytest

import pgveil
from pgveil import GuaranteeError
from pgveil.dataset import sample
from pgveil.operations import planning
from support.analyst import companion_rank, deviation, shop, shop_with_companions, worst_cut
from support.jobs import SECRET, merge

COUNT = 6_000
CUTS = {
    "store": lambda number: f"store {number % 12}",
    "day": lambda number: date(2024, 1, 1) + timedelta(number % 364),
}
WHERE = {
    "store": lambda number: 0.2 * (number % 12 < 3),
    "day": lambda number: 0.2 * (CUTS["day"](number).weekday() == 4),
}


pytestmark = pytest.mark.usefixtures("fixed_seed")


def order_lines(job, baskets, column, key="id"):
    lines = (
        f"{number:05},{item},{CUTS[column](number)},{len(item)}\n"
        for number, basket in enumerate(baskets)
        for item in sorted(basket)
    )
    job.file(
        "lines.csv", f"id,item,{column},price\n" + "".join(lines), transaction=key, item="item"
    )
    columns = ["price"] if column in key else [column, "price"]
    return job.hide(SECRET, below="chance").set(release={"columns": columns})


def worst(job, column):
    released = defaultdict(set)
    for number, item in job.database.query("SELECT id, item FROM released.shop"):
        released[int(number)].add(item)
    values = map(CUTS[column], released)
    return worst_cut(released.values(), [v.weekday() if column == "day" else v for v in values])


@pytest.mark.parametrize(
    ("column", "key"), [("store", "id"), ("day", "id"), ("store", ["id", "store"])]
)
def test_no_cut_of_a_column_stands_out_on_any_night(job, column, key):
    baskets = shop(0, COUNT, WHERE[column])
    for size in (4_000, 5_000, COUNT):
        plan = order_lines(job, baskets[:size], column, key).plan()
        run = job.run()
        assert worst(job, column) < 3
        assert pgveil.audit(job.path).findings.verdict == "hidden"
        assert plan.deletions == run.deletions == sum(map(len, baskets[:size])) - len(job.rows())
        assert not any("chance" in warning for warning in run.warnings)


@pytest.mark.parametrize("column", CUTS)
@pytest.mark.parametrize("strategy", ["scs", "preserve"])
def test_nights_that_see_only_a_sample_keep_the_whole_at_chance(job, monkeypatch, column, strategy):
    """What each night may leave over in a cut would add up, were it not for the kept counts."""
    monkeypatch.setattr(sample, "SIZE", 500)
    baskets = shop(1, 16_000, WHERE[column])
    for size in range(2_000, len(baskets) + 1, 1_000):
        order_lines(job, baskets[:size], column).set(mining={"min_support": "1%"})
        run = job.hide(SECRET, below="chance", strategy=strategy).run()
        assert not any("chance" in warning for warning in run.warnings)
    assert worst(job, column) < 3
    assert pgveil.audit(job.path).findings.verdict == "hidden"
    assert run.deletions < 1.15 * job.plan(start_over=True).deletions


def test_nights_that_see_only_a_sample_hide_from_companions(job, monkeypatch):
    monkeypatch.setattr(sample, "SIZE", 2_000)
    baskets = shop_with_companions(0, 16_000)
    for size in range(3_000, len(baskets) + 1, 1_000):
        job.table(dict(enumerate(baskets[:size]))).set(mining={"min_support": "2%"})
        job.hide(SECRET, below="chance")
        planned = job.plan() if size == len(baskets) else None
        run = job.run()
    found = pgveil.audit(job.path).findings
    assert companion_rank(list(job.release().values())) > 10
    assert (planned.victims, planned.lost_itemsets) == (run.victims, found.lost_itemsets)


def test_victims_outside_the_pattern_stay_deleted(job):
    baskets = dict(enumerate(shop_with_companions(0, COUNT)))
    job.table(dict(list(baskets.items())[:5_000])).hide(SECRET, below="chance").run()
    first = job.release()
    job.table(baskets).run()
    second = job.release()
    assert merge(first, second) == second and all(second[key] == first[key] for key in first)
    assert any(
        second[key] != basket and not set(SECRET) <= basket for key, basket in baskets.items()
    )
    assert companion_rank(list(second.values())) > 10
    assert deviation(second.values(), "beer", ["diapers"]) <= 0


@pytest.mark.parametrize("column", CUTS)
def test_the_recount_finds_a_cut_that_the_planner_has_missed(job, monkeypatch, column):
    monkeypatch.setattr(planning, "settle", lambda inputs, chance, decision: decision)
    order_lines(job, shop(0, COUNT, WHERE[column]), column)
    with pytest.raises(GuaranteeError, match=r"far from chance in a cut.*hide.patterns\[0\]"):
        job.run()


def test_the_recount_finds_a_night_that_the_planner_has_missed(job, monkeypatch):
    """The night's keys are scattered among the old ones, so that only the night shows it."""
    baskets = dict(enumerate(shop(0, COUNT, lambda number: 0.3 * (number % 40 == 0))))
    for key in range(1, COUNT, 4):
        baskets[key] -= {"beer"} if "diapers" in baskets[key] else set()
    job.table({key: baskets[key] for key in baskets if key % 40}).hide(SECRET, below="chance").run()
    monkeypatch.setattr(planning, "settle", lambda inputs, chance, decision: decision)
    with pytest.raises(GuaranteeError, match="far from chance in a cut"):
        job.table(baskets).run()


def test_a_column_that_is_released_later_is_out_of_reach(job):
    order_lines(job, shop(0, COUNT, WHERE["store"]), "store").set(release=None).run()
    before = job.release()
    run = job.set(release={"columns": ["store"]}).approved()
    (warning,) = (warning for warning in run.warnings if "chance" in warning)
    assert "hide.patterns[0] by store. Rows that are already published" in warning
    assert job.release() == before


def test_an_item_that_loses_nearly_all_its_rows_is_named(job):
    baskets = {key: {"milk", *SECRET * (key % 50 == 0)} for key in range(2_000)}
    run = job.table(baskets).hide(SECRET, below="chance", sensitivity={"diapers": 0}).run()
    assert any("lose nearly all their rows: hide.patterns[0]" in text for text in run.warnings)


def test_a_cut_that_rises_too_slowly_for_any_sample_is_hidden(job, monkeypatch):
    """The pair is below chance overall. In store 0, each night adds two occurrences too many."""
    monkeypatch.setattr(sample, "SIZE", 400)

    def sales(count, together):
        """A tenth have beer, and a tenth diapers. Those with both are evenly spread."""
        tens = count // 10
        both = {place * tens // together for place in range(together)}
        for ten in range(tens):
            first = [set(SECRET), set()] if ten in both else [{"beer"}, {"diapers"}]
            yield from (basket | {"milk"} for basket in [*first, *[set()] * 8])

    lines = []
    for count, in_store, elsewhere in [(1_000, 16, 22), *[(100, 3, 0)] * 5]:
        own, others = sales(count, in_store), sales(3 * count, elsewhere)
        for baskets in zip(own, others, others, others, strict=True):
            lines += zip(baskets, (0, 1, 1, 1), strict=True)
        rows = (f"{n:05},{item},{s}\n" for n, (basket, s) in enumerate(lines) for item in basket)
        job.file("lines.csv", "id,item,store\n" + "".join(rows), transaction="id", item="item")
        job.hide(SECRET, below="chance").set(release={"columns": ["store"]}).run()
    in_store = defaultdict(set)
    for key, item in job.database.query("SELECT id, item FROM released.shop WHERE store = '0'"):
        in_store[key].add(item)
    assert worst_cut(in_store.values(), [0] * len(in_store)) < 3.3
