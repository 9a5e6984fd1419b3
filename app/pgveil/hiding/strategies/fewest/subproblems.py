"""Transactions that pose the same small problem, so that a solver need only count them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pgveil.hiding.strategies.victim_graph import Incidence
from pgveil.mining.arrays import Numbers, joined

Breaks = frozenset[int]
"""The patterns that one deletion breaks."""

Knot = tuple[tuple[int, Breaks], ...]
"""Items of one transaction, each with what it breaks, that are tied by the patterns they share."""


@dataclass(frozen=True)
class Group:
    knot: Knot
    transactions: Numbers


def alike(incidence: Incidence) -> list[Numbers]:
    """The transactions, split so that those of one part have the same rows and occurrences."""
    random = np.random.default_rng(0)
    of_patterns = random.integers(2**64, size=len(incidence.excess), dtype=np.uint64)
    of_items = random.integers(2**64, size=incidence.items.max() + 1, dtype=np.uint64)
    links = of_patterns[incidence.patterns][incidence.broken_occurrences]
    rows = np.add.reduceat(links, incidence.row_starts[:-1]) * (of_items[incidence.items] | 1)
    transactions = np.flatnonzero(np.diff(incidence.transaction_starts)).astype(np.int32)
    hashes = np.add.reduceat(rows, incidence.transaction_starts[transactions])
    order = np.argsort(hashes, kind="stable")
    return np.split(transactions[order], np.flatnonzero(np.diff(hashes[order])) + 1)


def groups_of(incidence: Incidence, parts: list[Numbers], weights: list[float]) -> list[Group]:
    """A transaction is in one group for each of its knots."""
    members: dict[Knot, list[Numbers]] = defaultdict(list)
    for transactions in parts:
        for knot in _knots(_undominated(_breaks(incidence, transactions[0]), weights)):
            members[knot].append(transactions)
    return [Group(knot, np.sort(joined(parts))) for knot, parts in members.items()]


def _breaks(incidence: Incidence, transaction: int) -> dict[int, Breaks]:
    first, last = incidence.transaction_starts[transaction : transaction + 2]
    starts = incidence.row_starts[first : last + 1]
    patterns = incidence.patterns[incidence.broken_occurrences[starts[0] : starts[-1]]].tolist()
    runs = pairwise((starts - starts[0]).tolist())
    items = incidence.items[first:last].tolist()
    return {item: frozenset(patterns[a:b]) for item, (a, b) in zip(items, runs, strict=True)}


def _undominated(breaks: dict[int, Breaks], weights: list[float]) -> dict[int, Breaks]:
    """An item is of no use beside one that breaks as much and weighs no more."""
    kept: dict[int, Breaks] = {}
    for item in sorted(breaks, key=lambda item: (weights[item], -len(breaks[item]))):
        if not any(breaks[item] <= other for other in kept.values()):
            kept[item] = breaks[item]
    return kept


def _knots(breaks: dict[int, Breaks]) -> Iterator[Knot]:
    loose = dict(breaks)
    while loose:
        item, patterns = loose.popitem()
        items = [item]
        while tied := [item for item, broken in loose.items() if not broken.isdisjoint(patterns)]:
            patterns = patterns.union(*map(loose.pop, tied))
            items += tied
        yield tuple((item, breaks[item]) for item in sorted(items))
