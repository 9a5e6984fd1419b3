"""Transactions as arrays."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, Mask, Numbers, blocks, offsets, places_of, ranges


@dataclass(frozen=True)
class Baskets:
    """Basket b holds the distinct items `items[starts[b]:starts[b + 1]]`, in any order.

    Items are numbers below `item_count`. A basket may be empty, and an item may be in none.
    A row is one entry of `items`.
    """

    starts: NDArray[np.int64]
    items: NDArray[np.int32]
    item_count: int

    @classmethod
    def of(cls, baskets: Sequence[Collection[int]], item_count: int) -> "Baskets":
        sizes = np.fromiter(map(len, baskets), np.int64)
        return cls(offsets(sizes), np.fromiter(chain.from_iterable(baskets), np.int32), item_count)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    @property
    def transactions(self) -> int:
        """The number of baskets that a reader can see: those that are not empty."""
        return int(np.count_nonzero(self.sizes))

    def visible(self) -> "Baskets":
        """Without the empty ones."""
        ends = self.starts[1:][self.sizes > 0]
        return Baskets(np.append(0, ends), self.items, self.item_count)

    def row_keys(self) -> NDArray[np.int64]:
        """A number for each row, which orders rows by basket and then by item."""
        return np.repeat(np.arange(len(self)) * self.item_count, self.sizes) + self.items

    def item_supports(self) -> NDArray[np.int64]:
        supports = np.zeros(self.item_count, np.int64)
        np.add.at(supports, self.items, 1)  # bincount would first copy every row to 64 bits
        return supports

    def rarest_first(self, min_support: int) -> tuple[Integers, Integers]:
        """The frequent items by rising support, and their supports."""
        supports = self.item_supports()
        items = np.flatnonzero(supports >= min_support)
        items = items[np.argsort(supports[items], kind="stable")]
        return items, supports[items]

    def holders(self, items: Integers) -> list[Numbers]:
        """For each of the items, the baskets that hold it, rising."""
        rows = self.only_items(items)
        numbers = np.arange(len(self), dtype=np.int32).repeat(rows.sizes)
        by_item = numbers[np.argsort(rows.items, kind="stable")]
        return np.split(by_item, offsets(rows.item_supports())[1:])[:-1]

    def between(self, first: int, last: int) -> "Baskets":
        starts = self.starts[first : last + 1]
        return Baskets(starts - starts[0], self.items[starts[0] : starts[-1]], self.item_count)

    def blocks(self) -> Iterator[tuple[int, "Baskets"]]:
        """Blocks of baskets, each with the number of its first, to keep temporaries small."""
        return ((first, self.between(first, last)) for first, last in blocks(self.starts))

    def select(self, numbers: Integers) -> "Baskets":
        firsts = self.starts[numbers]
        sizes = self.starts[numbers + 1] - firsts
        return Baskets(offsets(sizes), self.items[ranges(firsts, sizes)], self.item_count)

    def only_rows(self, rows: Mask) -> "Baskets":
        return Baskets(offsets(rows).take(self.starts), self.items.compress(rows), self.item_count)

    def without(self, baskets: Integers, items: Integers) -> "Baskets":
        """The same baskets without the given rows. A row that is not there is ignored."""
        changed, places = np.unique(baskets, return_inverse=True)
        rows = ranges(self.starts[changed], self.sizes[changed])
        gone = np.isin(self.select(changed).row_keys(), places * self.item_count + items)
        rows = rows[gone]
        starts = self.starts - np.searchsorted(rows, self.starts)
        return Baskets(starts, np.delete(self.items, rows), self.item_count)

    def only_items(self, items: Integers) -> "Baskets":
        """Only these items, numbered by their place in `items`."""
        return self._renumbered(places_of(items, self.item_count), len(items))

    def only_items_sorted(self, items: Integers) -> "Baskets":
        """As `only_items`, with each basket's items in rising order."""
        numbers = places_of(items, self.item_count)
        sizes, rows = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        for _, block in self.blocks():
            kept = block._renumbered(numbers, 1 << 32)
            sizes.append(kept.sizes)
            rows.append(np.sort(kept.row_keys()).astype(np.int32))  # the low half is the item
        return Baskets(offsets(np.concatenate(sizes)), np.concatenate(rows), len(items))

    def _renumbered(self, numbers: NDArray[np.int32], item_count: int) -> "Baskets":
        items = numbers.take(self.items)
        return Baskets(self.starts, items, item_count).only_rows(items >= 0)
