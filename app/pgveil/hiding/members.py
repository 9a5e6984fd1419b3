"""The rows of the source that stand behind the policy's items.

An item of the policy may be a group. Its row in a transaction then stands for the rows of all its
members there, and deleting it deletes them all. Any other item is its own only member.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Mask, Numbers, Positions, offsets
from pgveil.mining.baskets import Baskets
from pgveil.mining.groups import Groups

Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Members:
    """The first three arrays have an entry for each member's row."""

    transactions: Numbers
    numbers: Numbers  # of the member
    releasable: Mask  # False if it is an earlier victim, or has left the source
    groups: Groups  # for each item of the policy, its members
    sensitivities: Mapping[int, Fraction]  # of the members that do not have 1

    @classmethod
    def of(cls, baskets: Baskets, groups: Groups, given: Mapping[int, Fraction]) -> Members:
        members = np.flatnonzero(groups.is_member).astype(np.int32)
        rows = baskets.only_items_sorted(members)
        transactions = np.arange(len(rows), dtype=np.int32).repeat(rows.sizes)
        return cls(transactions, members[rows.items], np.ones(rows.rows, np.bool_), groups, given)

    @cached_property
    def _index(self) -> tuple[Positions, Baskets]:
        """The items' rows as rising (item << 32 | transaction), and the members' rows of each."""
        items = self.groups.of_items.select(self.numbers)
        rows = np.arange(len(items), dtype=np.int32).repeat(items.sizes)
        keys = items.items.astype(np.int64) << 32 | self.transactions[rows]
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return keys[starts], Baskets(np.append(starts, len(keys)), rows[order], len(items))

    @cached_property
    def _firsts(self) -> Positions:
        return self._index[0].searchsorted(np.arange(len(self.groups) + 1) << 32)

    @cached_property
    def holders(self) -> list[Numbers]:
        """For each item, the transactions with a row of any member, rising."""
        return np.split(self._index[0].astype(np.int32), self._firsts[1:-1])

    @cached_property
    def overlapping(self) -> list[list[int]]:
        """For each item, the others with which it shares a member."""
        shared = self.groups.held_by(self.groups.members)
        runs = np.split(shared.items, shared.starts[1:-1])
        return [run[run != item].tolist() for item, run in enumerate(runs)]

    def behind(self, item: int) -> Baskets:
        """For each holder of the item, its members' rows."""
        return self._index[1].between(self._firsts[item], self._firsts[item + 1])

    def per_holder(self, operation: np.ufunc, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Reduce a value of each member's row to one for each holder of each item."""
        behind = self._index[1]
        reduced = operation.reduceat(values[behind.items], behind.starts[:-1])
        return np.split(reduced, self._firsts[1:-1])

    def each(self, victims: Victims) -> Baskets:
        """For each victim, the members' rows that go with it."""
        keys, behind = self._index
        places = keys.searchsorted(victims.items.astype(np.int64) << 32 | victims.transactions)
        rows = behind.select(places)
        return rows.only_rows(self.releasable[rows.items])

    def rows(self, victims: Victims) -> Numbers:
        return np.unique(self.each(victims).items)

    @cached_property
    def protected(self) -> Mask:
        """The rows that protect each group that they are in."""
        return self.releasable & ~self.weights.astype(np.bool_)[self.numbers]

    @cached_property
    def weights(self) -> Weights:
        """For each member, what deleting one of its rows weighs: 1/sensitivity, or else 0."""
        weights = np.ones(self.groups.members.item_count)
        for member, value in self.sensitivities.items():
            weights[member] = 1 / value if value else 0
        return weights

    def weight(self, victims: Victims) -> Fraction:
        """Exactly. A row that goes with two of the victims counts once."""
        members, counts = np.unique(self.numbers[self.rows(victims)], return_counts=True)
        values = (self.sensitivities.get(member) or 1 for member in members.tolist())
        return sum(map(Fraction, counts.tolist(), values, strict=True), Fraction())


class Deletions:
    """Which members' rows are gone, as each item's victims change."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._chosen = [np.zeros(len(holders), np.bool_) for holders in members.holders]
        self._times = np.zeros(len(members.numbers), np.int32)  # that each row is chosen

    @property
    def gone(self) -> Mask:
        return (self._times > 0) & self._members.releasable

    def choose(self, item: int, chosen: Mask) -> None:
        """Make the item a victim in exactly these of its holders."""
        behind = self._members.behind(item)
        self._times[behind.items] += (chosen.astype(np.int32) - self._chosen[item]).repeat(
            behind.sizes
        )
        self._chosen[item] = chosen

    def left(self, item: int) -> Positions:
        """In each holder, the rows of its members that no other item's victims take."""
        behind = self._members.behind(item)
        alone = self._times[behind.items] == self._chosen[item].repeat(behind.sizes)
        return np.diff(offsets(alone & self._members.releasable[behind.items])[behind.starts])
