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
from pgveil.mining.itemsets import ItemMatrix, Itemsets
from pgveil.mining.projection import Suffixes

WORDS_PER_ROW = 12  # projecting one row takes as long as intersecting this many words


class TooManyItemsetsError(InputError):
    def __init__(self, min_support: int) -> None:
        super().__init__(
            f"More than {limits.MINED_ITEMSETS:,} itemsets have a support of at least "
            f"{min_support:,}, which is the limit. Use a higher min_support, such as "
            f"{max(2 * min_support, 10)}."
        )


def frequent_itemsets(baskets: Baskets, min_support: int, longest: int | None = None) -> Itemsets:
    """Every itemset of at most `longest` items that at least `min_support` baskets hold."""
    if min_support < 1:
        raise InputError("min_support must be at least 1 transaction.")
    items, supports = baskets.rarest_first(min_support)  # so that projections are small
    search = _Search(min_support, len(items) if longest is None else longest)
    if len(items) and search.longest > 0:
        siblings = _Siblings(items.astype(np.int32)[:, None], np.arange(len(items))[::-1])
        if search.record(siblings, supports):
            search.explore(
                siblings, baskets.only_items_sorted(items), np.arange(len(baskets), dtype=np.int32)
            )
    for table in search.tables:
        table.sort(axis=1)
    return Itemsets.of(search.tables, search.supports)


@dataclass(frozen=True)
class _Siblings:
    """Frequent itemsets of one length, with siblings next to each other."""

    itemsets: ItemMatrix
    following: Integers  # how many siblings follow each

    def joined(self, lefts: Integers, rights: Integers) -> _Siblings:
        """Join each left itemset with its right sibling. The pairs come sorted by the left one."""
        itemsets = np.concatenate([self.itemsets[lefts], self.itemsets[rights, -1:]], axis=1)
        ends = np.searchsorted(lefts, lefts, side="right")
        return _Siblings(itemsets, ends - np.arange(1, len(lefts) + 1))


class _Search:
    def __init__(self, min_support: int, longest: int) -> None:
        self.min_support = min_support
        self.longest = longest
        self.tables: list[ItemMatrix] = []
        self.supports: list[Integers] = []
        self.found = 0

    def record(self, siblings: _Siblings, supports: Integers) -> bool:
        """Keep these itemsets, and tell whether they can lead to longer ones."""
        if not len(supports):
            return False
        length = siblings.itemsets.shape[1]
        self.found += len(supports)
        self.check_limit(max(self.found, 2**length - 1))
        self.tables.append(siblings.itemsets)
        self.supports.append(supports)
        return length < self.longest and bool(siblings.following.any())

    def check_limit(self, itemsets: int) -> None:
        """Refuse as soon as the result is known to be too large."""
        if itemsets > limits.MINED_ITEMSETS:
            raise TooManyItemsetsError(self.min_support)

    def look_ahead(self, bits: Bits, length: int) -> None:
        """Greedily look for one long frequent itemset, whose subsets alone would pass the limit.

        On dense data the search would take minutes to count up to the limit.
        """
        enough = limits.MINED_ITEMSETS.bit_length()
        while len(bits) and length + len(bits) >= enough and length < self.longest:
            self.check_limit(2**length * (len(bits) + 1) - 1)
            best = count_bits(bits).argmax()
            bits = np.delete(bits, best, axis=0) & bits[best]
            bits = bits[count_bits(bits) >= self.min_support]
            length += 1

    def explore(self, siblings: _Siblings, baskets: Baskets, places: Integers) -> None:
        """Find the longer itemsets, by intersecting or by projecting, whichever is cheaper.

        Item i of `baskets` stands for itemset i of `siblings`, and each basket is sorted. A
        basket's itemsets all share one prefix, and `places` numbers the baskets of each prefix from
        0.
        """
        row_pairs = sum(int(part.sizes @ (part.sizes - 1)) for _, part in baskets.blocks()) // 2
        words = (int(siblings.following.sum()) + len(siblings.following)) * width(places)
        if words <= WORDS_PER_ROW * row_pairs:
            bits = bit_matrix(baskets, places)
            self.look_ahead(bits[: siblings.following[0] + 1], siblings.itemsets.shape[1] - 1)
            self.intersect(siblings, bits)
        else:
            self.project(siblings, Suffixes(baskets))

    def intersect(self, siblings: _Siblings, bits: Bits) -> None:
        after = np.arange(1, len(bits) + 1)
        for lefts, rights in pairs(after, siblings.following, math.ceil(BLOCK / bits.shape[1])):
            shared = bits.take(lefts, axis=0)
            shared &= bits.take(rights, axis=0)
            supports = count_bits(shared)
            frequent = np.flatnonzero(supports >= self.min_support)
            children = siblings.joined(lefts[frequent], rights[frequent])
            if self.record(children, supports[frequent]):
                shared = shared.take(frequent, axis=0)
                self.intersect(children, shared)

    def project(self, siblings: _Siblings, suffixes: Suffixes) -> None:
        join_starts = offsets(siblings.following)  # joins are numbered by left, then by right
        for first, last in blocks(offsets(suffixes.rows)):
            block = suffixes.between(suffixes.starts[first], suffixes.starts[last])
            bases = join_starts[first:last] - join_starts[first] - np.arange(first, last) - 1
            joins = np.repeat(bases, suffixes.rows[first:last])
            joins += block.items
            frequent, supports, numbers = self.count_joins(joins)
            frequent += join_starts[first]
            lefts = np.searchsorted(join_starts, frequent, side="right") - 1
            children = siblings.joined(lefts, frequent - join_starts[lefts] + lefts + 1)
            if self.record(children, supports):
                projected = Baskets(block.starts, numbers, len(frequent)).only_rows(numbers >= 0)
                run_starts = suffixes.starts[first : last + 1] - suffixes.starts[first]
                self.explore(children, *_joinable(projected, run_starts))

    def count_joins(self, joins: Integers) -> tuple[Integers, Integers, ItemMatrix]:
        """The frequent joins, their supports, and each entry's number among them or -1."""
        distinct = None
        if joins.max(initial=0) > 16 * len(joins):  # too sparse for a counter for each
            distinct, joins = np.unique(joins, return_inverse=True)
        counts = np.bincount(joins)
        frequent = np.flatnonzero(counts >= self.min_support)
        numbers = places_of(frequent, len(counts))
        joined = frequent if distinct is None else distinct[frequent]
        return joined, counts[frequent], numbers.take(joins)


def _joinable(baskets: Baskets, run_starts: Integers) -> tuple[Baskets, Integers]:
    """The baskets with two items or more, and each one's place among those of its prefix."""
    numbers = np.flatnonzero(baskets.sizes > 1)
    counts = np.diff(np.searchsorted(numbers, run_starts))
    return baskets.select(numbers), ranges(np.zeros_like(counts), counts)
