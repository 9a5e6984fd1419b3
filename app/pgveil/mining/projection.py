"""Projection: the rest of each transaction that holds an item."""

import numpy as np

from pgveil.mining.arrays import Integers, offsets, ranges
from pgveil.mining.baskets import Baskets


class Suffixes:
    """A suffix is what follows an item in a basket. Empty suffixes are left out.

    They are numbered by item: those of item i run from `starts[i]` to `starts[i + 1]`.
    """

    def __init__(self, baskets: Baskets) -> None:
        # Suffixes are read from all over memory, so the narrowest type is the fastest.
        self._items = baskets.packed.astype(np.min_scalar_type(baskets.item_count), copy=False)
        counts, longest = baskets.item_supports(), 0
        for _, block in baskets.blocks():
            np.subtract.at(counts, block.items[block.starts[1:][block.is_visible] - 1], 1)
            longest = max(longest, int(block.sizes.max()))
        self.starts = offsets(counts)
        self.rows = np.zeros(baskets.item_count, np.int64)  # in all suffixes of each item
        self._firsts = np.empty(self.starts[-1], np.min_scalar_type(-baskets.rows - 1))
        self._sizes = np.empty(self.starts[-1], np.min_scalar_type(-longest - 1))
        cursors = self.starts[:-1].copy()
        for first, block in baskets.blocks():
            self._add(block, baskets.starts[first], cursors)

    def _add(self, block: Baskets, first_row: int, cursors: Integers) -> None:
        """Sorting a block at a time stays in the cache, where one sort of all rows would not."""
        following = np.repeat(block.starts[1:] - 1, block.sizes) - np.arange(len(block.items))
        rows = np.flatnonzero(following > 0)
        keys = np.sort((block.items.take(rows).astype(np.int64) << 32) + rows)
        items, rows = keys >> 32, keys & 0xFFFFFFFF
        runs = np.flatnonzero(items != np.append(-1, items[:-1]))
        items, counts, sizes = items[runs], np.diff(runs, append=len(rows)), following.take(rows)
        places = ranges(cursors[items], counts)
        self._firsts[places] = rows + (first_row + 1)
        self._sizes[places] = sizes
        self.rows[items] += np.add.reduceat(sizes, runs)
        cursors[items] += counts

    def between(self, first: int, last: int) -> Baskets:
        sizes = self._sizes[first:last]
        items = self._items.take(ranges(self._firsts[first:last], sizes)).astype(np.int32)
        return Baskets(offsets(sizes), items, len(self.rows))
