"""Itemsets with their supports, as arrays."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, Mask, offsets, ranges

ItemMatrix = NDArray[np.int32]
"""Itemsets of one length, one in each row."""


@dataclass(frozen=True)
class Itemsets:
    """Itemset i is the rising item numbers `items[starts[i]:starts[i + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.int32]
    supports: NDArray[np.int64]

    @classmethod
    def of(cls, tables: Sequence[ItemMatrix], supports: Sequence[Integers]) -> Itemsets:
        lengths = np.array([table.shape[1] for table in tables], np.int64)
        return cls(
            offsets(np.repeat(lengths, [len(table) for table in tables])),
            np.concatenate([np.empty(0, np.int32), *(table.ravel() for table in tables)]),
            np.concatenate([np.empty(0, np.int64), *supports]),
        )

    @classmethod
    def uncounted(cls, itemsets: Sequence[Collection[int]]) -> Itemsets:
        """Itemsets that are yet to be counted."""
        starts = offsets(np.fromiter(map(len, itemsets), np.int64))
        items = np.fromiter(chain.from_iterable(map(sorted, itemsets)), np.int32)
        return cls(starts, items, np.zeros(len(itemsets), np.int64))

    def __add__(self, other: Itemsets) -> Itemsets:
        return Itemsets(
            offsets(np.concatenate([self.lengths, other.lengths])),
            np.concatenate([self.items, other.items]),
            np.concatenate([self.supports, other.supports]),
        )

    def __len__(self) -> int:
        return len(self.supports)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        items = self.items.tolist()
        return (tuple(items[start:end]) for start, end in pairwise(self.starts.tolist()))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    def select(self, which: Mask | Integers) -> Itemsets:
        """The itemsets that a mask marks, or those with the given numbers, in that order."""
        lengths = self.lengths[which]
        items = self.items[ranges(self.starts[:-1][which], lengths)]
        return Itemsets(offsets(lengths), items, self.supports[which])

    def by_length(self) -> Iterator[tuple[NDArray[np.int64], ItemMatrix]]:
        """For each length, shortest first, the numbers of its itemsets and their items."""
        lengths = self.lengths
        for length in np.flatnonzero(np.bincount(lengths)):
            numbers = np.flatnonzero(lengths == length)
            yield numbers, self.items[self.starts[numbers, None] + np.arange(length)]

    def count_of(self, items: Mask) -> NDArray[np.int64]:
        """How many of the marked items each itemset holds."""
        return np.add.reduceat(items[self.items], self.starts[:-1], dtype=np.int64)
