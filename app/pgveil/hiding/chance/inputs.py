"""What "chance" needs to know beyond the sensitive transactions."""

from dataclasses import dataclass

from pgveil.mining.arrays import Mask, Numbers
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Dimension


@dataclass(frozen=True)
class ChanceInputs:
    """The baskets are in the order of their keys."""

    source: Baskets
    remaining: Baskets  # less the earlier victims
    transactions: Numbers  # for each sensitive transaction, its basket
    items: Numbers  # for each restrictive item, its number in the baskets
    is_new: Mask  # for each basket, whether no reader has seen any row of it
    dimensions: list[Dimension]  # from the key's columns and the released columns
