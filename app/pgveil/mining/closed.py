"""Closed and maximal itemsets, found without listing the frequent ones, as LCM does.

An itemset's closure is all that its transactions have in common. Each closed itemset is reached
once: from a smaller one, by adding an item whose closure brings in no item that comes before it.
This takes a step of Python for each, so it serves where frequent itemsets are too many to list.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pgveil import limits
from pgveil.mining.arrays import Integers
from pgveil.mining.baskets import Baskets
from pgveil.mining.bits import Bits, bit_matrix, count_bits
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.miner import TooManyItemsetsError


@dataclass(frozen=True)
class _Closed:
    items: list[int]
    support: int
    added: list[int]  # the items whose closure it is
    others: Integers  # rising: each item with which it is still frequent
    bits: Bits  # for each of those, the transactions that hold it and the itemset


def closed_itemsets(
    baskets: Baskets, min_support: int, longest: int | None = None, *, maximal: bool = False
) -> Itemsets:
    """The closed itemsets of at most `longest` items, or just those that are maximal."""
    names, supports = baskets.rarest_first(min_support)
    frequent = baskets.only_items(names)
    search = _Search(min_support, len(names) if longest is None else longest, maximal)
    twins: set[int] = set()  # in just the same transactions as an earlier item
    for item, holders in enumerate(frequent.holders(np.arange(len(names)))):
        if item not in twins:
            common = search.explore(item, frequent.select(holders))
            twins.update(common[supports[common] == supports[item]].tolist())
    found = Itemsets.uncounted([names[items].tolist() for items in search.itemsets])
    return replace(found, supports=np.array(search.supports, np.int64))


class _Search:
    def __init__(self, min_support: int, longest: int, maximal: bool) -> None:
        self.min_support, self.longest, self.maximal = min_support, longest, maximal
        self.itemsets: list[list[int]] = []
        self.supports: list[int] = []
        self._visited = 0

    def explore(self, item: int, holders: Baskets) -> Integers:
        """Find those that start with `item`, in the baskets that hold it. Return its closure."""
        supports = holders.item_supports()
        items = np.flatnonzero(supports >= self.min_support)
        matrix = bit_matrix(holders.only_items(items), np.arange(len(holders)))
        root = _Closed([], 0, [], items, matrix)
        first = self._extended(root, int(np.searchsorted(items, item)))
        stack = [iter([first] if first else [])]
        while stack:
            if (closed := next(stack[-1], None)) is None:
                stack.pop()
            elif len(closed.items) <= self.longest:
                self._count(closed, root)
                if not (self.maximal and len(closed.others)):
                    self.itemsets.append(closed.items)
                    self.supports.append(closed.support)
                stack.append(self._children(closed))
        return np.flatnonzero(supports == len(holders))

    def _children(self, closed: _Closed) -> Iterator[_Closed]:
        later = range(int(np.searchsorted(closed.others, closed.added[-1])), len(closed.others))
        for place in later:
            if self.maximal:
                shared = np.bitwise_and.reduce(closed.bits[place:])
                if count_bits(shared[None])[0] >= self.min_support:
                    # All that is left is frequent together, so no part of it is maximal.
                    yield from filter(None, [self._extended(closed, place, shared)])
                    return
            yield from filter(None, [self._extended(closed, place)])

    def _extended(self, closed: _Closed, place: int, holders: Bits | None = None) -> _Closed | None:
        """The closure with another item, unless an earlier item leads to it."""
        bits = closed.bits & (closed.bits[place] if holders is None else holders)
        supports = count_bits(bits)
        whole = supports == supports[place]
        if whole[:place].any():
            return None
        rest = (supports >= self.min_support) & ~whole
        items = closed.items + closed.others[whole].tolist()
        added = [*closed.added, int(closed.others[place])]
        return _Closed(items, int(supports[place]), added, closed.others[rest], bits[rest])

    def _count(self, closed: _Closed, root: _Closed) -> None:
        """Refuse as soon as the result is known to be too large."""
        self._visited += 1
        is_deep = 2 ** (len(closed.added) - 1) > limits.MINED_ITEMSETS
        if self._visited > limits.MINED_ITEMSETS or (
            is_deep and not self.maximal and _are_independent(closed.added, root)
        ):
            raise TooManyItemsetsError(self.min_support)


def _are_independent(items: list[int], root: _Closed) -> bool:
    """Whether each item but the first rules out a transaction that the others do not.

    Every subset of them then has a closure of its own.
    """
    rows = root.bits[np.searchsorted(root.others, items)]
    before = np.bitwise_and.accumulate(rows)[:-1]
    after = np.bitwise_and.accumulate(np.vstack([rows[:1], rows[:1:-1]]))[::-1]
    return bool((before & after & ~rows[1:]).any(axis=1).all())
