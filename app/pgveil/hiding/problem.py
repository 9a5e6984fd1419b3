"""What a strategy is given."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.members import Members
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Mask, Numbers, find
from pgveil.policy import Itemset


@dataclass(frozen=True)
class Quota:
    """The strategy must break a pattern in at least `excess` of the transactions that hold it."""

    items: Itemset
    choices: Itemset  # the items that may be deleted to break this pattern
    holders: Numbers  # rising, which is the paper's order
    breakable: Mask  # the holders that may lose one of the choices; at least `excess` of them
    excess: int
    shuffle_seed: int | None = None  # if set, take the holders in this seed's random order


@dataclass(frozen=True)
class Problem:
    quotas: list[Quota]  # by falling support in the source; ties in the order given
    deletable: list[Numbers]  # for each item, the transactions that may lose it, rising
    sensitivities: tuple[Fraction, ...]  # above 0 for every item that is deletable anywhere
    members: Members  # they say what a victim weighs
    item_supports: Numbers
    sizes: Numbers  # of the sensitive transactions
    loss_counter: LossCounter | None  # set for a strategy that needs the frequent itemsets
    earlier: Victims  # rows that this run has deleted already

    def may_delete(self, items: Itemset, transactions: Numbers) -> Mask:
        """For each transaction and each of the items, whether that row may be deleted."""
        return np.column_stack([find(self.deletable[item], transactions) >= 0 for item in items])

    def after(self, victims: Victims) -> Problem:
        """What is left to do once these rows are deleted."""
        gone = victims.by_item()
        quotas = []
        for quota in self.quotas:
            whole = np.ones(len(quota.holders), np.bool_)
            for item in filter(gone.__contains__, quota.items):
                whole &= find(gone[item], quota.holders) < 0
            excess = max(quota.excess - int(np.count_nonzero(~whole)), 0)
            holders, breakable = quota.holders[whole], quota.breakable[whole]
            quotas.append(replace(quota, holders=holders, breakable=breakable, excess=excess))
        return replace(self, quotas=quotas, earlier=Victims.of([self.earlier, victims]))
