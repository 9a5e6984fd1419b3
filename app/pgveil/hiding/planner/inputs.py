"""What the planner needs to know from the database.

Sensitive transactions are numbered from 0 in the paper's order: falling degree, falling size,
and then first appearance in a file, or else the key. Items and patterns are numbered as in the
policy.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.keepable import MiningInputs
from pgveil.hiding.members import Members
from pgveil.mining.arrays import Numbers
from pgveil.policy import Itemset, Policy


class RowState(IntEnum):
    """What earlier runs did with a row. To combine spellings or members, OR their states."""

    HIDDEN = 0b000  # a victim that no reader has seen
    NEW = 0b001
    ABSENT = 0b010  # old copies show it, and the source no longer has it
    RETRACTED = 0b011  # old copies show it, the last release does not, and it may come back
    PUBLISHED = 0b111


RELEASABLE, KNOWN = 0b001, 0b010  # the bits for "may be released" and "old copies show it"


@dataclass(frozen=True)
class ScopeCounts:
    """What a reader would see if this run added no victim and every retracted row came back."""

    transactions: int  # those that have a visible row, sensitive or not
    sizes: Numbers  # for each sensitive transaction, its number of visible rows
    supports: Mapping[Itemset, int]  # of every `Pattern.parts()`, over all transactions
    # The patterns' supports in the transactions that the planner is not given.
    outside: Mapping[Itemset, int]


@dataclass(frozen=True)
class PlannerInputs:
    policy: Policy
    pattern_holders: list[Numbers]  # for each pattern, its transactions, rising; ABSENT rows count
    members: Members  # their rows in the sensitive transactions
    states: NDArray[np.uint8]  # a `RowState` for each of those rows
    item_supports: Numbers  # over the whole source; for a group, the sum of its members'
    sizes: Numbers  # of the sensitive transactions, as in the source
    release: ScopeCounts  # the release alone: the RELEASABLE rows
    all_copies: ScopeCounts  # every copy together: ABSENT rows and departed transactions too
    seed: bytes  # the job's secret
    mining: MiningInputs | None = None
