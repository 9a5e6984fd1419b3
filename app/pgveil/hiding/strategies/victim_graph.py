"""Which possible victim breaks which occurrence, for `fewest` and `preserve` to search."""

from typing import NamedTuple

import numpy as np

from pgveil.hiding.problem import Problem, Quota
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, Numbers, Positions, inverted, joined, offsets


class VictimGraph(NamedTuple):
    """A bipartite graph of rows, sorted by transaction and item, and occurrences, by pattern.

    It leaves out patterns with a quota of 0, and occurrences that no row can break. Each `x_starts`
    has the offset at which each x begins in the arrays that follow it.
    """

    excess: Numbers  # for each pattern
    pattern_starts: Positions
    patterns: Numbers  # for each occurrence
    transaction_starts: Positions
    transactions: Numbers  # for each row
    items: Numbers  # for each row
    occurrence_starts: Positions
    breaking_rows: Numbers
    row_starts: Positions
    broken_occurrences: Numbers

    def victims(self, rows: Integers) -> Victims:
        return Victims(self.transactions[rows], self.items[rows])

    @property
    def every_row(self) -> Victims:
        return Victims(self.transactions, self.items)

    def rows(self, victims: Victims) -> Positions:
        keys = self.transactions.astype(np.int64) << 32 | self.items
        return keys.searchsorted(victims.transactions.astype(np.int64) << 32 | victims.items)


def victim_graph(problem: Problem) -> VictimGraph:
    quotas = [quota for quota in problem.quotas if quota.excess]
    by_item = _possible_victims(problem, quotas)
    possible = Victims.of_items(by_item)
    transactions, items = possible.transactions, possible.items
    order = np.argsort(transactions, kind="stable")
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    breaking_rows, widths = _breaking_rows(problem, quotas, by_item, numbers)
    counts = np.array(list(map(len, widths)), np.int64)
    occurrences = np.repeat(np.arange(counts.sum(), dtype=np.int32), joined(widths))
    return VictimGraph(
        np.array([quota.excess for quota in quotas], np.int32),
        offsets(counts),
        np.repeat(np.arange(len(quotas), dtype=np.int32), counts),
        offsets(np.bincount(transactions, minlength=len(problem.sizes))),
        transactions[order],
        items[order],
        offsets(joined(widths)),
        breaking_rows,
        offsets(np.bincount(breaking_rows, minlength=len(order))),
        _sorted_by(breaking_rows, occurrences),
    )


def _possible_victims(problem: Problem, quotas: list[Quota]) -> list[Numbers]:
    """For each item, the transactions where it may be deleted to break some pattern."""
    choosers = inverted((quota.choices for quota in quotas), len(problem.deletable))
    by_item = []
    for deletable, patterns in zip(problem.deletable, choosers, strict=True):
        chosen = np.zeros(len(problem.sizes), np.bool_)
        for pattern in patterns:
            chosen[quotas[pattern].holders] = True
        by_item.append(deletable[chosen[deletable]])
    return by_item


def _breaking_rows(
    problem: Problem, quotas: list[Quota], by_item: list[Numbers], numbers: Numbers
) -> tuple[Numbers, list[Numbers]]:
    """The rows of all occurrences, and for each pattern how many each of its occurrences has."""
    tables = [np.empty((len(quota.holders), len(quota.items)), np.int32) for quota in quotas]
    spread, first = np.full(len(problem.sizes), -1, np.int32), 0
    for item, patterns in enumerate(inverted((quota.items for quota in quotas), len(by_item))):
        transactions = by_item[item]
        spread[transactions] = numbers[first : first + len(transactions)]
        for pattern in patterns:
            quota = quotas[pattern]
            tables[pattern][:, quota.items.index(item)] = spread[quota.holders]
        spread[transactions] = -1
        first += len(transactions)
    widths = [(table >= 0).sum(axis=1, dtype=np.int32) for table in tables]
    return joined(table[table >= 0] for table in tables), [width[width > 0] for width in widths]


def _sorted_by(keys: Numbers, values: Numbers) -> Numbers:
    pairs = keys.astype(np.int64)
    pairs <<= 32
    pairs |= values
    pairs.sort()
    return pairs.astype(np.int32)  # the low half
