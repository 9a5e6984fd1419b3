"""What the victims do to the supports of the itemsets at risk, compiled with Numba.

An itemset's level rises by one for each holder that it loses. Levels start so that all itemsets are
lost at the same one. A move's changes are summed in bit-sliced counters, 64 itemsets at a time, so
that only the itemsets with a net change need to be priced one by one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.strategies.preserve.at_risk import AtRisk, Indexes
from pgveil.hiding.strategies.preserve.compiled import (
    kernel,
    lowest_bit,
    popcount,
    signed,
    unsigned,
)
from pgveil.hiding.strategies.preserve.state import FLIPS, WORK, State
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Mask
from pgveil.mining.bits import Bits

Costs = NDArray[np.float64]
"""What an itemset costs at each level."""

ONE = unsigned(1)


class Damage(NamedTuple):
    levels: Indexes  # for each itemset
    alive: Bits  # `AtRisk.bits` without the itemsets that the committed victims break
    cost_sample: Bits  # a sample of the itemsets that favours those whose next level costs most
    # The rest is scratch space for one move.
    survivors: Bits  # the itemsets that one transaction still holds
    pending: Mask  # for each transaction, whether its change is yet to be counted
    planes: Bits  # word x binary digit: each itemset's change of level, in two's complement
    words: Indexes  # those in which `planes` is in use
    listed: Mask  # for each word, whether it is in `words`
    changed: Indexes
    new_levels: Indexes  # for each of the changed itemsets

    @classmethod
    def none(cls, at_risk: AtRisk, levels: Indexes) -> Damage:
        words = at_risk.item_bits.shape[1]
        return cls(
            levels,
            alive=at_risk.bits.copy(),
            cost_sample=np.zeros(words, np.uint64),
            survivors=np.zeros(words, np.uint64),
            pending=np.zeros(len(at_risk.transaction_starts), np.bool_),
            planes=np.zeros((words, 33), np.uint64),
            words=np.zeros(words + 1, np.uint32),
            listed=np.zeros(words, np.bool_),
            changed=np.zeros_like(levels),
            new_levels=np.zeros_like(levels),
        )


@kernel
def estimated_harm(
    graph: VictimGraph, at_risk: AtRisk, state: State, damage: Damage, row: int
) -> int:
    """How many itemsets of the cost sample would lose a holder if the row were deleted."""
    transaction, item = graph.transactions[row], unsigned(graph.items[row])
    starts = at_risk.transaction_starts
    first, last = starts[transaction], starts[transaction + 1]
    hits = 0
    for entry in range(unsigned(first), unsigned(last)):
        word = at_risk.words[entry]
        sampled = damage.alive[entry] & damage.cost_sample[word]
        hits += popcount(sampled & at_risk.item_bits[item, word])
    state.counts[WORK] += 50 + last - first
    return hits


@kernel
def evaluate(graph: VictimGraph, at_risk: AtRisk, state: State, damage: Damage) -> int:
    """List the itemsets whose level the move changes, and tell how many they are."""
    transactions = 0
    for place in range(state.counts[FLIPS]):
        transaction = graph.transactions[state.flips[place]]
        transactions += not damage.pending[transaction]
        damage.pending[transaction] = True
    digits = 2
    while 1 << (digits - 1) <= transactions:
        digits += 1
    words = 0
    for place in range(state.counts[FLIPS]):
        transaction = graph.transactions[state.flips[place]]
        if damage.pending[transaction]:
            damage.pending[transaction] = False
            first, size = _find_survivors(graph, at_risk, state, damage, transaction)
            words = _count(at_risk, damage, first, size, digits, words)
    changed = 0
    for place in range(words):
        changed = _read_out(damage, damage.words[place], digits, changed)
    state.counts[WORK] += 16 * words + 2 * changed
    return changed


@kernel
def added_cost(damage: Damage, changed: int, costs: Costs) -> float:
    total = 0.0
    for place in range(unsigned(changed)):
        total += costs[damage.new_levels[place]] - costs[damage.levels[damage.changed[place]]]
    return total


@kernel
def record(graph: VictimGraph, at_risk: AtRisk, state: State, damage: Damage, changed: int) -> None:
    """Apply the changes of the move that was last evaluated."""
    for place in range(unsigned(changed)):
        damage.levels[damage.changed[place]] = damage.new_levels[place]
    for place in range(state.counts[FLIPS]):
        transaction = graph.transactions[state.flips[place]]
        first, size = _find_survivors(graph, at_risk, state, damage, transaction)
        for entry in range(size):
            damage.alive[first + entry] = damage.survivors[entry]


@kernel
def _find_survivors(
    graph: VictimGraph, at_risk: AtRisk, state: State, damage: Damage, transaction: int
) -> tuple[int, int]:
    """Fill `survivors`, and tell where the transaction's words start and how many they are."""
    first = unsigned(at_risk.transaction_starts[transaction])
    size = unsigned(at_risk.transaction_starts[transaction + 1]) - first
    for entry in range(size):
        damage.survivors[entry] = at_risk.bits[first + entry]
    passes = 3
    starts = graph.transaction_starts
    for row in range(starts[transaction], starts[transaction + 1]):
        if state.deleted[row]:
            item = unsigned(graph.items[row])
            for entry in range(size):
                damage.survivors[entry] &= ~at_risk.item_bits[item, at_risk.words[first + entry]]
            passes += 1
    state.counts[WORK] += 60 + passes * signed(size)
    return first, size


@kernel
def _count(at_risk: AtRisk, damage: Damage, first: int, size: int, digits: int, words: int) -> int:
    """Add 1 for each itemset that the transaction loses, and -1 for each that it regains."""
    for entry in range(size):
        regained = damage.survivors[entry]
        carry = damage.alive[first + entry] ^ regained
        if carry:
            word = at_risk.words[first + entry]
            damage.words[words] = word
            words += not damage.listed[word]
            damage.listed[word] = True
            for digit in range(unsigned(digits)):
                bits = damage.planes[word, digit]
                damage.planes[word, digit] = bits ^ carry
                carry &= bits ^ regained
    return words


@kernel
def _read_out(damage: Damage, word: int, digits: int, changed: int) -> int:
    """List the changes in one word, those of equal value together, and clear its counters."""
    left = unsigned(0)
    for digit in range(unsigned(digits)):
        left |= damage.planes[word, digit]
    while left:
        lane, equals, change = lowest_bit(left), left, 0
        for digit in range(unsigned(digits)):
            bit = damage.planes[word, digit] >> lane & ONE
            equals &= damage.planes[word, digit] ^ (bit - ONE)
            change |= signed(bit << digit)
        change -= change >> (digits - 1) << digits
        left ^= equals
        while equals:
            itemset = word * unsigned(64) + lowest_bit(equals)
            equals &= equals - ONE
            damage.changed[unsigned(changed)] = itemset
            damage.new_levels[unsigned(changed)] = damage.levels[itemset] + change
            changed += 1
    for digit in range(unsigned(digits)):
        damage.planes[word, digit] = 0
    damage.listed[word] = False
    return changed
