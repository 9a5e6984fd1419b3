"""Finds transactions that pose the same small problem, so that a solver need only count them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pgveil.hiding.strategies.fewest.costs import Costs, Shared
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Numbers, joined

Breaks = frozenset[int]
"""The patterns that one deletion breaks."""


class Choice(NamedTuple):
    """An item that a transaction may lose."""

    item: int
    breaks: Breaks
    weight: float  # of the rows that go with no other choice
    shared: frozenset[Shared]

    def added_to(self, gone: frozenset[Shared]) -> float:
        return self.weight + math.fsum(rows.weight for rows in self.shared - gone)


Component = tuple[Choice, ...]
"""Choices in one transaction that are linked by the patterns or the rows that they share."""


@dataclass(frozen=True)
class Subproblem:
    component: Component
    transactions: Numbers


def equivalence_classes(graph: VictimGraph, costs: Costs) -> list[Numbers]:
    """Split the transactions into classes that have the same rows, costs and occurrences."""
    random = np.random.default_rng(0)
    of_patterns = random.integers(2**64, size=len(graph.excess), dtype=np.uint64)
    of_items = random.integers(2**64, size=graph.items.max() + 1, dtype=np.uint64)
    edges = of_patterns[graph.patterns][graph.broken_occurrences]
    rows = np.add.reduceat(edges, graph.row_starts[:-1]) * (of_items[graph.items] | 1)
    rows *= costs.hashes(random) | np.uint64(1)
    transactions = np.flatnonzero(np.diff(graph.transaction_starts)).astype(np.int32)
    hashes = np.add.reduceat(rows, graph.transaction_starts[transactions])
    order = np.argsort(hashes, kind="stable")
    return np.split(transactions[order], np.flatnonzero(np.diff(hashes[order])) + 1)


def subproblems_of(graph: VictimGraph, parts: list[Numbers], costs: Costs) -> list[Subproblem]:
    """A transaction is in one subproblem for each of its connected components."""
    members: dict[Component, list[Numbers]] = defaultdict(list)
    for transactions in parts:
        for component in _components(_undominated(_choices(graph, costs, transactions[0]))):
            members[component].append(transactions)
    return [Subproblem(component, np.sort(joined(parts))) for component, parts in members.items()]


def _choices(graph: VictimGraph, costs: Costs, transaction: int) -> list[Choice]:
    first, last = graph.transaction_starts[transaction : transaction + 2]
    starts = graph.row_starts[first : last + 1]
    patterns = graph.patterns[graph.broken_occurrences[starts[0] : starts[-1]]].tolist()
    breaks = (frozenset(patterns[a:b]) for a, b in pairwise((starts - starts[0]).tolist()))
    items, weights = graph.items[first:last].tolist(), costs.own[first:last].tolist()
    return list(
        map(Choice, items, breaks, weights, map(costs.shared, range(first, last)), strict=True)
    )


def _undominated(choices: list[Choice]) -> list[Choice]:
    """Drop each choice for which another breaks all the same patterns and never weighs more."""
    kept: list[Choice] = []
    for one in sorted(choices, key=lambda one: (one.added_to(frozenset()), -len(one.breaks))):
        if not any(
            one.breaks <= other.breaks and other.added_to(one.shared) <= one.weight
            for other in kept
        ):
            kept.append(one)
    return kept


def _components(choices: list[Choice]) -> Iterator[Component]:
    remaining: dict[Choice, frozenset[int | Shared]] = {
        choice: choice.breaks | choice.shared for choice in choices
    }
    while remaining:
        choice, links = remaining.popitem()
        component = [choice]
        while linked := [one for one, own in remaining.items() if not own.isdisjoint(links)]:
            links = links.union(*map(remaining.pop, linked))
            component += linked
        yield tuple(sorted(component))
