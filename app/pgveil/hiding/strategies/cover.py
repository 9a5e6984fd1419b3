"""Which patterns are still whole in each transaction, which gives each item's cover.

Deleting from one transaction changes no cover in another. So the greedy strategies can sanitize a
block of transactions at once, with the same result as taking them one by one.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Problem, Quota
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Mask, Numbers, Positions, inverted, offsets, ranges

BLOCK_CELLS = 1 << 21  # occurrences times choices; this limits the memory of one block

Scores = NDArray[np.int64]


@dataclass(frozen=True)
class TransactionBlock:
    """Transactions that must each lose one of a pattern's choices."""

    transactions: Numbers
    choices: Numbers
    sensitivity: Scores  # transaction x choice, in whole numbers; 0 where the row must stay
    occurrences: Positions  # of all patterns still whole in them, transaction by transaction
    degrees: Positions  # how many of those each transaction has
    holds: Mask  # choice x occurrence: whether the occurrence's pattern holds the item

    def cover(self) -> Scores:
        """Transaction x choice: the patterns that hold the item and are still whole there."""
        return np.add.reduceat(self.holds, offsets(self.degrees)[:-1], axis=1, dtype=np.int64).T


class Sanitizer:
    """Tracks every occurrence, stored by transaction, as a greedy strategy deletes rows."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._degrees = np.zeros(len(problem.sizes), np.int64)
        for quota in problem.quotas:
            self._degrees[quota.holders] += 1
        self._starts = offsets(self._degrees)
        self._whole = np.ones(self._starts[-1], np.bool_)
        self._patterns = np.empty(self._starts[-1], np.int32)
        self._places: list[Numbers] = []  # of each pattern within each of its transactions
        filled = np.zeros(len(problem.sizes), np.int32)
        for pattern, quota in enumerate(problem.quotas):
            self._places.append(filled[quota.holders])
            self._patterns[self._starts[quota.holders] + self._places[-1]] = pattern
            filled[quota.holders] += 1
        itemsets = (quota.items for quota in problem.quotas)
        self._patterns_with = [
            np.array(patterns, np.intp) for patterns in inverted(itemsets, len(problem.deletable))
        ]
        self._sensitivities = _whole_numbers(problem)
        self._victims: list[Victims] = []

    def blocks(self, pattern: int, *, key: Numbers | None = None) -> Iterator[TransactionBlock]:
        """The first transactions that still hold the pattern, as many as its target needs.

        They come in the paper's order, or by a rising `key` over all transactions.
        """
        quota = self._problem.quotas[pattern]
        if not quota.excess:
            return
        whole = self._whole[self._starts[quota.holders] + self._places[pattern]]
        needed = quota.excess - (len(whole) - np.count_nonzero(whole))
        if needed <= 0:
            return
        transactions = quota.holders[whole & quota.breakable]
        if quota.shuffle_seed is not None:
            transactions = np.random.default_rng(quota.shuffle_seed).permutation(transactions)
        elif key is not None:
            transactions = transactions[np.argsort(key[transactions], kind="stable")]
        transactions = transactions[:needed]
        cells = np.cumsum(self._degrees[transactions]) * len(quota.choices)
        for part in np.split(transactions, np.flatnonzero(np.diff(cells // BLOCK_CELLS)) + 1):
            yield self._block(quota, part)

    def delete(self, block: TransactionBlock, chosen: NDArray[np.integer]) -> None:
        """Delete one choice from each transaction, which breaks every pattern that holds it."""
        broken = block.holds[np.repeat(chosen, block.degrees), np.arange(len(block.occurrences))]
        self._whole[block.occurrences[broken]] = False
        self._victims.append(Victims(block.transactions, block.choices[chosen]))

    def victims(self) -> Victims:
        return Victims.of(self._victims)

    def _block(self, quota: Quota, transactions: Numbers) -> TransactionBlock:
        degrees = self._degrees[transactions]
        occurrences = ranges(self._starts[transactions], degrees)
        whole = self._whole[occurrences]
        occurrences = occurrences[whole]
        holds = np.zeros((len(quota.choices), len(self._problem.quotas)), np.bool_)
        for choice, item in enumerate(quota.choices):
            holds[choice, self._patterns_with[item]] = True
        choices = np.array(quota.choices, np.int32)
        return TransactionBlock(
            transactions,
            choices,
            self._problem.may_delete(quota.choices, transactions) * self._sensitivities[choices],
            occurrences,
            np.add.reduceat(whole, offsets(degrees)[:-1], dtype=np.int64),
            holds.take(self._patterns[occurrences], axis=1),
        )


def _whole_numbers(problem: Problem) -> Scores:
    """The sensitivities scaled to whole numbers, so that rounding cannot break a tie."""
    scale = math.lcm(*(value.denominator for value in problem.sensitivities))
    values = [int(value * scale) for value in problem.sensitivities]
    fits = max(values, default=0) * len(problem.quotas) < 2**63
    return np.array(values, np.int64 if fits else object)
