"""The restrictive rows of all transactions, and for which pattern each victim was chosen."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.members import Deletions
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, Mask, Numbers, find, in_all
from pgveil.mining.baskets import Baskets
from pgveil.policy import Chance, Itemset, Policy

# A row's state is one of these, or the number of the one pattern that needs it gone.
KEPT, FIXED = -1, -2


@dataclass(frozen=True)
class Split:
    """A pattern, as the item that loses rows and the rest."""

    item: int
    rest: Itemset

    @classmethod
    def of(cls, items: Itemset, item: int) -> Split:
        return cls(item, tuple(other for other in items if other != item))


class Rows:
    """Transactions are numbered as baskets, and items as in the policy."""

    def __init__(self, inputs: ChanceInputs, policy: Policy, victims: Victims) -> None:
        self.inputs, self.is_new = inputs, inputs.is_new
        self._members = members = inputs.members
        is_untouched = inputs.remaining is inputs.source
        self.in_source = members.holders if is_untouched else inputs.source.holders(inputs.items)
        self.holders, self.deletions = members.holders, Deletions(members)
        self._protected = members.per_holder(np.logical_or, members.protected)
        self._left = list(map(self.deletions.left, range(len(self.holders))))
        self.states = [np.full(len(holders), KEPT, np.int32) for holders in self.holders]
        self._sizes = inputs.sizes.copy()
        self.delete(victims)
        self._assign(policy)
        # These keep the state in which the strategy left the rows.
        self.first = list(self.states)
        self.baskets = self.release()
        self._visible = self._sizes > 0

    def release(self) -> Baskets:
        victims = self.victims()
        return self.inputs.remaining.without(victims.transactions, self.inputs.items[victims.items])

    def sizes_of(self, cuts: Numbers, count: int) -> Integers:
        """The transactions in each cut that a reader can see."""
        sizes = np.zeros(count, np.int64)
        np.add.at(sizes, cuts[self._visible], 1)  # bincount would first copy them to 64 bits
        return sizes

    def has_lost_rows(self, item: int) -> bool:
        return bool(np.count_nonzero(self.kept(item)) < len(self.in_source[item]))

    def delete(self, victims: Victims) -> None:
        for item, baskets in victims.by_item().items():
            states = self.states[item].copy()
            states[self.holders[item].searchsorted(baskets)] = FIXED
            self.update(item, states)

    def changed_items(self) -> set[int]:
        first = enumerate(self.first)
        return {item for item, states in first if ((states == KEPT) != self.kept(item)).any()}

    def undo(self, items: Iterable[int]) -> None:
        """Also for the groups that overlap them, whose victims take their rows."""
        for item in {one for own in items for one in (own, *self._members.overlapping[own])}:
            self.update(item, self.first[item])

    def update(self, item: int, states: Numbers) -> None:
        change = (states == KEPT).astype(int) - (self.states[item] == KEPT)
        self._sizes[self.holders[item]] += change * self._left[item]
        self.states[item] = states
        self.deletions.choose(item, states != KEPT)
        for other in self._members.overlapping[item]:
            self._left[other] = self.deletions.left(other)

    def kept(self, item: int) -> Mask:
        """A group also goes where all its members go with other groups."""
        kept: Mask = (self.states[item] == KEPT) & (self._left[item] > 0)
        return kept

    def showing(self, items: Itemset) -> Numbers:
        """The transactions that keep all of these items."""
        return in_all(self.holders[item][self.kept(item)] for item in items)

    def free(self, item: int, pattern: int) -> Mask:
        """The rows that may be kept or deleted for a pattern's sake. No transaction is emptied."""
        holders, states, left = self.holders[item], self.states[item], self._left[item]
        may_go = (states == KEPT) & self.is_new[holders] & (self._sizes[holders] > left)
        free: Mask = (may_go & ~self._protected[item] | (states == pattern)) & (left > 0)
        return free

    def victims(self) -> Victims:
        parts = [holders[~self.kept(item)] for item, holders in enumerate(self.holders)]
        return Victims.of_items(parts)

    def _assign(self, policy: Policy) -> None:
        """A victim may be moved if it breaks one pattern, whose only target is chance."""
        covers = [np.zeros(len(holders), np.int32) for holders in self.holders]
        for number, pattern in enumerate(policy.patterns):
            occurrences = in_all(self.holders[item] for item in pattern.items)
            for item in pattern.items:
                rows = find(self.holders[item], occurrences)
                rows = rows[self.states[item][rows] != KEPT]
                covers[item][rows] += 1
                alone = (covers[item][rows] == 1) & self.is_new[self.holders[item][rows]]
                movable = alone & (pattern.targets == (Chance(),))
                self.states[item][rows] = np.where(movable, number, FIXED)
