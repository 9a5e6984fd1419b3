"""What the database tells the planner, and what it gets back.

Sensitive transactions are numbered from 0 in the paper's order: falling degree, falling size,
rising id. Items and patterns are numbered as in the policy.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.keepable import Worth
from pgveil.mining.arrays import Numbers
from pgveil.policy import Itemset, Policy


class State(IntEnum):
    """What earlier runs did with a row. The bitwise OR of two spellings' states is their item's."""

    HIDDEN = 0b000  # a victim that no reader has seen
    NEW = 0b001
    ABSENT = 0b010  # old copies show it, and the source no longer has it
    RETRACTED = 0b011  # old copies show it, the last release does not, and it may come back
    PUBLISHED = 0b111


RELEASABLE, KNOWN = 0b001, 0b010  # bits of a state


@dataclass(frozen=True)
class Sight:
    """What a reader would see if this run added no victim and every retracted row came back."""

    transactions: int  # all of them that have a row in sight, sensitive or not
    sizes: Numbers  # rows in sight, for each sensitive transaction
    supports: Mapping[Itemset, int]  # of every `Pattern.parts()`, over all transactions
    departed: Mapping[Itemset, int]  # patterns' supports in transactions that have left the source


@dataclass(frozen=True)
class Situation:
    policy: Policy
    pattern_holders: list[Numbers]  # for each pattern, its transactions, rising; ABSENT rows count
    item_holders: list[Numbers]  # for each item, its sensitive transactions, rising
    item_states: list[NDArray[np.uint8]]  # a `State` for each entry of `item_holders`
    item_supports: Numbers  # over the whole source
    sizes: Numbers  # of the sensitive transactions, as in the source
    current: Sight  # the release alone: the RELEASABLE rows
    merged: Sight  # every copy together: ABSENT rows and departed transactions too
    seed: bytes  # the job's secret
    worth: Worth | None = None


@dataclass(frozen=True)
class Decision:
    """The new victims and the retracted rows that stay out, in parallel arrays."""

    transactions: Numbers
    items: Numbers
    supports_before: list[int]  # for each pattern, in the source
    supports: list[int]  # for each pattern, in the release to come
    already_out: list[int]  # for each pattern, published occurrences that this run takes back
    useful_deletions: int  # victims, earlier ones too, that lie in an occurrence of a pattern
    lower_bound: float | None = None  # `fewest`: no plan weighs less
    proven: bool | None = None  # `fewest`: whether this plan reaches the bound
