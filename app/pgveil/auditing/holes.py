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
from pgveil.mining.lattice import ABSENT, Lattice
from pgveil.mining.miner import TooManyItemsetsError, frequent_itemsets
from pgveil.mining.naming import alphabetical

LONGEST = 4
LEAST_EXPECTED = 8
LEAST_SUPPORT = 20  # subsets rarer than this predict too roughly

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Hole:
    rank: int  # 1 is the deepest
    expected: float
    depth: float  # half the Poisson deviance: chance leaves such a hole about once in e**depth


@dataclass(frozen=True)
class Scan:
    min_support: int  # of the subsets that predict
    candidates: int  # the holes found, hidden or natural
    holes: dict[int, Hole]  # by number, the patterns that are holes


def scan_holes(
    release: Baskets, names: Sequence[str], patterns: Itemsets, min_support: int
) -> Scan:
    """Rank the patterns among all holes, for a reader who mines at a third of `min_support`."""
    least = max(LEAST_SUPPORT, min_support // 3)
    while True:
        try:
            return _Scanner(release, names, least).scan(patterns)
        except TooManyItemsetsError:
            least *= 2  # a coarser scan is better than no audit


@dataclass(frozen=True)
class _Holes:
    numbers: Integers  # rows of the table that was searched
    expected: Floats
    depths: Floats
    spellings: Integers  # each hole's items as rising places in the alphabet, padded with -1


class _Scanner:
    """Items are numbered from the rarest, so that a block of candidates shares its projections."""

    def __init__(self, release: Baskets, names: Sequence[str], least: int) -> None:
        items, _ = release.rarest_first(least)
        baskets = release.narrowed(items)
        self.least = least
        self.numbers = places_of(items, release.item_count)
        self.alphabet = places_of(alphabetical(items, names), release.item_count)[items]
        self.lattice = Lattice(frequent_itemsets(baskets, least, LONGEST))
        # The last two are the supports of ABSENT and EMPTY.
        self.supports = np.append(self.lattice.itemsets.supports, [0, release.transactions])
        self.counter = SupportCounter(baskets, np.arange(len(items)))

    def scan(self, patterns: Itemsets) -> Scan:
        secret = self.among_patterns(patterns)
        ranks, count = np.ones(len(secret.numbers), np.int64), 0
        for table in self.candidates():
            holes = self.holes(table)
            count += len(holes.numbers)
            ranks += _ahead(holes, secret)
        found = map(Hole, ranks.tolist(), secret.expected.tolist(), secret.depths.tolist())
        return Scan(self.least, count, dict(zip(secret.numbers.tolist(), found, strict=True)))

    def among_patterns(self, patterns: Itemsets) -> _Holes:
        numbers, found = [], []
        for length in range(2, LONGEST + 1):
            members = np.flatnonzero(patterns.lengths == length)
            table = self.numbers[patterns.select(members).items].reshape(-1, length)
            found.append(self.holes(np.sort(table, axis=1)))
            numbers.append(members[found[-1].numbers])
        return _Holes(
            np.concatenate(numbers),
            np.concatenate([holes.expected for holes in found]),
            np.concatenate([holes.depths for holes in found]),
            np.concatenate([holes.spellings for holes in found]),
        )

    def candidates(self) -> Iterator[Integers]:
        """The joins of frequent siblings that together predict LEAST_EXPECTED or more."""
        for numbers, table in self.lattice.itemsets.tables():
            if table.shape[1] == LONGEST:
                return
            stems, supports = self.lattice.find(table[:, :-1]), self.supports[numbers]
            keys = (stems << 32) + supports
            order = np.argsort(keys)
            keys, table, stems, supports = keys[order], table[order], stems[order], supports[order]
            enough = -(-LEAST_EXPECTED * self.supports[stems] // supports)
            firsts = np.searchsorted(keys, (stems << 32) + enough)
            firsts = np.maximum(firsts, np.arange(1, len(keys) + 1))
            ends = np.searchsorted(stems, stems, side="right")
            for elders, siblings in pairs(firsts, ends - firsts):
                yield np.sort(np.column_stack([table[elders], table[siblings, -1]]), axis=1)

    def holes(self, table: Integers) -> _Holes:
        numbers, expected = self.expectations(table)
        table = table[numbers]
        known = self.lattice.find(table)
        seen = self.supports[known]
        seen[known == ABSENT] = self.counter.supports(table[known == ABSENT])
        rare = seen < expected
        seen, expected, table = seen[rare], expected[rare], table[rare]
        # NumPy's logarithm differs in its last bit from one processor to another.
        logs = np.fromiter(map(math.log, (np.maximum(seen, 1) / expected).tolist()), np.float64)
        spellings = np.full((len(table), LONGEST), -1, np.int32)
        spellings[:, : table.shape[1]] = np.sort(self.alphabet[table], axis=1)
        return _Holes(numbers[rare], expected, expected - seen + seen * logs, spellings)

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
            numbers = numbers[found != ABSENT]
        subsets = subsets[numbers]
        supports = self.supports[subsets]
        expected = np.full(len(numbers), np.inf)
        for x, y in combinations(range(table.shape[1]), 2):
            rest = self.lattice.subsets[self.lattice.itemsets.starts[subsets[:, y]] + x]
            expected = np.minimum(expected, supports[:, x] * supports[:, y] / self.supports[rest])
        enough = expected >= LEAST_EXPECTED
        return numbers[enough], expected[enough]


def _ahead(holes: _Holes, secret: _Holes) -> Integers:
    """How many of `holes` rank before each of `secret`: deeper, or as deep and first by name."""
    rivals = holes.depths >= secret.depths.min(initial=np.inf)
    depths = np.concatenate([secret.depths, holes.depths[rivals]])
    spellings = np.concatenate([secret.spellings, holes.spellings[rivals]])
    order = np.lexsort([*spellings.T[::-1], -depths])  # stable: a pattern is not ahead of itself
    ahead = np.empty(len(order), np.int64)
    ahead[order] = np.cumsum(order >= len(secret.depths))
    return ahead[: len(secret.depths)]
