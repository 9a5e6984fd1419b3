"""Finds transactions that pose the same small problem, so that a solver need only count them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Numbers, joined

Breaks = frozenset[int]
"""The patterns that one deletion breaks."""

Component = tuple[tuple[int, Breaks], ...]
"""Items of one transaction that are linked by shared patterns, each with what it breaks."""


@dataclass(frozen=True)
class Subproblem:
    component: Component
    transactions: Numbers


def equivalence_classes(graph: VictimGraph) -> list[Numbers]:
    """Split the transactions into classes that have the same rows and occurrences."""
    random = np.random.default_rng(0)
    of_patterns = random.integers(2**64, size=len(graph.excess), dtype=np.uint64)
    of_items = random.integers(2**64, size=graph.items.max() + 1, dtype=np.uint64)
    edges = of_patterns[graph.patterns][graph.broken_occurrences]
    rows = np.add.reduceat(edges, graph.row_starts[:-1]) * (of_items[graph.items] | 1)
    transactions = np.flatnonzero(np.diff(graph.transaction_starts)).astype(np.int32)
    hashes = np.add.reduceat(rows, graph.transaction_starts[transactions])
    order = np.argsort(hashes, kind="stable")
    return np.split(transactions[order], np.flatnonzero(np.diff(hashes[order])) + 1)


def subproblems_of(
    graph: VictimGraph, parts: list[Numbers], weights: list[float]
) -> list[Subproblem]:
    """A transaction is in one subproblem for each of its connected components."""
    members: dict[Component, list[Numbers]] = defaultdict(list)
    for transactions in parts:
        for component in _components(_undominated(_breaks(graph, transactions[0]), weights)):
            members[component].append(transactions)
    return [Subproblem(component, np.sort(joined(parts))) for component, parts in members.items()]


def _breaks(graph: VictimGraph, transaction: int) -> dict[int, Breaks]:
    first, last = graph.transaction_starts[transaction : transaction + 2]
    starts = graph.row_starts[first : last + 1]
    patterns = graph.patterns[graph.broken_occurrences[starts[0] : starts[-1]]].tolist()
    runs = pairwise((starts - starts[0]).tolist())
    items = graph.items[first:last].tolist()
    return {item: frozenset(patterns[a:b]) for item, (a, b) in zip(items, runs, strict=True)}


def _undominated(breaks: dict[int, Breaks], weights: list[float]) -> dict[int, Breaks]:
    """Drop each item for which another breaks all the same patterns and weighs no more."""
    kept: dict[int, Breaks] = {}
    for item in sorted(breaks, key=lambda item: (weights[item], -len(breaks[item]))):
        if not any(breaks[item] <= other for other in kept.values()):
            kept[item] = breaks[item]
    return kept


def _components(breaks: dict[int, Breaks]) -> Iterator[Component]:
    remaining = dict(breaks)
    while remaining:
        item, patterns = remaining.popitem()
        items = [item]
        while linked := [
            item for item, broken in remaining.items() if not broken.isdisjoint(patterns)
        ]:
            patterns = patterns.union(*map(remaining.pop, linked))
            items += linked
        yield tuple((item, breaks[item]) for item in sorted(items))
