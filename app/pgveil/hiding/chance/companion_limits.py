"""The limits that keep a pattern from standing out by its companions, or from leaving a hole."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from pgveil.hiding.chance.contrast import BAND, Contrast
from pgveil.hiding.chance.inputs import Unsampled
from pgveil.hiding.chance.rows import Rows, Split
from pgveil.mining.arrays import Integers, Numbers
from pgveil.mining.baskets import Baskets
from pgveil.mining.correlations import MIN_SUPPORT, Correlations, Fit
from pgveil.policy import Itemset

QUANTILES = (0.025, 0.06)  # where among all pairs the partial correlation may lie, at the lowest
MOST_ITEMS = 2_000
COMPANIONS = 8  # of each item, with which the item that loses rows must not become a hole
PREDICTS = 0.05  # the least weight in a regression that matters
OUTDATED = 0.25  # of such an item's rows


class CompanionLimits:
    """What predicts each item is learnt from `baskets`, which are the release at some moment."""

    def __init__(self, rows: Rows, baskets: Baskets) -> None:
        self._rows, self._inputs, self._baskets = rows, rows.inputs, baskets
        self._relied_on: set[int] = set()
        self._one_cut = np.zeros(len(baskets), np.int32)
        self._size = rows.sizes_of(self._one_cut, 1)

    def contrasts(
        self, split: Split, lasting: np.random.Generator, nightly: np.random.Generator
    ) -> list[Contrast]:
        low, found = min(self.quantile(lasting.uniform(*QUANTILES)), -1.0), []
        now = self._baskets.select(self._rows.holders[split.item])
        then = self._inputs.source.select(self._rows.in_source[split.item])
        for partial, fit in self._partials(split, now):
            found += [partial.within(low, np.inf), *self._no_holes(now, then, fit, nightly)]
            if self._inputs.unsampled:
                found.append(self._tonight(partial, split.item, low, self._inputs.unsampled))
        if len(split.rest) > 1:
            found += [self._no_hole_given(split, other, nightly) for other in split.rest]
        return found

    def partial_correlations(self, split: Split) -> list[Contrast]:
        """The item's with each other item of the pattern and with all of them, without limits."""
        now = self._baskets.select(self._rows.holders[split.item])
        return [partial for partial, _ in self._partials(split, now)]

    def is_outdated(self) -> bool:
        """Whether an item that predicts another pattern's has since lost or regained many rows."""
        items = self._inputs.items.tolist()
        relied_on = (item for item, number in enumerate(items) if number in self._relied_on)
        counts = ((self._rows.kept(one).sum(), self._supports[items[one]]) for one in relied_on)
        return any(abs(now - then) > OUTDATED * then for now, then in counts)

    def quantile(self, share: float) -> float:
        """Of all pairs' partial correlations, in standard deviations."""
        partial = self._correlations.partial
        lowest = partial[int(share * len(partial))] if len(partial) else -np.inf
        return float(lowest * np.sqrt(self._correlations.sample_size))

    @cached_property
    def _correlations(self) -> Correlations:
        return Correlations(self._baskets, MOST_ITEMS, self._inputs.items)

    @cached_property
    def _supports(self) -> Integers:
        return self._baskets.item_supports()

    def _common(self, split: Split) -> list[Itemset]:
        """Each other item, and all of them together, if common enough to have companions."""
        sides = dict.fromkeys([*((one,) for one in split.rest), split.rest])
        return [side for side in sides if len(self._rows.showing(side)) >= MIN_SUPPORT]

    def _partials(self, split: Split, now: Baskets) -> Iterator[tuple[Contrast, Fit]]:
        """For each other side, the contrast and the regression that predicts the side.

        `now` are the baskets of the item's rows.
        """
        rows, holders = self._rows, self._rows.holders[split.item]
        showing = now.select(np.flatnonzero(rows.kept(split.item)))
        with_item = len(showing), showing.item_supports()
        for side in self._common(split):
            own, others = self._inputs.items[[split.item, *side]], rows.showing(side)
            fit = self._correlations.fit(others, own)
            own_fit = self._correlations.fit_counts(*with_item, own)
            self._relied_on.update(np.flatnonzero(np.abs(fit.weights) > PREDICTS).tolist())
            plain = Contrast.between(holders, others, self._one_cut, self._size)
            residuals = (plain.values > 0) - fit.predict(now)
            unexplained = (1 - fit.explained) * (1 - own_fit.explained)
            yield replace(plain, values=residuals, variances=plain.variances * unexplained), fit

    def _tonight(self, partial: Contrast, item: int, low: float, unsampled: Unsampled) -> Contrast:
        """A limit on tonight's rows alone, or what each night's sample allows would add up."""
        is_new, count = self._inputs.is_new, np.count_nonzero(self._inputs.is_new)
        values = partial.values * is_new[self._rows.holders[item]]
        tonight = replace(partial, values=values, variances=partial.variances * count / len(is_new))
        return tonight.within(low * np.sqrt(count / unsampled.transactions) / 2, np.inf)

    def _no_holes(
        self, now: Baskets, then: Baskets, fit: Fit, random: np.random.Generator
    ) -> list[Contrast]:
        """With the items that predict most, the item stays near chance or as in the source."""
        closeness = fit.weights * np.sqrt(self._supports)
        closest = np.argsort(-closeness, kind="stable")[:COMPANIONS]
        closest = closest[closeness[closest] > 0]
        found = []
        for companion, rows, source_rows in zip(
            closest, now.holders(closest), then.holders(closest), strict=True
        ):
            in_source = self._with(companion, source_rows, len(then)).deviations()
            low = np.minimum(-random.uniform(*BAND), in_source)
            found.append(self._with(companion, rows, len(now)).within(low, np.inf))
        return found

    def _with(self, companion: int, rows: Numbers, count: int) -> Contrast:
        """For an item with so many rows, of which these are in a basket with the companion."""
        share = self._supports[[companion]] / self._size
        values = np.full(count, -share[0])
        values[rows] += 1
        return Contrast(self._one_cut[:count], values, self._size, share * (1 - share))

    def _no_hole_given(self, split: Split, other: int, random: np.random.Generator) -> Contrast:
        """A longer pattern must be no rarer than two of its subsets predict."""
        rows, cuts = self._rows, np.zeros_like(self._one_cut)
        cuts[rows.showing(tuple(item for item in split.rest if item != other))] = 1
        holders, others = rows.holders[split.item], rows.showing((other,))
        contrast = Contrast.between(holders, others, cuts, rows.sizes_of(cuts, 2))
        return contrast.within(np.array([-np.inf, -random.uniform(*BAND)]), np.inf)
