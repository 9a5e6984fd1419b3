import numpy as np
import pytest

from pgveil.auditing.significance import noise_limit
from pgveil.mining import correlations
from support.shops import (
    BEER,
    DIAPERS,
    SIZE,
    STORES,
    WIPES,
    audited,
    baskets,
    related,
    searches,
    thinned,
    unrelated,
)

NIGHTS = (np.arange(SIZE) // 400 - 49).clip(0).astype(np.int32)  # a first run, then ten nights
DAYS = np.datetime64("2026-01-01") + np.arange(SIZE) * 365 // SIZE
CUSTOMERS = np.arange(SIZE) % 4_000
TRIPLE = ("beer", "diapers", "wipes")


def without_beer(sales, where):
    sales = sales.copy()
    sales[where, BEER] = False
    return sales


@pytest.mark.parametrize("seed", range(5))
def test_a_release_without_marks_is_hidden(seed):
    source = related(unrelated(seed), True, 0.4)
    columns = {"store": STORES, "placed": DAYS, "customer": CUSTOMERS}
    audit = audited(source, thinned(source), columns=columns, nights=NIGHTS)
    assert (audit.verdict, searches(audit)) == ("hidden", [])
    assert {cut.dimension for cut in audit.patterns[0].cuts} == {
        *("store", "placed, by month", "placed, by weekday"),
        *("the key's order", "night", "nights together"),
    }


def test_a_pair_that_sells_in_three_stores_shows_there_and_leaves_holes_elsewhere():
    source = related(unrelated(), STORES < 3, 0.9)
    release = thinned(source)
    audit = audited(source, release, columns={"store": STORES})

    assert (audit.passed, audit.verdict, searches(audit)) == (True, "exposed", ["cut"])
    stores = {int(c.value): c for c in audit.patterns[0].cuts if c.dimension == "store"}
    assert {s for s, cut in stores.items() if cut.stands_out and cut.deviations > 0} == {0, 1, 2}
    assert all(stores[store].deviations < 0 for store in range(3, 12))
    beer, diapers = release[STORES == 0, BEER], release[STORES == 0, DIAPERS]
    assert stores[0].observed == (beer & diapers).sum()
    assert stores[0].expected == pytest.approx(beer.mean() * diapers.sum())
    assert stores[0].deviations == pytest.approx(np.corrcoef(beer, diapers)[0, 1] * 2_000**0.5)
    assert 'Stop releasing "store"' in audit.patterns[0].signs[0].advice
    assert audited(source, release).verdict == "hidden"


def test_a_store_that_is_thinned_into_a_hole_stands_out():
    source = unrelated()
    release = thinned(without_beer(source, (STORES == 5) & source[:, DIAPERS]))
    pattern = audited(source, release, columns={"store": STORES}).patterns[0]
    assert [(cut.value, cut.observed) for cut in pattern.cuts if cut.stands_out] == [("5", 0)]
    assert "rows seem to be missing" in pattern.signs[0].sentence


def test_a_triple_that_sells_in_three_stores_shows_there():
    source, rest = unrelated(), (DIAPERS, WIPES)
    source[:, WIPES] |= source[:, DIAPERS] & source[:, 3:10].any(axis=1)
    for where, verdict in ((STORES < 3, "exposed"), (True, "hidden")):
        sold = related(source, where, 0.9, rest)
        audit = audited(sold, thinned(sold, rest=rest), TRIPLE, columns={"store": STORES})
        assert audit.verdict == verdict


def test_nights_that_went_out_untouched_stand_out_together():
    source = related(unrelated(), NIGHTS > 0, 0.09)
    audit = audited(source, thinned(source, NIGHTS == 0), nights=NIGHTS)
    together = {c.value: c for c in audit.patterns[0].cuts if c.dimension == "nights together"}
    assert (audit.verdict, "night" in searches(audit)) == ("exposed", True)
    assert together["the last 10 nights"].stands_out
    assert together["the last 10 nights"].observed == source[NIGHTS > 0, :2].all(axis=1).sum()


def party_shop():
    """Beer, diapers and ten more items are all bought for the same occasion."""
    sales, random = unrelated(), np.random.default_rng(1)
    occasion = random.random(SIZE) < 0.1
    for item in (BEER, DIAPERS, *range(3, 13)):
        sales[:, item] = random.random(SIZE) < np.where(occasion, 0.5, 0.03)
    return sales


def rank_by_definition(columns, among):
    """Of the first two columns' partial correlation, among the pairs of another table."""

    def partial(table):
        precision = np.linalg.inv(np.corrcoef(table.T) + np.eye(table.shape[1]) / 1000)
        return -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))

    others = partial(among)[np.triu_indices(among.shape[1], 1)]
    return 1 + (others < partial(columns)[0, 1] - 1e-9).sum()


