"""What "chance" needs to know beyond the sensitive transactions."""

from dataclasses import dataclass

from pgveil.hiding.members import Members
from pgveil.mining.arrays import Mask, Numbers, Positions
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Dimension


@dataclass(frozen=True)
class ChanceInputs:
    """The baskets are in the order of their keys, and rolled up so that each group is an item."""

    source: Baskets
    remaining: Baskets  # less the earlier victims
    transactions: Numbers  # for each sensitive transaction, its basket
    items: Numbers  # for each restrictive item, its number in the baskets
    members: Members  # their rows in all baskets, less the earlier victims
    sizes: Positions  # for each basket, all its rows but the earlier victims
    is_new: Mask  # for each basket, whether no reader has seen any row of it
    dimensions: list[Dimension]  # from the key's columns and the released columns
