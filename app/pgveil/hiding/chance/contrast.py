"""One thing that a reader can measure, as a sum over the rows that an item keeps."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pgveil.mining.arrays import Integers, Mask, Numbers
from pgveil.mining.cuts import Floats

# These are in standard deviations. Limits are drawn at random, since equal figures would stand out.
BAND = (2.0, 2.5)  # how far any sum may be from 0
TOLERANCE = 0.2  # beyond a limit


class OutsideSample(NamedTuple):
    """For each cut, the item's published rows that the contrast has no values for."""

    rows: Integers | int = 0
    sums: Floats | float = 0.0
    expected: Floats | float = 0.0


@dataclass(frozen=True)
class Contrast:
    """In each cut, the sum of a value that averages 0 over all the cut's transactions.

    If the item is unrelated to the value, the sum over its rows is near 0 too.
    """

    cuts: Numbers  # for each row of the item
    values: Floats  # for each row of the item
    sizes: Integers  # for each cut, its transactions
    variances: Floats  # for each cut, that of the value
    low: Floats | float = -np.inf  # limits on each sum, in standard deviations
    high: Floats | float = np.inf
    most: float | None = None  # instead, a limit that must hold exactly, published rows or not
    outside: OutsideSample = field(default_factory=OutsideSample)

    @classmethod
    def between(
        cls,
        holders: Numbers,
        others: Numbers,
        cuts: Numbers,
        sizes: Integers,
        outside: tuple[Integers, Integers, Integers] | tuple[int, int, int] = (0, 0, 0),
    ) -> Contrast:
        """How much oftener than by chance the holders are among the others. `cuts` is by basket.

        `outside` counts the holders, the others and both in transactions that are not baskets.
        """
        ones, rests, both = outside
        shares = (np.bincount(cuts[others], minlength=len(sizes)) + rests) / np.maximum(sizes, 1)
        own, rest = cuts[holders], OutsideSample(ones, both - ones * shares, ones * shares)
        is_other = np.zeros(len(cuts), np.bool_)
        is_other[others] = True
        values = is_other[holders] - shares[own]
        return cls(own, values, sizes, shares * (1 - shares), outside=rest)

    def within(self, low: Floats | float, high: Floats | float) -> Contrast:
        return replace(self, low=low, high=high)

    def sums(self, rows: Mask | bool = True) -> Floats:
        return self._by_cut(self.values * rows)

    def expected(self, rows: Mask) -> Floats:
        """For a contrast `between` two sets: how many of the rows chance would put in both."""
        shares = np.ceil(self.values) - self.values
        return self._by_cut(shares * rows) + self.outside.expected

    def noise(self, rows: Mask | bool = True, *, alone: bool = False) -> Floats:
        """The standard deviation of each sum, if these rows, or these alone, were random."""
        counts = self._by_cut(np.broadcast_to(rows, self.cuts.shape))
        counts = counts if alone else counts + self.outside.rows
        variance = counts * self.variances * (1 - counts / np.maximum(self.sizes, 1))
        noise: Floats = np.sqrt(variance.clip(1e-9))
        return noise

    def deviations(self, rows: Mask | bool = True) -> Floats:
        return (self.sums(rows) + self.outside.sums) / self.noise(rows)

    def bounds(self, kept: Mask, free: Mask) -> tuple[Floats, Floats]:
        """The limits on the sums over the free rows.

        Where the other rows are beyond a limit, the free ones only have to look unrelated. If they
        made up for it, they would stand out themselves.
        """
        noise, settled = self.noise(kept), self.sums(kept & ~free) + self.outside.sums
        if self.most is not None:
            return np.full(1, -np.inf), self.most - settled
        neutral = np.minimum(self.high, 0)
        if neutral.any():
            neutral = neutral * self.noise(kept & free, alone=True)
        upper = np.maximum(self.high * noise - settled, neutral)
        return np.minimum(self.low * noise - settled, np.minimum(upper, 0)), upper

    def miss(self, kept: Mask, free: Mask) -> float:
        """The most standard deviations by which a limit is missed, rounding aside."""
        (lower, upper), sums = self.bounds(kept, free), self.sums(kept & free)
        beyond = np.maximum(lower - sums, sums - upper)
        if self.most is not None:
            return float(beyond[0] > 1e-6) * TOLERANCE
        rounding = 1.0 if len(self.sizes) > 1 else 0.1
        return max(0.0, float(((beyond - rounding) / self.noise(kept).clip(0.5)).max()) - TOLERANCE)

    def _by_cut(self, values: Floats | Mask) -> Floats:
        """Most contrasts have one cut, for which a plain sum is many times quicker."""
        if len(self.sizes) == 1:
            total = np.count_nonzero(values) if values.dtype == np.bool_ else values.sum()
            return np.array([total], np.float64)
        return np.bincount(self.cuts, values, len(self.sizes)).astype(np.float64)
