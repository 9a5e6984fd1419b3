"""What "chance" needs to know beyond the sensitive transactions."""

from collections.abc import Mapping
from dataclasses import dataclass

from pgveil.hiding.members import Members
from pgveil.mining.arrays import Integers, Mask, Numbers
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Dimension
from pgveil.policy import Itemset


@dataclass(frozen=True)
class Unsampled:
    """For baskets that are only a sample. The empty itemset counts the transactions."""

    transactions: int  # in the whole source
    # The supports in the last release, but for the working set: overall, and then in each cut of
    # each dimension.
    published: list[Mapping[Itemset, Integers]]
    is_counted: Mask  # for each basket, whether those include it


@dataclass(frozen=True)
class ChanceInputs:
    """The baskets are in the order of their keys, and rolled up so that each group is an item."""

    source: Baskets
    remaining: Baskets  # less the earlier victims
    transactions: Numbers  # for each sensitive transaction, its basket
    items: Numbers  # for each restrictive item, its number in the baskets
    members: Members  # their rows in all baskets, less the earlier victims
    sizes: Numbers  # for each basket, all its rows but the earlier victims
    is_new: Mask  # for each basket, whether no reader has seen any row of it
    dimensions: list[Dimension]  # from the key's columns and the released columns
    unsampled: Unsampled | None = None
