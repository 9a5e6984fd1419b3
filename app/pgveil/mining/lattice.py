"""Frequent itemsets linked to their subsets."""

from dataclasses import dataclass, field

import numpy as np

from pgveil.mining.arrays import Integers, Mask, find
from pgveil.mining.itemsets import Itemsets

EMPTY = -1  # the number of the empty itemset
NOT_FOUND = -2


@dataclass(frozen=True)
class _Level:
    """The itemsets of one length, found by their last item and the itemset before it."""

    keys: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    numbers: Integers = field(default_factory=lambda: np.array([NOT_FOUND]))


class Lattice:
    """An index of itemsets that include all their own subsets, as frequent itemsets do.

    `subsets` runs parallel to `itemsets.items`: the number of the itemset without that item.
    """

    def __init__(self, itemsets: Itemsets) -> None:
        self.itemsets = itemsets
        self.subsets = np.empty(len(itemsets.items), np.int32)
        self._levels: dict[int, _Level] = {}
        for numbers, table in itemsets.by_length():
            self._add(numbers, table)

    def _add(self, numbers: Integers, table: Integers) -> None:
        length = table.shape[1]
        prefixes, lasts = self.find(table[:, :-1]), table[:, -1]
        keys = _keys(prefixes, lasts)
        order = np.argsort(keys)
        numbers, prefixes, lasts = numbers[order], prefixes[order], lasts[order]
        self._levels[length] = _Level(keys[order], np.append(numbers, NOT_FOUND))
        starts, prefix_starts = self.itemsets.starts[numbers], self.itemsets.starts[prefixes]
        self.subsets[starts + length - 1] = prefixes
        for place in range(length - 1):
            shorter = self.subsets[prefix_starts + place]
            self.subsets[starts + place] = self.extend(shorter, lasts, length - 1)

    def extend(self, prefixes: Integers, lasts: Integers, length: int) -> Integers:
        """The numbers of the itemsets of `length` items that add a greater item to a prefix."""
        level = self._levels.get(length, _Level())
        return level.numbers[find(level.keys, _keys(prefixes, lasts))]

    def find(self, table: Integers) -> Integers:
        """The number of the itemset in each row, or NOT_FOUND."""
        numbers: Integers = np.full(len(table), EMPTY)
        for length, items in enumerate(table.T, 1):
            numbers = self.extend(numbers, items, length)
        return numbers

    def maximal(self) -> Mask:
        """The itemsets that no other contains."""
        return self._other_than(self.subsets)

    def closed(self) -> Mask:
        """The itemsets that no other of the same support contains."""
        supports = self.itemsets.supports
        same = supports[self.subsets] == np.repeat(supports, self.itemsets.lengths)
        return self._other_than(self.subsets[same])

    def containing(self, parts: Itemsets) -> Mask:
        """The itemsets that contain any of `parts`."""
        marks = np.zeros(len(self.itemsets) + 2, np.bool_)  # the last two: NOT_FOUND and EMPTY
        for _, table in parts.by_length():
            marks[self.find(table)] = True
        for length, level in self._levels.items():
            numbers = level.numbers[:-1]
            starts = self.itemsets.starts[numbers]
            for place in range(length):
                marks[numbers] |= marks[self.subsets[starts + place]]
        return marks[:-2]

    def _other_than(self, numbers: Integers) -> Mask:
        others = np.ones(len(self.itemsets) + 1, np.bool_)  # the last: EMPTY
        others[numbers] = False
        return others[:-1]


def _keys(prefixes: Integers, lasts: Integers) -> Integers:
    return (prefixes.astype(np.int64) << 32) + lasts