def test_a_pair_with_the_same_companions_comes_first():
    audit = audited(party_shop(), thinned(party_shop()))
    assert (audit.verdict, searches(audit)) == ("exposed", ["companions"])
    assert (audit.patterns[0].companion_rank, audit.companion_pairs) == (1, 60 * 59 // 2)


def test_a_sample_finds_it_too(monkeypatch):
    monkeypatch.setattr(correlations, "MOST_TRANSACTIONS", 8_000)
    assert audited(party_shop(), thinned(party_shop())).patterns[0].companion_rank == 1


@pytest.mark.parametrize("seed", range(3))
def test_companion_ranks_agree_with_the_definition(seed):
    sales = unrelated(seed)
    sales[:, WIPES] |= sales[:, DIAPERS] & sales[:, 3:10].any(axis=1)
    merged = np.column_stack([sales[:, BEER], sales[:, DIAPERS] & sales[:, WIPES], sales[:, 3:]])
    assert audited(sales, sales).patterns[0].companion_rank == rank_by_definition(sales, sales)
    triple = audited(sales, sales, TRIPLE).patterns[0]
    assert triple.companion_rank == rank_by_definition(merged, sales)


def test_diaper_buyers_other_baskets_hold_more_beer():
    source, random = unrelated(), np.random.default_rng(1)
    is_parent = CUSTOMERS < 800
    source[:, DIAPERS] = random.random(SIZE) < np.where(is_parent, 0.4, 0)
    source[:, BEER] = random.random(SIZE) < np.where(is_parent, 0.2, 0.1)
    audit = audited(source, thinned(source), columns={"card": CUSTOMERS})
    assert (audit.verdict, searches(audit)) == ("exposed", ["customer"])
    assert "the same card" in audit.patterns[0].signs[0].sentence


def test_a_pattern_that_has_used_up_its_count_stops_dead():
    source = unrelated()
    release = without_beer(source, (NIGHTS > 0) & source[:, DIAPERS])
    earlier = int(release[:, :2].all(axis=1).sum())
    signs = audited(source, release, target=earlier + 1, nights=NIGHTS).patterns[0].signs
    sentences = {sign.search: sign.sentence for sign in signs}
    assert f"in {earlier} transactions before night 2 of 11, and in 0 from" in sentences["stop"]
    assert "pile-up" in sentences


def test_a_single_item_can_stop_dead_in_the_order_of_the_key():
    release = without_beer(unrelated(), np.arange(SIZE) >= SIZE // 2)
    assert searches(audited(unrelated(), release, ["beer"], 5_000)) == ["stop"]


def test_an_item_that_goes_off_sale_stops_nothing():
    sales = without_beer(unrelated(), NIGHTS > 0)
    assert audited(sales, thinned(sales), nights=NIGHTS).verdict == "hidden"


@pytest.mark.parametrize(("share", "found"), [(0.9, ["returns"]), (0, [])])
def test_returns_show_the_purchases_that_were_deleted(share, found):
    source = related(unrelated(), True, share)
    returns = np.zeros_like(source)
    returns[-4_000:] = source[:4_000] & (np.random.default_rng(1).random((4_000, 60)) < 0.3)
    release = thinned(source | returns, ~returns[:, BEER])
    audit = audited(
        source | returns, release, columns={"card": CUSTOMERS}, returns=baskets(returns)
    )
    assert searches(audit) == found


def test_below_1_is_exposed_without_a_min_support():
    source = unrelated()
    audit = audited(source, without_beer(source, source[:, DIAPERS]), target=1)
    assert (audit.verdict, searches(audit)[0]) == ("exposed", "hole")
    assert 'below = "chance"' in audit.patterns[0].signs[0].advice


def test_a_pattern_too_long_for_the_scan_for_holes_is_still_searched():
    source = unrelated()
    source[:, :5] = np.random.default_rng(1).random((SIZE, 5)) < 0.3
    release = without_beer(source, source[:, :5].all(axis=1))
    audit = audited(source, release, [*TRIPLE, "product 0", "product 1"], 1)
    assert (audit.verdict, audit.patterns[0].cuts[0].dimension) == ("exposed", "all transactions")


def test_a_missed_target_fails():
    sales = related(unrelated(), True, 0.5)
    assert audited(sales, sales).verdict == "failed"


def test_more_cuts_allow_more_noise():
    assert noise_limit(1) == 3.3 < noise_limit(20) < noise_limit(1_000) < 5


def test_at_most_200_cuts_are_listed():
    sales = unrelated()
    sales[:, :2] = np.random.default_rng(1).random((SIZE, 2)) < 0.5
    cuts = audited(sales, sales, columns={"till": np.arange(SIZE) % 400}).patterns[0].cuts
    sizes = [abs(cut.deviations) for cut in cuts]
    assert (len(cuts), sizes) == (200, sorted(sizes, reverse=True))
