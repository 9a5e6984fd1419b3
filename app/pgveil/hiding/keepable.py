"""Keepable itemsets, which are frequent and contain no pattern, and how many victims would lose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgveil.mining.arrays import Numbers, Positions
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import Lattice
from pgveil.mining.miner import frequent_itemsets
from pgveil.policy import Itemset


@dataclass(frozen=True)
class MiningInputs:
    """The source without earlier victims, for a strategy that needs its frequent itemsets."""

    baskets: Baskets
    min_support: int
    transactions: Numbers  # for each sensitive transaction, its basket
    items: Numbers  # for each restrictive item, its number in the baskets

    @cached_property
    def frequent(self) -> Itemsets:
        """Mined on first use and then kept, so that the planner and its caller can share them."""
        return frequent_itemsets(self.baskets, self.min_support)


@dataclass(frozen=True)
class LossCounter:
    """Counts the keepable itemsets that given victims would make infrequent."""

    mining: MiningInputs
    patterns: list[Itemset]

    @cached_property
    def itemsets(self) -> Itemsets:
        """The keepable itemsets that victims could lose, with their supports in all baskets."""
        mining, frequent = self.mining, self.mining.frequent
        patterns = [mining.items[list(items)].tolist() for items in self.patterns]
        restrictive = np.zeros(mining.baskets.item_count, np.bool_)
        restrictive[mining.items] = True
        exposed = frequent.count_of(restrictive) > 0
        few_to_spare = frequent.supports - mining.min_support < len(mining.transactions)
        has_pattern = Lattice(frequent).containing(Itemsets.uncounted(patterns))
        return frequent.select(exposed & few_to_spare & ~has_pattern)

    @cached_property
    def _sensitive(self) -> Baskets:
        return self.mining.baskets.select(self.mining.transactions)

    def baskets(self, transactions: Numbers, items: Numbers) -> Baskets:
        """The sensitive transactions without these rows."""
        return self._sensitive.without(transactions, self.mining.items[items])

    def slack(self, transactions: Numbers, items: Numbers) -> Positions:
        """How many more holders each itemset can lose after these rows; below 0 if it is lost."""
        changed = np.unique(transactions)
        before = count_supports(self.itemsets, self._sensitive.select(changed))
        after = count_supports(self.itemsets, self.baskets(transactions, items).select(changed))
        return self.itemsets.supports - self.mining.min_support - before + after

    def lost(self, transactions: Numbers, items: Numbers) -> int:
        return int(np.count_nonzero(self.slack(transactions, items) < 0))
