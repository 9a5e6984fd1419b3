"""The keepable itemsets that a problem's victims could lose, as bits: 64 itemsets to a word."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.problem import Problem
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Integers, Numbers, Positions, offsets, places_of
from pgveil.mining.baskets import Baskets
from pgveil.mining.bits import Bits, bit_matrix
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets

BLOCK_WORDS = 1 << 18

# Beyond any of these limits, the search looks at a random sample of the itemsets.
MAX_ITEMSETS = 1 << 17
MAX_WORDS_STORED = 1 << 23
MAX_WORDS_BUILT = 1 << 27

Indexes = NDArray[np.uint32]


class AtRisk(NamedTuple):
    """A sparse matrix of transactions by itemsets, which stores only the words that are not 0."""

    slack: Numbers  # for each itemset, how many holders it can lose and stay frequent; >= -drift
    item_bits: Bits  # restrictive item x word: the itemsets that contain a member of it
    transaction_starts: Positions  # each transaction's offset in `words` and `bits`
    words: Indexes
    bits: Bits  # the itemsets that the transaction holds


def itemsets_at_risk(problem: Problem, graph: VictimGraph, counter: LossCounter) -> AtRisk | None:
    """None if no choice of victims can lose an itemset."""
    earlier, groups = problem.earlier, counter.mining.groups
    slack = counter.slack(earlier.transactions, earlier.items)
    baskets = counter.baskets(earlier.transactions, earlier.items)
    baskets = baskets.only_rows(np.repeat(np.diff(graph.transaction_starts) > 0, baskets.sizes))
    hits, max_hits = np.zeros(len(groups), np.int64), np.zeros(baskets.item_count, np.int64)
    for quota in problem.quotas:
        hits[list(quota.choices)] += quota.excess
    np.add.at(max_hits, groups.members.items, hits.repeat(groups.members.sizes))
    numbers = _select(counter.itemsets, slack, counter.mining.drift, max_hits, baskets)
    if not len(numbers):
        return None
    itemsets = counter.itemsets.select(numbers)
    items = np.unique(itemsets.items)
    items = items[np.argsort(baskets.item_supports()[items], kind="stable")]
    table = _table(itemsets, places_of(items, baskets.item_count))
    # Itemsets with the same rare items share a word, so that a transaction needs few words.
    order = np.lexsort(table.T[::-1])
    members = Baskets(itemsets.starts, itemsets.items, baskets.item_count).select(order)
    return AtRisk(
        slack[numbers[order]].astype(np.int32),
        bit_matrix(groups.held_by(members), np.arange(len(order))),
        *_word_lists(table[order], baskets.only_items(items)),
    )


def _select(
    itemsets: Itemsets, slack: Integers, drift: int, max_hits: Integers, baskets: Baskets
) -> Integers:
    """The itemsets whose fate the victims could decide, sampled if they are too many."""
    safe_hits = np.maximum(slack - drift, 0)
    threatened = np.add.reduceat(max_hits[itemsets.items], itemsets.starts[:-1]) > safe_hits
    numbers = np.flatnonzero(threatened & (slack + drift >= 0))
    holders = count_supports(itemsets.select(numbers), baskets)
    risky = holders > safe_hits[numbers]
    numbers = numbers[risky]
    built = len(baskets) * len(numbers) // 64
    stored = min(built, int(holders[risky].sum()))
    load = max(len(numbers) / MAX_ITEMSETS, stored / MAX_WORDS_STORED, built / MAX_WORDS_BUILT)
    return np.random.default_rng(0).permutation(numbers)[: math.ceil(len(numbers) / max(load, 1))]


def _table(itemsets: Itemsets, ranks: Integers) -> Integers:
    """The rising ranks of each itemset's items. A short one repeats an item to fill its row."""
    columns = np.minimum(np.arange(itemsets.lengths.max()), itemsets.lengths[:, None] - 1)
    return np.sort(ranks[itemsets.items[itemsets.starts[:-1, None] + columns]], axis=1)


def _word_lists(table: Integers, baskets: Baskets) -> tuple[Positions, Indexes, Bits]:
    step = 64 * math.ceil(BLOCK_WORDS / max(len(table), baskets.item_count))
    counts, words, bits = [], [], []
    for first in range(0, len(baskets), step):
        held = _held(table, baskets.between(first, first + step))
        holders, places = np.nonzero(held)
        counts.append(np.bincount(holders, minlength=len(held)))
        words.append(places.astype(np.uint32))
        bits.append(held[holders, places])
    return offsets(np.concatenate(counts)), np.concatenate(words), np.concatenate(bits)


def _held(table: Integers, baskets: Baskets) -> Bits:
    """Basket x word: the itemsets of the table that the basket holds."""
    by_item = bit_matrix(baskets, np.arange(len(baskets)))
    holders = np.zeros((math.ceil(len(table) / 64) * 64, by_item.shape[1]), np.uint64)
    holders[: len(table)] = by_item[table[:, 0]]
    for column in table.T[1:]:
        holders[: len(table)] &= by_item[column]
    return _transposed(holders)[: len(baskets)]


def _transposed(bits: Bits) -> Bits:
    """Transpose a bit matrix, by swapping ever smaller quarters of each 64 x 64 square."""
    squares = bits.reshape(-1, 64, bits.shape[1]).transpose(1, 2, 0).copy()
    for side in (32, 16, 8, 4, 2, 1):
        halves = squares.reshape(32 // side, 2, -1)
        upper, lower = halves[:, 0], halves[:, 1]
        swapped = (upper >> side ^ lower) & (2**64 - 1) // (2**side + 1)
        lower ^= swapped
        upper ^= swapped << side
    return squares.transpose(1, 0, 2).reshape(-1, squares.shape[2])
