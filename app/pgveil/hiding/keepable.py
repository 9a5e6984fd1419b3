"""Keepable itemsets, which are frequent and contain no pattern, and how many victims would lose."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pgveil.mining.arrays import Numbers, Positions, in_all
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.groups import Groups
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import Lattice
from pgveil.mining.miner import TooManyItemsetsError, frequent_itemsets
from pgveil.policy import Itemset

MAX_DRIFT = 0.2  # of min_support, since the number of itemsets explodes as it nears 1


@dataclass(frozen=True)
class MiningInputs:
    """The source without earlier victims, for a strategy that needs its frequent itemsets."""

    baskets: Baskets
    min_support: int
    transactions: Numbers  # for each sensitive transaction, its basket
    groups: Groups  # for each item of the policy, its members' numbers in the baskets
    is_share: bool = False  # whether `min_support` rises with the number of transactions

    @cached_property
    def drift(self) -> int:
        """How far later transactions may move a support against `min_support`, up or down.

        That is one standard deviation of a support at the threshold. It is 0 for a count, which
        more transactions can never take a support below.
        """
        if not self.is_share:
            return 0
        share = self.min_support / max(len(self.baskets), self.min_support)
        deviation = math.sqrt(self.min_support * (1 - share))
        return int(min(deviation, MAX_DRIFT * self.min_support))

    @cached_property
    def nearly_frequent(self) -> Itemsets:
        """The frequent itemsets, and those within `drift` of it unless they are too many."""
        try:
            return frequent_itemsets(self.baskets, self.min_support - self.drift)
        except TooManyItemsetsError:
            if not self.drift:
                raise
        return frequent_itemsets(self.baskets, self.min_support)


@dataclass(frozen=True)
class LossCounter:
    """Counts the keepable itemsets that given victims would make infrequent."""

    mining: MiningInputs
    patterns: list[Itemset]
    transactions: Numbers  # the basket of each transaction that may have a victim

    @cached_property
    def itemsets(self) -> Itemsets:
        """Those that victims could lose, now or later, with their supports in all baskets."""
        mining, frequent = self.mining, self.mining.nearly_frequent
        exposed = frequent.count_of(mining.groups.is_member) > 0
        few_to_spare = frequent.supports - mining.min_support - mining.drift < len(
            self.transactions
        )
        has_pattern = mining.groups.containing(Lattice(frequent), self.patterns)
        return frequent.select(exposed & few_to_spare & ~has_pattern)

    def _select(self, transactions: Numbers) -> Baskets:
        return self.mining.baskets.select(self.transactions[transactions])

    def baskets(self, transactions: Numbers, items: Numbers) -> Baskets:
        """The transactions without these rows."""
        every = self.mining.baskets.select(self.transactions)
        return self.mining.groups.taken_from(every, transactions, items)

    def slack(self, transactions: Numbers, items: Numbers) -> Positions:
        """How many more holders each itemset can lose after these rows; below 0 if infrequent."""
        losses = self._losses(self.itemsets, transactions, items)
        return self.itemsets.supports - self.mining.min_support - losses

    def lost(self, transactions: Numbers, items: Numbers) -> Itemsets:
        """With the supports that they are left with."""
        # An itemset can lose no more holders than its rarest item has in these transactions.
        itemsets, spare = self.itemsets, self.itemsets.supports - self.mining.min_support
        here = self._select(np.unique(transactions)).item_supports()
        most = np.minimum.reduceat(here[itemsets.items], itemsets.starts[:-1])
        is_deleted = self.mining.groups.members.select(np.unique(items)).item_supports() > 0
        at_risk = itemsets.select(
            (spare >= 0) & (most > spare) & (itemsets.count_of(is_deleted) > 0)
        )
        left = at_risk.supports - self._losses(at_risk, transactions, items)
        return replace(at_risk, supports=left).select(left < self.mining.min_support)

    def holders(self, itemsets: Itemsets, transactions: Numbers) -> list[Numbers]:
        """For each itemset, the places of those of these transactions that hold it."""
        items = np.unique(itemsets.items)
        of_item = dict(zip(items.tolist(), self._select(transactions).holders(items), strict=True))
        return [in_all(of_item[item] for item in itemset) for itemset in itemsets]

    def _losses(self, itemsets: Itemsets, transactions: Numbers, items: Numbers) -> Positions:
        changed = np.unique(transactions)
        before = self._select(changed)
        after = self.mining.groups.taken_from(before, changed.searchsorted(transactions), items)
        return count_supports(itemsets, before) - count_supports(itemsets, after)
