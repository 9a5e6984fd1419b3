"""Correlations between the commoner items, and what they predict of each other.

The partial correlation of two items is what is left of their correlation once all other items are
allowed for. One inverse of the correlation matrix gives it for every pair.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgveil.mining.arrays import Integers, pairs, places_of
from pgveil.mining.baskets import Baskets
from pgveil.mining.cuts import Floats

MIN_SUPPORT = 20
MOST_COMPANIONS = 400  # among the rarer items
MOST_TRANSACTIONS = 250_000
MOST_ROW_PAIRS = 200_000_000  # two rows of one transaction
RIDGE = 0.001  # keeps the matrix invertible when items always go together


@dataclass(frozen=True)
class Fit:
    """A linear regression of "this transaction holds it" on the other items."""

    weights: Floats  # for each item of the baskets
    intercept: float
    explained: float  # the share of the variance, below 1

    def predict(self, baskets: Baskets) -> Floats:
        sums = np.concatenate([[0.0], np.cumsum(self.weights[baskets.items])])
        return self.intercept + np.diff(sums[baskets.starts])


class Correlations:
    """The matrix comes from a sample of large data, which is the same for the same baskets."""

    def __init__(self, baskets: Baskets, most_items: int, about: Integers | None = None) -> None:
        """It has the commonest items, and the closest companions of those that it is `about`."""
        self._baskets, self._total = baskets, max(baskets.transactions, 1)
        sample = _sample(baskets)
        self.sample_size = max(sample.transactions, 1)
        common = sample.rarest_first(MIN_SUPPORT)[0]
        rarer = common[: -most_items if about is not None else 0]
        self.items = np.append(_closest(sample, rarer, about), common[-most_items:])
        self.places = places_of(self.items, baskets.item_count)
        self._shares = baskets.item_supports()[self.items] / self._total
        matrix = _together(sample.only_items(self.items)) / self.sample_size
        shares = matrix.diagonal().copy()
        matrix -= np.outer(shares, shares)
        matrix /= spread(shares)
        matrix /= spread(shares)[:, None]
        matrix[np.diag_indices_from(matrix)] += RIDGE
        self.precision = np.linalg.inv(matrix)

    @cached_property
    def partial(self) -> Floats:
        """The partial correlations of all pairs, rising."""
        scale = np.sqrt(self.precision.diagonal())
        rows = (-row[:n] / (scale[n] * scale[:n]) for n, row in enumerate(self.precision))
        return np.sort(np.concatenate([np.empty(0), *rows]))

    def fit(self, holders: Integers, without: Integers) -> Fit:
        """Regress being among the holders on all items but some."""
        return self.fit_counts(len(holders), self._baskets.select(holders).item_supports(), without)

    def fit_counts(self, holders: int, supports: Integers, without: Integers) -> Fit:
        """The same, from the number of holders and each item's support among them."""
        share, own = holders / self._total, self.places[without]
        own = own[own >= 0]
        together = supports[self.items] / self._total
        outward = (together - share * self._shares) / spread(self._shares)
        outward[own] = 0
        slopes = self.precision @ outward
        of_own = np.linalg.solve(self.precision[np.ix_(own, own)], slopes[own])
        slopes -= of_own @ self.precision[own]
        explained = float(slopes @ outward) / max(share * (1 - share), 1e-12)
        weights = np.zeros(self._baskets.item_count)
        weights[self.items] = slopes / spread(self._shares)
        intercept = share - float(weights[self.items] @ self._shares)
        return Fit(weights, intercept, min(explained, 1 - RIDGE))


def spread(shares: Floats) -> Floats:
    """The standard deviation of "this transaction holds it"."""
    deviation: Floats = np.sqrt(shares * (1 - shares)).clip(1e-6)
    return deviation


def _closest(baskets: Baskets, candidates: Integers, items: Integers | None) -> Integers:
    """Those of the candidates that have the highest correlation with any of the items."""
    if items is None or not len(candidates):
        return candidates
    supports, closeness = baskets.item_supports()[candidates], np.zeros(len(candidates))
    for holders in baskets.holders(items):
        together = baskets.select(holders).item_supports()[candidates]
        excess = together - supports * len(holders) / len(baskets)
        closeness = np.maximum(closeness, excess / np.sqrt(supports * max(len(holders), 1)))
    return candidates[np.argsort(closeness, kind="stable")[-MOST_COMPANIONS:]]


def _sample(baskets: Baskets) -> Baskets:
    row_pairs = max(1, int(np.square(baskets.sizes).sum()) // 2)
    size = min(MOST_TRANSACTIONS, 1 + len(baskets) * MOST_ROW_PAIRS // row_pairs)
    if size >= len(baskets):
        return baskets
    return baskets.select(np.sort(np.random.default_rng(0).choice(len(baskets), size, False)))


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
