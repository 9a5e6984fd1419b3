"""A pattern as two sides, one item and the rest, and the transactions that hold each."""

from collections.abc import Sequence
from dataclasses import dataclass

from pgveil.mining.arrays import Integers, in_all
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
        self._holders = dict(zip(items.tolist(), baskets.holders(items), strict=True))
        self._names = names

    def side(self, items: tuple[int, ...]) -> Side:
        name = " + ".join(sorted(self._names[item] for item in items))
        return Side(items, name, in_all(self._holders[item] for item in items))

    def splits(self, items: tuple[int, ...]) -> list[Split]:
        """A single item has no split, and a pair has only one."""
        both = self.side(items).holders
        ones = items if len(items) > 2 else items[1:]
        return [Split(self.side(without(items, one)), self.side((one,)), both) for one in ones]


def without(items: tuple[int, ...], one: int) -> tuple[int, ...]:
    return tuple(item for item in items if item != one)
