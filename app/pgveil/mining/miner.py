"""Frequent itemsets, by a depth-first search over a vertical bit matrix.

Itemsets that differ only in their last item are siblings, and two siblings join into an itemset
one item longer. Its support is the number of bits that their rows share. Most bits of sparse data
are 0, so there the search first projects: it narrows each itemset to its own transactions, which
counts the joins directly and leaves short, full rows for the longer ones.

Every step handles a block of many itemsets, so Python's overhead is paid per block.
"""

import math
from dataclasses import dataclass

import numpy as np

from pgveil import limits
from pgveil.errors import InputError
from pgveil.mining.arrays import BLOCK, Integers, blocks, offsets, pairs, places_of, ranges
from pgveil.mining.baskets import Baskets
from pgveil.mining.bits import Bits, bit_matrix, count_bits, width
from pgveil.mining.itemsets import Itemsets, Table

WORDS_PER_ROW = 12  # projecting one row takes as long as intersecting this many words


class TooManyItemsetsError(InputError):
    def __init__(self, min_support: int) -> None:
        super().__init__(
            f"More than {limits.MINED_ITEMSETS:,} itemsets have a support of at least "
            f"{min_support:,}, which is the limit. Use a higher min_support."
        )


def frequent_itemsets(baskets: Baskets, min_support: int, longest: int | None = None) -> Itemsets:
    """Every itemset of at most `longest` items that at least `min_support` baskets hold."""
    if min_support < 1:
        raise InputError("min_support must be at least 1 transaction.")
    items, supports = baskets.rarest_first(min_support)  # so that projections are small
    search = _Search(min_support, len(items) if longest is None else longest)
    if len(items) and search.longest > 0:
        family = _Family(items.astype(np.int32)[:, None], np.arange(len(items))[::-1])
        if search.record(family, supports):
            search.explore(family, baskets.narrowed(items), np.arange(len(baskets)))
    for table in search.tables:
        table.sort(axis=1)
    return Itemsets.of(search.tables, search.supports)


@dataclass(frozen=True)
class _Family:
    """Frequent itemsets of one length, with siblings next to each other."""

    itemsets: Table
    younger: Integers  # how many siblings follow each

    def joined(self, elders: Integers, siblings: Integers) -> "_Family":
        """The joins of these pairs, which come in order of elder."""
        itemsets = np.concatenate([self.itemsets[elders], self.itemsets[siblings, -1:]], axis=1)
        ends = np.searchsorted(elders, elders, side="right")
        return _Family(itemsets, ends - np.arange(1, len(elders) + 1))


class _Search:
    def __init__(self, min_support: int, longest: int) -> None:
        self.min_support = min_support
        self.longest = longest
        self.tables: list[Table] = []
        self.supports: list[Integers] = []
        self.found = 0

    def record(self, family: _Family, supports: Integers) -> bool:
        """Keep a family, and tell whether it can lead to longer itemsets."""
        if not len(supports):
            return False
        length = family.itemsets.shape[1]
        self.found += len(supports)
        # All subsets of a frequent itemset are frequent, so one long itemset settles the matter.
        if max(self.found, 2**length - 1) > limits.MINED_ITEMSETS:
            raise TooManyItemsetsError(self.min_support)
        self.tables.append(family.itemsets)
        self.supports.append(supports)
        return length < self.longest and bool(family.younger.any())

    def explore(self, family: _Family, baskets: Baskets, places: Integers) -> None:
        """Search below a family, whose itemsets are the items of `baskets`, rising in each.

        A basket holds only siblings, and its place tells it from their other baskets.
        """
        sizes = baskets.sizes
        words = (int(family.younger.sum()) + len(family.younger)) * width(places)
        if words <= WORDS_PER_ROW * int(sizes @ (sizes - 1)) // 2:
            self.intersect(family, bit_matrix(baskets, places))
        else:
            self.project(family, baskets)

    def intersect(self, family: _Family, bits: Bits) -> None:
        following = np.arange(1, len(bits) + 1)
        for elders, siblings in pairs(following, family.younger, math.ceil(BLOCK / bits.shape[1])):
            shared = bits.take(elders, axis=0)
            shared &= bits.take(siblings, axis=0)
            supports = count_bits(shared)
            frequent = np.flatnonzero(supports >= self.min_support)
            children = family.joined(elders[frequent], siblings[frequent])
            if self.record(children, supports[frequent]):
                shared = shared.take(frequent, axis=0)
                self.intersect(children, shared)

    def project(self, family: _Family, baskets: Baskets) -> None:
        rows, row_starts = baskets.item_rows(), offsets(baskets.item_supports())
        tails, tail_totals = _tails(baskets)
        join_starts = offsets(family.younger)  # joins are numbered by elder, then by sibling
        for first, last in blocks(offsets(tail_totals)):
            own = rows[row_starts[first] : row_starts[last]]
            own = own[tails[own] > 0]
            elders, sizes = baskets.items[own], tails[own]
            joins = np.repeat(join_starts[elders] - join_starts[first] - elders - 1, sizes)
            joins += baskets.items.take(ranges(own + 1, sizes))
            frequent, supports, numbers = self.tally(joins)
            frequent += join_starts[first]
            parents = np.searchsorted(join_starts, frequent, side="right") - 1
            children = family.joined(parents, frequent - join_starts[parents] + parents + 1)
            if self.record(children, supports):
                projected = Baskets(offsets(sizes), numbers, len(frequent)).keeping(numbers >= 0)
                self.explore(children, *_joinable(projected, elders))

    def tally(self, joins: Integers) -> tuple[Integers, Integers, Table]:
        """The frequent joins, their supports, and each entry's number among them or -1."""
        distinct = None
        if joins.max(initial=0) > 16 * len(joins):  # too scattered for a counter each
            distinct, joins = np.unique(joins, return_inverse=True)
        counts = np.bincount(joins)
        frequent = np.flatnonzero(counts >= self.min_support)
        numbers = places_of(frequent, len(counts))
        return (
            frequent if distinct is None else distinct[frequent],
            counts[frequent],
            numbers[joins],
        )


def _tails(baskets: Baskets) -> tuple[Integers, Integers]:
    """How many rows follow each row in its basket, and the total of that for each item."""
    tails = np.empty(len(baskets.items), np.int32)
    totals = np.zeros(baskets.item_count, np.int64)
    for first, block in baskets.blocks():
        following = np.repeat(block.starts[1:] - 1, block.sizes) - np.arange(len(block.items))
        tails[baskets.starts[first] :][: len(following)] = following
        np.add.at(totals, block.items, following)
    return tails, totals


def _joinable(baskets: Baskets, elders: Integers) -> tuple[Baskets, Integers]:
    """The baskets that hold a pair, and their places among those of the same elder."""
    numbers = np.flatnonzero(baskets.sizes > 1)
    elders = elders[numbers]
    counts = np.bincount(elders - elders[:1])
    return baskets.select(numbers), ranges(np.zeros_like(counts), counts)
