"""A pattern as two sides, one item and the rest, and the transactions that hold each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pgveil.mining.arrays import Integers, find, offsets, places_of
from pgveil.mining.baskets import Baskets


@dataclass(frozen=True)
class Side:
    items: tuple[int, ...]
    name: str
    holders: Integers  # rising numbers of baskets


@dataclass(frozen=True)
class Split:
    rest: Side
    one: Side
    both: Integers  # the baskets that hold the whole pattern


class Holders:
    """For some items, the baskets that hold them."""

    def __init__(self, baskets: Baskets, items: Integers, names: Sequence[str]) -> None:
        rows = baskets.only_items(items)
        numbers = np.arange(len(baskets), dtype=np.int32).repeat(rows.sizes)
        self._holders = numbers[np.argsort(rows.items, kind="stable")]
        self._starts = offsets(rows.item_supports())
        self._places = places_of(items, baskets.item_count)
        self._names = names

    def side(self, items: tuple[int, ...]) -> Side:
        lists = sorted(map(self._of, items), key=len)
        name = " + ".join(sorted(self._names[item] for item in items))
        return Side(items, name, reduce(common, lists))

    def splits(self, items: tuple[int, ...]) -> list[Split]:
        """A single item has no split, and a pair has only one."""
        both = self.side(items).holders
        ones = items if len(items) > 2 else items[1:]
        return [Split(self.side(without(items, one)), self.side((one,)), both) for one in ones]

    def _of(self, item: int) -> Integers:
        place = self._places[item]
        return self._holders[self._starts[place] : self._starts[place + 1]]


def common(few: Integers, many: Integers) -> Integers:
    return few[find(many, few) >= 0]


def without(items: tuple[int, ...], one: int) -> tuple[int, ...]:
    return tuple(item for item in items if item != one)
