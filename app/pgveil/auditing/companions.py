"""The search by companions: items that are bought with the same things, yet not together."""

import math
from dataclasses import dataclass

import numpy as np

from pgveil.auditing import advice
from pgveil.auditing.findings import Sign
from pgveil.auditing.sides import Split
from pgveil.mining.baskets import Baskets
from pgveil.mining.correlations import MIN_SUPPORT, Correlations, spread

MOST_ITEMS = 3_000
LOWEST = 0.005  # the share of all pairs that a reader will look through,
MOST_PAIRS = 5_000  # up to this many
LEAST_DEVIATIONS = 2.5  # some pair must come first, even among unrelated items


@dataclass(frozen=True)
class Standing:
    rank: int  # 1 has the lowest partial correlation
    stands_out: bool


class Companions:
    def __init__(self, release: Baskets) -> None:
        self._release, self._correlations = release, Correlations(release, MOST_ITEMS)
        self.pairs = len(self._correlations.partial)

    def standing(self, split: Split) -> Standing | None:
        """None if a side is too rare to say. A longer pattern's rest counts as one item."""
        if not self.pairs or min(len(split.rest.holders), len(split.one.holders)) < MIN_SUPPORT:
            return None
        partial = self._partial_correlation(split)
        rank = min(self.pairs, int(self._correlations.partial.searchsorted(partial - 1e-9)) + 1)
        is_low = partial * math.sqrt(self._correlations.sample_size) < -LEAST_DEVIATIONS
        return Standing(rank, is_low and rank <= min(math.ceil(LOWEST * self.pairs), MOST_PAIRS))

    def sign(self, split: Split, rank: int, is_chance: bool) -> Sign:
        sentence = (
            "A partner looks for items that are bought with the same things, yet seldom with each "
            f"other (a low partial correlation). {split.rest.name} and {split.one.name} come in "
            f"place {rank:,} of {self.pairs:,} pairs."
        )
        return Sign("companions", sentence, advice.on_hiding(is_chance))

    def _partial_correlation(self, split: Split) -> float:
        """The correlation of the two sides' residuals, after regressing each on all other items."""
        own, sides = np.array([*split.rest.items, *split.one.items]), (split.rest, split.one)
        places, precision = self._correlations.places[own], self._correlations.precision
        if len(places) == 2 and places.min() >= 0:
            return float(-precision[tuple(places)] / np.sqrt(precision[places, places].prod()))
        rest, one = (self._correlations.fit(side.holders, own) for side in sides)
        predicted, total = rest.predict(self._release.select(split.one.holders)), len(self._release)
        spreads = spread(np.array([len(side.holders) / total for side in sides]))
        noise = spreads.prod() * math.sqrt((1 - rest.explained) * (1 - one.explained))
        return float((len(split.both) - predicted.sum()) / total / noise)
