from fractions import Fraction
from random import Random

import numpy as np
import pandas
import pytest
from mlxtend.frequent_patterns import fpgrowth

from pgveil import limits
from pgveil.errors import InputError
from pgveil.mining import miner
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.miner import frequent_itemsets
from pgveil.policy import Share
from support import brute_force


def by_items(itemsets):
    found = dict(zip(map(frozenset, itemsets), itemsets.supports.tolist(), strict=True))
    assert len(found) == len(itemsets)
    return found


@pytest.mark.parametrize("words_per_row", [0, miner.WORDS_PER_ROW, 10**9])
@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_brute_force_however_much_it_projects(seed, words_per_row, monkeypatch):
    monkeypatch.setattr(miner, "WORDS_PER_ROW", words_per_row)
    random = Random(seed)
    baskets = brute_force.random_baskets(random)
    min_support, longest = random.randint(1, 5), random.choice([None, None, 1, 2, 3])

    found = frequent_itemsets(Baskets.of(baskets, 200), min_support, longest)

    expected = brute_force.frequent(baskets, min_support)
    assert by_items(found) == {i: s for i, s in expected.items() if len(i) <= (longest or 99)}
    assert all(list(itemset) == sorted(itemset) for itemset in found)


@pytest.fixture(scope="module")
def cells():
    """More rows than fit in one block, with common items and rare ones."""
    return np.random.default_rng(0).random((30_000, 200)) < 0.9 / np.arange(1, 201)


def from_cells(cells):
    return Baskets.of([np.flatnonzero(row) for row in cells], cells.shape[1])


@pytest.mark.slow
def test_agrees_with_mlxtend(cells):
    outside = fpgrowth(pandas.DataFrame(cells), min_support=59.5 / len(cells))
    supports = (outside.support * len(cells)).round()

    found = by_items(frequent_itemsets(from_cells(cells), 60))

    assert found == dict(zip(outside.itemsets, supports, strict=True))
    assert max(map(len, found)) >= 5


def test_counts_given_itemsets_frequent_or_not(cells):
    random = Random(0)
    itemsets = [random.sample(range(random.choice([6, 200])), 1 + n % 5) for n in range(200)]

    supports = count_supports(Itemsets.uncounted(itemsets), from_cells(cells))

    assert supports.tolist() == [cells[:, items].all(axis=1).sum() for items in itemsets]


def test_very_many_items_that_seldom_meet():
    items = 70_000
    baskets = [[item, (item + 1) % items] for item in range(items)] + [[5, 69_000, 69_001]] * 2

    found = frequent_itemsets(Baskets.of(baskets, items), 2)

    assert len(found) == items + 4
    assert by_items(found.select(found.lengths == 3)) == {frozenset([5, 69_000, 69_001]): 2}


def test_28_percent_of_25_is_7_and_7_is_frequent():
    baskets = Baskets.of([[0]] * 7 + [[1]] * 6 + [[2]] * 12, 3)
    min_support = Share(Fraction(28, 100)).among(baskets.transactions)
    assert set(frequent_itemsets(baskets, min_support)) == {(0,), (2,)}


def test_a_support_of_0_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        frequent_itemsets(Baskets.of([[0]], 1), 0)


@pytest.mark.parametrize("size", [28, limits.BASKET_SIZE])
def test_one_large_basket_is_refused_before_the_search(size, monkeypatch):
    monkeypatch.delattr(miner._Search, "intersect")
    with pytest.raises(InputError, match=r"5,000,000 itemsets.*higher min_support"):
        frequent_itemsets(Baskets.of([range(size)], size), 1)


def test_one_large_basket_can_be_mined_to_a_short_length():
    assert len(frequent_itemsets(Baskets.of([range(28)], 28), 1, longest=2)) == 28 + 28 * 27 // 2


def test_the_limit_is_exact(monkeypatch):
    baskets = Baskets.of([range(6), [6]], 7)
    monkeypatch.setattr(limits, "MINED_ITEMSETS", 64)
    assert len(frequent_itemsets(baskets, 1)) == 64
    monkeypatch.setattr(limits, "MINED_ITEMSETS", 63)
    with pytest.raises(InputError, match="More than 63 itemsets"):
        frequent_itemsets(baskets, 1)


def test_an_itemset_of_11_items_is_found():
    found = by_items(frequent_itemsets(Baskets.of([range(11), range(12), [0]], 12), 2))
    assert found[frozenset(range(11))] == 2
    assert len(found) == 2**11 - 1


def test_two_identical_baskets_are_two_transactions():
    assert by_items(frequent_itemsets(Baskets.of([[1, 0], [1, 0]], 2), 2))[frozenset([0, 1])] == 2


@pytest.mark.parametrize("baskets", [[], [[]], [[0], [1]]])
def test_nothing_frequent(baskets):
    assert list(frequent_itemsets(Baskets.of(baskets, 2), 2)) == []


def test_itemsets_are_selected_by_number_or_by_mask():
    itemsets = Itemsets.uncounted([[3], [2, 1], [4, 5, 6]])
    assert list(itemsets.select(np.array([2, 0]))) == [(4, 5, 6), (3,)]
    assert list(itemsets.select(itemsets.lengths < 3)) == [(3,), (1, 2)]


def test_without_takes_out_only_the_given_rows():
    baskets = Baskets.of([[2, 0, 1], [], [1], [0, 2]], 3)
    left = baskets.without(np.array([3, 0, 2, 0, 1]), np.array([1, 0, 1, 0, 2]))
    assert (left.starts.tolist(), left.items.tolist()) == ([0, 2, 2, 2, 4], [2, 1, 0, 2])
