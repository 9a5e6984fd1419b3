"""Groups of items. A basket holds a group if it holds any member. An item is a group of one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgveil.mining.arrays import Integers, Mask, find, in_all, joined, offsets
from pgveil.mining.baskets import BasketBuilder, Baskets
from pgveil.mining.lattice import Lattice


@dataclass(frozen=True)
class Groups:
    members: Baskets  # one basket for each group

    @classmethod
    def of(cls, members: Sequence[Collection[int]], item_count: int) -> Groups:
        return cls(Baskets.of(members, item_count))

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def of_items(self) -> Baskets:
        """For each item, its groups in rising order."""
        members = self.members
        groups = np.arange(len(members), dtype=np.int32).repeat(members.sizes)
        order = np.argsort(members.items, kind="stable")
        return Baskets(offsets(members.item_supports()), groups[order], len(members))

    @cached_property
    def is_member(self) -> Mask:
        return self.of_items.sizes > 0

    def held_by(self, baskets: Baskets) -> Baskets:
        """The groups that each basket holds."""
        builder = BasketBuilder()
        for _, block in baskets.blocks():
            block = block.only_rows(self.is_member[block.items])
            held = self.of_items.select(block.items)
            builder.add(np.diff(held.starts[block.starts]), held.items)
        return builder.baskets(len(self))

    def telling_members(self, groups: Sequence[int], others: Sequence[int]) -> Mask:
        """The items that are a part of one of the groups, and in none of the others."""
        members, found = self.members, np.zeros(self.members.item_count, np.bool_)
        larger = np.array([group for group in groups if members.sizes[group] > 1], np.int64)
        found[members.select(larger).items] = True
        found[members.select(np.array(others)).items] = False
        return found

    def taken_from(self, baskets: Baskets, numbers: Integers, groups: Integers) -> Baskets:
        """The baskets, where each of those numbered has lost all members of the group beside it."""
        chosen = baskets.select(numbers)
        sizes, items = chosen.sizes, chosen.items
        wanted = items.astype(np.int64) * len(self) + groups.repeat(sizes)
        gone = find(self.of_items.row_keys(), wanted) >= 0
        return baskets.without(numbers.repeat(sizes)[gone], items[gone])

    def containing(self, lattice: Lattice, patterns: Sequence[Collection[int]]) -> Mask:
        """The itemsets that have a member of each group of some pattern."""
        itemsets = lattice.itemsets
        is_short = itemsets.lengths <= max(map(len, patterns), default=0)
        short = itemsets.select(is_short & (itemsets.count_of(self.is_member) == itemsets.lengths))
        held = self.held_by(Baskets(short.starts, short.items, self.members.item_count))
        holders = held.holders(np.arange(len(self)))
        found = joined(in_all(holders[group] for group in one) for one in patterns)
        return lattice.containing(short.select(np.unique(found)))
