"""The search by companions: items that are bought with the same things, yet not together.

Its measure is the partial correlation: what is left of two items' correlation once all other items
are allowed for. One inverse of the correlation matrix gives it for every pair.
"""

import math
from dataclasses import dataclass

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Split
from pgveil.mining.arrays import Integers, pairs, places_of
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Floats

MOST_ITEMS = 3_000
MIN_SUPPORT = 20
MOST_TRANSACTIONS = 250_000
MOST_ROW_PAIRS = 200_000_000  # two rows of one transaction
RIDGE = 0.001  # keeps the matrix invertible when items always go together
LOWEST = 0.005  # the share of all pairs that a reader will look through,
MOST_PAIRS = 5_000  # up to this many
LEAST_DEVIATIONS = 2.5  # some pair must come first, even among unrelated items


@dataclass(frozen=True)
class Standing:
    rank: int  # 1 has the lowest partial correlation
    stands_out: bool


class Companions:
    def __init__(self, release: Baskets) -> None:
        sample = _sample(release)
        self._in_sample = places_of(sample, len(release))
        baskets = release if len(sample) == len(release) else release.select(sample)
        items, supports = (part[-MOST_ITEMS:] for part in baskets.rarest_first(MIN_SUPPORT))
        self._places = places_of(items, release.item_count)
        self._baskets = baskets.only_items(items)
        self._shares = supports / max(len(sample), 1)
        self._precision = np.linalg.inv(self._correlations()).astype(np.float64, copy=False)
        self._ordered = _partial_correlations(self._precision)
        self.pairs = len(self._ordered)

    def standing(self, split: Split) -> Standing | None:
        """None if a side is too rare to say. A longer pattern's rest counts as one item."""
        sides = [self._sampled(side.holders) for side in (split.rest, split.one)]
        if not self.pairs or min(map(len, sides)) < MIN_SUPPORT:
            return None
        places = self._places[[*split.rest.items, *split.one.items]]
        if len(places) == 2 and places.min() >= 0:
            partial = -_correlation(self._precision[np.ix_(places, places)])
        else:
            partial = self._given_other_items(sides, self._sampled(split.both), places[places >= 0])
        rank = min(self.pairs, int(self._ordered.searchsorted(partial - 1e-12)) + 1)
        is_low = partial * math.sqrt(len(self._baskets)) < -LEAST_DEVIATIONS
        return Standing(rank, is_low and rank <= min(math.ceil(LOWEST * self.pairs), MOST_PAIRS))

    def sign(self, split: Split, rank: int, is_chance: bool) -> Sign:
        sentence = (
            "A partner looks for items that are bought with the same things, yet seldom with each "
            f"other (a low partial correlation). {split.rest.name} and {split.one.name} come in "
            f"place {rank:,} of {self.pairs:,} pairs."
        )
        return Sign("companions", sentence, advice.on_hiding(is_chance))

    def _sampled(self, holders: Integers) -> Integers:
        places = self._in_sample[holders]
        return places[places >= 0]

    def _correlations(self) -> Floats:
        matrix = _together(self._baskets) / max(len(self._baskets), 1)
        matrix -= np.outer(self._shares, self._shares)
        matrix /= _spread(self._shares)
        matrix /= _spread(self._shares)[:, None]
        matrix[np.diag_indices_from(matrix)] += RIDGE
        return matrix

    def _given_other_items(self, sides: list[Integers], both: Integers, own: Integers) -> float:
        """The correlation of two sides' residuals, after regressing each on all items but `own`."""
        total = len(self._baskets)
        counts = np.array([[len(sides[0]), len(both)], [len(both), len(sides[1])]])
        shares = counts.diagonal() / total
        with_items = np.array([self._baskets.select(side).item_supports() for side in sides])
        between = _standardized(counts / total, shares, shares) + RIDGE * np.eye(2)
        outward = _standardized(with_items / total, shares, self._shares)
        outward[:, own] = 0
        weights = outward @ self._precision
        of_own = np.linalg.solve(self._precision[np.ix_(own, own)], weights[:, own].T)
        return _correlation(between - weights @ outward.T + weights[:, own] @ of_own)


def _sample(baskets: Baskets) -> Integers:
    """The same baskets on every audit of one release."""
    row_pairs = max(1, int(np.square(baskets.sizes).sum()) // 2)
    size = min(len(baskets), MOST_TRANSACTIONS, 1 + len(baskets) * MOST_ROW_PAIRS // row_pairs)
    return np.sort(np.random.default_rng(0).choice(len(baskets), size, replace=False))


def _together(baskets: Baskets) -> Integers:
    """How many baskets hold each two items."""
    count = baskets.item_count
    cells = np.zeros(count * count, np.int64)
    for _, block in baskets.blocks():
        nexts = np.arange(1, len(block.items) + 1)
        for lefts, rights in pairs(nexts, block.starts[1:].repeat(block.sizes) - nexts):
            np.add.at(cells, block.items[lefts] * count + block.items[rights], 1)
    half = cells.reshape(count, count)
    together = half + half.T
    np.fill_diagonal(together, baskets.item_supports())
    return together


def _partial_correlations(precision: Floats) -> Floats:
    """Those of all pairs, rising."""
    scale = np.sqrt(precision.diagonal())
    rows = (-row[:item] / (scale[item] * scale[:item]) for item, row in enumerate(precision))
    return np.sort(np.concatenate([np.empty(0), *rows]))


def _standardized(together: Floats, rows: Floats, columns: Floats) -> Floats:
    """Correlations, from the shares of the baskets that hold both things and each."""
    return (together - np.outer(rows, columns)) / np.outer(_spread(rows), _spread(columns))


def _spread(shares: Floats) -> Floats:
    spread: Floats = np.sqrt(shares * (1 - shares)).clip(1e-6)
    return spread


def _correlation(covariance: Floats) -> float:
    return float(covariance[0, 1] / math.sqrt(covariance[0, 0] * covariance[1, 1]))
