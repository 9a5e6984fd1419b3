"""The scan that a curious reader could run: which itemsets are rarer than their subsets predict?

Hiding a pattern leaves its subsets common and itself rare. Such an itemset is a hole, and the
deepest holes are where a reader would look first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, pairs, places_of
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import SupportCounter
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.lattice import NOT_FOUND, Lattice
from pgveil.mining.miner import TooManyItemsetsError, frequent_itemsets
from pgveil.mining.naming import alphabetical

MAX_LENGTH = 4
MIN_EXPECTED = 8
MIN_SUPPORT = 20  # rarer subsets give too noisy a prediction
DEFAULT_SHARE = 0.001  # of the transactions, for the subsets of a job without a min_support

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Hole:
    rank: int  # 1 is the deepest
    expected: float
    depth: float  # half the Poisson deviance: chance leaves such a hole about once in e**depth


@dataclass(frozen=True)
class HoleScan:
    min_support: int  # of the subsets that predict
    candidates: int  # the holes found, hidden or natural
    holes: dict[int, Hole]  # by number, the patterns that are holes


def scan_holes(
    release: Baskets, names: Sequence[str], patterns: Itemsets, min_support: int | None
) -> HoleScan:
    """Rank the patterns among all holes, for a reader who mines at a third of `min_support`."""
    wanted = min_support // 3 if min_support else int(DEFAULT_SHARE * release.transactions)
    threshold = max(MIN_SUPPORT, wanted)
    while True:
        try:
            return _Scanner(release, names, threshold).scan(patterns)
        except TooManyItemsetsError:
            threshold *= 2  # a coarser scan is better than no audit


@dataclass(frozen=True)
class _HoleArrays:
    numbers: Integers  # rows of the table that was searched
    expected: Floats
    depths: Floats
    name_keys: Integers  # each hole's items as sorted ranks of their names, padded with -1


class _Scanner:
    """Items are numbered from the rarest, so that a block of candidates shares its projections."""

    def __init__(self, release: Baskets, names: Sequence[str], threshold: int) -> None:
        items, _ = release.rarest_first(threshold)
        self.threshold, self.items = threshold, items
        self.numbers = places_of(items, release.item_count)
        self.alphabet = places_of(alphabetical(items, names), release.item_count)[items]
        frequent = frequent_itemsets(release, threshold, MAX_LENGTH)
        by_length = list(frequent.by_length())
        tables = [np.sort(self.numbers[table], axis=1) for _, table in by_length]
        self.lattice = Lattice(Itemsets.of(tables, [frequent.supports[n] for n, _ in by_length]))
        # The last two are the supports of NOT_FOUND and EMPTY.
        self.supports = np.append(self.lattice.itemsets.supports, [0, release.transactions])
        self.counter = SupportCounter(release, items)

    def scan(self, patterns: Itemsets) -> HoleScan:
        hidden = self.pattern_holes(patterns)
        ranks, count = np.ones(len(hidden.numbers), np.int64), 0
        for table in self.candidates():
            holes = self.holes(table)
            count += len(holes.numbers)
            ranks += _ahead(holes, hidden)
        found = map(
            Hole, ranks.tolist(), hidden.expected.tolist(), hidden.depths.tolist(), strict=True
        )
        return HoleScan(
            self.threshold, count, dict(zip(hidden.numbers.tolist(), found, strict=True))
        )

    def pattern_holes(self, patterns: Itemsets) -> _HoleArrays:
        numbers, found = [], []
        for length in range(2, MAX_LENGTH + 1):
            members = np.flatnonzero(patterns.lengths == length)
            table = self.numbers[patterns.select(members).items].reshape(-1, length)
            found.append(self.holes(np.sort(table, axis=1)))
            numbers.append(members[found[-1].numbers])
        return _HoleArrays(
            np.concatenate(numbers),
            np.concatenate([holes.expected for holes in found]),
            np.concatenate([holes.depths for holes in found]),
            np.concatenate([holes.name_keys for holes in found]),
        )

    def candidates(self) -> Iterator[Integers]:
        """The joins of two frequent siblings that predict a support of MIN_EXPECTED or more."""
        for numbers, table in self.lattice.itemsets.by_length():
            if table.shape[1] == MAX_LENGTH:
                return
            prefixes, supports = self.lattice.find(table[:, :-1]), self.supports[numbers]
            keys = (prefixes << 32) + supports
            order = np.argsort(keys)
            keys, table, prefixes, supports = (
                keys[order],
                table[order],
                prefixes[order],
                supports[order],
            )
            enough = -(-MIN_EXPECTED * self.supports[prefixes] // supports)
            firsts = np.searchsorted(keys, (prefixes << 32) + enough)
            firsts = np.maximum(firsts, np.arange(1, len(keys) + 1))
            ends = np.searchsorted(prefixes, prefixes, side="right")
            for lefts, rights in pairs(firsts, ends - firsts):
                yield np.sort(np.column_stack([table[lefts], table[rights, -1]]), axis=1)

    def holes(self, table: Integers) -> _HoleArrays:
        numbers, expected = self.expectations(table)
        table = table[numbers]
        known = self.lattice.find(table)
        seen = self.supports[known]
        seen[known == NOT_FOUND] = self.counter.supports(self.items[table[known == NOT_FOUND]])
        rare = seen < expected
        seen, expected, table = seen[rare], expected[rare], table[rare]
        # NumPy's logarithm differs in its last bit from one processor to another.
        logs = np.fromiter(map(math.log, (np.maximum(seen, 1) / expected).tolist()), np.float64)
        name_keys = np.full((len(table), MAX_LENGTH), -1, np.int32)
        name_keys[:, : table.shape[1]] = np.sort(self.alphabet[table], axis=1)
        return _HoleArrays(numbers[rare], expected, expected - seen + seen * logs, name_keys)

    def expectations(self, table: Integers) -> tuple[Integers, Floats]:
        """The rows whose subsets are all frequent and predict enough, and what they predict.

        If x and y were independent given the rest, the support would be
        s(P - x) s(P - y) / s(P - x - y). The prediction is the least of these.
        """
        numbers = np.arange(len(table))
        subsets = np.empty(table.shape, np.int64)
        for place in range(table.shape[1]):
            found = self.lattice.find(np.delete(table[numbers], place, axis=1))
            subsets[numbers, place] = found
            numbers = numbers[found != NOT_FOUND]
        subsets = subsets[numbers]
        supports = self.supports[subsets]
        expected = np.full(len(numbers), np.inf)
        for x, y in combinations(range(table.shape[1]), 2):
            rest = self.lattice.subsets[self.lattice.itemsets.starts[subsets[:, y]] + x]
            expected = np.minimum(expected, supports[:, x] * supports[:, y] / self.supports[rest])
        enough = expected >= MIN_EXPECTED
        return numbers[enough], expected[enough]


def _ahead(holes: _HoleArrays, hidden: _HoleArrays) -> Integers:
    """How many of `holes` rank before each of `hidden`: deeper, or as deep and first by name."""
    deep_enough = holes.depths >= hidden.depths.min(initial=np.inf)
    depths = np.concatenate([hidden.depths, holes.depths[deep_enough]])
    name_keys = np.concatenate([hidden.name_keys, holes.name_keys[deep_enough]])
    order = np.lexsort([*name_keys.T[::-1], -depths])  # stable: a pattern is not ahead of itself
    ahead = np.empty(len(order), np.int64)
    ahead[order] = np.cumsum(order >= len(hidden.depths))
    return ahead[: len(hidden.depths)]
