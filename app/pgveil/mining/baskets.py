"""Transactions as arrays."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import (
    Integers,
    Mask,
    Numbers,
    Positions,
    blocks,
    offsets,
    places_of,
    ranges,
)


@dataclass(frozen=True)
class Baskets:
    """Basket b holds the distinct items `items[starts[b]:starts[b + 1]]`, in any order.

    Items are numbers below `item_count`. A basket may be empty, and an item may be in none.
    A row is one entry of `items`. Large sets keep them `packed` in 16 bits where they fit. Then
    `items` is a copy, so work on the `blocks`.
    """

    starts: NDArray[np.int64]
    packed: NDArray[np.int32 | np.uint16]
    item_count: int

    @classmethod
    def of(cls, baskets: Sequence[Collection[int]], item_count: int) -> Baskets:
        sizes = np.fromiter(map(len, baskets), np.int64)
        return cls(offsets(sizes), np.fromiter(chain.from_iterable(baskets), np.int32), item_count)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def items(self) -> Numbers:
        return self.packed.astype(np.int32, copy=False)

    @property
    def rows(self) -> int:
        return len(self.packed)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    @property
    def transactions(self) -> int:
        """The number of baskets that a reader can see: those that are not empty."""
        return int(np.count_nonzero(self.is_visible))

    @property
    def is_visible(self) -> Mask:
        return self.starts[1:] > self.starts[:-1]

    def visible(self) -> Baskets:
        """Without the empty ones."""
        kept = np.append(True, self.is_visible)
        return self if kept.all() else Baskets(self.starts[kept], self.packed, self.item_count)

    def row_keys(self) -> NDArray[np.int64]:
        """A number for each row, which orders rows by basket and then by item."""
        return np.repeat(np.arange(len(self)) * self.item_count, self.sizes) + self.items

    def item_supports(self) -> NDArray[np.int64]:
        supports = np.zeros(self.item_count, np.int64)
        np.add.at(supports, self.packed, 1)  # bincount would first copy every row to 64 bits
        return supports

    def rarest_first(self, min_support: int) -> tuple[Integers, Integers]:
        """The frequent items by rising support, and their supports."""
        supports = self.item_supports()
        items = np.flatnonzero(supports >= min_support)
        items = items[np.argsort(supports[items], kind="stable")]
        return items, supports[items]

    def holders(self, items: Integers) -> list[Numbers]:
        """For each of the items, the baskets that hold it, rising."""
        rows = self.only_items_sorted(items)
        numbers = np.arange(len(self), dtype=np.int32).repeat(rows.sizes)
        by_item = numbers[np.argsort(rows.packed, kind="stable")]
        return np.split(by_item, offsets(rows.item_supports())[1:])[:-1]

    def between(self, first: int, last: int) -> Baskets:
        starts = self.starts[first : last + 1]
        return self._unpacked(starts - starts[0], self.packed[starts[0] : starts[-1]])

    def blocks(self) -> Iterator[tuple[int, Baskets]]:
        """Blocks of baskets, each with the number of its first, to keep temporaries small."""
        return ((first, self.between(first, last)) for first, last in blocks(self.starts))

    def select(self, numbers: Integers) -> Baskets:
        firsts = self.starts[numbers]
        sizes = self.starts[numbers + 1] - firsts
        return self._unpacked(offsets(sizes), self.packed[ranges(firsts, sizes)])

    def only_rows(self, rows: Mask) -> Baskets:
        return Baskets(offsets(rows).take(self.starts), self.items.compress(rows), self.item_count)

    def without(self, baskets: Integers, items: Integers) -> Baskets:
        """The same baskets without the given rows. A row that is not there is ignored."""
        changed, places = np.unique(baskets, return_inverse=True)
        before = self.select(changed)
        gone = np.isin(before.row_keys(), places * self.item_count + items)
        rows = ranges(self.starts[changed], before.sizes)[gone]
        starts = np.searchsorted(rows, self.starts)
        np.subtract(self.starts, starts, out=starts)
        return Baskets(starts, np.delete(self.packed, rows), self.item_count)

    def only_items(self, items: Integers) -> Baskets:
        """Only these items, numbered by their place in `items`."""
        return self._renumbered(places_of(items, self.item_count), len(items))

    def only_items_sorted(self, items: Integers) -> Baskets:
        """As `only_items`, with each basket's items in rising order."""
        numbers, builder = places_of(items, self.item_count), BasketBuilder()
        for _, block in self.blocks():
            kept = block._renumbered(numbers, len(items))
            builder.add(kept.sizes, kept.items)
        return builder.baskets(len(items))

    def _unpacked(self, starts: Positions, items: NDArray[np.int32 | np.uint16]) -> Baskets:
        return Baskets(starts, items.astype(np.int32, copy=False), self.item_count)

    def _renumbered(self, numbers: NDArray[np.int32], item_count: int) -> Baskets:
        items = numbers.take(self.items)
        return Baskets(self.starts, items, item_count).only_rows(items >= 0)


class BasketBuilder:
    """Gathers baskets a block at a time, in buffers that grow without a second copy."""

    def __init__(self) -> None:
        self._starts, self._items = bytearray(8), bytearray()
        self._type: np.dtype[np.int32 | np.uint16] = np.dtype(np.uint16)

    def add(self, sizes: Integers, items: Numbers) -> None:
        """Each basket's items are sorted, and repeats dropped."""
        rows = (np.arange(len(sizes)) << 32).repeat(sizes) | items
        rows.sort()
        if (rows[1:] == rows[:-1]).any():
            rows = rows[np.diff(rows, prepend=-1) != 0]
            sizes = np.bincount(rows >> 32, minlength=len(sizes))
        if items.max(initial=0) > np.iinfo(self._type).max:
            self._items = bytearray(np.frombuffer(self._items, self._type).astype(np.int32).data)
            self._type = np.dtype(np.int32)
        self._starts += (offsets(sizes)[1:] + len(self._items) // self._type.itemsize).data
        self._items += rows.astype(self._type).data  # the low bits are the item

    def baskets(self, item_count: int) -> Baskets:
        starts = np.frombuffer(self._starts, np.int64)
        return Baskets(starts, np.frombuffer(self._items, self._type), item_count)
