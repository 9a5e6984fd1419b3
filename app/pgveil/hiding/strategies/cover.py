"""The bookkeeping under the greedy strategies: which patterns are still whole, and where.

Deleting from one transaction changes no cover in another, so a pattern's transactions are
sanitized in batches, with the result of taking them one by one.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Demand, Problem, Victims
from pgveil.mining.arrays import Mask, Numbers, Positions, inverted, offsets, ranges

BATCH_CELLS = 1 << 21  # occurrences times choices: bounds the memory of one batch

Scores = NDArray[np.int64]


@dataclass(frozen=True)
class Batch:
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
    """An occurrence is one pattern in one transaction. They are stored by transaction."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._degrees = np.zeros(len(problem.sizes), np.int64)
        for demand in problem.demands:
            self._degrees[demand.holders] += 1
        self._starts = offsets(self._degrees)
        self._whole = np.ones(self._starts[-1], np.bool_)
        self._patterns = np.empty(self._starts[-1], np.int32)
        self._places: list[Numbers] = []  # of each pattern within each of its transactions
        filled = np.zeros(len(problem.sizes), np.int32)
        for pattern, demand in enumerate(problem.demands):
            self._places.append(filled[demand.holders])
            self._patterns[self._starts[demand.holders] + self._places[-1]] = pattern
            filled[demand.holders] += 1
        itemsets = (demand.items for demand in problem.demands)
        self._patterns_with = [
            np.array(patterns, np.intp) for patterns in inverted(itemsets, len(problem.deletable))
        ]
        self._sensitivities = _whole_numbers(problem)
        self._victims: list[Victims] = []

    def batches(self, pattern: int, *, key: Numbers | None = None) -> Iterator[Batch]:
        """The first transactions that still hold the pattern, as many as its target needs.

        They come in the paper's order, or by a rising `key` over all transactions.
        """
        demand = self._problem.demands[pattern]
        if not demand.excess:
            return
        whole = self._whole[self._starts[demand.holders] + self._places[pattern]]
        needed = demand.excess - (len(whole) - np.count_nonzero(whole))
        if needed <= 0:
            return
        transactions = demand.holders[whole & demand.breakable]
        if demand.lottery is not None:
            transactions = np.random.default_rng(demand.lottery).permutation(transactions)
        elif key is not None:
            transactions = transactions[np.argsort(key[transactions], kind="stable")]
        transactions = transactions[:needed]
        cells = np.cumsum(self._degrees[transactions]) * len(demand.choices)
        for part in np.split(transactions, np.flatnonzero(np.diff(cells // BATCH_CELLS)) + 1):
            yield self._batch(demand, part)

    def delete(self, batch: Batch, chosen: NDArray[np.integer]) -> None:
        """Delete one choice from each transaction, which breaks every pattern that holds it."""
        broken = batch.holds[np.repeat(chosen, batch.degrees), np.arange(len(batch.occurrences))]
        self._whole[batch.occurrences[broken]] = False
        self._victims.append(Victims(batch.transactions, batch.choices[chosen]))

    def victims(self) -> Victims:
        return Victims.of(self._victims)

    def _batch(self, demand: Demand, transactions: Numbers) -> Batch:
        degrees = self._degrees[transactions]
        occurrences = ranges(self._starts[transactions], degrees)
        whole = self._whole[occurrences]
        occurrences = occurrences[whole]
        holds = np.zeros((len(demand.choices), len(self._problem.demands)), np.bool_)
        for choice, item in enumerate(demand.choices):
            holds[choice, self._patterns_with[item]] = True
        choices = np.array(demand.choices, np.int32)
        return Batch(
            transactions,
            choices,
            self._problem.options(demand.choices, transactions) * self._sensitivities[choices],
            occurrences,
            np.add.reduceat(whole, offsets(degrees)[:-1], dtype=np.int64),
            holds.take(self._patterns[occurrences], axis=1),
        )


def _whole_numbers(problem: Problem) -> Scores:
    """The sensitivities in the same proportions, so that their products tie exactly."""
    scale = math.lcm(*(value.denominator for value in problem.sensitivities))
    values = [int(value * scale) for value in problem.sensitivities]
    fits = max(values, default=0) * len(problem.demands) < 2**63
    return np.array(values, np.int64 if fits else object)
